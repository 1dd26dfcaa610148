//! Phis become block parameters. Their inputs move to the edges once all blocks are known.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::{Binding, BodyBuilder};
use crate::ir::{Block, Fault, Function, Op, Pos, Result, Span, Type, Value};

const NO_PREDECESSOR: &str = "is not a predecessor of this phi's block";

#[derive(Default)]
pub struct Phis {
    phis: Vec<Phi>,
    pub inputs: Vec<PhiInput>,
    /// What is known of each predecessor of the block that is being connected.
    sources: SecondaryMap<Block, EdgesFrom>,
    /// The code of constant expressions among the inputs, which goes to the entry block.
    pub hoisted: Vec<Value>,
}

struct Phi {
    block: Block,
    value: Value,
    inputs: Range<usize>,
}

/// The value that a phi takes from one block.
#[derive(Clone, Copy)]
pub struct PhiValue {
    value: Value,
    home: Option<Block>,
    is_constant: bool,
}

impl PhiValue {
    #[inline]
    pub fn constant(value: Value) -> Self {
        Self { value, home: Some(Function::ENTRY), is_constant: true }
    }
}

#[derive(Clone, Copy)]
pub struct PhiInput {
    pub value: Value,
    /// The block that defines the value, if that was known.
    pub home: Option<Block>,
    is_constant: bool,
    pub from: Block,
    /// Where that block is named.
    from_pos: Pos,
}

#[derive(Clone, Copy, Default)]
struct EdgesFrom {
    target: Option<Block>,
    /// What its edges carry.
    args: Span<Value>,
    edges: usize,
    /// How many inputs have named it, over all phis so far, and the last of them.
    named: usize,
    input: usize,
}

impl Phis {
    pub fn reset(&mut self) {
        self.phis.clear();
        self.inputs.clear();
        self.sources.clear();
        self.hoisted.clear();
    }

    /// The parameters of the block that was read last.
    pub fn of_block(&self, block: Block) -> impl Iterator<Item = Value> {
        let first = self.phis.iter().rposition(|phi| phi.block != block).map_or(0, |other| other + 1);
        self.phis[first..].iter().map(|phi| phi.value)
    }
}

