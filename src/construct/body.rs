//! The start and the end of a body, its blocks, and the edges between them.

use bumpalo::Bump;

use super::{BodyBuilder, Declaration};
use crate::ir::metadata::NodeId;
use crate::ir::{
    Block, BlockData, Edge, Editor, Fault, FirstFault, Function, FunctionFlags, GlobalId, GlobalKind, Op, Pos, Result,
    Signature, Span, Type, Value,
};
use crate::verify;

impl BodyBuilder<'_> {
    /// Starts the definition of `id`, with room for about that many blocks, and gives its arguments.
    #[inline]
    pub fn begin_function(&mut self, id: GlobalId, declaration: Declaration, blocks: usize) -> Span<Value> {
        let GlobalKind::Function { attrs, .. } = &self.module[id].kind else {
            unreachable!("only functions have bodies");
        };
        let (prototype, parameters) = (declaration.prototype, declaration.parameters());
        self.f.reset(id, *attrs);
        self.predecessors.reset(blocks);
        self.uses.reset();
        self.forward.reset();
        self.phis.reset();
        self.hints.reset();
        self.list.clear();
        self.block = Function::ENTRY;
        self.frame_bytes = 0;
        self.has_unknown_lifetime = false;
        self.has_idle_invoke = false;
        self.roots = prototype.shadow_stack.then(Vec::new);
        self.has_identities = false;

        self.f.return_type = prototype.result;
        self.f.personality = prototype.personality;
        self.f.subprogram = prototype.subprogram;
        self.f.signature = Signature {
            conv: prototype.conv,
            flags: prototype.flags,
            result: prototype.result_flags,
            fixed: parameters.len() as u32,
            params: self.f.param_attrs.collect(parameters.iter().map(|parameter| parameter.attrs)),
        };
        let mark = self.f.lists.mark();
        for parameter in parameters {
            self.origin = parameter.name;
            let value = self.leaf(Op::Param, parameter.ty);
            self.f.lists.push(value);
        }
        self.origin = prototype.body;
        self.f.lists.since(mark)
    }

    /// Makes what the function does before its own code.
    #[inline]
    pub fn begin_code(&mut self, declaration: Declaration) -> Result<()> {
        self.origin = declaration.prototype.body;
        let is_naked = self.f.attrs.flags.contains(FunctionFlags::NAKED);
        if declaration.prototype.profiled && !is_naked { self.call_mcount() } else { Ok(()) }
    }

    #[inline(always)]
    pub fn begin_block(&mut self, block: Block) {
        self.block = block;
        if self.predecessors.enter(block) {
            self.f.order.push(block);
        }
    }

    /// Follows the terminator.
    #[inline(always)]
    pub fn end_block(&mut self) {
        let params = self.f.lists.collect(self.phis.of_block(self.block));
        self.f.blocks[self.block] = BlockData { params, insts: self.f.lists.add(&self.list) };
        self.list.clear();
    }

    /// Whether the current block has nothing but phis so far, and may have predecessors.
    pub(super) fn is_at_top_of_block(&self) -> bool {
        self.list.is_empty() && self.block != Function::ENTRY
    }

    /// Adds an edge from the current block. Those of one terminator are added one after another.
    #[inline(always)]
    pub fn add_edge(&mut self, target: Block, pos: Pos) -> Result<()> {
        if target == Function::ENTRY {
            return Err(Fault::at(pos, "the entry block cannot be branched to"));
        }
        self.predecessors.add(self.block, target);
        self.f.edges.push(Edge { target, args: Span::EMPTY, weight: 0 });
        Ok(())
    }

    /// Takes `!prof`'s branch weights.
    pub fn set_weights(&mut self, edges: Span<Edge>, weights: impl Iterator<Item = i64>) {
        for (edge, weight) in self.f.edges[edges].iter_mut().zip(weights) {
            edge.weight = (weight as u32).max(1);
        }
    }

    /// Gives the current instruction its `!dbg` node.
    #[inline(always)]
    pub fn set_location(&mut self, node: NodeId) {
        self.f.locations.push((self.origin, node));
    }

    /// Ties the symbol of a `blockaddress` to its block.
    pub fn label_block(&mut self, symbol: GlobalId, block: Block, pos: Pos) -> Result<()> {
        if block == Function::ENTRY {
            return Err(Fault::at(pos, "the address of the entry block cannot be taken"));
        }
        self.f.labels.push((symbol, block));
        Ok(())
    }

    /// Connects the phis, orders the blocks and checks the control flow. `faults` holds whatever stopped the
    /// reader; the result is the first fault in the input, which may be an earlier one.
    pub fn finish_function(&mut self, arguments: Span<Value>, mut faults: FirstFault, arena: &Bump) -> Result<()> {
        let is_whole = faults.pos().is_none();
        faults.note(verify::landing_pads(&self.f));
        if is_whole {
            faults.note(self.connect_phis());
        } else {
            faults.note(self.check_phis_so_far());
            self.close_unfinished();
        }
        self.f.blocks[Function::ENTRY].params = arguments;
        if !self.phis.hoisted.is_empty() {
            self.phis.hoisted.extend(self.f.body(Function::ENTRY));
            self.f.blocks[Function::ENTRY].insts = self.f.lists.add(&self.phis.hoisted);
        }
        if self.config.optimize || self.predecessors.is_tangled || !is_whole {
            self.f.reorder(arena);
        }
        self.uses.is_in_doubt |= faults.pos().is_some();
        faults.note(self.check_dominance(arena));
        faults.take()?;
        if self.has_idle_invoke {
            super::call::drop_idle_unwinding(&mut self.f, arena);
        }
        if self.has_identities {
            self.apply_expectations();
            remove_identities(&mut self.f, arena);
        }
        super::tail_calls::settle(&mut self.f, &self.config)?;
        if self.has_unknown_lifetime {
            Editor::new(&mut self.f, arena).edit_where(|f, value| matches!(f.op(value), Op::Lifetime(_)), |_, _| {});
        }
        if let Some(roots) = self.roots.take().filter(|roots| !roots.is_empty()) {
            self.link_roots(roots, arena);
        }
        Ok(())
    }

    /// Makes a function of what was read before a fault. More blocks could only add paths, so a use that
    /// is not dominated in it is a true fault, and an earlier one.
    #[cold]
    fn close_unfinished(&mut self) {
        for inst in self.f.insts.values_mut().filter(|inst| inst.op == Op::Alias && inst.args.is_empty()) {
            inst.op = Op::Poison;
        }
        if self.f.blocks.is_empty() {
            self.f.blocks.push(BlockData::default());
        }
        self.f.blocks[self.block].params = self.f.lists.collect(self.phis.of_block(self.block));
        let end = self.leaf(Op::Unreachable, Type::VOID);
        self.list.push(end);
        for (block, data) in self.f.blocks.iter_mut().filter(|(_, data)| data.insts.is_empty()) {
            data.insts = if block == self.block { self.f.lists.add(&self.list) } else { self.f.lists.add(&[end]) };
        }
    }
}

pub(super) fn remove_identities(f: &mut Function, arena: &Bump) {
    Editor::new(f, arena).edit(|editor, value| {
        if editor.f.op(value) != Op::Alias {
            editor.keep(value);
        }
    });
}
