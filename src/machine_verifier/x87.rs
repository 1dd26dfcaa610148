//! The x87's stack, once it is explicit: it never underflows or overflows, it has one depth wherever paths
//! meet, and other code finds on it only what is handed over.

use bumpalo::Bump;
use iced_x86::Instruction;

use super::{Verdict, at_exit, each_inst, require};
use crate::ir::Table;
use crate::x86::listing::Arg;
use crate::x86::x87::{HANDED_OVER, TAKEN_OVER};
use crate::x86::{Form, MachFunction, MachInst};

const CAPACITY: i32 = 8;

#[derive(Default)]
struct X87Walk {
    depth: i32,
    /// The values that wait for the next call, return or inline assembly. They are not in `depth`.
    handed_over: i32,
    /// The depth at the start of the instructions that may be skipped.
    skipped_at: Option<i32>,
}

pub fn verify(m: &MachFunction, arena: &Bump) -> Verdict {
    if m.code.iter().any(|&inst| matches!(m.insts[inst].form, Form::X87(_))) {
        return Ok(());
    }
    let mut on_entry = Table::new(arena, m.blocks.len(), None);
    for &block in &m.order {
        let mut walk = X87Walk { depth: *on_entry[block].get_or_insert(0), ..X87Walk::default() };
        each_inst(m, block, |inst| walk.step(&m.insts[inst]))?;
        let depth = walk.depth + walk.handed_over;
        for &successor in m.successors(block) {
            let expected = *on_entry[successor].get_or_insert(depth);
            if expected != depth {
                let rule = format!("leaves {depth} values on the x87, where {successor} expects {expected}");
                return Err(at_exit(m, block, rule));
            }
        }
    }
    Ok(())
}

impl X87Walk {
    fn step(&mut self, inst: &MachInst) -> Result<(), String> {
        match (inst.form, inst.template.code) {
            (Form::Nop, TAKEN_OVER) => self.depth += 1,
            (Form::Nop, HANDED_OVER) => {
                self.depth -= 1;
                self.handed_over += 1;
            }
            (form, _) if form.runs_other_code() => {
                require!(self.depth == 0, "finds {} stray values on the x87", self.depth);
                self.handed_over = 0;
            }
            (Form::SkipIf(_) | Form::AsideIf(_), _) => self.skipped_at = Some(self.depth),
            (Form::Rejoin, _) => {
                require!(self.skipped_at.take() == Some(self.depth), "joins paths whose x87 stacks differ");
            }
            (_, code) => {
                let is_empty = |arg| matches!(arg, Arg::Reg(it) if it.is_st() && it.number() as i32 >= self.depth);
                require!(!inst.template.args.into_iter().any(is_empty), "names an empty x87 register");
                let mut instruction = Instruction::default();
                instruction.set_code(code);
                self.depth -= instruction.fpu_stack_increment_info().increment();
            }
        }
        require!(self.depth >= 0, "pops an empty x87 stack");
        require!(self.depth + self.handed_over <= CAPACITY, "overflows the x87 stack");
        Ok(())
    }
}
