//! Stackification: x87 instructions on flat registers become real ones, on the x87's stack.
//!
//! Runs after register allocation, and adds only frame slots. Each value is on the stack, in its home in the
//! frame, or both. When optimising, values stay on the stack from one block to the next: a block starts with
//! the stack of its hottest predecessor, and the other edges shuffle theirs to match.
//!
//! At each call, return and inline assembly the stack is empty and the control word is the caller's.

mod arithmetic;
mod control_word;
mod edges;
mod moves;
mod stack;
mod survey;

use bumpalo::collections::Vec as BumpVec;

use self::control_word::Precision;
use self::stack::Stack;
use self::survey::{X87Format, X87Survey};
use crate::ir::{Align, Context, Result, Table};
use crate::x86::x87::{HANDED_OVER, TAKEN_OVER, X87Inst, X87Op, X87Reg};
use crate::x86::{
    Address, Base, BlockId, Build, Code, Exit, Form, FrameObject, FrameSlot, InstId, MachFunction, MachInst, RegSet,
};

/// The position of the next use of a value that has none.
const NEVER: u32 = u32::MAX;
/// And of one that is next used in another block.
const BEYOND: u32 = u32::MAX - 1;

/// What the x87 holds between two instructions.
#[derive(Clone, Copy, Default)]
struct X87State {
    stack: Stack,
    precision: Precision,
}

struct Stackifier<'a> {
    m: &'a mut MachFunction,
    cx: &'a Context<'a>,
    survey: X87Survey<'a>,
    state: X87State,
    out: BumpVec<'a, InstId>,
    /// The instruction that is being replaced.
    current: InstId,
    /// The load just before it, which can be done again.
    fresh: Option<(X87Reg, InstId)>,
    /// Whether the current block is worth checks that skip the slow way of rounding.
    is_hot: bool,
    /// Where each value is next used, in the block for which that was last worked out.
    next_use: Table<'a, X87Reg, (Option<BlockId>, u32)>,
    block: BlockId,
    homes: Table<'a, X87Reg, Option<FrameSlot>>,
    /// Homes of dead values, with their sizes.
    vacant: BumpVec<'a, (u32, FrameSlot)>,
    control_words: Option<FrameSlot>,
    scales: Option<FrameSlot>,
}

pub fn run(m: &mut MachFunction, cx: &Context) -> Result<()> {
    if m.x87.insts.is_empty() {
        return Ok(());
    }
    let count = m.x87.values.len();
    let mut stackifier = Stackifier {
        survey: X87Survey::new(m, cx),
        state: X87State::default(),
        out: BumpVec::with_capacity_in(m.code.len() + 4 * m.x87.insts.len(), cx.arena),
        current: m.code[0],
        fresh: None,
        is_hot: false,
        next_use: Table::new(cx.arena, count, (None, NEVER)),
        block: m.order[0],
        homes: Table::from_fn(cx.arena, count, |value| m.x87.values[value].argument),
        vacant: BumpVec::new_in(cx.arena),
        control_words: None,
        scales: None,
        m,
        cx,
    };
    stackifier.rewrite_blocks();
    Ok(())
}

/// Whether other code, or the instruction itself, expects the x87 as the ABI leaves it.
fn is_barrier(inst: &MachInst) -> bool {
    use Code::*;
    match inst.form {
        Form::Plain => matches!(
            inst.template.code,
            Emms | Femms
                | Fnstcw_m2byte
                | Fldcw_m2byte
                | Fxsave_m512byte
                | Fxrstor_m512byte
                | Xsave_mem
                | Xsavec_mem
                | Xsaveopt_mem
                | Xsaves_mem
                | Xrstor_mem
                | Xrstors_mem
        ),
        form => form.runs_other_code(),
    }
}

fn x87_inst(m: &MachFunction, inst: InstId) -> Option<X87Inst> {
    if let Form::X87(id) = m.insts[inst].form { Some(m.x87.insts[id]) } else { None }
}

fn at(slot: FrameSlot, offset: u32) -> Address {
    Address::at(Base::Frame(slot), offset as i32)
}

