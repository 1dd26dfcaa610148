//! How far away each value's next use is, in instructions.
//!
//! Where paths part, nearness is averaged by their probability, so a use on a rare path counts for
//! little. Leaving a loop adds [`AFTER_LOOP`], so that whatever the loop uses comes first.

use std::hint::select_unpredictable;

use bumpalo::Bump;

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
    /// For each operand, from the start of its block to the value's next use. That may be a later
    /// operand of the same instruction.
    pub after: &'a mut [f32],
    /// Parallel to [`Liveness::live_in`].
    pub of_live_in: &'a mut [f32],
    pub of_param: Table<'a, VReg, f32>,
}

/// What the backward walk knows of a value. Between blocks it knows nothing.
#[derive(Clone, Copy)]
struct NextUse {
    /// How far it is from the end of the block, if it is in the block.
    before_end: f32,
    /// Summed over the successors.
    nearness: f32,
}

impl NextUse {
    const NONE: Self = Self { before_end: -NEVER, nearness: 0.0 };

    /// From the end of the block.
    #[inline]
    fn distance(self) -> f32 {
        nearer(-self.before_end, (1.0 / self.nearness - SOFTNESS).abs())
    }
}

/// `min`, for numbers that are never NaN.
#[inline]
fn nearer(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

impl<'a> Distances<'a> {
    pub fn new(m: &MachFunction, live: &'a Liveness<'a>, arena: &'a Bump) -> Self {
        let mut distances = Self {
            live,
            after: arena.alloc_slice_fill_copy(m.operands.mark(), NEVER),
            of_live_in: arena.alloc_slice_fill_copy(live.live_in.items.len(), FAR),
            of_param: Table::new(arena, m.vreg_count as usize, FAR),
        };
        let mut next = Table::new(arena, m.vreg_count as usize, NextUse::NONE);
        for &(blocks, is_loop) in live.regions.iter().rev() {
            // The second round carries distances over back edges.
            for _ in 0..1 + usize::from(is_loop) {
                blocks.iter().rev().for_each(|&block| distances.measure(m, block, &mut next));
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

    fn measure(&mut self, m: &MachFunction, id: BlockId, next: &mut Table<VReg, NextUse>) {
        let (block, live) = (&m.blocks[id], self.live);
        let (successors, is_transparent) = (m.successors(id), live.is_transparent[id]);
        let total: f32 = successors.iter().map(|&successor| m.blocks[successor].frequency).sum();
        for &successor in successors {
            let probability = (m.blocks[successor].frequency / total).max(1e-6);
            let detour = if m.blocks[successor].loop_depth < block.loop_depth { AFTER_LOOP } else { 0.0 };
            let mut leave =
                |value, distance: f32| next[value].nearness += probability / (distance + (detour + SOFTNESS));
            if !is_transparent {
                let distances = &self.of_live_in[live.live_in.range(successor)];
                live.live_in.of(successor).iter().zip(distances).for_each(|(&value, &distance)| leave(value, distance));
            }
            for (&arg, &param) in m.vreg_lists[block.args].iter().zip(&m.vreg_lists[m.blocks[successor].params]) {
                leave(arg, self.of_param[param]);
            }
        }

        if live.is_coarse {
            // No list of what is alive will clear these, so each block starts them afresh.
            for operand in m.body(id).iter().flat_map(|&inst| m.operands_of(inst)) {
                if live.origins[operand.vreg].leaves_block {
                    next[operand.vreg] = NextUse { nearness: 1.0 / FAR, ..NextUse::NONE };
                }
            }
        }

        let (length, mut before_end) = (live.lengths[id], 0.0);
        for &inst in m.body(id).iter().rev() {
            let inst = &m.insts[inst];
            before_end += self::length(inst);
            for (operand, after) in m.operands[inst.operands].iter().zip(&mut self.after[inst.operands.indices()]).rev()
            {
                let next = &mut next[operand.vreg];
                *after = length + next.distance();
                *next =
                    NextUse { before_end: select_unpredictable(operand.is_def(), -NEVER, before_end), nearness: 0.0 };
            }
        }
        let mut take = |value| nearer(length + std::mem::replace(&mut next[value], NextUse::NONE).distance(), FAR);
        m.vreg_lists[block.params].iter().for_each(|&param| self.of_param[param] = take(param));
        if !is_transparent {
            let distances = &mut self.of_live_in[live.live_in.range(id)];
            live.live_in.of(id).iter().zip(distances).for_each(|(&value, distance)| *distance = take(value));
        }
    }
}
