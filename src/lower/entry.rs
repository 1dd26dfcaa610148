//! The two ends of a function: what its frame must be like, its arguments, and its returns.

use smallvec::SmallVec;

use super::Lowerer;
use super::values::Info;
use crate::config::{FramePointer, Optimizations};
use crate::ir::{Align, CallFlags, Context, Function, FunctionFlags, Intrinsic, Op, ParamFlags, Table, Type, Value};
use crate::x86::abi::{ArgPlace, Arguments, Results};
use crate::x86::{
    Address, Base, Code, Form, FrameObject, FrameRules, FrameSlot, MachFunction, PReg, Source, VReg, alu,
};

/// Probing more than this takes a loop, during which only ebp can locate the frame.
const UNROLLED_PROBE_BYTES: u64 = 8 * 4096;
/// Where the C library keeps the stack protector's value, in the thread's segment.
const GUARD_OFFSET: i32 = 20;

pub(super) struct Entry<'a> {
    pub places: &'a [ArgPlace],
    pub stack_bytes: u32,
    pub popped_bytes: u32,
    /// A `musttail` call writes its arguments over ours.
    pub overwrites_arguments: bool,
    pub guard: Option<FrameSlot>,
    /// The `sret` argument, which is also returned.
    result_pointer: Option<Value>,
}

impl<'a> Entry<'a> {
    /// Places the arguments, and sets the rules of the frame.
    pub fn plan(f: &Function, cx: &Context<'a>, values: &mut Table<Value, Info>, out: &mut MachFunction) -> Self {
        let (params, attrs) = (f.params(Function::ENTRY), &f.param_attrs[f.signature.params]);
        let mut arguments = Arguments::new(&f.signature);
        let places =
            cx.arena.alloc_slice_fill_with(params.len(), |index| arguments.place(f.ty(params[index]), attrs[index]));
        let mut result_pointer = None;
        for ((&param, &place), attrs) in params.iter().zip(&*places).zip(attrs) {
            if let ArgPlace::Stack(offset) = place {
                values[param].incoming = out.frame.push(FrameObject::Incoming(offset as i32)).into();
                values[param].byval = attrs.flags.contains(ParamFlags::BYVAL);
            }
            if attrs.flags.contains(ParamFlags::SRET) {
                result_pointer = Some(param);
                values[param].uses += 1;
            }
        }

        let all_calls = f.calls.values().fold(CallFlags::empty(), |all, call| all | call.flags);
        out.returns_twice = all_calls.contains(CallFlags::RETURNS_TWICE);
        out.rules = frame_rules(f, cx);
        let has_variables = !f.slots.is_empty() || out.rules.dynamic;
        let flags = f.attrs.flags;
        let guarded = flags.contains(FunctionFlags::ALWAYS_PROTECT)
            || flags.contains(FunctionFlags::STACK_PROTECTOR) && has_variables;
        Self {
            places,
            stack_bytes: arguments.stack_bytes(),
            popped_bytes: arguments.popped_bytes(),
            overwrites_arguments: all_calls.contains(CallFlags::MUST_TAIL),
            guard: (guarded && !out.rules.naked).then(|| out.frame.push(FrameObject::Guard)),
            result_pointer,
        }
    }
}

fn frame_rules(f: &Function, cx: &Context) -> FrameRules {
    let flags = f.attrs.flags;
    let (mut dynamic, mut inspected) = (false, false);
    if f.contents.contains(crate::ir::Contents::BUILTINS) {
        for inst in f.insts.values() {
            match inst.op {
                Op::Alloca(_) | Op::Intrinsic(Intrinsic::StackRestore | Intrinsic::SjljSetjmp) => dynamic = true,
                Op::Intrinsic(Intrinsic::FrameAddress | Intrinsic::ReturnAddress) => inspected = true,
                _ => {}
            }
        }
    }
    let usual_align = cx.module.flags.stack_align.unwrap_or(Align::of(16)).max(Align::of(4));
    let realigns = flags.contains(FunctionFlags::REALIGN_STACK) || f.attrs.stack_align > Align::default();
    let probe = flags.contains(FunctionFlags::PROBE_STACK);
    let slot_bytes = || f.slots.values().map(|slot| u64::from(slot.size) + u64::from(slot.align.bytes())).sum::<u64>();
    let asked = match cx.config.frame_pointer.unwrap_or(f.attrs.frame_pointer) {
        FramePointer::All => true,
        FramePointer::NonLeaf => !f.calls.is_empty(),
        FramePointer::None => false,
    };
    FrameRules {
        frame_pointer: asked || dynamic || inspected || realigns || probe && slot_bytes() > UNROLLED_PROBE_BYTES,
        realign: realigns.then(|| usual_align.max(f.attrs.stack_align)),
        stack_align: if realigns { Align::of(4) } else { usual_align },
        dynamic,
        makes_calls: false,
        probe,
        mark_targets: cx.module.flags.cf_protection_branch && !flags.contains(FunctionFlags::NO_CF_CHECK),
        naked: flags.contains(FunctionFlags::NAKED),
    }
}

