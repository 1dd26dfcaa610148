//! Registers for the temporaries that never leave their block, which is nearly all of them at `-O0`.
//!
//! One forward walk; a value that loses its register goes to a frame slot. A value that is shared
//! between blocks borrows a register for each instruction that names it, and Fastalloc brings it there.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;
use cranelift_entity::EntityRef;

use crate::ir::{Span, Table};
use crate::x86::{Class, Constraint, FrameSlot, InstId, Location, MachFunction, Operand, PReg, RegSet, Timing, VReg};

#[derive(Clone, Copy, Default)]
struct Value {
    /// The position in the order of the last block that named it.
    block: u32,
    uses_left: u32,
    is_shared: bool,
    register: Option<PReg>,
    slot: Option<FrameSlot>,
}

pub struct Values<'a> {
    table: Table<'a, VReg, Value>,
    /// By position in the order: whether a block names a shared value.
    pub sharing: &'a mut [bool],
    pub shared: usize,
    pub shares_xmm: bool,
    pub most_params: usize,
}

impl<'a> Values<'a> {
    pub fn survey(m: &MachFunction, arena: &'a Bump) -> Self {
        let mut values = Self {
            table: Table::new(arena, m.vreg_count as usize, Value { block: u32::MAX, ..Value::default() }),
            sharing: arena.alloc_slice_fill_copy(m.order.len(), false),
            shared: 0,
            shares_xmm: false,
            most_params: 0,
        };
        for (&id, position) in m.order.iter().zip(0..) {
            let block = &m.blocks[id];
            values.most_params = values.most_params.max(block.params.len());
            for operand in m.operands[block.operands].iter().filter(|operand| operand.is_open()) {
                values.table[operand.vreg].uses_left += u32::from(!operand.is_def());
                // It is new, or it was last met here; or else it crosses blocks.
                if values.table[operand.vreg].block.min(position) != position {
                    values.share(operand.vreg, position);
                }
                values.table[operand.vreg].block = position;
            }
            for &vreg in [block.params, block.args].iter().flat_map(|&list| &m.vreg_lists[list]) {
                values.share(vreg, position);
            }
        }
        values
    }

    fn share(&mut self, vreg: VReg, user: u32) {
        let value = &mut self.table[vreg];
        (self.sharing[value.block.min(user) as usize], self.sharing[user as usize]) = (true, true);
        self.shared += usize::from(!std::mem::replace(&mut value.is_shared, true));
        self.shares_xmm |= vreg.class() == Class::Xmm;
        value.block = user;
    }

    pub fn is_shared(&self, vreg: VReg) -> bool {
        self.table[vreg].is_shared
    }
}

pub fn assign(m: &mut MachFunction, values: &mut Values, arena: &Bump) {
    let mut walk = Walk {
        allocatable: m.allocatable(),
        m,
        values: &mut values.table,
        owners: [VReg::new(0); 16],
        occupied: RegSet::default(),
        position: 0,
        moves: BumpVec::new_in(arena),
        free_slots: [BumpVec::new_in(arena), BumpVec::new_in(arena)],
    };
    for position in 0..walk.m.code.len() {
        let id = walk.m.code[position];
        if !walk.m.insts[id].clobbers.is_empty() || !walk.try_plainly(walk.m.insts[id].operands) {
            walk.position = position as u32;
            walk.instruction(id);
        }
    }
    walk.m.insert(&walk.moves);
}

/// Takes back what [`Walk::try_plainly`] had settled, and gives its answer.
fn reopen(operands: &mut [Operand]) -> bool {
    operands.iter_mut().for_each(|operand| operand.location = Location::Unassigned);
    false
}

struct Walk<'a, 'v> {
    m: &'a mut MachFunction,
    values: &'a mut Table<'v, VReg, Value>,
    allocatable: RegSet,
    owners: [VReg; 16],
    occupied: RegSet,
    position: u32,
    moves: BumpVec<'a, (u32, InstId)>,
    free_slots: [BumpVec<'a, FrameSlot>; 2],
}

impl Walk<'_, '_> {
    fn copy(&mut self, class: Class, to: Location, from: Location) {
        self.moves.push((self.position, self.m.build_move(class, to, from)));
    }

