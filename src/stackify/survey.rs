//! What is known of each x87 value before the walk: how it must be held, and where it is live.

use bumpalo::collections::Vec as BumpVec;

use super::{is_barrier, x87_inst};
use crate::ir::{Context, Table, Type};
use crate::x86::x87::{Rounding, X87Op, X87Reg};
use crate::x86::{BlockId, MachFunction};

/// One bit for each value that may be carried on the stack between blocks.
pub type Carried = u128;

/// Liveness settles in a few rounds, unless loops are nested very deeply. Then nothing is carried.
const LIVENESS_ROUNDS: usize = 16;

/// `fld` and `fst` make a signalling float or double quiet, while `fild` and `fistp` move any bits unchanged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum X87Format {
    /// It goes to its home only when the stack is needed for something else.
    Stack,
    /// It is saved when it is written, since other blocks find it in its home.
    Shared,
    /// It may be signalling and is only stored, so the stack holds its bits as an integer.
    Bits,
    /// It may be signalling and its bits are wanted, so its home alone is to be trusted.
    Home,
}

#[derive(Clone, Copy)]
pub struct Facts {
    pub holding: X87Format,
    /// It is named in several blocks, or is an argument.
    pub crosses: bool,
    /// Copies write it, as they do a block's parameter.
    pub is_variable: bool,
    /// Every use rounds it, by storing it in its own type.
    pub is_only_stored: bool,
    /// Every use does that, or allows excess precision.
    pub may_be_inexact: bool,
    pub bit: Carried,
    block: Option<BlockId>,
    weight: f32,
}

/// What a block asks of the x87. The counts are weighted by its frequency.
#[derive(Clone, Copy, Default)]
pub struct Demand {
    pub read: Carried,
    written: Carried,
    pub live_in: Carried,
    live_out: Carried,
    pub barriers: f32,
    pub exact_floats: f32,
    pub exact_doubles: f32,
    pub inexact_doubles: f32,
    pub extendeds: f32,
}

pub struct X87Survey<'a> {
    pub values: Table<'a, X87Reg, Facts>,
    pub blocks: Table<'a, BlockId, Demand>,
    /// Whether results may be checked in line and mended out of line, which is quicker but longer.
    pub may_check: bool,
}

impl<'a> X87Survey<'a> {
    pub fn new(m: &MachFunction, cx: &Context<'a>) -> Self {
        let facts = |value| Facts {
            holding: X87Format::Stack,
            crosses: m.x87.values[value].argument.is_some(),
            is_variable: false,
            is_only_stored: true,
            may_be_inexact: true,
            bit: 0,
            block: None,
            weight: 0.0,
        };
        let mut survey = Self {
            values: Table::from_fn(cx.arena, m.x87.values.len(), facts),
            blocks: Table::new(cx.arena, m.blocks.len(), Demand::default()),
            may_check: cx.config.optimize && !m.optimize_size && !m.x87.is_strict,
        };
        survey.count(m);
        survey.protect_signalling_nans(m, cx);
        if cx.config.optimize && !m.returns_twice {
            survey.choose_carried(m, cx);
        }
        for value in m.x87.values.keys() {
            let facts = &mut survey.values[value];
            if facts.crosses && facts.bit == 0 && facts.holding != X87Format::Home {
                facts.holding = if facts.holding == X87Format::Bits { X87Format::Home } else { X87Format::Shared };
            }
        }
        survey
    }

    pub fn is_carried_out(&self, value: X87Reg, block: BlockId) -> bool {
        self.blocks[block].live_out & self.values[value].bit != 0
    }

    fn count(&mut self, m: &MachFunction) {
        for &block in &m.order {
            let (demand, frequency) = (&mut self.blocks[block], m.blocks[block].frequency);
            for &id in m.body(block) {
                let Some(inst) = x87_inst(m, id) else {
                    demand.barriers += if is_barrier(&m.insts[id]) { frequency } else { 0.0 };
                    continue;
                };
                for value in inst.to.into_iter().chain(inst.reads()) {
                    let facts = &mut self.values[value];
                    facts.crosses |= *facts.block.get_or_insert(block) != block;
                    facts.weight += frequency;
                }
                for value in inst.reads() {
                    let is_stored = inst.op == X87Op::Store && inst.memory == m.x87.values[value].ty;
                    self.values[value].is_only_stored &= is_stored;
                    self.values[value].may_be_inexact &= is_stored || inst.rounding() == Some(Rounding::Excess);
                }
                let Some(to) = inst.to else { continue };
                self.values[to].is_variable |= inst.op == X87Op::Copy;
                match (m.x87.values[to].ty, inst.rounding()) {
                    (_, None) | (Type::F32, Some(Rounding::Excess)) => {}
                    (Type::F32, _) => demand.exact_floats += frequency,
                    (Type::F64, Some(Rounding::Excess)) => demand.inexact_doubles += frequency,
                    (Type::F64, _) => demand.exact_doubles += frequency,
                    _ => demand.extendeds += frequency,
                }
            }
        }
    }

