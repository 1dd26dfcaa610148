//! Conditions: setting the flags for a consumer, from a folded producer or from a plain `i1`.

use super::Lowerer;
use crate::config::Optimizations;
use crate::ir::{BinaryOp, Checked, Flags, IntPredicate, Op, Type, Value};
use crate::x86::alu::{self, Alu};
use crate::x86::{Cc, Code, Constraint, Form, Source, Test, Timing, VReg, Width};

pub(super) fn condition_code(predicate: IntPredicate) -> Cc {
    [Cc::E, Cc::Ne, Cc::B, Cc::Be, Cc::A, Cc::Ae, Cc::L, Cc::Le, Cc::G, Cc::Ge][predicate as usize]
}

impl Lowerer<'_> {
    /// Sets the flags. The caller has got its other operands already.
    pub(super) fn test(&mut self, condition: Value) -> Test {
        if self.f[condition].flags.contains(Flags::DEAD) { self.compare(condition) } else { self.test_bit(condition) }
    }

    fn compare(&mut self, producer: Value) -> Test {
        Test::Is(match self.f.op(producer) {
            Op::Icmp(predicate) => self.compare_integers(predicate, self.f.operands(producer)),
            Op::Fcmp(predicate) => return self.compare_floats(producer, predicate),
            Op::CompareWords(predicate) => self.compare_words(producer, predicate),
            Op::Overflows(kind) => self.overflow(producer, kind),
            Op::OverflowsWords(kind) => self.words_overflow(producer, kind),
            // A `trunc`, which shares its operand's register.
            _ => return self.test_bit(producer),
        })
    }

    fn test_bit(&mut self, value: Value) -> Test {
        Test::Is(self.test_shifted_bit(value).unwrap_or_else(|| {
            self.test_mask(value, 1);
            Cc::Ne
        }))
    }

    /// Bit 0 of `x >> n` is a `bt`, which leaves it in the carry flag.
    fn test_shifted_bit(&mut self, value: Value) -> Option<Cc> {
        let shifted = self.origin(value);
        let [bits, position] =
            self.private_binary(shifted, BinaryOp::LShr).filter(|_| self.f.ty(shifted) == Type::I32)?;
        if let Some(position) = self.f.bits_of(position) {
            self.test_mask(bits, 1 << (position & 31));
            return Some(Cc::Ne);
        }
        let (bits, position) = (self.reg(bits), self.shift_count(position));
        self.inst(Code::Bt_rm32_r32).reg(bits).reg(position);
        Some(Cc::B)
    }

    /// Sets the zero flag from `value & mask`. In memory, only the byte that matters is read.
    fn test_mask(&mut self, value: Value, mask: u32) {
        let byte = mask.trailing_zeros().min(31) / 8;
        if let Ok(bits) = u8::try_from(mask >> (8 * byte))
            && let Some(address) = self.in_memory(value, byte + 1)
        {
            self.inst(Code::Test_rm8_imm8).mem(address.plus(byte as i32)).imm(i32::from(bits as i8));
        } else {
            let source = self.rm(value);
            self.inst(Code::Test_rm32_imm32).source(source).imm(mask as i32);
        }
    }

    fn compare_integers(&mut self, predicate: IntPredicate, [a, b]: [Value; 2]) -> Cc {
        let ty = self.f.ty(a);
        let swap = self.immediate(a).is_some() || self.immediate(b).is_none() && self.is_in_memory(a, ty.store_size());
        let (a, b, predicate) = if swap { (b, a, predicate.swapped()) } else { (a, b, predicate) };
        let constant = self.f.int_of(b);
        if constant == Some(0) && predicate.is_equality() && self.test_and(a) {
            return condition_code(predicate);
        }

        // The sign flag alone may be left over from the arithmetic that made the value.
        if let (IntPredicate::Slt, Some(0)) | (IntPredicate::Sgt, Some(-1)) = (predicate, constant)
            && matches!(ty.bits(), 8 | 16 | 32)
        {
            let left = self.rm_part(a, ty.store_size());
            self.set_flags(&alu::CMP, left, Source::Imm(0.into()), Width::of(ty));
            return if predicate == IntPredicate::Slt { Cc::S } else { Cc::Ns };
        }

        // A narrow compare needs no extension, but ties up a byte register, or decodes slowly.
        let is_native = matches!(ty.bits(), 8 | 32) || ty == Type::I16 && self.immediate(b).is_none_or(alu::is_short);
        let is_widened =
            |value| self.f.bits_of(value).is_some() || self.is_zero_extended(value) && !self.is_in_memory(value, 1);
        let widen = ty.bits() < 32 && (!is_native || !predicate.is_signed() && is_widened(a) && is_widened(b));
        let (width, left, right) = if widen {
            (
                Width::Full,
                Source::Reg(self.extended_reg(a, predicate.is_signed())),
                self.extended(b, predicate.is_signed()),
            )
        } else if let Some(word) = self.immediate(b) {
            (Width::of(ty), self.rm_part(a, ty.store_size()), Source::Imm(word))
        } else {
            (Width::of(ty), Source::Reg(self.reg(a)), self.rm_part(b, ty.store_size()))
        };
        self.set_flags(&alu::CMP, left, right, width);
        condition_code(predicate)
    }

    /// A `cmp` or `test`, of which one operand may be in memory.
    fn set_flags(&mut self, op: &Alu, left: Source, right: Source, width: Width) {
        let mut inst = self.inst(op.with_source(right, width));
        match (left, right) {
            (Source::Reg(left), Source::Reg(_) | Source::Mem(_)) => inst.part(left, width),
            _ => inst.source_part(left, width),
        }
        .source_part(right, width);
    }

    /// `(x & y) == 0` is a `test`.
    fn test_and(&mut self, value: Value) -> bool {
        let is_mask =
            self.f.op(value) == Op::Binary(BinaryOp::And) && !self.has_register(value) && self.is_local(value);
        if !is_mask || !self.cx.config.optimizes(Optimizations::FOLD) {
            return false;
        }
        let [a, b] = self.commute(self.f.operands(value));
        match self.f.bits_of(b) {
            Some(mask) => self.test_mask(a, mask as u32),
            None if self.f.ty(value).bits() == 32 => {
                let (a, b) = (self.reg(a), self.rm(b));
                self.inst(Code::Test_rm32_r32).source(b).reg(a);
            }
            None => return false,
        }
        true
    }

    /// Does the arithmetic for its flags. If its result is computed just before, this is that computation.
    fn overflow(&mut self, producer: Value, kind: Checked) -> Cc {
        let (op, operands) = (kind.operation(), self.f.operands(producer));
        let (ty, cc) = (self.f.ty(operands[0]), if kind.is_signed() { Cc::O } else { Cc::B });
        if kind == Checked::USub {
            return self.compare_integers(IntPredicate::Ult, operands);
        }
        if ty.bits() < 32 {
            return self.narrow_overflow(kind, operands);
        }
        // Other consumers have got their operands by now, and one of those may be the result.
        let is_branch = self.f.op(self.current).is_terminator();
        let is_result =
            |this: &Self, it| is_branch && this.f.op(it) == Op::Binary(op) && this.f.operands(it) == operands;
        let result = match self.take_previous(is_result) {
            Some(result) => self.result(result),
            None => self.temp(),
        };
        let [a, b] = if op.commutes() { self.commute(operands) } else { operands };
        match (alu::of(op), kind) {
            (Some(alu), _) => {
                let (a, b) = (self.reg(a), self.source(b));
                self.alu(alu, result, a, b);
            }
            (None, Checked::SMul) => {
                let (a, b) = (self.reg(a), self.rm(b));
                self.inst(Code::Imul_r32_rm32).update(result, a).source(b);
            }
            (None, _) => {
                let high = self.temp();
                self.emit_multiply(false, [result, high], operands);
            }
        }
        cc
    }

    /// The exact result fits 32 bits, so it is compared with its own low part.
    fn narrow_overflow(&mut self, kind: Checked, [a, b]: [Value; 2]) -> Cc {
        let (ty, signed) = (self.f.ty(a), kind.is_signed());
        let (a, b) = (self.extended_reg(a, signed), Source::Reg(self.extended_reg(b, signed)));
        let (exact, wrapped) = (self.temp(), self.temp());
        let code = alu::of(kind.operation()).map_or(Code::Imul_r32_rm32, |alu| alu.with_source(b, Width::Full));
        self.inst(code).update(exact, a).source(b);
        self.inst(super::values::extension(ty, signed)).def(wrapped).part(exact, Width::of(ty));
        self.set_flags(&alu::CMP, Source::Reg(exact), Source::Reg(wrapped), Width::Full);
        Cc::Ne
    }

    /// A condition that is wanted as an `i1`.
    pub(super) fn condition_value(&mut self, value: Value) {
        let (result, test) = (self.result(value), self.compare(value));
        self.set(result, test, Form::Plain);
    }

    pub(super) fn set(&mut self, result: VReg, test: Test, form: Form) {
        let set = |this: &mut Self, cc: Cc, byte| {
            this.form(form, cc.set()).explicit(byte, Timing::Def, Constraint::Byte, Width::Byte);
        };
        let (codes, combine) = match test {
            Test::Is(cc) => return set(self, cc, result),
            Test::OrderedEqual => ([Cc::E, Cc::Np], &alu::AND),
            Test::UnorderedOrUnequal => ([Cc::Ne, Cc::P], &alu::OR),
        };
        let [first, second] = codes.map(|cc| {
            let byte = self.temp();
            set(self, cc, byte);
            byte
        });
        self.alu(combine, result, first, Source::Reg(second));
    }

    /// The `zext` or `sext` of a folded condition.
    pub(super) fn extend_condition(&mut self, result: VReg, condition: Value, signed: bool) {
        let bit = if signed { self.temp() } else { result };
        if self.origin(condition) != condition {
            self.extend_into(bit, condition, false);
        } else {
            let test = self.compare(condition);
            self.set(bit, test, Form::SetAndExtend);
        }
        if signed {
            self.inst(Code::Neg_rm32).update(result, bit);
        }
    }
}
