//! Calls. Stack arguments are pushed, which is shorter than storing them and needs no register.

use smallvec::SmallVec;

use super::Lowerer;
use super::symbol::global_word;
use crate::ir::limits::FRAME_BYTES;
use crate::ir::{
    CallConv, CallFlags, Fault, FunctionFlags, Op, ParamAttrs, ParamFlags, Result, Signature, Type, Value,
};
use crate::x86::abi::{self, ArgPlace, ArgumentPlacer, Results};
use crate::x86::listing::{Prefix, Reloc};
use crate::x86::{Address, Base, Build, Code, Form, PReg, RegSet, Register, Source, VReg, alu};

/// A longer `byval` argument is copied by `rep movs`.
const PUSHED_BYTES: u32 = 64;

#[derive(Clone, Copy)]
pub(super) struct Argument {
    pub value: Value,
    pub attrs: ParamAttrs,
    pub place: ArgPlace,
}

/// A call whose arguments have their places.
pub(super) struct CallPlan<'a> {
    pub callee: Value,
    pub arguments: &'a [Argument],
    pub stack_bytes: u32,
    pub popped_bytes: u32,
}

pub(super) type Fixed = SmallVec<[(VReg, PReg); 4]>;

pub(super) fn stack_top() -> Address {
    Address::at(Base::Reserved(Register::ESP), 0)
}

