//! The two ends of a function: its arguments, and its returns.

use smallvec::SmallVec;

use super::Lowerer;
use super::call::Fixed;
use super::values::Info;
use crate::ir::{CallConv, CallFlags, Context, Function, FunctionFlags, ParamFlags, Table, Type, Value};
use crate::target::Features;
use crate::x86::abi::{self, ArgPlace, ArgumentPlacer, Results};
use crate::x86::{
    Address, Base, Class, Code, Form, FrameObject, FrameSlot, MachFunction, PReg, RegSet, Source, VReg, alu,
};

pub(super) struct Entry<'a> {
    pub places: &'a [ArgPlace],
    pub stack_bytes: u32,
    pub popped_bytes: u32,
    /// A `musttail` call writes its arguments over ours.
    pub overwrites_arguments: bool,
    pub guard: Option<FrameSlot>,
    /// The `sret` argument, which is also returned.
    result_pointer: Option<Value>,
    /// Where a variadic `musttail` call may have arguments that it does not name.
    forwarded: RegSet,
    kept: Vec<(VReg, PReg)>,
}

impl<'a> Entry<'a> {
    /// Places the arguments, and sets the rules of the frame.
    pub fn plan(f: &Function, cx: &Context<'a>, values: &mut Table<Value, Info>, out: &mut MachFunction) -> Self {
        let (params, attrs) = (f.params(Function::ENTRY), &f.param_attrs[f.signature.params]);
        let mut arguments = ArgumentPlacer::new(&f.signature, cx);
        let places =
            cx.arena.alloc_slice_fill_with(params.len(), |index| arguments.place(f.ty(params[index]), attrs[index]));
        if f.signature.conv == CallConv::Interrupt {
            super::interrupt::place_arguments(places);
        }
        let all_calls = f.calls.values().fold(CallFlags::empty(), |all, call| all | call.flags);
        let overwrites_arguments = all_calls.contains(CallFlags::MUST_TAIL);
        let mut result_pointer = None;
        for ((&param, &place), attrs) in params.iter().zip(&*places).zip(attrs) {
            if let ArgPlace::Stack(offset) = place {
                values[param].incoming = out.frame.push(FrameObject::Incoming(offset as i32)).into();
                values[param].byval = attrs.flags.contains(ParamFlags::BYVAL);
                values[param].is_overwritten = overwrites_arguments;
            }
            if attrs.flags.contains(ParamFlags::SRET) {
                result_pointer = Some(param);
                values[param].uses += 1;
            }
        }

        let forwards = overwrites_arguments && f.signature.flags.contains(CallFlags::VARIADIC);
        out.returns_twice = all_calls.contains(CallFlags::RETURNS_TWICE);
        out.rules = super::frame::rules(f, cx);
        let has_variables = !f.slots.is_empty() || out.rules.dynamic;
        let flags = f.attrs.flags;
        let guarded = flags.contains(FunctionFlags::ALWAYS_PROTECT)
            || flags.contains(FunctionFlags::STACK_PROTECTOR) && has_variables;
        Self {
            places,
            stack_bytes: arguments.stack_bytes(),
            popped_bytes: arguments.popped_bytes(),
            overwrites_arguments,
            guard: (guarded && !out.rules.naked).then(|| out.frame.push(FrameObject::Guard)),
            result_pointer,
            forwarded: if forwards { arguments.unused_registers().fold(RegSet(0), RegSet::with) } else { RegSet(0) },
            kept: Vec::new(),
        }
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

    /// The scratch registers that this function keeps for its caller.
    pub(super) fn preserved(&self) -> RegSet {
        let saves_all = self.f.attrs.flags.contains(FunctionFlags::SAVES_REGISTERS);
        if saves_all { RegSet::CALLER_SAVED } else { abi::preserved(self.f.signature.conv) }
    }

    /// Notes the registers that must leave the function as they came: those that its convention preserves,
    /// and those that may hold the unnamed arguments that a `musttail` call passes on.
    pub(super) fn keep_registers(&mut self) {
        let registers = self.preserved().union(self.entry.forwarded);
        for register in registers.iter().filter(|it| it.class() == Class::Int || self.cx.has(Features::SSE)) {
            let argument = self.entry.places.iter().position(|&place| place == ArgPlace::Reg(register));
            let vreg = match argument {
                Some(index) => self.result(self.f.params(Function::ENTRY)[index]),
                None => self.out.new_vreg(register.class()),
            };
            self.out.xmm_bytes = self.out.xmm_bytes.max(if register.class() == Class::Int { 0 } else { 16 });
            self.entry.kept.push((vreg, register));
        }
    }

    /// Adds them to the registers of a return or a tail call, which come first.
    pub(super) fn pass_kept_registers(&self, uses: &mut Fixed) {
        for &(vreg, register) in &self.entry.kept {
            if uses.iter().all(|&(_, taken)| taken != register) {
                uses.push((vreg, register));
            }
        }
    }

    pub(super) fn receive_arguments(&mut self) {
        let (params, places) = (self.f.params(Function::ENTRY), self.entry.places);
        let mut in_registers = Fixed::new();
        for (&param, &place) in params.iter().zip(places) {
            if let (Some(vreg), ArgPlace::Reg(register)) = (self.values[param].vreg, place) {
                in_registers.push((vreg, register));
            }
        }
        self.pass_kept_registers(&mut in_registers);
        if !in_registers.is_empty() {
            let mut inst = self.pseudo(Form::Nop);
            in_registers.into_iter().for_each(|(vreg, register)| _ = inst.fixed_def(vreg, register));
        }
        if self.is_interrupt_handler() {
            self.inst(Code::Cld);
        }
        if let Some(got) = self.got {
            self.pseudo(Form::LoadGot).def(got);
        }
        if let Some(slot) = self.got_slot {
            let got = self.temp();
            self.pseudo(Form::LoadGot).def(got);
            self.store_reg(Type::PTR, Address::at(Base::Frame(slot), 0), got);
        }
        self.set_guard();
        for &param in params {
            if let (Some(vreg), Some(slot)) = (self.values[param].vreg, self.values[param].incoming.expand()) {
                if self.is_x87(self.f.ty(param)) {
                    self.x87_argument(param, slot);
                    continue;
                }
                // A narrow integer has a whole word to itself.
                let ty = if self.f.ty(param).is_word() { Type::I32 } else { self.f.ty(param) };
                self.load_into(vreg, ty, Address::at(Base::Frame(slot), 0));
                if !self.values[param].is_overwritten && ty.store_size() <= 8 {
                    self.out.insts.last_mut().expect("it was just added").1.form = Form::Argument;
                }
            }
        }
    }

    pub(super) fn return_values(&mut self, values: &[Value]) {
        self.check_guard();
        let mut results = Results::new(&self.f.signature, self.cx);
        let (mut in_registers, mut on_x87) = (SmallVec::<[_; 4]>::new(), SmallVec::<[_; 2]>::new());
        let extension = self.f.signature.result;
        for &value in values.iter().chain(self.entry.result_pointer.filter(|_| values.is_empty()).as_ref()) {
            match results.place(self.f.ty(value)) {
                Some(register) => in_registers.push((value, register)),
                None => on_x87.push(value),
            }
        }
        on_x87.into_iter().rev().for_each(|value| self.x87_push(value));
        let mut in_registers: Fixed =
            in_registers.into_iter().map(|(value, register)| (self.passed_reg(value, extension), register)).collect();
        if self.entry.forwarded == RegSet(0) {
            self.pass_kept_registers(&mut in_registers);
        }

        if self.is_interrupt_handler() {
            return self.return_from_interrupt(in_registers);
        }

        // `ret` can pop only 65,535 bytes. For more, the return address moves up over the arguments.
        let popped = self.entry.popped_bytes as i32;
        let is_far = popped > i32::from(u16::MAX);
        if is_far {
            let (from, to) = (self.incoming_address(-4), self.incoming_address(popped - 4));
            self.update_memory(&alu::MOV, Type::I32, to, Source::Mem(from));
        }
        let mut inst = self.form(Form::Leave(if is_far { popped } else { 0 }), Code::Retnd);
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
