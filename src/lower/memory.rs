//! Loads, stores and atomics. x86 orders plain accesses strongly enough for all but a `seq_cst` store.

use super::Lowerer;
use super::values::extension;
use crate::config::Optimizations;
use crate::ir::{Access, Op, Ordering, RmwOp, Type, Value};
use crate::target::Features;
use crate::x86::alu::{self, Alu};
use crate::x86::listing::Prefix;
use crate::x86::{Address, Base, Class, Code, PReg, Register, Source, VReg, Width};

impl Lowerer<'_> {
    #[inline(always)]
    pub(super) fn load(&mut self, value: Value) {
        if self.is_x87(self.f.ty(value)) {
            let address = self.accessed(value, self.f.args(value)[0]);
            return self.x87_load(value, address);
        }
        let (result, address) = (self.result(value), self.accessed(value, self.f.args(value)[0]));
        self.load_into(result, self.f.ty(value), address);
    }

    /// The memory operand of a load, a store or an atomic update.
    #[inline(always)]
    fn accessed(&mut self, value: Value, pointer: Value) -> Address {
        let segment = self.f.op(value).access().and_then(|access| access.segment);
        Address { segment, ..self.address(pointer) }
    }

    pub(super) fn load_temp(&mut self, ty: Type, address: Address) -> VReg {
        let result = self.out.new_vreg(Class::of(ty));
        self.load_into(result, ty, address);
        result
    }

    /// A narrow integer is zero-extended.
    #[inline(always)]
    pub(super) fn load_into(&mut self, result: VReg, ty: Type, address: Address) {
        let code = match (result.class(), ty.store_size()) {
            // Three bytes are only ever read from their four among the arguments.
            (Class::Int, 3..) => Code::Mov_r32_rm32,
            (Class::Int, _) => extension(ty, false),
            // A half is only ever read from its four bytes among the arguments.
            (Class::Xmm, ..=4) => Code::Movss_xmm_xmmm32,
            (Class::Xmm, 8) => Code::Movsd_xmm_xmmm64,
            (Class::Xmm, 32) => return self.load_ymm(result, address),
            (Class::Xmm, _) => {
                self.out.xmm_bytes = 16;
                Code::Movups_xmm_xmmm128
            }
        };
        self.inst(code).def(result).mem(address);
    }

    #[inline]
    pub(super) fn store_reg(&mut self, ty: Type, address: Address, vreg: VReg) {
        let code = match (vreg.class(), ty.store_size()) {
            (Class::Int, _) => return self.update_memory(&alu::MOV, ty, address, Source::Reg(vreg)),
            (Class::Xmm, ..=4) => Code::Movss_xmmm32_xmm,
            (Class::Xmm, 8) => Code::Movsd_xmmm64_xmm,
            (Class::Xmm, 32) => return self.store_ymm(address, vreg),
            (Class::Xmm, _) => Code::Movups_xmmm128_xmm,
        };
        self.inst(code).mem(address).reg(vreg);
    }

    /// `op [address], source`
    #[inline]
    pub(super) fn update_memory(&mut self, op: &Alu, ty: Type, address: Address, source: Source) {
        let width = Width::of(ty);
        if let Source::Imm(word) = source {
            self.inst(op.with_immediate(word, width)).mem(address).imm(word);
        } else {
            let vreg = self.source_reg(source);
            self.inst(op.to_rm[width as usize]).mem(address).part(vreg, width);
        }
    }

    #[inline]
    pub(super) fn store(&mut self, value: Value, access: Access) {
        let [stored, pointer] = self.f.operands(value);
        let ty = self.f.ty(stored);
        let swaps = |this: &mut Self| this.cx.has(Features::MOVBE) && this.store_swapped(stored, pointer);
        if access.is_plain() && (self.modify_in_place(stored, pointer) || swaps(self)) {
            return;
        }
        if ty.is_word() || ty == Type::F32 && self.f.bits_of(stored).is_some() {
            // An i1 or another odd width must read back with zeros above it.
            let source = if ty.bits().is_multiple_of(8) { self.imm_or_reg(stored) } else { self.stored_odd(stored) };
            let address = self.accessed(value, pointer);
            self.update_memory(&alu::MOV, ty, address, source);
        } else {
            let address = self.accessed(value, pointer);
            self.store_value(stored, address);
        }
        self.fence(access.ordering);
    }

    fn stored_odd(&mut self, value: Value) -> Source {
        match self.extended(value, false) {
            Source::Imm(word) => {
                let whole_bytes = Type::int(8 * self.f.ty(value).store_size());
                Source::Imm((whole_bytes.signed(word.number as u64) as i32).into())
            }
            source => source,
        }
    }

    /// `*p = *p op x` is one instruction.
    #[inline]
    fn modify_in_place(&mut self, stored: Value, pointer: Value) -> bool {
        let Op::Binary(op) = self.f.op(stored) else { return false };
        let ty = self.f.ty(stored);
        let Some(alu) = alu::of(op).filter(|_| matches!(ty, Type::I8 | Type::I16 | Type::I32)) else { return false };
        if !self.is_private(stored) || !self.cx.config.allows(Optimizations::MODIFY_IN_PLACE) {
            return false;
        }
        let is_old_value = |value| self.can_fold_load(value) && self.same_address(self.f.args(value)[0], pointer);
        let operand = match self.f.operands(stored) {
            [old, operand] if is_old_value(old) => operand,
            [operand, old] if op.commutes() && is_old_value(old) => operand,
            _ => return false,
        };
        let (source, address) = (self.imm_or_reg(operand), self.address(pointer));
        self.update_memory(alu, ty, address, source);
        true
    }

    fn same_address(&self, a: Value, b: Value) -> bool {
        let is_pure = matches!(self.f.op(a), Op::Gep { .. } | Op::Slot(_) | Op::Symbol(..));
        a == b || is_pure && self.f.op(a) == self.f.op(b) && self.f.args(a) == self.f.args(b)
    }

    /// A locked no-op on the stack orders everything, and needs no SSE2.
    #[inline]
    pub(super) fn fence(&mut self, ordering: Ordering) {
        if ordering == Ordering::SeqCst {
            self.inst(Code::Or_rm32_imm8)
                .prefix(Prefix::Lock)
                .mem(Address::at(Base::Reserved(Register::ESP), 0))
                .imm(0);
        }
    }

    pub(super) fn atomic_update(&mut self, value: Value, op: RmwOp) {
        let (width, [pointer, operand]) = (Width::of(self.f.ty(value)), self.f.operands(value));
        let (prefix, codes) = match op {
            RmwOp::Xchg => (Prefix::None, [Code::Xchg_rm8_r8, Code::Xchg_rm16_r16, Code::Xchg_rm32_r32]),
            RmwOp::Add => (Prefix::Lock, [Code::Xadd_rm8_r8, Code::Xadd_rm16_r16, Code::Xadd_rm32_r32]),
            _ => unreachable!("{op:?} is not legal"),
        };
        let (result, operand, address) = (self.result(value), self.reg(operand), self.accessed(value, pointer));
        self.inst(codes[width as usize]).prefix(prefix).mem(address).update_part(result, operand, width);
    }

    pub(super) fn compare_exchange(&mut self, value: Value) {
        if let [pointer, expected, new] = *self.f.args(value) {
            let width = Width::of(self.f.ty(new));
            let (old, expected, new, address) =
                (self.result(value), self.reg(expected), self.reg(new), self.accessed(value, pointer));
            let code = [Code::Cmpxchg_rm8_r8, Code::Cmpxchg_rm16_r16, Code::Cmpxchg_rm32_r32][width as usize];
            let mut inst = self.inst(code);
            inst.prefix(Prefix::Lock)
                .mem(address)
                .part(new, width)
                .fixed_use(expected, PReg::EAX)
                .fixed_def(old, PReg::EAX);
            return;
        }
        // Four registers are spoken for, so the address gets just one.
        let [pointer, words @ ..] = self.f.operands::<5>(value).map(|operand| self.reg(operand));
        let [low, high] = self.two_results(value);
        let segment = self.f.op(value).access().and_then(|access| access.segment);
        let mut inst = self.inst(Code::Cmpxchg8b_m64);
        inst.prefix(Prefix::Lock).mem(Address { segment, ..Address::at(Base::Reg(pointer), 0) });
        for (word, register) in words.into_iter().zip([PReg::EAX, PReg::EDX, PReg::EBX, PReg::ECX]) {
            inst.fixed_use(word, register);
        }
        inst.fixed_def(low, PReg::EAX).fixed_def(high, PReg::EDX);
    }
}
