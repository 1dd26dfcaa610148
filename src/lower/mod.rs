//! Instruction selection: legal IR to x86 instructions on virtual registers.
//!
//! Needs only integers of at most 32 bits, float, double, x86_fp80 and vector registers, no `switch`,
//! and at most one `indirectbr`. Bits above an integer's width are garbage, and are cleared or filled
//! where they matter.
//!
//! Blocks and instructions are walked backwards. A user either takes an operand's work into its own
//! instruction, or asks for its register; a pure instruction whose register nobody asked for is skipped.

mod address;
pub mod asm;
mod bmi;
mod call;
mod condition;
mod control;
mod debug;
mod entry;
mod float;
mod frame;
mod funclets;
mod guard;
mod integer;
mod interrupt;
mod memory;
mod select;
mod symbol;
mod system;
mod tail_call;
mod values;
mod vector;
mod vex;
mod words;
mod x86_intrinsic;
mod x87;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use self::values::Info;
use crate::analysis::cfg;
use crate::ir::{
    Block, Context, Fault, Function, FunctionFlags, GlobalId, Intrinsic, Op, Pos, Result, Slot, Table, Type, Value,
};
use crate::target::Features;
use crate::x86::listing::Constant;
use crate::x86::x87::{X87Op, X87Reg};
use crate::x86::{BlockId, Build, Code, Form, FrameSlot, MachBlock, MachFunction, VReg};

struct Lowerer<'a> {
    f: &'a Function,
    cx: &'a Context<'a>,
    out: &'a mut MachFunction,
    values: Table<'a, Value, Info>,
    /// How many edges enter each block.
    entrances: Table<'a, Block, u32>,
    /// The last block whose terminator was given a way into each block, and that way.
    stubs: Table<'a, Block, Option<(Block, BlockId)>>,
    slots: Table<'a, Slot, Option<FrameSlot>>,
    constants: FxHashMap<Constant, u32>,
    selectors: FxHashMap<Option<GlobalId>, i32>,
    entry: entry::Entry<'a>,
    got: Option<VReg>,
    got_slot: Option<FrameSlot>,
    scratch: Option<FrameSlot>,
    x87_regs: FxHashMap<Value, X87Reg>,

    /// The IR block, the instruction being lowered, and those before it.
    block: Block,
    current: Value,
    earlier: &'a [Value],
    /// The machine block being filled from its end, and where that end is in the reversed code.
    filling: (BlockId, usize),
    /// The current instruction's place among those that write memory.
    epoch: u32,
    line: Option<u32>,
    /// Where in [`Function::locations`] that line was found.
    location: usize,
    /// A later call in this block will set esp, so there is no need to restore it after this one.
    call_follows: bool,
}

pub fn run(f: &Function, cx: &Context, out: &mut MachFunction) -> Result<()> {
    interrupt::check(f, cx)?;
    out.clear();
    // Growing by doubling would copy a large function's instructions, and touch twice the pages.
    out.insts.reserve(f.insts.len());
    out.operands.reserve(f.insts.len());
    (out.pos, out.personality, out.has_lines) = (cx.module[f.id].pos, f.personality, f.subprogram.is_some());
    out.optimize_size = f.attrs.flags.intersects(FunctionFlags::OPT_SIZE | FunctionFlags::COLD);
    out.x87.is_strict = f.attrs.flags.contains(FunctionFlags::STRICT_FP);
    if !cx.has(Features::SSE2) {
        // The move of eight bytes came with SSE2.
        out.xmm_bytes = 16;
    }
    for block in f.blocks.keys() {
        let heat = f.heat[block];
        out.blocks.push(MachBlock { frequency: heat.frequency, loop_depth: heat.loop_depth, ..MachBlock::default() });
    }
    let mut values = values::survey(f, cx);
    let entry = entry::Entry::plan(f, cx, &mut values, out);
    let mut lowerer = Lowerer {
        f,
        cx,
        out,
        values,
        entrances: cfg::predecessor_counts(f, cx.arena),
        stubs: Table::new(cx.arena, f.blocks.len(), None),
        slots: Table::new(cx.arena, f.slots.len(), None),
        constants: FxHashMap::default(),
        selectors: FxHashMap::default(),
        entry,
        got: None,
        got_slot: None,
        scratch: None,
        x87_regs: FxHashMap::default(),
        block: Function::ENTRY,
        current: Value::new(0),
        earlier: &[],
        filling: (BlockId::new(0), 0),
        epoch: 0,
        line: None,
        location: 0,
        call_follows: false,
    };
    lowerer.prepare_frame();
    lowerer.declare_block_addresses();
    lowerer.declare_landing_pads();
    for &block in f.order.iter().rev() {
        lowerer.lower_block(block)?;
    }
    lowerer.turn_forwards();
    if cx.has(Features::AVX) {
        lowerer.use_vex();
    }
    if !f.debug.variables.is_empty() {
        lowerer.note_homes();
    }
    cx.trace(f.insts.keys().filter_map(|value| Some((value, lowerer.values[lowerer.origin(value)].vreg?))));
    Ok(())
}

