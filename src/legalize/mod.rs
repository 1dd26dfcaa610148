//! Rewrites a function until only the types and operations that lowering knows are left.
//!
//! Each public module is a pass; the private ones are what they share.

pub mod abi;
pub mod aggregates;
pub mod builtins;
pub mod bulky;
pub mod divide;
pub mod funclets;
pub mod indirectbr;
pub mod integers;
mod runtime;
pub mod soften;
mod split;
mod ssa_repair;
pub mod switch;
pub mod vectors;

use crate::ir::{Access, Align, CastOp, Context, Editor, Function, FunctionFlags, Type, Value};
use crate::target::Features;

const WORD: Access = Access::plain(Align::of(4));

/// Whether integers and plain bytes may be copied through SSE registers.
fn moves_through_sse(f: &Function, cx: &Context) -> bool {
    cx.has(Features::SSE2) && !f.attrs.flags.contains(FunctionFlags::NO_IMPLICIT_FLOAT)
}

impl Editor<'_> {
    /// The same bits as an integer.
    fn as_int(&mut self, value: Value) -> Value {
        let ty = self.f.ty(value);
        self.cast(if ty == Type::PTR { CastOp::PtrToInt } else { CastOp::Bitcast }, value, Type::int(ty.bits()))
    }

    /// The reverse of [`Self::as_int`].
    fn as_type(&mut self, bits: Value, ty: Type) -> Value {
        self.cast(if ty == Type::PTR { CastOp::IntToPtr } else { CastOp::Bitcast }, bits, ty)
    }
}