    /// Finds the values that lie on a way from a load to a store, with only copies and changes of sign between.
    fn protect_signalling_nans(&mut self, m: &MachFunction, cx: &Context) {
        let (mut loaded, mut stored) = (BumpVec::new_in(cx.arena), BumpVec::new_in(cx.arena));
        let mut copies = BumpVec::new_in(cx.arena);
        loaded.extend(m.x87.values.iter().filter(|(_, it)| it.argument.is_some()).map(|(value, _)| value));
        for inst in m.x87.insts.values() {
            match (inst.op, inst.to, inst.from[0]) {
                (X87Op::Load { .. }, Some(to), _) => loaded.push(to),
                (X87Op::Store, _, Some(from)) if inst.memory == m.x87.values[from].ty => stored.push(from),
                (X87Op::Copy | X87Op::CopyIf(_) | X87Op::Negate | X87Op::Abs, Some(to), Some(from)) => {
                    copies.push((from, to));
                }
                _ => {}
            }
        }
        if loaded.is_empty() {
            return;
        }
        let may_signal = reach(m, cx, loaded, &mut copies);
        let mut is_copy = Table::new(cx.arena, m.x87.values.len(), false);
        for copy in &mut copies {
            is_copy[copy.1] = true;
            *copy = (copy.1, copy.0);
        }
        let is_stored = reach(m, cx, stored, &mut copies);
        for (value, it) in m.x87.values.iter() {
            // Where exceptions are watched, the `fld` of a signalling NaN must wait for the arithmetic.
            if it.ty != Type::F80 && may_signal[value] && (is_stored[value] || m.x87.is_strict) {
                let facts = &mut self.values[value];
                facts.holding = if facts.is_only_stored && !is_copy[value] { X87Format::Bits } else { X87Format::Home };
            }
        }
    }

    fn choose_carried(&mut self, m: &MachFunction, cx: &Context) {
        let is_eligible = |facts: Facts| facts.crosses && facts.holding != X87Format::Home;
        let eligible = m.x87.values.keys().filter(|&value| is_eligible(self.values[value]));
        let mut chosen = BumpVec::from_iter_in(eligible, cx.arena);
        chosen.sort_unstable_by_key(|&value| (std::cmp::Reverse(self.values[value].weight.to_bits()), value));
        chosen.truncate(Carried::BITS as usize);
        chosen.iter().enumerate().for_each(|(index, &value)| self.values[value].bit = 1 << index);
        if !chosen.is_empty() && !self.find_liveness(m) {
            chosen.iter().for_each(|&value| self.values[value].bit = 0);
        }
    }

    /// Tells whether it settled.
    fn find_liveness(&mut self, m: &MachFunction) -> bool {
        for &block in &m.order {
            let demand = &mut self.blocks[block];
            for inst in m.body(block).iter().filter_map(|&id| x87_inst(m, id)) {
                let read = inst.reads().fold(0, |set, value| set | self.values[value].bit);
                demand.read |= read;
                demand.live_in |= read & !demand.written;
                demand.written |= inst.to.map_or(0, |to| self.values[to].bit);
            }
        }
        (0..LIVENESS_ROUNDS).any(|_| {
            let mut is_settled = true;
            for &block in m.order.iter().rev() {
                let live = m.successors(block).iter().fold(0, |set, &next| set | self.blocks[next].live_in);
                let demand = &mut self.blocks[block];
                is_settled &= demand.live_out == live;
                demand.live_out = live;
                demand.live_in |= live & !demand.written;
            }
            is_settled
        })
    }
}

/// The values that can be reached from `starts` along `edges`.
fn reach<'a>(
    m: &MachFunction,
    cx: &Context<'a>,
    mut starts: BumpVec<X87Reg>,
    edges: &mut [(X87Reg, X87Reg)],
) -> Table<'a, X87Reg, bool> {
    edges.sort_unstable();
    let mut reached = Table::new(cx.arena, m.x87.values.len(), false);
    while let Some(value) = starts.pop() {
        if !std::mem::replace(&mut reached[value], true) {
            let onward = &edges[edges.partition_point(|edge| edge.0 < value)..];
            starts.extend(onward.iter().take_while(|edge| edge.0 == value).map(|edge| edge.1));
        }
    }
    reached
}