impl Lowerer<'_> {
    fn lower_block(&mut self, block: Block) -> Result<()> {
        let (&terminator, earlier) = self.f.body(block).split_last().expect("a block ends in a terminator");
        (self.block, self.earlier, self.call_follows) = (block, earlier, false);
        self.visit(terminator);
        self.terminator(terminator)?;
        while let Some(&value) = self.earlier.split_off_last() {
            self.lower_if_wanted(value)?;
        }
        if block == Function::ENTRY {
            self.line = None;
            self.chunk(Self::receive_arguments);
        } else {
            self.receive_parameters();
        }
        self.finish_block();
        Ok(())
    }

    #[inline(always)]
    fn lower_if_wanted(&mut self, value: Value) -> Result<()> {
        if !self.is_wanted(value) {
            return Ok(());
        }
        self.visit(value);
        self.chunk(
            #[inline(always)]
            |this| this.instruction(value),
        )
    }

    #[inline(always)]
    fn visit(&mut self, value: Value) {
        (self.current, self.epoch) = (value, self.values[value].epoch);
        if !self.f.locations.is_empty() {
            self.find_line(self.f[value].pos);
        }
    }

    /// The walk goes backwards, so the location is nearly always just before the last one.
    fn find_line(&mut self, pos: Pos) {
        let locations = &self.f.locations;
        let near = (self.location.saturating_sub(4)..=self.location).rfind(|&index| locations[index].0 == pos);
        let found = near.or_else(|| self.f.point(pos).map(|point| point as usize));
        self.location = found.unwrap_or(self.location);
        self.line = found.map(|point| point as u32);
    }

    /// Runs `emit`, which writes forwards, and leaves its instructions in the reversed code.
    #[inline(always)]
    fn chunk<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.out.code.len();
        let result = emit(self);
        if self.out.code.len() > start + 1 {
            self.out.code[start..].reverse();
        }
        result
    }

    fn start_block(&mut self, block: BlockId) {
        self.filling = (block, self.out.code.len());
    }

    fn finish_block(&mut self) {
        let (block, end) = self.filling;
        self.out.blocks[block].code = end as u32..self.out.code.len() as u32;
        self.out.order.push(block);
    }

    fn turn_forwards(&mut self) {
        let length = self.out.code.len() as u32;
        self.out.code.reverse();
        self.out.order.reverse();
        for block in self.out.blocks.values_mut() {
            block.code = length - block.code.end..length - block.code.start;
        }
    }

    /// Loads and stores are most of unoptimised code, so they take no call.
    #[inline(always)]
    fn instruction(&mut self, value: Value) -> Result<()> {
        match self.f.op(value) {
            Op::Load(_) => self.load(value),
            Op::Store(access) => self.store(value, access),
            _ => return self.operation(value),
        }
        Ok(())
    }

    #[inline(never)]
    fn operation(&mut self, value: Value) -> Result<()> {
        let ty = self.f.ty(value);
        match self.f.op(value) {
            Op::Gep { .. } => self.compute_address(value),
            Op::Call(call) => self.call(value, &self.f.calls[call])?,
            Op::Binary(op) if ty.is_word() => self.integer_binary(value, op),
            Op::Binary(op) if ty.is_float() => self.float_binary(value, op),
            Op::Cast(op) => self.cast(value, op),
            Op::FNeg => self.change_sign(value, Code::Xorps_xmm_xmmm128),
            Op::Icmp(_) | Op::Fcmp(_) | Op::Overflows(_) | Op::CompareWords(_) | Op::OverflowsWords(_) => {
                self.condition_value(value);
            }
            Op::Select => self.selects(value),
            Op::Freeze | Op::Intrinsic(Intrinsic::Pin) => self.copy_operands(value),
            Op::AddWords | Op::SubWords => self.carry_chain(value),
            Op::MulWide { signed } => self.multiply_wide(value, signed),
            Op::DivWide => self.divide_wide(value),
            Op::FromWords => self.float_from_words(value),
            Op::WordOf(index) => self.word_of_float(value, index),
            Op::WordsToFloat => self.words_to_float(value),
            Op::FloatToWords => self.x87_to_integer(value, X87Op::Truncate),
            Op::Sse(sse, imm) => self.sse(value, sse, imm),
            Op::X86Intrinsic(intrinsic) => self.x86_intrinsic(value, intrinsic)?,
            Op::AtomicRmw(op, _) => self.atomic_update(value, op),
            Op::CmpXchg(_) => self.compare_exchange(value),
            Op::Fence(ordering) => self.fence(ordering),
            Op::Alloca(align) => self.dynamic_alloca(value, align),
            Op::Intrinsic(intrinsic) => self.intrinsic(value, intrinsic)?,
            // Their producer defines them, or the edge into the block.
            Op::Result(_) | Op::LandingPad(_) => {}
            Op::Funclet(op) => self.funclet_operation(value, op),
            Op::Asm(id) => self.inline_asm(value, id)?,
            op => unreachable!("{op:?} of {ty:?} is not legal"),
        }
        Ok(())
    }

    fn unsupported(&self, value: Value, what: &str) -> Fault {
        Fault::at(self.f[value].pos, format!("{what} is not supported"))
    }

    #[inline]
    fn inst(&mut self, code: Code) -> Build<'_> {
        self.form(Form::Plain, code)
    }

    #[inline]
    fn form(&mut self, form: Form, code: Code) -> Build<'_> {
        self.out.code.push(self.out.insts.next_key());
        self.out.build(form, code, self.line)
    }

    #[inline]
    fn pseudo(&mut self, form: Form) -> Build<'_> {
        self.form(form, Code::INVALID)
    }

    fn operand_type(&self, value: Value) -> Type {
        self.f.ty(self.f.args(value)[0])
    }
}
