//! The numbers in an instruction, some of which only the assembler or the linker can finish.

use super::listing::Label;
use crate::ir::GlobalId;

/// Something whose address only the assembler or the linker knows.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
pub enum Target {
    #[default]
    None,
    Global(GlobalId),
    Label(Label),
    /// An index into the listing's constants.
    Constant(u32),
    /// An index into its jump tables.
    Table(u32),
    /// The function's exception table.
    Exceptions,
}

/// What is wanted of a [`Target`], named after the assembler's suffixes.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
pub enum Reloc {
    /// Its address; for a direct call or jump, its distance.
    #[default]
    Direct,
    Plt,
    Got,
    GotOff,
    TlsGd,
    TlsLdm,
    DtpOff,
    GotNtpOff,
    IndNtpOff,
    NtpOff,
}

/// A displacement or an immediate: a number, perhaps added to an address.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
pub struct Word {
    pub number: i32,
    /// The target's index, above a row of [`ADDRESSES`]. Every instruction has two words, so their size counts.
    address: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum WordKind {
    None,
    Global,
    Label,
    Constant,
    Table,
    Exceptions,
}

/// Each kind of target, with each thing that may be wanted of it.
const ADDRESSES: &[(WordKind, Reloc)] = &[
    (WordKind::None, Reloc::Direct),
    (WordKind::Global, Reloc::Direct),
    (WordKind::Global, Reloc::Plt),
    (WordKind::Global, Reloc::GotOff),
    (WordKind::Global, Reloc::Got),
    (WordKind::Constant, Reloc::Direct),
    (WordKind::Constant, Reloc::GotOff),
    (WordKind::Table, Reloc::Direct),
    (WordKind::Table, Reloc::GotOff),
    (WordKind::Label, Reloc::Direct),
    (WordKind::Global, Reloc::TlsGd),
    (WordKind::Global, Reloc::TlsLdm),
    (WordKind::Global, Reloc::DtpOff),
    (WordKind::Global, Reloc::GotNtpOff),
    (WordKind::Global, Reloc::IndNtpOff),
    (WordKind::Global, Reloc::NtpOff),
    (WordKind::Exceptions, Reloc::Direct),
];
const ROWS: u32 = ADDRESSES.len().next_power_of_two() as u32;

impl Word {
    #[inline]
    pub fn address(target: Target, reloc: Reloc) -> Self {
        let (kind, index) = match target {
            Target::None => (WordKind::None, 0),
            Target::Global(global) => (WordKind::Global, global.as_u32()),
            Target::Label(label) => (WordKind::Label, label.as_u32()),
            Target::Constant(index) => (WordKind::Constant, index),
            Target::Table(index) => (WordKind::Table, index),
            Target::Exceptions => (WordKind::Exceptions, 0),
        };
        let row = ADDRESSES.iter().position(|&row| row == (kind, reloc)).expect("the target can be reached that way");
        Self { number: 0, address: index.checked_mul(ROWS).expect("no text holds so many things") + row as u32 }
    }

    #[inline]
    pub fn plus(self, offset: i32) -> Self {
        Self { number: self.number.wrapping_add(offset), ..self }
    }

    /// Whether it has no target.
    #[inline]
    pub fn is_number(self) -> bool {
        self.address == 0
    }

    #[inline]
    pub fn target(self) -> Target {
        let index = self.address / ROWS;
        match ADDRESSES[(self.address % ROWS) as usize].0 {
            WordKind::None => Target::None,
            WordKind::Global => Target::Global(GlobalId::from_u32(index)),
            WordKind::Label => Target::Label(Label::from_u32(index)),
            WordKind::Constant => Target::Constant(index),
            WordKind::Table => Target::Table(index),
            WordKind::Exceptions => Target::Exceptions,
        }
    }

    #[inline]
    pub fn reloc(self) -> Reloc {
        ADDRESSES[(self.address % ROWS) as usize].1
    }
}

impl From<i32> for Word {
    fn from(number: i32) -> Self {
        Self { number, address: 0 }
    }
}
