//! Lays out a COFF object, from the `object` crate's records.
//!
//! ```text
//! header | section headers | each section's bytes and relocations | symbols | long names
//! ```
//!
//! With more sections than 16 bits can number, it is a big object, whose header and symbols are wider.

use cranelift_entity::{EntityRef, SecondaryMap};
use object::pod::bytes_of;
use object::{LittleEndian as LE, pe};

use super::{DISTANCE_BIAS, RELOCATIONS};
use crate::assemble::{FixupKind, Symbol, names};
use crate::ir::{ComdatKind, Fault, Result};
use crate::object::Image;
use crate::object::builder::{ObjectBuilder, SectionId, SymbolData, SymbolId, SymbolPlace};
use crate::object::section::{Section, SectionKind, SymbolBinding, SymbolKind};
use crate::target::Toolchain;

/// The bit of `@feat.00` which says that `.sxdata` lists all exception handlers.
const SAFE_HANDLERS: u32 = 1;

#[derive(Clone, Copy)]
struct CoffSymbol {
    value: u32,
    section: pe::SymbolSection,
    is_function: bool,
    class: pe::SymbolClass,
}

impl CoffSymbol {
    fn local(section: pe::SymbolSection, value: u32) -> Self {
        Self { value, section, is_function: false, class: pe::IMAGE_SYM_CLASS_STATIC }
    }
}

#[derive(Default)]
struct SymbolTable {
    is_big: bool,
    records: Vec<u8>,
    /// The string table, less the word that gives its size.
    long_names: Vec<u8>,
}

impl SymbolTable {
    fn record_size(&self) -> usize {
        if self.is_big { size_of::<pe::ImageSymbolEx>() } else { size_of::<pe::ImageSymbol>() }
    }

    fn len(&self) -> u32 {
        (self.records.len() / self.record_size()) as u32
    }

    /// The name itself if it fits, or else its offset in the string table.
    fn name(&mut self, name: &[u8]) -> std::result::Result<[u8; 8], u32> {
        let name = names::before_null(name);
        let mut short = [0; 8];
        if let Some(start) = short.get_mut(..name.len()).filter(|_| !name.starts_with(b"/")) {
            start.copy_from_slice(name);
            return Ok(short);
        }
        let offset = 4 + self.long_names.len() as u32;
        self.long_names.extend(name);
        self.long_names.push(0);
        Err(offset)
    }

    /// Gives the symbol's number.
    fn add(&mut self, name: &[u8], entry: CoffSymbol, auxiliary: &[u8]) -> u32 {
        let (number, size) = (self.len(), self.record_size());
        let name = self.name(name).unwrap_or_else(|offset| (u64::from(offset) << 32).to_le_bytes());
        let kind = if entry.is_function { pe::IMAGE_SYM_DTYPE_FUNCTION } else { pe::IMAGE_SYM_DTYPE_NULL };
        let (value, typ, storage_class) = (entry.value.into(), pe::SymbolType::from(kind).into(), entry.class);
        let number_of_aux_symbols = auxiliary.len().div_ceil(size) as u8;
        if self.is_big {
            let section_number = object::I32::new(LE, entry.section);
            let record = pe::ImageSymbolEx { name, value, section_number, typ, storage_class, number_of_aux_symbols };
            self.records.extend(bytes_of(&record));
        } else {
            let section_number = (entry.section.0 as u16).into();
            let record = pe::ImageSymbol { name, value, section_number, typ, storage_class, number_of_aux_symbols };
            self.records.extend(bytes_of(&record));
        }
        self.records.extend(auxiliary);
        self.records.resize(self.records.len().next_multiple_of(size), 0);
        number
    }
}

/// A section header names an offset in the string table in decimal, or in base 64 if that is too long.
fn long_section_name(offset: u32) -> [u8; 8] {
    const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let decimal = format!("/{offset}");
    std::array::from_fn(|index| match index {
        _ if decimal.len() <= 8 => decimal.as_bytes().get(index).copied().unwrap_or(0),
        ..2 => b'/',
        _ => DIGITS[(u64::from(offset) >> (6 * (7 - index)) & 63) as usize],
    })
}

