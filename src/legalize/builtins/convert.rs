//! Conversions that involve a float. SSE has the signed ones of 32 bits, and the x87 those of 64.
//!
//! 32-bit libgcc has nothing for i128 or bfloat, so those are done in line. Every result is rounded once.

use super::Expander;
use super::format::Format;
use super::libm::mode;
use crate::ir::BinaryOp::*;
use crate::ir::CastOp::{self, *};
use crate::ir::IntPredicate::*;
use crate::ir::{Flags, FloatPredicate, FloatUnit, FunctionFlags, Intrinsic, Op, Type, Value};
use crate::target::Features;

impl Expander<'_, '_> {
    pub fn convert(&mut self, cast: CastOp, value: Value, to: Type) -> Value {
        if self.f.ty(value) == to { value } else { self.build(Op::Cast(cast), to, &[value]) }
    }

    pub fn expand_conversion(&mut self, cast: CastOp, value: Value, to: Type) -> Option<Value> {
        match cast {
            FpExt | FpTrunc => self.change_format(cast, value, to),
            SiToFp | UiToFp => self.int_to_float(value, to, cast == SiToFp),
            FpToSi | FpToUi => self.float_to_int(value, to, cast == FpToSi),
            _ => None,
        }
    }

    fn change_format(&mut self, cast: CastOp, value: Value, to: Type) -> Option<Value> {
        let from = self.f.ty(value);
        Some(match (from, to) {
            (Type::BFLOAT, _) => {
                let bits = self.as_int(value);
                let bits = self.resize(bits, Type::I32, false);
                let bits = self.shift(Shl, bits, 16);
                let single = self.as_type(bits, Type::F32);
                self.convert(FpExt, single, to)
            }
            (Type::HALF, _) if !self.cx.has(Features::SSE2) => {
                let single = self.widen_half(value);
                self.convert(FpExt, single, to)
            }
            (_, Type::HALF) if !self.cx.has(Features::SSE2) => self.round_to_half(value),
            (Type::HALF, _) => {
                let single = self.call("__extendhfsf2", Type::F32, &[value]);
                self.convert(FpExt, single, to)
            }
            (_, Type::BFLOAT) => self.round_to_bfloat(value),
            _ if self.is_soft(from) || self.is_soft(to) => {
                let verb = if cast == FpExt { "extend" } else { "trunc" };
                self.call(&format!("__{verb}{}{}2", mode(from), mode(to)), to, &[value])
            }
            _ => return None,
        })
    }

    fn int_to_float(&mut self, value: Value, to: Type, signed: bool) -> Option<Value> {
        let (bits, has_sse2) = (self.f.ty(value).bits(), self.cx.has(Features::SSE2));
        let (cast, whole) = (if signed { SiToFp } else { UiToFp }, Type::int(bits.next_multiple_of(32)));
        Some(match to {
            _ if bits > 64 || to == Type::BFLOAT && bits > 24 => self.assemble_float(value, to, signed),
            // Whatever a float would round overflows a half anyway.
            Type::HALF | Type::BFLOAT => {
                let single = self.convert(cast, value, Type::F32);
                self.convert(FpTrunc, single, to)
            }
            _ if self.is_soft(to) => {
                let (sign, size) = (if signed { "" } else { "un" }, if bits > 32 { 'd' } else { 's' });
                let name = format!("__float{sign}{size}i{}", mode(to));
                let value = self.resize(value, whole, signed);
                self.call(&name, to, &[value])
            }
            _ if !self.cx.has(Features::X87) && (bits > 32 || bits == 32 && !signed && !has_sse2) => {
                self.assemble_float(value, to, signed)
            }
            _ if signed => return None,
            _ if bits < whole.bits() || self.flags.contains(Flags::NNEG) => {
                let value = self.resize(value, whole, false);
                self.emit(Op::Cast(SiToFp), to, &[value])
            }
            Type::F32 | Type::F64 if bits == 32 && has_sse2 => {
                let exact = self.word_as_double(value, 0);
                self.convert(FpTrunc, exact, to)
            }
            _ if bits == 32 => {
                let value = self.resize(value, Type::I64, false);
                self.emit(Op::Cast(SiToFp), to, &[value])
            }
            Type::F64 if has_sse2 => {
                let high = self.shift(LShr, value, 32);
                let [low, high] = [value, high].map(|word| self.resize(word, Type::I32, false));
                let (low, high) = (self.word_as_double(low, 0), self.word_as_double(high, 32));
                self.binary(FAdd, high, low)
            }
            _ => {
                let (as_signed, wrapped) =
                    (self.emit(Op::Cast(SiToFp), Type::F80, &[value]), self.icmp_imm(Slt, value, 0));
                let (modulus, zero) = (self.power_of_two(Type::F32, 64, false), self.constant(Type::F32, 0));
                let correction = self.select(wrapped, modulus, zero);
                let correction = self.convert(FpExt, correction, Type::F80);
                let exact = self.binary(FAdd, as_signed, correction);
                self.convert(FpTrunc, exact, to)
            }
        })
    }

