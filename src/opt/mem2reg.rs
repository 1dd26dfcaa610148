//! Finds the `alloca`s that are plain variables, and has [`super::ssa`] turn them into values.

use super::ssa;
use crate::analysis::purity;
use crate::ir::{Contents, Context, Function, Op, Result, Table};

/// Steps allowed for each instruction. Only SSA that is itself quadratic in size needs more.
pub const BUDGET: usize = 64;

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let mut variables: ssa::Variables = Table::new(cx.arena, f.slots.len(), None);
    let mut escapes = Table::new(cx.arena, f.slots.len(), false);
    let mut hopeful = f.slots.len();
    for &value in f.order.iter().flat_map(|&block| f.body(block)) {
        if hopeful == 0 {
            return Ok(());
        }
        let access = match (f.op(value), f.args(value)) {
            (Op::Load(access), &[address]) if access.is_plain() => Some((address, f.ty(value))),
            (Op::Store(access), &[stored, address]) if access.is_plain() && stored != address => {
                Some((address, f.ty(stored)))
            }
            _ => None,
        };
        f.for_each_use(value, |used| {
            let Op::Slot(slot) = f.op(used) else { return };
            let whole = access.filter(|&(address, ty)| address == used && !ty.is_aggregate()).map(|(_, ty)| ty);
            if whole.is_none() || variables[slot].is_some_and(|ty| Some(ty) != whole) {
                hopeful -= usize::from(!std::mem::replace(&mut escapes[slot], true));
            }
            variables[slot] = whole.filter(|_| !escapes[slot]);
        });
    }
    let has_variables = f.slots.keys().any(|slot| variables[slot].is_some());
    if has_variables && !purity::calls_setjmp(f) && promote(f, &variables, cx) {
        f.contents |= Contents::UNOPTIMIZED;
    }
    Ok(())
}

/// Returns whether the variables have become values.
pub fn promote(f: &mut Function, variables: &ssa::Variables, cx: &Context) -> bool {
    let is_built = ssa::build(f, variables, BUDGET * f.insts.len(), cx.arena);
    if cx.stats.is_some() {
        let outcome =
            if is_built { "mem2reg: variables" } else { "fallback: variables left in memory (their SSA is too large)" };
        f.slots.keys().filter(|&slot| variables[slot].is_some()).for_each(|_| cx.count(|| outcome.into()));
    }
    is_built
}
