//! What calls to a function, and its body, need of its header.

use cranelift_entity::PrimaryMap;

use super::Builtin;
use crate::ir::metadata::NodeId;
use crate::ir::{CallConv, CallFlags, GlobalId, ParamAttrs, ParamFlags, Pool, Pos, Span, Type};

#[derive(Clone, Copy, Debug)]
pub struct Prototype {
    pub result: Type,
    pub result_flags: ParamFlags,
    pub conv: CallConv,
    /// Whether it is variadic, and what every call inherits.
    pub flags: CallFlags,
    pub parameters: Span<Parameter>,
    pub builtin: Option<Builtin>,
    pub personality: Option<GlobalId>,
    pub subprogram: Option<NodeId>,
    pub profiled: bool,
    /// `gc "shadow-stack"`
    pub shadow_stack: bool,
    /// Where the body begins.
    pub body: Pos,
}

impl Prototype {
    /// Of a function with C's convention and no attributes.
    pub fn new(result: Type, parameters: Span<Parameter>) -> Self {
        Self {
            result,
            result_flags: ParamFlags::empty(),
            conv: CallConv::C,
            flags: CallFlags::empty(),
            parameters,
            builtin: None,
            personality: None,
            subprogram: None,
            profiled: false,
            shadow_stack: false,
            body: 0,
        }
    }
}

#[derive(Clone, Copy, Debug)]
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

#[derive(Default, Debug)]
pub struct Prototypes {
    /// Of each global that is a well-formed function.
    pub by_global: PrimaryMap<GlobalId, Option<Prototype>>,
    pub parameters: Pool<Parameter>,
}

impl Prototypes {
    pub fn with_capacity(globals: usize) -> Self {
        Self { by_global: PrimaryMap::with_capacity(globals), parameters: Pool::default() }
    }

    #[inline]
    pub fn of(&self, id: GlobalId) -> Option<Declaration<'_>> {
        self.by_global[id].as_ref().map(|prototype| Declaration { prototype, pool: &self.parameters })
    }
}
