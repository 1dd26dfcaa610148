//! Types and their i386 layout.
//!
//! Scalars and vectors are spelt out in the bits of a [`Type`], so most questions need no table.
//! Only structs and arrays are interned, in [`Types`].

use std::sync::RwLock;

use rustc_hash::FxHashMap;

use crate::target::DataLayout;

/// Bits 0..13 hold the scalar's width, 13..17 its [`Kind`], and 17..31 the lanes of a vector.
/// With bit 31 set, the rest is the index of an aggregate.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Type(u32);

/// What a scalar, or each lane of a vector, is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// Also the type of an instruction whose values are [`super::Op::Result`]s.
    Void,
    Int,
    Ptr,
    /// IEEE half, single, double or quad, or x87 extended, by width.
    Float,
    BFloat,
    /// `metadata`, `token` and `label`: they type operands, but hold nothing at run time.
    Marker,
    Aggregate,
}

const KIND_SHIFT: u32 = 13;
const LANES_SHIFT: u32 = 17;
const AGGREGATE: u32 = 1 << 31;

impl Type {
    pub const VOID: Self = Self::scalar(Kind::Void, 0);
    pub const MARKER: Self = Self::scalar(Kind::Marker, 0);
    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I16: Self = Self::int(16);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    pub const I128: Self = Self::int(128);
    pub const PTR: Self = Self::scalar(Kind::Ptr, 32);
    pub const HALF: Self = Self::scalar(Kind::Float, 16);
    pub const BFLOAT: Self = Self::scalar(Kind::BFloat, 16);
    pub const F32: Self = Self::scalar(Kind::Float, 32);
    pub const F64: Self = Self::scalar(Kind::Float, 64);
    pub const F80: Self = Self::scalar(Kind::Float, 80);
    pub const F128: Self = Self::scalar(Kind::Float, 128);

    const fn scalar(kind: Kind, bits: u32) -> Self {
        Self((kind as u32) << KIND_SHIFT | bits)
    }

    pub const fn int(bits: u32) -> Self {
        debug_assert!(bits > 0 && bits < 1 << KIND_SHIFT);
        Self::scalar(Kind::Int, bits)
    }

    /// A vector of this type's lanes; with no lanes, the scalar.
    pub const fn with_lanes(self, lanes: u32) -> Self {
        Self(self.lane().0 | lanes << LANES_SHIFT)
    }

    /// The same shape, of another scalar.
    pub const fn with_lane(self, lane: Self) -> Self {
        lane.with_lanes(self.lanes())
    }

    /// A vector's scalar; a scalar itself.
    pub const fn lane(self) -> Self {
        debug_assert!(!self.is_aggregate());
        Self(self.0 & ((1 << LANES_SHIFT) - 1))
    }

    /// Zero for anything but a vector.
    pub const fn lanes(self) -> u32 {
        if self.is_aggregate() { 0 } else { self.0 >> LANES_SHIFT }
    }

    #[inline]
    pub const fn kind(self) -> Kind {
        if self.is_aggregate() {
            return Kind::Aggregate;
        }
        match (self.0 >> KIND_SHIFT) & 15 {
            0 => Kind::Void,
            1 => Kind::Int,
            2 => Kind::Ptr,
            3 => Kind::Float,
            4 => Kind::BFloat,
            _ => Kind::Marker,
        }
    }

    /// The width of a scalar, or of one lane.
    pub const fn bits(self) -> u32 {
        self.0 & ((1 << KIND_SHIFT) - 1)
    }

    /// The width of a scalar, or of all lanes.
    pub const fn total_bits(self) -> u32 {
        if self.is_vector() { self.bits() * self.lanes() } else { self.bits() }
    }

    /// The bytes that a load or store of a scalar or vector touches.
    pub const fn store_size(self) -> u32 {
        self.total_bits().div_ceil(8)
    }

    /// The low [`Self::bits`] bits, or all 64.
    pub const fn mask(self) -> u64 {
        if self.bits() >= 64 { u64::MAX } else { (1 << self.bits()) - 1 }
    }

    /// Reads the bits of a constant of this type, at most 64 wide, as a signed number.
    pub const fn signed(self, bits: u64) -> i64 {
        let spare = 64u32.saturating_sub(self.bits());
        (bits << spare) as i64 >> spare
    }

    pub const fn is_aggregate(self) -> bool {
        self.0 & AGGREGATE != 0
    }

    pub const fn is_vector(self) -> bool {
        self.lanes() != 0
    }

    /// A scalar integer.
    pub const fn is_int(self) -> bool {
        self.0 >> KIND_SHIFT == Kind::Int as u32
    }

    /// A scalar float of any format.
    pub const fn is_float(self) -> bool {
        self.0 >> KIND_SHIFT == Kind::Float as u32 || self.0 == Self::BFLOAT.0
    }

