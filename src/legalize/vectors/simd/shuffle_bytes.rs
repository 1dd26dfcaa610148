//! The shuffles that SSSE3 and SSE4.1 add: `pshufb`, `palignr` and the blends.

use smallvec::SmallVec;

use super::shuffle::{sole, source, wanted};
use super::{Pick, Simd};
use crate::ir::{Sse, Value};

impl Simd<'_, '_> {
    /// Works if lanes stay in place, and come from two registers.
    pub(super) fn blend_in_place(&mut self, width: u32, picks: &[Pick]) -> Option<Value> {
        if width < 16 || !self.supports(Sse::Blendps) || wanted(picks).any(|(to, _, from)| to != from) {
            return None;
        }
        let (_, a, _) = wanted(picks).next()?;
        let others = wanted(picks).filter(|&(_, register, _)| register != a);
        let b = sole(others.clone().map(|(_, register, _)| register))?;
        let (sse, bits) = if width == 16 { (Sse::Pblendw, 1) } else { (Sse::Blendps, width / 32) };
        let imm = others.fold(0, |imm, (to, ..)| imm | ((1 << bits) - 1) << (to * bits));
        Some(self.binary_imm(sse, a, b, imm))
    }

    /// Works if the lanes are the end of one register, and then the start of another or the same.
    pub(super) fn align_bytes(&mut self, width: u32, picks: &[Pick]) -> Option<Value> {
        let count = picks.len() as u32;
        let distance = sole(wanted(picks).map(|(to, _, from)| (from + count - to) % count))?;
        let (first, second) = picks.split_at((count - distance) as usize);
        let (low, high) = (source(first)?, source(second)?);
        let helps =
            self.supports(Sse::Palignr) && !self.is_zero(low) && !self.is_zero(high) && (low != high || width < 32);
        helps.then(|| self.binary_imm(Sse::Palignr, high, low, (distance * width / 8) as u8))
    }

    /// Any shuffle: one `pshufb` for each register, which leaves zeros for the others to fill.
    pub(super) fn shuffle_bytes(&mut self, width: u32, picks: &[Pick]) -> Value {
        let mut sources = SmallVec::<[Value; 4]>::new();
        for (_, register, _) in wanted(picks) {
            if !sources.contains(&register) {
                sources.push(register);
            }
        }
        let (mut result, size) = (self.zero(), width / 8);
        for register in sources {
            let own = |byte: u32| picks[(byte / size) as usize].filter(|pick| pick.0 == register);
            let from = |byte: u32| own(byte).map(|(_, index)| index * size + byte % size);
            let placed = if (0..16).all(|byte| from(byte).is_none_or(|from| from == byte)) {
                let mask = self.constant_lanes(8, |byte| if from(byte).is_some() { 0xff } else { 0 });
                self.and(register, mask)
            } else {
                let indices = self.constant_lanes(8, |byte| from(byte).unwrap_or(0x80).into());
                self.binary(Sse::Pshufb, register, indices)
            };
            result = self.or(result, placed);
        }
        result
    }
}
