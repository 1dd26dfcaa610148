//! SSE instructions on whole registers. The legaliser has chosen them; what is left is their operands.

use super::Lowerer;
use crate::ir::{Align, Op, Sse, SseForm, Value};
use crate::x86::listing::Constant;
use crate::x86::{Form, Source};

impl Lowerer<'_> {
    pub(super) fn sse(&mut self, value: Value, sse: Sse, imm: u8) {
        use SseForm::*;
        self.out.xmm_bytes = 16;
        let (form, result, args) = (sse.form(), self.result(value), self.f.args(value));
        let (mut a, mut b) = (args[0], args[args.len() - 1]);
        if sse == Sse::Copy && self.f.op(a) == Op::Zero {
            self.pseudo(Form::Zero).def(result);
            return;
        }
        if form == Commutative {
            [a, b] = self.commute([a, b]);
            if self.is_in_pool(a) || self.is_aligned_load(a) && !self.is_in_pool(b) {
                (a, b) = (b, a);
            }
        }
        let old = matches!(form, Binary | Commutative | BinaryImm | Merge | ShiftImm | InsertWord).then(|| self.reg(a));
        let source = match form {
            Binary | Commutative | BinaryImm | Unary | UnaryImm => self.vector_source(b),
            FromWord => Some(self.rm(b)),
            InsertWord => self.in_memory(b, 2).map(Source::Mem),
            _ => None,
        };
        let register = (source.is_none() && form != ShiftImm).then(|| self.reg(b));

        let mut inst = self.inst(sse.code());
        match old {
            Some(old) => inst.update(result, old),
            None => inst.def(result),
        };
        if let Some(source) = source {
            inst.source(source);
        }
        if let Some(register) = register {
            inst.reg(register);
        }
        if matches!(form, BinaryImm | UnaryImm | ShiftImm | ToWordImm | InsertWord) {
            inst.imm(i32::from(imm));
        }
    }

    fn is_in_pool(&self, value: Value) -> bool {
        self.f.op(self.origin(value)) == Op::Compose
    }

    fn is_aligned_load(&self, value: Value) -> bool {
        matches!(self.f.op(self.origin(value)), Op::Load(access) if access.align >= Align::of(16))
            && self.is_in_memory(value, 16)
    }

    /// An `xmm/m128` operand, unless it could end up in memory that is not aligned.
    fn vector_source(&mut self, value: Value) -> Option<Source> {
        if self.is_in_pool(value) {
            let bits = self.constant_bits(self.origin(value));
            return Some(Source::Mem(self.pool(Constant::new(bits, 16))));
        }
        if self.is_aligned_load(value) {
            return Some(self.rm_part(value, 16));
        }
        // A scalar that shares its register may be left where it lies among the arguments.
        let has_whole_home = self.f.ty(self.origin(value)).is_vector() && self.out.rules.stack_align >= Align::of(16);
        has_whole_home.then(|| Source::Reg(self.reg(value)))
    }
}
