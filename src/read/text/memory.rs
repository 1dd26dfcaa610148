//! The instructions that address, allocate or touch memory.

use smallvec::SmallVec;

use super::Parser;
use super::attributes::{known_alignment, placed_alignment};
use super::lexer::unsupported;
use crate::construct;
use crate::ir::{Access, Align, Op, Ordering, Result, RmwOp, Segment, Type, Value};

impl Parser<'_, '_> {
    pub(super) fn get_element_ptr(&mut self) -> Result<Value> {
        self.address_flags()?;
        let source = self.sized_type()?;
        self.text.expect(b',')?;
        let mut operands = SmallVec::<[Value; 8]>::new();
        operands.push(self.operand()?);
        while self.text.eat_operand_comma() {
            operands.push(self.operand()?);
        }
        self.b.address(source, &operands)
    }

    pub(super) fn address_flags(&mut self) -> Result<()> {
        while self.text.eat_word("inbounds") || self.text.eat_word("nuw") || self.text.eat_word("nusw") {}
        if self.text.eat_word("inrange") { self.text.skip() } else { Ok(()) }
    }

    pub(super) fn alloca(&mut self) -> Result<Value> {
        let is_inalloca = self.text.eat_word("inalloca");
        if self.text.is_word("swifterror") {
            return Err(unsupported(self.text.pos(), format!("'{}'", self.text.token())));
        }
        let ty = self.sized_type()?;
        let (mut count, mut align) = (None, None);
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
        if is_inalloca { self.b.argument_area(ty, count, align) } else { self.b.alloca(ty, count, align) }
    }

    pub(super) fn load(&mut self) -> Result<Value> {
        let (atomic, volatile) = (self.text.eat_word("atomic"), self.text.eat_word("volatile"));
        let ty = self.value_type()?;
        self.text.expect(b',')?;
        let (address, segment) = self.pointer()?;
        let ordering = if atomic { self.ordering()? } else { Ordering::NotAtomic };
        let align = self.access_alignment(ty, ordering)?;
        let access = self.b.access_in(Access { ordering, volatile, ..Access::plain(align) }, ty, segment)?;
        self.b.emit(Op::Load(access), ty, &[address])
    }

    pub(super) fn store(&mut self) -> Result<Value> {
        let (atomic, volatile) = (self.text.eat_word("atomic"), self.text.eat_word("volatile"));
        let stored = self.operand()?;
        self.text.expect(b',')?;
        let ((address, segment), ty) = (self.pointer()?, self.b.f.ty(stored));
        let ordering = if atomic { self.ordering()? } else { Ordering::NotAtomic };
        let align = self.access_alignment(ty, ordering)?;
        let access = self.b.access_in(Access { ordering, volatile, ..Access::plain(align) }, ty, segment)?;
        self.b.emit(Op::Store(access), Type::VOID, &[stored, address])
    }

    /// An operand, and the segment that it points into.
    pub(super) fn pointer(&mut self) -> Result<(Value, Option<Segment>)> {
        let (ty, segment) = self.type_and_segment()?;
        Ok((self.value(ty)?, segment))
    }

    /// The operands of an atomic update, of which the first is its address.
    fn update_operands<const N: usize>(&mut self) -> Result<([Value; N], Option<Segment>)> {
        let (address, segment) = self.pointer()?;
        let mut operands = [address; N];
        for operand in &mut operands[1..] {
            self.text.expect(b',')?;
            *operand = self.operand()?;
        }
        Ok((operands, segment))
    }

    pub(super) fn atomic_rmw(&mut self) -> Result<Value> {
        let volatile = self.text.eat_word("volatile");
        let elementwise = self.text.eat_word("elementwise");
        let op = self.text.choose(&RmwOp::NAMES).ok_or_else(|| self.text.expected("an operation, such as 'add'"))?;
        let (operands, segment) = self.update_operands::<2>()?;
        let (ty, ordering) = (self.b.f.ty(operands[1]), self.ordering()?);
        let align = self.access_alignment(ty, ordering)?;
        let access = Access { ordering, volatile, ..Access::plain(align) }.in_segment(segment);
        if elementwise {
            return self.b.update_each_lane(op, access, operands);
        }
        self.b.emit(Op::AtomicRmw(op, access), ty, &operands)
    }

    pub(super) fn compare_exchange(&mut self) -> Result<Value> {
        self.text.eat_word("weak");
        let volatile = self.text.eat_word("volatile");
        let (operands, segment) = self.update_operands::<3>()?;
        let (ty, on_success) = (self.b.f.ty(operands[1]), self.ordering()?);
        let (pos, on_failure) = (self.text.pos(), self.ordering()?);
        let ordering = construct::exchange_ordering(on_success, on_failure, pos)?;
        let align = self.access_alignment(ty, ordering)?;
        self.b.compare_exchange(Access { ordering, volatile, ..Access::plain(align) }.in_segment(segment), operands)
    }

    pub(super) fn fence(&mut self) -> Result<Value> {
        let single_thread = self.sync_scope()?;
        let (pos, ordering) = (self.text.pos(), self.ordering()?);
        self.b.fence(ordering, single_thread, pos)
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

    fn access_alignment(&mut self, ty: Type, ordering: Ordering) -> Result<Align> {
        if self.text.eat_operand_comma() {
            self.text.expect_word("align")?;
            return known_alignment(&mut self.text);
        }
        Ok(self.b.natural_alignment(ty, ordering))
    }
}
