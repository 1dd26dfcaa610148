//! Holds each analysis against a slow, plain version, on random graphs and expressions.

use std::collections::BTreeSet;

use bumpalo::Bump;
use cranelift_entity::EntityRef;
use proptest::prelude::*;

use super::{Dominators, Loops, cfg, known_bits};
use crate::ir::{BinaryOp, Block, BlockData, CastOp, Edge, Function, Intrinsic, Op, Span, Type, Value};

/// Each block's successors. No edge leads to the entry.
fn graphs() -> impl Strategy<Value = Function> {
    let edges = (2..14usize).prop_flat_map(|count| prop::collection::vec(prop::collection::vec(1..count, 0..4), count));
    edges.prop_map(|blocks| {
        let mut f = Function::default();
        for targets in blocks {
            let edges = f.edges.collect(targets.iter().map(|&to| Edge {
                target: Block::new(to),
                args: Span::EMPTY,
                weight: 0,
            }));
            let terminator = f.add(Op::JumpTable(edges), Type::VOID, &[], 0);
            f.blocks.push(BlockData { params: Span::EMPTY, insts: f.lists.add(&[terminator]) });
        }
        f.reorder(&Bump::new());
        f
    })
}

/// The blocks that can be reached from `start` without entering `avoided`.
fn reachable(f: &Function, start: Block, avoided: Option<Block>) -> BTreeSet<Block> {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && seen.insert(block) {
            pending.extend(f.successors(block).iter().map(|edge| edge.target));
        }
    }
    seen
}

fn dominates(f: &Function, above: Block, below: Block) -> bool {
    !reachable(f, Function::ENTRY, Some(above)).contains(&below)
}

fn sources(f: &Function, target: Block) -> Vec<Block> {
    let edges = f.order.iter().flat_map(|&from| f.successors(from).iter().map(move |edge| (from, edge.target)));
    edges.filter(|edge| edge.1 == target).map(|edge| edge.0).collect()
}

/// The header, and all that reaches one of its back edges without passing it. Empty if there is no such edge.
fn natural_loop(f: &Function, header: Block) -> BTreeSet<Block> {
    let latches: Vec<Block> = sources(f, header).into_iter().filter(|&from| dominates(f, header, from)).collect();
    let is_inside = |&block: &Block| {
        latches.iter().any(|latch| block == header || reachable(f, block, Some(header)).contains(latch))
    };
    f.order.iter().copied().filter(is_inside).collect()
}

#[derive(Clone, Copy, Debug)]
enum Computation {
    Constant(u8),
    Binary(BinaryOp),
    Choose(Intrinsic),
    /// Truncates to four bits, and extends again.
    Narrow(CastOp),
}

fn steps() -> impl Strategy<Value = Vec<(Computation, usize, usize)>> {
    use {BinaryOp::*, Intrinsic::*};
    let step = prop_oneof![
        2 => prop_oneof![any::<u8>(), 0..8u8].prop_map(Computation::Constant),
        5 => prop::sample::select(vec![Add, Mul, UDiv, URem, And, Or, Xor, Shl, LShr, AShr]).prop_map(Computation::Binary),
        1 => prop::sample::select(vec![SMin, SMax, UMin, UMax]).prop_map(Computation::Choose),
        1 => prop::sample::select(vec![CastOp::ZExt, CastOp::SExt]).prop_map(Computation::Narrow),
    ];
    prop::collection::vec((step, 0..3usize, 0..3usize), 1..10)
}

