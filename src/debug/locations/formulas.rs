//! Turns a formula into a DWARF expression, given where values are.
//!
//! A value that is nowhere may still be computed from its operands: it may be dead, folded into an address, or a
//! compare that only a branch uses.

use bumpalo::Bump;
use gimli::constants::*;
use smallvec::{SmallVec, smallvec};

use super::availability::{Holder, TrackedValue, ValueLocations};
use crate::debug::expression::{self, DwarfExpression, DwarfOp, LocatedPiece, extend, within};
use crate::debug::rewrite::final_value;
use crate::ir::debug::{BitRange, DebugOperand, ExpressionOp, Formula};
use crate::ir::metadata::llvm_op;
use crate::ir::{BinaryOp, CastOp, Function, IntPredicate, Op, Table, Type, Value};
use crate::x86::debug::{SlotAddress, ValueHome};
use crate::x86::listing::Listing;
use crate::x86::{Class, FrameSlot, MachFunction, PReg, RegSet};

/// How many instructions deep a value is computed again.
const DEPTH: u8 = 3;
/// How many parts of a split value are described.
const MOST_PARTS: usize = 64;
/// The DWARF number of xmm0. The general registers have their hardware numbers.
const FIRST_XMM: u8 = 21;

const STACK_VALUE: DwarfOp = DwarfOp::Plain(DW_OP_stack_value);

/// Visits the values that the function's formulas may be computed from.
pub fn for_each_source(f: &Function, arena: &Bump, mut visit: impl FnMut(Value)) {
    let operands = f.debug.formulas.values().flat_map(|formula| &formula.operands);
    let root = |operand: &DebugOperand| {
        if let DebugOperand::Value(value) = *operand { Some((value, DEPTH + 1)) } else { None }
    };
    let mut pending: Vec<_> = operands.filter_map(root).collect();
    let mut reached = Table::new(arena, f.insts.len(), 0);
    while let Some((value, depth)) = pending.pop() {
        let value = final_value(f, value);
        if reached[value] < depth {
            reached[value] = depth;
            visit(value);
            pending.extend(f.debug.parts.get(&value).into_iter().flatten().map(|&(_, part)| (part, depth)));
            if matches!(f.op(value), Op::Binary(_) | Op::Gep { .. } | Op::Cast(_) | Op::Icmp(_) | Op::Freeze) {
                pending.extend(f.args(value).iter().map(|&arg| (arg, depth - 1)));
            }
        }
    }
}

pub struct Locator<'a> {
    f: &'a Function,
    m: &'a MachFunction,
    listing: &'a Listing,
    /// What has been looked for since this was last emptied.
    pub consulted: Vec<TrackedValue>,
}

impl<'a> Locator<'a> {
    pub fn new(f: &'a Function, m: &'a MachFunction, listing: &'a Listing) -> Self {
        Self { f, m, listing, consulted: Vec::new() }
    }

    /// Adds the pieces of a fragment that can be described.
    pub fn locate(
        &mut self,
        formula: &Formula,
        bits: Option<BitRange>,
        holdings: &ValueLocations,
        out: &mut impl Extend<LocatedPiece>,
    ) {
        match formula.operands[..] {
            [DebugOperand::Value(value)] if !formula.is_address && formula.ops.is_empty() => {
                self.split_value(value, bits, holdings, out);
            }
            [DebugOperand::Int(number, 33..)] if !formula.is_address && formula.ops.is_empty() => {
                out.extend([(bits, smallvec![literal(number)])]);
            }
            _ => out.extend(self.computed(formula, bits, holdings).into_iter().flatten()),
        }
    }

