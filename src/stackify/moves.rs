//! Loads, stores, copies and conversions.

use super::Stackifier;
use super::stack::{CAPACITY, StackEntry, Transfers, st};
use super::survey::X87Format;
use crate::ir::Type;
use crate::target::Features;
use crate::x86::x87::{X87Inst, X87Op, X87Reg};
use crate::x86::{Cc, Code, Form, Register};

/// The conditions that `fcmov` has.
fn conditional_move(cc: Cc) -> Option<Code> {
    Some(match cc {
        Cc::B => Code::Fcmovb_st0_sti,
        Cc::Ae => Code::Fcmovnb_st0_sti,
        Cc::E => Code::Fcmove_st0_sti,
        Cc::Ne => Code::Fcmovne_st0_sti,
        Cc::Be => Code::Fcmovbe_st0_sti,
        Cc::A => Code::Fcmovnbe_st0_sti,
        Cc::P => Code::Fcmovu_st0_sti,
        Cc::Np => Code::Fcmovnu_st0_sti,
        _ => return None,
    })
}

impl Stackifier<'_> {
    pub(super) fn load(&mut self, to: X87Reg) {
        if self.holding(to) == X87Format::Home {
            let bits = Transfers::of_bits(self.ty(to));
            self.with_memory_of(self.current, bits.load);
            return self.with_home(bits.pop, to);
        }
        self.make_room(&[]);
        self.with_memory_of(self.current, self.transfers(to).load);
        self.state.stack.push(to, false);
    }

    pub(super) fn constant(&mut self, to: X87Reg, code: Code) {
        self.make_room(&[]);
        self.inst(code);
        self.state.stack.push(to, false);
    }

    /// Loads are exact whatever the precision, so a result is rounded once, on the way to its home.
    pub(super) fn convert(&mut self, to: X87Reg, from: Option<X87Reg>, memory: Type, is_exact: bool) {
        if let Some(from) = from {
            self.take(to, from, &[]);
        } else {
            self.make_room(&[]);
            self.with_memory_of(self.current, Transfers::of(memory).load);
            self.state.stack.push(to, false);
        }
        let facts = self.survey.values[to];
        if !(is_exact || facts.is_only_stored || facts.may_be_inexact && memory.is_int()) {
            self.evict(0);
        }
    }

    pub(super) fn store(&mut self, from: X87Reg, memory: Type) {
        let keeps_bits = memory == self.ty(from);
        let transfers = if keeps_bits { self.transfers(from) } else { Transfers::of(memory) };
        match (self.depth(from), transfers.store) {
            _ if keeps_bits && self.holding(from) == X87Format::Home => {
                let bits = Transfers::of_bits(memory);
                self.with_home(bits.load, from);
                self.with_memory_of(self.current, bits.pop);
            }
            (Some(depth), Some(store)) if !self.dies(from) => {
                self.exchange(depth);
                self.with_memory_of(self.current, store);
            }
            _ => {
                self.offer(from);
                self.with_memory_of(self.current, transfers.pop);
            }
        }
    }

    pub(super) fn store_integer(&mut self, from: X87Reg, inst: X87Inst) {
        self.offer(from);
        let pop = Transfers::of(inst.memory).pop;
        if inst.op == X87Op::RoundToInteger {
            self.with_memory_of(self.current, pop);
        } else if self.cx.has(Features::SSE3) {
            let code = if inst.memory == Type::I32 { Code::Fisttp_m32int } else { Code::Fisttp_m64int };
            self.with_memory_of(self.current, code);
        } else {
            self.while_truncating(|this| this.with_memory_of(this.current, pop));
        }
    }

    pub(super) fn copy(&mut self, to: X87Reg, from: X87Reg) {
        match self.depth(from) {
            _ if self.holding(to) == X87Format::Home => self.copy_to_home(to, from),
            Some(depth) if self.dies(from) => self.state.stack[depth] = StackEntry { value: to, is_saved: false },
            _ => self.take_copy(to, from, &[]),
        }
    }

    /// Leaves the stack as it was.
    fn copy_to_home(&mut self, to: X87Reg, from: X87Reg) {
        if self.holding(from) == X87Format::Home {
            let bits = Transfers::of_bits(self.ty(to));
            self.with_home(bits.load, from);
            self.with_home(bits.pop, to);
        } else {
            self.load_copy(from);
            self.with_home(self.transfers(to).pop, to);
        }
    }

    pub(super) fn copy_if(&mut self, cc: Cc, to: X87Reg, from: X87Reg) {
        if self.holding(to) == X87Format::Home {
            return self.only_if(cc, |this| this.copy_to_home(to, from));
        }
        let code = conditional_move(cc).filter(|_| self.cx.has(Features::CMOV));
        if code.is_some() {
            self.fetch(from, &[to]);
        }
        let depth = self.fetch(to, &[from]);
        self.exchange(depth);
        self.state.stack[0].is_saved = false;
        match (code, self.depth(from)) {
            (Some(code), Some(depth)) => _ = self.inst(code).named(Register::ST0).named(st(depth)),
            _ => self.only_if(cc, |this| {
                this.load_copy(from);
                this.inst(Code::Fstp_sti).named(Register::ST1);
            }),
        }
    }

    fn only_if(&mut self, cc: Cc, emit: impl FnOnce(&mut Self)) {
        self.form(Form::SkipIf(cc.inverse()), Code::INVALID);
        emit(self);
        self.form(Form::Rejoin, Code::INVALID);
    }

    pub(super) fn change_sign(&mut self, to: X87Reg, from: X87Reg, clears: bool) {
        if self.holding(to) == X87Format::Home {
            self.copy_to_home(to, from);
            let top = self.home(to).plus(self.home_size(to) as i32 - 4);
            let (code, mask) = if clears { (Code::And_rm32_imm32, i32::MAX) } else { (Code::Xor_rm32_imm32, i32::MIN) };
            self.inst(code).mem(top).imm(mask);
        } else {
            self.take(to, from, &[]);
            self.inst(if clears { Code::Fabs } else { Code::Fchs });
        }
    }

    /// Afterwards the model is empty, and the value lies where other code expects it.
    pub(super) fn hand_over(&mut self, value: X87Reg) {
        if !self.dies(value) {
            self.save(value);
        }
        while let Some(depth) = self.state.stack.iter().position(|entry| entry.value != value) {
            self.evict(depth);
        }
        if self.state.stack.is_empty() { self.load_copy(value) } else { self.state.stack.pop() }
    }

    /// Code from other compilers may leave excess precision in a result.
    pub(super) fn take_over(&mut self, to: X87Reg) {
        self.state.stack.push_below(StackEntry { value: to, is_saved: false });
        let len = self.state.stack.len();
        if self.ty(to) != Type::F80 && !self.survey.values[to].may_be_inexact || len > CAPACITY {
            self.evict(len - 1);
        }
    }
}
