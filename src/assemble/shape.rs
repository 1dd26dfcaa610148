//! An instruction without its displacement and immediate: the unit that iced-x86 is asked about.

use std::hint::select_unpredictable;

use iced_x86::{IcedError, Instruction, MemoryOperand, RepPrefixKind};

use crate::ir::Segment;
use crate::x86::listing::{Arg, ListedInst, Mem, Prefix, Reloc};
use crate::x86::{Code, Register};

/// Instructions of one shape differ only in the numbers that they hold.
/// The default is the shape of none.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct EncodingShape(u64);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Displacement {
    None,
    Byte,
    Word,
    /// A linker may rewrite the instruction, and expects its general form.
    GotEntry,
}

impl Displacement {
    #[inline(always)]
    fn of(mem: &Mem) -> Self {
        let word = &mem.displacement;
        if !word.is_number() {
            return if word.reloc() == Reloc::Got { Self::GotEntry } else { Self::Word };
        }
        let short = select_unpredictable(word.number == 0, Self::None, Self::Byte);
        select_unpredictable(i8::try_from(word.number).is_ok(), short, Self::Word)
    }
}

impl EncodingShape {
    #[inline(always)]
    pub fn of(inst: &ListedInst) -> Self {
        // Two steps, because one `match` becomes a jump that is mispredicted all the time.
        let number = |arg| {
            let kind = match arg {
                Arg::None => 0,
                Arg::Reg(_) => 1,
                Arg::Mem => 2,
                Arg::Imm => 3,
            };
            let register = if let Arg::Reg(register) = arg { register } else { Register::None };
            // No instruction names the 64-bit registers, so their numbers are free.
            select_unpredictable(kind == 1, register as u64, Register::RAX as u64 + kind)
        };
        let (a, b, c) = (number(inst.args[0]), number(inst.args[1]), number(inst.args[2]));
        let mem = &inst.mem;
        // An instruction that has decorations has no index.
        let index = mem.index as u64 | u64::from(inst.decorations.bits());
        let registers = a | b << 8 | c << 16 | (mem.base as u64) << 24 | index << 32;
        let segment = mem.segment.map_or(3, |segment| segment as u64);
        let form =
            u64::from(mem.shift) | (Displacement::of(mem) as u64) << 2 | segment << 4 | (inst.prefix as u64) << 6;
        // The code tells what kind a fourth operand is. A register there is one of eight, in a row.
        let fourth = number(inst.args[3]) & 7;
        Self(registers | form << 40 | (inst.code as u64) << 48 | fourth << 61)
    }

    /// Its place in a table of `1 << bits` entries.
    #[inline(always)]
    pub fn slot(self, bits: u32) -> usize {
        (self.0.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - bits)) as usize
    }
}

/// Forms that are a byte shorter with eax and an immediate, or with eax and a bare address.
const ACCUMULATOR_FORMS: [(Code, Code); 11] = [
    (Code::Mov_r32_rm32, Code::Mov_EAX_moffs32),
    (Code::Mov_rm32_r32, Code::Mov_moffs32_EAX),
    (Code::Add_rm32_imm32, Code::Add_EAX_imm32),
    (Code::Adc_rm32_imm32, Code::Adc_EAX_imm32),
    (Code::Sub_rm32_imm32, Code::Sub_EAX_imm32),
    (Code::Sbb_rm32_imm32, Code::Sbb_EAX_imm32),
    (Code::And_rm32_imm32, Code::And_EAX_imm32),
    (Code::Or_rm32_imm32, Code::Or_EAX_imm32),
    (Code::Xor_rm32_imm32, Code::Xor_EAX_imm32),
    (Code::Cmp_rm32_imm32, Code::Cmp_EAX_imm32),
    (Code::Test_rm32_imm32, Code::Test_EAX_imm32),
];

fn shortest_code(inst: &ListedInst) -> Code {
    let bare_address = (inst.mem.base, inst.mem.index) == (Register::None, Register::None)
        && Displacement::of(&inst.mem) != Displacement::GotEntry;
    let [first, second, third, _] = inst.args;
    let applies = match [first, second, third] {
        [Arg::Reg(Register::EAX), Arg::Imm, _] => true,
        [Arg::Reg(Register::EAX), Arg::Mem, _] | [Arg::Mem, Arg::Reg(Register::EAX), _] => bare_address,
        _ => false,
    };
    let short = ACCUMULATOR_FORMS.iter().find(|forms| applies && forms.0 == inst.code);
    short.map_or(inst.code, |forms| forms.1)
}

/// Some instruction of the same shape.
///
/// # Panics
/// If the operands do not suit the code, which is a fault of the emitter.
pub fn sample(inst: &ListedInst) -> Instruction {
    let mut sample = with_operands(inst).unwrap_or_else(|error| panic!("{error}: {inst:?}"));
    match inst.prefix {
        Prefix::None => {}
        Prefix::Lock => sample.set_has_lock_prefix(true),
        Prefix::Rep => sample.set_has_rep_prefix(true),
        Prefix::NoTrack => sample.set_segment_prefix(Register::DS),
    }
    match inst.mem.segment {
        Some(Segment::Gs) => sample.set_segment_prefix(Register::GS),
        Some(Segment::Fs) => sample.set_segment_prefix(Register::FS),
        Some(Segment::Ss) => sample.set_segment_prefix(Register::SS),
        None => {}
    }
    inst.decorations.apply(&mut sample);
    sample
}

