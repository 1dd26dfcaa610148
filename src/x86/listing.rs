//! A finished function: real instructions on real registers, before they become bytes or text.

use cranelift_entity::entity_impl;

use super::debug::EmissionTrace;
use super::evex::Decorations;
pub use super::word::{Reloc, Target, Word};
use super::{Cc, Code, Register};
use crate::ir::debug::Point;
use crate::ir::{GlobalId, LandingPad, PadId, Pos, Segment};

/// A place in one function's code.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(u32);
entity_impl!(Label, "L");

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum Arg {
    #[default]
    None,
    Reg(Register),
    /// The instruction's [`ListedInst::mem`].
    Mem,
    /// The instruction's [`ListedInst::imm`]: an immediate, or where a direct call or jump goes.
    Imm,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum Prefix {
    #[default]
    None,
    Lock,
    /// On a string instruction, which has no [`Arg`]s.
    Rep,
    NoTrack,
}

/// `base + (index << shift) + displacement`; either register may be [`Register::None`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct Mem {
    pub base: Register,
    pub index: Register,
    pub shift: u8,
    pub segment: Option<Segment>,
    pub displacement: Word,
}

/// `args` are those that iced-x86 lists for `code`, in Intel order.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct ListedInst {
    pub code: Code,
    pub prefix: Prefix,
    pub decorations: Decorations,
    pub args: [Arg; 4],
    pub mem: Mem,
    pub imm: Word,
}

/// A change to the unwinding rules, from here on.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Cfi {
    /// The frame address is this register plus this offset.
    Cfa(Register, i32),
    /// The same register as before, with another offset.
    CfaOffset(i32),
    /// The caller's register is saved at this offset from the frame address.
    Saved(Register, i32),
    /// The register holds the caller's value again.
    Restored(Register),
    /// The bytes of pushed arguments that the unwinder drops before it enters a landing pad.
    ArgsSize(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Item {
    Inst(ListedInst),
    /// Short where that reaches.
    Jump(Option<Cc>, Label),
    Bind(Label),
    /// Pads with no-ops to a multiple of 16 bytes.
    AlignLoop,
    /// `call 1f; 1: pop reg; add $_GLOBAL_OFFSET_TABLE_ + (. - 1b), reg`. It comes with the
    /// current [`Cfi::CfaOffset`] if the frame address follows esp, which moves for one instruction.
    LoadGot(Register, Option<i32>),
    Cfi(Cfi),
    /// What follows comes from this point of the source.
    Line(Point),
    /// The frame is set up: a breakpoint on the function belongs here.
    PrologueEnd,
    /// An index into [`Listing::asms`].
    Asm(u32),
}

/// A float or vector in read-only memory, aligned to its size of 4, 8, 16 or 32 bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Constant {
    /// The low half first.
    pub bits: [u128; 2],
    pub size: u8,
}

impl Constant {
    /// One of at most 16 bytes.
    pub fn new(bits: u128, size: u8) -> Self {
        Self { bits: [bits, 0], size }
    }
}

/// Inline assembly, with its operands filled in.
#[derive(Clone, Debug)]
pub struct AsmText {
    pub pos: Pos,
    pub intel_dialect: bool,
    pub pieces: Vec<AsmPiece>,
}

#[derive(Clone, Debug)]
pub enum AsmPiece {
    Text(Vec<u8>),
    Word(Word),
    /// A number that no other statement in the module has, from its index in the function.
    Unique(u32),
}

/// An exception that passes through `start..end` lands at `landing`.
#[derive(Clone, Copy, Debug)]
pub struct UnwindRange {
    pub start: Label,
    pub end: Label,
    pub landing: Label,
    pub pad: PadId,
}

#[derive(Clone, Default, Debug)]
pub struct Listing {
    pub items: Vec<Item>,
    /// Labels are numbered below this. Each that is used is bound once.
    pub label_count: u32,
    /// From the return address down to where esp rests.
    pub frame_bytes: u32,
    pub constants: Vec<Constant>,
    /// Jump tables. An entry is its label's address; in position-independent code, from the GOT.
    pub tables: Vec<Vec<Label>>,
    /// Where each `blockaddress` of this function points.
    pub block_addresses: Vec<(GlobalId, Label)>,
    pub asms: Vec<AsmText>,
    pub personality: Option<GlobalId>,
    pub funclet_table: Option<Box<crate::ir::FuncletTable>>,
    /// In code order. Exceptions pass through every other call.
    pub call_sites: Vec<UnwindRange>,
    /// Indexed by [`PadId`].
    pub pads: Vec<LandingPad>,
    /// Every type info that a pad or `llvm.eh.typeid.for` names; the selector is the index plus one.
    pub type_infos: Vec<Option<GlobalId>>,
    /// Whether it has debug information.
    pub has_lines: bool,
    pub trace: EmissionTrace,
}
