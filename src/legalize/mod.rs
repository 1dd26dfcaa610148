//! Rewrites a function until only the types and operations that lowering knows are left.
//!
//! Each module with a `run` is a pass, and returns at once if the function holds nothing for it.

pub mod abi;
pub mod aggregates;
pub mod builtins;
pub mod bulky;
pub mod divide;
pub mod funclets;
pub mod indirectbr;
pub mod integers;
mod runtime;
pub mod soften;
mod split;
mod ssa_repair;
pub mod switch;
pub mod vectors;

use crate::ir::{Context, Function, FunctionFlags};
use crate::target::Features;

/// Whether integers and plain bytes may be copied through SSE registers.
fn moves_through_sse(f: &Function, cx: &Context) -> bool {
    cx.has(Features::SSE2) && !f.attrs.flags.contains(FunctionFlags::NO_IMPLICIT_FLOAT)
}
