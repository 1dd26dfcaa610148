//! Gives each loop a preheader: a block that jumps to it, and is its only entrance.

use bumpalo::Bump;

use crate::analysis::Loops;
use crate::ir::{Block, Function, Op};
use crate::opt::duplicate::can_redirect;
use crate::opt::jumps::block_before;

pub fn preheader(f: &Function, loops: &Loops, header: Block) -> Option<Block> {
    let mut entrances = loops.entrances(header);
    let only = entrances.next().filter(|_| entrances.next().is_none())?.from;
    matches!(f.op(f.terminator(only)), Op::Jump(_)).then_some(only)
}

/// A loop that is entered through a label or a landing pad gets none.
pub fn insert<'a>(f: &mut Function, arena: &'a Bump) -> Loops<'a> {
    let (loops, blocks) = (Loops::new(f, arena), f.blocks.len());
    for position in 0..f.order.len() {
        let header = f.order[position];
        if loops.is_header(header)
            && preheader(f, &loops, header).is_none()
            && loops.entrances(header).all(|it| can_redirect(f, it.from, it.edge))
        {
            let block = block_before(f, header, Vec::new(), f[f.body(header)[0]].pos);
            loops.entrances(header).for_each(|incoming| f.edges[incoming.edge].target = block);
        }
    }
    if f.blocks.len() == blocks {
        return loops;
    }
    f.reorder(arena);
    Loops::new(f, arena)
}
