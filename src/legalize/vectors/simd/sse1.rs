//! SSE without SSE2: four floats, bitwise logic, and no way between a register and a scalar but memory.

use super::{Pick, REGISTER, Simd};
use crate::ir::{Access, Align, Sse, Type, Value};

const ALIGNED: Access = Access::plain(Align::of(16));

impl Simd<'_, '_> {
    pub(super) fn lane_through_memory(&mut self, register: Value, ty: Type, index: u32) -> Value {
        let copy = self.scratch(16);
        self.e.store(register, copy, 0, ALIGNED);
        self.e.load(ty, copy, index * ty.store_size(), ALIGNED)
    }

    pub(super) fn insert_through_memory(
        &mut self,
        base: Option<Value>,
        width: u32,
        scalars: &[Option<Value>],
    ) -> Value {
        let bits = |scalar: &Option<Value>| scalar.map_or(Some(0), |scalar| self.e.f.bits_of(scalar));
        if let (None, Some(lanes)) = (base, scalars.iter().map(bits).collect::<Option<Vec<u64>>>()) {
            return self.constant_lanes(width, |index| lanes[index as usize]);
        }
        let copy = self.scratch(16);
        let base = base.unwrap_or_else(|| self.zero());
        self.e.store(base, copy, 0, ALIGNED);
        for (index, &scalar) in (0..).zip(scalars).filter_map(|(index, scalar)| Some((index, scalar.as_ref()?))) {
            self.e.store(scalar, copy, index * width / 8, ALIGNED);
        }
        self.e.load(REGISTER, copy, 0, ALIGNED)
    }

    /// Any four lanes, in at most three `shufps`.
    pub(super) fn shuffle_floats(&mut self, picks: &[Pick]) -> Value {
        let ((a, [i, j]), (b, [k, l])) = (self.bring_together(&picks[..2], 0), self.bring_together(&picks[2..], 2));
        let (a, b) = a.or(b).zip(b.or(a)).expect("some lane is wanted");
        self.binary_imm(Sse::Shufps, a, b, super::shuffle::order([i, j, k, l]))
    }
}
