//! Copies regions of a function within it, and then restores SSA form.
//!
//! A value that is used outside its region then has several definitions. It becomes a variable that each of them
//! stores, and mem2reg does the rest.

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use super::mem2reg;
use crate::analysis::Dominators;
use crate::debug::{self, Duplicates};
use crate::ir::{
    Access, Align, Block, BlockData, CallFlags, Context, Editor, Function, Lists, Op, Slot, StackSlot, Table, Type,
    Value,
};

pub struct Duplicator<'a> {
    arena: &'a Bump,
    /// The first block of the region that holds each original block and value.
    block_regions: Table<'a, Block, Option<Block>>,
    value_regions: Table<'a, Value, Option<Block>>,
    /// A block, the original of a value, and that value's definition in the block.
    definitions: Vec<(Block, (Value, Value))>,
    duplicates: Duplicates,
}

/// Whether a block may exist twice.
pub fn can_duplicate(f: &Function, block: Block) -> bool {
    f.body(block).iter().all(|&value| match f.op(value) {
        Op::Call(call) => {
            !f.calls[call].flags.intersects(CallFlags::NO_DUPLICATE | CallFlags::RETURNS_TWICE | CallFlags::MUST_TAIL)
        }
        Op::Asm(_) | Op::LandingPad(_) | Op::Alloca(_) => false,
        op => !op.is_terminator() || matches!(op, Op::Jump(_) | Op::Branch(_) | Op::Switch(_)),
    })
}

/// Whether the edges of a block may lead elsewhere. Those to a label or a landing pad may not.
pub fn can_redirect(f: &Function, block: Block, edge: usize) -> bool {
    match f.op(f.terminator(block)) {
        Op::Invoked(edges) => edge == edges.indices().start,
        op => matches!(op, Op::Jump(_) | Op::Branch(_) | Op::Switch(_)),
    }
}

impl<'a> Duplicator<'a> {
    pub fn new(f: &Function, arena: &'a Bump) -> Self {
        let (block_regions, value_regions) =
            (Table::new(arena, f.blocks.len(), None), Table::new(arena, f.insts.len(), None));
        Self { arena, block_regions, value_regions, definitions: Vec::new(), duplicates: Duplicates::default() }
    }

    /// Copies blocks that the first dominates, and gives the copy of that; the others are numbered after it. Edges
    /// between them stay in the copy, but for those to the first. Two regions are the same or apart.
    pub fn copy(&mut self, f: &mut Function, region: &[Block]) -> Block {
        let first = f.blocks.next_key();
        let blocks: FxHashMap<Block, Block> = region
            .iter()
            .copied()
            .zip(first.as_u32()..)
            .map(|(old, new)| (old, Block::from_u32(new)))
            .skip(1)
            .collect();
        let (mut values, mut list) = (FxHashMap::default(), Vec::new());
        for &block in region {
            let is_first_copy = self.block_regions[block].replace(region[0]).is_none();
            let BlockData { params, insts } = f.blocks[block];
            for at in params.indices().chain(insts.indices()) {
                let (original, copy) = (f.lists[at], f.duplicate(f.lists[at]));
                f.map_uses(copy, |_, used| values.get(&used).copied().unwrap_or(used));
                for edge in f.op(copy).edges().indices() {
                    f.edges[edge].target = blocks.get(&f.edges[edge].target).copied().unwrap_or(f.edges[edge].target);
                }
                if let Op::Call(call) = f.op(copy) {
                    let own =
                        crate::ir::Signature { params: f.param_attrs.duplicate(f.calls[call].params), ..f.calls[call] };
                    f[copy].op = Op::Call(f.calls.push(own));
                }
                if f.ty(copy) != Type::VOID {
                    self.value_regions[original] = Some(region[0]);
                    self.definitions.push((f.blocks.next_key(), (original, copy)));
                    self.definitions.extend(is_first_copy.then_some((block, (original, original))));
                    values.insert(original, copy);
                }
                if f.subprogram.is_some() {
                    self.duplicates.add(f, (original, block, region[0]), (copy, f.blocks.next_key(), first));
                }
                list.push(copy);
            }
            let (params, insts) = list.split_at(params.len());
            f.blocks.push(BlockData { params: f.lists.add(params), insts: f.lists.add(insts) });
            list.clear();
        }
        first
    }

