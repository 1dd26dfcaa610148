//! The operations that build a file: those of an assembler, without the syntax.

use super::section::{Section, SymbolAttributes};
use crate::assemble::{Compiled, FixupKind, Part, Symbol};
use crate::ir::{GlobalId, Pos};

/// `target - minus + addend`, in `size` bytes.
#[derive(Clone, Copy)]
pub struct DataAddress {
    pub size: u8,
    /// What is wanted of the target. For a difference, [`FixupKind::Plt`] lets a PLT entry stand for it.
    pub kind: FixupKind,
    pub target: Symbol,
    pub minus: Option<Symbol>,
    pub addend: i32,
    /// What to blame if no relocation can express it.
    pub pos: Pos,
}

impl DataAddress {
    pub fn of(target: Symbol) -> Self {
        Self { size: 4, kind: FixupKind::Absolute, target, minus: None, addend: 0, pos: 0 }
    }

    /// From the start of its section.
    pub fn offset_of(target: Symbol) -> Self {
        Self { kind: FixupKind::SectionOffset, ..Self::of(target) }
    }
}

pub trait Sink<'a> {
    /// Makes a section the current one, and pads it to a multiple of `align`.
    fn enter(&mut self, section: &Section<'a>, align: u32);
    fn bytes(&mut self, bytes: &[u8]);
    fn zeros(&mut self, count: u32);
    fn address(&mut self, address: DataAddress);
    fn part(&mut self, part: &Part);
    /// A function's code from [`Symbol::Start`] to [`Symbol::End`], its size and its unwinding rules.
    fn code(&mut self, function: &Compiled);
    /// Adds a string to `.comment`.
    fn comment(&mut self, text: &str);

    /// Puts a symbol at the current place.
    fn label(&mut self, symbol: Symbol);
    fn describe(&mut self, symbol: Symbol, attributes: SymbolAttributes);
    fn size(&mut self, symbol: Symbol, size: u32);
    /// Puts a symbol at an offset from another, once that has its place.
    fn alias(&mut self, alias: Symbol, target: GlobalId, offset: i32);
    fn common(&mut self, variable: GlobalId, size: u32, align: u32);
}
