//! Copies the blocks of one function into another, less what an evaluation has decided.

use bumpalo::Bump;
use smallvec::SmallVec;

use super::evaluate::{Evaluation, Known};
use crate::debug::{InlinedCopy, Renumbering};
use crate::ir::{
    Bits, Block, BlockData, Contents, Edge, Function, Inst, Marker, Op, ParamAttrs, Pool, Pos, Signature, Slot, Span,
    Table, Value,
};

pub struct Copier<'a> {
    from: &'a Function,
    evaluation: Option<&'a Evaluation<'a>>,
    values: Table<'a, Value, Option<Value>>,
    blocks: Table<'a, Block, Option<Block>>,
    slots: Table<'a, Slot, Option<Slot>>,
    inlined: Option<InlinedCopy<'a>>,
}

impl<'a> Copier<'a> {
    pub fn new(from: &'a Function, evaluation: Option<&'a Evaluation<'a>>, arena: &'a Bump) -> Self {
        let (values, slots) = (Table::new(arena, from.insts.len(), None), Table::new(arena, from.slots.len(), None));
        Self { from, evaluation, values, blocks: Table::new(arena, from.blocks.len(), None), slots, inlined: None }
    }

    /// [`Self::copy`], for the call at a position.
    pub fn inline(mut self, to: &mut Function, arguments: &[Value], call: Pos) {
        self.inlined =
            (to.subprogram.is_some() || self.from.subprogram.is_some()).then(|| InlinedCopy::new(to, self.from, call));
        self.copy(to, Some(arguments));
        self.inlined.take().into_iter().for_each(|inlined| inlined.finish(to, self.renumbering()));
    }