impl<'a> Lowerer<'a> {
    pub(super) fn plan(&self, call: Value, signature: &Signature) -> Result<CallPlan<'a>> {
        let (&callee, values) = self.f.args(call).split_first().expect("a call has a callee");
        if signature.conv == CallConv::Interrupt {
            return Err(Fault::at(self.f[call].pos, "only the processor can call an interrupt handler"));
        }
        let attrs = &self.f.param_attrs[signature.params];
        let mut placer = ArgumentPlacer::new(signature, self.cx);
        let arguments = self.cx.arena.alloc_slice_fill_with(values.len(), |index| {
            let (value, attrs) = (values[index], attrs[index]);
            Argument { value, attrs, place: placer.place(self.f.ty(value), attrs) }
        });
        if placer.stack_bytes() > FRAME_BYTES / 2 {
            return Err(Fault::at(self.f[call].pos, "the arguments of this call do not fit a 32-bit stack"));
        }
        Ok(CallPlan { callee, arguments, stack_bytes: placer.stack_bytes(), popped_bytes: placer.popped_bytes() })
    }

    pub(super) fn call(&mut self, value: Value, signature: &Signature) -> Result<()> {
        let results = self.result_registers(value, signature);
        self.call_only(value, signature, &results)?;
        if !std::mem::replace(&mut self.call_follows, true) {
            self.pseudo(Form::StackTo(0));
        }
        self.pop_results(value, signature);
        Ok(())
    }

    /// Where a call leaves those of its results that are wanted, and are not on the x87 stack.
    #[inline]
    pub(super) fn result_registers(&mut self, call: Value, signature: &Signature) -> Fixed {
        let (mut results, mut registers) = (Results::new(signature, self.cx), Fixed::new());
        for result in self.f.results(call) {
            if let Some(register) = results.place(self.f.ty(result)).filter(|_| self.has_register(result)) {
                registers.push((self.result(result), register));
            }
        }
        registers
    }

    /// Emits a call as far as the `call` itself.
    pub(super) fn call_only(&mut self, value: Value, signature: &Signature, defs: &[(VReg, PReg)]) -> Result<()> {
        let plan = self.plan(value, signature)?;
        let align = self.out.rules.realign.unwrap_or(self.out.rules.stack_align);
        let is_in_place = self.out.rules.dynamic && self.use_argument_area(value, &plan)?;
        if !is_in_place {
            self.push_arguments(&plan, plan.stack_bytes.next_multiple_of(align.bytes()));
        }
        let mut uses = self.register_arguments(&plan);
        let target = self.call_target(plan.callee, &mut uses);
        let thunk = self.retpoline_register(target, &mut uses);
        self.out.rules.makes_calls = true;
        let code = if matches!(target, Source::Imm(_)) { Code::Call_rel32_32 } else { Code::Call_rm32 };
        let clobbers = self.clobbers(value, signature);
        let mut inst = self.form(Form::Call(if is_in_place { 0 } else { plan.popped_bytes }), code);
        inst.clobbers(clobbers);
        if let Some(register) = thunk {
            inst.named(register.register());
            uses.iter().for_each(|&(vreg, register)| _ = inst.fixed_use(vreg, register));
        } else {
            transfer(&mut inst, target, &uses, signature);
        }
        defs.iter().for_each(|&(vreg, register)| _ = inst.fixed_def(vreg, register));
        Ok(())
    }

    /// Points esp at a call's `inalloca` arguments, if it has any. What the callee pops of them is then freed.
    fn use_argument_area(&mut self, call: Value, plan: &CallPlan) -> Result<bool> {
        let is_area = |it: &&Argument| it.attrs.flags.contains(ParamFlags::INALLOCA) && !self.values[it.value].byval;
        let Some(area) = plan.arguments.last().filter(is_area) else { return Ok(false) };
        if area.place != ArgPlace::Stack(0) {
            return Err(self.unsupported(call, "a call with `inalloca` and other arguments on the stack"));
        }
        self.pseudo(Form::StackTo(0));
        let start = self.reg(area.value);
        self.inst(Code::Mov_r32_rm32).named(Register::ESP).reg(start);
        Ok(true)
    }

    /// Puts the target of a call through a retpoline in one of the registers that llc has thunks for.
    #[inline]
    fn retpoline_register(&mut self, target: Source, uses: &mut Fixed) -> Option<PReg> {
        if !self.cx.config.features.has_retpolines() || matches!(target, Source::Imm(_)) {
            return None;
        }
        let is_free = |register: &PReg| uses.iter().all(|used| used.1 != *register);
        let register = [PReg::EAX, PReg::ECX, PReg::EDX].into_iter().find(is_free).unwrap_or(PReg::EDI);
        uses.push((self.source_reg(target), register));
        Some(register)
    }

    /// Only general registers are counted on, and not where the unwinder may come between.
    #[inline]
    fn clobbers(&self, call: Value, signature: &Signature) -> RegSet {
        let preserved = abi::preserved(signature.conv).minus(RegSet::XMM);
        if preserved == RegSet(0) || signature.flags.intersects(CallFlags::INVOKE | CallFlags::RETURNS_TWICE) {
            return RegSet::CALLER_SAVED;
        }
        let mut results = Results::new(signature, self.cx);
        let written = self.f.results(call).filter_map(|result| results.place(self.f.ty(result)));
        let has_result_pointer =
            self.f.param_attrs[signature.params].iter().any(|it| it.flags.contains(ParamFlags::SRET));
        written.chain(has_result_pointer.then_some(PReg::EAX)).fold(RegSet::CALLER_SAVED.minus(preserved), RegSet::with)
    }

    /// Empties the x87 stack of a call's results, wanted or not.
    pub(super) fn pop_results(&mut self, value: Value, signature: &Signature) {
        let mut results = Results::new(signature, self.cx);
        for result in self.f.results(value) {
            if results.place(self.f.ty(result)).is_none() {
                self.x87_pop(result);
            }
        }
    }

    /// Leaves esp `depth` bytes down, at the first argument.
    pub(super) fn push_arguments(&mut self, plan: &CallPlan, depth: u32) {
        let mut reached = None;
        for argument in plan.arguments.iter().rev() {
            let ArgPlace::Stack(offset) = argument.place else { continue };
            let ty = self.f.ty(argument.value);
            let (start, size) = (depth - offset, abi::stack_size(ty, argument.attrs));
            let is_byval = argument.attrs.flags.contains(ParamFlags::BYVAL);
            let is_pushed = if is_byval { size <= PUSHED_BYTES } else { ty.is_word() };
            let wanted = if is_pushed { start - size } else { start };
            if reached != Some(wanted) {
                self.pseudo(Form::StackTo(wanted));
            }
            if is_byval {
                self.copy_byval(argument.value, argument.attrs.size, is_pushed);
            } else if is_pushed {
                let extends = argument.attrs.flags.intersects(ParamFlags::ZEROEXT | ParamFlags::SIGNEXT);
                let signed = argument.attrs.flags.contains(ParamFlags::SIGNEXT);
                let source = if extends { self.extended(argument.value, signed) } else { self.source(argument.value) };
                self.push(source);
            } else {
                self.store_value(argument.value, stack_top());
            }
            reached = Some(start);
        }
        if reached != Some(depth) {
            self.pseudo(Form::StackTo(depth));
        }
    }

    fn push(&mut self, source: Source) {
        let code = match source {
            Source::Imm(word) if alu::is_short(word) => Code::Pushd_imm8,
            Source::Imm(_) => Code::Pushd_imm32,
            _ => Code::Push_rm32,
        };
        self.form(Form::Push, code).source(source);
    }

    /// Reads exactly `size` bytes.
    fn copy_byval(&mut self, pointer: Value, size: u32, is_pushed: bool) {
        let (from, whole) = (self.address(pointer), size as i32 & !3);
        if is_pushed && (size == 0 || !size.is_multiple_of(4)) {
            self.push(Source::Imm(0.into()));
        }
        let tail = if is_pushed { stack_top().plus(-whole) } else { stack_top() };
        for offset in whole..size as i32 {
            let byte = self.load_temp(Type::I8, from.plus(offset));
            self.store_reg(Type::I8, tail.plus(offset), byte);
        }
        if is_pushed {
            return (0..whole).step_by(4).rev().for_each(|offset| self.push(Source::Mem(from.plus(offset))));
        }
        let (from, to, words) = (self.address_reg(from), self.address_reg(stack_top()), self.constant_reg(whole / 4));
        let mut inst = self.inst(Code::Movsd_m32_m32);
        inst.prefix(Prefix::Rep).clobbers(RegSet::of(&[PReg::ESI, PReg::EDI, PReg::ECX]));
        inst.fixed_use(from, PReg::ESI).fixed_use(to, PReg::EDI).fixed_use(words, PReg::ECX);
    }

    pub(super) fn register_arguments(&mut self, plan: &CallPlan) -> Fixed {
        let mut uses = Fixed::new();
        for argument in plan.arguments {
            if let ArgPlace::Reg(register) = argument.place {
                uses.push((self.passed_reg(argument.value, argument.attrs.flags), register));
            }
        }
        uses
    }

    /// The PLT wants the GOT's address in ebx.
    fn call_target(&mut self, callee: Value, uses: &mut Fixed) -> Source {
        match self.f.op(callee) {
            Op::Symbol(global, 0) if self.is_near(global) => Source::Imm(global_word(global, Reloc::Direct)),
            Op::Symbol(global, 0)
                if self.cx.module[global].function_flags().contains(FunctionFlags::NO_PLT)
                    || self.cx.module.is_imported(global) =>
            {
                Source::Mem(self.got_entry(global))
            }
            Op::Symbol(global, 0) => {
                uses.push((self.got(), PReg::EBX));
                Source::Imm(global_word(global, Reloc::Plt))
            }
            _ => self.rm(callee),
        }
    }
}

/// Gives a `call` or `jmp` its target and register arguments.
pub(super) fn transfer(inst: &mut Build, target: Source, uses: &Fixed, signature: &Signature) {
    if signature.flags.contains(CallFlags::NO_CF_CHECK) && !matches!(target, Source::Imm(_)) {
        inst.prefix(Prefix::NoTrack);
    }
    inst.source(target);
    uses.iter().for_each(|&(vreg, register)| _ = inst.fixed_use(vreg, register));
}