    fn is_foreign(&self, block: Block, used: Value) -> bool {
        self.value_regions
            .get(used)
            .flatten()
            .is_some_and(|region| self.block_regions.get(block).flatten() != Some(region))
    }

    /// Ends the work, once edges lead to the copies. The `dominators` are those from before.
    pub fn finish(self, f: &mut Function, dominators: &Dominators, cx: &Context) {
        f.reorder(self.arena);
        let mut foreign = Vec::new();
        for &block in &f.order {
            for &value in f.body(block) {
                f.for_each_use(value, |used| foreign.extend(self.is_foreign(block, used).then_some(used)));
            }
        }
        let mut slots: Table<Value, Option<Slot>> = Table::new(self.arena, f.insts.len(), None);
        let size = |ty| cx.module.types.size(ty) as u32;
        foreign.retain(|&value| {
            slots[value].is_none()
                && slots[value].replace(f.slots.push(StackSlot::new(size(f.ty(value)), Align::of(4)))).is_none()
        });
        debug::resolve_formulas(f);
        if foreign.is_empty() {
            return self.duplicates.finish(f, std::iter::empty(), self.arena);
        }
        // Each variable is undefined where it is not yet needed, which keeps its parameters near.
        let scope = |value: Value| dominators.parent(self.value_regions[value].expect("it is in a region"));
        let scopes = Lists::new(f.blocks.len(), foreign.iter().map(|&value| (scope(value), value)), self.arena);
        let stored = self.definitions.iter().copied().filter(|(_, (original, _))| slots[*original].is_some());
        let stored = Lists::new(f.blocks.len(), stored, self.arena);
        let access = Access::plain(Align::of(4));
        let address = |ed: &mut Editor, value: Value| {
            ed.f.add(Op::Slot(slots[value].expect("it is a variable")), Type::PTR, &[], 0)
        };
        let mut current = None;
        Editor::new(f, self.arena).edit(|ed, value| {
            let (block, op) = (ed.block(), ed.f.op(value));
            if !matches!(op, Op::LandingPad(_)) && current.replace(block) != Some(block) {
                for &variable in scopes.of(block) {
                    let (undefined, address) = (ed.undef(ed.f.ty(variable)), address(ed, variable));
                    ed.store(undefined, address, 0, access);
                }
            }
            // What the edges of an `invoke` or a `callbr` carry is fetched in front of it.
            let terminator = ed.f.terminator(block);
            let ends_block =
                ed.f.is_invoke(value) || matches!((op, ed.f.op(terminator)), (Op::Asm(_), Op::AsmJumped(_)));
            let mut loaded = FxHashMap::default();
            for user in [value].into_iter().chain(ends_block.then_some(terminator)) {
                let edges = ed.f.op(user).edges().indices().map(|edge| ed.f.edges[edge].args);
                let lists: smallvec::SmallVec<[_; 3]> = edges.chain([ed.f[user].args]).collect();
                for at in lists.into_iter().flat_map(|list| list.indices()) {
                    let used = ed.f.lists[at];
                    if self.is_foreign(block, used) {
                        ed.f.lists[at] = *loaded.entry(used).or_insert_with(|| {
                            let address = address(ed, used);
                            ed.load(ed.f.ty(used), address, 0, access)
                        });
                    }
                }
            }
            for &(original, definition) in if op.is_terminator() { stored.of(block) } else { &[] } {
                let address = address(ed, original);
                ed.store(definition, address, 0, access);
            }
            ed.keep(value);
        });
        let mut variables = Table::new(self.arena, f.slots.len(), None);
        foreign.iter().for_each(|&value| variables[slots[value].expect("it was given one")] = Some(f.ty(value)));
        let is_promoted = mem2reg::promote(f, &variables, cx);
        let promoted = foreign.iter().filter_map(|&value| Some((slots[value].filter(|_| is_promoted)?, value)));
        self.duplicates.finish(f, promoted, self.arena);
    }
}
