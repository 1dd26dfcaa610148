//! Takes apart the object that the system's assembler made.

use super::request::{END_PREFIX, Request, SECTION_PREFIX, SectionRole};
use crate::assemble::inline::Snippet;
use crate::assemble::{Fixup, Part, Symbol};
use crate::ir::{Fault, Module, Result, Visibility};
use crate::object::builder::{ObjectBuilder, SymbolPlace};
use crate::object::input::{InputObject, InputSection, InputSymbol, SymbolHome};
use crate::object::section::{Section, SymbolBinding, SymbolKind};
use crate::object::sink::Sink;

pub struct Imports<'a> {
    input: InputObject<'a>,
    /// For each section that the request added.
    roles: Vec<Option<SectionRole>>,
    /// What each symbol is to us.
    symbols: Vec<Symbol>,
    /// The index of `.eh_frame`.
    frame_section: Option<usize>,
    /// Each entry there that describes an inline statement.
    statement_rules: Vec<StatementRules>,
}

struct StatementRules {
    statement_section: usize,
    /// The offset of the word that says how much code the entry covers.
    range_field: usize,
    rules: Vec<u8>,
}

fn numbered(name: &[u8], prefix: &str) -> Option<usize> {
    str::from_utf8(name.strip_prefix(prefix.as_bytes())?).ok()?.parse().ok()
}

/// The global that the linker will know by this name, made if the module has none.
fn global_named(module: &Module, request: &Request, name: &[u8]) -> Symbol {
    let made = || module.runtime_symbol(&format!("\x01{}", String::from_utf8_lossy(name)));
    Symbol::Global(request.globals.get(name).copied().unwrap_or_else(made))
}

impl<'a> Imports<'a> {
    pub fn new(object: &'a [u8], request: &Request, module: &Module) -> Result<Self> {
        let input = InputObject::read(object, module.system.format)?;
        let role = |section: &InputSection| request.roles.get(numbered(&section.description.name, SECTION_PREFIX)?);
        let roles = input.sections.iter().map(|section| role(section).copied()).collect();
        let frame_section = input.sections.iter().position(|section| *section.description.name == *b".eh_frame");
        let mut this = Self { input, roles, symbols: Vec::new(), frame_section, statement_rules: Vec::new() };
        let identify = |symbol: &InputSymbol| match symbol.home {
            SymbolHome::Section(section) if symbol.attributes.kind == SymbolKind::Section => this.start_of(section),
            _ if symbol.name == b"_GLOBAL_OFFSET_TABLE_" => Symbol::GlobalOffsetTable,
            _ => {
                request.operands.get(symbol.name).copied().unwrap_or_else(|| global_named(module, request, symbol.name))
            }
        };
        this.symbols = this.input.symbols.iter().map(identify).collect();
        this.check_statement_ends(request)?;
        this.statement_rules = this.find_statement_rules();
        Ok(this)
    }

    fn start_of(&self, section: usize) -> Symbol {
        match self.roles[section] {
            Some(SectionRole::StandIn(id)) => Symbol::Global(id),
            _ => Symbol::Foreign(section as u32),
        }
    }

    fn check_statement_ends(&self, request: &Request) -> Result<()> {
        for symbol in &self.input.symbols {
            let Some(number) = numbered(symbol.name, END_PREFIX) else { continue };
            let is_own =
                |at: usize| numbered(&self.input.sections[at].description.name, SECTION_PREFIX) == Some(number);
            if let Some(&SectionRole::Statement { pos, .. }) = request.roles.get(number)
                && !matches!(symbol.home, SymbolHome::Section(section) if is_own(section))
            {
                return Err(Fault::at(pos, "inline assembly must end in the section that it starts in"));
            }
        }
        Ok(())
    }

    fn find_statement_rules(&self) -> Vec<StatementRules> {
        let Some(frames) = self.frame_section.map(|index| &self.input.sections[index]) else { return Vec::new() };
        // An entry is its length, its common entry, its code's start and size, a zero, and its rules.
        let entries = frames.relocations.iter().filter_map(|relocation| {
            let SymbolHome::Section(statement_section) = self.input.symbols[relocation.symbol].home else {
                return None;
            };
            self.roles[statement_section]?;
            let start = relocation.offset as usize;
            let length = u32::from_le_bytes(*frames.bytes.get(start.checked_sub(8)?..)?.first_chunk()?);
            let rules = frames.bytes.get(start + 9..start - 4 + length as usize)?.to_vec();
            let is_ours = rules.starts_with(&[gimli::DW_CFA_nop.0, gimli::DW_CFA_def_cfa.0]);
            is_ours.then_some(StatementRules { statement_section, range_field: start + 4, rules })
        });
        entries.collect()
    }

