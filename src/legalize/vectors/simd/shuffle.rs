//! Rearranging lanes.
//!
//! Lanes of 32 bits or more can be placed at will in three instructions. Without `pshufb`, a shuffle of narrower
//! ones is turned into one of wider ones: for free if they move in pairs, by unpacking if they are
//! interleaved, and at worst by extending them and packing the result.

use smallvec::{SmallVec, smallvec};

use super::{Simd, by_width, lane_bits};
use crate::ir::{Op, Sse, Value};
use crate::target::Features;

/// The register and the lane of it that a lane of the result comes from; `None` if any will do.
pub type Pick = Option<(Value, u32)>;
type Picks = SmallVec<[Pick; 16]>;

/// Each wanted lane's place, register, and place in that register.
pub(super) fn wanted(picks: &[Pick]) -> impl Iterator<Item = (u32, Value, u32)> + Clone {
    (0..).zip(picks).filter_map(|(place, &pick)| pick.map(|(register, index)| (place, register, index)))
}

/// What all the items are, if they agree.
pub(super) fn sole<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|first| items.all(|item| item == *first))
}

pub(super) fn source(picks: &[Pick]) -> Option<Value> {
    sole(wanted(picks).map(|(_, register, _)| register))
}

/// The one register of the even lanes, and that of the odd ones.
fn alternating_sources(picks: &[Pick]) -> Option<(Value, Value)> {
    let side = |parity| sole(wanted(picks).filter(|&(to, ..)| to % 2 == parity).map(|(_, register, _)| register));
    Some((side(0)?, side(1)?))
}

fn takes_every_other(picks: &[Pick]) -> bool {
    matches!(sole(wanted(picks).map(|(to, _, from)| from.wrapping_sub(2 * to % picks.len() as u32))), Some(0 | 1))
}

/// The immediate of `pshufd` and its kin.
pub(super) fn order(indices: [u32; 4]) -> u8 {
    indices.iter().rev().fold(0, |imm, &index| imm << 2 | index as u8 & 3)
}

/// The same picks in lanes of twice the width, if they move in pairs.
fn paired(picks: &[Pick]) -> Option<Picks> {
    let pair = |pair: &[Pick]| {
        let halves = wanted(pair).map(|(place, register, index)| (index % 2 == place).then_some((register, index / 2)));
        if pair == [None, None] { Some(None) } else { sole(halves).flatten().map(Some) }
    };
    picks.chunks(2).map(pair).collect()
}

impl Simd<'_, '_> {
    /// Interleaves the low or the high halves of two registers.
    pub fn unpack(&mut self, width: u32, high: bool, a: Value, b: Value) -> Value {
        use Sse::*;
        let table = if high {
            [Punpckhbw, Punpckhwd, Punpckhdq, Punpckhqdq]
        } else {
            [Punpcklbw, Punpcklwd, Punpckldq, Punpcklqdq]
        };
        self.binary(by_width(&table, width).expect("every width unpacks"), a, b)
    }

    pub fn permute(&mut self, register: Value, indices: [u32; 4]) -> Value {
        self.reorder(Sse::Pshufd, register, indices)
    }

    fn reorder(&mut self, sse: Sse, register: Value, indices: [u32; 4]) -> Value {
        if order(indices) == order([0, 1, 2, 3]) { register } else { self.unary_imm(sse, register, order(indices)) }
    }

    /// One lane, in all lanes.
    pub fn splat(&mut self, width: u32, register: Value, index: u32) -> Value {
        let broadcasts = [Sse::Pbroadcastb, Sse::Pbroadcastw, Sse::Pbroadcastd, Sse::Pbroadcastq];
        let is_spread = self.bits_of(register).is_some() || self.memo.splats.get(&register) == Some(&width);
        let splat = match self.supported(&broadcasts, width) {
            Some(sse) if index == 0 && !is_spread => self.unary(sse, register),
            _ => self.shuffle(width, &[Some((register, index)); 16][..(128 / width) as usize]),
        };
        self.memo.splats.insert(splat, width);
        splat
    }

