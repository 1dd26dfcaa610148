//! A function in x86 instructions, first on virtual registers and then with each one's location.
//!
//! Flags are never values. An instruction that reads them follows the one that sets them with nothing
//! between but other readers and the allocator's moves, which leave them alone.

use std::ops::Range;

use cranelift_entity::{PrimaryMap, entity_impl};

use super::debug::Lowered;
use super::listing::{Constant, ListedInst, Word};
use super::x87::{X87Code, X87InstId};
use super::{Cc, Class, Code, Operand, PReg, RegSet, Test, VReg};
use crate::ir::debug::Point;
use crate::ir::{Align, GlobalId, LandingPad, PadId, Pool, Pos, Span, TemplatePiece};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstId(u32);
entity_impl!(InstId, "inst");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(u32);
entity_impl!(BlockId, "b");

/// It is unaligned, which keeps an operand to sixteen bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
#[repr(Rust, packed)]
pub struct FrameSlot(u32);
entity_impl!(FrameSlot);

/// What emission does with an instruction's template.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Form {
    /// Fills in the operands.
    Plain,
    /// Emits nothing: it defines register arguments, asks for a copy, or ends a block.
    Nop,
    /// `[result]`: emits nothing, since any value will do.
    Undefined,
    /// A plain load of a stack argument that nothing overwrites.
    Argument,
    /// `[to, from]`, put in by allocation: each is a location, with no virtual register. It never changes the flags.
    Move,
    /// `[result]`: clears it with `xor`.
    Zero,
    /// A `setcc`, then `movzx` of the same register.
    SetAndExtend,
    /// `[kept, result, other]`: a conditional move between registers, as a jump over a copy.
    MoveIf(Cc),
    /// One of [`MachFunction::x87`]. Stackification replaces it.
    X87(X87InstId),
    /// Jumps to the next [`Form::Rejoin`]. This and the next two come only from stackification.
    SkipIf(Cc),
    /// What stands before the next [`Form::Rejoin`] runs only if this holds, and is laid out after the function.
    AsideIf(Cc),
    Rejoin,
    /// Moves esp to this many bytes below where it rests between calls.
    StackTo(u32),
    /// The callee pops this many bytes.
    Call(u32),
    /// Moves esp down by a word.
    Push,
    Pop,
    /// Leaves the frame for a return address that has moved this far up, then runs the template: a `ret`,
    /// or a tail call's `jmp`.
    Leave(i32),
    /// A `jmp` through a table or to a block's address.
    IndirectJump,
    /// `[result]`
    LoadGot,
    /// The `lea` of a dynamic TLS access, then the call of this resolver. Linkers rewrite the pair.
    TlsCall(GlobalId),
    /// `[new esp]`: moves esp down to there, touching each page on the way.
    ProbeTo,
    /// Calls this routine unless the zero flag is set.
    FailUnlessEqual(GlobalId),
    /// An index into [`MachFunction::asms`].
    Asm(u32),
    /// `[buffer, result]`: notes where [`Form::LongJump`] comes back to, and tells whether it has.
    SetJump,
    /// `[buffer]`: takes the frame, the stack and the next instruction from it.
    LongJump,
    /// `[stack pointer]`: leaves the frame with all that is saved in it, and returns to the address there.
    UnwindTo,
}

impl Form {
    /// Whether control passes to or from code that expects the x87 as the ABI leaves it.
    #[inline]
    pub fn runs_other_code(self) -> bool {
        use Form::*;
        matches!(self, Call(_) | TlsCall(_) | Asm(_) | Leave(_) | SetJump | LongJump | UnwindTo)
    }
}

/// Where an operand of inline assembly is. Registers are indices into the instruction's operands.
#[derive(Clone, Copy, Debug)]
pub enum AsmSpot {
    Register(usize),
    Reserved(PReg),
    Memory { base: Option<usize>, frame: Option<FrameSlot>, displacement: Word },
    X87(u8),
    Unprintable,
}

#[derive(Clone, Debug)]
pub struct MachAsm {
    pub pos: Pos,
    pub intel_dialect: bool,
    pub pieces: Vec<TemplatePiece>,
    pub spots: Vec<AsmSpot>,
}

#[derive(Clone, Copy, Debug)]
pub struct MachInst {
    pub form: Form,
    /// Complete, but for the registers that [`Operand::role`] places, and the frame address.
    pub template: ListedInst,
    /// The template's memory operand is relative to this slot.
    pub frame: Option<FrameSlot>,
    pub operands: Span<Operand>,
    /// Never includes the register of a fixed definition or late use.
    pub clobbers: RegSet,
    /// Where in the source it comes from.
    pub line: Option<Point>,
}

