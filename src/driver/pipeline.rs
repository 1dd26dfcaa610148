//! The passes that every function goes through, in order. `-O0` shares the table.
//!
//! The worker skips a row that does not apply, and attaches dumps, timers and `--verify-each` to every row.

use super::pass::{Level, Pass, ir, stage};
use crate::config::{self, Optimizations as O};
use crate::ir::Contents;
use crate::verify::{self, Illegal};
use crate::x86::avx;
use crate::{emit, fold, legalize, lower, opt, stackify};

pub const READING: &[Pass] = &[stage("parse", Level::Ir, |b, cx| b.bodies.fetch(b.id, &mut b.function, cx.arena))];

#[rustfmt::skip]
pub const PASSES: &[Pass] = &[
    ir("jump-threading", opt::jump_threading::run).optimizing(O::JUMP_THREADING).needs(Contents::SLOTS),
    ir("mem2reg", opt::mem2reg::run).optimizing(O::MEM2REG).needs(Contents::SLOTS)
        .follows(&[("jump-threading", "a block is hard to bypass once it has parameters for variables")]),
    ir("dce", opt::dce::remove).optimizing(O::DCE).needs(Contents::UNOPTIMIZED)
        .follows(&[("mem2reg", "it leaves idle parameters in loop headers")]),
    ir("constant-intrinsics", opt::constant_intrinsics::run).needs(Contents::CONSTANT_INTRINSICS)
        .follows(&[("mem2reg", "a variable may hold a constant")]),
    ir("stack-coloring", opt::stack_coloring::run).needs(Contents::LIFETIMES)
        .follows(&[
            ("mem2reg", "a variable that shares its slot could not be promoted"),
            ("constant-intrinsics", "a shared slot has the size of its largest member"),
        ]),

    ir("asm", lower::asm::plan::run),
    ir("abi", legalize::abi::run),
    ir("bulky", legalize::bulky::run).needs(Contents::AGGREGATES)
        .follows(&[("abi", "a large result is stored through a hidden pointer")]),
    ir("aggregates", legalize::aggregates::run).needs(Contents::AGGREGATES).removes(Illegal::AGGREGATES)
        .follows(&[
            ("asm", "a statement's outputs are the members of its result"),
            ("bulky", "a large aggregate is copied, not taken apart"),
        ]),
    ir("vectors", legalize::vectors::run).needs(Contents::VECTORS)
        .follows(&[("aggregates", "a member may be a vector")]),
    ir("builtins", legalize::builtins::run)
        .follows(&[("vectors", "an intrinsic on vectors may become one for each lane")]),
    ir("soften", legalize::soften::run)
        .follows(&[("builtins", "it calls the library by the type of a float")]),

    ir("simplify", opt::simplify::run).optimizing(O::SIMPLIFY)
        .follows(&[("builtins", "expansions leave casts and constants to clean up")]),
    ir("jump-threading", opt::jump_threading::run).optimizing(O::JUMP_THREADING)
        .follows(&[("simplify", "a condition that was widened and tested is a plain one again")]),
    ir("block-merging", opt::merge_blocks::run).optimizing(O::BLOCK_MERGING).needs(Contents::UNOPTIMIZED)
        .follows(&[("jump-threading", "it leaves blocks with one predecessor")]),
    ir("cse", opt::cse::run).optimizing(O::CSE).needs(Contents::UNOPTIMIZED)
        .follows(&[("mem2reg", "loads of a variable hide that two operands are the same")]),
    ir("divide-by-constant", legalize::divide::run).optimizing(O::DIVIDE_BY_CONSTANT)
        .follows(&[("simplify", "a divisor may become a constant")]),
    ir("switch", legalize::switch::lower).needs(Contents::SWITCHES).removes(Illegal::SWITCHES),
    ir("funclets", legalize::funclets::run).needs(Contents::FUNCLETS)
        .follows(&[("cse", "it cuts the edges that say which values and stores reach a handler")]),
    ir("indirectbr", legalize::indirectbr::merge),

    ir("fold-logic", fold::logic::run).optimizing(O::FOLD_LOGIC)
        .follows(&[("jump-threading", "it brings conditions to their branches")]),
    ir("fold", fold::run).optional(O::FOLD)
        .follows(&[("switch", "its compares fold too"), ("fold-logic", "it gives each compare its own consumer")]),
    ir("split", legalize::integers::run).needs(Contents::ODD_OR_WIDE_INTS).removes(Illegal::WIDE_INTEGERS)
        .follows(&[
            ("fold", "a folded wide compare becomes one chain of flags"),
            ("soften", "an fp128 has become a wide integer"),
            ("divide-by-constant", "a wide division would become a call"),
        ]),
    ir("dce", opt::dce::remove).optimizing(O::DCE).follows(&[("split", "many upper halves are unused")]),
    ir("block-frequency", opt::block_frequency::estimate).optimizing(O::BLOCK_FREQUENCY)
        .follows(&[("split", "it is the last pass to change the control flow")]),
    ir("sink", opt::sink::run).optimizing(O::SINK).follows(&[("block-frequency", "it needs the depth of loops")]),
    ir("hoist-vectors", opt::hoist_vectors::run).optimizing(O::HOIST_VECTORS).needs(Contents::VECTORS)
        .follows(&[("block-frequency", "it moves code to rarer blocks")]),

    ir("dontcall", verify::requested::forbidden_calls).follows(&[("dce", "a call that never runs is no fault")]),
    stage("lower", Level::Machine, |b, cx| lower::run(&b.function, cx, &mut b.machine))
        .follows(&[("split", "it knows only words"), ("indirectbr", "it takes one in each function")]),
    stage("regalloc", Level::Machine, |b, cx| b.allocator.run(&mut b.machine, cx))
        .follows(&[("lower", "it places virtual registers")]),
    stage("stackify", Level::Machine, |b, cx| stackify::run(&mut b.machine, cx))
        .follows(&[("regalloc", "it repeats memory operands, and no move may land in its branches")]),
    stage("vzeroupper", Level::Machine, |b, cx| avx::clear_upper_halves(&mut b.machine, cx)).needs(Contents::VECTORS)
        .follows(&[("regalloc", "what lives across a call must have left its register")]),
    stage("emit", Level::Listing, |b, cx| {
        emit::run(&b.machine, cx, &mut b.listing).map(|()| verify::requested::frame_limit(&cx.module[b.id], b.listing.frame_bytes, cx))
    })
        .follows(&[("regalloc", "the frame holds the spill slots")]),
    stage("vex", Level::Listing, |b, cx| avx::use_vex(&mut b.listing.items, b.machine.xmm_bytes, cx))
        .follows(&[("emit", "it spells out the moves of allocation")]),
];

