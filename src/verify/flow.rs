//! Rules about control flow: definitions dominate their uses, and exceptions land on landing pads.

use std::cell::LazyCell;

use bumpalo::Bump;

use crate::analysis::{Dominators, cfg};
use crate::ir::{Block, Edge, Fault, FirstFault, Function, Inst, Module, Op, Pos, Result, Table, Value};
use crate::print;

/// Where a value is defined, as far as the walk has come.
#[derive(Clone, Copy, PartialEq, Eq)]
enum DefinedIn {
    Unseen,
    In(Block),
    /// At or after the call of an `invoke`, so that only the normal edge carries it.
    AfterInvoke(Block),
}

struct Flow<'a> {
    dominators: Dominators<'a>,
    /// How many edges enter each block from one that it does not dominate.
    entrances: Table<'a, Block, u32>,
}

impl<'a> Flow<'a> {
    fn new(f: &Function, arena: &'a Bump) -> Self {
        let dominators = Dominators::new(f, &cfg::predecessors(f, arena), arena);
        let mut entrances = Table::new(arena, f.blocks.len(), 0);
        for &block in f.order.iter().filter(|_| !f.pads.is_empty()) {
            for edge in f.successors(block) {
                entrances[edge.target] += u32::from(!dominators.dominates(edge.target, block));
            }
        }
        Self { dominators, entrances }
    }
}

/// Whether the first block of each pair dominates the second.
pub fn all_dominate(f: &Function, pairs: &[(Block, Block)], arena: &Bump) -> bool {
    let dominators = LazyCell::new(|| Dominators::new(f, &cfg::predecessors(f, arena), arena));
    pairs.iter().all(|&(above, below)| above == below || dominators.dominates(above, below))
}

/// Reports the first use in the text that its definition does not dominate.
pub fn dominance(module: &Module, f: &Function, arena: &Bump) -> Result<()> {
    let flow = LazyCell::new(|| Flow::new(f, arena));
    let mut homes = Table::new(arena, f.insts.len(), DefinedIn::Unseen);
    f.insts.iter().for_each(|(value, inst)| {
        homes[value] = if inst.op.is_constant() { DefinedIn::In(Function::ENTRY) } else { DefinedIn::Unseen }
    });
    let reaches = |home: DefinedIn, block: Block, unwinding: bool| match home {
        DefinedIn::Unseen => false,
        DefinedIn::In(home) => home == block || home == Function::ENTRY || flow.dominators.dominates(home, block),
        DefinedIn::AfterInvoke(home) if home == block => !unwinding,
        DefinedIn::AfterInvoke(home) => f.successors(home).first().is_some_and(|&Edge { target: normal, .. }| {
            flow.entrances[normal] == 1
                && flow.dominators.parent(normal) == home
                && flow.dominators.dominates(normal, block)
        }),
    };
    let mut first: Option<(Pos, Value)> = None;
    let mut blame = |user: Value, used: Value| {
        let found = (f[user].pos, used);
        first = Some(first.map_or(found, |first| first.min(found)));
    };
    for &block in &f.order {
        let mut home = DefinedIn::In(block);
        f.params(block).iter().for_each(|&param| homes[param] = home);
        for &value in f.body(block) {
            for &used in f.args(value) {
                // Most operands pass this test, which has no branch to mispredict.
                let is_near = (homes[used] == home) | (homes[used] == DefinedIn::In(Function::ENTRY));
                if !is_near && !reaches(homes[used], block, false) {
                    blame(value, used);
                }
            }
            if f.is_invoke(value) {
                home = DefinedIn::AfterInvoke(block);
            }
            homes[value] = home;
        }
        for (index, edge) in f.successors(block).iter().enumerate() {
            for (&used, &param) in f.lists[edge.args].iter().zip(f.params(edge.target)) {
                if !reaches(homes[used], block, index == 1) {
                    blame(param, used);
                }
            }
        }
    }
    let Some((pos, used)) = first else { return Ok(()) };
    let name = print::source_name(module.source, f[used].pos).unwrap_or_else(|| used.to_string());
    Err(Fault::at(pos, format!("the definition of '{name}' does not dominate this use")))
}

/// Unwinding edges, and no others, lead to blocks that begin with a landing pad.
pub fn landing_pads(f: &Function) -> Result<()> {
    let mut faults = FirstFault::default();
    // The parser asks also of a function that it could not finish, some of whose blocks are empty.
    let is_pad = |block| f.body(block).first().map(|&first| matches!(f.op(first), Op::LandingPad(_)));
    for &terminator in f.blocks.keys().filter(|_| f.personality.is_some()).filter_map(|block| f.body(block).last()) {
        let Inst { op, pos, .. } = f[terminator];
        for (index, edge) in f.edges[op.edges()].iter().enumerate() {
            match (matches!((op, index), (Op::Invoked(_), 1) | (Op::Unwind(_), _)), is_pad(edge.target)) {
                (true, Some(false)) => faults.add(Fault::at(pos, "an invoke must unwind to a landingpad")),
                (false, Some(true)) => faults.add(Fault::at(pos, "only unwinding can reach a landingpad")),
                _ => {}
            }
        }
    }
    faults.take()
}

/// [`Function::order`] lists each reachable block once, after one of its predecessors.
pub(super) fn order(f: &Function, arena: &Bump) -> Result<()> {
    let (mut reached, mut listed) =
        (Table::new(arena, f.blocks.len(), false), Table::new(arena, f.blocks.len(), false));
    reached[Function::ENTRY] = true;
    for &block in &f.order {
        if !reached[block] || std::mem::replace(&mut listed[block], true) {
            return Err(Fault::unlocated(format!("block {block} is out of place in the order of blocks")));
        }
        f.successors(block).iter().for_each(|edge| reached[edge.target] = true);
    }
    let missing = f.blocks.keys().find(|&block| reached[block] && !listed[block]);
    missing.map_or(Ok(()), |block| Err(Fault::unlocated(format!("block {block} is missing from the order of blocks"))))
}
