//! An object that is read back: one of our own, or one that the system's assembler made.

use std::borrow::Cow;

use super::section::{Section, SymbolAttributes};
use super::{coff, elf};
use crate::assemble::FixupKind;
use crate::ir::{Fault, Result};
use crate::target::ObjectFormat;

/// Sections and symbols keep their numbers.
pub struct InputObject<'a> {
    pub sections: Vec<InputSection<'a>>,
    pub symbols: Vec<InputSymbol<'a>>,
}

pub struct InputSection<'a> {
    pub description: Section<'a>,
    /// Whether it holds code or data, and not a table that describes other sections.
    pub has_contents: bool,
    pub align: u32,
    pub size: u32,
    /// Empty if it holds only zeros.
    pub bytes: Cow<'a, [u8]>,
    pub relocations: Vec<InputRelocation>,
}

#[derive(Clone, Copy)]
pub struct InputRelocation {
    pub offset: u32,
    pub kind: FixupKind,
    pub symbol: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum SymbolHome {
    #[default]
    Undefined,
    Section(usize),
    Absolute,
    Common,
}

#[derive(Clone, Copy, Default)]
pub struct InputSymbol<'a> {
    pub name: &'a [u8],
    pub home: SymbolHome,
    /// Its offset in the section; for a common symbol, its alignment.
    pub value: u32,
    pub size: u32,
    pub attributes: SymbolAttributes,
}

impl<'a> InputObject<'a> {
    pub fn read(file: &'a [u8], format: ObjectFormat) -> Result<Self> {
        let parsed = match format {
            ObjectFormat::Elf => elf::read::parse(file),
            ObjectFormat::Coff => coff::read::parse(file),
        };
        parsed.map_err(|error| Fault::unlocated(format!("cannot read an intermediate object: {error}")))
    }
}
