//! Phis become block parameters. Their inputs move to the edges once all blocks are known.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::Parser;
use super::locals::LocalName;
use crate::ir::{Block, Edge, Fault, Flags, Function, Op, Pos, Result, Span, Type, Value};

const NO_PREDECESSOR: &str = "is not a predecessor of this phi's block";

#[derive(Default)]
pub struct Phis {
    phis: Vec<Phi>,
    inputs: Vec<Input>,
    /// What is known of each predecessor of the block that is being connected.
    sources: SecondaryMap<Block, Source>,
    /// The code of constant expressions among the inputs, which goes to the entry block.
    pub hoisted: Vec<Value>,
}

struct Phi {
    block: Block,
    value: Value,
    inputs: Range<usize>,
}

#[derive(Clone, Copy)]
pub struct Input {
    pub value: Value,
    pub from: Block,
    /// Where the two are written.
    pub value_pos: Pos,
    pub from_pos: Pos,
}

#[derive(Clone, Copy, Default)]
struct Source {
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

impl<'a> Parser<'a, '_> {
    /// Reads `label %name`, and adds an edge to it from the current block.
    #[inline]
    pub(super) fn edge(&mut self) -> Result<()> {
        if !self.text.eat_printed(b"label ") {
            self.text.expect_word("label")?;
        }
        let (pos, name) = (self.text.pos(), LocalName::read(&mut self.text)?);
        self.edge_to((name, pos))
    }

    /// Adds an edge from the current block to the one that is named at `pos`.
    #[inline(always)]
    pub(super) fn edge_to(&mut self, (name, pos): (LocalName<'a>, Pos)) -> Result<()> {
        let target = self.block_named(name, pos)?;
        if target == Function::ENTRY {
            return Err(Fault::at(pos, "the entry block cannot be branched to"));
        }
        self.links.add(self.block, target);
        self.f.edges.push(Edge { target, args: Span::EMPTY, weight: 0 });
        Ok(())
    }

    pub(super) fn phi(&mut self, name: Option<LocalName<'a>>) -> Result<()> {
        if !self.list.is_empty() || self.block == Function::ENTRY {
            return Err(Fault::at(self.start, "a phi must stand at the top of a block that has predecessors"));
        }
        self.flags(Flags::all());
        let ty = self.value_type()?;
        let first = self.phis.inputs.len();
        let mut more = self.text.peek() == b'[';
        while more {
            let (pairs, was_in_doubt) = (self.crossings.pairs.len(), self.crossings.is_in_doubt);
            let input @ Input { from, value_pos, .. } = self.printed_input(ty).unwrap_or_else(|| self.input(ty))?;
            self.phis.inputs.push(input);
            // An input is used at the end of the block that it comes from.
            self.crossings.is_in_doubt = was_in_doubt;
            match self.crossings.pairs.get_mut(pairs) {
                Some((_, user)) => *user = from,
                None if self.index.module.source[value_pos as usize] == b'%' => {
                    self.crossings.inputs.push((value_pos, from))
                }
                None => {}
            }
            more = self.text.eat_operand_comma();
        }
        self.phis.hoisted.append(&mut self.list);
        let value = self.leaf(Op::Param, ty);
        let value = self.define_value(name, value)?;
        self.phis.phis.push(Phi { block: self.block, value, inputs: first..self.phis.inputs.len() });
        Ok(())
    }

    fn input(&mut self, ty: Type) -> Result<Input> {
        self.text.expect(b'[')?;
        let (value_pos, value) = (self.text.pos(), self.value(ty)?);
        self.text.expect(b',')?;
        let (from_pos, from) = (self.text.pos(), self.local_block()?);
        self.text.expect(b']')?;
        Ok(Input { value, from, value_pos, from_pos })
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
        let edges = self.links.ending_in(block).count();
        // Only these get arguments, so that there is an input in the text for each that is made.
        let complete = phis.iter().take_while(|phi| phi.inputs.len() == edges).count();
        let params = self.f.blocks[block].params.slice(0..complete);
        for (_, from) in self.links.ending_in(block) {
            let source = &mut self.phis.sources[from];
            if source.target != Some(block) {
                *source = Source { target: Some(block), args: self.f.lists.duplicate(params), ..Source::default() };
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
        for (edge, from) in self.links.ending_in(block) {
            let Source { args, edges, .. } = self.phis.sources[from];
            self.f.edges[edge].args = if edges == 1 { args } else { self.f.lists.duplicate(args) };
        }
        Ok(())
    }

    fn miscounted(&self, phi: &Phi, edges: usize) -> Fault {
        let message = format!("this phi has {} inputs, but {edges} edges lead to its block", phi.inputs.len());
        Fault::at(self.f[phi.value].pos, message + "; it needs one for each predecessor")
    }

    fn misnamed(&self, input: Input, complaint: &str) -> Fault {
        Fault::at(input.from_pos, format!("'{}' {complaint}", self.text.at(input.from_pos).token()))
    }

    /// After a fault, finds the first phi that is wrong whatever edges the rest of the text would add.
    #[cold]
    pub(super) fn check_phis_so_far(&self) -> Result<()> {
        for phis in self.phis.phis.chunk_by(|a, b| a.block == b.block) {
            let edges: Vec<Block> = self.links.ending_in(phis[0].block).map(|(_, from)| from).collect();
            let sources: FxHashSet<Block> = edges.iter().copied().collect();
            let is_stranger = |input: &&Input| !self.f.body(input.from).is_empty() && !sources.contains(&input.from);
            for phi in phis {
                if let Some(&input) = self.phis.inputs[phi.inputs.clone()].iter().find(is_stranger) {
                    return Err(self.misnamed(input, NO_PREDECESSOR));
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
            if self.same_input(earlier, input) {
                return Ok(());
            }
            "is given two different values by this phi"
        };
        Err(self.misnamed(input, complaint))
    }

    /// Each mention of a constant is a value of its own, so constants are compared by their text.
    fn same_input(&self, a: Input, b: Input) -> bool {
        let text = |input: Input| {
            let written = &self.index.module.source[input.value_pos as usize..input.from_pos as usize];
            written.iter().filter(|byte| !byte.is_ascii_whitespace())
        };
        a.value == b.value
            || self.f.bits_of(a.value).is_some_and(|bits| self.f.bits_of(b.value) == Some(bits))
            || text(a).eq(text(b))
    }
}
