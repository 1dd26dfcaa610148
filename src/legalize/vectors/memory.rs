//! Loads and stores, which touch exactly the bytes of the vector, and lanes chosen at run time.

use smallvec::smallvec;

use super::simd::{REGISTER, Simd, WIDE_REGISTER};
use super::vector::{SCALARS, Vector};
use crate::ir::{Access, Align, BinaryOp, CastOp, Intrinsic, Op, Ordering, StackSlot, Type, Value};
use crate::legalize::split::Values;
use crate::target::Features;

const ALIGNED: Access = Access::plain(Align::of(16));

/// The types and offsets of the accesses that cover the first `size` bytes of a register, short of all.
fn pieces(size: u32) -> impl Iterator<Item = (Type, u32)> {
    let types = [Type::F64, Type::F32, Type::I16, Type::I8].into_iter();
    types.filter(move |ty| size & ty.store_size() != 0).map(move |ty| (ty, size & !(2 * ty.store_size() - 1)))
}

/// Where each lane of a masked load or store lies.
pub enum Places {
    From(Value),
    Each(Vector),
}

impl Simd<'_, '_> {
    pub fn load(&mut self, ty: Type, address: Value, access: Access) -> Vector {
        let (size, lane) = (ty.store_size(), ty.lane());
        if access.ordering != Ordering::NotAtomic {
            let bits = self.e.load(Type::int(ty.total_bits()), address, 0, access);
            return self.bitcast(Vector::scalars(self.e.f.ty(bits), smallvec![bits]), ty);
        }
        if self.natural_width(ty) == ty.bits() {
            // Before AVX2, integers are computed by halves.
            let loads_wide = self.has(if lane.is_float() { Features::AVX } else { Features::AVX2 });
            let wide = if loads_wide { size & !31 } else { 0 };
            let part = |offset: u32| match offset < wide {
                true => self.e.load(WIDE_REGISTER, address, offset, access),
                false => self.load_register((size - offset).min(16), address, offset, access),
            };
            let parts = (0..wide).step_by(32).chain((wide..size).step_by(16)).map(part).collect();
            return Vector { ty, width: ty.bits(), parts: self.all_halves(parts) };
        }
        if ty.bits().is_multiple_of(8) {
            let scalar = |index| self.e.load(lane, address, index * lane.store_size(), access);
            return Vector::scalars(ty, (0..ty.lanes()).map(scalar).collect());
        }
        let word = |offset: u32| {
            let bits = self.e.load(Type::int(8 * (size - offset).min(4)), address, offset, access);
            self.e.cast(CastOp::ZExt, bits, Type::I32)
        };
        let words: Values = (0..size).step_by(4).map(word).collect();
        self.vector_of_words(ty, &words)
    }

    fn load_register(&mut self, size: u32, address: Value, start: u32, access: Access) -> Value {
        let mut register = None;
        for (ty, offset) in pieces(size) {
            let mut lanes = [None; 16];
            lanes[(offset / ty.store_size()) as usize] = Some(self.e.load(ty, address, start + offset, access));
            register = Some(self.insert(register, ty.bits(), &lanes));
        }
        register.unwrap_or_else(|| self.e.load(REGISTER, address, start, access))
    }

    pub fn store(&mut self, mut vector: Vector, address: Value, access: Access) {
        let (ty, size) = (vector.ty, vector.ty.store_size());
        if access.ordering != Ordering::NotAtomic {
            let bits = self.bitcast(vector, Type::int(ty.total_bits())).parts[0];
            return self.e.store(bits, address, 0, access);
        }
        // Two addresses, say, are stored sooner one by one than they are brought into a register.
        let is_plain = |&lane: &Value| self.e.f.bits_of(lane).is_some() || self.is_undefined(lane);
        if self.natural_width(ty) == ty.bits() && !vector.in_registers() && vector.parts.iter().all(is_plain) {
            vector = self.at_width(vector, ty.bits());
        }
        if vector.is_dense() {
            let (whole, rest) = vector.parts.split_at(size as usize / 16);
            let mut start = 0;
            for &part in self.fuse_pairs(whole).iter().chain(rest) {
                let bytes = self.e.f.ty(part).store_size();
                self.store_register(part, bytes.min(size - start), address, start, access);
                start += bytes;
            }
        } else if ty.bits().is_multiple_of(8) {
            for (index, scalar) in (0..).zip(self.scalars(&vector)) {
                self.e.store(scalar, address, index * ty.lane().store_size(), access);
            }
        } else {
            for (offset, word) in (0..).step_by(4).zip(self.words_of(vector)) {
                let bits = self.e.cast(CastOp::Trunc, word, Type::int(8 * (size - offset).min(4)));
                self.e.store(bits, address, offset, access);
            }
        }
    }

