//! Unrolls in full a short loop whose number of trips follows from constants.

use smallvec::SmallVec;

use crate::analysis::{Dominators, Loops};
use crate::ir::{Block, Contents, Context, Function, FunctionFlags, Result};
use crate::opt::duplicate::{Duplicator, can_duplicate, can_redirect};
use crate::opt::evaluate::{Evaluation, Known};

const TRIPS: usize = 16;
/// The most that all trips together may cost, once their constants are folded.
const COST: u32 = 120;
/// The most instructions that are copied for one loop.
const COPIED: usize = 800;

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    if f.attrs.flags.contains(FunctionFlags::OPT_SIZE) {
        return Ok(());
    }
    let loops = Loops::new(f, cx.arena);
    let mut evaluation = Evaluation::new(cx.module);
    let trips = |&header: &Block| Some((header, count_trips(f, &loops, header, &mut evaluation)?));
    let unrolled: Vec<_> = f.order.iter().filter(|&&block| loops.is_header(block)).filter_map(trips).collect();
    if unrolled.is_empty() {
        return Ok(());
    }
    let dominators = Dominators::new(f, &loops.predecessors, cx.arena);
    let mut duplicator = Duplicator::new(f, cx.arena);
    // Every trip is peeled off. Folding then finds that what is left of the loop is never reached.
    for &(header, trips) in unrolled.iter().rev() {
        let region = f.order[loops.range(header)].to_vec();
        let mut entrances: Vec<usize> = loops.entrances(header).map(|incoming| incoming.edge).collect();
        for _ in 0..trips {
            let first_edge = f.edges.mark();
            let copy = duplicator.copy(f, &region);
            entrances.drain(..).for_each(|edge| f.edges[edge].target = copy);
            entrances.extend((first_edge..f.edges.mark()).filter(|&edge| f.edges[edge].target == header));
        }
        cx.count(|| "loop-unrolling: loops".into());
    }
    duplicator.finish(f, &dominators, cx);
    f.contents |= Contents::UNSIMPLIFIED;
    Ok(())
}

/// How often the header of an innermost loop runs at most, if unrolling pays.
fn count_trips(f: &Function, loops: &Loops, header: Block, evaluation: &mut Evaluation) -> Option<usize> {
    let blocks = &f.order[loops.range(header)];
    let size: usize = blocks.iter().take(COPIED).map(|&block| f.body(block).len()).sum();
    let is_plain = |&block: &Block| (block == header || !loops.is_header(block)) && can_duplicate(f, block);
    if size >= COPIED
        || !blocks.iter().all(is_plain)
        || !loops.entrances(header).all(|it| can_redirect(f, it.from, it.edge))
    {
        return None;
    }
    evaluation.clear();
    let mut arriving: Vec<SmallVec<[Known; 4]>> =
        loops.entrances(header).map(|it| evaluation.arguments(f, f.edges[it.edge])).collect();
    for trips in 1..=TRIPS.min(COPIED / size) {
        evaluation.forget();
        arriving.drain(..).for_each(|arguments| evaluation.enter(f, header, &arguments));
        for &block in blocks {
            for &edge in if evaluation.is_reached(block) { evaluation.run(f, block) } else { &[] } {
                let arguments = evaluation.arguments(f, edge);
                match loops.contains(header, edge.target) {
                    true if edge.target == header => arriving.push(arguments),
                    true if loops.position(edge.target) <= loops.position(block) => return None,
                    true => evaluation.enter(f, edge.target, &arguments),
                    false => {}
                }
            }
        }
        if evaluation.cost > COST || evaluation.decided.is_empty() {
            return None;
        } else if arriving.is_empty() {
            return Some(trips);
        }
    }
    None
}
