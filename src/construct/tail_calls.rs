//! The calls that must be jumps: `musttail`, and `tail` where the convention guarantees it.

use crate::config::Config;
use crate::ir::{CallConv, CallFlags, CallId, Fault, Function, Op, ParamFlags, Result, Signature, Type, Value};

/// Checks each `musttail` call, and makes one of each call that is guaranteed.
pub(super) fn settle(f: &mut Function, config: &Config) -> Result<()> {
    let is_guaranteed = f.signature.guarantees_tail_calls(config);
    if !is_guaranteed && !f.calls.values().any(|call| call.flags.contains(CallFlags::MUST_TAIL)) {
        return Ok(());
    }
    for block in f.order.clone() {
        let last = returned_call(f, f.body(block));
        for &value in f.body(block) {
            if let Op::Call(id) = f.op(value)
                && f.calls[id].flags.contains(CallFlags::MUST_TAIL)
            {
                let misplaced = (last != Some(id)).then_some("be followed by a 'ret' of its result");
                if let Some(rule) = misplaced.or_else(|| broken_rule(f, value, id)) {
                    return Err(Fault::at(f[value].pos, format!("a musttail call must {rule}")));
                }
            }
        }
        if let Some(call) = last.filter(|_| is_guaranteed).map(|id| &mut f.calls[id])
            && call.flags.contains(CallFlags::TAIL)
            && (call.conv == f.signature.conv && call.guarantees_tail_calls(config))
            && (call.result ^ f.signature.result) - ParamFlags::PROMISES == ParamFlags::empty()
        {
            call.flags |= CallFlags::MUST_TAIL;
        }
    }
    Ok(())
}

/// The call that a block ends with, if the block returns its result and does nothing else.
fn returned_call(f: &Function, body: &[Value]) -> Option<CallId> {
    let (&ret, earlier) = body.split_last().filter(|(ret, _)| f.op(**ret) == Op::Return)?;
    let returned = f.args(ret).first().copied();
    for &value in earlier.iter().rev() {
        match f.op(value) {
            Op::Lifetime(_) => {}
            Op::Call(id) => {
                let is_result = |it: Value| it == value || matches!(f.op(it), Op::Undef | Op::Poison);
                return (f.ty(value) == f.return_type && returned.is_none_or(is_result)).then_some(id);
            }
            _ => break,
        }
    }
    None
}

/// The callee takes over the caller's arguments, so it must expect them in the same places.
fn broken_rule(f: &Function, call: Value, id: CallId) -> Option<&'static str> {
    let (own, theirs) = (&f.signature, &f.calls[id]);
    let types = |values: &[Value]| values.iter().map(|&value| f.ty(value)).collect::<Vec<Type>>();
    let ignored = ParamFlags::PROMISES | ParamFlags::ZEROEXT | ParamFlags::SIGNEXT | ParamFlags::NEST;
    let places = |it: &Signature| f.param_attrs[it.params].iter().map(|it| (it.flags - ignored, it.align, it.size));
    if own.conv != theirs.conv {
        Some("have the calling convention of its function")
    } else if (own.flags ^ theirs.flags).contains(CallFlags::VARIADIC) {
        Some("be variadic if its function is, and not otherwise")
    } else if own.conv == CallConv::Tail {
        own.flags.contains(CallFlags::VARIADIC).then_some("not be variadic if it is tailcc")
    } else if types(f.params(Function::ENTRY)) != types(&f.args(call)[1..]) {
        Some("have the parameter types of its function")
    } else {
        places(own).ne(places(theirs)).then_some("pass each argument as its function receives it")
    }
}
