//! Turns each access of a split slot into accesses of its pieces.

use smallvec::SmallVec;

use super::Split;
use super::partition::{Piece, lane_at};
use super::survey::{SlotOffset, SlotSurvey};
use crate::analysis::alias::Transfer;
use crate::ir::{Access, BinaryOp, CastOp, Context, Editor, Function, Intrinsic, Kind, Marker, Op, Slot, Type, Value};

/// One end of an access.
#[derive(Clone, Copy)]
enum Side<'s> {
    Split(&'s Split, u32),
    Memory(Value),
    Fill(u8),
}

/// The part of an access that falls in one piece.
#[derive(Clone, Copy)]
struct Overlap {
    piece: Piece,
    slot: Slot,
    /// From the start of the access, and of the piece.
    in_access: u32,
    in_piece: u32,
    size: u32,
}

impl Overlap {
    fn is_whole_piece(self) -> bool {
        self.size == self.piece.end - self.piece.start
    }
}

impl Split {
    fn overlaps(&self, start: u32, size: u32) -> impl Iterator<Item = Overlap> {
        let first = self.pieces.partition_point(|piece| piece.end <= start);
        let pieces = self.pieces[first..].iter().take_while(move |piece| piece.start < start + size);
        pieces.zip(first as u32..).map(move |(&piece, index)| {
            let (from, to) = (piece.start.max(start), piece.end.min(start + size));
            let slot = Slot::from_u32(self.first_slot.as_u32() + index);
            Overlap { piece, slot, in_access: from - start, in_piece: from - piece.start, size: to - from }
        })
    }
}

pub fn run(f: &mut Function, survey: &SlotSurvey, splits: &[Option<Split>], cx: &Context) {
    let split_of = |slot: Slot| splits.get(slot.as_u32() as usize)?.as_ref();
    let side = |f: &Function, pointer| match survey.locate(f, pointer) {
        Some(SlotOffset { slot, offset }) if let Some(split) = split_of(slot) => Side::Split(split, offset),
        _ => Side::Memory(pointer),
    };
    // Most variables are whole slots with one type, and their loads and stores stay as they are.
    let is_changed = |f: &Function, pointer, ty| match side(f, pointer) {
        Side::Split(split, _) => f.op(pointer) != Op::Slot(split.first_slot) || split.pieces[0].ty != ty,
        _ => false,
    };
    let is_wanted = |f: &Function, value| match (f.op(value), f.args(value)) {
        (Op::Load(_), &[address]) => is_changed(f, address, Some(f.ty(value))),
        (Op::Store(_), &[stored, address]) => is_changed(f, address, Some(f.ty(stored))),
        (Op::Intrinsic(_), &[to, from, _, _]) => is_changed(f, to, None) || is_changed(f, from, None),
        (Op::Lifetime(Marker::Start(slot) | Marker::End(slot)), _) => split_of(slot).is_some(),
        _ => false,
    };
    Editor::new(f, cx.arena).edit_where(is_wanted, |ed, value| match (ed.f.op(value), ed.f.args(value)) {
        (Op::Load(_), &[address]) => {
            let loaded = read(ed, side(ed.f, address), 0, ed.f.ty(value));
            ed.replace(value, loaded);
        }
        (Op::Store(_), &[stored, address]) => write(ed, side(ed.f, address), 0, stored),
        (Op::Lifetime(marker @ (Marker::Start(slot) | Marker::End(slot))), _) => {
            mark_pieces(ed, split_of(slot).expect("it is wanted"), marker == Marker::Start(slot));
        }
        _ => {
            let Transfer { to, from, is_fill, size } =
                Transfer::of(ed.f, value).expect("nothing else names a split slot");
            let from =
                ed.f.bits_of(from).filter(|_| is_fill).map_or_else(|| side(ed.f, from), |byte| Side::Fill(byte as u8));
            transfer(ed, side(ed.f, to), from, size.expect("the slot is split"));
        }
    });
}