    /// `word * 2^scale`, exactly: the word is made the fraction of a power of two, which is then taken away.
    fn word_as_double(&mut self, word: Value, scale: u32) -> Value {
        let power = self.power_of_two(Type::F64, 52 + scale, false);
        let (exponent, fraction) = (self.as_int(power), self.resize(word, Type::I64, false));
        let bits = self.binary(Or, fraction, exponent);
        let sum = self.as_type(bits, Type::F64);
        let exact = self.binary(FSub, sum, power);
        // When rounding downward, the difference of equal numbers is -0.
        if self.is_strict() { self.intrinsic(Intrinsic::Fabs, &[exact]) } else { exact }
    }

    fn float_to_int(&mut self, value: Value, to: Type, signed: bool) -> Option<Value> {
        let (from, whole) = (self.f.ty(value), Type::int(to.bits().next_multiple_of(32)));
        let result = match from {
            _ if to.bits() > 64 => self.dissect_float(value, to),
            Type::HALF | Type::BFLOAT => {
                let single = self.convert(FpExt, value, Type::F32);
                self.convert(if signed { FpToSi } else { FpToUi }, single, to)
            }
            _ if self.is_soft(from) => {
                let (sign, size) = (if signed { "" } else { "uns" }, if whole == Type::I64 { 'd' } else { 's' });
                self.call(&format!("__fix{sign}{}{size}i", mode(from)), whole, &[value])
            }
            _ if whole == Type::I64 && !self.cx.has(Features::X87) => self.dissect_float(value, to),
            _ if signed => return None,
            _ if to != whole => self.emit(Op::Cast(FpToSi), whole, &[value]),
            _ if to == Type::I32 && self.cx.float_unit(from) == FloatUnit::X87 => {
                self.emit(Op::Cast(FpToSi), Type::I64, &[value])
            }
            _ => {
                // The upper half of the range is moved down for the signed conversion, and back up after it.
                let (half, [sign, _]) = (self.power_of_two(from, to.bits() - 1, false), self.limits(to, true));
                let is_large = self.fcmp(FloatPredicate::OGE, value, half);
                if to == Type::I64 || self.is_strict() {
                    // Just one conversion, since it is slow on the x87, and the wrong one would raise an exception.
                    let zero = self.constant(from, 0);
                    let excess = self.select(is_large, half, zero);
                    let (lowered, large) = (self.binary(FSub, value, excess), self.resize(is_large, to, true));
                    let (small, top) = (self.emit(Op::Cast(FpToSi), to, &[lowered]), self.binary(And, large, sign));
                    return Some(self.binary(Xor, small, top));
                }
                let lowered = self.binary(FSub, value, half);
                let [small, large] = [value, lowered].map(|float| self.emit(Op::Cast(FpToSi), to, &[float]));
                let large = self.binary(Xor, large, sign);
                self.select(is_large, large, small)
            }
        };
        Some(self.resize(result, to, signed))
    }

    fn is_strict(&self) -> bool {
        self.f.attrs.flags.contains(FunctionFlags::STRICT_FP)
    }

