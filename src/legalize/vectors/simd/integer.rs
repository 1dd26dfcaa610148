//! Integer arithmetic on the lanes of a register. SSE2 has many gaps; each is filled here.

use super::{Simd, by_width, lane_bits, ones, sign_bit};
use crate::ir::Sse::*;
use crate::ir::{BinaryOp, IntPredicate, Intrinsic, Op, Sse, Value};

pub const GREATER: [Sse; 3] = [Pcmpgtb, Pcmpgtw, Pcmpgtd];
const SUBTRACT_TO_ZERO: [Sse; 2] = [Psubusb, Psubusw];

/// Each shift by a register, with its width and its form with an immediate.
const SHIFTS: [(BinaryOp, u32, Sse, Sse); 8] = [
    (BinaryOp::Shl, 16, Psllw, PsllwImm),
    (BinaryOp::Shl, 32, Pslld, PslldImm),
    (BinaryOp::Shl, 64, Psllq, PsllqImm),
    (BinaryOp::LShr, 16, Psrlw, PsrlwImm),
    (BinaryOp::LShr, 32, Psrld, PsrldImm),
    (BinaryOp::LShr, 64, Psrlq, PsrlqImm),
    (BinaryOp::AShr, 16, Psraw, PsrawImm),
    (BinaryOp::AShr, 32, Psrad, PsradImm),
];

impl Simd<'_, '_> {
    /// `None` if it is better done one lane at a time.
    pub fn integer_operation(&mut self, op: Op, width: u32, args: &[Value]) -> Option<Value> {
        use {BinaryOp::*, Intrinsic::*};
        Some(match (op, args) {
            (Op::Binary(And), &[a, b]) => self.and(a, b),
            (Op::Binary(Or), &[a, b]) => self.or(a, b),
            (Op::Binary(Xor), &[a, b]) => self.xor(a, b),
            (Op::Binary(Add), &[a, b]) => self.add(width, a, b),
            (Op::Binary(Sub), &[a, b]) => self.subtract(width, a, b),
            (Op::Binary(Mul), &[a, b]) => self.multiply(width, a, b),
            (Op::Binary(op @ (Shl | LShr | AShr)), &[a, b]) => self.shift(op, width, a, b),
            (Op::Binary(op @ (UDiv | SDiv | URem | SRem)), &[a, b]) => self.divide(op, width, a, b)?,
            (Op::Icmp(predicate), &[a, b]) => self.compare(predicate, width, a, b),
            (Op::Intrinsic(which @ (SMin | SMax | UMin | UMax)), &[a, b]) => self.extreme(which, width, a, b),
            (Op::Intrinsic(which @ (SAddSat | UAddSat | SSubSat | USubSat)), &[a, b]) => {
                self.saturate(which, width, a, b)
            }
            (Op::Intrinsic(which @ (Fshl | Fshr)), &[a, b, count]) => self.funnel(which == Fshl, width, a, b, count),
            (Op::Intrinsic(Abs), &[a]) => self.absolute(width, a),
            (Op::Intrinsic(Bswap), &[a]) => self.swap_bytes(width, a),
            (Op::Intrinsic(Ctpop), &[a]) => self.count_ones(width, a),
            _ => return None,
        })
    }

    pub fn add(&mut self, width: u32, a: Value, b: Value) -> Value {
        match (self.is_zero(a), self.is_zero(b), self.mask_of_flags(width, a), self.mask_of_flags(width, b)) {
            (true, ..) => b,
            (_, true, ..) => a,
            (_, _, _, Some(mask)) => self.subtract(width, a, mask),
            (_, _, Some(mask), _) => self.subtract(width, b, mask),
            _ => self.binary(by_width(&[Paddb, Paddw, Paddd, Paddq], width).expect("every width adds"), a, b),
        }
    }

    /// The compare whose lanes of all ones became the ones of this register.
    fn mask_of_flags(&self, width: u32, flags: Value) -> Option<Value> {
        let [mask, one] = self.made_by(flags, Pand)?;
        let compares = [by_width(&GREATER, width), by_width(&[Pcmpeqb, Pcmpeqw, Pcmpeqd], width)];
        let compare = self.inverted(mask).unwrap_or(mask);
        let is_compare = compares.into_iter().flatten().any(|sse| self.made_by(compare, sse).is_some());
        (is_compare && self.repeated_bits(width, one) == Some(1)).then_some(mask)
    }

