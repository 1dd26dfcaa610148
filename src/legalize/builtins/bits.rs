//! Counting, reversing and rotating bits, at any width, in terms of the same operations on words.

use super::Expander;
use crate::ir::BinaryOp::*;
use crate::ir::Intrinsic::{self, *};
use crate::ir::{IntPredicate, Type, Value};
use crate::legalize::split::Values;
use crate::target::Features;

impl Expander<'_, '_> {
    pub fn expand_bits(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Option<Value> {
        Some(match (intrinsic, ty) {
            (Ctlz | Cttz | Bswap | Fshl | Fshr, Type::I32) | (Fshl | Fshr, Type::I64) => return None,
            (Fshl | Fshr, Type::I8 | Type::I16) if args[0] == args[1] => return None,
            (Fshl | Fshr, _) => self.funnel_shift(intrinsic, args),
            (Bswap, Type::I16) => {
                let count = self.constant(ty, 8);
                self.intrinsic(Fshl, &[args[0], args[0], count])
            }
            (Bswap | BitReverse, _) => self.reverse(intrinsic, args[0]),
            (Ctlz | Cttz, _) => self.count_zeros(intrinsic, args[0], self.f.bits_of(args[1]) == Some(1)),
            (Pext, _) => self.extract_bits(args[0], args[1]),
            (Pdep, _) => self.deposit_bits(args[0], args[1]),
            (Ctpop, _) => {
                let mut total = self.i32(0);
                for word in self.words(args[0]) {
                    let count = self.count_ones(word);
                    total = self.binary(Add, total, count);
                }
                let total = self.resize(total, ty, false);
                *self.popcount = Some([total, args[0]]);
                total
            }
            _ => return None,
        })
    }

    /// The words of an integer, lowest first, with zeros above its width.
    fn words(&mut self, value: Value) -> Values {
        let count = self.f.ty(value).bits().div_ceil(32);
        let word = |index| {
            let lowered = self.shift(LShr, value, 32 * index);
            self.resize(lowered, Type::I32, false)
        };
        (0..count).map(word).collect()
    }

    fn count_zeros(&mut self, end: Intrinsic, value: Value, zero_is_poison: bool) -> Value {
        let ty = self.f.ty(value);
        let (mut words, padding) = (self.words(value), ty.bits().wrapping_neg() % 32);
        if end == Ctlz {
            words.reverse();
        } else if let Some(top) = words.last_mut().filter(|_| padding > 0 && !zero_is_poison) {
            // A bit just above the width stops the count there.
            *top = self.binary_imm(Or, *top, 1 << (32 - padding));
        }
        let mut count = None;
        for (passed, &word) in words.iter().enumerate().rev() {
            let never_zero = zero_is_poison || count.is_some() || end == Cttz && padding > 0;
            let never_zero = self.constant(Type::I1, never_zero.into());
            let within = self.intrinsic(end, &[word, never_zero]);
            let here = self.binary_imm(Add, within, 32 * passed as u64);
            count = Some(count.map_or(here, |further| {
                let is_set = self.icmp_imm(IntPredicate::Ne, word, 0);
                self.select(is_set, here, further)
            }));
        }
        let count = count.expect("an integer has a word");
        let count = self.binary_imm(Sub, count, if end == Ctlz { padding.into() } else { 0 });
        self.resize(count, ty, false)
    }

    /// LLVM spells the tests for a power of two as compares of `ctpop`, which they do not need.
    pub fn test_single_bit(&mut self, predicate: IntPredicate, count: Value, bound: Value) -> Option<Value> {
        use IntPredicate::*;
        let [_, x] = self.popcount.filter(|&[latest, _]| latest == count)?;
        let ((Ult, 2) | (Ugt | Eq | Ne, 1)) = (predicate, self.f.bits_of(bound)?) else { return None };
        let below = self.binary_imm(Sub, x, 1);
        if predicate.is_equality() {
            let through_lowest = self.binary(Xor, x, below);
            return Some(self.icmp(if predicate == Eq { Ugt } else { Ule }, through_lowest, below));
        }
        let others = self.binary(And, x, below);
        Some(self.icmp_imm(if predicate == Ult { Eq } else { Ne }, others, 0))
    }

    /// Sums neighbouring fields of one, two and four bits; a multiplication then sums the bytes.
    fn count_ones(&mut self, word: Value) -> Value {
        if self.cx.has(Features::POPCNT) {
            return self.intrinsic(Ctpop, &[word]);
        }
        let odd = self.field(word, 1, 0x5555_5555);
        let pairs = self.binary(Sub, word, odd);
        let (low, high) = (self.field(pairs, 0, 0x3333_3333), self.field(pairs, 2, 0x3333_3333));
        let nibbles = self.binary(Add, low, high);
        let high = self.shift(LShr, nibbles, 4);
        let bytes = self.binary(Add, nibbles, high);
        let bytes = self.field(bytes, 0, 0x0f0f_0f0f);
        let total = self.binary_imm(Mul, bytes, 0x0101_0101);
        self.shift(LShr, total, 24)
    }

    fn field(&mut self, word: Value, shift: u32, mask: u64) -> Value {
        let lowered = self.shift(LShr, word, shift);
        self.binary_imm(And, lowered, mask)
    }

    fn reverse(&mut self, intrinsic: Intrinsic, value: Value) -> Value {
        let (ty, words) = (self.f.ty(value), self.words(value));
        let whole = Type::int(32 * words.len() as u32);
        let mut result = self.constant(whole, 0);
        for word in words {
            let mut word = self.intrinsic(Bswap, &[word]);
            if intrinsic == BitReverse {
                for (width, mask) in [(4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)] {
                    let (low, high) = (self.field(word, 0, mask), self.field(word, width, mask));
                    let low = self.shift(Shl, low, width);
                    word = self.binary(Or, low, high);
                }
            }
            let (earlier, word) = (self.shift(Shl, result, 32), self.resize(word, whole, false));
            result = self.binary(Or, earlier, word);
        }
        let result = self.shift(LShr, result, whole.bits() - ty.bits());
        self.resize(result, ty, false)
    }

    /// The operand that moves against the direction goes in two steps, so that no count is the full width.
    fn funnel_shift(&mut self, direction: Intrinsic, args: &[Value]) -> Value {
        let ty = self.f.ty(args[0]);
        let (along, against, own, other) =
            if direction == Fshl { (Shl, LShr, args[0], args[1]) } else { (LShr, Shl, args[1], args[0]) };
        let (width, last) = (u64::from(ty.bits()), self.constant(ty, (ty.bits() - 1).into()));
        let count = match self.f.bits_of(args[2]) {
            _ if ty == Type::I1 => return own,
            Some(count) => self.constant(ty, count % width),
            None if width.is_power_of_two() => self.binary(And, args[2], last),
            None => self.binary_imm(URem, args[2], width),
        };
        let (own, rest) = (self.binary(along, own, count), self.binary(Sub, last, count));
        let other = self.shift(against, other, 1);
        let other = self.binary(against, other, rest);
        self.binary(Or, own, other)
    }
}
