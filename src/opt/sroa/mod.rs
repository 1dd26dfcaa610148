//! SROA: splits each stack slot that is accessed only at constant offsets into variables, and promotes those.

pub mod aggregates;
mod partition;
mod rewrite;
mod survey;

use super::mem2reg;
use crate::analysis::purity;
use crate::debug;
use crate::ir::{Context, Function, Result, Slot, StackSlot, Table};
use partition::Pieces;
use survey::SlotSurvey;

/// A slot whose address was held in another can be split only once that has been.
const ROUNDS: usize = 6;

/// The pieces of a slot, each with the slot that holds it from now on.
struct Split {
    pieces: Pieces,
    first_slot: Slot,
}

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    if !purity::calls_setjmp(f) {
        _ = (0..ROUNDS).all(|_| split_slots(f, cx));
    }
    Ok(())
}

/// Returns whether another round may find more.
fn split_slots(f: &mut Function, cx: &Context) -> bool {
    let mut survey = SlotSurvey::new(f, cx.arena);
    let mut types = Vec::new();
    let mut splits = Vec::with_capacity(f.slots.len());
    for (slot, fields) in f.slots.keys().zip(std::mem::take(&mut survey.fields)) {
        let pieces = fields
            .map(|mut fields| partition::partition(&mut fields))
            .filter(|it| it.iter().any(|piece| piece.ty.is_some()));
        splits.push(pieces.map(|pieces| {
            let whole = f.slots[slot];
            let is_whole = matches!(pieces[..], [only] if only.start == 0);
            let first_slot = if is_whole { slot } else { f.slots.next_key() };
            for piece in &pieces {
                let own = StackSlot { size: piece.end - piece.start, align: whole.align.after(piece.start), ..whole };
                types.push((if is_whole { slot } else { f.slots.push(own) }, piece.ty));
            }
            cx.count(|| "sroa: slots".into());
            Split { pieces, first_slot }
        }));
    }
    if types.is_empty() {
        return false;
    }
    debug::split_variables(f, |slot| {
        let Split { pieces, first_slot } = splits.get(slot.as_u32() as usize)?.as_ref()?;
        Some(pieces.iter().map(|piece| piece.start..piece.end).zip((first_slot.as_u32()..).map(Slot::from_u32)))
    });
    rewrite::run(f, &survey, &splits, cx);
    let mut variables = Table::new(cx.arena, f.slots.len(), None);
    types.iter().for_each(|&(slot, ty)| variables[slot] = ty);
    mem2reg::promote(f, &variables, cx)
        && survey.holders.iter().any(|holder| splits[holder.as_u32() as usize].is_some())
}
