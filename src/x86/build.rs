//! Writing a machine instruction: its explicit operands in Intel order, each with its constraint.

use super::listing::{Arg, ListedInst, Prefix, Word};
use super::{
    Class, Code, Constraint, Form, FrameSlot, InstId, Location, MachFunction, MachInst, Operand, PReg, RegSet,
    Register, Role, Timing, VReg, Width,
};
use crate::ir::Segment;

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum Base {
    #[default]
    None,
    Reg(VReg),
    Frame(FrameSlot),
    /// esp or ebp.
    Reserved(Register),
    /// The thread's own segment, gs.
    Thread,
    /// The start of the segment fs, which is the thread's on Windows.
    Fs,
}

/// `base + (index << shift) + displacement`
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct Address {
    pub base: Base,
    pub index: Option<VReg>,
    pub shift: u8,
    pub segment: Option<Segment>,
    pub displacement: Word,
}

impl Address {
    pub fn at(base: Base, displacement: impl Into<Word>) -> Self {
        Self { base, displacement: displacement.into(), ..Self::default() }
    }

    pub fn plus(mut self, offset: i32) -> Self {
        self.displacement = self.displacement.plus(offset);
        self
    }
}

/// An operand that is only read.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Source {
    Reg(VReg),
    Mem(Address),
    Imm(Word),
}

/// The instruction that was last added to a function.
pub struct Build<'a> {
    inst: &'a mut MachInst,
    operands: &'a mut crate::ir::Pool<Operand>,
    first_operand: usize,
    args: u8,
    pub id: InstId,
}

impl MachFunction {
    /// Starts an instruction, and puts it in no block.
    #[inline]
    pub fn build(&mut self, form: Form, code: Code, line: Option<u32>) -> Build<'_> {
        let first_operand = self.operands.mark();
        let operands = self.operands.since(first_operand);
        let template = ListedInst { code, ..ListedInst::default() };
        let id = self.insts.push(MachInst { form, template, frame: None, operands, clobbers: RegSet(0), line });
        Build { inst: &mut self.insts[id], operands: &mut self.operands, first_operand, args: 0, id }
    }

    /// A move that the allocator asks for.
    pub fn build_move(&mut self, class: Class, to: Location, from: Location) -> InstId {
        let vreg = VReg::with_class(0, class);
        let id = self.build(Form::Move, Code::INVALID, None).id;
        let operand =
            |timing, location| Operand { vreg, timing, constraint: Constraint::Any, role: Role::Implicit, location };
        self.insts[id].operands = self.operands.add(&[operand(Timing::Def, to), operand(Timing::Use, from)]);
        id
    }
}

