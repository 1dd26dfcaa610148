//! Gives a frame slot to each value that waits in memory, and decides when it is stored there.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;

use super::distance::Distances;
use super::held::{Held, find};
use super::plan::{SpillPlan, Step};
use super::slots;
use super::survey::{NEVER, Recipe, SpillSurvey};
use crate::ir::Table;
use crate::x86::{BlockId, FrameSlot, MachFunction, VReg};

/// What a store costs by taking space, in runs of the function.
const STORE_SIZE: f32 = 0.05;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stored {
    /// It has no home, or is there from the start.
    Never,
    AtDefinition,
    /// Wherever it gives up its register, which happens less often than it is defined.
    WhenEvicted,
    /// A parameter, which each edge stores unless it is there already.
    OnEdges,
}

#[derive(Clone, Copy)]
pub struct Home {
    pub slot: Option<FrameSlot>,
    pub stored: Stored,
}

pub struct Homes<'a> {
    pub of: Table<'a, VReg, Home>,
    /// The stores that each jump needs before it, as a range of `edge_stores`.
    edge_ranges: Table<'a, BlockId, (u32, u32)>,
    edge_stores: BumpVec<'a, Held>,
}

impl<'a> Homes<'a> {
    pub fn new(
        m: &mut MachFunction,
        survey: &SpillSurvey,
        distances: &Distances,
        plan: &SpillPlan,
        arena: &'a Bump,
    ) -> Self {
        let mut homes = Self {
            of: Table::new(arena, m.vreg_count as usize, Home { slot: None, stored: Stored::Never }),
            edge_ranges: Table::new(arena, m.blocks.len(), (0, 0)),
            edge_stores: BumpVec::new_in(arena),
        };
        let spilled = homes.time_stores(m, survey, distances, plan, arena);
        if spilled.is_empty() {
            return homes;
        }
        let slots = slots::assign(m, survey, distances, &spilled, arena);
        spilled.iter().zip(slots).for_each(|(&value, &slot)| homes.of[value].slot = Some(slot));
        for (from, to) in m.jumps() {
            for (arg, param) in m.passed(from, to) {
                if homes.of[param].stored == Stored::AtDefinition
                    && homes.is_in_place(arg, param, plan.blocks[from].exit)
                {
                    homes.of[param].stored = Stored::OnEdges;
                }
            }
        }
        homes
    }

    pub fn stores_before_jump(&self, block: BlockId) -> &[Held] {
        &self.edge_stores[self.edge_ranges[block].0 as usize..self.edge_ranges[block].1 as usize]
    }

    /// Whether the parameter's home already holds the argument, at the end of a block.
    pub fn is_in_place(&self, arg: VReg, param: VReg, exit: &[Held]) -> bool {
        let Home { slot, stored } = self.of[arg];
        slot == self.of[param].slot
            && (stored != Stored::WhenEvicted || find(exit, arg).is_none_or(|held| held.is_stored))
    }

    /// Returns the values that need a home.
    fn time_stores(
        &mut self,
        m: &MachFunction,
        survey: &SpillSurvey,
        distances: &Distances,
        plan: &SpillPlan,
        arena: &'a Bump,
    ) -> BumpVec<'a, VReg> {
        let mut costs = Table::new(arena, m.vreg_count as usize, 0.0);
        let mut spilled = BumpVec::new_in(arena);
        let mut charge = |value: VReg, cost: f32| {
            if costs[value] == 0.0 {
                spilled.push(value);
            }
            costs[value] += cost + STORE_SIZE;
        };
        for &block in &m.order {
            for &param in
                m.vreg_lists[m.blocks[block].params].iter().filter(|&&it| find(plan.blocks[block].entry, it).is_none())
            {
                self.of[param].stored = Stored::OnEdges;
                charge(param, 0.0);
            }
            for step in plan.steps_of(block) {
                if let Step::Store { value, .. } = *step {
                    charge(value, m.blocks[block].frequency);
                }
            }
        }
        for (from, to) in m.jumps() {
            let start = self.edge_stores.len() as u32;
            for held in plan.blocks[from].exit.iter().filter(|held| !held.is_stored) {
                let is_expected = find(plan.blocks[to].entry, held.value).is_none_or(|entry| entry.is_stored);
                if is_expected && distances.on_entry(to, held.value) != NEVER {
                    self.edge_stores.push(*held);
                    charge(held.value, m.blocks[from].frequency);
                }
            }
            self.edge_ranges[from] = (start, self.edge_stores.len() as u32);
        }

        spilled.retain(|&value| !matches!(survey.origins[value].recipe, Recipe::Incoming(..)));
        for &value in &spilled {
            let origin = survey.origins[value];
            let is_cheaper_at_once =
                !origin.ends_block && m.blocks[origin.block].frequency + STORE_SIZE <= costs[value];
            if self.of[value].stored == Stored::Never {
                self.of[value].stored = if is_cheaper_at_once { Stored::AtDefinition } else { Stored::WhenEvicted };
            }
        }
        spilled
    }
}
