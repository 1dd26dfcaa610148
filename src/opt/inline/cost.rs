//! Decides whether a call is inlined.

use smallvec::SmallVec;

use crate::ir::{CallFlags, Contents, Context, Function, FunctionFlags, Op, ParamFlags, Signature, Value};
use crate::opt::evaluate::{self, Evaluation, Known};
use crate::opt::ipo::Callee;
use crate::opt::ipo::summary::Inlinability;

/// What the code that takes a call's place may cost beyond the call, by what is said of the two functions.
const USUAL: u32 = 30;
const HINTED: u32 = 65;
/// Enough for an iterator's `next`, such as that of Rust's `chars`.
const HINTED_IN_LOOP: u32 = 100;
/// The callee calls what only the caller's processor features let be inlined, as helpers of Rust's SIMD code do.
const UNLOCKING: u32 = 1000;
const COLD: u32 = 6;
const FOR_SIZE: u32 = 8;
const FOR_MIN_SIZE: u32 = 0;
/// The same for a function that is dropped afterwards. A larger one gains nothing for being optimised twice.
const ONLY_USE: u32 = 400;
/// Each level of a chain of such functions optimises all below it again, so the chain is cut at this depth.
const ONLY_USE_DEPTH: u32 = 8;
/// A callee is evaluated for a call's arguments if it costs at most this many times the limit.
const HOPE: u32 = 12;
/// A caller this large takes only what shrinks it, and one of the second size not even what is forced.
const LARGE: usize = 60_000;
const HUGE: usize = 2_000_000;
/// A frame of more bytes stays apart, since the caller may recurse, or seldom need it.
const FRAME: u32 = 1024;

pub struct Site<'a> {
    pub call: Value,
    pub callee: &'a Callee,
    pub is_only_use: bool,
    /// It leads only to a failure.
    pub is_cold: bool,
    pub is_in_loop: bool,
    /// Whether pads that are within no other may stand here.
    pub takes_funclets: bool,
}

pub enum Decision {
    Keep,
    Inline { is_evaluated: bool, because_of_only_use: bool },
}

pub fn decide<'a>(f: &Function, site: &Site, evaluation: &mut Evaluation<'a>, cx: &Context<'a>) -> Decision {
    let (Op::Call(call), Callee { body, summary }) = (f.op(site.call), site.callee) else {
        unreachable!("it is a call")
    };
    let (flags, own) = (f.calls[call].flags, body.attrs.flags);
    let is_forced = flags.contains(CallFlags::ALWAYS_INLINE);
    let needs = if is_forced { Inlinability::IfForced } else { Inlinability::Freely };
    let is_unlocking = summary.wanted_features.iter().any(|&wanted| cx.config.features.can_inline(wanted));
    // Most of such a frame holds the arguments of those calls, and goes with them.
    let frame = if is_unlocking { 4 * FRAME } else { FRAME };
    let is_refused = flags.contains(CallFlags::NO_INLINE) && !(is_forced && own.contains(FunctionFlags::NO_INLINE))
        || !is_forced && ((f.attrs.flags | own).contains(FunctionFlags::OPT_NONE) || summary.frame > frame);
    if summary.inlinability < needs
        || is_refused
        || f.insts.len() > HUGE
        || body.contents.contains(Contents::FUNCLETS) && !site.takes_funclets
        || !are_compatible(f, site.call, site.callee, is_forced, cx)
    {
        return Decision::Keep;
    }
    let is_cold =
        site.is_cold || flags.intersects(CallFlags::COLD | CallFlags::NO_RETURN) || own.contains(FunctionFlags::COLD);
    let allowance = match f.attrs.flags {
        _ if f.insts.len() > LARGE => 0,
        caller if caller.contains(FunctionFlags::MIN_SIZE) => FOR_MIN_SIZE,
        caller if caller.contains(FunctionFlags::OPT_SIZE) => FOR_SIZE,
        _ if is_cold => COLD,
        _ if is_unlocking => UNLOCKING,
        _ if own.contains(FunctionFlags::INLINE_HINT) && site.is_in_loop => HINTED_IN_LOOP,
        _ if own.contains(FunctionFlags::INLINE_HINT) => HINTED,
        _ => USUAL,
    };
    let straight = if body.order.len() == 1 { allowance / 2 } else { 0 };
    let limit = allowance + straight + evaluate::cost(f, site.call);
    let is_dropped =
        site.is_only_use && summary.depth < ONLY_USE_DEPTH && summary.cost <= ONLY_USE && f.insts.len() <= LARGE;
    let is_sure = is_forced || is_dropped || summary.cost <= limit;

    let arguments: SmallVec<[Known; 8]> =
        f.args(site.call)[1..].iter().map(|&argument| Known::of(f, argument)).collect();
    let is_worth_a_look = arguments.iter().any(|&it| it != Known::Nothing)
        && body.order.len() > usize::from(is_sure)
        && (is_sure || summary.cost <= HOPE * limit);
    let is_evaluated = is_worth_a_look
        && evaluate_body(f, site.call, site.callee, arguments, if is_sure { u32::MAX } else { limit }, evaluation)
            .is_some();
    match is_sure || is_evaluated {
        true => Decision::Inline { is_evaluated, because_of_only_use: is_dropped && summary.cost > limit },
        false => Decision::Keep,
    }
}

