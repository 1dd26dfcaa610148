//! What callers hold in place of the IR's own indices.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::ir::{self, Fault, Result};

/// The type of a value, or of a function's result. A struct or an array belongs to the builder that made it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Type(pub(super) ir::Type, pub(super) Option<Owner>);

impl Type {
    /// No value. Only the result of a function can have it.
    pub const VOID: Self = Self(ir::Type::VOID, None);
    /// A condition.
    pub const I1: Self = Self(ir::Type::I1, None);
    /// An 8-bit integer. Integers have no sign; operations do.
    pub const I8: Self = Self(ir::Type::I8, None);
    /// A 16-bit integer.
    pub const I16: Self = Self(ir::Type::I16, None);
    /// A 32-bit integer.
    pub const I32: Self = Self(ir::Type::I32, None);
    /// A 64-bit integer.
    pub const I64: Self = Self(ir::Type::I64, None);
    /// An IEEE single, as C's `float`.
    pub const F32: Self = Self(ir::Type::F32, None);
    /// An IEEE double.
    pub const F64: Self = Self(ir::Type::F64, None);
    /// A 32-bit address.
    pub const PTR: Self = Self(ir::Type::PTR, None);
}

/// A function or data, in the [`ModuleBuilder`](super::ModuleBuilder) that made it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Global(pub(super) Handle<ir::GlobalId>);

/// A parameter, a constant or a result, in the [`FunctionBuilder`](super::FunctionBuilder) that made it.
///
/// It never changes, and can be used wherever control must have passed its definition.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Value(pub(super) Handle<ir::Value>);

/// A basic block, in the [`FunctionBuilder`](super::FunctionBuilder) that made it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Block(pub(super) Handle<ir::Block>);

/// A mutable local, in the [`FunctionBuilder`](super::FunctionBuilder) that made it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Variable(pub(super) Handle<ir::Slot>);

/// An index, and the builder in which it means something. A call that failed gives one with no index.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct Handle<T>(Owner, Option<T>);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct Owner(u64);

impl Owner {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    pub fn wrap<T>(self, index: Option<T>) -> Handle<T> {
        Handle(self, index)
    }

    pub fn open<T>(self, Handle(owner, index): Handle<T>, what: &str) -> Result<T> {
        index.filter(|_| owner == self).ok_or_else(|| Fault::unlocated(format!("a {what} of another builder was used")))
    }
}
