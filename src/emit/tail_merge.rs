//! Tells when two allocated blocks do exactly the same, so that one can serve for both.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use crate::x86::{BlockId, Form, Location, MachFunction, MachInst, Role};

/// A block's instructions, less those that emit nothing.
pub fn emitting(m: &MachFunction, block: BlockId) -> impl Iterator<Item = &MachInst> {
    m.body(block).iter().map(|&inst| &m.insts[inst]).filter(|inst| !matches!(inst.form, Form::Nop | Form::Undefined))
}

fn places<'a>(m: &'a MachFunction, inst: &MachInst) -> impl Iterator<Item = (Role, Location)> + 'a {
    m.operands[inst.operands].iter().map(|operand| (operand.role, operand.location))
}

pub fn fingerprint(m: &MachFunction, block: BlockId) -> u64 {
    let mut hasher = FxHasher::default();
    for inst in emitting(m, block) {
        (inst.template.code, inst.template.imm, inst.template.mem.displacement, inst.frame).hash(&mut hasher);
        places(m, inst).for_each(|(_, location)| location.hash(&mut hasher));
    }
    hasher.finish()
}

pub fn are_twins(m: &MachFunction, a: BlockId, b: BlockId) -> bool {
    let is_same = |(a, b): (&MachInst, &MachInst)| {
        (a.form, a.template, a.frame) == (b.form, b.template, b.frame) && places(m, a).eq(places(m, b))
    };
    emitting(m, a).count() == emitting(m, b).count() && emitting(m, a).zip(emitting(m, b)).all(is_same)
}
