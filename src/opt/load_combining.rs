//! Makes one load, or a `bswap`, of a number that shifts and `or`s put together byte by byte.

use rustc_hash::FxHashMap;

use super::dce;
use crate::analysis::alias::{self, Pointer};
use crate::ir::{Access, BinaryOp, CastOp, Context, Editor, Function, Intrinsic, Op, Result, Table, Type, Value};

/// For each byte of a number, lowest first, the value and the byte of it that it is a copy of. `None` is zero.
type Provenance = [Option<(Value, u32)>; 8];

/// Where the low bytes of a number come from, if the others are zero.
#[derive(Clone, Copy)]
enum Whole {
    /// The memory from this byte of a load on.
    Memory {
        load: Value,
        offset: u32,
    },
    Value(Value),
}

#[derive(Clone, Copy)]
struct Combination {
    whole: Whole,
    bytes: u32,
    is_reversed: bool,
}

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let mut known = Table::new(cx.arena, f.insts.len(), None);
    // Loads with the same number lie in one block, with no write between them.
    let (mut stretches, mut stretch) = (Table::new(cx.arena, f.insts.len(), 0u32), 0);
    let mut combinations = FxHashMap::default();
    for &block in &f.order {
        stretch += 1;
        for &value in f.body(block) {
            match f.op(value) {
                Op::Load(access) if access.is_plain() => stretches[value] = stretch,
                Op::Binary(_) | Op::Cast(_) => {
                    let Some(bytes) = provenance(f, value, &known) else { continue };
                    known[value] = Some(cx.arena.alloc(bytes));
                    if matches!(f.op(value), Op::Binary(BinaryOp::Or | BinaryOp::Xor | BinaryOp::Add)) {
                        combinations
                            .extend(combine(f, &bytes, |load| stretches[load] == stretch).map(|it| (value, it)));
                    }
                }
                _ => stretch += u32::from(alias::writes_memory(f, value)),
            }
        }
    }
    if combinations.is_empty() {
        return Ok(());
    }
    Editor::new(f, cx.arena).edit_where(
        |_, value| combinations.contains_key(&value),
        |ed, value| {
            emit(ed, combinations[&value], ed.f.ty(value));
            ed.rename_last(value);
            cx.count(|| "load-combining: numbers".into());
        },
    );
    dce::remove(f, cx)
}

fn byte_count(ty: Type) -> Option<usize> {
    matches!(ty, Type::I8 | Type::I16 | Type::I32 | Type::I64).then(|| ty.store_size() as usize)
}

/// Of an instruction that only moves or clears whole bytes.
fn provenance(f: &Function, value: Value, known: &Table<Value, Option<&Provenance>>) -> Option<Provenance> {
    let (count, operands) = (byte_count(f.ty(value))?, f.args(value));
    let of = |operand: Value| {
        let own = byte_count(f.ty(operand))?;
        Some(known[operand].copied().unwrap_or(std::array::from_fn(|at| (at < own).then_some((operand, at as u32)))))
    };
    let number = operands.get(1).and_then(|&second| f.bits_of(second));
    let mut bytes = [None; 8];
    match (f.op(value), number) {
        (Op::Cast(CastOp::ZExt | CastOp::Trunc), _) => bytes[..count].copy_from_slice(&of(operands[0])?[..count]),
        (Op::Binary(op @ (BinaryOp::Shl | BinaryOp::LShr)), Some(bits)) if bits % 8 == 0 && bits / 8 < count as u64 => {
            let (from, by) = (of(operands[0])?, bits as usize / 8);
            match op {
                BinaryOp::Shl => bytes[by..count].copy_from_slice(&from[..count - by]),
                _ => bytes[..count - by].copy_from_slice(&from[by..count]),
            }
        }
        (Op::Binary(BinaryOp::And), Some(mask)) if mask.to_le_bytes().iter().all(|byte| matches!(byte, 0 | 0xFF)) => {
            let from = of(operands[0])?;
            bytes = std::array::from_fn(|at| from[at].filter(|_| mask.to_le_bytes()[at] != 0));
        }
        (Op::Binary(BinaryOp::Or | BinaryOp::Xor | BinaryOp::Add), None) => {
            let (a, b) = (known[operands[0]]?, known[operands[1]]?);
            if a.iter().zip(b).any(|(a, b)| a.is_some() && b.is_some()) {
                return None;
            }
            bytes = std::array::from_fn(|at| a[at].or(b[at]));
        }
        _ => return None,
    }
    Some(bytes)
}

/// A load `is_current` if memory still holds what it read.
fn combine(f: &Function, bytes: &Provenance, is_current: impl Fn(Value) -> bool) -> Option<Combination> {
    let count = bytes.iter().flatten().count();
    if !matches!(count, 2 | 4 | 8) || bytes[..count].contains(&None) {
        return None;
    }
    let ascending = |is_reversed| (0..count).filter_map(move |at| bytes[if is_reversed { count - 1 - at } else { at }]);
    let place = |(load, byte): (Value, u32)| {
        let pointer = is_current(load).then(|| Pointer::of(f, f.args(load)[0]))?;
        Some(Pointer { offset: pointer.offset.wrapping_add(byte as i32), ..pointer })
    };
    [false, true].into_iter().find_map(|is_reversed| {
        let (first, offset) = ascending(is_reversed).next()?;
        let whole = if is_reversed
            && byte_count(f.ty(first)) == Some(count)
            && ascending(true).eq((0..count as u32).map(|byte| (first, byte)))
        {
            Whole::Value(first)
        } else {
            let start = place((first, offset))?;
            let distances = ascending(is_reversed).map(|byte| start.distance_to(place(byte)?));
            distances.eq((0..count as i32).map(Some)).then_some(Whole::Memory { load: first, offset })?
        };
        Some(Combination { whole, bytes: count as u32, is_reversed })
    })
}

fn emit(ed: &mut Editor, Combination { whole, bytes, is_reversed }: Combination, ty: Type) {
    let mut number = match whole {
        Whole::Value(value) => value,
        Whole::Memory { load, offset } => {
            let Op::Load(access) = ed.f.op(load) else { unreachable!("it is a load") };
            ed.load(Type::int(8 * bytes), ed.f.args(load)[0], offset, Access::plain(access.align))
        }
    };
    if is_reversed {
        number = ed.intrinsic(Intrinsic::Bswap, &[number]);
    }
    if ed.f.ty(number) != ty {
        ed.emit(Op::Cast(CastOp::ZExt), ty, &[number]);
    }
}
