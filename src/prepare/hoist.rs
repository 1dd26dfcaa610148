//! Moves vector constants, and SSE instructions whose operands do not change, in front of their loop.
//!
//! The input has had this done already, but not the steps that one vector operation expands into.
//! Needs block frequencies. None of these instructions can trap, so each may run where it did not before.

use bumpalo::collections::Vec as BumpVec;
use rustc_hash::FxHashMap;

use crate::config::Optimizations;
use crate::ir::cfg::{Dominators, Predecessors};
use crate::ir::{Block, Contents, Context, Function, Op, Result, Sse, Table, Value};

/// How many times as often a block must run as the one that takes over its work.
const GAIN: f32 = 3.0;

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    if !f.contents.contains(Contents::VECTORS) || !cx.config.optimizes(Optimizations::HOIST_VECTORS) {
        return Ok(());
    }
    let dominators = Dominators::new(f, &Predecessors::new(f, cx.arena), cx.arena);
    let mut homes = f.locate_values(cx.arena);
    // For each block, the nearest dominator that is outside its loop.
    let mut outside = Table::new(cx.arena, f.blocks.len(), Function::ENTRY);
    let mut moved: BumpVec<(Block, Value)> = BumpVec::new_in(cx.arena);
    let mut copies = FxHashMap::default();
    for position in 1..f.order.len() {
        let (block, parent) = (f.order[position], dominators.parent(f.order[position]));
        let is_seldom = |other: Block| GAIN * f.heat[other].frequency < f.heat[block].frequency;
        let target = if is_seldom(parent) { parent } else { outside[parent] };
        outside[block] = target;
        if !is_seldom(target) || matches!(f.op(f.terminator(target)), Op::Invoked(_) | Op::AsmJumped(_)) {
            continue;
        }
        for at in f.blocks[block].insts.indices() {
            let value = f.lists[at];
            if !matches!(f.op(value), Op::Sse(..)) {
                continue;
            }
            if f.args(value).iter().all(|&arg| dominators.dominates(homes[arg], target)) {
                homes[value] = target;
                moved.push((target, value));
            } else if let Some(last) = f[value].args.indices().last()
                && let constant = f.lists[last]
                && matches!(f.op(constant), Op::Zero | Op::Compose)
            {
                f.lists[last] = *copies.entry((target, constant)).or_insert_with(|| {
                    let copy = f.add(Op::Sse(Sse::Copy, 0), f.ty(constant), &[constant], f[value].pos);
                    moved.push((target, copy));
                    copy
                });
            }
        }
        f.blocks[block].insts = f.lists.retain(f.blocks[block].insts, |value| homes[value] == block);
    }
    moved.sort_by_key(|&(block, _)| block);
    for arrivals in moved.chunk_by(|a, b| a.0 == b.0) {
        let block = arrivals[0].0;
        let mut body = BumpVec::from_iter_in(f.body(block).iter().copied(), cx.arena);
        let end = body.len() - 1;
        body.splice(end..end, arrivals.iter().map(|&(_, value)| value));
        f.blocks[block].insts = f.lists.add(&body);
    }
    Ok(())
}