/// A variable starts its life undefined, which keeps it out of the loops around.
fn mark_pieces(ed: &mut Editor, split: &Split, is_start: bool) {
    for Overlap { piece, slot, .. } in split.overlaps(0, u32::MAX) {
        match piece.ty {
            Some(ty) if is_start => {
                let (undefined, address) = (ed.undef(ty), address(ed, slot, 0));
                ed.store(undefined, address, 0, Access::UNALIGNED);
            }
            Some(_) => {}
            None => {
                _ = ed.emit(
                    Op::Lifetime(if is_start { Marker::Start(slot) } else { Marker::End(slot) }),
                    Type::VOID,
                    &[],
                )
            }
        }
    }
}

fn address(ed: &mut Editor, slot: Slot, offset: u32) -> Value {
    let start = ed.f.add(Op::Slot(slot), Type::PTR, &[], ed.pos);
    ed.offset(start, offset)
}

/// Some bytes of one end of a copy, and the type of the variable that holds them.
fn parts(side: Side, start: u32, size: u32) -> SmallVec<[(u32, u32, Option<Type>); 4]> {
    let Side::Split(split, offset) = side else { return smallvec::smallvec![(start, size, None)] };
    let ty = |part: Overlap| {
        part.piece.ty.map(|ty| {
            if part.is_whole_piece() && ty.total_bits() == 8 * part.size { ty } else { Type::int(8 * part.size) }
        })
    };
    split.overlaps(offset + start, size).map(|part| (start + part.in_access, part.size, ty(part))).collect()
}

fn transfer(ed: &mut Editor, to: Side, from: Side, size: u32) {
    for (start, size, target) in parts(to, 0, size).into_iter().filter(|part| part.1 > 0) {
        let sources =
            if target.is_some() { smallvec::smallvec![(start, size, target)] } else { parts(from, start, size) };
        for (start, size, ty) in sources {
            if let Some(ty) = ty {
                let contents = read(ed, from, start, ty);
                write(ed, to, start, contents);
                continue;
            }
            let mut operand = |side| match side {
                Side::Split(split, offset) => {
                    let part = split.overlaps(offset + start, size).next().expect("it lies in one piece");
                    address(ed, part.slot, part.in_piece)
                }
                Side::Memory(pointer) => ed.offset(pointer, start),
                Side::Fill(byte) => ed.constant(Type::I8, byte.into()),
            };
            let operands = [operand(to), operand(from), ed.i32(size as i32), ed.constant(Type::I1, 0)];
            let which = if matches!(from, Side::Fill(_)) { Intrinsic::Memset } else { Intrinsic::Memcpy };
            ed.emit(Op::Intrinsic(which), Type::VOID, &operands);
        }
    }
}

fn read(ed: &mut Editor, side: Side, start: u32, ty: Type) -> Value {
    let whole = Type::int(8 * ty.store_size());
    let (split, offset) = match side {
        Side::Split(split, offset) => (split, offset + start),
        Side::Memory(pointer) => return ed.load(ty, pointer, start, Access::UNALIGNED),
        Side::Fill(0) if ty.is_vector() => return ed.f.add(Op::Zero, ty, &[], 0),
        Side::Fill(byte) => {
            let bits =
                ed.f.wide_constant(whole, &vec![u32::from(byte) * 0x0101_0101; ty.store_size().div_ceil(4) as usize]);
            return convert(ed, bits, ty);
        }
    };
    let mut assembled = None;
    for part in split.overlaps(offset, ty.store_size()) {
        let own = if part.size == ty.store_size() { ty } else { Type::int(8 * part.size) };
        let address = address(ed, part.slot, if part.piece.ty.is_none() { part.in_piece } else { 0 });
        let mut contents = ed.load(part.piece.ty.unwrap_or(own), address, 0, Access::UNALIGNED);
        if part.piece.ty.is_some() && !part.is_whole_piece() {
            contents = extract(ed, contents, part.in_piece, part.size);
        }
        let contents = convert(ed, contents, own);
        if own == ty {
            return contents;
        }
        let placed = place(ed, contents, whole, part.in_access);
        assembled = Some(assembled.map_or(placed, |lower| ed.binary(BinaryOp::Or, lower, placed)));
    }
    convert(ed, assembled.expect("the pieces cover every access"), ty)
}