impl Stackifier<'_> {
    fn rewrite_block(&mut self, block: BlockId) {
        let code = self.m.blocks[block].code.clone();
        self.block = block;
        self.is_hot = self.survey.may_check && !self.m.blocks[block].is_cold();
        (self.current, self.fresh) = (self.m.code[code.start as usize], None);
        let mut later_uses = self.find_next_uses(code.clone());
        self.drop_dead_entries();
        let jumps_away = self.m.blocks[block].exit == Exit::Done && !self.m.successors(block).is_empty();
        for position in code.clone() {
            self.current = self.m.code[position as usize];
            let Some(inst) = x87_inst(self.m, self.current) else {
                if is_barrier(&self.m.insts[self.current]) || jumps_away && position + 1 == code.end {
                    self.empty_stack();
                    self.set_precision(Precision::Ambient);
                }
                self.out.push(self.current);
                self.fresh = None;
                continue;
            };
            for (value, next) in later_uses.pop().into_iter().flatten().flatten() {
                self.next_use[value] = (Some(block), next);
            }
            self.instruction(inst);
            self.fresh = inst.to.filter(|_| inst.op == X87Op::Load { repeatable: true }).map(|to| (to, self.current));
            self.retire(inst);
        }
    }

    /// Leaves `next_use` as it is at the start of the block. Gives, for each x87 instruction from the last to the
    /// first, the next use after it of each of its registers.
    fn find_next_uses(&mut self, code: std::ops::Range<u32>) -> Vec<[Option<(X87Reg, u32)>; 3]> {
        let mut later_uses = Vec::new();
        for position in code.rev() {
            let Some(inst) = x87_inst(self.m, self.m.code[position as usize]) else { continue };
            later_uses.push([inst.from[0], inst.from[1], inst.to].map(|it| it.map(|value| (value, self.next(value)))));
            inst.to.into_iter().for_each(|value| self.next_use[value] = (Some(self.block), NEVER));
            inst.reads().for_each(|value| self.next_use[value] = (Some(self.block), position));
        }
        later_uses
    }

    /// Where the copy of a value on the stack is next wanted.
    fn next(&self, value: X87Reg) -> u32 {
        match self.next_use[value] {
            (Some(block), next) if block == self.block => next,
            _ if self.survey.is_carried_out(value, self.block) => BEYOND,
            _ => NEVER,
        }
    }

    fn dies(&self, value: X87Reg) -> bool {
        self.next(value) == NEVER
    }

    fn instruction(&mut self, inst: X87Inst) {
        use X87Op::*;
        match (inst.op, inst.to, inst.from) {
            (Load { .. }, Some(to), _) => self.load(to),
            (Zero, Some(to), _) => self.constant(to, Code::Fldz),
            (One, Some(to), _) => self.constant(to, Code::Fld1),
            (Convert { is_exact }, Some(to), [from, _]) => self.convert(to, from, inst.memory, is_exact),
            (Store, _, [Some(from), _]) => self.store(from, inst.memory),
            (Truncate | RoundToInteger, _, [Some(from), _]) => self.store_integer(from, inst),
            (Copy, Some(to), [Some(from), _]) => self.copy(to, from),
            (CopyIf(cc), Some(to), [Some(from), _]) => self.copy_if(cc, to, from),
            (Negate | Abs, Some(to), [Some(from), _]) => self.change_sign(to, from, inst.op == Abs),
            (Sqrt(rounding), Some(to), [Some(from), _]) => self.square_root(to, from, rounding),
            (Binary { op, reversed, rounding }, Some(to), [Some(a), b]) => {
                self.binary(to, op, reversed, (a, b, inst.memory), rounding);
            }
            (Compare { signals }, _, [Some(a), Some(b)]) => self.compare(a, b, signals),
            (Push, _, [Some(from), _]) => {
                self.hand_over(from);
                self.form(Form::Nop, HANDED_OVER);
            }
            (Pop, Some(to), _) => {
                self.form(Form::Nop, TAKEN_OVER);
                self.take_over(to);
            }
            _ => unreachable!("{inst:?} lacks an operand"),
        }
    }

    /// Saves a result that other blocks will look for in its home, and forgets what has died.
    fn retire(&mut self, inst: X87Inst) {
        if let Some(to) = inst.to.filter(|&to| self.holding(to) == X87Format::Shared)
            && let Some(depth) = self.depth(to)
        {
            if self.dies(to) { self.evict(depth) } else { self.save(to) }
        }
        self.drop_dead_entries();
        for value in inst.to.into_iter().chain(inst.reads()) {
            // After a `longjmp`, a dead value may be wanted again.
            if self.dies(value) && !self.survey.values[value].crosses && !self.m.returns_twice {
                let size = self.home_size(value);
                self.vacant.extend(self.homes[value].take().map(|slot| (size, slot)));
            }
        }
    }

    fn home_size(&self, value: X87Reg) -> u32 {
        self.m.x87.values[value].ty.store_size().next_multiple_of(4)
    }

    fn home(&mut self, value: X87Reg) -> Address {
        let size = self.home_size(value);
        let slot = self.homes[value].unwrap_or_else(|| {
            let near = self.vacant.len().saturating_sub(8);
            let found = self.vacant[near..].iter().rposition(|it| it.0 == size);
            match found.filter(|_| !self.survey.values[value].crosses) {
                Some(index) => self.vacant.swap_remove(near + index).1,
                None => self.new_slot(size),
            }
        });
        self.homes[value] = Some(slot);
        at(slot, 0)
    }

    fn new_slot(&mut self, size: u32) -> FrameSlot {
        let align = Align::of(size.min(8)).min(self.m.rules.stack_align);
        self.m.frame.push(FrameObject::Local { size, align })
    }

    fn form(&mut self, form: Form, code: Code) -> Build<'_> {
        self.out.push(self.m.insts.next_key());
        self.m.build(form, code, self.m.insts[self.current].line)
    }

    fn inst(&mut self, code: Code) -> Build<'_> {
        self.form(Form::Plain, code)
    }

    /// Emits an instruction that has the memory operand of `model`.
    fn with_memory_of(&mut self, model: InstId, code: Code) {
        let mut inst = MachInst { form: Form::Plain, clobbers: RegSet::default(), ..self.m.insts[model] };
        inst.template.code = code;
        self.out.push(self.m.insts.push(inst));
    }
}
