//! Carries out the plan: renames operands, adds the loads and stores, and reconciles each jump with its target.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;
use smallvec::SmallVec;

use super::cycles::is_back_edge;
use super::distance::Distances;
use super::held::find;
use super::homes::{Homes, Stored};
use super::plan::{SpillPlan, Step, can_turn_round};
use super::survey::{NEVER, Recipe, SpillSurvey};
use super::webs::Webs;
use crate::ir::{Lists, Span, Table};
use crate::x86::{
    Address, Base, BlockId, Class, Code, Constraint, Exit, Form, FrameSlot, InstId, Location, MachFunction, Operand,
    PReg, Role, Source, Timing, VReg, Width, alu,
};

/// How often the rewritten code uses each virtual register.
pub struct UseCounts<'a>(Table<'a, VReg, u32>);

impl UseCounts<'_> {
    #[inline]
    pub fn of(&self, vreg: VReg) -> u32 {
        // Those that the plan does not know are made for one use.
        self.0.get(vreg).unwrap_or(1)
    }
}

pub fn apply<'a>(
    m: &mut MachFunction,
    survey: &SpillSurvey,
    plan: &SpillPlan,
    homes: &Homes,
    webs: Webs,
    distances: &Distances,
    arena: &'a Bump,
) -> UseCounts<'a> {
    m.vreg_count = plan.vreg_count;
    m.code.clear();
    let uses = UseCounts(Table::new(arena, plan.vreg_count as usize, 0));
    let mut rewriter = SpillRewriter { uses, m, survey, plan, homes, webs, distances, arena };
    for position in 0..rewriter.m.order.len() {
        rewriter.block(rewriter.m.order[position]);
    }
    // Every jump has read the old parameters by now.
    let SpillRewriter { mut webs, uses, .. } = rewriter;
    for &block in &m.order {
        m.blocks[block].params = m.vreg_lists.collect(
            plan.blocks[block].entry.iter().filter(|it| it.is_passed && webs.is_needed(it.name)).map(|it| it.name),
        );
    }
    uses
}

/// Where a stub follows its branch, it breaks the life of each value that it does not carry, and Ion pays for
/// each piece. Beside its target it breaks none.
pub fn move_stubs_to_targets(m: &mut MachFunction, plan: &SpillPlan, arena: &Bump) {
    let host = |block: BlockId| match *m.successors(block) {
        [target] if plan.blocks[block].is_idle && !is_back_edge(m, block, target) => target,
        _ => block,
    };
    let guests = Lists::new(m.blocks.len(), m.order.iter().map(|&block| (host(block), block)), arena);
    let hosts = arena.alloc_slice_copy(&m.order);
    m.order.clear();
    m.order.extend(hosts.iter().flat_map(|&host| guests.of(host)));
}

struct SpillRewriter<'a, 'p, 'w, 'u> {
    webs: Webs<'w>,
    uses: UseCounts<'u>,
    distances: &'a Distances<'a>,
    m: &'a mut MachFunction,
    survey: &'a SpillSurvey<'a>,
    plan: &'a SpillPlan<'p>,
    homes: &'a Homes<'a>,
    arena: &'a Bump,
}

/// An argument of a jump, and the parameter that it goes to.
type ParamMove = (VReg, VReg);

fn at(slot: FrameSlot) -> Address {
    Address::at(Base::Frame(slot), 0)
}

impl SpillRewriter<'_, '_, '_, '_> {
    fn home(&self, value: VReg) -> FrameSlot {
        match self.survey.origins[value].recipe {
            Recipe::Incoming(slot, _) => slot,
            _ => self.homes.of[value].slot.expect("a value that is not held has a home"),
        }
    }

    /// The virtual register for one more use of a name.
    #[inline]
    fn read(&mut self, name: VReg) -> VReg {
        let name = self.webs.resolve(name);
        self.uses.0[name] += 1;
        name
    }

