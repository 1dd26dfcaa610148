//! The passes of `--optimize`, which come before all others. See [`super::optimize`] for when each table runs.

use super::pass::{Level, Pass, ir, stage};
use crate::config::Optimizations as O;
use crate::ir::Contents;
use crate::opt::{self, loops};

/// They run again while one of them leaves [`Contents::UNSIMPLIFIED`], up to this many times.
pub const SIMPLIFICATION_ROUNDS: usize = 3;
/// A call may become direct, or get constant arguments, only once others have been inlined.
pub const INLINING_ROUNDS: usize = 3;

/// Enough for the inliner to see the arguments of each call.
#[rustfmt::skip]
pub const PROMOTION: &[Pass] = &[
    SPLIT_AGGREGATES,
    SROA,
    ir("dce", opt::dce::remove).optimizing(O::DCE).follows(&[("sroa", "it leaves addresses and idle parameters")]),
];

#[rustfmt::skip]
pub const SIMPLIFICATION: &[Pass] = &[
    SPLIT_AGGREGATES,
    SROA,
    GVN.follows(&[("sroa", "loads of a variable hide that two operands are the same")]),
    SIMPLIFY_CFG.follows(&[("gvn", "it decides branches, and removes the parameters of blocks with one entrance")]),
    ir("tail-duplication", opt::tail_duplication::run).optimizing(O::TAIL_DUPLICATION)
        .follows(&[("simplifycfg", "an empty block hides where an edge comes from")]),
    ir("if-conversion", opt::if_conversion::run).optimizing(O::IF_CONVERSION)
        .follows(&[("tail-duplication", "a branch that can be threaded is better than a select")]),
];

pub const INLINING: &[Pass] = &[stage("inline", Level::Ir, |b, cx| {
    let callees = b.callees.expect("the worker was given them");
    b.inlining_depth = b.inlining_depth.max(opt::inline::run(&mut b.function, callees, cx));
    Ok(())
})];

/// It is followed by [`SIMPLIFICATION`], if it has changed anything.
pub const UNROLLING: &[Pass] =
    &[ir("loop-unrolling", loops::unroll::run).optimizing(O::LOOP_UNROLLING).needs(Contents::LOOPS)];

#[rustfmt::skip]
pub const FINISHING: &[Pass] = &[
    ir("memcpyopt", opt::memcpyopt::run).optimizing(O::MEMCPYOPT).needs(Contents::SLOTS)
        .follows(&[("sroa", "it removes the copies of small aggregates")]),
    LICM.follows(&[("inline", "it tells calls their effects"), ("memcpyopt", "a constant's loads are invariant")]),
    ir("loop-rotation", loops::rotate::run).optimizing(O::LOOP_ROTATION).needs(Contents::LOOPS)
        .follows(&[("licm", "what is invariant in a header would get a parameter")]),
    LICM.follows(&[("loop-rotation", "a load leaves a loop only if it is sure to run")]),
    GVN.needs(Contents::REDUNDANCIES.union(Contents::UNSIMPLIFIED)).follows(&[("licm", "it brings equal instructions together")]),
    ir("dse", opt::dse::run).optimizing(O::DSE).follows(&[("gvn", "a forwarded load leaves its store unread"), ("memcpyopt", "it leaves copies unread")]),
    SIMPLIFY_CFG.follows(&[("licm", "it leaves empty preheaders")]),
    ir("load-combining", opt::load_combining::run).optimizing(O::LOAD_COMBINING)
        .follows(&[("simplifycfg", "it joins the blocks that a decided bounds check kept apart")]),
    ir("loop-idioms", loops::idioms::run).optimizing(O::LOOP_IDIOMS).needs(Contents::LOOPS)
        .follows(&[("simplifycfg", "it joins a rotated loop into one block")]),
    ir("tail-calls", opt::tail_calls::run).optimizing(O::TAIL_CALLS)
        .follows(&[("inline", "a callee's frame becomes its caller's"), ("dse", "it may remove the last use of a slot")]),
];

const SPLIT_AGGREGATES: Pass =
    ir("split-aggregates", opt::sroa::aggregates::run).optimizing(O::SPLIT_AGGREGATES).needs(Contents::AGGREGATES);
const SROA: Pass = ir("sroa", opt::sroa::run)
    .optimizing(O::SROA)
    .needs(Contents::SLOTS)
    .follows(&[("split-aggregates", "it takes only scalar loads and stores")]);
const GVN: Pass = ir("gvn", opt::gvn::run).optimizing(O::GVN);
const LICM: Pass = ir("licm", loops::licm::run).optimizing(O::LICM).needs(Contents::LOOPS);
const SIMPLIFY_CFG: Pass = ir("simplifycfg", opt::simplify_cfg::run).optimizing(O::SIMPLIFYCFG);

pub const ALL: [&[Pass]; 5] = [PROMOTION, INLINING, SIMPLIFICATION, UNROLLING, FINISHING];
