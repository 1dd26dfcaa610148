//! What passes report when they take a variable out of its stack slot.

use bumpalo::Bump;
use smallvec::smallvec;

use super::expression::code;
use super::history::{self, Assignment};
use super::records::base_slot;
use crate::ir::debug::{DebugOperand, Formula};
use crate::ir::{Block, Function, Lists, Op, Slot, Value};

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
    let mut assignments = Vec::new();
    for (block, index, slot, stored) in stores {
        for &(fragment, address) in residents.of(slot) {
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