impl BodyBuilder<'_> {
    /// Gives a mark for [`Self::end_phi`]. The inputs are added in between.
    #[inline]
    pub fn begin_phi(&self) -> Result<usize> {
        if !self.is_at_top_of_block() {
            return Err(Fault::at(self.origin, "a phi must stand at the top of a block that has predecessors"));
        }
        Ok(self.phis.inputs.len())
    }

    /// A phi's use of a value, which may be defined later.
    #[inline]
    pub fn incoming(&mut self, binding: &mut Binding, ty: Type, pos: Pos) -> Result<PhiValue> {
        self.look_up(binding, ty, pos).map(|(value, home)| PhiValue { value, home, is_constant: false })
    }

    #[inline]
    pub fn add_incoming(&mut self, PhiValue { value, home, is_constant }: PhiValue, from: Block, from_pos: Pos) {
        self.phis.inputs.push(PhiInput { value, home, is_constant, from, from_pos });
    }

    #[inline]
    pub fn end_phi(&mut self, mark: usize, ty: Type, binding: &mut Binding) -> Result<()> {
        self.phis.hoisted.append(&mut self.list);
        let value = self.leaf(Op::Param, ty);
        let value = self.define_value(binding, value)?;
        self.phis.phis.push(Phi { block: self.block, value, inputs: mark..self.phis.inputs.len() });
        Ok(())
    }

    /// Gives each edge its arguments. After a fault, the edges into that block and later ones have none.
    pub(super) fn connect_phis(&mut self) -> Result<()> {
        let all = std::mem::take(&mut self.phis.phis);
        let result = all.chunk_by(|a, b| a.block == b.block).try_for_each(|phis| self.connect_block(phis));
        self.phis.phis = all;
        result
    }

    fn connect_block(&mut self, phis: &[Phi]) -> Result<()> {
        let block = phis[0].block;
        let edges = self.predecessors.of(block).count();
        // Only these get arguments, so that there is an input for each that is made.
        let complete = phis.iter().take_while(|phi| phi.inputs.len() == edges).count();
        let params = self.f.blocks[block].params.slice(0..complete);
        for (_, from) in self.predecessors.of(block) {
            let source = &mut self.phis.sources[from];
            if source.target != Some(block) {
                *source =
                    EdgesFrom { target: Some(block), args: self.f.lists.duplicate(params), ..EdgesFrom::default() };
            }
            source.edges += 1;
        }
        for (column, phi) in phis.iter().enumerate() {
            for input in phi.inputs.clone() {
                self.take_input(block, column, input)?;
            }
            if column == complete {
                return Err(self.miscounted(phi, edges));
            }
        }
        for (edge, from) in self.predecessors.of(block) {
            let EdgesFrom { args, edges, .. } = self.phis.sources[from];
            self.f.edges[edge].args = if edges == 1 { args } else { self.f.lists.duplicate(args) };
        }
        Ok(())
    }

    fn miscounted(&self, phi: &Phi, edges: usize) -> Fault {
        let message = format!("this phi has {} inputs, but {edges} edges lead to its block", phi.inputs.len());
        Fault::at(self.f[phi.value].pos, message + "; it needs one for each predecessor")
    }

    /// After a fault, finds the first phi that is wrong whatever edges the rest of the input would add.
    #[cold]
    pub(super) fn check_phis_so_far(&self) -> Result<()> {
        for phis in self.phis.phis.chunk_by(|a, b| a.block == b.block) {
            let edges: Vec<Block> = self.predecessors.of(phis[0].block).map(|(_, from)| from).collect();
            let sources: FxHashSet<Block> = edges.iter().copied().collect();
            let is_stranger = |input: &&PhiInput| !self.f.body(input.from).is_empty() && !sources.contains(&input.from);
            for phi in phis {
                if let Some(&input) = self.phis.inputs[phi.inputs.clone()].iter().find(is_stranger) {
                    return Err(self.about(input.from_pos, NO_PREDECESSOR));
                } else if phi.inputs.len() < edges.len() {
                    return Err(self.miscounted(phi, edges.len()));
                }
            }
        }
        Ok(())
    }

    fn take_input(&mut self, block: Block, column: usize, index: usize) -> Result<()> {
        let input = self.phis.inputs[index];
        let source = &mut self.phis.sources[input.from];
        let complaint = if source.target != Some(block) {
            NO_PREDECESSOR
        } else if source.named == source.edges * column {
            (source.named, source.input) = (source.named + 1, index);
            if let Some(arg) = self.f.lists[source.args].get_mut(column) {
                *arg = input.value;
            }
            return Ok(());
        } else if source.named == source.edges * (column + 1) {
            "is named by this phi more often than it branches here"
        } else {
            source.named += 1;
            let earlier = self.phis.inputs[source.input];
            if earlier.value == input.value
                || earlier.is_constant && input.is_constant && self.same_constant(earlier.value, input.value)
            {
                return Ok(());
            }
            "is given two different values by this phi"
        };
        Err(self.about(input.from_pos, complaint))
    }

    /// Each mention of a constant is a tree of values of its own, so constants are compared by structure.
    fn same_constant(&self, a: Value, b: Value) -> bool {
        let (f, mut pending) = (&self.f, smallvec::SmallVec::<[_; 4]>::from_slice(&[(a, b)]));
        while let Some((a, b)) = pending.pop() {
            let same_op = match (f.op(a), f.op(b)) {
                (Op::Shuffle(a), Op::Shuffle(b)) => f.masks[a] == f.masks[b],
                (a, b) => a == b,
            };
            if !same_op || f.ty(a) != f.ty(b) || f.args(a).len() != f.args(b).len() {
                return false;
            }
            pending.extend(f.args(a).iter().copied().zip(f.args(b).iter().copied()));
        }
        true
    }
}
