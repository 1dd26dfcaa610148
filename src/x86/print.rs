//! Machine code as text, for dumps. Operands are in Intel order.

use std::fmt::{self, Write};

use cranelift_entity::EntityRef;

use super::listing::{Arg, Reloc, Target, Word};
use super::{Class, Constraint, Form, FrameSlot, InstId, Location, MachFunction, Operand, Register, Role, VReg};
use crate::ir::Module;

impl MachFunction {
    pub fn print(&self, module: &Module) -> String {
        let list = |vregs: &[VReg]| vregs.iter().map(VReg::to_string).collect::<Vec<_>>().join(", ");
        let mut text = String::new();
        for &id in &self.order {
            let block = &self.blocks[id];
            _ = writeln!(text, "{id}({}): ; frequency {:.3}", list(&self.vreg_lists[block.params]), block.frequency);
            for &inst in self.body(id) {
                if self.insts[inst].form != Form::Nop || !self.operands_of(inst).is_empty() {
                    _ = writeln!(text, "  {}", self.print_inst(inst, module));
                }
            }
            if !block.successors.is_empty() {
                let (exit, args) = (format!("{:?}", block.exit).to_lowercase(), list(&self.vreg_lists[block.args]));
                _ = writeln!(text, "  {exit} {:?} ({args})", self.successors(id));
            }
        }
        text
    }

    pub fn print_inst(&self, id: InstId, module: &Module) -> String {
        let (inst, operands) = (&self.insts[id], self.operands_of(id));
        let template = &inst.template;
        let with_role = |role| operands.iter().filter(move |operand| operand.role == role).map(operand_name);
        let memory = || {
            let named = (template.mem.base != Register::None).then(|| register_name(template.mem.base));
            let base = with_role(Role::Base).chain(named).chain(inst.frame.map(|slot| slot.to_string()));
            let index = with_role(Role::Index).map(|index| format!("{index}*{}", 1 << template.mem.shift));
            let displacement = Some(template.mem.displacement).filter(|&word| word != Word::default());
            let terms: Vec<_> = base.chain(index).chain(displacement.map(|word| word_name(word, module))).collect();
            format!("[{}]", terms.join(" + "))
        };
        let explicit = template.args.iter().zip(0..).filter_map(|(arg, position)| match *arg {
            Arg::Reg(register) => Some(register_name(register)),
            Arg::Mem => Some(memory()),
            Arg::Imm => Some(word_name(template.imm, module)),
            Arg::None => {
                operands.iter().find(|it| matches!(it.role, Role::Arg(at, _) if at == position)).map(operand_name)
            }
        });
        if let (Form::Move, [to, from]) = (inst.form, operands) {
            return format!("move {}, {}", to.location, from.location);
        }
        let implicit = with_role(Role::Implicit).map(|name| format!("{{{name}}}"));
        let name = match inst.form {
            Form::Plain
            | Form::Call(_)
            | Form::Argument
            | Form::IndirectJump
            | Form::Push
            | Form::Pop
            | Form::Leave(_)
            | Form::SetAndExtend => {
                format!("{:?}", template.code)
            }
            Form::X87(id) => self.x87.insts[id].to_string(),
            form => format!("{form:?}"),
        };
        let name = name
            .trim_start_matches("VEX_")
            .trim_start_matches("EVEX_")
            .split('_')
            .next()
            .unwrap_or_default()
            .to_lowercase();
        format!("{name} {}", explicit.chain(implicit).collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Display for FrameSlot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "frame{}", self.index())
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unassigned => write!(out, "nowhere"),
            Self::Reg(register) => write!(out, "{}", register_name(register.register())),
            Self::Frame(slot) => write!(out, "{slot}"),
        }
    }
}

impl fmt::Display for VReg {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", if self.class() == Class::Int { "%r" } else { "%x" }, self.index())
    }
}

/// As Intel syntax spells it.
pub fn register_name(register: Register) -> String {
    format!("{register:?}").to_lowercase()
}

fn operand_name(operand: &Operand) -> String {
    let name = operand.vreg.to_string();
    match (operand.location, operand.constraint) {
        (Location::Reg(register), _) | (Location::Unassigned, Constraint::Fixed(register)) => {
            format!("{name}:{}", register_name(register.register()))
        }
        (Location::Frame(slot), _) => format!("{name}:{slot}"),
        (Location::Unassigned, _) => name,
    }
}

fn word_name(word: Word, module: &Module) -> String {
    let target = match word.target() {
        Target::None => return word.number.to_string(),
        Target::Global(global) => format!("@{}", String::from_utf8_lossy(&module[global].name)),
        other => format!("{other:?}"),
    };
    let reloc =
        if word.reloc() == Reloc::Direct { String::new() } else { format!("@{:?}", word.reloc()).to_uppercase() };
    let addend = if word.number == 0 { String::new() } else { format!("{:+}", word.number) };
    format!("{target}{reloc}{addend}")
}
