//! Inline assembly as one machine instruction, once [`plan`] has settled its constraints.

mod banks;
mod constraints;
mod operands;
pub mod plan;
mod registers;
mod template;

use rustc_hash::FxHashMap;

use self::constraints::GENERAL;
use self::registers::Need;
use super::Lowerer;
use crate::ir::{AsmId, AsmOperand, AsmPlace, AsmPlan, Fault, Function, Result, Value, sort_by_rank};
use crate::x86::listing::{Reloc, Word};
use crate::x86::{
    Address, AsmSpot, Base, Cc, Class, Code, Constraint, Form, MachAsm, PReg, RegSet, Register, Role, Timing, VReg,
    Width,
};

/// The allocator itself chooses the registers of a statement that needs at most this many, all plain.
const FEW_REGISTERS: usize = 3;

/// One register of the statement, with what it holds before and after.
struct AsmRegister {
    need: Need,
    is_early: bool,
    before: Option<VReg>,
    after: Option<VReg>,
}

/// What surrounds the statement itself.
#[derive(Default)]
struct Statement {
    held: Vec<AsmRegister>,
    /// For each operand. Registers are indices into `held`.
    spots: Vec<AsmSpot>,
    addresses: FxHashMap<Value, AsmSpot>,
    /// The base register for each way to reach symbols, such as the address of the GOT.
    bases: Vec<(Reloc, VReg)>,
    x87_inputs: Vec<(u8, Value)>,
    x87_outputs: Vec<(u8, Value)>,
    flags: Vec<(Cc, Value)>,
    /// Results that are the stack pointer or the frame pointer.
    reserved: Vec<(Register, Value)>,
}

fn clobbered(plan: &AsmPlan) -> RegSet {
    RegSet(plan.clobbers).without(PReg::ESP)
}

/// Whether a statement moves esp, so that ebp must find its operands. In Microsoft's syntax that is a promise.
pub(super) fn needs_frame_pointer(f: &Function) -> bool {
    let moving = || f.asms.values().filter(|asm| RegSet(asm.plan.clobbers).contains(PReg::ESP));
    moving().any(|asm| asm.intel_dialect)
        || moving().next().is_some() && !f.asms.values().any(|asm| may_need_ebp(&asm.plan))
}

fn may_need_ebp(plan: &AsmPlan) -> bool {
    let ebp = RegSet::of(&[PReg::EBP]);
    let general = |set: u16| RegSet(set).intersection(GENERAL);
    let sets = plan.operands.iter().filter_map(|operand| match operand.place {
        AsmPlace::Register(set) => Some(general(set)).filter(|&set| set != RegSet(0)),
        place => (place == AsmPlace::Memory).then_some(GENERAL),
    });
    general(plan.clobbers).intersection(ebp) == ebp
        || sets.clone().any(|set| set == ebp)
        || sets.count() + general(plan.clobbers).len() >= GENERAL.len()
}

impl Statement {
    /// Gives the index of a register. Inputs share one if they have the same value, and nothing overwrites it.
    fn hold(&mut self, new: AsmRegister, clobbers: RegSet) -> usize {
        let common = |old: &AsmRegister| old.need.among.intersection(new.need.among);
        let is_same = |old: &AsmRegister| {
            old.before == new.before && old.after.or(new.after).is_none() && common(old).minus(clobbers) != RegSet(0)
        };
        // A statement that holds more than this cannot be allocated anyway.
        let Some(index) = self.held.iter().take(2 * u16::BITS as usize).position(is_same) else {
            self.held.push(new);
            return self.held.len() - 1;
        };
        self.held[index].need.among = common(&self.held[index]);
        index
    }
}