impl Build<'_> {
    #[inline]
    pub fn operand(&mut self, vreg: VReg, timing: Timing, constraint: Constraint, role: Role) -> &mut Self {
        self.operands.push(Operand { vreg, timing, constraint, role, location: Location::Unassigned });
        self.inst.operands = self.operands.since(self.first_operand);
        self
    }

    #[inline]
    fn next_arg(&mut self, arg: Arg) -> u8 {
        self.inst.template.args[usize::from(self.args)] = arg;
        self.args += 1;
        self.args - 1
    }

    #[inline]
    pub fn explicit(&mut self, vreg: VReg, timing: Timing, constraint: Constraint, width: Width) -> &mut Self {
        let position = self.next_arg(Arg::None);
        self.operand(vreg, timing, constraint, Role::Arg(position, width))
    }

    #[inline]
    pub fn def(&mut self, vreg: VReg) -> &mut Self {
        self.explicit(vreg, Timing::Def, Constraint::Reg, Width::Full)
    }

    /// The operand of a two-address instruction, which holds `old` before and `new` after.
    #[inline]
    pub fn update(&mut self, new: VReg, old: VReg) -> &mut Self {
        self.update_part(new, old, Width::Full)
    }

    /// As [`Self::update`]. A byte is pinned to al, because Ion ignores a limit on a reused register.
    #[inline]
    pub fn update_part(&mut self, new: VReg, old: VReg, width: Width) -> &mut Self {
        if width == Width::Byte {
            return self.fixed_use(old, PReg::EAX).explicit(new, Timing::Def, Constraint::Fixed(PReg::EAX), width);
        }
        let index = self.inst.operands.len() as u8;
        self.operand(old, Timing::Use, Constraint::Reg, Role::Implicit);
        self.explicit(new, Timing::Def, Constraint::Reuse(index), width)
    }

    #[inline]
    pub fn reg(&mut self, vreg: VReg) -> &mut Self {
        self.part(vreg, Width::Full)
    }

    /// Reads the low byte, the low half or all of a register.
    #[inline]
    pub fn part(&mut self, vreg: VReg, width: Width) -> &mut Self {
        self.explicit(vreg, Timing::Use, if width == Width::Byte { Constraint::Byte } else { Constraint::Reg }, width)
    }

    /// An `r/m` or immediate operand. A register may be left in its frame slot.
    #[inline]
    pub fn source(&mut self, source: Source) -> &mut Self {
        self.source_part(source, Width::Full)
    }

    #[inline(always)]
    pub fn source_part(&mut self, source: Source, width: Width) -> &mut Self {
        match source {
            Source::Reg(vreg) if width == Width::Byte => self.explicit(vreg, Timing::Use, Constraint::AnyByte, width),
            Source::Reg(vreg) => self.explicit(vreg, Timing::Use, Constraint::Any, width),
            Source::Mem(address) => self.mem(address),
            Source::Imm(word) => self.imm(word),
        }
    }

    /// A register that is named outright, and that allocation does not know of.
    pub fn named(&mut self, register: Register) -> &mut Self {
        self.next_arg(Arg::Reg(register));
        self
    }

    #[inline]
    pub fn imm(&mut self, word: impl Into<Word>) -> &mut Self {
        self.inst.template.imm = word.into();
        self.next_arg(Arg::Imm);
        self
    }

    #[inline(always)]
    pub fn mem(&mut self, address: Address) -> &mut Self {
        self.next_arg(Arg::Mem);
        self.inst.template.mem.displacement = address.displacement;
        self.inst.template.mem.segment = address.segment;
        match address.base {
            Base::None => {}
            Base::Reg(base) => _ = self.operand(base, Timing::Use, Constraint::Reg, Role::Base),
            Base::Frame(slot) => self.inst.frame = Some(slot),
            Base::Reserved(register) => self.inst.template.mem.base = register,
            Base::Thread => self.inst.template.mem.segment = Some(Segment::Gs),
            Base::Fs => self.inst.template.mem.segment = Some(Segment::Fs),
        }
        if let Some(index) = address.index {
            self.inst.template.mem.shift = address.shift;
            self.operand(index, Timing::Use, Constraint::Reg, Role::Index);
        }
        self
    }

    #[inline]
    pub fn fixed_use(&mut self, vreg: VReg, register: PReg) -> &mut Self {
        self.operand(vreg, Timing::Use, Constraint::Fixed(register), Role::Implicit)
    }

    /// Comes after [`Self::clobbers`], and takes the register out of them.
    #[inline]
    pub fn fixed_def(&mut self, vreg: VReg, register: PReg) -> &mut Self {
        self.inst.clobbers = self.inst.clobbers.without(register);
        self.operand(vreg, Timing::Def, Constraint::Fixed(register), Role::Implicit)
    }

    pub fn clobbers(&mut self, registers: RegSet) -> &mut Self {
        self.inst.clobbers = registers;
        self
    }

    pub fn code(&mut self, code: Code) -> &mut Self {
        self.inst.template.code = code;
        self
    }

    pub fn decorations(&mut self, decorations: super::evex::Decorations) -> &mut Self {
        self.inst.template.decorations = decorations;
        self
    }

    pub fn prefix(&mut self, prefix: Prefix) -> &mut Self {
        self.inst.template.prefix = prefix;
        self
    }
}