impl Lowerer<'_> {
    /// A `byval` argument is the address of its bytes on the stack.
    #[inline]
    pub(super) fn byval_address(&self, param: Value) -> Option<Address> {
        let info = &self.values[param];
        info.incoming.expand().filter(|_| info.byval).map(|slot| Address::at(Base::Frame(slot), 0))
    }

    pub(super) fn incoming_address(&mut self, offset: i32) -> Address {
        Address::at(Base::Frame(self.out.frame.push(FrameObject::Incoming(offset))), 0)
    }

    /// A variable that starts as a copy of a stack argument, which has no other use, lives in the
    /// argument's own place. Front ends make those copies first of all.
    pub(super) fn adopt_arguments(&mut self) {
        if self.entry.overwrites_arguments || !self.cx.config.allows(Optimizations::ARGUMENTS_IN_PLACE) {
            return;
        }
        let mut is_stored = Table::new(self.cx.arena, self.f.slots.len(), false);
        for &value in self.f.body(Function::ENTRY).iter().filter(|&&value| self.f.op(value).has_effect()) {
            let (Op::Store(_), &[stored, address]) = (self.f.op(value), self.f.args(value)) else { return };
            let Op::Slot(slot) = self.f.op(address) else { return };
            let (Info { incoming, uses, byval, .. }, wanted) = (self.values[stored], self.f.slots[slot]);
            let fits = wanted.size == 4 && self.f.ty(stored).total_bits() == 32 && wanted.align <= Align::of(4);
            if !std::mem::replace(&mut is_stored[slot], true) && fits && uses == 1 && !byval {
                self.slots[slot] = incoming.expand();
            }
        }
    }

    /// Whether a store would only copy an argument onto itself.
    pub(super) fn is_adopted(&self, stored: Value, address: Value) -> bool {
        let incoming = self.values[stored].incoming.expand();
        incoming.is_some() && matches!(self.f.op(address), Op::Slot(slot) if self.slots[slot] == incoming)
    }

    pub(super) fn receive_arguments(&mut self) {
        let (params, places) = (self.f.params(Function::ENTRY), self.entry.places);
        let mut in_registers: SmallVec<[(VReg, PReg); 8]> = SmallVec::new();
        for (&param, &place) in params.iter().zip(places) {
            if let (Some(vreg), ArgPlace::Reg(register)) = (self.values[param].vreg, place) {
                in_registers.push((vreg, register));
            }
        }
        if !in_registers.is_empty() {
            let mut inst = self.pseudo(Form::Nop);
            in_registers.into_iter().for_each(|(vreg, register)| _ = inst.fixed_def(vreg, register));
        }
        if let Some(got) = self.got {
            self.pseudo(Form::LoadGot).def(got);
        }
        if let Some(slot) = self.got_slot {
            let got = self.temp();
            self.pseudo(Form::LoadGot).def(got);
            self.store_reg(Type::PTR, Address::at(Base::Frame(slot), 0), got);
        }
        if let Some(guard) = self.entry.guard {
            let secret = Source::Mem(Address::at(Base::Thread, GUARD_OFFSET));
            self.update_memory(&alu::MOV, Type::I32, Address::at(Base::Frame(guard), 0), secret);
        }
        for &param in params {
            if let (Some(vreg), Some(slot)) = (self.values[param].vreg, self.values[param].incoming.expand()) {
                // A narrow integer has a whole word to itself.
                let ty = if self.f.ty(param).is_word() { Type::I32 } else { self.f.ty(param) };
                self.load_into(vreg, ty, Address::at(Base::Frame(slot), 0));
                if !self.entry.overwrites_arguments && ty.store_size() <= 8 {
                    self.out.insts.last_mut().expect("it was just added").1.form = Form::Argument;
                }
            }
        }
    }

    pub(super) fn check_guard(&mut self) {
        let Some(guard) = self.entry.guard else { return };
        let secret = self.load_temp(Type::I32, Address::at(Base::Thread, GUARD_OFFSET));
        self.inst(Code::Cmp_r32_rm32).reg(secret).mem(Address::at(Base::Frame(guard), 0));
        // The local one needs no GOT pointer.
        let fail = if self.cx.config.pic { "__stack_chk_fail_local" } else { "__stack_chk_fail" };
        let fail = self.cx.module.runtime_symbol(fail);
        self.pseudo(Form::FailUnlessEqual(fail));
        self.out.rules.makes_calls = true;
    }

    pub(super) fn return_values(&mut self, values: &[Value]) {
        self.check_guard();
        let mut results = Results::new(&self.f.signature);
        let (mut in_registers, mut on_x87) = (SmallVec::<[_; 4]>::new(), SmallVec::<[_; 2]>::new());
        let extension = self.f.signature.result;
        for &value in values.iter().chain(self.entry.result_pointer.filter(|_| values.is_empty()).as_ref()) {
            match results.place(self.f.ty(value)) {
                Some(register) => in_registers.push((value, register)),
                None => on_x87.push(value),
            }
        }
        on_x87.into_iter().rev().for_each(|value| self.x87_push(value));
        let in_registers: SmallVec<[_; 4]> =
            in_registers.into_iter().map(|(value, register)| (self.passed_reg(value, extension), register)).collect();

        // `ret` can pop only 65,535 bytes. For more, the return address moves up over the arguments.
        let popped = self.entry.popped_bytes as i32;
        let is_far = popped > i32::from(u16::MAX);
        if is_far {
            let (from, to) = (self.incoming_address(-4), self.incoming_address(popped - 4));
            self.update_memory(&alu::MOV, Type::I32, to, Source::Mem(from));
        }
        let mut inst = self.form(Form::Leave(if is_far { popped as u32 } else { 0 }), Code::Retnd);
        if popped != 0 && !is_far {
            inst.code(Code::Retnd_imm16).imm(popped);
        }
        in_registers.into_iter().for_each(|(vreg, register)| _ = inst.fixed_use(vreg, register));
    }

    /// The register of an argument or result, extended if its attributes say so.
    pub(super) fn passed_reg(&mut self, value: Value, flags: ParamFlags) -> VReg {
        if self.f.ty(value).is_word() && flags.intersects(ParamFlags::ZEROEXT | ParamFlags::SIGNEXT) {
            return self.extended_reg(value, flags.contains(ParamFlags::SIGNEXT));
        }
        self.reg(value)
    }
}
