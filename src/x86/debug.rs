//! What lowering and emission note down for a function that has source variables. No pass reads it.

use cranelift_entity::SecondaryMap;

use super::listing::{Item, Listing};
use super::{BlockId, FrameSlot, InstId, VReg};
use crate::ir::{Slot, Value};

#[derive(Clone, Copy, Default, Debug)]
pub enum ValueHome {
    #[default]
    None,
    Virtual(VReg),
    /// It arrives in this slot, and may be loaded from there.
    Argument(FrameSlot, Option<VReg>),
    /// It is the address of this slot.
    Address(FrameSlot),
}

/// The function as lowering left it.
#[derive(Clone, Default, Debug)]
pub struct Lowered {
    pub has_variables: bool,
    /// Whether variables are in more than stack slots. If not, only `slots` is filled in.
    pub follows_values: bool,
    pub slots: SecondaryMap<Slot, Option<FrameSlot>>,
    pub homes: SecondaryMap<Value, ValueHome>,
    /// The slots of the stack arguments, in order.
    pub arguments: Vec<FrameSlot>,
    /// Each jump's block, with an argument and its parameter.
    pub passed: Vec<(BlockId, VReg, VReg)>,
    pub immediates: Vec<(VReg, i32)>,
    /// Slots from this number on are the allocator's.
    pub frame_slots: usize,
}

impl Lowered {
    pub fn is_argument(&self, slot: FrameSlot) -> bool {
        self.arguments.binary_search(&slot).is_ok()
    }
}

#[derive(Clone, Copy, Debug)]
pub enum SlotAddress {
    /// From the frame address, which the unwinding rules give.
    Frame(i32),
    /// From where esp rests in a realigned frame: `size` below the frame address, rounded down to `align`.
    Aligned { size: u32, align: u32, offset: i32 },
}

#[derive(Clone, Copy, Debug)]
pub struct Emitted {
    /// Its first item in the listing.
    pub item: u32,
    pub block: BlockId,
    pub inst: InstId,
    /// Whether tail merging made this block serve for another.
    pub is_shared: bool,
}

#[derive(Clone, Default, Debug)]
pub struct EmissionTrace {
    /// `None` for a slot that the code never names, and that so has no room.
    pub slots: SecondaryMap<FrameSlot, Option<SlotAddress>>,
    pub emitted: Vec<Emitted>,
    /// From this item on, the code is not in the order of any block.
    pub end: u32,
}

impl Item {
    pub fn is_code(&self) -> bool {
        !matches!(self, Self::Bind(_) | Self::AlignLoop | Self::Cfi(_) | Self::Line(_) | Self::PrologueEnd)
    }
}

impl Listing {
    /// The first item from this one on that is code, or else the end.
    pub fn next_code(&self, item: u32) -> u32 {
        let rest = self.items.get(item as usize..).unwrap_or_default();
        (self.items.len() - rest.len() + rest.iter().take_while(|item| !item.is_code()).count()) as u32
    }
}
