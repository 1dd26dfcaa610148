//! Jump threading by tail duplication: an edge that decides the branch of a short block gets its own copy of
//! that block, without the branch.

use smallvec::SmallVec;

use super::constant_folding::Scalar;
use super::duplicate::{Duplicator, can_duplicate, can_redirect};
use super::evaluate::{Evaluation, Known};
use crate::analysis::Dominators;
use crate::analysis::cfg::{self, Incoming};
use crate::ir::{Block, Contents, Context, Function, FunctionFlags, Op, Result, Type};

/// The most instructions and parameters of a block that is looked at, and the most that a copy may cost.
const LENGTH: usize = 20;
const COST: u32 = 6;
/// The work is the product of a block's entrances and its exits, so one of the two must be at most this.
const EDGES: usize = 256;

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    if f.order.len() < 4 {
        return Ok(());
    }
    let predecessors = cfg::predecessors(f, cx.arena);
    let is_header = cfg::retreating_targets(f, cx.arena);
    let mut evaluation = Evaluation::new(cx.module);
    let most = if f.attrs.flags.contains(FunctionFlags::OPT_SIZE) { COST / 2 } else { COST };
    // A block, one of its edges, and an edge into it that is sure to go on along that.
    let mut threads: Vec<(Block, usize, usize)> = Vec::new();
    for &block in &f.order {
        let is_short = f.body(block).len() + f.params(block).len() <= LENGTH;
        let has_own_condition = || f.args(f.terminator(block)).first().is_some_and(|key| f.body(block).contains(key));
        // Threading past a loop's header would give the loop a second entrance.
        if f.successors(block).len() < 2
            || predecessors.of(block).len() < 2
            || f.successors(block).len().min(predecessors.of(block).len()) > EDGES
            || is_header[block]
            || !is_short
            || f.params(block).is_empty() && has_own_condition()
            || !can_duplicate(f, block)
        {
            continue;
        }
        let first = threads.len();
        for &incoming in predecessors.of(block).iter().filter(|it| can_redirect(f, it.from, it.edge)) {
            let taken = decide(f, block, incoming, &predecessors, &mut evaluation).filter(|_| evaluation.cost <= most);
            threads.extend(taken.map(|taken| (block, taken, incoming.edge)));
        }
        crate::ir::sort_by_rank(&mut threads[first..], |thread| thread.1 as u32);
    }
    if threads.is_empty() {
        return Ok(());
    }
    let dominators = Dominators::new(f, &predecessors, cx.arena);
    let mut duplicator = Duplicator::new(f, cx.arena);
    // Later blocks go first, so that the copies of earlier ones lead to theirs.
    for group in threads.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).rev() {
        let (block, taken, _) = group[0];
        let copy = duplicator.copy(f, &[block]);
        let terminator = f.terminator(copy);
        f.redefine(terminator, Op::Jump(f.op(terminator).edges().slice(taken..taken + 1)), &[]);
        group.iter().for_each(|&(.., edge)| f.edges[edge].target = copy);
        cx.count(|| "tail-duplication: blocks".into());
    }
    duplicator.finish(f, &dominators, cx);
    f.contents |= Contents::REDUNDANCIES;
    Ok(())
}

/// The edge that a block takes when it is entered in one way.
fn decide(
    f: &Function,
    block: Block,
    incoming: Incoming,
    predecessors: &cfg::Predecessors,
    evaluation: &mut Evaluation,
) -> Option<usize> {
    evaluation.clear();
    // The branch that leads here, perhaps through one block, has settled its own condition.
    let last_branch = match predecessors.of(incoming.from) {
        &[only] if f.successors(incoming.from).len() == 1 => only,
        _ => incoming,
    };
    let branch = f.terminator(last_branch.from);
    let is_settled = matches!(f.op(branch), Op::Branch(_));
    if is_settled {
        let bits = (last_branch.edge == f.op(branch).edges().indices().start).into();
        evaluation.set(f.args(branch)[0], Known::Number(Scalar { ty: Type::I1, bits }));
    }
    let arguments: SmallVec<_> = evaluation.arguments(f, f.edges[incoming.edge]);
    if !is_settled && arguments.iter().all(|&argument| argument == Known::Nothing) {
        return None;
    }
    evaluation.enter(f, block, &arguments);
    evaluation.run(f, block);
    evaluation.decided.get(&block).copied()
}
