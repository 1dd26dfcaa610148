//! Scalar float operations that newer processors have an instruction for: FMA, SSE4.1's rounding and F16C.

use super::Expander;
use crate::ir::{CastOp, Intrinsic, Op, Sse, Type, Value};
use crate::legalize::vectors::floats_to_halves;
use crate::target::Features;

const REGISTER: Type = Type::I32.with_lanes(4);

impl Expander<'_, '_> {
    /// `None` if the processor has none for this.
    pub fn use_extension(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let (is_float, from) = (matches!(ty, Type::F32 | Type::F64), self.f.ty(*args.first()?));
        Some(match (op, args) {
            (Op::Intrinsic(Intrinsic::Fma | Intrinsic::FMulAdd), &[a, b, c])
                if is_float && self.cx.has(Features::FMA) =>
            {
                let [(a, a_negated), (b, b_negated), (c, c_negated)] = [a, b, c].map(|x| self.without_negation(x));
                self.emit(Op::Sse(Sse::fused(ty.bits(), true, a_negated != b_negated, c_negated), 0), ty, &[c, a, b])
            }
            (Op::Intrinsic(which), &[a]) if is_float && let Some(mode) = which.rounding_immediate() => {
                self.emit(Op::Sse(if ty == Type::F32 { Sse::Roundss } else { Sse::Roundsd }, mode), ty, &[a, a])
            }
            (Op::Cast(CastOp::FpExt), &[half])
                if (from, ty) == (Type::HALF, Type::F32) && self.cx.has(Features::F16C) =>
            {
                let bits = self.as_int(half);
                let bits = self.cast(CastOp::ZExt, bits, Type::I32);
                let halves = self.emit(Op::Sse(Sse::MovdIn, 0), REGISTER, &[bits]);
                let floats = self.emit(Op::Sse(Sse::Cvtph2ps, 0), REGISTER, &[halves]);
                self.emit(Op::Sse(Sse::Reinterpret, 0), ty, &[floats])
            }
            (Op::Cast(CastOp::FpTrunc), &[float])
                if (from, ty) == (Type::F32, Type::HALF) && self.cx.has(Features::F16C) =>
            {
                // The other lanes are cleared, so that they raise no exception.
                let bits = self.as_int(float);
                let floats = self.emit(Op::Sse(Sse::MovdIn, 0), REGISTER, &[bits]);
                let halves = floats_to_halves(self, floats);
                let word = self.emit(Op::Sse(Sse::MovdOut, 0), Type::I32, &[halves]);
                let bits = self.cast(CastOp::Trunc, word, Type::I16);
                self.as_type(bits, ty)
            }
            _ => return None,
        })
    }

    /// `x` and true, if the value is `-x`.
    fn without_negation(&self, value: Value) -> (Value, bool) {
        if self.f.op(value) == Op::FNeg { (self.f.args(value)[0], true) } else { (value, false) }
    }
}

impl Intrinsic {
    /// The immediate of `roundss` that does the same.
    pub(in crate::legalize) fn rounding_immediate(self) -> Option<u8> {
        const QUIET: u8 = 8;
        const CURRENT_MODE: u8 = 4;
        Some(match self {
            Self::RoundEven => QUIET,
            Self::Floor => QUIET | 1,
            Self::Ceil => QUIET | 2,
            Self::Trunc => QUIET | 3,
            Self::Rint => CURRENT_MODE,
            Self::NearbyInt => QUIET | CURRENT_MODE,
            _ => return None,
        })
    }
}
