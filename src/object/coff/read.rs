//! Reads a COFF object that the system's assembler made.

use object::read::coff::{CoffHeader, Symbol};
use object::{LittleEndian as LE, pe, read};

use super::{DISTANCE_BIAS, RELOCATIONS, SECTION_FLAGS, SELECTIONS};
use crate::assemble::FixupKind;
use crate::object::input::{InputObject, InputRelocation, InputSection, InputSymbol, SymbolHome};
use crate::object::section::{Group, Section, SectionFlags, SectionKind, SymbolAttributes, SymbolBinding, SymbolKind};

/// Sections are numbered from zero. A symbol's auxiliary records stay in the list, as symbols with no name.
pub fn parse(file: &[u8]) -> read::Result<InputObject<'_>> {
    let mut offset = 0;
    let header = pe::ImageFileHeader::parse(file, &mut offset)?;
    let table = header.symbols(file)?;
    let mut sections = Vec::new();
    for header in header.sections(file, offset)?.iter() {
        sections.push(section(file, header, header.name(table.strings())?)?);
    }

    let mut symbols = vec![InputSymbol::default(); table.len()];
    let (mut keyless, mut weak) = (vec![None; sections.len()], Vec::new());
    for (index, symbol) in table.iter().filter(|(_, symbol)| symbol.storage_class != pe::IMAGE_SYM_CLASS_FILE) {
        let (name, mut value, mut size) = (symbol.name(table.strings())?, symbol.value(), 0);
        let home = match symbol.section() {
            Some(section) => SymbolHome::Section(section.0 - 1),
            None if symbol.section_number() == pe::IMAGE_SYM_ABSOLUTE => SymbolHome::Absolute,
            None if value == 0 => SymbolHome::Undefined,
            None => {
                (size, value) = (value, 1);
                SymbolHome::Common
            }
        };
        let binding = match symbol.storage_class {
            pe::IMAGE_SYM_CLASS_EXTERNAL => SymbolBinding::Global,
            pe::IMAGE_SYM_CLASS_WEAK_EXTERNAL => SymbolBinding::Weak,
            _ => SymbolBinding::Local,
        };
        let is_function = symbol.derived_type() == pe::IMAGE_SYM_DTYPE_FUNCTION;
        let mut kind = if is_function { SymbolKind::Function } else { SymbolKind::Unknown };
        match home {
            SymbolHome::Section(at) if symbol.has_aux_section() && *sections[at].description.name == *name => {
                let selection = table.aux_section(index)?.selection;
                keyless[at] = SELECTIONS.iter().find(|row| row.1 == selection).map(|row| row.0);
                kind = SymbolKind::Section;
            }
            SymbolHome::Section(at) if let Some(kind) = keyless[at].take() => {
                sections[at].description.group = Some(Group { name: name.into(), kind });
            }
            _ if symbol.has_aux_weak_external() => {
                weak.push((index.0, table.aux_weak_external(index)?.default_symbol().0))
            }
            _ => {}
        }
        let attributes = SymbolAttributes { binding, kind, ..SymbolAttributes::default() };
        symbols[index.0] = InputSymbol { name, home, value, size, attributes };
    }
    // A weak symbol takes the place of its default, which the writer makes anew.
    for (symbol, default) in weak {
        if let Some(InputSymbol { name, home: home @ SymbolHome::Section(_), value, .. }) = symbols.get_mut(default) {
            *name = b"";
            (symbols[symbol].home, symbols[symbol].value) = (*home, *value);
        } else if let Some(default) = symbols.get_mut(default) {
            default.name = b"";
        }
    }
    Ok(InputObject { sections, symbols })
}

fn section<'a>(file: &'a [u8], header: &pe::ImageSectionHeader, name: &'a [u8]) -> read::Result<InputSection<'a>> {
    let has = |flag: pe::SectionFlags| header.characteristics.get(LE).0 & flag.0 != 0;
    let mut flags = SECTION_FLAGS.iter().filter(|row| has(row.1)).map(|row| row.0).collect::<SectionFlags>();
    let kind = match name {
        b".drectve" => SectionKind::LinkerOptions,
        _ if has(pe::IMAGE_SCN_CNT_UNINITIALIZED_DATA) => SectionKind::Zeros,
        _ => SectionKind::Bytes,
    };
    flags.set(SectionFlags::LOADED, !has(pe::IMAGE_SCN_MEM_DISCARDABLE));
    if kind == SectionKind::LinkerOptions {
        flags = SectionFlags::EXCLUDED;
    }

    let mut bytes = header.coff_data(file).unwrap_or_default().to_vec();
    let mut relocations = Vec::new();
    for entry in header.coff_relocations(file)? {
        let (offset, number) = (entry.virtual_address.get(LE), entry.typ.get(LE));
        let kind = RELOCATIONS.iter().find(|row| row.1 == number).map_or(FixupKind::Native(number.0), |row| row.0);
        if kind == FixupKind::Relative
            && let Some(field) = bytes.get_mut(offset as usize..).and_then(|rest| rest.first_chunk_mut())
        {
            *field = u32::from_le_bytes(*field).wrapping_sub(DISTANCE_BIAS).to_le_bytes();
        }
        relocations.push(InputRelocation { offset, kind, symbol: entry.symbol_table_index.get(LE) as usize });
    }
    Ok(InputSection {
        description: Section { name: name.into(), ..Section::new("", kind, flags) },
        has_contents: true,
        align: header.coff_alignment() as u32,
        size: header.size_of_raw_data.get(LE),
        bytes: bytes.into(),
        relocations,
    })
}
