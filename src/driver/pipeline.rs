//! The passes that every function goes through, in order.
//!
//! `-O0` shares the table: a pass that has nothing to do, or is switched off, returns at once.
//! Dumps, timers and `--verify-each` are attached to every row by the worker.

use super::worker::Buffers;
use crate::ir::{Context, Function, Result};
use crate::{emit, fold, legalize, lower, opt};

#[rustfmt::skip]
pub const PASSES: &[Pass] = &[
    stage("parse", Level::Ir, |b, cx| b.bodies.fetch(b.id, &mut b.function, cx.arena)),
    ir("promote", opt::mem2reg::run),
    ir("asm", lower::asm::plan::run),
    ir("abi", legalize::abi::run),
    ir("bulky", legalize::bulky::run),
    ir("aggregates", legalize::aggregates::run),
    ir("vectors", legalize::vectors::run),
    ir("builtins", legalize::builtins::run),
    ir("soften", legalize::soften::run),
    ir("simplify", opt::simplify::run),
    ir("thread", opt::jump_threading::run),
    ir("join", opt::merge_blocks::run),
    ir("reuse", opt::cse::run),
    ir("divide", legalize::divide::run),
    ir("switch", legalize::switch::lower),
    ir("indirect", legalize::indirectbr::merge),
    ir("untangle", fold::untangle),
    ir("fold", fold::run),
    ir("split", legalize::integers::run),
    ir("dead", opt::dce::remove),
    ir("frequency", opt::block_frequency::estimate),
    ir("sink", opt::sink::run),
    ir("hoist", opt::hoist_vectors::run),
    stage("lower", Level::Machine, |b, cx| lower::run(&b.function, cx, &mut b.machine)),
    stage("regalloc", Level::Machine, |b, cx| b.allocator.run(&mut b.machine, cx)),
    stage("emit", Level::Listing, |b, cx| emit::run(&b.machine, cx, &mut b.listing)),
];

pub struct Pass {
    pub name: &'static str,
    /// What the function is afterwards.
    pub level: Level,
    pub run: Run,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Ir,
    /// x86 instructions on virtual registers, with or without their allocation.
    Machine,
    Listing,
}

pub enum Run {
    Ir(fn(&mut Function, &Context) -> Result<()>),
    Stage(fn(&mut Buffers, &Context) -> Result<()>),
}

const fn ir(name: &'static str, run: fn(&mut Function, &Context) -> Result<()>) -> Pass {
    Pass { name, level: Level::Ir, run: Run::Ir(run) }
}

const fn stage(name: &'static str, level: Level, run: fn(&mut Buffers, &Context) -> Result<()>) -> Pass {
    Pass { name, level, run: Run::Stage(run) }
}

pub fn pass_names() -> impl Iterator<Item = &'static str> {
    PASSES.iter().map(|pass| pass.name)
}
