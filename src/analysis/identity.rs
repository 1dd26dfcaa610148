//! What makes two operands the same.

use crate::ir::{Function, Op, Type, Value};

/// Each mention of a constant is a value of its own, so constants go by what they are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Identity {
    Constant(Op, Type),
    Computed(Value),
}

impl Identity {
    #[inline]
    pub fn of(f: &Function, value: Value) -> Self {
        match f.op(value) {
            op @ (Op::Const(_) | Op::Symbol(..) | Op::Slot(_)) => Self::Constant(op, f.ty(value)),
            _ => Self::Computed(value),
        }
    }
}
