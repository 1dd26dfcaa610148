//! What passes want to know of a function. Each analysis is computed on demand, in the scratch arena.

pub mod alias;
pub mod cfg;
mod dominators;
pub mod identity;
pub mod induction;
pub mod known_bits;
mod loops;
pub mod memory_ssa;
pub mod objects;
pub mod purity;
#[cfg(test)]
mod tests;

pub use dominators::Dominators;
pub use loops::Loops;
