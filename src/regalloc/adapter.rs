//! Shows a machine function to regalloc2, and writes its answer back.

use cranelift_entity::EntityRef;
use regalloc2 as ra;

use crate::ir::{Context, Table};
use crate::x86::{
    BlockId, Class, Constraint, Exit, FrameSlot, InstId, Location, MachFunction, Operand, PReg, RegSet, Timing, VReg,
};

/// Holds memory that is reused from one function to the next.
#[derive(Default)]
pub struct Adapter {
    problem: Problem,
    context: ra::Ctx,
    code: Vec<InstId>,
    spill_slots: Vec<Option<FrameSlot>>,
}

/// Blocks are numbered by their place in the order, and instructions by their place in the code.
#[derive(Default)]
struct Problem {
    blocks: Vec<BlockShape>,
    edges: Vec<ra::Block>,
    vregs: Vec<ra::VReg>,
    insts: Vec<InstShape>,
    operands: Vec<ra::Operand>,
    vreg_count: usize,
    xmm_words: usize,
}

type Range = std::ops::Range<u32>;

fn slice<'a, T>(items: &'a [T], range: &Range) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}

fn append<T>(items: &mut Vec<T>, more: impl Iterator<Item = T>) -> Range {
    let start = items.len() as u32;
    items.extend(more);
    start..items.len() as u32
}

struct BlockShape {
    insts: Range,
    successors: Range,
    predecessors: Range,
    params: Range,
    args: Range,
    is_cold: bool,
}

struct InstShape {
    operands: Range,
    clobbers: RegSet,
    is_branch: bool,
    is_return: bool,
}

fn class(class: Class) -> ra::RegClass {
    if class == Class::Int { ra::RegClass::Int } else { ra::RegClass::Float }
}

fn vreg(vreg: VReg) -> ra::VReg {
    ra::VReg::new(vreg.index(), class(vreg.class()))
}

fn preg(register: PReg) -> ra::PReg {
    ra::PReg::new(register.number().into(), class(register.class()))
}

fn preg_set(registers: RegSet) -> ra::PRegSet {
    registers.iter().map(preg).collect()
}

/// Registers that need no saving are tried first.
fn environment(allocatable: RegSet) -> ra::MachineEnv {
    let by_class = |registers: RegSet| {
        let registers = registers.intersection(allocatable);
        [preg_set(registers.of_class(Class::Int)), preg_set(registers.of_class(Class::Xmm)), ra::PRegSet::empty()]
    };
    ra::MachineEnv {
        preferred_regs_by_class: by_class(RegSet::CALLER_SAVED),
        non_preferred_regs_by_class: by_class(RegSet::CALLEE_SAVED),
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    }
}

fn is_open(operand: &Operand) -> bool {
    operand.location == Location::Unassigned
}

impl Problem {
    fn describe(&mut self, m: &MachFunction, cx: &Context, ion: bool) {
        self.blocks.clear();
        self.edges.clear();
        self.vregs.clear();
        self.insts.clear();
        self.operands.clear();
        (self.vreg_count, self.xmm_words) = (m.vreg_count as usize, m.xmm_bytes as usize / 4);

        let mut numbers: Table<BlockId, _> = Table::new(cx.arena, m.blocks.len(), (ra::Block::invalid(), 0));
        for (number, &id) in m.order.iter().enumerate() {
            numbers[id].0 = ra::Block::new(number);
            m.successors(id).iter().for_each(|&successor| numbers[successor].1 += 1);
        }
        for &id in &m.order {
            let block = &m.blocks[id];
            m.body(id).iter().for_each(|&inst| self.describe_inst(m, inst, ion));
            let last = self.insts.last_mut().expect("a block is never empty");
            (last.is_branch, last.is_return) = (!block.successors.is_empty(), block.successors.is_empty());
            debug_assert!(block.exit != Exit::Jump || last.operands.is_empty());
            let room = append(&mut self.edges, std::iter::repeat_n(ra::Block::invalid(), numbers[id].1));
            self.blocks.push(BlockShape {
                insts: block.code.clone(),
                successors: append(&mut self.edges, m.successors(id).iter().map(|&successor| numbers[successor].0)),
                predecessors: room.start..room.start,
                params: append(&mut self.vregs, m.vreg_lists[block.params].iter().copied().map(vreg)),
                args: append(&mut self.vregs, m.vreg_lists[block.args].iter().copied().map(vreg)),
                is_cold: ion && block.is_cold(),
            });
        }
        for number in 0..self.blocks.len() {
            for edge in self.blocks[number].successors.clone() {
                let predecessors = &mut self.blocks[self.edges[edge as usize].index()].predecessors;
                self.edges[predecessors.end as usize] = ra::Block::new(number);
                predecessors.end += 1;
            }
        }
    }

