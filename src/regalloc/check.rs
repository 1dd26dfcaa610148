//! Has regalloc2's checker prove a finished allocation, whoever made which part of it.

use cranelift_entity::EntityRef;
use regalloc2::{self as ra, Function as _};

use super::problem::{Detail, Problem};
use super::translate::{environment, preg};
use crate::ir::Context;
use crate::x86::{Form, Location, MachFunction};

/// Runs `allocate`, and under `--verify-each` checks its work against the function as it was before.
pub fn around(m: &mut MachFunction, cx: &Context, allocate: impl FnOnce(&mut MachFunction)) {
    if !cx.config.verify_each {
        return allocate(m);
    }
    let mut problem = Problem::default();
    problem.describe_all(m, cx, Detail::All);
    allocate(m);

    let allocation = |location| match location {
        Location::Reg(register) => ra::Allocation::reg(preg(register)),
        Location::Frame(slot) => ra::Allocation::stack(ra::SpillSlot::new(slot.index())),
        Location::Unassigned => ra::Allocation::none(),
    };
    let mut output = ra::Output::default();
    output.allocs.extend(problem.sources.iter().map(|&at| allocation(m.operands[at as usize].location)));
    let mut first_operand = 0;
    for &inst in &m.code {
        let number = ra::Inst::new(output.inst_alloc_offsets.len());
        if let (Form::Move, [to, from]) = (m.insts[inst].form, m.operands_of(inst)) {
            let edit = ra::Edit::Move { from: allocation(from.location), to: allocation(to.location) };
            output.edits.push((ra::ProgPoint::before(number), edit));
        } else {
            output.inst_alloc_offsets.push(first_operand);
            first_operand += problem.inst_operands(number).len() as u32;
        }
    }
    let environment = environment(m.allocatable());
    let mut checker = ra::checker::Checker::new(&problem, &environment);
    checker.prepare(&output);
    if let Err(errors) = checker.run() {
        panic!("the allocation is wrong: {errors:?}");
    }
}
