//! Runs regalloc2's Ion, and writes its answer into the machine function.

mod packet;
mod problem;
mod translate;

use bumpalo::collections::Vec as BumpVec;
use regalloc2 as ra;

use self::problem::Problem;
use self::translate::environment;
use super::spill::UseCounts;
use crate::ir::Context;
use crate::x86::{Class, Location, MachFunction, PReg};

/// Holds memory that is reused from one function to the next.
#[derive(Default)]
pub struct Ion {
    problem: Problem,
    context: ra::Ctx,
}

impl Ion {
    /// `spilled` is what the spiller gave, if it has run.
    pub fn run(&mut self, m: &mut MachFunction, cx: &Context, spilled: Option<&UseCounts>) {
        self.problem.describe(m, cx, spilled);
        let (validate_ssa, algorithm) = (cx.config.verify_each, ra::Algorithm::Ion);
        let options = ra::RegallocOptions { verbose_log: false, validate_ssa, algorithm };
        let output = ra::run_with_ctx(&self.problem, &environment(m.allocatable()), &options, &mut self.context)
            .unwrap_or_else(|error| panic!("regalloc2 refused the function: {error}"));

        let slots = cx.arena.alloc_slice_fill_copy(output.num_spillslots + 1, None);
        let mut locate = |m: &mut MachFunction, allocation: ra::Allocation, class: Class| match allocation.as_reg() {
            Some(register) if class == Class::Int => Location::Reg(PReg(register.hw_enc() as u8)),
            Some(register) => Location::Reg(PReg::xmm(register.hw_enc() as u8)),
            None => Location::Frame(*slots[allocation.index()].get_or_insert_with(|| m.new_spill_slot(class))),
        };
        for (&at, &allocation) in self.problem.sources.iter().zip(&output.allocs) {
            m.operands[at as usize].location = locate(m, allocation, m.operands[at as usize].vreg.class());
        }
        for &(at, source) in &self.problem.packet.echoes {
            m.operands[at as usize].location = m.operands[source as usize].location;
        }
        let mut moves = BumpVec::with_capacity_in(output.edits.len(), cx.arena);
        for &(point, ra::Edit::Move { from, to }) in &output.edits {
            let register = from.as_reg().or(to.as_reg()).expect("no move is from stack to stack");
            let class = if register.class() == ra::RegClass::Int { Class::Int } else { Class::Xmm };
            let position = self.problem.insts[point.inst().index()].move_positions[point.pos() as usize];
            let kind = ["copies", "stores", "loads"][usize::from(to.is_stack()) + 2 * usize::from(from.is_stack())];
            cx.count(|| format!("regalloc2: {kind}"));
            let (to, from) = (locate(m, to, class), locate(m, from, class));
            moves.push((position, m.build_move(class, to, from)));
        }
        m.insert(&moves);
    }
}
