//! x87 instructions on flat virtual registers. Register allocation sees only their memory operands, and
//! stackification then maps them onto the x87's stack.

use std::fmt;

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};

use super::{Cc, Code, FrameSlot};
use crate::ir::{BinaryOp, Type};

/// After stackification, a no-op with this code stands for an [`X87Op::Push`], so that the stack can be verified.
pub const HANDED_OVER: Code = Code::Fincstp;
/// And one with this code for an [`X87Op::Pop`].
pub const TAKEN_OVER: Code = Code::Fdecstp;

/// Unlike a [`super::VReg`], it may be written more than once: each edge writes a block's parameter.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct X87Reg(u32);
entity_impl!(X87Reg, "%f");

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct X87InstId(u32);
entity_impl!(X87InstId, "x87");

#[derive(Clone, Copy, Debug)]
pub struct X87Value {
    pub ty: Type,
    /// A stack argument is never written, and lies here.
    pub argument: Option<FrameSlot>,
}

/// What it takes to make the result of arithmetic the one that its type would give.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Rounding {
    /// Nothing, since fast-math flags allow excess precision.
    Excess,
    /// The right precision, for a result that cannot leave the range of normal numbers inexactly.
    Precision,
    /// Also the largest exponent.
    Overflow,
    /// Also the smallest, below which a result has fewer bits.
    Underflow,
}

/// Where an operation has fewer registers than operands, the last operand is in memory.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum X87Op {
    /// Keeps every bit. One that is `repeatable` may be done twice.
    Load {
        repeatable: bool,
    },
    Zero,
    One,
    /// From a float, or from an integer in memory.
    Convert {
        is_exact: bool,
    },
    /// Keeps every bit, or rounds to a narrower type.
    Store,
    /// Stores an integer, rounded towards zero.
    Truncate,
    /// Stores an integer, in the current rounding mode.
    RoundToInteger,
    Copy,
    CopyIf(Cc),
    Negate,
    Abs,
    Sqrt(Rounding),
    Binary {
        op: BinaryOp,
        reversed: bool,
        rounding: Rounding,
    },
    /// Sets the flags as `ucomisd` does, or as `comisd` does. Without `fcomi` it overwrites eax.
    Compare {
        signals: bool,
    },
    /// Leaves a value on the stack for the `ret` or the inline assembly that follows.
    Push,
    /// Takes the next of the values that a call or inline assembly left there.
    Pop,
}

#[derive(Clone, Copy, Debug)]
pub struct X87Inst {
    pub op: X87Op,
    pub to: Option<X87Reg>,
    pub from: [Option<X87Reg>; 2],
    /// The type of its memory operand, or void.
    pub memory: Type,
}

impl X87Inst {
    pub fn reads(self) -> impl Iterator<Item = X87Reg> {
        let kept = self.to.filter(|_| matches!(self.op, X87Op::CopyIf(_)));
        self.from.into_iter().flatten().chain(kept)
    }

    pub fn rounding(self) -> Option<Rounding> {
        match self.op {
            X87Op::Sqrt(rounding) | X87Op::Binary { rounding, .. } => Some(rounding),
            _ => None,
        }
    }
}

impl fmt::Display for X87Inst {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = match self.op {
            X87Op::Binary { op, reversed, .. } => format!("{op:?}{}", if reversed { "r" } else { "" }),
            X87Op::CopyIf(cc) => format!("copy.{cc:?}"),
            op => format!("{op:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
        };
        write!(out, "x87.{}", name.to_lowercase())?;
        let mut registers = self.to.into_iter().chain(self.from.into_iter().flatten());
        registers.try_for_each(|register| write!(out, " %f{}", register.index()))
    }
}

/// The x87's part of a machine function.
#[derive(Clone, Default, Debug)]
pub struct X87Code {
    pub values: PrimaryMap<X87Reg, X87Value>,
    pub insts: PrimaryMap<X87InstId, X87Inst>,
    /// The program may read the exception flags, so no instruction may raise one that it was not asked to.
    pub is_strict: bool,
}

impl X87Code {
    pub fn clear(&mut self) {
        self.values.clear();
        self.insts.clear();
    }
}
