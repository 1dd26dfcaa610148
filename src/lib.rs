//! An x86-32 back end for LLVM IR.
#![allow(dead_code, unused_imports)] // Until the pipeline is joined up.

mod api;
mod assemble;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cc;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod config;
mod driver;
mod emit;
mod fold;
mod interp;
mod ir;
mod legalize;
mod lower;
mod object;
mod parse;
mod prepare;
mod regalloc;
mod x86;

#[doc(hidden)]
pub use api::testing;
pub use api::{
    BinaryOp, Block, Comparison, Conversion, FunctionBuilder, Global, Module, ModuleBuilder, Type, Value, Variable,
};
pub use api::{Error, FileType, OptLevel, Options, Position, RelocationModel, compile};
