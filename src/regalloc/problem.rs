//! A machine function as regalloc2 sees it.

use bumpalo::collections::Vec as BumpVec;
use regalloc2 as ra;

use super::local::Values;
use super::packet::{Fit, Packet};
use super::spill::Uses;
use super::translate::{Numbers, operand, preg_set};
use crate::config::Optimizations;
use crate::ir::{Context, Pool, Span, Table};
use crate::x86::{BlockId, Class, Constraint, Exit, Form, InstId, Location, MachBlock, MachFunction, Operand, RegSet};

/// Blocks are numbered by their place in the order.
#[derive(Default)]
pub struct Problem {
    blocks: Vec<BlockShape>,
    edges: Pool<ra::Block>,
    vregs: Pool<ra::VReg>,
    pub insts: Vec<InstShape>,
    operands: Pool<ra::Operand>,
    /// The index of each operand among the machine function's.
    pub sources: Vec<u32>,
    pub packet: Packet,
    /// The positions of the instructions in that packet.
    packed: Range,
    numbers: Numbers,
    xmm_words: usize,
}

/// How much of a function regalloc2 is shown.
#[derive(Clone, Copy)]
pub enum Detail<'a> {
    All,
    /// Not the instructions that have nothing to do with registers.
    Relevant,
    /// Nor that calls clobber the XMM registers, since after spilling no value is in one across a call.
    /// Simple instructions go in packets.
    Spilled(&'a Uses<'a>),
}

type Range = std::ops::Range<u32>;

struct BlockShape {
    insts: Range,
    successors: Span<ra::Block>,
    predecessors: Span<ra::Block>,
    params: Span<ra::VReg>,
    args: Span<ra::VReg>,
    is_cold: bool,
}

pub struct InstShape {
    operands: Span<ra::Operand>,
    clobbers: RegSet,
    is_branch: bool,
    is_return: bool,
    /// Where in the code the moves before it go, and those after it.
    pub move_positions: [u32; 2],
}

impl Problem {
    /// The whole function, less the operands that have their location already.
    pub fn describe_all(&mut self, m: &MachFunction, cx: &Context, detail: Detail) {
        let uses = if let Detail::Spilled(uses) = detail { Some(uses) } else { None };
        let packing = uses.filter(|_| cx.config.allows(Optimizations::PACKETS));
        self.describe(m, cx, m.order.iter().map(|&block| (block, m.successors(block))), |this, block| {
            let MachBlock { ref code, exit, .. } = m.blocks[block];
            for (&id, position) in m.body(block).iter().zip(code.clone()) {
                let (inst, is_last) = (&m.insts[id], position + 1 == code.end);
                let fit = if inst.clobbers.is_empty() { this.packet.fit(m.operands_of(id)) } else { Fit::Alone };
                match (fit, packing) {
                    (Fit::Unseen, _) if !is_last && !matches!(detail, Detail::All) => {}
                    // A jump may have no operands.
                    (Fit::Unseen | Fit::Joins | Fit::Starts, Some(uses)) if !(is_last && exit == Exit::Jump) => {
                        if this.packed.is_empty() || fit == Fit::Starts {
                            this.close_packet();
                            this.packed.start = position;
                        } else {
                            cx.count(|| "packets: instructions that joined one".into());
                        }
                        this.packed.end = position + 1;
                        this.packet.add(m, uses, inst.operands.indices());
                    }
                    _ => {
                        this.close_packet();
                        let is_spared = uses.is_some() && matches!(inst.form, Form::Call(_));
                        let clobbers = if is_spared { inst.clobbers.of_class(Class::Int) } else { inst.clobbers };
                        this.add_alone(m, id, clobbers, position);
                    }
                }
            }
            this.close_packet();
        });
    }

    #[inline]
    fn add_alone(&mut self, m: &MachFunction, inst: InstId, clobbers: RegSet, position: u32) {
        let start = self.operands.mark();
        let open_before = |index: u8| m.operands_of(inst)[..index.into()].iter().filter(|it| it.is_open()).count();
        self.add_operands(m, inst, |operand| match operand.constraint {
            _ if !operand.is_open() => None,
            Constraint::Reuse(input) => Some(Constraint::Reuse(open_before(input) as u8)),
            other => Some(other),
        });
        self.add_inst(start, clobbers, [position, position + 1]);
    }

    #[inline]
    fn close_packet(&mut self) {
        let (packed, start) = (std::mem::take(&mut self.packed), self.operands.mark());
        if !packed.is_empty() {
            for member in &self.packet.members {
                self.operands.push(operand(self.numbers.vreg(member.vreg), member.timing, member.constraint));
                self.sources.push(member.source);
            }
            self.packet.clear();
            self.add_inst(start, RegSet::default(), [packed.start, packed.end]);
        }
    }