    /// A pointer, or an integer that fits a general register.
    pub const fn is_word(self) -> bool {
        self.0.wrapping_sub(Self::I1.0) < 32 || self.0 == Self::PTR.0
    }

    /// A scalar integer that needs several registers.
    pub const fn is_wide_int(self) -> bool {
        self.is_int() && self.bits() > 32
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Shape {
    Array { element: Type, len: u64 },
    Struct { fields: Box<[Type]>, packed: bool },
}

#[derive(Debug)]
pub struct Aggregate {
    pub shape: Shape,
    /// Of each field of a struct.
    pub offsets: Box<[u64]>,
    /// Saturates, so that whoever allocates one can refuse it.
    pub size: u64,
    /// The size of the largest array that it is or holds.
    pub largest_array: Option<u64>,
    pub align: u32,
    /// How deep aggregates nest in it, itself included.
    pub depth: usize,
    /// How many members it has, on all levels. Saturates.
    pub parts: u64,
}

/// Structs and arrays, by structure: a named struct is its fields. All workers share one table;
/// the numbering depends on their timing, so it must never reach the output.
#[derive(Debug)]
pub struct Types {
    aggregates: boxcar::Vec<Aggregate>,
    by_shape: RwLock<FxHashMap<Shape, Type>>,
    pub layout: DataLayout,
}

impl Default for Types {
    fn default() -> Self {
        Self { aggregates: boxcar::Vec::new(), by_shape: RwLock::default(), layout: DataLayout::SYSTEM_V }
    }
}

impl Types {
    pub fn intern(&self, shape: Shape) -> Type {
        if let Some(&known) = self.by_shape.read().expect("interning does not panic").get(&shape) {
            return known;
        }
        let mut by_shape = self.by_shape.write().expect("interning does not panic");
        *by_shape
            .entry(shape)
            .or_insert_with_key(|shape| Type(AGGREGATE | self.aggregates.push(self.lay_out(shape.clone())) as u32))
    }

    fn lay_out(&self, shape: Shape) -> Aggregate {
        let round_up = |size: u64, align: u32| size.checked_next_multiple_of(align.into()).unwrap_or(u64::MAX);
        let (members, copies) = match &shape {
            Shape::Array { element, len } => (std::slice::from_ref(element), *len),
            Shape::Struct { fields, .. } => (&**fields, 1),
        };
        let inner = || members.iter().filter_map(|&member| self.aggregate(member));
        let depth = 1 + inner().map(|inner| inner.depth).max().unwrap_or(0);
        let parts = inner().map(|inner| inner.parts).fold(members.len() as u64, u64::saturating_add);
        let parts = parts.saturating_mul(copies);
        let largest_array = inner().filter_map(|inner| inner.largest_array).max();
        match shape {
            Shape::Array { element, len } => {
                let size = self.size(element).saturating_mul(len);
                let (align, largest_array) = (self.align(element), Some(size));
                Aggregate { shape, offsets: Box::default(), size, largest_array, align, depth, parts }
            }
            Shape::Struct { ref fields, packed } => {
                let (mut end, mut align) = (0, 1);
                let place = |&field| {
                    let field_align = if packed { 1 } else { self.align(field) };
                    let offset = round_up(end, field_align);
                    end = offset.saturating_add(self.size(field));
                    align = field_align.max(align);
                    offset
                };
                let offsets = fields.iter().map(place).collect();
                Aggregate { shape, offsets, size: round_up(end, align), largest_array, align, depth, parts }
            }
        }
    }

    pub fn aggregate(&self, ty: Type) -> Option<&Aggregate> {
        ty.is_aggregate().then(|| &self.aggregates[(ty.0 & !AGGREGATE) as usize])
    }

    /// The type and byte offset of a field or element, if there is one at `index`.
    pub fn member(&self, ty: Type, index: u64) -> Option<(Type, u64)> {
        let aggregate = self.aggregate(ty)?;
        match aggregate.shape {
            Shape::Array { element, len } => (index < len).then(|| (element, index.saturating_mul(self.size(element)))),
            Shape::Struct { ref fields, .. } => Some((*fields.get(index as usize)?, aggregate.offsets[index as usize])),
        }
    }

    /// The distance between neighbours in an array.
    pub fn size(&self, ty: Type) -> u64 {
        match self.aggregate(ty) {
            Some(aggregate) => aggregate.size,
            None => ty.store_size().next_multiple_of(self.align(ty)).into(),
        }
    }

    pub fn align(&self, ty: Type) -> u32 {
        match self.aggregate(ty) {
            Some(aggregate) => aggregate.align,
            None if ty.is_vector() || ty == Type::F128 => ty.store_size().next_power_of_two(),
            None if ty.is_int() && ty.bits() > 64 => self.layout.i128,
            None if ty == Type::F80 => self.layout.x86_fp80,
            None => ty.store_size().next_power_of_two().min(self.layout.eight_bytes),
        }
    }
}
