//! One walk over the code, which finds where each value is defined and which blocks name it.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;
use cranelift_entity::EntityRef;

use super::cycles::{Cycles, Nest};
use crate::ir::Table;
use crate::x86::{BlockId, Class, Code, Form, FrameObject, FrameSlot, InstId, MachFunction, MachInst, VReg};

pub const NEVER: f32 = f32::INFINITY;
const CALL_LENGTH: f32 = 20.0;

/// What an instruction adds to a distance.
pub fn length(inst: &MachInst) -> f32 {
    if inst.clobbers.is_empty() { 1.0 } else { CALL_LENGTH }
}

/// A way to get a value that makes its defining instruction needless.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Recipe {
    None,
    /// It is an argument that lies on the stack, and is loaded by this instruction.
    Incoming(FrameSlot, Code),
    /// It is a constant that is only passed, once, along an edge, where this instruction can make it.
    Constant(InstId),
}

#[derive(Clone, Copy)]
pub struct Origin {
    pub block: BlockId,
    pub recipe: Recipe,
    /// Nothing can be put between its definition and the end of the block.
    pub ends_block: bool,
    /// The position of its instruction in the code, or of its block for a parameter.
    pub start: u32,
    pub is_param: bool,
    /// If it leaves its block or is passed, a position of the code from which on it is never alive. Else zero.
    pub end: u32,
    latest_mention: u32,
}

/// That a block defines a value, or has it as an operand.
#[derive(Clone, Copy)]
pub struct Mention {
    pub value: VReg,
    /// From the start of the block to the first use; [`NEVER`] if the block defines it.
    pub first_use: f32,
    /// The place in [`super::distance::Distances::after`] of the last operand that names it.
    pub last: u32,
    /// That operand's instruction, by its position in the code.
    pub position: u32,
    /// Its mention in an earlier block.
    previous: u32,
}

#[derive(Clone, Copy, Default)]
pub struct BlockSummary {
    pub length: f32,
    mentions: (u32, u32),
    /// It shares a value with another block, other than by passing it.
    pub shares: bool,
}

pub struct SpillSurvey<'a> {
    pub origins: Table<'a, VReg, Origin>,
    pub blocks: Table<'a, BlockId, BlockSummary>,
    mentions: BumpVec<'a, Mention>,
}

impl<'a> SpillSurvey<'a> {
    /// Also gives [`super::distance::Distances::after`], as far as each block alone can tell.
    pub fn new(m: &MachFunction, cycles: &Cycles, arena: &'a Bump) -> (Self, &'a mut [f32]) {
        let blank = Origin {
            block: BlockId::new(0),
            recipe: Recipe::None,
            ends_block: false,
            start: 0,
            is_param: false,
            end: 0,
            latest_mention: 0,
        };
        let mut this = Self {
            origins: Table::new(arena, m.vreg_count as usize, blank),
            blocks: Table::new(arena, m.blocks.len(), BlockSummary::default()),
            mentions: BumpVec::with_capacity_in(m.operands.mark() + m.vreg_lists.mark(), arena),
        };
        let after = arena.alloc_slice_fill_copy(m.operands.mark() + m.vreg_lists.mark(), NEVER);
        let mut nest = Nest::new(arena);
        for &id in &m.order {
            nest.enter(m, cycles, id);
            let (block, first_mention, mut offset) = (&m.blocks[id], this.mentions.len() as u32, 0.0);
            for at in block.params.indices() {
                this.define(
                    m.vreg_lists[at],
                    Origin { block: id, start: block.code.start, is_param: true, ..blank },
                    m.operands.mark() + at,
                );
            }
            for (&inst, position) in m.body(id).iter().zip(block.code.clone()) {
                let operands = m.insts[inst].operands;
                for (operand, at) in m.operands[operands].iter().zip(operands.indices()) {
                    let origin = &mut this.origins[operand.vreg];
                    if operand.is_def() {
                        let (recipe, ends_block) = (recipe(m, inst), position + 1 == block.code.end);
                        this.define(
                            operand.vreg,
                            Origin { block: id, recipe, ends_block, start: position, ..blank },
                            at,
                        );
                    } else if origin.latest_mention >= first_mention {
                        let mention = &mut this.mentions[origin.latest_mention as usize];
                        after[mention.last as usize] = offset;
                        (mention.last, mention.position) = (at as u32, position);
                        origin.forget_constant();
                    } else {
                        let previous = std::mem::replace(&mut origin.latest_mention, this.mentions.len() as u32);
                        this.mentions.push(Mention {
                            value: operand.vreg,
                            first_use: offset,
                            last: at as u32,
                            position,
                            previous,
                        });
                        this.carry(m, &nest, operand.vreg, id);
                    }
                }
                offset += length(&m.insts[inst]);
            }
            for &arg in &m.vreg_lists[block.args] {
                let origin = &mut this.origins[arg];
                if origin.block != id {
                    this.carry(m, &nest, arg, id);
                } else if std::mem::replace(&mut origin.end, block.code.end) != 0 {
                    origin.forget_constant();
                }
            }
            let summary = &mut this.blocks[id];
            (summary.length, summary.mentions) = (offset, (first_mention, this.mentions.len() as u32));
        }
        (this, after)
    }

    #[inline]
    pub fn mentions_in(&self, block: BlockId) -> &[Mention] {
        let (start, end) = self.blocks[block].mentions;
        &self.mentions[start as usize..end as usize]
    }

    /// From the last to the first.
    pub fn mentions_of(&self, value: VReg) -> impl Iterator<Item = &Mention> {
        let latest = self.mentions.get(self.origins[value].latest_mention as usize);
        std::iter::successors(latest, |mention| self.mentions.get(mention.previous as usize))
    }

    #[inline]
    fn define(&mut self, value: VReg, origin: Origin, at: usize) {
        self.origins[value] = Origin { latest_mention: self.mentions.len() as u32, ..origin };
        self.mentions.push(Mention {
            value,
            first_use: NEVER,
            last: at as u32,
            position: origin.start,
            previous: u32::MAX,
        });
    }

    /// Notes that a value has to reach another block.
    #[inline]
    fn carry(&mut self, m: &MachFunction, nest: &Nest, value: VReg, user: BlockId) {
        let origin = &mut self.origins[value];
        let end = nest.end_after(m.blocks[origin.block].code.start).unwrap_or(m.blocks[user].code.end);
        origin.end = end;
        origin.forget_constant();
        (self.blocks[origin.block].shares, self.blocks[user].shares) = (true, true);
    }
}

impl Origin {
    #[inline]
    fn forget_constant(&mut self) {
        if matches!(self.recipe, Recipe::Constant(_)) {
            self.recipe = Recipe::None;
        }
    }
}

#[inline]
fn recipe(m: &MachFunction, id: InstId) -> Recipe {
    let inst = &m.insts[id];
    let is_load = |code| matches!(code, Code::Mov_r32_rm32 | Code::Movss_xmm_xmmm32 | Code::Movsd_xmm_xmmm64);
    match (inst.form, inst.template.code, inst.frame) {
        (Form::Plain, Code::Mov_r32_imm32, _) | (Form::Undefined, ..) => Recipe::Constant(id),
        (Form::Zero, ..) if m.operands_of(id)[0].vreg.class() == Class::Int => Recipe::Constant(id),
        (Form::Argument, code, Some(slot)) if is_load(code) && matches!(m.frame[slot], FrameObject::Incoming(_)) => {
            Recipe::Incoming(slot, code)
        }
        _ => Recipe::None,
    }
}
