//! The fast allocator: one forward walk, for `-O0` and for the functions that are too much for Ion.
//!
//! A value stays in the register where it was made until its last use, until the register is needed,
//! or until its block ends. It is then stored once, and later uses read its frame slot.
//!
//! Slots are reused only by way of values that die in the block that made them. Blocks follow their
//! dominators, so whoever takes such a slot next is not yet alive where its last holder was.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;
use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashSet;

use crate::ir::{Span, Table};
use crate::x86::{
    BlockId, Class, Constraint, FrameSlot, InstId, Location, MachFunction, Operand, PReg, RegSet, Timing, VReg,
};

#[derive(Clone, Copy)]
struct ValueState {
    uses_left: u32,
    register: Option<PReg>,
    /// The registers that suit all its uses.
    hint: RegSet,
    slot: PackedOption<FrameSlot>,
    /// Where it was stored, if that was in the block that made it.
    spilled_in: PackedOption<BlockId>,
}

pub fn run(m: &mut MachFunction, arena: &Bump) {
    let mut walk = FastAllocator {
        allocatable: [Class::Int, Class::Xmm].map(|class| m.allocatable().of_class(class)),
        values: count_uses(m, arena),
        block: m.order[0],
        m,
        owners: [VReg::new(0); 16],
        occupied: RegSet::default(),
        position: 0,
        moves: BumpVec::new_in(arena),
        free_slots: [BumpVec::new_in(arena), BumpVec::new_in(arena)],
    };
    for index in 0..walk.m.order.len() {
        walk.block(walk.m.order[index]);
    }
    // Only the stores after an `invoke` are out of order.
    if !walk.moves.is_sorted_by_key(|&(position, _)| position) {
        walk.moves.sort_by_key(|&(position, _)| position);
    }
    walk.m.insert(&walk.moves);
}

fn count_uses<'a>(m: &MachFunction, arena: &'a Bump) -> Table<'a, VReg, ValueState> {
    let unused =
        ValueState { uses_left: 0, register: None, hint: RegSet::ALL, slot: None.into(), spilled_in: None.into() };
    let mut values = Table::new(arena, m.vreg_count as usize, unused);
    for operand in m.operands.all().iter().filter(|operand| !operand.is_def()) {
        let value = &mut values[operand.vreg];
        value.uses_left += 1;
        value.hint = value.hint.intersection(operand.constraint.registers());
    }
    if !m.vreg_lists.all().is_empty() {
        m.blocks.values().flat_map(|block| &m.vreg_lists[block.args]).for_each(|&arg| values[arg].uses_left += 1);
    }
    values
}

struct FastAllocator<'a> {
    m: &'a mut MachFunction,
    values: Table<'a, VReg, ValueState>,
    /// By class.
    allocatable: [RegSet; 2],
    owners: [VReg; 16],
    occupied: RegSet,
    block: BlockId,
    /// Moves go before the instruction at this position of the code.
    position: u32,
    moves: BumpVec<'a, (u32, InstId)>,
    free_slots: [BumpVec<'a, FrameSlot>; 2],
}

