//! Calls. Stack arguments are pushed, which is shorter than storing them and needs no register.

use smallvec::SmallVec;

use super::Lowerer;
use super::symbol::global_word;
use crate::config::Optimizations;
use crate::ir::limits::FRAME_BYTES;
use crate::ir::{CallFlags, Fault, FunctionFlags, Op, ParamAttrs, ParamFlags, Result, Signature, Type, Value};
use crate::x86::abi::{self, ArgPlace, Arguments, Results};
use crate::x86::listing::{Prefix, Reloc};
use crate::x86::{Address, Base, Build, Code, Form, PReg, RegSet, Register, Source, VReg, alu};

/// A longer `byval` argument is copied by `rep movs`.
const PUSHED_BYTES: u32 = 64;

#[derive(Clone, Copy)]
struct Argument {
    value: Value,
    attrs: ParamAttrs,
    place: ArgPlace,
}

/// A call whose arguments have their places.
struct Plan<'a> {
    callee: Value,
    arguments: &'a [Argument],
    stack_bytes: u32,
    popped_bytes: u32,
}

pub(super) type Fixed = SmallVec<[(VReg, PReg); 4]>;

fn stack_top() -> Address {
    Address::at(Base::Reserved(Register::ESP), 0)
}

impl<'a> Lowerer<'a> {
    fn plan(&self, call: Value, signature: &Signature) -> Result<Plan<'a>> {
        let (&callee, values) = self.f.args(call).split_first().expect("a call has a callee");
        let attrs = &self.f.param_attrs[signature.params];
        let mut placer = Arguments::new(signature);
        let arguments = self.cx.arena.alloc_slice_fill_with(values.len(), |index| {
            let (value, attrs) = (values[index], attrs[index]);
            Argument { value, attrs, place: placer.place(self.f.ty(value), attrs) }
        });
        if placer.stack_bytes() > FRAME_BYTES / 2 {
            return Err(Fault::at(self.f[call].pos, "the arguments of this call do not fit a 32-bit stack"));
        }
        Ok(Plan { callee, arguments, stack_bytes: placer.stack_bytes(), popped_bytes: placer.popped_bytes() })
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
        let (mut results, mut registers) = (Results::new(signature), Fixed::new());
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
        self.push_arguments(&plan, plan.stack_bytes.next_multiple_of(align.bytes()));
        let mut uses = self.register_arguments(&plan);
        let target = self.call_target(plan.callee, &mut uses);
        self.out.rules.makes_calls = true;
        let code = if matches!(target, Source::Imm(_)) { Code::Call_rel32_32 } else { Code::Call_rm32 };
        let mut inst = self.form(Form::Call(plan.popped_bytes), code);
        transfer(inst.clobbers(RegSet::CALLER_SAVED), target, &uses, signature);
        defs.iter().for_each(|&(vreg, register)| _ = inst.fixed_def(vreg, register));
        Ok(())
    }

    /// Empties the x87 stack of a call's results, wanted or not.
    pub(super) fn pop_results(&mut self, value: Value, signature: &Signature) {
        let mut results = Results::new(signature);
        for result in self.f.results(value) {
            if results.place(self.f.ty(result)).is_none() {
                self.x87_pop(result);
            }
        }
    }

    /// Leaves esp `depth` bytes down, at the first argument.
    fn push_arguments(&mut self, plan: &Plan, depth: u32) {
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
                let vreg = self.reg(argument.value);
                self.store_reg(ty, stack_top(), vreg);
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

    fn register_arguments(&mut self, plan: &Plan) -> Fixed {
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
            Op::Symbol(global, 0) if self.cx.module[global].function_flags().contains(FunctionFlags::NO_PLT) => {
                Source::Mem(self.got_entry(global))
            }
            Op::Symbol(global, 0) => {
                uses.push((self.got(), PReg::EBX));
                Source::Imm(global_word(global, Reloc::Plt))
            }
            _ => self.rm(callee),
        }
    }

    /// The call whose results this `ret` returns, if it should be a jump.
    pub(super) fn tail_call_before(&mut self, ret: Value) -> Option<Value> {
        // Results of several parts, and conversions that legalisation added, may stand between the two.
        let at = self.earlier.iter().rposition(|&it| self.f.op(it).has_effect())?;
        let call = self.earlier[at];
        let Op::Call(id) = self.f.op(call) else { return None };
        let signature = &self.f.calls[id];
        let returned = self.f.args(ret).iter().map(|&value| self.origin(value));
        let is_tail = signature.flags.contains(CallFlags::MUST_TAIL)
            || signature.flags.contains(CallFlags::TAIL)
                && self.f.results(call).eq(returned)
                && self.is_sibling(call, signature);
        is_tail.then(|| {
            self.earlier = &self.earlier[..at];
            call
        })
    }

    /// Whether the callee can take over our frame as it is, with its stack arguments already in place.
    fn is_sibling(&self, call: Value, signature: &Signature) -> bool {
        let own = &self.f.signature;
        let Ok(plan) = self.plan(call, signature) else { return false };
        let in_registers = plan.arguments.iter().filter(|it| matches!(it.place, ArgPlace::Reg(r) if r.0 < 8)).count();
        let is_reachable = match self.f.op(plan.callee) {
            Op::Symbol(global, 0) => self.is_near(global),
            _ => in_registers < 3,
        };
        let returns_alike = self.f.results(call).all(|it| self.f.ty(it).is_word()) || own.conv == signature.conv;
        let returns_pointer = self.f.param_attrs[own.params].iter().any(|attrs| attrs.flags.contains(ParamFlags::SRET));
        self.cx.config.optimizes(Optimizations::SIBLING_CALLS)
            && !self.f.attrs.flags.contains(FunctionFlags::NO_TAIL_CALLS)
            && (!self.out.returns_twice && self.out.rules.realign.is_none() && !returns_pointer)
            && (is_reachable && returns_alike && ParamFlags::PROMISES.contains(own.result ^ signature.result))
            && plan.popped_bytes == self.entry.popped_bytes
            && plan.arguments.iter().all(|argument| self.is_in_place(argument))
    }

    fn is_in_place(&self, argument: &Argument) -> bool {
        let ArgPlace::Stack(offset) = argument.place else { return true };
        let info = &self.values[argument.value];
        let extends = argument.attrs.flags.intersects(ParamFlags::ZEROEXT | ParamFlags::SIGNEXT);
        info.incoming
            .expand()
            .is_some_and(|slot| self.out.frame[slot] == crate::x86::FrameObject::Incoming(offset as i32))
            && info.byval == argument.attrs.flags.contains(ParamFlags::BYVAL)
            && !extends
    }

    /// Arguments that are not in place are pushed, and then popped over our own, so that none is
    /// overwritten before it is read.
    pub(super) fn tail_call(&mut self, call: Value) -> Result<()> {
        let Op::Call(id) = self.f.op(call) else { unreachable!("only a call is a tail call") };
        let signature = &self.f.calls[id];
        let plan = self.plan(call, signature)?;
        self.visit(call);
        self.check_guard();
        let moves_arguments = !plan.arguments.iter().all(|argument| self.is_in_place(argument));
        if moves_arguments {
            self.push_arguments(&plan, plan.stack_bytes);
        }
        let mut uses = self.register_arguments(&plan);
        let target = match self.f.op(plan.callee) {
            Op::Symbol(global, 0) if self.is_near(global) => Source::Imm(global_word(global, Reloc::Direct)),
            _ => Source::Reg(self.reg(plan.callee)),
        };
        if moves_arguments {
            let ours = self.incoming_address(0);
            for offset in (0..plan.stack_bytes as i32).step_by(4) {
                let word = self.load_temp(Type::I32, stack_top().plus(offset));
                self.store_reg(Type::I32, ours.plus(offset), word);
            }
        }

        let Source::Reg(pointer) = target else {
            transfer(&mut self.form(Form::Leave(0), Code::Jmp_rel32_32), target, &uses, signature);
            return Ok(());
        };
        // The epilogue restores every other register.
        let taken = uses.iter().fold(RegSet::default(), |set, &(_, register)| set.with(register));
        let Some(free) = RegSet::of(&[PReg::EAX, PReg::ECX, PReg::EDX]).minus(taken).first() else {
            return Err(self.unsupported(call, "an indirect `musttail` call with three register arguments"));
        };
        uses.push((pointer, free));
        let mut inst = self.form(Form::Leave(0), Code::Jmp_rm32);
        inst.named(free.register());
        uses.iter().for_each(|&(vreg, register)| _ = inst.fixed_use(vreg, register));
        Ok(())
    }
}

/// Gives a `call` or `jmp` its target and register arguments.
fn transfer(inst: &mut Build, target: Source, uses: &Fixed, signature: &Signature) {
    if signature.flags.contains(CallFlags::NO_CF_CHECK) && !matches!(target, Source::Imm(_)) {
        inst.prefix(Prefix::NoTrack);
    }
    inst.source(target);
    uses.iter().for_each(|&(vreg, register)| _ = inst.fixed_use(vreg, register));
}
