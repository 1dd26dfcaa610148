//! The instructions and intrinsics of funclets. A token is a value of type [`TOKEN`], and `none` is its zero.

use super::BodyBuilder;
use crate::ir::{
    Access, Align, Edge, Fault, FuncletOp, FuncletPad, Function, LandingPad, Op, Result, Span, Type, Value,
};

pub const TOKEN: Type = Type::I32;

impl BodyBuilder<'_> {
    fn check_system(&self) -> Result<()> {
        match self.module.system.is_coff() {
            true => Ok(()),
            false => Err(Fault::at(self.origin, "funclets are not supported outside Windows")),
        }
    }

    /// A `catchswitch` up to its labels, a `catchpad` or a `cleanuppad`. The first operand is the pad that it is within.
    pub fn funclet_pad(&mut self, kind: FuncletPad, operands: &[Value]) -> Result<Value> {
        self.check_system()?;
        if !self.is_at_top_of_block() {
            return Err(Fault::at(self.origin, "a pad must begin its block, which cannot be the entry block"));
        }
        let op = Op::LandingPad(self.f.add_pad(LandingPad { funclet: Some(kind), ..LandingPad::default() }));
        self.emit(op, TOKEN, operands)
    }

    /// The labels of a `catchswitch`, handlers first; or a `cleanupret`, with one edge or none.
    pub fn unwind(&mut self, token: Value, edges: Span<Edge>) -> Result<Value> {
        self.check_system()?;
        self.emit(Op::Unwind(edges), Type::VOID, &[token])
    }

    /// `catchret`, with its one edge.
    pub fn catch_return(&mut self, token: Value, edge: Span<Edge>) -> Result<Value> {
        self.check_system()?;
        self.emit(Op::Funclet(FuncletOp::CatchReturn), Type::VOID, &[token])?;
        self.emit(Op::Jump(edge), Type::VOID, &[])
    }

    /// `llvm.localescape` or `llvm.localaddress`.
    pub(super) fn frame_intrinsic(&mut self, op: FuncletOp, ty: Type, operands: &[Value]) -> Result<Value> {
        let is_slot = |&operand: &Value| match (self.f.op(operand), self.f.args(operand)) {
            // One with no operand stands for a value that is defined later.
            (Op::Alias, &[inner]) => matches!(self.f.op(inner), Op::Slot(_)),
            (op, _) => matches!(op, Op::Slot(_)),
        };
        let are_slots = operands.iter().all(is_slot);
        if op == FuncletOp::Escape && !(are_slots && self.block == Function::ENTRY) {
            return Err(Fault::at(self.origin, "llvm.localescape must stand in the entry block, and name its allocas"));
        }
        self.emit(Op::Funclet(op), ty, operands)
    }

    /// `llvm.localrecover`, of a function, its local address and an index.
    pub(super) fn recover_local(&mut self, operands: &[Value]) -> Result<Value> {
        let Some(index @ ..0x1000_0000) = self.f.bits_of(operands[2]) else {
            return Err(Fault::at(self.origin, "the index of llvm.localrecover must be a small constant"));
        };
        let offset = self.f.constant(Type::I32, u64::from(FuncletOp::FIRST_ESCAPE) + 4 * index);
        let place = self.address(Type::I8, &[operands[1], offset])?;
        self.emit(Op::Load(Access::plain(Align::of(4))), Type::PTR, &[place])
    }
}
