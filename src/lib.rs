//! A fast x86-32 back end for LLVM IR: text or bitcode in, objects, executables or assembly out.
//!
//! ```
//! let object = icefold::compile("define i32 @main() { ret i32 42 }", &icefold::Options::new())?;
//! assert!(object.starts_with(b"\x7fELF"));
//! # Ok::<(), icefold::Error>(())
//! ```
//!
//! Bad input gives an [`Error`]: the library never prints, exits or panics on it. The default
//! feature, `cli`, adds the commands; a program that only calls the library can turn it off.
#![warn(missing_docs)]
// Only the commands look inside a compilation, or stream its output.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod analysis;
mod api;
mod assemble;
mod attributes;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cargo;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cc;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod config;
mod construct;
mod debug;
mod driver;
mod emit;
mod fold;
mod interp;
mod ir;
mod legalize;
mod lower;
mod machine_verifier;
mod object;
mod opt;
mod print;
mod read;
mod regalloc;
mod stackify;
mod target;
mod verify;
mod x86;

#[doc(hidden)]
pub use api::testing;
pub use api::{
    AtomicOp, BinaryOp, Block, Call, Comparison, Conversion, Encoding, FunctionBuilder, Global, Module, ModuleBuilder,
    Ordering, Passing, Property, SourceType, Type, Value, Variable,
};
pub use api::{
    Error, FileType, OptLevel, Options, Position, RelocationModel, Warning, compile, compile_together,
    compile_with_warnings,
};
