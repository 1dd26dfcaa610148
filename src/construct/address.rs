//! `getelementptr`, reduced to scales and offsets.

use smallvec::SmallVec;

use super::BodyBuilder;
use crate::ir::{BinaryOp, CastOp, Fault, Op, Result, Shape, Type, Value};
use crate::{print, verify};

impl BodyBuilder<'_> {
    /// Computes an address from a base and its indices. The result is always a new instruction.
    pub fn address(&mut self, source: Type, operands: &[Value]) -> Result<Value> {
        let (mut base, mut ty, mut offset) = (operands[0], source, 0u32);
        let mut lanes = self.f.ty(base).lanes();
        let mut scaled = SmallVec::<[(Value, u32); 4]>::new();
        for (depth, &index) in operands[1..].iter().enumerate() {
            let index_type = self.f.ty(index);
            if !index_type.is_int() {
                if !index_type.is_vector() || !index_type.lane().is_int() || lanes != 0 && lanes != index_type.lanes() {
                    return Err(Fault::at(self.origin, "an index must be an integer, or a vector of them that fits"));
                }
                lanes = index_type.lanes();
            }
            let constant = self.uniform_index(index);
            if depth > 0 {
                ty = match self.types.aggregate(ty).map(|aggregate| &aggregate.shape) {
                    Some(&Shape::Array { element, .. }) => element,
                    Some(Shape::Struct { .. }) => {
                        let field = constant.filter(|_| index_type.lane() == Type::I32);
                        let not_constant = || Fault::at(self.origin, "an index into a struct must be a constant i32");
                        let field_offset;
                        (ty, field_offset) =
                            verify::member(self.types, ty, field.ok_or_else(not_constant)?.into(), self.origin)?;
                        offset = offset.wrapping_add(field_offset as u32);
                        continue;
                    }
                    None if ty.is_vector() => ty.lane(),
                    None => {
                        let ty = print::type_name(self.types, ty);
                        return Err(Fault::at(self.origin, format!("too many indices: {ty} has no members")));
                    }
                };
            }
            let scale = self.types.size(ty) as u32;
            match constant {
                Some(constant) => offset = offset.wrapping_add(constant.wrapping_mul(scale)),
                None => scaled.push((self.as_i32(index, true)?, scale)),
            }
        }
        if lanes != 0 {
            return self.vector_address(base, &scaled, offset, lanes);
        }
        let Some((&(last, scale), earlier)) = scaled.split_last() else {
            return self.emit(Op::Gep { scale: 0, offset: offset as i32 }, Type::PTR, &[base]);
        };
        for &(index, scale) in earlier {
            base = self.emit(Op::Gep { scale, offset: 0 }, Type::PTR, &[base, index])?;
        }
        self.emit(Op::Gep { scale, offset: offset as i32 }, Type::PTR, &[base, last])
    }

    /// The low word of an index that is the same constant in all lanes.
    #[inline(always)]
    fn uniform_index(&self, index: Value) -> Option<u32> {
        let f = &self.f;
        let int = match f.op(index) {
            Op::Const(_) => f.int_of(index),
            Op::Zero => Some(0),
            Op::Compose => {
                f.int_of(f.args(index)[0]).filter(|&a| f.args(index).iter().all(|&b| f.int_of(b) == Some(a)))
            }
            _ => None,
        };
        int.map(|int| int as u32)
    }

    fn vector_address(&mut self, base: Value, scaled: &[(Value, u32)], offset: u32, lanes: u32) -> Result<Value> {
        let ints = Type::I32.with_lanes(lanes);
        let base_lanes = self.f.ty(base).lanes();
        self.expect_type(self.f.ty(base), Type::PTR.with_lanes(base_lanes), self.origin)?;
        let base = self.emit(Op::Cast(CastOp::PtrToInt), Type::I32.with_lanes(base_lanes), &[base])?;
        let mut sum = self.splat(base, lanes)?;
        let offset = (offset != 0).then(|| (self.f.constant(Type::I32, offset.into()), 1));
        for &(index, scale) in scaled.iter().chain(&offset) {
            let mut term = self.splat(index, lanes)?;
            if scale != 1 {
                let scale = self.f.constant(Type::I32, scale.into());
                let scale = self.splat(scale, lanes)?;
                term = self.emit(Op::Binary(BinaryOp::Mul), ints, &[term, scale])?;
            }
            sum = self.emit(Op::Binary(BinaryOp::Add), ints, &[sum, term])?;
        }
        self.emit(Op::Cast(CastOp::IntToPtr), Type::PTR.with_lanes(lanes), &[sum])
    }

    /// A scalar in every lane; a vector is left as it is.
    pub fn splat(&mut self, value: Value, lanes: u32) -> Result<Value> {
        let ty = self.f.ty(value);
        if ty.is_vector() {
            return Ok(value);
        }
        let ty = ty.with_lanes(lanes);
        if self.f.op(value).is_constant() && !matches!(self.f.op(value), Op::Slot(_)) {
            return self.compose(ty, &SmallVec::<[Value; 16]>::from_elem(value, lanes as usize));
        }
        let (poison, zero) = (self.leaf(Op::Poison, ty), self.f.constant(Type::I32, 0));
        let first = self.emit(Op::InsertLane, ty, &[poison, value, zero])?;
        let mask = self.f.masks.collect((0..lanes).map(|_| 0));
        self.emit(Op::Shuffle(mask), ty, &[first, poison])
    }

    #[inline]
    pub(super) fn as_i32(&mut self, int: Value, signed: bool) -> Result<Value> {
        let ty = self.f.ty(int);
        let op = match ty.bits() {
            32 => return Ok(int),
            33.. => CastOp::Trunc,
            _ if signed => CastOp::SExt,
            _ => CastOp::ZExt,
        };
        self.emit(Op::Cast(op), ty.with_lane(Type::I32), &[int])
    }
}
