//! Marks as `tail` each call that can see nothing of its caller's frame, so that lowering may make it a jump.

use crate::analysis::purity;
use crate::ir::{CallFlags, Context, Edge, Function, Intrinsic, Op, ParamFlags, Result, Type};

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let has_copies = f.param_attrs[f.signature.params].iter().any(|attrs| attrs.flags.contains(ParamFlags::BYVAL));
    let mut shows_frame = has_copies || f.signature.flags.contains(CallFlags::VARIADIC) || purity::calls_setjmp(f);
    for &value in f.order.iter().flat_map(|&block| f.body(block)) {
        shows_frame |= matches!(f.op(value), Op::Alloca(_) | Op::Intrinsic(Intrinsic::FrameAddress));
        f.for_each_use(value, |used| shows_frame |= matches!(f.op(used), Op::Slot(_)));
    }
    if shows_frame {
        return Ok(());
    }
    let mut has_new_returns = false;
    for position in 0..f.order.len() {
        let block = f.order[position];
        let &[.., last, terminator] = f.body(block) else { continue };
        let Op::Call(call) = f.op(last) else { continue };
        if f.calls[call].flags.intersects(CallFlags::INVOKE | CallFlags::NO_RETURN | CallFlags::NO_TAIL) {
            continue;
        }
        f.calls[call].flags |= CallFlags::TAIL;
        // A return that several blocks share is copied, since it must follow the call at once.
        if let (Op::Jump(_), &[Edge { target, args, .. }]) = (f.op(terminator), f.successors(block))
            && let &[only] = f.body(target)
            && f.op(only) == Op::Return
        {
            let result: &[_] = if f.ty(last) == Type::VOID || f.args(only).is_empty() { &[] } else { &[last] };
            if f.args(only) == f.params(target) && f.lists[args] == *result {
                f.redefine(terminator, Op::Return, result);
                has_new_returns = true;
            }
        }
    }
    if has_new_returns {
        f.reorder(cx.arena);
    }
    Ok(())
}
