//! Dead store elimination: removes a store whose bytes are overwritten, or go out of use, before they are read.

use smallvec::SmallVec;

use crate::analysis::alias::{self, Aliases, Place, Transfer};
use crate::analysis::objects::Object;
use crate::analysis::purity;
use crate::debug;
use crate::ir::{AliasTag, Context, Function, Marker, Op, Result, Slot, Table, Type, Value};

/// How many dead places are kept in mind.
const PLACES: usize = 24;

#[derive(Clone, Copy)]
enum Dead {
    Bytes(Place),
    /// They may be read before they are overwritten, but not as the type that they are overwritten with.
    BytesOfType(Place),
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
                        Dead::BytesOfType(later) => later.tag == place.tag && later.covers(&place),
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
                forget_read(f, &aliases, value, &mut dead);
            }
        }
    }
    if !f.debug.declared.is_empty() {
        note_stale_variables(f, &aliases, &is_dead, cx);
    }
    for position in 0..f.order.len() {
        let block = f.order[position];
        f.blocks[block].insts = f.lists.retain(f.blocks[block].insts, |value| !is_dead[value]);
    }
    Ok(())
}

/// Keeps the places that are still dead in front of an instruction that reads memory.
#[inline]
fn forget_read(f: &Function, aliases: &Aliases, reader: Value, dead: &mut SmallVec<[Dead; PLACES]>) {
    let goes_on = purity::falls_through(f, reader);
    dead.retain(|dead| {
        let place = match *dead {
            Dead::Bytes(place) | Dead::BytesOfType(place) => place,
            Dead::Slot(slot) => Place::whole(slot),
        };
        // Whoever catches an exception or handles an exit sees all but this frame.
        let is_hidden = || matches!(place.object, Object::Slot(_)) && aliases.objects.is_private(place.object);
        if !goes_on && !is_hidden() {
            return false;
        }
        if !aliases.may_read(f, reader, &place.untyped()) {
            return true;
        }
        *dead = Dead::BytesOfType(place);
        place.tag != AliasTag::NONE && !aliases.may_read(f, reader, &place)
    });
}

fn note_stale_variables(f: &mut Function, aliases: &Aliases, is_dead: &Table<Value, bool>, cx: &Context) {
    let code = || f.order.iter().flat_map(|&block| f.body(block)).copied();
    let with_slot =
        |store| if let Object::Slot(slot) = written(f, aliases, store)?.object { Some((store, slot)) } else { None };
    let stores: Vec<(Value, Slot)> = code().filter(|&value| is_dead[value]).filter_map(with_slot).collect();
    let mut slots: Vec<Slot> = stores.iter().map(|&(_, slot)| slot).collect();
    slots.sort_unstable();
    slots.dedup();
    let calls = code().filter(|&value| matches!(f.op(value), Op::Call(_)) && alias::reads_memory(f, value));
    let pairs = calls.flat_map(|call| slots.iter().take(PLACES).map(move |&slot| (call, slot)));
    let readers: Vec<_> = pairs.filter(|&(call, slot)| aliases.may_read(f, call, &Place::whole(slot))).collect();
    debug::note_dead_stores(f, &stores, &readers, cx.arena);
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
