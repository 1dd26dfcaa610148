//! Where paths meet, they vote by frequency on what stays in a register.

use super::Chooser;
use crate::regalloc::spill::cycles::is_back_edge;
use crate::regalloc::spill::held::{Held, find};
use crate::regalloc::spill::survey::{NEVER, Recipe};
use crate::x86::{BlockId, Class, VReg};

/// The share of the votes that keeps a value in a register, or that finds it stored already. It is high,
/// because each value that is passed makes a web larger, and Ion sends a web that does not fit to memory.
const CONSENSUS: f32 = 0.8;
/// For the same reason, a value that is not used this soon is only passed into a loop.
const A_WHILE: f32 = 15.0;
/// What code on an edge costs by taking space, in runs of the function.
const EDGE_SIZE: f32 = 0.03;

/// The votes on one value at the entry of a block.
#[derive(Clone, Copy)]
pub struct Ballot {
    held: Held,
    in_favour: f32,
    unstored: f32,
    /// How many predecessors hold it under the name in `held`.
    agreeing: usize,
}

impl Chooser<'_, '_> {
    #[inline]
    fn ballot_on(&self, value: VReg) -> Option<&Ballot> {
        self.ballots.get(self.ballot_of[value] as usize).filter(|ballot| ballot.held.value == value)
    }

    #[inline]
    fn ballot(&mut self, held: Held) -> &mut Ballot {
        if self.ballot_on(held.value).is_none() {
            self.ballot_of[held.value] = self.ballots.len() as u32;
            self.ballots.push(Ballot { held, in_favour: 0.0, unstored: 0.0, agreeing: 0 });
        }
        &mut self.ballots[self.ballot_of[held.value] as usize]
    }

    /// `at` is its place in the lists.
    fn param(&self, at: usize) -> Held {
        Held { is_passed: true, ..Held::new(self.m.vreg_lists[at], self.distances.of_param(at)) }
    }

    pub(super) fn merge(&mut self, block: BlockId) {
        let (m, predecessors) = (self.m, self.cycles.predecessors.of(block));
        let (mut total, mut is_unexplored_loop) = (0.0, false);
        let is_loop = self.cycles.is_header(block);
        let horizon = if is_loop { NEVER } else { A_WHILE };
        self.ballots.clear();
        for &from in predecessors {
            let is_back = is_back_edge(m, from, block);
            if is_back && !self.knows_back_edges {
                is_unexplored_loop = true;
                continue;
            }
            let (exit, frequency) = (self.plan.blocks[from].exit, m.blocks[from].frequency + EDGE_SIZE);
            total += frequency;
            for held in exit {
                let known = self.ballot_on(held.value).filter(|ballot| !ballot.held.is_passed);
                let next_use = known.map_or_else(|| self.distances.on_entry(block, held.value), |it| it.held.next_use);
                self.has_evicted |= (horizon..NEVER).contains(&next_use);
                if next_use < horizon {
                    let ballot = self.ballot(Held { next_use, is_passed: false, ..*held });
                    ballot.in_favour += frequency;
                    ballot.unstored += if held.is_stored { 0.0 } else { frequency };
                    ballot.agreeing += usize::from(!is_back && held.name == ballot.held.name);
                }
            }
            for (&arg, param) in m.vreg_lists[m.blocks[from].args].iter().zip(m.blocks[block].params.indices()) {
                let is_at_hand =
                    || find(exit, arg).is_some() || matches!(self.survey.origins[arg].recipe, Recipe::Constant(_));
                if self.distances.of_param(param) < horizon && is_at_hand() {
                    self.ballot(self.param(param)).in_favour += frequency;
                }
            }
        }
        if is_unexplored_loop {
            self.favour_what_loop_uses(block, total);
        }

        self.ballots.retain(|ballot| ballot.in_favour >= CONSENSUS * total);
        if self.ballots.len() > self.capacities[Class::Int as usize] {
            self.ballots.sort_unstable_by_key(|ballot| (ballot.held.next_use.to_bits(), ballot.held.value));
        }
        for index in 0..self.ballots.len() {
            let Ballot { mut held, unstored, agreeing, .. } = self.ballots[index];
            let class = held.value.class();
            if self.held.count(class as usize) < self.capacities[class as usize] {
                if !held.is_passed {
                    held.is_stored = unstored < CONSENSUS * total;
                    if agreeing < predecessors.len() {
                        // A reload is cheaper than a web.
                        if held.is_stored && !is_loop {
                            continue;
                        }
                        (held.name, held.is_passed) = (self.new_name(class), true);
                    }
                }
                self.held.add(Held { is_untouched: true, ..held });
            }
        }
    }

    fn favour_what_loop_uses(&mut self, header: BlockId, votes: f32) {
        for (value, next_use) in self.distances.used_in_loop(header) {
            self.ballot(Held::new(value, next_use)).in_favour = votes;
        }
        for param in self.m.blocks[header].params.indices() {
            self.ballot(self.param(param)).in_favour = votes;
        }
    }
}
