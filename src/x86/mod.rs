//! The target: registers, instructions before and after allocation, and calling conventions.

pub mod abi;
pub mod alu;
pub mod avx;
mod build;
mod condition;
mod copy;
pub mod debug;
pub mod evex;
mod graph;
pub mod listing;
mod mach;
mod operand;
mod place;
mod print;
mod word;
pub mod x87;

pub use build::{Address, Base, Build, Source};
pub use condition::{Cc, Test};
pub use iced_x86::{Code, Register};
pub use mach::*;
pub use operand::*;
pub use print::register_name;
