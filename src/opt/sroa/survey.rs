//! Finds how each stack slot is accessed.

use bumpalo::Bump;
use smallvec::SmallVec;

use crate::analysis::alias::Transfer;
use crate::ir::{Function, Op, Slot, Table, Type, Value};

/// A slot that is accessed in more ways than this is an array, and stays one.
const FIELDS: usize = 96;
/// The bytes of the widest variable that is made.
const WIDEST: u32 = 64;
/// How often what is known of slots is passed along the copies between them.
const SWEEPS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SlotOffset {
    pub slot: Slot,
    pub offset: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Field {
    pub start: u32,
    pub end: u32,
    /// None for the bytes of a `memcpy` or `memset`, which can be cut anywhere.
    pub ty: Option<Type>,
    pub is_stored: bool,
}

pub struct SlotSurvey<'a> {
    offsets: Table<'a, Value, Option<SlotOffset>>,
    /// For each slot, unless it has a use that cannot be rewritten.
    pub fields: Vec<Option<SmallVec<[Field; 2]>>>,
    /// The slots that an address of a slot is stored in.
    pub holders: Vec<Slot>,
}

impl<'a> SlotSurvey<'a> {
    pub fn new(f: &Function, arena: &'a Bump) -> Self {
        let offsets = Table::new(arena, f.insts.len(), None);
        let mut survey = Self { offsets, fields: vec![Some(SmallVec::new()); f.slots.len()], holders: Vec::new() };
        let mut copies = Vec::new();
        for &value in f.order.iter().flat_map(|&block| f.body(block)) {
            survey.visit(f, value, &mut copies);
        }
        for _ in 0..SWEEPS {
            copies.iter().for_each(|&(to, from, size)| survey.share_fields([to, from], size));
            copies.reverse();
        }
        survey
    }

    #[inline]
    pub fn locate(&self, f: &Function, pointer: Value) -> Option<SlotOffset> {
        match f.op(pointer) {
            Op::Slot(slot) => Some(SlotOffset { slot, offset: 0 }),
            _ => self.offsets.get(pointer).flatten(),
        }
    }

    fn visit(&mut self, f: &Function, value: Value, copies: &mut Vec<(SlotOffset, SlotOffset, u32)>) {
        match (f.op(value), f.args(value)) {
            (Op::Gep { scale, offset }, &[base, ref index @ ..])
                if let Some(index) = index.first().map_or(Some(0), |&it| f.bits_of(it)) =>
            {
                let step = (index as u32).wrapping_mul(scale).wrapping_add_signed(offset);
                self.offsets[value] =
                    self.locate(f, base).map(|at| SlotOffset { offset: at.offset.wrapping_add(step), ..at });
            }
            (Op::Load(access), &[address]) if access.is_plain() => self.access(f, address, f.ty(value), false),
            (Op::Store(access), &[stored, address]) if access.is_plain() => {
                if let Some(held) = self.locate(f, stored) {
                    self.fields[held.slot.as_u32() as usize] = None;
                    self.holders.extend(self.locate(f, address).map(|holder| holder.slot));
                }
                self.access(f, address, f.ty(stored), true);
            }
            _ if let Some(Transfer { to, from, is_fill, size: Some(size) }) = Transfer::of(f, value)
                && let [to, from] = [to, from].map(|pointer| self.locate(f, pointer))
                && (!is_fill || f.bits_of(f.args(value)[1]).is_some())
                && to.map(|at| at.slot) != from.map(|at| at.slot) =>
            {
                [to, from].into_iter().flatten().for_each(|at| self.add(f, at, size, None, false));
                copies.extend(to.zip(from).map(|(to, from)| (to, from, size)));
            }
            _ => f.for_each_use(value, |used| {
                if let Some(at) = self.locate(f, used) {
                    self.fields[at.slot.as_u32() as usize] = None;
                }
            }),
        }
    }

    fn access(&mut self, f: &Function, address: Value, ty: Type, is_stored: bool) {
        match self.locate(f, address) {
            Some(at)
                if ty.is_aggregate() || ty.store_size() > WIDEST || ty.is_vector() && !ty.bits().is_multiple_of(8) =>
            {
                self.fields[at.slot.as_u32() as usize] = None
            }
            Some(at) => self.add(f, at, ty.store_size(), Some(ty), is_stored),
            None => {}
        }
    }

    fn add(&mut self, f: &Function, at: SlotOffset, size: u32, ty: Option<Type>, is_stored: bool) {
        let fields = &mut self.fields[at.slot.as_u32() as usize];
        let end = at.offset.checked_add(size).filter(|&end| end <= f.slots[at.slot].size);
        let is_added = fields
            .as_mut()
            .zip(end)
            .is_some_and(|(fields, end)| add(fields, Field { start: at.offset, end, ty, is_stored }));
        if !is_added {
            *fields = None;
        }
    }

    /// Lets two slots be cut at the same places where one is copied to the other.
    fn share_fields(&mut self, ends: [SlotOffset; 2], size: u32) {
        let Ok([Some(first), Some(second)]) = self.fields.get_disjoint_mut(ends.map(|at| at.slot.as_u32() as usize))
        else {
            return;
        };
        let share = |from: &[Field], source: u32, to: &mut SmallVec<[Field; 2]>, target: u32| {
            for field in
                from.iter().filter(|field| field.ty.is_some() && field.start >= source && field.end <= source + size)
            {
                add(to, Field { start: field.start - source + target, end: field.end - source + target, ..*field });
            }
        };
        share(first, ends[0].offset, second, ends[1].offset);
        share(second, ends[1].offset, first, ends[0].offset);
    }
}

fn add(fields: &mut SmallVec<[Field; 2]>, field: Field) -> bool {
    match fields.iter().position(|other| (other.start, other.end, other.ty) == (field.start, field.end, field.ty)) {
        Some(known) => fields[known].is_stored |= field.is_stored,
        None if fields.len() == FIELDS => return false,
        None => fields.push(field),
    }
    true
}
