//! Removes what nothing observable depends on, and block parameters that always get the same value.

use bumpalo::collections::Vec as BumpVec;

use crate::analysis::cfg::{self, Predecessors};
use crate::analysis::identity::Identity;
use crate::analysis::purity;
use crate::ir::{Block, Context, Editor, Function, Op, Result, Table, Value};

pub fn remove(f: &mut Function, cx: &Context) -> Result<()> {
    let predecessors = cfg::predecessors(f, cx.arena);
    if forward_settled_params(f, &predecessors) {
        Editor::new(f, cx.arena).edit_where(|_, _| false, Editor::keep);
    }
    let live = mark(f, &predecessors, cx);
    for position in 0..f.order.len() {
        let block = f.order[position];
        f.blocks[block].insts = f.lists.retain(f.blocks[block].insts, |value| live[value]);
        if position == 0 || f.params(block).iter().all(|&param| live[param]) {
            continue;
        }
        let kept = &*cx.arena.alloc_slice_fill_iter(f.params(block).iter().map(|&param| live[param]));
        let mut prune = |list| {
            let mut kept = kept.iter();
            f.lists.retain(list, |_| kept.next() == Some(&true))
        };
        f.blocks[block].params = prune(f.blocks[block].params);
        for incoming in predecessors.of(block) {
            f.edges[incoming.edge].args = prune(f.edges[incoming.edge].args);
        }
    }
    Ok(())
}

/// Makes an alias of each parameter that gets only itself and one other value. Returns whether any is.
fn forward_settled_params(f: &mut Function, predecessors: &Predecessors) -> bool {
    let mut found = false;
    for position in 1..f.order.len() {
        let block = f.order[position];
        for (index, at) in f.blocks[block].params.indices().enumerate() {
            let param = f.lists[at];
            let args =
                predecessors.of(block).iter().map(|incoming| f.resolve(f.lists[f.edges[incoming.edge].args][index]));
            let mut others = args.filter(|&arg| arg != param);
            if let Some(only) =
                others.next().filter(|&first| others.all(|arg| Identity::of(f, arg) == Identity::of(f, first)))
            {
                // The one value dominates this block, so it has been settled already.
                f.redefine(param, Op::Alias, &[only]);
                found = true;
            }
        }
    }
    found
}

/// One backward sweep meets most users before what they use. Only a back edge sends it to what it has passed.
fn mark<'a>(f: &Function, predecessors: &Predecessors, cx: &Context<'a>) -> Table<'a, Value, bool> {
    let mut live = Table::new(cx.arena, f.insts.len(), false);
    let mut owners: Table<Value, (Block, u32)> = Table::new(cx.arena, f.insts.len(), (Function::ENTRY, 0));
    let mut is_swept = Table::new(cx.arena, f.insts.len(), false);
    let mut pending = BumpVec::new_in(cx.arena);
    for &block in f.order.iter().rev() {
        for &value in f.body(block).iter().rev() {
            is_swept[value] = true;
            if live[value] | f.op(value).has_effect()
                && (live[value] || !cx.config.optimizer || !purity::is_reading_call(f, value))
            {
                live[value] = true;
                f.args(value).iter().for_each(|&used| live[used] = true);
            }
        }
        for (&param, index) in f.params(block).iter().zip(0..) {
            (owners[param], is_swept[param]) = ((block, index), true);
            if live[param] {
                pending.push(param);
            }
        }
        while let Some(value) = pending.pop() {
            let mut reach = |used: Value| {
                if !std::mem::replace(&mut live[used], true) && is_swept[used] {
                    pending.push(used);
                }
            };
            f.args(value).iter().copied().for_each(&mut reach);
            if matches!(f.op(value), Op::Param) {
                let (block, index) = owners[value];
                for incoming in predecessors.of(block) {
                    reach(f.lists[f.edges[incoming.edge].args][index as usize]);
                }
            }
        }
    }
    live
}