fn section_number(section: SectionId) -> pe::SymbolSection {
    pe::SymbolSection(section.index() as i32 + 1)
}

struct CoffWriter<'a> {
    builder: ObjectBuilder<'a>,
    table: SymbolTable,
    numbers: SecondaryMap<SymbolId, Option<u32>>,
    /// Ends the name of each weak symbol's default, which must differ from those of other objects.
    unique_suffix: Vec<u8>,
}

pub fn write(builder: ObjectBuilder) -> Result<Image> {
    let is_big = builder.sections.len() > pe::IMAGE_SYM_SECTION_MAX.into();
    let table = SymbolTable { is_big, ..SymbolTable::default() };
    let unique_suffix = unique_suffix(&builder);
    let mut writer = CoffWriter { builder, table, numbers: SecondaryMap::new(), unique_suffix };
    writer.symbols();
    writer.finish()
}

/// The name of a definition that no other object may have, or failing that the source's.
fn unique_suffix(builder: &ObjectBuilder) -> Vec<u8> {
    let is_unique = |data: &&SymbolData| match data.place {
        SymbolPlace::In(section, _) => {
            let Section { group, associated, .. } = &builder.sections[section].description;
            let is_alone = associated.is_none() && group.as_ref().is_none_or(|it| it.kind == ComdatKind::NoDeduplicate);
            data.attributes.binding == SymbolBinding::Global && is_alone
        }
        _ => false,
    };
    let symbol = builder.symbols.values().filter(is_unique).find_map(|data| data.symbol);
    symbol.map_or(builder.module.source_filename.to_vec(), |symbol| names::name(builder.module, symbol).into_owned())
}

