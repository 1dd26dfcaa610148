//! Sections and symbols, as every object format has them.

use crate::assemble::{Symbol, names};
use crate::ir::{ComdatKind, Global, GlobalId, GlobalKind, Linkage, Module, Name, Visibility};

/// Equal descriptions are the same section.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Section<'a> {
    pub name: Name<'a>,
    pub kind: SectionKind,
    pub flags: SectionFlags,
    /// The size of each item, where the linker may merge them.
    pub entry_size: u32,
    pub group: Option<Group<'a>>,
    /// The linker keeps it only with the section of this symbol.
    pub associated: Option<Symbol>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SectionKind {
    Bytes,
    /// It takes no room in the file.
    Zeros,
    Note,
    InitArray,
    FiniArray,
    PreinitArray,
    DependentLibraries,
    LinkerOptions,
    /// Any other type that the system's assembler gave it.
    Native(u32),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct SectionFlags: u16 {
        const LOADED = 1 << 0;
        const WRITABLE = 1 << 1;
        const EXECUTABLE = 1 << 2;
        const MERGEABLE = 1 << 3;
        const STRINGS = 1 << 4;
        const THREAD_LOCAL = 1 << 5;
        /// The linker keeps it, even if nothing refers to it.
        const RETAINED = 1 << 6;
        /// The linker leaves it out.
        const EXCLUDED = 1 << 7;
        /// All processes see the same memory.
        const SHARED = 1 << 8;

        const CODE = Self::LOADED.bits() | Self::EXECUTABLE.bits();
        const DATA = Self::LOADED.bits() | Self::WRITABLE.bits();
    }
}

/// A comdat. In ELF it has any number of sections; in COFF one, with which the others are associated.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Group<'a> {
    pub name: Name<'a>,
    pub kind: ComdatKind,
}

impl<'a> Section<'a> {
    pub const fn new(name: &'a str, kind: SectionKind, flags: SectionFlags) -> Self {
        Self { name: Name::Borrowed(name.as_bytes()), kind, flags, entry_size: 0, group: None, associated: None }
    }

    /// One that is not loaded at run time.
    pub const fn unloaded(name: &'a str) -> Self {
        Self::new(name, SectionKind::Bytes, SectionFlags::empty())
    }

    /// One that is not loaded, and whose equal strings the linker may share.
    pub fn strings(name: &'a str) -> Self {
        Self { entry_size: 1, flags: SectionFlags::MERGEABLE | SectionFlags::STRINGS, ..Self::unloaded(name) }
    }

    pub fn associated_global(&self) -> Option<GlobalId> {
        if let Some(Symbol::Global(id)) = self.associated { Some(id) } else { None }
    }

    pub fn has(&self, flag: SectionFlags) -> bool {
        self.flags.contains(flag)
    }
}

/// What a symbol table says about a name, besides its place and size.
#[derive(Clone, Copy, Default)]
pub struct SymbolAttributes {
    pub binding: SymbolBinding,
    pub kind: SymbolKind,
    pub visibility: Visibility,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum SymbolBinding {
    #[default]
    Local,
    Global,
    Weak,
    /// One in the whole process, as `@gnu_unique_object` asks.
    Unique,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum SymbolKind {
    #[default]
    Unknown,
    Function,
    Data,
    ThreadLocal,
    IFunc,
    /// The start of its section.
    Section,
    File,
}

impl SymbolAttributes {
    pub fn of(module: &Module, global: &Global) -> Self {
        let binding = match global.linkage {
            _ if names::is_local(global) => SymbolBinding::Local,
            // In COFF, the comdat itself allows for other definitions.
            _ if module.system.is_coff() && global.comdat.is_some() => SymbolBinding::Global,
            Linkage::Weak | Linkage::ExternWeak => SymbolBinding::Weak,
            Linkage::Common if global.tls.is_some() => SymbolBinding::Weak,
            _ => SymbolBinding::Global,
        };
        let is_code = |id: GlobalId| matches!(module[id].kind, GlobalKind::Function { .. });
        let kind = match global.kind {
            _ if global.tls.is_some() => SymbolKind::ThreadLocal,
            _ if !global.is_defined() => SymbolKind::Unknown,
            GlobalKind::Function { .. } | GlobalKind::Alias { is_function: true, .. } => SymbolKind::Function,
            GlobalKind::Alias { target, offset: 0, .. } if is_code(target) => SymbolKind::Function,
            GlobalKind::Variable { .. } | GlobalKind::Alias { .. } => SymbolKind::Data,
            GlobalKind::IFunc { .. } => SymbolKind::IFunc,
            GlobalKind::Label { .. } => SymbolKind::Unknown,
        };
        Self { binding, kind, visibility: global.visibility }
    }
}
