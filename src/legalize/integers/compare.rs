//! Compares and overflow tests. Each gives one instruction, which folds into its consumers as a whole.

use super::WordSplitter;
use super::add::concat;
use crate::ir::BinaryOp::*;
use crate::ir::IntPredicate::{self, *};
use crate::ir::{Checked, Op, Type, Value};
use crate::legalize::split::Values;

impl WordSplitter<'_, '_, '_> {
    pub fn compare_values(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        let (predicate, a, b) =
            if self.f.op(a).is_constant() { (predicate.swapped(), b, a) } else { (predicate, a, b) };
        let [a, b] = [a, b].map(|value| self.extended(value, predicate.is_signed()));
        self.compare(predicate, &a, &b)
    }

    /// Leaves out the words that cannot change the outcome.
    pub fn compare(&mut self, mut predicate: IntPredicate, a: &[Value], b: &[Value]) -> Value {
        let (mut a, mut b) = (Values::from_slice(a), Values::from_slice(b));
        for index in (0..a.len()).rev() {
            let on_top = index + 1 == a.len();
            let signs = index > 0 && self.is_sign_of(a[index], a[index - 1]) && self.is_sign_of(b[index], b[index - 1]);
            let same = a[index] == b[index] || self.f.bits_of(a[index]).is_some_and(|bits| self.holds(b[index], bits));
            if a.len() > 1 && (signs && on_top || same && (on_top || predicate.is_equality())) {
                // Sign extension keeps both orders; below equal words, the rest is unsigned.
                predicate = if signs { predicate } else { predicate.unsigned() };
                a.remove(index);
                b.remove(index);
            }
        }
        // Nothing is below a low word of zeros, or above one of ones. So `x < 0` reads only the top word.
        let neutral = match predicate.unsigned() {
            Ult | Uge => Some(0),
            Ule | Ugt => Some(u32::MAX.into()),
            _ => None,
        };
        let is_neutral = |&&word: &&Value| neutral.is_some_and(|bits| self.holds(word, bits));
        let start = b[..b.len() - 1].iter().take_while(is_neutral).count();
        match (&a[start..], &b[start..]) {
            (&[a], &[b]) => self.icmp(predicate, a, b),
            (a, b) => self.emit(Op::CompareWords(predicate), Type::I1, &concat(a, b)),
        }
    }

    /// A compare for a branch or select of this pass's own.
    pub fn condition(&mut self, predicate: IntPredicate, a: &[Value], b: &[Value]) -> Value {
        let condition = self.compare(predicate, a, b);
        self.folded(condition)
    }

    fn holds(&self, word: Value, bits: u64) -> bool {
        self.f.bits_of(word) == Some(bits)
    }

    pub fn overflows(&mut self, checked: Checked, a: Value, b: Value) -> Value {
        let (bits, signed, op) = (self.f.ty(a).bits(), checked.is_signed(), checked.operation());
        let [a, b] = [a, b].map(|value| self.extended(value, signed));
        let exact = match op {
            Mul => self.full_product(&a, &b, signed),
            _ if bits.is_multiple_of(32) => return self.emit(Op::OverflowsWords(checked), Type::I1, &concat(&a, &b)),
            _ => self.add_or_subtract(op, &a, &b),
        };
        let kept = self.extended_from(exact[..a.len()].into(), bits, signed);
        let kept = self.widened(&kept, exact.len(), signed);
        self.compare(Ne, &exact, &kept)
    }
}
