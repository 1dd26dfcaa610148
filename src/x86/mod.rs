//! The target: registers, instructions before and after allocation, and calling conventions.

mod condition;
pub mod listing;

pub use condition::Cc;
pub use iced_x86::{Code, Register};
