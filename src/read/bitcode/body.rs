//! A function body, record by record, and the numbering of its values and blocks.

use bumpalo::Bump;

use super::bitstream::{Record, StreamEntry, Subblock};
use super::codes::{block, function};
use super::constants::id;
use super::fields::{Fields, entry};
use super::index::EncodedBody;
use super::metadata::NodeTable;
use super::values::{SPARE_VALUES, VALUES_PER_BYTE};
use super::{Decoder, damaged};
use crate::attributes;
use crate::construct::Binding;
use crate::ir::metadata::Metadata;
use crate::ir::{Block, Fault, FirstFault, Function, GlobalId, GlobalKind, Pos, Result, Type, Value};

/// No instruction takes fewer bits than a quarter of a byte.
const INSTRUCTIONS_PER_BYTE: usize = 4;

/// A value as a record names it. One that is defined later comes with its type.
#[derive(Clone, Copy)]
pub struct EncodedOperand {
    pub id: u32,
    ty: Option<Type>,
}

impl<'a, 'i> Decoder<'a, 'i> {
    /// Leaves in `f` the definition of `id`, verified and with its blocks in order.
    pub fn decode(&mut self, id: GlobalId, f: &mut Function, arena: &Bump) -> Result<()> {
        let mut record = std::mem::take(&mut self.record);
        std::mem::swap(&mut self.b.f, f);
        let result = self.function(id, &mut record, arena);
        std::mem::swap(&mut self.b.f, f);
        self.record = record;
        result
    }

    fn function(&mut self, id: GlobalId, record: &mut Record, arena: &Bump) -> Result<()> {
        let (GlobalKind::Function { body: Some(span), .. }, Some(declaration)) =
            (&self.b.module[id].kind, self.prototypes.of(id))
        else {
            unreachable!("only definitions are decoded");
        };
        let body = self.index.body_at(span.start).ok_or_else(|| damaged(span.start, "this body is empty"))?;
        let mut cursor = self.index.outline.enter(body.block);
        let blocks = match (cursor.next(record)?, &record.numbers[..]) {
            (StreamEntry::Record(function::DECLARE_BLOCKS), &[count]) if count > 0 => usize::try_from(count).ok(),
            _ => None,
        };
        let blocks = blocks.filter(|&count| count <= span.len().saturating_mul(INSTRUCTIONS_PER_BYTE));
        let blocks =
            blocks.ok_or_else(|| damaged(span.start, "this body does not begin with the number of its blocks"))?;
        self.reset(body, blocks);

        let arguments = self.b.begin_function(id, declaration, blocks);
        self.values.extend(self.b.f.lists[arguments].iter().map(|&argument| self.b.bind(argument)));
        self.next_value = self.first_local + arguments.len() as u32;
        self.constants.reset(self.next_value);
        self.b.begin_code(declaration)?;
        self.begin_block(0)?;

        let (stream, mut finished, mut latest_block) = (self.index.outline.stream, 0, Function::ENTRY);
        loop {
            let code = match cursor.next(record)? {
                StreamEntry::Record(code) => code,
                StreamEntry::Block(found) => {
                    self.inner_block(body, found, record)?;
                    continue;
                }
                StreamEntry::End => break,
            };
            let fields = Fields { rest: &record.numbers, pos: stream.base + (record.bit / 8) as Pos };
            match code {
                function::LOCATION => self.location(fields)?,
                function::LOCATION_AGAIN => self.repeat_location(fields.pos)?,
                function::OPERAND_BUNDLE if self.is_funclet_bundle(fields.rest) => {}
                function::OPERAND_BUNDLE => self.bundle(fields)?,
                function::DEBUG_VALUE..=function::DEBUG_DECLARE_VALUE => {
                    self.debug_record(code, fields, latest_block)?
                }
                function::BLOCK_ADDRESS_USERS => {}
                _ if finished == blocks => return Err(damaged(fields.pos, "this instruction is in no block")),
                _ => {
                    // Two short instructions may start in one byte.
                    self.b.origin = fields.pos.max(self.b.origin + 1);
                    latest_block = self.b.block();
                    if self.instruction(code, fields)? {
                        self.block_ends.push(self.instructions.len());
                        self.b.end_block();
                        finished += 1;
                        if finished < blocks {
                            self.begin_block(finished)?;
                        }
                    }
                }
            }
        }
        if finished < blocks {
            return Err(damaged(cursor.pos() - 1, "this body ends before its last block does"));
        }
        self.finish(body)?;
        self.b.finish_function(arguments, FirstFault::default(), arena)
    }