    /// Operands that have their location already are left out.
    fn describe_inst(&mut self, m: &MachFunction, inst: InstId, ion: bool) {
        let operands = m.operands_of(inst);
        let mut free_bytes = None;
        let convert = |operand: &Operand| {
            let constraint = match operand.constraint {
                Constraint::Reg => ra::OperandConstraint::Reg,
                Constraint::Any => ra::OperandConstraint::Any,
                Constraint::Fixed(register) => ra::OperandConstraint::FixedReg(preg(register)),
                Constraint::Reuse(index) => {
                    ra::OperandConstraint::Reuse(operands[..index.into()].iter().filter(|it| is_open(it)).count())
                }
                Constraint::Byte | Constraint::AnyByte if ion => ra::OperandConstraint::Limit(4),
                // Fastalloc knows no limits.
                Constraint::Byte | Constraint::AnyByte => {
                    let free = free_bytes.get_or_insert_with(|| RegSet::BYTES.minus(m.fixed_registers(inst)));
                    let register = free.first().expect("an instruction leaves enough byte registers");
                    *free = free.without(register);
                    ra::OperandConstraint::FixedReg(preg(register))
                }
            };
            let (kind, position) = match operand.timing {
                Timing::Use => (ra::OperandKind::Use, ra::OperandPos::Early),
                Timing::LateUse => (ra::OperandKind::Use, ra::OperandPos::Late),
                Timing::Def => (ra::OperandKind::Def, ra::OperandPos::Late),
                Timing::EarlyDef => (ra::OperandKind::Def, ra::OperandPos::Early),
            };
            ra::Operand::new(vreg(operand.vreg), constraint, kind, position)
        };
        let operands = append(&mut self.operands, operands.iter().filter(|it| is_open(it)).map(convert));
        self.insts.push(InstShape { operands, clobbers: m.insts[inst].clobbers, is_branch: false, is_return: false });
    }
}

impl Adapter {
    /// Runs Ion, or else Fastalloc.
    pub fn allocate(&mut self, m: &mut MachFunction, cx: &Context, ion: bool) {
        self.problem.describe(m, cx, ion);
        let environment = environment(m.allocatable());
        let algorithm = if ion { ra::Algorithm::Ion } else { ra::Algorithm::Fastalloc };
        let options = ra::RegallocOptions { verbose_log: false, validate_ssa: cx.config.verify_each, algorithm };
        if let Err(error) = ra::run_with_ctx(&self.problem, &environment, &options, &mut self.context) {
            panic!("regalloc2 refused the function: {error}");
        }
        if cx.config.verify_each {
            self.problem.check(&environment, &self.context.output);
        }
        self.write_back(m);
    }

