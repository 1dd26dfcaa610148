//! The instructions that allocate memory, or order accesses to it.

use super::BodyBuilder;
use crate::ir::{
    Access, Align, BinaryOp, Buffer, CastOp, Fault, Function, IntPredicate, Op, Ordering, Pos, Result, RmwOp, Shape,
    StackSlot, Type, Value,
};
use crate::verify;

/// The one ordering that stands for both of a `cmpxchg`.
pub fn exchange_ordering(on_success: Ordering, on_failure: Ordering, pos: Pos) -> Result<Ordering> {
    match on_failure {
        Ordering::SeqCst => Ok(Ordering::SeqCst),
        Ordering::Monotonic | Ordering::Acquire => Ok(on_success),
        _ => Err(Fault::at(pos, "a cmpxchg that fails is monotonic, acquire or seq_cst")),
    }
}

impl BodyBuilder<'_> {
    /// One of a fixed size in the entry block is a slot of the frame.
    pub fn alloca(&mut self, ty: Type, count: Option<Value>, align: Option<Align>) -> Result<Value> {
        self.allocate(ty, count, align, self.block == Function::ENTRY)
    }

    /// `alloca inalloca`: the arguments of a call, which must lie at the top of the stack.
    pub fn argument_area(&mut self, ty: Type, count: Option<Value>, align: Option<Align>) -> Result<Value> {
        self.allocate(ty, count, align, false)
    }

    #[inline]
    fn allocate(&mut self, ty: Type, count: Option<Value>, align: Option<Align>, in_frame: bool) -> Result<Value> {
        if count.is_some_and(|count| !self.f.ty(count).is_int()) {
            return Err(Fault::at(self.origin, "the count of an alloca must be an integer"));
        }
        let align = align.unwrap_or_else(|| Align::of(self.types.align(ty)));
        let fixed_count = count.map_or(Some(1), |count| self.f.bits_of(count));
        let size = self.types.size(ty).saturating_mul(fixed_count.unwrap_or(1));
        if fixed_count.is_some() && in_frame {
            return self.slot(ty, fixed_count.unwrap_or(1), align);
        }
        let size = verify::frame_size(size, self.origin)?;
        let mut bytes = self.f.constant(Type::I32, size.into());
        if let (Some(count), None) = (count, fixed_count) {
            let count = self.as_i32(count, false)?;
            bytes = if size == 1 { count } else { self.emit(Op::Binary(BinaryOp::Mul), Type::I32, &[count, bytes])? };
        }
        self.emit(Op::Alloca(align), Type::PTR, &[bytes])
    }

    /// The address of a new slot.
    #[inline(always)]
    pub fn slot(&mut self, ty: Type, count: u64, align: Align) -> Result<Value> {
        let size = verify::frame_size(self.types.size(ty).saturating_mul(count), self.origin)?;
        let array =
            if count == 1 { self.types.aggregate(ty).and_then(|it| it.largest_array) } else { Some(size.into()) };
        self.frame_bytes = verify::frame_with(self.frame_bytes, size, align, self.origin)?;
        let slot = self.f.slots.push(StackSlot { size, align, buffer: Buffer::holding(array) });
        Ok(self.leaf(Op::Slot(slot), Type::PTR))
    }

    /// `atomicrmw elementwise`: only the update of each lane is atomic.
    pub fn update_each_lane(&mut self, op: RmwOp, access: Access, [address, operand]: [Value; 2]) -> Result<Value> {
        let ty = self.f.ty(operand);
        if !ty.is_vector() || !ty.lane().bits().is_multiple_of(8) {
            return Err(Fault::at(self.origin, "an elementwise atomicrmw takes a vector of whole bytes"));
        }
        let size = ty.lane().store_size();
        let access = Access { align: access.align.min(Align::of(1 << size.trailing_zeros())), ..access };
        (0..ty.lanes()).try_fold(operand, |result, lane| {
            let [index, offset] = [lane, lane * size].map(|number| self.f.constant(Type::I32, number.into()));
            let operands = [self.address(Type::I8, &[address, offset])?, self.extract_lane([operand, index])?];
            let old = self.emit(Op::AtomicRmw(op, access), ty.lane(), &operands)?;
            self.emit(Op::InsertLane, ty, &[result, old, index])
        })
    }

    /// `llvm.x86.atomic.*.cc`. The operands are the address, the value, and the processor's number for a condition.
    #[cold]
    pub(super) fn tested_update(&mut self, update: RmwOp, op: BinaryOp, operands: &[Value], pos: Pos) -> Result<Value> {
        let predicate = match self.f.int_of(operands[2]) {
            Some(4) => IntPredicate::Eq,
            Some(5) => IntPredicate::Ne,
            Some(8) => IntPredicate::Slt,
            Some(9) => IntPredicate::Sge,
            _ => return Err(Fault::at(pos, "only the zero flag and the sign flag of an atomic update can be tested")),
        };
        let (ty, ordering) = (self.f.ty(operands[1]), Ordering::SeqCst);
        let access = Access { ordering, ..Access::plain(self.natural_alignment(ty, ordering)) };
        let old = self.emit(Op::AtomicRmw(update, access), ty, &operands[..2])?;
        let (new, zero) = (self.emit(Op::Binary(op), ty, &[old, operands[1]])?, self.f.constant(ty, 0));
        let holds = self.emit(Op::Icmp(predicate), Type::I1, &[new, zero])?;
        self.emit(Op::Cast(CastOp::ZExt), Type::I8, &[holds])
    }

    /// The alignment of an access that states none.
    pub fn natural_alignment(&self, ty: Type, ordering: Ordering) -> Align {
        let is_atomic = ordering != Ordering::NotAtomic && !ty.is_aggregate();
        Align::of(if is_atomic { ty.store_size().next_power_of_two() } else { self.types.align(ty) })
    }

    /// The operands are the address, the expected value and the new one.
    pub fn compare_exchange(&mut self, access: Access, operands: [Value; 3]) -> Result<Value> {
        let fields = [self.f.ty(operands[1]), Type::I1].into();
        let pair = self.types.intern(Shape::Struct { fields, packed: false });
        self.emit(Op::CmpXchg(access), pair, &operands)
    }

    pub fn fence(&mut self, ordering: Ordering, single_thread: bool, pos: Pos) -> Result<Value> {
        if matches!(ordering, Ordering::NotAtomic | Ordering::Unordered | Ordering::Monotonic) {
            return Err(Fault::at(pos, "a fence cannot be unordered or monotonic"));
        }
        self.emit(Op::Fence(if single_thread { Ordering::Monotonic } else { ordering }), Type::VOID, &[])
    }
}
