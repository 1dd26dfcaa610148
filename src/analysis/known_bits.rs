//! The bits of an integer that are zero, whatever the function is given.

use crate::ir::{BinaryOp, CastOp, Flags, Function, Intrinsic, Op, Value};

/// How many instructions a question looks through, which keeps its cost constant.
const DEPTH: u32 = 4;

/// A one wherever a scalar of at most 64 bits may have one, unless it is poison.
#[inline]
pub fn possible_ones(f: &Function, value: Value) -> u64 {
    possible_ones_given(f, value, &|_| u64::MAX)
}

/// [`possible_ones`], where the caller knows something of its own about each value.
#[inline]
pub fn possible_ones_given(f: &Function, value: Value, given: &dyn Fn(Value) -> u64) -> u64 {
    look(f, value, given, DEPTH)
}

/// All bits up to the highest of `bits`.
pub fn up_to(bits: u64) -> u64 {
    u64::MAX.checked_shr(bits.leading_zeros()).unwrap_or(0)
}

fn look(f: &Function, value: Value, given: &dyn Fn(Value) -> u64, depth: u32) -> u64 {
    use BinaryOp::*;
    let inst = &f[value];
    if let Op::Const(bits) = inst.op {
        return bits.get();
    }
    let (all, width) = (inst.ty.mask(), inst.ty.bits());
    if depth == 0 || width > 64 {
        return all & given(value);
    }
    let of = |index: usize| look(f, f.args(value)[index], given, depth - 1);
    let count = || f.bits_of(f.args(value)[1]).filter(|&count| count < width.into());
    let from = |zeros: u32| u64::MAX.checked_shl(zeros).unwrap_or(0);
    let extended = |a: u64, b: u64| if inst.flags.contains(Flags::NSW) && (a | b) <= all >> 1 { all >> 1 } else { all };
    let ones = match inst.op {
        Op::Binary(And) => of(0) & of(1),
        Op::Binary(Or | Xor) | Op::Intrinsic(Intrinsic::SMin | Intrinsic::SMax | Intrinsic::UMax) => of(0) | of(1),
        Op::Binary(Add) => {
            let (a, b) = (of(0), of(1));
            if a & b == 0 {
                a | b
            } else {
                up_to(a.saturating_add(b)) & from((a | b).trailing_zeros()) & extended(a, b)
            }
        }
        Op::Binary(Mul) => {
            let (a, b) = (of(0), of(1));
            up_to(a.saturating_mul(b)) & from(a.trailing_zeros() + b.trailing_zeros()) & extended(a, b)
        }
        Op::Binary(Shl) if let Some(count) = count() => of(0) << count,
        Op::Binary(LShr) if let Some(count) = count() => of(0) >> count,
        Op::Binary(AShr) if let Some(count) = count() => (inst.ty.signed(of(0)) >> count) as u64,
        Op::Binary(UDiv) => up_to(of(0) / f.bits_of(f.args(value)[1]).unwrap_or(1).max(1)),
        Op::Binary(LShr) => up_to(of(0)),
        Op::Binary(URem) | Op::Intrinsic(Intrinsic::UMin) => up_to(of(0).min(of(1))),
        Op::Cast(CastOp::ZExt | CastOp::Trunc) => of(0),
        Op::Cast(CastOp::SExt) => f.ty(f.args(value)[0]).signed(of(0)) as u64,
        Op::Select => of(1) | of(2),
        Op::Intrinsic(Intrinsic::Ctlz | Intrinsic::Cttz | Intrinsic::Ctpop) => up_to(width.into()),
        _ => all,
    };
    ones & all & given(value)
}
