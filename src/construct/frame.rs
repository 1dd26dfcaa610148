//! The intrinsics that speak of the function's own stack: lifetimes and trampolines.

use super::BodyBuilder;
use crate::ir::{Access, BinaryOp, CastOp, Fault, GlobalKind, Marker, Op, Result, Type, Value};

impl BodyBuilder<'_> {
    /// What a pointer is, behind the casts and the offsets of zero that typed pointers need.
    pub(super) fn underlying(&self, mut pointer: Value) -> Op {
        const MOST_CASTS: usize = 8;
        for _ in 0..MOST_CASTS {
            let (Op::Alias | Op::Gep { offset: 0, .. }, &[inner]) = (self.f.op(pointer), self.f.args(pointer)) else {
                break;
            };
            pointer = inner;
        }
        self.f.op(pointer)
    }

    /// `llvm.lifetime.start` or `llvm.lifetime.end`, which only optimisations have a use for.
    pub(super) fn lifetime(&mut self, starts: bool, pointer: Value) -> Result<()> {
        if !self.config.optimize {
            return Ok(());
        }
        let marker = match self.underlying(pointer) {
            Op::Slot(slot) if starts => Marker::Start(slot),
            Op::Slot(slot) => Marker::End(slot),
            op if !starts || op.is_constant() || matches!(op, Op::Alloca(_)) => return Ok(()),
            _ => {
                self.has_unknown_lifetime = true;
                return Ok(());
            }
        };
        self.emit(Op::Lifetime(marker), Type::VOID, &[]).map(drop)
    }

    /// `llvm.init.trampoline` writes ten bytes of code:
    /// ```text
    /// mov $chain, %ecx        or %eax, as the function's convention has it
    /// jmp function
    /// ```
    pub(super) fn init_trampoline(&mut self, [code, function, chain]: [Value; 3]) -> Result<()> {
        const MOV_EAX: u64 = 0xb8;
        const JMP: u64 = 0xe9;
        const LENGTH: i32 = 10;
        let conv = match self.underlying(function) {
            Op::Symbol(id, 0) if let GlobalKind::Function { attrs, .. } = self.module[id].kind => attrs.conv,
            _ => return Err(Fault::at(self.origin, "llvm.init.trampoline needs the name of a function")),
        };
        let end = self.emit(Op::Gep { scale: 0, offset: LENGTH }, Type::PTR, &[code])?;
        let to = self.emit(Op::Cast(CastOp::PtrToInt), Type::I32, &[function])?;
        let from = self.emit(Op::Cast(CastOp::PtrToInt), Type::I32, &[end])?;
        let distance = self.emit(Op::Binary(BinaryOp::Sub), Type::I32, &[to, from])?;
        let (mov, jmp) =
            (self.f.constant(Type::I8, MOV_EAX + u64::from(conv.is_like_c())), self.f.constant(Type::I8, JMP));
        for (offset, value) in [(0, mov), (1, chain), (5, jmp), (6, distance)] {
            let address = self.emit(Op::Gep { scale: 0, offset }, Type::PTR, &[code])?;
            // It is read as code, which no optimiser would see.
            let access = Access { volatile: true, ..Access::UNALIGNED };
            self.emit(Op::Store(access), Type::VOID, &[value, address])?;
        }
        Ok(())
    }
}
