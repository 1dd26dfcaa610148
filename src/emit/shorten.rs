//! Shorter spellings, which depend on the registers that an instruction got.

use crate::x86::listing::{Arg, Item, ListedInst, Mem};
use crate::x86::{Cc, Code, PReg, Register, Width, alu};

/// No flag chain holds a `lea`, so one may become an instruction that changes the flags.
#[inline(always)]
pub fn shorten(inst: &mut ListedInst) {
    let [first @ Arg::Reg(register), ..] = inst.args else { return };
    let is_number = inst.imm.is_number();
    inst.code = match inst.code {
        Code::Push_rm32 => Code::Push_r32,
        Code::Inc_rm32 => Code::Inc_r32,
        Code::Dec_rm32 => Code::Dec_r32,
        Code::Lea_r32_m => return shorten_lea(inst, register),
        Code::Cmp_rm32_imm8 | Code::Cmp_rm16_imm8 | Code::Cmp_rm8_imm8 if is_number && inst.imm.number == 0 => {
            inst.args[1] = first;
            match inst.code {
                Code::Cmp_rm32_imm8 => Code::Test_rm32_r32,
                Code::Cmp_rm16_imm8 => Code::Test_rm16_r16,
                _ => Code::Test_rm8_r8,
            }
        }
        // Only the zero flag of a mask test is ever read.
        Code::Test_rm32_imm32 if let (0..=255, Some(byte)) = (inst.imm.number, low_byte(register)) => {
            (inst.args[0], inst.imm.number) = (Arg::Reg(byte), i32::from(inst.imm.number as i8));
            if byte == Register::AL { Code::Test_AL_imm8 } else { Code::Test_rm8_imm8 }
        }
        Code::Cmp_rm8_imm8 if register == Register::AL => Code::Cmp_AL_imm8,
        _ => return,
    };
}

fn low_byte(register: Register) -> Option<Register> {
    (0..4).map(PReg).find(|it| it.register() == register).map(|it| it.part(Width::Byte))
}

fn shorten_lea(inst: &mut ListedInst, result: Register) {
    let Mem { base, index, shift, displacement, .. } = inst.mem;
    if !displacement.is_number() || base == Register::None {
        return;
    }
    let (code, second) = match (index, displacement.number) {
        (Register::None, 0) => (Code::Mov_r32_rm32, Arg::Reg(base)),
        (Register::None, 1) if base == result => (Code::Inc_r32, Arg::None),
        (Register::None, -1) if base == result => (Code::Dec_r32, Arg::None),
        (Register::None, _) if base == result => (alu::ADD.with_immediate(displacement, Width::Full), Arg::Imm),
        (_, 0) if shift == 0 && base == result => (Code::Add_r32_rm32, Arg::Reg(index)),
        (_, 0) if shift == 0 && index == result => (Code::Add_r32_rm32, Arg::Reg(base)),
        _ => return,
    };
    *inst = ListedInst { imm: displacement, ..super::inst(code, &[Arg::Reg(result), second]) };
}

/// Drops a closing `test r, r` if the zero and sign flags are still those of the arithmetic that made `r`.
/// The block's items begin at `start`.
pub fn drop_needless_test(items: &mut Vec<Item>, start: usize, cc: Cc) {
    use Code::*;
    let Some((Item::Inst(test), earlier)) = items[start..].split_last() else { return };
    let tested = test.args[0];
    if test.code != Test_rm32_r32 || test.args[1] != tested || !matches!(cc, Cc::E | Cc::Ne | Cc::S | Cc::Ns) {
        return;
    }
    let instructions = earlier.iter().rev().filter(|item| !matches!(item, Item::Line(_)));
    for item in instructions.take(4) {
        let Item::Inst(inst) = item else { return };
        match inst.code {
            Mov_r32_rm32 | Mov_r32_imm32 | Lea_r32_m | Movzx_r32_rm8 | Movzx_r32_rm16 if inst.args[0] != tested => {}
            Mov_rm32_r32 | Mov_rm16_r16 | Mov_rm8_r8 | Mov_rm32_imm32 if inst.args[0] == Arg::Mem => {}
            Add_r32_rm32 | Add_rm32_imm8 | Add_rm32_imm32 | Inc_r32 | Dec_r32 | Neg_rm32 | Sub_r32_rm32
            | Sub_rm32_imm8 | Sub_rm32_imm32 | And_r32_rm32 | And_rm32_imm8 | And_rm32_imm32 | Or_r32_rm32
            | Xor_r32_rm32 | Shr_rm32_1 | Shr_rm32_imm8 | Sar_rm32_1 | Sar_rm32_imm8
                if inst.args[0] == tested =>
            {
                items.pop();
                return;
            }
            _ => return,
        }
    }
}
