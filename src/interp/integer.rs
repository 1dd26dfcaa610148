//! Integer arithmetic on one lane: the exact result, which then wraps, saturates or is poison.

use num_bigint::{BigInt, BigUint, Sign};

use super::value::{Lane, low_word};
use super::{Stepped, undefined};
use crate::ir::{BinaryOp, Flags, IntPredicate, Intrinsic};

pub fn ones(bits: u32) -> BigUint {
    (BigUint::from(1u8) << bits) - 1u8
}

/// One way to read some bits as a number.
#[derive(Clone, Copy)]
pub struct Reading {
    pub bits: u32,
    pub signed: bool,
}

impl Reading {
    pub fn signed(bits: u32) -> Self {
        Self { bits, signed: true }
    }

    pub fn unsigned(bits: u32) -> Self {
        Self { bits, signed: false }
    }

    pub fn of(self, bits: &BigUint) -> BigInt {
        let number = BigInt::from(bits.clone());
        if self.is_negative(bits) { number - (BigInt::from(1) << self.bits) } else { number }
    }

    pub fn is_negative(self, bits: &BigUint) -> bool {
        self.signed && bits.bit(u64::from(self.bits) - 1)
    }

    pub fn wrap(self, number: &BigInt) -> BigUint {
        (number & BigInt::from(ones(self.bits))).into_parts().1
    }

    /// Poison if the number is out of range.
    pub fn exactly(self, number: &BigInt) -> Lane {
        Some(self.wrap(number)).filter(|bits| self.of(bits) == *number)
    }

    pub fn saturate(self, number: &BigInt) -> BigUint {
        let max = BigInt::from(ones(self.bits - u32::from(self.signed)));
        let min = if self.signed { -&max - 1 } else { BigInt::ZERO };
        self.wrap(number.clamp(&min, &max))
    }

    /// The unbounded result of an add, subtract, multiply or left shift.
    pub fn compute(self, op: BinaryOp, a: &BigUint, b: &BigUint) -> BigInt {
        match op {
            BinaryOp::Add => self.of(a) + self.of(b),
            BinaryOp::Sub => self.of(a) - self.of(b),
            BinaryOp::Mul => self.of(a) * self.of(b),
            _ => self.of(a) << low_word(b),
        }
    }
}

pub fn binary(op: BinaryOp, flags: Flags, bits: u32, a: &BigUint, b: &BigUint) -> Lane {
    use BinaryOp::*;
    if matches!(op, Shl | LShr | AShr) && *b >= bits.into() {
        return None;
    }
    match op {
        And => Some(a & b),
        Or => (!flags.contains(Flags::DISJOINT) || a & b == BigUint::ZERO).then(|| a | b),
        Xor => Some(a ^ b),
        LShr | AShr => {
            let reading = Reading { bits, signed: op == AShr };
            let loses_bits = a & ones(low_word(b)) != BigUint::ZERO;
            (!(flags.contains(Flags::EXACT) && loses_bits)).then(|| reading.wrap(&(reading.of(a) >> low_word(b))))
        }
        _ => keep_promises(flags, bits, |reading| reading.compute(op, a, b)),
    }
}

/// Wraps a result to `bits`; it is poison if that breaks `nsw` or `nuw`.
pub fn keep_promises(flags: Flags, bits: u32, exact: impl Fn(Reading) -> BigInt) -> Lane {
    for (flag, reading) in [(Flags::NSW, Reading::signed(bits)), (Flags::NUW, Reading::unsigned(bits))] {
        if flags.contains(flag) {
            reading.exactly(&exact(reading))?;
        }
    }
    let reading = Reading::unsigned(bits);
    Some(reading.wrap(&exact(reading)))
}

pub fn divide(op: BinaryOp, flags: Flags, bits: u32, a: Option<&BigUint>, b: Option<&BigUint>) -> Stepped<Lane> {
    let reading = Reading { bits, signed: matches!(op, BinaryOp::SDiv | BinaryOp::SRem) };
    let divisor = match b {
        None => return undefined("division by poison"),
        Some(b) if *b == BigUint::ZERO => return undefined("division by zero"),
        Some(b) => reading.of(b),
    };
    let Some(dividend) = a.map(|a| reading.of(a)) else { return Ok(None) };
    let Some(quotient) = reading.exactly(&(&dividend / &divisor)) else {
        return undefined("signed division overflows");
    };
    let remainder = dividend % divisor;
    Ok(match op {
        BinaryOp::URem | BinaryOp::SRem => Some(reading.wrap(&remainder)),
        _ => (!flags.contains(Flags::EXACT) || remainder.sign() == Sign::NoSign).then_some(quotient),
    })
}

