//! Moving scalars into and out of the lanes of a register.

use smallvec::SmallVec;

use super::{Pick, REGISTER, Simd, lane_bits};
use crate::ir::{BinaryOp, CastOp, Sse, Type, Value};
use crate::target::Features;

/// The scalar that goes into each lane, where one does.
type Scalars = SmallVec<[Option<Value>; 16]>;

impl Simd<'_, '_> {
    /// A lane, as a scalar whose type has the lane's width.
    pub fn lane(&mut self, register: Value, ty: Type, index: u32) -> Value {
        let width = ty.bits();
        if let Some(bits) = self.bits_of(register) {
            return self.e.constant(ty, lane_bits(bits, width, index));
        }
        if let Some(&scalar) = self.memo.lanes.get(&(register, width, index)).filter(|&&it| self.e.f.ty(it) == ty) {
            return scalar;
        }
        if !self.has(Features::SSE2) {
            return self.lane_through_memory(register, ty, index);
        }
        let bits = if matches!(ty, Type::I8 | Type::I32 | Type::PTR) && index > 0 && self.supports(Sse::Pextrd) {
            let word = self.instruction(
                if width == 8 { Sse::Pextrb } else { Sse::Pextrd },
                index as u8,
                Type::I32,
                &[register],
            );
            self.e.cast(CastOp::Trunc, word, Type::int(width))
        } else if width >= 32 {
            let first = self.shuffle(width, &[Some((register, index))]);
            match ty {
                Type::I32 | Type::PTR => self.instruction(Sse::MovdOut, 0, Type::I32, &[first]),
                Type::F32 => self.instruction(Sse::Reinterpret, 0, ty, &[first]),
                _ => self.instruction(Sse::Reinterpret, 0, Type::F64, &[first]),
            }
        } else {
            let (sse, word, shift) = match index * width {
                bit @ ..32 => (Sse::MovdOut, 0, bit),
                bit => (Sse::Pextrw, bit / 16, bit % 16),
            };
            let word = self.instruction(sse, word as u8, Type::I32, &[register]);
            let word = self.e.binary_imm(BinaryOp::LShr, word, shift.into());
            self.e.cast(CastOp::Trunc, word, Type::int(width))
        };
        self.e.as_type(bits, ty)
    }

    /// A register that has the scalar in its first lane, and anything in the others.
    fn first_lane(&mut self, scalar: Value) -> Value {
        let (sse, scalar) = match self.e.f.ty(scalar) {
            Type::F32 | Type::F64 => (Sse::Reinterpret, scalar),
            Type::I64 => (Sse::Reinterpret, self.e.cast(CastOp::Bitcast, scalar, Type::F64)),
            _ => (Sse::MovdIn, self.e.as_int(scalar)),
        };
        self.instruction(sse, 0, REGISTER, &[scalar])
    }

    /// Puts scalars into the first lanes of `base`. Without a base, the other lanes hold anything.
    pub fn insert(&mut self, base: Option<Value>, width: u32, scalars: &[Option<Value>]) -> Value {
        let mut scalars: Scalars = scalars.iter().map(|scalar| scalar.filter(|&it| !self.is_undefined(it))).collect();
        scalars.resize((128 / width) as usize, None);
        let base = base.filter(|_| scalars.contains(&None));
        let register = match (base, scalars.iter().flatten().next()) {
            (_, None) => return base.unwrap_or_else(|| self.zero()),
            _ if !self.has(Features::SSE2) => self.insert_through_memory(base, width, &scalars),
            (None, Some(&first)) if self.is_splat_of(first, &scalars) => self.splat_scalar(width, first),
            _ => self.insert_each(base, width, scalars.clone()),
        };
        if self.bits_of(register).is_none() {
            let known = (0..).zip(scalars).filter_map(|(index, scalar)| Some(((register, width, index), scalar?)));
            self.memo.lanes.extend(known);
        }
        register
    }

