//! How a vector of any shape is held, and how lanes get in and out.

use smallvec::{SmallVec, smallvec};

use super::simd::{Pick, REGISTER, Simd, WIDE_REGISTER};
use crate::ir::{BinaryOp, CastOp, Op, Type, Value};
use crate::legalize::split::Values;
use crate::target::Features;

/// A vector, or a scalar as one lane.
#[derive(Clone)]
pub struct Vector {
    pub ty: Type,
    /// The bits that each lane takes in the registers that are its parts; or [`SCALARS`].
    ///
    /// The last register may have lanes to spare, which hold anything. A vector of i1 is a mask: each
    /// lane is all ones or all zeros, and as wide as whatever was compared.
    pub width: u32,
    pub parts: Values,
}

/// The width of a vector that has a scalar part for each lane.
pub const SCALARS: u32 = 0;

pub fn lane_count(ty: Type) -> u32 {
    ty.lanes().max(1)
}

pub fn register_count(ty: Type, width: u32) -> usize {
    (ty.lanes() * width).div_ceil(128) as usize
}

/// Whether SSE2 has lanes of this scalar's width.
pub fn fills_lane(ty: Type) -> bool {
    matches!(ty.bits(), 8 | 16 | 32 | 64)
}

/// The width at which llc passes and returns a vector.
pub fn passed_width(ty: Type, features: Features) -> u32 {
    let (lanes, bits) = (ty.lanes(), ty.bits());
    let is_short_float = ty.lane().is_float() && bits == 16;
    let has_registers = features.contains(if ty.lane() == Type::F32 { Features::SSE } else { Features::SSE2 });
    let widest = if features.contains(Features::AVX) { 256 } else { 128 };
    // A vector of odd lanes has them widened until it fills a register.
    let filled = (lanes * bits.max(8)).next_power_of_two().max(128);
    match fills_lane(ty) {
        _ if !has_registers => SCALARS,
        true if is_short_float && lanes < 8 => bits,
        _ if lanes == 1 => SCALARS,
        true if lanes.is_power_of_two() || (128..=widest).contains(&(lanes.next_power_of_two() * bits)) => bits,
        false if lanes.is_power_of_two() && filled <= widest && filled / lanes <= 64 => filled / lanes,
        _ => SCALARS,
    }
}

/// The type of a lane that is passed alone. Unlike a plain integer, a wide one is padded to a power of two.
pub fn passed_lane(ty: Type) -> Type {
    if ty.lane().is_int() && ty.bits() > 64 { Type::int(ty.bits().next_power_of_two()) } else { ty.lane() }
}

/// The type and number of the parts in which a vector is passed and returned.
pub fn passed_parts(ty: Type, features: Features) -> (Type, usize) {
    match passed_width(ty, features) {
        SCALARS => (passed_lane(ty), ty.lanes() as usize),
        width if features.contains(Features::AVX) && ty.lanes() * width > 128 => {
            (WIDE_REGISTER, register_count(ty, width) / 2)
        }
        width => (REGISTER, register_count(ty, width)),
    }
}

impl Vector {
    pub fn scalars(ty: Type, parts: Values) -> Self {
        Self { ty, width: SCALARS, parts }
    }

    pub fn splat(ty: Type, scalar: Value) -> Self {
        Self::scalars(ty, smallvec![scalar; ty.lanes() as usize])
    }

    pub fn in_registers(&self) -> bool {
        self.width != SCALARS
    }

    pub fn is_mask(&self) -> bool {
        self.in_registers() && self.ty.bits() == 1
    }

    /// Whether its registers hold just the bytes that memory would.
    pub fn is_dense(&self) -> bool {
        self.width == self.ty.bits()
    }

    /// The register that has a lane, and where in it.
    fn locate(&self, index: u32) -> (Value, u32) {
        let per_register = 128 / self.width;
        (self.parts[(index / per_register) as usize], index % per_register)
    }
}

