//! Turns pads into funclets, for the exceptions of Microsoft's ABI.
//!
//! The function links a [`node::Node`] into the thread's list, and stores a state there before each call. An `invoke`
//! is then a plain call, and every unwinding edge goes. Each place that the system enters becomes a successor of
//! the entry block instead, by an edge that is never taken. No value lives along those edges: what a funclet needs
//! it loads from the frame, so later passes and the register allocator need to know nothing of funclets.

mod node;
mod states;
mod survey;

use self::node::{Node, WORD};
use self::states::{NO_STATE, States};
use self::survey::{FuncletSurvey, PadIndex};
use super::runtime::temporary;
use super::ssa_repair;
use crate::ir::{
    Block, CallFlags, CallId, Context, Edge, Editor, Fault, FuncletOp, FuncletPad, FuncletTable, Function, GlobalId,
    Intrinsic, Op, ParamAttrs, ParamFlags, Personality, Result, Signature, TableWord, Type, Value,
};
use crate::x86::abi;

/// The slots in which one funclet, or the function itself, keeps esp.
#[derive(Clone, Copy)]
struct StackMarks {
    at_entry: Value,
    /// Where it is after a catch: below whatever the funclet has allocated since.
    resting: Value,
}

struct FuncletRewriter<'a> {
    cx: &'a Context<'a>,
    survey: FuncletSurvey<'a>,
    states: States,
    node: Node,
    keeps_allocations: bool,
    /// What the dispatch leads to: the function's own code, the pads that have code, and all others.
    entries: Vec<Block>,
    entry_of_pad: Vec<u32>,
    next_entry: u32,
    /// For each pad, the slots through which its parameters come.
    parameters: Vec<Vec<Value>>,
    /// For each pad, and lastly the function.
    marks: Vec<StackMarks>,
    /// The state that was last stored, and in which block.
    known: Option<(Block, i32)>,
}

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let survey = FuncletSurvey::new(f, cx)?;
    if let Some(pad) = survey.pads.first().filter(|_| !abi::preserved(f.signature.conv).is_empty()) {
        return Err(Fault::at(f[pad.token].pos, "funclets are not supported in this calling convention"));
    }
    let (states, node) = (States::new(f, &survey)?, Node::new(f, &survey)?);
    let mut next_entry = 1;
    let number = |pad: &survey::Pad| {
        next_entry += u32::from(pad.has_code);
        next_entry - 1
    };
    let entry_of_pad: Vec<_> = survey.pads.iter().map(number).collect();
    let words = states.table(f, &survey, |pad| TableWord::Code(entry_of_pad[pad]), &node.objects)?;
    let keeps_allocations = !survey.pads.is_empty() && survey::keeps_allocations(f, cx);
    let (entries, parameters, marks, known) = (Vec::new(), Vec::new(), Vec::new(), None);
    let mut rewriter = FuncletRewriter {
        cx,
        survey,
        states,
        node,
        keeps_allocations,
        entries,
        entry_of_pad,
        next_entry,
        parameters,
        marks,
        known,
    };

    let (first, mut handler) = (f.body(Function::ENTRY)[0], None);
    Editor::new(f, cx.arena).rewrite(|e, value| {
        if value == first && !rewriter.survey.pads.is_empty() {
            handler = Some(rewriter.open_function(e));
            e.f.map_uses(value, |f, used| f.resolve(used));
        }
        rewriter.instruction(e, value)
    })?;
    let Some(handler) = handler else { return Ok(()) };
    f.calls.values_mut().for_each(|call| call.flags -= CallFlags::INVOKE);
    f.pads.clear();
    (f.personality, f.funclet_table) = (None, Some(Box::new(FuncletTable { words, handler })));
    ssa_repair::run(f, cx)
}

fn emit(e: &mut Editor, op: FuncletOp, operands: &[Value]) -> Value {
    let gives_address = matches!(op, FuncletOp::FirstNode | FuncletOp::Table | FuncletOp::Entry(_));
    e.emit(Op::Funclet(op), if gives_address { Type::PTR } else { Type::VOID }, operands)
}

fn symbol(e: &mut Editor, id: GlobalId) -> Value {
    e.f.add(Op::Symbol(id, 0), Type::PTR, &[], e.pos)
}