    /// A constant fills its register even if it is wanted once, since shifts and masks are cheaper so.
    fn is_splat_of(&self, first: Value, scalars: &[Option<Value>]) -> bool {
        let mut given = scalars.iter().flatten();
        match self.e.f.bits_of(first) {
            Some(bits) => given.all(|&scalar| self.e.f.bits_of(scalar) == Some(bits)),
            None => given.clone().count() > 1 && given.all(|&scalar| scalar == first),
        }
    }

    fn splat_scalar(&mut self, width: u32, scalar: Value) -> Value {
        if let Some(bits) = self.e.f.bits_of(scalar) {
            return self.repeated(width, bits);
        }
        let register = self.first_lane(scalar);
        self.splat(width, register, 0)
    }

    fn insert_each(&mut self, mut base: Option<Value>, width: u32, mut scalars: Scalars) -> Value {
        let bits_at = |index: u32| scalars[index as usize].and_then(|scalar| self.e.f.bits_of(scalar));
        let constants: SmallVec<[_; 16]> = (0..128 / width).map(bits_at).collect();
        // The lanes that are to be taken from `base`.
        let mut kept: SmallVec<[bool; 16]> = scalars.iter().map(|scalar| base.is_some() && scalar.is_none()).collect();
        if let Some(old) = base.map_or(Some(0), |base| self.bits_of(base))
            && (base.is_some() || constants.iter().any(Option::is_some))
        {
            base = Some(self.constant_lanes(width, |at| constants[at as usize].unwrap_or(lane_bits(old, width, at))));
            for index in (0..scalars.len()).filter(|&index| constants[index].is_some()) {
                (scalars[index], kept[index]) = (None, true);
            }
        }
        match width {
            8 if self.supports(Sse::Pinsrb) => self.insert_words(Sse::Pinsrb, base, &scalars),
            8 => self.insert_bytes(base, &scalars, &kept),
            16 => self.insert_words(Sse::Pinsrw, base, &scalars),
            32 if self.supports(Sse::Pinsrd)
                && scalars.iter().flatten().all(|&scalar| self.e.f.ty(scalar).is_word()) =>
            {
                self.insert_words(Sse::Pinsrd, base, &scalars)
            }
            _ => {
                let pick = |(index, scalar): (u32, Option<Value>)| match scalar {
                    Some(scalar) => Some((self.first_lane(scalar), 0)),
                    None => base.filter(|_| kept[index as usize]).map(|base| (base, index)),
                };
                let picks: SmallVec<[Pick; 4]> = (0..).zip(scalars).map(pick).collect();
                self.shuffle(width, &picks)
            }
        }
    }

    fn insert_words(&mut self, sse: Sse, mut register: Option<Value>, scalars: &[Option<Value>]) -> Value {
        for (index, scalar) in (0..).zip(scalars).filter_map(|(index, &scalar)| Some((index, scalar?))) {
            register = Some(match register {
                None if index == 0 => self.first_lane(scalar),
                _ => {
                    let (register, word) = (register.unwrap_or_else(|| self.zero()), self.e.as_int(scalar));
                    self.binary_imm(sse, register, word, index)
                }
            });
        }
        register.unwrap_or_else(|| self.zero())
    }

    /// SSE2 cannot insert a byte, so they go in by pairs.
    fn insert_bytes(&mut self, base: Option<Value>, scalars: &[Option<Value>], kept: &[bool]) -> Value {
        let mut pairs = [None; 8];
        for pair in (0..8).filter(|pair| scalars[2 * pair].or(scalars[2 * pair + 1]).is_some()) {
            let mut word = self.e.i32(0);
            for index in [2 * pair, 2 * pair + 1] {
                let old = base.filter(|_| kept[index]).map(|base| self.lane(base, Type::I8, index as u32));
                if let Some(byte) = scalars[index].or(old) {
                    let byte = self.e.cast(CastOp::ZExt, byte, Type::I32);
                    let byte = self.e.binary_imm(BinaryOp::Shl, byte, 8 * (index as u64 % 2));
                    word = self.e.binary(BinaryOp::Or, word, byte);
                }
            }
            pairs[pair] = Some(word);
        }
        self.insert_words(Sse::Pinsrw, base, &pairs)
    }
}
