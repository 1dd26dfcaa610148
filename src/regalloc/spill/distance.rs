//! How far away each value's next use is, in instructions. A dead value's is [`NEVER`].
//!
//! Where paths part, nearness is averaged by their probability, so a use on a rare path counts for
//! little. Leaving a loop adds [`AFTER_LOOP`], so that whatever the loop uses comes first.

use std::array;

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;

use super::columns::{Columns, PIECE};
use super::cycles::Cycles;
use super::survey::{NEVER, SpillSurvey};
use crate::x86::{BlockId, MachFunction, VReg};

const AFTER_LOOP: f32 = 2000.0;
const FAR: f32 = 1e7;
/// Added before averaging, or an immediate use on a rare path would outweigh everything.
const SOFTNESS: f32 = 8.0;
/// A nest of loops may take a round for each level. One that takes more than this is given up.
const ROUNDS: usize = 24;

type DistanceGroup = [f32; PIECE];

pub struct Distances<'a> {
    /// For each operand, from the start of its block to the value's next use. That may be a later operand
    /// of the same instruction. The same for parameters follows, by their place in the lists.
    pub after: &'a mut [f32],
    first_param: usize,
    table: DistanceTable<'a>,
}

/// The distances at the start of each block.
struct DistanceTable<'a> {
    columns: Columns<'a>,
    pieces: &'a mut [DistanceGroup],
}

/// `min`, for numbers that are never NaN.
#[inline]
fn nearer(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

impl<'a> Distances<'a> {
    pub fn new(
        m: &MachFunction,
        cycles: &Cycles,
        survey: &SpillSurvey,
        after: &'a mut [f32],
        arena: &'a Bump,
    ) -> Result<Self, &'static str> {
        let columns = Columns::new(m, cycles, survey, arena).ok_or("too many live values")?;
        let table = DistanceTable::new(m, cycles, survey, columns, after, arena).ok_or("loops nest too deeply")?;
        Ok(Self { after, first_param: m.operands.mark(), table })
    }

    /// For a value that is alive at the end of a predecessor, or may be alive here by its origin.
    #[inline]
    pub fn on_entry(&self, block: BlockId, value: VReg) -> f32 {
        self.table.row(block).get(self.table.columns.of[value] as usize).copied().unwrap_or(NEVER)
    }

    /// The values that a header is entered with, and soon uses.
    pub fn used_in_loop(&self, header: BlockId) -> impl Iterator<Item = (VReg, f32)> {
        let cells = self.table.columns.owners_at(header).iter().copied().zip(self.table.row(header).iter().copied());
        cells.filter(|&(_, distance)| distance < AFTER_LOOP)
    }

    /// For the parameter at this place in [`MachFunction::vreg_lists`]. One that is never used is passed all the same.
    #[inline]
    pub fn of_param(&self, at: usize) -> f32 {
        nearer(self.after[self.first_param + at], FAR)
    }
}

impl<'a> DistanceTable<'a> {
    fn new(
        m: &MachFunction,
        cycles: &Cycles,
        survey: &SpillSurvey,
        columns: Columns<'a>,
        after: &mut [f32],
        arena: &'a Bump,
    ) -> Option<Self> {
        let mut table = Self { pieces: arena.alloc_slice_fill_copy(columns.pieces, [NEVER; PIECE]), columns };
        let mut exit = BumpVec::new_in(arena);
        for &blocks in BumpVec::from_iter_in(cycles.regions(m), arena).iter().rev() {
            // Each further round carries distances over back edges, until no header learns of a new value.
            let mut known = if cycles.is_header(blocks[0]) { usize::MAX } else { 0 };
            (0..ROUNDS).find(|_| {
                let mut alive = 0;
                for &block in blocks.iter().rev() {
                    table.measure(m, survey, block, after, &mut exit);
                    if cycles.is_header(block) {
                        alive += table.row(block).iter().filter(|&&distance| distance != NEVER).count();
                    }
                }
                std::mem::replace(&mut known, alive) == alive
            })?;
        }
        Some(table)
    }

    #[inline]
    fn row(&self, block: BlockId) -> &[f32] {
        self.pieces[self.columns.pieces_of(block)].as_flattened()
    }

    #[inline]
    fn measure(
        &mut self,
        m: &MachFunction,
        survey: &SpillSurvey,
        id: BlockId,
        after: &mut [f32],
        exit: &mut BumpVec<DistanceGroup>,
    ) {
        let (length, mentions, own) =
            (survey.blocks[id].length, self.columns.mentions_in(id), self.columns.pieces_of(id));
        if self.columns.rows[id].is_borrowed {
            return mentions.iter().for_each(|mention| after[mention.last as usize] = length);
        }
        if exit.len() < own.len() {
            exit.resize(own.len(), [0.0; PIECE]);
        }
        let exit = &mut exit[..own.len()];
        self.leave(m, id, length, after, exit);
        let row = &mut self.pieces[own];
        row.copy_from_slice(exit);
        let row = row.as_flattened_mut();
        for mention in mentions {
            let cell = &mut row[self.columns.of[mention.value] as usize];
            after[mention.last as usize] = std::mem::replace(cell, mention.first_use);
        }
    }

    /// Fills `exit` with the distances from the start of a block, as if it used nothing itself.
    #[inline]
    fn leave(&self, m: &MachFunction, id: BlockId, length: f32, after: &[f32], exit: &mut [DistanceGroup]) {
        let (block, successors) = (&m.blocks[id], m.successors(id));
        let detour = |to: BlockId| if m.blocks[to].loop_depth < block.loop_depth { AFTER_LOOP } else { 0.0 };
        if let [to] = *successors {
            let (there, way) = (&self.pieces[self.columns.pieces_of(to)], length + detour(to));
            for (index, piece) in exit.iter_mut().enumerate() {
                *piece = there.get(index).unwrap_or(&[NEVER; PIECE]).map(|distance| distance + way);
            }
            for (&arg, at) in m.vreg_lists[block.args].iter().zip(m.blocks[to].params.indices()) {
                let cell = &mut exit.as_flattened_mut()[self.columns.of[arg] as usize];
                *cell = nearer(*cell, way + nearer(after[m.operands.mark() + at], FAR));
            }
            return;
        }
        exit.fill([0.0; PIECE]);
        let total: f32 = successors.iter().map(|&to| m.blocks[to].frequency).sum();
        for &to in successors {
            let (probability, way) = ((m.blocks[to].frequency / total).max(1e-6), detour(to) + SOFTNESS);
            for (nearness, there) in exit.iter_mut().zip(&self.pieces[self.columns.pieces_of(to)]) {
                *nearness = array::from_fn(|lane| nearness[lane] + probability / (there[lane] + way));
            }
        }
        let distance = |nearness: f32| {
            length + nearer((1.0 / nearness - SOFTNESS).abs(), if nearness > 0.0 { FAR } else { NEVER })
        };
        exit.iter_mut().for_each(|piece| *piece = piece.map(distance));
    }
}