/// How control leaves a block, once its last instruction has run.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum Exit {
    /// To its one successor, with [`MachBlock::args`]. The last instruction has no operands.
    #[default]
    Jump,
    /// To the first successor if the test holds, and else the second.
    Branch(Test),
    /// The last instruction is a call, which returns to the first successor or unwinds to the second.
    Invoke(PadId),
    /// The last instruction jumps, returns or never ends.
    Done,
}

#[derive(Clone, Default, Debug)]
pub struct MachBlock {
    /// A range of [`MachFunction::code`], never empty.
    pub code: Range<u32>,
    pub params: Span<VReg>,
    pub args: Span<VReg>,
    /// Distinct. Unless the exit is a jump, each has no other predecessor and no parameters.
    pub successors: Span<BlockId>,
    pub exit: Exit,
    /// Estimated runs for each call of the function.
    pub frequency: f32,
    pub loop_depth: u32,
}

impl MachBlock {
    pub const COLD: f32 = 1.0 / 1024.0;

    pub fn is_cold(&self) -> bool {
        self.frequency < Self::COLD
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FrameObject {
    Local {
        size: u32,
        align: Align,
    },
    /// The stack protector's word. Locals then lie under it in the order of their slots.
    Guard,
    /// This far above the first stack argument. The return address is at -4.
    Incoming(i32),
}

#[derive(Clone, Copy, Default, Debug)]
pub struct FrameRules {
    /// ebp points at the frame, and is not allocated.
    pub frame_pointer: bool,
    /// ebp is not allocated, and so goes on pointing at the caller's frame.
    pub reserves_ebp: bool,
    /// esp must be aligned to this after the prologue, whatever it was on entry.
    pub realign: Option<Align>,
    /// Locals are reached from that esp, and share its alignment.
    pub aligned_locals: bool,
    /// Bytes kept free under the return address, for tail calls with more arguments than ours.
    pub tail_room: u32,
    /// What esp is aligned to at each call, and may be assumed to be on entry.
    pub stack_align: Align,
    /// Whether esp moves by amounts that are only known at run time.
    pub dynamic: bool,
    pub makes_calls: bool,
    /// No page of the stack is passed untouched.
    pub probe: bool,
    /// What the prologue calls to touch them, with the number of bytes in eax.
    pub probe_routine: Option<GlobalId>,
    /// Each place that an indirect jump or call may reach starts with `endbr32`.
    pub mark_targets: bool,
    /// The function's own start is such a place.
    pub mark_entry: bool,
    /// The function, if its entry, its returns or its indirect branches may have to be other than plain.
    pub hardened: Option<GlobalId>,
    /// eax and edx are saved too, so that an unwinder can put the exception there for [`Form::UnwindTo`].
    pub unwinds: bool,
    /// No prologue and no epilogue.
    pub naked: bool,
}

impl FrameRules {
    /// The most that the frame can align a local to.
    #[inline]
    pub fn local_align(&self) -> Align {
        self.realign.filter(|_| self.aligned_locals).unwrap_or(self.stack_align)
    }
}

#[derive(Clone, Default, Debug)]
pub struct MachFunction {
    pub pos: Pos,
    pub insts: PrimaryMap<InstId, MachInst>,
    pub operands: Pool<Operand>,
    /// The instructions of all blocks, which follow each other in `order`.
    pub code: Vec<InstId>,
    pub blocks: PrimaryMap<BlockId, MachBlock>,
    /// The entry first, and each block after those that dominate it.
    pub order: Vec<BlockId>,
    pub block_lists: Pool<BlockId>,
    pub vreg_lists: Pool<VReg>,
    pub vreg_count: u32,
    /// The bytes of an XMM register that hold anything: 8, 16, or with its upper half 32.
    pub xmm_bytes: u32,
    /// Some call or return has an argument or a result in a ymm register.
    pub passes_ymm: bool,
    /// It calls something like `setjmp`, so no two values may share a frame slot.
    pub returns_twice: bool,
    pub optimize_size: bool,
    pub frame: PrimaryMap<FrameSlot, FrameObject>,
    pub rules: FrameRules,
    pub x87: X87Code,

    pub constants: Vec<Constant>,
    pub asms: Vec<MachAsm>,
    pub tables: Vec<Vec<BlockId>>,
    /// `None` for a block that cannot be reached.
    pub block_addresses: Vec<(GlobalId, Option<BlockId>)>,
    pub personality: Option<GlobalId>,
    pub funclet_table: Option<Box<crate::ir::FuncletTable>>,
    pub pads: Vec<LandingPad>,
    pub type_infos: Vec<Option<GlobalId>>,
    pub has_lines: bool,
    pub lowered: Lowered,
}

impl MachFunction {
    /// Empties it for another function, keeping its memory.
    pub fn clear(&mut self) {
        self.insts.clear();
        self.operands.clear();
        self.code.clear();
        self.blocks.clear();
        self.order.clear();
        self.block_lists.clear();
        self.vreg_lists.clear();
        self.frame.clear();
        self.x87.clear();
        self.constants.clear();
        self.asms.clear();
        self.tables.clear();
        self.block_addresses.clear();
        self.pads.clear();
        self.funclet_table = None;
        self.type_infos.clear();
        (self.lowered.has_variables, self.lowered.follows_values) = (false, false);
        (self.vreg_count, self.xmm_bytes, self.returns_twice) = (0, 8, false);
    }

    #[inline]
    pub fn new_vreg(&mut self, class: Class) -> VReg {
        self.vreg_count += 1;
        VReg::with_class(self.vreg_count - 1, class)
    }

    /// A frame slot that holds any register of a class.
    pub fn new_spill_slot(&mut self, class: Class) -> FrameSlot {
        let size = if class == Class::Int { 4 } else { self.xmm_bytes };
        self.frame.push(FrameObject::Local { size, align: Align::of(size).min(self.rules.stack_align) })
    }

    /// How a register is loaded from such a slot, and stored there.
    pub fn spill_codes(&self, class: Class) -> (Code, Code) {
        match (class, self.xmm_bytes) {
            (Class::Int, _) => (Code::Mov_r32_rm32, Code::Mov_rm32_r32),
            (Class::Xmm, 8) => (Code::Movsd_xmm_xmmm64, Code::Movsd_xmmm64_xmm),
            (Class::Xmm, 32) => (Code::VEX_Vmovups_ymm_ymmm256, Code::VEX_Vmovups_ymmm256_ymm),
            (Class::Xmm, _) => (Code::Movups_xmm_xmmm128, Code::Movups_xmmm128_xmm),
        }
    }

    #[inline]
    pub fn body(&self, block: BlockId) -> &[InstId] {
        let code = &self.blocks[block].code;
        &self.code[code.start as usize..code.end as usize]
    }

    #[inline]
    pub fn operands_of(&self, inst: InstId) -> &[Operand] {
        &self.operands[self.insts[inst].operands]
    }

    #[inline]
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.block_lists[self.blocks[block].successors]
    }

    /// The blocks that end in a jump, each with its target.
    pub fn jumps(&self) -> impl Iterator<Item = (BlockId, BlockId)> {
        let sources = self.order.iter().filter(|&&block| self.blocks[block].exit == Exit::Jump);
        sources.map(|&block| (block, self.successors(block)[0]))
    }

    /// Each argument of a jump, with its parameter.
    pub fn passed(&self, from: BlockId, to: BlockId) -> impl Iterator<Item = (VReg, VReg)> {
        let (args, params) = (&self.vreg_lists[self.blocks[from].args], &self.vreg_lists[self.blocks[to].params]);
        args.iter().copied().zip(params.iter().copied())
    }

    /// Puts each instruction before the one at a position of the code. The positions are in order.
    pub fn insert(&mut self, added: &[(u32, InstId)]) {
        let mut earlier = 0;
        for &block in self.order.iter().filter(|_| !added.is_empty()) {
            let code = &mut self.blocks[block].code;
            code.start += earlier as u32;
            earlier += added[earlier..].iter().take_while(|&&(position, _)| position < code.end).count();
            code.end += earlier as u32;
        }
        let mut end = self.code.len();
        self.code.extend(added.iter().map(|&(_, inst)| inst));
        for (index, &(position, inst)) in added.iter().enumerate().rev() {
            let position = position as usize;
            self.code.copy_within(position..end, position + index + 1);
            (self.code[position + index], end) = (inst, position);
        }
    }

    pub fn allocatable(&self) -> RegSet {
        let all = RegSet::ALL.without(PReg::ESP);
        if self.rules.frame_pointer || self.rules.reserves_ebp { all.without(PReg::EBP) } else { all }
    }
}