impl CoffWriter<'_> {
    fn symbols(&mut self) {
        let module = self.builder.module;
        let file = CoffSymbol { class: pe::IMAGE_SYM_CLASS_FILE, ..CoffSymbol::local(pe::IMAGE_SYM_DEBUG, 0) };
        self.table.add(b".file", file, &module.source_filename[..module.source_filename.len().min(4096)]);
        self.table.add(b"@feat.00", CoffSymbol::local(pe::IMAGE_SYM_ABSOLUTE, SAFE_HANDLERS), &[]);

        // A comdat's key is the first symbol of its section, after the section's own.
        let mut keys = SecondaryMap::new();
        for (id, data) in &self.builder.symbols {
            if let (SymbolPlace::In(section, _), Some(symbol @ Symbol::Global(_))) = (data.place, data.symbol)
                && let Some(group) = &self.builder.sections[section].description.group
                && names::name(module, symbol) == group.name
            {
                keys[section] = Some(id);
            }
        }
        for section in self.builder.sections.keys() {
            self.section_symbol(section);
            if let Some(key) = keys[section] {
                let binding = &mut self.builder.symbols[key].attributes.binding;
                *binding = if *binding == SymbolBinding::Local { SymbolBinding::Local } else { SymbolBinding::Global };
                self.symbol(key);
            }
        }
        for id in self.builder.symbols.keys() {
            if self.numbers[id].is_none() && self.builder.is_listed(id) {
                self.symbol(id);
            }
        }
    }

    fn section_symbol(&mut self, id: SectionId) {
        let leader = self.builder.associated_section(id);
        let section = &self.builder.sections[id];
        let (selection, leader) = match (&section.description.group, leader) {
            (Some(group), _) => (super::selection(group.kind).0, 0),
            (_, Some(leader)) => (pe::IMAGE_COMDAT_SELECT_ASSOCIATIVE, section_number(leader).0),
            _ => (pe::ComdatSelection(0), 0),
        };
        let definition = pe::ImageAuxSymbolSection {
            length: (section.image.len() as u32).into(),
            number_of_relocations: u16::try_from(section.relocations.len()).unwrap_or(u16::MAX).into(),
            number_of_linenumbers: 0.into(),
            check_sum: 0.into(),
            number: (leader as u16).into(),
            selection,
            reserved: 0,
            high_number: ((leader >> 16) as u16).into(),
        };
        let entry = CoffSymbol::local(section_number(id), 0);
        let number = self.table.add(&section.description.name, entry, bytes_of(&definition));
        if let Some(symbol) = section.symbol {
            self.numbers[symbol] = Some(number);
        }
    }

    fn symbol(&mut self, id: SymbolId) {
        let SymbolData { symbol, place, size, attributes, .. } = self.builder.symbols[id];
        let module = self.builder.module;
        let name = names::name(module, symbol.expect("the symbols of sections came first"));
        let (section, value) = match place {
            SymbolPlace::Undefined if attributes.binding == SymbolBinding::Weak => (pe::IMAGE_SYM_ABSOLUTE, 0),
            SymbolPlace::Undefined => (pe::IMAGE_SYM_UNDEFINED, 0),
            SymbolPlace::In(section, offset) => (section_number(section), offset),
            SymbolPlace::Absolute(value) => (pe::IMAGE_SYM_ABSOLUTE, value),
            SymbolPlace::Common(_) if module.system.toolchain == Toolchain::Gnu => (pe::IMAGE_SYM_UNDEFINED, size),
            SymbolPlace::Common(align) => (pe::IMAGE_SYM_UNDEFINED, size.max(align)),
        };
        let is_local = attributes.binding == SymbolBinding::Local && section != pe::IMAGE_SYM_UNDEFINED;
        let class = if is_local { pe::IMAGE_SYM_CLASS_STATIC } else { pe::IMAGE_SYM_CLASS_EXTERNAL };
        let entry = CoffSymbol { value, section, is_function: attributes.kind == SymbolKind::Function, class };
        if attributes.binding != SymbolBinding::Weak {
            return self.numbers[id] = Some(self.table.add(&name, entry, &[]));
        }
        // A weak symbol is undefined, and names a default for the case that it stays so.
        let default = self.table.add(&[b".weak.", &name[..], b".default.", &self.unique_suffix].concat(), entry, &[]);
        let link = pe::ImageAuxSymbolWeak {
            weak_default_sym_index: default.into(),
            weak_search_type: pe::IMAGE_WEAK_EXTERN_SEARCH_ALIAS.into(),
        };
        let weak =
            CoffSymbol { class: pe::IMAGE_SYM_CLASS_WEAK_EXTERNAL, ..CoffSymbol::local(pe::IMAGE_SYM_UNDEFINED, 0) };
        self.numbers[id] = Some(self.table.add(&name, weak, bytes_of(&link)));
    }

    /// Finishes a section's bytes, and gives the relocations that are left for the linker.
    fn relocations(&mut self, id: SectionId) -> Result<Vec<pe::ImageRelocation>> {
        let section = &mut self.builder.sections[id];
        let mut entries = Vec::with_capacity(section.relocations.len());
        for relocation in &section.relocations {
            let symbol = self.numbers[relocation.symbol].expect("a symbol in use is listed");
            let typ = match relocation.kind {
                FixupKind::SymbolIndex => {
                    section.image.add(relocation.offset, 4, symbol);
                    continue;
                }
                FixupKind::Native(number) => pe::RelocationType(number),
                kind => RELOCATIONS.iter().find(|row| row.0 == kind).map(|row| row.1).ok_or_else(|| {
                    let message = "COFF has no relocation for an address in fewer than 32 bits";
                    match self.builder.symbols[relocation.symbol].symbol {
                        Some(Symbol::Global(target)) => Fault::at(self.builder.module[target].pos, message),
                        _ => Fault::unlocated(message),
                    }
                })?,
            };
            if typ == pe::IMAGE_REL_I386_REL32 {
                section.image.add(relocation.offset, 4, DISTANCE_BIAS);
            }
            let (virtual_address, symbol_table_index) = (relocation.offset.into(), symbol.into());
            entries.push(pe::ImageRelocation { virtual_address, symbol_table_index, typ: typ.into() });
        }
        Ok(entries)
    }

    /// Appends a section to `body`, which begins at `start` in the file.
    fn section(&mut self, id: SectionId, start: u64, body: &mut Image) -> Result<pe::ImageSectionHeader> {
        let mut relocations = self.relocations(id)?;
        let section = &mut self.builder.sections[id];
        let mut characteristics = super::characteristics(&section.description, section.align);
        // A count that overflows the header stands in a first entry, and includes that.
        if relocations.len() >= u16::MAX.into() {
            let (virtual_address, typ) = ((relocations.len() as u32 + 1).into(), pe::IMAGE_REL_I386_ABSOLUTE.into());
            relocations.insert(0, pe::ImageRelocation { virtual_address, symbol_table_index: 0.into(), typ });
            characteristics |= pe::IMAGE_SCN_LNK_NRELOC_OVFL;
        }
        let mut append = |part: Image| {
            let offset = if part.len() == 0 { 0 } else { start + body.len() };
            body.append(part);
            (offset as u32).into()
        };
        let (size, bytes) = (section.image.len() as u32, std::mem::take(&mut section.image));
        Ok(pe::ImageSectionHeader {
            name: self.table.name(&section.description.name).unwrap_or_else(long_section_name),
            size_of_raw_data: size.into(),
            pointer_to_raw_data: if section.description.kind == SectionKind::Zeros { 0.into() } else { append(bytes) },
            pointer_to_relocations: append(object::pod::bytes_of_slice(&relocations).to_vec().into()),
            number_of_relocations: u16::try_from(relocations.len()).unwrap_or(u16::MAX).into(),
            characteristics: characteristics.into(),
            ..pe::ImageSectionHeader::default()
        })
    }

    fn file_header(&self, symbols_offset: u32) -> Vec<u8> {
        let (machine, sections) = (pe::IMAGE_FILE_MACHINE_I386.into(), self.builder.sections.len() as u32);
        let (pointer_to_symbol_table, number_of_symbols) = (symbols_offset.into(), self.table.len().into());
        if !self.table.is_big {
            let header = pe::ImageFileHeader {
                machine,
                number_of_sections: (sections as u16).into(),
                time_date_stamp: 0.into(),
                pointer_to_symbol_table,
                number_of_symbols,
                size_of_optional_header: 0.into(),
                characteristics: pe::FileFlags(0).into(),
            };
            return bytes_of(&header).to_vec();
        }
        let header = pe::AnonObjectHeaderBigobj {
            sig1: pe::IMAGE_FILE_MACHINE_UNKNOWN.into(),
            sig2: u16::MAX.into(),
            version: 2.into(),
            machine,
            time_date_stamp: 0.into(),
            class_id: pe::ANON_OBJECT_HEADER_BIGOBJ_CLASS_ID,
            size_of_data: 0.into(),
            flags: 0.into(),
            meta_data_size: 0.into(),
            meta_data_offset: 0.into(),
            number_of_sections: sections.into(),
            pointer_to_symbol_table,
            number_of_symbols,
        };
        bytes_of(&header).to_vec()
    }

    fn finish(mut self) -> Result<Image> {
        let start = (self.file_header(0).len() + self.builder.sections.len() * pe::IMAGE_SIZEOF_SECTION_HEADER) as u64;
        let (mut headers, mut body) = (Vec::new(), Image::default());
        for id in self.builder.sections.keys() {
            headers.extend(bytes_of(&self.section(id, start, &mut body)?));
        }
        let mut image = Image::from([self.file_header((start + body.len()) as u32), headers].concat());
        image.append(body);
        image.append(self.table.records.into());
        image.push(&(4 + self.table.long_names.len() as u32).to_le_bytes());
        image.append(self.table.long_names.into());
        if image.len() > u32::MAX.into() {
            return Err(Fault::unlocated("the output does not fit in a COFF file"));
        }
        Ok(image)
    }
}
