//! Register allocation: gives each operand a location, and inserts the moves between them.
//!
//! There are two routes. When optimising, `spill` chooses what waits in memory and regalloc2's Ion places
//! the rest. Otherwise `fast` does both in one walk. Under `--verify-each`, `check` proves either's work.

mod check;
mod fast;
mod ion;
mod spill;

pub use check::check_allocation;

use crate::config::Optimizations;
use crate::ir::{Context, Result};
use crate::x86::MachFunction;

/// Ion is quadratic in the length of a chain of values that must share a register, so it gets no more
/// instructions than this. SQLite's largest function has about half as many.
const ION_INSTRUCTIONS: usize = 60_000;

/// Holds memory that is reused from one function to the next.
#[derive(Default)]
pub struct Allocator {
    ion: ion::Ion,
}

impl Allocator {
    pub fn run(&mut self, m: &mut MachFunction, cx: &Context) -> Result<()> {
        let before = cx.config.verify_each.then(|| m.clone());
        if !cx.config.optimize {
            fast::run(m, cx.arena);
        } else if let Err(reason) = self.optimize(m, cx) {
            cx.count(|| format!("fallback: fast register allocation ({reason})"));
            fast::run(m, cx.arena);
        }
        if let Some(Err(error)) = before.map(|before| check_allocation(&before, m, cx.arena)) {
            panic!("the allocation is wrong: {error}");
        }
        Ok(())
    }

    /// Either allocates, or leaves the function as it is and says why.
    fn optimize(&mut self, m: &mut MachFunction, cx: &Context) -> std::result::Result<(), &'static str> {
        // Ion shares slots between values that seem dead, which a `longjmp` may bring back.
        if m.returns_twice {
            return Err("a call returns twice");
        }
        if m.code.len() > ION_INSTRUCTIONS {
            return Err("too many instructions");
        }
        let uses = cx.config.allows(Optimizations::SPILL).then(|| spill::run(m, cx.arena)).transpose()?;
        self.ion.run(m, cx, uses.as_ref());
        Ok(())
    }
}
