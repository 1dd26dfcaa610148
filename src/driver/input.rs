//! Where a module and its function bodies come from: text, or the builder.

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use crate::config::Config;
use crate::ir::{Function, GlobalId, Module, Result};
use crate::read::text::{BodyParser, Index};

#[derive(Clone, Copy)]
pub enum Input<'a> {
    Text(&'a Index<'a>),
    Built(&'a Module<'a>, &'a [Function]),
}

/// One worker's way to the bodies.
pub enum Bodies<'a> {
    Parsed(Box<BodyParser<'a, 'a>>),
    Built(FxHashMap<GlobalId, &'a Function>),
}

impl<'a> Input<'a> {
    pub fn bodies(self, config: &Config) -> Bodies<'a> {
        match self {
            Self::Text(index) => Bodies::Parsed(Box::new(BodyParser::new(index, config))),
            Self::Built(_, functions) => Bodies::Built(functions.iter().map(|f| (f.id, f)).collect()),
        }
    }
}

impl Bodies<'_> {
    pub fn fetch(&mut self, id: GlobalId, f: &mut Function, arena: &Bump) -> Result<()> {
        match self {
            Self::Parsed(parser) => return parser.parse(id, f, arena),
            Self::Built(functions) => f.clone_from(functions[&id]),
        }
        Ok(())
    }
}
