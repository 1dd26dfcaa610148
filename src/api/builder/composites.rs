//! Structs, arrays and vectors as values.

use super::{FunctionBuilder, Type, Value};
use crate::ir::{self, Fault, Op, Result, Types};
use crate::verify;

/// The type of a member or a lane.
fn member_type(types: &Types, whole: ir::Type, index: u32) -> Result<ir::Type> {
    if index < whole.lanes() { Ok(whole.lane()) } else { verify::member(types, whole, index.into(), 0).map(|it| it.0) }
}

impl FunctionBuilder<'_> {
    /// The value of any type whose bits are all zero.
    pub fn zero(&mut self, ty: Type) -> Value {
        self.make(|body, builder| Ok(body.zero(builder.value_type(ty)?)))
    }

    /// A struct, an array or a vector, from all of its members.
    ///
    /// ```
    /// use icefold::{ModuleBuilder, Type};
    ///
    /// let mut builder = ModuleBuilder::new();
    /// let pair = builder.struct_type(&[Type::I32, Type::I32]);
    /// let swap = builder.function("swap", &[pair], pair);
    /// let mut f = builder.define(swap);
    /// let given = f.parameter(0);
    /// let members = [f.member(given, 1), f.member(given, 0)];
    /// let swapped = f.compose(pair, &members);
    /// f.ret(Some(swapped));
    /// f.finish();
    /// assert!(builder.finish()?.to_string().contains("define { i32, i32 } @swap("));
    /// # Ok::<(), icefold::Error>(())
    /// ```
    pub fn compose(&mut self, ty: Type, members: &[Value]) -> Value {
        self.build(members, |b, members, builder| {
            let ty = builder.value_type(ty)?;
            for (index, &member) in (0..).zip(members) {
                b.expect_type(b.f.ty(member), member_type(b.types, ty, index)?, 0)?;
            }
            if !ty.is_aggregate() && !ty.is_vector() || member_type(b.types, ty, members.len() as u32).is_ok() {
                return Err(Fault::unlocated("compose needs all the members of a struct, an array or a vector"));
            }
            // The address of a slot or a global is no constant that a vector could hold.
            let is_address = |b: &crate::construct::BodyBuilder, it| matches!(b.f.op(it), Op::Slot(_) | Op::Symbol(..));
            let members: Result<Vec<_>> =
                members.iter().map(|&it| if is_address(b, it) { b.identity(it) } else { Ok(it) }).collect();
            b.compose(ty, &members?)
        })
    }

    /// One member of a struct or an array, or one lane of a vector.
    pub fn member(&mut self, whole: Value, index: u32) -> Value {
        self.build(&[whole], |b, operands, _| {
            let ty = member_type(b.types, b.f.ty(operands[0]), index)?;
            if b.f.ty(operands[0]).is_aggregate() {
                return b.emit(Op::ExtractValue(index), ty, operands);
            }
            let index = b.f.constant(ir::Type::I32, index.into());
            b.emit(Op::ExtractLane, ty, &[operands[0], index])
        })
    }

    /// A copy of a struct, an array or a vector, with one member replaced.
    pub fn with_member(&mut self, whole: Value, index: u32, member: Value) -> Value {
        self.build(&[whole, member], |b, operands, _| {
            let ty = b.f.ty(operands[0]);
            member_type(b.types, ty, index)?;
            if ty.is_aggregate() {
                return b.emit(Op::InsertValue(index), ty, operands);
            }
            let index = b.f.constant(ir::Type::I32, index.into());
            b.emit(Op::InsertLane, ty, &[operands[0], operands[1], index])
        })
    }

    /// A vector of the lanes that `picks` number. Those of `a` come first, and then those of `b`.
    pub fn shuffle(&mut self, a: Value, b: Value, picks: &[u32]) -> Value {
        self.build(&[a, b], |b, operands, _| {
            let ty = ir::Type::I32.with_lanes(verify::lane_count(picks.len() as u64, 0)?);
            let picks: Vec<_> = picks.iter().map(|&pick| b.f.constant(ir::Type::I32, pick.into())).collect();
            let mask = b.compose(ty, &picks)?;
            b.shuffle([operands[0], operands[1], mask])
        })
    }

    /// The address of one member of the struct or array of type `ty` that lies at `base`.
    pub fn member_address(&mut self, ty: Type, base: Value, index: u32) -> Value {
        self.build(&[base], |b, base, builder| {
            let (_, offset) = verify::member(b.types, builder.any_type(ty)?, index.into(), 0)?;
            b.emit(Op::Gep { scale: 0, offset: offset as i32 }, ir::Type::PTR, base)
        })
    }
}
