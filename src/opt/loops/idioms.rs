//! Replaces a loop of one block that only counts, fills or copies, by a `memset` or `memcpy` and its last trip.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::analysis::alias::Aliases;
use crate::analysis::induction::Induction;
use crate::analysis::{cfg, purity};
use crate::ir::{
    BinaryOp, Block, CastOp, Context, Editor, Function, IntPredicate, Intrinsic, Op, Result, Span, Type, Value,
};

/// The most instructions of a loop that is looked at.
const LENGTH: usize = 16;

struct Idiom {
    induction: Induction,
    /// The one edge into the loop, as an index into [`Function::edges`].
    entrance: usize,
    store: Option<(Value, Intrinsic)>,
}

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let is_candidate =
        |&block: &Block| f.body(block).len() <= LENGTH && f.successors(block).iter().any(|edge| edge.target == block);
    let (predecessors, aliases) = (OnceCell::new(), OnceCell::new());
    let mut idioms = FxHashMap::default();
    for block in f.order.iter().copied().filter(is_candidate) {
        let Some(induction) = Induction::new(f, block) else { continue };
        let &[entrance, _] = predecessors.get_or_init(|| cfg::predecessors(f, cx.arena)).of(block) else { continue };
        let store = store_of(f, block, &induction, || aliases.get_or_init(|| Aliases::new(f, cx)), cx);
        if let Some(store) = store.filter(|store| is_countable(&induction, store.is_some())) {
            idioms.insert(block, Idiom { induction, entrance: entrance.edge, store });
        }
    }
    if idioms.is_empty() {
        return Ok(());
    }
    let mut current = None;
    Editor::new(f, cx.arena).edit(|ed, value| {
        let Some(idiom) = idioms.get(&ed.block()) else { return ed.keep(value) };
        if current.replace(ed.block()) != Some(ed.block()) {
            skip_to_last_trip(ed, idiom);
            cx.count(|| "loop-idioms: loops".into());
        }
        match ed.f.op(value) {
            Op::Store(_) => {}
            // The edge keeps its number, since it may be the entrance of the next loop.
            Op::Branch(edges) => {
                ed.f.redefine(value, Op::Jump(edges.slice(idiom.induction.exit..idiom.induction.exit + 1)), &[]);
                ed.keep(value);
            }
            _ => ed.keep(value),
        }
    });
    Ok(())
}

/// The loop's store, if it has one, and what does the same. `None` if it does anything else.
fn store_of<'a>(
    f: &Function,
    block: Block,
    induction: &Induction,
    aliases: impl Fn() -> &'a Aliases<'a>,
    cx: &Context,
) -> Option<Option<(Value, Intrinsic)>> {
    let body = f.body(block);
    let others: Vec<Value> =
        body[..body.len() - 1].iter().copied().filter(|&value| !purity::can_speculate(f, value)).collect();
    let Some((&store, loads)) = others.split_last() else { return Some(None) };
    let (Op::Store(access), &[stored, to]) = (f.op(store), f.args(store)) else { return None };
    let ty =
        Some(f.ty(stored)).filter(|ty| access.is_plain() && !ty.is_aggregate() && ty.total_bits().is_multiple_of(8))?;
    let is_dense = |address| induction.stride(address) == Some(ty.store_size() as i32);
    let which = match (loads, f.op(stored), f.args(stored)) {
        ([], ..) if induction.is_invariant(stored) && (ty == Type::I8 || repeated_byte(f, stored).is_some()) => {
            Intrinsic::Memset
        }
        (&[load], Op::Load(access), &[from]) if load == stored && access.is_plain() && is_dense(from) => {
            let [to, from] = [to, from].map(|address| aliases().place(f, address, None));
            (!aliases().may_alias(&to, &from)).then_some(Intrinsic::Memcpy)?
        }
        _ => return None,
    };
    // The routine itself may be written as such a loop.
    let (own, name) = (&cx.module[f.id], which.name().as_bytes());
    (is_dense(to) && own.allows_builtin(name) && *own.name != *name).then_some(Some((store, which)))
}

