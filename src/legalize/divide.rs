//! Division and remainder by a constant, as multiplications and shifts, up to 64 bits.
//!
//! For an `n`-bit dividend, `x / d` is `x * m >> (n + s)`, where `m` is `2^(n + s) / d` rounded up and `s`
//! is large enough for the rounding never to show. It runs when optimising, before integers are split.
//! A quotient and a remainder of the same operands in one block share their work, for any divisor.

use rustc_hash::FxHashMap;

use crate::analysis::known_bits;
use crate::ir::BinaryOp::{self, *};
use crate::ir::{Context, Editor, Flags, Function, Op, Result, Type, Value};

/// A quotient and a remainder. Both are always emitted, and one that nobody uses is dropped later.
type Division = [Value; 2];

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let divides = |op| matches!(op, Op::Binary(op) if BinaryOp::divides(op));
    if !f.insts.values().any(|inst| divides(inst.op)) {
        return Ok(());
    }
    let mut known: FxHashMap<_, Division> = FxHashMap::default();
    Editor::new(f, cx.arena).edit_where(
        |f, value| divides(f.op(value)),
        |e, value| {
            let op = e.f.op(value);
            let (signed, [x, divisor]) = (matches!(op, Op::Binary(SDiv | SRem)), e.f.operands(value));
            let constant = e.f.bits_of(divisor).filter(|&bits| bits != 0);
            let key = (e.block(), signed, x, constant.ok_or(divisor));
            let [quotient, remainder] = match constant {
                Some(_) if e.f[value].flags.contains(Flags::EXACT) => by_constant(e, x, divisor, signed, true),
                Some(_) => *known.entry(key).or_insert_with(|| by_constant(e, x, divisor, signed, false)),
                // Lowering makes one instruction of such neighbours.
                None if e.f.ty(x).is_word() => *known.entry(key).or_insert_with(|| {
                    (if signed { [SDiv, SRem] } else { [UDiv, URem] }).map(|op| e.binary(op, x, divisor))
                }),
                None => return e.keep(value),
            };
            e.replace(value, if matches!(op, Op::Binary(UDiv | SDiv)) { quotient } else { remainder });
        },
    );
    Ok(())
}

fn by_constant(e: &mut Editor, dividend: Value, divisor: Value, signed: bool, is_exact: bool) -> Division {
    let ty = e.f.ty(dividend);
    let whole = Type::int(ty.bits().next_multiple_of(32));
    let (x, bits) = (e.resize(dividend, whole, signed), e.f.bits_of(divisor).expect("the divisor is a constant"));
    let (d, negative) = if signed { (ty.signed(bits).unsigned_abs(), ty.signed(bits) < 0) } else { (bits, false) };
    let zero = e.constant(whole, 0);
    let [mut quotient, remainder] = if is_exact {
        [exact(e, x, d, signed), zero]
    } else if !signed {
        unsigned(e, x, d, significant_bits(e.f, dividend))
    } else if whole == Type::I32 || d.is_power_of_two() {
        let quotient = signed_quotient(e, x, d);
        with_remainder(e, x, d, quotient)
    } else {
        let sign = e.binary_imm(AShr, x, 63);
        let magnitude = negate_if(e, sign, x);
        unsigned(e, magnitude, d, ty.bits()).map(|result| negate_if(e, sign, result))
    };
    if negative {
        quotient = e.binary(Sub, zero, quotient);
    }
    [quotient, remainder].map(|result| e.resize(result, ty, false))
}

/// How many low bits of a value can be set. Fewer make for a shorter sequence.
fn significant_bits(f: &Function, value: Value) -> u32 {
    u64::BITS - known_bits::possible_ones(f, value).leading_zeros()
}

fn negate_if(e: &mut Editor, sign: Value, x: Value) -> Value {
    let flipped = e.binary(Xor, x, sign);
    e.binary(Sub, flipped, sign)
}

fn with_remainder(e: &mut Editor, x: Value, d: u64, quotient: Value) -> Division {
    let product = e.binary_imm(Mul, quotient, d);
    [quotient, e.binary(Sub, x, product)]
}

