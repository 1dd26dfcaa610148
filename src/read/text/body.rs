//! A function body, block by block.

use bumpalo::Bump;

use super::globals::Prototype;
use super::instruction::{Opcode, read_opcode};
use super::line::Line;
use super::locals::LocalName;
use super::metadata::{self, Field};
use super::outline::starts_item;
use super::{Index, Parser};
use crate::ir::{
    BlockData, Editor, Fault, FirstFault, Function, GlobalId, GlobalKind, Op, Pos, Result, Signature, Span, Type, Value,
};
use crate::verify;

/// One worker's parser. It keeps its buffers from one function to the next.
pub struct BodyParser<'a, 'i>(Parser<'a, 'i>);

#[derive(Default)]
pub struct BodyState {
    optimizes: bool,
    /// The size of the slots so far.
    pub frame_bytes: u64,
    /// Whether the blocks hold an [`Op::Alias`]: an instruction that only gives its operand.
    pub has_identities: bool,
}

impl<'a, 'i> BodyParser<'a, 'i> {
    pub fn new(index: &'i Index<'a>) -> Self {
        Self(Parser::new(index))
    }

    /// For the optimiser, `!prof` weights are read and the order is a reverse postorder. At first they are not.
    pub fn optimizing(mut self, wanted: bool) -> Self {
        self.0.body.optimizes = wanted;
        self
    }

    /// Leaves in `f` the definition of `id`, verified and with its blocks in order.
    pub fn parse(&mut self, id: GlobalId, f: &mut Function, arena: &Bump) -> Result<()> {
        std::mem::swap(&mut self.0.f, f);
        let result = self.0.function(id, arena);
        std::mem::swap(&mut self.0.f, f);
        result
    }
}

