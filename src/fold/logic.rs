//! Takes apart the logic between producers and their consumers, so that each can be folded.
//!
//! ```text
//! br (not c), A, B             =>  br c, B, A
//! br (c and d), A, B           =>  br c, next, B;  next: br d, A, B
//! select (c and d), x, y       =>  select c, (select d, x, y), y
//! ```
//! `or` is the mirror image, and both may be spelt as a `select` with a constant arm.

use super::producer;
use crate::config::Optimizations;
use crate::ir::{BinaryOp, CastOp, Context, Edge, Editor, Function, Inst, Op, Result, Table, Type, Value};

/// How many conditions one consumer is split into, at most.
const BRANCH_STEPS: usize = 16;
const SELECT_STEPS: usize = 2;

enum Logic {
    Not(Value),
    /// If `first` is `decisive`, so is the result; otherwise the result is `second`.
    Either {
        first: Value,
        decisive: bool,
        second: Value,
    },
}

/// Reads an `i1` that has one use as logic on other conditions.
fn logic(f: &Function, uses: &Table<Value, u32>, value: Value) -> Option<Logic> {
    let either = |first, decisive, second| {
        // Splitting pays only if it frees a producer; plain bits are cheaper to combine than to test.
        let is_plain = |it| producer(f, it).is_none() && !matches!(f.op(it), Op::Binary(_) | Op::Select);
        let is_private = uses.get(value) == Some(1);
        (is_private && !(is_plain(first) && is_plain(second))).then_some(Logic::Either { first, decisive, second })
    };
    match (f.op(value), f.args(value)) {
        _ if f.ty(value) != Type::I1 => None,
        (Op::Binary(BinaryOp::Xor), &[a, b]) if f.bits_of(b) == Some(1) => Some(Logic::Not(a)),
        (Op::Binary(BinaryOp::And), &[a, b]) => either(a, false, b),
        (Op::Binary(BinaryOp::Or), &[a, b]) => either(a, true, b),
        (Op::Select, &[a, b, no]) if f.bits_of(no) == Some(0) => either(a, false, b),
        (Op::Select, &[a, yes, b]) if f.bits_of(yes) == Some(1) => either(a, true, b),
        _ => None,
    }
}

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    if !cx.config.allows(Optimizations::FOLD) {
        return Ok(());
    }
    let is_logic = |inst: &Inst| inst.ty == Type::I1 && matches!(inst.op, Op::Binary(_) | Op::Select);
    if !f.insts.values().any(is_logic) {
        return Ok(());
    }
    let uses = f.count_uses(cx.arena);
    let consumed = |f: &Function, value| super::consumer(f.op(value)).and_then(|_| logic(f, &uses, f.args(value)[0]));
    Editor::new(f, cx.arena).edit_where(
        |f, value| consumed(f, value).is_some(),
        |ed, value| {
            match (ed.f.op(value), consumed(ed.f, value)) {
                (Op::Branch(edges), Some(_)) => {
                    split_branch(ed, &uses, ed.f.args(value)[0], [0, 1].map(|index| ed.f.edges[edges][index]));
                }
                (Op::Select, Some(_)) if ed.f.ty(value).is_word() && logic(ed.f, &uses, value).is_none() => {
                    let chosen = split_select(ed, &uses, ed.f.operands(value), SELECT_STEPS);
                    ed.replace(value, chosen);
                }
                (Op::Cast(extend), Some(Logic::Not(condition))) => {
                    let ty = ed.f.ty(value);
                    // `not c` extends to c's own extension, with its true value's bits flipped.
                    let (extended, one) = (ed.cast(extend, condition, ty), ed.constant(Type::I1, 1));
                    let truth = ed.resize(one, ty, extend == CastOp::SExt);
                    let flipped = ed.binary(BinaryOp::Xor, extended, truth);
                    ed.replace(value, flipped);
                }
                _ => return ed.keep(value),
            }
            cx.count(|| "fold: logic taken apart".into());
        },
    );
    Ok(())
}

fn split_branch(ed: &mut Editor, uses: &Table<Value, u32>, mut condition: Value, [mut yes, mut no]: [Edge; 2]) {
    let mut pending = bumpalo::vec![in ed.arena];
    let mut steps = 0;
    loop {
        steps += 1;
        match logic(ed.f, uses, condition).filter(|_| steps < BRANCH_STEPS) {
            Some(Logic::Not(inner)) => (condition, yes, no) = (inner, no, yes),
            Some(Logic::Either { first, decisive, second }) => {
                // Each of the two is taken to decide half of the time that either does.
                let (block, decided) = (ed.new_block(&[]), if decisive { &mut yes } else { &mut no });
                decided.weight = decided.weight.div_ceil(2);
                pending.push((block, second, yes, no));
                let onward = Edge { weight: yes.weight.saturating_add(no.weight), ..ed.edge(block, &[]) };
                *(if decisive { &mut no } else { &mut yes }) = onward;
                condition = first;
            }
            None => {
                ed.branch(condition, yes, no);
                let Some((block, second, next_yes, next_no)) = pending.pop() else { return };
                ed.switch_to(block);
                (condition, yes, no) = (second, next_yes, next_no);
            }
        }
    }
}

fn split_select(ed: &mut Editor, uses: &Table<Value, u32>, [condition, yes, no]: [Value; 3], steps: usize) -> Value {
    let operands = match logic(ed.f, uses, condition).filter(|_| steps > 0) {
        None => return ed.select(condition, yes, no),
        Some(Logic::Not(inner)) => [inner, no, yes],
        Some(Logic::Either { first, decisive, second }) => {
            let undecided = split_select(ed, uses, [second, yes, no], steps - 1);
            if decisive { [first, yes, undecided] } else { [first, undecided, no] }
        }
    };
    split_select(ed, uses, operands, steps - 1)
}
