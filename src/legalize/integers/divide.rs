//! Division and remainder. A divisor of one word takes a chain of `div`s, and other i64 divisions call
//! libgcc. That has nothing wider, so those are long divisions in line.

use smallvec::smallvec;

use super::WordSplitter;
use super::add::concat;
use crate::config::Optimizations;
use crate::ir::BinaryOp::{self, *};
use crate::ir::IntPredicate::*;
use crate::ir::{CallFlags, Edge, FunctionFlags, Intrinsic, Op, Type, Value};
use crate::legalize::runtime;
use crate::legalize::split::Values;

impl WordSplitter<'_, '_, '_> {
    pub fn divide(&mut self, op: BinaryOp, a: &[Value], b: &[Value]) -> Values {
        if a.len() == 2 && !self.is_zero(b[1]) {
            return self.divide_pair(op, a, b);
        }
        if let UDiv | URem = op {
            return self.divide_unsigned(op, a, b);
        }
        let [a_sign, b_sign] = [a, b].map(|words| self.sign_of(words[words.len() - 1]));
        let (a, b) = (self.negate_if(a_sign, a), self.negate_if(b_sign, b));
        let magnitude = self.divide_unsigned(if op == SDiv { UDiv } else { URem }, &a, &b);
        let sign = if op == SDiv { self.binary(Xor, a_sign, b_sign) } else { a_sign };
        self.negate_if(sign, &magnitude)
    }

    fn divide_unsigned(&mut self, op: BinaryOp, a: &[Value], b: &[Value]) -> Values {
        if let Some(exponent) = self.exact_log2(b) {
            if op == UDiv {
                let count = self.i32(exponent as i32);
                return self.shift(LShr, a, count);
            }
            let kept = self.extended_from(a[..=exponent as usize / 32].into(), exponent, false);
            return self.widened(&kept[..exponent.div_ceil(32) as usize], a.len(), false);
        }
        if self.significant(b) > 1 {
            return self.long_division(op, a, b);
        }
        let (mut quotient, mut rest) = (Values::from_slice(a), self.i32(0));
        for word in quotient[..self.significant(a)].iter_mut().rev() {
            [*word, rest] = self.emit_pair(Op::DivWide, &[*word, rest, b[0]]);
        }
        if op == UDiv { quotient } else { self.widened(&[rest], a.len(), false) }
    }

    fn divide_pair(&mut self, op: BinaryOp, a: &[Value], b: &[Value]) -> Values {
        let for_size = self.f.attrs.flags.contains(FunctionFlags::OPT_SIZE);
        if !self.cx.config.optimizes(Optimizations::SHORT_DIVISION) || for_size || self.f.bits_of(b[1]).is_some() {
            return self.call_libgcc(op, a, b);
        }
        // One `div` will do if the divisor and the quotient are single words, and nothing is negative.
        let zero = self.i32(0);
        let (is_short, high) = match op {
            UDiv | URem => (self.condition(Ult, &[a[1], b[1]], &[b[0], zero]), a[1]),
            _ => (self.condition(Eq, &[a[1], b[1]], &[zero, zero]), zero),
        };
        let (short, long, done) = (self.new_block(&[]), self.new_block(&[]), self.new_block(&[Type::I32; 2]));
        let [to_short, to_long] =
            [(short, 3), (long, 1)].map(|(block, weight)| Edge { weight, ..self.edge(block, &[]) });
        self.branch(is_short, to_short, to_long);

        self.switch_to(short);
        let [quotient, rest] = self.emit_pair(Op::DivWide, &[a[0], high, b[0]]);
        let edge = self.edge(done, &[if let UDiv | SDiv = op { quotient } else { rest }, zero]);
        self.jump(edge);

        self.switch_to(long);
        let result = self.call_libgcc(op, a, b);
        let edge = self.edge(done, &result);
        self.jump(edge);

        self.switch_to(done);
        Values::from_slice(self.f.params(done))
    }

    fn call_libgcc(&mut self, op: BinaryOp, a: &[Value], b: &[Value]) -> Values {
        let name = match op {
            UDiv => "__udivdi3",
            URem => "__umoddi3",
            SDiv => "__divdi3",
            _ => "__moddi3",
        };
        let (module, args) = (self.cx.module, [self.join(a), self.join(b)]);
        let call = runtime::unplaced_call(self, module, name, Type::I64, &args, CallFlags::empty());
        self.split(call);
        self.parts(call)
    }

    /// Knuth's algorithm D, with the divisor shifted all the way up. The dividend would move as far, so
    /// that after the first digit only zeros are brought down: one for each empty word of the divisor.
    fn long_division(&mut self, op: BinaryOp, a: &[Value], b: &[Value]) -> Values {
        let (length, zero) = (a.len(), self.i32(0));
        let scale = self.leading_zeros(b);
        let divisor = self.shift(Shl, b, scale);
        let divisor = concat(&divisor, &[zero]);
        // The state is the remainder with the next digit below it, the quotient, and the digits to go.
        let mut start = self.shift_bits(Shl, &concat(a, &[zero]), scale);
        start.resize(if op == UDiv { 2 * length + 1 } else { length + 1 }, zero);
        start.push(self.binary_imm(LShr, scale, 5));
        let end = self.repeat(&start, |s, state| {
            let (window, quotient, left) =
                (&state[..=length], &state[length + 1..state.len() - 1], state[state.len() - 1]);
            let (rest, digit) = s.divide_window(window, &divisor);
            let mut next = concat(&[zero], &rest);
            next.extend(concat(&[digit], quotient).into_iter().take(quotient.len()));
            next.push(s.binary_imm(Sub, left, 1));
            (next, s.condition(Ne, &[left], &[zero]))
        });
        if op == UDiv { end[length + 1..=2 * length].into() } else { self.shift(LShr, &end[1..=length], scale) }
    }

    /// The remainder and the one-word quotient. Both operands have a word more than the remainder.
    fn divide_window(&mut self, window: &[Value], divisor: &[Value]) -> (Values, Value) {
        let (top, zero, ones) = (window.len() - 1, self.i32(0), self.i32(-1));
        // The top words give an estimate that is at most two too high. Clamping them keeps it to one word.
        let below_divisor = self.binary_imm(Sub, divisor[top - 1], 1);
        let fits = self.condition(Ult, &[window[top]], &[divisor[top - 1]]);
        let (low, high) = (self.select(fits, window[top - 1], ones), self.select(fits, window[top], below_divisor));
        let [estimate, _] = self.emit_pair(Op::DivWide, &[low, high, divisor[top - 1]]);
        let factor = self.widened(&[estimate], window.len(), false);
        let product = self.multiply(divisor, &factor);
        let mut start = self.add_or_subtract(Sub, window, &product);
        start.push(estimate);
        let end = self.repeat(&start, |s, state| {
            let sign = s.sign_of(state[top]);
            let correction: Values = divisor.iter().map(|&word| s.binary(And, word, sign)).collect();
            let mut next = s.add_or_subtract(Add, &state[..=top], &correction);
            next.push(s.binary(Add, state[top + 1], sign));
            let again = s.condition(Slt, &[next[top]], &[zero]);
            (next, again)
        });
        (end[..top].into(), end[top + 1])
    }

    /// Of a number that is not zero.
    fn leading_zeros(&mut self, words: &[Value]) -> Value {
        let (zero, zero_is_poison) = (self.i32(0), self.constant(Type::I1, 1));
        let mut found: Values = smallvec![words[0], self.i32(32 * (words.len() as i32 - 1))];
        for (index, &word) in words[..self.significant(words)].iter().enumerate().skip(1) {
            let above = self.i32(32 * (words.len() - 1 - index) as i32);
            let is_set = self.condition(Ne, &[word], &[zero]);
            found = smallvec![self.select(is_set, word, found[0]), self.select(is_set, above, found[1])];
        }
        let within = self.intrinsic(Intrinsic::Ctlz, &[found[0], zero_is_poison]);
        self.binary(Add, within, found[1])
    }
}
