//! Local clean-ups of what simple front ends print, and of what promotion and legalisation leave.

use crate::analysis::known_bits;
use crate::ir::{BinaryOp, CastOp, Context, Editor, Function, IntPredicate, Intrinsic, Op, Result, Type, Value};

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    Editor::new(f, cx.arena).edit_where(may_simplify, |ed, value| {
        let first_new = ed.f.insts.next_key();
        match (ed.f.op(value), simpler(ed, value)) {
            (_, Some(simpler)) if simpler >= first_new && ed.last() == Some(simpler) => ed.rename_last(value),
            (_, Some(simpler)) => ed.replace(value, simpler),
            (Op::Branch(edges), _) if let Some(bit) = ed.f.bits_of(ed.f.args(value)[0]) => {
                ed.jump(ed.f.edges[edges][usize::from(bit == 0)]);
            }
            _ => ed.keep(value),
        }
    });
    Ok(())
}

/// Spares most blocks a new list.
#[inline]
fn may_simplify(f: &Function, value: Value) -> bool {
    match f.op(value) {
        Op::Icmp(_) | Op::Branch(_) => {
            matches!(f.op(f.args(value)[0]), Op::Const(_) | Op::Cast(_) | Op::Binary(BinaryOp::And))
        }
        op => matches!(op, Op::Binary(_) | Op::Cast(_) | Op::Select | Op::Gep { offset: 0, .. }),
    }
}

/// A value that can take an instruction's place.
#[inline]
pub(super) fn simpler(ed: &mut Editor, value: Value) -> Option<Value> {
    let ty = ed.f.ty(value);
    if !ty.is_int() && ty != Type::PTR {
        return None;
    }
    match ed.f.op(value) {
        Op::Binary(op) => binary(ed, op, ed.f.operands(value)),
        Op::Icmp(predicate) => compare(ed, predicate, ed.f.operands(value)),
        Op::Cast(op) => cast(ed, op, ed.f.args(value)[0], ty),
        Op::Select => select(ed, ed.f.operands(value)),
        Op::Gep { offset: 0, .. } if ed.f.args(value).len() == 1 => Some(ed.f.args(value)[0]),
        _ => None,
    }
}

fn binary(ed: &mut Editor, op: BinaryOp, [a, b]: [Value; 2]) -> Option<Value> {
    match (op, ed.f.bits_of(a), ed.f.bits_of(b)) {
        (_, Some(_), None) if op.commutes() => Some(ed.binary(op, b, a)),
        (BinaryOp::Sub, None, Some(bits)) => Some(ed.binary_imm(BinaryOp::Add, a, bits.wrapping_neg())),
        (BinaryOp::Or, None, None) => rotation(ed, a, b).or_else(|| rotation(ed, b, a)),
        (BinaryOp::And, None, Some(mask)) if known_bits::possible_ones(ed.f, a) & !mask == 0 => Some(a),
        _ => ed.decided(op, a, b),
    }
}

/// `x << n | x >> (width - n)`, which is how C spells a rotation.
fn rotation(ed: &mut Editor, left: Value, right: Value) -> Option<Value> {
    let shifted = |value, op| (ed.f.op(value) == Op::Binary(op)).then(|| ed.f.operands::<2>(value));
    let ([x, up], [y, down]) = (shifted(left, BinaryOp::Shl)?, shifted(right, BinaryOp::LShr)?);
    let (ty, amount) = (ed.f.ty(x), ed.f.bits_of(up)?);
    let is_whole = amount != 0 && amount.checked_add(ed.f.bits_of(down)?) == Some(ty.bits().into());
    (x == y && is_whole && matches!(ty, Type::I32 | Type::I64)).then(|| ed.intrinsic(Intrinsic::Fshl, &[x, x, up]))
}

/// The operand of an extension, and whether that is signed.
fn extension_of(f: &Function, value: Value) -> Option<(Value, bool)> {
    let Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)) = f.op(value) else { return None };
    Some((f.args(value)[0], op == CastOp::SExt))
}

/// C compares everything as `int`. What was widened only for that is compared as it is.
fn compare(ed: &mut Editor, predicate: IntPredicate, [a, b]: [Value; 2]) -> Option<Value> {
    let (ty, bits) = (ed.f.ty(a), ed.f.bits_of(b)?);
    if let Some(own) = ed.f.bits_of(a) {
        let ordering = if predicate.is_signed() { ty.signed(own).cmp(&ty.signed(bits)) } else { own.cmp(&bits) };
        return Some(ed.constant(Type::I1, predicate.holds(ordering).into()));
    }
    if let (Op::Binary(BinaryOp::And), &[masked, mask], 0) = (ed.f.op(a), ed.f.args(a), bits) {
        let (narrow, _) = extension_of(ed.f, masked).filter(|_| predicate.is_equality())?;
        let mask = ed.f.bits_of(mask).filter(|mask| mask & !ed.f.ty(narrow).mask() == 0)?;
        let masked = ed.binary_imm(BinaryOp::And, narrow, mask);
        return Some(ed.icmp_imm(predicate, masked, 0));
    }
    let (narrow, signed) = extension_of(ed.f, a)?;
    let from = ed.f.ty(narrow);
    let fits = if signed { from.signed(bits & from.mask()) == ty.signed(bits) } else { bits <= from.mask() };
    match (from, predicate, bits) {
        (Type::I1, IntPredicate::Ne, 0) => Some(narrow),
        (Type::I1, IntPredicate::Eq, 0) => Some(ed.binary_imm(BinaryOp::Xor, narrow, 1)),
        (Type::I8 | Type::I32, ..) if fits => {
            Some(ed.icmp_imm(if signed { predicate } else { predicate.unsigned() }, narrow, bits))
        }
        _ => None,
    }
}

fn cast(ed: &mut Editor, op: CastOp, operand: Value, to: Type) -> Option<Value> {
    if !matches!(op, CastOp::Trunc | CastOp::ZExt | CastOp::SExt) {
        return None;
    }
    if ed.f.bits_of(operand).is_some() && to.bits() <= 64 {
        return Some(ed.cast(op, operand, to));
    }
    let (narrow, signed) = extension_of(ed.f, operand)?;
    (!signed || op != CastOp::ZExt).then(|| ed.resize(narrow, to, signed))
}

/// A choice between constants one apart is an addition.
fn select(ed: &mut Editor, [condition, yes, no]: [Value; 3]) -> Option<Value> {
    if let Some(bit) = ed.f.bits_of(condition) {
        return Some(if bit == 0 { no } else { yes });
    }
    let ty = ed.f.ty(yes);
    let difference = ed.f.int_of(yes)?.wrapping_sub(ed.f.int_of(no)?);
    (ty.is_int() && ty != Type::I1 && matches!(difference, 1 | -1)).then(|| {
        let step = ed.resize(condition, ty, difference < 0);
        ed.binary(BinaryOp::Add, step, no)
    })
}
