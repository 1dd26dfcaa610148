//! Fixed-point products, which become ordinary arithmetic of twice the width.

use super::BodyBuilder;
use crate::ir::{BinaryOp, CastOp, Fault, IntPredicate, Op, Pos, Result, Type, Value};
use crate::verify;

impl BodyBuilder<'_> {
    /// The operands are the two factors and the scale. It rounds down, as LLVM does.
    #[cold]
    pub(super) fn fixed_product(
        &mut self,
        is_signed: bool,
        saturates: bool,
        operands: &[Value],
        pos: Pos,
    ) -> Result<Value> {
        let ty = self.f.ty(operands[0]);
        let bits = u64::from(ty.lane().bits());
        let scale = self.f.int_of(operands[2]).map(|scale| scale as u64);
        let scale = scale.filter(|&scale| scale <= bits - u64::from(is_signed));
        let scale = scale.ok_or_else(|| Fault::at(pos, "the scale must be a constant that the type has room for"))?;
        let wide = ty.with_lane(verify::integer_type(2 * bits, pos)?);
        let (extend, shift) = if is_signed { (CastOp::SExt, BinaryOp::AShr) } else { (CastOp::ZExt, BinaryOp::LShr) };

        let a = self.emit(Op::Cast(extend), wide, &operands[..1])?;
        let b = self.emit(Op::Cast(extend), wide, &operands[1..2])?;
        let product = self.emit(Op::Binary(BinaryOp::Mul), wide, &[a, b])?;
        let exact = self.with_number(shift, product, scale)?;
        let wrapped = self.emit(Op::Cast(CastOp::Trunc), ty, &[exact])?;
        if !saturates {
            return Ok(wrapped);
        }

        let zero = self.number_in_lanes(ty, 0)?;
        let mut limit = self.with_number(BinaryOp::Sub, zero, 1)?;
        if is_signed {
            let greatest = self.with_number(BinaryOp::LShr, limit, 1)?;
            let sign = self.with_number(BinaryOp::AShr, exact, 2 * bits - 1)?;
            let sign = self.emit(Op::Cast(CastOp::Trunc), ty, &[sign])?;
            limit = self.emit(Op::Binary(BinaryOp::Xor), ty, &[sign, greatest])?;
        }
        let restored = self.emit(Op::Cast(extend), wide, &[wrapped])?;
        let fits = self.emit(Op::Icmp(IntPredicate::Eq), ty.with_lane(Type::I1), &[restored, exact])?;
        self.emit(Op::Select, ty, &[fits, wrapped, limit])
    }

    fn with_number(&mut self, op: BinaryOp, value: Value, number: u64) -> Result<Value> {
        let ty = self.f.ty(value);
        let number = self.number_in_lanes(ty, number)?;
        self.emit(Op::Binary(op), ty, &[value, number])
    }

    fn number_in_lanes(&mut self, ty: Type, number: u64) -> Result<Value> {
        let lane = self.f.constant(ty.lane(), number);
        if ty.is_vector() { self.splat(lane, ty.lanes()) } else { Ok(lane) }
    }
}
