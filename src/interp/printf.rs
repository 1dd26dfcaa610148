//! The format strings of `printf`.

use num_bigint::{BigUint, Sign};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::Quad;

use super::integer::Reading;
use super::machine::Machine;
use super::value::low_word;
use super::{Stepped, float, undefined, unsupported};
use crate::ir::Type;

/// The largest width or precision.
const LONGEST: usize = 1 << 16;

/// What stands between a `%` and its conversion letter.
struct Directive<'a> {
    flags: &'a [u8],
    /// Negative to pad on the right.
    width: i32,
    precision: Option<usize>,
    length: &'a [u8],
}

fn take_while<'a>(text: &mut &'a [u8], among: &[u8]) -> &'a [u8] {
    let taken;
    (taken, *text) = text.split_at(text.iter().take_while(|byte| among.contains(byte)).count());
    taken
}

impl Machine<'_> {
    /// The text for the format at `format`, whose arguments lie at `next`.
    pub fn format(&self, format: u32, mut next: u32) -> Stepped<Vec<u8>> {
        let format = self.memory.read_string(format, u32::MAX)?;
        let (mut rest, mut text) = (&format[..], Vec::new());
        while let Some(&byte) = rest.split_off_first() {
            if byte != b'%' {
                text.push(byte);
                continue;
            }
            let flags = take_while(&mut rest, b"-+ #0");
            let width = self.count(&mut rest, &mut next)?;
            let precision = if take_while(&mut rest, b".").is_empty() { -1 } else { self.count(&mut rest, &mut next)? };
            let length = take_while(&mut rest, b"hlLjzt");
            let directive = Directive { flags, width, precision: precision.try_into().ok(), length };
            text.extend(self.convert(&directive, rest.split_off_first().copied().unwrap_or(0), &mut next)?);
        }
        Ok(text)
    }

    fn argument(&self, next: &mut u32, ty: Type) -> Stepped<BigUint> {
        self.next_variadic(next, ty)?.0.remove(0).map_or_else(|| undefined("poison is printed"), Ok)
    }

    fn count(&self, rest: &mut &[u8], next: &mut u32) -> Stepped<i32> {
        let count = if take_while(rest, b"*").is_empty() {
            let digits = take_while(rest, b"0123456789").iter();
            digits.fold(0i32, |count, digit| count.saturating_mul(10).saturating_add((digit - b'0').into()))
        } else {
            low_word(&self.argument(next, Type::I32)?) as i32
        };
        if count.unsigned_abs() as usize > LONGEST { unsupported("so wide a printf field") } else { Ok(count) }
    }

    fn convert(&self, directive: &Directive, letter: u8, next: &mut u32) -> Stepped<Vec<u8>> {
        let mut field = match letter {
            b'%' => return Ok(vec![b'%']),
            b'c' => return Ok(directive.pad("", &[low_word(&self.argument(next, Type::I32)?) as u8], false)),
            b's' if directive.length == b"l" => return unsupported("the printf conversion `%ls`"),
            b's' => {
                let limit = directive.precision.map_or(u32::MAX, |precision| precision as u32);
                let string = self.memory.read_string(low_word(&self.argument(next, Type::PTR)?), limit)?;
                return Ok(directive.pad("", &string, false));
            }
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'p' => {
                let ty = match directive.length {
                    b"hh" => Type::I8,
                    b"h" => Type::I16,
                    b"ll" | b"j" | b"L" => Type::I64,
                    _ => Type::I32,
                };
                directive.integer(letter, ty, &self.argument(next, ty)?)
            }
            b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
                let ty = if directive.length == b"L" { Type::F80 } else { Type::F64 };
                directive.float(letter.to_ascii_lowercase(), float::widen(ty, &self.argument(next, ty)?))
            }
            _ => return unsupported(format_args!("the printf conversion `%{}`", letter.escape_ascii())),
        };
        if letter.is_ascii_uppercase() {
            field.make_ascii_uppercase();
        }
        Ok(field)
    }
}

