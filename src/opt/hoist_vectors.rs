//! Moves vector constants, and SSE instructions whose operands do not change, in front of their loop.
//! Elsewhere, a constant that needs a register gets one for all its uses in the block.
//!
//! The input has had this done already, but not the steps that one vector operation expands into.
//! Needs block frequencies. None of these instructions can trap, so each may run where it did not before.

use bumpalo::collections::Vec as BumpVec;
use rustc_hash::FxHashMap;

use crate::analysis::{Dominators, cfg};
use crate::ir::{Block, Context, Function, Op, Result, Sse, Table, Value, sort_by_rank};

/// How many times as often a block must run as the one that takes over its work.
const GAIN: f32 = 3.0;

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let dominators = Dominators::new(f, &cfg::predecessors(f, cx.arena), cx.arena);
    let mut homes = f.locate_values(cx.arena);
    // For each block, the nearest dominator that is outside its loop.
    let mut outside = Table::new(cx.arena, f.blocks.len(), Function::ENTRY);
    let mut moved: BumpVec<(Block, Value)> = BumpVec::new_in(cx.arena);
    let mut copies = FxHashMap::default();
    let mut body = BumpVec::new_in(cx.arena);
    for position in 0..f.order.len() {
        let (block, parent) = (f.order[position], dominators.parent(f.order[position]));
        let is_seldom = |other: Block| GAIN * f.heat[other].frequency < f.heat[block].frequency;
        outside[block] = if is_seldom(parent) { parent } else { outside[parent] };
        let ends_plainly =
            !matches!(f.op(f.terminator(outside[block])), Op::Invoked(_) | Op::AsmJumped(_) | Op::Dispatch(_));
        let target = if is_seldom(outside[block]) && ends_plainly { outside[block] } else { block };
        // A call would spill the register, so what follows one starts anew.
        let mut calls = 0;
        for at in f.blocks[block].insts.indices() {
            let value = f.lists[at];
            let mut place = |value, home| if home == block { body.push(value) } else { moved.push((home, value)) };
            calls += u32::from(matches!(f.op(value), Op::Call(_)));
            if matches!(f.op(value), Op::Sse(..))
                && f.args(value).iter().all(|&arg| dominators.dominates(homes[arg], target))
                && target != block
            {
                homes[value] = target;
            } else if let Some(operand) = constant_operand(f, value, target != block) {
                let (constant, home) = (f.lists[operand], if calls == 0 { target } else { block });
                f.lists[operand] = *copies.entry((home, calls, constant)).or_insert_with(|| {
                    let copy = f.add(Op::Sse(Sse::Copy, 0), f.ty(constant), &[constant], f[value].pos);
                    place(copy, home);
                    copy
                });
            }
            place(value, homes[value]);
        }
        if f.body(block) != &body[..] {
            f.blocks[block].insts = f.lists.add(&body);
        }
        body.clear();
    }
    sort_by_rank(&mut moved, |&(block, _)| block.as_u32());
    for arrivals in moved.chunk_by(|a, b| a.0 == b.0) {
        let block = arrivals[0].0;
        body.extend_from_slice(f.body(block));
        let end = body.len() - 1;
        body.splice(end..end, arrivals.iter().map(|&(_, value)| value));
        f.blocks[block].insts = f.lists.add(&body);
        body.clear();
    }
    Ok(())
}

/// Where in [`Function::lists`] an instruction has a vector constant that is better kept in a register.
fn constant_operand(f: &Function, value: Value, in_loop: bool) -> Option<usize> {
    let (operand, reads_pool) = match f.op(value) {
        Op::Store(_) => (f[value].args.indices().next()?, false),
        Op::Sse(..) => (f[value].args.indices().last()?, !in_loop),
        _ => return None,
    };
    let op = f.op(f.lists[operand]);
    (op == Op::Zero || op == Op::Compose && !reads_pool).then_some(operand)
}