fn write(ed: &mut Editor, side: Side, start: u32, value: Value) {
    let (split, offset) = match side {
        Side::Split(split, offset) => (split, offset + start),
        Side::Memory(pointer) => return ed.store(value, pointer, start, Access::UNALIGNED),
        Side::Fill(_) => unreachable!("a byte is only a source"),
    };
    let size = ed.f.ty(value).store_size();
    for part in split.overlaps(offset, size) {
        let address = address(ed, part.slot, if part.piece.ty.is_none() { part.in_piece } else { 0 });
        let mut contents = if part.size == size { value } else { extract(ed, value, part.in_access, part.size) };
        if let Some(ty) = part.piece.ty {
            if !part.is_whole_piece() {
                let old = ed.load(ty, address, 0, Access::UNALIGNED);
                contents = insert(ed, old, contents, part.in_piece);
            }
            contents = convert(ed, contents, ty);
        }
        ed.store(contents, address, 0, Access::UNALIGNED);
    }
}

fn as_bits(ed: &mut Editor, value: Value) -> Value {
    convert(ed, value, Type::int(8 * ed.f.ty(value).store_size()))
}

fn extract(ed: &mut Editor, value: Value, offset: u32, size: u32) -> Value {
    if let Some(lane) = lane_at(ed.f.ty(value), offset, size) {
        let (ty, lane) = (ed.f.ty(value).lane(), ed.i32(lane as i32));
        return ed.emit(Op::ExtractLane, ty, &[value, lane]);
    }
    let bits = as_bits(ed, value);
    let lowered = ed.binary_imm(BinaryOp::LShr, bits, 8 * u64::from(offset));
    ed.resize(lowered, Type::int(8 * size), false)
}

/// An integer of type `whole` with the bytes of `value` at an offset, and zeros elsewhere.
fn place(ed: &mut Editor, value: Value, whole: Type, offset: u32) -> Value {
    let bits = as_bits(ed, value);
    let widened = ed.resize(bits, whole, false);
    ed.binary_imm(BinaryOp::Shl, widened, 8 * u64::from(offset))
}

fn insert(ed: &mut Editor, old: Value, new: Value, offset: u32) -> Value {
    if let Some(lane) = lane_at(ed.f.ty(old), offset, ed.f.ty(new).store_size()) {
        let operands = [old, convert(ed, new, ed.f.ty(old).lane()), ed.i32(lane as i32)];
        return ed.emit(Op::InsertLane, ed.f.ty(old), &operands);
    }
    let (old, end) = (as_bits(ed, old), offset + ed.f.ty(new).store_size());
    let whole = ed.f.ty(old);
    let mut bits = place(ed, new, whole, offset);
    for (start, end) in [(0, offset), (end, whole.store_size())].into_iter().filter(|(start, end)| start < end) {
        let kept = extract(ed, old, start, end - start);
        let kept = place(ed, kept, whole, start);
        bits = ed.binary(BinaryOp::Or, bits, kept);
    }
    bits
}

/// The same bytes as another type.
fn convert(ed: &mut Editor, value: Value, to: Type) -> Value {
    let from = ed.f.ty(value);
    let numeric = |ty: Type| if ty.kind() == Kind::Ptr { ty.with_lane(Type::I32) } else { ty };
    let filled = |ty: Type| if ty.is_int() { Type::int(8 * ty.store_size()) } else { numeric(ty) };
    if from == to {
        return value;
    }
    let number = ed.cast(if from.is_int() { CastOp::ZExt } else { CastOp::PtrToInt }, value, filled(from));
    let recast = ed.cast(CastOp::Bitcast, number, filled(to));
    ed.cast(if to.is_int() { CastOp::Trunc } else { CastOp::IntToPtr }, recast, to)
}