fn with_operands(inst: &ListedInst) -> Result<Instruction, IcedError> {
    let Mem { base, index, shift, .. } = inst.mem;
    let (displacement, size) = match Displacement::of(&inst.mem) {
        _ if base == Register::None => (1, 4),
        Displacement::None => (0, 0),
        Displacement::Byte => (1, 1),
        Displacement::Word | Displacement::GotEntry => (1, 4),
    };
    let mem = MemoryOperand::new(base, index, 1 << shift, displacement, size, false, Register::None);
    // The one number that suits every immediate, the implicit one of a shift too.
    let imm = 1;

    let code = shortest_code(inst);
    let [first, second, third, fourth] = inst.args;
    match (code, [first, second, third]) {
        (_, [Arg::Reg(a), Arg::Reg(b), Arg::Reg(c)]) if let Arg::Reg(d) = fourth => {
            Instruction::with4(code, a, b, c, d)
        }
        (_, [Arg::Reg(a), Arg::Reg(b), Arg::Reg(c)]) if fourth == Arg::Imm => Instruction::with4(code, a, b, c, imm),
        (_, [Arg::Reg(a), Arg::Reg(b), Arg::Mem]) if fourth == Arg::Imm => Instruction::with4(code, a, b, mem, imm),
        (_, [Arg::Reg(a), Arg::Reg(b), Arg::Mem]) => Instruction::with3(code, a, b, mem),
        (_, [Arg::Reg(a), Arg::Mem, Arg::Reg(c)]) => Instruction::with3(code, a, mem, c),
        (Code::Movsb_m8_m8, _) => Instruction::with_movsb(32, Register::None, RepPrefixKind::None),
        (Code::Movsw_m16_m16, _) => Instruction::with_movsw(32, Register::None, RepPrefixKind::None),
        (Code::Movsd_m32_m32, _) => Instruction::with_movsd(32, Register::None, RepPrefixKind::None),
        (Code::Stosb_m8_AL, _) => Instruction::with_stosb(32, RepPrefixKind::None),
        (Code::Stosw_m16_AX, _) => Instruction::with_stosw(32, RepPrefixKind::None),
        (Code::Stosd_m32_EAX, _) => Instruction::with_stosd(32, RepPrefixKind::None),
        (Code::Maskmovdqu_rDI_xmm_xmm, [_, Arg::Reg(a), Arg::Reg(b)] | [Arg::Reg(a), Arg::Reg(b), _]) => {
            Instruction::with_maskmovdqu(32, a, b, Register::None)
        }
        (_, [Arg::Imm, Arg::None, _]) => Instruction::with_branch(code, 0).or_else(|_| Instruction::with1(code, imm)),
        (_, [Arg::Reg(a), Arg::None, _]) => Instruction::with1(code, a),
        (_, [Arg::Mem, Arg::None, _]) => Instruction::with1(code, mem),
        (_, [Arg::Reg(a), Arg::Reg(b), Arg::None]) => Instruction::with2(code, a, b),
        (_, [Arg::Reg(a), Arg::Mem, Arg::None]) => Instruction::with2(code, a, mem),
        (_, [Arg::Reg(a), Arg::Imm, Arg::None]) => Instruction::with2(code, a, imm),
        (_, [Arg::Mem, Arg::Reg(b), Arg::None]) => Instruction::with2(code, mem, b),
        (_, [Arg::Mem, Arg::Imm, Arg::None]) => Instruction::with2(code, mem, imm),
        (_, [Arg::Reg(a), Arg::Reg(b), Arg::Reg(c)]) => Instruction::with3(code, a, b, c),
        (_, [Arg::Reg(a), Arg::Reg(b), Arg::Imm]) => Instruction::with3(code, a, b, imm),
        (_, [Arg::Reg(a), Arg::Mem, Arg::Imm]) => Instruction::with3(code, a, mem, imm),
        (_, [Arg::Mem, Arg::Reg(b), Arg::Reg(c)]) => Instruction::with3(code, mem, b, c),
        (_, [Arg::Mem, Arg::Reg(b), Arg::Imm]) => Instruction::with3(code, mem, b, imm),
        (_, args) => {
            assert!(args == [Arg::None; 3], "no instruction has these operands: {inst:?}");
            Ok(Instruction::with(code))
        }
    }
}

/// An instruction with no memory operand.
pub fn plain(code: Code, args: &[Arg], imm: i32) -> ListedInst {
    let args = std::array::from_fn(|index| args.get(index).copied().unwrap_or_default());
    ListedInst { code, args, imm: imm.into(), ..ListedInst::default() }
}
