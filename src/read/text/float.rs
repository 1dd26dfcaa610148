//! Floating-point literals, in the spellings of LLVM 23 and of all earlier versions.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::ir::Type;

/// The bits of a literal, unless it is malformed or out of the type's range.
pub fn bits(literal: &str, ty: Type) -> Option<u128> {
    let hex = |digits| u128::from_str_radix(digits, 16).ok().filter(|bits| bits.leading_zeros() >= 128 - ty.bits());
    match (literal.split_at_checked(3), ty) {
        _ if !ty.is_float() => None,
        (Some(("f0x", digits)), _) => hex(digits).filter(|_| digits.len() as u32 * 4 == ty.bits()),
        (Some(("0xK", digits)), Type::F80) | (Some(("0xH", digits)), Type::HALF) => hex(digits),
        (Some(("0xR", digits)), Type::BFLOAT) => hex(digits),
        // The low half is written first.
        (Some(("0xL", digits)), Type::F128) => hex(digits).map(|bits| bits.rotate_left(64)),
        (_, Type::HALF) => in_format::<Half>(literal),
        (_, Type::BFLOAT) => in_format::<BFloat>(literal),
        (_, Type::F32) => in_format::<Single>(literal),
        (_, Type::F64) => in_format::<Double>(literal),
        (_, Type::F80) => in_format::<X87DoubleExtended>(literal),
        _ => in_format::<Quad>(literal),
    }
}

fn in_format<T: Float>(literal: &str) -> Option<u128>
where
    Double: FloatConvert<T>,
{
    if literal.contains('.') {
        return rounded::<T>(literal);
    } else if let Some(digits) = literal.strip_prefix("0x") {
        return exactly::<T>(u64::from_str_radix(digits, 16).ok().filter(|_| T::BITS <= 64)?);
    }
    let (sign, name) = literal.split_at_checked(1).filter(|(sign, _)| matches!(*sign, "+" | "-"))?;
    let magnitude = match name.split_once("(0x") {
        None if name == "inf" => T::INFINITY,
        None if name == "qnan" => T::NAN,
        Some((kind @ ("nan" | "snan"), rest)) => {
            let payload = u128::from_str_radix(rest.strip_suffix(')')?, 16).ok();
            if kind == "nan" { T::qnan(Some(payload?)) } else { T::snan(Some(payload?)) }
        }
        _ => return None,
    };
    Some(if sign == "-" { -magnitude } else { magnitude }.to_bits())
}

/// A decimal or hexadecimal fraction, to the nearest value of the format.
fn rounded<T: Float>(literal: &str) -> Option<u128> {
    // Rust's own parser is many times as fast.
    match T::PRECISION {
        Double::PRECISION if let Ok(double) = literal.parse::<f64>() => Some(double.to_bits().into()),
        Single::PRECISION if let Ok(single) = literal.parse::<f32>() => {
            (single.is_finite() || literal.parse().is_ok_and(f64::is_infinite)).then(|| single.to_bits().into())
        }
        _ => {
            let parsed = T::from_str_r(literal, Round::NearestTiesToEven).ok()?;
            (!parsed.status.contains(Status::OVERFLOW)).then(|| parsed.value.to_bits())
        }
    }
}

/// The bits of a double, in a format that holds it exactly.
fn exactly<T: Float>(bits: u64) -> Option<u128>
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
