//! Simplifies one pure instruction: by folding, by the rules for integers, or by taking its operands apart.

use smallvec::SmallVec;

use super::{FLAGGED, Gvn};
use crate::analysis::alias::Pointer;
use crate::config::Optimizations;
use crate::ir::{BinaryOp, CastOp, Contents, Inst, IntPredicate, Intrinsic, Op, Type, Value};
use crate::opt::constant_folding::{self, Scalar};
use crate::opt::rules;

/// How many insertions a member is looked for behind.
const MEMBERS: usize = 16;

impl Gvn<'_, '_> {
    pub(super) fn simplify(&mut self, value: Value) -> Option<Value> {
        let Inst { op, ty, flags, args, .. } = self.f[value];
        let mut operands: SmallVec<[Value; 3]> = match self.f.lists[args] {
            [a] => SmallVec::from_buf_and_len([a; 3], 1),
            [a, b] => SmallVec::from_buf_and_len([a, b, b], 2),
            ref more => more.into(),
        };
        let scalars = || operands.iter().map(|&operand| Scalar::of(self.f, operand));
        if scalars().all(|scalar| scalar.is_some())
            && let Some(bits) = constant_folding::fold(op, ty, &scalars().flatten().collect::<SmallVec<[_; 3]>>())
        {
            return Some(self.constant(ty, bits));
        }
        if op == Op::Select {
            if let chosen @ Some(_) = self.chosen_arm(self.f.operands(value)) {
                return chosen;
            }
        } else if let Some(at) = operands.iter().position(|&it| self.f.op(it) == Op::Undef && self.f.ty(it).is_int()) {
            operands[at] = self.constant(self.f.ty(operands[at]), 0);
            return Some(self.build_flagged(op, ty, flags, &operands));
        }
        if !self.cx.config.allows(Optimizations::INSTCOMBINE) {
            return None;
        }
        if let (Some(swapped), &[a, b]) = (rules::swapped(op), &operands[..])
            && (self.f.op(a).is_constant() && !self.f.op(b).is_constant()
                || self.f.bits_of(a).is_some() && self.f.bits_of(b).is_none())
        {
            return Some(self.build_flagged(swapped, ty, flags, &[b, a]));
        }
        let simpler = match (op, &operands[..]) {
            (Op::Gep { scale, offset }, &[base, ref index @ ..]) => {
                self.address(base, index.first().copied(), scale, offset)
            }
            (Op::Icmp(predicate), &[a, b]) if ty == Type::I1 => self.compare(predicate, [a, b]),
            (Op::Binary(BinaryOp::Sub), &[a, b]) if ty == Type::I32 => self.pointer_difference([a, b]),
            (Op::Binary(BinaryOp::FDiv), &[a, b]) => {
                self.reciprocal(b).map(|it| self.build_flagged(Op::Binary(BinaryOp::FMul), ty, flags, &[a, it]))
            }
            (Op::Cast(cast), &[operand]) => self.cast(cast, operand, ty),
            (Op::ExtractValue(index), &[whole]) => self.member(whole, index, ty),
            (Op::ExtractLane | Op::InsertLane | Op::Shuffle(_), _) => self.lanes(value),
            (Op::Intrinsic(Intrinsic::IsConstant), &[operand]) => {
                Scalar::of(self.f, operand).map(|_| self.constant(ty, 1))
            }
            _ => None,
        };
        let simpler = simpler.or_else(|| rules::apply(self, value))?;
        self.cx.count(|| "instcombine: instructions".into());
        Some(simpler)
    }

    fn chosen_arm(&mut self, [condition, yes, no]: [Value; 3]) -> Option<Value> {
        let (chosen, other) = match (self.f.bits_of(condition), self.f.op(yes), self.f.op(no)) {
            (Some(bit), ..) => return Some(if bit == 0 { no } else { yes }),
            (None, Op::Undef | Op::Poison, _) => (no, yes),
            (None, _, Op::Undef | Op::Poison) => (yes, no),
            _ => return (yes == no).then_some(yes),
        };
        if self.f.op(other) == Op::Undef {
            self.drop_poison_flags(chosen, FLAGGED);
        }
        Some(chosen)
    }

