//! Arithmetic whose results are those of their own type, and compares.
//!
//! Rounding first to 53 or 64 bits and then to a float is harmless, so a float result only has to pass through
//! memory. That is not so for a double, which is therefore computed with the precision set to 53 bits. What
//! remains is the wider exponent. Passing through memory turns a result that is too large into infinity, but would
//! round a subnormal product or quotient twice. So one operand is scaled down until the x87's own subnormals
//! begin where those of a double do, and the result is scaled back.
//!
//! All that is slow, and changes nothing for a result of ordinary size. Hot code only checks for one:
//!
//! ```text
//! fmull b
//! fstl home            ; nothing waits for this store
//! testb $0x60, home+7  ; an ordinary exponent starts with 01 or 10, which is odd parity
//! jp again             ; out of line, the slow way
//! ```

use super::control_word::Precision;
use super::stack::{Transfers, st};
use super::{Stackifier, at};
use crate::ir::{BinaryOp, Type};
use crate::target::Features;
use crate::x86::x87::{Rounding, X87Reg};
use crate::x86::{Cc, Class, Code, Form, FrameSlot, InstId, Location, PReg, Register};

/// The biased exponents of 2^-15360 and 2^15360, the distance between the smallest exponents of the two formats.
const SCALES: [i32; 2] = [16383 - 15360, 16383 + 15360];

/// The forms of `st0 = st0 op other`.
#[derive(Clone, Copy)]
struct Operation {
    with_register: Code,
    /// The result replaces the other operand, and st0 is popped.
    popping: Code,
    with_float: Code,
    with_double: Code,
    /// Whether st0 is the divisor, and so is scaled up.
    divides_by_top: bool,
}

impl Operation {
    fn new(op: BinaryOp, reversed: bool) -> Self {
        use Code::*;
        let [with_register, popping, with_float, with_double] = match (op, reversed) {
            (BinaryOp::FAdd, _) => [Fadd_st0_sti, Faddp_sti_st0, Fadd_m32fp, Fadd_m64fp],
            (BinaryOp::FMul, _) => [Fmul_st0_sti, Fmulp_sti_st0, Fmul_m32fp, Fmul_m64fp],
            (BinaryOp::FSub, false) => [Fsub_st0_sti, Fsubrp_sti_st0, Fsub_m32fp, Fsub_m64fp],
            (BinaryOp::FSub, true) => [Fsubr_st0_sti, Fsubp_sti_st0, Fsubr_m32fp, Fsubr_m64fp],
            (BinaryOp::FDiv, false) => [Fdiv_st0_sti, Fdivrp_sti_st0, Fdiv_m32fp, Fdiv_m64fp],
            (BinaryOp::FDiv, true) => [Fdivr_st0_sti, Fdivp_sti_st0, Fdivr_m32fp, Fdivr_m64fp],
            _ => unreachable!("{op:?} is not legal"),
        };
        Self { with_register, popping, with_float, with_double, divides_by_top: op == BinaryOp::FDiv && reversed }
    }

    fn with_memory(self, ty: Type) -> Code {
        if ty == Type::F32 { self.with_float } else { self.with_double }
    }
}

/// An operand in memory.
#[derive(Clone, Copy)]
enum X87Operand {
    Home(X87Reg),
    /// That of an instruction, with its type.
    Operand(InstId, Type),
}

