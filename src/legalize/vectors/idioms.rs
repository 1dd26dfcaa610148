//! What C spells by extending, computing and truncating, and SSE2 does on the narrow lanes themselves.
//!
//! Each rule looks back through the instructions of the input. Those were translated too, but if the rule
//! was their only user, nothing is left of them.

use super::Vectors;
use super::simd::{Simd, ones};
use super::vector::Vector;
use crate::ir::{BinaryOp, CastOp, Flags, Function, Intrinsic, Op, Sse, Type, Value};
use crate::legalize::split::Splitter;
use crate::target::Features;

/// The first two operands of `value`, if it is that operation.
fn operands_of(f: &Function, value: Value, op: Op) -> Option<[Value; 2]> {
    (f.op(value) == op).then(|| f.operands(value))
}

/// The signed number that is in every lane of a constant.
fn splat_of(f: &Function, value: Value) -> Option<i64> {
    let mut lanes = f.args(value).iter().map(|&lane| f.int_of(lane));
    match f.op(value) {
        Op::Zero => Some(0),
        Op::Compose => lanes.next()?.filter(|&first| lanes.all(|lane| lane == Some(first))),
        _ => None,
    }
}

/// `x`, if the value is `op(x, number)`.
fn with_constant(f: &Function, value: Value, op: Op, number: i64) -> Option<Value> {
    operands_of(f, value, op).filter(|&[_, b]| splat_of(f, b) == Some(number)).map(|[a, _]| a)
}

/// The width that a vector was zero-extended from, if that is 8 or 16 bits.
fn unextended_width(f: &Function, value: Value) -> Option<u32> {
    (f.op(value) == Op::Cast(CastOp::ZExt)).then(|| f.ty(f.args(value)[0]).bits()).filter(|bits| matches!(bits, 8 | 16))
}

impl Simd<'_, '_> {
    fn zip(&mut self, a: &Vector, b: &Vector, combine: impl Fn(&mut Self, Value, Value) -> Value) -> Vector {
        Vector { parts: a.parts.iter().zip(&b.parts).map(|(&a, &b)| combine(self, a, b)).collect(), ..*a }
    }

    /// Extends or truncates to lanes of `bits`.
    fn with_bits(&mut self, vector: Vector, bits: u32, signed: bool) -> Vector {
        let ty = vector.ty.with_lane(Type::int(bits));
        self.lanewise(Op::Cast(if signed { CastOp::SExt } else { CastOp::ZExt }), Flags::empty(), ty, &[vector])
    }
}

