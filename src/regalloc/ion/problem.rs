//! A machine function as regalloc2 sees it: every block and edge, and every operand that needs a place.
//!
//! Any valid answer to this problem is a valid allocation, so nothing depends on how regalloc2 finds it.

use regalloc2 as ra;

use super::packet::{Fit, Packet};
use super::translate::{Numbers, operand, preg_set};
use crate::config::Optimizations;
use crate::ir::{Context, Pool, Span, Table};
use crate::regalloc::spill::UseCounts;
use crate::x86::{BlockId, Class, Constraint, Exit, Form, InstId, MachBlock, MachFunction, RegSet};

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
    packed: InstRange,
    numbers: Numbers,
    xmm_words: usize,
}

type InstRange = std::ops::Range<u32>;

struct BlockShape {
    insts: InstRange,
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
    fn describe_block(&mut self, m: &MachFunction, cx: &Context, block: BlockId, spilled: Option<&UseCounts>) {
        let packing = spilled.filter(|_| cx.config.allows(Optimizations::PACKETS));
        let MachBlock { ref code, exit, .. } = m.blocks[block];
        for (&id, position) in m.body(block).iter().zip(code.clone()) {
            let (inst, is_last) = (&m.insts[id], position + 1 == code.end);
            let fit = if inst.clobbers.is_empty() { self.packet.fit(m.operands_of(id)) } else { Fit::Alone };
            match (fit, packing) {
                (Fit::Unseen, _) if !is_last => {}
                // A jump may have no operands.
                (Fit::Unseen | Fit::Joins | Fit::Starts, Some(uses)) if !(is_last && exit == Exit::Jump) => {
                    if self.packed.is_empty() || fit == Fit::Starts {
                        self.close_packet();
                        self.packed.start = position;
                    } else {
                        cx.count(|| "packets: instructions that joined one".into());
                    }
                    self.packed.end = position + 1;
                    self.packet.add(m, uses, inst.operands.indices());
                }
                _ => {
                    self.close_packet();
                    // After spilling, no XMM value is alive across a call.
                    let is_spared = spilled.is_some() && matches!(inst.form, Form::Call(_));
                    let clobbers = if is_spared { inst.clobbers.of_class(Class::Int) } else { inst.clobbers };
                    self.add_alone(m, id, clobbers, position);
                }
            }
        }
        self.close_packet();
    }

    /// Leaves out the operands that the spiller has placed in memory.
    #[inline]
    fn add_alone(&mut self, m: &MachFunction, inst: InstId, clobbers: RegSet, position: u32) {
        let (start, operands) = (self.operands.mark(), m.operands_of(inst));
        let open_before = |index: u8| operands[..index.into()].iter().filter(|it| it.is_open()).count();
        for (open, at) in operands.iter().zip(m.insts[inst].operands.indices()).filter(|(it, _)| it.is_open()) {
            let constraint = match open.constraint {
                Constraint::Reuse(input) => Constraint::Reuse(open_before(input) as u8),
                other => other,
            };
            self.operands.push(operand(self.numbers.vreg(open.vreg), open.timing, constraint));
            self.sources.push(at as u32);
        }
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

    #[inline]
    fn add_inst(&mut self, first_operand: usize, clobbers: RegSet, move_positions: [u32; 2]) {
        let operands = self.operands.since(first_operand);
        self.insts.push(InstShape { operands, clobbers, is_branch: false, is_return: false, move_positions });
    }

    pub fn describe(&mut self, m: &MachFunction, cx: &Context, spilled: Option<&UseCounts>) {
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
        for (number, &id) in m.order.iter().enumerate() {
            shown[id].0 = ra::Block::new(number);
            m.successors(id).iter().for_each(|&successor| shown[successor].1 += 1);
        }
        for &id in &m.order {
            let (block, successors, first) = (&m.blocks[id], m.successors(id), self.insts.len() as u32);
            self.describe_block(m, cx, id, spilled);
            let last = self.insts.last_mut().expect("a block is never empty");
            (last.is_branch, last.is_return) = (!successors.is_empty(), successors.is_empty());
            let room = self.edges.collect(std::iter::repeat_n(ra::Block::invalid(), shown[id].1));
            self.blocks.push(BlockShape {
                insts: first..self.insts.len() as u32,
                successors: self.edges.collect(successors.iter().map(|&successor| shown[successor].0)),
                predecessors: room,
                params: self.vregs.collect(m.vreg_lists[block.params].iter().map(|&it| self.numbers.vreg(it))),
                args: self.vregs.collect(m.vreg_lists[block.args].iter().map(|&it| self.numbers.vreg(it))),
                is_cold: block.is_cold(),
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
