//! The rules for types that both readers follow.

use crate::ir::{Fault, Kind, Pos, Result, Type, Types};
use crate::{print, verify};

/// The type of what has no size: an opaque struct, a function, or an aggregate that holds one.
pub const UNSIZED: Type = Type::MARKER;

/// Checks the type of something in memory.
#[inline(always)]
pub fn sized_type(ty: Type, pos: Pos) -> Result<Type> {
    if ty == UNSIZED || ty == Type::VOID { Err(Fault::at(pos, "this type has no size")) } else { Ok(ty) }
}

pub fn vector_type(types: &Types, lane: Type, lanes: u32, pos: Pos) -> Result<Type> {
    if lane.is_vector() || matches!(lane.kind(), Kind::Aggregate | Kind::Marker) {
        return Err(Fault::at(pos, format!("a vector cannot hold {}", print::type_name(types, lane))));
    }
    let vector = lane.with_lanes(lanes);
    verify::value_type(types, vector, pos).map(|()| vector)
}
