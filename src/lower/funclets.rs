//! What the pass `funclets` leaves: the places where the system enters the function, and the thread's list of nodes.

use cranelift_entity::EntityRef;

use super::Lowerer;
use super::symbol::global_word;
use crate::ir::{Edge, FuncletOp, Function, Op, TableWord, Type, Value};
use crate::x86::listing::{Label, Reloc, Target, Word};
use crate::x86::{Address, Base, Code, Exit, PReg, RegSet, Register, Source};

impl Lowerer<'_> {
    /// The dispatch is the only way to each of its blocks, so none gets a stub.
    fn entry_label(&self, index: u32) -> Label {
        Label::new(self.f.successors(Function::ENTRY)[index as usize].target.index())
    }

    pub(super) fn dispatch(&mut self, edges: &[Edge]) {
        let mut table = self.f.funclet_table.clone().expect("a dispatch comes with its table");
        for word in table.words.iter_mut().chain([&mut table.handler]) {
            if let TableWord::Code(entry) = word {
                *entry = self.entry_label(*entry).as_u32();
            }
        }
        self.out.funclet_table = Some(table);
        let (_, successors) = self.ways(edges);
        self.end_block(Exit::Done, successors);
        let start = Word::address(Target::Label(self.entry_label(0)), Reloc::Direct);
        self.inst(Code::Jmp_rel32_32).source(Source::Imm(start));
    }

    pub(super) fn funclet_operation(&mut self, value: Value, op: FuncletOp) {
        let (first_node, operand) = (Address::at(Base::Fs, 0), self.f.args(value).first().copied());
        let table = Word::address(Target::Exceptions, Reloc::Direct);
        match (op, operand) {
            (FuncletOp::FirstNode, _) => self.define(value, Source::Mem(first_node)),
            (FuncletOp::Table, _) => self.define(value, Source::Imm(table)),
            (FuncletOp::Entry(index), _) => {
                self.define(value, Source::Imm(Word::address(Target::Label(self.entry_label(index)), Reloc::Direct)));
            }
            (FuncletOp::SetFirstNode, Some(node)) => {
                let node = self.reg(node);
                self.store_reg(Type::PTR, first_node, node);
            }
            (FuncletOp::Enter | FuncletOp::Resume, _) => {
                if op == FuncletOp::Enter {
                    self.inst(Code::Push_r32).named(Register::EBP);
                }
                // The system keeps no register for us, so the prologue must save them all for the caller.
                let (own, all) = (Address::at(Base::Reserved(Register::EBP), 0), self.out.allocatable());
                self.inst(Code::Mov_r32_rm32).named(Register::EBP).mem(own).clobbers(all);
            }
            (FuncletOp::Leave, continuation) => {
                // Nothing can be reloaded once ebp has gone.
                let continuation = continuation.map(|address| self.reg(address));
                let mut pop = self.inst(Code::Pop_r32);
                pop.named(Register::EBP);
                continuation.inspect(|&address| _ = pop.fixed_use(address, PReg::EAX));
                self.inst(Code::Retnd);
            }
            (FuncletOp::Forward, Some(personality)) if let Op::Symbol(id, _) = self.f.op(personality) => {
                self.inst(Code::Mov_r32_imm32)
                    .named(Register::EAX)
                    .source(Source::Imm(table))
                    .clobbers(RegSet::of(&[PReg::EAX]));
                self.inst(Code::Jmp_rel32_32).source(Source::Imm(global_word(id, Reloc::Direct)));
            }
            _ => unreachable!("{op:?} is not legal"),
        }
    }

    fn define(&mut self, value: Value, source: Source) {
        let result = self.result(value);
        self.copy(result, source);
    }
}
