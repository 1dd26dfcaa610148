//! What passes want to know of a function. Each analysis is computed on demand, in the scratch arena.

pub mod cfg;
mod dominators;
mod loops;

pub use dominators::Dominators;
pub use loops::Loops;
