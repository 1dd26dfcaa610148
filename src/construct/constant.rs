//! Constants. An expression that is no symbol plus an offset stays ordinary instructions.

use smallvec::SmallVec;

use super::BodyBuilder;
use crate::ir::{BinaryOp, Bits, CastOp, Fault, GlobalId, Op, Pos, Result, Type, Value};

impl BodyBuilder<'_> {
    /// Takes the instruction that was just made of a constant expression, and folds it if it can.
    pub fn fold_constant(&mut self, value: Value) -> Value {
        if let Some(op) = self.folded(value) {
            self.list.pop();
            self.f.redefine(value, op, &[]);
        }
        value
    }

    /// The constant that an instruction comes to, where an operand can hold it.
    fn folded(&self, value: Value) -> Option<Op> {
        let (f, ty) = (&self.f, self.f.ty(value));
        let first = *f.args(value).first().filter(|_| !ty.is_vector() && !ty.is_aggregate() && ty.bits() <= 64)?;
        let added = match f.op(value) {
            Op::Gep { offset, .. } if f.args(value).len() == 1 => offset.into(),
            Op::Cast(CastOp::Bitcast | CastOp::PtrToInt | CastOp::IntToPtr | CastOp::Trunc | CastOp::ZExt) => 0,
            Op::Binary(BinaryOp::Add) => f.int_of(f.args(value)[1])?,
            Op::Binary(BinaryOp::Sub) => f.int_of(f.args(value)[1])?.wrapping_neg(),
            _ => return None,
        };
        match f.op(first) {
            Op::Const(bits) => Some(Op::Const(Bits::new(bits.get().wrapping_add_signed(added) & ty.mask()))),
            Op::Symbol(id, offset) if ty == Type::PTR || ty == Type::I32 => {
                Some(Op::Symbol(id, offset.wrapping_add(added as i32)))
            }
            _ => None,
        }
    }

    /// A vector or aggregate of these members. Those that take code are inserted afterwards.
    pub fn compose(&mut self, ty: Type, members: &[Value]) -> Result<Value> {
        let mut constants = SmallVec::<[Value; 16]>::from_slice(members);
        for member in &mut constants {
            if !self.f.op(*member).is_constant() {
                *member = self.leaf(Op::Poison, self.f.ty(*member));
            }
        }
        let mut whole =
            self.f.add(if members.is_empty() { Op::Zero } else { Op::Compose }, ty, &constants, self.origin);
        for (index, &member) in members.iter().enumerate().filter(|&(index, &member)| member != constants[index]) {
            whole = if ty.is_vector() {
                let lane = self.f.constant(Type::I32, index as u64);
                self.emit(Op::InsertLane, ty, &[whole, member, lane])?
            } else {
                self.emit(Op::InsertValue(index as u32), ty, &[whole, member])?
            };
        }
        Ok(whole)
    }

    /// An array of `i8`.
    pub fn string_constant(&mut self, ty: Type, bytes: &[u8]) -> Result<Value> {
        let members: Vec<_> = bytes.iter().map(|&byte| self.f.constant(Type::I8, byte.into())).collect();
        self.compose(ty, &members)
    }

    pub fn symbol_or_null(&self, value: Value, pos: Pos) -> Result<Option<GlobalId>> {
        match self.f.op(value) {
            Op::Symbol(id, 0) => Ok(Some(id)),
            _ if self.f.bits_of(value) == Some(0) => Ok(None),
            _ => Err(Fault::at(pos, "expected the address of a global, or null")),
        }
    }
}
