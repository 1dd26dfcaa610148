//! For those who need a whole module as parsed, and none of the passes.

use std::io::Write;

use bumpalo::Bump;

use super::failure::{Failure, guarded};
use crate::interp;
use crate::ir::{Function, Module, Result};
use crate::read::{BodyReader, Program};

/// Parses and verifies every definition, and hands them to the stage called `name`.
pub fn with_parsed<T>(
    source: &[u8],
    name: &'static str,
    stage: impl FnOnce(&Module, &[Function]) -> Result<T>,
) -> std::result::Result<T, Failure> {
    let sources = source.into();
    let program = guarded("index", None, || Program::read(&sources, Default::default(), &Default::default()))?;
    let functions = parse_all(&program)?;
    guarded(name, None, || stage(&program.module, &functions).map_err(|fault| program.explain(fault)))
}

pub fn parse_all(program: &Program) -> std::result::Result<Vec<Function>, Failure> {
    let (mut reader, mut arena, mut functions) =
        (BodyReader::new(program, &Default::default()), Bump::new(), Vec::new());
    for &id in &program.module.definitions {
        let mut function = Function::default();
        guarded("parse", Some(&program.module[id]), || {
            reader.read(id, &mut function, &arena).map_err(|fault| program.explain(fault))
        })?;
        functions.push(function);
        arena.reset();
    }
    Ok(functions)
}

pub fn interpret(source: &[u8], arguments: &[&[u8]], output: &mut dyn Write) -> std::result::Result<i32, Failure> {
    with_parsed(source, "interpret", |module, functions| interp::run(module, functions, arguments, output))
}
