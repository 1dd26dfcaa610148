//! The forward walk that chooses which values are in registers at each point.
//!
//! Where paths meet, they vote by frequency. A loop's back edges cannot vote the first time round, so a
//! loop that gives up a value is walked twice: then it starts with what it held when it came round.

mod votes;

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;

use self::votes::Ballot;
use super::cycles::Cycles;
use super::distance::Distances;
use super::held::{Held, Holdings};
use super::plan::{BlockPlan, SpillPlan, Step, can_turn_round};
use super::survey::{NEVER, Recipe, SpillSurvey, length};
use crate::ir::Table;
use crate::x86::{BlockId, Class, Constraint, Exit, InstId, MachFunction, Operand, PReg, RegSet, Timing, VReg};

/// A value that an instruction could read from memory is loaded instead if a register is free and
/// the value is used again this soon.
const SOON: f32 = 4.0;

/// Stands for the next use of a value that the current instruction reads, which cannot be given up.
const IN_USE: f32 = -1.0;

pub fn plan<'a>(
    m: &MachFunction,
    cycles: &Cycles,
    survey: &SpillSurvey,
    distances: &Distances,
    arena: &'a Bump,
) -> SpillPlan<'a> {
    let registers = [Class::Int, Class::Xmm].map(|class| m.allocatable().of_class(class));
    let mut chooser = Chooser {
        m,
        cycles,
        survey,
        distances,
        arena,
        plan: SpillPlan {
            blocks: Table::new(arena, m.blocks.len(), BlockPlan::default()),
            steps: &[],
            names: arena.alloc_slice_fill_copy(m.operands.mark(), None),
            vreg_count: m.vreg_count,
            updates: BumpVec::new_in(arena),
            survivors: BumpVec::new_in(arena),
        },
        steps: BumpVec::with_capacity_in(m.code.len() * 5 / 4, arena),
        held: Holdings::new(m.vreg_count as usize, arena),
        registers,
        capacities: registers.map(RegSet::len),
        entry: BumpVec::new_in(arena),
        ballots: BumpVec::new_in(arena),
        ballot_of: Table::new(arena, m.vreg_count as usize, u32::MAX),
        has_evicted: false,
        knows_back_edges: false,
    };
    for blocks in cycles.regions(m) {
        let SpillPlan { vreg_count, ref updates, ref survivors, .. } = chooser.plan;
        let (steps, updates, survivors) = (chooser.steps.len(), updates.len(), survivors.len());
        (chooser.has_evicted, chooser.knows_back_edges) = (false, false);
        chooser.walk(blocks);
        if cycles.is_header(blocks[0]) && chooser.has_evicted {
            chooser.steps.truncate(steps);
            chooser.plan.updates.truncate(updates);
            chooser.plan.survivors.truncate(survivors);
            (chooser.plan.vreg_count, chooser.knows_back_edges) = (vreg_count, true);
            chooser.walk(blocks);
        }
    }
    SpillPlan { steps: chooser.steps.into_bump_slice(), ..chooser.plan }
}

struct Chooser<'a, 'b> {
    m: &'b MachFunction,
    cycles: &'b Cycles<'b>,
    survey: &'b SpillSurvey<'b>,
    distances: &'b Distances<'b>,
    arena: &'a Bump,
    plan: SpillPlan<'a>,
    steps: BumpVec<'a, Step>,
    held: Holdings<'a>,
    /// What the current block starts with, if a jump leads to it.
    entry: BumpVec<'a, Held>,
    registers: [RegSet; 2],
    /// How many those are.
    capacities: [usize; 2],
    ballots: BumpVec<'a, Ballot>,
    ballot_of: Table<'a, VReg, u32>,
    has_evicted: bool,
    knows_back_edges: bool,
}

