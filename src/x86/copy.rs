//! Recognising the instructions that only carry a value from one place to another.

use super::listing::{Arg, Word};
use super::{Class, Code, Form, InstId, Location, MachFunction, Role};

impl MachFunction {
    /// The destination and the source of an allocated move, spill or reload.
    pub fn copy(&self, id: InstId) -> Option<(Location, Location)> {
        let (inst, operands) = (&self.insts[id], self.operands_of(id));
        if let (Form::Move, [to, from]) = (inst.form, operands) {
            return Some((to.location, from.location));
        }
        let (code, args) = (inst.template.code, inst.template.args);
        let is_spill_code = |class| <[Code; 2]>::from(self.spill_codes(class)).contains(&code);
        // A float is loaded from the caller's stack at its own width.
        let loads_argument =
            matches!(
                code,
                Code::Movss_xmm_xmmm32 | Code::Movsd_xmm_xmmm64 | Code::VEX_Vmovss_xmm_m32 | Code::VEX_Vmovsd_xmm_m64
            ) && inst.frame.is_some_and(|slot| matches!(self.frame[slot], super::FrameObject::Incoming(_)));
        let is_copy = is_spill_code(Class::Int) || is_spill_code(Class::Xmm) || code == Code::Movaps_xmm_xmmm128;
        let is_whole_slot = inst.template.mem.displacement == Word::default()
            && operands.iter().all(|operand| matches!(operand.role, Role::Arg(..)));
        let location = |position: u8| match args[usize::from(position)] {
            Arg::Mem => inst.frame.filter(|_| is_whole_slot).map(Location::Frame),
            _ => operands.iter().find(|it| matches!(it.role, Role::Arg(at, _) if at == position)).map(|it| it.location),
        };
        location(0).zip(location(1)).filter(|_| is_copy || loads_argument)
    }
}
