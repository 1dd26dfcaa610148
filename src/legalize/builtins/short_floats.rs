//! Conversions of 16-bit floats, in line. libgcc has none for bfloat, and those for half need SSE2.

use super::Expander;
use crate::ir::BinaryOp::*;
use crate::ir::CastOp::*;
use crate::ir::IntPredicate::*;
use crate::ir::{FloatPredicate, Intrinsic, Op, Type, Value};

/// How much larger the bias of a float is than that of a half.
const REBIAS: u64 = 112;
const FLOAT_INFINITY: u64 = 0xff << 23;
const HALF_INFINITY: u64 = 0x1f << 10;

impl Expander<'_, '_> {
    /// The bits of a float. Rounding to odd keeps what a second rounding needs to know.
    fn round_to_odd(&mut self, value: Value) -> Value {
        let single = self.convert(FpTrunc, value, Type::F32);
        let bits = self.as_int(single);
        if single == value {
            return bits;
        }
        let back = self.convert(FpExt, single, self.f.ty(value));
        let [exact, rounded] = [value, back].map(|float| self.apply(Intrinsic::Fabs, &[float]));
        let [went_up, inexact] = [FloatPredicate::OGT, FloatPredicate::ONE].map(|predicate| {
            let holds = self.compare_floats(predicate, rounded, exact);
            self.resize(holds, Type::I32, false)
        });
        let truncated = self.binary(Sub, bits, went_up);
        self.binary(Or, truncated, inexact)
    }

    /// `bits >> count`, rounded to nearest even.
    fn shift_to_nearest(&mut self, bits: Value, count: u32) -> Value {
        let kept = self.shift(LShr, bits, count);
        let (odd, biased) = (self.binary_imm(And, kept, 1), self.binary_imm(Add, bits, (1 << (count - 1)) - 1));
        let biased = self.binary(Add, biased, odd);
        self.shift(LShr, biased, count)
    }

    pub fn round_to_bfloat(&mut self, value: Value) -> Value {
        let bits = self.round_to_odd(value);
        let (nearest, high) = (self.shift_to_nearest(bits, 16), self.shift(LShr, bits, 16));
        let (quiet, magnitude) = (self.binary_imm(Or, high, 0x40), self.binary_imm(And, bits, i32::MAX as u64));
        let is_nan = self.icmp_imm(Ugt, magnitude, FLOAT_INFINITY);
        let bits = self.select(is_nan, quiet, nearest);
        let bits = self.resize(bits, Type::I16, false);
        self.as_type(bits, Type::BFLOAT)
    }

    pub fn round_to_half(&mut self, value: Value) -> Value {
        const ONE_HALF: u64 = 0.5f32.to_bits() as u64;
        let bits = self.round_to_odd(value);
        let magnitude = self.binary_imm(And, bits, i32::MAX as u64);
        let rebiased = self.binary_imm(Sub, magnitude, REBIAS << 23);
        let mut result = self.shift_to_nearest(rebiased, 13);

        // In a sum with 0.5, the last bit is worth as much as that of a subnormal half.
        let terms = [self.as_type(magnitude, Type::F32), self.constant(Type::F32, ONE_HALF)];
        let sum = self.build(Op::Binary(FAdd), Type::F32, &terms);
        let sum = self.as_int(sum);
        let subnormal = self.binary_imm(Sub, sum, ONE_HALF);
        let payload = self.shift(LShr, magnitude, 13);
        let payload = self.binary_imm(And, payload, 0x3ff);
        let (infinity, nan) = (self.constant(Type::I32, HALF_INFINITY), self.binary_imm(Or, payload, 0x7e00));
        let cases =
            [(Ult, (REBIAS + 1) << 23, subnormal), (Uge, (REBIAS + 31) << 23, infinity), (Ugt, FLOAT_INFINITY, nan)];
        for (predicate, bound, special) in cases {
            let holds = self.icmp_imm(predicate, magnitude, bound);
            result = self.select(holds, special, result);
        }
        let sign = self.shift(LShr, bits, 16);
        let sign = self.binary_imm(And, sign, 0x8000);
        let bits = self.binary(Or, result, sign);
        let bits = self.resize(bits, Type::I16, false);
        self.as_type(bits, Type::HALF)
    }

    /// A half's exponent and fraction, put in those of a float, are its value times a power of two.
    pub fn widen_half(&mut self, value: Value) -> Value {
        let bits = self.as_int(value);
        let bits = self.resize(bits, Type::I32, true);
        let shifted = self.shift(Shl, bits, 13);
        let placed = self.binary_imm(And, shifted, 0x8fff_ffff);
        let factors = [self.as_type(placed, Type::F32), self.power_of_two(Type::F32, REBIAS as u32, false)];
        let finite = self.build(Op::Binary(FMul), Type::F32, &factors);
        let (exponent, special) =
            (self.binary_imm(And, bits, HALF_INFINITY), self.binary_imm(Or, placed, FLOAT_INFINITY));
        let (is_special, finite) = (self.icmp_imm(Eq, exponent, HALF_INFINITY), self.as_int(finite));
        let bits = self.select(is_special, special, finite);
        self.as_type(bits, Type::F32)
    }
}