impl Directive<'_> {
    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, negative: bool) -> &'static str {
        let signs = [(negative, "-"), (self.has(b'+'), "+"), (self.has(b' '), " ")];
        signs.into_iter().find(|&(applies, _)| applies).map_or("", |(_, sign)| sign)
    }

    fn pad(&self, prefix: &str, body: &[u8], may_use_zeros: bool) -> Vec<u8> {
        let prefix = prefix.as_bytes();
        let missing = (self.width.unsigned_abs() as usize).saturating_sub(prefix.len() + body.len());
        if self.width < 0 || self.has(b'-') {
            [prefix, body, &b" ".repeat(missing)].concat()
        } else if may_use_zeros && self.has(b'0') {
            [prefix, &b"0".repeat(missing), body].concat()
        } else {
            [&b" ".repeat(missing), prefix, body].concat()
        }
    }

    fn integer(&self, letter: u8, ty: Type, bits: &BigUint) -> Vec<u8> {
        let (sign, magnitude) =
            Reading { bits: ty.bits(), signed: matches!(letter, b'd' | b'i') }.of(bits).into_parts();
        let is_zero = sign == Sign::NoSign;
        let (radix, prefix) = match letter {
            b'd' | b'i' => (10, self.sign(sign == Sign::Minus)),
            b'u' => (10, ""),
            b'o' => (8, ""),
            b'p' if is_zero => return self.pad("", b"(nil)", false),
            _ => (16, if letter == b'p' || self.has(b'#') && !is_zero { "0x" } else { "" }),
        };
        let digits = if is_zero { String::new() } else { magnitude.to_str_radix(radix) };
        let least_zeros = usize::from(letter == b'o' && self.has(b'#'));
        let zeros = "0".repeat(self.precision.unwrap_or(1).saturating_sub(digits.len()).max(least_zeros));
        self.pad(prefix, (zeros + &digits).as_bytes(), self.precision.is_none())
    }

    fn float(&self, letter: u8, number: Quad) -> Vec<u8> {
        let sign = self.sign(number.is_negative());
        if !number.is_finite() {
            return self.pad(sign, if number.is_nan() { b"nan" } else { b"inf" }, false);
        }
        let precision = self.precision.unwrap_or(6) as i32;
        let after_first = if letter == b'g' { precision.max(1) - 1 } else { precision };
        // The estimate is never too high, and rounding may add one more digit.
        let mut exponent = if number.is_zero() { 0 } else { (number.ilogb() * 30_103).div_euclid(100_000) - 1 };
        while scaled(number, after_first - exponent).len() > after_first as usize + 1 {
            exponent += 1;
        }
        let (decimals, exponent) = match letter {
            b'f' => (precision, None),
            b'g' if (-4..=after_first).contains(&exponent) => (after_first - exponent, None),
            _ => (after_first, Some(exponent)),
        };
        let mut body = scaled(number, decimals - exponent.unwrap_or(0));
        body.insert_str(0, &"0".repeat((decimals as usize + 1).saturating_sub(body.len())));
        body.insert(body.len() - decimals as usize, '.');
        let mut body = &body[..];
        if !self.has(b'#') {
            body = if letter == b'g' { body.trim_end_matches('0') } else { body }.trim_end_matches('.');
        }
        let exponent = exponent.map_or(String::new(), |exponent| format!("e{exponent:+03}"));
        self.pad(sign, format!("{body}{exponent}").as_bytes(), true)
    }
}

/// The digits of `|number| * 10^power`, rounded to the nearest whole number, ties to even.
fn scaled(number: Quad, power: i32) -> String {
    let (significand, exponent) = float::decompose(number);
    let factor = |twos: i32, tens: i32| BigUint::from(10u8).pow(tens.max(0) as u32) << twos.max(0);
    let (top, bottom) = (significand * factor(exponent, power), factor(-exponent, -power));
    let (whole, twice_rest) = (&top / &bottom, top % &bottom * 2u8);
    let up = twice_rest > bottom || twice_rest == bottom && whole.bit(0);
    (whole + u8::from(up)).to_string()
}
