//! Floating point on one lane, in software.
//!
//! Every format widens exactly to IEEE quad, where all work is done. For a narrower format the quad
//! result is rounded to odd, which keeps enough of it that rounding again gives the nearest value.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Category, Float, FloatConvert, Round as Rounding, Status, StatusAnd};

use super::integer::{Reading, ones};
use super::value::{Lane, low_word};
use crate::ir::{BinaryOp, Flags, FloatPredicate, Intrinsic, Type};

const NEAREST: Rounding = Rounding::NearestTiesToEven;

/// Evaluates `$body` with `$format` naming the software float of `$ty`.
macro_rules! in_format {
    ($ty:expr, $format:ident => $body:expr) => {
        in_format!($ty, $format => $body; HALF Half, BFLOAT BFloat, F32 Single, F64 Double, F80 X87DoubleExtended)
    };
    ($ty:expr, $format:ident => $body:expr; $($name:ident $soft:ty),*) => {
        match $ty {
            $(Type::$name => { type $format = $soft; $body })*
            _ => { type $format = Quad; $body }
        }
    };
}

fn convert<From: FloatConvert<To>, To: Float>(number: From) -> To {
    number.convert(&mut false).value
}

fn raw(bits: &BigUint) -> u128 {
    bits.try_into().expect("no float is wider than 128 bits")
}

pub fn widen(ty: Type, bits: &BigUint) -> Quad {
    in_format!(ty, F => convert(F::from_bits(raw(bits))))
}

pub fn narrow(ty: Type, number: Quad) -> BigUint {
    in_format!(ty, F => convert::<Quad, F>(number).to_bits()).into()
}

/// The value of `ty` that is nearest to the exact result of an operation.
fn rounded(ty: Type, operation: impl Fn(Rounding) -> StatusAnd<Quad>) -> BigUint {
    if ty == Type::F128 {
        return operation(NEAREST).value.to_bits().into();
    }
    let StatusAnd { status, value } = operation(Rounding::TowardZero);
    narrow(ty, Quad::from_bits(value.to_bits() | u128::from(status.contains(Status::INEXACT))))
}

/// The magnitude of a finite number, as `significand * 2^exponent`.
pub fn decompose(number: Quad) -> (BigUint, i32) {
    let exponent = if number.is_zero() { 0 } else { number.ilogb() + 1 - Quad::PRECISION as i32 };
    (number.abs().scalbn(-exponent).to_u128(128).value.into(), exponent)
}

/// The value of `ty` that is nearest to `significand * 2^exponent`.
fn compose(ty: Type, significand: &BigUint, exponent: i32) -> BigUint {
    let excess = significand.bits().saturating_sub(128) as u32;
    let sticky = significand & ones(excess) != BigUint::ZERO;
    let top = raw(&(significand >> excess)) | u128::from(sticky);
    rounded(ty, |round| Quad::from_u128_r(top, round).map(|number| number.scalbn(exponent + excess as i32)))
}

fn sign_bit(ty: Type) -> BigUint {
    BigUint::from(1u8) << (ty.bits() - 1)
}

pub fn negate(ty: Type, a: &BigUint) -> BigUint {
    a ^ sign_bit(ty)
}

pub fn from_integer(ty: Type, number: &BigInt) -> BigUint {
    let magnitude = compose(ty, number.magnitude(), 0);
    if number.sign() == Sign::Minus { negate(ty, &magnitude) } else { magnitude }
}

/// Rounds toward zero; `None` for an infinity or a NaN.
pub fn to_integer(number: Quad) -> Option<BigInt> {
    let (significand, exponent) = number.is_finite().then(|| decompose(number))?;
    let magnitude = if exponent < 0 { significand >> -exponent } else { significand << exponent };
    Some(BigInt::from_biguint(if number.is_negative() { Sign::Minus } else { Sign::Plus }, magnitude))
}

/// Whether a float operand or result makes its instruction poison, under `nnan` or `ninf`.
pub fn breaks_promise(flags: Flags, ty: Type, bits: &BigUint) -> bool {
    flags.contains(Flags::NNAN) && widen(ty, bits).is_nan()
        || flags.contains(Flags::NINF) && widen(ty, bits).is_infinite()
}

pub fn binary(op: BinaryOp, ty: Type, a: &BigUint, b: &BigUint) -> BigUint {
    let (a, b) = (widen(ty, a), widen(ty, b));
    rounded(ty, |round| match op {
        BinaryOp::FAdd => a.add_r(b, round),
        BinaryOp::FSub => a.sub_r(b, round),
        BinaryOp::FMul => a.mul_r(b, round),
        BinaryOp::FDiv => a.div_r(b, round),
        _ => a.c_fmod(b),
    })
}

pub fn compare(predicate: FloatPredicate, ty: Type, a: &BigUint, b: &BigUint) -> bool {
    let outcome = match widen(ty, a).partial_cmp(&widen(ty, b)) {
        Some(Ordering::Equal) => FloatPredicate::OEQ,
        Some(Ordering::Greater) => FloatPredicate::OGT,
        Some(Ordering::Less) => FloatPredicate::OLT,
        None => FloatPredicate::UNO,
    };
    predicate.0 & outcome.0 != 0
}