    fn split_value(
        &mut self,
        whole: Value,
        bits: Option<BitRange>,
        holdings: &ValueLocations,
        out: &mut impl Extend<LocatedPiece>,
    ) {
        let f = self.f;
        let mut pending: SmallVec<[_; 4]> = smallvec![(whole, bits)];
        for _ in 0..MOST_PARTS {
            let Some((value, bits)) = pending.pop() else { return };
            let (value, ty) = (final_value(f, value), f.ty(value));
            let Some(parts) = f.debug.parts.get(&value) else {
                out.extend(self.value(value, holdings).map(|expression| (bits, expression)));
                continue;
            };
            for &(offset, part) in parts {
                let own = f.ty(part);
                let size = if own.is_aggregate() { u32::MAX } else { 8 * own.store_size() };
                let limit = if ty.is_aggregate() { u32::MAX } else { 8 * ty.store_size() };
                // A vector's lanes may be kept in another width than they have in memory.
                if !ty.is_vector() || own.lane() == ty.lane() && ty.bits() % 8 == 0 {
                    let size = size.min(limit.saturating_sub(8 * offset));
                    pending.extend(within(bits, 8 * offset, size).map(|bits| (part, Some(bits))));
                }
            }
        }
    }

    /// The location of a value that is not split.
    fn value(&mut self, value: Value, holdings: &ValueLocations) -> Option<DwarfExpression> {
        let ty = self.f.ty(value);
        let has_garbage = ty.is_word() && !ty.bits().is_multiple_of(8);
        match (self.holder(value, holdings).filter(|_| !has_garbage), self.f.bits_of(value)) {
            (Some(Holder::Register(number)), _) => Some(smallvec![DwarfOp::Register(dwarf_number(number))]),
            (Some(Holder::Frame(slot)), _) => self.address(slot),
            (_, Some(bits)) if ty.bits() > 32 => Some(smallvec![literal(bits)]),
            (_, Some(bits)) => Some(smallvec![DwarfOp::Constant(bits as u32), STACK_VALUE]),
            _ if ty.is_word() => {
                let mut out = DwarfExpression::new();
                self.push(value, DEPTH, holdings, &mut out)?;
                out.push(STACK_VALUE);
                Some(out)
            }
            _ => None,
        }
    }

    fn holder(&mut self, value: Value, holdings: &ValueLocations) -> Option<Holder> {
        let content = match self.m.lowered.homes[value] {
            ValueHome::Virtual(vreg) => TrackedValue::Virtual(vreg),
            ValueHome::Argument(slot, _) => TrackedValue::Argument(slot),
            ValueHome::None | ValueHome::Address(_) => return None,
        };
        self.consulted.push(content);
        let rank = |holder| match holder {
            Holder::Frame(_) => Some(0),
            Holder::Register(number) if PReg(number).class() == Class::of(self.f.ty(value)) => {
                Some(if RegSet::CALLEE_SAVED.contains(PReg(number)) { 1 } else { 2 })
            }
            _ => None,
        };
        holdings.holders(content).filter_map(|holder| Some((rank(holder)?, holder))).min().map(|(_, holder)| holder)
    }

    fn address(&self, slot: FrameSlot) -> Option<DwarfExpression> {
        Some(match self.listing.trace.slots[slot]? {
            SlotAddress::Frame(offset) => smallvec![DwarfOp::Frame(offset)],
            SlotAddress::Aligned { size, align, offset } => {
                let (top, mask) = (DwarfOp::Frame(-(size as i32)), DwarfOp::Constant(align.wrapping_neg()));
                smallvec![top, mask, DwarfOp::Plain(DW_OP_and), DwarfOp::Add(offset as u32)]
            }
        })
    }

