//! Rules about types, sizes, alignments and names.

use crate::ir::{Align, Fault, GlobalKind, Module, ParamAttrs, ParamFlags, Pos, Result, Type, Types, limits};
use crate::print;

pub fn integer_type(bits: u64, pos: Pos) -> Result<Type> {
    if (1..=limits::INTEGER_BITS.into()).contains(&bits) {
        return Ok(Type::int(bits as u32));
    }
    Err(Fault::at(pos, format!("the width of an integer must be from 1 to the limit of {} bits", limits::INTEGER_BITS)))
}

pub fn lane_count(lanes: u64, pos: Pos) -> Result<u32> {
    if (1..=limits::VECTOR_LANES.into()).contains(&lanes) {
        return Ok(lanes as u32);
    }
    Err(Fault::at(pos, format!("the length of a vector must be from 1 to the limit of {} lanes", limits::VECTOR_LANES)))
}

#[inline]
pub fn nesting(depth: usize, pos: Pos) -> Result<()> {
    if depth <= limits::NESTING {
        return Ok(());
    }
    Err(Fault::at(pos, format!("this is nested more deeply than the limit of {} levels", limits::NESTING)))
}

/// Whether an instruction may take or give this type.
#[inline]
pub fn value_type(types: &Types, ty: Type, pos: Pos) -> Result<()> {
    let weight = match types.aggregate(ty) {
        Some(aggregate) => aggregate.size.max(aggregate.parts / 2),
        None if ty.bits() == 0 => return Err(Fault::at(pos, "a value cannot have this type, which has no size")),
        None => ty.store_size().into(),
    };
    if weight <= limits::VALUE_BYTES.into() {
        return Ok(());
    }
    let limit = limits::VALUE_BYTES;
    Err(Fault::at(pos, format!("a value of this type is over the limit of {limit} bytes; keep it in memory")))
}

#[inline]
pub fn frame_size(bytes: u64, pos: Pos) -> Result<u32> {
    if bytes <= limits::FRAME_BYTES.into() {
        return Ok(bytes as u32);
    }
    Err(Fault::at(pos, format!("this makes the stack frame too large: the limit is {} bytes", limits::FRAME_BYTES)))
}

pub fn data_size(module: &Module) -> Result<()> {
    let mut total = 0u64;
    for global in module.globals.values().filter(|global| global.is_defined()) {
        if let GlobalKind::Variable { size, .. } = global.kind {
            total = total.next_multiple_of(global.align.bytes().into()) + u64::from(size);
            if total > u32::MAX.into() {
                let message = "with this global, the module's data is too large for a 32-bit address space";
                return Err(Fault::at(global.pos, message));
            }
        }
    }
    Ok(())
}

/// The size of a frame, once it has one more slot.
#[inline]
pub fn frame_with(bytes: u64, size: u32, align: Align, pos: Pos) -> Result<u64> {
    let mask = u64::from(align.bytes() - 1);
    frame_size(((bytes + mask) & !mask) + u64::from(size), pos).map(u64::from)
}

#[inline]
pub fn symbol_name(name: &[u8], pos: Pos) -> Result<()> {
    if name.is_empty() || memchr::memchr(0, name).is_some() {
        return Err(Fault::at(pos, "a name cannot be empty or hold a zero byte"));
    }
    Ok(())
}

/// The alignment of a global or a stack object.
#[inline]
pub fn alignment(bytes: u64, pos: Pos) -> Result<Align> {
    if bytes.is_power_of_two() && bytes <= limits::ALIGN_BYTES.into() {
        return Ok(Align::of(bytes as u32));
    }
    Err(Fault::at(pos, format!("an alignment must be a power of two, up to the limit of {}", limits::ALIGN_BYTES)))
}

#[inline(always)]
pub fn parameter(ty: Type, attrs: ParamAttrs, pos: Pos) -> Result<()> {
    if attrs.flags.intersects(ParamFlags::BYVAL | ParamFlags::SRET) && ty != Type::PTR {
        return Err(Fault::at(pos, "only a pointer can be byval or sret"));
    }
    if attrs.flags.intersects(ParamFlags::ZEROEXT | ParamFlags::SIGNEXT) && (ty.is_aggregate() || !ty.lane().is_int()) {
        return Err(Fault::at(pos, "only an integer can be zeroext or signext"));
    }
    Ok(())
}

/// The type and offset of a member.
#[inline]
pub fn member(types: &Types, ty: Type, index: u64, pos: Pos) -> Result<(Type, u64)> {
    let invalid = || Fault::at(pos, format!("invalid index: {} has no member {index}", print::type_name(types, ty)));
    types.member(ty, index).ok_or_else(invalid)
}

#[inline(always)]
pub fn same_type(types: &Types, found: Type, expected: Type, pos: Pos) -> Result<()> {
    if found == expected { Ok(()) } else { Err(mismatch(types, found, expected, pos)) }
}

#[cold]
fn mismatch(types: &Types, found: Type, expected: Type, pos: Pos) -> Fault {
    let [found, expected] = [found, expected].map(|ty| print::type_name(types, ty));
    Fault::at(pos, format!("type mismatch: expected {expected}, found {found}"))
}

/// What comparing two values of a type gives.
#[inline(always)]
pub fn condition_type(compared: Type) -> Type {
    Type::I1.with_lanes(compared.lanes())
}
