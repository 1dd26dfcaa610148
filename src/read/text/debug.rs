//! Reads a metadata node in full, and turns the words in it into LLVM's numbers.

use std::sync::LazyLock;

use gimli::constants::*;
use rustc_hash::FxHashMap;

use super::float;
use super::lexer::{Lexer, shown, unescape};
use super::metadata::{NodeStarts, skip_node};
use crate::ir::metadata::{
    DiFlags, LANGUAGE_NAMES, MdKey, MdKind, MdNode, MdValue, Metadata, NodeId, SourceLocation, SpFlags, llvm_op,
};
use crate::ir::{Fault, GlobalId, Result, Type};

const EMISSION_KINDS: [&str; 4] = ["NoDebug", "FullDebug", "LineTablesOnly", "DebugDirectivesOnly"];

/// Those of x86 that gimli has no name for.
const CONVENTIONS: [(&str, u16); 15] = [
    ("DW_CC_BORLAND_safecall", 0xb0),
    ("DW_CC_BORLAND_stdcall", 0xb1),
    ("DW_CC_BORLAND_pascal", 0xb2),
    ("DW_CC_BORLAND_msfastcall", 0xb3),
    ("DW_CC_BORLAND_msreturn", 0xb4),
    ("DW_CC_BORLAND_thiscall", 0xb5),
    ("DW_CC_BORLAND_fastcall", 0xb6),
    ("DW_CC_LLVM_vectorcall", 0xc0),
    ("DW_CC_LLVM_IntelOclBicc", 0xc5),
    ("DW_CC_LLVM_Swift", 0xc8),
    ("DW_CC_LLVM_PreserveMost", 0xc9),
    ("DW_CC_LLVM_PreserveAll", 0xca),
    ("DW_CC_LLVM_X86RegCall", 0xcb),
    ("DW_CC_LLVM_PreserveNone", 0xcd),
    ("DW_CC_LLVM_SwiftTail", 0xcf),
];

static WORDS: LazyLock<FxHashMap<&'static [u8], u16>> = LazyLock::new(|| {
    let named = |name: Option<&'static str>, number: u16| Some((name?, number));
    let small = (0..=u8::MAX).flat_map(|number| {
        let (wide, vendor) = (u16::from(number), |base: u16| base + u16::from(number));
        let bytes = [DwOp(number).static_string(), DwAte(number).static_string(), DwCc(number).static_string()];
        let tags = [wide, vendor(0x4100), vendor(0x4200)].map(|tag| named(DwTag(tag).static_string(), tag));
        let languages = [wide, vendor(0x8000)].map(|language| named(DwLang(language).static_string(), language));
        bytes.map(|name| named(name, wide)).into_iter().chain(tags).chain(languages).flatten()
    });
    let languages = LANGUAGE_NAMES.iter().map(|row| (row.0, row.1 as u16));
    let all =
        small.chain(llvm_op::NAMES).chain(CONVENTIONS).chain(languages).chain(EMISSION_KINDS.into_iter().zip(0..));
    all.map(|(name, number)| (name.as_bytes(), number)).collect()
});

impl Metadata for NodeStarts<'_> {
    fn node(&self, id: NodeId) -> Result<MdNode<'_>> {
        let mut text = Lexer::new(self.source, id);
        text.eat_word("distinct");
        text.expect(b'!')?;
        let mut node = MdNode::new(id, MdKind::from_text(text.word()));
        let (open, close) = if node.kind == MdKind::Tuple { (b'{', b'}') } else { (b'(', b')') };
        if !text.eat(open) {
            return Err(text.expected("'{' or '('"));
        }
        let has_keys = !matches!(node.kind, MdKind::Tuple | MdKind::Expression);
        let mut is_first = true;
        while node.kind != MdKind::Other && text.next_item(std::mem::take(&mut is_first), close)? {
            let key = if has_keys { read_key(&mut text)? } else { MdKey::Operand };
            if key != MdKey::Other {
                node.fields.push((key, self.field(&mut text, key)?));
            }
            text.skip_rest_of_item()?;
        }
        Ok(node)
    }

    fn named(&self, name: &str) -> Result<Vec<NodeId>> {
        let mut members = Vec::new();
        for list in self.lists_named(name) {
            members.extend(self.list(list)?);
        }
        Ok(members)
    }

    fn location(&self, id: NodeId) -> Result<SourceLocation> {
        self.fast_source_location(id).map_or_else(|| SourceLocation::of(&self.node(id)?), Ok)
    }
}

#[inline]
fn read_key(text: &mut Lexer) -> Result<MdKey> {
    let name = text.peek_word();
    if name.is_empty() {
        return Err(text.expected("the name of a field"));
    }
    text.advance(name.len());
    text.expect(b':')?;
    Ok(MdKey::from_text(name))
}

