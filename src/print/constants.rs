//! Operands: the name of a value, or a constant written out.

use std::fmt::Write;

use super::spelling::{full_type, identifier};
use crate::ir::{Function, GlobalId, GlobalKind, Module, Op, Shape, Type, Value};

/// The `%name` of the block that each label stands for, as far as it is known.
pub type Labels = rustc_hash::FxHashMap<GlobalId, String>;

/// The address of a global, plus an offset.
pub fn address(module: &Module, labels: &Labels, id: GlobalId, offset: i32) -> String {
    let base = match module[id].kind {
        GlobalKind::Label { function } => {
            let block = labels.get(&id).map_or("%elsewhere", String::as_str);
            format!("blockaddress({}, {block})", identifier('@', &module[function].name))
        }
        _ => identifier('@', &module[id].name),
    };
    if offset == 0 { base } else { format!("getelementptr (i8, ptr {base}, i32 {offset})") }
}

/// The address of a global or null, with its type.
pub fn pointer(module: &Module, labels: &Labels, id: Option<GlobalId>) -> String {
    id.map_or("ptr null".to_owned(), |id| format!("ptr {}", address(module, labels, id, 0)))
}

/// `name` spells whatever is not a literal.
pub fn constant(
    module: &Module,
    labels: &Labels,
    f: &Function,
    value: Value,
    name: impl Fn(Value) -> String,
) -> String {
    let mut out = String::new();
    let mut open = vec![(value, 0)];
    while let Some((value, next)) = open.pop() {
        let ty = f.ty(value);
        match f.op(value) {
            Op::Compose => {
                let (before, after) = match module.types.aggregate(ty).map(|aggregate| &aggregate.shape) {
                    None => ("<", ">"),
                    Some(Shape::Array { .. }) => ("[", "]"),
                    Some(Shape::Struct { packed: true, .. }) => ("<{ ", " }>"),
                    Some(Shape::Struct { .. }) => ("{ ", " }"),
                };
                out += if next == 0 { before } else { "" };
                match f.args(value).get(next) {
                    Some(&member) => {
                        _ = write!(
                            out,
                            "{}{} ",
                            if next == 0 { "" } else { ", " },
                            full_type(&module.types, f.ty(member))
                        );
                        open.extend([(value, next + 1), (member, 0)]);
                    }
                    None => out += after,
                }
            }
            Op::Const(bits) => out += &scalar(ty, bits.get()),
            Op::WideConst => {
                out += &wide_scalar(ty, f.args(value).iter().map(|&word| f.bits_of(word).unwrap_or(0) as u32).collect())
            }
            Op::Zero => out += "zeroinitializer",
            Op::Undef => out += "undef",
            Op::Poison => out += "poison",
            Op::Symbol(id, offset) if ty == Type::PTR => out += &address(module, labels, id, offset),
            Op::Symbol(id, offset) => _ = write!(out, "ptrtoint (ptr {} to i32)", address(module, labels, id, offset)),
            _ => out += &name(value),
        }
    }
    out
}

fn scalar(ty: Type, bits: u64) -> String {
    match ty {
        Type::I1 => (bits != 0).to_string(),
        Type::PTR if bits == 0 => "null".to_owned(),
        Type::PTR => format!("inttoptr (i32 {} to ptr)", bits as i32),
        Type::HALF => format!("0xH{bits:04X}"),
        Type::BFLOAT => format!("0xR{bits:04X}"),
        // Converting would quiet a signalling NaN.
        Type::F32 if f32::from_bits(bits as u32).is_nan() => {
            double(bits >> 31 << 63 | 0x7FF << 52 | (bits & 0x7F_FFFF) << 29)
        }
        Type::F32 => double(f64::from(f32::from_bits(bits as u32)).to_bits()),
        Type::F64 => double(bits),
        _ => ty.signed(bits).to_string(),
    }
}

/// In decimal if that is short and exact.
fn double(bits: u64) -> String {
    let decimal = format!("{:?}", f64::from_bits(bits));
    if decimal.contains('.') && decimal.len() <= 12 { decimal } else { format!("0x{bits:016X}") }
}

fn wide_scalar(ty: Type, mut words: Vec<u32>) -> String {
    let low = words.iter().take(4).rev().fold(0u128, |bits, &word| bits << 32 | u128::from(word));
    match ty {
        Type::F80 => format!("0xK{low:020X}"),
        Type::F128 => format!("0xL{:032X}", low.rotate_left(64)),
        _ if ty.bits() <= 128 => ((low << (128 - ty.bits())) as i128 >> (128 - ty.bits())).to_string(),
        _ => {
            words.truncate(words.iter().rposition(|&word| word != 0).unwrap_or(0) + 1);
            words.iter().rev().fold("u0x".to_owned(), |text, word| format!("{text}{word:08X}"))
        }
    }
}