impl<'a> Chooser<'a, '_> {
    fn walk(&mut self, blocks: &[BlockId]) {
        for &block in blocks {
            self.held.clear();
            self.entry.clear();
            let predecessors = self.cycles.predecessors.of(block);
            let start = self.steps.len() as u32;
            match *predecessors {
                [only] if self.is_idle_stub(block) => {
                    self.steps.extend(self.m.body(block).last().copied().map(Step::Inst));
                    let steps = (start, self.steps.len() as u32);
                    self.plan.blocks[block] = BlockPlan { entry: &[], steps, is_idle: true, ..self.plan.blocks[only] };
                    continue;
                }
                [only] if self.m.blocks[block].params.is_empty() => self.inherit(block, only),
                _ => self.merge(block),
            }
            if predecessors.first().is_some_and(|&from| self.m.blocks[from].exit == Exit::Jump) {
                self.entry.extend_from_slice_copy(self.held.all());
            }
            let mut position = 0.0;
            for &inst in self.m.body(block) {
                self.step(inst, position);
                position += length(&self.m.insts[inst]);
            }
            let (entry, exit) =
                (self.arena.alloc_slice_copy(&self.entry), self.arena.alloc_slice_copy(self.held.all()));
            self.plan.blocks[block] =
                BlockPlan { entry, exit, steps: (start, self.steps.len() as u32), is_idle: false };
        }
    }

    /// Such a block can end as its branch does. The target asks of each value whether it is still alive.
    fn is_idle_stub(&self, block: BlockId) -> bool {
        let (_, work) = self.m.body(block).split_last().expect("a block is never empty");
        self.cycles.is_stub(self.m, block) && work.iter().all(|&inst| self.is_made_on_demand(self.m.operands_of(inst)))
    }

    #[inline]
    fn is_made_on_demand(&self, operands: &[Operand]) -> bool {
        matches!(operands, [only] if only.is_def() && self.survey.origins[only.vreg].recipe != Recipe::None)
    }

    fn new_name(&mut self, class: Class) -> VReg {
        self.plan.vreg_count += 1;
        VReg::with_class(self.plan.vreg_count - 1, class)
    }

    fn inherit(&mut self, block: BlockId, from: BlockId) {
        for held in self.plan.blocks[from].exit {
            let next_use = self.distances.on_entry(block, held.value);
            if next_use != NEVER {
                self.held.add(Held { next_use, is_passed: false, is_untouched: false, ..*held });
            }
        }
    }

    /// Gives up values of a class, furthest use first, until at most `room` are held.
    #[inline(always)]
    fn make_room(&mut self, class: usize, room: usize) {
        if self.held.count(class) > room {
            self.evict(class, room);
        }
    }

    fn evict(&mut self, class: usize, room: usize) {
        while self.held.count(class) > room {
            // What is stored already is a little cheaper to give up.
            let remoteness = |held: &&Held| if held.is_stored { 1.5 * held.next_use } else { held.next_use }.to_bits();
            let candidates =
                self.held.all().iter().filter(|it| it.value.class() as usize == class && it.next_use >= 0.0);
            let Some(&Held { value, name, is_stored, is_untouched, .. }) = candidates.max_by_key(remoteness) else {
                return;
            };
            self.held.remove(value);
            self.has_evicted = true;
            if is_untouched {
                // It was held for nothing, so the block does better to start without it.
                self.entry.retain(|held| held.value != value);
            } else if !is_stored {
                self.steps.push(Step::Store { value, name });
            }
        }
    }

    fn step(&mut self, id: InstId, position: f32) {
        let inst = &self.m.insts[id];
        let (operands, first) = (&self.m.operands[inst.operands], inst.operands.indices().start);
        match operands {
            [] if inst.clobbers.is_empty() => return self.steps.push(Step::Inst(id)),
            _ if self.is_made_on_demand(operands) => return,
            _ => {}
        }
        let after = &self.distances.after[inst.operands.indices()];

        // What is held stays for this instruction.
        let (mut is_missing, mut defs, mut written) = (false, [0; 2], inst.clobbers);
        for (operand, name) in operands.iter().zip(&mut self.plan.names[first..]) {
            if operand.is_def() {
                defs[operand.vreg.class() as usize] += 1;
                if let Constraint::Fixed(register) = operand.constraint {
                    written = written.with(register);
                }
            } else {
                *name = self.held.get(operand.vreg).map(|held| {
                    (held.next_use, held.is_untouched) = (IN_USE, false);
                    held.name
                });
                is_missing |= name.is_none();
            }
        }
        if is_missing {
            self.fetch_missing(id, position);
        }
        let is_tight = (0..2).any(|class| self.held.count(class) + defs[class] > self.capacities[class]);
        if is_tight {
            self.make_room_beside_inputs(operands, after);
        }
        for (operand, &next_use) in operands.iter().zip(after) {
            match self.held.get(operand.vreg) {
                Some(_) if next_use == NEVER => self.held.remove(operand.vreg),
                Some(held) => held.next_use = next_use,
                None => {}
            }
        }
        if is_tight || !inst.clobbers.is_empty() {
            self.make_room_for_results(operands, inst.clobbers, defs, position);
        }
        if !written.is_empty() {
            self.plan.survivors.extend(self.held.all().iter().map(|held| (held.name, written)));
        }
        self.steps.push(Step::Inst(id));
        for (operand, &next_use) in operands.iter().zip(after).filter(|_| defs != [0; 2]) {
            if operand.is_def() && next_use != NEVER {
                self.held.add(Held::new(operand.vreg, next_use));
                if let Constraint::Reuse(input) = operand.constraint
                    && after[usize::from(input)] == NEVER
                {
                    self.plan
                        .updates
                        .extend(self.plan.names[first + usize::from(input)].map(|old| (operand.vreg, old)));
                }
            }
        }
    }

    /// Loads each input that is not held, or leaves it to be read where it is.
    fn fetch_missing(&mut self, id: InstId, position: f32) {
        let (m, operands) = (self.m, self.m.insts[id].operands.indices());
        for at in operands.clone().filter(|&at| !m.operands[at].is_def()) {
            let Operand { vreg: value, constraint, .. } = m.operands[at];
            let class = value.class() as usize;
            self.plan.names[at] = self.held.get(value).map(|held| held.name);
            let is_flexible = constraint.allows_memory()
                || at == operands.start && can_turn_round(m, id) && self.plan.names[at + 1].is_some();
            let is_worth_loading =
                self.held.count(class) + 1 < self.capacities[class] && self.distances.after[at] - position < SOON;
            if self.plan.names[at].is_none() && (!is_flexible || is_worth_loading) {
                self.make_room(class, self.capacities[class] - 1);
                let name = self.new_name(value.class());
                self.steps.push(Step::Reload { value, name });
                self.held.add(Held { name, is_stored: true, ..Held::new(value, IN_USE) });
                self.plan.names[at] = Some(name);
            }
        }
    }

    /// Some results need a register of their own while every input is still there.
    fn make_room_beside_inputs(&mut self, operands: &[Operand], after: &[f32]) {
        let mut room = self.capacities;
        for operand in operands {
            let copies_input =
                matches!(operand.constraint, Constraint::Reuse(input) if after[usize::from(input)] != NEVER);
            let class = operand.vreg.class() as usize;
            room[class] = room[class].saturating_sub(usize::from(copies_input || operand.timing == Timing::EarlyDef));
        }
        room.into_iter().enumerate().for_each(|(class, room)| self.make_room(class, room));
    }

    fn make_room_for_results(&mut self, operands: &[Operand], mut taken: RegSet, results: [usize; 2], position: f32) {
        // A call through the PLT takes up ebx for the GOT's address, whether or not that lives on.
        for operand in operands.iter().filter(|it| it.constraint == Constraint::Fixed(PReg::EBX) && !it.is_def()) {
            match self.held.get(operand.vreg) {
                Some(held) => held.next_use = held.next_use.min(position + 1.0),
                None => taken = taken.with(PReg::EBX),
            }
        }
        for (class, results) in results.into_iter().enumerate() {
            self.make_room(class, self.registers[class].minus(taken).len().saturating_sub(results));
        }
    }
}
