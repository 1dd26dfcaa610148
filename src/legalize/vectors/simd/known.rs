//! Which bits of a register are plainly zero. That saves masks, and lets a narrower multiply do.

use super::{Simd, from_lanes, lane_bits};
use crate::ir::Sse::*;
use crate::ir::{BinaryOp, CastOp, Op, Sse, Type, Value};

impl Simd<'_, '_> {
    /// The bits that may be set.
    pub(super) fn possible_bits(&self, register: Value) -> u128 {
        self.memo.possible_bits.get(&register).copied().or_else(|| self.bits_of(register)).unwrap_or(u128::MAX)
    }

    /// Whether each lane is plainly below `2^bits`.
    pub(super) fn fits(&self, width: u32, register: Value, bits: u32) -> bool {
        let possible = self.possible_bits(register);
        (0..128 / width).all(|index| lane_bits(possible, width, index) >> bits == 0)
    }

    /// Whether each 32-bit lane plainly fits a signed 16-bit one.
    pub fn fits_signed_halfword(&self, register: Value) -> bool {
        self.fits(32, register, 15)
            || matches!(self.e.f.op(self.original(register)), Op::Sse(PsradImm, 16..) | Op::Sse(Pmovsxbd | Pmovsxwd, _))
    }

    /// A register that has the same low words, if each 64-bit lane is plainly a sign-extended word.
    pub(super) fn signed_words(&self, register: Value) -> Option<Value> {
        let original = self.original(register);
        let is_extended = matches!(self.e.f.op(original), Op::Sse(Pmovsxbq | Pmovsxwq | Pmovsxdq, _));
        let is_small = is_extended || self.fits(64, register, 31);
        self.memo.signed_words.get(&original).copied().or(is_small.then_some(register))
    }

    /// The bits that an instruction may set, if not all.
    pub(super) fn bits_made_by(&self, sse: Sse, imm: u8, args: &[Value]) -> Option<u128> {
        let operand = |index: usize| self.possible_bits(args[index]);
        let imm = u32::from(imm);
        let shifted = |width, a| from_lanes(width, |at| lane_bits(a, width, at).unbounded_shr(imm));
        let unpacked = |width, first: u32| {
            let sides = [operand(0), operand(1)];
            from_lanes(width, |at| lane_bits(sides[at as usize % 2], width, first + at / 2))
        };
        let extended = |from, to| from_lanes(to, |at| lane_bits(operand(0), from, at));
        Some(match sse {
            Pmovzxbw => extended(8, 16),
            Pmovzxbd => extended(8, 32),
            Pmovzxbq => extended(8, 64),
            Pmovzxwd => extended(16, 32),
            Pmovzxwq => extended(16, 64),
            Pmovzxdq => extended(32, 64),
            Pand => operand(0) & operand(1),
            Pandn => operand(1),
            Por | Pxor => operand(0) | operand(1),
            PsrlwImm => shifted(16, operand(0)),
            PsrldImm => shifted(32, operand(0)),
            PsrlqImm => shifted(64, operand(0)),
            Psrldq => operand(0).unbounded_shr(8 * imm),
            Punpcklbw => unpacked(8, 0),
            Punpckhbw => unpacked(8, 8),
            Punpcklwd => unpacked(16, 0),
            Punpckhwd => unpacked(16, 4),
            Punpckldq => unpacked(32, 0),
            Punpckhdq => unpacked(32, 2),
            Pshufd => from_lanes(32, |at| lane_bits(operand(0), 32, imm >> (2 * at) & 3)),
            MovdIn => self.bits_of_word(args[0]).into(),
            _ => return None,
        })
    }

    /// The bits that may be set in the register of a scalar, where those above its width are garbage.
    fn bits_of_word(&self, word: Value) -> u32 {
        let f = &*self.e.f;
        match (f.ty(word), f.op(word), f.args(word)) {
            (Type::I32, Op::Cast(CastOp::ZExt), &[narrow]) => f.ty(narrow).mask() as u32,
            (Type::I32, Op::Binary(BinaryOp::And), &[_, mask]) => f.bits_of(mask).map_or(u32::MAX, |mask| mask as u32),
            _ => u32::MAX,
        }
    }
}