    fn gep(&mut self, base: Value, index: Option<Value>, scale: u32, offset: i32) -> Value {
        match index {
            Some(index) => self.build(Op::Gep { scale, offset }, Type::PTR, &[base, index]),
            None => self.build(Op::Gep { scale: 0, offset }, Type::PTR, &[base]),
        }
    }

    /// Gathers the constants of an address in its last step.
    fn address(&mut self, base: Value, index: Option<Value>, scale: u32, offset: i32) -> Option<Value> {
        if let Some(index) = index.and_then(|index| if scale == 0 { Some(0) } else { self.f.bits_of(index) }) {
            // A slot that had a variable index may now be split.
            if matches!(self.f.op(base), Op::Slot(_)) {
                self.f.contents |= Contents::UNSIMPLIFIED;
            }
            return Some(self.gep(base, None, 0, offset.wrapping_add((index as u32).wrapping_mul(scale) as i32)));
        }
        match (self.f.op(base), self.f.args(base), index) {
            (_, _, None) if offset == 0 => Some(base),
            (Op::Symbol(id, own), _, None) => Some(self.literal(Op::Symbol(id, own.wrapping_add(offset)), Type::PTR)),
            (Op::Const(bits), _, None) => Some(self.constant(Type::PTR, bits.get().wrapping_add(offset as u64))),
            (Op::Gep { offset: inner, .. }, &[base], _) => {
                Some(self.gep(base, index, scale, offset.wrapping_add(inner)))
            }
            _ => None,
        }
    }

    /// How many bytes `a` lies behind `b`, if one is an offset from the other or both from the same.
    fn distance(&mut self, [a, b]: [Value; 2]) -> Option<Value> {
        if let Some(distance) = Pointer::of(self.f, b).distance_to(Pointer::of(self.f, a)) {
            return Some(self.constant(Type::I32, distance as u64));
        }
        let (Op::Gep { scale, offset }, &[base, index]) = (self.f.op(a), self.f.args(a)) else { return None };
        let offset = offset.wrapping_add(Pointer::of(self.f, b).distance_to(Pointer::of(self.f, base))?);
        let bytes = self.binary(BinaryOp::Mul, index, scale.into());
        Some(self.binary(BinaryOp::Add, bytes, offset as u64))
    }

    fn cast_from(&self, cast: CastOp, value: Value, from: Type) -> Option<Value> {
        (self.f.op(value) == Op::Cast(cast))
            .then(|| self.f.args(value)[0])
            .filter(|&operand| self.f.ty(operand) == from)
    }

    fn pointer_difference(&mut self, numbers: [Value; 2]) -> Option<Value> {
        let [a, b] = numbers.map(|number| self.cast_from(CastOp::PtrToInt, number, Type::PTR));
        self.distance([a?, b?])
    }

    fn compare(&mut self, predicate: IntPredicate, [a, b]: [Value; 2]) -> Option<Value> {
        if let Some(truth) = self.decide(predicate, [a, b]) {
            return Some(self.constant(Type::I1, truth.into()));
        }
        let (cast, from) = match self.f.ty(a) {
            Type::PTR => (CastOp::IntToPtr, Type::I32),
            Type::I32 => (CastOp::PtrToInt, Type::PTR),
            _ => return None,
        };
        let operands = match (self.cast_from(cast, a, from), self.cast_from(cast, b, from), self.f.bits_of(b)) {
            (Some(a), Some(b), _) => [a, b],
            (Some(a), _, Some(bits)) => [a, self.constant(from, bits)],
            _ if from == Type::I32 && predicate.is_equality() => {
                let distance = Pointer::of(self.f, b).distance_to(Pointer::of(self.f, a))?;
                [distance as u64, 0].map(|bits| self.constant(Type::I32, bits))
            }
            _ => return None,
        };
        Some(self.build(Op::Icmp(predicate), Type::I1, &operands))
    }

