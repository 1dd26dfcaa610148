//! Gives each loop a preheader: a block that jumps to it, and is its only entrance.

use bumpalo::Bump;

use crate::analysis::Loops;
use crate::ir::{Block, BlockData, Edge, Function, Op, Type};
use crate::opt::duplicate::can_redirect;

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
            let block = block_before(f, header);
            loops.entrances(header).for_each(|incoming| f.edges[incoming.edge].target = block);
        }
    }
    if f.blocks.len() == blocks {
        return loops;
    }
    f.reorder(arena);
    Loops::new(f, arena)
}

/// A new block that passes its parameters on.
pub fn block_before(f: &mut Function, target: Block) -> Block {
    let params: Vec<_> = f.blocks[target].params.indices().map(|at| f.duplicate(f.lists[at])).collect();
    let edge = Edge { target, args: f.lists.add(&params), weight: 0 };
    let edges = f.edges.add(&[edge]);
    let jump = f.add(Op::Jump(edges), Type::VOID, &[], f[f.body(target)[0]].pos);
    f.blocks.push(BlockData { params: f.lists.add(&params), insts: f.lists.add(&[jump]) })
}
