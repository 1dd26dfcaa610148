//! Which part of the processor computes with each float format.

use super::{Context, ParamFlags, Signature, Type};
use crate::target::Features;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FloatUnit {
    Sse,
    X87,
    /// None does, so it is held as an integer and libgcc does the arithmetic.
    Soft,
}

impl Context<'_> {
    /// For a scalar float type.
    #[inline]
    pub fn float_unit(&self, ty: Type) -> FloatUnit {
        match ty {
            Type::F32 if self.has(Features::SSE) => FloatUnit::Sse,
            Type::F64 if self.has(Features::SSE2) => FloatUnit::Sse,
            Type::F32 | Type::F64 | Type::F80 if self.has(Features::X87) => FloatUnit::X87,
            _ => FloatUnit::Soft,
        }
    }

    /// Otherwise they are returned on the x87 stack, or without one in general registers.
    #[inline]
    pub fn returns_floats_in_xmm(&self, signature: &Signature) -> bool {
        (signature.conv.has_floats_in_xmm() || signature.result.contains(ParamFlags::INREG)) && self.has(Features::SSE2)
    }
}
