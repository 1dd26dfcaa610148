//! The stretches of the order that control can go round: from a *header* to the last block that jumps back to it.
//!
//! Two that overlap are made to nest, so a cycle with several entrances is no special case.

use std::ops::Range;

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;

use crate::ir::{Lists, Table};
use crate::x86::{BlockId, Exit, MachFunction};

pub struct Cycles<'a> {
    pub predecessors: Lists<'a, BlockId, BlockId>,
    /// For a header, the position in the code where its cycle ends. Else zero.
    ends: Table<'a, BlockId, u32>,
}

/// Whether the edge between two blocks goes back in the order.
pub fn is_back_edge(m: &MachFunction, from: BlockId, to: BlockId) -> bool {
    m.blocks[from].code.start >= m.blocks[to].code.start
}

impl<'a> Cycles<'a> {
    pub fn new(m: &MachFunction, arena: &'a Bump) -> Self {
        let mut ends = Table::new(arena, m.blocks.len(), 0);
        let mut edges = BumpVec::with_capacity_in(m.block_lists.mark(), arena);
        for &from in &m.order {
            for &to in m.successors(from) {
                edges.push((to, from));
                if is_back_edge(m, from, to) {
                    ends[to] = m.blocks[from].code.end;
                }
            }
        }
        let mut later = BumpVec::<Range<u32>>::new_in(arena);
        for &header in m.order.iter().rev() {
            let end = &mut ends[header];
            if *end != 0 {
                while let Some(inner) = later.pop_if(|inner| inner.start < *end) {
                    *end = inner.end.max(*end);
                }
                later.push(m.blocks[header].code.start..*end);
            }
        }
        Self { predecessors: Lists::new(m.blocks.len(), edges.iter().copied(), arena), ends }
    }

    #[inline]
    pub fn is_header(&self, block: BlockId) -> bool {
        self.ends[block] != 0
    }

    /// Whether a block is one way out of a branch, and ends in a jump.
    #[inline]
    pub fn is_stub(&self, m: &MachFunction, block: BlockId) -> bool {
        m.blocks[block].exit == Exit::Jump
            && matches!(self.predecessors.of(block), &[only] if m.blocks[only].exit != Exit::Jump)
    }

    /// The order in pieces, each an outermost cycle or a block that is in none.
    pub fn regions<'m>(&self, m: &'m MachFunction) -> impl Iterator<Item = &'m [BlockId]> {
        let mut rest = &m.order[..];
        std::iter::from_fn(move || {
            let end = self.ends[*rest.first()?];
            rest.split_off(..1 + rest[1..].iter().take_while(|&&block| m.blocks[block].code.start < end).count())
        })
    }
}

/// The cycles around a block, outermost first, for a walk in the order.
pub struct Nest<'a>(BumpVec<'a, Range<u32>>);

impl<'a> Nest<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Self(BumpVec::new_in(arena))
    }

    #[inline]
    pub fn enter(&mut self, m: &MachFunction, cycles: &Cycles, block: BlockId) {
        let start = m.blocks[block].code.start;
        while self.0.pop_if(|cycle| cycle.end <= start).is_some() {}
        if cycles.is_header(block) {
            self.0.push(start..cycles.ends[block]);
        }
    }

    /// The end of the outermost cycle that starts after a position. A value from there that is used here
    /// may be needed again until then.
    #[inline]
    pub fn end_after(&self, position: u32) -> Option<u32> {
        self.0.get(self.0.partition_point(|cycle| cycle.start <= position)).map(|cycle| cycle.end)
    }
}
