//! Reads a relocatable ELF file: one of our own, or one that the system's assembler made.

use object::LittleEndian as LE;
use object::elf::{self, FileHeader32, RelocationType};
use object::read::elf::{FileHeader, SectionHeader, Sym};
use object::read::{self, SectionIndex};

use super::{BINDINGS, RELOCATIONS, SECTION_FLAGS, SECTION_TYPES, SYMBOL_TYPES};
use crate::assemble::{FixupKind, Symbol};
use crate::ir::{ComdatKind, Visibility};
use crate::object::input::{InputObject, InputRelocation, InputSection, InputSymbol, SymbolHome};
use crate::object::section::{Group, Section, SectionKind, SymbolAttributes, SymbolBinding, SymbolKind};

fn fixup_kind(number: RelocationType) -> FixupKind {
    RELOCATIONS.iter().find(|row| row.1 == number).map_or(FixupKind::Native(number.0 as u16), |row| row.0)
}

pub fn parse(file: &[u8]) -> read::Result<InputObject<'_>> {
    let headers = FileHeader32::<LE>::parse(file)?.sections(LE, file)?;
    let table = headers.symbols(LE, file, elf::SHT_SYMTAB)?;

    let mut symbols = Vec::with_capacity(table.len());
    for (index, symbol) in table.enumerate() {
        let home = match (table.symbol_section(LE, symbol, index)?, symbol.st_shndx(LE)) {
            (Some(SectionIndex(section)), _) => SymbolHome::Section(section),
            (_, elf::SHN_ABS) => SymbolHome::Absolute,
            (_, elf::SHN_COMMON) => SymbolHome::Common,
            _ => SymbolHome::Undefined,
        };
        let visibility = match symbol.st_visibility() {
            elf::STV_DEFAULT => Visibility::Default,
            elf::STV_PROTECTED => Visibility::Protected,
            _ => Visibility::Hidden,
        };
        let binding = BINDINGS.iter().find(|row| row.1 == symbol.st_bind()).map_or(SymbolBinding::Global, |row| row.0);
        let kind = SYMBOL_TYPES.iter().find(|row| row.1 == symbol.st_type()).map_or(SymbolKind::Data, |row| row.0);
        let attributes = SymbolAttributes { binding, kind, visibility };
        let (name, value, size) = (table.symbol_name(LE, symbol)?, symbol.st_value(LE), symbol.st_size(LE));
        symbols.push(InputSymbol { name, home, value, size, attributes });
    }

    let mut sections = Vec::with_capacity(headers.len());
    for header in headers.iter() {
        let (number, flags) = (header.sh_type(LE), header.sh_flags(LE));
        let description = Section {
            name: headers.section_name(LE, header)?.into(),
            kind: SECTION_TYPES.iter().find(|row| row.1 == number).map_or(SectionKind::Native(number.0), |row| row.0),
            flags: SECTION_FLAGS.iter().filter(|row| flags.0 & row.1.0 != 0).map(|row| row.0).collect(),
            entry_size: header.sh_entsize(LE),
            group: None,
            associated: Some(header.sh_link(LE))
                .filter(|&link| link != 0 && flags.0 & elf::SHF_LINK_ORDER.0 != 0)
                .map(Symbol::Foreign),
        };
        let tables =
            [elf::SHT_NULL, elf::SHT_REL, elf::SHT_SYMTAB, elf::SHT_SYMTAB_SHNDX, elf::SHT_STRTAB, elf::SHT_GROUP];
        let (has_contents, align, size) =
            (!tables.contains(&number), header.sh_addralign(LE).max(1), header.sh_size(LE));
        let bytes = if number == elf::SHT_NULL { &[] } else { header.data(LE, file)? }.into();
        sections.push(InputSection { description, has_contents, align, size, bytes, relocations: Vec::new() });
    }

    for header in headers.iter() {
        let info = header.sh_info(LE) as usize;
        if let Some((entries, _)) = header.rel(LE, file)? {
            sections[info].relocations.extend(entries.iter().map(|entry| InputRelocation {
                offset: entry.r_offset.get(LE),
                kind: fixup_kind(entry.r_type(LE)),
                symbol: entry.r_sym(LE) as usize,
            }));
        } else if let Some((flags, members)) = header.group(LE, file)? {
            let name = match symbols[info] {
                InputSymbol { name: [], home: SymbolHome::Section(own), .. } => sections[own].description.name.clone(),
                InputSymbol { name, .. } => name.into(),
            };
            let kind = if flags == elf::GRP_COMDAT { ComdatKind::Any } else { ComdatKind::NoDeduplicate };
            let group = Group { name, kind };
            for member in members {
                sections[member.get(LE) as usize].description.group = Some(group.clone());
            }
        }
    }
    Ok(InputObject { sections, symbols })
}
