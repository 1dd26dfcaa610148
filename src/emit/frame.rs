//! Where everything lies on the stack.
//!
//! ```text
//! stack arguments      <- the frame address, where esp was before the call
//! return address
//! room for tail calls
//! saved ebp            <- ebp, if there is a frame pointer
//! saved registers
//! guard, then locals   <- esp rests below these, and pushed arguments go further down
//! ```

use bumpalo::collections::Vec as BumpVec;

use crate::ir::limits::FRAME_BYTES;
use crate::ir::{Context, Fault, Result, Table};
use crate::x86::{FrameObject, FrameSlot, Location, MachFunction, PReg, RegSet, Register};

pub struct Frame<'a> {
    /// From the frame address.
    offsets: Table<'a, FrameSlot, i32>,
    /// The registers that the code names or clobbers.
    pub used: RegSet,
    pub saved: RegSet,
    /// From the frame address down to the last saved register.
    pub header: u32,
    /// From the frame address down to where esp rests.
    pub size: u32,
    /// From the frame address down to where ebp points.
    pub link: u32,
    /// Slots at this offset and above are reached from ebp, and the others from esp.
    first_from_ebp: i32,
}

impl<'a> Frame<'a> {
    pub fn new(m: &MachFunction, cx: &Context<'a>) -> Result<Self> {
        let (used, references) = survey(m, cx);
        let exception = if m.rules.unwinds { RegSet::of(&[PReg::EAX, PReg::EDX]) } else { RegSet(0) };
        let saved = used.intersection(RegSet::CALLEE_SAVED).union(exception);
        let frame_pointer = m.rules.frame_pointer;
        let header = 4 * (1 + u32::from(frame_pointer) + saved.len() as u32) + m.rules.tail_room;

        let mut offsets = Table::new(cx.arena, m.frame.len(), 0);
        let mut locals = BumpVec::with_capacity_in(m.frame.len(), cx.arena);
        let mut size = u64::from(header);
        let mut is_guarded = false;
        for (slot, &object) in m.frame.iter().filter(|&(slot, _)| references[slot] > 0) {
            match object {
                FrameObject::Incoming(offset) => offsets[slot] = offset,
                FrameObject::Local { size, align } => {
                    locals.push(((u64::from(size) << 8) / u64::from(references[slot]), slot, size, align));
                }
                FrameObject::Guard => {
                    (size, is_guarded) = (size + 4, true);
                    offsets[slot] = -(size as i32);
                }
            }
        }
        // What is small and often named goes near the base register, where one byte of displacement
        // reaches. With a guard, lowering has chosen the order.
        if is_guarded {
            locals.iter_mut().for_each(|local| local.0 = 0);
        }
        locals.sort_unstable_by_key(|&(rank, slot, ..)| rank.min(u32::MAX.into()) << 32 | u64::from(slot.as_u32()));
        if !is_guarded && (!frame_pointer || m.rules.aligned_locals) {
            locals.reverse();
        }
        for &(_, slot, bytes, align) in &locals {
            size = (size + u64::from(bytes.max(1))).next_multiple_of(align.bytes().into());
            offsets[slot] = (size as i32).wrapping_neg();
        }
        let is_aligned = m.rules.makes_calls || m.rules.dynamic || m.rules.aligned_locals;
        size = size.next_multiple_of(if is_aligned { m.rules.local_align().bytes().into() } else { 4 });
        if size > FRAME_BYTES.into() {
            return Err(Fault::at(m.pos, format!("this function's frame of {size} bytes does not fit a 32-bit stack")));
        }
        let first_from_ebp = match (frame_pointer, m.rules.aligned_locals) {
            (false, _) => i32::MAX,
            (true, true) => -(header as i32),
            (true, false) => i32::MIN,
        };
        Ok(Self { offsets, used, saved, header, size: size as u32, link: 8 + m.rules.tail_room, first_from_ebp })
    }

    /// From the frame address. A local that the code never names has no room.
    pub fn offset(&self, m: &MachFunction, slot: FrameSlot) -> Option<i32> {
        match m.frame[slot] {
            FrameObject::Incoming(offset) => Some(offset),
            _ => Some(self.offsets[slot]).filter(|&offset| offset != 0),
        }
    }

    /// A slot's base register and displacement, while esp is `depth` bytes below its rest.
    #[inline]
    pub fn address(&self, slot: FrameSlot, depth: u32) -> (Register, i32) {
        let offset = self.offsets[slot];
        let (base, distance) =
            if offset >= self.first_from_ebp { (Register::EBP, self.link) } else { (Register::ESP, self.size + depth) };
        (base, offset.wrapping_add(distance as i32))
    }
}

/// The registers that the code names or clobbers, and how often it names each slot.
fn survey<'a>(m: &MachFunction, cx: &Context<'a>) -> (RegSet, Table<'a, FrameSlot, u32>) {
    let mut used = RegSet::default();
    // A spare slot is counted where there is none, since no branch predictor can tell where that is.
    let mut references = Table::new(cx.arena, m.frame.len() + 1, 0);
    let mut count = |slot: Option<FrameSlot>| references[slot.unwrap_or(m.frame.next_key())] += 1;
    for inst in m.insts.values() {
        used = used.union(inst.clobbers);
        count(inst.frame);
    }
    for operand in m.operands.all() {
        match operand.location {
            Location::Reg(register) => used = used.with(register),
            Location::Frame(slot) => count(Some(slot)),
            Location::Unassigned => {}
        }
    }
    (used.intersection(m.allocatable()), references)
}