impl<'a> Parser<'a, '_> {
    fn function(&mut self, id: GlobalId, arena: &Bump) -> Result<()> {
        let (GlobalKind::Function { attrs, body: Some(text) }, Some(prototype)) =
            (&self.index.module[id].kind, &self.index.prototypes[id])
        else {
            unreachable!("only definitions are parsed");
        };
        self.f.reset(id, *attrs);
        self.locals.reset(text.end - text.start);
        self.links.reset(text.end - text.start);
        self.phis.reset();
        self.crossings.reset();
        self.list.clear();
        self.body = BodyState { optimizes: self.body.optimizes, ..BodyState::default() };
        self.block = Function::ENTRY;

        let mut faults = FirstFault::default();
        let arguments = self.arguments(prototype)?;
        if let Err(fault) = self.blocks(prototype) {
            faults.add(fault);
            self.excuse_later_definitions(self.start, text.end);
        } else {
            faults.note(self.resolve_labels());
        }
        faults.note(self.check_all_defined());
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
        if self.body.optimizes || self.links.is_tangled || !is_whole {
            self.f.reorder(arena);
        }
        self.crossings.is_in_doubt |= faults.pos().is_some();
        faults.note(self.check_dominance(arena));
        faults.take()?;
        if !self.body.has_identities {
            return Ok(());
        }
        Editor::new(&mut self.f, arena).rewrite(|editor, value| {
            if editor.f.op(value) != Op::Alias {
                editor.keep(value);
            }
            Ok(())
        })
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
        let end = self.leaf(Op::Unreachable, Type::VOID);
        self.list.push(end);
        for (block, data) in self.f.blocks.iter_mut().filter(|(_, data)| data.insts.is_empty()) {
            data.insts = if block == self.block { self.f.lists.add(&self.list) } else { self.f.lists.add(&[end]) };
        }
    }

    fn blocks(&mut self, prototype: &Prototype) -> Result<()> {
        self.start = prototype.body;
        self.text.seek(prototype.body + 1);
        if prototype.profiled {
            self.call_mcount()?;
        }
        loop {
            let pos = self.text.pos();
            let label = LocalName::read_label(&mut self.text);
            let is_named = label.is_some();
            self.block = self.define_block(label, pos)?;
            self.f.order.extend(self.links.enter(self.block).then_some(self.block));
            self.f.block_names.extend(is_named.then_some((self.block, pos)));
            let ended = self.statements();
            self.f.blocks[self.block].params = self.f.lists.collect(self.phis.of_block(self.block));
            ended?;
            self.f.blocks[self.block].insts = self.f.lists.add(&self.list);
            self.list.clear();
            while self.text.eat_word("uselistorder") {
                while self.text.peek() != b'{' {
                    self.text.skip()?;
                }
                self.text.skip_group()?;
            }
            if self.text.eat(b'}') {
                return Ok(());
            }
        }
    }

    fn arguments(&mut self, prototype: &Prototype) -> Result<Span<Value>> {
        let parameters = &self.index.parameters[prototype.parameters];
        (self.f.return_type, self.f.personality) = (prototype.result, prototype.personality);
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
            self.start = parameter.name;
            self.text.seek(parameter.name);
            let name = if self.text.peek() == b'%' { Some(LocalName::read(&mut self.text)?) } else { None };
            let value = self.leaf(Op::Param, parameter.ty);
            self.define_value(name, value)?;
            self.f.lists.push(value);
        }
        Ok(self.f.lists.since(mark))
    }

    fn statements(&mut self) -> Result<()> {
        loop {
            self.start = self.text.pos();
            self.text.prefetch();
            let edges = self.f.edges.mark();
            let ends_block = match self.printed_instruction() {
                Some(read) => read?,
                None if self.text.window() == Some(b"#dbg_") => {
                    self.debug_record()?;
                    continue;
                }
                None => self.statement()?,
            };
            if self.text.peek() == b',' && self.printed_attachment().is_none() {
                self.attachments(edges)?;
            }
            if ends_block {
                return Ok(());
            }
        }
    }

    /// Reads `, !dbg !1` or `, !tbaa !1`, if it is the only attachment.
    #[inline(always)]
    fn printed_attachment(&mut self) -> Option<()> {
        let mut line = Line::at(&self.text)?;
        let is_location = line.eat(b", !dbg !");
        if !is_location {
            line.expect(b", !tbaa !")?;
        }
        let node = line.digits().filter(|&node| line.peek() == b'\n' && self.index.metadata.start(node).is_some())?;
        self.text.step(line.end()?);
        self.f.locations.extend(is_location.then_some((self.start, node)));
        Some(())
    }

    /// Reads any instruction up to its attachments, and says whether it ends its block.
    #[inline(never)]
    fn statement(&mut self) -> Result<bool> {
        let name = match self.text.peek() {
            b'%' => {
                let name = LocalName::read(&mut self.text)?;
                self.text.expect(b'=')?;
                Some(name)
            }
            _ => None,
        };
        let pos = self.text.pos();
        let Some(opcode) = read_opcode(&mut self.text) else { return Err(self.no_instruction(pos)) };
        if opcode == Opcode::Phi {
            self.phi(name)?;
        } else {
            let (result, edges) =
                (self.instruction(opcode)?.filter(|&it| self.f.ty(it) != Type::VOID), self.f.edges.mark());
            let defined = result.map(|_| name.unwrap_or(self.locals.next_name()));
            match result {
                Some(value) => _ = self.define_value(name, value)?,
                None if name.is_some() => return Err(Fault::at(self.start, "this instruction gives no value to name")),
                None => {}
            }
            if matches!(opcode, Opcode::Invoke | Opcode::CallBr) {
                self.call_edges(opcode)?;
            }
            if let Some(home) = defined.filter(|_| opcode == Opcode::Invoke).and_then(|name| self.locals.home_of(name))
            {
                *home = self.f.edges[edges].target;
                self.crossings.continuations.push(*home);
            }
        }
        Ok(opcode.ends_block())
    }

    #[inline(never)]
    fn attachments(&mut self, edges: usize) -> Result<()> {
        while self.text.eat(b',') {
            match self.attachment()? {
                (b"dbg", Some(node)) => self.f.locations.push((self.start, node)),
                (b"prof", Some(node)) if self.body.optimizes => self.read_weights(node, edges),
                _ => {}
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn debug_record(&mut self) -> Result<()> {
        let len =
            if self.text.window() == Some(b"#dbg_declare(") { "dbg_declare".len() } else { self.text.word_at(1).len() };
        self.text.advance(1 + len);
        if self.text.peek() == b'(' { self.text.skip_group() } else { Err(self.text.expected("'('")) }
    }

    #[cold]
    fn no_instruction(&self, pos: Pos) -> Fault {
        let mut text = self.text.at(pos);
        if pos == self.start && (text.peek() == b'}' || LocalName::read_label(&mut text).is_some()) {
            return Fault::at(pos, "the block before this needs a terminator, such as 'ret' or 'br'");
        }
        let closes = text.at_end() || starts_item(text);
        text.expected(if closes { "an instruction or '}'" } else { "an instruction" })
    }

    /// Reads `!kind !node`.
    #[inline(always)]
    pub(super) fn attachment(&mut self) -> Result<(&'a [u8], Option<u32>)> {
        let kind = if self.text.rest().starts_with(b"!dbg ") { b"dbg" } else { self.text.word_at(1) };
        if self.text.peek() != b'!' || kind.is_empty() {
            return Err(self.text.expected("metadata, such as '!dbg !1', after the comma"));
        }
        self.text.advance(1 + kind.len());
        Ok((kind, self.metadata_node()?))
    }

    /// Reads a reference to a node, or passes one that is written in place.
    #[inline(always)]
    pub(super) fn metadata_node(&mut self) -> Result<Option<u32>> {
        let pos = self.text.pos();
        match self.text.numbered(b'!') {
            Some(number) if self.index.metadata.start(number).is_some() => Ok(Some(number)),
            Some(number) => Err(Fault::at(pos, format!("use of undefined metadata '!{number}'"))),
            None => metadata::skip_node(&mut self.text).map(|()| None),
        }
    }

    /// Gives weights to the edges that were added since `mark`.
    fn read_weights(&mut self, node: u32, mark: usize) {
        let Some(mut fields) = self.index.metadata.node(node).map(metadata::Node::values) else { return };
        if matches!(fields.next(), Some(Field::String(b"branch_weights"))) {
            let edges = self.f.edges.since(mark);
            for (edge, weight) in
                self.f.edges[edges].iter_mut().zip(fields.take(edges.len() + 1).filter_map(Field::int))
            {
                edge.weight = (weight as u32).max(1);
            }
        }
    }

    fn resolve_labels(&mut self) -> Result<()> {
        for &(symbol, pos) in self.index.labels_in.get(&self.f.id).into_iter().flatten() {
            self.text.seek(pos);
            let block = self.local_block()?;
            if block == Function::ENTRY {
                return Err(Fault::at(pos, "the address of the entry block cannot be taken"));
            }
            self.f.labels.push((symbol, block));
        }
        Ok(())
    }
}
