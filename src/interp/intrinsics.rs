//! Intrinsics and atomic updates: what is common to all lanes, and those that touch memory.

use num_bigint::BigUint;
use rustc_apfloat::Float;

use super::evaluate::TypedDatum;
use super::integer::{self, Reading};
use super::machine::Machine;
use super::value::{Datum, Lane, low_word, shape};
use super::{Stepped, Stop, float, undefined, unsupported};
use crate::ir::{Align, BinaryOp, Flags, Intrinsic, RmwOp, Type, Types};

/// A way to make one lane from two.
#[derive(Clone, Copy)]
enum Combine {
    Instruction(BinaryOp),
    Call(Intrinsic),
}

impl Combine {
    fn apply(self, ty: Type, a: &BigUint, b: &BigUint) -> Lane {
        match self {
            Self::Instruction(op) if op.is_float() => Some(float::binary(op, ty, a, b)),
            Self::Instruction(op) => integer::binary(op, Flags::empty(), ty.bits(), a, b),
            Self::Call(which) => on_lane(which, ty, ty, &[a, b]).flatten(),
        }
    }
}

fn on_lane(which: Intrinsic, ty: Type, result: Type, args: &[&BigUint]) -> Option<Lane> {
    if ty.is_float() {
        float::intrinsic(which, ty, result, args)
    } else {
        integer::intrinsic(which, ty.bits(), result.bits(), args)
    }
}

fn refuse<T>(which: Intrinsic) -> Stepped<T> {
    unsupported(format_args!("this call of `llvm.{}`", which.name()))
}

pub fn pure(types: &Types, which: Intrinsic, ty: Type, args: &[TypedDatum]) -> Stepped<Datum> {
    use {BinaryOp::*, Combine::*, Intrinsic::*};
    let first = match (which, args) {
        (IsConstant, _) => return Ok(Datum::scalar(0u8)),
        (ObjectSize, [_, least]) => {
            return Ok(Datum::scalar(if least.datum.word() == Some(1) { 0 } else { ty.mask() }));
        }
        (_, &[first, ..]) => first,
        _ => return refuse(which),
    };
    let reduce = |combine: Combine| {
        let mut lanes = args.iter().flat_map(|arg| &arg.datum.0);
        let start = lanes.next().cloned().flatten();
        Datum::from_iter([lanes.fold(start, |sum, lane| combine.apply(ty, &sum?, lane.as_ref()?))])
    };
    let pair = |split: &dyn Fn(usize, &BigUint) -> Option<[BigUint; 2]>| {
        let lanes = first.datum.0.iter().enumerate().map(|(lane, a)| split(lane, a.as_ref()?)).collect::<Vec<_>>();
        let half = |half: usize| lanes.iter().map(|lane| Some(lane.as_ref()?[half].clone())).collect();
        Datum::from_members(types, ty, &[half(0), half(1)])
    };
    let checked = |op, signed| {
        let reading = Reading { bits: first.ty.bits(), signed };
        pair(&|lane, a| {
            let exact = reading.compute(op, a, args[1].datum.lane(lane)?);
            Some([reading.wrap(&exact), reading.exactly(&exact).is_none().into()])
        })
    };
    Ok(match which {
        SAddWithOverflow | UAddWithOverflow => checked(Add, which == SAddWithOverflow),
        SSubWithOverflow | USubWithOverflow => checked(Sub, which == SSubWithOverflow),
        SMulWithOverflow | UMulWithOverflow => checked(Mul, which == SMulWithOverflow),
        Frexp => pair(&|_, a| {
            let (number, mut exponent) = (float::widen(first.ty.lane(), a), 0);
            let fraction = float::narrow(first.ty.lane(), number.frexp(&mut exponent));
            let exponent = if number.is_finite() { exponent } else { 0 };
            Some([fraction, Reading::signed(types.member(ty, 1)?.0.bits()).wrap(&exponent.into())])
        }),
        // The work on one lane takes an exponent of 32 bits.
        Ldexp | Powi if args[1].ty.lane() != Type::I32 => {
            let (given, word) = (Reading::signed(args[1].ty.bits()), Reading::signed(32));
            let lanes = args[1].datum.0.iter().map(|lane| Some(word.saturate(&given.of(lane.as_ref()?))));
            let exponent = TypedDatum { ty: Type::I32.with_lanes(args[1].ty.lanes()), datum: &lanes.collect() };
            pure(types, which, ty, &[first, exponent])?
        }
        Modf => pair(&|_, a| {
            let number = float::widen(first.ty.lane(), a);
            let whole = number.round_to_integral(rustc_apfloat::Round::TowardZero).value;
            let fraction = if number.is_infinite() { Float::ZERO } else { (number - whole).value };
            Some([fraction.copy_sign(number), whole].map(|part| float::narrow(first.ty.lane(), part)))
        }),
        SinCos => {
            Datum::from_members(types, ty, &[pure(types, Sin, first.ty, args)?, pure(types, Cos, first.ty, args)?])
        }
        ReduceAdd => reduce(Instruction(Add)),
        ReduceMul => reduce(Instruction(Mul)),
        ReduceAnd => reduce(Instruction(And)),
        ReduceOr => reduce(Instruction(Or)),
        ReduceXor => reduce(Instruction(Xor)),
        ReduceFAdd => reduce(Instruction(FAdd)),
        ReduceFMul => reduce(Instruction(FMul)),
        ReduceSMin => reduce(Call(SMin)),
        ReduceSMax => reduce(Call(SMax)),
        ReduceUMin => reduce(Call(UMin)),
        ReduceUMax => reduce(Call(UMax)),
        ReduceFMin => reduce(Call(MinNum)),
        ReduceFMax => reduce(Call(MaxNum)),
        ReduceFMinimum => reduce(Call(Minimum)),
        ReduceFMaximum => reduce(Call(Maximum)),
        CttzElts => {
            let lanes = &first.datum.0;
            let zeros = lanes.iter().take_while(|&lane| *lane == Some(BigUint::ZERO)).count();
            let defined = lanes.get(zeros).map_or(args[1].datum.word() == Some(0), Option::is_some);
            Datum::from_iter([defined.then(|| zeros.into())])
        }
        ThreadLocalAddress => first.datum.clone(),
        _ if ty.is_aggregate() || args.iter().any(|arg| arg.ty.is_vector() && arg.ty.lanes() != ty.lanes()) => {
            return refuse(which);
        }
        _ => {
            let lane = |lane| match args.iter().map(|arg| arg.datum.lane(lane)).collect::<Option<Vec<_>>>() {
                Some(inputs) => on_lane(which, first.ty.lane(), ty.lane(), &inputs).map_or_else(|| refuse(which), Ok),
                None => Ok(None),
            };
            (0..shape(types, ty).0).map(lane).collect::<Stepped<_>>()?
        }
    })
}

