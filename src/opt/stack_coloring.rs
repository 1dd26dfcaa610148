//! Lets slots whose lifetimes never overlap share their bytes, and removes the markers that say so.
//!
//! A slot may be live wherever a path from one of its starts has passed none of its ends. Of two slots that
//! are live at once, one started while the other was live, so only the starts need to be looked at.

use std::cmp::Reverse;
use std::collections::VecDeque;

use bumpalo::collections::Vec as BumpVec;

use crate::analysis::purity;
use crate::config::Optimizations;
use crate::debug;
use crate::ir::{Block, CallFlags, Contents, Context, Function, Marker, Op, Result, Slot, Table};

/// A set of the slots that are coloured together. More of them take several rounds, the largest first.
type Batch = u128;
/// How many blocks and markers all rounds together may look at, for each instruction.
const BUDGET: usize = 16;

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let markers = take_markers(f, cx);
    let mut is_started = Table::new(cx.arena, f.slots.len(), false);
    for &(_, marker) in &markers {
        if let Marker::Start(slot) = marker {
            is_started[slot] = true;
        }
    }
    let mut slots = BumpVec::from_iter_in(f.slots.keys().filter(|&slot| is_started[slot]), cx.arena);
    // A `longjmp` goes back into a lifetime along no edge that is drawn.
    if slots.len() < 2
        || !cx.config.optimizes(Optimizations::STACK_COLORING)
        || purity::calls_setjmp(f)
        || f.contents.contains(Contents::FUNCLETS)
    {
        return Ok(());
    }
    slots.sort_unstable_by_key(|&slot| (Reverse(f.slots[slot].size), slot));

    let mut hosts = Table::from_fn(cx.arena, f.slots.len(), |slot: Slot| slot);
    let rounds = BUDGET * f.insts.len() / (f.order.len() + markers.len() + f.slots.len());
    for batch in slots.chunks(Batch::BITS as usize).take(rounds.max(1)) {
        // Each colour has its largest slot, its members, and the slots that start while a member is live.
        let mut colors = Vec::<(Slot, Batch, Batch)>::new();
        for (index, (&slot, rivals)) in batch.iter().zip(rivals(f, &markers, batch, cx)).enumerate() {
            let fits = |color: &&mut (Slot, Batch, Batch)| color.1 & rivals == 0 && color.2 >> index & 1 == 0;
            let Some((host, members, all_rivals)) = colors.iter_mut().find(fits) else {
                colors.push((slot, 1 << index, rivals));
                continue;
            };
            (hosts[slot], *members, *all_rivals) = (*host, *members | 1 << index, *all_rivals | rivals);
            let guest = f.slots[slot];
            let shared = &mut f.slots[*host];
            (shared.align, shared.buffer) = (shared.align.max(guest.align), shared.buffer.max(guest.buffer));
            cx.count(|| "stack-coloring: slots saved".into());
        }
    }
    debug::move_slots(f, |slot| hosts[slot]);
    for inst in f.insts.values_mut() {
        if let Op::Slot(slot) = &mut inst.op {
            *slot = hosts[*slot];
        }
    }
    Ok(())
}

/// Gives them in the order of the code.
fn take_markers<'a>(f: &mut Function, cx: &Context<'a>) -> BumpVec<'a, (Block, Marker)> {
    let mut markers = BumpVec::new_in(cx.arena);
    for &block in &f.order {
        let Function { insts, calls, blocks, lists, .. } = f;
        if !lists[blocks[block].insts].iter().any(|&value| matches!(insts[value].op, Op::Lifetime(_))) {
            continue;
        }
        // What follows the call of an `invoke` is skipped by unwinding.
        let mut may_be_skipped = false;
        blocks[block].insts = lists.retain(blocks[block].insts, |value| {
            match insts[value].op {
                Op::Lifetime(Marker::End(_)) if may_be_skipped => {}
                Op::Lifetime(marker) => markers.push((block, marker)),
                op => {
                    may_be_skipped |= matches!(op, Op::Call(call) if calls[call].flags.contains(CallFlags::INVOKE));
                    return true;
                }
            }
            false
        });
    }
    markers
}

#[derive(Clone, Copy, Default)]
struct SlotLiveness {
    live: Batch,
    started: Batch,
    ended: Batch,
    is_queued: bool,
}

/// For each slot of the batch, those that may be live where it starts.
fn rivals(f: &Function, markers: &[(Block, Marker)], batch: &[Slot], cx: &Context) -> Vec<Batch> {
    let mut numbers = Table::new(cx.arena, f.slots.len(), None);
    batch.iter().zip(0u8..).for_each(|(&slot, number)| numbers[slot] = Some(number));
    let events = markers.iter().filter_map(|&(block, marker)| match marker {
        Marker::Start(slot) => Some((block, numbers[slot]?, true)),
        Marker::End(slot) => Some((block, numbers[slot]?, false)),
    });

    let mut flows = vec![SlotLiveness { is_queued: true, ..SlotLiveness::default() }; f.blocks.len()];
    let at = |block: Block| block.as_u32() as usize;
    for (block, number, starts) in events.clone() {
        let (flow, bit) = (&mut flows[at(block)], 1 << number);
        (flow.started, flow.ended) =
            if starts { (flow.started | bit, flow.ended) } else { (flow.started & !bit, flow.ended | bit) };
    }
    // A block comes back only when its set has grown.
    let mut queue = VecDeque::from(f.order.clone());
    while let Some(block) = queue.pop_front() {
        let flow = &mut flows[at(block)];
        let leaving = flow.live & !flow.ended | flow.started;
        flow.is_queued = false;
        for edge in f.successors(block) {
            let next = &mut flows[at(edge.target)];
            if leaving & !next.live != 0 && !std::mem::replace(&mut next.is_queued, true) {
                queue.push_back(edge.target);
            }
            next.live |= leaving;
        }
    }

    let mut rivals = vec![0; batch.len()];
    for (block, number, starts) in events {
        let live = &mut flows[at(block)].live;
        rivals[usize::from(number)] |= if starts { *live } else { 0 };
        *live = *live & !(1 << number) | Batch::from(starts) << number;
    }
    rivals
}
