//! The 256-bit registers of AVX, each of which is two halves.
//!
//! Everything else computes on halves. Nearly every 256-bit instruction does to both halves what its 128-bit form
//! does to one, so two instructions that are alike fuse into one, and so in turn do their operands. The halves
//! that were fused are then unused.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{REGISTER, Simd, WIDE_REGISTER, lane_bits};
use crate::ir::{Block, Op, Sse, SseForm, Value};
use crate::legalize::split::Values;
use crate::target::Features;

/// How far fusion looks back. Each instruction of the input is fused at once, so this is just the length of an expansion.
const DEPTH: u32 = 24;

#[derive(Default)]
pub struct Fusions {
    joined: FxHashMap<(Block, Value, Value), Value>,
    costs: FxHashMap<(Block, Value, Value), i8>,
    /// The halves that a register was made from.
    sources: FxHashMap<Value, [Value; 2]>,
    /// The registers whose halves are equal.
    doubled: FxHashSet<Value>,
    /// For a half that was taken from a fused register, the instruction that would have made it.
    pub originals: FxHashMap<Value, Value>,
}

/// An operand of a fused instruction.
#[derive(Clone, Copy)]
enum FusedOperand {
    Pair(Value, Value),
    /// 128 bits that serve both halves.
    Shared(Value),
}

impl Simd<'_, '_> {
    /// The low and the high half. Only what is used of them costs an instruction.
    pub fn halves(&mut self, whole: Value) -> [Value; 2] {
        let f = &*self.e.f;
        match f.op(whole) {
            Op::Zero | Op::Undef | Op::Poison => return [self.zero(); 2],
            Op::Sse(Sse::Insertf128, _) => return f.operands(whole),
            Op::Compose => {
                let word = |bits: u128, &word| bits << 32 | u128::from(f.bits_of(word).unwrap_or(0));
                let bits = [0, 4].map(|first| f.args(whole)[first..first + 4].iter().rev().fold(0, word));
                return bits.map(|bits| self.constant(bits));
            }
            _ => {}
        }
        let low = self.unary(Sse::Reinterpret, whole);
        let is_doubled = self.memo.fusions.doubled.contains(&whole);
        let halves = [low, if is_doubled { low } else { self.unary_imm(Sse::Extractf128, whole, 1) }];
        for (half, original) in
            halves.into_iter().zip(self.memo.fusions.sources.get(&whole).copied().into_iter().flatten())
        {
            let (bits, splat) = (self.possible_bits(original), self.memo.splats.get(&original).copied());
            self.memo.possible_bits.insert(half, bits);
            self.memo.splats.extend(splat.map(|width| (half, width)));
            self.memo.fusions.originals.insert(half, original);
        }
        halves
    }

    /// Each 256-bit register as its halves.
    pub fn all_halves(&mut self, parts: Values) -> Values {
        if parts.iter().all(|&part| self.e.f.ty(part) != WIDE_REGISTER) {
            return parts;
        }
        let mut halves = Values::new();
        for part in parts {
            match self.e.f.ty(part) {
                WIDE_REGISTER => halves.extend(self.halves(part)),
                _ => halves.push(part),
            }
        }
        halves
    }

    /// Each pair of registers as one, where that saves instructions.
    pub fn fuse_pairs(&mut self, parts: &[Value]) -> Values {
        let mut fused = Values::new();
        for pair in parts.chunks(2) {
            match *pair {
                [low, high] if self.is_better_joined(low, high) => fused.push(self.join(low, high)),
                _ => fused.extend_from_slice(pair),
            }
        }
        fused
    }

    pub fn is_better_joined(&mut self, low: Value, high: Value) -> bool {
        self.has(Features::AVX) && self.cost(low, high, DEPTH) <= 0
    }

    /// The register that a half was taken from, and which half it is.
    pub fn whole_of(&self, half: Value) -> Option<(Value, u8)> {
        let f = &*self.e.f;
        match (f.op(half), f.args(half)) {
            (Op::Sse(Sse::Reinterpret | Sse::Extractf128, index), &[whole]) if f.ty(whole) == WIDE_REGISTER => {
                Some((whole, index))
            }
            _ => None,
        }
    }

    /// The register that has these halves already.
    fn existing(&self, low: Value, high: Value) -> Option<Value> {
        match (self.whole_of(low), self.whole_of(high)) {
            (Some((a, 0)), Some((b, index))) if a == b && (index == 1 || self.memo.fusions.doubled.contains(&a)) => {
                Some(a)
            }
            _ => self.memo.fusions.joined.get(&(self.e.block(), low, high)).copied(),
        }
    }

    /// How many more instructions the joined register takes than its halves do.
    fn cost(&mut self, low: Value, high: Value, depth: u32) -> i8 {
        let key = (self.e.block(), low, high);
        let extracted = [low, high].iter().filter(|&&half| matches!(self.whole_of(half), Some((_, 1)))).count() as i8;
        if self.existing(low, high).is_some() || self.bits_of(low).and(self.bits_of(high)).is_some() {
            return -extracted;
        }
        if let Some(&known) = self.memo.fusions.costs.get(&key) {
            return known;
        }
        let cost = self.fused_cost(low, high, depth).unwrap_or(1).clamp(-2, 1 - extracted);
        self.memo.fusions.costs.insert(key, cost);
        cost
    }

    fn fused_cost(&mut self, low: Value, high: Value, depth: u32) -> Option<i8> {
        let (depth, (.., operands)) = (depth.checked_sub(1)?, self.alike(low, high)?);
        let cost = |operand| if let FusedOperand::Pair(low, high) = operand { self.cost(low, high, depth) } else { 0 };
        Some(operands.into_iter().map(cost).sum::<i8>() - i8::from(low != high))
    }