    /// A register whose first lanes are these.
    pub fn shuffle(&mut self, width: u32, picks: &[Pick]) -> Value {
        let mut picks = Picks::from_slice(picks);
        picks.resize((128 / width) as usize, None);
        self.gather_constants(width, &mut picks);
        if let Some(register) = source(&picks)
            && (self.memo.splats.get(&register) == Some(&width) || wanted(&picks).all(|(to, _, from)| to == from))
        {
            return register;
        }
        if !self.has(Features::SSE2) {
            return self.shuffle_floats(&picks);
        }
        if let Some(wider) = paired(&picks).filter(|_| width < 64) {
            return self.shuffle(2 * width, &wider);
        }
        if let Some(direct) = self.blend_in_place(width, &picks).or_else(|| self.align_bytes(width, &picks)) {
            return direct;
        }
        match width {
            64 => self.shuffle_quadwords(picks[0], picks[1]),
            32 => self.shuffle_doublewords(&picks),
            _ if self.supports(Sse::Pshufb) => (self.unpack_directly(width, &picks))
                .or_else(|| self.slide_and_blend(width, &picks, 1))
                .unwrap_or_else(|| self.shuffle_bytes(width, &picks)),
            _ => (self.slide_and_blend(width, &picks, 1))
                .or_else(|| self.shuffle_halfwords(width, &picks, false))
                .or_else(|| takes_every_other(&picks).then(|| self.extend_and_pack(width, &picks)))
                .or_else(|| self.interleave(width, &picks))
                .or_else(|| self.shuffle_halfwords(width, &picks, true))
                .or_else(|| self.slide_and_blend(width, &picks, if width == 8 { 4 } else { 2 }))
                .or_else(|| self.blend_first(width, &picks))
                .unwrap_or_else(|| self.extend_and_pack(width, &picks)),
        }
    }

    /// Takes all constant lanes from one constant, which has them in place.
    fn gather_constants(&mut self, width: u32, picks: &mut [Pick]) {
        let bits = |pick: &Pick| pick.and_then(|(from, index)| Some(lane_bits(self.bits_of(from)?, width, index)));
        let lanes: SmallVec<[_; 16]> = picks.iter().map(bits).collect();
        let nothing_wanted = picks.iter().all(Option::is_none);
        if nothing_wanted || lanes.iter().any(Option::is_some) {
            let filler = lanes.iter().flatten().next().copied().unwrap_or(0);
            let constant = self.constant_lanes(width, |index| lanes[index as usize].unwrap_or(filler));
            for index in (0..picks.len()).filter(|&index| nothing_wanted || lanes[index].is_some()) {
                picks[index] = Some((constant, index as u32));
            }
        }
    }

    fn shuffle_quadwords(&mut self, low: Pick, high: Pick) -> Value {
        let ((a, i), (b, j)) = low.or(high).zip(high.or(low)).expect("some lane is wanted");
        if a == b {
            self.permute(a, [2 * i, 2 * i + 1, 2 * j, 2 * j + 1])
        } else if i == j || self.is_zero(b) {
            self.unpack(64, i == 1, a, b)
        } else {
            self.binary_imm(Sse::Shufpd, a, b, (i | j << 1) as u8)
        }
    }

    fn shuffle_doublewords(&mut self, picks: &[Pick]) -> Value {
        if let Some(register) = source(picks) {
            return self.permute(register, [0, 1, 2, 3].map(|at| picks[at as usize].map_or(at, |(_, index)| index)));
        }
        if let (Some((first, 0)), Some(rest)) = (picks[0], source(&picks[1..]))
            && wanted(picks).all(|(to, _, from)| to == from)
        {
            let is_cleared = self.is_zero(rest) && self.e.f.op(first) == Op::Sse(Sse::MovdIn, 0);
            return if is_cleared { first } else { self.binary(Sse::Movss, rest, first) };
        }
        if let Some(slid) = self.slide_and_blend(32, picks, 1) {
            return slid;
        }
        if let Some(unpacked) = self.unpack_directly(32, picks) {
            return unpacked;
        }
        if let Some((a, b)) = alternating_sources(picks)
            && source(&picks[..2]).or(source(&picks[2..])).is_none()
        {
            let indices = [0, 2, 1, 3].map(|at| picks[at].map_or(0, |(_, index)| index));
            let sides = self.binary_imm(Sse::Shufps, a, b, order(indices));
            return self.permute(sides, [0, 2, 1, 3]);
        }
        let ((a, [i, j]), (b, [k, l])) = (self.bring_together(&picks[..2], 0), self.bring_together(&picks[2..], 2));
        let (a, b) = a.or(b).zip(b.or(a)).expect("some lane is wanted");
        match [i, j, k, l] {
            indices if a == b => self.permute(a, indices),
            [0, 1, 0, 1] => self.unpack(64, false, a, b),
            indices => self.binary_imm(Sse::Shufps, a, b, order(indices)),
        }
    }

