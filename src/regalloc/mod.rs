//! Register allocation: gives each operand a location, and inserts the moves between them.

mod adapter;
mod spill;

use crate::config::Optimizations;
use crate::ir::{Context, Result};
use crate::x86::MachFunction;

/// Holds memory that is reused from one function to the next.
#[derive(Default)]
pub struct Allocator {
    adapter: adapter::Adapter,
}

impl Allocator {
    pub fn run(&mut self, m: &mut MachFunction, cx: &Context) -> Result<()> {
        // Fastalloc never shares a slot, so values survive until a `longjmp` comes back for them.
        let ion = cx.config.optimize && !m.returns_twice;
        if ion && cx.config.allows(Optimizations::SPILL) {
            spill::run(m, cx);
        }
        self.adapter.allocate(m, cx, ion);
        Ok(())
    }
}
