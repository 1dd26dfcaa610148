//! The order of blocks in memory. It comes after allocation, when it is known which stubs stayed empty.
//!
//! When optimising, blocks are joined into chains along their heaviest edges, as Pettis and Hansen do.

use bumpalo::collections::Vec as BumpVec;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::tail_merge;
use crate::config::Optimizations;
use crate::ir::{Context, Table};
use crate::x86::{BlockId, Code, Exit, MachBlock, MachFunction};

/// The most instructions of an indirect jump's block that are copied into each block that leads to it.
const COPIED_INSTRUCTIONS: usize = 16;
/// A loop is aligned if it runs this many times as often as it is fallen into, and as its function.
const ALIGNED_RATIO: f32 = 4.0;

#[derive(Clone, Copy, Default)]
struct BlockPlace {
    /// Where an empty block leads in the end.
    forward: Option<BlockId>,
    /// A block whose instructions stand in for this one's jump to it.
    copied: Option<BlockId>,
    /// Worked out only where such blocks must start with `endbr32`.
    is_entered_indirectly: bool,
    frequency: f32,
    is_destination: bool,
    is_aligned: bool,
    /// It stands in for a block that does the same.
    is_shared: bool,
}

pub struct Layout<'a> {
    pub order: BumpVec<'a, BlockId>,
    places: Table<'a, BlockId, BlockPlace>,
}

impl<'a> Layout<'a> {
    pub fn new(m: &MachFunction, cx: &Context<'a>) -> Self {
        let places = Table::new(cx.arena, m.blocks.len(), BlockPlace::default());
        let mut layout = Self { order: BumpVec::with_capacity_in(m.order.len(), cx.arena), places };
        m.order.iter().for_each(|&block| layout.places[block].frequency = m.blocks[block].frequency);
        // Inline assembly may define labels, so no two copies of it are the same. A table names each funclet.
        let is_anonymous = m.asms.is_empty() && m.funclet_table.is_none();
        layout.bypass_blocks(m, cx.config.optimizes(Optimizations::TAIL_MERGING) && is_anonymous);
        if m.rules.mark_targets {
            layout.find_indirect_entrances(m);
        }
        if cx.config.optimizes(Optimizations::COPY_DISPATCH) && !m.block_addresses.is_empty() {
            layout.copy_dispatch(m);
        }
        if cx.config.optimizes(Optimizations::LAYOUT) && layout.order.len() > 2 {
            layout.chain(m, cx);
        }
        if cx.config.optimizes(Optimizations::ALIGN_LOOPS) && !m.optimize_size {
            layout.align_loops(m, cx);
        }
        layout
    }

    #[inline]
    pub fn destination(&self, block: BlockId) -> BlockId {
        self.places[block].forward.unwrap_or(block)
    }

    pub fn copied_after(&self, block: BlockId) -> Option<BlockId> {
        self.places[block].copied
    }

    fn is_cold(&self, block: BlockId) -> bool {
        self.places[block].frequency < MachBlock::COLD
    }

    pub fn is_shared(&self, block: BlockId) -> bool {
        self.places[block].is_shared
    }

    pub fn is_aligned(&self, block: BlockId) -> bool {
        self.places[block].is_aligned
    }

    pub fn is_entered_indirectly(&self, block: BlockId) -> bool {
        self.places[block].is_entered_indirectly
    }

    /// Bypasses each block that is empty, or has a twin. Going backwards settles a run of them in one step
    /// each. A block that has become a destination stays, which also keeps an empty endless loop.
    fn bypass_blocks(&mut self, m: &MachFunction, merges: bool) {
        let mut originals =
            FxHashMap::with_capacity_and_hasher(if merges { m.order.len() / 2 } else { 0 }, FxBuildHasher);
        for &block in m.order[1..].iter().rev() {
            let onward = match (m.blocks[block].exit, m.successors(block)) {
                (Exit::Jump, &[onward]) => Some(self.destination(onward)),
                (Exit::Done, []) => None,
                _ => continue,
            };
            let destination = match onward {
                _ if self.places[block].is_destination => continue,
                Some(onward) if tail_merge::emitting(m, block).next().is_none() => onward,
                _ if merges => {
                    let original = *originals.entry((onward, tail_merge::fingerprint(m, block))).or_insert(block);
                    if original == block || !tail_merge::are_twins(m, original, block) {
                        continue;
                    }
                    self.places[original].frequency += self.places[block].frequency;
                    self.places[original].is_shared = true;
                    original
                }
                _ => continue,
            };
            self.places[destination].is_destination = true;
            self.places[block].forward = (destination != block).then_some(destination);
        }
        for &block in &m.order {
            if self.places[block].forward.is_none() {
                self.order.push(block);
            }
        }
    }

