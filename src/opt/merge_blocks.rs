//! Joins each block to the one that it jumps to, if that has no other entrance.
//!
//! Lowering folds an instruction only into others of its block, and allocation pays for every block.

use bumpalo::collections::Vec as BumpVec;

use crate::analysis::cfg;
use crate::ir::{Context, Edge, Function, Op, Result, Table};

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let entrances = cfg::entrance_counts(f, cx.arena);

    let mut is_joined = Table::new(cx.arena, f.blocks.len(), false);
    let mut body = BumpVec::new_in(cx.arena);
    for position in 0..f.order.len() {
        let first = f.order[position];
        let mut last = first;
        while let (Op::Jump(_), &[Edge { target, args, .. }]) = (f.op(f.terminator(last)), f.successors(last))
            && (!is_joined[first] && entrances[target] == 1 && args.is_empty())
        {
            body.extend_from_slice(f.body(last));
            body.pop();
            (is_joined[target], last) = (true, target);
        }
        if last != first {
            body.extend_from_slice(f.body(last));
            f.blocks[first].insts = f.lists.add(&body);
            body.clear();
        }
    }
    f.order.retain(|&block| !is_joined[block]);
    Ok(())
}