    pub fn subtract(&mut self, width: u32, a: Value, b: Value) -> Value {
        self.binary(by_width(&[Psubb, Psubw, Psubd, Psubq], width).expect("every width subtracts"), a, b)
    }

    fn multiply(&mut self, width: u32, a: Value, b: Value) -> Value {
        if let Some(power) = self.repeated_bits(width, b).filter(|factor| factor.is_power_of_two()) {
            return self.shift_left(width, a, power.ilog2());
        }
        match width {
            8 => {
                let (a_odd, b_odd) = (self.shift_right(16, a, 8), self.and_repeated(16, b, 0xff00));
                let (even, odd) = (self.binary(Pmullw, a, b), self.binary(Pmullw, a_odd, b_odd));
                let even = self.and_repeated(16, even, 0xff);
                self.or(even, odd)
            }
            16 => self.binary(Pmullw, a, b),
            32 if self.fits(32, a, 15) && self.fits(32, b, 15) => self.binary(Pmaddwd, a, b),
            32 => self.multiply_doublewords(a, b, 0),
            _ => {
                let mut crossed = self.zero();
                for (x, y) in [(a, b), (b, a)] {
                    if !self.fits(64, x, 32) {
                        let high = self.shift_right(64, x, 32);
                        let product = self.binary(Pmuludq, high, y);
                        crossed = self.add(64, crossed, product);
                    }
                }
                let (low, high) = (self.binary(Pmuludq, a, b), self.shift_left(64, crossed, 32));
                self.add(64, low, high)
            }
        }
    }

    /// The low (0) or high (1) word of each unsigned product.
    pub(super) fn multiply_doublewords(&mut self, a: Value, b: Value, word: u32) -> Value {
        let [a_odd, b_odd] = [a, b].map(|x| self.shuffle(32, &[Some((x, 1)), None, Some((x, 3))]));
        let (even, odd) = (self.binary(Pmuludq, a, b), self.binary(Pmuludq, a_odd, b_odd));
        self.shuffle(32, &[(even, word), (odd, word), (even, word + 2), (odd, word + 2)].map(Some))
    }

    /// Whether each lane is plainly below `2^bits`.
    pub fn fits(&self, width: u32, register: Value, bits: u32) -> bool {
        let small = |all: u128| (0..128 / width).all(|index| lane_bits(all, width, index) >> bits == 0);
        let args = self.e.f.args(register);
        match self.e.f.op(register) {
            Op::Sse(Pand, _) => self.bits_of(args[1]).is_some_and(small),
            Op::Sse(PsrlwImm, count) if width == 16 => width <= bits + u32::from(count),
            Op::Sse(PsrldImm, count) if width == 32 => width <= bits + u32::from(count),
            Op::Sse(PsrlqImm, count) if width == 64 => width <= bits + u32::from(count),
            Op::Sse(Punpckldq | Punpckhdq, _) => width == 64 && bits >= 32 && self.is_zero(args[1]),
            Op::Sse(Punpcklwd | Punpckhwd, _) if width == 32 && bits >= 8 && self.is_zero(args[1]) => {
                let bytes = self.made_by(args[0], Punpcklbw).or(self.made_by(args[0], Punpckhbw));
                bytes.is_some_and(|[_, high]| self.is_zero(high))
            }
            _ => self.bits_of(register).is_some_and(small),
        }
    }

    pub fn shift_left(&mut self, width: u32, a: Value, count: u32) -> Value {
        self.shift_by(BinaryOp::Shl, width, a, count)
    }

    pub fn shift_right(&mut self, width: u32, a: Value, count: u32) -> Value {
        self.shift_by(BinaryOp::LShr, width, a, count)
    }

    pub fn shift_right_signed(&mut self, width: u32, a: Value, count: u32) -> Value {
        self.shift_by(BinaryOp::AShr, width, a, count)
    }

