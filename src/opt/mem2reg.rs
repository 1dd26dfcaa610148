//! Finds the `alloca`s that are plain variables, and has [`super::ssa`] turn them into values.

use super::ssa;
use crate::ir::{CallFlags, Contents, Context, Function, Intrinsic, Op, Result, Table};

/// Steps allowed for each instruction. Only SSA that is itself quadratic in size needs more.
pub const BUDGET: usize = 64;

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    // After a `longjmp`, a variable in memory has its latest value, and much C code counts on that.
    let returns_twice = |f: &Function| {
        f.calls.values().any(|call| call.flags.contains(CallFlags::RETURNS_TWICE))
            || f.insts.values().any(|inst| matches!(inst.op, Op::Intrinsic(Intrinsic::SjljSetjmp)))
    };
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
    let count = f.slots.keys().filter(|&slot| variables[slot].is_some()).count();
    if count == 0 || returns_twice(f) {
        return Ok(());
    }
    if ssa::build(f, &variables, BUDGET * f.insts.len(), cx.arena) {
        f.contents |= Contents::UNOPTIMIZED;
        (0..count).for_each(|_| cx.count(|| "mem2reg: variables".into()));
    }
    Ok(())
}
