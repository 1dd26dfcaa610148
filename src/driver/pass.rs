//! What a row of the pass table can say.

use super::worker::Buffers;
use crate::config::{Config, Optimizations};
use crate::ir::{Contents, Context, Function, Result};
use crate::verify::Illegal;

pub struct Pass {
    /// For dumps and timers, and for `--disable` if the pass is optional.
    pub name: &'static str,
    /// What the function is afterwards.
    pub level: Level,
    pub run: Run,
    /// The flag of the same name; none, for a pass that the code depends on.
    pub switch: Optimizations,
    /// It runs only at `-O1` and above.
    pub optimizes: bool,
    /// It runs only on a function that holds one of these, if any are listed.
    pub needs: Contents,
    /// The passes that must come earlier, each with the reason.
    #[cfg_attr(not(test), expect(dead_code, reason = "a test checks the order"))]
    pub follows: &'static [(&'static str, &'static str)],
    /// What the verifier refuses from here on.
    pub removes: Illegal,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Ir,
    /// x86 instructions on virtual registers, with or without their allocation.
    Machine,
    Listing,
}

pub enum Run {
    Ir(fn(&mut Function, &Context) -> Result<()>),
    Stage(fn(&mut Buffers, &Context) -> Result<()>),
}

pub const fn ir(name: &'static str, run: fn(&mut Function, &Context) -> Result<()>) -> Pass {
    Pass::new(name, Level::Ir, Run::Ir(run))
}

pub const fn stage(name: &'static str, level: Level, run: fn(&mut Buffers, &Context) -> Result<()>) -> Pass {
    Pass::new(name, level, Run::Stage(run))
}

impl Pass {
    const fn new(name: &'static str, level: Level, run: Run) -> Self {
        let (switch, needs, removes) = (Optimizations::empty(), Contents::empty(), Illegal::empty());
        Self { name, level, run, switch, optimizes: false, needs, follows: &[], removes }
    }

    /// It runs at every level, unless it is switched off.
    pub const fn optional(self, switch: Optimizations) -> Self {
        Self { switch, ..self }
    }

    /// It runs at `-O1` and above, unless it is switched off.
    pub const fn optimizing(self, switch: Optimizations) -> Self {
        Self { switch, optimizes: true, ..self }
    }

    pub const fn needs(self, needs: Contents) -> Self {
        Self { needs, ..self }
    }

    pub const fn follows(self, follows: &'static [(&'static str, &'static str)]) -> Self {
        Self { follows, ..self }
    }

    pub const fn removes(self, removes: Illegal) -> Self {
        Self { removes, ..self }
    }

    #[inline]
    pub fn applies(&self, f: &Function, config: &Config) -> bool {
        (config.optimize || !self.optimizes)
            && config.allows(self.switch)
            && (self.needs.is_empty() || f.contents.intersects(self.needs))
    }
}
