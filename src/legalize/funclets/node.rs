//! The registration node, by which the system finds a function's frame and state, and what lies after it.
//!
//! ```text
//! C++      esp |                      next | handler |         state | ebp | escaped slots | catch objects
//! __try    esp | exception pointers | next | handler | table | state | ebp | escaped slots
//!                                     ^ fs:0                         ^ the local address
//! ```
//!
//! The system enters every handler with the local address in ebp, and knows catch objects by their offsets from it.
//! Since all of this is one slot, nothing here depends on how the frame is laid out.

use rustc_hash::FxHashMap;

use super::survey::FuncletSurvey;
use crate::ir::{
    Access, Align, Editor, Fault, FuncletOp, FuncletPad, Function, Op, Personality, Result, StackSlot, Type, Value,
};

pub const WORD: Access = Access { volatile: true, ..Access::plain(Align::of(4)) };

pub struct Node {
    slot: Value,
    /// The offsets of these fields.
    pub next: u32,
    pub end: u32,
    /// For each pad, the offset of its catch object from the end, or zero.
    pub objects: Vec<i32>,
    /// The values that name catch objects, each with its offset in the slot.
    moved: Vec<(Value, u32)>,
}

impl Node {
    pub const SAVED_ESP: u32 = 0;

    pub fn new(f: &mut Function, survey: &FuncletSurvey) -> Result<Self> {
        let (next, end) = match survey.personality {
            _ if survey.pads.is_empty() => (0, 0),
            Personality::Cxx => (4, 16),
            Personality::Seh => (8, 24),
        };
        let escapes = f.insts.values().filter(|inst| inst.op == Op::Funclet(FuncletOp::Escape));
        let escapes = escapes.map(|inst| inst.args.len() as u32).max().unwrap_or(0);
        let (mut size, mut align) = (end + FuncletOp::FIRST_ESCAPE + 4 * escapes, Align::of(4));

        let (mut offsets, mut objects) = (FxHashMap::default(), vec![0; survey.pads.len()]);
        for (pad, offset) in survey.pads.iter().zip(&mut objects).filter(|(pad, _)| pad.kind == FuncletPad::Catch) {
            let &[_, _, _, object] = f.args(pad.token) else { continue };
            match f.op(object) {
                Op::Slot(slot) => {
                    let start = *offsets.entry(slot).or_insert_with(|| {
                        let start = size.next_multiple_of(f.slots[slot].align.bytes());
                        (size, align) = (start + f.slots[slot].size, align.max(f.slots[slot].align));
                        start
                    });
                    *offset = (start - end) as i32;
                }
                _ if f.bits_of(object) == Some(0) => {}
                _ => return Err(Fault::at(f[pad.token].pos, "a catch object must be an alloca of the entry block")),
            }
        }
        let moved = f.insts.iter().filter_map(|(value, inst)| match inst.op {
            Op::Slot(slot) => Some((value, *offsets.get(&slot)?)),
            _ => None,
        });
        let moved = moved.collect();
        let slot = f.slots.push(StackSlot::new(size, align));
        Ok(Self { slot: f.add(Op::Slot(slot), Type::PTR, &[], 0), next, end, objects, moved })
    }

    pub fn state(&self) -> u32 {
        self.end - 4
    }

    pub fn address(&self, e: &mut Editor, offset: u32) -> Value {
        e.offset(self.slot, offset)
    }

    pub fn load(&self, e: &mut Editor, offset: u32) -> Value {
        e.load(Type::PTR, self.slot, offset, WORD)
    }

    pub fn store(&self, e: &mut Editor, offset: u32, value: Value) {
        e.store(value, self.slot, offset, WORD);
    }

    /// Makes the catch objects part of the slot. All instructions must follow.
    pub fn adopt_objects(&self, e: &mut Editor) {
        for &(object, offset) in &self.moved {
            let address = self.address(e, offset);
            e.replace(object, address);
        }
    }
}
