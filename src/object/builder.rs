//! An object in memory: sections, symbols and relocations, numbered as they are first met.

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Image;
use super::section::{Section, SectionFlags, SectionKind, SymbolAttributes, SymbolBinding};
use super::sink::{DataAddress, Sink};
use crate::assemble::{Compiled, FixupKind, Part, Symbol, names, unwind};
use crate::ir::{GlobalId, Module};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SectionId(u32);
entity_impl!(SectionId);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SymbolId(u32);
entity_impl!(SymbolId);

pub struct SectionData<'a> {
    pub description: Section<'a>,
    pub align: u32,
    pub image: Image,
    pub relocations: Vec<Relocation>,
    /// The symbol of its start, once a relocation needs one.
    pub symbol: Option<SymbolId>,
}

#[derive(Clone, Copy)]
pub struct Relocation {
    pub offset: u32,
    pub kind: FixupKind,
    pub symbol: SymbolId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SymbolPlace {
    Undefined,
    In(SectionId, u32),
    /// For the linker to allocate, with this alignment.
    Common(u32),
    Absolute(u32),
}

pub struct SymbolData {
    /// `None` for the start of a section.
    pub symbol: Option<Symbol>,
    pub place: SymbolPlace,
    pub size: u32,
    pub attributes: SymbolAttributes,
    /// Whether a relocation in the file names it.
    pub used: bool,
}

/// A [`DataAddress`] with something subtracted, which waits until all symbols have their places.
pub struct Difference {
    pub section: SectionId,
    pub offset: u32,
    pub address: DataAddress,
}

pub struct ObjectBuilder<'a> {
    pub module: &'a Module<'a>,
    pic: bool,
    pub sections: PrimaryMap<SectionId, SectionData<'a>>,
    /// The module's globals come first, under their own numbers.
    pub symbols: PrimaryMap<SymbolId, SymbolData>,
    pub differences: Vec<Difference>,
    pub aliases: Vec<(Symbol, Symbol, i32)>,
    section_ids: FxHashMap<Section<'a>, SectionId>,
    symbol_ids: FxHashMap<Symbol, SymbolId>,
    current: SectionId,
    unwind_section: Option<SectionId>,
    /// The offset in `.eh_frame` of the common entry for each personality.
    common_entries: FxHashMap<Option<GlobalId>, u32>,
}

impl SymbolData {
    pub fn new(symbol: Option<Symbol>, attributes: SymbolAttributes) -> Self {
        Self { symbol, place: SymbolPlace::Undefined, size: 0, attributes, used: false }
    }
}

impl<'a> ObjectBuilder<'a> {
    pub fn new(module: &'a Module<'a>, pic: bool) -> Self {
        let globals =
            module.globals.keys().map(|id| SymbolData::new(Some(Symbol::Global(id)), SymbolAttributes::default()));
        Self {
            module,
            pic,
            sections: PrimaryMap::with_capacity(module.comdats.len()),
            symbols: globals.collect(),
            differences: Vec::new(),
            aliases: Vec::new(),
            // Growing would hash all the long names of C++ again.
            section_ids: FxHashMap::with_capacity_and_hasher(module.comdats.len(), FxBuildHasher),
            symbol_ids: FxHashMap::with_capacity_and_hasher(module.definitions.len(), FxBuildHasher),
            current: SectionId(0),
            unwind_section: None,
            common_entries: FxHashMap::default(),
        }
    }

    #[inline]
    pub fn symbol(&mut self, symbol: Symbol) -> SymbolId {
        match symbol {
            Symbol::Global(id) if self.module.globals.is_valid(id) => SymbolId::new(id.index()),
            _ => *self.symbol_ids.entry(symbol).or_insert_with(|| {
                let external = matches!(symbol, Symbol::Global(_) | Symbol::Import(_) | Symbol::GlobalOffsetTable);
                let binding = if external { SymbolBinding::Global } else { SymbolBinding::Local };
                self.symbols
                    .push(SymbolData::new(Some(symbol), SymbolAttributes { binding, ..SymbolAttributes::default() }))
            }),
        }
    }

    /// Lists a symbol under the name of another.
    pub fn rename(&mut self, symbol: Symbol, other: Symbol) {
        self.data_of(symbol).symbol = Some(other);
    }

    /// Whether the file's symbol table has it.
    pub fn is_listed(&self, id: SymbolId) -> bool {
        let data = &self.symbols[id];
        let is_named = match data.symbol {
            Some(Symbol::Global(id)) => names::keeps_name(&self.module[id]),
            _ => data.attributes.binding != SymbolBinding::Local,
        };
        data.used || is_named && data.place != SymbolPlace::Undefined
    }

    /// The section that [`Section::associated`] leads to.
    pub fn associated_section(&self, id: SectionId) -> Option<SectionId> {
        let symbol = match self.sections[id].description.associated? {
            Symbol::Global(id) => SymbolId::new(id.index()),
            other => *self.symbol_ids.get(&other)?,
        };
        match self.symbols[symbol].place {
            SymbolPlace::In(section, _) => Some(section),
            _ => None,
        }
    }

