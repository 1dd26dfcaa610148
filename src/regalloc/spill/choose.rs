//! The forward walk that chooses which values are in registers at each point.
//!
//! Where paths meet, they vote by frequency. A loop's back edges cannot vote the first time round, so a
//! loop that runs short of registers is walked twice: then it starts with what it held when it came round.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;
use smallvec::SmallVec;

use super::distance::{AFTER_LOOP, Distances, NEVER, length};
use super::liveness::{Liveness, Recipe, is_back_edge};
use crate::ir::Table;
use crate::x86::listing::Arg;
use crate::x86::{BlockId, Class, Constraint, InstId, MachFunction, PReg, RegSet, Timing, VReg, alu};

/// A value that an instruction could read from memory is loaded instead if a register is free and
/// the value is used again this soon.
const SOON: f32 = 12.0;
/// The share of the votes that keeps a value in a register. One that is not used for a while may
/// well lose its register again first, so it takes nearly all.
const MAJORITY: f32 = 0.45;
const NEARLY_ALL: f32 = 0.93;
const A_WHILE: f32 = 40.0;
/// What code on an edge costs by taking space, in runs of the function.
const EDGE_SIZE: f32 = 0.03;

/// A value that is in a register.
#[derive(Clone, Copy)]
pub struct Held {
    pub value: VReg,
    /// The virtual register that holds it here.
    pub name: VReg,
    pub next_use: f32,
    /// Its home holds it too.
    pub is_stored: bool,
    /// On entry to a block: `name` is one of the block's parameters, old or new.
    pub is_passed: bool,
    /// It was voted in at the start of this block, and has not been used since.
    is_untouched: bool,
}

pub fn find(held: &[Held], value: VReg) -> Option<&Held> {
    held.iter().find(|it| it.value == value)
}

/// Whether this is a compare of two registers, of which the first could be in memory instead of the second.
pub fn can_turn_round(m: &MachFunction, id: InstId) -> bool {
    let inst = &m.insts[id];
    alu::CMP.from_rm.contains(&inst.template.code) && inst.template.args == [Arg::None; 3]
}

#[derive(Clone, Copy)]
pub enum Step {
    Inst(InstId),
    Reload {
        value: VReg,
        name: VReg,
    },
    /// Left out if the value is stored once, where it is defined.
    Store {
        value: VReg,
        name: VReg,
    },
}

#[derive(Clone, Copy, Default)]
pub struct BlockPlan<'a> {
    pub entry: &'a [Held],
    pub exit: &'a [Held],
    pub steps: (u32, u32),
}

pub struct Plan<'a> {
    pub blocks: Table<'a, BlockId, BlockPlan<'a>>,
    pub steps: &'a [Step],
    /// The virtual register that each operand becomes; `None` if it is read from its home.
    pub names: &'a mut [Option<VReg>],
    pub vreg_count: u32,
}

impl Plan<'_> {
    pub fn steps_of(&self, block: BlockId) -> &[Step] {
        &self.steps[self.blocks[block].steps.0 as usize..self.blocks[block].steps.1 as usize]
    }
}

pub fn plan<'a>(m: &MachFunction, live: &Liveness, distances: &Distances, arena: &'a Bump) -> Plan<'a> {
    let registers = [Class::Int, Class::Xmm].map(|class| m.allocatable().of_class(class));
    let mut chooser = Chooser {
        m,
        live,
        distances,
        arena,
        plan: Plan {
            blocks: Table::new(arena, m.blocks.len(), BlockPlan::default()),
            steps: &[],
            names: arena.alloc_slice_fill_copy(m.operands.mark(), None),
            vreg_count: m.vreg_count,
        },
        steps: BumpVec::with_capacity_in(m.code.len() * 5 / 4, arena),
        held: [SmallVec::new(), SmallVec::new()],
        registers,
        capacities: registers.map(RegSet::len),
        entry: BumpVec::new_in(arena),
        ballots: BumpVec::new_in(arena),
        ballot_of: Table::new(arena, m.vreg_count as usize, u32::MAX),
        has_evicted: false,
        knows_back_edges: false,
    };
    for &(blocks, is_loop) in live.regions {
        let before = (chooser.steps.len(), chooser.plan.vreg_count);
        (chooser.has_evicted, chooser.knows_back_edges) = (false, false);
        chooser.walk(blocks);
        if is_loop && chooser.has_evicted && !live.is_coarse {
            chooser.steps.truncate(before.0);
            (chooser.plan.vreg_count, chooser.knows_back_edges) = (before.1, true);
            chooser.walk(blocks);
        }
    }
    Plan { steps: chooser.steps.into_bump_slice(), ..chooser.plan }
}

/// The votes on one value at the entry of a block.
#[derive(Clone, Copy)]
struct Ballot {
    held: Held,
    in_favour: f32,
    unstored: f32,
    /// How many predecessors hold it under the name in `held`.
    agreeing: usize,
}