    fn reset(&mut self, body: &EncodedBody, blocks: usize) {
        self.values.clear();
        self.blocks.clear();
        self.blocks.resize(blocks, Binding::Unseen);
        self.instructions.clear();
        self.locations.clear();
        self.bundle = None;
        self.block_ends.clear();
        self.unlocated = None;
        self.spare_values = SPARE_VALUES.saturating_add(body.span.len().saturating_mul(VALUES_PER_BYTE));
        (self.metadata, self.first_location) = (self.index.module_scope(), body.span.start);
    }

    fn finish(&mut self, body: &EncodedBody) -> Result<()> {
        for &(symbol, number) in &body.labels {
            let block = self.block(number.into())?;
            self.b.label_block(symbol, block, body.span.start)?;
        }
        if self.first_location as usize + self.locations.len() > body.span.end as usize {
            return Err(damaged(body.span.start, "this body has more metadata than bytes"));
        } else if !self.locations.is_empty() {
            body.locations.get_or_init(|| self.locations[..].into());
        }
        // The function's own attachment comes last, so only now is it known whether it has debug information.
        if self.b.f.subprogram.is_none() {
            self.b.f.debug.clear();
        }
        self.b.check_defined(self.values.iter())
    }

    #[inline]
    fn begin_block(&mut self, number: usize) -> Result<()> {
        let block = self.b.define_block(&mut self.blocks[number], self.b.origin)?;
        self.b.begin_block(block);
        Ok(())
    }

    #[inline(never)]
    fn inner_block(&mut self, body: &'i EncodedBody<'a>, found: Subblock, record: &mut Record) -> Result<()> {
        let (index, outline) = (self.index, &self.index.outline);
        match found.id {
            block::CONSTANTS | block::METADATA if !self.instructions.is_empty() => {
                return Err(damaged(outline.stream.span_of(found).start, "this block must precede the instructions"));
            }
            block::CONSTANTS => {
                self.constants.read(outline.enter(found), record, outline.stream, &index.types, self.b.types)?;
                self.next_value = self.constants.first + self.constants.list.len() as u32;
                self.values.resize((self.next_value - self.first_local) as usize, Binding::Unseen);
            }
            block::METADATA => {
                let table = match body.metadata.get() {
                    Some(table) => table,
                    None => NodeTable::read(outline, found, record).map(|table| body.metadata.get_or_init(|| table))?,
                };
                self.metadata = index.scope_of(body);
                self.first_location = body.span.start + table.len() as Pos;
            }
            block::ATTACHMENTS => {
                let mut cursor = outline.enter(found);
                while cursor.next_record(record)?.is_some() {
                    self.attachments(Fields { rest: &record.numbers, pos: outline.stream.pos_of(record.bit) })?;
                }
            }
            // The names of values, and the order of their uses.
            _ => {}
        }
        Ok(())
    }

    /// Pairs of a kind and a node: the function's own, or after its number an instruction's.
    fn attachments(&mut self, mut fields: Fields) -> Result<()> {
        let (index, is_for_function) = (self.index, fields.rest.len().is_multiple_of(2));
        let number = if is_for_function { None } else { Some(fields.next()?) };
        let instruction = number.map(|number| entry(&self.instructions, number).copied());
        let value =
            instruction.map(|it| it.ok_or_else(|| damaged(fields.pos, "there is no such instruction"))).transpose()?;
        let value = value.flatten();
        let (pos, config) = (value.map_or(fields.pos, |value| self.b.f[value].pos), self.b.config());
        let (wants_weights, wants_tags) = (config.optimize, config.optimizer);
        for &[kind, node] in fields.rest.as_chunks().0 {
            let node = self.metadata.id(node, pos)?;
            match (index.kind(kind, pos)?, value) {
                (b"dbg", _) if is_for_function => self.b.f.subprogram = Some(node),
                (b"prof", Some(value)) if wants_weights => self.b.set_profile(self.b.f.op(value).edges(), node, index),
                (b"tbaa", Some(value)) if wants_tags => self.b.set_alias_tag(value, node, index),
                (b"tbaa", _) => {}
                (b"func_sanitize", None) => {
                    self.b.module[self.b.f.id].set_sanitizer_prefix(&index.node(node)?)?;
                }
                // Sections are chosen before any body is read.
                (b"associated", None) => {
                    return Err(Fault::at(pos, "'!associated' on a function is not supported in bitcode"));
                }
                (b"DIAssignID", Some(_)) => {
                    let block = self.block_ends.partition_point(|&end| Some(end as u64) <= number);
                    let block = self.block(block as u64)?;
                    self.b.f.debug.tagged.push((pos, block, node));
                }
                (kind, _) => attributes::metadata_kind(self.b.module, kind, pos)?,
            }
        }
        Ok(())
    }