    /// Only the values that are shared between blocks, each in the register that it has been lent.
    /// Fastalloc keeps those in memory between blocks, so it needs only the edges that have work to do.
    /// All code between their instructions stands as one instruction that clobbers everything.
    pub fn describe_shared(&mut self, m: &MachFunction, cx: &Context, values: &Values) {
        let is_shared = |vreg| values.is_shared(vreg);
        // An `invoke` may define shared values, which are stored at the start of its successors.
        let needs_edges =
            |block: BlockId| !m.blocks[block].args.is_empty() || matches!(m.blocks[block].exit, Exit::Invoke(_));
        let mut is_shown = Table::new(cx.arena, m.blocks.len(), false);
        let mut shown = BumpVec::new_in(cx.arena);
        for (&block, &is_sharing) in m.order.iter().zip(&*values.sharing) {
            let has_edges = is_sharing && needs_edges(block);
            m.successors(block).iter().filter(|_| has_edges).for_each(|&successor| is_shown[successor] = true);
            if is_sharing || is_shown[block] {
                shown.push((block, if has_edges { m.successors(block) } else { &[] }));
            }
        }
        let everything = if values.shares_xmm { m.allocatable() } else { m.allocatable().of_class(Class::Int) };
        let lent = |operand: &Operand| match operand.location {
            Location::Reg(register) if is_shared(operand.vreg) => Some(Constraint::Fixed(register)),
            _ => None,
        };
        self.describe(m, cx, shown.iter().copied(), |this, block| {
            let code = m.blocks[block].code.clone();
            let mut hidden_from = code.start;
            for (&inst, position) in m.body(block).iter().zip(code.clone()) {
                let (start, is_last) = (this.operands.mark(), position + 1 == code.end);
                let names_shared =
                    m.insts[inst].form != Form::Move && m.operands_of(inst).iter().any(|it| lent(it).is_some());
                if names_shared || is_last && !m.blocks[block].args.is_empty() {
                    this.add_inst(start, everything, [hidden_from, position]);
                    this.add_operands(m, inst, lent);
                    this.add_inst(start, RegSet::default(), [position, position + 1]);
                    hidden_from = position + 1;
                } else if is_last {
                    this.add_inst(start, RegSet::default(), [hidden_from, position]);
                }
            }
        });
    }

    #[inline]
    fn add_operands(&mut self, m: &MachFunction, inst: InstId, constraint: impl Fn(&Operand) -> Option<Constraint>) {
        for at in m.insts[inst].operands.indices() {
            if let Some(constraint) = constraint(&m.operands[at]) {
                self.operands.push(operand(self.numbers.vreg(m.operands[at].vreg), m.operands[at].timing, constraint));
                self.sources.push(at as u32);
            }
        }
    }

    #[inline]
    fn add_inst(&mut self, first_operand: usize, clobbers: RegSet, move_positions: [u32; 2]) {
        let operands = self.operands.since(first_operand);
        self.insts.push(InstShape { operands, clobbers, is_branch: false, is_return: false, move_positions });
    }

    fn describe<'a>(
        &mut self,
        m: &MachFunction,
        cx: &Context,
        graph: impl Iterator<Item = (BlockId, &'a [BlockId])> + Clone,
        mut describe_block: impl FnMut(&mut Self, BlockId),
    ) {
        self.blocks.clear();
        self.edges.clear();
        self.vregs.clear();
        self.insts.clear();
        self.operands.clear();
        self.sources.clear();
        self.packet.echoes.clear();
        self.numbers.reset(m.vreg_count);
        self.xmm_words = m.xmm_bytes as usize / 4;

        let mut shown: Table<BlockId, _> = Table::new(cx.arena, m.blocks.len(), (ra::Block::invalid(), 0));
        for (number, (id, successors)) in graph.clone().enumerate() {
            shown[id].0 = ra::Block::new(number);
            successors.iter().for_each(|&successor| shown[successor].1 += 1);
        }
        for (id, successors) in graph {
            let (block, first) = (&m.blocks[id], self.insts.len() as u32);
            describe_block(self, id);
            let last = self.insts.last_mut().expect("a block is never empty");
            (last.is_branch, last.is_return) = (!successors.is_empty(), successors.is_empty());
            let room = self.edges.collect(std::iter::repeat_n(ra::Block::invalid(), shown[id].1));
            self.blocks.push(BlockShape {
                insts: first..self.insts.len() as u32,
                successors: self.edges.collect(successors.iter().map(|&successor| shown[successor].0)),
                predecessors: room,
                params: self.vregs.collect(m.vreg_lists[block.params].iter().map(|&it| self.numbers.vreg(it))),
                args: self.vregs.collect(m.vreg_lists[block.args].iter().map(|&it| self.numbers.vreg(it))),
                is_cold: cx.config.optimize && block.is_cold(),
            });
        }
        let filled = cx.arena.alloc_slice_fill_copy(self.blocks.len(), 0);
        for number in 0..self.blocks.len() {
            for edge in self.blocks[number].successors.indices() {
                let target = self.edges[edge].index();
                self.edges[self.blocks[target].predecessors][filled[target]] = ra::Block::new(number);
                filled[target] += 1;
            }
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
        &self.edges[self.blocks[block.index()].successors]
    }

    fn block_preds(&self, block: ra::Block) -> &[ra::Block] {
        &self.edges[self.blocks[block.index()].predecessors]
    }

    fn block_params(&self, block: ra::Block) -> &[ra::VReg] {
        &self.vregs[self.blocks[block.index()].params]
    }

    fn is_ret(&self, inst: ra::Inst) -> bool {
        self.insts[inst.index()].is_return
    }

    fn is_branch(&self, inst: ra::Inst) -> bool {
        self.insts[inst.index()].is_branch
    }

    fn branch_blockparams(&self, block: ra::Block, _: ra::Inst, _: usize) -> &[ra::VReg] {
        &self.vregs[self.blocks[block.index()].args]
    }

    fn inst_operands(&self, inst: ra::Inst) -> &[ra::Operand] {
        &self.operands[self.insts[inst.index()].operands]
    }

    fn inst_clobbers(&self, inst: ra::Inst) -> ra::PRegSet {
        preg_set(self.insts[inst.index()].clobbers)
    }

    fn num_vregs(&self) -> usize {
        self.numbers.count
    }

    fn spillslot_size(&self, class: ra::RegClass) -> usize {
        if class == ra::RegClass::Int { 1 } else { self.xmm_words }
    }

    fn is_block_cold(&self, block: ra::Block) -> bool {
        self.blocks[block.index()].is_cold
    }
}
