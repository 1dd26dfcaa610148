//! Passes from IR to IR. `switch` and `indirect` give lowering the control flow it needs; the rest optimise.

pub mod dead;
mod environment;
pub mod frequency;
pub mod hoist;
mod identity;
pub mod indirect;
pub mod join;
pub mod promote;
pub mod reuse;
pub mod simplify;
pub mod sink;
pub mod ssa;
mod stranded;
pub mod switch;
pub mod thread;
