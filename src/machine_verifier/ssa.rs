//! What register allocation needs: a sound graph, definitions before uses, and constraints that can be met.

use bumpalo::Bump;

use super::{Verdict, at_exit, each_inst, require};
use crate::analysis::Dominators;
use crate::ir::{Lists, Table};
use crate::x86::{BlockId, Class, Constraint, Exit, InstId, MachFunction, Timing, VReg};

struct SsaWalk<'a> {
    m: &'a MachFunction,
    predecessors: &'a Lists<'a, BlockId, BlockId>,
    dominators: Dominators<'a, BlockId>,
    /// Of those that the walk has passed. The name holds the class.
    definitions: Table<'a, VReg, Option<(VReg, BlockId)>>,
}

pub fn verify(m: &MachFunction, arena: &Bump) -> Verdict {
    let predecessors = &m.predecessors(arena);
    let mut walk = SsaWalk {
        m,
        predecessors,
        dominators: m.dominators(predecessors, arena),
        definitions: Table::new(arena, m.vreg_count as usize, None),
    };
    for &block in &m.order {
        let mut params = m.vreg_lists[m.blocks[block].params].iter();
        params.try_for_each(|&param| walk.define(param, block)).map_err(|rule| at_exit(m, block, rule))?;
        each_inst(m, block, |inst| walk.instruction(inst, block))?;
        walk.exit(block).map_err(|rule| at_exit(m, block, rule))?;
    }
    Ok(())
}

impl SsaWalk<'_> {
    fn define(&mut self, vreg: VReg, block: BlockId) -> Result<(), String> {
        require!(self.definitions[vreg].replace((vreg, block)).is_none(), "defines {vreg} a second time");
        Ok(())
    }

    fn read(&self, vreg: VReg, block: BlockId) -> Result<(), String> {
        let definition = self.definitions[vreg].filter(|&(_, from)| self.dominators.dominates(from, block));
        let (defined, _) = definition.ok_or_else(|| format!("uses {vreg} where it is not defined"))?;
        require!(defined == vreg, "uses {vreg}, which is defined in another class as {defined}");
        Ok(())
    }

    fn instruction(&mut self, inst: InstId, block: BlockId) -> Result<(), String> {
        let (operands, clobbers) = (self.m.operands_of(inst), self.m.insts[inst].clobbers);
        for operand in operands {
            let (vreg, class) = (operand.vreg, operand.vreg.class());
            let possible = operand.constraint.registers().intersection(self.m.allocatable().of_class(class));
            require!(!possible.is_empty(), "allows {vreg} no register of its class");
            require!(
                operand.timing == Timing::Use || !possible.minus(clobbers).is_empty(),
                "clobbers the register of {vreg}"
            );
            if let Constraint::Reuse(input) = operand.constraint {
                let input = operands.get(usize::from(input)).filter(|it| !it.is_def() && it.vreg.class() == class);
                let is_tied = operand.is_def() && input.is_some_and(|it| it.constraint == Constraint::Reg);
                require!(is_tied, "ties {vreg} to no input register of its class");
            }
            if !operand.is_def() {
                self.read(vreg, block)?;
            }
        }
        operands.iter().filter(|it| it.is_def()).try_for_each(|result| self.define(result.vreg, block))
    }

    fn exit(&self, block: BlockId) -> Result<(), String> {
        let (m, successors) = (self.m, self.m.successors(block));
        let (exit, args) = (m.blocks[block].exit, &m.vreg_lists[m.blocks[block].args]);
        let classes = |vregs: &[VReg]| vregs.iter().map(|vreg| vreg.class()).collect::<Vec<Class>>();
        let expected = match exit {
            Exit::Jump => 1,
            Exit::Branch(_) | Exit::Invoke(_) => 2,
            _ => successors.len(),
        };
        require!(successors.len() == expected, "has {} successors", successors.len());
        for &to in successors {
            require!(classes(args) == classes(&m.vreg_lists[m.blocks[to].params]), "passes what {to} does not take");
            let is_critical = exit != Exit::Jump && (self.predecessors.of(to).len() > 1 || !args.is_empty());
            require!(!is_critical, "leaves by a critical edge to {to}");
        }
        let last = *m.body(block).last().expect("a block is never empty");
        require!(exit != Exit::Jump || m.operands_of(last).is_empty(), "ends a jump's block, but has operands");
        args.iter().try_for_each(|&arg| self.read(arg, block))
    }
}
