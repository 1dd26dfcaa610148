//! Sends jumps straight past a block that only branches on its parameter.
//!
//! Front ends compute `a && b` as a phi of `false` and `b`, and then branch on that. An edge that
//! brings a constant knows where it will end up, and a jump that brings `b` can branch on `b` itself,
//! which leaves the compare beside its consumer.

use crate::config::Optimizations;
use crate::ir::cfg::{self, Incoming, Predecessors};
use crate::ir::{Block, Context, Edge, Function, Op, Result};

fn only_branches(f: &Function, block: Block) -> bool {
    matches!((f.params(block), f.body(block)), (&[param], &[branch]) if matches!(f.op(branch), Op::Branch(_)) && f.args(branch) == [param])
}

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    if !cx.config.optimizes(Optimizations::THREAD_JUMPS) || !f.order.iter().any(|&block| only_branches(f, block)) {
        return Ok(());
    }
    let (uses, predecessors) = (f.count_uses(cx.arena), Predecessors::new(f, cx.arena));
    // Backwards, so that an inner condition, once it branches, is threaded in its turn.
    for position in (1..f.order.len()).rev() {
        let block = f.order[position];
        if only_branches(f, block) && uses[f.params(block)[0]] == 1 {
            predecessors.of(block).iter().for_each(|&incoming| bypass(f, block, incoming));
        }
    }
    cfg::reorder(f, cx.arena);
    Ok(())
}

/// The arguments of the block's own edges dominate it, and so they dominate its predecessors too.
fn bypass(f: &mut Function, block: Block, Incoming { from, edge }: Incoming) {
    let (terminator, condition) = (f.terminator(from), f.lists[f.edges[edge].args][0]);
    if from == block || !f.op(terminator).edges().indices().contains(&edge) {
        return;
    }
    let onward = [f.successors(block)[0], f.successors(block)[1]];
    match (f.op(terminator), f.bits_of(condition)) {
        (Op::Jump(_) | Op::Branch(_), Some(bit)) => {
            let Edge { target, args, .. } = onward[usize::from(bit == 0)];
            // Two edges to one block would have to agree in their arguments.
            if f.successors(from).iter().all(|other| other.target != target) {
                f.edges[edge] = Edge { target, args: f.lists.duplicate(args), ..f.edges[edge] };
            }
        }
        (Op::Jump(_), None) => {
            let copies = onward.map(|edge| Edge { args: f.lists.duplicate(edge.args), ..edge });
            let edges = f.edges.add(&copies);
            f.redefine(terminator, Op::Branch(edges), &[condition]);
        }
        _ => {}
    }
}
