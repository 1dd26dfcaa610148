//! Memory SSA: the states of all memory, and the instructions that lead from one to the next.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;

use super::alias;
use super::cfg::Predecessors;
use crate::ir::{Block, Function, Table, Value};

/// How many states one question looks at, which keeps its cost constant.
const STEPS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct MemoryState(u32);

#[derive(Clone, Copy)]
enum StateOrigin {
    Write(Value, MemoryState),
    /// Those at the ends of a block's predecessors.
    Join(Block),
}

pub struct MemorySsa<'a> {
    /// Each state's origin, and the last question that met it.
    states: BumpVec<'a, (StateOrigin, u32)>,
    after: Table<'a, Value, MemoryState>,
    exits: Table<'a, Block, Option<MemoryState>>,
    questions: u32,
    pending: BumpVec<'a, MemoryState>,
}

impl<'a> MemorySsa<'a> {
    pub fn new(f: &Function, predecessors: &Predecessors, arena: &'a Bump) -> Self {
        let mut states = BumpVec::new_in(arena);
        let mut add = |origin| {
            states.push((origin, 0));
            MemoryState(states.len() as u32 - 1)
        };
        let mut after = Table::new(arena, f.insts.len(), MemoryState(0));
        let mut exits = Table::new(arena, f.blocks.len(), None);
        for &block in &f.order {
            let mut arriving = predecessors.of(block).iter().map(|incoming| exits[incoming.from]);
            let agreed = arriving.next().flatten().filter(|&first| arriving.all(|other| other == Some(first)));
            let mut state = agreed.unwrap_or_else(|| add(StateOrigin::Join(block)));
            for &value in f.body(block) {
                if alias::writes_memory(f, value) {
                    state = add(StateOrigin::Write(value, state));
                }
                after[value] = state;
            }
            exits[block] = Some(state);
        }
        Self { states, after, exits, questions: 0, pending: BumpVec::new_in(arena) }
    }

    pub fn after(&self, value: Value) -> MemoryState {
        self.after[value]
    }

    pub fn before(&self, value: Value) -> MemoryState {
        match self.states[self.after[value].0 as usize].0 {
            StateOrigin::Write(writer, before) if writer == value => before,
            _ => self.after[value],
        }
    }

    /// Notes that another instruction does the work of one that writes.
    pub fn rename_writer(&mut self, old: Value, new: Value) {
        if let (StateOrigin::Write(writer, _), _) = &mut self.states[self.after[old].0 as usize]
            && *writer == old
        {
            *writer = new;
        }
    }

    /// Whether no instruction that `clobbers` lies between a state and a later one that it dominates.
    pub fn is_unclobbered(
        &mut self,
        [earlier, later]: [MemoryState; 2],
        predecessors: &Predecessors,
        mut clobbers: impl FnMut(Value) -> bool,
    ) -> bool {
        self.questions += 1;
        self.states[earlier.0 as usize].1 = self.questions;
        self.pending.clear();
        self.pending.push(later);
        for _ in 0..STEPS {
            let Some(state) = self.pending.pop() else { return true };
            let (origin, question) = &mut self.states[state.0 as usize];
            match *origin {
                _ if std::mem::replace(question, self.questions) == self.questions => {}
                StateOrigin::Write(writer, before) if !clobbers(writer) => self.pending.push(before),
                StateOrigin::Join(block) if (1..STEPS).contains(&predecessors.of(block).len()) => {
                    self.pending.extend(predecessors.of(block).iter().filter_map(|incoming| self.exits[incoming.from]));
                }
                _ => return false,
            }
        }
        false
    }
}
