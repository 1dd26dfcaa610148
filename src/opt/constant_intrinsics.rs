//! Answers `llvm.is.constant` and `llvm.objectsize`, and removes the code that the answers rule out.
//!
//! It runs at every level, since that code often names symbols that do not exist, or holds assembly that
//! takes only constants.

use super::gvn;
use crate::analysis::alias::Pointer;
use crate::analysis::identity::Identity;
use crate::config::{Config, Optimizations};
use crate::ir::{Context, Editor, Function, GlobalKind, Intrinsic, Module, Op, Result, Value};

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    // Only constants are folded, so that unoptimised code keeps its loads and its order.
    let others = Optimizations::GVN
        | Optimizations::INSTCOMBINE
        | Optimizations::LOAD_FORWARDING
        | Optimizations::CORRELATED_VALUES
        | Optimizations::LIBRARY_CALLS;
    let cx = &Context { config: &Config { disabled: cx.config.disabled | others, ..*cx.config }, ..*cx };
    gvn::run(f, cx)?;
    let is_question =
        |f: &Function, value| matches!(f.op(value), Op::Intrinsic(Intrinsic::IsConstant | Intrinsic::ObjectSize));
    Editor::new(f, cx.arena).edit_where(is_question, |ed, value| {
        let answer = match *ed.f.args(value) {
            [operand] => is_manifest(ed.f, operand).into(),
            ref operands if ed.f.bits_of(operands[1]) == Some(1) => 0,
            _ => u64::MAX,
        };
        let answer = ed.constant(ed.f.ty(value), answer);
        ed.replace(value, answer);
    });
    gvn::run(f, cx)
}

/// Whether a value is a constant that needs no linker.
fn is_manifest(f: &Function, value: Value) -> bool {
    let is_number = |value| matches!(f.op(value), Op::Const(_) | Op::WideConst | Op::Zero | Op::Undef | Op::Poison);
    is_number(value) || f.op(value) == Op::Compose && f.args(value).iter().all(|&part| is_number(part))
}

/// The answer to a call of `llvm.objectsize`, if the object is known.
pub fn object_size(f: &Function, module: &Module, call: Value) -> Option<u64> {
    let Pointer { base: Identity::Constant(base, _), index: None, offset } = Pointer::of(f, f.args(call)[0]) else {
        return None;
    };
    let size = match base {
        Op::Slot(slot) => f.slots[slot].size,
        Op::Symbol(id, _)
            if let GlobalKind::Variable { size, init: Some(_), .. } = module[id].kind
                && !module.is_interposable(id) =>
        {
            size
        }
        _ => return None,
    };
    Some(size.saturating_sub(offset as u32).into())
}
