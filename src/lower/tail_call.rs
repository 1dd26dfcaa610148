//! Calls that become jumps: those that must, and siblings, whose stack arguments are in place already.

use super::Lowerer;
use super::call::{Argument, CallPlan, stack_top, transfer};
use super::symbol::global_word;
use crate::config::Optimizations;
use crate::ir::{CallFlags, FunctionFlags, Op, ParamFlags, Result, Signature, Type, Value};
use crate::x86::abi::{ArgPlace, Results};
use crate::x86::listing::{Prefix, Reloc};
use crate::x86::{Code, Form, FrameObject, PReg, RegSet, Source};

const EXTENSIONS: ParamFlags = ParamFlags::ZEROEXT.union(ParamFlags::SIGNEXT);

impl Lowerer<'_> {
    /// The call whose results this `ret` returns, if it should be a jump.
    pub(super) fn tail_call_before(&mut self, ret: Value) -> Option<Value> {
        // Results of several parts, and conversions that legalisation added, may stand between the two.
        let at = self.earlier.iter().rposition(|&it| self.f.op(it).has_effect())?;
        let call = self.earlier[at];
        let Op::Call(id) = self.f.op(call) else { return None };
        let signature = &self.f.calls[id];
        let is_tail = signature.flags.contains(CallFlags::MUST_TAIL)
            || signature.flags.contains(CallFlags::TAIL)
                && self.cx.config.optimizes(Optimizations::SIBLING_CALLS)
                && self.returns_unchanged(call, signature, self.f.args(ret))
                && self.is_sibling(call, signature);
        is_tail.then(|| {
            self.earlier = &self.earlier[..at];
            call
        })
    }

    /// Whether the callee leaves all that we return where, and as, our caller expects it.
    fn returns_unchanged(&self, call: Value, signature: &Signature, returned: &[Value]) -> bool {
        let own = &self.f.signature;
        let (mut ours, mut theirs, mut results) =
            (Results::new(own, self.cx), Results::new(signature, self.cx), self.f.results(call));
        let extension = own.result & EXTENSIONS;
        let is_forwarded = |&value: &Value| {
            results.next().is_some_and(|result| {
                let (ty, given) = (self.f.ty(value), self.f.ty(result));
                let is_extended = ty == given && extension == signature.result & EXTENSIONS;
                let place = ours.place(ty);
                self.origin(value) == result
                    && place == theirs.place(given)
                    && (place.is_some() || ty == given)
                    && (extension.is_empty() || is_extended)
            })
        };
        // Our caller would not pop what else is on the x87 stack.
        returned.iter().all(is_forwarded) && results.all(|unused| theirs.place(self.f.ty(unused)).is_some())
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
        let returns_pointer = self.f.param_attrs[own.params].iter().any(|attrs| attrs.flags.contains(ParamFlags::SRET));
        !self.f.attrs.flags.contains(FunctionFlags::NO_TAIL_CALLS)
            && (!self.out.returns_twice && self.out.rules.realign.is_none() && !returns_pointer)
            && (is_reachable && self.preserved() == RegSet(0))
            && plan.popped_bytes == self.entry.popped_bytes
            && plan.arguments.iter().all(|argument| self.is_in_place(argument, 0))
    }

    /// Whether one of our own arguments lies where this one belongs, if the callee's start `shift` bytes higher.
    fn is_in_place(&self, argument: &Argument, shift: i32) -> bool {
        let ArgPlace::Stack(offset) = argument.place else { return true };
        let info = &self.values[argument.value];
        info.incoming.expand().is_some_and(|slot| self.out.frame[slot] == FrameObject::Incoming(offset as i32 + shift))
            && (self.entry.overwrites_arguments || !info.is_overwritten)
            && info.byval == argument.attrs.flags.contains(ParamFlags::BYVAL)
            && !argument.attrs.flags.intersects(EXTENSIONS)
    }

    pub(super) fn tail_call(&mut self, call: Value) -> Result<()> {
        let Op::Call(id) = self.f.op(call) else { unreachable!("only a call is a tail call") };
        let signature = &self.f.calls[id];
        let plan = self.plan(call, signature)?;
        self.visit(call);
        self.check_guard();
        let mut uses = self.register_arguments(&plan);
        let target = match self.f.op(plan.callee) {
            Op::Symbol(global, 0) if self.is_near(global) => Source::Imm(global_word(global, Reloc::Direct)),
            _ => Source::Reg(self.reg(plan.callee)),
        };
        // Once the callee has popped its arguments, esp must be where our caller expects it.
        let shift = self.entry.popped_bytes as i32 - plan.popped_bytes as i32;
        self.overwrite_arguments(&plan, shift);
        self.pass_kept_registers(&mut uses);

        let Source::Reg(pointer) = target else {
            transfer(&mut self.form(Form::Leave(shift), Code::Jmp_rel32_32), target, &uses, signature);
            return Ok(());
        };
        // The epilogue restores every other register.
        let taken = uses.iter().fold(RegSet::default(), |set, &(_, register)| set.with(register));
        let Some(free) = RegSet::of(&[PReg::EAX, PReg::ECX, PReg::EDX]).minus(taken).first() else {
            return Err(self.unsupported(call, "a forced tail call through a pointer, with no register free for it,"));
        };
        uses.push((pointer, free));
        let mut inst = self.form(Form::Leave(shift), Code::Jmp_rm32);
        inst.prefix(if signature.flags.contains(CallFlags::NO_CF_CHECK) { Prefix::NoTrack } else { Prefix::None });
        inst.named(free.register());
        uses.iter().for_each(|&(vreg, register)| _ = inst.fixed_use(vreg, register));
        Ok(())
    }

    /// Puts the callee's stack arguments `shift` bytes above ours, and the return address under them.
    /// Ours were all read on entry, but for the bytes of a `byval`: to move those, all are pushed first.
    fn overwrite_arguments(&mut self, plan: &CallPlan, shift: i32) {
        let moved: Vec<_> = plan.arguments.iter().filter(|argument| !self.is_in_place(argument, shift)).collect();
        if moved.is_empty() && shift == 0 {
            return;
        }
        self.out.rules.tail_room = self.out.rules.tail_room.max(shift.min(0).unsigned_abs());
        let ours = self.incoming_address(0);
        let return_address = (shift != 0).then(|| self.load_temp(Type::PTR, ours.plus(-4)));
        if moved.iter().any(|argument| argument.attrs.flags.contains(ParamFlags::BYVAL)) {
            self.push_arguments(plan, plan.stack_bytes);
            for offset in (0..plan.stack_bytes as i32).step_by(4) {
                let word = self.load_temp(Type::I32, stack_top().plus(offset));
                self.store_reg(Type::I32, ours.plus(shift + offset), word);
            }
        } else {
            for &Argument { value, attrs, place } in moved {
                let ArgPlace::Stack(offset) = place else { continue };
                let place = ours.plus(shift + offset as i32);
                if self.f.ty(value).is_word() {
                    let vreg = self.passed_reg(value, attrs.flags);
                    self.store_reg(Type::I32, place, vreg);
                } else {
                    self.store_value(value, place);
                }
            }
        }
        return_address.into_iter().for_each(|vreg| self.store_reg(Type::PTR, ours.plus(shift - 4), vreg));
    }
}
