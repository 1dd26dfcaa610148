//! From allocated machine code to a listing: the frame, the block order, and each instruction in full.

mod aside;
mod asm;
mod frame;
mod harden;
mod layout;
mod prologue;
mod shorten;
mod tail_merge;
mod trace;

use cranelift_entity::EntityRef;

use self::aside::{Aside, Detour};
use self::frame::Frame;
use self::layout::Layout;
use crate::ir::{Context, Result};
use crate::x86::listing::{Arg, Cfi, Item, Label, ListedInst, Listing, Mem, Reloc, Target, UnwindRange, Word};
use crate::x86::{
    BlockId, Cc, Class, Code, Exit, Form, InstId, Location, MachFunction, MachInst, Operand, PReg, Register, Test,
};

struct Emitter<'a> {
    m: &'a MachFunction,
    cx: &'a Context<'a>,
    out: &'a mut Listing,
    frame: Frame<'a>,
    layout: &'a Layout<'a>,
    /// How far esp is below where it rests.
    depth: u32,
    /// The rule for the frame address that the unwinder has last been told.
    cfa: (Register, i32),
    args_size: u32,
    /// Where the prologue saves ebp, from the frame address.
    saved_ebp: i32,
    /// The unwinder has been told that an epilogue has taken ebp back.
    popped_ebp: bool,
    line: Option<u32>,
    detour: Option<Detour>,
    asides: Vec<Aside>,
    /// The retpolines that follow the function.
    thunks: Vec<(Register, Label)>,
}

pub fn run(m: &MachFunction, cx: &Context, out: &mut Listing) -> Result<()> {
    let (frame, layout) = (Frame::new(m, cx)?, Layout::new(m, cx));
    out.frame_bytes = frame.size - 4;
    out.items.clear();
    out.items.reserve(m.code.len() + 2 * m.order.len());
    out.call_sites.clear();
    out.asms.clear();
    out.label_count = m.blocks.len() as u32;
    out.constants.clone_from(&m.constants);
    out.pads.clone_from(&m.pads);
    out.funclet_table.clone_from(&m.funclet_table);
    out.type_infos.clone_from(&m.type_infos);
    out.trace.emitted.clear();
    (out.personality, out.has_lines) = (m.personality, m.has_lines);
    let way = |block| label(layout.destination(block));
    out.tables = m.tables.iter().map(|table| table.iter().map(|&block| way(block)).collect()).collect();
    out.block_addresses =
        m.block_addresses.iter().map(|&(global, block)| (global, way(block.unwrap_or(m.order[0])))).collect();

    let mut emitter = Emitter {
        m,
        cx,
        out,
        frame,
        layout: &layout,
        depth: 0,
        cfa: (Register::ESP, 4),
        args_size: 0,
        saved_ebp: 0,
        popped_ebp: false,
        line: None,
        detour: None,
        asides: Vec::new(),
        thunks: Vec::new(),
    };
    emitter.prologue();
    // To the personality routine, a landing pad at offset zero is none.
    if !m.pads.is_empty() && !emitter.out.items.iter().any(|item| matches!(item, Item::Inst(_))) {
        emitter.push(inst(Code::Nopd, &[]));
    }
    for (position, &block) in layout.order.iter().enumerate() {
        emitter.block(block, layout.order.get(position + 1).copied());
    }
    if m.lowered.has_variables {
        emitter.finish_trace();
    }
    emitter.emit_asides();
    emitter.emit_thunks();
    Ok(())
}

fn label(block: BlockId) -> Label {
    Label::new(block.index())
}

/// An instruction on registers that are known already.
fn inst(code: Code, args: &[Arg]) -> ListedInst {
    let mut inst = ListedInst { code, ..ListedInst::default() };
    inst.args[..args.len()].copy_from_slice(args);
    inst
}

fn memory(base: Register, displacement: i32) -> Mem {
    Mem { base, displacement: displacement.into(), ..Mem::default() }
}

/// Gives a template its operands' registers and its frame address.
#[inline(always)]
fn place_operands(inst: &mut ListedInst, machine: &MachInst, operands: &[Operand], frame: &Frame, depth: u32) {
    if let Some(slot) = machine.place_operands(inst, operands) {
        let (base, offset) = frame.address(slot, depth);
        inst.mem.base = base;
        inst.mem.displacement = inst.mem.displacement.plus(offset);
    }
}

