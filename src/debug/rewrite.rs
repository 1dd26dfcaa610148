//! What passes report when they take a variable out of its stack slot, or leave the slot stale.

use bumpalo::Bump;
use smallvec::smallvec;

use super::expression::{code, within};
use super::history::{self, Assignment, STEPS};
use super::records::base_slot;
use crate::ir::debug::{DebugOperand, Formula, Fragment};
use crate::ir::{Block, Function, Lists, Op, Slot, Type, Value};

/// With dead stores to more variables than this, the others are optimised out throughout.
const MOST_STALE: usize = 32;

/// The end of a chain of aliases. Only instructions hear of each replacement at once.
pub(super) fn final_value(f: &Function, mut value: Value) -> Value {
    while let (Op::Alias, &[next]) = (f.op(value), f.args(value))
        && next != value
    {
        value = next;
    }
    value
}

/// Has the variables in promoted slots follow the stored values instead. The stores must still be in their blocks,
/// and `params` are the block parameters that were made for slots.
pub fn promote_variables(
    f: &mut Function,
    is_promoted: impl Fn(Slot) -> bool,
    params: &[(Block, Slot, Value)],
    arena: &Bump,
) {
    if f.debug.follows_values {
        f.debug.promoted_params = params.to_vec();
    }
    let declared = std::mem::take(&mut f.debug.declared);
    let slot_of = |formula| base_slot(f, formula).filter(|&slot| is_promoted(slot));
    let residents: Vec<_> = declared.iter().filter_map(|&it| Some((slot_of(it.1)?, it))).collect();
    f.debug.declared = declared.into_iter().filter(|&(_, formula)| slot_of(formula).is_none()).collect();
    if residents.is_empty() {
        return;
    }
    let residents = Lists::new(f.slots.len(), residents.into_iter(), arena);

    let mut stores: Vec<_> = params.iter().map(|&(block, slot, param)| (block, 0, slot, param)).collect();
    for &block in &f.order {
        for (&value, after) in f.body(block).iter().zip(1..) {
            if let (Op::Store(_), &[stored, address]) = (f.op(value), f.args(value))
                && let Op::Slot(slot) = f.op(address)
            {
                stores.push((block, after, slot, stored));
            }
        }
    }
    // Many variables may share a slot that is stored to many times.
    let steps: usize = stores.iter().map(|&(_, _, slot, _)| residents.of(slot).len()).sum();
    if steps > STEPS * (f.insts.len() + f.debug.fragments.len()) {
        f.debug.is_abridged = true;
        return;
    }
    let mut assignments = Vec::new();
    for (block, index, slot, stored) in stores {
        for &(fragment, address) in residents.of(slot) {
            // The code may use only the start of the slot.
            let (ty, bits) = (f.ty(stored), f.debug.fragments[fragment].bits);
            if ty.store_size() < f.slots[slot].size && ty != Type::F80 && f.debug.formulas[address].ops.is_empty() {
                f.debug.fragments[fragment].bits = within(bits, 0, 8 * ty.store_size());
            }
            let formula = with_contents(&f.debug.formulas[address], stored).map(|it| f.debug.formulas.push(it));
            assignments.push(Assignment { block, index, fragment, formula });
        }
    }
    history::record(f, &assignments, arena);
}

/// A formula that starts from a slot's address, in terms of what the slot holds.
fn with_contents(formula: &Formula, contents: Value) -> Option<Formula> {
    let operands = smallvec![DebugOperand::Value(contents)];
    match &formula.ops[..] {
        [] if formula.is_address => Some(Formula { is_address: false, operands, ops: Box::default() }),
        [first, rest @ ..] if first.code == code::DEREF => Some(Formula { operands, ops: rest.into(), ..*formula }),
        _ => None,
    }
}

/// Cuts the variables in split slots into fragments. `pieces` gives the bytes of a slot that each new slot takes
/// over, and `None` for a slot that stays as it is.
pub fn split_variables<P>(f: &mut Function, pieces: impl Fn(Slot) -> Option<P>)
where
    P: Iterator<Item = (std::ops::Range<u32>, Slot)>,
{
    for (fragment, formula) in std::mem::take(&mut f.debug.declared) {
        let Some((whole, pieces)) = base_slot(f, formula).and_then(|slot| Some((slot, pieces(slot)?))) else {
            f.debug.declared.push((fragment, formula));
            continue;
        };
        let (Fragment { variable, bits }, is_plain) =
            (f.debug.fragments[fragment], f.debug.formulas[formula].ops.is_empty());
        for (bytes, slot) in pieces {
            if slot == whole {
                f.debug.declared.push((fragment, formula));
            } else if is_plain
                && let Some(bits) = within(bits, bytes.start.saturating_mul(8), (bytes.len() as u32).saturating_mul(8))
            {
                let address =
                    Formula { operands: smallvec![DebugOperand::Slot(slot)], ..f.debug.formulas[formula].clone() };
                let piece = f.debug.fragments.push(Fragment { variable, bits: Some(bits) });
                f.debug.declared.push((piece, f.debug.formulas.push(address)));
            }
        }
    }
}

/// A variable is unknown from a dead store until a call may read all of its slot, which is right again by then.
/// `stores` are the instructions that are about to go, each with its slot, and `readers` the calls of that kind.
pub fn note_dead_stores(f: &mut Function, stores: &[(Value, Slot)], readers: &[(Value, Slot)], arena: &Bump) {
    let mut is_stale = crate::ir::Table::new(arena, f.slots.len(), false);
    stores.iter().for_each(|&(_, slot)| is_stale[slot] = true);
    let (mut residents, mut assignments) = (Vec::new(), Vec::new());
    for (fragment, formula) in std::mem::take(&mut f.debug.declared) {
        match base_slot(f, formula).filter(|&slot| is_stale[slot]) {
            Some(slot) => residents.push((slot, fragment, formula)),
            None => f.debug.declared.push((fragment, formula)),
        }
    }
    residents.truncate(MOST_STALE);
    let events = stores.iter().map(|&(store, slot)| (store, (slot, false)));
    let events =
        Lists::new(f.insts.len(), events.chain(readers.iter().map(|&(call, slot)| (call, (slot, true)))), arena);
    let mut assign = |block, index, slot: Option<Slot>, is_right: bool| {
        for &(_, fragment, formula) in residents.iter().filter(|resident| slot.is_none_or(|slot| slot == resident.0)) {
            assignments.push(Assignment { block, index, fragment, formula: is_right.then_some(formula) });
        }
    };
    assign(Function::ENTRY, 0, None, true);
    for &block in &f.order {
        for (&value, index) in f.body(block).iter().zip(0..) {
            events.of(value).iter().for_each(|&(slot, is_right)| assign(block, index, Some(slot), is_right));
        }
    }
    history::record(f, &assignments, arena);
}

/// Comes when slots are made to share their bytes. `host` gives the slot that stands for each.
pub fn move_slots(f: &mut Function, host: impl Fn(Slot) -> Slot) {
    for operand in f.debug.formulas.values_mut().flat_map(|formula| &mut formula.operands) {
        if let DebugOperand::Slot(slot) = operand {
            *slot = host(*slot);
        }
    }
}
