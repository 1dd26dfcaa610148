//! Takes apart the loads, stores and block parameters of small structs, so that their members can be followed.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::cfg;
use crate::ir::{Context, Edge, Editor, Function, Op, Result, Table, Type, Types, Value};

/// The most members that are worth it.
const MEMBERS: u64 = 6;

/// Each member's type and offset, if none is an aggregate itself.
fn members(types: &Types, ty: Type) -> Option<SmallVec<[(Type, u32); 4]>> {
    let aggregate = types.aggregate(ty).filter(|it| it.depth == 1 && (1..=MEMBERS).contains(&it.parts))?;
    (0..aggregate.parts).map(|index| types.member(ty, index).map(|(ty, offset)| (ty, offset as u32))).collect()
}

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let types = &cx.module.types;
    let predecessors = cfg::predecessors(f, cx.arena);
    // Members are taken out in front of a terminator, where there is no room after an `invoke`.
    let is_plain =
        |f: &Function, block| matches!(f.op(f.terminator(block)), Op::Jump(_) | Op::Branch(_) | Op::Switch(_));
    let mut is_split = Table::new(cx.arena, f.blocks.len(), false);
    for &block in &f.order[1..] {
        is_split[block] = f.params(block).iter().any(|&param| members(types, f.ty(param)).is_some())
            && predecessors.of(block).iter().all(|incoming| is_plain(f, incoming.from));
    }
    let is_access = |&value: &Value| {
        matches!(f.op(value), Op::Load(_) | Op::Store(_))
            && (f.ty(value).is_aggregate() || f.ty(f.args(value)[0]).is_aggregate())
    };
    if !f.order.iter().any(|&block| is_split[block] || f.body(block).iter().any(is_access)) {
        return Ok(());
    }
    let mut current = None;
    Editor::new(f, cx.arena).edit(|ed, value| {
        if current.replace(ed.block()) != Some(ed.block()) && is_split[ed.block()] {
            split_params(ed, types);
        }
        match (ed.f.op(value), ed.f.args(value)) {
            (Op::Load(access), &[address])
                if let Some(members) = members(types, ed.f.ty(value))
                    && access.is_plain() =>
            {
                let loaded: SmallVec<[_; 4]> =
                    members.iter().map(|&(ty, offset)| ed.load(ty, address, offset, access)).collect();
                return assemble(ed, value, &loaded);
            }
            (Op::Store(access), &[stored, address])
                if let Some(members) = members(types, ed.f.ty(stored))
                    && access.is_plain() =>
            {
                let parts = take_apart(ed, types, stored);
                return parts
                    .into_iter()
                    .zip(members)
                    .for_each(|(part, (_, offset))| ed.store(part, address, offset, access));
            }
            _ => {}
        }
        // Edges to one block must have equal arguments, so they share the members.
        let mut done = FxHashMap::default();
        for edge in ed.f.op(value).edges().indices() {
            let Edge { target, args, .. } = ed.f.edges[edge];
            if is_split[target] {
                let args: &Vec<Value> = done
                    .entry(target)
                    .or_insert_with(|| args.indices().flat_map(|at| take_apart(ed, types, ed.f.lists[at])).collect());
                ed.f.edges[edge].args = ed.f.lists.add(args);
            }
        }
        ed.keep(value);
    });
    Ok(())
}

fn take_apart(ed: &mut Editor, types: &Types, whole: Value) -> SmallVec<[Value; 4]> {
    let Some(members) = members(types, ed.f.ty(whole)) else { return smallvec::smallvec![whole] };
    members.iter().zip(0..).map(|(&(ty, _), index)| ed.emit(Op::ExtractValue(index), ty, &[whole])).collect()
}

/// Makes `whole` an instruction that puts its members together.
fn assemble(ed: &mut Editor, whole: Value, members: &[Value]) {
    let ty = ed.f.ty(whole);
    let start = ed.undef(ty);
    members.iter().zip(0..).fold(start, |rest, (&member, index)| ed.emit(Op::InsertValue(index), ty, &[rest, member]));
    ed.rename_last(whole);
}

fn split_params(ed: &mut Editor, types: &Types) {
    let (block, mut params) = (ed.block(), Vec::new());
    for at in ed.f.blocks[block].params.indices() {
        let (param, first) = (ed.f.lists[at], params.len());
        match members(types, ed.f.ty(param)) {
            Some(members) => {
                params.extend(members.iter().map(|&(ty, _)| ed.f.add(Op::Param, ty, &[], ed.pos)));
                assemble(ed, param, &params[first..]);
            }
            None => params.push(param),
        }
    }
    ed.f.blocks[block].params = ed.f.lists.add(&params);
}
