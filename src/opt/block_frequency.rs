//! Guesses how often each block runs, for the allocator and for block layout.
//!
//! No later pass changes the control flow. It leaves each loop's blocks together in the order.

use bumpalo::collections::Vec as BumpVec;

use crate::analysis::Loops;
use crate::ir::{Block, CallFlags, Context, Edge, Function, Heat, IntPredicate, Op, Result, Table};

/// How often a loop is taken to run each time it is entered.
const TRIPS: f32 = 10.0;
const HOTTEST: f32 = 1e12;
/// Relative weights of an edge that leads only to failure, of a loop's exit, and of any other.
const FAILING: f32 = 1.0 / 65536.0;
const EXITING: f32 = 1.0 / (TRIPS - 1.0);
/// Two values are seldom equal, and a number is seldom negative.
const SELDOM: f32 = 0.6;

pub fn estimate(f: &mut Function, cx: &Context) -> Result<()> {
    if f.order.len() > 1 {
        let loops = Loops::new(f, cx.arena);
        f.heat.resize(f.blocks.len());
        weigh_edges(f, &loops, cx);
        spread(f, &loops, cx);
    }
    Ok(())
}

/// Whether a block throws, aborts or calls something `cold`.
fn is_failure(f: &Function, block: Block) -> bool {
    f.body(block).iter().any(|&value| match f.op(value) {
        Op::Call(call) => f.calls[call].flags.intersects(CallFlags::COLD | CallFlags::NO_RETURN),
        op => matches!(op, Op::Unreachable | Op::LandingPad(_)),
    })
}

/// Which edge of a conditional branch the look of its condition speaks against.
fn seldom_taken(f: &Function, block: Block) -> Option<usize> {
    let branch = f.terminator(block);
    let condition = *f.args(branch).first().filter(|_| matches!(f.op(branch), Op::Branch(_)))?;
    let (Op::Icmp(predicate) | Op::CompareWords(predicate)) = f.op(condition) else {
        return matches!(f.op(condition), Op::Overflows(_) | Op::OverflowsWords(_)).then_some(0);
    };
    match (predicate, f.int_of(*f.args(condition).last()?)) {
        (IntPredicate::Eq, _) | (IntPredicate::Slt, Some(0 | 1)) => Some(0),
        (IntPredicate::Ne, _) | (IntPredicate::Sgt, Some(0 | -1)) => Some(1),
        _ => None,
    }
}

/// Makes the weights of each block's edges add up to [`Edge::CERTAIN`].
fn weigh_edges(f: &mut Function, loops: &Loops, cx: &Context) {
    let mut fails = Table::new(cx.arena, f.blocks.len(), false);
    let mut weights = BumpVec::new_in(cx.arena);
    for position in (0..f.order.len()).rev() {
        let block = f.order[position];
        let edges = f.successors(block);
        fails[block] = is_failure(f, block) || !edges.is_empty() && edges.iter().all(|edge| fails[edge.target]);
        let (is_weighed, seldom) = (edges.iter().any(|edge| edge.weight != 0), seldom_taken(f, block));
        let exits = |edge: &Edge| loops.around(block).is_some_and(|header| !loops.contains(header, edge.target));
        weights.clear();
        weights.extend(edges.iter().enumerate().map(|(index, edge)| match () {
            () if fails[edge.target] => FAILING,
            () if is_weighed => (edge.weight as f32).max(FAILING),
            () if exits(edge) => EXITING,
            () if seldom == Some(index) => SELDOM,
            () => 1.0,
        }));
        let total: f32 = weights.iter().sum();
        for (edge, weight) in f.op(f.terminator(block)).edges().indices().zip(&weights) {
            f.edges[edge].weight = ((weight / total * Edge::CERTAIN as f32) as u32).max(1);
        }
    }
}

/// Pours each block's frequency along its forward edges. What leaves a loop is scaled to what entered it.
fn spread(f: &mut Function, loops: &Loops, cx: &Context) {
    let mut inflow = Table::new(cx.arena, f.blocks.len(), 0.0f32);
    inflow[Function::ENTRY] = 1.0;
    let (mut open, mut exits) = (BumpVec::new_in(cx.arena), BumpVec::<(Block, f32)>::new_in(cx.arena));
    for position in 0..f.order.len() {
        let block = f.order[position];
        let mut frequency = inflow[block].max(1.0 / HOTTEST);
        if loops.is_header(block) {
            open.push((block, frequency, exits.len()));
            frequency = (frequency * TRIPS).min(HOTTEST);
        }
        f.heat[block] = Heat { frequency, loop_depth: loops.depth(block), is_header: loops.is_header(block) };
        for edge in f.successors(block) {
            match open.last() {
                Some(&(header, ..)) if !loops.contains(header, edge.target) => {
                    exits.push((edge.target, frequency * edge.probability()))
                }
                _ => inflow[edge.target] += frequency * edge.probability(),
            }
        }
        while let Some(&(_, entering, first)) =
            open.last().filter(|&&(header, ..)| loops.range(header).end == position + 1)
        {
            // A loop whose exits all fail keeps them rare.
            let leaving = exits[first..].iter().map(|exit| exit.1).sum::<f32>().max(entering / TRIPS / TRIPS);
            exits.drain(first..).for_each(|(target, flow)| inflow[target] += flow / leaving * entering);
            open.pop();
        }
    }
}
