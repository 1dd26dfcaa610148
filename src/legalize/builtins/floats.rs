//! Float operations that are a few instructions, and arithmetic on the formats that have no hardware.
//!
//! half and bfloat compute as float, which has enough bits for the second rounding to be harmless.
//! The others compute in libgcc: fp128 always, and the rest where the processor has no unit for them.

use super::Expander;
use super::format::Format;
use super::libm::mode;
use crate::ir::BinaryOp::*;
use crate::ir::Intrinsic::{self, *};
use crate::ir::{CastOp, Flags, FloatPredicate, FloatUnit, IntPredicate, Op, Type, Value};
use crate::legalize::split::Values;

impl Expander<'_, '_> {
    /// An operation whose first operand is a float.
    pub fn expand_float(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let (a, format) = (args[0], self.f.ty(args[0]));
        let in_hardware = !self.is_soft(format);
        Some(match op {
            Op::Binary(FAdd | FSub | FMul | FDiv) | Op::Fcmp(_) | Op::FNeg | Op::Intrinsic(Sqrt | Fabs)
                if in_hardware =>
            {
                return None;
            }
            Op::Intrinsic(Lrint | Llrint)
                if self.cx.float_unit(format) == FloatUnit::X87 && matches!(ty, Type::I32 | Type::I64) =>
            {
                return None;
            }
            Op::FNeg | Op::Intrinsic(Fabs | CopySign) => self.change_sign(op, args),
            Op::Intrinsic(IsFpClass) => self.is_in_class(a, self.f.bits_of(args[1])?),
            Op::Intrinsic(FMulAdd) => {
                let product = self.build_keeping(Flags::REASSOC, Op::Binary(FMul), ty, &args[..2]);
                self.build_keeping(Flags::REASSOC, Op::Binary(FAdd), ty, &[product, args[2]])
            }
            _ if format.bits() == 16 => {
                let wider = if op == Op::Intrinsic(Fma) { Type::F64 } else { Type::F32 };
                let args: Values = args.iter().map(|&arg| self.promoted(arg, wider)).collect();
                let result = self.build_keeping(Flags::SIGNALLING, op, if ty == format { wider } else { ty }, &args);
                self.convert(CastOp::FpTrunc, result, ty)
            }
            Op::Fcmp(predicate) => self.compare_softly(predicate, args),
            Op::Binary(op @ (FAdd | FSub | FMul | FDiv)) => {
                let verb = ["add", "sub", "mul", "div"][op as usize - FAdd as usize];
                self.call(&format!("__{verb}{}3", mode(ty)), ty, args)
            }
            Op::Intrinsic(which @ (MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum)) => {
                self.extreme(which, a, args[1])
            }
            Op::Intrinsic(Canonicalize) => {
                let one = self.power_of_two(ty, 0, false);
                self.build(Op::Binary(FMul), ty, &[a, one])
            }
            Op::Intrinsic(which @ (FpToSiSat | FpToUiSat)) => self.saturate(a, ty, which == FpToSiSat),
            _ => return self.call_libm(op, ty, args),
        })
    }

    /// A 16-bit float in a wider format; anything else as it is.
    pub fn promoted(&mut self, value: Value, wider: Type) -> Value {
        let is_short = matches!(self.f.ty(value), Type::HALF | Type::BFLOAT);
        if is_short { self.convert(CastOp::FpExt, value, wider) } else { value }
    }

    pub fn compare_floats(&mut self, predicate: FloatPredicate, a: Value, b: Value) -> Value {
        self.build(Op::Fcmp(predicate), Type::I1, &[a, b])
    }

    fn change_sign(&mut self, op: Op, args: &[Value]) -> Value {
        let (ty, bits) = (self.f.ty(args[0]), self.as_int(args[0]));
        let [sign, rest] = self.limits(Type::int(ty.bits()), true);
        let mut bits = if op == Op::FNeg { self.binary(Xor, bits, sign) } else { self.binary(And, bits, rest) };
        if let Some(&source) = args.get(1) {
            let source = self.as_int(source);
            let sign = self.binary(And, source, sign);
            bits = self.binary(Or, bits, sign);
        }
        self.as_type(bits, ty)
    }

