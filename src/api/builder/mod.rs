//! Making a module with no text.
//!
//! No method but [`ModuleBuilder::finish`] can fail. A builder remembers its first misuse and hands
//! out stand-ins from there on, so that a front end need not check each call.

mod body;
mod calls;
mod composites;
mod function;
mod handles;
mod lines;
mod memory;
mod module;
mod operations;
mod properties;
mod source_names;
mod types;

pub use calls::Call;
pub use function::FunctionBuilder;
pub use handles::{Block, Global, Type, Value, Variable};
pub use memory::{AtomicOp, Ordering};
pub use module::{Module, ModuleBuilder};
pub use operations::{BinaryOp, Comparison, Conversion};
pub use properties::{Passing, Property};
pub use source_names::{Encoding, SourceType};
