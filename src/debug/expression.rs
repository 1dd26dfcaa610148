//! `!DIExpression` as it is read, and the operations of the DWARF expressions that it becomes.

use gimli::constants::*;
use smallvec::SmallVec;

use crate::ir::debug::{BitRange, ExpressionOp};
use crate::ir::metadata::{MdKind, Metadata, NodeId, llvm_op};
use crate::ir::{Fault, GlobalId, Result};

/// The standard operations that are looked for in an [`ExpressionOp`], whose codes are wider than DWARF's.
pub mod code {
    pub const AND: u16 = gimli::DW_OP_and.0 as u16;
    pub const DEREF: u16 = gimli::DW_OP_deref.0 as u16;
    pub const DEREF_SIZE: u16 = gimli::DW_OP_deref_size.0 as u16;
    pub const CONSTU: u16 = gimli::DW_OP_constu.0 as u16;
    pub const CONSTS: u16 = gimli::DW_OP_consts.0 as u16;
    pub const PLUS_UCONST: u16 = gimli::DW_OP_plus_uconst.0 as u16;
    pub const STACK_VALUE: u16 = gimli::DW_OP_stack_value.0 as u16;
    pub const BREGX: u16 = gimli::DW_OP_bregx.0 as u16;
}

#[derive(Default)]
pub struct SourceExpression {
    /// Without the closing `DW_OP_stack_value` and fragment.
    pub ops: Vec<ExpressionOp>,
    pub is_stack_value: bool,
    pub bits: Option<BitRange>,
}

impl SourceExpression {
    pub fn read(metadata: &dyn Metadata, id: Option<NodeId>) -> Result<Self> {
        let mut this = Self::default();
        let Some(id) = id else { return Ok(this) };
        let node = metadata.node(id)?;
        node.expect(MdKind::Expression, "an expression")?;
        let malformed = || Fault::at(id, "this expression is malformed");
        let mut numbers = node.operands().map(|operand| operand.int().map(|int| int as u64));
        while let Some(code) = numbers.next() {
            let code =
                code.and_then(|code| code.try_into().ok()).filter(|_| this.bits.is_none()).ok_or_else(malformed)?;
            let mut args = [0; 2];
            for arg in &mut args[..argument_count(code)] {
                *arg = numbers.next().flatten().ok_or_else(malformed)?;
            }
            match code {
                llvm_op::FRAGMENT => {
                    let [offset, size] = args.map(|arg| arg.min(u32::MAX.into()) as u32);
                    this.bits = Some(BitRange { offset, size });
                }
                code::STACK_VALUE => this.is_stack_value = true,
                llvm_op::TAG_OFFSET => {}
                _ => this.ops.push(ExpressionOp { code, args }),
            }
        }
        Ok(this)
    }
}

fn argument_count(code: u16) -> usize {
    match code {
        llvm_op::FRAGMENT | llvm_op::CONVERT | llvm_op::EXTRACT_SIGNED | llvm_op::EXTRACT_UNSIGNED | code::BREGX => 2,
        llvm_op::ARG | llvm_op::ENTRY_VALUE | llvm_op::TAG_OFFSET => 1,
        code::CONSTU | code::CONSTS | code::PLUS_UCONST | code::DEREF_SIZE => 1,
        _ => 0,
    }
}

pub fn plus(offset: u32) -> ExpressionOp {
    ExpressionOp { code: code::PLUS_UCONST, args: [offset.into(), 0] }
}

/// One operation of a DWARF expression. The stack holds words of 32 bits.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum DwarfOp {
    /// One with no operand.
    Plain(DwOp),
    Constant(u32),
    Add(u32),
    Load(u8),
    /// The variable is in the register of this DWARF number.
    Register(u8),
    /// Pushes a register plus an offset.
    RegisterPlus(u8, i32),
    /// Pushes the frame address plus an offset.
    Frame(i32),
    Global(GlobalId, i32),
    /// The variable is these two words, lowest first.
    Literal([u32; 2]),
    /// Ends a piece of this many bits.
    Piece(u32),
}

pub type DwarfExpression = SmallVec<[DwarfOp; 2]>;