    /// Each libgcc routine answers so that its own ordered predicate is false for a NaN.
    fn compare_softly(&mut self, predicate: FloatPredicate, args: &[Value]) -> Value {
        let inverted = predicate.0 > FloatPredicate::ORD.0;
        let (name, test) = match if inverted { predicate.inverse() } else { predicate } {
            FloatPredicate::FALSE => return self.constant(Type::I1, inverted.into()),
            FloatPredicate::OEQ => ("eq", IntPredicate::Eq),
            FloatPredicate::OGT => ("gt", IntPredicate::Sgt),
            FloatPredicate::OGE => ("ge", IntPredicate::Sge),
            FloatPredicate::OLT => ("lt", IntPredicate::Slt),
            FloatPredicate::OLE => ("le", IntPredicate::Sle),
            FloatPredicate::ORD => ("unord", IntPredicate::Eq),
            _ => {
                let [less, greater] = [FloatPredicate::OLT, FloatPredicate::OGT].map(|p| self.compare_softly(p, args));
                let differ = self.binary(Or, less, greater);
                return self.binary_imm(Xor, differ, inverted.into());
            }
        };
        let answer = self.call(&format!("__{name}{}2", mode(self.f.ty(args[0]))), Type::I32, args);
        self.icmp_imm(if inverted { test.inverse() } else { test }, answer, 0)
    }

    /// The three families differ in whether a NaN wins, and whether -0 is below +0.
    fn extreme(&mut self, which: Intrinsic, a: Value, b: Value) -> Value {
        let is_minimum = matches!(which, MinNum | Minimum | MinimumNum);
        let beats = self.compare_floats(if is_minimum { FloatPredicate::OLT } else { FloatPredicate::OGT }, a, b);
        let mut result = self.select(beats, a, b);
        if !matches!(which, MinNum | MaxNum) && !self.flags.contains(Flags::NSZ) {
            let negative = self.is_negative(a);
            let by_sign = if is_minimum { self.select(negative, a, b) } else { self.select(negative, b, a) };
            let equal = self.compare_floats(FloatPredicate::OEQ, a, b);
            result = self.select(equal, by_sign, result);
        }
        if !self.flags.contains(Flags::NNAN) {
            // So far, a NaN on either side gives `b`.
            let suspect = if matches!(which, Minimum | Maximum) { a } else { b };
            let is_nan = self.compare_floats(FloatPredicate::UNO, suspect, suspect);
            result = self.select(is_nan, a, result);
        }
        result
    }

    /// Every class is a range of magnitudes, with a bit in `classes` for each sign.
    fn is_in_class(&mut self, value: Value, classes: u64) -> Value {
        let format = Format::of(self.f.ty(value));
        let (fraction, all, magnitude) = (format.fraction_bits, format.magnitude_bits(), self.magnitude(value));
        let int = self.f.ty(magnitude);
        let (infinity, one) = (self.ones(int, fraction..all), self.constant(int, 1));
        // Zero, subnormal, normal, infinite, signalling NaN, quiet NaN: where each starts, then the end.
        let starts = [
            self.constant(int, 0),
            one,
            self.ones(int, fraction..fraction + 1),
            infinity,
            self.binary(Or, infinity, one),
            self.ones(int, fraction - 1..all),
            self.ones(int, all..all + 1),
        ];
        let [positive, negative] =
            [[6, 7, 8, 9, 0, 1], [5, 4, 3, 2, 0, 1]].map(|bits| bits.map(|bit| classes >> bit & 1 != 0));
        let mut within = |wanted: [bool; 6]| {
            let (mut found, mut start) = (self.constant(Type::I1, 0), 0);
            for run in wanted.chunk_by(bool::eq) {
                if run[0] {
                    let offset = self.binary(Sub, magnitude, starts[start]);
                    let length = self.binary(Sub, starts[start + run.len()], starts[start]);
                    let inside = self.icmp(IntPredicate::Ult, offset, length);
                    found = self.binary(Or, found, inside);
                }
                start += run.len();
            }
            found
        };
        let mut found = within(positive);
        if positive != negative {
            let (if_negative, is_negative) = (within(negative), self.is_negative(value));
            found = self.select(is_negative, if_negative, found);
        }
        if self.f.ty(value) != Type::F80 {
            return found;
        }
        // One whose leading bit disagrees with its exponent is a NaN, but of neither kind.
        let (bits, is_tiny) = (self.as_int(value), self.icmp(IntPredicate::Ult, magnitude, starts[2]));
        let leading = self.shift(LShr, bits, 63);
        let leading = self.resize(leading, Type::I1, false);
        let (is_regular, if_not) =
            (self.binary(Xor, leading, is_tiny), self.constant(Type::I1, (classes & 3 == 3).into()));
        self.select(is_regular, found, if_not)
    }
}
