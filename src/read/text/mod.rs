//! LLVM IR text to [`crate::ir`].
//!
//! [`Index::read`] reads everything outside function bodies, once. Each worker then has a
//! [`BodyParser`], which turns one body at a time into a verified function. There are no tokens:
//! the parser asks the [`Lexer`] for what the grammar expects next, and tells [`crate::construct`].

mod attributes;
mod body;
mod call;
mod constant;
mod data;
mod debug;
mod fast_path;
mod float;
mod foreign;
mod funclets;
mod globals;
mod index;
mod instruction;
mod lexer;
mod line;
mod literal;
mod locals;
mod memory;
mod metadata;
mod outline;
mod records;
mod scan;
mod types;

pub use body::BodyParser;
pub use index::Index;

use crate::config::Config;
use crate::construct::{BodyBuilder, Prototypes};
use crate::ir::{Module, Types};
use lexer::Lexer;

/// Reads types, constants and instructions.
struct Parser<'a, 'i> {
    text: Lexer<'a>,
    index: &'i Index<'a>,
    symbols: &'i index::GlobalNames<'a>,
    prototypes: &'i Prototypes,
    types: &'i Types,
    /// Its origin is where the current instruction or global starts.
    b: BodyBuilder<'i>,
    type_reader: types::TypeReader,
    recent_types: fast_path::RecentTypes,
    locals: locals::Locals<'a>,
    /// What `dso_local_equivalent` has named.
    local_equivalents: rustc_hash::FxHashSet<crate::ir::GlobalId>,
}

impl<'a, 'i> Parser<'a, 'i> {
    fn new(index: &'i Index<'a>, module: &'i Module<'a>, prototypes: &'i Prototypes, config: &Config) -> Self {
        let mut b = BodyBuilder::new(module, config);
        b.name_at = |module, pos| Some(Lexer::new(module.source, pos).token());
        Self {
            local_equivalents: Default::default(),
            text: Lexer::new(index.source, 0),
            index,
            symbols: index.renumbered.as_ref().unwrap_or(&module.by_name),
            prototypes,
            types: &module.types,
            b,
            type_reader: types::TypeReader::default(),
            recent_types: fast_path::RecentTypes::default(),
            locals: locals::Locals::default(),
        }
    }
}
