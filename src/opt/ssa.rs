//! Turns variables into SSA values, in one forward walk.
//!
//! A variable is a stack slot that is only loaded and stored, whole. Each block starts from the
//! environments of its predecessors: where they agree it takes their value, and where they differ it
//! gets a parameter. A loop's header has not seen its back edges yet, so it gets a parameter in advance
//! for each variable that the loop assigns. Parameters that turn out idle are left for `dce` to remove.

use std::cell::OnceCell;
use std::ops::Range;

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;

use super::environment::{Environment, Environments};
use crate::analysis::Dominators;
use crate::analysis::Loops;
use crate::debug;
use crate::ir::{Block, Editor, Function, Op, Slot, Table, Type, Value};

/// The type of each slot that is a variable.
pub type Variables<'a> = Table<'a, Slot, Option<Type>>;

/// Rewrites the function, unless that would take more than `budget` steps, or leave more edge arguments
/// than that; then it changes nothing, and returns false.
pub fn build(f: &mut Function, variables: &Variables, budget: usize, arena: &Bump) -> bool {
    let loops = Loops::new(f, arena);
    let dominators = Dominators::new(f, &loops.predecessors, arena);
    let mut builder = SsaBuilder {
        assignments: Assignments::new(f, variables, &loops, arena),
        scopes: scopes(f, variables, &dominators, arena),
        environments: Environments::new(f.slots.len(), arena),
        exits: Table::new(arena, f.blocks.len(), Environment::default()),
        loaded: Table::new(arena, f.insts.len(), None),
        asked: Table::new(arena, f.slots.len(), None),
        params: BumpVec::new_in(arena),
        f,
        variables,
        loops,
        dominators,
        budget,
    };
    let is_built = (0..builder.f.order.len()).try_for_each(|position| builder.visit(position)).is_some();
    if is_built {
        builder.apply(arena);
    }
    is_built
}

/// The variable that an instruction loads or stores.
fn accessed(f: &Function, variables: &Variables, value: Value) -> Option<Slot> {
    let (Op::Load(_) | Op::Store(_)) = f.op(value) else { return None };
    let Op::Slot(slot) = f.op(*f.args(value).last()?) else { return None };
    variables[slot].map(|_| slot)
}

/// For each variable, a block outside whose dominance it is dead: the block of its first store, if that
/// comes before every other access. Most of a large function's variables belong to a small part of it.
fn scopes<'a>(
    f: &Function,
    variables: &Variables,
    dominators: &Dominators,
    arena: &'a Bump,
) -> Table<'a, Slot, Option<Block>> {
    let mut scopes = Table::new(arena, f.slots.len(), None);
    for &block in &f.order {
        for &value in f.body(block) {
            if let Some(slot) = accessed(f, variables, value) {
                scopes[slot] = Some(match scopes[slot] {
                    None if matches!(f.op(value), Op::Store(_)) => block,
                    Some(scope) if dominators.dominates(scope, block) => scope,
                    _ => Function::ENTRY,
                });
            }
        }
    }
    scopes
}

/// The variables that cycles assign.
struct Assignments<'a> {
    /// Those of each block in a loop, with its position, in order.
    in_loops: BumpVec<'a, (usize, Slot)>,
    /// For a cycle with several entrances, whose bounds we do not know: all that some block gets from another.
    shared: OnceCell<Vec<Slot>>,
}

impl<'a> Assignments<'a> {
    fn new(f: &Function, variables: &Variables, loops: &Loops, arena: &'a Bump) -> Self {
        let mut in_loops = BumpVec::new_in(arena);
        for (position, &block) in f.order.iter().enumerate().filter(|&(_, &block)| loops.depth(block) > 0) {
            let stores = f.body(block).iter().filter(|&&value| matches!(f.op(value), Op::Store(_)));
            in_loops.extend(stores.filter_map(|&store| Some((position, accessed(f, variables, store)?))));
        }
        Self { in_loops, shared: OnceCell::new() }
    }

    fn within(&self, positions: Range<usize>) -> impl Iterator<Item = Slot> {
        let [first, end] =
            [positions.start, positions.end].map(|position| self.in_loops.partition_point(|it| it.0 < position));
        self.in_loops[first..end].iter().map(|it| it.1)
    }

    fn shared(&self, f: &Function, variables: &Variables) -> &[Slot] {
        self.shared.get_or_init(|| {
            // For each variable: the last block that stored it, how often it is stored, and whether it is passed on.
            let mut seen = vec![(None, 0, false); f.slots.len()];
            for &block in &f.order {
                for (value, slot) in
                    f.body(block).iter().filter_map(|&value| Some((value, accessed(f, variables, value)?)))
                {
                    let (last, stores, is_passed) = &mut seen[slot.as_u32() as usize];
                    match f.op(value) {
                        Op::Store(_) => (*last, *stores) = (Some(block), *stores + u32::from(block != Function::ENTRY)),
                        _ => *is_passed |= *last != Some(block),
                    }
                }
            }
            f.slots
                .keys()
                .zip(seen)
                .filter(|&(_, (_, stores, is_passed))| stores > 0 && is_passed)
                .map(|it| it.0)
                .collect()
        })
    }
}

