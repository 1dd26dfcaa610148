//! Routes every `indirectbr` of a function through one.
//!
//! A `blockaddress` is a single place, so the moves on the way into its block must be the same
//! whichever branch is taken. Emission copies the shared jump back into its predecessors.

use smallvec::SmallVec;

use super::WORD;
use super::runtime::temporary;
use crate::ir::{Block, Context, Edge, Editor, Function, Op, Result, Table, Type, Value};

/// Each branch has an argument for every parameter of every target. They go through the stack instead
/// if that makes more than this many for each argument and edge that the function had.
const GROWTH: usize = 8;

pub fn merge(f: &mut Function, cx: &Context) -> Result<()> {
    let is_indirect = |&&block: &&Block| matches!(f.op(f.terminator(block)), Op::IndirectBranch(_));
    let branches = if f.labels.is_empty() { 0 } else { f.order.iter().filter(is_indirect).count() };
    if branches < 2 {
        return Ok(());
    }
    // The parameters of all targets, end to end.
    let mut first_param: Table<Block, Option<usize>> = Table::new(cx.arena, f.blocks.len(), None);
    let (mut targets, mut types, mut size) = (Vec::new(), Vec::new(), 0);
    for edge in f.order.iter().filter(is_indirect).flat_map(|&block| f.successors(block)) {
        size += 1 + edge.args.len();
        first_param[edge.target].get_or_insert_with(|| {
            targets.push((edge.target, types.len()..types.len() + edge.args.len()));
            types.extend(f.params(edge.target).iter().map(|&param| f.ty(param)));
            types.len() - edge.args.len()
        });
    }

    // Where the stored arguments of each target are loaded. That is what its address then names.
    let mut loaders = Table::new(cx.arena, f.blocks.len(), None);
    let mut ed = Editor::new(f, cx.arena);
    let (passed, stored) = types.split_at(if branches * types.len() <= GROWTH * size { types.len() } else { 0 });
    let slots: Vec<_> = stored.iter().map(|ty| temporary(&mut ed, ty.store_size(), WORD.align)).collect();
    // The shared block takes the address, and then the arguments that are passed.
    let shared = ed.new_block(&[&[Type::PTR], passed].concat());
    let mut is_written = false;
    ed.edit(|ed, value| {
        let Op::IndirectBranch(edges) = ed.f.op(value) else { return ed.keep(value) };
        let mut args = SmallVec::<[Value; 8]>::from_slice(ed.f.args(value));
        args.extend(passed.iter().map(|&ty| ed.undef(ty)));
        for edge in edges.indices() {
            let Edge { target, args: own, .. } = ed.f.edges[edge];
            for (at, index) in own.indices().zip(first_param[target].expect("it was listed above")..) {
                match slots.get(index) {
                    Some(&slot) => ed.store(ed.f.lists[at], slot, 0, WORD),
                    None => args[1 + index] = ed.f.lists[at],
                }
            }
        }
        let edge = ed.edge(shared, &args);
        ed.jump(edge);
        if std::mem::replace(&mut is_written, true) {
            return;
        }
        let params = ed.f.blocks[shared].params;
        let mut onward = Vec::new();
        for (target, range) in targets.iter().cloned() {
            onward.push(if range.is_empty() {
                ed.edge(target, &[])
            } else if slots.is_empty() {
                Edge { target, args: params.slice(1 + range.start..1 + range.end), weight: 0 }
            } else {
                let loader = ed.new_block(&[]);
                ed.switch_to(loader);
                let args: Vec<_> = range.map(|index| ed.load(types[index], slots[index], 0, WORD)).collect();
                let edge = ed.edge(target, &args);
                ed.jump(edge);
                loaders[target] = Some(loader);
                ed.edge(loader, &[])
            });
        }
        ed.switch_to(shared);
        ed.terminate(Op::IndirectBranch, &[ed.f.lists[params][0]], &onward);
    });
    ed.f.labels.iter_mut().for_each(|(_, block)| *block = loaders[*block].unwrap_or(*block));
    super::ssa_repair::run(ed.f, cx)
}
