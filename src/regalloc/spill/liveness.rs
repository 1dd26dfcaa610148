//! Where each value is defined, and which values are alive on entry to each block.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;
use cranelift_entity::EntityRef;

use super::distance::length;
use crate::ir::{Lists, Table};
use crate::x86::{BlockId, Code, Exit, Form, FrameObject, FrameSlot, InstId, MachFunction, VReg};

/// Live values, summed over blocks, that are tracked for each instruction. Past that, the count would
/// be quadratic, and so would regalloc2's own.
const BUDGET: usize = 32;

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
    pub leaves_block: bool,
    latest_user: Option<BlockId>,
    is_passed: bool,
}

type ByBlock<'a, T> = Lists<'a, BlockId, T>;

pub struct Liveness<'a> {
    pub origins: Table<'a, VReg, Origin>,
    pub predecessors: ByBlock<'a, BlockId>,
    /// Sorted, and without the block's own parameters.
    pub live_in: ByBlock<'a, VReg>,
    /// A stub that names no other block's value. It shares its target's part of `live_in`.
    pub is_transparent: Table<'a, BlockId, bool>,
    /// In instructions, as distances count them.
    pub lengths: Table<'a, BlockId, f32>,
    /// The budget ran out. `live_in` is empty, and whatever leaves its block counts as alive everywhere.
    pub is_coarse: bool,
    /// The order, cut so that each outermost loop is one piece. Each says whether it is a loop.
    pub regions: &'a [(&'a [BlockId], bool)],
}

/// Whether the edge between two blocks goes back in the order.
pub fn is_back_edge(m: &MachFunction, from: BlockId, to: BlockId) -> bool {
    m.blocks[from].code.start >= m.blocks[to].code.start
}

impl<'a> Liveness<'a> {
    pub fn new(m: &MachFunction, arena: &'a Bump) -> Self {
        let leaving = |&block: &BlockId| m.successors(block).iter().map(move |&successor| (successor, block));
        let predecessors = Lists::new(m.blocks.len(), m.order.iter().flat_map(leaving), arena);
        let Survey { origins, far_uses, lengths, is_closed: mut is_transparent } = survey(m, arena);
        for &block in &m.order {
            let follows_branch = matches!(predecessors.of(block), &[only] if m.blocks[only].exit != Exit::Jump);
            is_transparent[block] &= follows_branch && m.blocks[block].exit == Exit::Jump;
        }
        let by_value = Lists::new(m.vreg_count as usize, far_uses.iter().map(|&it| (it.0, it)), arena);
        let source = |from| if is_transparent[from] { predecessors.of(from)[0] } else { from };
        let pairs = explore(m, &origins, &predecessors.map(source, arena), by_value.items, arena);
        let mut live_in = Lists::new(m.blocks.len(), pairs.as_deref().unwrap_or_default().iter().copied(), arena);
        for &stub in m.order.iter().filter(|&&block| is_transparent[block]) {
            live_in.share(stub, m.successors(stub)[0]);
        }
        let (regions, is_coarse) = (regions(m, &predecessors, arena), pairs.is_none());
        Self { origins, predecessors, live_in, is_transparent, lengths, is_coarse, regions }
    }
}

fn regions<'a>(m: &MachFunction, predecessors: &ByBlock<BlockId>, arena: &'a Bump) -> &'a [(&'a [BlockId], bool)] {
    let mut regions = BumpVec::new_in(arena);
    let mut rest = &*arena.alloc_slice_copy(&m.order);
    while !rest.is_empty() {
        // The region goes on to the last block that jumps back into it.
        let (mut length, mut reach) = (0, 0);
        while let Some(&block) = rest.get(length).filter(|&&block| length == 0 || m.blocks[block].code.start < reach) {
            let back_edges = predecessors.of(block).iter().filter(|&&from| is_back_edge(m, from, block));
            reach = back_edges.fold(reach, |reach, &from| reach.max(m.blocks[from].code.end));
            length += 1;
        }
        regions.push((rest.split_off(..length).expect("they were counted"), reach > 0));
    }
    regions.into_bump_slice()
}

