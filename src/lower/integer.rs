//! Arithmetic on one word. Narrow integers are computed in 32 bits.

use super::Lowerer;
use crate::ir::{BinaryOp, CastOp, Flags, Intrinsic, Op, Type, Value};
use crate::target::Features;
use crate::x86::alu::{self, Alu};
use crate::x86::{Address, Base, Cc, Code, Constraint, PReg, Source, Timing, VReg, Width};

impl Lowerer<'_> {
    /// `result = a op b`, setting the flags.
    #[inline]
    pub(super) fn alu(&mut self, op: &Alu, result: VReg, a: VReg, b: Source) {
        self.inst(op.with_source(b, Width::Full)).update(result, a).source(b);
    }

    /// Puts second the operand that is better left out of a register, or that is needed later.
    pub(super) fn commute(&self, [a, b]: [Value; 2]) -> [Value; 2] {
        let rank = |value: Value| {
            let origin = self.origin(value);
            match self.f.op(origin) {
                Op::Const(_) => 4,
                _ if self.is_in_memory(value, self.f.ty(value).store_size().max(4)) => 3,
                _ if self.is_private(origin) => 1,
                // A loop's accumulator is best updated where it is.
                Op::Param if self.values[origin].uses == 1 && self.f.params(self.block).first() <= Some(&origin) => 0,
                _ => 2,
            }
        };
        if rank(a) > rank(b) { [b, a] } else { [a, b] }
    }

    pub(super) fn integer_binary(&mut self, value: Value, op: BinaryOp) {
        use BinaryOp::*;
        if self.cx.has(Features::BMI) && self.manipulate_bits(value, op) {
            return;
        }
        let operands = self.f.operands(value);
        let [a, b] = if op.commutes() { self.commute(operands) } else { operands };
        let result = self.result(value);
        match (op, self.f.int_of(b)) {
            (UDiv | SDiv | URem | SRem, _) => self.divide(value, op),
            (Shl | LShr | AShr, _) => self.shift(result, op, a, b),
            (Mul, Some(factor)) => self.multiply_by_constant(result, a, factor as i32),
            (Mul, None) => {
                let (a, b) = (self.reg(a), self.rm(b));
                self.inst(Code::Imul_r32_rm32).update(result, a).source(b);
            }
            (Add | Or, _) if self.prefers_lea(value, a, b) => self.compute_address(value),
            (Sub, _) if self.f.bits_of(a) == Some(0) => self.unary(Code::Neg_rm32, result, b),
            (Add, Some(1)) => self.unary(Code::Inc_rm32, result, a),
            (Add, Some(-1)) => self.unary(Code::Dec_rm32, result, a),
            (Xor, Some(-1)) => self.unary(Code::Not_rm32, result, a),
            (And, Some(mask @ (0xff | 0xffff))) => {
                let ty = if mask == 0xff { Type::I8 } else { Type::I16 };
                let source = self.rm_part(a, ty.store_size());
                self.inst(super::values::extension(ty, false)).def(result).source_part(source, Width::of(ty));
            }
            _ => {
                let (a, b) = (self.reg(a), self.source(b));
                self.alu(alu::of(op).expect("the other operations are handled above"), result, a, b);
            }
        }
    }

    fn unary(&mut self, code: Code, result: VReg, operand: Value) {
        let operand = self.reg(operand);
        self.inst(code).update(result, operand);
    }

    /// `lea` saves the copy of an operand that lives on, or absorbs a shift or a second addition.
    fn prefers_lea(&self, value: Value, a: Value, b: Value) -> bool {
        let inst = &self.f[value];
        let adds = inst.op == Op::Binary(BinaryOp::Add) || inst.flags.contains(Flags::DISJOINT) && inst.ty.bits() == 32;
        let absorbs = |operand: Value| {
            let constant = |[_, amount]: [Value; 2]| self.f.bits_of(amount);
            let adds_constant = self.private_binary(operand, BinaryOp::Add).is_some_and(|terms| {
                constant(terms).or(self.f.bits_of(b)).is_some() && !terms.iter().any(|&term| self.is_in_memory(term, 4))
            });
            adds_constant || self.private_binary(operand, BinaryOp::Shl).and_then(constant).is_some_and(|by| by <= 3)
        };
        let lives_on = self.values[self.origin(a)].uses > 1;
        adds && self.cx.config.optimize && !self.is_in_memory(b, 4) && (lives_on || absorbs(a) || absorbs(b))
    }

    pub(super) fn multiply_by_constant(&mut self, result: VReg, value: Value, factor: i32) {
        let shift = factor.trailing_zeros().min(31);
        let odd = factor >> shift;
        if !matches!(odd, 1 | 3 | 5 | 9) {
            let code = if i8::try_from(factor).is_ok() { Code::Imul_r32_rm32_imm8 } else { Code::Imul_r32_rm32_imm32 };
            let source = self.rm(value);
            self.inst(code).def(result).source(source).imm(factor);
            return;
        }
        let mut product = self.reg(value);
        if odd != 1 {
            let shifted =
                Address { index: Some(product), shift: (odd - 1).ilog2() as u8, ..Address::at(Base::Reg(product), 0) };
            if shift == 0 {
                return self.address_into(result, shifted);
            }
            product = self.address_reg(shifted);
        }
        self.shift_by_constant(result, BinaryOp::Shl, product, shift);
    }

    fn shift_by_constant(&mut self, result: VReg, op: BinaryOp, operand: VReg, amount: u32) {
        match (op, amount) {
            (_, 0) => self.copy(result, Source::Reg(operand)),
            (BinaryOp::Shl, 1) => {
                self.address_into(result, Address { index: Some(operand), ..Address::at(Base::Reg(operand), 0) })
            }
            _ => _ = self.inst(alu::shift(op).by_constant(amount)).update(result, operand).imm(amount as i32),
        }
    }

    fn shift(&mut self, result: VReg, op: BinaryOp, a: Value, count: Value) {
        let operand = if op == BinaryOp::Shl { self.reg(a) } else { self.extended_reg(a, op == BinaryOp::AShr) };
        match self.f.bits_of(count) {
            Some(amount) => self.shift_by_constant(result, op, operand, amount as u32 & 31),
            None => {
                let count = self.shift_count(count);
                self.inst(alu::shift(op).by_cl).update(result, operand).count(count);
            }
        }
    }

    /// The processor reads five bits of a count, so a mask that keeps those is left out.
    pub(super) fn shift_count(&mut self, count: Value) -> VReg {
        if self.f.ty(count).bits() < 5 {
            return self.extended_reg(count, false);
        }
        let origin = self.origin(count);
        let unmasked = match self.f.op(origin) {
            Op::Binary(BinaryOp::And) if self.f.bits_of(self.f.args(origin)[1]).is_some_and(|mask| mask & 31 == 31) => {
                true
            }
            Op::Cast(CastOp::ZExt) => self.operand_type(origin).bits() >= 5,
            _ => false,
        };
        self.reg(if unmasked && !self.has_register(origin) { self.f.args(origin)[0] } else { count })
    }

    /// One `div` serves a quotient and a remainder that stand side by side.
    fn divide(&mut self, value: Value, op: BinaryOp) {
        use BinaryOp::*;
        let (signed, [a, b]) = (matches!(op, SDiv | SRem), self.f.operands(value));
        let twin = Op::Binary(match op {
            UDiv => URem,
            URem => UDiv,
            SDiv => SRem,
            _ => SDiv,
        });
        let other = match self.take_previous(|this, it| this.f.op(it) == twin && this.f.operands(it) == [a, b]) {
            Some(twin) => self.result(twin),
            None => self.temp(),
        };
        let own = self.result(value);
        let (low, high) = (self.extended_reg(a, signed), self.temp());
        let divisor = match self.extended(b, signed) {
            Source::Imm(word) => Source::Reg(self.constant_reg(word)),
            divisor => divisor,
        };
        if signed {
            self.inst(Code::Cdq).fixed_use(low, PReg::EAX).fixed_def(high, PReg::EDX);
        } else {
            self.copy(high, Source::Imm(0.into()));
        }
        let results = if matches!(op, UDiv | SDiv) { [own, other] } else { [other, own] };
        self.emit_divide(if signed { Code::Idiv_rm32 } else { Code::Div_rm32 }, results, [low, high], divisor);
    }

    pub(super) fn emit_divide(
        &mut self,
        code: Code,
        [quotient, remainder]: [VReg; 2],
        [low, high]: [VReg; 2],
        divisor: Source,
    ) {
        let mut inst = self.inst(code);
        inst.source(divisor).fixed_use(low, PReg::EAX).fixed_use(high, PReg::EDX);
        inst.fixed_def(quotient, PReg::EAX).fixed_def(remainder, PReg::EDX);
    }

    pub(super) fn cast(&mut self, value: Value, op: CastOp) {
        let [operand] = self.f.operands(value);
        if !matches!(op, CastOp::ZExt | CastOp::SExt | CastOp::IntToPtr) {
            return self.float_cast(value, op);
        }
        let (result, signed) = (self.result(value), op == CastOp::SExt);
        match op {
            CastOp::ZExt | CastOp::SExt if self.f[operand].flags.contains(Flags::DEAD) => {
                self.extend_condition(result, operand, signed);
            }
            CastOp::ZExt if self.is_zero_extended(operand) && !self.is_in_memory(operand, 1) => {
                let operand = self.reg(operand);
                self.copy(result, Source::Reg(operand));
            }
            _ => self.extend_into(result, operand, signed),
        }
    }

    /// Funnel shifts of a word, and rotations of any register.
    pub(super) fn funnel_shift(&mut self, value: Value, left: bool) {
        let (ty, [high, low, count]) = (self.f.ty(value), self.f.operands(value));
        let (result, amount) =
            (self.result(value), self.f.bits_of(count).map(|bits| (bits % u64::from(ty.bits())) as i32));
        let (kept, entering) = if left { (high, low) } else { (low, high) };
        let rotates = self.origin(high) == self.origin(low) || ty.bits() < 32;
        let kept = self.reg(kept);
        let entering = (!rotates).then(|| self.reg(entering));
        let count = amount.is_none().then(|| self.shift_count(count));
        let codes = if rotates { alu::rotate(left, Width::of(ty)) } else { alu::double_shift(left) };
        let mut inst = self.inst(codes[usize::from(count.is_some())]);
        inst.update_part(result, kept, Width::of(ty));
        if let Some(entering) = entering {
            inst.reg(entering);
        }
        match count {
            Some(count) => inst.count(count),
            None => inst.imm(amount.unwrap_or(0)),
        };
    }

    /// ```text
    /// bsr x, %eax         ; sets ZF if x is zero, and leaves the result undefined
    /// cmove $63, %eax     ; unless zero is poison
    /// xor $31, %eax
    /// ```
    pub(super) fn count_zeros(&mut self, value: Value, intrinsic: Intrinsic) {
        let [operand, zero_is_poison] = self.f.operands(value);
        let (leading, result) = (intrinsic == Intrinsic::Ctlz, self.result(value));
        let for_zero =
            (self.f.bits_of(zero_is_poison) == Some(0)).then(|| self.constant_reg(if leading { 63 } else { 32 }));
        let source = self.rm(operand);
        let position = if leading { self.temp() } else { result };
        let found = if for_zero.is_some() { self.temp() } else { position };
        // A processor that has no `tzcnt` runs it as `bsf`; they differ only for zero.
        let trailing =
            if for_zero.is_some() || !self.cx.has(Features::SSE2) { Code::Bsf_r32_rm32 } else { Code::Tzcnt_r32_rm32 };
        self.inst(if leading { Code::Bsr_r32_rm32 } else { trailing }).def(found).source(source);
        if let Some(for_zero) = for_zero {
            self.move_if(Cc::E, position, found, Source::Reg(for_zero));
        }
        if leading {
            self.alu(&alu::XOR, result, position, Source::Imm(31.into()));
        }
    }

    pub(super) fn swap_bytes(&mut self, value: Value) {
        let result = self.result(value);
        if self.cx.has(Features::I486) {
            return self.unary(Code::Bswap_r32, result, self.f.args(value)[0]);
        }
        let (word, low, turned) = (self.reg(self.f.args(value)[0]), self.temp(), self.temp());
        self.inst(Code::Rol_rm16_imm8).update_part(low, word, Width::Half).imm(8);
        self.inst(Code::Rol_rm32_imm8).update(turned, low).imm(16);
        self.inst(Code::Rol_rm16_imm8).update_part(result, turned, Width::Half).imm(8);
    }
}

impl crate::x86::Build<'_> {
    /// A shift count, in cl.
    fn count(&mut self, count: VReg) -> &mut Self {
        self.explicit(count, Timing::Use, Constraint::Fixed(PReg::ECX), Width::Byte)
    }
}