/// Gives up once the cost passes the limit.
fn evaluate_body(
    f: &Function,
    call: Value,
    Callee { body, summary }: &Callee,
    mut arguments: SmallVec<[Known; 8]>,
    limit: u32,
    evaluation: &mut Evaluation,
) -> Option<()> {
    let Op::Call(call) = f.op(call) else { return None };
    for (argument, attrs) in arguments.iter_mut().zip(&f.param_attrs[f.calls[call].params]) {
        *argument = if attrs.flags.contains(ParamFlags::BYVAL) { Known::InFrame } else { *argument };
    }
    evaluation.clear();
    evaluation.enter(body, Function::ENTRY, &arguments);
    for &block in &body.order {
        if !evaluation.is_reached(block) {
            continue;
        }
        for &edge in evaluation.run(body, block) {
            let mut arguments = evaluation.arguments(body, edge);
            match edge.target > block {
                // What a back edge will bring is not known yet.
                true if summary.headers.binary_search(&edge.target).is_ok() => arguments.fill(Known::Nothing),
                false if !evaluation.is_reached(edge.target) => return None,
                _ => {}
            }
            evaluation.enter(body, edge.target, &arguments);
        }
        (evaluation.cost <= limit).then_some(())?;
    }
    Some(())
}

/// Whether the callee's code means the same in the caller.
fn are_compatible(f: &Function, call: Value, callee: &Callee, is_forced: bool, cx: &Context) -> bool {
    let Callee { body: callee, summary } = callee;
    let Op::Call(id) = f.op(call) else { return false };
    let (signature, params, arguments) = (f.calls[id], callee.params(Function::ENTRY), &f.args(call)[1..]);
    let copied = |f: &Function, signature: Signature| -> SmallVec<[_; 8]> {
        f.param_attrs[signature.params]
            .iter()
            .map(|it| it.flags.contains(ParamFlags::BYVAL).then_some(it.size))
            .collect()
    };
    let is_alike = signature.conv == callee.signature.conv
        && f.ty(call) == callee.return_type
        && params.iter().map(|&param| callee.ty(param)).eq(arguments.iter().map(|&argument| f.ty(argument)))
        && copied(f, signature) == copied(callee, callee.signature);
    let (own, theirs) = (f.attrs.flags, callee.attrs.flags);
    let must_be_shared = FunctionFlags::STRICT_FP
        | if is_forced { FunctionFlags::empty() } else { FunctionFlags::NO_BUILTIN | FunctionFlags::NULL_IS_VALID };
    let features = cx.module.features(cx.config, &callee.attrs);
    is_alike
        && !signature.flags.contains(CallFlags::MUST_TAIL)
        && own.contains(theirs & must_be_shared)
        && (theirs.contains(own & FunctionFlags::STRICT_FP)
            || !callee.contents.intersects(Contents::FLOATS | Contents::VECTORS))
        && (is_forced
            || cx.module[callee.id].strings.is_none()
            || cx.module[callee.id].strings == cx.module[f.id].strings)
        && callee.personality.is_none_or(|theirs| f.personality.is_none_or(|own| own == theirs))
        && (features == cx.config.features || cx.config.features.can_inline(features) && !summary.passes_vectors)
}
