//! Sends edges straight past a block that only decides, from its parameters, where to go on.
//!
//! Front ends compute `a && b` as a phi of `false` and `b`, and then branch on that. An edge that
//! brings a constant knows where it will end up, and a jump that brings `b` can branch on `b` itself,
//! which leaves the compare beside its consumer.

use std::cell::LazyCell;

use smallvec::SmallVec;

use super::simplify;
use crate::ir::{Block, Context, Edge, Editor, Function, Op, Result, Table, Type, Value};

/// The most parameters and instructions that a passage has, and the most passages that one edge skips.
const SHORT: usize = 5;
/// The most arguments on a passage's edge, which each edge that skips it must copy.
const ARGUMENTS: usize = 16;

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let Some(passages) = find_passages(f, cx) else { return Ok(()) };
    let enters_passage = |f: &Function, terminator| match f.op(terminator) {
        Op::Jump(edges) | Op::Branch(edges) => f.edges[edges].iter().any(|edge| passages[edge.target]),
        _ => false,
    };
    Editor::new(f, cx.arena).rewrite_terminators(enters_passage, |ed, terminator| {
        let (condition, edges) = (ed.f.args(terminator).first().copied(), &ed.f.edges[ed.f.op(terminator).edges()]);
        let exit = match condition {
            Some(condition) => BlockEnd::Branch(condition, [edges[0], edges[1]]),
            None => BlockEnd::Jump(edges[0]),
        };
        leave(ed, &passages, exit);
    });
    Ok(())
}

/// Whether a block is short, and does nothing but integer arithmetic on its parameters and constants.
fn only_computes(f: &Function, block: Block) -> bool {
    let (params, body) = (f.params(block), f.body(block));
    let is_own = |value| params.contains(value) || body.contains(value);
    let is_simple = |&value: &Value| match (f.op(value), f.args(value)) {
        (Op::Jump(_), _) => true,
        (Op::Branch(_), [condition]) => is_own(condition),
        (Op::Icmp(_) | Op::Cast(_), [first, rest @ ..]) if f.ty(value).is_int() && f.ty(*first).is_word() => {
            is_own(first) && rest.iter().all(|&other| f.bits_of(other).is_some())
        }
        (Op::Binary(op), [first, other]) => {
            !op.divides() && !op.is_float() && is_own(first) && f.bits_of(*other).is_some()
        }
        _ => false,
    };
    let is_short = !params.is_empty() && params.len() + body.len() <= SHORT;
    is_short && body.iter().all(is_simple) && f.successors(block).iter().all(|edge| edge.args.len() <= ARGUMENTS)
}

/// A passage only computes, for nothing but its own edges, and leads to a branch that some edge may decide.
fn find_passages<'a>(f: &Function, cx: &Context<'a>) -> Option<Table<'a, Block, bool>> {
    let branches = |block| matches!(f.op(f.terminator(block)), Op::Branch(_));
    f.order[1..].iter().find(|&&block| only_computes(f, block) && branches(block))?;

    let mut is_earlier = Table::new(cx.arena, f.blocks.len(), false);
    let mut passages = Table::new(cx.arena, f.blocks.len(), false);
    let mut is_header = Table::new(cx.arena, f.blocks.len(), false);
    for &block in &f.order {
        is_earlier[block] = true;
        for edge in f.successors(block) {
            let decides = |&arg: &Value| f.ty(arg) == Type::I1 || f.bits_of(arg).is_some();
            is_header[edge.target] |= is_earlier[edge.target];
            passages[edge.target] |= f.lists[edge.args].iter().any(decides) || passages[block] && !branches(block);
        }
    }
    let uses = LazyCell::new(|| f.count_uses(cx.arena));
    let is_private = |block| {
        let own = f.params(block).iter().chain(f.body(block));
        let mut outside: u32 = own.clone().map(|&value| uses[value]).sum();
        for &user in f.body(block) {
            f.for_each_use(user, |used| outside -= u32::from(own.clone().any(|&it| it == used)));
        }
        outside == 0
    };
    for &block in f.order.iter().rev() {
        let leads_on = |target: Block| passages[target] && !is_header[target];
        passages[block] = passages[block]
            && !is_header[block]
            && only_computes(f, block)
            && (branches(block) || leads_on(f.successors(block)[0].target))
            && is_private(block);
    }
    f.order.iter().any(|&block| passages[block]).then_some(passages)
}

#[derive(Clone, Copy)]
enum BlockEnd {
    Jump(Edge),
    Branch(Value, [Edge; 2]),
}

/// Ends the current block.
fn leave(ed: &mut Editor, passages: &Table<Block, bool>, mut exit: BlockEnd) {
    for _ in 0..SHORT {
        match exit {
            BlockEnd::Jump(edge) if passages[edge.target] => exit = pass(ed, edge),
            _ => break,
        }
    }
    match exit {
        BlockEnd::Jump(edge) => ed.jump(edge),
        BlockEnd::Branch(condition, mut edges) => {
            for side in 0..2 {
                for _ in 0..SHORT {
                    let Edge { target, args, weight } = edges[side];
                    let is_known = passages[target] && ed.f.lists[args].iter().any(|&arg| ed.f.bits_of(arg).is_some());
                    // Two edges to one block would have to agree in their arguments.
                    match is_known.then(|| pass(ed, edges[side])) {
                        Some(BlockEnd::Jump(onward)) if onward.target != edges[1 - side].target => {
                            edges[side] = Edge { weight, ..onward };
                        }
                        _ => break,
                    }
                }
            }
            ed.branch(condition, edges[0], edges[1]);
        }
    }
}

/// Does a passage's work here, and gives its exit. Whatever else it names dominates it, and so this block too.
fn pass(ed: &mut Editor, Edge { target, args, .. }: Edge) -> BlockEnd {
    let mut copies: SmallVec<[(Value, Value); SHORT]> =
        ed.f.params(target).iter().copied().zip(ed.f.lists[args].iter().copied()).collect();
    for at in ed.f.blocks[target].insts.indices() {
        let original = ed.f.lists[at];
        let copy = ed.f.duplicate(original);
        ed.f.map_uses(copy, |_, used| copies.iter().find(|pair| pair.0 == used).map_or(used, |pair| pair.1));
        let edges = &ed.f.edges[ed.f.op(copy).edges()];
        match (edges, ed.f.args(copy)) {
            ([], _) => {
                let simpler = simplify::simpler(ed, copy);
                if simpler.is_none() {
                    ed.keep(copy);
                }
                copies.push((original, simpler.unwrap_or(copy)));
            }
            (&[yes, no], &[condition]) => {
                let decided = |bit| BlockEnd::Jump(if bit == 0 { no } else { yes });
                return ed.f.bits_of(condition).map_or(BlockEnd::Branch(condition, [yes, no]), decided);
            }
            _ => return BlockEnd::Jump(edges[0]),
        }
    }
    unreachable!("a block ends in a terminator")
}