    fn part(&self, section: &InputSection) -> Part {
        let fixups = section.relocations.iter().map(|relocation| Fixup {
            offset: relocation.offset,
            kind: relocation.kind,
            symbol: self.symbols[relocation.symbol],
        });
        Part { bytes: section.bytes.to_vec(), fixups: fixups.collect() }
    }

    /// Each statement's code, with the index of its function and its own index there, in order.
    pub fn snippets(&self) -> impl Iterator<Item = (usize, usize, Snippet)> {
        let mut all_rules = self.statement_rules.iter().peekable();
        self.input.sections.iter().enumerate().filter_map(move |(index, section)| {
            let Some(SectionRole::Statement { function, asm, .. }) = self.roles[index] else { return None };
            let rules = all_rules.next_if(|rules| rules.statement_section == index).map(|rules| rules.rules.clone());
            let (code, start) = (self.part(section), Some(self.start_of(index)));
            Some((function, asm, Snippet { code, align: section.align, start, rules: rules.unwrap_or_default() }))
        })
    }

    /// Adds all but the statements' code, after the module's own contents.
    pub fn add_to(&self, builder: &mut ObjectBuilder<'a>) {
        for (index, section) in self.input.sections.iter().enumerate() {
            match (self.roles[index], &section.relocations[..]) {
                // Which protections the code has is for the module to say.
                (None, _) if section.has_contents && *section.description.name != *b".note.gnu.property" => {
                    self.add_section(index, section, builder);
                }
                (Some(SectionRole::Probe(id)), [used])
                    if self.input.symbols[used.symbol].home == SymbolHome::Undefined =>
                {
                    builder.rename(Symbol::Global(id), self.symbols[used.symbol]);
                }
                _ => {}
            }
        }
        for (theirs, &symbol) in self.input.symbols.iter().zip(&self.symbols) {
            let is_name =
                !theirs.name.is_empty() && !matches!(theirs.attributes.kind, SymbolKind::Section | SymbolKind::File);
            if is_name && matches!(symbol, Symbol::Global(_)) && numbered(theirs.name, END_PREFIX).is_none() {
                self.add_symbol(theirs, symbol, builder);
            }
        }
    }

    fn add_section(&self, index: usize, section: &InputSection<'a>, builder: &mut ObjectBuilder<'a>) {
        let associated = match section.description.associated {
            Some(Symbol::Foreign(other)) => Some(self.start_of(other as usize)),
            other => other,
        };
        builder.enter(&Section { associated, ..section.description.clone() }, section.align);
        builder.label(self.start_of(index));
        let mut part = self.part(section);
        if self.frame_section == Some(index) {
            // Linkers drop an entry that covers nothing. Its rules have joined the function's.
            for moved in &self.statement_rules {
                part.bytes[moved.range_field..][..4].fill(0);
            }
        }
        builder.part(&part);
        builder.zeros(section.size - section.bytes.len() as u32);
    }

    fn add_symbol(&self, theirs: &InputSymbol, symbol: Symbol, builder: &mut ObjectBuilder) {
        let id = builder.symbol(symbol);
        let data = &mut builder.symbols[id];
        let ours = data.attributes;
        match theirs.home {
            SymbolHome::Undefined => {
                data.used |= data.place == SymbolPlace::Undefined
                    && !matches!(symbol, Symbol::Global(id) if builder.module.globals.is_valid(id));
                if theirs.attributes.binding == SymbolBinding::Weak {
                    data.attributes.binding = SymbolBinding::Weak;
                }
                if ours.kind == SymbolKind::Unknown {
                    data.attributes.kind = theirs.attributes.kind;
                }
            }
            // A group's name that the text does not define is made a symbol in the group's own table.
            SymbolHome::Section(section) if !self.input.sections[section].has_contents => return,
            SymbolHome::Section(section) if self.start_of(section) == symbol => data.attributes = theirs.attributes,
            SymbolHome::Section(section) => {
                (data.attributes, data.size) = (theirs.attributes, theirs.size);
                builder.aliases.push((symbol, self.start_of(section), theirs.value as i32));
            }
            SymbolHome::Absolute => {
                (data.attributes, data.place) = (theirs.attributes, SymbolPlace::Absolute(theirs.value))
            }
            SymbolHome::Common => {
                (data.attributes, data.place, data.size) =
                    (theirs.attributes, SymbolPlace::Common(theirs.value), theirs.size);
            }
        }
        let stated = [theirs.attributes.visibility, ours.visibility].into_iter().find(|&it| it != Visibility::Default);
        builder.symbols[id].attributes.visibility = stated.unwrap_or_default();
    }
}
