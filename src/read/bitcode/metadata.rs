//! Metadata is read only on demand: a table records where each node starts, and no more.
//!
//! Nodes that one function alone uses stand in its body, and every body numbers its own on from the module's.
//! So a node's id is its index in its table, counted from where the module's table or the body starts.

use std::ops::Range;

use super::bitstream::{BlockLayouts, Record, Stream, StreamEntry, Subblock};
use super::codes::{function, metadata};
use super::constants::{ConstantForm, id};
use super::damaged;
use super::fields::{Fields, characters, entry};
use super::index::{BitcodeIndex, EncodedBody};
use super::outline::FileOutline;
use crate::attributes;
use crate::construct::Prototypes;
use crate::ir::metadata::{MdKey, MdKind, MdNode, MdValue, Metadata, NodeId, SourceLocation};
use crate::ir::{CastOp, Module, Op, Pos, Result, Type, limits};

#[derive(Clone, Copy)]
enum NodeItem {
    /// Where it starts and ends in the stream.
    String(u32, u32),
    /// Where its record starts, in bits.
    Record(u64),
}

/// One block of metadata.
pub struct NodeTable {
    layouts: BlockLayouts,
    span: Range<Pos>,
    items: Vec<NodeItem>,
    /// The lists such as `llvm.dbg.cu`.
    named: Vec<(Vec<u8>, Vec<u64>)>,
    /// Where the attachments of each variable or declaration stand.
    attachments: Vec<u64>,
}

impl NodeTable {
    pub fn read(outline: &FileOutline, found: Subblock, record: &mut Record) -> Result<Self> {
        let (mut cursor, stream) = (outline.enter(found), outline.stream);
        let (mut items, mut named, mut attachments, mut name) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        while let Some(code) = cursor.next_record(record)? {
            let mut fields = Fields { rest: &record.numbers, pos: stream.pos_of(record.bit) };
            match code {
                metadata::STRINGS => read_strings(fields, stream, record.blob.clone(), &mut items)?,
                // A large block says how far on its index is, which gives the length of each record in between.
                metadata::INDEX_OFFSET => {
                    let ([low, high], mut bit, pos) = (fields.take()?, cursor.bit(), fields.pos);
                    cursor.seek(bit.saturating_add(high << 32 | low));
                    if cursor.next_record(record)? != Some(metadata::INDEX) {
                        return Err(damaged(pos, "this does not lead to the index of the metadata"));
                    }
                    items.extend(record.numbers.iter().map(|&distance| {
                        bit = bit.saturating_add(distance);
                        NodeItem::Record(bit)
                    }));
                }
                metadata::NAME => name = characters(fields.rest),
                metadata::NAMED_NODE => named.push((std::mem::take(&mut name), fields.rest.to_vec())),
                metadata::GLOBAL_ATTACHMENT => attachments.push(record.bit),
                metadata::KIND | metadata::INDEX => {}
                _ => items.push(NodeItem::Record(record.bit)),
            }
        }
        let span = stream.span_of(found);
        if items.len() > span.len() {
            return Err(damaged(span.start, "this block has more nodes than bytes"));
        }
        Ok(Self { layouts: cursor.into_layouts(), span, items, named, attachments })
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }
}

/// The blob holds the lengths, and then the characters.
fn read_strings(mut fields: Fields, stream: Stream, blob: Range<usize>, items: &mut Vec<NodeItem>) -> Result<()> {
    let [count, offset] = fields.take()?;
    let misfit = || damaged(fields.pos, "these strings do not fit their record");
    if offset > blob.len() as u64 || count > offset * 8 / 6 {
        return Err(misfit());
    }
    let (mut lengths, mut start) = (stream.at(blob.start), blob.start as u32 + offset as u32);
    items.reserve(count as usize);
    for _ in 0..count {
        let end = start.checked_add(id(lengths.number())).filter(|&end| end as usize <= blob.end).ok_or_else(misfit)?;
        items.push(NodeItem::String(std::mem::replace(&mut start, end), end));
    }
    Ok(())
}

