//! For those who need a whole module as parsed, and none of the passes.

use std::io::Write;

use bumpalo::Bump;

use super::failure::{Failure, guarded};
use crate::interp;
use crate::ir::{Function, Module, Result};
use crate::read::text::{BodyParser, Index};

/// Parses and verifies every definition, and hands them to the stage called `name`.
pub fn with_parsed<T>(
    source: &[u8],
    name: &'static str,
    stage: impl FnOnce(&Module, &[Function]) -> Result<T>,
) -> std::result::Result<T, Failure> {
    let index = guarded("index", None, || Index::new(source, Default::default()))?;
    let (mut parser, mut arena, mut functions) =
        (BodyParser::new(&index, &Default::default()), Bump::new(), Vec::new());
    for &id in &index.module.definitions {
        let mut function = Function::default();
        guarded("parse", Some(&index.module[id]), || parser.parse(id, &mut function, &arena))?;
        functions.push(function);
        arena.reset();
    }
    guarded(name, None, || stage(&index.module, &functions))
}

pub fn interpret(source: &[u8], arguments: &[&[u8]], output: &mut dyn Write) -> std::result::Result<i32, Failure> {
    with_parsed(source, "interpret", |module, functions| interp::run(module, functions, arguments, output))
}
