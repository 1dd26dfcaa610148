//! The control-flow graph, seen from the targets of its edges.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;

use crate::ir::{Block, Function, Lists, Table};

/// One way into a block.
#[derive(Clone, Copy, Debug)]
pub struct Incoming {
    pub from: Block,
    /// An index into [`Function::edges`].
    pub edge: usize,
}

/// The edges into each block from reachable ones, in [`Function::order`].
pub type Predecessors<'a> = Lists<'a, Block, Incoming>;

pub fn predecessors<'a>(f: &Function, arena: &'a Bump) -> Predecessors<'a> {
    let mut pairs = BumpVec::with_capacity_in(2 * f.order.len(), arena);
    for &from in &f.order {
        for edge in f.op(f.terminator(from)).edges().indices() {
            pairs.push((f.edges[edge].target, Incoming { from, edge }));
        }
    }
    Lists::new(f.blocks.len(), pairs.iter().copied(), arena)
}

/// How many edges enter each block from reachable ones.
pub fn predecessor_counts<'a>(f: &Function, arena: &'a Bump) -> Table<'a, Block, u32> {
    let mut counts = Table::new(arena, f.blocks.len(), 0);
    for &block in &f.order {
        f.successors(block).iter().for_each(|edge| counts[edge.target] += 1);
    }
    counts
}

/// [`predecessor_counts`], where the address of a block counts as one more way in.
pub fn entrance_counts<'a>(f: &Function, arena: &'a Bump) -> Table<'a, Block, u32> {
    let mut counts = predecessor_counts(f, arena);
    f.labels.iter().for_each(|&(_, block)| counts[block] += 1);
    counts
}

/// The blocks that an edge leads back to, against the order: the headers of loops, and entrances of other cycles.
pub fn retreating_targets<'a>(f: &Function, arena: &'a Bump) -> Table<'a, Block, bool> {
    let (mut is_passed, mut is_target) =
        (Table::new(arena, f.blocks.len(), false), Table::new(arena, f.blocks.len(), false));
    for &block in &f.order {
        is_passed[block] = true;
        f.successors(block).iter().for_each(|edge| is_target[edge.target] |= is_passed[edge.target]);
    }
    is_target
}