fn square_root(ty: Type, a: &BigUint) -> BigUint {
    let number = widen(ty, a);
    if number < Quad::ZERO {
        return narrow(ty, Quad::NAN);
    }
    if !number.is_finite_non_zero() {
        return narrow(ty, number);
    }
    // The exponent becomes even, and the root gets bits to spare, of which the last is sticky.
    let (significand, exponent) = decompose(number);
    let shift = 128 + (exponent & 1);
    let square = significand << shift;
    let root = square.sqrt();
    let inexact = &root * &root != square;
    compose(ty, &(root | BigUint::from(inexact)), (exponent - shift) / 2)
}

/// The bit of `llvm.is.fpclass`'s mask that a number belongs to.
fn class(ty: Type, a: &BigUint) -> u64 {
    let (category, signalling, subnormal) = in_format!(ty, F => {
        let number = F::from_bits(raw(a));
        (number.category(), number.is_signaling(), number.is_denormal())
    });
    let from_zero = match category {
        Category::NaN => return u64::from(!signalling),
        Category::Zero => 0,
        Category::Normal => 2 - u64::from(subnormal),
        Category::Infinity => 3,
    };
    if a.bit(u64::from(ty.bits()) - 1) { 5 - from_zero } else { 6 + from_zero }
}

/// One lane of an intrinsic whose first operand is a float of `ty`, or `None` if it is not one of those.
pub fn intrinsic(which: Intrinsic, ty: Type, result: Type, args: &[&BigUint]) -> Option<Lane> {
    use Intrinsic::*;
    let float = |index: usize| widen(ty, args[index]);
    let a = float(0);
    let integral = |round| a.round_to_integral(round).value;
    let whole = |round| to_integer(integral(round)).and_then(|number| Reading::signed(result.bits()).exactly(&number));
    let either = |choose: fn(Quad, Quad) -> Quad| match (a, float(1)) {
        (nan, other) | (other, nan) if nan.is_nan() => narrow(ty, other),
        (a, b) => narrow(ty, choose(a, b)),
    };
    let magnitude = args[0] & ones(ty.bits() - 1);
    Some(Some(match which {
        Sqrt => square_root(ty, args[0]),
        Fabs => magnitude,
        CopySign => magnitude | args[1] & sign_bit(ty),
        Fma => rounded(ty, |round| a.mul_add_r(float(1), float(2), round)),
        FMulAdd => binary(BinaryOp::FAdd, ty, &binary(BinaryOp::FMul, ty, args[0], args[1]), args[2]),
        MinNum | MinimumNum => either(Quad::minimum),
        MaxNum | MaximumNum => either(Quad::maximum),
        Minimum => narrow(ty, a.minimum(float(1))),
        Maximum => narrow(ty, a.maximum(float(1))),
        Canonicalize => narrow(ty, a),
        IsFpClass => args[1].bit(class(ty, args[0])).into(),
        FpToSiSat | FpToUiSat => {
            let finite = if a.is_nan() { Quad::ZERO } else { a.minimum(Quad::largest()).maximum(-Quad::largest()) };
            Reading { bits: result.bits(), signed: which == FpToSiSat }.saturate(&to_integer(finite)?)
        }
        Floor => narrow(ty, integral(Rounding::TowardNegative)),
        Ceil => narrow(ty, integral(Rounding::TowardPositive)),
        Trunc => narrow(ty, integral(Rounding::TowardZero)),
        Round => narrow(ty, integral(Rounding::NearestTiesToAway)),
        Rint | NearbyInt | RoundEven => narrow(ty, integral(NEAREST)),
        Lround | Llround => whole(Rounding::NearestTiesToAway).unwrap_or_else(|| sign_bit(result)),
        Lrint | Llrint => whole(NEAREST).unwrap_or_else(|| sign_bit(result)),
        Ldexp => narrow(ty, a.scalbn(low_word(args[1]) as i32)),
        _ => return transcendental(which, ty, args).map(Some),
    }))
}

/// These have no one right answer. They are computed as doubles, so wider formats are refused.
fn transcendental(which: Intrinsic, ty: Type, args: &[&BigUint]) -> Option<BigUint> {
    use Intrinsic::*;
    if ty.bits() > 64 {
        return None;
    }
    let double = |index: usize| f64::from_bits(raw(&narrow(Type::F64, widen(ty, args[index]))) as u64);
    let a = double(0);
    let result = match which {
        Sin => libm::sin(a),
        Cos => libm::cos(a),
        Tan => libm::tan(a),
        Asin => libm::asin(a),
        Acos => libm::acos(a),
        Atan => libm::atan(a),
        Sinh => libm::sinh(a),
        Cosh => libm::cosh(a),
        Tanh => libm::tanh(a),
        Exp => libm::exp(a),
        Exp2 => libm::exp2(a),
        Exp10 => libm::exp10(a),
        Log => libm::log(a),
        Log2 => libm::log2(a),
        Log10 => libm::log10(a),
        Atan2 => libm::atan2(a, double(1)),
        Pow => libm::pow(a, double(1)),
        Powi => libm::pow(a, (low_word(args[1]) as i32).into()),
        _ => return None,
    };
    Some(narrow(ty, widen(Type::F64, &result.to_bits().into())))
}
