//! Each allocated instruction can be encoded, and touches only the registers that it declares.

use iced_x86::{Encoder, InstructionInfoFactory, Mnemonic, OpAccess};

use super::{Verdict, each_inst, require};
use crate::assemble::sample;
use crate::x86::listing::{Arg, ListedInst};
use crate::x86::{Code, Constraint, Form, FrameObject, InstId, Location, MachFunction, PReg, RegSet, Register};

pub fn verify(m: &MachFunction) -> Verdict {
    let (mut encoder, mut factory) = (Encoder::new(32), InstructionInfoFactory::new());
    m.order.iter().try_for_each(|&block| {
        each_inst(m, block, |id| {
            check_locations(m, id)?;
            let machine = &m.insts[id];
            if !matches!(machine.form, Form::Plain | Form::Argument | Form::Push | Form::Pop | Form::SetAndExtend) {
                return Ok(());
            }
            let mut inst = machine.template;
            if machine.place_operands(&mut inst, m.operands_of(id)).is_some() {
                inst.mem.base = Register::ESP;
            }
            check_effects(m, id, &inst, &mut encoder, &mut factory)
        })
    })
}

fn check_locations(m: &MachFunction, id: InstId) -> Result<(), String> {
    let (inst, operands) = (&m.insts[id], m.operands_of(id));
    for operand in operands {
        let is_allowed = match (operand.location, operand.constraint) {
            (Location::Unassigned, _) => false,
            (location, Constraint::Reuse(input)) => location == operands[usize::from(input)].location,
            (Location::Frame(_), constraint) => constraint.allows_memory(),
            (Location::Reg(register), constraint) => {
                m.allocatable().of_class(operand.vreg.class()).intersection(constraint.registers()).contains(register)
            }
        };
        require!(is_allowed, "may not have {} in {}", operand.vreg, operand.location);
    }
    let in_memory = operands.iter().filter(|operand| matches!(operand.location, Location::Frame(_))).count();
    require!(in_memory + usize::from(inst.template.args.contains(&Arg::Mem)) <= 1, "has two memory operands");
    Ok(())
}

fn check_effects(
    m: &MachFunction,
    id: InstId,
    inst: &ListedInst,
    encoder: &mut Encoder,
    factory: &mut InstructionInfoFactory,
) -> Result<(), String> {
    let (machine, instruction) = (&m.insts[id], sample(inst));
    encoder.encode(&instruction, 0).map_err(|error| format!("cannot be encoded: {error}"))?;

    let (mut may_read, mut may_write) = (RegSet::default(), machine.clobbers);
    for operand in m.operands_of(id) {
        match operand.location {
            Location::Reg(register) if operand.is_def() => may_write = may_write.with(register),
            Location::Reg(register) => may_read = may_read.with(register),
            Location::Frame(slot) => {
                let bytes = instruction.memory_size().size() as u32;
                let is_short = matches!(m.frame[slot], FrameObject::Local { size, .. } if size < bytes);
                require!(!is_short, "takes {bytes} bytes from {slot}, which is smaller");
            }
            Location::Unassigned => {}
        }
    }
    if merges_into_result(inst.code) {
        may_read = may_read.union(may_write);
    }
    // It touches only the upper halves, which hold nothing where it stands.
    if matches!(inst.code, Code::VEX_Vzeroupper | Code::VEX_Vzeroall) {
        return Ok(());
    }
    for used in factory.info(&instruction).used_registers() {
        let Some(register) = allocated(used.register()).filter(|&it| m.allocatable().contains(it)) else { continue };
        let (reads, writes) = match used.access() {
            OpAccess::Read | OpAccess::CondRead => (true, false),
            OpAccess::Write | OpAccess::CondWrite => (false, true),
            OpAccess::ReadWrite | OpAccess::ReadCondWrite => (true, true),
            _ => (false, false),
        };
        let name = Location::Reg(register);
        require!(!reads || may_read.contains(register), "reads {name}, which is no input");
        require!(!writes || may_write.contains(register), "writes {name}, which is no result and no clobber");
    }
    Ok(())
}

/// These keep the upper lanes of their destination, which mean nothing in a scalar.
fn merges_into_result(code: Code) -> bool {
    use Mnemonic::*;
    matches!(code.mnemonic(), Cvtsi2ss | Cvtsi2sd | Cvtss2sd | Cvtsd2ss | Sqrtss | Sqrtsd | Roundss | Roundsd)
}

fn allocated(register: Register) -> Option<PReg> {
    if register.is_gpr() {
        return Some(PReg(register.full_register32().number() as u8));
    }
    register.is_vector_register().then(|| PReg::xmm(register.number() as u8))
}
