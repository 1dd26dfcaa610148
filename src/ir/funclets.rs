//! The exceptions of Microsoft's ABI, in which the system calls each handler as a routine of its own: a funclet.
//!
//! `catchswitch`, `catchpad` and `cleanuppad` are each an [`super::Op::LandingPad`] of type `i32`, whose value is the
//! token that names it. Its first operand is the token of the pad that it is within, or zero. Until the pass
//! `funclets` has run, the edges of the function say exactly where control may go.

use super::{Block, Function, GlobalId, Module, Op};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Personality {
    /// `__CxxFrameHandler3`, for C++ and Rust.
    Cxx,
    /// `_except_handler3`, for `__try`. An `__except` is no funclet: the system jumps to it.
    Seh,
}

impl Personality {
    pub fn of(f: &Function, module: &Module) -> Option<Self> {
        match &*module[f.personality?].name {
            b"__CxxFrameHandler3" => Some(Self::Cxx),
            b"_except_handler3" => Some(Self::Seh),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FuncletPad {
    /// Its block ends in an [`super::Op::Unwind`] to its handlers, and then perhaps to the pad that is tried next.
    Switch,
    /// Further operands are a type descriptor, flags and the object to fill in; or for `__except`, the filter.
    Catch,
    Cleanup,
}

impl FuncletPad {
    /// The pad that opens a block.
    pub fn of(f: &Function, block: Block) -> Option<Self> {
        if let Op::LandingPad(pad) = f.op(f.body(block)[0]) { f.pads[pad].funclet } else { None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum FuncletOp {
    /// `[token]`: a `catchret`, less its jump. What follows runs in the funclet that the `try` is in.
    CatchReturn,
    /// `[slots..]`: `llvm.localescape`.
    Escape,
    /// `llvm.localaddress`: the frame, as the system shows it to handlers.
    LocalAddress,

    // The pass `funclets` leaves only these.
    /// The first of the thread's registration nodes, from `fs:0`.
    FirstNode,
    /// `[node]`
    SetFirstNode,
    /// The address of the function's [`TableWord`]s.
    Table,
    /// The address of the block that this edge of the [`super::Op::Dispatch`] leads to.
    Entry(u32),
    /// Opens a funclet: keeps the system's ebp on the stack, and finds the function's own.
    Enter,
    /// Opens a block that the system jumps to, and finds the function's ebp.
    Resume,
    /// `[]` or `[where to go on]`: returns from a funclet.
    Leave,
    /// `[personality]`: goes on to it, with the table in eax.
    Forward,
}

impl FuncletOp {
    /// The local address points at the function's ebp. The addresses of its escaped slots follow.
    pub const FIRST_ESCAPE: u32 = 4;
}

/// What the personality routine knows of a function.
#[derive(Clone, Default, Debug)]
pub struct FuncletTable {
    pub words: Vec<TableWord>,
    /// What its registration node names as the handler, and SafeSEH must list.
    pub handler: TableWord,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TableWord {
    Number(i32),
    Global(GlobalId),
    /// As [`FuncletOp::Entry`]; after lowering, the number of a label.
    Code(u32),
    /// The address of the word with this index.
    Word(u32),
}

impl Default for TableWord {
    fn default() -> Self {
        Self::Number(0)
    }
}
