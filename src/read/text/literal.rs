//! Integer and floating-point literals.

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};
use smallvec::{SmallVec, smallvec};

use super::Parser;
use super::lexer::{Lexer, shown};
use crate::ir::{Bits, Fault, Op, Result, Type, Value, limits};
use crate::print;

impl Parser<'_, '_> {
    #[inline(always)]
    pub(super) fn number_literal(&mut self, ty: Type) -> Result<Value> {
        let negative = self.text.peek() == b'-';
        if ty.is_int()
            && ty.bits() <= 64
            && let Some((magnitude, len)) = self.text.digits_at(negative.into())
        {
            self.text.advance(len);
            let bits = if negative { magnitude.wrapping_neg() } else { magnitude };
            return Ok(self.b.leaf(Op::Const(Bits::new(bits & ty.mask())), ty));
        }
        self.rare_literal(ty)
    }

    fn rare_literal(&mut self, ty: Type) -> Result<Value> {
        let before = self.text;
        let rest = self.text.rest();
        let len = rest.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte)).count();
        if len > limits::LITERAL_DIGITS {
            return Err(before.fault(format!("this number is over the limit of {} digits", limits::LITERAL_DIGITS)));
        }
        self.text.advance(len);
        let literal = str::from_utf8(&rest[..len]).unwrap_or_default();
        let words = if ty.is_int() {
            integer_words(literal, ty.bits())
        } else {
            float_bits(literal, ty).map(|bits| (0..4).map(|word| (bits >> (32 * word)) as u32).collect())
        };
        match words {
            Some(words) => Ok(self.b.f.wide_constant(ty, &words)),
            None => Err(self.wrong_literal(before, literal, ty)),
        }
    }

    #[cold]
    fn wrong_literal(&self, at: Lexer, literal: &str, ty: Type) -> Fault {
        let advice = match literal.parse::<f64>() {
            Ok(_) if ty.is_float() && !literal.contains('.') => "; it needs a decimal point".to_owned(),
            Ok(near) if ty == Type::F32 => format!("; the nearest is 0x{:016X}", f64::from(near as f32).to_bits()),
            Ok(0.0) if ty == Type::PTR => "; write 'null'".to_owned(),
            _ => String::new(),
        };
        let (literal, ty) = (shown(literal.as_bytes()), print::type_name(self.types, ty));
        at.fault(format!("'{literal}' is not a constant of type {ty}{advice}"))
    }
}

/// As in LLVM, a number that does not fit is truncated.
fn integer_words(literal: &str, bits: u32) -> Option<SmallVec<[u32; 4]>> {
    let hex = literal.strip_prefix("u0x").or(literal.strip_prefix("s0x"));
    let (digits, radix) = hex.map_or((literal.strip_prefix('-').unwrap_or(literal), 10), |digits| (digits, 16));
    let mut words: SmallVec<[u32; 4]> = smallvec![0u32; bits.div_ceil(32) as usize];
    for digit in digits.chars() {
        let mut carry = digit.to_digit(radix)?;
        for word in &mut words {
            (*word, carry) = word.carrying_mul(radix, carry);
        }
    }
    if literal.starts_with('-') {
        let mut borrow = false;
        for word in &mut words {
            (*word, borrow) = 0u32.borrowing_sub(*word, borrow);
        }
    } else if literal.starts_with('s')
        && let Some(top) = words.iter().rposition(|&word| word != 0)
    {
        // The highest bit that is set is the sign.
        words[top] |= u32::MAX << words[top].ilog2();
        words[top + 1..].fill(u32::MAX);
    }
    (!digits.is_empty()).then_some(words)
}

fn float_bits(literal: &str, ty: Type) -> Option<u128> {
    let Some(hex) = literal.strip_prefix("0x") else {
        return narrow(literal.parse::<f64>().ok().filter(|_| literal.contains('.'))?.to_bits(), ty);
    };
    let bits = |digits| u128::from_str_radix(digits, 16).ok().filter(|bits| bits.leading_zeros() >= 128 - ty.bits());
    match (hex.split_at_checked(1)?, ty) {
        (("K", digits), Type::F80) | (("H", digits), Type::HALF) | (("R", digits), Type::BFLOAT) => bits(digits),
        // The low half is written first.
        (("L", digits), Type::F128) => bits(digits).map(|bits| bits.rotate_left(64)),
        _ => narrow(u64::from_str_radix(hex, 16).ok()?, ty),
    }
}

/// A double in a format that holds it exactly.
fn narrow(double: u64, ty: Type) -> Option<u128> {
    match ty {
        Type::F64 => Some(double.into()),
        Type::F32 => narrow_to::<Single>(double),
        Type::HALF => narrow_to::<Half>(double),
        Type::BFLOAT => narrow_to::<BFloat>(double),
        _ => None,
    }
}

fn narrow_to<T: Float>(bits: u64) -> Option<u128>
where
    Double: FloatConvert<T>,
{
    let double = Double::from_bits(bits.into());
    if double.is_nan() {
        // Converting would quiet a signalling NaN.
        let dropped = Double::PRECISION - T::PRECISION;
        let payload = bits & ((1 << 52) - 1);
        let infinity = if double.is_negative() { -T::INFINITY } else { T::INFINITY };
        return (payload.trailing_zeros() as usize >= dropped)
            .then(|| infinity.to_bits() | u128::from(payload >> dropped));
    }
    let mut inexact = false;
    let narrow = double.convert(&mut inexact).value;
    (!inexact).then(|| narrow.to_bits())
}
