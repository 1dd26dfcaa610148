//! What symbols are called, in a symbol table and in assembly text.
//!
//! Labels of our own are `.L` and a capital letter, which no name from the input is allowed to be.

use std::borrow::Cow;

use super::Symbol;
use crate::ir::{CallConv, ComdatKind, Global, GlobalId, GlobalKind, Linkage, Module, Visibility};

/// Whether only this module can see it.
pub fn is_local(global: &Global) -> bool {
    matches!(global.linkage, Linkage::Private | Linkage::Internal) || matches!(global.kind, GlobalKind::Label { .. })
}

/// Whether it has its own name in the output. Others get labels, which no symbol table lists.
pub fn keeps_name(global: &Global) -> bool {
    global.linkage != Linkage::Private && !matches!(global.kind, GlobalKind::Label { .. })
}

/// The function or variable in whose section a symbol lies.
pub fn aliasee(module: &Module, id: GlobalId) -> GlobalId {
    if let GlobalKind::Alias { target, .. } = module[id].kind { target } else { id }
}

/// Whether code in a shared library reaches a definition by a local name, which needs no relocation at run time.
/// Text for COFF does so for a name inside a comdat, such as a vftable's, whose offset GNU as would add twice.
pub fn has_local_alias(module: &Module, pic: bool, id: GlobalId) -> bool {
    if module.system.is_coff() {
        return matches!(module[id].kind, GlobalKind::Alias { target, offset: 1.., .. } if module[target].comdat.is_some());
    }
    let is_unique =
        |global: &Global| global.comdat.is_none_or(|id| module.comdats[id].kind == ComdatKind::NoDeduplicate);
    pic && !module.flags.pie && {
        let global = &module[id];
        (global.dso_local && global.linkage == Linkage::External && global.visibility == Visibility::Default)
            && (global.is_defined() && global.tls.is_none() && !matches!(global.kind, GlobalKind::IFunc { .. }))
            && is_unique(&module[aliasee(module, id)])
    }
}

/// A leading byte 1 asks for the name as it stands.
pub fn is_verbatim(name: &[u8]) -> bool {
    name.starts_with(b"\x01")
}

/// Windows puts an underscore before a name, and shows some conventions in it. C++ names, with `?`, say all that.
fn decorated<'a>(global: &'a Global) -> Cow<'a, [u8]> {
    let name = unmangled(&global.name);
    let (before, after) = match global.annotations.as_ref().and_then(|annotations| annotations.decoration) {
        _ if is_verbatim(&global.name) || name.starts_with(b"?") => return name.into(),
        Some((CallConv::StdCall, bytes)) => ("_", format!("@{bytes}")),
        Some((CallConv::FastCall, bytes)) => ("@", format!("@{bytes}")),
        Some((_, bytes)) => ("", format!("@@{bytes}")),
        None => ("_", String::new()),
    };
    [before.as_bytes(), name, after.as_bytes()].concat().into()
}

pub fn unmangled(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"\x01").unwrap_or(name)
}

