//! Operations on scalar constants of at most 64 bits.

use crate::ir::{BinaryOp, CastOp, FloatPredicate, Function, Intrinsic, Op, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Scalar {
    pub ty: Type,
    pub bits: u64,
}

impl Scalar {
    #[inline]
    pub fn of(f: &Function, value: Value) -> Option<Self> {
        f.bits_of(value).map(|bits| Self { ty: f.ty(value), bits })
    }

    fn signed(self) -> i64 {
        self.ty.signed(self.bits)
    }

    /// A NaN is left to the processor, which chooses its bits.
    fn float(self) -> Option<f64> {
        let number = match self.ty {
            Type::F32 => f32::from_bits(self.bits as u32).into(),
            Type::F64 => f64::from_bits(self.bits),
            _ => return None,
        };
        (!number.is_nan()).then_some(number)
    }
}

/// The bits of the result, unless it is poison, undefined or not worked out here.
pub fn fold(op: Op, ty: Type, operands: &[Scalar]) -> Option<u64> {
    if ty.is_aggregate() || ty.is_vector() || !(1..=64).contains(&ty.bits()) {
        return None;
    }
    let bits = match (op, operands) {
        (Op::Binary(op), &[a, b]) if op.is_float() => float_bits(ty, float_binary(op, a.float()?, b.float()?)?)?,
        (Op::Binary(op), &[a, b]) => binary(op, a, b)?,
        (Op::FNeg, &[a]) => a.bits ^ 1 << (ty.bits() - 1),
        (Op::Icmp(predicate), &[a, b]) => predicate
            .holds(if predicate.is_signed() { a.signed().cmp(&b.signed()) } else { a.bits.cmp(&b.bits) })
            .into(),
        (Op::Fcmp(predicate), &[a, b]) => {
            let outcomes = [FloatPredicate::OLT, FloatPredicate::OEQ, FloatPredicate::OGT];
            let outcome = outcomes[(a.float()?.partial_cmp(&b.float()?)? as i8 + 1) as usize];
            (predicate.0 & outcome.0 != 0).into()
        }
        (Op::Cast(op), &[a]) => cast(op, a, ty)?,
        (Op::Select, &[condition, yes, no]) => (if condition.bits == 0 { no } else { yes }).bits,
        (Op::Freeze, &[a]) => a.bits,
        (Op::Intrinsic(which), [_, ..]) => intrinsic(which, operands)?,
        _ => return None,
    };
    Some(bits & ty.mask())
}

/// The index of the edge that a branch or a switch takes, if its first operand has these bits.
pub fn taken_edge(f: &Function, terminator: Value, bits: u64) -> Option<usize> {
    match f.op(terminator) {
        Op::Branch(_) => Some(usize::from(bits == 0)),
        Op::Switch(_) => {
            let case = f.args(terminator)[1..].iter().position(|&case| f.bits_of(case) == Some(bits));
            Some(case.map_or(0, |at| at + 1))
        }
        _ => None,
    }
}

fn binary(op: BinaryOp, a: Scalar, b: Scalar) -> Option<u64> {
    use BinaryOp::*;
    let count = || (b.bits < a.ty.bits().into()).then_some(b.bits);
    let overflows = b.signed() == -1 && a.bits == 1 << (a.ty.bits() - 1);
    Some(match op {
        Add => a.bits.wrapping_add(b.bits),
        Sub => a.bits.wrapping_sub(b.bits),
        Mul => a.bits.wrapping_mul(b.bits),
        UDiv => a.bits.checked_div(b.bits)?,
        URem => a.bits.checked_rem(b.bits)?,
        SDiv if !overflows => a.signed().checked_div(b.signed())? as u64,
        SRem if !overflows => a.signed().checked_rem(b.signed())? as u64,
        And => a.bits & b.bits,
        Or => a.bits | b.bits,
        Xor => a.bits ^ b.bits,
        Shl => a.bits << count()?,
        LShr => a.bits >> count()?,
        AShr => (a.signed() >> count()?) as u64,
        _ => return None,
    })
}

/// A double has more than twice the digits of a float, so rounding these twice does no harm.
fn float_binary(op: BinaryOp, a: f64, b: f64) -> Option<f64> {
    match op {
        BinaryOp::FAdd => Some(a + b),
        BinaryOp::FSub => Some(a - b),
        BinaryOp::FMul => Some(a * b),
        BinaryOp::FDiv => Some(a / b),
        _ => None,
    }
}

fn float_bits(ty: Type, number: f64) -> Option<u64> {
    match ty {
        _ if number.is_nan() => None,
        Type::F32 => Some((number as f32).to_bits().into()),
        Type::F64 => Some(number.to_bits()),
        _ => None,
    }
}

fn cast(op: CastOp, a: Scalar, to: Type) -> Option<u64> {
    let whole = if op == CastOp::SiToFp { i128::from(a.signed()) } else { a.bits.into() };
    match op {
        CastOp::SExt => Some(a.signed() as u64),
        CastOp::FpExt | CastOp::FpTrunc => float_bits(to, a.float()?),
        CastOp::SiToFp | CastOp::UiToFp if to == Type::F32 => Some((whole as f32).to_bits().into()),
        CastOp::SiToFp | CastOp::UiToFp => float_bits(to, whole as f64),
        CastOp::FpToSi | CastOp::FpToUi => {
            let whole = a.float()? as i128;
            let least = if op == CastOp::FpToSi { -1 << (to.bits() - 1) } else { 0 };
            (least..least + (1 << to.bits())).contains(&whole).then_some(whole as u64)
        }
        _ => Some(a.bits),
    }
}

fn intrinsic(which: Intrinsic, operands: &[Scalar]) -> Option<u64> {
    use Intrinsic::*;
    let (a, width) = (operands[0], operands[0].ty.bits());
    let spare = 64 - width;
    Some(match (which, operands) {
        (Abs, _) => a.signed().unsigned_abs(),
        (SMin, &[_, b]) => a.signed().min(b.signed()) as u64,
        (SMax, &[_, b]) => a.signed().max(b.signed()) as u64,
        (UMin, &[_, b]) => a.bits.min(b.bits),
        (UMax, &[_, b]) => a.bits.max(b.bits),
        (SCmp, &[_, b]) => a.signed().cmp(&b.signed()) as i64 as u64,
        (UCmp, &[_, b]) => a.bits.cmp(&b.bits) as i64 as u64,
        (UAddSat, &[_, b]) => a.bits.saturating_add(b.bits).min(a.ty.mask()),
        (USubSat, &[_, b]) => a.bits.saturating_sub(b.bits),
        (Ctpop, _) => a.bits.count_ones().into(),
        (Ctlz, _) => (a.bits.leading_zeros() - spare).into(),
        (Cttz, _) => a.bits.trailing_zeros().min(width).into(),
        (Bswap, _) => a.bits.swap_bytes() >> spare,
        (BitReverse, _) => a.bits.reverse_bits() >> spare,
        (Fshl | Fshr, &[_, b, count]) => {
            let (both, count) = (u128::from(a.bits) << width | u128::from(b.bits), count.bits % u64::from(width));
            (both >> if which == Fshl { u64::from(width) - count } else { count }) as u64
        }
        (Fabs, _) => a.bits & a.ty.mask() >> 1,
        _ => return None,
    })
}

/// The result of `llvm.*.with.overflow`, and whether it overflowed.
pub fn checked(op: BinaryOp, signed: bool, a: Scalar, b: Scalar) -> Option<(u64, bool)> {
    let read = |it: Scalar| if signed { i128::from(it.signed()) } else { it.bits.into() };
    let exact = match op {
        BinaryOp::Add => read(a).checked_add(read(b)),
        BinaryOp::Sub => read(a).checked_sub(read(b)),
        _ => read(a).checked_mul(read(b)),
    };
    let bits = binary(op, a, b)? & a.ty.mask();
    Some((bits, exact != Some(read(Scalar { bits, ..a }))))
}