impl Splitter<'_, '_, Vectors<'_>> {
    pub(super) fn idiom(&mut self, value: Value) -> Option<Vector> {
        let ty = self.f.ty(value);
        if !self.cx.has(Features::SSE2)
            || !ty.is_vector()
            || !ty.lane().is_int()
            || self.simd().natural_width(ty) != ty.bits()
        {
            return None;
        }
        let narrow = match self.f.op(value) {
            Op::Binary(BinaryOp::Mul) => return self.wide_product(value),
            Op::Cast(CastOp::Trunc) => {
                let [wide] = self.f.operands(value);
                self.narrow_result(wide).or_else(|| self.saturation(wide, ty.bits()))?
            }
            _ => self.narrow_result(value)?,
        };
        Some(self.simd().with_bits(narrow, ty.bits(), false))
    }

    /// A vector with lanes of `bits` that gives the value when it is extended.
    fn unextended(&mut self, value: Value, bits: u32, signed: bool) -> Option<Vector> {
        let f = &*self.f;
        let range = if signed { -1 << (bits - 1)..1 << (bits - 1) } else { 0..1 << bits };
        let (source, extends_sign) = match (f.op(value), f.args(value)) {
            (Op::Cast(CastOp::SExt), &[source]) if signed && f.ty(source).bits() <= bits => (source, true),
            (Op::Cast(CastOp::ZExt), &[source]) if f.ty(source).bits() + u32::from(signed) <= bits => (source, false),
            (Op::Compose, lanes) if lanes.iter().all(|&lane| f.int_of(lane).is_some_and(|it| range.contains(&it))) => {
                (value, false)
            }
            _ => return None,
        };
        let source = self.vector(source);
        Some(self.simd().with_bits(source, bits, extends_sign))
    }

    /// Both operands, at the width that one of them was zero-extended from.
    fn unextended_pair(&mut self, [a, b]: [Value; 2]) -> Option<[Vector; 2]> {
        let bits = unextended_width(self.f, a).max(unextended_width(self.f, b))?;
        Some([self.unextended(a, bits, false)?, self.unextended(b, bits, false)?])
    }

    /// A narrower vector that gives the value when it is zero-extended.
    fn narrow_result(&mut self, value: Value) -> Option<Vector> {
        use BinaryOp::*;
        let f = &*self.f;
        if !matches!(f.ty(value).bits(), 16 | 32 | 64) {
            return None;
        }
        match (f.op(value), f.args(value)) {
            (Op::Intrinsic(Intrinsic::Abs), &[difference, _]) => {
                let [a, b] = self.unextended_pair(operands_of(f, difference, Op::Binary(Sub))?)?;
                let subtract = if a.width == 8 { Sse::Psubusb } else { Sse::Psubusw };
                Some(self.simd().zip(&a, &b, |simd, a, b| {
                    let (above, below) = (simd.binary(subtract, a, b), simd.binary(subtract, b, a));
                    simd.or(above, below)
                }))
            }
            (Op::Intrinsic(Intrinsic::USubSat), &[a, b]) => self.subtract_to_zero(a, b),
            (Op::Binary(LShr), &[sum, count]) if splat_of(f, count) == Some(1) => self.average(sum),
            (Op::Binary(LShr), &[product, count]) if splat_of(f, count) == Some(16) => {
                Some(self.product_halves(product)?.1)
            }
            _ => None,
        }
    }

    /// `(a + b + 1) >> 1`, given the sum in any order.
    fn average(&mut self, sum: Value) -> Option<Vector> {
        let (f, add) = (&*self.f, Op::Binary(BinaryOp::Add));
        let [left, right] = operands_of(f, sum, add)?;
        let terms = (with_constant(f, sum, add, 1).and_then(|inner| operands_of(f, inner, add)))
            .or_else(|| Some([with_constant(f, left, add, 1)?, right]))
            .or_else(|| Some([left, with_constant(f, right, add, 1)?]))?;
        let [a, b] = self.unextended_pair(terms)?;
        let average = if a.width == 8 { Sse::Pavgb } else { Sse::Pavgw };
        Some(self.simd().zip(&a, &b, |simd, a, b| simd.binary(average, a, b)))
    }

    /// Subtracting more than a narrow lane can hold gives zero, as subtracting just that much does.
    fn subtract_to_zero(&mut self, a: Value, b: Value) -> Option<Vector> {
        let (ty, bits) = (self.f.ty(a), unextended_width(self.f, a)?);
        let (a, b) = (self.unextended(a, bits, false)?, self.vector(b));
        let most = Vector::splat(ty, self.constant(ty.lane(), ones(bits)));
        let mut simd = self.simd();
        let b = simd.lanewise(Op::Intrinsic(Intrinsic::UMin), Flags::empty(), ty, &[b, most]);
        let b = simd.with_bits(b, bits, false);
        Some(simd.lanewise(Op::Intrinsic(Intrinsic::USubSat), Flags::empty(), a.ty, &[a, b]))
    }

    /// The low and high halves of a 32-bit product of 16-bit numbers.
    fn product_halves(&mut self, product: Value) -> Option<(Vector, Vector)> {
        let [a, b] =
            operands_of(self.f, product, Op::Binary(BinaryOp::Mul)).filter(|_| self.f.ty(product).bits() == 32)?;
        [(true, Sse::Pmulhw), (false, Sse::Pmulhuw)].into_iter().find_map(|(signed, high)| {
            let (a, b) = (self.unextended(a, 16, signed)?, self.unextended(b, 16, signed)?);
            let [low, high] =
                [Sse::Pmullw, high].map(|sse| self.simd().zip(&a, &b, |simd, a, b| simd.binary(sse, a, b)));
            Some((low, high))
        })
    }

    fn wide_product(&mut self, product: Value) -> Option<Vector> {
        let (ty, (low, high)) = (self.f.ty(product), self.product_halves(product)?);
        let part = |index: usize| self.simd().unpack(16, index % 2 == 1, low.parts[index / 2], high.parts[index / 2]);
        Some(Vector { ty, width: 32, parts: (0..ty.lanes().div_ceil(4) as usize).map(part).collect() })
    }

    /// The value truncated to `bits`, if it is clamped to just what those can hold.
    fn saturation(&mut self, value: Value, bits: u32) -> Option<Vector> {
        let (f, ty) = (&*self.f, self.f.ty(value));
        if !matches!(ty.bits(), 16 | 32) {
            return None;
        }
        let [smin, smax, umin] = [Intrinsic::SMin, Intrinsic::SMax, Intrinsic::UMin].map(Op::Intrinsic);
        let clamped = |low: i64, high: i64| {
            let inner =
                |outer, first, inner, second| with_constant(f, with_constant(f, value, outer, first)?, inner, second);
            (inner(smin, high, smax, low).or_else(|| inner(smax, low, smin, high)))
                .or_else(|| inner(umin, high, smax, low).filter(|_| low == 0))
        };
        let signed = clamped(-1 << (bits - 1), (1 << (bits - 1)) - 1);
        let source = signed.or_else(|| clamped(0, 255).filter(|_| bits == 8))?;
        let source = self.vector(source);
        let mut simd = self.simd();
        let source = simd.at_width(source, ty.bits());
        let packed = if signed.is_some() { simd.resize_mask(source, bits) } else { simd.pack_unsigned_bytes(source) };
        Some(Vector { ty: ty.with_lane(Type::int(bits)), ..packed })
    }
}
