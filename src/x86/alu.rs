//! The encodings of each arithmetic operation, and the choice of the shortest.

use super::listing::Word;
use super::{Code, Source, Width};
use crate::ir::BinaryOp;

/// Each array is indexed by [`Width`].
pub struct Alu {
    /// `op r, r/m`
    pub from_rm: [Code; 3],
    /// `op r/m, r`
    pub to_rm: [Code; 3],
    imm: [Code; 3],
    imm8: [Code; 3],
}

macro_rules! alu {
    ($($name:ident: $($code:ident)*;)*) => {
        $(pub const $name: Alu = Alu::new([$(Code::$code),*]);)*
    };
}

alu! {
    ADD: Add_r8_rm8 Add_r16_rm16 Add_r32_rm32 Add_rm8_r8 Add_rm16_r16 Add_rm32_r32
        Add_rm8_imm8 Add_rm16_imm16 Add_rm32_imm32 Add_rm16_imm8 Add_rm32_imm8;
    ADC: Adc_r8_rm8 Adc_r16_rm16 Adc_r32_rm32 Adc_rm8_r8 Adc_rm16_r16 Adc_rm32_r32
        Adc_rm8_imm8 Adc_rm16_imm16 Adc_rm32_imm32 Adc_rm16_imm8 Adc_rm32_imm8;
    SUB: Sub_r8_rm8 Sub_r16_rm16 Sub_r32_rm32 Sub_rm8_r8 Sub_rm16_r16 Sub_rm32_r32
        Sub_rm8_imm8 Sub_rm16_imm16 Sub_rm32_imm32 Sub_rm16_imm8 Sub_rm32_imm8;
    SBB: Sbb_r8_rm8 Sbb_r16_rm16 Sbb_r32_rm32 Sbb_rm8_r8 Sbb_rm16_r16 Sbb_rm32_r32
        Sbb_rm8_imm8 Sbb_rm16_imm16 Sbb_rm32_imm32 Sbb_rm16_imm8 Sbb_rm32_imm8;
    AND: And_r8_rm8 And_r16_rm16 And_r32_rm32 And_rm8_r8 And_rm16_r16 And_rm32_r32
        And_rm8_imm8 And_rm16_imm16 And_rm32_imm32 And_rm16_imm8 And_rm32_imm8;
    OR: Or_r8_rm8 Or_r16_rm16 Or_r32_rm32 Or_rm8_r8 Or_rm16_r16 Or_rm32_r32
        Or_rm8_imm8 Or_rm16_imm16 Or_rm32_imm32 Or_rm16_imm8 Or_rm32_imm8;
    XOR: Xor_r8_rm8 Xor_r16_rm16 Xor_r32_rm32 Xor_rm8_r8 Xor_rm16_r16 Xor_rm32_r32
        Xor_rm8_imm8 Xor_rm16_imm16 Xor_rm32_imm32 Xor_rm16_imm8 Xor_rm32_imm8;
    CMP: Cmp_r8_rm8 Cmp_r16_rm16 Cmp_r32_rm32 Cmp_rm8_r8 Cmp_rm16_r16 Cmp_rm32_r32
        Cmp_rm8_imm8 Cmp_rm16_imm16 Cmp_rm32_imm32 Cmp_rm16_imm8 Cmp_rm32_imm8;
    MOV: Mov_r8_rm8 Mov_r16_rm16 Mov_r32_rm32 Mov_rm8_r8 Mov_rm16_r16 Mov_rm32_r32
        Mov_rm8_imm8 Mov_rm16_imm16 Mov_rm32_imm32 Mov_rm16_imm16 Mov_rm32_imm32;
}

impl Alu {
    const fn new(c: [Code; 11]) -> Self {
        Self {
            from_rm: [c[0], c[1], c[2]],
            to_rm: [c[3], c[4], c[5]],
            imm: [c[6], c[7], c[8]],
            imm8: [c[6], c[9], c[10]],
        }
    }

    #[inline]
    pub fn with_immediate(&self, word: Word, width: Width) -> Code {
        if is_short(word) { self.imm8[width as usize] } else { self.imm[width as usize] }
    }

    /// For a register on the left.
    #[inline]
    pub fn with_source(&self, source: Source, width: Width) -> Code {
        match source {
            Source::Imm(word) => self.with_immediate(word, width),
            _ => self.from_rm[width as usize],
        }
    }
}

/// Whether an immediate fits a sign-extended byte.
#[inline]
pub fn is_short(word: Word) -> bool {
    word.is_number() && i8::try_from(word.number).is_ok()
}

pub fn of(op: BinaryOp) -> Option<&'static Alu> {
    Some(match op {
        BinaryOp::Add => &ADD,
        BinaryOp::Sub => &SUB,
        BinaryOp::And => &AND,
        BinaryOp::Or => &OR,
        BinaryOp::Xor => &XOR,
        _ => return None,
    })
}

pub struct Shift {
    by_one: Code,
    by_imm: Code,
    pub by_cl: Code,
}

impl Shift {
    pub fn by_constant(&self, amount: u32) -> Code {
        if amount == 1 { self.by_one } else { self.by_imm }
    }
}

pub fn shift(op: BinaryOp) -> Shift {
    let (by_one, by_imm, by_cl) = match op {
        BinaryOp::Shl => (Code::Shl_rm32_1, Code::Shl_rm32_imm8, Code::Shl_rm32_CL),
        BinaryOp::LShr => (Code::Shr_rm32_1, Code::Shr_rm32_imm8, Code::Shr_rm32_CL),
        _ => (Code::Sar_rm32_1, Code::Sar_rm32_imm8, Code::Sar_rm32_CL),
    };
    Shift { by_one, by_imm, by_cl }
}

/// By an immediate, and by cl.
pub fn rotate(left: bool, width: Width) -> [Code; 2] {
    use Code::*;
    const LEFT: [[Code; 2]; 3] =
        [[Rol_rm8_imm8, Rol_rm8_CL], [Rol_rm16_imm8, Rol_rm16_CL], [Rol_rm32_imm8, Rol_rm32_CL]];
    const RIGHT: [[Code; 2]; 3] =
        [[Ror_rm8_imm8, Ror_rm8_CL], [Ror_rm16_imm8, Ror_rm16_CL], [Ror_rm32_imm8, Ror_rm32_CL]];
    (if left { LEFT } else { RIGHT })[width as usize]
}

/// By an immediate, and by cl.
pub fn double_shift(left: bool) -> [Code; 2] {
    use Code::*;
    if left { [Shld_rm32_r32_imm8, Shld_rm32_r32_CL] } else { [Shrd_rm32_r32_imm8, Shrd_rm32_r32_CL] }
}
