//! Inline assembly: as it is written, and with its constraints settled.

use super::{GlobalId, Type};

#[derive(Clone, Debug)]
pub struct InlineAsm {
    pub template: Vec<u8>,
    pub constraints: String,
    pub intel_dialect: bool,
    pub side_effects: bool,
    pub align_stack: bool,
    pub may_unwind: bool,
    /// Each argument's `elementtype`, or its own type.
    pub operand_types: Vec<Type>,
    /// Empty as parsed. Once it is filled in, it alone describes the arguments and the results.
    pub plan: AsmPlan,
}

/// Sets of registers have a bit for each general register, by hardware number, and then for each XMM one.
#[derive(Clone, Default, Debug)]
pub struct AsmPlan {
    pub pieces: Vec<TemplatePiece>,
    /// Those that are read take the instruction's arguments in order, and those written its results.
    pub operands: Vec<AsmOperand>,
    pub clobbers: u16,
    /// How many entries of the x87 stack are left that hold no result.
    pub x87_leftovers: u8,
}

#[derive(Clone, Copy, Debug)]
pub struct AsmOperand {
    pub place: AsmPlace,
    pub is_read: bool,
    pub is_written: bool,
    /// It is written before all other operands have been read.
    pub is_early: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum AsmPlace {
    /// Any one of this set.
    Register(u16),
    /// The argument is its address.
    Memory,
    /// This far below the top of the x87 stack.
    X87(u8),
    /// Whether the condition of this hardware number holds afterwards.
    Flag(u8),
}

#[derive(Clone, Debug)]
pub enum TemplatePiece {
    Text(Vec<u8>),
    Symbol(GlobalId, i32),
    /// An index into the operands, and the modifier letter that says how to print it.
    Operand(usize, u8),
    /// A number that no other statement in the module has.
    Unique,
}
