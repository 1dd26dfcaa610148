//! The layout of each float format, and a view of any float as an integer in IEEE 754's layout.

use super::Expander;
use crate::ir::BinaryOp::*;
use crate::ir::{IntPredicate, Type, Value};

/// A sign, a biased exponent, and a fraction below an implied leading bit.
#[derive(Clone, Copy)]
pub struct Format {
    pub exponent_bits: u32,
    pub fraction_bits: u32,
}

impl Format {
    pub fn of(ty: Type) -> Self {
        let (exponent_bits, fraction_bits) = match ty {
            Type::HALF => (5, 10),
            Type::BFLOAT => (8, 7),
            Type::F32 => (8, 23),
            Type::F64 => (11, 52),
            Type::F80 => (15, 63),
            _ => (15, 112),
        };
        Self { exponent_bits, fraction_bits }
    }

    pub fn bias(self) -> u32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// The width without the sign.
    pub fn magnitude_bits(self) -> u32 {
        self.exponent_bits + self.fraction_bits
    }
}

impl Expander<'_, '_> {
    /// `2^exponent` or its negative; an infinity if the format cannot hold it.
    pub fn power_of_two(&mut self, ty: Type, exponent: u32, negative: bool) -> Value {
        let format = Format::of(ty);
        let biased = exponent.min(format.bias() + 1) + format.bias();
        let top = u128::from(biased | u32::from(negative) << format.exponent_bits);
        let bits = if ty == Type::F80 { top << 64 | 1 << 63 } else { top << format.fraction_bits };
        self.f.wide_constant(ty, &[0, 32, 64, 96].map(|shift| (bits >> shift) as u32))
    }

    pub fn is_negative(&mut self, value: Value) -> Value {
        let bits = self.as_int(value);
        self.icmp_imm(IntPredicate::Slt, bits, 0)
    }

    /// The exponent and fraction. x86_fp80 also stores its leading bit, which this leaves out.
    pub fn magnitude(&mut self, value: Value) -> Value {
        let (ty, bits) = (self.f.ty(value), self.as_int(value));
        let int = self.f.ty(bits);
        if ty == Type::F80 {
            let (lowered, exponent) = (self.shift(LShr, bits, 1), self.ones(int, 63..78));
            let (exponent, fraction) = (self.binary(And, lowered, exponent), self.binary_imm(And, bits, u64::MAX >> 1));
            return self.binary(Or, exponent, fraction);
        }
        let mask = self.ones(int, 0..ty.bits() - 1);
        self.binary(And, bits, mask)
    }

    /// The bits of the positive float that has this [`Self::magnitude`].
    pub fn encode_magnitude(&mut self, magnitude: Value, ty: Type) -> Value {
        if ty != Type::F80 {
            return magnitude;
        }
        let exponent = self.shift(LShr, magnitude, 63);
        let is_normal = self.icmp_imm(IntPredicate::Ne, exponent, 0);
        let leading = self.resize(is_normal, Type::int(80), false);
        let (exponent, leading) = (self.shift(Shl, exponent, 64), self.shift(Shl, leading, 63));
        let (top, fraction) = (self.binary(Or, exponent, leading), self.binary_imm(And, magnitude, u64::MAX >> 1));
        self.binary(Or, top, fraction)
    }
}