    /// Frees a register, saving what it holds before the current instruction.
    #[inline]
    fn vacate(&mut self, register: PReg) {
        if !self.occupied.contains(register) {
            return;
        }
        let (owner, class) = (self.owners[usize::from(register.0)], register.class());
        (self.occupied, self.values[owner].register) = (self.occupied.without(register), None);
        if self.values[owner].slot.is_none() {
            let slot = self.free_slots[class as usize].pop().unwrap_or_else(|| self.m.new_spill_slot(class));
            self.values[owner].slot = Some(slot);
            self.copy(class, Location::Frame(slot), Location::Reg(register));
        }
    }

    #[inline]
    fn suitable(&self, operand: &Operand) -> RegSet {
        match operand.constraint {
            Constraint::Byte | Constraint::AnyByte => RegSet::BYTES,
            _ => self.allocatable.of_class(operand.vreg.class()),
        }
    }

    /// The lowest registers are those that need no saving.
    #[inline]
    fn take(&mut self, among: RegSet) -> PReg {
        among.minus(self.occupied).first().unwrap_or_else(|| {
            let register = among.first().expect("an instruction asks for no more registers than there are");
            self.vacate(register);
            register
        })
    }

    /// Puts a copy of a value in a register, for this instruction only.
    fn fetch(&mut self, vreg: VReg, to: PReg) {
        let value = self.values[vreg];
        if !value.is_shared {
            let from = value.register.map(Location::Reg).or(value.slot.map(Location::Frame));
            self.copy(vreg.class(), Location::Reg(to), from.expect("a value is defined before it is used"));
        }
    }

    /// Settles the operands that name their register. Returns those of the uses, and those that are
    /// written early or at all.
    fn fix(&mut self, operands: std::ops::Range<usize>) -> [RegSet; 3] {
        let [mut read, mut early, mut written] = [RegSet::default(); 3];
        for at in operands {
            let Operand { vreg, timing, constraint: Constraint::Fixed(register), .. } = self.m.operands[at] else {
                continue;
            };
            self.m.operands[at].location = Location::Reg(register);
            match timing {
                Timing::Def => written = written.with(register),
                Timing::EarlyDef => (early, written) = (early.with(register), written.with(register)),
                Timing::Use | Timing::LateUse => {
                    read = read.with(register);
                    if self.values[vreg].register != Some(register) {
                        self.vacate(register);
                        self.fetch(vreg, register);
                    }
                }
            }
        }
        [read, early, written]
    }

    /// Most instructions read registers for the last time, and then write at most one.
    /// This settles such an instruction, and returns false for any other.
    #[inline]
    fn try_plainly(&mut self, operands: Span<Operand>) -> bool {
        let operands = &mut self.m.operands[operands];
        let (mut result, mut occupied) = (None, self.occupied);
        for index in 0..operands.len() {
            let operand = &mut operands[index];
            let value = &self.values[operand.vreg];
            match (operand.timing, operand.constraint, value.register) {
                (Timing::Use, Constraint::Reg | Constraint::Any, Some(register))
                    if value.uses_left == 1 && value.slot.is_none() && operand.is_open() =>
                {
                    (operand.location, occupied) = (Location::Reg(register), occupied.without(register));
                }
                (Timing::Def, Constraint::Reg | Constraint::Reuse(_), _) if result.is_none() && !value.is_shared => {
                    result = Some(index);
                }
                _ => return reopen(&mut operands[..index]),
            }
        }
        if let Some(index) = result {
            let Operand { vreg, constraint, .. } = operands[index];
            let register = match constraint {
                Constraint::Reuse(input) => Some(operands[usize::from(input)].register()),
                _ => self.allocatable.of_class(vreg.class()).minus(occupied).first(),
            };
            let Some(register) = register else { return reopen(operands) };
            let value = &mut self.values[vreg];
            (value.register, self.owners[usize::from(register.0 & 15)]) = (Some(register), vreg);
            occupied = if value.uses_left > 0 { occupied.with(register) } else { occupied };
            operands[index].location = Location::Reg(register);
        }
        self.occupied = occupied;
        true
    }

