//! The boolean-folding prepass.
//!
//! A compare, an overflow bit or a `trunc` to `i1` is marked [`Flags::DEAD`] when each of its uses is
//! the condition of a `br`, `select`, `sext` or `zext`. It stays in its list and emits nothing; each
//! consumer sets the flags itself, just before it reads them. Operands are SSA values, so nothing
//! that stands between the two matters.
//!
//! When optimising, a cheap producer is also folded into consumers in other blocks, and into those
//! that it has besides other uses: they get a dead copy of it.

pub mod logic;

use bumpalo::collections::Vec as BumpVec;

use crate::ir::{Block, CastOp, Context, Editor, Flags, Function, Op, Result, Table, Type, Value};

/// What is known of one value's uses.
#[derive(Clone, Copy)]
struct Uses {
    home: Block,
    consumers: u32,
    in_other_block: bool,
    as_value: bool,
}

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let mut repeated = BumpVec::new_in(cx.arena);
    for (value, producer, uses) in find_producers(f, cx).into_iter().filter(|(.., uses)| uses.consumers > 0) {
        match miss(uses, producer, cx) {
            None => f[value].flags |= Flags::DEAD,
            Some(_) if cx.config.optimize && producer.is_cheap => repeated.push(value),
            Some(reason) => cx.count(|| format!("fold: missed, {reason}")),
        }
    }
    if !repeated.is_empty() {
        copy_for_consumers(f, &repeated, cx);
    }
    if cx.stats.is_some() {
        count_folds(f, cx);
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Producer {
    name: &'static str,
    /// It costs no more to repeat than to keep in a register and test.
    is_cheap: bool,
}

#[inline]
fn producer(f: &Function, value: Value) -> Option<Producer> {
    if f.ty(value) != Type::I1 {
        return None;
    }
    let operand_bits = || f.ty(f.args(value)[0]).bits();
    let (name, is_cheap) = match f.op(value) {
        Op::Icmp(_) if operand_bits() <= 32 => ("icmp", true),
        Op::Icmp(_) => ("wide icmp", false),
        Op::Fcmp(_) => ("fcmp", operand_bits() <= 64),
        Op::Cast(CastOp::Trunc) => ("trunc", true),
        Op::Overflows(_) => ("overflow", false),
        _ => return None,
    };
    Some(Producer { name, is_cheap })
}

/// The name of an instruction that can take its first operand whole.
#[inline]
fn consumer(op: Op) -> Option<&'static str> {
    match op {
        Op::Branch(_) => Some("br"),
        Op::Select => Some("select"),
        Op::Cast(CastOp::SExt) => Some("sext"),
        Op::Cast(CastOp::ZExt) => Some("zext"),
        _ => None,
    }
}

/// Most instructions neither take nor make one.
#[inline]
fn may_concern_condition(f: &Function, value: Value) -> bool {
    f.typing_operand(value).is_none_or(|operand| (f.ty(operand) == Type::I1) | (f.ty(value) == Type::I1))
}

fn find_producers<'a>(f: &Function, cx: &Context<'a>) -> BumpVec<'a, (Value, Producer, Uses)> {
    let mut producers = BumpVec::<(Value, Producer, Uses)>::new_in(cx.arena);
    let mut indices = Table::new(cx.arena, f.insts.len(), u32::MAX);
    for &block in &f.order {
        for &value in f.body(block).iter().filter(|&&value| may_concern_condition(f, value)) {
            let mut is_condition = consumer(f.op(value)).is_some();
            f.for_each_use(value, |used| {
                match (producers.get_mut(indices[used] as usize), std::mem::take(&mut is_condition)) {
                    (None, _) => {}
                    (Some((.., uses)), false) => uses.as_value = true,
                    (Some((.., uses)), true) => {
                        uses.consumers += 1;
                        uses.in_other_block |= uses.home != block;
                    }
                }
            });
            if f.ty(value) == Type::I1
                && let Some(producer) = producer(f, value)
            {
                indices[value] = producers.len() as u32;
                producers.push((
                    value,
                    producer,
                    Uses { home: block, consumers: 0, in_other_block: false, as_value: false },
                ));
            }
        }
    }
    producers
}

/// Why a producer must stay alive.
fn miss(uses: Uses, producer: Producer, cx: &Context) -> Option<&'static str> {
    // A wide compare is two instructions: worth repeating once or twice, where it is.
    let repeats = if producer.is_cheap { u32::MAX } else { 3 };
    if uses.as_value {
        Some("also used as a value")
    } else if uses.in_other_block && !(cx.config.optimize && (producer.is_cheap || uses.consumers == 1)) {
        Some("used in another block")
    } else if uses.consumers > repeats {
        Some("too costly to repeat")
    } else {
        None
    }
}

fn copy_for_consumers(f: &mut Function, repeated: &[Value], cx: &Context) {
    let mut copies = Table::new(cx.arena, f.insts.len(), None);
    for &producer in repeated {
        let copy = *copies[producer].insert(f.duplicate(producer));
        f[copy].flags |= Flags::DEAD;
    }
    let has_copy = |value| copies.get(value).flatten().is_some();
    let is_concerned =
        |f: &Function, value| has_copy(value) || consumer(f.op(value)).is_some() && has_copy(f.args(value)[0]);
    Editor::new(f, cx.arena).edit_where(is_concerned, |ed, value| {
        ed.keep(value);
        // Each copy stands beside its original, which dominates every consumer.
        if let Some(copy) = copies[value] {
            return ed.keep(copy);
        }
        let condition = ed.f[value].args.indices().start;
        ed.f.lists[condition] = copies[ed.f.lists[condition]].expect("it is a consumer of one");
    });
}

fn count_folds(f: &Function, cx: &Context) {
    for &value in f.order.iter().flat_map(|&block| f.body(block)) {
        let Some(consumer) = consumer(f.op(value)) else { continue };
        let condition = f.args(value)[0];
        match producer(f, condition) {
            Some(producer) if f[condition].flags.contains(Flags::DEAD) => {
                cx.count(|| format!("fold: {} into {consumer}", producer.name));
            }
            None if f.ty(condition) == Type::I1 => cx.count(|| "fold: missed, not made by a producer".into()),
            _ => {}
        }
    }
}
