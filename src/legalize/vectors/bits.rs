//! A vector as a string of bits, lowest lane first: what `bitcast` keeps, and what memory holds.

use smallvec::{SmallVec, smallvec};

use super::simd::{Pick, Simd, ones};
use super::vector::{SCALARS, Vector, fills_lane, lane_count, register_count};
use crate::ir::{BinaryOp, CastOp, IntPredicate, Type, Value};
use crate::legalize::split::Values;
use crate::target::Features;

/// Words that are being filled from the bottom.
#[derive(Default)]
struct BitString {
    words: Values,
    len: u32,
}

impl Simd<'_, '_> {
    /// Either side may be a scalar.
    pub fn bitcast(&mut self, mut vector: Vector, to: Type) -> Vector {
        let (from, width) = (vector.ty, self.natural_width(to));
        if fills_lane(from) {
            vector = self.at_width(vector, self.natural_width(from));
        }
        if width == to.bits() && vector.is_dense() {
            Vector { ty: to, width, ..vector }
        } else if width == to.bits() && lane_count(from) == 1 && fills_lane(from) {
            Vector { ty: to, width, parts: smallvec![self.insert(None, from.bits(), &[Some(vector.parts[0])])] }
        } else if vector.is_dense() && lane_count(to) == 1 && fills_lane(to) {
            Vector::scalars(to, smallvec![self.lane(vector.parts[0], to.lane(), 0)])
        } else {
            let words = self.words_of(vector);
            self.vector_of_words(to, &words)
        }
    }

    /// Its bits as i32s. Spare bits in the last byte are zero, as llc's loads expect.
    pub fn words_of(&mut self, mut vector: Vector) -> Values {
        let ty = vector.ty;
        if vector.is_dense() {
            let word = |index: u32| self.lane(vector.parts[index as usize / 4], Type::I32, index % 4);
            return (0..ty.total_bits().div_ceil(32)).map(word).collect();
        }
        let mut string = BitString::default();
        if vector.is_mask() {
            if vector.parts.len() == 2
                && vector.width != 16
                && ty.lanes() * vector.width == 256
                && self.has(Features::AVX)
            {
                return smallvec![self.all_sign_bits(vector.width, &vector.parts)];
            }
            if vector.parts.len() > 1 && self.has(Features::SSE2) {
                vector = self.resize_mask(vector, 8);
            }
            for &part in &vector.parts {
                let mut bits = self.sign_bits(vector.width, part);
                let count = (ty.lanes() - string.len).min(128 / vector.width);
                if count < 128 / vector.width || vector.width == 16 {
                    bits = self.e.binary_imm(BinaryOp::And, bits, ones(count));
                }
                self.append(&mut string, bits, count);
            }
            return string.words;
        }
        for scalar in self.scalars(&vector) {
            let bits = self.e.as_int(scalar);
            for start in (0..ty.bits()).step_by(32) {
                let piece = if start == 0 { bits } else { self.e.binary_imm(BinaryOp::LShr, bits, start.into()) };
                let piece = self.e.resize(piece, Type::I32, false);
                self.append(&mut string, piece, (ty.bits() - start).min(32));
            }
        }
        string.words
    }

    /// `piece` is zero above its `count` bits.
    fn append(&mut self, string: &mut BitString, piece: Value, count: u32) {
        let used = string.len % 32;
        string.len += count;
        let Some(last) = string.words.last_mut().filter(|_| used > 0) else {
            return string.words.push(piece);
        };
        let low = self.e.binary_imm(BinaryOp::Shl, piece, used.into());
        *last = self.e.binary(BinaryOp::Or, *last, low);
        if used + count > 32 {
            string.words.push(self.e.binary_imm(BinaryOp::LShr, piece, (32 - used).into()));
        }
    }

    /// An i32 that starts with the `count` bits at `start`.
    fn field(&mut self, words: &[Value], start: u32, count: u32) -> Value {
        let (index, skipped) = (start as usize / 32, start % 32);
        let low = self.e.binary_imm(BinaryOp::LShr, words[index], skipped.into());
        if skipped + count <= 32 {
            return low;
        }
        let high = self.e.binary_imm(BinaryOp::Shl, words[index + 1], (32 - skipped).into());
        self.e.binary(BinaryOp::Or, low, high)
    }

    pub fn vector_of_words(&mut self, ty: Type, words: &[Value]) -> Vector {
        match self.natural_width(ty) {
            SCALARS => {
                let lane = |index| self.scalar_of_words(ty.lane(), words, index * ty.bits());
                Vector::scalars(ty, (0..lane_count(ty)).map(lane).collect())
            }
            width if width == ty.bits() => {
                let register = |words: &[Value]| {
                    self.insert(None, 32, &words.iter().copied().map(Some).collect::<SmallVec<[_; 4]>>())
                };
                Vector { ty, width, parts: words.chunks(4).map(register).collect() }
            }
            width => self.mask_of_words(ty, width.min(32), words),
        }
    }

    fn scalar_of_words(&mut self, ty: Type, words: &[Value], start: u32) -> Value {
        let integer = Type::int(ty.bits());
        let mut bits = self.field(words, start, ty.bits().min(32));
        bits = self.e.resize(bits, integer, false);
        for offset in (32..ty.bits()).step_by(32) {
            let piece = self.field(words, start + offset, (ty.bits() - offset).min(32));
            let piece = self.e.cast(CastOp::ZExt, piece, integer);
            let piece = self.e.binary_imm(BinaryOp::Shl, piece, offset.into());
            bits = self.e.binary(BinaryOp::Or, bits, piece);
        }
        self.e.as_type(bits, ty)
    }

    /// Gives each lane a copy of the bits, and lets it test its own.
    fn mask_of_words(&mut self, ty: Type, width: u32, words: &[Value]) -> Vector {
        let per_register = 128 / width;
        let own_bits = self.constant_lanes(width, |index| 1 << (index % width));
        let part = |index: usize| {
            let bits = self.field(words, index as u32 * per_register, per_register);
            let bits = self.insert(None, 32, &[Some(bits)]);
            let picks: SmallVec<[Pick; 16]> = (0..per_register).map(|lane| Some((bits, lane / width))).collect();
            let copies = self.shuffle(width, &picks);
            let tested = self.and(copies, own_bits);
            self.compare(IntPredicate::Eq, width, tested, own_bits)
        };
        Vector { ty, width, parts: (0..register_count(ty, width)).map(part).collect() }
    }
}
