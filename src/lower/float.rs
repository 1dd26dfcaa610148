//! float and double in SSE registers. Those that live on the x87 are passed on to it.

use super::Lowerer;
use crate::ir::{BinaryOp, CastOp, Flags, FloatPredicate, FunctionFlags, Op, Type, Value};
use crate::target::Features;
use crate::x86::listing::Constant;
use crate::x86::x87::X87Op;
use crate::x86::{Cc, Code, Form, Register, Source, Test, VReg};

/// Picks the float or the double form of an instruction.
fn by_type(ty: Type, single: Code, double: Code) -> Code {
    if ty == Type::F32 { single } else { double }
}

impl Lowerer<'_> {
    /// An `xmm/m32` or `xmm/m64` operand.
    pub(super) fn scalar_source(&mut self, value: Value) -> Source {
        let size = self.f.ty(value).store_size();
        match self.f.bits_of(value) {
            Some(bits @ 1..) => Source::Mem(self.pool(Constant::new(bits.into(), size as u8))),
            _ => self.rm_part(value, size),
        }
    }

    pub(super) fn float_binary(&mut self, value: Value, op: BinaryOp) {
        use Code::*;
        let ty = self.f.ty(value);
        if self.is_x87(ty) {
            return self.x87_binary(value, op);
        }
        let (single, double) = match op {
            BinaryOp::FAdd => (Addss_xmm_xmmm32, Addsd_xmm_xmmm64),
            BinaryOp::FSub => (Subss_xmm_xmmm32, Subsd_xmm_xmmm64),
            BinaryOp::FMul => (Mulss_xmm_xmmm32, Mulsd_xmm_xmmm64),
            BinaryOp::FDiv => (Divss_xmm_xmmm32, Divsd_xmm_xmmm64),
            _ => unreachable!("{op:?} is not legal"),
        };
        let operands = self.f.operands(value);
        let [a, b] = if op.commutes() { self.commute(operands) } else { operands };
        let (result, a, b) = (self.result(value), self.reg(a), self.scalar_source(b));
        self.inst(by_type(ty, single, double)).update(result, a).source(b);
    }

    pub(super) fn square_root(&mut self, value: Value) {
        let ty = self.f.ty(value);
        if self.is_x87(ty) {
            return self.x87_square_root(value);
        }
        self.convert_in_place(value, by_type(ty, Code::Sqrtss_xmm_xmmm32, Code::Sqrtsd_xmm_xmmm64));
    }

    /// These keep the rest of their destination, so working in place avoids waiting for an old value.
    fn convert_in_place(&mut self, value: Value, code: Code) {
        let (result, operand) = (self.result(value), self.reg(self.f.args(value)[0]));
        self.inst(code).update(result, operand).reg(operand);
    }

    /// Flips the sign with `xorps`, or clears it with `andps`.
    pub(super) fn change_sign(&mut self, value: Value, code: Code) {
        if self.is_x87(self.f.ty(value)) {
            let op = if code == Code::Andps_xmm_xmmm128 { X87Op::Abs } else { X87Op::Negate };
            return self.x87_unary(value, op, self.f.args(value)[0]);
        }
        let sign = 1u128 << (self.f.ty(value).bits() - 1);
        let mask = self.pool(Constant::new(if code == Code::Andps_xmm_xmmm128 { sign - 1 } else { sign }, 16));
        let (result, operand) = (self.result(value), self.reg(self.f.args(value)[0]));
        self.inst(code).update(result, operand).mem(mask);
    }

    /// `ucomis` sets the flags as an unsigned compare does, and for a NaN all of ZF, PF and CF. So
    /// "above" is ordered and "below" is unordered, and swapping the operands gives the other four.
    pub(super) fn compare_floats(&mut self, compare: Value, predicate: FloatPredicate) -> Test {
        use FloatPredicate as P;
        let ([a, b], signals) = (self.f.operands(compare), self.f[compare].flags.contains(Flags::SIGNALLING));
        let swap = matches!(predicate, P::OLT | P::OLE | P::UGT | P::UGE);
        let (a, b, predicate) = if swap { (b, a, predicate.swapped()) } else { (a, b, predicate) };
        let ty = self.f.ty(a);
        if matches!(predicate, P::TRUE | P::FALSE) {
            self.inst(Code::Cmp_r32_rm32).named(Register::ESP).named(Register::ESP);
        } else if self.is_x87(ty) {
            self.x87_compare(a, b, signals);
        } else {
            let (a, b) = (self.reg(a), self.scalar_source(b));
            let code = match signals {
                true => by_type(ty, Code::Comiss_xmm_xmmm32, Code::Comisd_xmm_xmmm64),
                false => by_type(ty, Code::Ucomiss_xmm_xmmm32, Code::Ucomisd_xmm_xmmm64),
            };
            self.inst(code).reg(a).source(b);
        }
        Test::Is(match predicate {
            P::OEQ => return Test::OrderedEqual,
            P::UNE => return Test::UnorderedOrUnequal,
            P::OGT => Cc::A,
            P::OGE => Cc::Ae,
            P::ULT => Cc::B,
            P::ULE => Cc::Be,
            P::ORD => Cc::Np,
            P::UNO => Cc::P,
            P::UEQ | P::TRUE => Cc::E,
            _ => Cc::Ne,
        })
    }

    /// A choice between floats by a folded compare of the same type needs no branch:
    /// `minsd` or `maxsd` where it has their shape, and otherwise a mask from `cmpsd`.
    pub(super) fn select_by_float_compare(&mut self, select: Value) -> bool {
        use FloatPredicate as P;
        let (ty, [condition, yes, no]) = (self.f.ty(select), self.f.operands(select));
        let Op::Fcmp(predicate) = self.f.op(condition) else { return false };
        let [a, b] = self.f.operands(condition);
        if !matches!(ty, Type::F32 | Type::F64) || self.f.ty(a) != ty || !self.f[condition].flags.contains(Flags::DEAD)
        {
            return false;
        }
        // These instructions raise an exception for a quiet NaN.
        if self.f.attrs.flags.contains(FunctionFlags::STRICT_FP) {
            return false;
        }
        let (predicate, yes, no) =
            if predicate.0 & P::UNO.0 == 0 { (predicate, yes, no) } else { (predicate.inverse(), no, yes) };
        let (predicate, a, b) =
            if matches!(predicate, P::OGT | P::OGE) { (predicate.swapped(), b, a) } else { (predicate, a, b) };
        let Some(comparison) = [P::OEQ, P::OLT, P::OLE].iter().position(|&it| it == predicate) else { return false };

        let result = self.result(select);
        let same = |x: Value, y: Value| x == y || self.f.bits_of(x).is_some_and(|bits| self.f.bits_of(y) == Some(bits));
        let extreme = match predicate {
            P::OLT if same(a, yes) && same(b, no) => Some(by_type(ty, Code::Minss_xmm_xmmm32, Code::Minsd_xmm_xmmm64)),
            P::OLT if same(b, yes) && same(a, no) => Some(by_type(ty, Code::Maxss_xmm_xmmm32, Code::Maxsd_xmm_xmmm64)),
            _ => None,
        };
        if let Some(code) = extreme {
            let (yes, no) = (self.reg(yes), self.scalar_source(no));
            self.inst(code).update(result, yes).source(no);
            return true;
        }
        let (a, b, yes, no) = (self.reg(a), self.scalar_source(b), self.reg(yes), self.reg(no));
        let [mask, chosen, other] = [(); 3].map(|()| self.xmm_temp());
        let code = by_type(ty, Code::Cmpss_xmm_xmmm32_imm8, Code::Cmpsd_xmm_xmmm64_imm8);
        self.inst(code).update(mask, a).source(b).imm(comparison as i32);
        self.inst(Code::Andps_xmm_xmmm128).update(chosen, yes).reg(mask);
        self.inst(Code::Andnps_xmm_xmmm128).update(other, mask).reg(no);
        self.inst(Code::Orps_xmm_xmmm128).update(result, other).reg(chosen);
        true
    }

    pub(super) fn float_cast(&mut self, value: Value, op: CastOp) {
        let [operand] = self.f.operands(value);
        let (from, to) = (self.f.ty(operand), self.f.ty(value));
        if self.is_x87(from) || self.is_x87(to) || op == CastOp::Bitcast && !self.cx.has(Features::SSE2) {
            return self.x87_cast(value, op);
        }
        let result = self.result(value);
        match op {
            CastOp::FpExt => self.convert_in_place(value, Code::Cvtss2sd_xmm_xmmm32),
            CastOp::FpTrunc => self.convert_in_place(value, Code::Cvtsd2ss_xmm_xmmm64),
            CastOp::FpToSi => {
                let source = self.scalar_source(operand);
                self.inst(by_type(from, Code::Cvttss2si_r32_xmmm32, Code::Cvttsd2si_r32_xmmm64))
                    .def(result)
                    .source(source);
            }
            CastOp::SiToFp => {
                let (source, zero) = (self.extended_reg(operand, true), self.xmm_temp());
                self.pseudo(Form::Zero).def(zero);
                let code = by_type(to, Code::Cvtsi2ss_xmm_rm32, Code::Cvtsi2sd_xmm_rm32);
                self.inst(code).update(result, zero).source(Source::Reg(source));
            }
            CastOp::Bitcast if to.is_word() => self.word_of_float(value, 0),
            CastOp::Bitcast => self.word_to_xmm(result, operand),
            _ => unreachable!("{op:?} is not legal"),
        }
    }

    fn word_to_xmm(&mut self, result: VReg, word: Value) {
        let source = self.rm(word);
        self.inst(Code::Movd_xmm_rm32).def(result).source(source);
    }

    pub(super) fn join_words(&mut self, result: VReg, words: [Value; 2]) {
        let [low, high] = words.map(|word| {
            let lane = self.xmm_temp();
            self.word_to_xmm(lane, word);
            lane
        });
        self.inst(Code::Punpckldq_xmm_xmmm128).update(result, low).reg(high);
    }

    pub(super) fn float_from_words(&mut self, value: Value) {
        if self.is_x87(self.f.ty(value)) {
            return self.words_through_memory(value);
        }
        let result = self.result(value);
        self.join_words(result, self.f.operands(value));
    }

    pub(super) fn word_of_float(&mut self, value: Value, index: u32) {
        if self.is_x87(self.operand_type(value)) {
            return self.word_through_memory(value, index);
        }
        let (result, [float]) = (self.result(value), self.f.operands(value));
        if let Some(address) = self.in_memory(float, 4 * index + 4) {
            return self.copy(result, Source::Mem(address.plus(4 * index as i32)));
        }
        let mut lanes = self.reg(float);
        if index != 0 {
            let moved = self.xmm_temp();
            self.inst(Code::Pshufd_xmm_xmmm128_imm8).def(moved).reg(lanes).imm(index as i32);
            lanes = moved;
        }
        self.inst(Code::Movd_rm32_xmm).def(result).reg(lanes);
    }
}
