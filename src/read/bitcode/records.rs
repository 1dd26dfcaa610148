//! Source locations, debug records, and the calls of `llvm.dbg.*` that older versions have in their place.

use smallvec::{SmallVec, smallvec};

use super::bitstream::Record;
use super::codes::{function, metadata};
use super::constants::{ConstantForm, EncodedConstant, id};
use super::fields::Fields;
use super::{Decoder, damaged};
use crate::construct::Binding;
use crate::ir::debug::{DebugOperand, DebugRecord, RecordKind};
use crate::ir::metadata::{NodeId, SourceLocation};
use crate::ir::{Block, Fault, Op, Pos, Result};

type DebugOperands = SmallVec<[DebugOperand; 1]>;

impl Decoder<'_, '_> {
    /// It belongs to the instruction before it.
    #[inline]
    pub(super) fn location(&mut self, mut fields: Fields) -> Result<()> {
        let [line, column, scope, inlined_at] = fields.take()?;
        let scope = self.metadata.id(scope.wrapping_sub(1), fields.pos)?;
        let inlined_at = inlined_at.checked_sub(1).map(|node| self.metadata.id(node, fields.pos)).transpose()?;
        self.locations.push(SourceLocation { line: line as u32, column: column as u32, scope, inlined_at });
        self.repeat_location(fields.pos)
    }

    #[inline]
    pub(super) fn repeat_location(&mut self, pos: Pos) -> Result<()> {
        let is_first = self.b.f.locations.last().is_none_or(|&(located, _)| located != self.b.origin);
        let latest = self.locations.len().checked_sub(1).filter(|_| is_first && !self.instructions.is_empty());
        let location =
            self.first_location + latest.ok_or_else(|| damaged(pos, "this location is out of place"))? as Pos;
        self.b.set_location(location);
        if let Some(record) = self.unlocated.take().filter(|record| record.pos == self.b.origin) {
            self.b.f.debug.records.push(DebugRecord { location, ..*record });
        }
        Ok(())
    }

    /// It follows the instruction that it takes effect before, which is in `block`.
    #[inline(never)]
    pub(super) fn debug_record(&mut self, code: u64, mut fields: Fields, block: Block) -> Result<()> {
        let (location, variable) = (self.next_node(&mut fields)?, self.next_node(&mut fields)?);
        let mut record = self.new_record(block, variable, location);
        if code != function::DEBUG_LABEL {
            record.expression = Some(self.next_node(&mut fields)?);
            record.operands = match fields.next()? {
                distance if code == function::DEBUG_SIMPLE_VALUE => {
                    smallvec![self.debug_operand(self.relative(distance))]
                }
                node => self.debug_operands(node)?,
            };
            record.kind = match code {
                function::DEBUG_DECLARE => RecordKind::Declare,
                function::DEBUG_ASSIGN => {
                    let [id, expression, address] = fields.take()?;
                    self.assignment(id, address, expression)?
                }
                _ => RecordKind::Value,
            };
        }
        self.b.f.debug.records.push(record);
        Ok(())
    }

    /// Takes the arguments of the intrinsic with this name. Its location comes next.
    #[inline(never)]
    pub(super) fn debug_call(&mut self, name: &[u8], fields: Fields) -> Result<()> {
        let nodes: SmallVec<[u64; 6]> = fields.rest.iter().map(|&distance| self.relative(distance).into()).collect();
        let (mut fields, block) = (Fields { rest: &nodes, ..fields }, self.b.block());
        let kind = name.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
        let operands = if kind == b"label" { smallvec![] } else { self.debug_operands(fields.next()?)? };
        let mut record = DebugRecord { operands, ..self.new_record(block, self.next_node(&mut fields)?, 0) };
        if kind != b"label" {
            record.expression = Some(self.next_node(&mut fields)?);
            record.kind = match kind {
                b"declare" | b"addr" => RecordKind::Declare,
                b"value" => RecordKind::Value,
                b"assign" => {
                    let [id, address, expression] = fields.take()?;
                    self.assignment(id, address, expression)?
                }
                _ => return Err(Fault::at(fields.pos, "this kind of debug record is not known")),
            };
        }
        self.unlocated = Some(Box::new(record));
        Ok(())
    }

    fn new_record(&self, block: Block, variable: NodeId, location: NodeId) -> DebugRecord {
        let (pos, kind) = (self.b.origin, RecordKind::Label);
        DebugRecord { pos, block, kind, operands: smallvec![], variable, expression: None, location }
    }

    fn next_node(&self, fields: &mut Fields) -> Result<NodeId> {
        self.metadata.id(fields.next()?, fields.pos)
    }

    fn assignment(&mut self, id: u64, address: u64, expression: u64) -> Result<RecordKind> {
        Ok(RecordKind::Assign {
            id: self.metadata.id(id, self.b.origin)?,
            address: self.debug_operands(address)?.pop().unwrap_or(DebugOperand::Unknown),
            address_expression: Some(self.metadata.id(expression, self.b.origin)?),
        })
    }

    /// From metadata that wraps a value, or lists several such.
    fn debug_operands(&mut self, node: u64) -> Result<DebugOperands> {
        let mut record = std::mem::take(&mut self.record);
        let operands = match self.metadata.record(node, self.b.origin, &mut record)? {
            Some(metadata::ARGUMENT_LIST) => {
                let members = SmallVec::<[u64; 4]>::from_slice(&record.numbers);
                let operand = |&member| {
                    let code = self.metadata.record(member, self.b.origin, &mut record)?;
                    Ok(self.wrapped_operand(code, &record))
                };
                members.iter().map(operand).collect()
            }
            code => Ok(smallvec![self.wrapped_operand(code, &record)]),
        };
        self.record = record;
        operands
    }

    /// An empty node is what is left of a deleted value.
    fn wrapped_operand(&self, code: Option<u64>, record: &Record) -> DebugOperand {
        match (code, &record.numbers[..]) {
            (Some(metadata::VALUE), &[_, value]) => self.debug_operand(id(value)),
            _ => DebugOperand::Unknown,
        }
    }

    /// It makes no value and counts as no use, so that the code is the same without it.
    fn debug_operand(&self, id: u32) -> DebugOperand {
        if let Some(&Binding::Value(value, ..)) = self.values.get(id.wrapping_sub(self.first_local) as usize) {
            return if self.b.f[value].pos < self.b.origin {
                DebugOperand::Value(value)
            } else {
                DebugOperand::Unknown
            };
        }
        match self.table_of(id).get(id) {
            Some(&EncodedConstant { ty, form: ConstantForm::Leaf(Op::Const(bits)), .. }) if ty.bits() != 0 => {
                DebugOperand::Int(bits.get(), ty.bits() as u8)
            }
            Some(&EncodedConstant { form: ConstantForm::Leaf(Op::Symbol(global, _)), .. }) => {
                DebugOperand::Global(global, 0)
            }
            _ => DebugOperand::Unknown,
        }
    }
}