    #[inline]
    fn hold(&mut self, vreg: VReg, register: PReg) {
        let value = &mut self.values[vreg];
        if value.uses_left > 0 && !value.is_shared {
            (value.register, self.owners[usize::from(register.0)]) = (Some(register), vreg);
            self.occupied = self.occupied.with(register);
        }
    }

    fn instruction(&mut self, id: InstId) {
        let (operands, clobbers) = (self.m.insts[id].operands.indices(), self.m.insts[id].clobbers);
        let [mut read, early, written] = self.fix(operands.clone());
        let mut kept = written.union(clobbers);
        let destroyed = kept;

        let mut frees_slot = false;
        for at in operands.clone() {
            let operand = self.m.operands[at];
            if operand.is_def() || matches!(operand.location, Location::Frame(_)) {
                continue;
            }
            let is_late = operand.timing == Timing::LateUse;
            let reuse = Constraint::Reuse((at - operands.start) as u8);
            let is_reused = || operands.clone().any(|other| self.m.operands[other].constraint == reuse);
            let outlasts = !destroyed.is_empty() && (is_late || is_reused());
            let suitable = self.suitable(&operand).minus(if outlasts { destroyed } else { early });
            let may_stay = matches!(operand.constraint, Constraint::Any | Constraint::AnyByte);
            let location = match self.values[operand.vreg] {
                _ if !operand.is_open() => operand.location,
                Value { register: Some(register), .. } if suitable.contains(register) => Location::Reg(register),
                Value { register: None, slot: Some(slot), .. } if may_stay => Location::Frame(slot),
                _ => {
                    let register = self.take(suitable.minus(read));
                    self.fetch(operand.vreg, register);
                    Location::Reg(register)
                }
            };
            if let Location::Reg(register) = location {
                read = read.with(register);
                kept = if is_late { kept.with(register) } else { kept };
            }
            self.m.operands[at].location = location;
            frees_slot |= self.count_use(operand.vreg);
        }

        destroyed.intersection(self.occupied).iter().for_each(|register| self.vacate(register));
        for at in operands.clone() {
            if let Constraint::Reuse(input) = self.m.operands[at].constraint {
                let register = self.m.operands[operands.start + usize::from(input)].register();
                self.vacate(register);
                (self.m.operands[at].location, kept) = (Location::Reg(register), kept.with(register));
            }
        }
        for at in operands.clone() {
            let operand = self.m.operands[at];
            if !operand.is_def() {
                continue;
            }
            let register = match (operand.location, operand.timing) {
                (Location::Reg(register), _) => register,
                (_, Timing::EarlyDef) => self.take(self.suitable(&operand).minus(kept.union(read))),
                _ => self.take(self.suitable(&operand).minus(kept)),
            };
            (self.m.operands[at].location, kept) = (Location::Reg(register), kept.with(register));
            self.hold(operand.vreg, register);
        }
        if frees_slot && !self.m.returns_twice {
            self.release_slots(operands);
        }
    }

    /// Frees the register of a value at its last use. Returns whether it has a slot to free too.
    #[inline]
    fn count_use(&mut self, vreg: VReg) -> bool {
        let value = &mut self.values[vreg];
        if value.is_shared {
            return false;
        }
        value.uses_left -= 1;
        if let Some(register) = value.register.take_if(|_| value.uses_left == 0) {
            self.occupied = self.occupied.without(register);
        }
        value.uses_left == 0 && value.slot.is_some()
    }

    /// Only after the instruction, which may read them.
    fn release_slots(&mut self, operands: std::ops::Range<usize>) {
        for vreg in operands.map(|at| self.m.operands[at].vreg) {
            let value = &mut self.values[vreg];
            self.free_slots[vreg.class() as usize].extend(value.slot.take_if(|_| value.uses_left == 0));
        }
    }
}
