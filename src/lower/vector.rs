//! Instructions on whole vector registers. The legaliser has chosen them; what is left is their operands.

use iced_x86::EncodingKind;

use super::Lowerer;
use crate::ir::{Align, Op, Sse, SseForm, Type, Value};
use crate::target::Features;
use crate::x86::listing::Constant;
use crate::x86::{Address, Code, Constraint, Form, PReg, Source, Timing, VReg, Width};

/// How the register of a float or vector is named.
pub(super) fn vector_width(ty: Type) -> Width {
    if ty.store_size() == 32 { Width::Ymm } else { Width::Full }
}

impl Lowerer<'_> {
    pub(super) fn sse(&mut self, value: Value, sse: Sse, imm: u8) {
        use SseForm::*;
        let (form, result, ty) = (sse.form(), self.result(value), self.f.ty(value));
        let mut args: smallvec::SmallVec<[Value; 3]> = self.f.args(value).into();
        if self.f.ty(args[0]).is_vector() {
            self.out.xmm_bytes = 16;
        }
        if sse == Sse::Copy && self.f.op(args[0]) == Op::Zero {
            self.pseudo(Form::Zero).def(result);
            return;
        }
        if let (Commutative | Fused, [.., a, b]) = (form, &mut args[..]) {
            [*a, *b] = self.commute([*a, *b]);
            if self.is_in_pool(*a) || self.is_foldable_load(*a) && !self.is_in_pool(*b) {
                std::mem::swap(a, b);
            }
        }
        let is_wide = ty.store_size().max(self.f.ty(args[0]).store_size()) == 32;
        let code = sse.code(self.cx.config.features, is_wide).expect("the legaliser chose what the processor has");
        let is_vex = code.encoding() == EncodingKind::VEX;

        let mask = (form == Ternary).then(|| args.pop()).flatten().map(|mask| self.reg(mask));
        let last = if form == ShiftImm { None } else { args.pop() };
        let registers: smallvec::SmallVec<[VReg; 2]> = args.iter().map(|&arg| self.reg(arg)).collect();
        let source = last.and_then(|last| match form {
            _ if matches!(self.f.ty(last), Type::F32 | Type::F64) => Some(self.scalar_source(last)),
            Binary | Commutative | BinaryImm | Shift | Fused | Unary | UnaryImm | Join => self.vector_source(last),
            Widen(bytes) => self.first_bytes(last, u32::from(bytes) << u32::from(is_wide)),
            Broadcast(bytes) => self.first_bytes(last, bytes.into()),
            // With VEX, the mask is encoded after the address, where the encoder has no room for it.
            Ternary if !is_vex => self.vector_source(last),
            FromWord => Some(self.rm(last)),
            InsertWord(bytes) => self.in_memory(last, bytes.into()).map(Source::Mem),
            _ => None,
        });
        let register = last.filter(|_| source.is_none()).map(|last| self.reg(last));
        let (width, last_width) = (vector_width(ty), last.map_or(Width::Full, |last| vector_width(self.f.ty(last))));

        let mut inst = self.inst(code);
        let mut registers = registers.into_iter();
        match (!is_vex || form == Fused).then(|| registers.next()).flatten() {
            Some(old) => inst.update_part(result, old, width),
            None => inst.explicit(result, Timing::Def, Constraint::Reg, width),
        };
        registers.for_each(|register| _ = inst.part(register, width));
        source.into_iter().for_each(|source| _ = inst.source_part(source, last_width));
        register.into_iter().for_each(|register| _ = inst.part(register, last_width));
        match mask {
            Some(mask) if is_vex => _ = inst.part(mask, width),
            Some(mask) => _ = inst.fixed_use(mask, PReg::xmm(0)),
            None if matches!(form, BinaryImm | UnaryImm | ShiftImm | ToWordImm | InsertWord(_) | Narrow | Join) => {
                inst.imm(i32::from(imm));
            }
            None => {}
        }
    }

    fn is_in_pool(&self, value: Value) -> bool {
        self.f.op(self.origin(value)) == Op::Compose
    }

    /// Only VEX takes an operand from memory that is not aligned.
    fn is_foldable_load(&self, value: Value) -> bool {
        let is_aligned = matches!(self.f.op(self.origin(value)), Op::Load(access) if access.align >= Align::of(16));
        (is_aligned || self.takes_any_alignment()) && self.is_in_memory(value, self.f.ty(value).store_size())
    }

    /// The SHA instructions have no VEX form.
    fn takes_any_alignment(&self) -> bool {
        let features = self.cx.config.features;
        let is_vex = |code: Code| code.encoding() == EncodingKind::VEX;
        features.contains(Features::AVX)
            && matches!(self.f.op(self.current), Op::Sse(sse, _) if sse.code(features, false).is_some_and(is_vex))
    }

    /// The address of a vector constant.
    pub(super) fn pooled_vector(&mut self, constant: Value) -> Address {
        let words = self.f.args(constant);
        let word = |bits: u128, &word| bits << 32 | u128::from(self.f.bits_of(word).unwrap_or(0));
        let bits = [0, 4].map(|first| words.iter().skip(first).take(4).rev().fold(0, word));
        self.pool(Constant { bits, size: 4 * words.len() as u8 })
    }

    /// A whole register's worth, which may be in memory unless it could end up where it is not aligned.
    fn vector_source(&mut self, value: Value) -> Option<Source> {
        if self.is_in_pool(value) {
            return Some(Source::Mem(self.pooled_vector(self.origin(value))));
        }
        if self.is_foldable_load(value) {
            return Some(self.rm_part(value, self.f.ty(value).store_size()));
        }
        // A scalar that shares its register may be left where it lies among the arguments.
        let is_aligned = self.out.rules.stack_align >= Align::of(16) || self.takes_any_alignment();
        (self.f.ty(self.origin(value)).is_vector() && is_aligned).then(|| Source::Reg(self.reg(value)))
    }

    /// Memory that has a register's first bytes, if it would only be loaded for them.
    fn first_bytes(&mut self, register: Value, bytes: u32) -> Option<Source> {
        let moves_word = self.f.op(register) == Op::Sse(Sse::MovdIn, 0) && self.is_private(register);
        self.in_memory(if moves_word { self.f.args(register)[0] } else { register }, bytes).map(Source::Mem)
    }

    pub(super) fn load_ymm(&mut self, result: VReg, address: Address) {
        self.inst(Code::VEX_Vmovups_ymm_ymmm256)
            .explicit(result, Timing::Def, Constraint::Reg, Width::Ymm)
            .mem(address);
    }

    pub(super) fn store_ymm(&mut self, address: Address, register: VReg) {
        self.inst(Code::VEX_Vmovups_ymmm256_ymm).mem(address).part(register, Width::Ymm);
    }
}