    /// One register that has both lanes, and where it has them.
    pub(super) fn bring_together(&mut self, pair: &[Pick], place: u32) -> (Option<Value>, [u32; 2]) {
        match pair[0].or(pair[1]).zip(pair[1].or(pair[0])) {
            None => (None, [place, place + 1]),
            Some(((a, i), (b, j))) if a == b => (Some(a), [i, j]),
            Some(((a, i), (b, j))) if i == j => (Some(self.unpack(32, i >= 2, a, b)), [i % 2 * 2, i % 2 * 2 + 1]),
            Some(((a, i), (b, j))) => (Some(self.binary_imm(Sse::Shufps, a, b, order([i, i, j, j]))), [0, 2]),
        }
    }

    /// Moves all bytes up or down, and fills in with zeros.
    pub fn slide(&mut self, register: Value, bytes_up: i32) -> Value {
        match bytes_up {
            0 => register,
            1.. => self.unary_imm(Sse::Pslldq, register, bytes_up as u8),
            _ => self.unary_imm(Sse::Psrldq, register, -bytes_up as u8),
        }
    }

    /// Works if the lanes that are not zero form few groups, each of one register and moving as one.
    fn slide_and_blend(&mut self, width: u32, picks: &[Pick], most: usize) -> Option<Value> {
        let group_of = |(to, register, from): (u32, Value, u32)| (register, to as i32 - from as i32);
        let mut groups = SmallVec::<[_; 16]>::new();
        for group in wanted(picks).map(group_of) {
            if !self.is_zero(group.0) && !groups.contains(&group) {
                groups.push(group);
            }
        }
        if groups.len() > most {
            return None;
        }
        let mut result = self.zero();
        for group @ (register, distance) in groups {
            let mut slid = self.slide(register, distance * width as i32 / 8);
            let filled = distance..distance + picks.len() as i32;
            let others = wanted(picks).filter(|&lane| group_of(lane) != group).fold(0, |set, (to, ..)| set | 1 << to);
            if (0..16).any(|to| others >> to & 1 == 1 && filled.contains(&to)) {
                let mask = self.constant_lanes(width, |to| if others >> to & 1 == 1 { 0 } else { u64::MAX });
                slid = self.and(slid, mask);
            }
            result = self.or(result, slid);
        }
        Some(result)
    }

    /// Works if no two registers supply the same lane: they are blended, which leaves one to shuffle.
    fn blend_first(&mut self, width: u32, picks: &[Pick]) -> Option<Value> {
        let mut in_place: Picks = smallvec![None; picks.len()];
        for (_, register, from) in wanted(picks) {
            if *in_place[from as usize].get_or_insert((register, from)) != (register, from) {
                return None;
            }
        }
        let blend = source(picks).is_none().then(|| self.slide_and_blend(width, &in_place, 4))??;
        let picks: Picks = picks.iter().map(|pick| pick.map(|(_, from)| (blend, from))).collect();
        Some(self.shuffle(width, &picks))
    }