    fn store_register(&mut self, register: Value, size: u32, address: Value, start: u32, access: Access) {
        if size >= 16 {
            self.e.store(register, address, start, access);
        }
        for (ty, offset) in pieces(size) {
            let piece = self.lane(register, ty, offset / ty.store_size());
            self.e.store(piece, address, start + offset, access);
        }
    }

    /// At least `size` bytes of stack, aligned to 16, that are free again after this instruction.
    pub fn scratch(&mut self, size: u32) -> Value {
        let slots = &mut self.e.f.slots;
        let slot = *self.memo.scratch.get_or_insert_with(|| slots.push(StackSlot::new(size, ALIGNED.align)));
        slots[slot].size = slots[slot].size.max(size);
        self.e.f.add(Op::Slot(slot), Type::PTR, &[], 0)
    }

    /// The address of each lane, or of scratch memory where the mask is clear, so that nothing branches.
    fn masked_address(&mut self, lane: Type, places: &Places, mask: &Vector, index: u32) -> Value {
        let address = match places {
            Places::From(first) => self.e.offset(*first, index * lane.store_size()),
            Places::Each(addresses) => self.extract(addresses, index),
        };
        let (wanted, elsewhere) = (self.extract(mask, index), self.scratch(lane.store_size()));
        self.e.select(wanted, address, elsewhere)
    }

    /// The lanes whose mask is set lie side by side from `first`.
    pub fn packed_places(&mut self, ty: Type, first: Value, mask: &Vector) -> Places {
        let mut addresses: Values = smallvec![first];
        for lane in 0..ty.lanes() - 1 {
            let is_set = self.extract(mask, lane);
            let (previous, step) = (addresses[lane as usize], self.e.cast(CastOp::ZExt, is_set, Type::I32));
            addresses.push(self.e.emit(
                Op::Gep { scale: ty.lane().store_size(), offset: 0 },
                Type::PTR,
                &[previous, step],
            ));
        }
        Places::Each(Vector::scalars(ty.with_lane(Type::PTR), addresses))
    }

    /// The lanes whose mask is clear hold anything.
    pub fn load_masked(&mut self, ty: Type, places: &Places, mask: &Vector) -> Vector {
        let scalar = |index| {
            let address = self.masked_address(ty.lane(), places, mask, index);
            self.e.load(ty.lane(), address, 0, Access::UNALIGNED)
        };
        Vector::scalars(ty, (0..ty.lanes()).map(scalar).collect())
    }

    pub fn store_masked(&mut self, vector: &Vector, places: &Places, mask: &Vector) {
        for index in 0..vector.ty.lanes() {
            let address = self.masked_address(vector.ty.lane(), places, mask, index);
            let scalar = self.extract(vector, index);
            self.e.store(scalar, address, 0, Access::UNALIGNED);
        }
    }

    /// Copies a vector to scratch memory. Gives the address of the copy, the step from part to part, and
    /// the address of a lane, which stays inside the copy whatever the index is.
    fn spill(&mut self, vector: &Vector, index: Value) -> (Value, u32, Value) {
        let scale = if vector.in_registers() { vector.width / 8 } else { vector.ty.lane().store_size() };
        let step = if vector.in_registers() { 16 } else { scale };
        let copy = self.scratch(step * vector.parts.len() as u32);
        for (at, &part) in (0..).zip(&vector.parts) {
            self.e.store(part, copy, at * step, ALIGNED);
        }
        let (index, last) = (self.e.resize(index, Type::I32, false), self.e.i32(vector.ty.lanes() as i32 - 1));
        let index = match vector.ty.lanes().is_power_of_two() {
            true => self.e.binary(BinaryOp::And, index, last),
            false => self.e.intrinsic(Intrinsic::UMin, &[index, last]),
        };
        (copy, step, self.e.emit(Op::Gep { scale, offset: 0 }, Type::PTR, &[copy, index]))
    }

    pub fn extract_variable(&mut self, vector: Vector, index: Value) -> Value {
        let vector = self.for_indexing(vector);
        let (_, _, address) = self.spill(&vector, index);
        self.e.load(vector.ty.lane(), address, 0, Access::UNALIGNED)
    }

    pub fn insert_variable(&mut self, vector: Vector, scalar: Value, index: Value) -> Vector {
        let vector = self.for_indexing(vector);
        let (copy, step, address) = self.spill(&vector, index);
        self.e.store(scalar, address, 0, Access::UNALIGNED);
        let part = |(at, &old): (u32, &Value)| self.e.load(self.e.f.ty(old), copy, at * step, ALIGNED);
        let parts = (0..).zip(&vector.parts).map(part).collect();
        self.at_width(Vector { parts, ..vector }, self.natural_width(vector.ty))
    }

    /// A form in which each lane in memory is a scalar of its type.
    fn for_indexing(&mut self, vector: Vector) -> Vector {
        let width = if vector.ty.bits() == 1 { SCALARS } else { self.natural_width(vector.ty) };
        self.at_width(vector, width)
    }
}
