//! Dead store elimination: removes a store whose bytes are overwritten, or go out of use, before they are read.

use smallvec::SmallVec;

use crate::analysis::alias::{self, Aliases, Place, Transfer};
use crate::analysis::objects::Object;
use crate::analysis::purity;
use crate::ir::{Context, Function, Marker, Op, Result, Slot, Table, Type, Value};

/// How many dead places are kept in mind.
const PLACES: usize = 24;

#[derive(Clone, Copy)]
enum Dead {
    Bytes(Place),
    Slot(Slot),
}

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let aliases = Aliases::new(f, cx);
    let is_read = read_slots(f, &aliases, cx);
    let mut is_dead = Table::new(cx.arena, f.insts.len(), false);
    // What is dead at the start of the block after this one in the order.
    let mut dead: SmallVec<[Dead; PLACES]> = SmallVec::new();
    for position in (0..f.order.len()).rev() {
        let block = f.order[position];
        match (f.op(f.terminator(block)), f.successors(block)) {
            (Op::Jump(_), [edge]) if Some(&edge.target) == f.order.get(position + 1) => {}
            (Op::Return, _) => dead = f.slots.keys().take(PLACES / 2).map(Dead::Slot).collect(),
            _ => dead.clear(),
        }
        for &value in f.body(block).iter().rev().skip(1) {
            let written = written(f, &aliases, value);
            let is_covered = |place: Place| {
                matches!(place.object, Object::Slot(slot) if !is_read[slot])
                    || dead.iter().any(|dead| match dead {
                        Dead::Bytes(later) => later.covers(&place),
                        Dead::Slot(slot) => place.object == Object::Slot(*slot),
                    })
            };
            if written.is_some_and(is_covered) {
                is_dead[value] = true;
                cx.count(|| "dse: stores".into());
                continue;
            }
            let ended = if let Op::Lifetime(Marker::End(slot)) = f.op(value) { Some(Dead::Slot(slot)) } else { None };
            if let Some(new) = ended.or(written.map(Dead::Bytes)) {
                dead.truncate(PLACES - 1);
                dead.insert(0, new);
            }
            if alias::reads_memory(f, value) {
                // Whoever catches an exception or handles an exit sees all but this frame.
                let goes_on = purity::falls_through(f, value);
                dead.retain(|dead| {
                    let place = match *dead {
                        Dead::Bytes(place) => place,
                        Dead::Slot(slot) => Place::whole(slot),
                    };
                    (goes_on || aliases.objects.is_private(place.object) && matches!(place.object, Object::Slot(_)))
                        && !aliases.may_read(f, value, &place)
                });
            }
        }
    }
    for position in 0..f.order.len() {
        let block = f.order[position];
        f.blocks[block].insts = f.lists.retain(f.blocks[block].insts, |value| !is_dead[value]);
    }
    Ok(())
}

fn written(f: &Function, aliases: &Aliases, value: Value) -> Option<Place> {
    match f.op(value) {
        Op::Store(access) if access.is_plain() && !f.ty(f.args(value)[0]).is_aggregate() => {
            Some(aliases.accessed(f, value))
        }
        _ => Transfer::of(f, value).map(|transfer| aliases.place(f, transfer.to, transfer.size)),
    }
}

/// The slots that anything may read.
fn read_slots<'a>(f: &Function, aliases: &Aliases, cx: &Context<'a>) -> Table<'a, Slot, bool> {
    let mut is_read = Table::from_fn(cx.arena, f.slots.len(), |slot| aliases.objects.escapes(Object::Slot(slot)));
    for &value in f.order.iter().flat_map(|&block| f.body(block)).filter(|&&value| alias::reads_memory(f, value)) {
        let sources = &f.args(value)[usize::from(Transfer::of(f, value).is_some())..];
        for &pointer in sources.iter().filter(|&&operand| f.ty(operand) == Type::PTR) {
            if let Object::Slot(slot) = aliases.objects.of(f, pointer) {
                is_read[slot] = true;
            }
        }
    }
    is_read
}