impl Simd<'_, '_> {
    /// The width at which a type is best held, when nothing else decides it.
    pub fn natural_width(&self, ty: Type) -> u32 {
        match ty.bits() {
            32 if self.has(Features::SSE) && ty.is_vector() && ty.lanes().is_multiple_of(4) => 32,
            _ if !self.has(Features::SSE2) || ty.lanes() < 2 => SCALARS,
            1 => (128 / ty.lanes().next_power_of_two()).max(8),
            bits if fills_lane(ty) => bits,
            _ => SCALARS,
        }
    }

    /// The width at which to combine vectors that have one type of lane.
    pub fn common_width(&self, vectors: &[Vector]) -> u32 {
        vectors.iter().find(|vector| vector.is_mask()).map_or(self.natural_width(vectors[0].ty), |mask| mask.width)
    }

    /// Makes a vector of scalars, at its natural width.
    pub fn pack(&mut self, ty: Type, scalars: Values) -> Vector {
        self.at_width(Vector::scalars(ty, scalars), self.natural_width(ty))
    }

    pub fn at_width(&mut self, vector: Vector, width: u32) -> Vector {
        if vector.width == width {
            return vector;
        }
        if vector.is_mask() && width != SCALARS {
            return self.resize_mask(vector, width);
        }
        let scalars = self.scalars(&vector);
        if width == SCALARS {
            return Vector::scalars(vector.ty, scalars);
        }
        let fill = |lanes: &[Value]| {
            let lanes: SmallVec<[_; 16]> = lanes.iter().map(|&lane| Some(self.fill_lane(lane, width))).collect();
            self.insert(None, width, &lanes)
        };
        Vector { ty: vector.ty, width, parts: scalars.chunks((128 / width) as usize).map(fill).collect() }
    }

    /// Extends a scalar that is narrower than its lane.
    pub fn fill_lane(&mut self, scalar: Value, width: u32) -> Value {
        let is_narrow = self.e.f.ty(scalar).bits() < width && !self.is_undefined(scalar);
        if is_narrow { self.e.cast(CastOp::SExt, scalar, Type::int(width)) } else { scalar }
    }

    /// The parts that cross a call or an edge.
    pub fn pass(&mut self, vector: Vector) -> Values {
        let (ty, width) = (vector.ty, passed_width(vector.ty, self.features));
        let parts = self.at_width(vector, width).parts;
        if passed_parts(ty, self.features).0 == WIDE_REGISTER {
            return parts.chunks(2).map(|pair| self.join(pair[0], pair[1])).collect();
        }
        self.resize_lanes(parts, ty.lane(), passed_lane(ty))
    }

    fn resize_lanes(&mut self, parts: Values, from: Type, to: Type) -> Values {
        if from == to { parts } else { parts.into_iter().map(|lane| self.e.resize(lane, to, false)).collect() }
    }

    /// The reverse of [`Self::pass`]. Of the lanes of a mask, llc sets only the lowest bit.
    pub fn receive(&mut self, ty: Type, parts: Values) -> Vector {
        let parts = self.resize_lanes(parts, passed_lane(ty), ty.lane());
        let vector = Vector { ty, width: passed_width(ty, self.features), parts };
        if vector.is_mask() { self.mask_of_low_bits(vector) } else { vector }
    }

    pub fn mask_of_low_bits(&mut self, vector: Vector) -> Vector {
        if !self.has(Features::SSE2) {
            return self.at_width(vector, SCALARS);
        }
        let Vector { ty, width, parts } = vector;
        let spread = |part| {
            let on_top = self.shift_left(width.max(16), part, width - 1);
            self.signs(width, on_top)
        };
        Vector { ty: ty.with_lane(Type::I1), width, parts: parts.into_iter().map(spread).collect() }
    }

    pub fn scalars(&mut self, vector: &Vector) -> Values {
        (0..lane_count(vector.ty)).map(|index| self.extract(vector, index)).collect()
    }