    fn find_indirect_entrances(&mut self, m: &MachFunction) {
        let invokes = m.order.iter().filter(|&&block| matches!(m.blocks[block].exit, Exit::Invoke(_)));
        let landings = invokes.map(|&block| m.successors(block)[1]);
        for block in landings.chain(m.block_addresses.iter().filter_map(|&(_, block)| block)) {
            let block = self.destination(block);
            self.places[block].is_entered_indirectly = true;
        }
    }

    /// Gives each handler of an interpreter its own indirect jump, which saves a jump and predicts better.
    fn copy_dispatch(&mut self, m: &MachFunction) {
        for &block in self.order.iter().filter(|&&block| m.blocks[block].exit == Exit::Jump) {
            let target = self.destination(m.successors(block)[0]);
            let body = m.body(target);
            let is_dispatch = body.last().is_some_and(|&last| m.insts[last].template.code == Code::Jmp_rm32);
            if is_dispatch && body.len() <= COPIED_INSTRUCTIONS {
                self.places[block].copied = Some(target);
            }
        }
    }

    /// The edges that could fall through, each with how often it is taken.
    fn edges(&self, m: &MachFunction, from: BlockId) -> impl Iterator<Item = (BlockId, f32)> {
        let block = &m.blocks[from];
        let count = match block.exit {
            Exit::Branch(_) => 2,
            Exit::Done => 0,
            _ => usize::from(self.copied_after(from).is_none()),
        };
        m.successors(from)[..count].iter().map(move |&to| {
            let frequency = if block.exit == Exit::Jump { self.places[from].frequency } else { m.blocks[to].frequency };
            (self.destination(to), frequency)
        })
    }

    fn positions(&self, m: &MachFunction, cx: &Context<'a>) -> Table<'a, BlockId, u32> {
        let mut positions = Table::new(cx.arena, m.blocks.len(), 0);
        self.order.iter().zip(0..).for_each(|(&block, position)| positions[block] = position);
        positions
    }

    fn chain(&mut self, m: &MachFunction, cx: &Context<'a>) {
        let positions = self.positions(m, cx);
        let mut candidates = BumpVec::new_in(cx.arena);
        for &from in &self.order {
            let is_conditional = matches!(m.blocks[from].exit, Exit::Branch(_));
            for (to, frequency) in self.edges(m, from) {
                // Falling through saves a whole instruction only where it replaces a plain jump. A
                // conditional back edge is the cheapest way to close a loop, so it stays one.
                let is_back = positions[to] <= positions[from];
                if !(is_conditional && is_back) && self.is_cold(from) == self.is_cold(to) {
                    let worth = if is_conditional { frequency } else { 1.25 * frequency };
                    candidates.push((!worth.to_bits(), positions[from], positions[to]));
                }
            }
        }
        candidates.sort_unstable();

        // By position. `far_end` is kept up only at a chain's two ends.
        let count = self.order.len();
        let next = cx.arena.alloc_slice_fill_copy(count, None);
        let has_previous = cx.arena.alloc_slice_fill_copy(count, false);
        let far_end = cx.arena.alloc_slice_fill_with(count, |position| position);
        for &(_, from, to) in &candidates {
            let (from, to) = (from as usize, to as usize);
            if next[from].is_none() && !has_previous[to] && far_end[from] != to {
                let (head, tail) = (far_end[from], far_end[to]);
                (next[from], has_previous[to], far_end[head], far_end[tail]) = (Some(to), true, tail, head);
            }
        }

        let blocks = std::mem::replace(&mut self.order, BumpVec::with_capacity_in(count, cx.arena));
        let members = |head| std::iter::successors(Some(head), |&position: &usize| next[position]);
        let heads = (0..count).filter(|&position| !has_previous[position]);
        let rank = |head: usize| (head != 0 && self.is_cold(blocks[head]), members(head).min(), head);
        let mut chains = BumpVec::from_iter_in(heads.map(rank), cx.arena);
        chains.sort_unstable();
        self.order.extend(chains.iter().flat_map(|&(.., head)| members(head)).map(|position| blocks[position]));
    }

    fn align_loops(&mut self, m: &MachFunction, cx: &Context<'a>) {
        let positions = self.positions(m, cx);
        for &from in &self.order {
            let backwards = self.edges(m, from).find(|&(to, _)| positions[to] <= positions[from]);
            if let Some((top, frequency)) = backwards {
                let previous = self.order[positions[top] as usize - 1];
                let fallen_into =
                    self.edges(m, previous).find(|&(to, _)| to == top).map_or(0.0, |(_, frequency)| frequency);
                self.places[top].is_aligned |= frequency >= ALIGNED_RATIO * fallen_into.max(1.0);
            }
        }
    }
}
