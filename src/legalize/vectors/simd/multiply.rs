//! Multiplication of integer lanes, and division by a constant.

use super::{Simd, sign_bit};
use crate::ir::Sse::*;
use crate::ir::{BinaryOp, Value};

impl Simd<'_, '_> {
    pub(super) fn multiply(&mut self, width: u32, a: Value, b: Value) -> Value {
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
            32 if self.supports(Pmulld) => self.binary(Pmulld, a, b),
            32 => self.multiply_doublewords(a, b, 0),
            _ if let (Some(a), Some(b), true) = (self.signed_words(a), self.signed_words(b), self.supports(Pmuldq)) => {
                self.binary(Pmuldq, a, b)
            }
            _ => {
                let mut crossed = self.zero();
                for (x, y) in [(a, b), (b, a)] {
                    if !self.fits(64, x, 32) {
                        let high = self.shift_right(64, x, 32);
                        let product = self.multiply_low_words(high, y);
                        crossed = self.add(64, crossed, product);
                    }
                }
                let (low, high) = (self.multiply_low_words(a, b), self.shift_left(64, crossed, 32));
                self.add(64, low, high)
            }
        }
    }

    /// `pmuludq`, which reads only the low word of each 64-bit lane.
    fn multiply_low_words(&mut self, a: Value, b: Value) -> Value {
        const LOW_WORDS: u128 = (u32::MAX as u128) << 64 | u32::MAX as u128;
        let low_words = |register| self.bits_of(register).map(|bits| bits & LOW_WORDS);
        let unmasked = |x| self.made_by(x, Pand).filter(|&[_, mask]| low_words(mask) == Some(LOW_WORDS));
        let [a, b] = [a, b].map(|x| unmasked(x).map_or(x, |[whole, _]| whole));
        if [a, b].map(low_words).contains(&Some(0)) { self.zero() } else { self.binary(Pmuludq, a, b) }
    }

    /// The low (0) or high (1) word of each unsigned product.
    fn multiply_doublewords(&mut self, a: Value, b: Value, word: u32) -> Value {
        let [a_odd, b_odd] = [a, b].map(|x| self.shuffle(32, &[Some((x, 1)), None, Some((x, 3))]));
        let (even, odd) = (self.binary(Pmuludq, a, b), self.binary(Pmuludq, a_odd, b_odd));
        self.shuffle(32, &[(even, word), (odd, word), (even, word + 2), (odd, word + 2)].map(Some))
    }

    /// Division by one constant, as a multiplication (Granlund and Montgomery, 1994).
    pub(super) fn divide(&mut self, op: BinaryOp, width: u32, a: Value, b: Value) -> Option<Value> {
        let signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
        let divisor = self.repeated_bits(width, b).filter(|divisor| (2..sign_bit(width)).contains(divisor))?;
        if !divisor.is_power_of_two() && width == 64 {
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
        if width == 8 {
            let factor = self.repeated(16, (1u64 << 16).div_ceil(divisor));
            let (even, odd) = (self.and_repeated(16, a, 0xff), self.shift_right(16, a, 8));
            let [even, odd] = [even, odd].map(|bytes| self.binary(Pmulhuw, bytes, factor));
            let odd = self.shift_left(16, odd, 8);
            return self.or(even, odd);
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