    /// `pshuflw` and `pshufhw`. If `across`, a `pshufd` first brings each half the two pairs it needs.
    fn shuffle_halfwords(&mut self, width: u32, picks: &[Pick], across: bool) -> Option<Value> {
        let register = source(picks).filter(|_| width == 16)?;
        let (mut pairs, mut indices) = ([0, 1, 2, 3], [[0, 1, 2, 3]; 2]);
        for (half, lanes) in picks.chunks(4).enumerate() {
            let needed = wanted(lanes).map(|(.., from)| from / 2);
            let own = &mut pairs[2 * half..][..2];
            if across && !needed.clone().all(|pair| own.contains(&pair)) {
                own.copy_from_slice(&[needed.clone().min()?, needed.max()?]);
            }
            for (to, _, from) in wanted(lanes) {
                indices[half][to as usize] = 2 * own.iter().position(|&pair| pair == from / 2)? as u32 + from % 2;
            }
        }
        let register = self.permute(register, pairs);
        let register = self.reorder(Sse::Pshuflw, register, indices[0]);
        Some(self.reorder(Sse::Pshufhw, register, indices[1]))
    }

    /// Works if the lanes are the low or the high halves of two registers, in turns.
    fn unpack_directly(&mut self, width: u32, picks: &[Pick]) -> Option<Value> {
        let (a, b) = alternating_sources(picks)?;
        let lanes = wanted(picks).filter(|&(_, register, _)| self.repeated_bits(width, register).is_none());
        let first = sole(lanes.map(|(to, _, from)| from.wrapping_sub(to / 2)))?;
        (first == 0 || first == picks.len() as u32 / 2).then(|| self.unpack(width, first != 0, a, b))
    }

    /// Works if even lanes come from one register, and odd ones from a fixed distance on in another.
    fn interleave(&mut self, width: u32, picks: &[Pick]) -> Option<Value> {
        let (a, b) = alternating_sources(picks)?;
        let is_uniform = |register| self.repeated_bits(width, register).is_some();
        let index = |pick: Pick| pick.filter(|&(register, _)| !is_uniform(register)).map(|(_, index)| index as i32);
        let mut distances = picks.chunks(2).filter_map(|pair| Some(index(pair[0])? - index(pair[1])?)).peekable();
        let distance = if distances.peek().is_some() { sole(distances)? } else { 0 };
        let place = |pair: &[Pick]| match (index(pair[0]).or(index(pair[1]).map(|odd| odd + distance)), pair) {
            (None, [None, None]) => Some(None),
            (place, _) => place.filter(|place| (0..picks.len() as i32).contains(place)).map(|place| Some(place as u32)),
        };
        let places: SmallVec<[Option<u32>; 8]> = picks.chunks(2).map(place).collect::<Option<_>>()?;
        let (b, half) = (self.slide(b, distance * width as i32 / 8), picks.len() as u32 / 2);
        let mut pick = |place: u32| (self.unpack(width, place >= half, a, b), place % half);
        let wider: Picks = places.into_iter().map(|place| place.map(&mut pick)).collect();
        Some(self.shuffle(2 * width, &wider))
    }

    /// Shuffles each half of the result in lanes of twice the width, and packs the two.
    fn extend_and_pack(&mut self, width: u32, picks: &[Pick]) -> Value {
        let strided = sole(wanted(picks).map(|(.., from)| from % 2)).is_some();
        let zero = self.zero();
        let mut extend = |(register, index): (Value, u32)| match (width, index % 2) {
            (8, _) if !strided => (self.unpack(8, index >= 8, register, zero), index % 8),
            (8, 0) => (self.and_repeated(16, register, 0xff), index / 2),
            (8, _) => (self.shift_right(16, register, 8), index / 2),
            (_, odd) => {
                let on_top = self.shift_left(32, register, 16 - 16 * odd);
                (self.shift_right_signed(32, on_top, 16), index / 2)
            }
        };
        let wider: Picks = picks.iter().map(|pick| pick.map(&mut extend)).collect();
        let (low, high) = wider.split_at(wider.len() / 2);
        let low = self.shuffle(2 * width, low);
        let high = if high.iter().any(Option::is_some) { self.shuffle(2 * width, high) } else { low };
        self.binary(if width == 8 { Sse::Packuswb } else { Sse::Packssdw }, low, high)
    }
}