    /// Pushes a word, or the low word of a wider integer, with zeros above its width.
    fn push(&mut self, value: Value, depth: u8, holdings: &ValueLocations, out: &mut DwarfExpression) -> Option<()> {
        let (f, mut value) = (self.f, final_value(self.f, value));
        if f.ty(value).is_wide_int() && f.bits_of(value).is_none() {
            value = final_value(f, f.debug.parts.get(&value)?.first()?.1);
        }
        let ty = f.ty(value);
        match (f.op(value), self.m.lowered.homes[value]) {
            (Op::Const(bits), _) => {
                out.push(DwarfOp::Constant(bits.get() as u32));
                return Some(());
            }
            _ if !ty.is_word() => return None,
            (Op::Symbol(global, offset), _) => out.push(DwarfOp::Global(global, offset)),
            (Op::Slot(slot), _) => out.extend(self.address(self.m.lowered.slots[slot]?)?),
            (_, ValueHome::Address(slot)) => out.extend(self.address(slot)?),
            _ => match self.holder(value, holdings) {
                Some(Holder::Register(number)) => out.push(DwarfOp::RegisterPlus(number, 0)),
                Some(Holder::Frame(slot)) => {
                    out.extend(self.address(slot)?.into_iter().chain([DwarfOp::Plain(DW_OP_deref)]))
                }
                _ => self.recompute(value, depth.checked_sub(1)?, holdings, out)?,
            },
        }
        extend(ty.bits(), false, out);
        Some(())
    }

    fn recompute(
        &mut self,
        value: Value,
        depth: u8,
        holdings: &ValueLocations,
        out: &mut DwarfExpression,
    ) -> Option<()> {
        let (f, args) = (self.f, self.f.args(value));
        let from = f.ty(*args.first()?);
        let mut push = |arg: Value, signed: bool, out: &mut DwarfExpression| {
            self.push(arg, depth, holdings, out)?;
            if signed {
                extend(f.ty(arg).bits(), true, out);
            }
            Some(())
        };
        match f.op(value) {
            Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::PtrToInt | CastOp::IntToPtr) | Op::Freeze => {
                push(args[0], false, out)?;
            }
            _ if !from.is_word() => return None,
            Op::Cast(CastOp::SExt) => push(args[0], true, out)?,
            Op::Gep { scale, offset } => {
                push(args[0], false, out)?;
                if let Some(&index) = args.get(1) {
                    push(index, true, out)?;
                    out.extend([DwarfOp::Constant(scale), DwarfOp::Plain(DW_OP_mul), DwarfOp::Plain(DW_OP_plus)]);
                }
                expression::add(offset as u32, out);
            }
            Op::Binary(BinaryOp::Add) if let Some(amount) = f.int_of(final_value(f, args[1])) => {
                push(args[0], false, out)?;
                expression::add(amount as u32, out);
            }
            Op::Binary(op) => {
                push(args[0], op == BinaryOp::AShr, out)?;
                push(args[1], false, out)?;
                out.push(DwarfOp::Plain(arithmetic(op)?));
            }
            Op::Icmp(predicate) => {
                for &arg in args {
                    push(arg, predicate.is_signed(), out)?;
                    // DWARF compares with signs.
                    if from.bits() == 32 && !predicate.is_signed() && !predicate.is_equality() {
                        out.extend([DwarfOp::Constant(1 << 31), DwarfOp::Plain(DW_OP_xor)]);
                    }
                }
                out.push(DwarfOp::Plain(comparison(predicate)));
            }
            _ => return None,
        }
        Some(())
    }

    /// Runs a formula's operations on words. A wider integer may only be cut down at once, or be made at the end.
    fn computed(
        &mut self,
        formula: &Formula,
        bits: Option<BitRange>,
        holdings: &ValueLocations,
    ) -> Option<SmallVec<[LocatedPiece; 2]>> {
        let (mut out, mut rest) = (DwarfExpression::new(), &formula.ops[..]);
        if !rest.iter().any(|op| op.code == llvm_op::ARG) && !formula.operands.is_empty() {
            self.operand(formula.operands[0], rest, holdings, &mut out)?;
        }
        while let Some(&op) = rest.split_off_first() {
            match op.code {
                llvm_op::ARG => self.operand(*formula.operands.get(op.args[0] as usize)?, rest, holdings, &mut out)?,
                llvm_op::CONVERT => {
                    let to = rest.split_off_first().filter(|next| next.code == llvm_op::CONVERT)?.args[0];
                    let (from, signed) = (op.args[0], op.args[1] == u64::from(DW_ATE_signed.0));
                    extend(from.min(to).min(32) as u32, signed, &mut out);
                    if to > 32 {
                        return (to == 64 && from <= 32 && rest.is_empty()).then(|| widened(out, signed, bits));
                    }
                }
                _ => expression::translate(op, &mut out)?,
            }
        }
        if !formula.is_address && !out.is_empty() {
            out.push(STACK_VALUE);
        }
        Some(smallvec![(bits, out)])
    }

    fn operand(
        &mut self,
        operand: DebugOperand,
        next: &[ExpressionOp],
        holdings: &ValueLocations,
        out: &mut DwarfExpression,
    ) -> Option<()> {
        let is_cut =
            matches!(next, [from, to, ..] if [from.code, to.code] == [llvm_op::CONVERT; 2] && to.args[0] <= 32);
        let ty = match operand {
            DebugOperand::Value(value) => self.f.ty(value),
            DebugOperand::Int(_, bits) => Type::int(bits.into()),
            _ => Type::PTR,
        };
        // LLVM leaves the sign of a narrow operand to chance.
        let needs_sign = |op: &ExpressionOp| {
            [DW_OP_div, DW_OP_mod, DW_OP_shra, DW_OP_lt, DW_OP_le, DW_OP_gt, DW_OP_ge]
                .iter()
                .any(|it| op.code == it.0.into())
        };
        let mut before_conversion = next.iter().take_while(|op| op.code != llvm_op::CONVERT);
        if !ty.is_word() && !is_cut || ty.bits() < 32 && before_conversion.any(needs_sign) {
            return None;
        }
        match operand {
            DebugOperand::Value(value) => self.push(value, DEPTH, holdings, out)?,
            DebugOperand::Int(number, _) => out.push(DwarfOp::Constant(number as u32)),
            DebugOperand::Global(global, offset) => out.push(DwarfOp::Global(global, offset)),
            DebugOperand::Slot(slot) => out.extend(self.address(self.m.lowered.slots[slot]?)?),
            DebugOperand::Unknown => return None,
        }
        Some(())
    }
}

