//! The shape of a row, and a table that is hashed at compile time.

use crate::ir::{Fault, Pos};

/// What follows a name. A reader fills in the part that the input has.
#[derive(Clone, Copy, Default)]
pub struct AttributeArgument<'a> {
    /// An integer, as bitcode encodes it; of a type, the size in bytes.
    pub number: u64,
    /// Of a type, the alignment in bytes.
    pub align: u32,
    /// The value of a string attribute or module flag, unescaped.
    pub text: &'a [u8],
}

impl AttributeArgument<'_> {
    pub fn number(number: u64) -> Self {
        Self { number, ..Self::default() }
    }
}

/// `T` is what the row's name describes, such as a parameter.
pub enum Treatment<T> {
    /// Records the argument. False refuses this value of it.
    Honoured(fn(&mut T, AttributeArgument) -> bool),
    /// Honoured by the code that the text names, which looks for it by name.
    Elsewhere(&'static str),
    /// Kept as it stands, for [`crate::ir::Global::string_attribute`]; the text says who asks.
    Kept(&'static str),
    /// Code that ignores it is right, for this reason.
    Harmless(&'static str),
    Refused,
}

pub struct AttributeRow<T> {
    pub name: &'static str,
    /// Its number in bitcode, or zero if bitcode spells it out.
    pub code: u8,
    pub treatment: Treatment<T>,
}

impl<T> AttributeRow<T> {
    /// False if the row, or this value of it, is refused.
    #[inline]
    pub fn apply(&self, to: &mut T, argument: AttributeArgument) -> bool {
        match self.treatment {
            Treatment::Honoured(record) => record(to, argument),
            Treatment::Elsewhere(why) | Treatment::Kept(why) | Treatment::Harmless(why) => !why.is_empty(),
            Treatment::Refused => false,
        }
    }
}

pub const fn coded<T>(code: u8, row: AttributeRow<T>) -> AttributeRow<T> {
    AttributeRow { code, ..row }
}

pub const fn honoured<T>(name: &'static str, record: fn(&mut T, AttributeArgument) -> bool) -> AttributeRow<T> {
    AttributeRow { name, code: 0, treatment: Treatment::Honoured(record) }
}

pub const fn elsewhere<T>(name: &'static str, by: &'static str) -> AttributeRow<T> {
    AttributeRow { name, code: 0, treatment: Treatment::Elsewhere(by) }
}

pub const fn kept<T>(name: &'static str, by: &'static str) -> AttributeRow<T> {
    AttributeRow { name, code: 0, treatment: Treatment::Kept(by) }
}

pub const fn harmless<T>(name: &'static str, reason: &'static str) -> AttributeRow<T> {
    AttributeRow { name, code: 0, treatment: Treatment::Harmless(reason) }
}

pub const fn refused<T>(name: &'static str) -> AttributeRow<T> {
    AttributeRow { name, code: 0, treatment: Treatment::Refused }
}

/// Stores a value, for a row that accepts them all.
pub fn store<T>(place: &mut T, value: T) -> bool {
    *place = value;
    true
}

// The reasons that many rows share.
pub const PROMISE: &str = "a promise, which code need not rely on";
pub const HINT: &str = "a hint about speed or size";
pub const LICENCE: &str = "allows a looser result, and the exact one is given";
pub const MIDDLE_END: &str = "speaks to one of LLVM's passes that runs before code generation, if at all";
pub const OTHER_TARGET: &str = "means something only on another processor or system";

const SLOTS: usize = 512;

pub struct Rows<T: 'static> {
    pub rows: &'static [AttributeRow<T>],
    /// Open addressing. Each slot holds a row's index plus one.
    slots: [u8; SLOTS],
    by_code: [u8; 128],
}

const fn hash(name: &[u8]) -> usize {
    match name {
        [first, .., last] => {
            (name.len() * 97 + *first as usize * 31 + name[name.len() / 2] as usize * 7 + *last as usize) % SLOTS
        }
        _ => 0,
    }
}

impl<T> Rows<T> {
    pub const fn new(rows: &'static [AttributeRow<T>]) -> Self {
        assert!(rows.len() < 255);
        let (mut slots, mut by_code, mut index) = ([0; SLOTS], [0; 128], 0);
        while index < rows.len() {
            let mut slot = hash(rows[index].name.as_bytes());
            while slots[slot] != 0 {
                slot = (slot + 1) % SLOTS;
            }
            slots[slot] = index as u8 + 1;
            by_code[rows[index].code as usize] = index as u8 + 1;
            index += 1;
        }
        by_code[0] = 0;
        Self { rows, slots, by_code }
    }

    #[inline]
    pub fn named(&self, name: &[u8]) -> Option<&'static AttributeRow<T>> {
        let probes = (hash(name)..).map_while(|slot| self.row(self.slots[slot % SLOTS]));
        probes.into_iter().find(|row| row.name.as_bytes() == name)
    }

    /// By the number that bitcode gives it.
    pub fn coded(&self, code: u64) -> Option<&'static AttributeRow<T>> {
        self.row(*self.by_code.get(usize::try_from(code).ok()?)?)
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.rows.iter().map(|row| row.name)
    }

    #[inline]
    fn row(&self, slot: u8) -> Option<&'static AttributeRow<T>> {
        self.rows.get(usize::from(slot).wrapping_sub(1))
    }
}

/// A piece of the input as a message may show it.
pub fn quoted(name: &[u8]) -> String {
    format!("'{}'", String::from_utf8_lossy(&name[..name.len().min(120)]))
}

#[cold]
pub fn refusal(pos: Pos, what: &str, name: &[u8]) -> Fault {
    Fault::at(pos, format!("{what} {} is not supported", quoted(name)))
}

/// The warning for a name that no row has.
#[cold]
pub fn unknown(pos: Pos, what: &str, name: &[u8]) -> Fault {
    Fault::at(pos, format!("{what} {} is unknown, and is ignored", quoted(name)))
}
