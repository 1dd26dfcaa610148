//! Register allocation: gives each operand a location, and inserts the moves between them.
//!
//! When optimising, `spill` chooses what waits in memory and regalloc2's Ion places the rest.
//! Otherwise `local` places the temporaries that never leave their block, and Fastalloc the rest.

mod adapter;
mod check;
mod local;
mod packet;
mod problem;
mod spill;
mod translate;

use self::problem::Detail;
use self::spill::Reach;
use crate::config::Optimizations;
use crate::ir::{Context, Result};
use crate::x86::MachFunction;

/// Fastalloc's time grows with the values that cross blocks, times the blocks and parameters that they
/// may meet. Past this much for each instruction, those values go to frame slots first.
const CROSSINGS: usize = 256;

/// Ion is quadratic in the length of a chain of values that must share a register, so it gets no more
/// instructions than this. SQLite's largest function has about half as many.
const ION_INSTRUCTIONS: usize = 60_000;

/// Holds memory that is reused from one function to the next.
#[derive(Default)]
pub struct Allocator {
    adapter: adapter::Adapter,
}

impl Allocator {
    pub fn run(&mut self, m: &mut MachFunction, cx: &Context) -> Result<()> {
        // Only the simple way never shares a slot, so that values survive until a `longjmp` comes back.
        if cx.config.optimize && !m.returns_twice && m.code.len() <= ION_INSTRUCTIONS {
            let uses = cx.config.allows(Optimizations::SPILL).then(|| spill::run(m, Reach::Function, cx));
            let detail = uses.as_ref().map_or(Detail::Relevant, Detail::Spilled);
            check::around(m, cx, |m| self.adapter.run_ion(m, cx, detail));
            return Ok(());
        }
        let mut values = local::Values::survey(m, cx.arena);
        if values.shared * (m.order.len() + values.most_params) > CROSSINGS * m.code.len() {
            spill::run(m, Reach::Block, cx);
            m.gather_operands();
            values = local::Values::survey(m, cx.arena);
        }
        check::around(m, cx, |m| {
            local::assign(m, &mut values, cx.arena);
            if values.shared > 0 {
                self.adapter.run_fastalloc(m, cx, &values);
            }
        });
        Ok(())
    }
}
