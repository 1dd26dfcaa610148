//! Loop rotation: a test at the top of a loop is copied in front of it, which leaves the original at the bottom.
//!
//! The loop then has one branch in each trip, and its body is sure to run, so loads can be hoisted out of it.

use crate::analysis::{Dominators, Loops};
use crate::ir::{Block, Contents, Context, Function, FunctionFlags, Op, Result};
use crate::opt::duplicate::{Duplicator, can_duplicate, can_redirect};
use crate::opt::evaluate;

/// The most that the header may cost.
const HEADER: u32 = 16;

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let loops = Loops::new(f, cx.arena);
    let most = if f.attrs.flags.contains(FunctionFlags::MIN_SIZE) { 2 } else { HEADER };
    let headers: Vec<Block> = f
        .order
        .iter()
        .copied()
        .filter(|&block| loops.is_header(block) && should_rotate(f, &loops, block, most))
        .collect();
    if headers.is_empty() {
        return Ok(());
    }
    let dominators = Dominators::new(f, &loops.predecessors, cx.arena);
    let mut duplicator = Duplicator::new(f, cx.arena);
    // A header may lead straight to a later one, whose guard its own must then lead to.
    for &header in headers.iter().rev() {
        let guard = duplicator.copy(f, &[header]);
        loops.entrances(header).for_each(|incoming| f.edges[incoming.edge].target = guard);
        cx.count(|| "loop-rotation: loops".into());
    }
    duplicator.finish(f, &dominators, cx);
    f.contents |= Contents::REDUNDANCIES;
    Ok(())
}

fn should_rotate(f: &Function, loops: &Loops, header: Block, most: u32) -> bool {
    let exits = |block| f.successors(block).iter().any(|edge| !loops.contains(header, edge.target));
    matches!(f.op(f.terminator(header)), Op::Branch(_))
        && exits(header)
        && !loops.latches(header).all(|latch| exits(latch.from))
        && loops.entrances(header).all(|it| can_redirect(f, it.from, it.edge))
        && f.body(header).iter().map(|&value| evaluate::cost(f, value)).sum::<u32>() <= most
        && can_duplicate(f, header)
}
