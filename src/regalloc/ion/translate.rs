//! Registers and operands, in regalloc2's terms.

use cranelift_entity::EntityRef;
use regalloc2 as ra;

use crate::x86::{Class, Constraint, PReg, RegSet, Timing, VReg};

fn class(class: Class) -> ra::RegClass {
    if class == Class::Int { ra::RegClass::Int } else { ra::RegClass::Float }
}

/// regalloc2 pays for every number below the highest, so it gets them without gaps, as they are met.
#[derive(Default)]
pub struct Numbers {
    of: Vec<Option<ra::VReg>>,
    pub count: usize,
}

impl Numbers {
    pub fn reset(&mut self, vregs: u32) {
        self.of.clear();
        self.of.resize(vregs as usize, None);
        self.count = 0;
    }

    #[inline]
    pub fn vreg(&mut self, vreg: VReg) -> ra::VReg {
        let known = &mut self.of[vreg.index()];
        let number = known.unwrap_or(ra::VReg::new(self.count, class(vreg.class())));
        self.count += usize::from(known.replace(number).is_none());
        number
    }
}

fn preg(register: PReg) -> ra::PReg {
    ra::PReg::new(register.number().into(), class(register.class()))
}

#[inline]
pub fn operand(vreg: ra::VReg, timing: Timing, constraint: Constraint) -> ra::Operand {
    let (kind, position) = match timing {
        Timing::Use => (ra::OperandKind::Use, ra::OperandPos::Early),
        Timing::LateUse => (ra::OperandKind::Use, ra::OperandPos::Late),
        Timing::Def => (ra::OperandKind::Def, ra::OperandPos::Late),
        Timing::EarlyDef => (ra::OperandKind::Def, ra::OperandPos::Early),
    };
    let constraint = match constraint {
        Constraint::Reg => ra::OperandConstraint::Reg,
        Constraint::Any => ra::OperandConstraint::Any,
        Constraint::Byte | Constraint::AnyByte => ra::OperandConstraint::Limit(RegSet::BYTES.len()),
        Constraint::Fixed(register) => ra::OperandConstraint::FixedReg(preg(register)),
        Constraint::Reuse(input) => ra::OperandConstraint::Reuse(input.into()),
    };
    ra::Operand::new(vreg, constraint, kind, position)
}

/// Ion asks for each instruction's clobbers several times, so every set of one class is made in advance.
static SETS: [[ra::PRegSet; 256]; 2] = {
    let (mut sets, mut bits) = ([[ra::PRegSet::empty(); 256]; 2], 1);
    while bits < 256 {
        let (lowest, rest) = (usize::trailing_zeros(bits) as usize, bits & (bits - 1));
        sets[0][bits] = sets[0][rest].with(ra::PReg::new(lowest, ra::RegClass::Int));
        sets[1][bits] = sets[1][rest].with(ra::PReg::new(lowest, ra::RegClass::Float));
        bits += 1;
    }
    sets
};

#[inline]
pub fn preg_set(registers: RegSet) -> ra::PRegSet {
    let [ints, xmms] = registers.0.to_le_bytes().map(usize::from);
    SETS[0][ints] | SETS[1][xmms]
}

/// Registers that need no saving are tried first.
pub fn environment(allocatable: RegSet) -> ra::MachineEnv {
    let by_class = |registers: RegSet| {
        let registers = registers.intersection(allocatable);
        [preg_set(registers.of_class(Class::Int)), preg_set(registers.of_class(Class::Xmm)), ra::PRegSet::empty()]
    };
    ra::MachineEnv {
        preferred_regs_by_class: by_class(RegSet::CALLER_SAVED),
        non_preferred_regs_by_class: by_class(RegSet::CALLEE_SAVED),
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    }
}
