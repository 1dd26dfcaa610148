//! Routes every `indirectbr` of a function through one.
//!
//! A `blockaddress` is a single place, so the moves on the way into its block must be the same
//! whichever branch is taken. Emission copies the shared jump back into its predecessors.

use smallvec::SmallVec;

use crate::ir::{Block, Context, Edge, Editor, Function, Op, Result, Table, Type, Value};

pub fn merge(f: &mut Function, cx: &Context) -> Result<()> {
    let is_indirect = |&&block: &&Block| matches!(f.op(f.terminator(block)), Op::IndirectBranch(_));
    if f.labels.is_empty() || f.order.iter().filter(is_indirect).count() < 2 {
        return Ok(());
    }
    // The shared block takes the address, and then the arguments of every target.
    let mut first_argument: Table<Block, Option<usize>> = Table::new(cx.arena, f.blocks.len(), None);
    let (mut targets, mut types) = (Vec::new(), vec![Type::PTR]);
    for edge in f.order.iter().filter(is_indirect).flat_map(|&block| f.successors(block)) {
        first_argument[edge.target].get_or_insert_with(|| {
            targets.push((edge.target, types.len()..types.len() + edge.args.len()));
            types.extend(f.params(edge.target).iter().map(|&param| f.ty(param)));
            types.len() - edge.args.len()
        });
    }

    let mut ed = Editor::new(f, cx.arena);
    let shared = ed.new_block(&types);
    let mut is_written = false;
    ed.edit(|ed, value| {
        let Op::IndirectBranch(edges) = ed.f.op(value) else {
            ed.keep(value);
            return;
        };
        let mut args: SmallVec<[Value; 8]> = types.iter().map(|&ty| ed.undef(ty)).collect();
        args[0] = ed.f.args(value)[0];
        for edge in &ed.f.edges[edges] {
            let first = first_argument[edge.target].expect("it was listed above");
            args[first..first + edge.args.len()].copy_from_slice(&ed.f.lists[edge.args]);
        }
        let edge = ed.edge(shared, &args);
        ed.jump(edge);
        if !std::mem::replace(&mut is_written, true) {
            ed.switch_to(shared);
            let params = ed.f.blocks[shared].params;
            let onward = |(target, range): &(Block, std::ops::Range<usize>)| Edge {
                target: *target,
                args: params.slice(range.clone()),
                weight: 0,
            };
            ed.terminate(Op::IndirectBranch, &[ed.f.lists[params][0]], &targets.iter().map(onward).collect::<Vec<_>>());
        }
    });
    super::ssa_repair::run(ed.f, cx)
}