/// Appends what the operation does, if it works on words alone.
pub fn translate(op: ExpressionOp, out: &mut DwarfExpression) -> Option<()> {
    let [first, second] = op.args;
    match op.code {
        code::CONSTU | code::CONSTS => out.push(DwarfOp::Constant(first as u32)),
        code::PLUS_UCONST => add(first as u32, out),
        code::DEREF_SIZE if (1..=4).contains(&first) => out.push(DwarfOp::Load(first as u8)),
        llvm_op::EXTRACT_SIGNED | llvm_op::EXTRACT_UNSIGNED if second > 0 && first.saturating_add(second) <= 32 => {
            out.extend([DwarfOp::Constant(first as u32), DwarfOp::Plain(DW_OP_shr)]);
            extend(second as u32, op.code == llvm_op::EXTRACT_SIGNED, out);
        }
        code => {
            let op = DwOp(code.try_into().ok()?);
            let ranges = [
                DW_OP_deref..=DW_OP_deref,
                DW_OP_dup..=DW_OP_over,
                DW_OP_swap..=DW_OP_rot,
                DW_OP_abs..=DW_OP_xor,
                DW_OP_eq..=DW_OP_ne,
                DW_OP_lit0..=DW_OP_lit31,
                DW_OP_push_object_address..=DW_OP_push_object_address,
            ];
            ranges.iter().find(|range| range.contains(&op))?;
            out.push(DwarfOp::Plain(op));
        }
    }
    Some(())
}

/// Adds a constant to the top of the stack.
pub fn add(amount: u32, out: &mut DwarfExpression) {
    match out.last_mut() {
        _ if amount == 0 => {}
        Some(DwarfOp::RegisterPlus(_, offset) | DwarfOp::Frame(offset) | DwarfOp::Global(_, offset)) => {
            *offset = offset.wrapping_add_unsigned(amount);
        }
        _ if amount as i32 > 0 => out.push(DwarfOp::Add(amount)),
        _ => out.extend([DwarfOp::Constant(amount.wrapping_neg()), DwarfOp::Plain(DW_OP_minus)]),
    }
}

/// Fills the top of the stack out from its low `bits`.
pub fn extend(bits: u32, signed: bool, out: &mut DwarfExpression) {
    if !(1..32).contains(&bits) {
        return;
    }
    let spare = DwarfOp::Constant(32 - bits);
    match signed {
        true => out.extend([spare, DwarfOp::Plain(DW_OP_shl), spare, DwarfOp::Plain(DW_OP_shra)]),
        false => out.extend([DwarfOp::Constant((1 << bits) - 1), DwarfOp::Plain(DW_OP_and)]),
    }
}

/// Some bits of a fragment, as bits of its variable.
pub fn within(fragment: Option<BitRange>, offset: u32, size: u32) -> Option<BitRange> {
    let outer = fragment.unwrap_or(BitRange { offset: 0, size: u32::MAX });
    let size = size.min(outer.size.checked_sub(offset)?);
    Some(BitRange { offset: outer.offset.checked_add(offset)?, size })
}

/// Where some bits of a variable are, or all of them.
pub type LocatedPiece = (Option<BitRange>, DwarfExpression);

/// One expression for a whole variable. Of pieces that overlap, the one that starts first counts.
pub fn compose(pieces: &mut [LocatedPiece]) -> DwarfExpression {
    /// DWARF 4 has two bytes for the length of an expression.
    const LONGEST: usize = 4096;
    pieces.sort_by_key(|piece| piece.0);
    let (mut out, mut reached) = (DwarfExpression::new(), 0);
    for (bits, ops) in pieces.iter_mut().filter(|(_, ops)| ops.len() < LONGEST) {
        let Some(bits) = *bits else { return std::mem::take(ops) };
        if bits.offset < reached || bits.size == 0 || out.len() > LONGEST {
            continue;
        }
        if bits.offset > reached {
            out.push(DwarfOp::Piece(bits.offset - reached));
        }
        out.extend_from_slice(ops);
        out.push(DwarfOp::Piece(bits.size));
        reached = bits.end();
    }
    out
}