/// What `atomicrmw` stores.
pub fn updated(op: RmwOp, ty: Type, old: &BigUint, b: &BigUint) -> Lane {
    use {BinaryOp::*, Combine::*, Intrinsic::*};
    let combine = match op {
        RmwOp::Xchg => return Some(b.clone()),
        RmwOp::Nand => return Some(old & b ^ integer::ones(ty.bits())),
        RmwOp::UIncWrap => return Some(if old >= b { BigUint::ZERO } else { old + 1u8 }),
        RmwOp::UDecWrap => return Some(if *old == BigUint::ZERO || old > b { b.clone() } else { old - 1u8 }),
        RmwOp::USubCond => return Some(if old >= b { old - b } else { old.clone() }),
        RmwOp::Add => Instruction(Add),
        RmwOp::Sub => Instruction(Sub),
        RmwOp::And => Instruction(And),
        RmwOp::Or => Instruction(Or),
        RmwOp::Xor => Instruction(Xor),
        RmwOp::FAdd => Instruction(FAdd),
        RmwOp::FSub => Instruction(FSub),
        RmwOp::Max => Call(SMax),
        RmwOp::Min => Call(SMin),
        RmwOp::UMax => Call(UMax),
        RmwOp::UMin => Call(UMin),
        RmwOp::FMax => Call(MaxNum),
        RmwOp::FMin => Call(MinNum),
        RmwOp::FMaximum => Call(Maximum),
        RmwOp::FMinimum => Call(Minimum),
        RmwOp::FMaximumNum => Call(MaximumNum),
        RmwOp::FMinimumNum => Call(MinimumNum),
        RmwOp::USubSat => Call(USubSat),
    };
    combine.apply(ty, old, b)
}

impl Machine<'_> {
    pub fn intrinsic_with_effect(&mut self, which: Intrinsic, ty: Type, args: &[TypedDatum]) -> Stepped<Datum> {
        use Intrinsic::*;
        let address = |index: usize| args[index].datum.used_as("an address");
        let size = || args[2].datum.used_as("a size");
        match which {
            Pin => return Ok(args[0].datum.clone()),
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline if size()? == 0 => {}
            Memcpy | MemcpyInline | Memmove => self.memory.copy(address(0)?, address(1)?, size()?, which == Memmove)?,
            Memset | MemsetInline => {
                self.memory.fill(address(0)?, args[1].datum.word().map(|byte| byte as u8), size()?)?
            }
            MaskedLoad | MaskedGather => {
                // Counted from the end, since only some versions have an alignment operand.
                let [.., mask, otherwise] = args else { return refuse(which) };
                let mut result = otherwise.datum.clone();
                for (lane, address) in enabled_lanes(args[0], *mask, ty)? {
                    result.0[lane] = self.load(address, ty.lane(), Align::default())?.0.remove(0);
                }
                return Ok(result);
            }
            MaskedStore | MaskedScatter => {
                let [vector, addresses, .., mask] = args else { return refuse(which) };
                for (lane, address) in enabled_lanes(*addresses, *mask, vector.ty)? {
                    let datum = Datum::from_iter([vector.datum.0[lane].clone()]);
                    self.store(address, TypedDatum { ty: vector.ty.lane(), datum: &datum }, Align::default())?;
                }
            }
            VaStart => self.memory.write_plain(address(0)?, &self.frame().variadic.to_le_bytes())?,
            VaCopy => self.memory.copy(address(0)?, address(1)?, 4, true)?,
            StackSave => return self.push_on_stack(&[], Align::default()).map(Datum::scalar),
            StackRestore => self.restore_stack(address(0)?)?,
            Trap | DebugTrap | UbsanTrap => return Err(Stop::Error("the program trapped".into())),
            GetRounding => return Ok(Datum::scalar(1u8)),
            Prefetch | Pause | Lfence | Mfence | Sfence | Clflush => {}
            _ => return refuse(which),
        }
        Ok(Datum::default())
    }
}

/// The lanes that a mask lets through, each with its address: its own, or its place after one base.
fn enabled_lanes(addresses: TypedDatum, mask: TypedDatum, vector: Type) -> Stepped<Vec<(usize, u32)>> {
    let stride = if addresses.ty.is_vector() { 0 } else { vector.lane().store_size() };
    let mut enabled = Vec::new();
    for (lane, bit) in mask.datum.0.iter().enumerate() {
        match (bit, addresses.datum.lane(lane)) {
            (Some(bit), _) if !bit.bit(0) => {}
            (Some(_), Some(base)) => enabled.push((lane, low_word(base).wrapping_add(lane as u32 * stride))),
            _ => return undefined("poison is used as a mask or an address"),
        }
    }
    Ok(enabled)
}
