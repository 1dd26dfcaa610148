//! Every attribute, metadata kind and module flag of LLVM 14 to 23, and what becomes of it.
//!
//! A row is honoured, harmless for a stated reason, or refused. The readers hold only the syntax: they
//! hand each name (or, in bitcode, each code) to this module with its [`AttributeArgument`].
//! A test holds the rows against LLVM's own lists.

mod function;
mod metadata;
mod module_flags;
mod parameter;
mod processor;
mod set;
mod strings;
mod table;
#[cfg(test)]
mod tests;
mod typos;

pub use function::FUNCTION_KEYWORDS;
pub use metadata::metadata_kind;
pub use module_flags::module_flag;
pub use parameter::{PARAMETER_KEYWORDS, finish_parameter, parameter_keyword, stated_alignment};
pub use set::Attributes;
pub use strings::other_string;
pub use table::AttributeArgument;
pub use typos::unknown_keyword;