    /// The one instruction that does what these two of this block do.
    fn alike(&self, low: Value, high: Value) -> Option<(Sse, u8, SmallVec<[FusedOperand; 3]>)> {
        let f = &*self.e.f;
        let (Op::Sse(sse, low_imm), Op::Sse(other, high_imm)) = (f.op(low), f.op(high)) else { return None };
        if sse != other || !self.is_of_this_block(low) || !self.is_of_this_block(high) {
            return None;
        }
        let (lows, highs) = (f.args(low), f.args(high));
        let mut operands: SmallVec<_> = lows.iter().zip(highs).map(|(&a, &b)| FusedOperand::Pair(a, b)).collect();
        let slid = |value| match f.op(value) {
            Op::Sse(Sse::Psrldq, bytes) => (f.args(value)[0], bytes),
            _ => (value, 0),
        };
        match sse.form() {
            SseForm::Broadcast(_) if low == high => operands[0] = FusedOperand::Shared(lows[0]),
            SseForm::Widen(bytes) if slid(highs[0]) == (slid(lows[0]).0, slid(lows[0]).1 + bytes) => {
                operands[0] = FusedOperand::Shared(lows[0]);
            }
            _ if low == high || !sse.works_on_halves() => return None,
            SseForm::Shift if lows[1] != highs[1] => return None,
            SseForm::Shift => operands[1] = FusedOperand::Shared(lows[1]),
            _ => {}
        }
        sse.code(self.features, true)?;
        Some((sse, sse.wide_immediate(low_imm, high_imm)?, operands))
    }

    /// One register with these halves. The processor has AVX.
    pub fn join(&mut self, low: Value, high: Value) -> Value {
        self.join_within(low, high, DEPTH)
    }

    fn join_within(&mut self, low: Value, high: Value, depth: u32) -> Value {
        if let Some(whole) = self.existing(low, high) {
            return whole;
        }
        let is_cheap = self.fused_cost(low, high, depth).is_some_and(|cost| cost <= 1);
        let whole = match (self.bits_of(low).zip(self.bits_of(high)), self.alike(low, high)) {
            (Some((low, high)), _) => return self.wide_constant([low, high]),
            (_, Some((sse, imm, operands))) if is_cheap => {
                let operand = |operand| match operand {
                    FusedOperand::Pair(low, high) => self.join_within(low, high, depth - 1),
                    FusedOperand::Shared(both) => both,
                };
                let args: Values = operands.into_iter().map(operand).collect();
                let whole = self.e.emit(Op::Sse(sse, imm), WIDE_REGISTER, &args);
                self.memo.fusions.sources.insert(whole, [low, high]);
                whole
            }
            _ => match (self.whole_of(low), self.whole_of(high)) {
                (Some((a, i)), Some((b, j))) if i + j > 0 => {
                    self.e.emit(Op::Sse(Sse::Perm2f128, i | (2 + j) << 4), WIDE_REGISTER, &[a, b])
                }
                _ => self.e.emit(Op::Sse(Sse::Insertf128, 1), WIDE_REGISTER, &[low, high]),
            },
        };
        self.memo.fusions.doubled.extend((low == high).then_some(whole));
        self.memo.fusions.joined.insert((self.e.block(), low, high), whole);
        whole
    }

    pub fn wide_constant(&mut self, halves: [u128; 2]) -> Value {
        *self.memo.wide_constants.entry(halves).or_insert_with(|| {
            let word =
                |index: usize| self.e.constant(REGISTER.lane(), lane_bits(halves[index / 4], 32, index as u32 % 4));
            let words: [Value; 8] = std::array::from_fn(word);
            let (op, args) = if halves == [0; 2] { (Op::Zero, &[][..]) } else { (Op::Compose, &words[..]) };
            self.e.f.add(op, WIDE_REGISTER, args, self.e.pos)
        })
    }

    /// `vpermd` or `vpermq`, if all of 256 bits come from one register, and some from its other half.
    pub fn permute_across(&mut self, width: u32, picks: &[super::Pick]) -> Option<[Value; 2]> {
        let per_half = 128 / width;
        if width < 32 || picks.len() <= per_half as usize || !self.has(Features::AVX2) {
            return None;
        }
        let (mut source, mut indices) = (None, [0, 1, 2, 3, 4, 5, 6, 7]);
        for (place, &(half, index)) in
            picks.iter().enumerate().filter_map(|(place, pick)| Some((place, pick.as_ref()?)))
        {
            let (whole, which) = self.whole_of(half).filter(|&(whole, _)| *source.get_or_insert(whole) == whole)?;
            (source, indices[place]) = (Some(whole), u32::from(which) * per_half + index);
        }
        let crosses = (0..2 * per_half).any(|place| indices[place as usize] / per_half != place / per_half);
        let source = source.filter(|_| crosses)?;
        let permuted = if width == 64 {
            let imm = indices[..4].iter().rev().fold(0, |imm, &index| imm << 2 | index as u8);
            self.instruction(Sse::Permq, imm, WIDE_REGISTER, &[source])
        } else {
            let halves = [0, 4].map(|first| super::from_lanes(32, |index| indices[first + index as usize].into()));
            let indices = self.wide_constant(halves);
            self.instruction(Sse::Permd, 0, WIDE_REGISTER, &[indices, source])
        };
        Some(self.halves(permuted))
    }
}