impl FastAllocator<'_> {
    #[inline]
    fn block(&mut self, block: BlockId) {
        let (code, args) = (self.m.blocks[block].code.clone(), self.m.blocks[block].args);
        self.block = block;
        for position in code.clone() {
            let id = self.m.code[position as usize];
            let (operands, clobbers) = (self.m.insts[id].operands, self.m.insts[id].clobbers);
            if !self.try_without_moves(operands, clobbers) {
                self.position = position;
                self.instruction(operands.indices(), clobbers);
            }
        }
        self.position = code.end - 1;
        if !args.is_empty() {
            self.pass_arguments();
        }
        if !self.occupied.is_empty() {
            self.store_live_out();
        }
    }

    /// Most instructions read registers for the last time, and then write at most one.
    /// This settles such an instruction, and returns false for any other.
    #[inline]
    fn try_without_moves(&mut self, operands: Span<Operand>, clobbers: RegSet) -> bool {
        let operands = &mut self.m.operands[operands];
        let (mut result, mut occupied) = (None, self.occupied);
        for (index, operand) in operands.iter_mut().enumerate() {
            let value = &self.values[operand.vreg];
            match (operand.timing, value.register) {
                // The hint is this use's own constraint, or stricter.
                (Timing::Use, Some(register)) if value.uses_left == 1 && value.hint.contains(register) => {
                    (operand.location, occupied) = (Location::Reg(register), occupied.without(register));
                }
                (Timing::Def, _) if result.is_none() => result = Some(index),
                _ => return false,
            }
        }
        if !occupied.intersection(clobbers).is_empty() {
            return false;
        }
        if let Some(index) = result {
            let Operand { vreg, constraint, .. } = operands[index];
            let value = &mut self.values[vreg];
            let register = match constraint {
                Constraint::Reuse(input) => Some(operands[usize::from(input)].register()),
                _ => {
                    let free = self.allocatable[vreg.class() as usize].minus(occupied.union(clobbers));
                    choose(free.intersection(constraint.registers()), value.hint)
                }
            };
            let Some(register) = register.filter(|&it| !clobbers.contains(it)) else { return false };
            (value.register, self.owners[usize::from(register.0 & 15)]) = (Some(register), vreg);
            operands[index].location = Location::Reg(register);
            if value.uses_left > 0 {
                occupied = occupied.with(register);
            }
        }
        self.occupied = occupied;
        true
    }

    #[inline(never)]
    fn instruction(&mut self, operands: std::ops::Range<usize>, clobbers: RegSet) {
        let [mut read, early, written] = self.place_fixed(operands.clone());
        let destroyed = written.union(clobbers);
        let (mut kept, mut frees_slot) = (destroyed, false);
        for at in operands.clone() {
            let operand = self.m.operands[at];
            if operand.is_def() {
                continue;
            }
            let is_late = operand.timing == Timing::LateUse;
            if operand.is_open() {
                let reuse = Constraint::Reuse((at - operands.start) as u8);
                let is_reused = || operands.clone().any(|other| self.m.operands[other].constraint == reuse);
                let outlasts = !destroyed.is_empty() && (is_late || is_reused());
                self.m.operands[at].location = self.place_use(&operand, if outlasts { destroyed } else { early }, read);
            }
            if let Location::Reg(register) = self.m.operands[at].location {
                read = read.with(register);
                kept = if is_late { kept.with(register) } else { kept };
            }
            frees_slot |= self.count_use(operand.vreg);
        }
        destroyed.intersection(self.occupied).iter().for_each(|register| self.spill(register));
        self.place_results(operands.clone(), kept, read);
        if frees_slot {
            // Only now, since the instruction may read them.
            operands.for_each(|at| self.release_slot(self.m.operands[at].vreg));
        }
    }

    /// Settles the operands that name their register, and opens the others. Returns the registers that
    /// are read, those that are written early, and those that are written at all.
    fn place_fixed(&mut self, operands: std::ops::Range<usize>) -> [RegSet; 3] {
        let [mut read, mut early, mut written] = [RegSet::default(); 3];
        for at in operands {
            let Operand { vreg, timing, constraint: Constraint::Fixed(register), .. } = self.m.operands[at] else {
                self.m.operands[at].location = Location::Unassigned;
                continue;
            };
            self.m.operands[at].location = Location::Reg(register);
            match timing {
                Timing::Def => written = written.with(register),
                Timing::EarlyDef => (early, written) = (early.with(register), written.with(register)),
                Timing::Use | Timing::LateUse => {
                    read = read.with(register);
                    if self.values[vreg].register != Some(register) {
                        self.spill(register);
                        self.fetch(vreg, register);
                    }
                }
            }
        }
        [read, early, written]
    }

    /// `read` holds other inputs of the instruction.
    #[inline]
    fn place_use(&mut self, operand: &Operand, forbidden: RegSet, read: RegSet) -> Location {
        let (value, suitable) = (self.values[operand.vreg], self.suitable(operand).minus(forbidden));
        match (value.register, value.slot.expand()) {
            (Some(register), _) if suitable.contains(register) => Location::Reg(register),
            (None, Some(slot)) if operand.constraint.allows_memory() => Location::Frame(slot),
            _ => {
                let register = self.take(suitable.minus(read), RegSet::ALL);
                self.fetch(operand.vreg, register);
                Location::Reg(register)
            }
        }
    }

    /// No result may take a register that is `kept`, and no early one a register that is `read`.
    fn place_results(&mut self, operands: std::ops::Range<usize>, mut kept: RegSet, read: RegSet) {
        for at in operands.clone() {
            if let Constraint::Reuse(input) = self.m.operands[at].constraint {
                let register = self.m.operands[operands.start + usize::from(input)].register();
                self.spill(register);
                (self.m.operands[at].location, kept) = (Location::Reg(register), kept.with(register));
            }
        }
        for at in operands {
            let operand = self.m.operands[at];
            if !operand.is_def() {
                continue;
            }
            let hint = self.values[operand.vreg].hint;
            let register = match (operand.location, operand.timing) {
                (Location::Reg(register), _) => register,
                (_, Timing::EarlyDef) => self.take(self.suitable(&operand).minus(kept.union(read)), hint),
                _ => self.take(self.suitable(&operand).minus(kept), hint),
            };
            (self.m.operands[at].location, kept) = (Location::Reg(register), kept.with(register));
            let value = &mut self.values[operand.vreg];
            if value.uses_left > 0 {
                (value.register, self.owners[usize::from(register.0)]) = (Some(register), operand.vreg);
                self.occupied = self.occupied.with(register);
            }
        }
    }

    /// Stores each argument of the block's jump in its parameter's slot, as if all at once.
    #[cold]
    fn pass_arguments(&mut self) {
        let target = self.m.successors(self.block)[0];
        let pairs: Vec<_> = self.m.passed(self.block, target).filter(|(arg, param)| arg != param).collect();
        let overwritten: FxHashSet<_> = pairs.iter().map(|&(_, param)| param).collect();
        let mut waiting = Vec::new();
        for &(arg, param) in &pairs {
            let class = arg.class();
            let home = self.values[param].slot.expand().unwrap_or_else(|| self.m.new_spill_slot(class));
            self.values[param].slot = home.into();
            let copy = overwritten.contains(&arg).then(|| self.new_slot(class));
            copy.inspect(|&copy| self.store(arg, copy));
            waiting.push((arg, home, copy));
        }
        for (arg, home, copy) in waiting {
            if let Some(copy) = copy {
                let register = Location::Reg(self.take(self.allocatable[arg.class() as usize], RegSet::ALL));
                self.copy(arg.class(), register, Location::Frame(copy));
                self.copy(arg.class(), Location::Frame(home), register);
                self.free_slots[arg.class() as usize].push(copy);
            } else {
                self.store(arg, home);
            }
            self.count_use(arg);
            self.release_slot(arg);
        }
    }

    fn store(&mut self, vreg: VReg, slot: FrameSlot) {
        let register = self.values[vreg].register.unwrap_or_else(|| {
            let register = self.take(self.allocatable[vreg.class() as usize], RegSet::ALL);
            self.fetch(vreg, register);
            register
        });
        self.copy(vreg.class(), Location::Frame(slot), Location::Reg(register));
    }

    /// Nothing can follow a block's last instruction, so each successor stores that one's results.
    fn store_live_out(&mut self) {
        let (last, successors) = (self.m.code[self.position as usize], self.m.blocks[self.block].successors);
        for register in self.occupied.iter() {
            let owner = self.owners[usize::from(register.0)];
            // A free slot will not do: the last instruction may still read it.
            let slot = self.m.new_spill_slot(owner.class());
            (self.values[owner].register, self.values[owner].slot) = (None, slot.into());
            if !self.m.operands_of(last).iter().any(|operand| operand.is_def() && operand.vreg == owner) {
                self.copy(owner.class(), Location::Frame(slot), Location::Reg(register));
                continue;
            }
            for at in successors.indices() {
                let start = self.m.blocks[self.m.block_lists[at]].code.start;
                let store = self.m.build_move(owner.class(), Location::Frame(slot), Location::Reg(register));
                self.moves.push((start, store));
            }
        }
        self.occupied = RegSet::default();
    }

    #[inline]
    fn suitable(&self, operand: &Operand) -> RegSet {
        self.allocatable[operand.vreg.class() as usize].intersection(operand.constraint.registers())
    }

    #[inline]
    fn take(&mut self, among: RegSet, hint: RegSet) -> PReg {
        choose(among.minus(self.occupied), hint).unwrap_or_else(|| {
            let register = among.first().expect("an instruction asks for no more registers than there are");
            self.spill(register);
            register
        })
    }

    /// Frees a register. A value that is in a register has no slot yet.
    #[inline]
    fn spill(&mut self, register: PReg) {
        if !self.occupied.contains(register) {
            return;
        }
        let slot = self.new_slot(register.class());
        let value = &mut self.values[self.owners[usize::from(register.0)]];
        (value.register, value.slot, value.spilled_in) = (None, slot.into(), self.block.into());
        self.occupied = self.occupied.without(register);
        self.copy(register.class(), Location::Frame(slot), Location::Reg(register));
    }

    /// Puts a copy of a value in a register, for this instruction only.
    fn fetch(&mut self, vreg: VReg, to: PReg) {
        let ValueState { register, slot, .. } = self.values[vreg];
        let from = register.map(Location::Reg).or(slot.map(Location::Frame));
        self.copy(vreg.class(), Location::Reg(to), from.expect("a value is defined before it is used"));
    }

    fn copy(&mut self, class: Class, to: Location, from: Location) {
        self.moves.push((self.position, self.m.build_move(class, to, from)));
    }

    /// Frees the register of a value at its last use. Returns whether it has a slot to free instead.
    #[inline]
    fn count_use(&mut self, vreg: VReg) -> bool {
        let value = &mut self.values[vreg];
        value.uses_left -= 1;
        if let Some(register) = value.register.take_if(|_| value.uses_left == 0) {
            self.occupied = self.occupied.without(register);
        }
        value.uses_left == 0 && value.slot.is_some()
    }

    fn new_slot(&mut self, class: Class) -> FrameSlot {
        self.free_slots[class as usize].pop().unwrap_or_else(|| self.m.new_spill_slot(class))
    }

    /// A value from another block may be read again round a loop, and any value after a `longjmp`.
    fn release_slot(&mut self, vreg: VReg) {
        let value = &mut self.values[vreg];
        if value.uses_left == 0 && value.spilled_in == self.block.into() && !self.m.returns_twice {
            self.free_slots[vreg.class() as usize].extend(value.slot.take());
        }
    }
}

/// The lowest registers are those that need no saving.
#[inline]
fn choose(free: RegSet, hint: RegSet) -> Option<PReg> {
    free.intersection(hint).first().or(free.first())
}
