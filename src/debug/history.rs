//! Builds the tree of states from assignments, and walks it.
//!
//! A block starts from the state in which its immediate dominator ends. As in SSA construction, a fragment gets a
//! merge at the iterated dominance frontier of its assignments. It stays known there only if all edges agree.

use bumpalo::Bump;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};

use crate::analysis::Dominators;
use crate::analysis::cfg::{self, Predecessors};
use crate::ir::debug::{FormulaId, FragmentId, FunctionDebug, StateId, Transition};
use crate::ir::{Block, Function, Lists, Table};

/// Steps allowed for each instruction, assignment and fragment. Past that, variables are shown as optimised out.
pub const STEPS: usize = 256;

pub type Transitions = PrimaryMap<StateId, Transition>;

#[derive(Clone, Copy)]
pub struct Assignment {
    pub block: Block,
    /// How many of the block's instructions come before it.
    pub index: u32,
    pub fragment: FragmentId,
    pub formula: Option<FormulaId>,
}

/// One state, spelt out.
#[derive(Default)]
pub struct StateCursor {
    state: Option<StateId>,
    /// The transition that last assigned each fragment.
    latest: SecondaryMap<FragmentId, Option<StateId>>,
    /// What each transition on the way here replaced.
    trail: Vec<Option<StateId>>,
    ahead: Vec<StateId>,
    pub steps: usize,
}

impl StateCursor {
    pub fn formula(&self, tree: &Transitions, fragment: FragmentId) -> Option<FormulaId> {
        tree[self.latest[fragment]?].formula
    }

    /// A state like `state` in which a fragment has this formula. It is new only if that is a change, or each
    /// rebuilding of a tree would multiply its size.
    pub fn assign(
        &mut self,
        debug: &mut FunctionDebug,
        state: Option<StateId>,
        fragment: FragmentId,
        formula: Option<FormulaId>,
    ) -> Option<StateId> {
        self.move_to(&debug.transitions, state, drop);
        let spelt = |formula: Option<FormulaId>| formula.map(|it| &debug.formulas[it]);
        let is_same = spelt(self.formula(&debug.transitions, fragment)) == spelt(formula);
        if is_same { state } else { Some(debug.assign(state, fragment, formula)) }
    }

    /// Goes by way of the common ancestor, and reports each fragment that is assigned on the way.
    pub fn move_to(&mut self, tree: &Transitions, target: Option<StateId>, mut changed: impl FnMut(FragmentId)) {
        let mut meeting = target;
        while self.state != meeting {
            self.steps += 1;
            match meeting.filter(|&state| tree[state].depth as usize > self.trail.len()) {
                Some(state) => {
                    self.ahead.push(state);
                    meeting = tree[state].parent;
                }
                None => {
                    let Transition { parent, fragment, .. } = tree[self.state.expect("the deeper one is no root")];
                    self.latest[fragment] = self.trail.pop().flatten();
                    self.state = parent;
                    changed(fragment);
                }
            }
        }
        while let Some(state) = self.ahead.pop() {
            self.trail.push(self.latest[tree[state].fragment].replace(state));
            changed(tree[state].fragment);
        }
        self.state = target;
    }
}

/// Adds assignments of fragments that no state has yet. Those of each block are in order.
pub fn record(f: &mut Function, assignments: &[Assignment], arena: &Bump) {
    if assignments.is_empty() {
        return;
    }
    let predecessors = cfg::predecessors(f, arena);
    let dominators = Dominators::new(f, &predecessors, arena);
    let mut is_reached = Table::new(arena, f.blocks.len(), false);
    f.order.iter().for_each(|&block| is_reached[block] = true);
    let assignments = assignments.iter().copied().filter(|assignment| is_reached[assignment.block]);
    let budget = STEPS * (f.insts.len() + assignments.clone().count() + f.debug.fragments.len());
    let mut builder = TreeBuilder {
        old_tree: std::mem::take(&mut f.debug.transitions),
        old_states: std::mem::take(&mut f.debug.states),
        f,
        dominators,
        budget,
        arena,
    };
    let built = builder.merges(assignments.clone(), &predecessors).and_then(|merges| {
        let by_block = Lists::new(builder.f.blocks.len(), assignments.map(|it| (it.block, it)), arena);
        builder.build(&by_block, &merges)
    });
    if built.is_none() {
        f.debug.forget_states();
    }
    f.debug.follows_values = true;
}

struct TreeBuilder<'a> {
    f: &'a mut Function,
    dominators: Dominators<'a>,
    old_tree: Transitions,
    old_states: Vec<Option<StateId>>,
    budget: usize,
    arena: &'a Bump,
}

/// A fragment at the top of a block, and the number of that pair.
type Merge = (FragmentId, u32);

