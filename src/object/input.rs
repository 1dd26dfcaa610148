//! Reads a relocatable ELF file: one of our own, or one that the system's assembler made.

use object::LittleEndian as LE;
use object::elf::{self, FileHeader32, RelocationType};
use object::read::elf::{FileHeader, SectionHeader, Sym};
use object::read::{self, SectionIndex};

use super::sink::{Attributes, Group, Section};
use crate::ir::{Fault, Result, Visibility};

/// Sections and symbols keep their numbers.
pub struct Input<'a> {
    pub sections: Vec<InputSection<'a>>,
    pub symbols: Vec<InputSymbol<'a>>,
}

pub struct InputSection<'a> {
    pub description: Section<'a>,
    pub align: u32,
    pub size: u32,
    /// Empty if it holds only zeros.
    pub bytes: &'a [u8],
    pub relocations: Vec<InputRelocation>,
}

#[derive(Clone, Copy)]
pub struct InputRelocation {
    pub offset: u32,
    pub kind: RelocationType,
    pub symbol: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Undefined,
    Section(usize),
    Absolute,
    Common,
}

pub struct InputSymbol<'a> {
    pub name: &'a [u8],
    pub home: Home,
    /// Its offset in the section; for a common symbol, its alignment.
    pub value: u32,
    pub size: u32,
    pub attributes: Attributes,
}

impl InputSection<'_> {
    /// Whether it holds code or data, and not a table that describes other sections.
    pub fn has_contents(&self) -> bool {
        use elf::*;
        !matches!(self.description.kind, SHT_NULL | SHT_REL | SHT_SYMTAB | SHT_SYMTAB_SHNDX | SHT_STRTAB | SHT_GROUP)
    }
}

impl<'a> Input<'a> {
    pub fn read(file: &'a [u8]) -> Result<Self> {
        Self::parse(file).map_err(|error| Fault::unlocated(format!("cannot read an intermediate object: {error}")))
    }

    fn parse(file: &'a [u8]) -> read::Result<Self> {
        let headers = FileHeader32::<LE>::parse(file)?.sections(LE, file)?;
        let table = headers.symbols(LE, file, elf::SHT_SYMTAB)?;

        let mut symbols = Vec::with_capacity(table.len());
        for (index, symbol) in table.enumerate() {
            let home = match (table.symbol_section(LE, symbol, index)?, symbol.st_shndx(LE)) {
                (Some(SectionIndex(section)), _) => Home::Section(section),
                (_, elf::SHN_ABS) => Home::Absolute,
                (_, elf::SHN_COMMON) => Home::Common,
                _ => Home::Undefined,
            };
            let visibility = match symbol.st_visibility() {
                elf::STV_DEFAULT => Visibility::Default,
                elf::STV_PROTECTED => Visibility::Protected,
                _ => Visibility::Hidden,
            };
            let attributes = Attributes { binding: symbol.st_bind(), kind: symbol.st_type(), visibility };
            let (name, value, size) = (table.symbol_name(LE, symbol)?, symbol.st_value(LE), symbol.st_size(LE));
            symbols.push(InputSymbol { name, home, value, size, attributes });
        }

        let mut sections = Vec::with_capacity(headers.len());
        for header in headers.iter() {
            let description = Section {
                name: headers.section_name(LE, header)?.into(),
                kind: header.sh_type(LE),
                flags: elf::SectionFlags(header.sh_flags(LE).0 & !elf::SHF_GROUP.0),
                entry_size: header.sh_entsize(LE),
                group: None,
            };
            let (align, size) = (header.sh_addralign(LE).max(1), header.sh_size(LE));
            let bytes = if description.kind == elf::SHT_NULL { &[] } else { header.data(LE, file)? };
            sections.push(InputSection { description, align, size, bytes, relocations: Vec::new() });
        }

        for header in headers.iter() {
            let info = header.sh_info(LE) as usize;
            if let Some((entries, _)) = header.rel(LE, file)? {
                sections[info].relocations.extend(entries.iter().map(|entry| InputRelocation {
                    offset: entry.r_offset.get(LE),
                    kind: entry.r_type(LE),
                    symbol: entry.r_sym(LE) as usize,
                }));
            } else if let Some((flags, members)) = header.group(LE, file)? {
                let name = match symbols[info] {
                    InputSymbol { name: [], home: Home::Section(own), .. } => sections[own].description.name.clone(),
                    InputSymbol { name, .. } => name.into(),
                };
                let group = Group { name, deduplicate: flags == elf::GRP_COMDAT };
                for member in members {
                    sections[member.get(LE) as usize].description.group = Some(group.clone());
                }
            }
        }
        Ok(Self { sections, symbols })
    }
}
