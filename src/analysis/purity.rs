//! Which instructions may be merged, moved or dropped.

use crate::ir::{
    BinaryOp, CallFlags, Contents, Function, FunctionFlags, Intrinsic, Kind, Module, Op, Personality, Value,
};

/// Whether it does nothing but compute its result from its operands. It may still trap.
#[inline]
pub fn is_pure(f: &Function, value: Value) -> bool {
    use Op::*;
    let takes = |kind: Kind| f.args(value).iter().any(|&operand| f.ty(operand).kind() == kind);
    let is_pure = match f.op(value) {
        Binary(_) | FNeg | Icmp(_) | Fcmp(_) | Cast(_) | Select | Freeze | Gep { .. } => true,
        ExtractValue(_) | InsertValue(_) | ExtractLane | InsertLane | Shuffle(_) => true,
        Intrinsic(self::Intrinsic::ThreadLocalAddress) => true,
        // The others read memory, or ask about the frame.
        Intrinsic(_) | X86Intrinsic(_) => {
            f.ty(value).kind() != Kind::Ptr && !f.args(value).is_empty() && !takes(Kind::Ptr)
        }
        _ => false,
    };
    let is_strict = || {
        f.attrs.flags.contains(FunctionFlags::STRICT_FP) && (takes(Kind::Float) || f.ty(value).kind() == Kind::Float)
    };
    is_pure && !f.op(value).has_effect() && !is_strict()
}

/// Whether it may also run where it would not have.
pub fn can_speculate(f: &Function, value: Value) -> bool {
    let divisor = || f.int_of(f.args(value)[1]);
    is_pure(f, value)
        && match f.op(value) {
            Op::Binary(BinaryOp::UDiv | BinaryOp::URem) => divisor().is_some_and(|divisor| divisor != 0),
            Op::Binary(BinaryOp::SDiv | BinaryOp::SRem) => divisor().is_some_and(|divisor| !matches!(divisor, 0 | -1)),
            // A routine of the C library may set `errno`, and a processor may lack an instruction.
            Op::Binary(BinaryOp::FRem) | Op::X86Intrinsic(_) => false,
            Op::Intrinsic(which) => !takes_floats(f, value) || matches!(which, Intrinsic::Fabs | Intrinsic::FMulAdd),
            _ => true,
        }
}

fn takes_floats(f: &Function, value: Value) -> bool {
    f.args(value).iter().any(|&operand| f.ty(operand).kind() == Kind::Float)
}

/// Whether the instruction after it is sure to run.
pub fn falls_through(f: &Function, value: Value) -> bool {
    match f.op(value) {
        Op::Call(call) => f.calls[call].flags.contains(CallFlags::NO_UNWIND | CallFlags::WILL_RETURN),
        Op::Load(access) | Op::Store(access) => access.is_plain(),
        Op::Lifetime(_) => true,
        op => !op.has_effect() || super::alias::Transfer::of(f, value).is_some(),
    }
}

/// Whether it is a call that does nothing but read memory and give a result.
#[inline]
pub fn is_reading_call(f: &Function, value: Value) -> bool {
    let Op::Call(call) = f.op(value) else { return false };
    let flags = f.calls[call].flags;
    flags.contains(CallFlags::NO_WRITE | CallFlags::NO_UNWIND | CallFlags::WILL_RETURN)
        && !flags.intersects(CallFlags::INVOKE | CallFlags::MUST_TAIL | CallFlags::STRICT_FP | CallFlags::NO_MERGE)
}

/// After a `longjmp`, a variable in memory has its latest value, and much C code counts on that.
pub fn calls_setjmp(f: &Function) -> bool {
    f.calls.values().any(|call| call.flags.contains(CallFlags::RETURNS_TWICE))
        || f.contents.contains(Contents::BUILTINS)
            && f.insts.values().any(|inst| matches!(inst.op, Op::Intrinsic(Intrinsic::SjljSetjmp)))
}

/// Whether control moves in ways that the edges do not show: under `__try`, a fault in any call is an exception.
pub fn has_opaque_flow(f: &Function, module: &Module) -> bool {
    f.contents.contains(Contents::FUNCLETS) && Personality::of(f, module) != Some(Personality::Cxx)
}