impl<'a> TreeBuilder<'a> {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.budget = self.budget.checked_sub(steps)?;
        Some(())
    }

    fn frontiers(&mut self, predecessors: &Predecessors) -> Option<Lists<'a, Block, Block>> {
        let mut latest = Table::new(self.arena, self.f.blocks.len(), None);
        let mut pairs = Vec::new();
        for position in 1..self.f.order.len() {
            let join = self.f.order[position];
            for incoming in predecessors.of(join) {
                let mut runner = incoming.from;
                while runner != self.dominators.parent(join) && latest[runner].replace(join) != Some(join) {
                    self.spend(1)?;
                    pairs.push((runner, join));
                    runner = self.dominators.parent(runner);
                }
            }
        }
        Some(Lists::new(self.f.blocks.len(), pairs.iter().copied(), self.arena))
    }

    fn merges(
        &mut self,
        assignments: impl Iterator<Item = Assignment> + Clone,
        predecessors: &Predecessors,
    ) -> Option<Lists<'a, Block, Merge>> {
        let frontiers = self.frontiers(predecessors)?;
        let count = self.f.debug.fragments.len();
        let blocks = Lists::new(count, assignments.map(|it| (it.fragment, it.block)), self.arena);
        let mut latest = Table::new(self.arena, self.f.blocks.len(), None);
        let (mut merges, mut pending) = (Vec::new(), Vec::new());
        for fragment in (0..count).map(FragmentId::new) {
            pending.extend_from_slice(blocks.of(fragment));
            pending.dedup();
            // Outside what this block dominates, no state has the fragment.
            let Some(mut top) = pending.first().copied() else { continue };
            for &block in &pending {
                while !self.dominators.dominates(top, block) {
                    self.spend(1)?;
                    top = self.dominators.parent(top);
                }
            }
            while let Some(block) = pending.pop() {
                self.spend(frontiers.of(block).len())?;
                for &join in frontiers.of(block) {
                    let is_inside = join != top && self.dominators.dominates(top, join);
                    if is_inside && latest[join].replace(fragment) != Some(fragment) {
                        merges.push((join, (fragment, merges.len() as u32)));
                        pending.push(join);
                    }
                }
            }
        }
        Some(Lists::new(self.f.blocks.len(), merges.iter().copied(), self.arena))
    }

    fn build(&mut self, assignments: &Lists<Block, Assignment>, merges: &Lists<Block, Merge>) -> Option<()> {
        let mut exits = Table::new(self.arena, self.f.blocks.len(), (None, None));
        let mut homes = vec![None; self.f.locations.len()];
        let (mut old, mut new, mut changed) = (StateCursor::default(), StateCursor::default(), Vec::new());
        let (mut merge_states, mut inputs) = (Vec::new(), Vec::new());
        for position in 0..self.f.order.len() {
            let f = &mut *self.f;
            let block = f.order[position];
            let (mut state, old_state) = exits[self.dominators.parent(block)];
            old.move_to(&self.old_tree, old_state, drop);
            for &(fragment, number) in merges.of(block) {
                merge_states.push((number, *state.insert(f.debug.assign(state, fragment, None))));
            }
            let mut waiting = assignments.of(block).iter().peekable();
            for (at, index) in f.blocks[block].insts.indices().zip(0..) {
                while let Some(assignment) = waiting.next_if(|next| next.index <= index) {
                    state = Some(f.debug.assign(state, assignment.fragment, assignment.formula));
                }
                let Some(point) = f.point(f[f.lists[at]].pos) else { continue };
                let old_state = self.old_states.get(point as usize).copied().flatten();
                old.move_to(&self.old_tree, old_state, |fragment| changed.push(fragment));
                for fragment in changed.drain(..) {
                    state = new.assign(&mut f.debug, state, fragment, old.formula(&self.old_tree, fragment));
                }
                // One state cannot serve copies of an instruction that stand in different blocks.
                match *homes[point as usize].get_or_insert((block, index)) {
                    (home, _) if home != block => f.debug.set_state(point, None),
                    (_, first) if first == index => f.debug.set_state(point, state),
                    _ => {}
                }
                self.budget = self.budget.checked_sub(std::mem::take(&mut old.steps))?;
            }
            for assignment in waiting {
                state = Some(f.debug.assign(state, assignment.fragment, assignment.formula));
            }
            exits[block] = (state, old.state);
            for edge in f.successors(block).iter().filter(|edge| !merges.of(edge.target).is_empty()) {
                new.move_to(&f.debug.transitions, state, drop);
                inputs.extend(merges.of(edge.target).iter().map(|&(fragment, number)| (number, new.latest[fragment])));
                self.budget = self.budget.checked_sub(std::mem::take(&mut new.steps) + merges.of(edge.target).len())?;
            }
        }
        merge_states.sort_unstable_by_key(|&(number, _)| number);
        let inputs: Vec<_> = inputs.iter().map(|&(number, input)| (merge_states[number as usize].1, input)).collect();
        self.settle(&inputs)
    }

    /// Gives each merge the formula that all its inputs have. One that has seen no input yet agrees with any.
    fn settle(&mut self, inputs: &[(StateId, Option<StateId>)]) -> Option<()> {
        let mut is_open = Table::new(self.arena, self.f.debug.transitions.len(), false);
        inputs.iter().for_each(|&(merge, _)| is_open[merge] = true);
        loop {
            self.spend(inputs.len())?;
            let (tree, formulas, mut changed) = (&mut self.f.debug.transitions, &self.f.debug.formulas, false);
            for &(merge, input) in inputs {
                if input.is_some_and(|input| is_open[input]) {
                    continue;
                }
                let arriving = input.and_then(|input| tree[input].formula);
                let agreed = match std::mem::take(&mut is_open[merge]) {
                    true => arriving,
                    false => match tree[merge].formula {
                        Some(own) if arriving.is_none_or(|other| formulas[other] != formulas[own]) => None,
                        _ => continue,
                    },
                };
                (tree[merge].formula, changed) = (agreed, true);
            }
            if !changed {
                return Some(());
            }
        }
    }
}
