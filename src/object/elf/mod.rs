//! ELF: the numbers for each neutral kind, and the code that writes and reads such files.

pub mod directives;
pub mod notes;
pub mod read;
pub mod sections;
pub mod write;

use object::elf::{self, RelocationType, SectionType, SymbolBind, SymbolType};

use super::section::{SectionFlags, SectionKind, SymbolBinding, SymbolKind};
use crate::assemble::FixupKind;

/// Each with its name in a `.section` directive.
const SECTION_TYPES: [(SectionKind, SectionType, &str); 8] = [
    (SectionKind::Bytes, elf::SHT_PROGBITS, "progbits"),
    (SectionKind::Zeros, elf::SHT_NOBITS, "nobits"),
    (SectionKind::Note, elf::SHT_NOTE, "note"),
    (SectionKind::InitArray, elf::SHT_INIT_ARRAY, "init_array"),
    (SectionKind::FiniArray, elf::SHT_FINI_ARRAY, "fini_array"),
    (SectionKind::PreinitArray, elf::SHT_PREINIT_ARRAY, "preinit_array"),
    (SectionKind::DependentLibraries, SectionType(0x6fff_4c04), "0x6fff4c04"),
    (SectionKind::LinkerOptions, SectionType(0x6fff_4c01), "0x6fff4c01"),
];

/// Each with its letter there.
const SECTION_FLAGS: [(SectionFlags, elf::SectionFlags, char); 8] = [
    (SectionFlags::LOADED, elf::SHF_ALLOC, 'a'),
    (SectionFlags::WRITABLE, elf::SHF_WRITE, 'w'),
    (SectionFlags::EXECUTABLE, elf::SHF_EXECINSTR, 'x'),
    (SectionFlags::MERGEABLE, elf::SHF_MERGE, 'M'),
    (SectionFlags::STRINGS, elf::SHF_STRINGS, 'S'),
    (SectionFlags::THREAD_LOCAL, elf::SHF_TLS, 'T'),
    (SectionFlags::RETAINED, elf::SHF_GNU_RETAIN, 'R'),
    (SectionFlags::EXCLUDED, elf::SHF_EXCLUDE, 'e'),
];

/// In the order of the variants.
const BINDINGS: [(SymbolBinding, SymbolBind); 4] = [
    (SymbolBinding::Local, elf::STB_LOCAL),
    (SymbolBinding::Global, elf::STB_GLOBAL),
    (SymbolBinding::Weak, elf::STB_WEAK),
    (SymbolBinding::Unique, elf::STB_GNU_UNIQUE),
];

/// In the order of the variants.
const SYMBOL_TYPES: [(SymbolKind, SymbolType); 7] = [
    (SymbolKind::Unknown, elf::STT_NOTYPE),
    (SymbolKind::Function, elf::STT_FUNC),
    (SymbolKind::Data, elf::STT_OBJECT),
    (SymbolKind::ThreadLocal, elf::STT_TLS),
    (SymbolKind::IFunc, elf::STT_GNU_IFUNC),
    (SymbolKind::Section, elf::STT_SECTION),
    (SymbolKind::File, elf::STT_FILE),
];

/// The most common come first. A section that is not loaded has the address zero.
const RELOCATIONS: [(FixupKind, RelocationType); 18] = [
    (FixupKind::Relative, elf::R_386_PC32),
    (FixupKind::Absolute, elf::R_386_32),
    (FixupKind::GotOff, elf::R_386_GOTOFF),
    (FixupKind::Plt, elf::R_386_PLT32),
    (FixupKind::GotDistance, elf::R_386_GOTPC),
    (FixupKind::SectionOffset, elf::R_386_32),
    (FixupKind::RelaxableGot, elf::R_386_GOT32X),
    (FixupKind::Got, elf::R_386_GOT32),
    (FixupKind::TlsGd, elf::R_386_TLS_GD),
    (FixupKind::TlsLdm, elf::R_386_TLS_LDM),
    (FixupKind::DtpOff, elf::R_386_TLS_LDO_32),
    (FixupKind::GotNtpOff, elf::R_386_TLS_GOTIE),
    (FixupKind::IndNtpOff, elf::R_386_TLS_IE),
    (FixupKind::NtpOff, elf::R_386_TLS_LE),
    (FixupKind::Absolute16, elf::R_386_16),
    (FixupKind::Absolute8, elf::R_386_8),
    (FixupKind::Relative16, elf::R_386_PC16),
    (FixupKind::Relative8, elf::R_386_PC8),
];

fn section_type(kind: SectionKind) -> SectionType {
    match kind {
        SectionKind::Native(number) => SectionType(number),
        _ => SECTION_TYPES.iter().find(|row| row.0 == kind).expect("each kind has a row").1,
    }
}

fn section_flags(flags: SectionFlags) -> elf::SectionFlags {
    let rows = SECTION_FLAGS.iter().filter(|row| flags.contains(row.0));
    rows.fold(elf::SectionFlags::default(), |all, row| all | row.1)
}

#[inline]
fn relocation_type(kind: FixupKind) -> RelocationType {
    match kind {
        FixupKind::Native(number) => RelocationType(number.into()),
        _ => RELOCATIONS.iter().find(|row| row.0 == kind).expect("only COFF asks for the others").1,
    }
}
