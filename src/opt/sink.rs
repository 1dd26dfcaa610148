//! Moves each step of a value by a constant down to its first use in the block.
//!
//! `i + 1` is often computed while `i` is still needed. The two then take two registers, and the
//! loop's back edge gets a copy and a jump. Such an instruction has one operand that is no constant,
//! so moving it down never keeps more values alive. Needs the depths of loops.

use bumpalo::collections::Vec as BumpVec;

use crate::ir::{BinaryOp, Context, Flags, Function, Op, Result, Table, Value};

fn is_step(f: &Function, value: Value) -> bool {
    match (f.op(value), f.args(value)) {
        (Op::Gep { .. }, &[from]) => matches!(f.op(from), Op::Param),
        (Op::Binary(BinaryOp::Add), &[from, by]) => matches!(f.op(from), Op::Param) && f.bits_of(by).is_some(),
        _ => false,
    }
}

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    if f.order.len() == 1 {
        return Ok(());
    }
    let mut is_waiting = Table::new(cx.arena, f.insts.len(), false);
    let (mut steps, mut list) = (BumpVec::new_in(cx.arena), BumpVec::new_in(cx.arena));
    for position in 0..f.order.len() {
        let block = f.order[position];
        if f.heat[block].loop_depth == 0 {
            continue;
        }
        let body = f.body(block);
        // Nothing may come between an `invoke` and its terminator that the landing pad could need.
        if !matches!(f.op(f.terminator(block)), Op::Jump(_) | Op::Branch(_)) || !body.iter().any(|&it| is_step(f, it)) {
            continue;
        }
        // Folded conditions are computed by the branch, so the steps that are left go just before them.
        let tail =
            body[..body.len() - 1].iter().rposition(|&it| !f[it].flags.contains(Flags::DEAD)).map_or(0, |at| at + 1);
        list.clear();
        for (index, &value) in body.iter().enumerate() {
            if index == tail {
                list.extend(steps.drain(..).filter(|&step| std::mem::take(&mut is_waiting[step])));
            }
            if is_step(f, value) && index < tail {
                is_waiting[value] = true;
                steps.push(value);
            } else {
                list.extend(f.args(value).iter().copied().filter(|&arg| std::mem::take(&mut is_waiting[arg])));
                list.push(value);
            }
        }
        let insts = f.blocks[block].insts;
        f.lists[insts].copy_from_slice(&list);
    }
    Ok(())
}
