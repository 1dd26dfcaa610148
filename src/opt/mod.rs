//! Optimisations from IR to IR.

pub mod block_frequency;
pub mod cse;
pub mod dce;
mod environment;
pub mod hoist_vectors;
mod identity;
pub mod jump_threading;
pub mod mem2reg;
pub mod merge_blocks;
pub mod simplify;
pub mod sink;
pub mod ssa;
