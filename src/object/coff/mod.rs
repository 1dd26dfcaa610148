//! COFF: the numbers for each neutral kind, and the code that writes and reads such files.

pub mod codeview;
pub mod directives;
pub mod handlers;
pub mod linker_options;
pub mod read;
pub mod sections;
pub mod write;

use object::pe::{self, RelocationType};

use super::section::{Section, SectionFlags, SectionKind};
use crate::assemble::FixupKind;
use crate::ir::ComdatKind;

/// Each with its name in a `.linkonce` directive. GNU as has none for the largest.
const SELECTIONS: [(ComdatKind, pe::ComdatSelection, &str); 5] = [
    (ComdatKind::Any, pe::IMAGE_COMDAT_SELECT_ANY, "discard"),
    (ComdatKind::NoDeduplicate, pe::IMAGE_COMDAT_SELECT_NODUPLICATES, "one_only"),
    (ComdatKind::ExactMatch, pe::IMAGE_COMDAT_SELECT_EXACT_MATCH, "same_contents"),
    (ComdatKind::SameSize, pe::IMAGE_COMDAT_SELECT_SAME_SIZE, "same_size"),
    (ComdatKind::Largest, pe::IMAGE_COMDAT_SELECT_LARGEST, "discard"),
];

const RELOCATIONS: [(FixupKind, RelocationType); 7] = [
    (FixupKind::Relative, pe::IMAGE_REL_I386_REL32),
    (FixupKind::Absolute, pe::IMAGE_REL_I386_DIR32),
    (FixupKind::SectionOffset, pe::IMAGE_REL_I386_SECREL),
    (FixupKind::SectionIndex, pe::IMAGE_REL_I386_SECTION),
    (FixupKind::ImageOffset, pe::IMAGE_REL_I386_DIR32NB),
    (FixupKind::DtpOff, pe::IMAGE_REL_I386_SECREL),
    (FixupKind::Plt, pe::IMAGE_REL_I386_REL32),
];

/// COFF counts a distance from the end of its field, and a fixup from the start.
const DISTANCE_BIAS: u32 = 4;

const SECTION_FLAGS: [(SectionFlags, pe::SectionFlags); 4] = [
    (SectionFlags::WRITABLE, pe::IMAGE_SCN_MEM_WRITE),
    (SectionFlags::EXECUTABLE, pe::IMAGE_SCN_MEM_EXECUTE),
    (SectionFlags::EXCLUDED, pe::IMAGE_SCN_LNK_REMOVE),
    (SectionFlags::SHARED, pe::IMAGE_SCN_MEM_SHARED),
];

fn selection(kind: ComdatKind) -> (pe::ComdatSelection, &'static str) {
    let &(_, selection, name) = SELECTIONS.iter().find(|row| row.0 == kind).expect("each kind has a row");
    (selection, name)
}

fn characteristics(section: &Section, align: u32) -> pe::SectionFlags {
    let mut flags = match section.kind {
        SectionKind::Note | SectionKind::LinkerOptions => pe::IMAGE_SCN_LNK_INFO,
        SectionKind::Zeros => pe::IMAGE_SCN_CNT_UNINITIALIZED_DATA | pe::IMAGE_SCN_MEM_READ,
        _ if section.has(SectionFlags::EXECUTABLE) => pe::IMAGE_SCN_CNT_CODE | pe::IMAGE_SCN_MEM_READ,
        _ if section.has(SectionFlags::LOADED) => pe::IMAGE_SCN_CNT_INITIALIZED_DATA | pe::IMAGE_SCN_MEM_READ,
        _ => pe::IMAGE_SCN_CNT_INITIALIZED_DATA | pe::IMAGE_SCN_MEM_READ | pe::IMAGE_SCN_MEM_DISCARDABLE,
    };
    SECTION_FLAGS.iter().filter(|row| section.has(row.0)).for_each(|row| flags |= row.1);
    if section.group.is_some() || section.associated.is_some() {
        flags |= pe::IMAGE_SCN_LNK_COMDAT;
    }
    flags.with_align(pe::SectionFlags((align.ilog2() + 1) * pe::IMAGE_SCN_ALIGN_1BYTES.0))
}
