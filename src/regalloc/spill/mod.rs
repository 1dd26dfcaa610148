//! Decides what waits in memory, before regalloc2 decides which register holds the rest.
//!
//! Ion spills without knowing that a value never changes, so it stores the same one again and again,
//! and it slows down with every long range that it has to split. After this pass no point needs more
//! registers than there are, and the function is still in SSA form: each reload is a new value.
//!
//! The method is Braun and Hack's extension of Belady's rule to whole functions: when a register is
//! needed, give up the value whose next use is furthest away.

mod choose;
mod columns;
mod cycles;
mod distance;
mod held;
mod homes;
mod plan;
mod rewrite;
mod slots;
mod survey;
mod webs;

pub use rewrite::Uses;

use crate::ir::Context;
use crate::x86::MachFunction;

/// How far a value may stay in a register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Function,
    /// Whatever leaves its block goes by way of the frame.
    Block,
}

pub fn run<'a>(m: &mut MachFunction, reach: Reach, cx: &Context<'a>) -> Uses<'a> {
    let cycles = cycles::Cycles::new(m, cx.arena);
    let (survey, after) = survey::Survey::new(m, &cycles, cx.arena);
    let distances = distance::Distances::new(m, &cycles, &survey, after, cx.arena);
    let reach = if distances.is_coarse() { Reach::Block } else { reach };
    let plan = choose::plan(m, reach, &cycles, &survey, &distances, cx.arena);
    let homes = homes::Homes::new(m, &survey, &distances, &plan, cx.arena);
    let webs = webs::Webs::new(m, &cycles, &plan, cx.arena);
    if reach == Reach::Function {
        rewrite::move_stubs_to_targets(m, &plan, cx.arena);
    }
    rewrite::apply(m, &survey, &plan, &homes, webs, &distances, cx.arena)
}