    /// `llvm.fptosi.sat` and `llvm.fptoui.sat`. The bounds are powers of two, so no format rounds them.
    pub fn saturate(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let (from, magnitude) = (self.f.ty(value), to.bits() - u32::from(signed));
        let ([least, most], zero) = (self.limits(to, signed), self.constant(to, 0));
        let floor = if signed { self.power_of_two(from, magnitude, true) } else { self.constant(from, 0) };
        let ceiling = self.power_of_two(from, magnitude, false);
        let mut result = self.convert(if signed { FpToSi } else { FpToUi }, value, to);
        let cases = [
            (FloatPredicate::OGE, ceiling, most),
            (FloatPredicate::ULE, floor, least),
            (FloatPredicate::UNO, value, zero),
        ];
        for &(predicate, bound, limit) in &cases[..2 + usize::from(signed)] {
            let holds = self.compare_floats(predicate, value, bound);
            result = self.select(holds, limit, result);
        }
        result
    }

    /// Builds the bits of the float nearest to an integer of any width.
    fn assemble_float(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let (format, encoded, no) = (Format::of(to), Type::int(to.bits()), self.constant(Type::I1, 0));
        let (width, precision) =
            (self.f.ty(value).bits().max(to.bits()).next_multiple_of(32), format.fraction_bits + 1);
        let int = Type::int(width);
        let value = self.resize(value, int, signed);
        let absolute = if signed { self.apply(Intrinsic::Abs, &[value, no]) } else { value };
        let zeros = self.apply(Intrinsic::Ctlz, &[absolute, no]);
        let normal = self.binary(Shl, absolute, zeros);
        let (kept, dropped) = (self.shift(LShr, normal, width - precision), self.shift(Shl, normal, precision));
        // With the last kept bit at their foot, the dropped ones exceed a half exactly when they round up.
        let (odd, [half, _]) = (self.binary_imm(And, kept, 1), self.limits(int, true));
        let dropped = self.binary(Or, dropped, odd);
        let rounds_up = self.icmp(Ugt, dropped, half);

        // The leading bit adds one to the exponent, and a carry out of the rounding adds another.
        let (zeros, top) = (self.resize(zeros, Type::I32, false), self.i32((format.bias() + width - 2) as i32));
        let exponent = self.binary(Sub, top, zeros);
        let is_finite = self.icmp_imm(Ult, exponent, (2 * format.bias()).into());
        let [exponent, kept, rounds_up] = [exponent, kept, rounds_up].map(|part| self.resize(part, encoded, false));
        let exponent = self.shift(Shl, exponent, format.fraction_bits);
        let significand = self.binary(Add, kept, rounds_up);
        let mut magnitude = self.binary(Add, exponent, significand);
        if width > format.bias() {
            let infinity = self.ones(encoded, format.fraction_bits..format.magnitude_bits());
            magnitude = self.select(is_finite, magnitude, infinity);
        }
        let (is_zero, zero) = (self.icmp_imm(Eq, value, 0), self.constant(encoded, 0));
        let magnitude = self.select(is_zero, zero, magnitude);
        let mut bits = self.encode_magnitude(magnitude, to);
        if signed {
            let sign = self.shift(LShr, value, width - 1);
            let sign = self.resize(sign, encoded, false);
            let sign = self.shift(Shl, sign, to.bits() - 1);
            bits = self.binary(Or, bits, sign);
        }
        self.as_type(bits, to)
    }

    /// The integer part of a float, from its bits, in at least the width of `to`.
    fn dissect_float(&mut self, value: Value, to: Type) -> Value {
        let (from, magnitude) = (self.f.ty(value), self.magnitude(value));
        let format = Format::of(from);
        let int = Type::int(to.bits().max(from.bits()).next_multiple_of(32));
        let exponent = self.shift(LShr, magnitude, format.fraction_bits);
        let exponent = self.resize(exponent, Type::I32, false);
        // With the leading bit at the top of the integer, every value in range is a shift to the right.
        let fraction = self.resize(magnitude, int, false);
        let (fraction, [leading, _]) =
            (self.shift(Shl, fraction, int.bits() - 1 - format.fraction_bits), self.limits(int, true));
        let (significand, top) =
            (self.binary(Or, fraction, leading), self.i32((format.bias() + int.bits() - 1) as i32));
        let count = self.binary(Sub, top, exponent);
        let count = self.resize(count, int, false);
        let (whole, zero) = (self.binary(LShr, significand, count), self.constant(int, 0));
        let below_one = self.icmp_imm(Ult, exponent, format.bias().into());
        let whole = self.select(below_one, zero, whole);
        let (negated, is_negative) = (self.binary(Sub, zero, whole), self.is_negative(value));
        self.select(is_negative, negated, whole)
    }
}