/// The two words of a word's extension.
fn widened(mut low: DwarfExpression, signed: bool, bits: Option<BitRange>) -> SmallVec<[LocatedPiece; 2]> {
    let high = match signed {
        true => low.iter().copied().chain([DwarfOp::Constant(31), DwarfOp::Plain(DW_OP_shra), STACK_VALUE]).collect(),
        false => smallvec![DwarfOp::Constant(0), STACK_VALUE],
    };
    low.push(STACK_VALUE);
    [(0, low), (32, high)].into_iter().filter_map(|(at, ops)| Some((Some(within(bits, at, 32)?), ops))).collect()
}

fn literal(bits: u64) -> DwarfOp {
    DwarfOp::Literal([bits as u32, (bits >> 32) as u32])
}

fn dwarf_number(register: u8) -> u8 {
    if PReg(register).class() == Class::Int { register } else { FIRST_XMM + PReg(register).number() }
}

fn arithmetic(op: BinaryOp) -> Option<DwOp> {
    Some(match op {
        BinaryOp::Add => DW_OP_plus,
        BinaryOp::Sub => DW_OP_minus,
        BinaryOp::Mul => DW_OP_mul,
        BinaryOp::And => DW_OP_and,
        BinaryOp::Or => DW_OP_or,
        BinaryOp::Xor => DW_OP_xor,
        BinaryOp::Shl => DW_OP_shl,
        BinaryOp::LShr => DW_OP_shr,
        BinaryOp::AShr => DW_OP_shra,
        _ => return None,
    })
}

fn comparison(predicate: IntPredicate) -> DwOp {
    use IntPredicate::*;
    match predicate {
        Eq => DW_OP_eq,
        Ne => DW_OP_ne,
        Ult | Slt => DW_OP_lt,
        Ule | Sle => DW_OP_le,
        Ugt | Sgt => DW_OP_gt,
        Uge | Sge => DW_OP_ge,
    }
}
