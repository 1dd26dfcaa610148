//! `llvm.experimental.constrained.*`: operations that read the rounding mode and raise exceptions.
//!
//! Each becomes the ordinary operation between [`Intrinsic::Pin`]s, which have effects and hide their values. So it
//! is never dropped, folded, merged with another, or moved past a call, and no pass needs a rule of its own for
//! that. A vector is computed lane by lane, since the spare lanes of a register could raise exceptions too.

use smallvec::SmallVec;

use super::BodyBuilder;
use crate::ir::{Flags, Intrinsic, Op, Result, Type, Value};
use crate::verify;

impl BodyBuilder<'_> {
    pub(super) fn constrained(&mut self, op: Op, ty: Type, args: &[Value], flags: Flags) -> Result<Value> {
        verify::Rules::for_input(self.module, &self.f).check(op, ty, args, self.origin)?;
        if !ty.is_vector() {
            return self.pinned(op, ty, args, flags);
        }
        let mut vector = self.leaf(Op::Poison, ty);
        for index in 0..ty.lanes() {
            let index = self.f.constant(Type::I32, index.into());
            let lane = |&arg: &Value| match self.f.ty(arg) {
                ty if ty.is_vector() => self.emit(Op::ExtractLane, ty.lane(), &[arg, index]),
                _ => Ok(arg),
            };
            let lanes: SmallVec<[Value; 3]> = args.iter().map(lane).collect::<Result<_>>()?;
            let result = self.pinned(op, ty.lane(), &lanes, flags)?;
            vector = self.emit(Op::InsertLane, ty, &[vector, result, index])?;
        }
        Ok(vector)
    }

    fn pinned(&mut self, op: Op, ty: Type, args: &[Value], flags: Flags) -> Result<Value> {
        let args: SmallVec<[Value; 3]> = args.iter().map(|&arg| self.pin(arg)).collect::<Result<_>>()?;
        let result = self.emit_flagged(op, ty, &args, flags)?;
        self.pin(result)
    }

    fn pin(&mut self, value: Value) -> Result<Value> {
        self.emit(Op::Intrinsic(Intrinsic::Pin), self.f.ty(value), &[value])
    }
}
