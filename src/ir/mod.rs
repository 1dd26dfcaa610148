//! The intermediate representation: a read-only [`Module`], and one [`Function`] at a time.

mod asm;
mod context;
pub mod debug;
mod editor;
mod fault;
mod function;
mod intrinsic;
pub mod limits;
mod lists;
pub mod metadata;
mod module;
mod op;
mod order;
mod sets;
mod signature;
mod sort;
mod span;
mod sse;
mod table;
mod types;

pub use asm::*;
pub use context::{Context, Lineage, Stats};
pub use editor::Editor;
pub use fault::{Fault, FirstFault, Pos, Result, Warnings};
pub use function::*;
pub use intrinsic::Intrinsic;
pub use lists::Lists;
pub use module::*;
pub use op::*;
pub use sets::Sets;
pub use signature::*;
pub use sort::sort_by_rank;
pub use span::{Pool, Span};
pub use sse::{Sse, SseForm, SseIntrinsic, SseMeaning};
pub use table::Table;
pub use types::*;
