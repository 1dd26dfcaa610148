//! Integer and floating-point literals.

use smallvec::{SmallVec, smallvec};

use super::lexer::{Lexer, shown};
use super::{Parser, float};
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
        let token =
            |bytes: &[u8]| bytes.iter().take_while(|it| it.is_ascii_alphanumeric() || b"+-.".contains(it)).count();
        let mut len = token(rest);
        if rest[..len].ends_with(b"nan")
            && let [b'(', payload @ ..] = &rest[len..]
        {
            len = rest.len().min(len + token(payload) + "()".len());
        }
        if len > limits::LITERAL_DIGITS {
            return Err(before.fault(format!("this number is over the limit of {} digits", limits::LITERAL_DIGITS)));
        }
        self.text.advance(len);
        let literal = str::from_utf8(&rest[..len]).unwrap_or_default();
        let words = if ty.is_int() {
            integer_words(literal, ty.bits())
        } else {
            float::bits(literal, ty).map(|bits| (0..4).map(|word| (bits >> (32 * word)) as u32).collect())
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
            Ok(_) if ty.is_float() => "; it is too large".to_owned(),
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
