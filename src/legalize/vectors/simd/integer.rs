//! Integer arithmetic on the lanes of a register. SSE2 has many gaps; each is filled here.

use super::{Simd, by_width, lane_bits, ones, sign_bit};
use crate::ir::Sse::*;
use crate::ir::{BinaryOp, IntPredicate, Intrinsic, Op, Sse, Value};
use crate::target::Features;

pub const GREATER: [Sse; 4] = [Pcmpgtb, Pcmpgtw, Pcmpgtd, Pcmpgtq];
const EQUAL: [Sse; 4] = [Pcmpeqb, Pcmpeqw, Pcmpeqd, Pcmpeqq];
const UNSIGNED_MINIMUM: [Sse; 3] = [Pminub, Pminuw, Pminud];
const SUBTRACT_TO_ZERO: [Sse; 2] = [Psubusb, Psubusw];

impl Simd<'_, '_> {
    /// `None` if it is better done one lane at a time.
    pub fn integer_operation(&mut self, op: Op, width: u32, args: &[Value]) -> Option<Value> {
        use {BinaryOp::*, Intrinsic::*};
        Some(match (op, args) {
            (Op::Binary(And), &[a, b]) => self.and(a, b),
            (Op::Binary(Or), &[a, b]) => self.or(a, b),
            (Op::Binary(Xor), &[a, b]) => self.xor(a, b),
            _ if !self.has(Features::SSE2) => return None,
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
        let compares = [by_width(&GREATER, width), by_width(&EQUAL, width)];
        let compare = self.inverted(mask).unwrap_or(mask);
        let is_compare = compares.into_iter().flatten().any(|sse| self.made_by(compare, sse).is_some());
        (is_compare && self.repeated_bits(width, one) == Some(1)).then_some(mask)
    }

    pub fn subtract(&mut self, width: u32, a: Value, b: Value) -> Value {
        self.binary(by_width(&[Psubb, Psubw, Psubd, Psubq], width).expect("every width subtracts"), a, b)
    }

    /// All ones in each negative lane.
    pub fn signs(&mut self, width: u32, a: Value) -> Value {
        if let Some(bits) = self.bits_of(a) {
            return self.constant_lanes(width, |index| (lane_bits(bits, width, index) >> (width - 1)).wrapping_neg());
        }
        let compared = self.compared_width(width);
        let (zero, tops) = (self.zero(), if compared < width { self.permute(a, [1, 1, 3, 3]) } else { a });
        self.greater(compared, zero, tops)
    }

    /// Lanes of 64 bits are compared by words before SSE4.2.
    fn compared_width(&self, width: u32) -> u32 {
        if self.supports(Pcmpgtq) { width } else { width.min(32) }
    }

    fn greater(&mut self, width: u32, a: Value, b: Value) -> Value {
        self.binary(by_width(&GREATER, width).expect("every width compares"), a, b)
    }

    fn equal(&mut self, width: u32, a: Value, b: Value) -> Value {
        if let Some(sse) = self.supported(&EQUAL, width) {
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
            (Ule, _) if let Some(minimum) = self.supported(&UNSIGNED_MINIMUM, width) => {
                let least = self.binary(minimum, a, b);
                self.equal(width, least, a)
            }
            (Ne | Sle | Ule, _) => {
                let inverse = self.compare(predicate.inverse(), width, a, b);
                self.not(inverse)
            }
            (Sgt, _) if self.is_zero(a) => self.signs(width, b),
            (Sgt | Ugt, _) => {
                // Flipping its top bit makes a signed compare unsigned; the low word of 64 bits always is.
                let compared = self.compared_width(width);
                let bias = if predicate == Ugt { sign_bit(width) } else { 0 }
                    | if compared < width { sign_bit(32) } else { 0 };
                let [a, b] = [a, b].map(|x| self.xor_repeated(width, x, bias));
                let greater = self.greater(compared, a, b);
                if compared == width {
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
        let table = match which {
            UMin => UNSIGNED_MINIMUM,
            UMax => [Pmaxub, Pmaxuw, Pmaxud],
            SMin => [Pminsb, Pminsw, Pminsd],
            _ => [Pmaxsb, Pmaxsw, Pmaxsd],
        };
        match (which, width) {
            _ if let Some(sse) = self.supported(&table, width) => self.binary(sse, a, b),
            (UMin | UMax, 16) => {
                let excess = self.binary(Psubusw, a, b);
                if which == UMin { self.subtract(16, a, excess) } else { self.add(16, excess, b) }
            }
            _ => {
                let predicate = if matches!(which, SMin | SMax) { IntPredicate::Sgt } else { IntPredicate::Ugt };
                let greater = self.compare(predicate, width, a, b);
                let [yes, no] = if matches!(which, SMax | UMax) { [a, b] } else { [b, a] };
                self.blend(width, greater, yes, no)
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
                self.blend(width, overflowed, limit, wrapped)
            }
        }
    }

    fn absolute(&mut self, width: u32, a: Value) -> Value {
        if let Some(sse) = self.supported(&[Pabsb, Pabsw, Pabsd], width) {
            return self.unary(sse, a);
        }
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
        if self.supports(Pshufb) {
            return self
                .shuffle(8, &std::array::from_fn::<_, 16, _>(|index| Some((a, index as u32 ^ (width / 8 - 1)))));
        }
        let halves = self.shuffle(16, &[0, 1, 2, 3, 4, 5, 6, 7].map(|index| Some((a, index ^ (width / 16 - 1)))));
        let (low, high) = (self.shift_right(16, halves, 8), self.shift_left(16, halves, 8));
        self.or(low, high)
    }

    /// Adds neighbouring fields, each time twice as wide.
    fn count_ones(&mut self, width: u32, a: Value) -> Value {
        let last = if width == 64 { 8 } else { width };
        let (a, done) = if self.supports(Pshufb) { (self.count_ones_of_bytes(a), 3) } else { (a, 0) };
        let counts = (done..last.ilog2()).map(|step| 1 << step).fold(a, |a, field| {
            let high = self.shift_right((2 * field).max(16), a, field);
            let [low, high] = [a, high].map(|x| self.and_repeated(64, x, u64::MAX / ((1 << field) + 1)));
            self.add(32, low, high)
        });
        let zero = self.zero();
        if width == 64 { self.binary(Psadbw, counts, zero) } else { counts }
    }

    /// Looks each four bits up in a table.
    fn count_ones_of_bytes(&mut self, a: Value) -> Value {
        let table = self.constant_lanes(8, |nibble| nibble.count_ones().into());
        let nibbles = [self.and_repeated(8, a, 15), self.shift_right(8, a, 4)];
        let [low, high] = nibbles.map(|nibbles| self.binary(Pshufb, table, nibbles));
        self.add(8, low, high)
    }
}
