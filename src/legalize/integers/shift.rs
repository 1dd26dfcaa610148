//! Shifts and rotates. Each word of the result is a funnel shift (`shld`, `shrd`) of two neighbours.
//!
//! A word shift takes its count modulo 32, as the processor does. The higher bits of the count pick the
//! neighbours: at compile time, with selects for two words, or by an address for more.

use smallvec::smallvec;

use super::WordSplitter;
use super::add::concat;
use crate::ir::BinaryOp::{self, *};
use crate::ir::{CastOp, IntPredicate, Intrinsic, Op, Type, Value};
use crate::legalize::WORD;
use crate::legalize::runtime::temporary;
use crate::legalize::split::Values;

impl WordSplitter<'_, '_, '_> {
    pub fn shift(&mut self, op: BinaryOp, words: &[Value], count: Value) -> Values {
        if let Some(count) = self.f.bits_of(count) {
            let (whole, bits) = ((count as usize / 32).min(words.len()), self.i32(count as i32 & 31));
            let kept = if op == Shl { &words[..words.len() - whole] } else { &words[whole..] };
            let shifted = self.shift_bits(op, kept, bits);
            return self.refill(op, &shifted, words);
        }
        if self.upper_bound(count) < 32 {
            return self.shift_bits(op, words, count);
        }
        if words.len() > 2 {
            return self.shift_through_memory(op, words, count);
        }
        let count = self.unmasked(count);
        let near = self.shift_bits(op, words, count);
        let far = self.refill(op, if op == Shl { &near[..1] } else { &near[1..] }, words);
        let is_far = self.has_bit_five(count);
        near.into_iter().zip(far).map(|(near, far)| self.select(is_far, far, near)).collect()
    }

    /// Shifts by `count` modulo 32.
    pub fn shift_bits(&mut self, op: BinaryOp, words: &[Value], count: Value) -> Values {
        let word = |index: usize| match op {
            Shl if index > 0 => self.funnel(Intrinsic::Fshl, words[index], words[index - 1], count),
            LShr | AShr if index + 1 < words.len() => {
                self.funnel(Intrinsic::Fshr, words[index + 1], words[index], count)
            }
            _ => self.binary(op, words[index], count),
        };
        (0..words.len()).map(word).collect()
    }

    /// Adds the whole words that shifting `original` brings in.
    fn refill(&mut self, op: BinaryOp, kept: &[Value], original: &[Value]) -> Values {
        let fill = if op == AShr { self.sign_of(original[original.len() - 1]) } else { self.i32(0) };
        let fill: Values = smallvec![fill; original.len() - kept.len()];
        if op == Shl { concat(&fill, kept) } else { concat(kept, &fill) }
    }

    fn funnel(&mut self, direction: Intrinsic, high: Value, low: Value, count: Value) -> Value {
        let left = direction == Intrinsic::Fshl;
        let (op, opposite, own, other) = if left { (Shl, LShr, high, low) } else { (LShr, Shl, low, high) };
        match self.f.bits_of(count) {
            Some(0) => own,
            _ if self.is_zero(other) => self.binary(op, own, count),
            _ if !left && self.is_sign_of(high, low) => self.binary(AShr, low, count),
            Some(count) if self.is_zero(own) => self.binary_imm(opposite, other, 32 - count),
            _ => self.intrinsic(direction, &[high, low, count]),
        }
    }

    /// `llvm.fshl.i64` and `llvm.fshr.i64`: three of the four words take part.
    pub fn funnel_pair(&mut self, direction: Intrinsic, args: &[Value]) -> Values {
        let (words, count) = (self.flatten(&[args[1], args[0]]), self.parts(args[2])[0]);
        let (near, far) = if direction == Intrinsic::Fshl { (1, 0) } else { (0, 1) };
        let (is_far, count) = match self.f.bits_of(count) {
            Some(count) => (self.constant(Type::I1, count >> 5), self.i32(count as i32 & 31)),
            None => {
                let count = self.unmasked(count);
                (self.has_bit_five(count), count)
            }
        };
        let low = self.select(is_far, words[far], words[near]);
        let middle = self.select(is_far, words[far + 1], words[near + 1]);
        let high = if args[0] == args[1] { low } else { self.select(is_far, words[far + 2], words[near + 2]) };
        smallvec![self.funnel(direction, middle, low, count), self.funnel(direction, high, middle, count)]
    }

    fn shift_through_memory(&mut self, op: BinaryOp, words: &[Value], count: Value) -> Values {
        let length = words.len() as u32;
        // A count beyond the width gives poison, but must not read outside the buffer.
        let (whole, limit) = (self.binary_imm(LShr, count, 5), self.i32(length as i32));
        let whole = if length.is_power_of_two() {
            self.binary_imm(And, whole, (length - 1).into())
        } else {
            let in_range = self.condition(IntPredicate::Ult, &[whole], &[limit]);
            self.select(in_range, whole, limit)
        };
        let fill = self.refill(op, &[], words);
        let buffer = self.spill(&if op == Shl { concat(&fill, words) } else { concat(words, &fill) });
        let first = if op == Shl { self.binary(Sub, limit, whole) } else { whole };
        let window = self.word_address(buffer, first);
        let moved: Values = (0..length).map(|index| self.load(Type::I32, window, 4 * index, WORD)).collect();
        self.shift_bits(op, &moved, count)
    }

    /// Stores words in a new stack slot.
    pub fn spill(&mut self, words: &[Value]) -> Value {
        let buffer = temporary(self, 4 * words.len() as u32, WORD.align);
        for (index, &word) in words.iter().enumerate() {
            self.store(word, buffer, 4 * index as u32, WORD);
        }
        buffer
    }

    pub fn word_address(&mut self, buffer: Value, index: Value) -> Value {
        self.emit(Op::Gep { scale: 4, offset: 0 }, Type::PTR, &[buffer, index])
    }

    fn has_bit_five(&mut self, count: Value) -> Value {
        let (bit, zero) = (self.binary_imm(And, count, 32), self.i32(0));
        self.condition(IntPredicate::Ne, &[bit], &[zero])
    }

    /// Looks through a mask that keeps the six bits which a two-word shift reads.
    fn unmasked(&self, count: Value) -> Value {
        match (self.f.op(count), self.f.args(count)) {
            (Op::Binary(And), &[inner, mask])
                if self.f.bits_of(mask) == Some(63) && self.f.bits_of(inner).is_none() =>
            {
                inner
            }
            _ => count,
        }
    }

    fn upper_bound(&self, count: Value) -> u64 {
        let count = if self.f.op(count) == Op::Cast(CastOp::ZExt) { self.f.args(count)[0] } else { count };
        let mask = if self.f.op(count) == Op::Binary(And) { self.f.bits_of(self.f.args(count)[1]) } else { None };
        mask.unwrap_or(self.f.ty(count).mask())
    }
}
