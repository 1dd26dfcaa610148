//! How types, operations and names are written.

use std::fmt::Write;

use crate::ir::{Kind, Op, Pos, Shape, Type, Types};

/// A type, for a message: a long one is cut short.
#[cold]
pub fn type_name(types: &Types, ty: Type) -> String {
    const LONGEST: usize = 120;
    let mut text = String::new();
    write_type(types, ty, LONGEST, &mut text);
    text
}

/// Stops with an ellipsis after `limit` bytes.
pub fn write_type(types: &Types, ty: Type, limit: usize, out: &mut String) {
    let start = out.len();
    let mut open = vec![(ty, 0)];
    while let Some((ty, next)) = open.pop() {
        if out.len() - start > limit {
            return out.push_str("...");
        }
        let member = match types.aggregate(ty).map(|aggregate| &aggregate.shape) {
            None => {
                write_simple_type(ty, out);
                None
            }
            Some(&Shape::Array { element, len }) if next == 0 => {
                _ = write!(out, "[{len} x ");
                Some(element)
            }
            Some(Shape::Array { .. }) => {
                out.push(']');
                None
            }
            Some(Shape::Struct { fields, packed }) => {
                let (before, after) = if *packed { ("<{", "}>") } else { ("{", "}") };
                let parts = match (next, fields.len() - next) {
                    (0, 0) => [before, after],
                    (0, _) => [before, " "],
                    (_, 0) => [" ", after],
                    _ => [",", " "],
                };
                out.extend(parts);
                fields.get(next).copied()
            }
        };
        open.extend(member.into_iter().flat_map(|member| [(ty, next + 1), (member, 0)]));
    }
}

fn write_simple_type(ty: Type, out: &mut String) {
    let lane = match (ty.kind(), ty.bits()) {
        (Kind::Void, _) => "void",
        (Kind::Int, bits) => &format!("i{bits}"),
        (Kind::Ptr, _) => "ptr",
        (Kind::BFloat, _) => "bfloat",
        (Kind::Float, 16) => "half",
        (Kind::Float, 32) => "float",
        (Kind::Float, 64) => "double",
        (Kind::Float, 80) => "x86_fp80",
        (Kind::Float, _) => "fp128",
        (Kind::Marker | Kind::Aggregate, _) => "opaque",
    };
    _ = if ty.is_vector() { write!(out, "<{} x {lane}>", ty.lanes()) } else { out.write_str(lane) };
}

/// The word that an instruction begins with.
#[cold]
pub fn mnemonic(op: Op) -> String {
    let word = match op {
        Op::Binary(binary) => return format!("{binary:?}").to_lowercase(),
        Op::Cast(cast) => return format!("{cast:?}").to_lowercase(),
        Op::FNeg => "fneg",
        Op::Icmp(_) => "icmp",
        Op::Fcmp(_) => "fcmp",
        Op::Select => "select",
        Op::Freeze => "freeze",
        Op::Gep { .. } => "getelementptr",
        Op::Alloca(_) => "alloca",
        Op::Load(_) => "load",
        Op::Store(_) => "store",
        Op::AtomicRmw(..) => "atomicrmw",
        Op::CmpXchg(_) => "cmpxchg",
        Op::Fence(_) => "fence",
        Op::ExtractValue(_) => "extractvalue",
        Op::InsertValue(_) => "insertvalue",
        Op::ExtractLane => "extractelement",
        Op::InsertLane => "insertelement",
        Op::Shuffle(_) => "shufflevector",
        Op::Call(_) | Op::Intrinsic(_) | Op::Asm(_) => "call",
        Op::VaArg => "va_arg",
        Op::LandingPad(_) => "landingpad",
        Op::Jump(_) | Op::Branch(_) => "br",
        Op::Switch(_) => "switch",
        Op::IndirectBranch(_) => "indirectbr",
        Op::Return => "ret",
        Op::Resume => "resume",
        Op::Unreachable => "unreachable",
        _ => return invented_mnemonic(op),
    };
    word.to_owned()
}

/// `CompareWords(Slt)` is `icefold.compare_words.slt`.
fn invented_mnemonic(mut op: Op) -> String {
    let has_edges = op.edges_mut().is_some();
    let debug = format!("{op:?}");
    let mut parts = debug.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
    let mut text = "icefold".to_owned();
    for (index, letter) in parts.next().unwrap_or_default().char_indices() {
        if letter.is_uppercase() {
            text.push(if index == 0 { '.' } else { '_' });
        }
        text.push(letter.to_ascii_lowercase());
    }
    for part in parts.filter(|_| !has_edges) {
        _ = write!(text, ".{}", part.to_lowercase());
    }
    text
}

/// The `%name` that stands at `pos`, if one does.
#[cold]
pub fn source_name(source: &[u8], pos: Pos) -> Option<String> {
    let name = source.get(pos as usize..)?.strip_prefix(b"%")?;
    let len = match name {
        [b'"', quoted @ ..] => quoted.iter().position(|&byte| byte == b'"')? + 2,
        _ => name.iter().take_while(|&&byte| is_bare(byte)).count(),
    };
    let name = str::from_utf8(&name[..len]).ok().filter(|name| !name.contains(char::is_control))?;
    Some(format!("%{name}"))
}

pub fn is_bare(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.$-".contains(&byte)
}
