//! The operations that build a file: those of an assembler, without the syntax.

use object::elf::{self, SectionFlags, SectionType, SymbolBind, SymbolType};

use crate::assemble::{Compiled, Part, Symbol, names};
use crate::ir::{Global, GlobalId, GlobalKind, Linkage, Name, Pos, Visibility};

/// Equal descriptions are the same section.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Section<'a> {
    pub name: Name<'a>,
    pub kind: SectionType,
    pub flags: SectionFlags,
    /// The size of each item, where the linker may merge them.
    pub entry_size: u32,
    pub group: Option<Group<'a>>,
}

/// Sections that the linker keeps or drops together.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Group<'a> {
    pub name: Name<'a>,
    /// Whether only one group of this name is kept.
    pub deduplicate: bool,
}

impl<'a> Section<'a> {
    pub fn new(name: &'a str, kind: SectionType, flags: SectionFlags) -> Self {
        Self { name: name.as_bytes().into(), kind, flags, entry_size: 0, group: None }
    }

    /// One that is not loaded at run time.
    pub fn unloaded(name: &'a str) -> Self {
        Self::new(name, elf::SHT_PROGBITS, SectionFlags::default())
    }

    pub fn has(&self, flag: SectionFlags) -> bool {
        self.flags.0 & flag.0 != 0
    }
}

/// What a symbol table says about a name, besides its place and size.
#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub binding: SymbolBind,
    pub kind: SymbolType,
    pub visibility: Visibility,
}

impl Attributes {
    pub fn of(global: &Global) -> Self {
        let binding = match global.linkage {
            _ if names::is_local(global) => elf::STB_LOCAL,
            Linkage::Weak | Linkage::ExternWeak => elf::STB_WEAK,
            _ => elf::STB_GLOBAL,
        };
        let kind = match global.kind {
            _ if global.tls.is_some() => elf::STT_TLS,
            _ if !global.is_defined() => elf::STT_NOTYPE,
            GlobalKind::Function { .. } | GlobalKind::Alias { is_function: true, .. } => elf::STT_FUNC,
            GlobalKind::Variable { .. } | GlobalKind::Alias { .. } => elf::STT_OBJECT,
            GlobalKind::IFunc { .. } => elf::STT_GNU_IFUNC,
            GlobalKind::Label { .. } => elf::STT_NOTYPE,
        };
        Self { binding, kind, visibility: global.visibility }
    }
}

/// `target - minus + addend`, in `size` bytes.
#[derive(Clone, Copy)]
pub struct Address {
    pub size: u8,
    pub target: Symbol,
    pub minus: Option<Symbol>,
    pub addend: i32,
    /// What to blame if no relocation can express it.
    pub pos: Pos,
}

impl Address {
    pub fn of(target: Symbol) -> Self {
        Self { size: 4, target, minus: None, addend: 0, pos: 0 }
    }
}

pub trait Sink<'a> {
    /// Makes a section the current one, and pads it to a multiple of `align`.
    fn enter(&mut self, section: &Section<'a>, align: u32);
    fn bytes(&mut self, bytes: &[u8]);
    fn zeros(&mut self, count: u32);
    fn address(&mut self, address: Address);
    fn part(&mut self, part: &Part);
    /// A function's code from [`Symbol::Start`] to [`Symbol::End`], its size and its unwinding rules.
    fn code(&mut self, function: &Compiled);
    /// Adds a string to `.comment`.
    fn comment(&mut self, text: &str);
    /// Gives a source file the number that the line table knows it by.
    fn source_file(&mut self, number: u32, path: &[u8]);

    /// Puts a symbol at the current place.
    fn label(&mut self, symbol: Symbol);
    fn describe(&mut self, symbol: Symbol, attributes: Attributes);
    fn size(&mut self, symbol: Symbol, size: u32);
    /// Puts a symbol at an offset from another, once that has its place.
    fn alias(&mut self, alias: GlobalId, target: GlobalId, offset: i32);
    fn common(&mut self, variable: GlobalId, size: u32, align: u32);
}