    /// `count` is below `width`.
    fn shift_by(&mut self, op: BinaryOp, width: u32, a: Value, count: u32) -> Value {
        use BinaryOp::*;
        if let (Some(bits), Shl | LShr) = (self.bits_of(a), op) {
            let shift = |lane: u64| if op == Shl { lane << count } else { lane >> count };
            return self.constant_lanes(width, |index| shift(lane_bits(bits, width, index)));
        }
        match (op, SHIFTS.iter().find(|row| (row.0, row.1) == (op, width))) {
            _ if count == 0 => a,
            (Shl, _) if count == 1 => self.add(width, a, a),
            (_, Some(&(.., sse))) => self.unary_imm(sse, a, count as u8),
            (AShr, None) if count == width - 1 => self.signs(width, a),
            (AShr, None) => self.shift_by_logical(width, a, |this, x| this.shift_right(width, x, count)),
            (_, None) => {
                let shifted = self.shift_by(op, 16, a, count);
                self.and_repeated(8, shifted, if op == Shl { 0xff << count } else { 0xff >> count })
            }
        }
    }

    /// An arithmetic shift from a logical one: `(x ^ m) - m` extends from where the sign bit `m` went.
    fn shift_by_logical(&mut self, width: u32, a: Value, shift: impl Fn(&mut Self, Value) -> Value) -> Value {
        let sign = self.repeated(width, sign_bit(width));
        let (shifted, sign) = (shift(self, a), shift(self, sign));
        let flipped = self.xor(shifted, sign);
        self.subtract(width, flipped, sign)
    }

    /// One of the shifts by a register, by a constant; as the processor does it, however large that is.
    pub fn shift_instruction(&mut self, sse: Sse, a: Value, count: u64) -> Value {
        let row = SHIFTS.iter().find(|row| row.2 == sse).expect("it is a shift");
        self.unary_imm(row.3, a, count.min(64) as u8)
    }

    fn shift(&mut self, op: BinaryOp, width: u32, a: Value, counts: Value) -> Value {
        let instruction = SHIFTS.iter().find(|row| (row.0, row.1) == (op, width)).map(|row| row.2);
        let count_at = |all: u128, index: u32| lane_bits(all, width, index) as u32 % width;
        match (self.bits_of(counts), instruction) {
            (Some(all), _) if self.repeated_bits(width, counts).is_some() => {
                self.shift_by(op, width, a, count_at(all, 0))
            }
            (Some(all), _) if op == BinaryOp::Shl && width <= 32 => {
                let factors = self.constant_lanes(width, |index| 1 << count_at(all, index));
                self.multiply(width, a, factors)
            }
            (Some(all), _) if width >= 32 => {
                let lane = |index| Some((self.shift_by(op, width, a, count_at(all, index)), index));
                let picks: smallvec::SmallVec<[_; 4]> = (0..128 / width).map(lane).collect();
                self.shuffle(width, &picks)
            }
            (None, Some(sse)) if self.memo.splats.get(&counts) == Some(&width) => {
                let count = self.shift_right(64, counts, 64 - width);
                self.binary(sse, a, count)
            }
            (None, Some(sse)) if width >= 32 => {
                let zero = self.zero();
                let lane = |index| {
                    let count = self.shuffle(width, &[Some((counts, index)), (width == 32).then_some((zero, 1))]);
                    Some((self.binary(sse, a, count), index))
                };
                let picks: smallvec::SmallVec<[_; 4]> = (0..128 / width).map(lane).collect();
                self.shuffle(width, &picks)
            }
            _ if width == 64 => self.shift_by_logical(64, a, |this, x| this.shift(BinaryOp::LShr, 64, x, counts)),
            // Each bit of a count decides one step.
            _ => (0..width.ilog2()).fold(a, |a, bit| {
                let on_top = self.shift_left(16, counts, width - 1 - bit);
                let (wanted, shifted) = (self.signs(width, on_top), self.shift_by(op, width, a, 1 << bit));
                self.select(wanted, shifted, a)
            }),
        }
    }

    fn funnel(&mut self, left: bool, width: u32, a: Value, b: Value, counts: Value) -> Value {
        use BinaryOp::{LShr, Shl};
        let ((main_op, main), (other_op, other)) = if left { ((Shl, a), (LShr, b)) } else { ((LShr, b), (Shl, a)) };
        let (main, other) = match self.repeated_bits(width, counts).map(|count| count as u32 % width) {
            Some(0) => return main,
            Some(count) => {
                (self.shift_by(main_op, width, main, count), self.shift_by(other_op, width, other, width - count))
            }
            None => {
                let own = self.and_repeated(width, counts, (width - 1).into());
                let rest = self.xor_repeated(width, own, (width - 1).into());
                if self.memo.splats.get(&counts) == Some(&width) {
                    self.memo.splats.extend([(own, width), (rest, width)]);
                }
                let other = self.shift_by(other_op, width, other, 1);
                (self.shift(main_op, width, main, own), self.shift(other_op, width, other, rest))
            }
        };
        self.or(main, other)
    }