fn repeated_byte(f: &Function, value: Value) -> Option<u64> {
    let bits = if f.op(value) == Op::Zero { 0 } else { f.bits_of(value)? };
    (bits == ((bits & 0xff) * 0x0101_0101_0101_0101) & f.ty(value).mask()).then_some(bits & 0xff)
}

/// A longer step may jump over its bound, and then never end. A loop that stores would run out of memory first.
fn is_countable(induction: &Induction, stores: bool) -> bool {
    let stride = induction.stride(induction.tested).unwrap_or(0);
    let is_toward_bound = match induction.predicate.unsigned() {
        IntPredicate::Ne => true,
        IntPredicate::Ult => stride > 0,
        IntPredicate::Ugt => stride < 0,
        _ => false,
    };
    is_toward_bound && (stride.unsigned_abs() == 1 || stores && stride.unsigned_abs().is_power_of_two())
}

/// Does the work of all trips, and gives the block's parameters their values in the last.
fn skip_to_last_trip(ed: &mut Editor, Idiom { induction, entrance, store }: &Idiom) {
    let block = ed.block();
    let params = std::mem::replace(&mut ed.f.blocks[block].params, Span::EMPTY);
    let starts = std::mem::replace(&mut ed.f.edges[*entrance].args, Span::EMPTY);
    let mut first: FxHashMap<Value, Value> =
        ed.f.lists[params].iter().copied().zip(ed.f.lists[starts].iter().copied()).collect();
    for at in ed.f.blocks[block].insts.indices() {
        let value = ed.f.lists[at];
        if induction.stride(value).is_some() {
            let copy = ed.f.duplicate(value);
            ed.f.map_uses(copy, |_, used| first.get(&used).copied().unwrap_or(used));
            ed.keep(copy);
            first.insert(value, copy);
        }
    }
    let further = further_trips(ed, induction, first[&induction.tested]);
    if let &Some((store, which)) = store {
        let [stored, to] = ed.f.operands(store);
        let from = match (which, repeated_byte(ed.f, stored)) {
            (Intrinsic::Memcpy, _) => first[&ed.f.args(stored)[0]],
            (_, Some(byte)) => ed.constant(Type::I8, byte),
            _ => stored,
        };
        let trips = ed.binary_imm(BinaryOp::Add, further, 1);
        let bytes = ed.binary_imm(BinaryOp::Mul, trips, ed.f.ty(stored).store_size().into());
        let operands = [first[&to], from, bytes, ed.constant(Type::I1, 0)];
        ed.emit(Op::Intrinsic(which), Type::VOID, &operands);
    }
    for at in params.indices() {
        let param = ed.f.lists[at];
        let distance = ed.binary_imm(BinaryOp::Mul, further, induction.stride(param).unwrap_or(0) as u64);
        let op = if ed.f.ty(param) == Type::PTR { Op::Gep { scale: 1, offset: 0 } } else { Op::Binary(BinaryOp::Add) };
        ed.f.redefine(param, op, &[first[&param], distance]);
        ed.keep(param);
    }
}

/// How often the loop goes back to its start, given the first value that it tests.
fn further_trips(ed: &mut Editor, induction: &Induction, tested: Value) -> Value {
    let stride = induction.stride(induction.tested).unwrap_or(0);
    let [first, bound] = [tested, induction.bound].map(|value| ed.cast(CastOp::PtrToInt, value, Type::I32));
    let (from, to) = if stride > 0 { (first, bound) } else { (bound, first) };
    let distance = ed.binary(BinaryOp::Sub, to, from);
    let short = ed.binary_imm(BinaryOp::Add, distance, u64::MAX);
    let whole_steps = ed.binary_imm(BinaryOp::LShr, short, stride.trailing_zeros().into());
    let (steps, none) = (ed.binary_imm(BinaryOp::Add, whole_steps, 1), ed.i32(0));
    let goes_on = ed.icmp(induction.predicate, first, bound);
    ed.select(goes_on, steps, none)
}
