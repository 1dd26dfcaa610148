//! Memory that is volatile or shared among threads, and stack memory of a size that is computed.

use super::{FunctionBuilder, Type, Value};
use crate::construct::BodyBuilder;
use crate::ir::{self, Op, RmwOp};
use crate::verify;

/// How an access is ordered with others. An atomic one needs an address that is aligned to its size.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Ordering {
    /// Not atomic, but neither dropped, merged nor moved past another such access.
    Volatile,
    /// Atomic, and no more.
    Relaxed,
    /// No later access moves above it.
    Acquire,
    /// No earlier access moves below it.
    Release,
    /// Both [`Self::Acquire`] and [`Self::Release`].
    AcqRel,
    /// As [`Self::AcqRel`], and all threads see these in one order.
    SeqCst,
}

impl Ordering {
    fn atomic(self) -> ir::Ordering {
        match self {
            Self::Volatile => ir::Ordering::NotAtomic,
            Self::Relaxed => ir::Ordering::Monotonic,
            Self::Acquire => ir::Ordering::Acquire,
            Self::Release => ir::Ordering::Release,
            Self::AcqRel => ir::Ordering::AcqRel,
            Self::SeqCst => ir::Ordering::SeqCst,
        }
    }

    fn access(self, b: &BodyBuilder, ty: ir::Type) -> ir::Result<ir::Access> {
        if self == Self::Volatile {
            Ok(ir::Access { volatile: true, ..super::body::ACCESS })
        } else {
            self.update(b, ty)
        }
    }

    fn update(self, b: &BodyBuilder, ty: ir::Type) -> ir::Result<ir::Access> {
        if self == Self::Volatile || ty.is_vector() {
            return Err(ir::Fault::unlocated("an atomic access needs an atomic ordering, and a scalar"));
        }
        let ordering = self.atomic();
        Ok(ir::Access { ordering, ..ir::Access::plain(b.natural_alignment(ty, ordering)) })
    }
}

/// What an atomic update makes of the old value and its operand.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum AtomicOp {
    /// The operand.
    Swap,
    /// The sum of integers, or of floats.
    Add,
    /// The difference of integers, or of floats.
    Sub,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// The lesser, signed.
    SMin,
    /// The greater, signed.
    SMax,
    /// The lesser, unsigned.
    UMin,
    /// The greater, unsigned.
    UMax,
}

impl AtomicOp {
    fn op(self, ty: ir::Type) -> RmwOp {
        match self {
            Self::Swap => RmwOp::Xchg,
            Self::Add if ty.is_float() => RmwOp::FAdd,
            Self::Sub if ty.is_float() => RmwOp::FSub,
            Self::Add => RmwOp::Add,
            Self::Sub => RmwOp::Sub,
            Self::And => RmwOp::And,
            Self::Or => RmwOp::Or,
            Self::Xor => RmwOp::Xor,
            Self::SMin => RmwOp::Min,
            Self::SMax => RmwOp::Max,
            Self::UMin => RmwOp::UMin,
            Self::UMax => RmwOp::UMax,
        }
    }
}

impl FunctionBuilder<'_> {
    /// As [`stack_slot`](Self::stack_slot), for a size that is an [`I32`](Type::I32). It takes new bytes each
    /// time that it runs; `llvm.stacksave` and `llvm.stackrestore` give them back early.
    pub fn allocate(&mut self, size: Value, align: u32) -> Value {
        self.build(&[size], |b, size, _| b.emit(Op::Alloca(verify::alignment(align.into(), 0)?), ir::Type::PTR, size))
    }

    /// A volatile or atomic [`load`](Self::load).
    pub fn load_ordered(&mut self, ty: Type, address: Value, ordering: Ordering) -> Value {
        self.build(&[address], |b, address, builder| {
            let ty = builder.value_type(ty)?;
            b.emit(Op::Load(ordering.access(b, ty)?), ty, address)
        })
    }

    /// A volatile or atomic [`store`](Self::store).
    pub fn store_ordered(&mut self, value: Value, address: Value, ordering: Ordering) {
        self.build(&[value, address], |b, operands, _| {
            b.emit(Op::Store(ordering.access(b, b.f.ty(operands[0]))?), ir::Type::VOID, operands)
        });
    }

    /// Changes memory in one step, and gives what it held before.
    pub fn atomic_update(&mut self, op: AtomicOp, address: Value, operand: Value, ordering: Ordering) -> Value {
        self.build(&[address, operand], |b, operands, _| {
            let ty = b.f.ty(operands[1]);
            b.emit(Op::AtomicRmw(op.op(ty), ordering.update(b, ty)?), ty, operands)
        })
    }

    /// Stores `new` if memory holds `expected`. Gives a struct of what it held, and whether that was so.
    pub fn compare_exchange(&mut self, address: Value, expected: Value, new: Value, ordering: Ordering) -> Value {
        self.build(&[address, expected, new], |b, operands, _| {
            b.compare_exchange(ordering.update(b, b.f.ty(operands[1]))?, [operands[0], operands[1], operands[2]])
        })
    }

    /// Orders the accesses around it, by [`Ordering::Acquire`] or something stronger.
    pub fn fence(&mut self, ordering: Ordering) {
        self.build(&[], |b, _, _| b.fence(ordering.atomic(), false, 0));
    }
}