pub fn compare(predicate: IntPredicate, flags: Flags, bits: u32, a: &BigUint, b: &BigUint) -> Lane {
    let signed = Reading::signed(bits);
    if flags.contains(Flags::SAMESIGN) && signed.is_negative(a) != signed.is_negative(b) {
        return None;
    }
    let holds = match predicate {
        IntPredicate::Eq => a == b,
        IntPredicate::Ne => a != b,
        IntPredicate::Ult => a < b,
        IntPredicate::Ule => a <= b,
        IntPredicate::Ugt => a > b,
        IntPredicate::Uge => a >= b,
        IntPredicate::Slt => signed.of(a) < signed.of(b),
        IntPredicate::Sle => signed.of(a) <= signed.of(b),
        IntPredicate::Sgt => signed.of(a) > signed.of(b),
        IntPredicate::Sge => signed.of(a) >= signed.of(b),
    };
    Some(holds.into())
}

/// One lane of an intrinsic on integers of `bits`, or `None` if it is not one of those.
pub fn intrinsic(which: Intrinsic, bits: u32, result_bits: u32, args: &[&BigUint]) -> Option<Lane> {
    use Intrinsic::*;
    let (signed, unsigned, width) = (Reading::signed(bits), Reading::unsigned(bits), u64::from(bits));
    let a = *args.first()?;
    let saturated = |reading: Reading, op| reading.saturate(&reading.compute(op, a, args[1]));
    let ordered = |reading: Reading| reading.of(a).cmp(&reading.of(args[1]));
    let permuted = |source: &dyn Fn(u64) -> u64| {
        let mut result = BigUint::ZERO;
        (0..width).for_each(|bit| result.set_bit(bit, a.bit(source(bit))));
        result
    };
    Some(Some(match which {
        Abs if args[1].bit(0) && signed.exactly(&-signed.of(a)).is_none() => return Some(None),
        Ctlz | Cttz if args[1].bit(0) && *a == BigUint::ZERO => return Some(None),
        SShlSat | UShlSat if *args[1] >= bits.into() => return Some(None),
        Abs => signed.of(a).into_parts().1,
        SMin => args[usize::from(ordered(signed).is_gt())].clone(),
        SMax => args[usize::from(ordered(signed).is_lt())].clone(),
        UMin => a.min(args[1]).clone(),
        UMax => a.max(args[1]).clone(),
        SCmp => Reading::signed(result_bits).wrap(&(ordered(signed) as i8).into()),
        UCmp => Reading::signed(result_bits).wrap(&(ordered(unsigned) as i8).into()),
        Ctlz => (width - a.bits()).into(),
        Cttz => a.trailing_zeros().unwrap_or(width).into(),
        Ctpop => a.count_ones().into(),
        Bswap => permuted(&|bit| width - 8 - bit / 8 * 8 + bit % 8),
        BitReverse => permuted(&|bit| width - 1 - bit),
        Fshl => (a << bits | args[1]) >> (bits - low_word(&(args[2] % bits))) & ones(bits),
        Fshr => (a << bits | args[1]) >> low_word(&(args[2] % bits)) & ones(bits),
        Pext | Pdep => {
            let mut result = BigUint::ZERO;
            for (packed, spread) in (0..).zip((0..width).filter(|&bit| args[1].bit(bit))) {
                let (to, from) = if which == Pext { (packed, spread) } else { (spread, packed) };
                result.set_bit(to, a.bit(from));
            }
            result
        }
        SAddSat => saturated(signed, BinaryOp::Add),
        UAddSat => saturated(unsigned, BinaryOp::Add),
        SSubSat => saturated(signed, BinaryOp::Sub),
        USubSat => saturated(unsigned, BinaryOp::Sub),
        SShlSat => saturated(signed, BinaryOp::Shl),
        UShlSat => saturated(unsigned, BinaryOp::Shl),
        PtrMask => a & args[1],
        _ => return None,
    }))
}