fn save_stack(e: &mut Editor, mark: Value) -> Value {
    let esp = e.emit(Op::Intrinsic(Intrinsic::StackSave), Type::PTR, &[]);
    e.store(esp, mark, 0, WORD);
    esp
}

fn restore_stack(e: &mut Editor, mark: Value) {
    let esp = e.load(Type::PTR, mark, 0, WORD);
    e.emit(Op::Intrinsic(Intrinsic::StackRestore), Type::VOID, &[esp]);
}

impl FuncletRewriter<'_> {
    fn is_cxx(&self) -> bool {
        self.survey.personality == Personality::Cxx
    }

    fn marks_of(&self, funclet: Option<PadIndex>) -> StackMarks {
        self.marks[funclet.unwrap_or(self.survey.pads.len())]
    }

    /// Writes the dispatch and the entries of all pads, and links the node. Gives the handler that the node names.
    fn open_function(&mut self, e: &mut Editor) -> TableWord {
        let is_catch_return = |&&value: &&Value| e.f.op(value) == Op::Funclet(FuncletOp::CatchReturn);
        let catch_returns = e.f.order.iter().flat_map(|&block| e.f.body(block)).filter(is_catch_return).count();
        let count = self.next_entry as usize + if self.is_cxx() { 1 + catch_returns } else { 0 };
        self.entries = (0..count).map(|_| e.new_block(&[])).collect();
        let mut edges: Vec<_> = self.entries.iter().map(|&entry| Edge { weight: 1, ..e.edge(entry, &[]) }).collect();
        edges[0].weight = 1 << 20;
        e.terminate(Op::Dispatch, &[], &edges);

        for _ in 0..=self.survey.pads.len() {
            let at_entry = temporary(e, 4, WORD.align);
            let resting = if self.keeps_allocations { temporary(e, 4, WORD.align) } else { at_entry };
            self.marks.push(StackMarks { at_entry, resting });
        }
        (0..self.survey.pads.len()).for_each(|pad| self.write_pad_entry(e, pad));

        let personality = e.f.personality.expect("the survey has recognised it");
        let mut handler = TableWord::Global(personality);
        if self.is_cxx() {
            handler = TableWord::Code(self.next_entry);
            self.open_entry(e);
            let personality = symbol(e, personality);
            emit(e, FuncletOp::Forward, &[personality]);
            e.terminate(|_| Op::Unreachable, &[], &[]);
        }
        e.switch_to(self.entries[0]);
        self.link_node(e, handler, personality);
        self.node.adopt_objects(e);
        handler
    }

    fn open_entry(&mut self, e: &mut Editor) {
        e.switch_to(self.entries[self.next_entry as usize]);
        self.next_entry += 1;
    }

    fn write_pad_entry(&mut self, e: &mut Editor, index: PadIndex) {
        let pad = &self.survey.pads[index];
        let types: Vec<_> = e.f.params(pad.block).iter().map(|&param| e.f.ty(param)).collect();
        self.parameters.push(types.iter().map(|ty| temporary(e, ty.store_size(), WORD.align)).collect());
        if !pad.has_code {
            return;
        }
        e.switch_to(self.entries[self.entry_of_pad[index] as usize]);
        if pad.kind == FuncletPad::Catch && !self.is_cxx() {
            emit(e, FuncletOp::Resume, &[]);
            restore_stack(e, self.marks_of(None).resting);
        } else {
            emit(e, FuncletOp::Enter, &[]);
            self.mark_stack(e, Some(index));
        }
        let loads = types.iter().zip(&self.parameters[index]).map(|(&ty, &slot)| e.load(ty, slot, 0, WORD));
        let arguments: Vec<_> = loads.collect();
        let edge = e.edge(pad.block, &arguments);
        e.jump(edge);
    }

    fn mark_stack(&self, e: &mut Editor, funclet: Option<PadIndex>) {
        let marks = self.marks_of(funclet);
        if self.keeps_allocations {
            save_stack(e, marks.at_entry);
        }
        self.mark_resting_stack(e, funclet);
    }

    /// The system also sets esp after a catch, from the node.
    fn mark_resting_stack(&self, e: &mut Editor, funclet: Option<PadIndex>) {
        let esp = save_stack(e, self.marks_of(funclet).resting);
        if !self.is_cleanup(funclet) {
            self.node.store(e, Node::SAVED_ESP, esp);
        }
    }

    fn is_cleanup(&self, funclet: Option<PadIndex>) -> bool {
        funclet.is_some_and(|pad| self.survey.pads[pad].kind != FuncletPad::Catch)
    }

    fn link_node(&mut self, e: &mut Editor, handler: TableWord, personality: GlobalId) {
        let depth = e.i32(0);
        let ebp = e.emit(Op::Intrinsic(Intrinsic::FrameAddress), Type::PTR, &[depth]);
        self.node.store(e, self.node.end, ebp);
        self.mark_stack(e, None);
        self.set_state(e, NO_STATE);
        let handler = match handler {
            TableWord::Code(entry) => emit(e, FuncletOp::Entry(entry), &[]),
            _ => {
                let table = emit(e, FuncletOp::Table, &[]);
                self.node.store(e, self.node.next + 8, table);
                symbol(e, personality)
            }
        };
        self.node.store(e, self.node.next + 4, handler);
        let first = emit(e, FuncletOp::FirstNode, &[]);
        self.node.store(e, self.node.next, first);
        let own = self.node.address(e, self.node.next);
        emit(e, FuncletOp::SetFirstNode, &[own]);
    }

    fn unlink_node(&self, e: &mut Editor) {
        let next = self.node.load(e, self.node.next);
        emit(e, FuncletOp::SetFirstNode, &[next]);
    }

    fn set_state(&mut self, e: &mut Editor, state: i32) {
        if self.known.replace((e.block(), state)) != Some((e.block(), state)) {
            let number = e.i32(state);
            self.node.store(e, self.node.state(), number);
        }
    }

    fn instruction(&mut self, e: &mut Editor, value: Value) -> Result<()> {
        let funclet = self.survey.funclets[value];
        match e.f.op(value) {
            Op::Funclet(FuncletOp::LocalAddress) => {
                let address = self.node.address(e, self.node.end);
                e.replace(value, address);
            }
            Op::Funclet(FuncletOp::Escape) => {
                for (slot, index) in e.f.args(value).to_vec().into_iter().zip(0..) {
                    self.node.store(e, self.node.end + FuncletOp::FIRST_ESCAPE + 4 * index, slot);
                }
            }
            _ if self.survey.pads.is_empty() => e.keep(value),
            Op::LandingPad(_) => {
                let none = e.i32(0);
                e.replace(value, none);
            }
            Op::Call(id) => self.call(e, value, id)?,
            Op::Invoked(edges) => e.jump(e.f.edges[edges][0]),
            Op::Unwind(edges) => {
                edges.indices().for_each(|edge| self.pass_arguments(e, e.f.edges[edge]));
                self.leave(e, funclet, &[]);
            }
            Op::Funclet(FuncletOp::CatchReturn) if self.is_cxx() => {
                let continuation = emit(e, FuncletOp::Entry(self.next_entry), &[]);
                self.leave(e, funclet, &[continuation]);
                self.resume(e, funclet.and_then(|handler| self.survey.outside(handler)));
            }
            Op::Funclet(FuncletOp::CatchReturn) => {}
            Op::Alloca(_) | Op::Intrinsic(Intrinsic::StackRestore) if self.keeps_allocations => {
                e.keep(value);
                self.mark_resting_stack(e, funclet);
            }
            Op::Return => self.leave_function(e, value),
            _ => e.keep(value),
        }
        Ok(())
    }

    fn pass_arguments(&self, e: &mut Editor, edge: Edge) {
        let slots = &self.parameters[self.survey.pad_at(edge.target)];
        for (at, &slot) in edge.args.indices().zip(slots) {
            let argument = e.f.resolve(e.f.lists[at]);
            e.store(argument, slot, 0, WORD);
        }
    }

    fn leave(&self, e: &mut Editor, funclet: Option<PadIndex>, continuation: &[Value]) {
        restore_stack(e, self.marks_of(funclet).at_entry);
        emit(e, FuncletOp::Leave, continuation);
        e.terminate(|_| Op::Unreachable, &[], &[]);
    }

    /// The entry has a block to itself, so that nothing is put before it.
    fn resume(&mut self, e: &mut Editor, funclet: Option<PadIndex>) {
        self.open_entry(e);
        emit(e, FuncletOp::Resume, &[]);
        restore_stack(e, self.marks_of(funclet).resting);
        let rest = e.new_block(&[]);
        let edge = e.edge(rest, &[]);
        e.jump(edge);
        e.switch_to(rest);
    }

    fn leave_function(&self, e: &mut Editor, ret: Value) {
        let is_must_tail =
            |value| matches!(e.f.op(value), Op::Call(id) if e.f.calls[id].flags.contains(CallFlags::MUST_TAIL));
        if self.survey.body_of(e.f, ret).iter().copied().any(is_must_tail) {
            return e.keep(ret);
        }
        self.unlink_node(e);
        // The `sret` pointer is returned too, and may have to come through the frame.
        let attrs = &e.f.param_attrs[e.f.signature.params];
        match attrs.iter().position(|it| it.flags.contains(ParamFlags::SRET)) {
            Some(index) if e.f.args(ret).is_empty() => {
                _ = e.emit(Op::Return, Type::VOID, &[e.f.params(Function::ENTRY)[index]])
            }
            _ => e.keep(ret),
        }
    }

    fn call(&mut self, e: &mut Editor, call: Value, id: CallId) -> Result<()> {
        let (flags, funclet) = (e.f.calls[id].flags, self.survey.funclets[call]);
        let mut state = funclet.map_or(Some(NO_STATE), |pad| self.states.of_pad[pad]);
        if flags.contains(CallFlags::INVOKE) {
            let terminator = *self.survey.body_of(e.f, call).last().expect("a block has a terminator");
            let edge = e.f.edges[e.f.op(terminator).edges()][1];
            self.pass_arguments(e, edge);
            // Microsoft's library finds a running catch by its states, so a call that would leave one keeps its state.
            let pad = self.survey.pad_at(edge.target);
            if funclet.is_none() || self.survey.pads[pad].parent == funclet {
                state = self.states.of_pad[pad];
            }
        }
        // While a cleanup runs, the state is the personality's. A hardware fault may come from any call.
        let is_quiet =
            self.is_cxx() && flags.contains(CallFlags::NO_UNWIND) && !flags.contains(CallFlags::RETURNS_TWICE);
        if flags.contains(CallFlags::MUST_TAIL) {
            self.unlink_node(e);
        } else if !self.is_cleanup(funclet) && !is_quiet {
            let lost = || Fault::at(e.f[call].pos, "an exception from this call would never leave its pads");
            let state = state.ok_or_else(lost)?;
            self.set_state(e, state);
        }
        if flags.contains(CallFlags::RETURNS_TWICE) {
            self.extend_setjmp(e, call, e.f.calls[id])?;
        }
        e.keep(call);
        Ok(())
    }

    /// `_setjmp3(buffer, 0)` gets what `longjmp` needs to run the cleanups of this frame.
    fn extend_setjmp(&self, e: &mut Editor, call: Value, signature: Signature) -> Result<()> {
        let &[callee, buffer, _] = e.f.args(call) else { return Ok(()) };
        if !matches!(e.f.op(callee), Op::Symbol(id, 0) if *self.cx.module[id].name == *b"_setjmp3") {
            return Ok(());
        }
        // The library would enter such a funclet with the buffer's ebp, which is not the local address.
        if !self.is_cxx() && self.survey.pads.iter().any(|pad| pad.has_code && pad.kind != FuncletPad::Catch) {
            return Err(Fault::at(e.f[call].pos, "setjmp is not supported in a function with __finally or a cleanup"));
        }
        let name = if self.is_cxx() { "\x01___CxxLongjmpUnwind@4" } else { "\x01__seh_longjmp_unwind@4" };
        let mut extra = vec![symbol(e, self.cx.module.runtime_symbol(name)), self.node.load(e, self.node.state())];
        if self.is_cxx() {
            extra.push(emit(e, FuncletOp::Table, &[]));
        }
        let operands = [&[callee, buffer, e.i32(extra.len() as i32)], &extra[..]].concat();
        let params = e.f.param_attrs.collect(operands[1..].iter().map(|_| ParamAttrs::default()));
        let op = Op::Call(e.f.calls.push(Signature { params, ..signature }));
        e.f.redefine(call, op, &operands);
        Ok(())
    }
}
