//! Multiplication, column by column. Known zeros take no part, so `zext * zext` is one `mul`.

use smallvec::{SmallVec, smallvec};

use super::WordSplitter;
use super::add::concat;
use crate::ir::BinaryOp::*;
use crate::ir::{IntPredicate, Op, Type, Value};
use crate::legalize::WORD;
use crate::legalize::split::Values;

/// With more word products than this in each column, a loop keeps the code linear in the width.
const UNROLLED_WORDS: usize = 8;

impl WordSplitter<'_, '_, '_> {
    /// The low half of the product.
    pub fn multiply(&mut self, a: &[Value], b: &[Value]) -> Values {
        if let Some(exponent) = self.exact_log2(b) {
            let count = self.i32(exponent as i32);
            return self.shift(Shl, a, count);
        }
        if self.significant(a).min(self.significant(b)) > UNROLLED_WORDS {
            return self.multiply_in_loop(a, b);
        }
        let is_signed_word = |words: &[Value]| words.windows(2).all(|pair| self.is_sign_of(pair[1], pair[0]));
        if is_signed_word(a) && is_signed_word(b) {
            let product = self.emit_pair(Op::MulWide { signed: true }, &[a[0], b[0]]);
            return self.widened(&product, a.len(), true);
        }
        let (zero, b_length) = (self.i32(0), self.significant(b));
        // The sum of one column and the carries into it always fits three words.
        let mut sum = [zero; 3];
        let mut words = Values::new();
        for column in 0..a.len() {
            let needed = (a.len() - column).min(3);
            for index in 0..b_length.min(column + 1) {
                let (x, y) = (a[column - index], b[index]);
                let [low, high] = match self.decided(Mul, x, y).filter(|_| self.f.bits_of(y).is_none_or(|y| y <= 1)) {
                    Some(trivial) => [trivial, zero],
                    None if needed == 1 && self.f.int_of(y) == Some(-1) => {
                        sum[0] = self.binary(Sub, sum[0], x);
                        continue;
                    }
                    None if needed == 1 || self.is_zero(x) => [self.binary(Mul, x, y), zero],
                    None => self.emit_pair(Op::MulWide { signed: false }, &[x, y]),
                };
                // The high word of a product is at most 2^32 - 2, so adding one word cannot carry out of it.
                let needed = if self.significant(&sum) <= 1 { needed.min(2) } else { needed };
                let total = self.add_or_subtract(Add, &sum[..needed], &[low, high, zero][..needed]);
                sum[..needed].copy_from_slice(&total);
            }
            words.push(sum[0]);
            sum = [sum[1], sum[2], zero];
        }
        words
    }

    /// The whole product, in twice as many words.
    pub fn full_product(&mut self, a: &[Value], b: &[Value], signed: bool) -> Values {
        let [wide_a, wide_b] = [a, b].map(|words| self.widened(words, 2 * words.len(), false));
        let mut product = self.multiply(&wide_a, &wide_b);
        if signed {
            // Read as unsigned, a negative factor adds the other one to the high half.
            for (factor, other) in [(a, b), (b, a)] {
                let sign = self.sign_of(factor[a.len() - 1]);
                let excess: Values = other.iter().map(|&word| self.binary(And, word, sign)).collect();
                let high = self.add_or_subtract(Sub, &product[a.len()..], &excess);
                product[a.len()..].copy_from_slice(&high);
            }
        }
        product
    }

    /// Horner's rule over the words of `b`, from the top.
    fn multiply_in_loop(&mut self, a: &[Value], b: &[Value]) -> Values {
        let (buffer, zero, length) = (self.spill(b), self.i32(0), self.significant(b));
        let mut start: Values = smallvec![zero; a.len()];
        start.push(self.i32(length as i32 - 1));
        let mut end = self.repeat(&start, |s, state| {
            let (sum, index) = (&state[..a.len()], state[a.len()]);
            let address = s.word_address(buffer, index);
            let digit = s.load(Type::I32, address, 0, WORD);
            let digit = s.widened(&[digit], a.len(), false);
            let row = s.multiply(a, &digit);
            let mut next = s.add_or_subtract(Add, &concat(&[zero], &sum[..a.len() - 1]), &row);
            next.push(s.binary_imm(Sub, index, 1));
            (next, s.condition(IntPredicate::Ne, &[index], &[zero]))
        });
        end.pop();
        end
    }

    /// A loop over some words. `body` gives their next values and whether to go round again.
    pub fn repeat(&mut self, start: &[Value], body: impl FnOnce(&mut Self, &[Value]) -> (Values, Value)) -> Values {
        let types: SmallVec<[Type; 16]> = smallvec![Type::I32; start.len()];
        let (header, exit) = (self.new_block(&types), self.new_block(&[]));
        let enter = self.edge(header, start);
        self.jump(enter);
        self.switch_to(header);
        let state = Values::from_slice(self.f.params(header));
        let (next, again) = body(self, &state);
        let (back, out) = (self.edge(header, &next), self.edge(exit, &[]));
        self.branch(again, back, out);
        self.switch_to(exit);
        next
    }

    /// The exponent of a constant power of two.
    pub fn exact_log2(&self, words: &[Value]) -> Option<u32> {
        let (top, below) = words[..self.significant(words)].split_last()?;
        let top = self.f.bits_of(*top).filter(|top| top.is_power_of_two() && self.significant(below) == 0)?;
        Some(32 * below.len() as u32 + top.ilog2())
    }
}
