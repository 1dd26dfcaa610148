//! What kernels ask for at a function's entry, at its returns, and at indirect branches.
//!
//! A retpoline reaches the address in a register by a `ret`, whose prediction leads into a loop:
//!
//! ```text
//! thunk: call 2f
//! 1:     pause
//!        jmp 1b
//! 2:     mov %eax, (%esp)
//!        ret
//! ```

use super::{Emitter, inst, memory};
use crate::ir::{FunctionFlags, Global};
use crate::target::Features;
use crate::x86::listing::{Arg, Cfi, Item, Label, ListedInst, Reloc, Target, Word};
use crate::x86::{Class, Code, Location, MachInst, RegSet, Register, register_name};

impl Emitter<'_> {
    fn own_symbol(&self) -> &Global<'_> {
        &self.cx.module[self.m.rules.hardened.expect("the function is hardened")]
    }

    /// The hooks for tracers and patchers, which come before the prologue.
    #[cold]
    pub(super) fn entry_hooks(&mut self) {
        let function = self.own_symbol();
        let nops = function.number_attribute("patchable-function-entry");
        let calls_fentry = function.string_attribute("fentry-call") == Some(b"true");
        if function.string_attribute("patchable-function").is_some() {
            self.push(inst(Code::Mov_r32_rm32, &[Arg::Reg(Register::EDI); 2]));
        }
        (0..nops.unwrap_or(0)).for_each(|_| self.push(inst(Code::Nopd, &[])));
        if calls_fentry && nops.is_none() {
            self.call_routine(self.cx.module.runtime_symbol("__fentry__"), Reloc::Direct);
        }
    }

    /// Emits a call, a jump or a return, as the function's hardening has it.
    #[inline]
    pub(super) fn transfer(&mut self, transfer: ListedInst) {
        if self.m.rules.hardened.is_some() { self.hardened_transfer(transfer) } else { self.push(transfer) }
    }

    #[cold]
    fn hardened_transfer(&mut self, transfer: ListedInst) {
        let returns_by_thunk = self.own_symbol().function_flags().contains(FunctionFlags::RETURN_THUNK);
        match (transfer.code, transfer.args[0]) {
            (Code::Call_rm32 | Code::Jmp_rm32, Arg::Reg(register)) if self.cx.config.features.has_retpolines() => {
                let code = if transfer.code == Code::Call_rm32 { Code::Call_rel32_32 } else { Code::Jmp_rel32_32 };
                let imm = Word::address(self.thunk(register), Reloc::Direct);
                self.push(ListedInst { imm, ..inst(code, &[Arg::Imm]) });
            }
            (Code::Retnd | Code::Retnd_imm16, _) if returns_by_thunk => self.return_by_thunk(transfer.imm.number),
            _ => self.push(transfer),
        }
        let stops_speculation = match transfer.code {
            Code::Retnd | Code::Retnd_imm16 => self.cx.has(Features::SLS_RETURNS),
            Code::Jmp_rm32 => self.cx.has(Features::SLS_JUMPS),
            _ => false,
        };
        if stops_speculation {
            self.push(inst(Code::Int3, &[]));
        }
    }

    /// The thunk pops nothing, so the return address first moves up over what a `ret` would have popped.
    fn return_by_thunk(&mut self, popped: i32) {
        if popped != 0 {
            self.push(ListedInst { mem: memory(Register::ESP, popped - 4), ..inst(Code::Pop_rm32, &[Arg::Mem]) });
            let raise = inst(Code::Lea_r32_m, &[Arg::Reg(Register::ESP), Arg::Mem]);
            self.push(ListedInst { mem: memory(Register::ESP, popped - 4), ..raise });
        }
        let thunk = Target::Global(self.cx.module.runtime_symbol("__x86_return_thunk"));
        self.push(ListedInst { imm: Word::address(thunk, Reloc::Direct), ..inst(Code::Jmp_rel32_32, &[Arg::Imm]) });
    }

    fn thunk(&mut self, register: Register) -> Target {
        if self.cx.has(Features::EXTERNAL_THUNKS) {
            let name = format!("__x86_indirect_thunk_{}", register_name(register));
            return Target::Global(self.cx.module.runtime_symbol(&name));
        }
        let known = self.thunks.iter().find(|thunk| thunk.0 == register).map(|thunk| thunk.1);
        Target::Label(known.unwrap_or_else(|| {
            let label = self.new_label();
            self.thunks.push((register, label));
            label
        }))
    }

    /// To the unwinder, each of the function's own thunks is a routine with no frame.
    pub(super) fn emit_thunks(&mut self) {
        for (register, label) in std::mem::take(&mut self.thunks) {
            let rules = RegSet::CALLEE_SAVED.iter().map(|saved| Cfi::Restored(saved.register()));
            self.out.items.extend(rules.chain([Cfi::Cfa(Register::ESP, 4)]).map(Item::Cfi));
            self.retpoline(register, label);
        }
    }

    fn retpoline(&mut self, register: Register, entrance: Label) {
        let (set_target, call) = (self.new_label(), inst(Code::Call_rel32_32, &[Arg::Imm]));
        self.out.items.push(Item::Bind(entrance));
        self.push(ListedInst { imm: Word::address(Target::Label(set_target), Reloc::Direct), ..call });
        let trap = self.label_here();
        if self.cx.has(Features::SSE2) {
            self.push(inst(Code::Pause, &[]));
            self.push(inst(Code::Lfence, &[]));
        }
        self.out.items.extend([Item::Jump(None, trap), Item::Bind(set_target), Item::Cfi(Cfi::CfaOffset(8))]);
        self.push(ListedInst {
            mem: memory(Register::ESP, 0),
            ..inst(Code::Mov_rm32_r32, &[Arg::Mem, Arg::Reg(register)])
        });
        self.push(inst(Code::Retnd, &[]));
    }

    /// `zero-call-used-regs`: clears the scratch registers that a return or a tail call passes nothing in.
    #[cold]
    pub(super) fn zero_scratch_registers(&mut self, leave: &MachInst) {
        let Some(mode) = self.own_symbol().string_attribute("zero-call-used-regs") else { return };
        let has = |word: &[u8]| mode.split(|&byte| byte == b'-').any(|part| part == word);
        let mut zeroed = RegSet::CALLER_SAVED;
        for operand in &self.m.operands[leave.operands] {
            if let Location::Reg(passed) = operand.location {
                zeroed = zeroed.without(passed);
            }
        }
        if has(b"gpr") || has(b"arg") || !self.cx.has(Features::SSE) {
            zeroed = zeroed.of_class(Class::Int);
        }
        if has(b"used") {
            zeroed = zeroed.intersection(self.frame.used);
        }
        zeroed.iter().for_each(|register| self.zero(register));
    }
}
