//! The dominator tree.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;

use super::cfg::Predecessors;
use crate::ir::{Block, Function, Table};

/// The dominator tree of the reachable blocks, by Lengauer and Tarjan's semidominators.
pub struct Dominators<'a> {
    parent: Table<'a, Block, Block>,
    /// Each block's subtree, as a range of preorder numbers.
    subtree: Table<'a, Block, (u32, u32)>,
}

impl<'a> Dominators<'a> {
    pub fn new(f: &Function, predecessors: &Predecessors, arena: &'a Bump) -> Self {
        let parent = immediate_dominators(f, predecessors, arena);
        let mut size = Table::new(arena, f.blocks.len(), 1);
        for &block in f.order[1..].iter().rev() {
            size[parent[block]] += size[block];
        }
        // While children are being placed, the range's end is where the next one goes.
        let mut subtree = Table::new(arena, f.blocks.len(), (0, 0));
        subtree[Function::ENTRY] = (0, 1);
        for &block in &f.order[1..] {
            let start = subtree[parent[block]].1;
            subtree[parent[block]].1 += size[block];
            subtree[block] = (start, start + 1);
        }
        Self { parent, subtree }
    }

    /// The immediate dominator; the entry is its own.
    pub fn parent(&self, block: Block) -> Block {
        self.parent[block]
    }

    /// A block dominates itself.
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let (start, end) = self.subtree[above];
        (start..end).contains(&self.subtree[below].0)
    }
}

/// A block in the depth-first tree; all fields but the first are preorder numbers.
#[derive(Clone, Copy)]
struct Vertex {
    block: Block,
    parent: u32,
    semi: u32,
    /// The vertex of least `semi` on the compressed path up to `ancestor`.
    best: u32,
    ancestor: u32,
    dominator: u32,
    /// The first vertex that this one semidominates, and the next with the same `semi`; 0 ends the list.
    bucket: u32,
    next: u32,
}

fn immediate_dominators<'a>(f: &Function, predecessors: &Predecessors, arena: &'a Bump) -> Table<'a, Block, Block> {
    let mut number = Table::new(arena, f.blocks.len(), u32::MAX);
    let mut tree = BumpVec::with_capacity_in(f.order.len(), arena);
    let mut pending = bumpalo::vec![in arena; (Function::ENTRY, 0)];
    while let Some((block, parent)) = pending.pop() {
        if number[block] == u32::MAX {
            let own = tree.len() as u32;
            number[block] = own;
            tree.push(Vertex {
                block,
                parent,
                semi: own,
                best: own,
                ancestor: parent,
                dominator: 0,
                bucket: 0,
                next: 0,
            });
            pending.extend(f.successors(block).iter().map(|edge| (edge.target, own)));
        }
    }

    let mut path = BumpVec::new_in(arena);
    // The vertex of least semidominator between `start` and the vertices not yet done, which are below `done`.
    let mut evaluate = |tree: &mut [Vertex], start: u32, done: u32| {
        let mut top = start as usize;
        while tree[top].ancestor >= done {
            path.push(top);
            top = tree[top].ancestor as usize;
        }
        while let Some(below) = path.pop() {
            if tree[tree[top].best as usize].semi < tree[tree[below].best as usize].semi {
                tree[below].best = tree[top].best;
            }
            tree[below].ancestor = tree[top].ancestor;
            top = below;
        }
        tree[start as usize].best
    };
    for own in (1..tree.len()).rev() {
        for incoming in predecessors.of(tree[own].block) {
            let best = evaluate(&mut tree, number[incoming.from], own as u32 + 1);
            tree[own].semi = tree[own].semi.min(tree[best as usize].semi);
        }
        let Vertex { semi, parent, .. } = tree[own];
        tree[own].next = std::mem::replace(&mut tree[semi as usize].bucket, own as u32);
        let mut waiting = std::mem::take(&mut tree[parent as usize].bucket);
        while waiting != 0 {
            let best = evaluate(&mut tree, waiting, own as u32);
            let deferred = tree[best as usize].semi < tree[waiting as usize].semi;
            tree[waiting as usize].dominator = if deferred { best } else { parent };
            waiting = tree[waiting as usize].next;
        }
    }

    let mut parent = Table::new(arena, f.blocks.len(), Function::ENTRY);
    for own in 1..tree.len() {
        if tree[own].dominator != tree[own].semi {
            tree[own].dominator = tree[tree[own].dominator as usize].dominator;
        }
        parent[tree[own].block] = tree[tree[own].dominator as usize].block;
    }
    parent
}