fn recipe(m: &MachFunction, id: InstId) -> Recipe {
    let inst = &m.insts[id];
    let is_load = matches!(inst.template.code, Code::Mov_r32_rm32 | Code::Movss_xmm_xmmm32 | Code::Movsd_xmm_xmmm64);
    match (inst.form, inst.frame) {
        (Form::Argument, Some(slot)) if is_load && matches!(m.frame[slot], FrameObject::Incoming(_)) => {
            Recipe::Incoming(slot, inst.template.code)
        }
        (Form::Zero, _) if m.operands_of(id)[0].vreg.class() == crate::x86::Class::Int => Recipe::Constant(id),
        (Form::Undefined, _) => Recipe::Constant(id),
        (Form::Plain, _) if inst.template.code == Code::Mov_r32_imm32 => Recipe::Constant(id),
        _ => Recipe::None,
    }
}

type Use = (VReg, BlockId);

struct Survey<'a> {
    origins: Table<'a, VReg, Origin>,
    /// Each value's uses outside its own block.
    far_uses: BumpVec<'a, Use>,
    lengths: Table<'a, BlockId, f32>,
    /// A block that shares no value with another, but by passing it.
    is_closed: Table<'a, BlockId, bool>,
}

fn survey<'a>(m: &MachFunction, arena: &'a Bump) -> Survey<'a> {
    let blank = Origin {
        block: BlockId::new(0),
        recipe: Recipe::None,
        ends_block: false,
        leaves_block: false,
        latest_user: None,
        is_passed: false,
    };
    let mut origins = Table::new(arena, m.vreg_count as usize, blank);
    let mut far_uses = BumpVec::with_capacity_in(m.code.len(), arena);
    let mut lengths = Table::new(arena, m.blocks.len(), 0.0);
    let mut is_closed = Table::new(arena, m.blocks.len(), true);
    for &block in &m.order {
        let mut note_use = |origin: &mut Origin, vreg| {
            if origin.block != block && origin.latest_user.replace(block) != Some(block) {
                (origin.leaves_block, is_closed[block], is_closed[origin.block]) = (true, false, false);
                far_uses.push((vreg, block));
            }
        };
        m.vreg_lists[m.blocks[block].params].iter().for_each(|&param| origins[param].block = block);
        let body = m.body(block);
        for (index, &inst) in body.iter().enumerate() {
            lengths[block] += length(&m.insts[inst]);
            for operand in m.operands_of(inst) {
                let origin = &mut origins[operand.vreg];
                if operand.is_def() {
                    *origin = Origin { block, recipe: recipe(m, inst), ends_block: index + 1 == body.len(), ..blank };
                } else {
                    note_use(origin, operand.vreg);
                    if matches!(origin.recipe, Recipe::Constant(_)) {
                        origin.recipe = Recipe::None;
                    }
                }
            }
        }
        for &arg in &m.vreg_lists[m.blocks[block].args] {
            let origin = &mut origins[arg];
            note_use(origin, arg);
            if matches!(origin.recipe, Recipe::Constant(_))
                && (origin.leaves_block || std::mem::replace(&mut origin.is_passed, true))
            {
                origin.recipe = Recipe::None;
            }
        }
    }
    Survey { origins, far_uses, lengths, is_closed }
}

/// Walks up from each use to its definition.
fn explore<'a>(
    m: &MachFunction,
    origins: &Table<VReg, Origin>,
    predecessors: &ByBlock<BlockId>,
    far_uses: &[Use],
    arena: &'a Bump,
) -> Option<BumpVec<'a, (BlockId, VReg)>> {
    let mut latest = Table::new(arena, m.blocks.len(), None);
    let mut pairs = BumpVec::with_capacity_in(2 * m.code.len(), arena);
    let (mut budget, mut explored) = (BUDGET * m.code.len(), 0);
    for &(vreg, user) in far_uses {
        latest[origins[vreg].block] = Some(vreg);
        let mut reached = std::slice::from_ref(&user);
        loop {
            budget = budget.checked_sub(reached.len())?;
            for &block in reached {
                if latest[block].replace(vreg) != Some(vreg) {
                    pairs.push((block, vreg));
                }
            }
            let Some(&(block, _)) = pairs.get(explored) else { break };
            (reached, explored) = (predecessors.of(block), explored + 1);
        }
    }
    Some(pairs)
}
