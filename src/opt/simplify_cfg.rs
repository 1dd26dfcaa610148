//! Simplifies terminators, and sends edges past empty blocks.

use smallvec::SmallVec;

use super::merge_blocks;
use crate::analysis::identity::Identity;
use crate::analysis::{cfg, purity};
use crate::ir::{
    BinaryOp, Block, CallFlags, Context, Edge, Editor, FuncletPad, Function, IntPredicate, Op, Result, Span, Table,
    Value,
};

/// The most instructions that a landing pad is followed through.
const CLEANUP: usize = 24;
/// An empty block with several entrances stays if it passes on more arguments than this.
const ARGUMENTS: usize = 12;

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let never_returns = f.calls.values().any(|call| call.flags.contains(CallFlags::NO_RETURN));
    if never_returns && (0..f.order.len()).filter(|&position| end_at_noreturn(f, f.order[position])).count() > 0 {
        f.reorder(cx.arena);
    }
    if f.order.len() == 1 {
        return Ok(());
    }
    if f.order[1..].iter().any(|&block| f.body(block).len() == 1 && f.successors(block).len() == 1) {
        bypass_empty_blocks(f, cx);
        f.reorder(cx.arena);
    }
    let is_wanted =
        |f: &Function, terminator| matches!(f.op(terminator), Op::Branch(_) | Op::Switch(_) | Op::Invoked(_));
    Editor::new(f, cx.arena).rewrite_terminators(is_wanted, |ed, terminator| match ed.f.op(terminator) {
        Op::Branch(edges) => branch(ed, terminator, edges),
        Op::Switch(edges) => switch(ed, terminator, edges),
        op => invoke(ed, terminator, op.edges()),
    });
    merge_blocks::run(f, cx)
}

/// Returns whether the block has lost any edge.
fn end_at_noreturn(f: &mut Function, block: Block) -> bool {
    let deciding = CallFlags::NO_RETURN | CallFlags::INVOKE | CallFlags::MUST_TAIL;
    let never_returns = |&value: &Value| match f.op(value) {
        Op::Call(call) => f.calls[call].flags & deciding == CallFlags::NO_RETURN,
        _ => false,
    };
    let Some(last) = f.body(block).iter().position(never_returns) else { return false };
    let had_edges = !f.successors(block).is_empty();
    let (insts, end) = (f.blocks[block].insts.slice(0..last + 2), f.terminator(block));
    f.redefine(end, Op::Unreachable, &[]);
    f.lists[insts][last + 1] = end;
    f.blocks[block].insts = insts;
    had_edges
}

fn is_unreachable(f: &Function, edge: Edge) -> bool {
    let body = f.body(edge.target);
    body.len() <= CLEANUP
        && f.op(f.terminator(edge.target)) == Op::Unreachable
        && body[..body.len() - 1].iter().all(|&value| is_idle(f, value))
}

fn is_idle(f: &Function, value: Value) -> bool {
    purity::is_pure(f, value) || matches!(f.op(value), Op::Lifetime(_))
}

fn branch(ed: &mut Editor, terminator: Value, edges: Span<Edge>) {
    let (f, condition) = (&*ed.f, ed.f.args(terminator)[0]);
    let [yes, no] = [0, 1].map(|side| f.edges[edges][side]);
    match (f.op(condition), f.args(condition)) {
        _ if yes.target == no.target || is_unreachable(f, no) => ed.jump(yes),
        _ if is_unreachable(f, yes) => ed.jump(no),
        (Op::Binary(BinaryOp::Xor), &[negated, one]) if f.bits_of(one) == Some(1) => ed.branch(negated, no, yes),
        _ => ed.keep(terminator),
    }
}

fn switch(ed: &mut Editor, terminator: Value, edges: Span<Edge>) {
    let (f, key) = (&*ed.f, ed.f.args(terminator)[0]);
    let all = || f.args(terminator)[1..].iter().copied().zip(f.edges[edges][1..].iter().copied());
    let mut default = f.edges[edges][0];
    let mut cases: Vec<(Value, Edge)> =
        all().filter(|&(_, edge)| edge.target != default.target && !is_unreachable(f, edge)).collect();
    if cases.len() <= 2 && is_unreachable(f, default) {
        default = cases.pop().map_or(default, |(_, edge)| edge);
    }
    let taken_for = |arm| {
        f.bits_of(arm)
            .map(|bits| cases.iter().find(|case| f.bits_of(case.0) == Some(bits)).map_or(default, |case| case.1))
    };
    match (&cases[..], f.op(key), f.args(key)) {
        ([], ..) => ed.jump(default),
        (_, Op::Select, &[condition, yes, no]) if let (Some(yes), Some(no)) = (taken_for(yes), taken_for(no)) => {
            ed.branch(condition, yes, no)
        }
        (&[(case, edge)], ..) => {
            let is_case = ed.icmp(IntPredicate::Eq, key, case);
            ed.branch(is_case, edge, default);
        }
        _ if cases.len() + 1 == edges.len() => ed.keep(terminator),
        _ => {
            let (operands, edges): (Vec<_>, Vec<_>) = [(key, default)].into_iter().chain(cases).unzip();
            ed.terminate(Op::Switch, &operands, &edges);
        }
    }
}

