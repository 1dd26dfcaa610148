//! Loop rotation: a test at the top of a loop is copied in front of it, which leaves the original at the bottom.
//!
//! The loop then has one branch in each trip, and its body is sure to run, so loads can be hoisted out of it.

use crate::analysis::{Dominators, Loops};
use crate::ir::{Block, Contents, Context, Function, FunctionFlags, Op, Result, Table};
use crate::opt::duplicate::{Duplicator, can_duplicate, can_redirect};
use crate::opt::evaluate;

/// The most that the header may cost.
const HEADER: u32 = 16;

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let loops = Loops::new(f, cx.arena);
    let most = if f.attrs.flags.contains(FunctionFlags::MIN_SIZE) { 2 } else { HEADER };
    let reach = reach(f, &loops, cx);
    let headers: Vec<Block> = f
        .order
        .iter()
        .copied()
        .filter(|&block| loops.is_header(block) && should_rotate(f, &loops, &reach, block, most))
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

/// For each block of a loop, the first and the last position that its edges lead to.
fn reach<'a>(f: &Function, loops: &Loops, cx: &Context<'a>) -> Table<'a, Block, [usize; 2]> {
    let mut reach = Table::new(cx.arena, f.blocks.len(), [usize::MAX, 0]);
    for &block in f.order.iter().filter(|&&block| loops.depth(block) > 0) {
        for position in f.successors(block).iter().map(|edge| loops.position(edge.target)) {
            let [first, last] = reach[block];
            reach[block] = [first.min(position), last.max(position)];
        }
    }
    reach
}

fn should_rotate(f: &Function, loops: &Loops, reach: &Table<Block, [usize; 2]>, header: Block, most: u32) -> bool {
    let exits = |block: Block| reach[block].iter().any(|position| !loops.range(header).contains(position));
    matches!(f.op(f.terminator(header)), Op::Branch(_))
        && exits(header)
        && !loops.latches(header).all(|latch| exits(latch.from))
        && loops.entrances(header).all(|it| can_redirect(f, it.from, it.edge))
        && f.body(header).iter().map(|&value| evaluate::cost(f, value)).sum::<u32>() <= most
        && can_duplicate(f, header)
}
