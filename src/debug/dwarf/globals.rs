//! What a unit lists: global variables and constants, enumerations, and `using` declarations.

use gimli::constants::*;
use gimli::write::{AttributeValue, Expression, UnitEntryId};
use rustc_hash::FxHashMap;

use super::DebugTarget;
use super::unit::UnitBuilder;
use crate::debug::expression::{DwarfExpression, DwarfOp, LocatedPiece, SourceExpression, code, compose, translate};
use crate::ir::metadata::{MdKey, MdKind, MdNode, NodeId};
use crate::ir::{GlobalId, GlobalKind, Result};

impl<'a> UnitBuilder<'a> {
    /// `addresses` has the global that each `!DIGlobalVariableExpression` is attached to.
    pub fn add_lists(&mut self, unit: &MdNode, addresses: &FxHashMap<NodeId, GlobalId>) -> Result<()> {
        let metadata = self.metadata;
        let list = |key| unit.reference(key).map_or(Ok(Default::default()), |list| metadata.list(list));
        // An optimiser may have split a variable over several globals.
        let (mut variables, mut pieces) = (Vec::new(), FxHashMap::<UnitEntryId, Vec<LocatedPiece>>::default());
        for id in list(MdKey::Globals)? {
            let node = metadata.node(id)?;
            node.expect(MdKind::GlobalVariableExpression, "a global variable with its expression")?;
            let variable = metadata.node(node.required(MdKey::Var, "a variable")?)?;
            variable.expect(MdKind::GlobalVariable, "a global variable")?;
            if let Some(member) = variable.reference(MdKey::Declaration) {
                self.describe_scope_of(&metadata.node(member)?)?;
            }
            let (ty, (entry, _)) = (variable.reference(MdKey::Type), self.entry_of(variable));
            self.describe_pending()?;
            let source = SourceExpression::read(metadata, node.reference(MdKey::Expr))?;
            match (addresses.get(&id), &source.ops[..], source.bits) {
                (None, [only], None) if matches!(only.code, code::CONSTU | code::CONSTS) => {
                    self.set_constant(entry, DW_AT_const_value, (only.args[0] as i64).into(), ty)?;
                }
                (global, ..) => {
                    pieces.entry(entry).or_default().extend(piece(global.copied(), &source));
                    variables.push(entry);
                }
            }
        }
        for entry in variables {
            let ops = compose(&mut pieces.remove(&entry).unwrap_or_default());
            self.set_location(entry, &ops);
        }
        for key in [MdKey::Enums, MdKey::RetainedTypes, MdKey::Imports] {
            for id in list(key)? {
                self.entry(id)?;
                self.describe_pending()?;
            }
        }
        Ok(())
    }

    pub fn set_location(&mut self, entry: UnitEntryId, ops: &[DwarfOp]) {
        if let Some(expression) = self.expression(ops) {
            self.set(entry, DW_AT_location, AttributeValue::Exprloc(expression));
        }
    }

    /// `None` if it is empty, or if it would make the file refer to a symbol that the code may not need.
    pub fn expression(&self, ops: &[DwarfOp]) -> Option<Expression> {
        let mut out = Expression::new();
        for &op in ops {
            match op {
                DwarfOp::Plain(op) => out.op(op),
                DwarfOp::Constant(number) => out.op_constu(number.into()),
                DwarfOp::Add(number) => out.op_plus_uconst(number.into()),
                DwarfOp::Load(bytes) => out.op_deref_size(bytes),
                DwarfOp::Register(number) => out.op_reg(gimli::Register(number.into())),
                DwarfOp::RegisterPlus(number, offset) => out.op_breg(gimli::Register(number.into()), offset.into()),
                DwarfOp::Frame(offset) => out.op_fbreg(offset.into()),
                DwarfOp::Literal(words) => out.op_implicit_value(words.map(u32::to_le_bytes).as_flattened().into()),
                DwarfOp::Piece(bits) if bits % 8 == 0 => out.op_piece((bits / 8).into()),
                DwarfOp::Piece(bits) => out.op_bit_piece(bits.into(), 0),
                DwarfOp::Global(id, offset) => {
                    let global = Some(&self.shared.job.module[id])
                        .filter(|global| global.is_defined() && !self.shared.job.dropped.contains(id))?;
                    match (&global.kind, global.tls) {
                        (GlobalKind::Variable { .. } | GlobalKind::Function { .. }, None) => {
                            out.op_addr(DebugTarget::Global(id).plus(offset));
                        }
                        (GlobalKind::Variable { .. }, Some(_)) => {
                            out.op_addr(DebugTarget::ThreadLocal(id).plus(offset));
                            out.op(DW_OP_GNU_push_tls_address);
                        }
                        _ => return None,
                    }
                }
            }
        }
        (!ops.is_empty()).then_some(out)
    }
}

fn piece(global: Option<GlobalId>, source: &SourceExpression) -> Option<LocatedPiece> {
    let mut ops: DwarfExpression = global.map(|global| DwarfOp::Global(global, 0)).into_iter().collect();
    match &source.ops[..] {
        _ if global.is_some() => {}
        [first, ..]
            if matches!(first.code, code::CONSTU | code::CONSTS) && source.bits.is_some_and(|it| it.size <= 32) => {}
        _ => return None,
    }
    source.ops.iter().try_for_each(|&op| translate(op, &mut ops))?;
    if source.is_stack_value {
        ops.push(DwarfOp::Plain(DW_OP_stack_value));
    }
    Some((source.bits, ops))
}