    /// All ones in each negative lane.
    pub fn signs(&mut self, width: u32, a: Value) -> Value {
        if let Some(bits) = self.bits_of(a) {
            return self.constant_lanes(width, |index| (lane_bits(bits, width, index) >> (width - 1)).wrapping_neg());
        }
        let (zero, tops) = (self.zero(), if width == 64 { self.permute(a, [1, 1, 3, 3]) } else { a });
        self.greater(width.min(32), zero, tops)
    }

    fn greater(&mut self, width: u32, a: Value, b: Value) -> Value {
        self.binary(by_width(&GREATER, width).expect("the width is at most 32"), a, b)
    }

    fn equal(&mut self, width: u32, a: Value, b: Value) -> Value {
        if let Some(sse) = by_width(&[Pcmpeqb, Pcmpeqw, Pcmpeqd], width) {
            return self.binary(sse, a, b);
        }
        let words = self.binary(Pcmpeqd, a, b);
        let swapped = self.permute(words, [1, 0, 3, 2]);
        self.and(words, swapped)
    }

    pub fn compare(&mut self, predicate: IntPredicate, width: u32, a: Value, b: Value) -> Value {
        use IntPredicate::*;
        match (predicate, by_width(&SUBTRACT_TO_ZERO, width)) {
            (Eq, _) => self.equal(width, a, b),
            (Slt | Ult | Sge | Uge, _) => self.compare(predicate.swapped(), width, b, a),
            (Ule, Some(subtract)) => {
                let (excess, zero) = (self.binary(subtract, a, b), self.zero());
                self.equal(width, excess, zero)
            }
            (Ne | Sle | Ule, _) => {
                let inverse = self.compare(predicate.inverse(), width, a, b);
                self.not(inverse)
            }
            (Sgt, _) if self.is_zero(a) => self.signs(width, b),
            (Sgt | Ugt, _) => {
                // Flipping its top bit makes a signed compare unsigned; the low word of 64 bits always is.
                let bias =
                    if predicate == Ugt { sign_bit(width) } else { 0 } | if width == 64 { sign_bit(32) } else { 0 };
                let [a, b] = [a, b].map(|x| self.xor_repeated(width, x, bias));
                let greater = self.greater(width.min(32), a, b);
                if width < 64 {
                    return greater;
                }
                let (equal, low_greater) = (self.equal(32, a, b), self.permute(greater, [0, 0, 2, 2]));
                let by_low = self.and(equal, low_greater);
                let tops = self.or(by_low, greater);
                self.permute(tops, [1, 1, 3, 3])
            }
        }
    }

    fn extreme(&mut self, which: Intrinsic, width: u32, a: Value, b: Value) -> Value {
        use Intrinsic::*;
        match (which, width) {
            (UMin, 8) => self.binary(Pminub, a, b),
            (UMax, 8) => self.binary(Pmaxub, a, b),
            (SMin, 16) => self.binary(Pminsw, a, b),
            (SMax, 16) => self.binary(Pmaxsw, a, b),
            (UMin | UMax, 16) => {
                let excess = self.binary(Psubusw, a, b);
                if which == UMin { self.subtract(16, a, excess) } else { self.add(16, excess, b) }
            }
            _ => {
                let predicate = if matches!(which, SMin | SMax) { IntPredicate::Sgt } else { IntPredicate::Ugt };
                let greater = self.compare(predicate, width, a, b);
                if matches!(which, SMax | UMax) { self.select(greater, a, b) } else { self.select(greater, b, a) }
            }
        }
    }

