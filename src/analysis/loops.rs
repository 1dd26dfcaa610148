//! Natural loops, and a block order that keeps each loop together.

use std::ops::Range;

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;

use super::Dominators;
use super::cfg::{self, Incoming, Predecessors};
use crate::ir::{Block, Function, Sets, Table};

#[derive(Clone, Copy, Default)]
struct LoopMember {
    /// The header of the innermost loop around this block; for a header, around its own loop.
    outer: Option<Block>,
    /// For a header, the blocks of its loop, inner loops included. Otherwise zero.
    size: u32,
    position: u32,
    depth: u32,
}

/// A loop is named by its header. A cycle with several entrances is no loop.
pub struct Loops<'a> {
    members: Table<'a, Block, LoopMember>,
    pub predecessors: Predecessors<'a>,
}

impl<'a> Loops<'a> {
    /// Also rearranges [`Function::order`], so that each loop is a range that starts with its header.
    pub fn new(f: &mut Function, arena: &'a Bump) -> Self {
        let predecessors = cfg::predecessors(f, arena);
        let mut loops = Self { members: Table::new(arena, f.blocks.len(), LoopMember::default()), predecessors };
        // Nearly always, each edge that goes back closes a loop, and no dominators are needed to tell.
        if loops.discover(f, |_, _| true, arena).is_none() {
            let dominators = Dominators::new(f, &loops.predecessors, arena);
            loops.discover(f, |header, from| dominators.dominates(header, from), arena);
        }
        loops.arrange(f, arena);
        loops
    }

    /// Walks back from each back edge that `closes` a loop, inner loops first. A finished loop is crossed in
    /// one step. Gives up on a walk that gets past its header, which is then no header.
    fn discover(&mut self, f: &Function, closes: impl Fn(Block, Block) -> bool, arena: &Bump) -> Option<()> {
        let mut finished = Sets::new(arena, f.blocks.len());
        let mut pending = BumpVec::new_in(arena);
        f.order
            .iter()
            .zip(0..)
            .for_each(|(&block, position)| self.members[block] = LoopMember { position, ..LoopMember::default() });
        for (position, &header) in f.order.iter().enumerate().rev() {
            let sources = self.predecessors.of(header).iter().map(|incoming| incoming.from);
            pending.extend(sources.filter(|&from| self.position(from) >= position && closes(header, from)));
            self.members[header].size = u32::from(!pending.is_empty());
            while let Some(block) = pending.pop().map(|block| finished.leader(block)) {
                if self.position(block) < position {
                    return None;
                } else if block != header {
                    finished.join(block, header);
                    self.members[block].outer = Some(header);
                    self.members[header].size += self.members[block].size.max(1);
                    pending.extend(self.predecessors.of(block).iter().map(|incoming| incoming.from));
                }
            }
        }
        Some(())
    }

    fn arrange(&mut self, f: &mut Function, arena: &Bump) {
        let mut next_inside = Table::new(arena, f.blocks.len(), 0);
        let mut next_outside = 0;
        for &block in arena.alloc_slice_copy(&f.order).iter() {
            let LoopMember { outer, size, .. } = self.members[block];
            let next = outer.map_or(&mut next_outside, |header| &mut next_inside[header]);
            let position = std::mem::replace(next, *next + size.max(1));
            let depth = outer.map_or(0, |header| self.members[header].depth) + u32::from(size > 0);
            self.members[block] = LoopMember { outer, size, position, depth };
            (next_inside[block], f.order[position as usize]) = (position + 1, block);
        }
    }

    pub fn is_header(&self, block: Block) -> bool {
        self.members[block].size > 0
    }

    /// The innermost loop that holds a block.
    pub fn around(&self, block: Block) -> Option<Block> {
        if self.is_header(block) { Some(block) } else { self.members[block].outer }
    }

    pub fn depth(&self, block: Block) -> u32 {
        self.members[block].depth
    }

    /// A block's index in [`Function::order`].
    pub fn position(&self, block: Block) -> usize {
        self.members[block].position as usize
    }

    /// The positions of a loop's blocks.
    pub fn range(&self, header: Block) -> Range<usize> {
        self.position(header)..self.position(header) + self.members[header].size as usize
    }

    /// The edges into a loop from outside.
    pub fn entrances(&self, header: Block) -> impl Iterator<Item = Incoming> {
        self.predecessors.of(header).iter().copied().filter(move |incoming| !self.contains(header, incoming.from))
    }

    /// The edges back to a loop's header.
    pub fn latches(&self, header: Block) -> impl Iterator<Item = Incoming> {
        self.predecessors.of(header).iter().copied().filter(move |incoming| self.contains(header, incoming.from))
    }

    pub fn contains(&self, header: Block, block: Block) -> bool {
        self.range(header).contains(&self.position(block))
    }
}