fn invoke(ed: &mut Editor, terminator: Value, edges: Span<Edge>) {
    let [normal, unwinding] = [0, 1].map(|side| ed.f.edges[edges][side]);
    match ed.last().map(|last| ed.f.op(last)) {
        Some(Op::Call(call))
            if ed.f.calls[call].flags.contains(CallFlags::NO_UNWIND) || only_resumes(ed.f, unwinding.target) =>
        {
            ed.f.calls[call].flags -= CallFlags::INVOKE;
            ed.jump(normal);
        }
        _ => ed.keep(terminator),
    }
}

/// Whether a landing pad catches nothing, and does nothing but throw its own exception on.
fn only_resumes(f: &Function, mut block: Block) -> bool {
    /// The members of the exception that a value holds, a bit for each.
    type Members = u8;
    let pad = f.body(block)[0];
    if !matches!(f.op(pad), Op::LandingPad(pad) if f.pads[pad].clauses.is_empty()) {
        return false;
    }
    let mut known: SmallVec<[(Value, Members); 8]> = smallvec::smallvec![(pad, 0b11)];
    let mut at = 1;
    for _ in 0..CLEANUP {
        let value = f.body(block)[at];
        let of = |value| known.iter().rfind(|it| it.0 == value).map_or(0, |it| it.1);
        at += 1;
        match (f.op(value), f.args(value)) {
            (Op::Resume, &[exception]) => return of(exception) == 0b11,
            (Op::ExtractValue(index @ ..2), &[whole]) => known.push((value, of(whole) & 1 << index)),
            (Op::InsertValue(index @ ..2), &[whole, member]) => {
                known.push((value, of(whole) & !(1 << index) | of(member) & 1 << index))
            }
            (Op::Jump(edges), _) if f.edges[edges][0].args.len() <= ARGUMENTS => {
                let Edge { target, args, .. } = f.edges[edges][0];
                let passed: SmallVec<[_; 4]> =
                    f.params(target).iter().zip(&f.lists[args]).map(|(&param, &arg)| (param, of(arg))).collect();
                known.extend(passed);
                (block, at) = (target, 0);
            }
            (Op::Unwind(edges), _) => match f.edges[edges] {
                [] => return true,
                [Edge { target, .. }] if FuncletPad::of(f, target) == Some(FuncletPad::Cleanup) => {
                    (block, at) = (target, 1)
                }
                _ => return false,
            },
            _ if is_idle(f, value) => {}
            _ => return false,
        }
    }
    false
}

/// A loop's header stays, or it would become one loop with the next one inside.
fn bypass_empty_blocks(f: &mut Function, cx: &Context) {
    let passes_on =
        |&block: &Block| f.body(block).len() == 1 && f.successors(block).len() == 1 && !f.params(block).is_empty();
    let uses = f.order[1..].iter().any(passes_on).then(|| f.count_uses(cx.arena));
    let entrances = cfg::predecessor_counts(f, cx.arena);
    let mut is_empty = Table::new(cx.arena, f.blocks.len(), false);
    let is_header = cfg::retreating_targets(f, cx.arena);
    // For each block, the last source that was seen to have an edge to it, and that edge's arguments.
    let mut entered: Table<Block, Option<(Block, Span<Value>)>> = Table::new(cx.arena, f.blocks.len(), None);
    let mut args = Vec::new();
    for position in (0..f.order.len()).rev() {
        let block = f.order[position];
        let op = f.op(f.terminator(block));
        // The uses were counted with the arguments that its edge has now.
        let is_passage = !is_header[block] && only_passes_on(f, block, uses.as_ref());
        f.edges[op.edges()].iter().for_each(|edge| entered[edge.target] = Some((block, edge.args)));
        for index in op.edges().indices().filter(|_| !matches!(op, Op::IndirectBranch(_) | Op::AsmJumped(_))) {
            let edge = f.edges[index];
            if !is_empty[edge.target] {
                continue;
            }
            let onward = f.successors(edge.target)[0];
            let passed = |&arg: &Value| {
                f.params(edge.target).iter().position(|&param| param == arg).map_or(arg, |at| f.lists[edge.args][at])
            };
            args.clear();
            args.extend(f.lists[onward.args].iter().map(passed));
            let new = match entered[onward.target] {
                Some((source, other)) if source == block => {
                    let agree =
                        f.lists[other].iter().zip(&args).all(|(&a, &b)| Identity::of(f, a) == Identity::of(f, b));
                    agree.then(|| f.lists.duplicate(other))
                }
                _ => Some(f.lists.add(&args)),
            };
            if let Some(args) = new {
                f.edges[index] = Edge { target: onward.target, args, ..edge };
                entered[onward.target] = Some((block, args));
            }
        }
        if is_passage {
            let passed = f.successors(block)[0].args.len();
            is_empty[block] = passed <= ARGUMENTS || entrances[block] == 1 && f.params(block).is_empty();
        }
    }
}

/// Whether a block is only a jump, and has few parameters, which nothing else uses.
fn only_passes_on(f: &Function, block: Block, uses: Option<&Table<Value, u32>>) -> bool {
    let (&[jump], params) = (f.body(block), f.params(block)) else { return false };
    let Op::Jump(edges) = f.op(jump) else { return false };
    let passed = &f.lists[f.edges[edges][0].args];
    let is_only_passed = |param: &Value| {
        uses.is_some_and(|uses| uses[*param] as usize == passed.iter().filter(|&arg| arg == param).count())
    };
    params.len() <= ARGUMENTS && params.iter().all(is_only_passed)
}
