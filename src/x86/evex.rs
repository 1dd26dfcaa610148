//! What an AVX-512 instruction has beside its operands, and how 512 bits get into a register.
//!
//! Allocation knows no zmm register. Such an operand is a fixed pair, ymm `n` and ymm `n + 4`, which is joined just
//! before the instruction and parted just after it.

use iced_x86::{Instruction, RoundingControl};

use super::listing::{Arg, Item, ListedInst};
use super::{Code, PReg, Register, Width};

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
    pub struct Decorations: u8 {
        /// The mode, as MXCSR numbers it, if the instruction has its own.
        const ROUNDING_MODE = 3;
        const ROUNDS = 1 << 2;
        const NO_EXCEPTIONS = 1 << 3;
        /// By [`Decorations::MASK`].
        const MASKED = 1 << 4;
        /// The lanes that the mask leaves out are cleared.
        const ZEROING = 1 << 5;
    }
}

impl Decorations {
    pub const MASK: Register = Register::K1;

    pub fn apply(self, instruction: &mut Instruction) {
        use RoundingControl::*;
        if self.contains(Self::MASKED) {
            instruction.set_op_mask(Self::MASK);
        }
        if self.contains(Self::ROUNDS) {
            let modes = [RoundToNearest, RoundDown, RoundUp, RoundTowardZero];
            instruction.set_rounding_control(modes[usize::from((self & Self::ROUNDING_MODE).bits())]);
        }
        instruction.set_suppress_all_exceptions(self.contains(Self::NO_EXCEPTIONS));
        instruction.set_zeroing_masking(self.contains(Self::ZEROING));
    }
}

/// The registers that hold the halves of a zmm register, which is one of the first four.
pub fn pair(zmm: Register) -> [PReg; 2] {
    [0, 4].map(|above| PReg::xmm(zmm.number() as u8 + above))
}

/// Surrounds each instruction on zmm registers with those that join and part their halves.
pub fn join_pairs(items: &mut Vec<Item>) {
    let zmm = |arg: Arg| if let Arg::Reg(register) = arg { register.is_zmm().then_some(register) } else { None };
    let upper = |zmm| Arg::Reg(pair(zmm)[1].part(Width::Ymm));
    let on_upper_half = |code, args| Item::Inst(ListedInst { code, args, imm: 1.into(), ..ListedInst::default() });
    for item in std::mem::take(items) {
        let args = if let Item::Inst(inst) = item { inst.args } else { [Arg::None; 4] };
        let join = |zmm| {
            let args = [Arg::Reg(zmm), Arg::Reg(zmm), upper(zmm), Arg::Imm];
            on_upper_half(Code::EVEX_Vinserti64x4_zmm_k1z_zmm_ymmm256_imm8, args)
        };
        let part = |zmm| {
            let args = [upper(zmm), Arg::Reg(zmm), Arg::Imm, Arg::None];
            on_upper_half(Code::EVEX_Vextracti64x4_ymmm256_k1z_zmm_imm8, args)
        };
        items.extend(
            args.into_iter()
                .filter_map(zmm)
                .map(join)
                .chain([item])
                .chain(zmm(args[0]).filter(|&it| it == Register::ZMM0).map(part)),
        );
    }
}
