//! How far away each value's next use is, in instructions.
//!
//! Where paths part, nearness is averaged by their probability, so a use on a rare path counts for
//! little. Leaving a loop adds [`AFTER_LOOP`], so that whatever the loop uses comes first.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;

use super::liveness::Liveness;
use crate::ir::Table;
use crate::x86::{BlockId, MachFunction, MachInst, VReg};

pub const NEVER: f32 = f32::INFINITY;
pub const AFTER_LOOP: f32 = 2000.0;
const FAR: f32 = 1e7;
/// Added before averaging, or an immediate use on a rare path would outweigh everything.
const SOFTNESS: f32 = 8.0;
const CALL_LENGTH: f32 = 20.0;

pub fn length(inst: &MachInst) -> f32 {
    if inst.clobbers.is_empty() { 1.0 } else { CALL_LENGTH }
}

pub struct Distances<'a> {
    live: &'a Liveness<'a>,
    /// For each operand, from the start of its block to the value's next use after this instruction.
    pub after: &'a mut [f32],
    /// Parallel to [`Liveness::live_in`].
    pub of_live_in: &'a mut [f32],
    pub of_param: Table<'a, VReg, f32>,
}

impl<'a> Distances<'a> {
    pub fn new(m: &MachFunction, live: &'a Liveness<'a>, arena: &'a Bump) -> Self {
        let mut distances = Self {
            live,
            after: arena.alloc_slice_fill_copy(m.operands.mark(), NEVER),
            of_live_in: arena.alloc_slice_fill_copy(live.live_in.items.len(), FAR),
            of_param: Table::new(arena, m.vreg_count as usize, FAR),
        };
        let mut walk = Walk {
            next: Table::new(arena, m.vreg_count as usize, (0, 0.0)),
            stamp: 0,
            leaving: BumpVec::new_in(arena),
        };
        for &(blocks, is_loop) in live.regions.iter().rev() {
            // The second round carries distances over back edges.
            for _ in 0..1 + usize::from(is_loop) {
                blocks.iter().rev().for_each(|&block| distances.measure(m, block, &mut walk));
            }
        }
        distances
    }

    /// For a value that is no parameter of the block.
    #[inline]
    pub fn on_entry(&self, block: BlockId, vreg: VReg) -> f32 {
        if self.live.is_coarse {
            return if self.live.origins[vreg].leaves_block { FAR } else { NEVER };
        }
        let found = self.live.live_in.of(block).binary_search(&vreg);
        found.map_or(NEVER, |index| self.of_live_in[self.live.live_in.range(block).start + index])
    }

    fn measure(&mut self, m: &MachFunction, id: BlockId, walk: &mut Walk) {
        let (block, live) = (&m.blocks[id], self.live);
        walk.stamp += 1;
        let successors = m.successors(id);
        let total: f32 = successors.iter().map(|&successor| m.blocks[successor].frequency).sum();
        for &successor in successors {
            let probability = (m.blocks[successor].frequency / total).max(1e-6);
            let detour = if m.blocks[successor].loop_depth < block.loop_depth { AFTER_LOOP } else { 0.0 };
            let nearness = |distance: f32| probability / (distance + detour + SOFTNESS);
            for at in live.live_in.range(successor) {
                walk.leave(live.live_in.items[at], nearness(self.of_live_in[at]));
            }
            for (&arg, &param) in m.vreg_lists[block.args].iter().zip(&m.vreg_lists[m.blocks[successor].params]) {
                walk.leave(arg, nearness(self.of_param[param]));
            }
        }
        let mut position: f32 = m.body(id).iter().map(|&inst| length(&m.insts[inst])).sum();
        for vreg in walk.leaving.drain(..) {
            walk.next[vreg].1 = (position + (1.0 / walk.next[vreg].1 - SOFTNESS).max(0.0)).min(FAR);
        }

        let next = |walk: &Walk, vreg: VReg| match walk.next[vreg] {
            (stamp, distance) if stamp == walk.stamp => distance,
            _ if live.is_coarse && live.origins[vreg].leaves_block => FAR,
            _ => NEVER,
        };
        for &inst in m.body(id).iter().rev() {
            let inst = &m.insts[inst];
            position -= length(inst);
            inst.operands.indices().for_each(|at| self.after[at] = next(walk, m.operands[at].vreg));
            m.operands[inst.operands].iter().for_each(|operand| walk.next[operand.vreg] = (walk.stamp, position));
        }
        live.live_in.range(id).for_each(|at| self.of_live_in[at] = next(walk, live.live_in.items[at]));
        m.vreg_lists[block.params].iter().for_each(|&param| self.of_param[param] = next(walk, param).min(FAR));
    }
}

struct Walk<'a> {
    /// Each value's next use, if stamped for the current block.
    next: Table<'a, VReg, (u32, f32)>,
    stamp: u32,
    /// The values that are alive at the block's end. Until they are drained, `next` sums their nearness.
    leaving: BumpVec<'a, VReg>,
}

impl Walk<'_> {
    #[inline]
    fn leave(&mut self, vreg: VReg, nearness: f32) {
        if self.next[vreg].0 != self.stamp {
            self.next[vreg] = (self.stamp, 0.0);
            self.leaving.push(vreg);
        }
        self.next[vreg].1 += nearness;
    }
}
