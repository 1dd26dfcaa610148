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

use bumpalo::Bump;
pub use rewrite::UseCounts;

use crate::x86::MachFunction;

/// Fails, with the reason and with nothing changed, if liveness would take more than linear time.
pub fn run<'a>(m: &mut MachFunction, arena: &'a Bump) -> Result<UseCounts<'a>, &'static str> {
    let cycles = cycles::Cycles::new(m, arena);
    let (survey, after) = survey::SpillSurvey::new(m, &cycles, arena);
    let distances = distance::Distances::new(m, &cycles, &survey, after, arena)?;
    let plan = choose::plan(m, &cycles, &survey, &distances, arena);
    let homes = homes::Homes::new(m, &survey, &distances, &plan, arena);
    let webs = webs::Webs::new(m, &cycles, &plan, arena);
    rewrite::move_stubs_to_targets(m, &plan, arena);
    Ok(rewrite::apply(m, &survey, &plan, &homes, webs, &distances, arena))
}
