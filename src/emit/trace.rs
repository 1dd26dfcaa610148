//! Notes where each instruction and frame slot ends up, for [`crate::debug`].

use super::Emitter;
use crate::x86::debug::{Emitted, SlotAddress};
use crate::x86::{BlockId, InstId, Register};

impl Emitter<'_> {
    /// Comes before an instruction is emitted.
    #[inline(always)]
    pub(super) fn trace(&mut self, block: BlockId, inst: InstId) {
        if self.m.lowered.follows_values {
            let (item, is_shared) = (self.out.items.len() as u32, self.layout.is_shared(block));
            self.out.trace.emitted.push(Emitted { item, block, inst, is_shared });
        }
    }

    /// Comes after the last block.
    pub(super) fn finish_trace(&mut self) {
        let (frame, rules, trace) = (&self.frame, self.m.rules, &mut self.out.trace);
        trace.end = self.out.items.len() as u32;
        // Some items have been taken out again.
        let mut next = trace.end;
        for emitted in trace.emitted.iter_mut().rev() {
            next = next.min(emitted.item);
            emitted.item = next;
        }
        trace.slots.clear();
        for slot in self.m.frame.keys().rev() {
            trace.slots[slot] =
                frame.offset(self.m, slot).map(|offset| match (frame.address(slot, 0), rules.realign) {
                    ((Register::ESP, offset), Some(align)) => {
                        SlotAddress::Aligned { size: frame.size, align: align.bytes(), offset }
                    }
                    _ => SlotAddress::Frame(offset),
                });
        }
    }
}