impl Stackifier<'_> {
    /// Sets the precision for an operation, and tells whether that is the type's own.
    fn prepare(&mut self, ty: Type, rounding: Rounding) -> bool {
        match (ty, self.state.precision) {
            (Type::F32, precision) => return precision == Precision::Single,
            (Type::F64, _) if rounding != Rounding::Excess => self.set_precision(Precision::Double),
            (Type::F64, Precision::Double) => {}
            _ => self.set_precision(Precision::Ambient),
        }
        true
    }

    pub(super) fn square_root(&mut self, to: X87Reg, from: X87Reg, rounding: Rounding) {
        let is_precise = self.prepare(self.ty(to), rounding);
        self.take(to, from, &[]);
        self.inst(Code::Fsqrt);
        if !is_precise && rounding != Rounding::Excess && !self.survey.values[to].is_only_stored {
            self.evict(0);
        }
    }

    pub(super) fn binary(
        &mut self,
        to: X87Reg,
        op: BinaryOp,
        reversed: bool,
        (a, b, memory): (X87Reg, Option<X87Reg>, Type),
        rounding: Rounding,
    ) {
        let (ty, is_only_stored) = (self.ty(to), self.survey.values[to].is_only_stored);
        let is_precise = self.prepare(ty, rounding);
        let is_finished = match rounding {
            _ if ty == Type::F80 => true,
            Rounding::Excess => true,
            Rounding::Precision => is_precise || is_only_stored,
            Rounding::Overflow => is_only_stored,
            Rounding::Underflow => !is_precise && is_only_stored,
        };
        let is_checked = !is_finished && is_precise && (self.is_hot || ty == Type::F32);
        let may_round_twice = !is_finished && is_precise && rounding == Rounding::Underflow;

        let swaps = b.is_some_and(|b| self.cost_on_top(b) < self.cost_on_top(a));
        let (top, other) = if let (true, Some(b)) = (swaps, b) { (b, Some(a)) } else { (a, b) };
        let operation = Operation::new(op, reversed != swaps);
        let places = (is_checked && may_round_twice).then(|| {
            let other = other.map_or(X87Operand::Operand(self.current, memory), |other| self.place(other));
            (self.place(top), other)
        });
        let is_scaled = may_round_twice && !is_checked;
        self.operate(to, operation, (top, other, memory), is_scaled);
        if !is_finished {
            self.exchange(self.depth(to).expect("it was just computed"));
            if is_scaled {
                self.scale(true);
            }
            if is_checked {
                self.check(to, operation, places);
            } else if !is_only_stored {
                self.evict(0);
            }
        }
    }

    /// How much it costs to make an operand the one that the result overwrites.
    fn cost_on_top(&self, value: X87Reg) -> usize {
        match self.depth(value) {
            Some(depth) if self.dies(value) => depth.min(1),
            None => 2,
            Some(_) => 3,
        }
    }

    /// Where the slow way will find an operand, after the quick way has overwritten it.
    fn place(&mut self, value: X87Reg) -> X87Operand {
        match self.fresh {
            Some((loaded, load)) if loaded == value => X87Operand::Operand(load, self.ty(value)),
            _ => {
                self.save(value);
                X87Operand::Home(value)
            }
        }
    }

    fn with_place(&mut self, place: X87Operand, code: impl FnOnce(Type) -> Code) {
        match place {
            X87Operand::Home(value) => self.with_home(code(self.ty(value)), value),
            X87Operand::Operand(model, ty) => self.with_memory_of(model, code(ty)),
        }
    }

    fn operate(
        &mut self,
        to: X87Reg,
        operation: Operation,
        (top, other, memory): (X87Reg, Option<X87Reg>, Type),
        is_scaled: bool,
    ) {
        let is_square = other == Some(top);
        // No arithmetic reads an x86_fp80 from memory.
        if let Some(other) = other.filter(|&other| self.ty(other) == Type::F80 && !is_square) {
            self.fetch(other, &[top]);
        }
        let spared = [top, other.unwrap_or(top)];
        if is_square && is_scaled {
            self.take_copy(to, top, &spared)
        } else {
            self.take(to, top, &spared)
        }
        if is_scaled {
            self.scale(operation.divides_by_top);
        }
        match other.map(|other| (other, self.depth(other))) {
            _ if is_square && !is_scaled => _ = self.inst(operation.with_register).named(st(0)).named(st(0)),
            None => self.with_memory_of(self.current, operation.with_memory(memory)),
            Some((other, None)) => self.with_place(X87Operand::Home(other), |ty| operation.with_memory(ty)),
            Some((other, Some(depth))) if self.dies(other) => {
                self.inst(operation.popping).named(st(depth)).named(Register::ST0);
                self.state.stack.swap(0, depth);
                self.state.stack.pop();
            }
            Some((_, Some(depth))) => _ = self.inst(operation.with_register).named(Register::ST0).named(st(depth)),
        }
    }

    /// Leaves a result of ordinary size as it is. Any other comes back from its home, after it has been computed
    /// again from `operands`, if there are any.
    fn check(&mut self, to: X87Reg, operation: Operation, operands: Option<(X87Operand, X87Operand)>) {
        let (ty, home) = (self.ty(to), self.home(to));
        let Transfers { load, store, pop } = Transfers::of(ty);
        self.inst(store.expect("it is a float or a double")).mem(home);
        self.inst(Code::Test_rm8_imm8).mem(home.plus(ty.store_size() as i32 - 1)).imm(0x60);
        self.form(Form::AsideIf(Cc::P), Code::INVALID);
        self.inst(Code::Fstp_sti).named(Register::ST0);
        if let Some((top, other)) = operands {
            self.with_place(top, |ty| Transfers::of(ty).load);
            let operate = |this: &mut Self| this.with_place(other, |ty| operation.with_memory(ty));
            if ty == Type::F32 {
                self.while_ambient(operate);
            } else {
                self.scale(operation.divides_by_top);
                operate(self);
                self.scale(true);
            }
            self.inst(pop).mem(home);
        }
        self.inst(load).mem(home);
        self.form(Form::Rejoin, Code::INVALID);
        self.state.stack[0].is_saved = true;
    }

    fn scale(&mut self, up: bool) {
        let slot = self.scales.unwrap_or_else(|| self.new_slot(24));
        self.scales = Some(slot);
        self.inst(Code::Fld_m80fp).mem(at(slot, 12 * u32::from(up)));
        self.inst(Code::Fmulp_sti_st0).named(Register::ST1).named(Register::ST0);
    }

    /// The scales lie in the frame, where they are found without a register for the GOT.
    pub(super) fn write_scales(&mut self, slot: FrameSlot) {
        let words = SCALES.map(|exponent| [0, i32::MIN, exponent]);
        for (&word, index) in words.as_flattened().iter().zip(0..) {
            self.inst(Code::Mov_rm32_imm32).mem(at(slot, 4 * index)).imm(word);
        }
    }

    /// Before the Pentium Pro, the outcome reaches the flags through the status word, and lands on the same ones.
    pub(super) fn compare(&mut self, a: X87Reg, b: X87Reg, signals: bool) {
        use Code::*;
        self.fetch(b, &[a]);
        let is_spent = a != b && (self.dies(a) || self.depth(a).is_none());
        let depth = self.fetch(a, &[b]);
        self.exchange(depth);
        let sets_flags = self.cx.has(Features::CMOV);
        let codes = match (sets_flags, signals) {
            (true, false) => [Fucomi_st0_sti, Fucomip_st0_sti],
            (true, true) => [Fcomi_st0_sti, Fcomip_st0_sti],
            (false, false) => [Fucom_st0_sti, Fucomp_st0_sti],
            (false, true) => [Fcom_st0_sti, Fcomp_st0_sti],
        };
        let other = st(self.depth(b).expect("it was spared"));
        self.inst(codes[usize::from(is_spent)]).named(Register::ST0).named(other);
        if is_spent {
            self.state.stack.pop();
        }
        if !sets_flags {
            let status = self.m.new_vreg(Class::Int);
            let read = self.inst(Fnstsw_AX).named(Register::AX).fixed_def(status, PReg::EAX).id;
            let copy = self.inst(Sahf).fixed_use(status, PReg::EAX).id;
            for operands in [read, copy].map(|inst| self.m.insts[inst].operands) {
                self.m.operands[operands][0].location = Location::Reg(PReg::EAX);
            }
        }
    }
}