/// The rows of all tables, in the order of their first runs.
fn all_passes() -> impl Iterator<Item = &'static Pass> + Clone {
    READING.iter().chain(super::optimizer_passes::ALL.into_iter().flatten()).chain(PASSES)
}

/// Each name once, in the order of the first runs.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    let names = || all_passes().map(|pass| pass.name);
    names().enumerate().filter(move |&(row, name)| !names().take(row).any(|earlier| earlier == name)).map(|row| row.1)
}

/// The pass that has or had this name.
pub fn pass_named(name: &str) -> Option<&'static str> {
    pass_names().find(|&pass| pass == config::current_name(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pass_comes_after_those_that_it_must_follow() {
        for (row, pass) in all_passes().enumerate() {
            for (earlier, reason) in pass.follows {
                let comes_first = all_passes().take(row).any(|other| other.name == *earlier);
                assert!(comes_first, "{} must follow {earlier}: {reason}", pass.name);
            }
        }
    }

    #[test]
    fn an_optional_pass_is_switched_off_by_its_own_name() {
        for pass in all_passes().filter(|pass| pass.optimizes || !pass.switch.is_empty()) {
            assert_eq!(O::called(pass.name), Some(pass.switch), "{}", pass.name);
        }
    }

    #[test]
    fn the_names_of_the_first_release_are_accepted() {
        let passes = "parse promote asm abi bulky aggregates vectors builtins soften simplify thread join reuse divide \
            switch indirect untangle fold split dead frequency sink hoist lower regalloc emit";
        let optimizations = "fold promote simplify sink divide-by-constant short-division inline-memory fold-logic \
            fold-loads modify-in-place address-modes jump-tables bit-tests sibling-calls layout align-loops \
            copy-dispatch dead-code frequencies spill hoist-vectors vector-idioms inline-sqrt merge-blocks \
            rematerialize thread-jumps arguments-in-place join-blocks reuse packets";
        passes.split(' ').for_each(|name| assert!(pass_named(name).is_some(), "{name}"));
        optimizations.split(' ').for_each(|name| assert!(O::called(name).is_some(), "{name}"));
    }
}
