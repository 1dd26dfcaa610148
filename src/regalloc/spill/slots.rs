//! Which values share a frame slot.
//!
//! A parameter shares with its arguments where their lives do not overlap, which makes passing them free.
//! Such groups then take turns in slots, to keep the frame small.
//!
//! Lives are in half steps: one starts just after its defining instruction, and ends with its last reader.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;
use cranelift_entity::{EntityRef, entity_impl};

use super::distance::Distances;
use super::survey::{NEVER, Origin, SpillSurvey};
use crate::ir::{Sets, Table, sort_by_rank};
use crate::x86::{FrameSlot, MachFunction, VReg};

/// A spilled value, by its index among them.
#[derive(Clone, Copy, PartialEq, Eq)]
struct SpilledValue(u32);
entity_impl!(SpilledValue);

/// The start of each stretch in which a group is alive, and its end.
type Life = BTreeMap<u32, u32>;

struct Groups<'a> {
    survey: &'a SpillSurvey<'a>,
    distances: &'a Distances<'a>,
    spilled: &'a [VReg],
    sets: Sets<'a, SpilledValue>,
    /// For each leader, from the first start to the last end.
    spans: Table<'a, SpilledValue, (u32, u32)>,
    /// For each leader. It is empty until it is needed.
    lives: Vec<Life>,
}

/// Gives the slot of each value that is `spilled`.
pub fn assign<'a>(
    m: &mut MachFunction,
    survey: &SpillSurvey,
    distances: &Distances,
    spilled: &[VReg],
    arena: &'a Bump,
) -> &'a [FrameSlot] {
    let spans = Table::from_fn(arena, spilled.len(), |member: SpilledValue| span(survey, spilled[member.index()]));
    let mut groups =
        Groups { survey, distances, spilled, sets: Sets::new(arena, spilled.len()), spans, lives: Vec::new() };
    groups.join_params(m, arena);
    groups.take_turns(m, arena)
}

fn birth(origin: &Origin) -> u32 {
    2 * origin.start + u32::from(!origin.is_param)
}

fn span(survey: &SpillSurvey, value: VReg) -> (u32, u32) {
    let (origin, last) = (&survey.origins[value], survey.mentions_of(value).next().expect("it is defined"));
    (birth(origin), (2 * origin.end).max(2 * last.position + 1))
}

impl Groups<'_> {
    fn join_params(&mut self, m: &MachFunction, arena: &Bump) {
        let mut members = Table::new(arena, m.vreg_count as usize, None);
        self.spilled.iter().enumerate().for_each(|(index, &value)| members[value] = Some(SpilledValue::new(index)));
        let mut copies = BumpVec::new_in(arena);
        for (from, to) in m.jumps() {
            let pairs = m.passed(from, to).filter_map(|(arg, param)| members[arg].zip(members[param]));
            copies.extend(pairs.map(|pair| (m.blocks[from].frequency, pair)));
        }
        sort_by_rank(&mut copies, |(frequency, _)| !frequency.to_bits());
        self.lives.resize(if copies.is_empty() { 0 } else { self.spilled.len() }, Life::new());
        for &(_, (arg, param)) in &copies {
            let (a, b) = (self.sets.leader(arg), self.sets.leader(param));
            if a != b {
                self.try_join(m, [a, b]);
            }
        }
    }

    fn try_join(&mut self, m: &MachFunction, [a, b]: [SpilledValue; 2]) {
        for leader in [a.index(), b.index()] {
            if self.lives[leader].is_empty() {
                self.lives[leader] = self.life(m, self.spilled[leader]);
            }
        }
        let [small, large] = if self.lives[a.index()].len() < self.lives[b.index()].len() { [a, b] } else { [b, a] };
        let overlaps = |(&start, &end): (&u32, &u32)| {
            self.lives[large.index()].range(..end).next_back().is_some_and(|(_, &other)| other > start)
        };
        if !self.lives[small.index()].iter().any(overlaps) {
            let life = std::mem::take(&mut self.lives[small.index()]);
            self.lives[large.index()].extend(life);
            self.spans[large] =
                (self.spans[large].0.min(self.spans[small].0), self.spans[large].1.max(self.spans[small].1));
            self.sets.join(small, large);
        }
    }

    /// Of a value that is passed, or is a parameter.
    fn life(&self, m: &MachFunction, value: VReg) -> Life {
        let (origin, (_, end)) = (&self.survey.origins[value], span(self.survey, value));
        let blocks = &m.order[..m.order.partition_point(|&block| 2 * m.blocks[block].code.start < end)];
        let mut mentions = self.survey.mentions_of(value).peekable();
        let (mut life, mut later) = (Life::new(), Range { start: end, end });
        for &block in blocks.iter().rev() {
            let code = &m.blocks[block].code;
            let last = mentions.next_if(|mention| mention.position >= code.start);
            if block != origin.block && self.distances.on_entry(block, value) == NEVER {
                continue;
            }
            let dies = last.filter(|mention| self.distances.after[mention.last as usize] == NEVER);
            let end = dies.map_or(2 * code.end, |mention| 2 * mention.position + 1);
            if end != later.start {
                life.extend((!later.is_empty()).then_some((later.start, later.end)));
                later.end = end;
            }
            later.start = birth(origin).max(2 * code.start);
            if block == origin.block {
                break;
            }
        }
        life.insert(later.start, later.end);
        life
    }

    fn take_turns<'a>(&mut self, m: &mut MachFunction, arena: &'a Bump) -> &'a [FrameSlot] {
        let members = (0..self.spilled.len()).map(SpilledValue::new);
        let leaders = members.clone().filter(|&member| self.sets.leader(member) == member);
        let mut leaders = BumpVec::from_iter_in(leaders, arena);
        sort_by_rank(&mut leaders, |&leader| self.spans[leader].0);
        let mut slots = Table::new(arena, self.spilled.len(), FrameSlot::new(0));
        let mut taken: [BinaryHeap<(Reverse<u32>, FrameSlot)>; 2] = Default::default();
        for &leader in &leaders {
            let (class, (start, end)) = (self.spilled[leader.index()].class(), self.spans[leader]);
            let taken = &mut taken[class as usize];
            let free = taken.peek().is_some_and(|&(Reverse(until), _)| until <= start).then(|| taken.pop()).flatten();
            slots[leader] = free.map_or_else(|| m.new_spill_slot(class), |(_, slot)| slot);
            taken.push((Reverse(end), slots[leader]));
        }
        arena.alloc_slice_fill_iter(members.map(|member| slots[self.sets.leader(member)]))
    }
}