impl Lowerer<'_> {
    pub(super) fn inline_asm(&mut self, value: Value, id: AsmId) -> Result<()> {
        let (asm, pos) = (&self.f.asms[id], self.f[value].pos);
        let (plan, clobbers) = (&asm.plan, clobbered(&asm.plan));
        // A reserved ebp gives way to a statement that cannot do without it.
        self.out.rules.reserves_ebp &= !may_need_ebp(plan);
        if clobbers.minus(self.out.allocatable()) != RegSet(0) {
            return Err(Fault::at(pos, "inline assembly cannot clobber ebp, which is this function's frame pointer"));
        }
        // It may call, and then needs the stack as a call does.
        self.call_follows = false;
        self.out.rules.makes_calls |= asm.align_stack || memchr::memmem::find(&asm.template, b"call").is_some();

        let mut statement = self.gather_operands(value, plan)?;
        sort_by_rank(&mut statement.x87_inputs, |&(depth, _)| depth);
        statement.x87_inputs.iter().rev().for_each(|&(_, input)| self.x87_push(input));
        let Some(operands) = self.asm_instruction(&statement.held, clobbers) else {
            return Err(Fault::at(pos, "this inline assembly needs more registers than there are"));
        };
        for spot in &mut statement.spots {
            if let AsmSpot::Register(held) | AsmSpot::Memory { base: Some(held), .. } = spot {
                *held = operands[*held];
            }
        }
        let spots = std::mem::take(&mut statement.spots);
        self.out.asms.push(MachAsm { pos, intel_dialect: asm.intel_dialect, pieces: plan.pieces.clone(), spots });
        self.fetch_outputs(statement, plan.x87_leftovers);
        Ok(())
    }

    fn gather_operands(&mut self, value: Value, plan: &AsmPlan) -> Result<Statement> {
        let (mut args, mut results) = (self.f.args(value).iter().copied(), self.f.results(value));
        let (mut statement, mut pointers) = (Statement::default(), Vec::new());
        let clobbers = clobbered(plan);
        for &AsmOperand { place, is_read, is_written, is_early } in &plan.operands {
            let (input, output) =
                (if is_read { args.next() } else { None }, if is_written { results.next() } else { None });
            let spot = match place {
                AsmPlace::Memory => {
                    pointers.push((statement.spots.len(), input.expect("it has an address")));
                    AsmSpot::Unprintable
                }
                AsmPlace::X87(depth) => {
                    statement.x87_inputs.extend(input.map(|input| (depth, input)));
                    statement.x87_outputs.extend(output.map(|output| (depth, output)));
                    AsmSpot::X87(depth)
                }
                AsmPlace::Flag(number) => {
                    statement.flags.extend(output.map(|output| (Cc::numbered(number), output)));
                    AsmSpot::Unprintable
                }
                AsmPlace::Register(set) => {
                    match (RegSet(set).intersection(self.out.allocatable()), RegSet(set).first()) {
                        // Naming esp is a way to read it, and to say that the statement uses the stack.
                        (RegSet(0), Some(register)) if register == PReg::ESP || input.is_none() => {
                            statement.reserved.extend(output.map(|output| (register.register(), output)));
                            AsmSpot::Reserved(register)
                        }
                        (RegSet(0), _) => return Err(self.unsupported(value, "an input in the frame pointer")),
                        (among, _) => {
                            let need = Need { among, at_start: is_read || is_early, at_end: is_written };
                            let (before, after) = (input.map(|it| self.reg(it)), output.map(|it| self.result(it)));
                            AsmSpot::Register(statement.hold(AsmRegister { need, is_early, before, after }, clobbers))
                        }
                    }
                }
            };
            statement.spots.push(spot);
        }
        // Addresses come last, so that they find the pointers that are in registers already.
        for (index, pointer) in pointers {
            statement.spots[index] = self.memory_operand(pointer, &mut statement, clobbers);
        }
        Ok(statement)
    }

    /// An address takes at most one register, which all operands with the same base share.
    fn memory_operand(&mut self, pointer: Value, statement: &mut Statement, clobbers: RegSet) -> AsmSpot {
        if let Some(&known) = statement.addresses.get(&pointer) {
            return known;
        }
        let mut address = self.address(pointer);
        if address.index.is_some() || matches!(address.base, Base::Reserved(_) | Base::Thread) {
            address = Address::at(Base::Reg(self.address_reg(address)), 0);
        }
        let (mut base, mut frame) = (None, None);
        match address.base {
            Base::Reg(mut vreg) => {
                if let reloc @ (Reloc::GotOff | Reloc::NtpOff | Reloc::DtpOff) = address.displacement.reloc() {
                    match statement.bases.iter().find(|known| known.0 == reloc) {
                        Some(known) => vreg = known.1,
                        None => statement.bases.push((reloc, vreg)),
                    }
                }
                let need = Need { among: GENERAL.intersection(self.out.allocatable()), at_start: true, at_end: false };
                base = Some(
                    statement.hold(AsmRegister { need, is_early: false, before: Some(vreg), after: None }, clobbers),
                );
            }
            Base::Frame(slot) => {
                // Only a slot that an instruction names gets room in the frame.
                self.pseudo(Form::Nop).mem(Address::at(address.base, Word::default()));
                frame = Some(slot);
            }
            _ => {}
        }
        let spot = AsmSpot::Memory { base, frame, displacement: address.displacement };
        statement.addresses.insert(pointer, spot);
        spot
    }

    /// Emits the statement, and gives the index among its operands of each held register.
    fn asm_instruction(&mut self, held: &[AsmRegister], clobbers: RegSet) -> Option<Vec<usize>> {
        let allocatable = self.out.allocatable();
        let is_plain = |held: &AsmRegister| {
            let is_whole_class = [Class::Int, Class::Xmm].iter().any(|&it| held.need.among == allocatable.of_class(it));
            is_whole_class && !held.is_early
        };
        let tied = held.iter().filter(|held| held.before.is_some() && held.after.is_some()).count();
        let is_loose = held.len() <= FEW_REGISTERS && tied <= 1 && clobbers == RegSet(0) && held.iter().all(is_plain);
        let needs: Vec<_> = held.iter().map(|held| held.need).collect();
        let fixed = if is_loose { Vec::new() } else { registers::choose(&needs, clobbers)? };

        let written = fixed.iter().zip(held).filter(|(_, held)| held.after.is_some());
        let clobbers = written.fold(clobbers, |rest, (&register, _)| rest.without(register));
        let mut inst = self.pseudo(Form::Asm(self.out.asms.len() as u32));
        inst.clobbers(clobbers);
        let mut count = 0;
        let mut add = |(index, held): (usize, &AsmRegister)| {
            let first = count;
            let constraint = fixed.get(index).map_or(Constraint::Reg, |&register| Constraint::Fixed(register));
            if let Some(vreg) = held.before {
                inst.operand(vreg, Timing::Use, constraint, Role::Implicit);
                count += 1;
            }
            if let Some(vreg) = held.after {
                let constraint = if is_loose && count > first { Constraint::Reuse(first as u8) } else { constraint };
                inst.operand(vreg, Timing::Def, constraint, Role::Implicit);
                count += 1;
            }
            count - 1
        };
        Some(held.iter().enumerate().map(&mut add).collect())
    }

    fn fetch_outputs(&mut self, mut statement: Statement, x87_leftovers: u8) {
        for (condition, output) in statement.flags {
            let result = self.result(output);
            self.form(Form::SetAndExtend, condition.set()).explicit(result, Timing::Def, Constraint::Byte, Width::Byte);
        }
        for (register, output) in statement.reserved {
            let result = self.result(output);
            self.inst(Code::Mov_r32_rm32).def(result).named(register);
        }
        sort_by_rank(&mut statement.x87_outputs, |&(depth, _)| depth);
        statement.x87_outputs.iter().for_each(|&(_, output)| self.x87_pop(output));
        (0..x87_leftovers).for_each(|_| self.x87_drop());
    }
}
