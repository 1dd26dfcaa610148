//! Arithmetic on lanes of floats and doubles, and conversions between them and 32-bit integers.

use super::{REGISTER, Simd, ones, sign_bit};
use crate::ir::Sse::*;
use crate::ir::{BinaryOp, FloatPredicate, Intrinsic, Op, Sse, Value};
use crate::target::Features;

/// The predicates that `cmpps` has, in the order of its immediate.
const COMPARES: [FloatPredicate; 8] = {
    use FloatPredicate as P;
    [P::OEQ, P::OLT, P::OLE, P::UNO, P::UNE, P::UGE, P::UGT, P::ORD]
};

impl Simd<'_, '_> {
    /// `None` if it is better done one lane at a time.
    pub fn float_operation(&mut self, op: Op, width: u32, args: &[Value]) -> Option<Value> {
        use {BinaryOp::*, Intrinsic::*};
        let pick = |single: Sse, double: Sse| if width == 32 { single } else { double };
        Some(match (op, args) {
            (Op::Binary(FAdd), &[a, b]) => self.binary(pick(Addps, Addpd), a, b),
            (Op::Binary(FSub), &[a, b]) => self.binary(pick(Subps, Subpd), a, b),
            (Op::Binary(FMul), &[a, b]) => self.binary(pick(Mulps, Mulpd), a, b),
            (Op::Binary(FDiv), &[a, b]) => self.binary(pick(Divps, Divpd), a, b),
            (Op::FNeg, &[a]) => self.xor_repeated(width, a, sign_bit(width)),
            (Op::Fcmp(predicate), &[a, b]) => self.compare_floats(predicate, width, a, b),
            (Op::Intrinsic(Sqrt), &[a]) => self.unary(pick(Sqrtps, Sqrtpd), a),
            (Op::Intrinsic(Fabs), &[a]) => self.and_repeated(width, a, ones(width - 1)),
            (Op::Intrinsic(CopySign), &[a, b]) => {
                let sign = self.repeated(width, sign_bit(width));
                self.select(sign, b, a)
            }
            (Op::Intrinsic(Fma | FMulAdd), &[a, b, c]) if self.has(Features::FMA) => {
                let [(a, a_negated), (b, b_negated), (c, c_negated)] =
                    [a, b, c].map(|x| self.without_negation(width, x));
                self.instruction(Sse::fused(width, false, a_negated != b_negated, c_negated), 0, REGISTER, &[c, a, b])
            }
            (Op::Intrinsic(which), &[a])
                if let Some(mode) = which.rounding_immediate()
                    && self.supports(Roundps) =>
            {
                self.unary_imm(pick(Roundps, Roundpd), a, mode)
            }
            (Op::Intrinsic(FMulAdd), &[a, b, c]) => {
                let product = self.binary(pick(Mulps, Mulpd), a, b);
                self.binary(pick(Addps, Addpd), product, c)
            }
            // `minps` gives its second operand if either is a NaN, which is wrong only if that one is.
            (Op::Intrinsic(which @ (MinNum | MaxNum)), &[a, b]) => {
                let extreme = self.binary(if which == MinNum { pick(Minps, Minpd) } else { pick(Maxps, Maxpd) }, b, a);
                let is_nan = self.compare_floats(FloatPredicate::UNO, width, a, a);
                self.blend(width, is_nan, b, extreme)
            }
            _ => return None,
        })
    }

    /// `x` and true, if the register is `-x`.
    fn without_negation(&self, width: u32, register: Value) -> (Value, bool) {
        let negated =
            self.made_by(register, Pxor).filter(|&[_, b]| self.repeated_bits(width, b) == Some(sign_bit(width)));
        negated.map_or((register, false), |[x, _]| (x, true))
    }

    fn compare_floats(&mut self, predicate: FloatPredicate, width: u32, a: Value, b: Value) -> Value {
        use FloatPredicate as P;
        let sse = if width == 32 { Cmpps } else { Cmppd };
        match (predicate, COMPARES.iter().position(|&known| known == predicate)) {
            (_, Some(imm)) => self.binary_imm(sse, a, b, imm as u8),
            (P::FALSE, _) => self.zero(),
            (P::TRUE, _) => self.constant(u128::MAX),
            (P::UEQ, _) if self.has(Features::AVX) => self.binary_imm(sse, a, b, 8),
            (P::ONE, _) if self.has(Features::AVX) => self.binary_imm(sse, a, b, 12),
            (P::UEQ, _) => {
                let [equal, unordered] = [P::OEQ, P::UNO].map(|part| self.compare_floats(part, width, a, b));
                self.or(equal, unordered)
            }
            (P::ONE, _) => {
                let [unequal, ordered] = [P::UNE, P::ORD].map(|part| self.compare_floats(part, width, a, b));
                self.and(unequal, ordered)
            }
            _ => self.compare_floats(predicate.swapped(), width, b, a),
        }
    }

    /// `select(mask, yes, no)`, if the mask is `yes < no` or `no < yes`: just what `minps` and `maxps` do.
    pub fn float_extreme(&mut self, mask: Value, yes: Value, no: Value) -> Option<Value> {
        let mask = self.original(mask);
        let (least, greatest) = match self.e.f.op(mask) {
            Op::Sse(Cmpps, 1) => (Minps, Maxps),
            Op::Sse(Cmppd, 1) => (Minpd, Maxpd),
            _ => return None,
        };
        let compared = self.e.f.operands(mask);
        let sse = if compared == [yes, no] { least } else { (compared == [no, yes]).then_some(greatest)? };
        Some(self.binary(sse, yes, no))
    }

    /// Converts each half exactly, by setting it in the low bits of a float, so that only their sum rounds.
    pub fn unsigned_to_floats(&mut self, a: Value) -> Value {
        let (low_base, high_base) = (2f32.powi(23), 2f32.powi(39));
        let [low_bits, high_bits, bases] =
            [low_base, high_base, low_base + high_base].map(|x| self.repeated(32, x.to_bits().into()));
        let (low, high) = (self.and_repeated(32, a, 0xffff), self.shift_right(32, a, 16));
        let (low, high) = (self.or(low, low_bits), self.or(high, high_bits));
        let high = self.binary(Subps, high, bases);
        self.binary(Addps, high, low)
    }

    /// The first or last two lanes, each set in the low bits of the double 2^52.
    pub fn unsigned_to_doubles(&mut self, a: Value, high: bool) -> Value {
        let base = 2f64.powi(52).to_bits();
        let (tops, base) = (self.repeated(32, base >> 32), self.repeated(64, base));
        let biased = self.unpack(32, high, a, tops);
        self.binary(Subpd, biased, base)
    }

    /// Truncates floats, or doubles into the first two lanes.
    pub fn floats_to_words(&mut self, width: u32, a: Value, signed: bool) -> Value {
        let (convert, subtract, limit) = match width {
            32 => (Cvttps2dq, Subps, 2f32.powi(31).to_bits().into()),
            _ => (Cvttpd2dq, Subpd, 2f64.powi(31).to_bits()),
        };
        let small = self.unary(convert, a);
        if signed {
            return small;
        }
        // From 2^31 on, `small` is just the top bit, and the other bits come from what is left over.
        let limit = self.repeated(width, limit);
        let excess = self.binary(subtract, a, limit);
        let (excess, is_large) = (self.unary(convert, excess), self.shift_right_signed(32, small, 31));
        let excess = self.and(excess, is_large);
        self.or(small, excess)
    }
}
