//! What calls to a function, and its body, need of its header.

use super::Builtin;
use crate::ir::{CallConv, CallFlags, GlobalId, ParamAttrs, ParamFlags, Pool, Pos, Span, Type};

#[derive(Clone, Copy)]
pub struct Prototype {
    pub result: Type,
    pub result_flags: ParamFlags,
    pub conv: CallConv,
    /// Whether it is variadic, and what every call inherits.
    pub flags: CallFlags,
    pub parameters: Span<Parameter>,
    pub builtin: Option<Builtin>,
    pub personality: Option<GlobalId>,
    pub subprogram: Option<u32>,
    pub profiled: bool,
    /// Where the body begins.
    pub body: Pos,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub ty: Type,
    pub attrs: ParamAttrs,
    /// Where its name stands, or would.
    pub name: Pos,
}

/// A prototype with the pool that holds its parameters.
#[derive(Clone, Copy)]
pub struct Declaration<'p> {
    pub prototype: &'p Prototype,
    pub pool: &'p Pool<Parameter>,
}

impl<'p> Declaration<'p> {
    #[inline]
    pub fn parameters(self) -> &'p [Parameter] {
        &self.pool[self.prototype.parameters]
    }
}
