//! The readers of LLVM IR.

pub mod text;
