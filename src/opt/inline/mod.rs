//! The inliner. Its callees have been optimised already, so one walk over the caller's own calls is enough.

mod cost;
mod splice;
mod unwinding;

use super::evaluate::Evaluation;
use super::ipo::{Callee, Callees};
use crate::analysis::Loops;
use crate::config::Optimizations;
use crate::ir::{
    Block, CallFlags, Contents, Context, FuncletPad, Function, FunctionFlags, Op, ParamFlags, Table, Value,
};
use crate::x86::abi;
use cost::{Decision, Site};
use splice::Splicer;

/// A caller of more instructions does not weigh a call twice, since all of it is simplified again after each round.
const SMALL: usize = 200;

/// Also tells each call that stays what is known of its callee. Gives the new [`super::ipo::summary::Summary::depth`].
pub fn run(f: &mut Function, callees: &dyn Callees, cx: &Context) -> u32 {
    let loops = f.contents.contains(Contents::LOOPS).then(|| Loops::new(f, cx.arena));
    let mut fails = Table::new(cx.arena, f.blocks.len(), false);
    for &block in f.order.iter().rev() {
        let is_failure = f.op(f.terminator(block)) == Op::Unreachable && block != Function::ENTRY
            || matches!(f.op(f.body(block)[0]), Op::LandingPad(_));
        fails[block] = is_failure
            || !f.successors(block).is_empty()
                && block != Function::ENTRY
                && f.successors(block).iter().all(|edge| fails[edge.target]);
    }
    let outside = f.contents.contains(Contents::FUNCLETS).then(|| outside_funclets(f, cx));
    let may_have_funclets = abi::preserved(f.signature.conv).is_empty();
    let may_inline = cx.config.allows(Optimizations::INLINE) && !f.attrs.flags.contains(FunctionFlags::NAKED);
    let (mut evaluation, mut splicer, mut depth) = (Evaluation::new(cx.module), Splicer::default(), 0);
    let is_small = f.order.iter().map(|&block| f.body(block).len()).sum::<usize>() <= SMALL;
    for position in 0..f.order.len() {
        let block = f.order[position];
        let is_in_loop = loops.as_ref().is_some_and(|loops| loops.depth(block) > 0);
        let takes_funclets = may_have_funclets && outside.as_ref().is_none_or(|outside| outside[block]);
        splicer.open(block);
        while let Some(call) = splicer.next(f) {
            let Some(callee) =
                describe_callee(f, call, callees, cx).filter(|callee| may_inline && callee.body.id != f.id)
            else {
                continue;
            };
            let Op::Call(id) = f.op(call) else { unreachable!("it is a call") };
            let flags = &mut f.calls[id].flags;
            if std::mem::replace(flags, *flags | CallFlags::WEIGHED).contains(CallFlags::WEIGHED) && !is_small {
                continue;
            }
            let site = Site {
                call,
                callee,
                is_only_use: callees.has_one_use(callee.body.id),
                is_cold: fails[block],
                is_in_loop,
                takes_funclets,
            };
            if let Decision::Inline { is_evaluated, because_of_only_use } = cost::decide(f, &site, &mut evaluation, cx)
            {
                splicer.inline(f, call, &callee.body, is_evaluated.then_some(&evaluation));
                depth = depth.max(callee.summary.depth + u32::from(because_of_only_use));
                cx.count(|| "inline: calls".into());
            }
        }
    }
    if f.contents.contains(Contents::INLINED) {
        f.reorder(cx.arena);
    }
    depth
}

/// The blocks that can be reached with no exception.
fn outside_funclets<'a>(f: &Function, cx: &Context<'a>) -> Table<'a, Block, bool> {
    let mut is_outside = Table::new(cx.arena, f.blocks.len(), false);
    is_outside[Function::ENTRY] = true;
    for &block in &f.order {
        for edge in f.successors(block) {
            is_outside[edge.target] |= is_outside[block] && FuncletPad::of(f, edge.target).is_none();
        }
    }
    is_outside
}

/// Gives a direct call the promises of its callee, which it may lack if it was indirect once.
fn describe_callee<'a>(f: &mut Function, call: Value, callees: &'a dyn Callees, cx: &Context) -> Option<&'a Callee> {
    let (Op::Call(id), Op::Symbol(target, 0)) = (f.op(call), f.op(f.args(call)[0])) else { return None };
    let (callee, before) = (callees.get(target), f.calls[id].flags);
    let signature = &mut f.calls[id];
    signature.flags |= cx.module[target].function_attrs().calls;
    if let Some(Callee { summary, body }) = callee.filter(|callee| {
        callee.body.signature.params.len() == signature.params.len() && callee.body.signature.conv == signature.conv
    }) {
        signature.flags |= summary.promises;
        let pairs = f.param_attrs[signature.params].iter_mut().zip(&body.param_attrs[body.signature.params]);
        for (index, (attrs, own)) in pairs.enumerate().take(32) {
            if summary.uncaptured >> index & 1 == 1 || own.flags.contains(ParamFlags::NO_CAPTURE) {
                attrs.flags |= ParamFlags::NO_CAPTURE;
            }
        }
    }
    let simplifying = if before.contains(CallFlags::INVOKE) {
        CallFlags::NO_UNWIND | CallFlags::NO_RETURN
    } else {
        CallFlags::NO_RETURN
    };
    if (signature.flags - before).intersects(simplifying) {
        f.contents |= Contents::UNSIMPLIFIED;
    } else if (signature.flags - before).intersects(CallFlags::NO_OTHER_WRITE) {
        f.contents |= Contents::REDUNDANCIES;
    }
    callee
}
