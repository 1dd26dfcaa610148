//! Where each value is defined, and which values are alive on entry to each block.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;
use cranelift_entity::EntityRef;

use crate::ir::{Lists, Table};
use crate::x86::{BlockId, Code, Form, FrameObject, FrameSlot, InstId, MachFunction, VReg};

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
        let (origins, far_uses) = survey(m, arena);
        let by_value = Lists::new(m.vreg_count as usize, far_uses.iter().map(|&far_use| (far_use.0, far_use)), arena);
        let pairs = explore(m, &origins, &predecessors, by_value.items, arena);
        let live_in = Lists::new(m.blocks.len(), pairs.as_deref().unwrap_or_default().iter().copied(), arena);
        Self { regions: regions(m, &predecessors, arena), origins, predecessors, live_in, is_coarse: pairs.is_none() }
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

/// Also lists each value's uses outside its own block.
fn survey<'a>(m: &MachFunction, arena: &'a Bump) -> (Table<'a, VReg, Origin>, BumpVec<'a, Use>) {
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
    for &block in &m.order {
        let mut note_use = |origin: &mut Origin, vreg| {
            if origin.block != block && origin.latest_user.replace(block) != Some(block) {
                origin.leaves_block = true;
                far_uses.push((vreg, block));
            }
        };
        m.vreg_lists[m.blocks[block].params].iter().for_each(|&param| origins[param].block = block);
        let body = m.body(block);
        for (index, &inst) in body.iter().enumerate() {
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
    (origins, far_uses)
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
    let mut pending = BumpVec::with_capacity_in(m.blocks.len(), arena);
    let mut pairs = BumpVec::with_capacity_in(m.code.len(), arena);
    let mut budget = BUDGET * m.code.len();
    for &(vreg, block) in far_uses {
        pending.push(block);
        while let Some(block) = pending.pop() {
            budget = budget.checked_sub(1)?;
            if block != origins[vreg].block && latest[block].replace(vreg) != Some(vreg) {
                pairs.push((block, vreg));
                pending.extend(predecessors.of(block).iter().copied());
            }
        }
    }
    Some(pairs)
}
