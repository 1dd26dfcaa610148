//! The instructions on words that newer processors add: BMI1, BMI2, LZCNT, POPCNT and MOVBE.
//!
//! Each method that gives a bool says whether it has emitted the operation.

use super::Lowerer;
use crate::ir::{BinaryOp, Flags, Intrinsic, Op, Type, Value};
use crate::target::Features;
use crate::x86::{Code, PReg, Source};

impl Lowerer<'_> {
    /// `x`, if the value is a private `x op -1`.
    fn with_all_ones(&self, value: Value, op: BinaryOp) -> Option<Value> {
        self.private_binary(value, op).filter(|&[_, b]| self.f.int_of(b) == Some(-1)).map(|[a, _]| a)
    }

    /// `n`, if the value is a private mask of the low `n` bits: `(1 << n) - 1` or `~(-1 << n)`.
    fn low_mask_width(&self, mask: Value) -> Option<Value> {
        [(BinaryOp::Add, 1), (BinaryOp::Xor, -1)].into_iter().find_map(|(op, shifted)| {
            let shift = self.with_all_ones(mask, op)?;
            let [bits, count] = self.private_binary(shift, BinaryOp::Shl)?;
            // A shift that legalisation made has no flags, and counts modulo 32, which `bzhi` does not.
            let is_in_range = self.f[shift].flags.intersects(Flags::NSW | Flags::NUW);
            (is_in_range && self.f.int_of(bits) == Some(shifted) && self.f.ty(count) == Type::I32).then_some(count)
        })
    }

    pub(super) fn manipulate_bits(&mut self, value: Value, op: BinaryOp) -> bool {
        use BinaryOp::*;
        let [a, b] = self.f.operands(value);
        match op {
            Shl | LShr | AShr => {
                self.cx.has(Features::BMI2) && self.f.bits_of(b).is_none() && self.shift_by_any(value, op)
            }
            And | Xor if self.cx.config.optimize => {
                self.combine_bits(value, op, a, b) || self.combine_bits(value, op, b, a)
            }
            _ => false,
        }
    }

    fn combine_bits(&mut self, value: Value, op: BinaryOp, x: Value, other: Value) -> bool {
        use BinaryOp::*;
        let is_negation =
            self.private_binary(other, Sub).is_some_and(|[zero, y]| self.f.bits_of(zero) == Some(0) && y == x);
        let (code, first, last) = match (op, self.with_all_ones(other, Add) == Some(x)) {
            (And, true) => (Code::VEX_Blsr_r32_rm32, None, None),
            (Xor, true) => (Code::VEX_Blsmsk_r32_rm32, None, None),
            (And, _) if is_negation => (Code::VEX_Blsi_r32_rm32, None, None),
            (And, _)
                if self.cx.has(Features::BMI2)
                    && let Some(width) = self.low_mask_width(other) =>
            {
                (Code::VEX_Bzhi_r32_rm32_r32, None, Some(self.reg(width)))
            }
            (And, _)
                if self.f.bits_of(x).is_none()
                    && let Some(inverted) = self.with_all_ones(other, Xor) =>
            {
                (Code::VEX_Andn_r32_r32_rm32, Some(self.reg(inverted)), None)
            }
            _ => return false,
        };
        let (result, source) = (self.result(value), self.rm(x));
        let mut inst = self.inst(code);
        inst.def(result);
        first.into_iter().for_each(|first| _ = inst.reg(first));
        inst.source(source);
        last.into_iter().for_each(|last| _ = inst.reg(last));
        true
    }

    /// The count may be in any register, and the operand lives on.
    fn shift_by_any(&mut self, value: Value, op: BinaryOp) -> bool {
        let (result, [a, count]) = (self.result(value), self.f.operands(value));
        let operand = match op == BinaryOp::Shl || self.f.ty(a).bits() == 32 {
            true => self.rm(a),
            false => Source::Reg(self.extended_reg(a, op == BinaryOp::AShr)),
        };
        let code = match op {
            BinaryOp::Shl => Code::VEX_Shlx_r32_rm32_r32,
            BinaryOp::LShr => Code::VEX_Shrx_r32_rm32_r32,
            _ => Code::VEX_Sarx_r32_rm32_r32,
        };
        let count = self.shift_count(count);
        self.inst(code).def(result).source(operand).reg(count);
        true
    }

    /// The intrinsics that have become one instruction.
    pub(super) fn count_or_rotate(&mut self, value: Value, intrinsic: Intrinsic) -> bool {
        use Intrinsic::*;
        let (code, imm) = match (intrinsic, self.f.args(value)) {
            (Ctpop, _) => (Code::Popcnt_r32_rm32, None),
            (Ctlz, _) if self.cx.has(Features::LZCNT) => (Code::Lzcnt_r32_rm32, None),
            (Cttz, _) if self.cx.has(Features::BMI) => (Code::Tzcnt_r32_rm32, None),
            (Bswap, &[word]) if self.cx.has(Features::MOVBE) && self.is_in_memory(word, 4) => {
                (Code::Movbe_r32_m32, None)
            }
            // `rorx` is longer than `rol`, but saves the copy of an operand that lives on.
            (Fshl | Fshr, &[a, b, count])
                if self.cx.has(Features::BMI2)
                    && (a == b && self.f.ty(a) == Type::I32 && self.values[self.origin(a)].uses > 2)
                    && let Some(count) = self.f.bits_of(count) =>
            {
                (
                    Code::VEX_Rorx_r32_rm32_imm8,
                    Some(if intrinsic == Fshl { count.wrapping_neg() } else { count } as i32 & 31),
                )
            }
            _ => return false,
        };
        let (result, source) = (self.result(value), self.rm(self.f.args(value)[0]));
        let mut inst = self.inst(code);
        inst.def(result).source(source);
        imm.into_iter().for_each(|imm| _ = inst.imm(imm));
        true
    }

    pub(super) fn store_swapped(&mut self, stored: Value, pointer: Value) -> bool {
        let is_swap = self.f.op(stored) == Op::Intrinsic(Intrinsic::Bswap) && self.is_private(stored);
        if is_swap {
            let (word, address) = (self.reg(self.f.args(stored)[0]), self.address(pointer));
            self.inst(Code::Movbe_m32_r32).mem(address).reg(word);
        }
        is_swap
    }

    /// `mulx` leaves the choice of both result registers to the allocator.
    pub(super) fn multiply_anywhere(&mut self, value: Value) {
        let ([low, high], (a, b)) = (self.two_results(value), self.factors(self.f.operands(value)));
        self.inst(Code::VEX_Mulx_r32_r32_rm32).def(high).def(low).source(b).fixed_use(a, PReg::EDX);
    }
}
