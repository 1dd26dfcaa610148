//! LLVM IR text to [`crate::ir`].
//!
//! [`Index::new`] reads everything outside function bodies, once. Each worker then has a
//! [`BodyParser`], which turns one body at a time into a verified function. There are no tokens:
//! the parser asks the [`Lexer`] for what the grammar expects next.

mod address;
mod attributes;
mod body;
mod call;
mod constant;
mod crossings;
mod data;
mod debug;
mod foreign;
mod globals;
mod index;
mod instruction;
mod intrinsics;
mod lexer;
mod line;
mod links;
mod literal;
mod locals;
mod memory;
pub mod metadata;
mod outline;
mod phis;
mod printed;
mod scan;
pub mod target;
mod types;

pub use body::BodyParser;
pub use index::Index;

use crate::ir::{Block, Flags, Function, Inst, Op, Pos, Result, Type, Types, Value};
use crate::verify;
use lexer::Lexer;

/// Reads types, constants and instructions. Outside a body, `f` is scratch space for constants.
struct Parser<'a, 'i> {
    text: Lexer<'a>,
    index: &'i Index<'a>,
    types: &'i Types,
    f: Function,
    /// Where the current instruction or global starts.
    start: Pos,
    block: Block,
    /// The instructions of the current block.
    list: Vec<Value>,
    type_reader: types::TypeReader<'a>,
    recent_types: printed::RecentTypes<'a>,
    locals: locals::Locals<'a>,
    links: links::Links,
    crossings: crossings::Crossings,
    phis: phis::Phis,
    body: body::BodyState,
}

impl<'a, 'i> Parser<'a, 'i> {
    fn new(index: &'i Index<'a>) -> Self {
        Self {
            text: Lexer::new(index.module.source, 0),
            index,
            types: &index.module.types,
            f: Function::default(),
            start: 0,
            block: Function::ENTRY,
            list: Vec::new(),
            type_reader: types::TypeReader::default(),
            recent_types: printed::RecentTypes::default(),
            locals: locals::Locals::default(),
            links: links::Links::default(),
            crossings: crossings::Crossings::default(),
            phis: phis::Phis::default(),
            body: body::BodyState::default(),
        }
    }

    /// Appends an instruction to the current block, and checks it.
    #[inline(always)]
    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Result<Value> {
        self.emit_flagged(op, ty, args, Flags::empty())
    }

    #[inline(always)]
    fn emit_flagged(&mut self, op: Op, ty: Type, args: &[Value], flags: Flags) -> Result<Value> {
        verify::Rules::for_input(&self.index.module, &self.f).check(op, ty, args, self.start)?;
        let args = self.f.lists.add(args);
        let value = self.f.add_inst(Inst { op, ty, args, pos: self.start, flags });
        self.list.push(value);
        Ok(value)
    }

    /// Makes a value that has no operands and is in no block.
    #[inline(always)]
    fn leaf(&mut self, op: Op, ty: Type) -> Value {
        self.f.add_inst(Inst { op, ty, args: Default::default(), pos: self.start, flags: Flags::empty() })
    }
}
