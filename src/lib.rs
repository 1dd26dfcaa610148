//! An x86-32 back end for LLVM IR.
#![allow(dead_code, unused_imports)] // Until the pipeline is joined up.

mod assemble;
mod config;
mod interp;
mod ir;
mod legalize;
mod object;
mod x86;
