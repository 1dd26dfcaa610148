//! Vectors whose lanes are known. Headers build a constant lane by lane, and cast it to and fro.

use smallvec::SmallVec;

use super::Gvn;
use crate::ir::{Function, Kind, Op, Type, Value};

/// The most lanes that are worked on here.
const LANES: u32 = 64;

type Lanes = SmallVec<[Value; 16]>;

impl Gvn<'_, '_> {
    fn constant_lanes(&mut self, vector: Value) -> Option<Lanes> {
        let ty = self.f.ty(vector);
        let lane = match self.f.op(vector) {
            _ if !(1..=LANES).contains(&ty.lanes()) => return None,
            Op::Compose => return Some(self.f.args(vector).into()),
            Op::Zero => self.constant(ty.lane(), 0),
            op @ (Op::Undef | Op::Poison) => self.literal(op, ty.lane()),
            _ => return None,
        };
        Some(smallvec::smallvec![lane; ty.lanes() as usize])
    }

    pub(super) fn lanes(&mut self, value: Value) -> Option<Value> {
        let (ty, operands) = (self.f.ty(value), Lanes::from(self.f.args(value)));
        let index = |f: &Function, index| {
            f.bits_of(index).filter(|&index| index < f.ty(operands[0]).lanes().into()).map(|index| index as usize)
        };
        let lanes = match (self.f.op(value), &operands[..]) {
            (Op::ExtractLane, &[vector, at]) if self.f.op(vector) == Op::InsertLane => {
                let [_, lane, own] = self.f.operands(vector);
                return (index(self.f, at)? == index(self.f, own)?).then_some(lane);
            }
            (Op::ExtractLane, &[vector, at]) => {
                let lane = self.constant_lanes(vector)?[index(self.f, at)?];
                return Some(self.leader(lane));
            }
            (Op::InsertLane, &[vector, lane, at])
                if self.f.op(lane).is_constant() && !matches!(self.f.op(lane), Op::Slot(_)) =>
            {
                let mut lanes = self.constant_lanes(vector)?;
                lanes[index(self.f, at)?] = lane;
                lanes
            }
            (Op::Shuffle(mask), &[a, b]) if ty.lanes() <= LANES => {
                let both = [self.constant_lanes(a)?, self.constant_lanes(b)?].concat();
                let poison = self.literal(Op::Poison, ty.lane());
                self.f.masks[mask].iter().map(|&lane| both.get(lane as usize).copied().unwrap_or(poison)).collect()
            }
            _ => return None,
        };
        Some(self.f.add(Op::Compose, ty, &lanes, 0))
    }

    /// A `bitcast` of one constant vector to another, if the lanes of both are whole bytes.
    pub(super) fn recast_constant(&mut self, vector: Value, to: Type) -> Option<Value> {
        let is_plain = |ty: Type| {
            (1..=LANES).contains(&ty.lanes()) && matches!(ty.bits(), 8 | 16 | 32 | 64) && ty.kind() != Kind::Ptr
        };
        let from = Some(self.f.ty(vector)).filter(|&from| is_plain(from) && is_plain(to))?;
        let mut bytes = SmallVec::<[u8; 32]>::new();
        for lane in self.constant_lanes(vector)? {
            bytes.extend_from_slice(&self.f.bits_of(lane)?.to_le_bytes()[..from.bits() as usize / 8]);
        }
        if bytes.iter().all(|&byte| byte == 0) {
            return Some(self.literal(Op::Zero, to));
        }
        let number = |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let lanes: Lanes =
            bytes.chunks(to.bits() as usize / 8).map(|bytes| self.constant(to.lane(), number(bytes))).collect();
        Some(self.f.add(Op::Compose, to, &lanes, 0))
    }
}
