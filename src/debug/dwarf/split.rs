//! Split DWARF: the entries go to `.dwo` sections that have no relocations, and a skeleton unit points at them.
//!
//! gimli writes only whole units. So the unit is written as usual, and then each address in it is replaced by its
//! index in a table that stays with the skeleton. The index is padded to the address's size, so nothing moves.

use std::hash::BuildHasher;

use gimli::constants::*;
use gimli::write::{Address, AttributeValue, Dwarf, Sections, Unit, Writer};
use gimli::{DebugMacinfoOffset, SectionId};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::sections::{DebugSection, DebugTarget, SectionWriter, UNIT_ID, gather};

/// The length, the version and the sizes that come before the addresses.
const TABLE_HEADER: u32 = 8;

/// `skeleton` has the line table and the ranges of the code.
pub fn write(unit: Unit, mut skeleton: Unit, name: &[u8]) -> gimli::write::Result<Vec<DebugSection>> {
    let root = skeleton.get_mut(skeleton.root());
    root.set(DW_AT_dwo_name, AttributeValue::String(name.to_vec()));
    // This has the right form, and gimli has none for the table of addresses.
    root.set(DW_AT_addr_base, AttributeValue::DebugMacinfoRef(DebugMacinfoOffset(TABLE_HEADER as usize)));
    let (mut split, mut kept) = (write_unit(unit, DW_UT_split_compile)?, write_unit(skeleton, DW_UT_skeleton)?);

    let mut table = SectionWriter::default();
    table.write(&[0, 0, 0, 0, 5, 0, 4, 0])?;
    let mut indices = FxHashMap::default();
    for section in &mut split {
        index_addresses(section, &mut indices, &mut table)?;
    }
    table.write_u32_at(0, table.len() as u32 - 4)?;

    let id = FxBuildHasher.hash_one((name, split.iter().map(|section| &section.bytes).collect::<Vec<_>>()));
    for (section, is_split) in split.iter_mut().map(|it| (it, true)).chain(kept.iter_mut().map(|it| (it, false))) {
        section.is_split = is_split;
        match (section.id, is_split) {
            (SectionId::DebugInfo, _) => section.bytes[UNIT_ID].copy_from_slice(&id.to_le_bytes()),
            (SectionId::DebugAbbrev, true) => index_address_forms(&mut section.bytes),
            // The only entry's tag follows its code.
            (SectionId::DebugAbbrev, false) => section.bytes[1] = DW_TAG_skeleton_unit.0 as u8,
            _ => {}
        }
        for (_, target) in &mut section.references {
            if *target == DebugTarget::Section(SectionId::DebugMacinfo as u32) {
                *target = DebugTarget::Section(SectionId::DebugAddr as u32);
            }
        }
    }
    kept.push(table.into_section(SectionId::DebugAddr));
    kept.extend(split.into_iter().filter(|section| !section.bytes.is_empty()));
    Ok(kept)
}

fn write_unit(unit: Unit, kind: DwUt) -> gimli::write::Result<Vec<DebugSection>> {
    let (mut dwarf, mut sections) = (Dwarf::new(), Sections::new(SectionWriter::for_unit(kind)));
    dwarf.units.add(unit);
    dwarf.write(&mut sections)?;
    Ok(gather(&mut sections))
}

fn index_addresses(
    section: &mut DebugSection,
    indices: &mut FxHashMap<Address, u32>,
    table: &mut SectionWriter,
) -> gimli::write::Result<()> {
    for (offset, target) in std::mem::take(&mut section.references) {
        let (before, rest) = section.bytes.split_at_mut(offset as usize);
        let (opcode, field) =
            (&mut before[offset as usize - 1], rest.first_chunk_mut().expect("a reference is a word"));
        *opcode = match (target, section.id) {
            (DebugTarget::Section(_), _) => continue,
            (DebugTarget::Global(_), _) => DW_OP_addrx.0,
            // gdb 13 knows only this spelling of `DW_OP_constx`.
            (DebugTarget::ThreadLocal(_), _) => DW_OP_GNU_const_index.0,
            (_, SectionId::DebugLocLists) => DW_LLE_startx_length.0,
            (_, SectionId::DebugRngLists) => DW_RLE_base_addressx.0,
            // It is an attribute, whose form is in the abbreviation.
            _ => *opcode,
        };
        let (addend, next) = (u32::from_le_bytes(*field), indices.len() as u32);
        let index = *indices.entry(target.plus(addend as i32)).or_insert(next);
        if index == next {
            table.refer(target, addend)?;
        }
        *field = [0, 7, 14, 21].map(|shift| (index >> shift) as u8 & 0x7f | u8::from(shift < 21) << 7);
    }
    Ok(())
}

/// An abbreviation is a code, a tag, a flag and pairs of an attribute and its form, all of them LEB128 numbers.
fn index_address_forms(abbreviations: &mut [u8]) {
    let mut numbers = abbreviations.split_inclusive_mut(|&byte| byte < 0x80);
    while numbers.nth(2).is_some() {
        while let Some([form @ (1..), ..]) = numbers.nth(1) {
            if *form == DW_FORM_addr.0 as u8 {
                *form = DW_FORM_addrx.0 as u8;
            }
        }
    }
}
