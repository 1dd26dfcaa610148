//! Debug records, and the calls of `llvm.dbg.*` that older versions print in their place.

use smallvec::{SmallVec, smallvec};

use super::Parser;
use super::debug::scalar;
use super::index::symbol;
use super::locals::LocalName;
use crate::construct::Binding;
use crate::ir::debug::{DebugOperand, DebugRecord, RecordKind};
use crate::ir::metadata::NodeId;
use crate::ir::{Pos, Result};

impl Parser<'_, '_> {
    /// Reads `#dbg_declare(ptr %x, !1, !DIExpression(), !2)` and its kin.
    #[inline(never)]
    pub(super) fn debug_record(&mut self) -> Result<()> {
        let name = self.text.word_at("#dbg_".len());
        self.text.advance("#dbg_".len() + name.len());
        let Some(record) = self.record_arguments(name)? else { return Ok(()) };
        let location = self.next_node()?;
        self.b.f.debug.records.push(DebugRecord { location, ..record });
        self.text.expect(b')')
    }

    /// Reads a call's arguments and attributes. `callee` is where the name of the intrinsic stands.
    pub(super) fn debug_call(&mut self, callee: Pos) -> Result<()> {
        let name = self.text.at(callee).word_at(1).rsplit(|&byte| byte == b'.').next().unwrap_or_default();
        let record = self.record_arguments(name)?;
        if record.is_some() {
            self.text.expect(b')')?;
        }
        self.call_attributes()?;
        let mut ahead = self.text;
        while let Some(record) = record.as_ref().filter(|_| ahead.eat(b',') && ahead.peek() == b'!') {
            let (kind, location) = (ahead.raw_name()?, self.index.metadata.node_id(&mut ahead)?);
            if kind == b"dbg" {
                self.b.f.debug.records.push(DebugRecord { location, ..record.clone() });
            }
        }
        Ok(())
    }

    /// Reads up to the location. In a function with no debug information, it passes the whole list instead.
    fn record_arguments(&mut self, name: &[u8]) -> Result<Option<DebugRecord>> {
        if self.text.peek() != b'(' {
            return Err(self.text.expected("'('"));
        }
        if self.b.f.subprogram.is_none() {
            return self.text.skip_group().map(|()| None);
        }
        let before = self.text;
        self.text.advance(1);
        let (pos, block) = (self.b.origin, self.b.block());
        if name == b"label" {
            self.text.eat_word("metadata");
            let (kind, variable) = (RecordKind::Label, self.index.metadata.node_id(&mut self.text)?);
            return Ok(Some(DebugRecord {
                pos,
                block,
                kind,
                operands: smallvec![],
                variable,
                expression: None,
                location: 0,
            }));
        }
        let operands = self.debug_operands()?;
        let (variable, expression) = (self.next_node()?, Some(self.next_node()?));
        let kind = match name {
            b"declare" | b"addr" => RecordKind::Declare,
            b"value" | b"declare_value" => RecordKind::Value,
            b"assign" => {
                let id = self.next_node()?;
                self.text.expect(b',')?;
                let address = self.debug_operands()?.pop().unwrap_or(DebugOperand::Unknown);
                RecordKind::Assign { id, address, address_expression: Some(self.next_node()?) }
            }
            _ => return Err(before.fault("this kind of debug record is not known")),
        };
        Ok(Some(DebugRecord { pos, block, kind, operands, variable, expression, location: 0 }))
    }

    #[inline]
    fn next_node(&mut self) -> Result<NodeId> {
        self.text.expect(b',')?;
        self.text.eat_word("metadata");
        self.index.metadata.node_id(&mut self.text)
    }

    fn debug_operands(&mut self) -> Result<SmallVec<[DebugOperand; 1]>> {
        self.text.eat_word("metadata");
        if self.text.peek() != b'!' {
            return Ok(smallvec![self.debug_operand()?]);
        }
        if self.text.word_at(1) != b"DIArgList" {
            // An empty node is what is left of a deleted value.
            return self.index.metadata.node_id(&mut self.text).map(|_| smallvec![DebugOperand::Unknown]);
        }
        self.text.raw_name()?;
        self.text.expect(b'(')?;
        let mut operands = SmallVec::new();
        while self.text.next_item(operands.is_empty(), b')')? {
            operands.push(self.debug_operand()?);
        }
        Ok(operands)
    }

    /// It makes no value and counts as no use, so that the code is the same without it.
    fn debug_operand(&mut self) -> Result<DebugOperand> {
        let ty = self.ty()?;
        if self.text.peek() == b'%' {
            let binding = *self.locals.entry(LocalName::read(&mut self.text)?);
            return Ok(if let Binding::Value(value, ..) = binding {
                DebugOperand::Value(value)
            } else {
                DebugOperand::Unknown
            });
        }
        let is_small = !ty.is_vector() && !ty.is_aggregate() && (1..=64).contains(&ty.bits());
        let mut ahead = self.text;
        let operand = match ahead.peek() {
            b'@' => DebugOperand::Global(symbol(&mut ahead, self.symbols)?, 0),
            _ if is_small && let Some(bits) = scalar(&mut ahead, ty) => {
                DebugOperand::Int(bits as u64 & ty.mask(), ty.bits() as u8)
            }
            _ => DebugOperand::Unknown,
        };
        self.text.skip_rest_of_item()?;
        Ok(operand)
    }
}
