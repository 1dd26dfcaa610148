//! How types, operations and names are written.

use std::fmt::Write;

use crate::ir::{Kind, Op, Pos, Shape, Type, Types};

/// A type, for a message: a long one is cut short.
#[cold]
pub fn type_name(types: &Types, ty: Type) -> String {
    const LONGEST: usize = 120;
    type_within(types, ty, LONGEST)
}

pub fn full_type(types: &Types, ty: Type) -> String {
    /// Named types can make a short text stand for an endless one.
    const LONGEST: usize = 1 << 24;
    type_within(types, ty, LONGEST)
}

/// Stops with an ellipsis after `limit` bytes.
fn type_within(types: &Types, ty: Type, limit: usize) -> String {
    let mut out = String::new();
    let mut open = vec![(ty, 0)];
    while let Some((ty, next)) = open.pop() {
        if out.len() > limit {
            return out + "...";
        }
        let member = match types.aggregate(ty).map(|aggregate| &aggregate.shape) {
            None => {
                write_simple_type(ty, &mut out);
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
    out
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
        Op::Call(_) | Op::Intrinsic(_) | Op::X86Intrinsic(_) | Op::Asm(_) => "call",
        Op::Lifetime(_) => "lifetime",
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
    source.get(pos as usize).filter(|&&sigil| sigil == b'%').and_then(|_| name_at(source, pos as usize + 1))
}

/// The bare or quoted name at `at`, with `%` before it.
pub fn name_at(source: &[u8], at: usize) -> Option<String> {
    let name = source.get(at..)?;
    let len = match name {
        [b'"', quoted @ ..] => quoted.iter().position(|&byte| byte == b'"')? + 2,
        _ => name.iter().take_while(|&&byte| is_bare(byte)).count(),
    };
    let name = str::from_utf8(&name[..len]).ok().filter(|name| len != 0 && !name.contains(char::is_control))?;
    Some(format!("%{name}"))
}

pub fn identifier(sigil: char, name: &[u8]) -> String {
    match str::from_utf8(name) {
        Ok(bare) if name.iter().copied().all(is_bare) && name.first().is_some_and(|first| !first.is_ascii_digit()) => {
            format!("{sigil}{bare}")
        }
        _ => format!("{sigil}{}", quoted(name)),
    }
}

pub fn quoted(bytes: &[u8]) -> String {
    let mut out = String::from('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => out.push(byte.into()),
            _ => _ = write!(out, "\\{byte:02X}"),
        }
    }
    out + "\""
}

fn is_bare(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.$-".contains(&byte)
}
