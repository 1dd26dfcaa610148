//! Making a module with no text.
//!
//! No method but [`ModuleBuilder::finish`] can fail. A builder remembers its first misuse and hands
//! out stand-ins from there on, so that a front end need not check each call.

mod body;
mod function;
mod handles;
mod module;
mod operations;

pub use function::FunctionBuilder;
pub use handles::{Block, Global, Type, Value, Variable};
pub use module::{Module, ModuleBuilder};
pub use operations::{BinaryOp, Comparison, Conversion};