/// The metadata that the module, or one body, can name.
#[derive(Clone, Copy)]
pub struct MetadataScope<'a, 'i> {
    index: &'i BitcodeIndex<'a>,
    /// The module's table and the body's, each with its first id.
    tables: [Option<(&'i NodeTable, NodeId)>; 2],
}

impl<'a, 'i> MetadataScope<'a, 'i> {
    /// The item of this number, its table and its id.
    #[inline]
    fn find(&self, mut number: u64, pos: Pos) -> Result<(NodeItem, &'i NodeTable, NodeId)> {
        for &(table, first) in self.tables.iter().flatten() {
            match entry(&table.items, number) {
                Some(&item) => return Ok((item, table, first + number as NodeId)),
                None => number -= table.len() as u64,
            }
        }
        Err(damaged(pos, "this refers to metadata that does not exist"))
    }

    #[inline]
    pub fn id(&self, number: u64, pos: Pos) -> Result<NodeId> {
        self.find(number, pos).map(|(.., id)| id)
    }

    pub fn string(&self, number: u64, pos: Pos) -> Result<Option<&'a [u8]>> {
        Ok(match self.find(number, pos)?.0 {
            NodeItem::String(start, end) => Some(&self.index.outline.stream.bytes[start as usize..end as usize]),
            NodeItem::Record(_) => None,
        })
    }

    /// Reads the record of this number and gives its code, unless it is a string.
    pub fn record(&self, number: u64, pos: Pos, record: &mut Record) -> Result<Option<u64>> {
        match self.find(number, pos)? {
            (NodeItem::Record(bit), table, _) => {
                table.layouts.record_at(self.index.outline.stream, bit, record).map(Some)
            }
            (NodeItem::String(..), ..) => Ok(None),
        }
    }

    /// What a field refers to, by a number plus one.
    pub fn link(&self, link: u64, pos: Pos) -> Result<MdValue<'a>> {
        let Some(number) = link.checked_sub(1) else { return Ok(MdValue::Null) };
        let stream = self.index.outline.stream;
        Ok(match self.find(number, pos)? {
            (NodeItem::String(start, end), ..) => MdValue::String(stream.bytes[start as usize..end as usize].into()),
            (NodeItem::Record(bit), table, _) if table.layouts.code_at(stream, bit) == Some(metadata::VALUE) => {
                let mut record = Record::default();
                table.layouts.record_at(stream, bit, &mut record)?;
                self.index.constant_value(id(Fields { rest: &record.numbers, pos }.take::<2>()?[1]))
            }
            (.., id) => MdValue::Node(id),
        })
    }
}

impl<'a> BitcodeIndex<'a> {
    pub(super) fn module_scope(&self) -> MetadataScope<'a, '_> {
        MetadataScope { index: self, tables: [self.metadata.as_ref().map(|table| (table, table.span.start)), None] }
    }

