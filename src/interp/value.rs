//! Values at run time. Every one is a row of lanes: one for a scalar, and one a byte for an aggregate.

use num_bigint::BigUint;
use smallvec::SmallVec;

use super::{Stepped, undefined};
use crate::ir::{Type, Types};

/// The bits of a scalar; `None` is poison.
pub type Lane = Option<BigUint>;

/// A byte of memory; `None` is poison.
pub type Byte = Option<u8>;

#[derive(Clone, Default, Debug)]
pub struct Datum(pub SmallVec<[Lane; 1]>);

/// How many lanes a type has, and the bits in each.
pub fn shape(types: &Types, ty: Type) -> (usize, u32) {
    match ty {
        Type::VOID | Type::MARKER => (0, 8),
        _ if ty.is_aggregate() => (types.size(ty) as usize, 8),
        _ => (ty.lanes().max(1) as usize, ty.bits()),
    }
}

/// The bytes that a load or store touches.
pub fn store_size(types: &Types, ty: Type) -> u32 {
    let (count, bits) = shape(types, ty);
    (count as u32 * bits).div_ceil(8)
}

pub fn low_word(bits: &BigUint) -> u32 {
    bits.iter_u32_digits().next().unwrap_or(0)
}

impl Datum {
    pub fn scalar(bits: impl Into<BigUint>) -> Self {
        Self::from_iter([Some(bits.into())])
    }

    pub fn filled(types: &Types, ty: Type, lane: Lane) -> Self {
        std::iter::repeat_n(lane, shape(types, ty).0).collect()
    }

    /// A scalar stands for every lane, as the condition of a vector `select` may.
    pub fn lane(&self, index: usize) -> Option<&BigUint> {
        self.0[if self.0.len() == 1 { 0 } else { index }].as_ref()
    }

    /// The low 32 bits of a scalar that is not poison.
    pub fn word(&self) -> Option<u32> {
        self.0.first()?.as_ref().map(low_word)
    }

    /// As [`Self::word`], where the program's next step depends on it.
    pub fn used_as(&self, role: &str) -> Stepped<u32> {
        self.word().map_or_else(|| undefined(format_args!("poison is used as {role}")), Ok)
    }

    /// The same bits, lowest first, cut into other lanes. A lane with any poison bit is poison.
    pub fn regroup(&self, from: u32, (count, to): (usize, u32)) -> Self {
        let (from, to) = (from as usize, to as usize);
        let lane = |index: usize| {
            let (start, end) = (index * to, (index + 1) * to);
            let first = start / from;
            let mut bits = BigUint::ZERO;
            for part in self.0[first..end.div_ceil(from).min(self.0.len())].iter().rev() {
                bits = bits << from | part.as_ref()?;
            }
            Some(bits >> (start - first * from) & super::integer::ones(to as u32))
        };
        (0..count).map(lane).collect()
    }

    pub fn to_bytes(&self, types: &Types, ty: Type) -> Vec<Byte> {
        let bytes = self.regroup(shape(types, ty).1, (store_size(types, ty) as usize, 8));
        bytes.0.iter().map(|byte| byte.as_ref().map(|byte| low_word(byte) as u8)).collect()
    }

    pub fn from_bytes(types: &Types, ty: Type, bytes: &[Byte]) -> Self {
        bytes.iter().map(|byte| byte.map(BigUint::from)).collect::<Self>().regroup(8, shape(types, ty))
    }

    pub fn member(&self, types: &Types, ty: Type, index: u32) -> Self {
        let (member, bytes) = locate(types, ty, index);
        Self(self.0[bytes].into()).regroup(8, shape(types, member))
    }

    pub fn with_member(mut self, types: &Types, ty: Type, index: u32, value: &Self) -> Self {
        let (member, bytes) = locate(types, ty, index);
        let value = value.regroup(shape(types, member).1, (bytes.len(), 8));
        self.0[bytes].clone_from_slice(&value.0);
        self
    }

    pub fn from_members<'a>(types: &Types, ty: Type, members: impl IntoIterator<Item = &'a Self>) -> Self {
        let zeros = Self::filled(types, ty, Some(BigUint::ZERO));
        (0..).zip(members).fold(zeros, |whole, (index, member)| whole.with_member(types, ty, index, member))
    }
}

fn locate(types: &Types, ty: Type, index: u32) -> (Type, std::ops::Range<usize>) {
    let (member, offset) = types.member(ty, index.into()).expect("the verifier checked the index");
    (member, offset as usize..offset as usize + store_size(types, member) as usize)
}

impl FromIterator<Lane> for Datum {
    fn from_iter<I: IntoIterator<Item = Lane>>(lanes: I) -> Self {
        Self(lanes.into_iter().collect())
    }
}
