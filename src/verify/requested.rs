//! The diagnostics that attributes ask for. They speak of the finished code, so they run late.

use std::sync::atomic::Ordering::Relaxed;

use crate::ir::{Context, Fault, Function, Global, Op, Result};

/// `"dontcall-error"` and `"dontcall-warn"`, for each call that no pass has removed.
pub fn forbidden_calls(f: &mut Function, cx: &Context) -> Result<()> {
    if !cx.module.forbids_calls.load(Relaxed) {
        return Ok(());
    }
    for &call in f.order.iter().flat_map(|&block| f.body(block)) {
        let (Op::Call(_), [callee, ..]) = (f.op(call), f.args(call)) else { continue };
        let Op::Symbol(callee, 0) = f.op(*callee) else { continue };
        let complaint = |key: &str| {
            let note = String::from_utf8_lossy(cx.module[callee].string_attribute(key)?);
            let [caller, callee] = [f.id, callee].map(|id| String::from_utf8_lossy(&cx.module[id].name));
            let separator = if note.is_empty() { "" } else { ": " };
            Some(Fault::at(
                f.input_pos(f[call].pos),
                format!("'{caller}' calls '{callee}', which is marked \"{key}\"{separator}{note}"),
            ))
        };
        if let Some(warning) = complaint("dontcall-warn") {
            cx.module.warnings.add_to("attribute-warning", warning);
        }
        complaint("dontcall-error").map_or(Ok(()), Err)?;
    }
    Ok(())
}

/// `"warn-stack-size"`
#[inline]
pub fn frame_limit(function: &Global, bytes: u32, cx: &Context) {
    if let Some(limit) = function.number_attribute("warn-stack-size").filter(|&limit| bytes > limit) {
        let name = String::from_utf8_lossy(&function.name);
        let message = format!("stack frame size ({bytes}) exceeds limit ({limit}) in function '{name}'");
        cx.module.warnings.add_to("frame-larger-than", Fault::at(function.pos, message));
    }
}