struct Chooser<'a, 'b> {
    m: &'b MachFunction,
    live: &'b Liveness<'b>,
    distances: &'b Distances<'b>,
    arena: &'a Bump,
    plan: Plan<'a>,
    steps: BumpVec<'a, Step>,
    /// By class.
    held: [SmallVec<[Held; 10]>; 2],
    /// What the current block starts with.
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
            self.held.iter_mut().for_each(SmallVec::clear);
            match *self.live.predecessors.of(block) {
                [only] if self.m.blocks[block].params.is_empty() => self.inherit(block, only),
                _ if self.live.is_coarse => {}
                _ => self.merge(block),
            }
            self.entry.clear();
            self.entry.extend(self.held.iter().flatten().copied());
            let start = self.steps.len() as u32;
            let mut position = 0.0;
            for &inst in self.m.body(block) {
                self.step(inst, position);
                position += length(&self.m.insts[inst]);
            }
            let entry = self.arena.alloc_slice_copy(&self.entry);
            self.plan.blocks[block] =
                BlockPlan { entry, exit: self.snapshot(), steps: (start, self.steps.len() as u32) };
        }
    }

    fn snapshot(&self) -> &'a [Held] {
        let [ints, xmms] = &self.held;
        self.arena.alloc_slice_fill_with(ints.len() + xmms.len(), |at| {
            *ints.get(at).unwrap_or_else(|| &xmms[at - ints.len()])
        })
    }

    fn new_name(&mut self, class: Class) -> VReg {
        self.plan.vreg_count += 1;
        VReg::with_class(self.plan.vreg_count - 1, class)
    }

    fn inherit(&mut self, block: BlockId, from: BlockId) {
        for held in self.plan.blocks[from].exit {
            let next_use = self.distances.on_entry(block, held.value);
            if next_use != NEVER {
                self.held[held.value.class() as usize].push(Held {
                    next_use,
                    is_passed: false,
                    is_untouched: false,
                    ..*held
                });
            }
        }
    }

    fn ballot(&mut self, held: Held) -> &mut Ballot {
        let index = &mut self.ballot_of[held.value];
        if self.ballots.get(*index as usize).is_none_or(|ballot| ballot.held.value != held.value) {
            *index = self.ballots.len() as u32;
            self.ballots.push(Ballot { held, in_favour: 0.0, unstored: 0.0, agreeing: 0 });
        }
        &mut self.ballots[*index as usize]
    }

    fn param(&self, param: VReg) -> Held {
        Held {
            value: param,
            name: param,
            next_use: self.distances.of_param[param],
            is_stored: false,
            is_passed: true,
            is_untouched: true,
        }
    }

    fn merge(&mut self, block: BlockId) {
        let (m, predecessors) = (self.m, self.live.predecessors.of(block));
        let params = &m.vreg_lists[m.blocks[block].params];
        let (mut total, mut is_unexplored_loop) = (0.0, false);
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
                let next_use = self.distances.on_entry(block, held.value);
                if next_use != NEVER {
                    let ballot = self.ballot(Held { next_use, is_passed: false, ..*held });
                    ballot.in_favour += frequency;
                    ballot.unstored += if held.is_stored { 0.0 } else { frequency };
                    ballot.agreeing += usize::from(!is_back && held.name == ballot.held.name);
                }
            }
            for (&arg, &param) in m.vreg_lists[m.blocks[from].args].iter().zip(params) {
                if find(exit, arg).is_some() || matches!(self.live.origins[arg].recipe, Recipe::Constant(_)) {
                    self.ballot(self.param(param)).in_favour += frequency;
                }
            }
        }
        if is_unexplored_loop {
            self.favour_what_loop_uses(block, total);
        }

        let is_loop = predecessors.iter().any(|&from| is_back_edge(m, from, block));
        let needed = |held: &Held| if is_loop || held.next_use < A_WHILE { MAJORITY } else { NEARLY_ALL };
        self.ballots.retain(|ballot| ballot.in_favour >= needed(&ballot.held) * total);
        self.ballots.sort_unstable_by_key(|ballot| (ballot.held.next_use.to_bits(), ballot.held.value));
        for index in 0..self.ballots.len() {
            let Ballot { mut held, unstored, agreeing, .. } = self.ballots[index];
            let class = held.value.class();
            if self.held[class as usize].len() < self.capacities[class as usize] {
                if !held.is_passed {
                    held.is_stored = unstored < MAJORITY * total;
                    if agreeing < predecessors.len() {
                        (held.name, held.is_passed) = (self.new_name(class), true);
                    }
                }
                self.held[class as usize].push(Held { is_untouched: true, ..held });
            }
        }
    }

    fn favour_what_loop_uses(&mut self, header: BlockId, votes: f32) {
        let (live_in, distances) = (&self.live.live_in, self.distances);
        for at in live_in.range(header).filter(|&at| distances.of_live_in[at] < AFTER_LOOP) {
            let held = Held { next_use: distances.of_live_in[at], is_passed: false, ..self.param(live_in.items[at]) };
            self.ballot(held).in_favour = votes;
        }
        for &param in &self.m.vreg_lists[self.m.blocks[header].params] {
            self.ballot(self.param(param)).in_favour = votes;
        }
    }

    /// Gives up values of a class, furthest use first, until at most `room` are held.
    #[inline(always)]
    fn make_room(&mut self, class: usize, room: usize) {
        if self.held[class].len() > room {
            self.evict(class, room);
        }
    }

    fn evict(&mut self, class: usize, room: usize) {
        while self.held[class].len() > room {
            // What is stored already is a little cheaper to give up.
            let reach = |held: &Held| if held.is_stored { 1.5 * held.next_use } else { held.next_use };
            let candidates = self.held[class].iter().enumerate().filter(|(_, held)| held.next_use >= 0.0);
            let Some((index, _)) = candidates.max_by_key(|(_, held)| reach(held).to_bits()) else { return };
            let Held { value, name, is_stored, is_untouched, .. } = self.held[class].swap_remove(index);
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
        const IN_USE: f32 = -1.0;
        let (m, after) = (self.m, &*self.distances.after);
        let inst = &m.insts[id];
        if inst.operands.is_empty() && inst.clobbers.is_empty() {
            return self.steps.push(Step::Inst(id));
        }
        if let [only] = m.operands[inst.operands]
            && only.is_def()
            && self.live.origins[only.vreg].recipe != Recipe::None
        {
            return;
        }
        let uses = || inst.operands.indices().filter(|&at| !m.operands[at].is_def());
        let defs = || inst.operands.indices().filter(|&at| m.operands[at].is_def());

        // What is held stays for this instruction. Then the rest is loaded, or read where it is.
        let mut is_missing = false;
        for at in uses() {
            let value = m.operands[at].vreg;
            let held = self.held[value.class() as usize].iter_mut().find(|held| held.value == value);
            self.plan.names[at] = held.map(|held| {
                (held.next_use, held.is_untouched) = (IN_USE, false);
                held.name
            });
            is_missing |= self.plan.names[at].is_none();
        }
        for at in uses().filter(|_| is_missing) {
            let (value, class) = (m.operands[at].vreg, m.operands[at].vreg.class() as usize);
            let capacity = self.capacities[class];
            let is_worth_loading = self.held[class].len() + 1 < capacity && after[at] - position < SOON;
            self.plan.names[at] = find(&self.held[class], value).map(|held| held.name);
            let is_flexible = matches!(m.operands[at].constraint, Constraint::Any | Constraint::AnyByte)
                || at == inst.operands.indices().start && can_turn_round(m, id) && self.plan.names[at + 1].is_some();
            let may_stay = is_flexible && !is_worth_loading;
            if self.plan.names[at].is_none() && !may_stay {
                self.make_room(class, capacity - 1);
                let name = self.new_name(value.class());
                self.steps.push(Step::Reload { value, name });
                self.held[class].push(Held {
                    value,
                    name,
                    next_use: IN_USE,
                    is_stored: true,
                    is_passed: false,
                    is_untouched: false,
                });
                self.plan.names[at] = Some(name);
            }
        }

        // Some definitions need a register of their own while every input is still there.
        let (mut early, mut all) = ([0; 2], [0; 2]);
        for at in defs() {
            let operand = &m.operands[at];
            let copies_input = matches!(operand.constraint, Constraint::Reuse(input) if after[inst.operands.indices().start + usize::from(input)] != NEVER);
            early[operand.vreg.class() as usize] += usize::from(copies_input || operand.timing == Timing::EarlyDef);
            all[operand.vreg.class() as usize] += 1;
        }
        for (class, early) in early.into_iter().enumerate().filter(|&(_, early)| early > 0) {
            self.make_room(class, self.capacities[class].saturating_sub(early));
        }
        for at in uses() {
            let held = &mut self.held[m.operands[at].vreg.class() as usize];
            match held.iter().position(|held| held.value == m.operands[at].vreg) {
                Some(index) if after[at] == NEVER => _ = held.swap_remove(index),
                Some(index) => held[index].next_use = after[at],
                None => {}
            }
        }
        let mut taken = inst.clobbers;
        for operand in &m.operands[inst.operands] {
            // A call through the PLT takes up ebx for the GOT's address, whether or not that lives on.
            if operand.constraint == Constraint::Fixed(PReg::EBX) && !operand.is_def() {
                match self.held[Class::Int as usize].iter_mut().find(|held| held.value == operand.vreg) {
                    Some(held) => held.next_use = held.next_use.min(position + 1.0),
                    None => taken = taken.with(PReg::EBX),
                }
            }
        }
        for (class, all) in all.into_iter().enumerate() {
            let room = if taken.is_empty() { self.capacities[class] } else { self.registers[class].minus(taken).len() };
            self.make_room(class, room.saturating_sub(all));
        }
        self.steps.push(Step::Inst(id));
        for at in defs() {
            let value = m.operands[at].vreg;
            self.plan.names[at] = Some(value);
            if after[at] != NEVER {
                self.held[value.class() as usize].push(Held {
                    value,
                    name: value,
                    next_use: after[at],
                    is_stored: false,
                    is_passed: false,
                    is_untouched: false,
                });
            }
        }
    }
}