pub fn name<'a>(module: &'a Module, symbol: Symbol) -> Cow<'a, [u8]> {
    let label = match symbol {
        Symbol::Global(id) => {
            let global = &module[id];
            let name = unmangled(&global.name);
            if keeps_name(global) {
                return if module.system.is_coff() { decorated(global) } else { name.into() };
            }
            if global.name.first().is_some_and(|first| !first.is_ascii_uppercase()) && has_plain_bytes(&global.name) {
                return [b".L", name].concat().into();
            }
            format!(".LG{}", id.as_u32())
        }
        Symbol::LocalAlias(id) => format!(".LLocal{}", id.as_u32()),
        Symbol::Import(id) => return [b"__imp_", &decorated(&module[id])[..]].concat().into(),
        Symbol::Pointer(id) if is_local(&module[id]) => format!(".LPointer{}", id.as_u32()),
        Symbol::Pointer(id) => return [b"DW.ref.", unmangled(&module[id].name)].concat().into(),
        Symbol::Start(function) => format!(".LStart{}", function.as_u32()),
        Symbol::Handler(function) => {
            return [b"___ehhandler$", &name(module, Symbol::Global(function))[..]].concat().into();
        }
        Symbol::End(function) => format!(".LEnd{}", function.as_u32()),
        Symbol::Mark(function, mark) => format!(".LMark{}_{mark}", function.as_u32()),
        Symbol::Label(function, label) => format!(".LBB{}_{}", function.as_u32(), label.as_u32()),
        Symbol::Section(index) => format!(".LDebug{index}"),
        Symbol::Foreign(index) => format!(".LForeign{index}"),
        Symbol::Tables(function) => format!(".LJTI{}", function.as_u32()),
        Symbol::Exceptions(function) => format!(".LExceptions{}", function.as_u32()),
        Symbol::Constant(function, index) => format!(".LCPI{}_{index}", function.as_u32()),
        Symbol::GlobalOffsetTable => return b"_GLOBAL_OFFSET_TABLE_".into(),
    };
    label.into_bytes().into()
}

pub fn is_plain_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.$".contains(&byte)
}

fn has_plain_bytes(name: &[u8]) -> bool {
    name.iter().copied().all(is_plain_byte)
}

/// What a string table can hold of a text.
pub fn before_null(text: &[u8]) -> &[u8] {
    &text[..memchr::memchr(0, text).unwrap_or(text.len())]
}

/// Whether a name needs no quotes.
pub fn is_plain(name: &[u8]) -> bool {
    !matches!(name, [] | b"." | [b'0'..=b'9' | b'$', ..]) && has_plain_bytes(name)
}

/// Whether GNU as reads a symbol's name back unchanged wherever it stands. Even within quotes, it
/// looks for the end of an operand, a relocation suffix and a register.
pub fn can_spell(module: &Module, global: &Global) -> bool {
    let name = unmangled(&global.name);
    let is_misread = matches!(name, [] | [b'%', ..] | [b'.', b'L', ..])
        || name.iter().any(|byte| byte.is_ascii_control() || b"\"\\,;".contains(byte))
        || name.contains(&b'@') && !module.system.is_coff();
    !keeps_name(global) || !is_misread
}

/// Appends a symbol, in quotes if it needs them.
pub fn spell(module: &Module, symbol: Symbol, out: &mut Vec<u8>) {
    spell_name(&name(module, symbol), out);
}

pub fn spell_name(name: &[u8], out: &mut Vec<u8>) {
    if is_plain(name) {
        out.extend(name);
    } else {
        out.push(b'"');
        out.extend(name);
        out.push(b'"');
    }
}

/// Appends any bytes as a string literal.
pub fn quote(bytes: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b'\n' => out.extend(b"\\n"),
            b' '..=b'~' => out.push(byte),
            _ => out.extend([b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]),
        }
    }
    out.push(b'"');
}

/// Whether Intel syntax would take a name for a register or an operator, quoted or not.
pub fn is_reserved_in_intel_syntax(name: &[u8]) -> bool {
    const WORDS: &str = "al ah ax eax bl bh bx ebx cl ch cx ecx dl dh dx edx si esi di edi sp esp bp ebp eiz st \
        cs ds es fs gs ss flat and eq ge gt le lt mod ne not offset or shl shr xor ptr short near far \
        byte word dword fword qword mmword tbyte oword xmmword ymmword zmmword";
    const NUMBERED: &str = "k r cr dr db tr mm xmm ymm zmm tmm bnd";
    let listed = |list: &str, name: &[u8]| list.split(' ').any(|word| word.as_bytes().eq_ignore_ascii_case(name));
    let letters = name.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    listed(WORDS, name)
        || name.get(letters).is_some_and(u8::is_ascii_digit)
            && name.len() <= letters + 2
            && listed(NUMBERED, &name[..letters])
}
