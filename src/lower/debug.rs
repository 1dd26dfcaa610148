//! Notes where lowering put values and stack slots, for [`crate::debug`].

use super::Lowerer;
use crate::ir::Function;
use crate::x86::debug::{Lowered, ValueHome};
use crate::x86::{Code, Form};

impl Lowerer<'_> {
    pub(super) fn note_homes(&mut self) {
        let (f, mut lowered) = (self.f, std::mem::take(&mut self.out.lowered));
        lowered.has_variables = true;
        lowered.follows_values = f.debug.follows_values;
        lowered.slots.clear();
        lowered.homes.clear();
        f.slots.keys().rev().for_each(|slot| lowered.slots[slot] = self.slots[slot]);
        if lowered.follows_values {
            self.note_values(&mut lowered);
        }
        self.out.lowered = lowered;
    }

    fn note_values(&self, lowered: &mut Lowered) {
        let (f, m) = (self.f, &*self.out);
        let params = f.params(Function::ENTRY).iter();
        lowered.arguments = params.filter_map(|&param| self.values[param].incoming.expand()).collect();
        lowered.arguments.sort_unstable();
        // An argument whose slot has become a variable's may be overwritten through a pointer.
        let mut adopted: Vec<_> = lowered.slots.values().flatten().filter(|&&slot| lowered.is_argument(slot)).collect();
        adopted.sort_unstable();
        for value in f.insts.keys().rev() {
            let info = &self.values[self.origin(value)];
            lowered.homes[value] = match (info.incoming.expand(), info.vreg) {
                (Some(slot), _) if info.byval => ValueHome::Address(slot),
                (Some(slot), vreg) if adopted.binary_search(&&slot).is_err() => ValueHome::Argument(slot, vreg),
                (_, vreg) => vreg.map_or(ValueHome::None, ValueHome::Virtual),
            };
        }
        let passed = m.jumps().flat_map(|(from, to)| m.passed(from, to).map(move |(arg, param)| (from, arg, param)));
        lowered.passed = passed.collect();
        let immediates = m.insts.iter().filter_map(|(id, inst)| {
            let is_number = inst.template.code == Code::Mov_r32_imm32 && inst.template.imm.is_number();
            (is_number || inst.form == Form::Zero).then(|| (m.operands_of(id)[0].vreg, inst.template.imm.number))
        });
        lowered.immediates = immediates.collect();
        lowered.frame_slots = m.frame.len();
    }
}