    /// That of a power of two, which is exact.
    fn reciprocal(&mut self, divisor: Value) -> Option<Value> {
        let Scalar { ty, bits } = Scalar::of(self.f, divisor)?;
        let (fraction, bias) =
            [(Type::F32, (23, 127)), (Type::F64, (52, 1023))].into_iter().find(|format| format.0 == ty)?.1;
        let exponent = bits >> fraction;
        (bits == exponent << fraction && (1..2 * bias).contains(&exponent))
            .then(|| self.constant(ty, (2 * bias - exponent) << fraction))
    }

    fn cast(&mut self, cast: CastOp, operand: Value, to: Type) -> Option<Value> {
        use CastOp::*;
        let (inner, from) = (self.f.op(operand), self.f.ty(operand));
        match (cast, inner) {
            (Bitcast, _) if from == to => Some(operand),
            (Bitcast | IntToPtr | PtrToInt, Op::Undef | Op::Poison) => Some(self.literal(inner, to)),
            (Bitcast, Op::Cast(Bitcast)) => Some(self.build(Op::Cast(Bitcast), to, &[self.f.args(operand)[0]])),
            (Bitcast, _) => self.recast_constant(operand, to),
            (PtrToInt, Op::Cast(IntToPtr)) if to == Type::I32 => self.cast_from(IntToPtr, operand, to),
            (IntToPtr, Op::Cast(PtrToInt)) if from == Type::I32 => self.cast_from(PtrToInt, operand, to),
            (FpTrunc, Op::Cast(FpExt)) => self.cast_from(FpExt, operand, to),
            _ => None,
        }
    }

    fn member(&mut self, mut whole: Value, index: u32, ty: Type) -> Option<Value> {
        for _ in 0..MEMBERS {
            match (self.f.op(whole), self.f.args(whole)) {
                (Op::InsertValue(at), &[_, member]) if at == index => return Some(self.leader(member)),
                (Op::InsertValue(_), &[rest, _]) => whole = rest,
                (Op::Compose, members) => return Some(self.leader(members[index as usize])),
                (Op::Zero, _) if !ty.is_aggregate() && !ty.is_vector() => return Some(self.constant(ty, 0)),
                (op @ (Op::Zero | Op::Undef | Op::Poison), _) => return Some(self.literal(op, ty)),
                (Op::Intrinsic(which), &[a, b]) => return self.checked_result(which, [a, b], index),
                _ => break,
            }
        }
        None
    }

    /// A member of `llvm.*.with.overflow`, if the overflow is known.
    fn checked_result(&mut self, which: Intrinsic, [a, b]: [Value; 2], index: u32) -> Option<Value> {
        use {BinaryOp::*, Intrinsic::*};
        let ty = self.f.ty(a);
        let (op, signed) = match which {
            _ if !ty.is_int() || ty.bits() > 64 => return None,
            SAddWithOverflow | UAddWithOverflow => (Add, which == SAddWithOverflow),
            SSubWithOverflow | USubWithOverflow => (Sub, which == SSubWithOverflow),
            SMulWithOverflow | UMulWithOverflow => (Mul, which == SMulWithOverflow),
            _ => return None,
        };
        let overflows = match Scalar::of(self.f, a).zip(Scalar::of(self.f, b)) {
            Some((a, b)) => constant_folding::checked(op, signed, a, b)?.1,
            None => self.stays_in_range(op, signed, [a, b]).then_some(false)?,
        };
        Some(if index == 0 {
            self.build(Op::Binary(op), ty, &[a, b])
        } else {
            self.constant(Type::I1, overflows.into())
        })
    }
}
