//! Restores SSA form after new edges, which are never taken, have let control bypass definitions.
//!
//! Each value that no longer dominates a use goes there through a stack slot.

use rustc_hash::FxHashMap;

use super::WORD;
use crate::analysis::{Dominators, cfg};
use crate::ir::{Block, Context, Editor, Function, Op, Result, StackSlot, Table, Type, Value};

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let predecessors = cfg::predecessors(f, cx.arena);
    let dominators = Dominators::new(f, &predecessors, cx.arena);
    let mut homes = f.locate_values(cx.arena);
    // No argument reaches a funclet in its register.
    if let Op::Dispatch(edges) = f.op(f.terminator(Function::ENTRY)) {
        f.params(Function::ENTRY).iter().for_each(|&argument| homes[argument] = f.edges[edges][0].target);
    }
    // From the call of an `invoke` onwards, only the normal edge carries a value.
    let mut onward: Table<Value, Option<Block>> = Table::new(cx.arena, f.insts.len(), None);
    for &block in &f.order {
        for &value in f.body(block).iter().skip_while(|&&value| !f.is_invoke(value)) {
            onward[value] = Some(f.successors(block)[0].target);
        }
    }
    let mut stranded = Vec::new();
    for &block in &f.order {
        let reaches = |used: Value| match onward[used] {
            Some(normal) if homes[used] != block => {
                predecessors.of(normal).len() == 1 && dominators.dominates(normal, block)
            }
            _ => block == Function::ENTRY || dominators.dominates(homes[used], block),
        };
        for &value in f.body(block) {
            f.for_each_use(value, |used| stranded.extend((!reaches(used)).then_some((block, used))));
        }
    }
    if stranded.is_empty() {
        return Ok(());
    }

    let mut slots: Table<Value, Option<Value>> = Table::new(cx.arena, f.insts.len(), None);
    for &(_, value) in &stranded {
        slots[value].get_or_insert_with(|| {
            let slot = f.slots.push(StackSlot::new(f.ty(value).store_size(), WORD.align));
            f.add(Op::Slot(slot), Type::PTR, &[], 0)
        });
    }
    let (mut stranded, mut current) = (stranded.into_iter().peekable(), None);
    let (mut unsaved, mut reloaded) = (Vec::new(), FxHashMap::default());
    Editor::new(f, cx.arena).edit(|ed, value| {
        let block = ed.block();
        if current.replace(block) != Some(block) {
            unsaved.extend(ed.f.params(block));
            reloaded = FxHashMap::default();
        }
        // Both happen as early as they may, and so before any `invoke`, whose unwinding edge needs them too.
        if !matches!(ed.f.op(value), Op::LandingPad(_) | Op::Result(_)) {
            for (defined, slot) in unsaved.drain(..).filter_map(|defined| Some((defined, slots[defined]?))) {
                ed.store(defined, slot, 0, WORD);
            }
            while let Some((_, used)) = stranded.next_if(|&(user, _)| user == block) {
                let slot = slots[used].expect("it was given one above");
                reloaded.entry(used).or_insert_with(|| ed.load(ed.f.ty(used), slot, 0, WORD));
            }
        }
        ed.f.map_uses(value, |_, used| reloaded.get(&used).copied().unwrap_or(used));
        ed.keep(value);
        unsaved.push(value);
    });
    Ok(())
}