    pub(super) fn scope_of<'i>(&'i self, body: &'i EncodedBody<'a>) -> MetadataScope<'a, 'i> {
        let own = body.metadata.get().map(|table| (table, body.span.start));
        MetadataScope { index: self, tables: [self.module_scope().tables[0], own] }
    }

    /// The name of a kind of attachment.
    pub(super) fn kind(&self, number: u64, pos: Pos) -> Result<&[u8]> {
        self.kinds.get(&number).map(Vec::as_slice).ok_or_else(|| damaged(pos, "this kind of metadata has no name"))
    }

    /// A constant of the module, as metadata shows it.
    pub(super) fn constant_value(&self, mut id: u32) -> MdValue<'a> {
        for _ in 0..limits::NESTING {
            let Some(constant) = self.constants.get(id) else { break };
            return match constant.form {
                ConstantForm::Leaf(Op::Const(bits)) if constant.ty.is_float() || constant.ty == Type::I1 => {
                    MdValue::Int(bits.get().into())
                }
                ConstantForm::Leaf(Op::Const(bits)) if constant.ty.is_int() => {
                    MdValue::Int(constant.ty.signed(bits.get()).into())
                }
                ConstantForm::Wide(words) => {
                    let words = self.constants.words[words].iter().take(4).rev();
                    MdValue::Int(words.fold(0, |number, &word| number << 32 | i128::from(word)))
                }
                ConstantForm::Leaf(Op::Symbol(global, _)) => MdValue::Global(global),
                ConstantForm::Operation(Op::Cast(CastOp::Bitcast), operand) => {
                    id = self.constants.words[operand][0];
                    continue;
                }
                _ => break,
            };
        }
        MdValue::Null
    }

    /// Reads what is attached to variables and declarations. Zig puts what definitions have here too.
    pub(super) fn attach_to_globals(&self, module: &mut Module, prototypes: &mut Prototypes) -> Result<()> {
        let Some(table) = &self.metadata else { return Ok(()) };
        let mut record = Record::default();
        for &bit in &table.attachments {
            table.layouts.record_at(self.outline.stream, bit, &mut record)?;
            let mut fields = Fields { rest: &record.numbers, pos: self.outline.stream.pos_of(bit) };
            let MdValue::Global(global) = self.constant_value(id(fields.next()?)) else { continue };
            for &[kind, node] in fields.rest.as_chunks().0 {
                let (kind, node) = (self.kind(kind, fields.pos)?, self.module_scope().id(node, fields.pos)?);
                attributes::metadata_kind(module, kind, fields.pos)?;
                module.globals[global].attach(kind, node);
                match (kind, &mut prototypes.by_global[global]) {
                    (b"dbg", Some(prototype)) => prototype.subprogram = Some(node),
                    (b"dbg", None) => module.debug_variables.push((global, node)),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// A location that an instruction has in its own record.
    fn inline_location(&self, id: NodeId) -> Option<SourceLocation> {
        let body = self.body_at(id)?;
        let nodes = body.metadata.get().map_or(0, NodeTable::len);
        body.locations.get()?.get(((id - body.span.start) as usize).checked_sub(nodes)?).copied()
    }

    /// Says in which function a place is, and from which line of the source, if the bitcode tells.
    #[cold]
    pub fn describe(&self, pos: Pos) -> Option<String> {
        let body = self.body_at(pos)?;
        let source = self.source_line(body, pos).map(|line| format!(" ({line})")).unwrap_or_default();
        Some(format!("in '@{}'{source}", String::from_utf8_lossy(body.name)))
    }

    /// The location of an instruction follows its record.
    fn source_line(&self, body: &EncodedBody<'a>, pos: Pos) -> Option<String> {
        let (mut cursor, mut record, mut latest) = (self.outline.enter(body.block), Record::default(), None);
        loop {
            let is_later = cursor.pos() > pos;
            match cursor.next(&mut record).ok()? {
                StreamEntry::Record(function::LOCATION) => latest = record.numbers.first_chunk::<3>().copied(),
                StreamEntry::Record(function::LOCATION_AGAIN) => {}
                StreamEntry::End => return None,
                _ if is_later => return None,
                _ => continue,
            }
            if is_later {
                let [line, column, scope] = latest.filter(|&[line, ..]| line != 0)?;
                let scope = self.node(self.scope_of(body).id(scope.checked_sub(1)?, pos).ok()?).ok()?;
                let file = self.node(scope.reference(MdKey::File)?).ok()?;
                return Some(format!("{}:{line}:{column}", String::from_utf8_lossy(file.string(MdKey::Filename))));
            }
        }
    }
}

impl Metadata for BitcodeIndex<'_> {
    fn node(&self, id: NodeId) -> Result<MdNode<'_>> {
        let in_module = self.metadata.as_ref().filter(|table| table.span.contains(&id));
        let (scope, (table, first)) = match in_module {
            Some(table) => (self.module_scope(), (table, table.span.start)),
            None if let Some(location) = self.inline_location(id) => return Ok(location_node(id, location)),
            None => {
                let found = self.body_at(id).map(|body| self.scope_of(body)).and_then(|it| Some((it, it.tables[1]?)));
                found.ok_or_else(|| damaged(id, "there is no metadata here"))?
            }
        };
        let Some(&NodeItem::Record(bit)) = table.items.get((id - first) as usize) else {
            return Ok(MdNode::new(id, MdKind::Other));
        };
        let mut record = Record::default();
        let code = table.layouts.record_at(self.outline.stream, bit, &mut record)?;
        scope.node(id, code, &record)
    }

    fn named(&self, name: &str) -> Result<Vec<NodeId>> {
        let Some(table) = &self.metadata else { return Ok(Vec::new()) };
        let lists = table.named.iter().filter(|(own, _)| own == name.as_bytes());
        lists.flat_map(|(_, members)| members).map(|&number| self.module_scope().id(number, table.span.start)).collect()
    }

    fn location(&self, id: NodeId) -> Result<SourceLocation> {
        self.inline_location(id).map_or_else(|| SourceLocation::of(&self.node(id)?), Ok)
    }
}

fn location_node<'a>(id: NodeId, location: SourceLocation) -> MdNode<'a> {
    let mut node = MdNode::new(id, MdKind::Location);
    node.fields.extend([
        (MdKey::Line, MdValue::Int(location.line.into())),
        (MdKey::Column, MdValue::Int(location.column.into())),
        (MdKey::Scope, MdValue::Node(location.scope)),
        (MdKey::InlinedAt, location.inlined_at.map_or(MdValue::Null, MdValue::Node)),
    ]);
    node
}
