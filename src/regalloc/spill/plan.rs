//! What the walk has chosen, for the steps that carry it out.

use bumpalo::collections::Vec as BumpVec;

use super::held::Held;
use crate::ir::Table;
use crate::x86::listing::Arg;
use crate::x86::{BlockId, InstId, MachFunction, RegSet, VReg, alu};

/// Whether this is a compare of two registers, of which the first could be in memory instead of the second.
pub fn can_turn_round(m: &MachFunction, id: InstId) -> bool {
    let inst = &m.insts[id];
    alu::CMP.from_rm.contains(&inst.template.code) && inst.template.args == [Arg::None; 4]
}

#[derive(Clone, Copy)]
pub enum Step {
    Inst(InstId),
    Reload {
        value: VReg,
        name: VReg,
    },
    /// Left out if the value is stored once, where it is defined.
    Store {
        value: VReg,
        name: VReg,
    },
}

#[derive(Clone, Copy, Default)]
pub struct BlockPlan<'a> {
    /// Empty for a block that a branch leads to, which starts with what the branch has.
    pub entry: &'a [Held],
    pub exit: &'a [Held],
    pub steps: (u32, u32),
    /// It is a stub that has no work of its own.
    pub is_idle: bool,
}

pub struct SpillPlan<'a> {
    pub blocks: Table<'a, BlockId, BlockPlan<'a>>,
    pub steps: &'a [Step],
    /// The virtual register that each input becomes; `None` if it is read from its home.
    pub names: &'a mut [Option<VReg>],
    pub vreg_count: u32,
    /// Each result that overwrites an input at its last use, with that input's name.
    pub updates: BumpVec<'a, (VReg, VReg)>,
    /// Each name that is held while these registers are clobbered.
    pub survivors: BumpVec<'a, (VReg, RegSet)>,
}

impl SpillPlan<'_> {
    pub fn steps_of(&self, block: BlockId) -> &[Step] {
        &self.steps[self.blocks[block].steps.0 as usize..self.blocks[block].steps.1 as usize]
    }
}
