//! A function body, block by block.

use bumpalo::Bump;

use super::instruction::{Opcode, read_opcode};
use super::locals::LocalName;
use super::outline::{skip_use_list_order, starts_item};
use super::{Index, Parser};
use crate::attributes;
use crate::config::Config;
use crate::construct::{Declaration, Prototypes};
use crate::ir::metadata::NodeId;
use crate::ir::{Fault, FirstFault, Function, GlobalId, GlobalKind, Module, Pos, Result, Span, Type, Value};

/// Few functions have more text for each block than this.
const BYTES_PER_BLOCK: usize = 256;

/// One worker's parser. It keeps its buffers from one function to the next.
pub struct BodyParser<'a, 'i>(Parser<'a, 'i>);

impl<'a, 'i> BodyParser<'a, 'i> {
    pub fn new(index: &'i Index<'a>, module: &'i Module<'a>, prototypes: &'i Prototypes, config: &Config) -> Self {
        Self(Parser::new(index, module, prototypes, config))
    }

    /// Leaves in `f` the definition of `id`, verified and with its blocks in order.
    pub fn parse(&mut self, id: GlobalId, f: &mut Function, arena: &Bump) -> Result<()> {
        std::mem::swap(&mut self.0.b.f, f);
        let result = self.0.function(id, arena);
        std::mem::swap(&mut self.0.b.f, f);
        result
    }
}

impl<'a> Parser<'a, '_> {
    fn function(&mut self, id: GlobalId, arena: &Bump) -> Result<()> {
        let (GlobalKind::Function { body: Some(text), .. }, Some(declaration)) =
            (&self.b.module[id].kind, self.prototypes.of(id))
        else {
            unreachable!("only definitions are parsed");
        };
        self.locals.reset(text.end - text.start);
        let arguments = self.b.begin_function(id, declaration, text.len() / BYTES_PER_BLOCK);
        self.name_arguments(arguments)?;
        let mut faults = FirstFault::default();
        if let Err(fault) = self.blocks(declaration) {
            faults.add(fault);
            self.excuse_later_definitions(self.b.origin, text.end);
        } else {
            faults.note(self.resolve_labels());
        }
        faults.note(self.check_all_defined());
        self.b.finish_function(arguments, faults, arena)
    }

    fn blocks(&mut self, declaration: Declaration) -> Result<()> {
        self.text.seek(declaration.prototype.body + 1);
        self.b.begin_code(declaration)?;
        loop {
            let pos = self.text.pos();
            let label = LocalName::read_label(&mut self.text);
            let block = self.b.define_block(self.locals.defined_entry(label, pos)?, pos)?;
            self.b.begin_block(block);
            if label.is_some() {
                self.b.f.block_names.push((block, pos));
            }
            self.statements()?;
            self.b.end_block();
            while self.text.eat_word("uselistorder") {
                skip_use_list_order(&mut self.text)?;
            }
            if self.text.eat(b'}') {
                return Ok(());
            }
        }
    }

    fn name_arguments(&mut self, arguments: Span<Value>) -> Result<()> {
        for index in arguments.indices() {
            let value = self.b.f.lists[index];
            self.b.origin = self.b.f[value].pos;
            self.text.seek(self.b.origin);
            let name = if self.text.peek() == b'%' { Some(LocalName::read(&mut self.text)?) } else { None };
            self.define_value(name, value)?;
        }
        Ok(())
    }

    fn statements(&mut self) -> Result<()> {
        loop {
            self.b.origin = self.text.pos();
            self.text.prefetch();
            let edges = self.b.f.edges.mark();
            let ends_block = match self.fast_instruction() {
                Some(read) => read?,
                None if self.text.window() == Some(b"#dbg_") => {
                    self.debug_record()?;
                    continue;
                }
                None => self.statement()?,
            };
            if self.text.peek() == b',' && self.fast_attachment().is_none() {
                self.attachments(edges)?;
            }
            if ends_block {
                return Ok(());
            }
        }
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
                (self.instruction(opcode)?.filter(|&it| self.b.f.ty(it) != Type::VOID), self.b.f.edges.mark());
            let defined = result.map(|_| name.unwrap_or(self.locals.next_name()));
            match result {
                Some(token) if opcode == Opcode::Pad(crate::ir::FuncletPad::Switch) => {
                    let token = self.define_value(name, token)?;
                    self.catch_switch_edges(token)?;
                }
                Some(value) => _ = self.define_value(name, value)?,
                None if name.is_some() => {
                    return Err(Fault::at(self.b.origin, "this instruction gives no value to name"));
                }
                None => {}
            }
            if matches!(opcode, Opcode::Invoke | Opcode::CallBr) {
                self.call_edges(opcode)?;
            }
            if let Some(name) = defined.filter(|_| opcode == Opcode::Invoke) {
                self.b.define_in_continuation(self.locals.entry(name), self.b.f.edges[edges].target);
            }
        }
        Ok(opcode.ends_block())
    }

    #[inline(never)]
    fn attachments(&mut self, edges: usize) -> Result<()> {
        while self.text.eat(b',') {
            let (metadata, config) = (&self.index.metadata, self.b.config());
            let (wants_weights, wants_tags) = (config.optimize, config.optimizer);
            match self.attachment()? {
                (b"dbg", node) => self.b.set_location(node),
                (b"DIAssignID", node) if self.b.f.subprogram.is_some() => {
                    let tag = (self.b.origin, self.b.block(), node);
                    self.b.f.debug.tagged.push(tag);
                }
                (b"prof", node) if wants_weights => self.b.set_profile(self.b.f.edges.since(edges), node, metadata),
                (b"tbaa", node) if wants_tags && let Some(access) = self.b.latest() => {
                    self.b.set_alias_tag(access, node, metadata);
                }
                _ => {}
            }
        }
        Ok(())
    }

    #[cold]
    fn no_instruction(&self, pos: Pos) -> Fault {
        let mut text = self.text.at(pos);
        if pos == self.b.origin && (text.peek() == b'}' || LocalName::read_label(&mut text).is_some()) {
            return Fault::at(pos, "the block before this needs a terminator, such as 'ret' or 'br'");
        }
        let closes = text.at_end() || starts_item(text);
        text.expected(if closes { "an instruction or '}'" } else { "an instruction" })
    }

    /// Reads `!kind !node`.
    #[inline(always)]
    pub(super) fn attachment(&mut self) -> Result<(&'a [u8], NodeId)> {
        let kind = if self.text.rest().starts_with(b"!dbg ") { b"dbg" } else { self.text.word_at(1) };
        if self.text.peek() != b'!' || kind.is_empty() {
            return Err(self.text.expected("metadata, such as '!dbg !1', after the comma"));
        }
        if kind != b"dbg" {
            attributes::metadata_kind(self.b.module, kind, self.text.pos())?;
        }
        self.text.advance(1 + kind.len());
        Ok((kind, self.index.metadata.node_id(&mut self.text)?))
    }

    fn resolve_labels(&mut self) -> Result<()> {
        for &(symbol, pos) in self.index.labels_in.get(&self.b.f.id).into_iter().flatten() {
            self.text.seek(pos);
            let block = self.local_block()?;
            self.b.label_block(symbol, block, pos)?;
        }
        Ok(())
    }
}
