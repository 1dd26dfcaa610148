//! The instructions that only compute a value from their operands.

use num_bigint::BigUint;

use super::integer::{self, Reading};
use super::value::{Datum, Lane, low_word, shape};
use super::{Stepped, float, intrinsics, unsupported};
use crate::ir::{CastOp, Flags, Function, Inst, Op, Type, Types, Value};

#[derive(Clone, Copy)]
pub struct TypedDatum<'a> {
    pub ty: Type,
    pub datum: &'a Datum,
}

pub fn pure(types: &Types, f: &Function, value: Value, args: &[TypedDatum]) -> Stepped<Datum> {
    let Inst { op, ty, flags, .. } = f[value];
    let lanes = 0..shape(types, ty).0;
    let arg = |index: usize| args[index].datum;
    let unary = |apply: &dyn Fn(&BigUint) -> Lane| lanes.clone().map(|lane| apply(arg(0).lane(lane)?)).collect();
    let binary = |apply: &dyn Fn(&BigUint, &BigUint) -> Lane| {
        lanes.clone().map(|lane| apply(arg(0).lane(lane)?, arg(1).lane(lane)?)).collect()
    };
    let lane_named_by = |index: usize| usize::try_from(arg(index).lane(0)?).ok().filter(|&lane| lane < arg(0).0.len());

    let mut result: Datum = match op {
        Op::Const(bits) => Datum::scalar(bits.get()),
        Op::WideConst => args.iter().map(|word| word.datum.0[0].clone()).collect::<Datum>().regroup(32, (1, ty.bits())),
        Op::Compose if ty.is_vector() => args.iter().map(|lane| lane.datum.0[0].clone()).collect(),
        Op::Compose => Datum::from_members(types, ty, args.iter().map(|member| member.datum)),
        Op::Zero | Op::Undef => Datum::filled(types, ty, Some(BigUint::ZERO)),
        Op::Poison => Datum::filled(types, ty, None),

        Op::Binary(op) if op.divides() => {
            let divide = |lane| integer::divide(op, flags, ty.bits(), arg(0).lane(lane), arg(1).lane(lane));
            lanes.clone().map(divide).collect::<Stepped<_>>()?
        }
        Op::Binary(op) if op.is_float() => binary(&|a, b| Some(float::binary(op, ty.lane(), a, b))),
        Op::Binary(op) => binary(&|a, b| integer::binary(op, flags, ty.bits(), a, b)),
        Op::FNeg => unary(&|a| Some(float::negate(ty, a))),
        Op::Icmp(predicate) => binary(&|a, b| integer::compare(predicate, flags, args[0].ty.bits(), a, b)),
        Op::Fcmp(predicate) => binary(&|a, b| Some(float::compare(predicate, args[0].ty.lane(), a, b).into())),
        Op::Cast(CastOp::Bitcast) => arg(0).regroup(args[0].ty.bits(), shape(types, ty)),
        Op::Cast(op) => unary(&|a| cast(op, flags, args[0].ty.lane(), ty.lane(), a)),
        Op::Select => {
            lanes.clone().map(|lane| arg(if arg(0).lane(lane)?.bit(0) { 1 } else { 2 }).lane(lane).cloned()).collect()
        }
        Op::Freeze => arg(0).0.iter().map(|lane| Some(lane.clone().unwrap_or_default())).collect(),
        Op::Gep { scale, offset } => {
            let index = args.get(1).map_or(Some(0), |index| index.datum.word());
            unary(&|base| {
                Some(low_word(base).wrapping_add(index?.wrapping_mul(scale)).wrapping_add_signed(offset).into())
            })
        }

        Op::ExtractValue(index) => arg(0).member(types, args[0].ty, index),
        Op::InsertValue(index) => arg(0).clone().with_member(types, ty, index, arg(1)),
        Op::ExtractLane => Datum::from_iter([lane_named_by(1).and_then(|lane| arg(0).lane(lane).cloned())]),
        Op::InsertLane => {
            let place = lane_named_by(2);
            lanes.clone().map(|lane| arg(usize::from(lane == place?)).lane(lane).cloned()).collect()
        }
        Op::Shuffle(mask) => {
            let both: Vec<&Lane> = arg(0).0.iter().chain(&arg(1).0).collect();
            f.masks[mask].iter().map(|&lane| both[usize::try_from(lane).ok()?].clone()).collect()
        }
        Op::Intrinsic(which) => intrinsics::pure(types, which, ty, args)?,
        _ => return unsupported(format_args!("{op:?}")),
    };

    if flags.intersects(Flags::NNAN | Flags::NINF) && !ty.is_aggregate() {
        // A select promises nothing about the operand that it passes over.
        let inputs = args.iter().filter(|arg| op != Op::Select && arg.ty.lanes() == ty.lanes());
        for lane in lanes {
            let breaks = |operand: &TypedDatum| {
                let bits = operand.datum.lane(lane).filter(|_| operand.ty.lane().is_float());
                bits.is_some_and(|bits| float::breaks_promise(flags, operand.ty.lane(), bits))
            };
            if inputs.clone().any(breaks) || breaks(&TypedDatum { ty, datum: &result }) {
                result.0[lane] = None;
            }
        }
    }
    Ok(result)
}

fn cast(op: CastOp, flags: Flags, from: Type, to: Type, a: &BigUint) -> Lane {
    if flags.contains(Flags::NNEG) && Reading::signed(from.bits()).is_negative(a) {
        return None;
    }
    let signed = matches!(op, CastOp::SExt | CastOp::SiToFp | CastOp::FpToSi);
    let (source, target) = (Reading { bits: from.bits(), signed }, Reading { bits: to.bits(), signed });
    match op {
        CastOp::Trunc => {
            integer::keep_promises(flags, to.bits(), |reading| Reading { bits: from.bits(), ..reading }.of(a))
        }
        CastOp::FpTrunc | CastOp::FpExt => Some(float::narrow(to, float::widen(from, a))),
        CastOp::FpToUi | CastOp::FpToSi => target.exactly(&float::to_integer(float::widen(from, a))?),
        CastOp::UiToFp | CastOp::SiToFp => Some(float::from_integer(to, &source.of(a))),
        _ => Some(target.wrap(&source.of(a))),
    }
}