    fn renumbering(&self) -> Renumbering<'_> {
        Renumbering { from: self.from, values: &self.values, slots: &self.slots }
    }

    fn pos(&mut self, to: &mut Function, value: Value) -> Pos {
        let pos = self.from[value].pos;
        self.inlined.as_mut().map_or(pos, |inlined| inlined.pos(to, pos))
    }

    /// The copies are the last blocks of `to`, in order. The first stands for the entry, and has `arguments`, if any
    /// are given, in place of its parameters.
    pub fn copy(&mut self, to: &mut Function, arguments: Option<&[Value]>) {
        let from = self.from;
        let evaluation = self.evaluation;
        let order = || from.order.iter().copied().filter(|&block| evaluation.is_none_or(|it| it.is_reached(block)));
        let size: usize = order().map(|block| from.body(block).len()).sum();
        to.insts.reserve(size + size / 2);
        to.lists.reserve(3 * size);
        to.blocks.reserve(from.order.len());
        to.edges.reserve(from.order.len() * 3 / 2);
        let mut list = SmallVec::<[Value; 32]>::new();
        for block in order() {
            list.clear();
            match arguments.filter(|_| block == Function::ENTRY) {
                Some(arguments) => from
                    .params(block)
                    .iter()
                    .zip(arguments)
                    .for_each(|(&param, &argument)| self.values[param] = Some(argument)),
                None => list.extend(from.params(block).iter().map(|&param| self.instruction(to, param))),
            }
            self.blocks[block] = Some(to.blocks.push(BlockData { params: to.lists.add(&list), insts: Span::EMPTY }));
        }
        for block in order() {
            list.clear();
            for &value in from.body(block) {
                match evaluation.map(|it| {
                    (it.get(from, value), from.op(value).is_terminator().then(|| it.decided.get(&block)).flatten())
                }) {
                    Some((_, Some(&taken))) => {
                        let edges = self.edges(to, from.op(value).edges().slice(taken..taken + 1));
                        let pos = self.pos(to, value);
                        list.push(to.add_inst(Inst { op: Op::Jump(edges), args: Span::EMPTY, pos, ..from[value] }));
                    }
                    Some((Known::Number(number), _)) => {
                        self.values[value] = Some(to.add(Op::Const(Bits::new(number.bits)), from.ty(value), &[], 0))
                    }
                    _ => list.push(self.instruction(to, value)),
                }
            }
            to.blocks[self.blocks[block].expect("it was made above")].insts = to.lists.add(&list);
        }
    }

    /// Only a constant is met before it is copied, and the types' depth limits the recursion through those.
    #[inline]
    fn value(&mut self, to: &mut Function, value: Value) -> Value {
        self.values[value].unwrap_or_else(|| self.instruction(to, value))
    }

    fn list(&mut self, to: &mut Function, list: Span<Value>) -> Span<Value> {
        let copy = to.lists.add(&self.from.lists[list]);
        copy.indices().for_each(|at| to.lists[at] = self.value(to, to.lists[at]));
        copy
    }

    fn edges(&mut self, to: &mut Function, edges: Span<Edge>) -> Span<Edge> {
        let from = self.from;
        let copy = |edge: &Edge| Edge {
            target: self.blocks[edge.target].expect("it is reached"),
            args: self.list(to, edge.args),
            ..*edge
        };
        let edges: SmallVec<[Edge; 2]> = from.edges[edges].iter().map(copy).collect();
        to.edges.add(&edges)
    }

    fn slot(&mut self, to: &mut Function, slot: Slot) -> Slot {
        *self.slots[slot].get_or_insert_with(|| to.slots.push(self.from.slots[slot]))
    }

    fn instruction(&mut self, to: &mut Function, value: Value) -> Value {
        let (from, mut inst) = (self.from, self.from[value]);
        inst.args = self.list(to, inst.args);
        inst.pos = self.pos(to, value);
        match &mut inst.op {
            Op::Slot(slot) | Op::Lifetime(Marker::Start(slot) | Marker::End(slot)) => *slot = self.slot(to, *slot),
            Op::Call(call) => *call = to.calls.push(signature(from, from.calls[*call], &mut to.param_attrs)),
            Op::Asm(asm) => *asm = to.asms.push(from.asms[*asm].clone()),
            Op::LandingPad(pad) => *pad = to.add_pad(from.pads[*pad].clone()),
            Op::Shuffle(mask) => *mask = to.masks.add(&from.masks[*mask]),
            op => op.edges_mut().into_iter().for_each(|edges| *edges = self.edges(to, *edges)),
        }
        *self.values[value].insert(to.add_inst(inst))
    }
}

fn signature(from: &Function, signature: Signature, pool: &mut Pool<ParamAttrs>) -> Signature {
    Signature { params: pool.add(&from.param_attrs[signature.params]), ..signature }
}

/// A copy without the values and blocks that passes have left behind, and with its blocks numbered in order.
pub fn compacted(f: &mut Function, arena: &Bump) -> Function {
    let mut parts = Function::default();
    swap_parts(f, &mut parts);
    let mut compact = f.clone();
    swap_parts(f, &mut parts);

    compact.contents &= !Contents::OF_VALUES;
    compact.signature = signature(f, f.signature, &mut compact.param_attrs);
    let mut copier = Copier::new(f, None, arena);
    copier.copy(&mut compact, None);
    copier.renumbering().apply(&mut compact);
    compact.order.extend(compact.blocks.keys());
    compact.block_names.retain_mut(|(block, _)| copier.blocks[*block].map(|copy| *block = copy).is_some());
    for index in 0..compact.labels.len() {
        let block = &mut copier.blocks[compact.labels[index].1];
        compact.labels[index].1 = *block.get_or_insert_with(|| compact.blocks.push(BlockData::default()));
    }
    // The copier leaves room to grow, and a clone has none.
    compact.clone()
}

/// Exchanges what [`Copier`] makes anew.
fn swap_parts(a: &mut Function, b: &mut Function) {
    macro_rules! swap {
        ($($part:ident),*) => { $(std::mem::swap(&mut a.$part, &mut b.$part);)* };
    }
    swap!(insts, blocks, order, lists, edges, masks, param_attrs, slots, calls, asms, pads);
}