    pub fn extract(&mut self, vector: &Vector, index: u32) -> Value {
        if !vector.in_registers() {
            return vector.parts[index as usize];
        }
        let (register, index) = vector.locate(index);
        let wider = match vector.width {
            _ if vector.is_dense() => return self.lane(register, vector.ty.lane(), index),
            width if vector.is_mask() && self.bits_of(register).is_none() => {
                let bits = self.sign_bits(width, register);
                self.e.binary_imm(BinaryOp::LShr, bits, index.into())
            }
            width => self.lane(register, Type::int(width), index),
        };
        self.e.cast(CastOp::Trunc, wider, vector.ty.lane())
    }

    /// Sets those lanes for which `scalars` has a value.
    pub fn insert_all(&mut self, vector: Vector, scalars: &[Option<Value>]) -> Vector {
        let Vector { ty, width, .. } = vector;
        if !vector.is_dense() && !vector.is_mask() {
            let old = self.scalars(&vector);
            return self.pack(ty, scalars.iter().zip(old).map(|(new, old)| new.unwrap_or(old)).collect());
        }
        let update = |(lanes, part): (&[Option<Value>], Value)| {
            if lanes.iter().all(Option::is_none) {
                return part;
            }
            let lanes: SmallVec<[_; 16]> = lanes.iter().map(|lane| lane.map(|it| self.fill_lane(it, width))).collect();
            self.insert(Some(part), width, &lanes)
        };
        Vector { ty, width, parts: scalars.chunks((128 / width) as usize).zip(vector.parts).map(update).collect() }
    }

    /// `indices` count through the lanes of all `sources`; a negative one leaves its lane undefined.
    pub fn rearrange(&mut self, sources: &[Vector], indices: &[i32]) -> Vector {
        let (ty, lanes) = (sources[0].ty.with_lanes(indices.len() as u32), sources[0].ty.lanes());
        let place = |&index: &i32| {
            let (source, index) = u32::try_from(index).ok().map(|index| ((index / lanes) as usize, index % lanes))?;
            let undefined = !sources[source].in_registers() && self.is_undefined(sources[source].parts[index as usize]);
            (!undefined).then_some((source, index))
        };
        let places: SmallVec<[_; 16]> = indices.iter().map(place).collect();
        let width = self.common_width(sources);
        if width == SCALARS || self.natural_width(ty) == SCALARS || !sources.iter().any(Vector::in_registers) {
            let undefined = self.e.undef(ty.lane());
            let lane =
                |place: Option<_>| place.map_or(undefined, |(source, index)| self.extract(&sources[source], index));
            let scalars = places.into_iter().map(lane).collect();
            return self.pack(ty, scalars);
        }
        let sources: SmallVec<[Vector; 2]> =
            sources.iter().map(|source| self.at_width(source.clone(), width)).collect();
        let picks: SmallVec<[Pick; 16]> =
            places.into_iter().map(|place| place.map(|(source, index)| sources[source].locate(index))).collect();
        let mut wanted = picks.iter().flatten();
        let parts = match wanted.next() {
            Some(&first) if !picks.contains(&None) && wanted.all(|&pick| pick == first) => {
                smallvec![self.splat(width, first.0, first.1); register_count(ty, width)]
            }
            _ => picks.chunks((256 / width) as usize).flat_map(|picks| self.shuffle_pair(width, picks)).collect(),
        };
        Vector { ty, width, parts }
    }

    /// One register, or two.
    fn shuffle_pair(&mut self, width: u32, picks: &[Pick]) -> Values {
        match self.permute_across(width, picks) {
            Some(halves) => Values::from_slice(&halves),
            None => picks.chunks((128 / width) as usize).map(|picks| self.shuffle(width, picks)).collect(),
        }
    }

    pub fn is_undefined(&self, scalar: Value) -> bool {
        matches!(self.e.f.op(scalar), Op::Undef | Op::Poison)
    }
}