/// The dividend has only `significant` bits.
fn unsigned(e: &mut Editor, x: Value, d: u64, significant: u32) -> Division {
    if d.is_power_of_two() {
        return [e.binary_imm(LShr, x, d.ilog2().into()), e.binary_imm(And, x, d - 1)];
    }
    if e.f.ty(x) == Type::I32 || d >> 32 != 0 {
        let quotient = unsigned_quotient(e, x, d, significant);
        return with_remainder(e, x, d, quotient);
    }
    let low = e.resize(x, Type::I32, false);
    if significant <= 32 {
        return unsigned(e, low, d, significant).map(|word| e.resize(word, Type::I64, false));
    }
    // Once the high word is reduced, one `div` is quicker than the four multiplications of an i64 product.
    let high = e.binary_imm(LShr, x, 32);
    let (high, divisor) = (e.resize(high, Type::I32, false), e.constant(Type::I32, d));
    let [upper, carried] = unsigned(e, high, d, significant - 32);
    let [lower, rest] = e.emit_pair(Op::DivWide, &[low, carried, divisor]);
    let [lower, upper, rest] = [lower, upper, rest].map(|word| e.resize(word, Type::I64, false));
    let upper = e.binary_imm(Shl, upper, 32);
    [e.binary(Or, upper, lower), rest]
}

/// With no remainder, dividing by an odd number is multiplying by its inverse modulo 2^n.
fn exact(e: &mut Editor, x: Value, d: u64, signed: bool) -> Value {
    let odd = d >> d.trailing_zeros();
    // Each of Newton's steps doubles the number of correct bits, from three.
    let inverse = (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))));
    let shifted = e.binary_imm(if signed { AShr } else { LShr }, x, d.trailing_zeros().into());
    e.binary_imm(Mul, shifted, inverse)
}

/// The multiplier and shift for dividends up to `2^significant`, if the multiplier fits `width` bits.
fn magic(d: u64, width: u32, significant: u32) -> Option<(u64, u64)> {
    (0..=d.ilog2()).find_map(|shift| {
        let power = 1u128 << (width + shift);
        let multiplier = power.div_ceil(d.into());
        let error = multiplier * u128::from(d) - power;
        (error < power >> significant).then_some((multiplier as u64, shift.into()))
    })
}

fn unsigned_quotient(e: &mut Editor, x: Value, d: u64, significant: u32) -> Value {
    let (width, twos) = (e.f.ty(x).bits(), d.trailing_zeros());
    if width == 32
        && significant <= 16
        && d < 1 << 16
        && let Some((multiplier, shift)) = magic(d, 16, significant)
    {
        let product = e.binary_imm(Mul, x, multiplier);
        return e.binary_imm(LShr, product, 16 + shift);
    }
    // An even divisor can give up its twos first, which leaves a smaller dividend.
    let plan = |twos: u32| Some((twos, magic(d >> twos, width, significant - twos)?));
    if let Some((twos, (multiplier, shift))) = plan(0).or_else(|| plan(twos.min(significant))) {
        let x = e.binary_imm(LShr, x, twos.into());
        let high = high_product(e, x, multiplier, false);
        return e.binary_imm(LShr, high, shift);
    }
    // The multiplier needs one more bit, which stands for adding `x`. Halving first keeps the sum in range.
    let excess = (2u128 << d.ilog2()) - u128::from(d);
    let high = high_product(e, x, ((excess << width) / u128::from(d) + 1) as u64, false);
    let difference = e.binary(Sub, x, high);
    let half = e.binary_imm(LShr, difference, 1);
    let mean = e.binary(Add, half, high);
    e.binary_imm(LShr, mean, d.ilog2().into())
}

/// `x / d`, rounded toward zero. Above 32 bits, `d` is a power of two.
fn signed_quotient(e: &mut Editor, x: Value, d: u64) -> Value {
    let top = u64::from(e.f.ty(x).bits() - 1);
    if d.is_power_of_two() {
        let sign = e.binary_imm(AShr, x, top);
        let bias = e.binary_imm(And, sign, d - 1);
        let biased = e.binary(Add, x, bias);
        return e.binary_imm(AShr, biased, d.ilog2().into());
    }
    let (multiplier, shift) = magic(d, 32, 31).expect("one bit less always leaves room");
    let mut high = high_product(e, x, multiplier, true);
    if multiplier >> 31 != 0 {
        // The multiplier was read as negative.
        high = e.binary(Add, high, x);
    }
    let floor = e.binary_imm(AShr, high, shift);
    let is_negative = e.binary_imm(LShr, floor, top);
    e.binary(Add, floor, is_negative)
}

/// The upper half of the double-width product.
fn high_product(e: &mut Editor, x: Value, multiplier: u64, signed: bool) -> Value {
    if e.f.ty(x) == Type::I32 {
        let multiplier = e.constant(Type::I32, multiplier);
        return e.emit_pair(Op::MulWide { signed }, &[x, multiplier])[1];
    }
    let wide = e.resize(x, Type::I128, false);
    let product = e.binary_imm(Mul, wide, multiplier);
    let high = e.binary_imm(LShr, product, 64);
    e.resize(high, Type::I64, false)
}