    fn add(&mut self, form: Form, code: Code) -> crate::x86::Build<'_> {
        self.m.code.push(self.m.insts.next_key());
        self.m.build(form, code, None)
    }

    fn load(&mut self, name: VReg, value: VReg) {
        // A wider load than the caller's store would stall.
        let (code, slot) = match self.survey.origins[value].recipe {
            Recipe::Incoming(slot, code) => (code, slot),
            _ => (self.m.spill_codes(name.class()).0, self.home(value)),
        };
        self.add(Form::Plain, code).explicit(name, Timing::Def, Constraint::Reg, Width::moved_by(code)).mem(at(slot));
    }

    fn store(&mut self, value: VReg, name: VReg) {
        let (code, slot) = (self.m.spill_codes(name.class()).1, self.home(value));
        let name = self.read(name);
        self.add(Form::Plain, code).mem(at(slot)).part(name, Width::moved_by(code));
    }

    fn store_if(&mut self, when: Stored, value: VReg, name: VReg) {
        if self.homes.of[value].stored == when {
            self.store(value, name);
        }
    }

    fn block(&mut self, block: BlockId) {
        let start = self.m.code.len() as u32;
        for at in self.m.blocks[block].params.indices() {
            let param = self.m.vreg_lists[at];
            self.store_if(Stored::AtDefinition, param, param);
        }
        for &step in self.plan.steps_of(block) {
            match step {
                Step::Inst(inst) => self.instruction(inst),
                Step::Reload { value, name } => self.load(name, value),
                Step::Store { value, name } => self.store_if(Stored::WhenEvicted, value, name),
            }
        }
        if self.m.blocks[block].exit == Exit::Jump {
            let jump = self.m.code.pop().expect("a block ends in its jump");
            self.m.blocks[block].args = self.cross_edge(block, self.m.successors(block)[0]);
            self.m.code.push(jump);
        }
        self.m.blocks[block].code = start..self.m.code.len() as u32;
    }

    fn instruction(&mut self, inst: InstId) {
        let first = self.m.insts[inst].operands.indices().start;
        if can_turn_round(self.m, inst) && self.plan.names[first].is_none() {
            let Operand { constraint, role: Role::Arg(_, width), .. } = self.m.operands[first] else {
                unreachable!("it is explicit")
            };
            self.m.insts[inst].template.code = alu::CMP.to_rm[width as usize];
            self.m.operands[first].constraint = Constraint::Any;
            self.m.operands[first + 1].constraint = constraint;
        }
        let (operands, clobbers) = (self.m.insts[inst].operands.indices(), self.m.insts[inst].clobbers);
        let mut first_result = operands.end;
        for at in operands.clone() {
            let Operand { vreg: value, constraint, .. } = self.m.operands[at];
            match self.plan.names[at] {
                _ if self.m.operands[at].is_def() => {
                    first_result = first_result.min(at);
                    if let Constraint::Reuse(input) = constraint {
                        self.preserve(first + usize::from(input), inst);
                    }
                }
                Some(name) => {
                    let name = self.read(name);
                    // Ion itself copies what lives on out of a register that a call destroys.
                    let is_copied = !clobbers.is_empty()
                        && self.distances.after[at] != NEVER
                        && constraint != Constraint::Fixed(PReg::EBX);
                    self.m.operands[at].vreg = if is_copied || self.webs.accepts(name, constraint) {
                        name
                    } else {
                        let copy = self.m.new_vreg(Class::Int);
                        self.copy(copy, name);
                        copy
                    };
                }
                None => self.m.operands[at].location = Location::Frame(self.home(value)),
            }
        }
        self.m.code.push(inst);
        for at in first_result..operands.end {
            if self.m.operands[at].is_def() {
                self.define(at);
            }
        }
    }

    /// Copies an input that lives on before it is overwritten. Ion would too, but each move of its own is slow to make.
    #[inline]
    fn preserve(&mut self, at: usize, inst: InstId) {
        let (vreg, names) = (self.m.operands[at].vreg, &self.plan.names);
        let is_last_use = |other: usize| names[other] == names[at] && self.distances.after[other] == NEVER;
        if !(at..self.m.insts[inst].operands.indices().end).any(is_last_use) {
            let copy = self.m.new_vreg(vreg.class());
            self.copy(copy, vreg);
            self.m.operands[at].vreg = copy;
        }
    }

    fn define(&mut self, at: usize) {
        let Operand { vreg: value, constraint, .. } = self.m.operands[at];
        if !self.webs.accepts(value, constraint) && !self.survey.origins[value].ends_block {
            self.m.operands[at].vreg = self.m.new_vreg(Class::Int);
            self.copy(value, self.m.operands[at].vreg);
        }
        self.store_if(Stored::AtDefinition, value, value);
    }

    fn copy(&mut self, to: VReg, from: VReg) {
        match to.class() {
            Class::Int => self.add(Form::Plain, Code::Mov_r32_rm32).def(to).source(Source::Reg(from)),
            Class::Xmm => self.add(Form::Plain, Code::Movaps_xmm_xmmm128).def(to).reg(from),
        };
    }

    /// Returns the jump's new arguments. Homes are written as if all at once: one that is also read
    /// here waits until every read is done.
    fn cross_edge(&mut self, from: BlockId, to: BlockId) -> Span<VReg> {
        let (exit, entry) = (self.plan.blocks[from].exit, self.plan.blocks[to].entry);
        for held in self.homes.stores_before_jump(from) {
            self.store_if(Stored::WhenEvicted, held.value, held.name);
        }
        if self.m.blocks[from].args.is_empty() && !entry.iter().any(|held| held.is_passed) {
            return Span::EMPTY;
        }
        let mut wanted: SmallVec<[VReg; 16]> = entry.iter().map(|held| held.value).collect();
        let (mut to_homes, mut read) = (BumpVec::new_in(self.arena), BumpVec::new_in(self.arena));
        for (arg, param) in self.m.passed(from, to) {
            if let Some(index) = entry.iter().position(|held| held.value == param) {
                wanted[index] = arg;
            }
            if self.homes.of[param].stored == Stored::OnEdges && !self.homes.is_in_place(arg, param, exit) {
                to_homes.push((arg, param));
            }
        }
        let sources = wanted.iter().copied().chain(to_homes.iter().map(|&(arg, _)| arg));
        read.extend(
            sources
                .filter(|&value| !to_homes.is_empty() && self.is_in_memory(from, value))
                .map(|value| self.home(value)),
        );
        let blocked = self.fill_free_homes(from, &to_homes, &mut read);
        for &(arg, _) in &blocked {
            if self.is_in_memory(from, arg) {
                self.move_words(Form::Push, Code::Push_rm32, arg);
            }
        }
        let mut names: SmallVec<[VReg; 16]> = SmallVec::new();
        for (&value, held) in wanted.iter().zip(entry) {
            if held.is_passed && self.webs.is_needed(held.name) {
                names.push(match find(exit, value) {
                    Some(held) => self.read(held.name),
                    None => self.produce(value),
                });
            }
        }
        blocked.iter().rev().for_each(|&(arg, param)| self.fill_home(from, arg, param));
        self.m.vreg_lists.add(&names)
    }

    fn is_in_memory(&self, from: BlockId, value: VReg) -> bool {
        find(self.plan.blocks[from].exit, value).is_none()
            && !matches!(self.survey.origins[value].recipe, Recipe::Constant(_))
    }

    /// Fills each home once all that `read` it have. Returns the rest: cycles, and homes that are yet to be loaded.
    fn fill_free_homes(&mut self, from: BlockId, moves: &[ParamMove], read: &mut [FrameSlot]) -> Vec<ParamMove> {
        read.sort_unstable();
        // For each home that is read: how many have yet to, and the move that waits for them.
        let groups = read.chunk_by(|a, b| a == b).map(|group| (group[0], group.len(), None));
        let mut sources = BumpVec::from_iter_in(groups, self.arena);
        for &first in moves {
            let mut next = Some(first);
            while let Some((arg, param)) = next.take() {
                if let Ok(at) = sources.binary_search_by_key(&self.home(param), |source| source.0)
                    && let (_, 1.., waiting) = &mut sources[at]
                {
                    *waiting = Some((arg, param));
                } else if self.is_in_memory(from, arg) {
                    self.copy_home(from, arg, param);
                    let at = sources.partition_point(|source| source.0 < self.home(arg));
                    let (_, readers, waiting) = &mut sources[at];
                    *readers -= 1;
                    next = waiting.take_if(|_| *readers == 0);
                } else {
                    self.fill_home(from, arg, param);
                }
            }
        }
        sources.iter().filter_map(|source| source.2).collect()
    }

    fn copy_home(&mut self, from: BlockId, arg: VReg, param: VReg) {
        let held = self.plan.blocks[from].exit.iter().filter(|held| held.value.class() == Class::Int).count();
        if arg.class() == Class::Int && held < self.m.allocatable().of_class(Class::Int).len() {
            let (name, home) = (self.produce(arg), at(self.home(param)));
            self.add(Form::Plain, Code::Mov_rm32_r32).mem(home).reg(name);
        } else {
            self.move_words(Form::Push, Code::Push_rm32, arg);
            self.move_words(Form::Pop, Code::Pop_rm32, param);
        }
    }

    fn produce(&mut self, value: VReg) -> VReg {
        if let Recipe::Constant(inst) = self.survey.origins[value].recipe {
            self.m.code.push(inst);
            return self.read(value);
        }
        let name = self.m.new_vreg(value.class());
        self.load(name, value);
        name
    }

    /// A copy from memory to memory can go over the stack, and so need no register.
    fn move_words(&mut self, form: Form, code: Code, value: VReg) {
        let (home, words) =
            (at(self.home(value)), if value.class() == Class::Int { 1 } else { self.m.xmm_bytes as i32 / 4 });
        for word in 0..words {
            self.add(form, code).mem(home.plus(4 * if form == Form::Push { word } else { words - 1 - word }));
        }
    }

    /// An argument that is in memory has been pushed.
    fn fill_home(&mut self, from: BlockId, arg: VReg, param: VReg) {
        match (find(self.plan.blocks[from].exit, arg), self.survey.origins[arg].recipe) {
            _ if self.is_in_memory(from, arg) => self.move_words(Form::Pop, Code::Pop_rm32, param),
            (Some(held), _) => self.store(param, held.name),
            (None, Recipe::Constant(inst)) if self.m.insts[inst].form != Form::Undefined => {
                let (home, constant) = (self.home(param), self.m.insts[inst].template.imm);
                self.add(Form::Plain, Code::Mov_rm32_imm32).mem(at(home)).imm(constant);
            }
            (None, _) => {}
        }
    }
}