impl<'a> NodeStarts<'a> {
    /// Reads a reference to a node, or passes one that is written in place.
    #[inline]
    pub(super) fn node_id(&self, text: &mut Lexer) -> Result<NodeId> {
        let pos = text.pos();
        match text.numbered(b'!') {
            Some(number) => {
                self.start(number).ok_or_else(|| Fault::at(pos, format!("use of undefined metadata '!{number}'")))
            }
            None => skip_node(text).map(|()| pos),
        }
    }

    /// The global that stands after a pointer type.
    #[cold]
    fn global(&self, mut text: Lexer<'a>) -> Option<GlobalId> {
        while !matches!(text.peek(), b'@' | b',' | b')' | b'}') {
            text.skip().ok()?;
        }
        (text.peek() == b'@').then(|| self.globals.get(&*text.name().ok()?).copied())?
    }

    /// Reads as much of a field's value as has a meaning.
    #[inline]
    fn field(&self, text: &mut Lexer<'a>, key: MdKey) -> Result<MdValue<'a>> {
        if text.peek() == b'!' && text.ahead(1) == b'"' {
            text.step(1);
        }
        Ok(match text.peek() {
            b'!' => MdValue::Node(self.node_id(text)?),
            b'"' => MdValue::String(unescape(text.raw_string()?)),
            _ if matches!(key, MdKey::Flags | MdKey::SpFlags) => MdValue::Int(flags(text)?.into()),
            b'0'..=b'9' | b'-' => MdValue::Int(integer(text).ok_or_else(|| text.expected("a number"))?),
            b'D' | b'F' | b'L' | b'N' => {
                let (before, word) = (*text, text.word());
                // A language or a calling convention that is newer than gimli changes nothing that we write.
                let is_open_ended =
                    matches!(key, MdKey::Language | MdKey::SourceLanguageName | MdKey::CallingConvention);
                let number = WORDS.get(word).copied().or(is_open_ended.then_some(0));
                MdValue::Int(number.ok_or_else(|| unknown(before, word))?.into())
            }
            b',' | b')' | b'}' => return Err(text.expected("a value")),
            _ if !self.globals.is_empty()
                && let Some(global) = self.global(*text) =>
            {
                MdValue::Global(global)
            }
            _ if text.is_word("distinct") => MdValue::Node(self.node_id(text)?),
            _ => match text.word() {
                b"true" => MdValue::Int(1),
                b"false" => MdValue::Int(0),
                word => scalar_type(word).and_then(|ty| scalar(text, ty)).map_or(MdValue::Null, MdValue::Int),
            },
        })
    }
}

/// The bits of a constant, if it is a number. The text may be left anywhere in it.
pub fn scalar(text: &mut Lexer, ty: Type) -> Option<i128> {
    if ty.is_float() {
        let rest = text.rest();
        let len = rest.iter().take_while(|byte| !b", )}\n".contains(byte)).count();
        return float::bits(str::from_utf8(&rest[..len]).ok()?, ty).map(|bits| bits as i128);
    }
    match text.peek_word() {
        b"true" => Some(1),
        b"false" | b"null" => Some(0),
        _ => integer(text),
    }
}

fn scalar_type(word: &[u8]) -> Option<Type> {
    Some(match word {
        b"ptr" | [b'i', b'0'..=b'9', ..] => Type::I128,
        b"half" => Type::HALF,
        b"bfloat" => Type::BFLOAT,
        b"float" => Type::F32,
        b"double" => Type::F64,
        b"x86_fp80" => Type::F80,
        b"fp128" => Type::F128,
        _ => return None,
    })
}

/// Only the low 128 bits are kept.
#[inline]
fn integer(text: &mut Lexer) -> Option<i128> {
    if let Some((number, len)) = text.digits_at(0) {
        text.advance(len);
        return Some(number.into());
    }
    let word = text.peek_word();
    let (sign, digits) = word.strip_prefix(b"-").map_or((1, word), |digits| (-1, digits));
    let append =
        |number: i128, digit: &u8| Some(number.wrapping_mul(10).wrapping_add(char::from(*digit).to_digit(10)?.into()));
    let magnitude = digits.iter().try_fold(0, append).filter(|_| !digits.is_empty())?;
    text.advance(word.len());
    Some(magnitude.wrapping_mul(sign))
}

/// Reads `DIFlagPublic | DIFlagArtificial`. A flag that is not listed says nothing that DWARF has.
fn flags(text: &mut Lexer) -> Result<u32> {
    let mut all = 0;
    loop {
        all |= match integer(text) {
            Some(number) => number as u32,
            None => {
                let (before, word) = (*text, text.word());
                match (word.strip_prefix(b"DIFlag"), word.strip_prefix(b"DISPFlag")) {
                    (Some(name), _) => DiFlags::from_text(name).bits(),
                    (_, Some(name)) => SpFlags::from_text(name).bits(),
                    _ => return Err(before.expected("a flag, such as 'DIFlagPublic'")),
                }
            }
        };
        if !text.eat(b'|') {
            return Ok(all);
        }
    }
}

#[cold]
fn unknown(at: Lexer, word: &[u8]) -> Fault {
    at.fault(format!("'{}' is not a known word of debug metadata", shown(word)))
}
