//! If-conversion: a branch whose arms only compute a few values becomes selects.

use smallvec::SmallVec;

use crate::analysis::identity::Identity;
use crate::analysis::{cfg, purity};
use crate::ir::{BinaryOp, Block, CastOp, Contents, Context, Edge, Function, Op, Result, Table, Type, Value};

/// What both arms together may cost, and the selects.
const ARMS: u32 = 4;
const SELECTS: u32 = 3;
/// A branch that goes one way this many times as often as the other is well predicted.
const SKEW: u32 = 50;

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let entrances = cfg::entrance_counts(f, cx.arena);
    let mut is_changed = false;
    for position in (0..f.order.len()).rev() {
        if convert(f, f.order[position], &entrances).is_some() {
            is_changed = true;
            cx.count(|| "if-conversion: branches".into());
        }
    }
    if is_changed {
        f.contents |= Contents::REDUNDANCIES;
        f.reorder(cx.arena);
    }
    Ok(())
}

fn cost(f: &Function, value: Value) -> u32 {
    match f.op(value) {
        _ if !purity::can_speculate(f, value) => ARMS + 1,
        Op::Cast(CastOp::Trunc | CastOp::Bitcast | CastOp::PtrToInt | CastOp::IntToPtr) | Op::ExtractValue(_) => 0,
        Op::Binary(op) if op.divides() || op == BinaryOp::FDiv => ARMS + 1,
        _ if f.ty(value).is_word() => 1,
        _ => 2,
    }
}

/// What an edge runs before it reaches a block with other entrances, and the edge into that.
fn arm<'f>(f: &'f Function, edge: Edge, entrances: &Table<Block, u32>) -> (&'f [Value], Edge) {
    match f.body(edge.target) {
        &[ref body @ .., last]
            if matches!(f.op(last), Op::Jump(_)) && entrances[edge.target] == 1 && edge.args.is_empty() =>
        {
            (body, f.successors(edge.target)[0])
        }
        _ => (&[], edge),
    }
}

fn convert(f: &mut Function, block: Block, entrances: &Table<Block, u32>) -> Option<()> {
    let branch = f.terminator(block);
    let (Op::Branch(edges), &[yes, no]) = (f.op(branch), f.successors(block)) else { return None };
    let is_skewed = yes.weight.max(no.weight) / SKEW > yes.weight.min(no.weight);
    let ((first, yes), (second, no)) = (arm(f, yes, entrances), arm(f, no, entrances));
    if yes.target != no.target || is_skewed || first.len() + second.len() > 2 * ARMS as usize {
        return None;
    }
    let pairs: SmallVec<[(Value, Value); 4]> =
        f.lists[yes.args].iter().copied().zip(f.lists[no.args].iter().copied()).collect();
    let differs = |f: &Function, (a, b)| Identity::of(f, a) != Identity::of(f, b);
    let select_cost = |ty: Type| {
        if ty.is_word() {
            1
        } else if ty == Type::I64 || ty == Type::F32 || ty == Type::F64 {
            2
        } else {
            SELECTS + 1
        }
    };
    let selects: u32 = pairs.iter().filter(|&&pair| differs(f, pair)).map(|pair| select_cost(f.ty(pair.0))).sum();
    if selects > SELECTS || first.iter().chain(second).map(|&value| cost(f, value)).sum::<u32>() > ARMS {
        return None;
    }
    let own = f.body(block);
    let kept = own.len() - 1;
    let mut body = [&own[..kept], first, second].concat();
    let (condition, pos) = (f.args(branch)[0], f[branch].pos);
    // A debugger must not stop at the line of an arm that is not taken.
    body[kept..].iter().for_each(|&value| f[value].pos = pos);
    let mut choose = |(a, b)| {
        if differs(f, (a, b)) { *body.push_mut(f.add(Op::Select, f.ty(a), &[condition, a, b], pos)) } else { a }
    };
    let args: SmallVec<[Value; 4]> = pairs.into_iter().map(&mut choose).collect();
    f.edges[edges][0] = Edge { target: yes.target, args: f.lists.add(&args), weight: 0 };
    f.redefine(branch, Op::Jump(edges.slice(0..1)), &[]);
    body.push(branch);
    f.blocks[block].insts = f.lists.add(&body);
    Some(())
}
