//! The instructions whose result type has to be worked out, or that become something else. Any other is
//! one call of [`BodyBuilder::emit`].

use smallvec::SmallVec;

use super::BodyBuilder;
use crate::ir::{BinaryOp, CastOp, Clause, Fault, Flags, FloatPredicate, LandingPad, Op, Pos, Result, Type, Value};
use crate::verify;

pub const FAST_MATH: Flags = Flags::NNAN.union(Flags::NINF).union(Flags::NSZ).union(Flags::REASSOC);

/// The flags that an operation may have.
#[inline]
pub fn binary_flags(op: BinaryOp) -> Flags {
    match op {
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl => Flags::NSW | Flags::NUW,
        BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::LShr | BinaryOp::AShr => Flags::EXACT,
        BinaryOp::Or => Flags::DISJOINT,
        _ if op.is_float() => FAST_MATH,
        _ => Flags::empty(),
    }
}

#[inline]
pub fn cast_flags(op: CastOp) -> Flags {
    match op {
        CastOp::Trunc => Flags::NSW | Flags::NUW,
        CastOp::ZExt => Flags::NNEG,
        CastOp::UiToFp => Flags::NNEG | FAST_MATH,
        CastOp::FpTrunc | CastOp::FpExt | CastOp::SiToFp => FAST_MATH,
        _ => Flags::empty(),
    }
}

pub fn float_predicate(word: &[u8]) -> Option<FloatPredicate> {
    FloatPredicate::NAMES.iter().position(|name| name.as_bytes() == word).map(|number| FloatPredicate(number as u8))
}

impl BodyBuilder<'_> {
    /// `op` is an `icmp` or an `fcmp`.
    #[inline(always)]
    pub fn compare(&mut self, op: Op, operands: [Value; 2], flags: Flags) -> Result<Value> {
        self.emit_flagged(op, verify::condition_type(self.f.ty(operands[0])), &operands, flags)
    }

    /// A `bitcast` from or to a byte type, which alone may also hold a pointer.
    #[inline]
    pub fn byte_cast(&mut self, operand: Value, to: Type) -> Result<Value> {
        let from = self.f.ty(operand);
        let op = match [from, to].map(|ty| ty.lane() == Type::PTR) {
            [true, false] if to.bits() == from.bits() => CastOp::PtrToInt,
            [false, true] if to.bits() == from.bits() => CastOp::IntToPtr,
            _ => CastOp::Bitcast,
        };
        self.cast(op, operand, to, Flags::empty())
    }

    #[inline]
    pub fn cast(&mut self, op: CastOp, operand: Value, to: Type, flags: Flags) -> Result<Value> {
        if op == CastOp::Bitcast && to == self.f.ty(operand) && !to.is_aggregate() {
            return self.identity(operand);
        }
        self.emit_flagged(Op::Cast(op), to, &[operand], flags)
    }

    /// An instruction that gives its operand. It stays until its uses have been verified.
    pub fn identity(&mut self, operand: Value) -> Result<Value> {
        self.has_identities = true;
        self.emit(Op::Alias, self.f.ty(operand), &[operand])
    }

    /// The path has at least one index, each with its origin.
    pub fn extract_value(&mut self, whole: Value, path: &[(u64, Pos)]) -> Result<Value> {
        path.iter().try_fold(whole, |outer, &(index, pos)| {
            let (ty, _) = verify::member(self.types, self.f.ty(outer), index, pos)?;
            self.emit(Op::ExtractValue(index as u32), ty, &[outer])
        })
    }

    /// Takes the aggregates along the path apart, and puts them together again.
    pub fn insert_value(&mut self, whole: Value, member: Value, path: &[(u64, Pos)]) -> Result<Value> {
        let mut outers = SmallVec::<[Value; 4]>::from_slice(&[whole]);
        for step in path.windows(2) {
            outers.push(self.extract_value(outers[outers.len() - 1], &step[..1])?);
        }
        outers.iter().zip(path).rev().try_fold(member, |inner, (&outer, &(index, pos))| {
            verify::member(self.types, self.f.ty(outer), index, pos)?;
            self.emit(Op::InsertValue(index as u32), self.f.ty(outer), &[outer, inner])
        })
    }

    pub fn extract_lane(&mut self, operands: [Value; 2]) -> Result<Value> {
        let ty = self.f.ty(operands[0]);
        self.emit(Op::ExtractLane, if ty.is_vector() { ty.lane() } else { ty }, &operands)
    }

    pub fn shuffle(&mut self, [a, b, mask]: [Value; 3]) -> Result<Value> {
        let (f, mask_type) = (&self.f, self.f.ty(mask));
        let lane = |value| match f.op(value) {
            Op::Zero => Some(0),
            Op::Undef | Op::Poison => Some(-1),
            _ => f.bits_of(value).map(|bits| bits.min(i32::MAX as u64) as i32),
        };
        let lanes: Option<SmallVec<[i32; 16]>> = match f.op(mask) {
            _ if !mask_type.is_vector() || mask_type.lane() != Type::I32 || !f.ty(a).is_vector() => None,
            Op::Compose => f.args(mask).iter().copied().map(lane).collect(),
            _ => (0..mask_type.lanes()).map(|_| lane(mask)).collect(),
        };
        let refused = || Fault::at(self.origin, "shufflevector takes two vectors and a constant vector of i32");
        let (lanes, ty) = (lanes.ok_or_else(refused)?, f.ty(a).with_lanes(mask_type.lanes()));
        verify::value_type(self.types, ty, self.origin)?;
        let op = Op::Shuffle(self.f.masks.add(&lanes));
        self.emit(op, ty, &[a, b])
    }

    /// The clause of a landing pad that allows the types in a constant array.
    pub fn filter(&self, list: Value, pos: Pos) -> Result<Clause> {
        let size = self.types.size(self.f.ty(list));
        let allowed = match self.f.op(list) {
            Op::Compose => self.f.args(list).iter().map(|&info| self.symbol_or_null(info, pos)).collect(),
            Op::Zero => Ok(vec![None; size as usize / 4]),
            _ if size == 0 => Ok(Vec::new()),
            _ => Err(Fault::at(pos, "a filter takes a constant array")),
        };
        allowed.map(Clause::Filter)
    }

    pub fn landing_pad(&mut self, pad: LandingPad, ty: Type) -> Result<Value> {
        if !self.is_at_top_of_block() {
            return Err(Fault::at(self.origin, "a landingpad must begin its block, which cannot be the entry block"));
        }
        if self.module.system.exceptions == crate::target::ExceptionModel::Funclets {
            return Err(Fault::at(self.origin, "a landingpad is not supported in Microsoft's ABI, which has funclets"));
        }
        let op = Op::LandingPad(self.f.pads.push(pad));
        self.emit(op, ty, &[])
    }
}