impl Emitter<'_> {
    #[inline]
    fn push(&mut self, inst: ListedInst) {
        self.out.items.push(Item::Inst(inst));
    }

    fn new_label(&mut self) -> Label {
        self.out.label_count += 1;
        Label::from_u32(self.out.label_count - 1)
    }

    fn label_here(&mut self) -> Label {
        let label = self.new_label();
        self.out.items.push(Item::Bind(label));
        label
    }

    fn unless(&mut self, skip: Cc, emit: impl FnOnce(&mut Self)) {
        let after = self.new_label();
        self.out.items.push(Item::Jump(Some(skip), after));
        emit(self);
        self.out.items.push(Item::Bind(after));
    }

    fn block(&mut self, id: BlockId, next: Option<BlockId>) {
        if self.layout.is_aligned(id) {
            self.out.items.push(Item::AlignLoop);
        }
        self.resume_at(label(id), 0);
        if self.layout.is_entered_indirectly(id) {
            self.push(inst(Code::Endbr32, &[]));
        }
        let last = self.layout.copied_after(id).unwrap_or(id);
        self.body(id);
        if last != id {
            self.body(last);
        }

        let successor = |index: usize| self.layout.destination(self.m.successors(last)[index]);
        match self.m.blocks[last].exit {
            Exit::Done => {}
            Exit::Branch(test) => self.branch(test, successor(0), successor(1), next),
            Exit::Jump | Exit::Invoke(_) => self.jump(successor(0), next),
        }
    }

    /// Starts code that may follow an epilogue.
    #[inline]
    fn resume_at(&mut self, label: Label, depth: u32) {
        self.out.items.push(Item::Bind(label));
        self.set_depth(depth);
        if std::mem::take(&mut self.popped_ebp) {
            self.out.items.push(Item::Cfi(Cfi::Saved(Register::EBP, self.saved_ebp)));
        }
    }

    fn body(&mut self, block: BlockId) {
        let (body, exit, start) = (self.m.body(block), self.m.blocks[block].exit, self.out.items.len());
        let (ordinary, invoked) = body.split_at(body.len() - usize::from(matches!(exit, Exit::Invoke(_))));
        for &inst in ordinary {
            self.trace(block, inst);
            self.instruction(inst);
        }
        match exit {
            Exit::Invoke(pad) => {
                let start = self.label_here();
                self.trace(block, invoked[0]);
                self.call(invoked[0], true);
                let (end, landing) = (self.label_here(), label(self.layout.destination(self.m.successors(block)[1])));
                self.out.call_sites.push(UnwindRange { start, end, landing, pad });
                self.move_stack_to(0);
            }
            Exit::Branch(Test::Is(cc)) if self.cx.config.optimize => {
                shorten::drop_needless_test(&mut self.out.items, start, cc);
            }
            _ => {}
        }
    }

    fn jump(&mut self, to: BlockId, next: Option<BlockId>) {
        if Some(to) != next {
            self.out.items.push(Item::Jump(None, label(to)));
        }
    }

    fn branch(&mut self, test: Test, yes: BlockId, no: BlockId, next: Option<BlockId>) {
        let is_likelier = self.m.blocks[no].frequency > self.m.blocks[yes].frequency;
        let swap = Some(yes) == next || Some(no) != next && is_likelier;
        let (test, yes, no) = if swap { (test.inverse(), no, yes) } else { (test, yes, no) };
        match test {
            Test::Is(cc) => self.out.items.push(Item::Jump(Some(cc), label(yes))),
            Test::UnorderedOrUnequal => {
                self.out.items.extend([Cc::Ne, Cc::P].map(|cc| Item::Jump(Some(cc), label(yes))))
            }
            Test::OrderedEqual => {
                self.out.items.extend([Item::Jump(Some(Cc::Ne), label(no)), Item::Jump(Some(Cc::Np), label(yes))])
            }
        }
        self.jump(no, next);
    }

    fn fill(&self, machine: &MachInst) -> ListedInst {
        let mut inst = machine.template;
        place_operands(&mut inst, machine, &self.m.operands[machine.operands], &self.frame, self.depth);
        inst
    }

    #[inline]
    fn mark_line(&mut self, machine: &MachInst) {
        if let Some(line) = machine.line
            && self.line.replace(line) != Some(line)
        {
            self.out.items.push(Item::Line(line));
        }
    }

    #[inline(always)]
    fn instruction(&mut self, id: InstId) {
        let machine = &self.m.insts[id];
        self.mark_line(machine);
        if !matches!(machine.form, Form::Plain | Form::Argument | Form::Push) {
            return self.special(id);
        }
        // It is finished where it lies: reading it back just after its bytes were written would stall.
        let Item::Inst(inst) = self.out.items.push_mut(Item::Inst(machine.template)) else { unreachable!() };
        place_operands(inst, machine, &self.m.operands[machine.operands], &self.frame, self.depth);
        shorten::shorten(inst);
        let is_copy = matches!(inst.code, Code::Mov_r32_rm32 | Code::Movaps_xmm_xmmm128);
        if self.cx.config.optimize && is_copy && inst.args[0] == inst.args[1] {
            self.out.items.pop();
        } else if matches!(machine.form, Form::Push) {
            self.set_depth(self.depth + 4);
        }
    }

    fn special(&mut self, id: InstId) {
        let (machine, operands) = (&self.m.insts[id], self.m.operands_of(id));
        match machine.form {
            Form::Plain | Form::Argument | Form::Push => unreachable!("these are plain"),
            Form::Nop | Form::Undefined => {}
            Form::Move => self.copy(operands[0].vreg.class(), operands[0].location, operands[1].location),
            Form::Zero => self.zero(operands[0].register()),
            Form::IndirectJump => self.transfer(self.fill(machine)),
            Form::SetAndExtend => {
                let set = self.fill(machine);
                self.push(set);
                self.push(inst(Code::Movzx_r32_rm8, &[Arg::Reg(operands[0].register().register()), set.args[0]]));
            }
            Form::MoveIf(cc) => {
                let class = operands[1].vreg.class();
                self.unless(cc.inverse(), |this| this.copy(class, operands[1].location, operands[2].location))
            }
            Form::X87(_) => unreachable!("it has been stackified"),
            Form::SkipIf(cc) => self.skip_if(cc),
            Form::AsideIf(cc) => self.aside_if(cc),
            Form::Rejoin => self.rejoin(),
            Form::StackTo(depth) => self.move_stack_to(depth),
            Form::Pop => {
                // The address is formed after esp has moved.
                self.depth -= 4;
                self.push(self.fill(machine));
                self.set_depth(self.depth);
            }
            Form::Call(_) => self.call(id, false),
            Form::Leave(moved) => {
                self.epilogue(moved, false);
                if self.m.rules.hardened.is_some() {
                    self.zero_scratch_registers(machine);
                }
                self.transfer(self.fill(machine));
            }
            Form::LoadGot => {
                let offset = (self.cfa.0 == Register::ESP).then_some(self.cfa.1);
                self.out.items.push(Item::LoadGot(operands[0].register().register(), offset));
            }
            Form::TlsCall(resolver) => {
                let depth = self.depth;
                self.move_stack_to(depth.next_multiple_of(16));
                self.push(self.fill(machine));
                self.call_routine(resolver, Reloc::Plt);
                self.move_stack_to(depth);
            }
            Form::Asm(index) => self.inline_asm(index, operands),
            Form::SetJump => self.set_jump(operands[0].register(), operands[1].register()),
            Form::UnwindTo => {
                self.epilogue(0, true);
                self.push(inst(Code::Mov_r32_rm32, &[Arg::Reg(Register::ESP), Arg::Reg(Register::ECX)]));
                self.transfer(inst(Code::Retnd, &[]));
            }
            Form::LongJump => self.long_jump(operands[0].register()),
            Form::ProbeTo => self.probe_down_to(operands[0].register()),
            Form::FailUnlessEqual(routine) => self.unless(Cc::E, |this| this.fail(routine, operands)),
        }
    }

    #[inline]
    fn zero(&mut self, register: PReg) {
        let code = if register.class() == Class::Int { Code::Xor_r32_rm32 } else { Code::Xorps_xmm_xmmm128 };
        self.push(inst(code, &[Arg::Reg(register.register()); 2]));
    }

    /// The buffer holds ebp, the address to come back to, and esp. A call gives that address in any code model.
    fn set_jump(&mut self, buffer: PReg, result: PReg) {
        let (note, done, result) = (self.new_label(), self.new_label(), Arg::Reg(result.register()));
        let imm = Word::address(Target::Label(note), Reloc::Direct);
        self.push(ListedInst { imm, ..inst(Code::Call_rel32_32, &[Arg::Imm]) });
        self.push(ListedInst { imm: 1.into(), ..inst(Code::Mov_r32_imm32, &[result, Arg::Imm]) });
        self.out.items.extend([Item::Jump(None, done), Item::Bind(note)]);
        self.push(ListedInst { mem: memory(buffer.register(), 4), ..inst(Code::Pop_rm32, &[Arg::Mem]) });
        self.push(inst(Code::Xor_r32_rm32, &[result; 2]));
        self.out.items.push(Item::Bind(done));
    }

    fn long_jump(&mut self, buffer: PReg) {
        for (register, offset) in [(Register::EDX, 4), (Register::EBP, 0), (Register::ESP, 8)] {
            let load = inst(Code::Mov_r32_rm32, &[Arg::Reg(register), Arg::Mem]);
            self.push(ListedInst { mem: memory(buffer.register(), offset), ..load });
        }
        self.transfer(inst(Code::Jmp_rm32, &[Arg::Reg(Register::EDX)]));
    }

    /// Calls a routine that does not return. An operand in eax is its argument, and one in ebx the GOT's address.
    fn fail(&mut self, routine: crate::ir::GlobalId, operands: &[Operand]) {
        let has = |register| operands.iter().any(|operand| operand.register() == register);
        if has(PReg::EAX) {
            self.push(inst(Code::Push_r32, &[Arg::Reg(Register::EAX)]));
        }
        self.call_routine(routine, if has(PReg::EBX) { Reloc::Plt } else { Reloc::Direct });
    }

    fn call_routine(&mut self, routine: crate::ir::GlobalId, reloc: Reloc) {
        let imm = Word::address(Target::Global(routine), reloc);
        self.push(ListedInst { imm, ..inst(Code::Call_rel32_32, &[Arg::Imm]) });
    }

    fn call(&mut self, id: InstId, unwinds: bool) {
        let machine = &self.m.insts[id];
        let Form::Call(popped) = machine.form else { unreachable!("an invoke ends in its call") };
        self.mark_line(machine);
        if unwinds && std::mem::replace(&mut self.args_size, self.depth) != self.depth {
            self.out.items.push(Item::Cfi(Cfi::ArgsSize(self.depth)));
        }
        self.transfer(self.fill(machine));
        self.set_depth(self.depth - popped);
        if self.m.returns_twice && self.m.rules.mark_targets {
            self.push(inst(Code::Endbr32, &[]));
        }
    }

    #[inline]
    fn copy(&mut self, class: Class, to: Location, from: Location) {
        let (load, store) = self.m.spill_codes(class);
        let arg = |register: PReg| Arg::Reg(register.register());
        let (code, args, slot) = match (to, from) {
            (Location::Reg(to), Location::Reg(from)) if to == from => return,
            (Location::Reg(to), Location::Reg(from)) => {
                return self.push(inst(
                    if class == Class::Int { load } else { Code::Movaps_xmm_xmmm128 },
                    &[arg(to), arg(from)],
                ));
            }
            (Location::Reg(to), Location::Frame(slot)) => (load, [arg(to), Arg::Mem], slot),
            (Location::Frame(slot), Location::Reg(from)) => (store, [Arg::Mem, arg(from)], slot),
            _ => unreachable!("a move has a register at one end"),
        };
        let (base, offset) = self.frame.address(slot, self.depth);
        self.push(ListedInst { mem: memory(base, offset), ..inst(code, &args) });
    }
}
