//! The dominator tree.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;

use cranelift_entity::EntityRef;

use super::cfg::Predecessors;
use crate::ir::{Block, Function, Table};

/// The dominator tree of the reachable blocks, by Lengauer and Tarjan's semidominators.
pub struct Dominators<'a, B = Block> {
    parent: Table<'a, B, B>,
    /// Each block's subtree, as a range of preorder numbers.
    subtree: Table<'a, B, (u32, u32)>,
}

impl<'a> Dominators<'a> {
    pub fn new(f: &Function, predecessors: &Predecessors, arena: &'a Bump) -> Self {
        let successors = |block| f.successors(block).iter().map(|edge| edge.target);
        let predecessors = |block| predecessors.of(block).iter().map(|incoming| incoming.from);
        Self::of_graph(f.blocks.len(), &f.order, successors, predecessors, arena)
    }
}

impl<'a, B: EntityRef> Dominators<'a, B> {
    /// For any graph whose blocks are numbered below `count`. In `order`, each follows its dominators.
    pub fn of_graph<S: Iterator<Item = B>, P: Iterator<Item = B>>(
        count: usize,
        order: &[B],
        successors: impl Fn(B) -> S,
        predecessors: impl Fn(B) -> P,
        arena: &'a Bump,
    ) -> Self {
        let parent = immediate_dominators(count, order[0], successors, predecessors, arena);
        let mut size = Table::new(arena, count, 1);
        for &block in order[1..].iter().rev() {
            size[parent[block]] += size[block];
        }
        // While children are being placed, the range's end is where the next one goes.
        let mut subtree = Table::new(arena, count, (0, 0));
        subtree[order[0]] = (0, 1);
        for &block in &order[1..] {
            let start = subtree[parent[block]].1;
            subtree[parent[block]].1 += size[block];
            subtree[block] = (start, start + 1);
        }
        Self { parent, subtree }
    }

    /// The immediate dominator; the entry is its own.
    pub fn parent(&self, block: B) -> B {
        self.parent[block]
    }

    /// The block's place in a preorder walk of the tree.
    pub fn preorder(&self, block: B) -> u32 {
        self.subtree[block].0
    }

    /// A block dominates itself.
    pub fn dominates(&self, above: B, below: B) -> bool {
        let (start, end) = self.subtree[above];
        (start..end).contains(&self.subtree[below].0)
    }
}

/// A block in the depth-first tree; all fields but the first are preorder numbers.
#[derive(Clone, Copy)]
struct Vertex<B> {
    block: B,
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

fn immediate_dominators<B: EntityRef, S: Iterator<Item = B>, P: Iterator<Item = B>>(
    count: usize,
    entry: B,
    successors: impl Fn(B) -> S,
    predecessors: impl Fn(B) -> P,
    arena: &Bump,
) -> Table<'_, B, B> {
    let mut number = Table::new(arena, count, u32::MAX);
    let mut tree = BumpVec::with_capacity_in(count, arena);
    let mut pending = BumpVec::with_capacity_in(count, arena);
    pending.push((entry, 0));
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
            for target in successors(block).filter(|&target| number[target] == u32::MAX) {
                pending.push((target, own));
            }
        }
    }

    let mut path = BumpVec::new_in(arena);
    // The vertex of least semidominator between `start` and the vertices not yet done, which are below `done`.
    let mut evaluate = |tree: &mut [Vertex<B>], start: u32, done: u32| {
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
        for from in predecessors(tree[own].block) {
            let semi = match number[from] {
                earlier if earlier as usize <= own => earlier,
                later => {
                    let best = evaluate(&mut tree, later, own as u32 + 1);
                    tree[best as usize].semi
                }
            };
            tree[own].semi = tree[own].semi.min(semi);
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

    let mut parent = Table::new(arena, count, entry);
    for own in 1..tree.len() {
        if tree[own].dominator != tree[own].semi {
            tree[own].dominator = tree[tree[own].dominator as usize].dominator;
        }
        parent[tree[own].block] = tree[tree[own].dominator as usize].block;
    }
    parent
}