    fn data_of(&mut self, symbol: Symbol) -> &mut SymbolData {
        let id = self.symbol(symbol);
        &mut self.symbols[id]
    }

    fn section(&mut self, section: &Section<'a>) -> SectionId {
        *self.section_ids.entry(section.clone()).or_insert_with(|| {
            let (description, image) = (section.clone(), Image::default());
            self.sections.push(SectionData { description, align: 1, image, relocations: Vec::new(), symbol: None })
        })
    }

    /// The size of the current section. One that outgrows 32 bits is refused at the end.
    fn offset(&self) -> u32 {
        self.sections[self.current].image.len() as u32
    }

    fn unwind_entry(&mut self, function: &Compiled) {
        let code_section = self.current;
        self.current = match self.unwind_section {
            Some(section) => section,
            None => self.section(&Section::new(".eh_frame", SectionKind::Bytes, SectionFlags::LOADED)),
        };
        self.unwind_section = Some(self.current);
        self.sections[self.current].align = 4;

        let end = self.offset();
        let common = *self.common_entries.entry(function.personality).or_insert(end);
        if common == end {
            self.part(&unwind::common_entry(function.personality, self.pic));
        }
        let field = self.offset() + unwind::COMMON_ENTRY_FIELD;
        self.part(&function.frame);
        self.sections[self.current].image.add(field, 4, field - common);
        self.current = code_section;
    }
}

impl<'a> Sink<'a> for ObjectBuilder<'a> {
    fn enter(&mut self, section: &Section<'a>, align: u32) {
        if self.sections.get(self.current).is_none_or(|current| current.description != *section) {
            self.current = self.section(section);
        }
        let data = &mut self.sections[self.current];
        data.align = data.align.max(align);
        let padding = (data.image.len() as u32).wrapping_neg() & (align - 1);
        // Breakpoints between functions keep a disassembler in step.
        match [0xcc; 64].get(..padding as usize) {
            Some(breakpoints) if section.has(SectionFlags::EXECUTABLE) => data.image.push(breakpoints),
            _ => data.image.align(align),
        }
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.sections[self.current].image.push(bytes);
    }

    fn zeros(&mut self, count: u32) {
        self.sections[self.current].image.push_zeros(count.into());
    }

    fn address(&mut self, address: DataAddress) {
        let (section, offset) = (self.current, self.offset());
        let mut field = [0; u8::MAX as usize];
        field[..4].copy_from_slice(&address.addend.to_le_bytes());
        self.bytes(&field[..address.size.into()]);
        if address.minus.is_some() {
            return self.differences.push(Difference { section, offset, address });
        }
        let kind = match (address.kind, address.size) {
            (FixupKind::Absolute, 1) => FixupKind::Absolute8,
            (FixupKind::Absolute, 2 | 3) => FixupKind::Absolute16,
            (kind, _) => kind,
        };
        let symbol = self.symbol(address.target);
        self.sections[section].relocations.push(Relocation { offset, kind, symbol });
    }

    fn part(&mut self, part: &Part) {
        let start = self.offset();
        self.bytes(&part.bytes);
        for fixup in &part.fixups {
            let (offset, symbol) = (start.wrapping_add(fixup.offset), self.symbol(fixup.symbol));
            self.sections[self.current].relocations.push(Relocation { offset, kind: fixup.kind, symbol });
        }
    }

    fn code(&mut self, function: &Compiled) {
        let start = self.offset();
        self.label(Symbol::Start(function.id));
        self.size(Symbol::Global(function.id), function.code.bytes.len() as u32);
        self.part(&function.code);
        for &(label, offset) in &function.labels {
            self.data_of(label).place = SymbolPlace::In(self.current, start.wrapping_add(offset));
        }
        if !function.frame.bytes.is_empty() {
            self.unwind_entry(function);
        }
    }

    fn comment(&mut self, text: &str) {
        self.enter(&Section::strings(".comment"), 1);
        self.bytes(format!("\0{text}\0").as_bytes());
    }

    fn label(&mut self, symbol: Symbol) {
        self.data_of(symbol).place = SymbolPlace::In(self.current, self.offset());
    }

    fn describe(&mut self, symbol: Symbol, attributes: SymbolAttributes) {
        self.data_of(symbol).attributes = attributes;
    }

    fn size(&mut self, symbol: Symbol, size: u32) {
        self.data_of(symbol).size = size;
    }

    fn alias(&mut self, alias: Symbol, target: GlobalId, offset: i32) {
        self.aliases.push((alias, Symbol::Global(target), offset));
    }

    fn common(&mut self, variable: GlobalId, size: u32, align: u32) {
        let data = self.data_of(Symbol::Global(variable));
        (data.place, data.size) = (SymbolPlace::Common(align), size);
    }
}