    /// The number of the value that lies this far before the next.
    #[inline(always)]
    pub(super) fn relative(&self, distance: u64) -> u32 {
        self.next_value.wrapping_sub(distance as u32)
    }

    /// Reads a value that comes with its type if it is defined later.
    #[inline(always)]
    pub(super) fn operand(&self, fields: &mut Fields) -> Result<EncodedOperand> {
        let id = self.relative(fields.next()?);
        let ty = if id < self.next_value { None } else { Some(self.value_type(fields)?) };
        Ok(EncodedOperand { id, ty })
    }

    #[inline(always)]
    pub(super) fn value(&mut self, EncodedOperand { id, ty }: EncodedOperand) -> Result<Value> {
        match self.values.get(id.wrapping_sub(self.first_local) as usize) {
            Some(&Binding::Value(value, _, home)) => Ok(self.b.use_from(home, value)),
            _ => self.other_value(id, ty),
        }
    }

    #[inline(always)]
    pub(super) fn next_operand(&mut self, fields: &mut Fields) -> Result<Value> {
        let operand = self.operand(fields)?;
        self.value(operand)
    }

    /// A value whose type follows from the rest of its instruction.
    #[inline(always)]
    pub(super) fn value_of_type(&mut self, distance: u64, ty: Type) -> Result<Value> {
        let value = self.value(EncodedOperand { id: self.relative(distance), ty: Some(ty) })?;
        self.b.expect_type(self.b.f.ty(value), ty, self.b.origin).map(|()| value)
    }

    #[inline(never)]
    fn other_value(&mut self, id: u32, ty: Option<Type>) -> Result<Value> {
        let Some(ty) = ty.filter(|_| id >= self.next_value) else { return self.constant(id) };
        let local = self.make_room_for(id)?;
        self.b.use_value(&mut self.values[local], ty, self.b.origin)
    }

    /// Gives the index in `values` of a value that is defined later.
    pub(super) fn make_room_for(&mut self, id: u32) -> Result<usize> {
        let GlobalKind::Function { body: Some(span), .. } = &self.b.module[self.b.f.id].kind else {
            unreachable!("only definitions are decoded");
        };
        if (id - self.next_value) as usize > span.len().saturating_mul(INSTRUCTIONS_PER_BYTE) {
            return Err(damaged(self.b.origin, format!("there is no value {id}")));
        }
        let local = (id - self.first_local) as usize;
        self.values.resize(self.values.len().max(local + 1), Binding::Unseen);
        Ok(local)
    }

    /// Takes the next number, and gives its index in `values`.
    #[inline(always)]
    pub(super) fn new_local(&mut self) -> usize {
        let local = (self.next_value - self.first_local) as usize;
        self.next_value += 1;
        if local == self.values.len() {
            self.values.push(Binding::Unseen);
        }
        local
    }

    /// Numbers the value that was made last, and gives the one that stands for it from now on.
    #[inline(always)]
    pub(super) fn define(&mut self, value: Value) -> Result<Value> {
        if (self.next_value - self.first_local) as usize == self.values.len() {
            self.next_value += 1;
            self.values.push(self.b.bind(value));
            return Ok(value);
        }
        let local = self.new_local();
        self.b.define_value(&mut self.values[local], value)
    }

    #[inline(always)]
    pub(super) fn value_type(&self, fields: &mut Fields) -> Result<Type> {
        self.index.types.of_value(fields.next()?, self.b.types, fields.pos)
    }

    #[inline(always)]
    pub(super) fn block(&mut self, number: u64) -> Result<Block> {
        let pos = self.b.origin;
        let binding = self.blocks.get_mut(id(number) as usize);
        self.b.use_block(binding.ok_or_else(|| damaged(pos, format!("there is no block {number}")))?, pos)
    }

    /// Adds an edge from the current block.
    #[inline(always)]
    pub(super) fn edge(&mut self, number: u64) -> Result<()> {
        let target = self.block(number)?;
        self.b.add_edge(target, self.b.origin)
    }
}
