//! Filling in an instruction's template, once its operands have their locations.

use super::listing::{Arg, ListedInst};
use super::{FrameSlot, Location, MachInst, Operand, Role};

impl MachInst {
    /// Gives a copy of the template its registers. Returns the slot that its memory operand is relative to.
    #[inline(always)]
    pub fn place_operands(&self, inst: &mut ListedInst, operands: &[Operand]) -> Option<FrameSlot> {
        let mut slot = self.frame;
        for operand in operands {
            match (operand.role, operand.location) {
                (Role::Implicit, _) => {}
                (Role::Arg(position, _), Location::Frame(home)) => {
                    inst.args[usize::from(position)] = Arg::Mem;
                    slot = Some(home);
                }
                (Role::Arg(position, width), _) => {
                    inst.args[usize::from(position)] = Arg::Reg(operand.register().part(width))
                }
                (Role::Base, _) => inst.mem.base = operand.register().register(),
                (Role::Index, _) => inst.mem.index = operand.register().register(),
            }
        }
        slot
    }
}
