//! The instructions that allocate or touch memory.

use super::Parser;
use super::attributes::{known_alignment, placed_alignment};
use super::lexer::unsupported;
use crate::ir::{Access, Align, BinaryOp, Fault, Function, Op, Ordering, Result, RmwOp, Shape, StackSlot, Type, Value};
use crate::verify;

impl Parser<'_, '_> {
    pub(super) fn alloca(&mut self) -> Result<Value> {
        if self.text.is_word("inalloca") || self.text.is_word("swifterror") {
            return Err(unsupported(self.text.pos(), format!("'{}'", self.text.token())));
        }
        let ty = self.sized_type()?;
        let (mut count, mut align) = (None, self.small_alignment());
        while self.text.eat_operand_comma() {
            if self.text.eat_word("align") {
                align = Some(placed_alignment(&mut self.text)?);
            } else if self.text.is_word("addrspace") {
                self.address_space()?;
            } else if count.is_none() {
                count = Some(self.operand()?);
            } else {
                return Err(self.text.expected("'align'"));
            }
        }
        if count.is_some_and(|count| !self.f.ty(count).is_int()) {
            return Err(Fault::at(self.start, "the count of an alloca must be an integer"));
        }
        let align = align.unwrap_or_else(|| Align::of(self.types.align(ty)));
        let fixed_count = count.map_or(Some(1), |count| self.f.bits_of(count));
        let size = self.types.size(ty).saturating_mul(fixed_count.unwrap_or(1));
        if fixed_count.is_some() && self.block == Function::ENTRY {
            return self.slot(size, align);
        }
        let size = verify::frame_size(size, self.start)?;
        let mut bytes = self.f.constant(Type::I32, size.into());
        if let (Some(count), None) = (count, fixed_count) {
            let count = self.as_i32(count, false)?;
            bytes = if size == 1 { count } else { self.emit(Op::Binary(BinaryOp::Mul), Type::I32, &[count, bytes])? };
        }
        self.emit(Op::Alloca(align), Type::PTR, &[bytes])
    }

    #[inline(always)]
    pub(super) fn slot(&mut self, size: u64, align: Align) -> Result<Value> {
        let size = verify::frame_size(size, self.start)?;
        self.body.frame_bytes = verify::frame_with(self.body.frame_bytes, size, align, self.start)?;
        let slot = self.f.slots.push(StackSlot { size, align });
        Ok(self.leaf(Op::Slot(slot), Type::PTR))
    }

    #[inline(always)]
    pub(super) fn load(&mut self) -> Result<Value> {
        let (atomic, volatile) = (self.text.eat_word("atomic"), self.text.eat_word("volatile"));
        let ty = self.value_type()?;
        self.text.expect(b',')?;
        let address = self.operand()?;
        let ordering = if atomic { self.ordering()? } else { Ordering::NotAtomic };
        let align = self.access_alignment(ty, ordering)?;
        self.emit(Op::Load(Access { align, ordering, volatile }), ty, &[address])
    }

    #[inline(always)]
    pub(super) fn store(&mut self) -> Result<Value> {
        let (atomic, volatile) = (self.text.eat_word("atomic"), self.text.eat_word("volatile"));
        let operands = self.operands::<2>()?;
        let ordering = if atomic { self.ordering()? } else { Ordering::NotAtomic };
        let align = self.access_alignment(self.f.ty(operands[0]), ordering)?;
        self.emit(Op::Store(Access { align, ordering, volatile }), Type::VOID, &operands)
    }

    pub(super) fn atomic_rmw(&mut self) -> Result<Value> {
        let volatile = self.text.eat_word("volatile");
        let op = self.text.choose(&RmwOp::NAMES).ok_or_else(|| self.text.expected("an operation, such as 'add'"))?;
        let operands = self.operands::<2>()?;
        let (ty, ordering) = (self.f.ty(operands[1]), self.ordering()?);
        let align = self.access_alignment(ty, ordering)?;
        self.emit(Op::AtomicRmw(op, Access { align, ordering, volatile }), ty, &operands)
    }

    pub(super) fn compare_exchange(&mut self) -> Result<Value> {
        self.text.eat_word("weak");
        let volatile = self.text.eat_word("volatile");
        let operands = self.operands::<3>()?;
        let (ty, on_success) = (self.f.ty(operands[1]), self.ordering()?);
        let pos = self.text.pos();
        let ordering = match self.ordering()? {
            Ordering::SeqCst => Ordering::SeqCst,
            Ordering::Monotonic | Ordering::Acquire => on_success,
            _ => return Err(Fault::at(pos, "a cmpxchg that fails is monotonic, acquire or seq_cst")),
        };
        let align = self.access_alignment(ty, ordering)?;
        let pair = self.types.intern(Shape::Struct { fields: [ty, Type::I1].into(), packed: false });
        self.emit(Op::CmpXchg(Access { align, ordering, volatile }), pair, &operands)
    }

    pub(super) fn fence(&mut self) -> Result<Value> {
        let single_thread = self.sync_scope()?;
        let (pos, ordering) = (self.text.pos(), self.ordering()?);
        if matches!(ordering, Ordering::Unordered | Ordering::Monotonic) {
            return Err(Fault::at(pos, "a fence cannot be unordered or monotonic"));
        }
        self.emit(Op::Fence(if single_thread { Ordering::Monotonic } else { ordering }), Type::VOID, &[])
    }

    /// Says whether the scope, if there is one, is a single thread.
    fn sync_scope(&mut self) -> Result<bool> {
        if !self.text.eat_word("syncscope") {
            return Ok(false);
        }
        self.text.expect(b'(')?;
        let scope = self.text.raw_string()?;
        self.text.expect(b')')?;
        Ok(scope == b"singlethread")
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.sync_scope()?;
        self.text.choose(&Ordering::NAMES).ok_or_else(|| self.text.expected("an ordering, such as 'seq_cst'"))
    }

    #[inline(always)]
    fn access_alignment(&mut self, ty: Type, ordering: Ordering) -> Result<Align> {
        if let Some(align) = self.small_alignment() {
            return Ok(align);
        }
        self.rare_alignment(ty, ordering)
    }

    /// Reads `, align 4` and the like, as LLVM prints them.
    #[inline(always)]
    fn small_alignment(&mut self) -> Option<Align> {
        let [start @ .., digit @ (b'1' | b'2' | b'4' | b'8'), b'\n' | b','] = self.text.window::<10>()? else {
            return None;
        };
        (start == b", align ").then(|| {
            self.text.advance(start.len() + 1);
            Align::of((digit - b'0').into())
        })
    }

    fn rare_alignment(&mut self, ty: Type, ordering: Ordering) -> Result<Align> {
        if self.text.eat_operand_comma() {
            self.text.expect_word("align")?;
            return known_alignment(&mut self.text);
        }
        let natural = ordering != Ordering::NotAtomic && !ty.is_aggregate();
        Ok(Align::of(if natural { ty.store_size().next_power_of_two() } else { self.types.align(ty) }))
    }
}