struct SsaBuilder<'a, 'f> {
    f: &'f mut Function,
    variables: &'f Variables<'f>,
    loops: Loops<'a>,
    dominators: Dominators<'a>,
    assignments: Assignments<'a>,
    scopes: Table<'a, Slot, Option<Block>>,
    environments: Environments<'a>,
    exits: Table<'a, Block, Environment>,
    /// What each load of a variable gives.
    loaded: Table<'a, Value, Option<Value>>,
    /// The last block that wanted a parameter for each variable.
    asked: Table<'a, Slot, Option<Block>>,
    /// The new parameters, block by block.
    params: BumpVec<'a, (Block, Slot, Value)>,
    budget: usize,
}

impl<'a> SsaBuilder<'a, '_> {
    fn visit(&mut self, position: usize) -> Option<()> {
        let block = self.f.order[position];
        let mut environment = self.enter(block)?;
        for at in self.f.blocks[block].insts.indices() {
            let value = self.f.lists[at];
            let Some(slot) = accessed(self.f, self.variables, value) else { continue };
            if let [stored, _] = *self.f.args(value) {
                self.environments.set(&mut environment, slot.as_u32(), self.loaded[stored].unwrap_or(stored));
            } else {
                self.loaded[value] = Some(self.read(environment, slot));
            }
        }
        self.exits[block] = environment;
        self.environments.share();
        Some(())
    }

    fn read(&mut self, environment: Environment, slot: Slot) -> Value {
        self.environments.get(environment, slot.as_u32()).unwrap_or_else(|| self.new_value(Op::Undef, slot))
    }

    fn new_value(&mut self, op: Op, slot: Slot) -> Value {
        self.f.add(op, self.variables[slot].expect("it is a variable"), &[], 0)
    }

    /// Merges what the predecessors know.
    fn enter(&mut self, block: Block) -> Option<Environment> {
        let Self { f, loops, dominators, scopes, asked, params, .. } = self;
        let (first_param, mut steps) = (params.len(), 0);
        let mut ask = |slot: Slot| {
            steps += 1;
            let is_in_scope = scopes[slot].is_some_and(|scope| scope != block && dominators.dominates(scope, block));
            if is_in_scope && asked[slot].replace(block) != Some(block) {
                params.push((block, slot, Value::from_u32(0)));
            }
        };
        let (mut previous, mut is_irreducible) = (None, false);
        for from in loops.predecessors.of(block).iter().map(|incoming| incoming.from) {
            if loops.position(from) < loops.position(block) {
                let (arriving, earlier) = (self.exits[from], previous.replace(self.exits[from]));
                self.environments
                    .differences(earlier.unwrap_or(arriving), arriving, &mut |slot| ask(Slot::from_u32(slot)));
            } else {
                is_irreducible |= !loops.contains(block, from);
            }
        }
        match is_irreducible {
            true => self.assignments.shared(f, self.variables).iter().copied().for_each(ask),
            false if loops.is_header(block) => self.assignments.within(loops.range(block)).for_each(ask),
            false => {}
        }
        let arguments = (params.len() - first_param) * loops.predecessors.of(block).len();
        self.budget = self.budget.checked_sub(steps + arguments)?;

        let mut environment = previous.unwrap_or_default();
        for index in first_param..self.params.len() {
            let slot = self.params[index].1;
            self.params[index].2 = self.new_value(Op::Param, slot);
            self.environments.set(&mut environment, slot.as_u32(), self.params[index].2);
        }
        Some(environment)
    }

    fn apply(mut self, arena: &'a Bump) {
        let params = std::mem::replace(&mut self.params, BumpVec::new_in(arena));
        let mut list = BumpVec::new_in(arena);
        for new in params.chunk_by(|a, b| a.0 == b.0) {
            let block = new[0].0;
            list.clear();
            list.extend(self.f.params(block).iter().copied().chain(new.iter().map(|&(.., param)| param)));
            self.f.blocks[block].params = self.f.lists.add(&list);
            for incoming in self.loops.predecessors.of(block) {
                list.clear();
                list.extend_from_slice(&self.f.lists[self.f.edges[incoming.edge].args]);
                list.extend(new.iter().map(|&(_, slot, _)| self.read(self.exits[incoming.from], slot)));
                self.f.edges[incoming.edge].args = self.f.lists.add(&list);
            }
        }
        debug::promote_variables(self.f, |slot| self.variables[slot].is_some(), &params, arena);
        Editor::new(self.f, arena).edit(|ed, value| match self.loaded[value] {
            Some(loaded) => ed.replace(value, loaded),
            None if accessed(ed.f, self.variables, value).is_some() => {}
            None => ed.keep(value),
        });
    }
}
