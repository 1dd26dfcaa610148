//! Shifts and rotates. SSE2 shifts all lanes by one count, has no shift of bytes, and no signed one of 64 bits.

use smallvec::SmallVec;

use super::{Simd, lane_bits, sign_bit};
use crate::ir::Sse::*;
use crate::ir::{BinaryOp, Op, Sse, Value};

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

/// The shifts of AVX2, in which each lane has its own count.
const OWN_COUNTS: [(BinaryOp, u32, Sse); 5] = [
    (BinaryOp::Shl, 32, Psllvd),
    (BinaryOp::Shl, 64, Psllvq),
    (BinaryOp::LShr, 32, Psrlvd),
    (BinaryOp::LShr, 64, Psrlvq),
    (BinaryOp::AShr, 32, Psravd),
];

impl Simd<'_, '_> {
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
            (AShr, None) => {
                let shifted = self.shift_by_logical(width, a, |this, x| this.shift_right(width, x, count));
                let raised = self.original(a);
                if (width, count, self.e.f.op(raised)) == (64, 32, Op::Sse(PsllqImm, 32)) {
                    self.memo.signed_words.insert(shifted, self.e.f.args(raised)[0]);
                }
                shifted
            }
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

    pub(super) fn shift(&mut self, op: BinaryOp, width: u32, a: Value, counts: Value) -> Value {
        let instruction = SHIFTS.iter().find(|row| (row.0, row.1) == (op, width)).map(|row| row.2);
        let is_splat = self.memo.splats.get(&counts) == Some(&width);
        let count_at = |all: u128, index: u32| lane_bits(all, width, index) as u32 % width;
        match (self.bits_of(counts), instruction) {
            (Some(all), _) if self.repeated_bits(width, counts).is_some() => {
                self.shift_by(op, width, a, count_at(all, 0))
            }
            _ if let Some(row) =
                OWN_COUNTS.iter().find(|row| (row.0, row.1) == (op, width) && self.supports(row.2)) =>
            {
                self.binary(row.2, a, counts)
            }
            (Some(all), _) if op == BinaryOp::Shl && width <= 32 => {
                let factors = self.constant_lanes(width, |index| 1 << count_at(all, index));
                self.multiply(width, a, factors)
            }
            (Some(all), _) if width >= 32 => {
                let lane = |index| Some((self.shift_by(op, width, a, count_at(all, index)), index));
                let picks: SmallVec<[_; 4]> = (0..128 / width).map(lane).collect();
                self.shuffle(width, &picks)
            }
            (None, Some(sse)) if is_splat => {
                let count = self.shift_right(64, counts, 64 - width);
                self.binary(sse, a, count)
            }
            (None, Some(Pslld)) => {
                // A count in a float's exponent makes a power of two.
                let (exponents, one) = (self.shift_left(32, counts, 23), self.repeated(32, 1f32.to_bits().into()));
                let powers = self.add(32, exponents, one);
                let factors = self.unary(Cvttps2dq, powers);
                self.multiply(32, a, factors)
            }
            (None, Some(sse)) if width >= 32 => {
                let zero = self.zero();
                let lane = |index| {
                    let count = self.shuffle(width, &[Some((counts, index)), (width == 32).then_some((zero, 1))]);
                    Some((self.binary(sse, a, count), index))
                };
                let picks: SmallVec<[_; 4]> = (0..128 / width).map(lane).collect();
                self.shuffle(width, &picks)
            }
            _ if op == BinaryOp::AShr && (width == 64 || is_splat) => {
                self.shift_by_logical(width, a, |this, x| this.shift(BinaryOp::LShr, width, x, counts))
            }
            // Bytes shift as pairs, less the bits that cross from one to the other.
            _ if is_splat => {
                let sse = if op == BinaryOp::Shl { Psllw } else { Psrlw };
                let (count, byte, both) =
                    (self.shift_right(64, counts, 56), self.repeated(16, 0xff), self.repeated(16, 0x101));
                let kept = self.binary(sse, byte, count);
                let kept = self.and(kept, byte);
                let (shifted, kept) = (self.binary(sse, a, count), self.binary(Pmullw, kept, both));
                self.and(shifted, kept)
            }
            // Each bit of a count decides one step.
            _ => (0..width.ilog2()).fold(a, |a, bit| {
                let on_top = self.shift_left(16, counts, width - 1 - bit);
                let (wanted, shifted) = (self.signs(width, on_top), self.shift_by(op, width, a, 1 << bit));
                self.blend(width, wanted, shifted, a)
            }),
        }
    }

    pub(super) fn funnel(&mut self, left: bool, width: u32, a: Value, b: Value, counts: Value) -> Value {
        use BinaryOp::{LShr, Shl};
        let ((main_op, main), (other_op, other)) = if left { ((Shl, a), (LShr, b)) } else { ((LShr, b), (Shl, a)) };
        let (main, other) = match self.repeated_bits(width, counts).map(|count| count as u32 % width) {
            Some(0) => return main,
            Some(count) if a == b && count % 8 == 0 && self.supports(Pshufb) => {
                let (size, down) = (width / 8, if left { width - count } else { count } / 8);
                let pick = |byte: usize| Some((a, byte as u32 / size * size + (byte as u32 + down) % size));
                return self.shuffle(8, &std::array::from_fn::<_, 16, _>(pick));
            }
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
}
