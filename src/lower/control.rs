//! Terminators, and the edges between blocks.
//!
//! An edge from a block with several successors gets a stub block of its own, unless its target has
//! no other entrance. Arguments are passed, and the allocator's moves are made, in that stub.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use super::Lowerer;
use super::call::Fixed;
use crate::ir::{Align, Block, Clause, Contents, Edge, GlobalId, Op, Result, Signature, Span, Type, Value};
use crate::x86::listing::{Prefix, Target};
use crate::x86::{
    Address, Base, BlockId, Build, Class, Code, Exit, Form, FrameObject, MachBlock, PReg, Source, VReg, alu,
};

fn machine_block(block: Block) -> BlockId {
    BlockId::new(block.index())
}

impl Lowerer<'_> {
    /// Lowers the stubs that follow the current block, and starts that block with its terminator.
    pub(super) fn terminator(&mut self, value: Value) -> Result<()> {
        let (own, edges) = (machine_block(self.block), &self.f.edges[self.f.op(value).edges()]);
        match self.f.op(value) {
            Op::Jump(_) => {
                self.start_block(own);
                self.jump(edges[0], &[]);
            }
            Op::Branch(_) => self.branch(value, edges),
            Op::JumpTable(_) => self.jump_table(value, edges),
            Op::IndirectBranch(_) => self.indirect_branch(value, edges),
            Op::Dispatch(_) => self.dispatch(edges),
            Op::Invoked(_) => self.invoke(edges)?,
            Op::Return => {
                self.end_block(Exit::Done, Span::EMPTY);
                // The epilogue sets esp from wherever it is.
                self.call_follows = self.entry.guard.is_none();
                match self.tail_call_before(value) {
                    Some(call) => self.chunk(|this| this.tail_call(call))?,
                    None => self.chunk(|this| this.return_values(this.f.args(value))),
                }
            }
            Op::Unreachable => {
                self.end_block(Exit::Done, Span::EMPTY);
                self.call_follows = true;
                // A return address or a label must not point past the function, so something stands here.
                let follows_call = self.earlier.last().is_some_and(|&last| matches!(self.f.op(last), Op::Call(_)));
                if follows_call {
                    self.pseudo(Form::Nop)
                } else {
                    self.inst(Code::Ud2)
                };
            }
            op => unreachable!("{op:?} is not legal"),
        }
        Ok(())
    }

    /// Starts filling the current block, from its exit.
    pub(super) fn end_block(&mut self, exit: Exit, successors: Span<BlockId>) {
        let own = machine_block(self.block);
        (self.out.blocks[own].exit, self.out.blocks[own].successors) = (exit, successors);
        self.start_block(own);
    }

    /// Ends the block being filled. A landing pad gets the exception after its ordinary arguments.
    fn jump(&mut self, edge: Edge, exception: &[(VReg, Value)]) {
        self.chunk(|this| {
            let (first, mut passes_x87) = (this.out.vreg_lists.mark(), false);
            for (&arg, &param) in this.f.lists[edge.args].iter().zip(this.f.params(edge.target)) {
                let source = match this.immediate(arg) {
                    _ if this.is_x87(this.f.ty(arg)) => {
                        passes_x87 = true;
                        continue;
                    }
                    Some(word) if !this.cx.config.optimize && this.f.ty(arg).is_word() => Source::Imm(word),
                    _ => Source::Reg(this.edge_argument(arg)),
                };
                this.pass(source, param);
            }
            if passes_x87 {
                this.x87_pass(edge);
            }
            exception.iter().for_each(|&(vreg, part)| this.pass(Source::Reg(vreg), part));
            this.pseudo(Form::Nop);
            let block = &mut this.out.blocks[this.filling.0];
            block.args = this.out.vreg_lists.since(first);
            block.successors = this.out.block_lists.add(&[machine_block(edge.target)]);
        });
    }

    fn pass(&mut self, source: Source, param: Value) {
        match (self.param_slot(param), source) {
            (Some((ty, address)), Source::Reg(vreg)) => self.store_reg(ty, address, vreg),
            (Some((ty, address)), _) => self.update_memory(&alu::MOV, ty, address, source),
            (None, _) => {
                let vreg = self.source_reg(source);
                self.out.vreg_lists.push(vreg);
            }
        }
    }

    /// Unless optimising, a block's parameter is a variable in the frame: each edge stores it, and the
    /// block starts by loading it. Returns its address, and the type that fills it.
    fn param_slot(&mut self, param: Value) -> Option<(Type, Address)> {
        if self.cx.config.optimize {
            return None;
        }
        let ty = if self.f.ty(param).is_word() { Type::I32 } else { self.f.ty(param) };
        let object = FrameObject::Local { size: ty.store_size().next_multiple_of(4), align: Align::of(4) };
        let slot = self.values[param].variable.expand().unwrap_or_else(|| self.out.frame.push(object));
        self.values[param].variable = slot.into();
        Some((ty, Address::at(Base::Frame(slot), 0)))
    }

    fn edge_argument(&mut self, value: Value) -> VReg {
        // An undefined register need not be spilled, and so may change, which a frozen one must not.
        if !matches!(self.f.op(value), Op::Undef | Op::Poison) || self.f.contents.contains(Contents::FREEZES) {
            return self.reg(value);
        }
        let anything = self.out.new_vreg(Class::of(self.f.ty(value)));
        self.pseudo(Form::Undefined).def(anything);
        anything
    }

    pub(super) fn receive_parameters(&mut self) {
        let first = self.out.vreg_lists.mark();
        self.f.params(self.block).iter().for_each(|&param| self.receive(param));
        if !self.f.pads.is_empty() {
            self.exception(self.block).into_iter().for_each(|(_, part)| self.receive(part));
        }
        self.out.blocks[self.filling.0].params = self.out.vreg_lists.since(first);
    }

    fn receive(&mut self, param: Value) {
        if self.is_x87(self.f.ty(param)) {
            return;
        }
        match (self.param_slot(param), self.values[param].vreg) {
            (Some((ty, address)), Some(vreg)) => self.chunk(|this| this.load_into(vreg, ty, address)),
            (Some(_), None) => {}
            (None, _) => {
                let vreg = self.result(param);
                self.out.vreg_lists.push(vreg);
            }
        }
    }

    fn new_block(&mut self, share: f32, loop_depth: u32) -> BlockId {
        let frequency = share * self.f.heat[self.block].frequency;
        let block = self.out.blocks.push(MachBlock { frequency, loop_depth, ..MachBlock::default() });
        self.start_block(block);
        block
    }

    fn start_stub(&mut self, edge: Edge) -> BlockId {
        // Blocks are lowered last to first, so a target that has its code lies ahead.
        let (target, is_ahead) =
            (self.f.heat[edge.target], !self.out.blocks[machine_block(edge.target)].code.is_empty());
        self.new_block(edge.probability(), target.loop_depth - u32::from(target.is_header && is_ahead))
    }

    /// Where one of several edges leads. Those to the same target share a stub.
    pub(super) fn way(&mut self, edge: Edge) -> BlockId {
        if self.entrances[edge.target] == 1 && edge.args.is_empty() {
            return machine_block(edge.target);
        }
        if let Some((from, stub)) = self.stubs[edge.target]
            && from == self.block
        {
            self.out.blocks[stub].frequency += self.f.heat[from].frequency * edge.probability();
            return stub;
        }
        let stub = self.start_stub(edge);
        self.jump(edge, &[]);
        self.finish_block();
        self.stubs[edge.target] = Some((self.block, stub));
        stub
    }

    /// The way of each edge, and those ways without repeats.
    pub(super) fn ways(&mut self, edges: &[Edge]) -> (Vec<BlockId>, Span<BlockId>) {
        let ways: Vec<_> = edges.iter().map(|&edge| self.way(edge)).collect();
        let mut distinct = ways.clone();
        distinct.sort_unstable();
        distinct.dedup();
        (ways, self.out.block_lists.add(&distinct))
    }

    fn branch(&mut self, value: Value, edges: &[Edge]) {
        if edges[0].target == edges[1].target {
            self.start_block(machine_block(self.block));
            return self.jump(edges[0], &[]);
        }
        let (no, yes) = (self.way(edges[1]), self.way(edges[0]));
        let successors = self.out.block_lists.add(&[yes, no]);
        self.start_block(machine_block(self.block));
        self.chunk(|this| {
            let test = this.test(this.f.args(value)[0]);
            let block = &mut this.out.blocks[this.filling.0];
            (block.exit, block.successors) = (Exit::Branch(test), successors);
            // The compare itself can be the branch, and then no move comes between it and the jump.
            let last = *this.out.code.last().expect("the test emitted something");
            if this.out.operands_of(last).iter().any(|operand| operand.is_def()) {
                this.pseudo(Form::Nop);
            }
        });
    }

    fn jump_table(&mut self, value: Value, edges: &[Edge]) {
        let (ways, successors) = self.ways(edges);
        self.end_block(Exit::Done, successors);
        self.out.tables.push(ways);
        self.chunk(|this| {
            let index = Some(this.reg(this.f.args(value)[0]));
            let table = this.near_address(Target::Table(this.out.tables.len() as u32 - 1));
            let mut target = Source::Mem(Address { index, shift: 2, ..table });
            if this.cx.config.pic {
                let (got, offset, sum) = (this.got(), this.source_reg(target), this.temp());
                this.alu(&alu::ADD, sum, offset, Source::Reg(got));
                target = Source::Reg(sum);
            }
            let prefix = if this.cx.module.flags.cf_protection_branch { Prefix::NoTrack } else { Prefix::None };
            this.indirect_jump(target).prefix(prefix);
        });
    }

    /// A retpoline wants its target in a register.
    fn indirect_jump(&mut self, target: Source) -> Build<'_> {
        let in_register = self.cx.config.features.has_retpolines().then(|| self.source_reg(target));
        let mut inst = self.form(Form::IndirectJump, Code::Jmp_rm32);
        match in_register {
            Some(vreg) => inst.reg(vreg),
            None => inst.source(target),
        };
        inst
    }

    pub(super) fn declare_block_addresses(&mut self) {
        let is_reached = |block| self.entrances[block] != 0;
        let addresses =
            self.f.labels.iter().map(|&(label, block)| (label, is_reached(block).then(|| machine_block(block))));
        self.out.block_addresses.extend(addresses);
    }

    /// A `blockaddress` names the way from this branch, which is the function's only one.
    fn indirect_branch(&mut self, value: Value, edges: &[Edge]) {
        let (_, successors) = self.ways(edges);
        for (&(_, block), (_, address)) in self.f.labels.iter().zip(&mut self.out.block_addresses) {
            if let Some((_, stub)) = self.stubs[block].filter(|&(from, _)| from == self.block) {
                *address = Some(stub);
            }
        }
        self.end_block(Exit::Done, successors);
        self.chunk(|this| {
            let target = this.rm(this.f.args(value)[0]);
            this.indirect_jump(target);
        });
    }

    pub(super) fn declare_landing_pads(&mut self) {
        self.out.pads.extend(self.f.pads.values().cloned());
        for clause in self.f.pads.values().flat_map(|pad| &pad.clauses) {
            match clause {
                Clause::Catch(type_info) => _ = self.selector(*type_info),
                Clause::Filter(type_infos) => type_infos.iter().for_each(|&type_info| _ = self.selector(type_info)),
            }
        }
    }

    /// The number by which a landing pad learns that it caught this type.
    pub(super) fn selector(&mut self, type_info: Option<GlobalId>) -> i32 {
        *self.selectors.entry(type_info).or_insert_with(|| {
            self.out.type_infos.push(type_info);
            self.out.type_infos.len() as i32
        })
    }

    /// The call must be the branch, so that no move of the allocator's is skipped by unwinding.
    fn invoke(&mut self, edges: &[Edge]) -> Result<()> {
        let at = self.earlier.iter().rposition(|&it| self.f.is_invoke(it)).expect("an invoke has its call");
        let call = self.earlier[at];
        let Op::Call(id) = self.f.op(call) else { unreachable!("it was found as one") };
        let signature = &self.f.calls[id];
        let (normal, mut results) = self.way_after_call(at, signature, edges[0])?;
        self.earlier = &self.earlier[..at];
        self.visit(call);
        let landing = self.way_to_pad(edges[1], &mut results);

        let Op::LandingPad(pad) = self.f.op(self.f.body(edges[1].target)[0]) else { unreachable!("verified") };
        let successors = self.out.block_lists.add(&[normal, landing]);
        self.end_block(Exit::Invoke(pad), successors);
        self.call_follows = true;
        self.chunk(|this| this.call_only(call, signature, &results))
    }

    /// What follows an invoke's call in the IR block, if anything, goes to a block of its own.
    /// Also gives the results that the call must define.
    fn way_after_call(&mut self, at: usize, signature: &Signature, edge: Edge) -> Result<(BlockId, Fixed)> {
        let call = self.earlier[at];
        let is_bare = self.earlier.len() == at + 1 && self.f.results(call).all(|it| self.f.ty(it).is_word());
        if is_bare && self.cx.config.optimize {
            return Ok((self.way(Edge { weight: Edge::CERTAIN, ..edge }), self.result_registers(call, signature)));
        }
        let normal = self.new_block(1.0, self.f.heat[self.block].loop_depth);
        self.jump(edge, &[]);
        while self.earlier.len() > at + 1 {
            let value = *self.earlier.split_off_last().expect("it is longer");
            self.lower_if_wanted(value)?;
        }
        self.visit(call);
        self.chunk(|this| this.pop_results(call, signature));
        let mut results = self.result_registers(call, signature);
        self.take_from_call(&mut results);
        self.finish_block();
        Ok((normal, results))
    }

    /// The exception comes in the registers of results, and is added to those.
    fn way_to_pad(&mut self, edge: Edge, results: &mut Fixed) -> BlockId {
        let mut exception = SmallVec::<[(VReg, Value); 2]>::new();
        for (register, part) in self.exception(edge.target) {
            let shared = results.iter().find(|&&(_, taken)| taken == register).map(|&(vreg, _)| vreg);
            let vreg = shared.unwrap_or_else(|| self.temp());
            results.extend(shared.is_none().then_some((vreg, register)));
            exception.push((vreg, part));
        }
        let landing = self.start_stub(edge);
        self.jump(edge, &exception);
        self.take_from_call(results);
        self.finish_block();
        landing
    }

    /// The parts of the exception that a block lands with and uses, each with its register.
    fn exception(&self, block: Block) -> SmallVec<[(PReg, Value); 2]> {
        let opening = self.f.body(block)[0];
        if !matches!(self.f.op(opening), Op::LandingPad(_)) {
            return SmallVec::new();
        }
        let parts = [PReg::EAX, PReg::EDX].into_iter().zip(self.f.results(opening));
        parts.filter(|&(_, part)| self.values[part].uses > 0).collect()
    }

    /// Unless optimising, the blocks after an `invoke` define its results themselves, so that those cross no
    /// edge, and need no slot. An optimising allocator may put moves before them, which would overwrite the registers.
    fn take_from_call(&mut self, results: &mut Fixed) {
        if !self.cx.config.optimize && !results.is_empty() {
            let mut inst = self.pseudo(Form::Nop);
            results.drain(..).for_each(|(vreg, register)| _ = inst.fixed_def(vreg, register));
        }
    }
}