    fn saturate(&mut self, which: Intrinsic, width: u32, a: Value, b: Value) -> Value {
        use Intrinsic::*;
        let (table, adds) = match which {
            SAddSat => ([Paddsb, Paddsw], true),
            UAddSat => ([Paddusb, Paddusw], true),
            SSubSat => ([Psubsb, Psubsw], false),
            _ => (SUBTRACT_TO_ZERO, false),
        };
        if let Some(sse) = by_width(&table, width) {
            return self.binary(sse, a, b);
        }
        let wrapped = if adds { self.add(width, a, b) } else { self.subtract(width, a, b) };
        match which {
            UAddSat => {
                let carried = self.compare(IntPredicate::Ugt, width, a, wrapped);
                self.or(wrapped, carried)
            }
            USubSat => {
                let positive = self.compare(IntPredicate::Ugt, width, a, b);
                self.and(wrapped, positive)
            }
            _ => {
                let (changed, differ) = (self.xor(a, wrapped), self.xor(a, b));
                let overflowed = if adds { self.and_not(differ, changed) } else { self.and(differ, changed) };
                let (overflowed, negative) = (self.signs(width, overflowed), self.signs(width, a));
                let limit = self.xor_repeated(width, negative, ones(width - 1));
                self.select(overflowed, limit, wrapped)
            }
        }
    }

    fn absolute(&mut self, width: u32, a: Value) -> Value {
        if let Some(choose) = by_width(&[Pminub, Pmaxsw], width) {
            let zero = self.zero();
            let negated = self.subtract(width, zero, a);
            return self.binary(choose, negated, a);
        }
        let signs = self.signs(width, a);
        let flipped = self.xor(a, signs);
        self.subtract(width, flipped, signs)
    }

    fn swap_bytes(&mut self, width: u32, a: Value) -> Value {
        let halves = self.shuffle(16, &[0, 1, 2, 3, 4, 5, 6, 7].map(|index| Some((a, index ^ (width / 16 - 1)))));
        let (low, high) = (self.shift_right(16, halves, 8), self.shift_left(16, halves, 8));
        self.or(low, high)
    }

    /// Adds neighbouring fields, each time twice as wide.
    fn count_ones(&mut self, width: u32, a: Value) -> Value {
        let last = if width == 64 { 8 } else { width };
        let counts = (0..last.ilog2()).map(|step| 1 << step).fold(a, |a, field| {
            let high = self.shift_right((2 * field).max(16), a, field);
            let [low, high] = [a, high].map(|x| self.and_repeated(64, x, u64::MAX / ((1 << field) + 1)));
            self.add(32, low, high)
        });
        let zero = self.zero();
        if width == 64 { self.binary(Psadbw, counts, zero) } else { counts }
    }

    /// Division by one constant, as a multiplication (Granlund and Montgomery, 1994).
    fn divide(&mut self, op: BinaryOp, width: u32, a: Value, b: Value) -> Option<Value> {
        let signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
        let divisor = self.repeated_bits(width, b).filter(|divisor| (2..sign_bit(width)).contains(divisor))?;
        if !divisor.is_power_of_two() && !matches!(width, 16 | 32) {
            return None;
        }
        // Signed division rounds toward zero, so it is unsigned division of the magnitude.
        let signs = if signed { self.signs(width, a) } else { self.zero() };
        let negate_negatives = |this: &mut Self, x| {
            let flipped = this.xor(x, signs);
            if signed { this.subtract(width, flipped, signs) } else { x }
        };
        let magnitude = negate_negatives(self, a);
        let quotient = self.divide_unsigned(width, magnitude, divisor, signed);
        let quotient = negate_negatives(self, quotient);
        if matches!(op, BinaryOp::UDiv | BinaryOp::SDiv) {
            return Some(quotient);
        }
        let product = self.multiply(width, quotient, b);
        Some(self.subtract(width, a, product))
    }

    /// If `halved`, no lane is above `2^(width - 1)`.
    fn divide_unsigned(&mut self, width: u32, a: Value, divisor: u64, halved: bool) -> Value {
        let log = divisor.ilog2();
        if divisor.is_power_of_two() {
            return self.shift_right(width, a, log);
        }
        let reciprocal = |shift: u32| (1u128 << (width + shift)).div_ceil(divisor.into());
        let error = reciprocal(log) * u128::from(divisor) - (1 << (width + log));
        let exact = halved || error <= 1 << log;
        let factor = self.repeated(width, reciprocal(if exact { log } else { log + 1 }) as u64);
        let mut high =
            if width == 16 { self.binary(Pmulhuw, a, factor) } else { self.multiply_doublewords(a, factor, 1) };
        if !exact {
            // The factor has one bit more than a lane, so `a` is added: `(a + high) / 2` without overflow.
            let difference = self.subtract(width, a, high);
            let half = self.shift_right(width, difference, 1);
            high = self.add(width, half, high);
        }
        self.shift_right(width, high, log)
    }
}
