//! The x87: x86_fp80 arithmetic, 64-bit conversions, and floats that are returned in st0.
//!
//! Values reach it and leave it through a scratch slot, and its stack is empty between IR instructions.

use super::Lowerer;
use crate::ir::{Align, CastOp, Type, Value};
use crate::x86::{Address, Base, Code, FrameObject, Register, Source, VReg, Width, alu};

/// The scratch slot holds one value of up to 16 bytes, and then two control words.
const SAVED_CONTROL: i32 = 16;
const TRUNCATING_CONTROL: i32 = 20;
const ROUND_TO_ZERO: i32 = 0xc00;

/// How a float is loaded onto the x87 stack, and stored from it.
fn transfers(ty: Type) -> (Code, Code) {
    match ty {
        Type::F32 => (Code::Fld_m32fp, Code::Fstp_m32fp),
        Type::F64 => (Code::Fld_m64fp, Code::Fstp_m64fp),
        _ => (Code::Fld_m80fp, Code::Fstp_m80fp),
    }
}

impl Lowerer<'_> {
    fn scratch(&mut self) -> Address {
        let object = FrameObject::Local { size: 24, align: Align::of(8).min(self.out.rules.stack_align) };
        Address::at(Base::Frame(*self.scratch.get_or_insert_with(|| self.out.frame.push(object))), 0)
    }

    pub(super) fn x87_push(&mut self, value: Value) {
        let ty = self.f.ty(value);
        let address = self.in_memory(value, ty.store_size()).unwrap_or_else(|| {
            let (vreg, scratch) = (self.reg(value), self.scratch());
            // One wide store, so that the load can be forwarded from it.
            self.store_reg(if ty == Type::F80 { Type::I32.with_lanes(4) } else { ty }, scratch, vreg);
            scratch
        });
        self.inst(transfers(ty).0).mem(address);
    }

    /// Pops the top of the stack into a value, rounding it to its type; or drops it if it is not wanted.
    pub(super) fn x87_pop(&mut self, value: Value) {
        if !self.has_register(value) {
            self.inst(Code::Fstp_sti).named(Register::ST0);
            return;
        }
        let (ty, result, scratch) = (self.f.ty(value), self.result(value), self.scratch());
        self.inst(transfers(ty).1).mem(scratch);
        self.load_into(result, ty, scratch);
    }

    /// An operation of one operand in st0, or of two in st1 and st0.
    pub(super) fn x87_operation(&mut self, value: Value, code: Code) {
        let operands = self.f.args(value);
        operands.iter().for_each(|&operand| self.x87_push(operand));
        let mut inst = self.inst(code);
        if operands.len() == 2 {
            inst.named(Register::ST1).named(Register::ST0);
        }
        self.x87_pop(value);
    }

    pub(super) fn x87_compare(&mut self, a: Value, b: Value) {
        self.x87_push(b);
        self.x87_push(a);
        self.inst(Code::Fucomip_st0_sti).named(Register::ST0).named(Register::ST1);
        self.inst(Code::Fstp_sti).named(Register::ST0);
    }

    pub(super) fn x87_cast(&mut self, value: Value, op: CastOp) {
        let ([operand], scratch) = (self.f.operands(value), self.scratch());
        match op {
            CastOp::FpToSi => {
                let result = self.result(value);
                return self.x87_truncate(operand, &[result]);
            }
            CastOp::SiToFp => {
                let integer = self.extended_reg(operand, true);
                self.store_reg(Type::I32, scratch, integer);
                self.inst(Code::Fild_m32int).mem(scratch);
            }
            _ => self.x87_push(operand),
        }
        self.x87_pop(value);
    }

    /// `fild` is exact, so the result is rounded once.
    pub(super) fn words_to_float(&mut self, value: Value) {
        let (pair, scratch) = (self.xmm_temp(), self.scratch());
        self.join_words(pair, self.f.operands(value));
        self.store_reg(Type::F64, scratch, pair);
        self.inst(Code::Fild_m64int).mem(scratch);
        self.x87_pop(value);
    }

    pub(super) fn float_to_words(&mut self, value: Value) {
        let results = self.two_results(value);
        self.x87_truncate(self.f.args(value)[0], &results);
    }

    /// `fistp` rounds as the control word says, and `fisttp` needs SSE3.
    fn x87_truncate(&mut self, float: Value, words: &[VReg]) {
        let (scratch, truncating) = (self.scratch(), self.temp());
        self.x87_push(float);
        self.inst(Code::Fnstcw_m2byte).mem(scratch.plus(SAVED_CONTROL));
        let control = self.load_temp(Type::I16, scratch.plus(SAVED_CONTROL));
        self.alu(&alu::OR, truncating, control, Source::Imm(ROUND_TO_ZERO.into()));
        self.inst(Code::Mov_rm16_r16).mem(scratch.plus(TRUNCATING_CONTROL)).part(truncating, Width::Half);
        self.inst(Code::Fldcw_m2byte).mem(scratch.plus(TRUNCATING_CONTROL));
        self.inst(Code::Fistp_m64int).mem(scratch);
        self.inst(Code::Fldcw_m2byte).mem(scratch.plus(SAVED_CONTROL));
        for (&word, offset) in words.iter().zip([0, 4]) {
            self.load_into(word, Type::I32, scratch.plus(offset));
        }
    }
}
