//! Addition and subtraction, as one carry chain over the words that need it.

use smallvec::{SmallVec, smallvec};

use super::WordSplitter;
use crate::ir::BinaryOp::{self, *};
use crate::ir::{Op, Type, Value};
use crate::legalize::split::Values;

impl WordSplitter<'_, '_, '_> {
    pub fn add_or_subtract(&mut self, op: BinaryOp, a: &[Value], b: &[Value]) -> Values {
        // No carry comes out of a word that adds zero.
        let is_idle = |index: &usize| self.is_zero(b[*index]) || op == Add && self.is_zero(a[*index]);
        let start = (0..a.len()).take_while(is_idle).count();
        // One word above both numbers takes the last carry, and the rest only extend it.
        let end = a.len().min(self.significant(a).max(self.significant(b)) + 1).max(start);
        let mut words: Values = (0..start).map(|index| self.binary(op, a[index], b[index])).collect();
        match (&a[start..end], &b[start..end]) {
            ([], []) => {}
            (&[a], &[b]) => words.push(self.binary(op, a, b)),
            (a, b) => {
                let constant_first = op == Add && a.iter().all(|&word| self.f.bits_of(word).is_some());
                let operands = if constant_first { concat(b, a) } else { concat(a, b) };
                let types: SmallVec<[Type; 4]> = smallvec![Type::I32; a.len()];
                words.extend(self.emit_many(if op == Add { Op::AddWords } else { Op::SubWords }, &types, &operands));
            }
        }
        self.widened(&words, a.len(), op == Sub)
    }

    /// `words` if `sign` is zero, and their negative if it is all ones.
    pub fn negate_if(&mut self, sign: Value, words: &[Value]) -> Values {
        let flipped: Values = words.iter().map(|&word| self.binary(Xor, word, sign)).collect();
        let signs: Values = smallvec![sign; words.len()];
        self.add_or_subtract(Sub, &flipped, &signs)
    }
}

pub fn concat(low: &[Value], high: &[Value]) -> Values {
    low.iter().chain(high).copied().collect()
}