/// `None` for poison, or a division by zero.
fn compute(step: Computation, a: Option<u8>, b: Option<u8>) -> Option<u8> {
    match step {
        Computation::Constant(bits) => Some(bits),
        Computation::Narrow(CastOp::ZExt) => Some(a? & 15),
        Computation::Narrow(_) => Some(((a? << 4) as i8 >> 4) as u8),
        Computation::Choose(Intrinsic::SMin) => Some((a? as i8).min(b? as i8) as u8),
        Computation::Choose(Intrinsic::SMax) => Some((a? as i8).max(b? as i8) as u8),
        Computation::Choose(Intrinsic::UMin) => Some(a?.min(b?)),
        Computation::Choose(_) => Some(a?.max(b?)),
        Computation::Binary(op) => match op {
            BinaryOp::Add => Some(a?.wrapping_add(b?)),
            BinaryOp::Mul => Some(a?.wrapping_mul(b?)),
            BinaryOp::UDiv => a?.checked_div(b?),
            BinaryOp::URem => a?.checked_rem(b?),
            BinaryOp::And => Some(a? & b?),
            BinaryOp::Or => Some(a? | b?),
            BinaryOp::Xor => Some(a? ^ b?),
            BinaryOp::Shl => a?.checked_shl(b?.into()),
            BinaryOp::LShr => a?.checked_shr(b?.into()),
            _ => (a? as i8).checked_shr(b?.into()).map(|bits| bits as u8),
        },
    }
}

fn recent<T: Copy>(items: &[T], back: usize) -> T {
    items[items.len().saturating_sub(back + 1)]
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_order_and_the_predecessors_cover_what_is_reachable(f in graphs()) {
        let arena = Bump::new();
        let (predecessors, counts) = (cfg::predecessors(&f, &arena), cfg::predecessor_counts(&f, &arena));
        prop_assert_eq!(BTreeSet::from_iter(f.order.iter().copied()), reachable(&f, Function::ENTRY, None));
        for &block in &f.order {
            let found: Vec<Block> = predecessors.of(block).iter().map(|incoming| incoming.from).collect();
            prop_assert_eq!(counts[block] as usize, found.len());
            prop_assert_eq!(found, sources(&f, block));
        }
    }

    #[test]
    fn a_dominator_lies_on_every_path(f in graphs()) {
        let arena = Bump::new();
        let dominators = Dominators::new(&f, &cfg::predecessors(&f, &arena), &arena);
        for (&above, &below) in f.order.iter().flat_map(|above| f.order.iter().map(move |below| (above, below))) {
            prop_assert_eq!(dominators.dominates(above, below), dominates(&f, above, below));
            let is_strict = above != below && dominates(&f, above, below);
            prop_assert!(!is_strict || dominates(&f, above, dominators.parent(below)));
        }
    }

    #[test]
    fn loops_are_the_natural_ones_and_each_is_a_range(mut f in graphs()) {
        let arena = Bump::new();
        let loops = Loops::new(&mut f, &arena);
        for &block in &f.order {
            prop_assert_eq!(BTreeSet::from_iter(f.order[loops.range(block)].iter().copied()), natural_loop(&f, block));
            let depth = f.order.iter().filter(|&&header| natural_loop(&f, header).contains(&block)).count();
            prop_assert_eq!(loops.depth(block) as usize, depth);
        }
    }

    #[test]
    fn no_input_sets_a_bit_that_is_known_to_be_zero(steps in steps()) {
        let mut f = Function::default();
        let mut values: Vec<Value> = vec![f.add(Op::Param, Type::I8, &[], 0)];
        for &(step, a, b) in &steps {
            let operands = [recent(&values, a), recent(&values, b)];
            values.push(match step {
                Computation::Constant(bits) => f.constant(Type::I8, bits.into()),
                Computation::Binary(op) => f.add(Op::Binary(op), Type::I8, &operands, 0),
                Computation::Choose(which) => f.add(Op::Intrinsic(which), Type::I8, &operands, 0),
                Computation::Narrow(extension) => {
                    let narrow = f.add(Op::Cast(CastOp::Trunc), Type::int(4), &operands[..1], 0);
                    f.add(Op::Cast(extension), Type::I8, &[narrow], 0)
                }
            });
        }
        for input in 0..=u8::MAX {
            let mut results = vec![Some(input)];
            steps.iter().for_each(|&(step, a, b)| results.push(compute(step, recent(&results, a), recent(&results, b))));
            for (&value, result) in values.iter().zip(results) {
                prop_assert_eq!(u64::from(result.unwrap_or(0)) & !known_bits::possible_ones(&f, value), 0);
            }
        }
    }
}
