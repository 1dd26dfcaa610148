//! Gives a frame slot to each value that waits in memory, and decides when it is stored there.
//!
//! A parameter shares its slot with its arguments where their lives do not overlap, which makes passing
//! them free. What is left shares slots too, to keep the frame small.

use std::collections::BTreeMap;

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;
use cranelift_entity::{EntityRef, entity_impl};

use super::distance::Distances;
use super::held::{Held, find};
use super::plan::{Plan, Step};
use super::survey::{NEVER, Recipe, Survey};
use crate::ir::{Sets, Table};
use crate::x86::{BlockId, Exit, FrameSlot, MachFunction, VReg};

/// What a store costs by taking space, in runs of the function.
const STORE_SIZE: f32 = 0.05;
/// How many slots are tried before a new one is made.
const TRIES: usize = 24;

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

/// The blocks that end in a jump, each with its target.
fn jumps(m: &MachFunction) -> impl Iterator<Item = (BlockId, BlockId)> {
    m.order.iter().filter(|&&block| m.blocks[block].exit == Exit::Jump).map(|&block| (block, m.successors(block)[0]))
}

/// Each argument of a jump, with its parameter.
pub fn passed(m: &MachFunction, from: BlockId, to: BlockId) -> impl Iterator<Item = (VReg, VReg)> {
    m.vreg_lists[m.blocks[from].args].iter().copied().zip(m.vreg_lists[m.blocks[to].params].iter().copied())
}

impl<'a> Homes<'a> {
    pub fn new(m: &mut MachFunction, survey: &Survey, distances: &Distances, plan: &Plan, arena: &'a Bump) -> Self {
        let mut homes = Self {
            of: Table::new(arena, m.vreg_count as usize, Home { slot: None, stored: Stored::Never }),
            edge_ranges: Table::new(arena, m.blocks.len(), (0, 0)),
            edge_stores: BumpVec::new_in(arena),
        };
        let spilled = homes.time_stores(m, survey, distances, plan, arena);
        if spilled.is_empty() {
            return homes;
        }
        let mut groups = Groups::new(m, &spilled, arena);
        if !distances.is_coarse() && !m.returns_twice {
            groups.measure_lives(m, survey, distances);
            groups.join_params(m, arena);
            groups.pack(&spilled);
        }
        for &value in &spilled {
            let leader = spilled[groups.leader(groups.index[value])];
            homes.of[value].slot = Some(*homes.of[leader].slot.get_or_insert_with(|| m.new_spill_slot(value.class())));
        }
        for (from, to) in jumps(m) {
            for (arg, param) in passed(m, from, to) {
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
        survey: &Survey,
        distances: &Distances,
        plan: &Plan,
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
        for (from, to) in jumps(m) {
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

#[derive(Clone, Copy, PartialEq, Eq)]
struct Member(u32);
entity_impl!(Member);

/// Sets of values that share a slot, by their index among the spilled ones.
struct Groups<'a> {
    index: Table<'a, VReg, usize>,
    sets: Sets<'a, Member>,
    /// For each set's leader, where its members are alive: the start of each stretch, and its end.
    lives: Vec<BTreeMap<u32, u32>>,
}

const NOT_SPILLED: usize = usize::MAX;

impl<'a> Groups<'a> {
    fn new(m: &MachFunction, spilled: &[VReg], arena: &'a Bump) -> Self {
        let mut index = Table::new(arena, m.vreg_count as usize, NOT_SPILLED);
        spilled.iter().enumerate().for_each(|(at, &value)| index[value] = at);
        Self { index, sets: Sets::new(arena, spilled.len()), lives: vec![BTreeMap::new(); spilled.len()] }
    }

    fn leader(&mut self, member: usize) -> usize {
        self.sets.leader(Member::new(member)).index()
    }

    /// A life starts just after its defining instruction, and ends with its last reader.
    fn measure_lives(&mut self, m: &MachFunction, survey: &Survey, distances: &Distances) {
        let mut latest = vec![0..0; self.lives.len()];
        let mut travelling: Vec<(VReg, usize, u32)> = Vec::new();
        let Self { index, lives, .. } = self;
        for &id in &m.order {
            let code = m.blocks[id].code.clone();
            let mut extend = |latest: &mut std::ops::Range<u32>, member: usize, from: u32| {
                if latest.end != from {
                    lives[member].extend((latest.end > 0).then_some((latest.start, latest.end)));
                    latest.start = from;
                }
                latest.end = 2 * code.end;
            };
            travelling.retain(|&(value, member, end)| {
                if end > code.start && distances.on_entry(id, value) != NEVER {
                    extend(&mut latest[member], member, 2 * code.start);
                }
                end > code.end
            });
            let mut is_named = false;
            for mention in survey.mentions_in(id).iter().filter(|it| index[it.value] != NOT_SPILLED) {
                is_named = true;
                if mention.first_use == NEVER && survey.origins[mention.value].leaves_block {
                    travelling.push((mention.value, index[mention.value], survey.origins[mention.value].end));
                }
            }
            for &param in m.vreg_lists[m.blocks[id].params].iter().filter(|&&it| index[it] != NOT_SPILLED) {
                extend(&mut latest[index[param]], index[param], 2 * code.start);
            }
            for position in code.clone().filter(|_| is_named) {
                for at in m.insts[m.code[position as usize]].operands.indices() {
                    let member = index[m.operands[at].vreg];
                    match latest.get_mut(member) {
                        Some(latest) if m.operands[at].is_def() => extend(latest, member, 2 * position + 1),
                        Some(latest) if distances.after[at] == NEVER => latest.end = 2 * position + 1,
                        _ => {}
                    }
                }
            }
        }
        lives.iter_mut().zip(latest).for_each(|(life, last)| _ = life.insert(last.start, last.end));
    }

    /// Joins two sets, unless their lives overlap.
    fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.leader(a), self.leader(b));
        let (small, large) = if self.lives[a].len() < self.lives[b].len() { (a, b) } else { (b, a) };
        let overlaps = |(&start, &end): (&u32, &u32)| {
            self.lives[large].range(..end).next_back().is_some_and(|(_, &other)| other > start)
        };
        if a == b || self.lives[small].iter().any(overlaps) {
            return a == b;
        }
        let life = std::mem::take(&mut self.lives[small]);
        self.lives[large].extend(life);
        self.sets.join(Member::new(small), Member::new(large));
        true
    }

    fn join_params(&mut self, m: &MachFunction, arena: &Bump) {
        let mut copies = BumpVec::new_in(arena);
        for (from, to) in jumps(m) {
            let members = passed(m, from, to).map(|(arg, param)| (self.index[arg], self.index[param]));
            let spilled = members.filter(|&(arg, param)| arg != NOT_SPILLED && param != NOT_SPILLED);
            copies.extend(spilled.map(|(arg, param)| (!m.blocks[from].frequency.to_bits(), arg, param)));
        }
        copies.sort_unstable();
        copies.iter().for_each(|&(_, arg, param)| _ = self.join(arg, param));
    }

    fn pack(&mut self, spilled: &[VReg]) {
        let mut slots = [Vec::new(), Vec::new()];
        let leaders: Vec<usize> = (0..spilled.len()).filter(|&member| self.leader(member) == member).collect();
        for leader in leaders {
            let slots = &mut slots[spilled[leader].class() as usize];
            if !slots.iter().rev().take(TRIES).any(|&slot| self.join(slot, leader)) {
                slots.push(leader);
            }
        }
    }
}