    fn write_back(&mut self, m: &mut MachFunction) {
        let output = &self.context.output;
        self.spill_slots.clear();
        self.spill_slots.resize(output.num_spillslots + 1, None);
        let mut locate = |m: &mut MachFunction, allocation: ra::Allocation, class: Class| match allocation.as_reg() {
            Some(register) if class == Class::Int => Location::Reg(PReg(register.hw_enc() as u8)),
            Some(register) => Location::Reg(PReg::xmm(register.hw_enc() as u8)),
            None => {
                Location::Frame(*self.spill_slots[allocation.index()].get_or_insert_with(|| m.new_spill_slot(class)))
            }
        };

        std::mem::swap(&mut self.code, &mut m.code);
        m.code.clear();
        let mut edits = output.edits.iter().peekable();
        for position in 0..m.order.len() {
            let (block, start) = (m.order[position], m.code.len() as u32);
            for index in m.blocks[block].code.clone() {
                let (number, inst) = (ra::Inst::new(index as usize), self.code[index as usize]);
                let mut allocations = output.inst_allocs(number).iter();
                for operand in m.insts[inst].operands.indices() {
                    if is_open(&m.operands[operand]) {
                        let allocation = *allocations.next().expect("each operand is allocated");
                        m.operands[operand].location = locate(m, allocation, m.operands[operand].vreg.class());
                    }
                }
                for point in [ra::ProgPoint::before(number), ra::ProgPoint::after(number)] {
                    while let Some(&(_, ra::Edit::Move { from, to })) = edits.next_if(|&&(at, _)| at <= point) {
                        // Fastalloc stores a branch's results in each successor, and also where nothing runs.
                        if point.pos() == ra::InstPosition::After && index + 1 == m.blocks[block].code.end {
                            continue;
                        }
                        let register = from.as_reg().or(to.as_reg()).expect("no move is from stack to stack");
                        let class = if register.class() == ra::RegClass::Int { Class::Int } else { Class::Xmm };
                        let (to, from) = (locate(m, to, class), locate(m, from, class));
                        let copy = m.build_move(class, to, from);
                        m.code.push(copy);
                    }
                    if point.pos() == ra::InstPosition::Before {
                        m.code.push(inst);
                    }
                }
            }
            m.blocks[block].code = start..m.code.len() as u32;
        }
    }
}

impl Problem {
    fn check(&self, environment: &ra::MachineEnv, output: &ra::Output) {
        let mut checker = ra::checker::Checker::new(self, environment);
        checker.prepare(output);
        if let Err(errors) = checker.run() {
            panic!("the allocation is wrong: {errors:?}");
        }
    }
}

impl ra::Function for Problem {
    fn num_insts(&self) -> usize {
        self.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> ra::Block {
        ra::Block::new(0)
    }

    fn block_insns(&self, block: ra::Block) -> ra::InstRange {
        let insts = &self.blocks[block.index()].insts;
        ra::InstRange::new(ra::Inst::new(insts.start as usize), ra::Inst::new(insts.end as usize))
    }

    fn block_succs(&self, block: ra::Block) -> &[ra::Block] {
        slice(&self.edges, &self.blocks[block.index()].successors)
    }

    fn block_preds(&self, block: ra::Block) -> &[ra::Block] {
        slice(&self.edges, &self.blocks[block.index()].predecessors)
    }

    fn block_params(&self, block: ra::Block) -> &[ra::VReg] {
        slice(&self.vregs, &self.blocks[block.index()].params)
    }

    fn is_ret(&self, inst: ra::Inst) -> bool {
        self.insts[inst.index()].is_return
    }

    fn is_branch(&self, inst: ra::Inst) -> bool {
        self.insts[inst.index()].is_branch
    }

    fn branch_blockparams(&self, block: ra::Block, _: ra::Inst, _: usize) -> &[ra::VReg] {
        slice(&self.vregs, &self.blocks[block.index()].args)
    }

    fn inst_operands(&self, inst: ra::Inst) -> &[ra::Operand] {
        slice(&self.operands, &self.insts[inst.index()].operands)
    }

    fn inst_clobbers(&self, inst: ra::Inst) -> ra::PRegSet {
        preg_set(self.insts[inst.index()].clobbers)
    }

    fn num_vregs(&self) -> usize {
        self.vreg_count
    }

    fn spillslot_size(&self, class: ra::RegClass) -> usize {
        if class == ra::RegClass::Int { 1 } else { self.xmm_words }
    }

    fn is_block_cold(&self, block: ra::Block) -> bool {
        self.blocks[block.index()].is_cold
    }
}
