//! Rewrites a function until only the types and operations that lowering knows are left.
//!
//! Each module with a `run` is a pass, and returns at once if the function holds nothing for it.

pub mod abi;
pub mod aggregates;
pub mod builtins;
pub mod bulky;
pub mod divide;
pub mod integers;
mod runtime;
pub mod soften;
mod split;
pub mod vectors;
