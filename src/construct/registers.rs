//! `llvm.read_register` and `llvm.write_register`, which C's global register variables become.
//!
//! Only the stack pointer and the frame pointer can be named, since all other registers are allocated.

use super::BodyBuilder;
use crate::ir::{CastOp, Fault, Intrinsic, Op, Pos, Result, Type, Value};

impl BodyBuilder<'_> {
    /// `operands` hold the value to write, if there is one.
    pub(super) fn named_register(
        &mut self,
        name: &[u8],
        ty: Type,
        operands: &[Value],
        pos: Pos,
    ) -> Result<Option<Value>> {
        let pointer = match (name, ty, operands) {
            (b"esp", Type::I32, []) => self.emit(Op::Intrinsic(Intrinsic::StackSave), Type::PTR, &[])?,
            (b"ebp", Type::I32, []) => {
                let depth = self.f.constant(Type::I32, 0);
                self.emit(Op::Intrinsic(Intrinsic::FrameAddress), Type::PTR, &[depth])?
            }
            (b"esp", Type::VOID, &[word]) if self.is_left_in_esp(word) => return Ok(None),
            (b"esp", Type::VOID, &[word]) => {
                let pointer = self.emit(Op::Cast(CastOp::IntToPtr), Type::PTR, &[word])?;
                return self.emit(Op::Intrinsic(Intrinsic::StackRestore), ty, &[pointer]).map(Some);
            }
            _ => {
                let name = name.escape_ascii();
                let message = format!("this use of the register '{name}' is not supported");
                return Err(Fault::at(pos, format!("{message}: esp can be read or written, and ebp read, as an i32")));
            }
        };
        self.emit(Op::Cast(CastOp::PtrToInt), ty, &[pointer]).map(Some)
    }

    /// Kernels name esp as an output of inline assembly that calls. Writing that back would cost a frame pointer.
    fn is_left_in_esp(&self, word: Value) -> bool {
        let (producer, index) = match self.f.op(word) {
            Op::ExtractValue(index) => (self.f.args(word)[0], index as usize),
            _ => (word, 0),
        };
        let Op::Asm(id) = self.f.op(producer) else { return false };
        let mut results = self.f.asms[id].constraints.split(',').filter(|it| it.starts_with('=') && !it.contains('*'));
        let moves_esp = |it: &&Value| matches!(self.f.op(**it), Op::Asm(_) | Op::Alloca(_) | Op::Intrinsic(_));
        results.nth(index).is_some_and(|result| result.ends_with("{esp}"))
            && self.list.iter().rev().take(64).find(moves_esp) == Some(&producer)
    }
}
