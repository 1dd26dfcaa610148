//! The syntax of attributes. [`crate::attributes`] says what each one means.

use super::Parser;
use super::constant::starts_constant;
use super::instruction::is_opcode;
use super::lexer::{Lexer, shown, unsupported};
use super::outline::starts_item;
use super::types::starts_type;
pub use crate::attributes::Attributes;
use crate::attributes::{self, AttributeArgument, FUNCTION_KEYWORDS, PARAMETER_KEYWORDS};
use crate::ir::limits;
use crate::ir::{Align, CallConv, CallFlags, Fault, ParamAttrs, ParamFlags, Result};
use crate::verify;

impl Attributes {
    pub fn read_group(text: &mut Lexer) -> Result<Self> {
        let mut group = Self::default();
        text.expect(b'{')?;
        while !text.eat(b'}') {
            if starts_item(*text) || text.peek() != b'"' && text.peek_word().is_empty() {
                return Err(text.expected("an attribute or '}'"));
            }
            group.read_one(text)?;
        }
        Ok(group)
    }

    pub fn read_one(&mut self, text: &mut Lexer) -> Result<()> {
        let pos = text.pos();
        if text.peek() == b'"' {
            let key = text.string()?;
            let value = if text.eat(b'=') { text.string()? } else { Default::default() };
            self.add_string(&key, &value, pos);
            return Ok(());
        }
        let word = text.word();
        let number = match word {
            b"alignstack" => {
                text.eat(b'=');
                placed_alignment(text)?.bytes().into()
            }
            b"memory" => memory_effects(text)?,
            _ if text.eat(b'=') || text.peek() == b'(' => text.skip().map(|()| 0)?,
            _ => 0,
        };
        match FUNCTION_KEYWORDS.named(word) {
            Some(row) => self.add(row, AttributeArgument::number(number), pos),
            None => self.warnings.push(attributes::unknown_keyword(word, pos)?),
        }
        Ok(())
    }
}

/// Reads `(read, argmem: readwrite)`, and encodes it as bitcode does.
fn memory_effects(text: &mut Lexer) -> Result<u64> {
    const ACCESSES: [(u64, &str); 4] = [(0, "none"), (1, "read"), (2, "write"), (3, "readwrite")];
    text.expect(b'(')?;
    let (mut effects, mut first) = (0, true);
    while text.next_item(std::mem::take(&mut first), b')')? {
        let mut place = text.peek_word();
        if text.ahead(place.len()) == b':' {
            text.advance(place.len() + 1);
        } else {
            place = b"";
        }
        let access = text.choose(&ACCESSES).ok_or_else(|| text.expected("'none', 'read', 'write' or 'readwrite'"))?;
        effects = match place {
            b"" => access * 0b01_01_01,
            b"argmem" => effects & !0b11 | access,
            b"inaccessiblemem" => effects & !0b11_00 | access << 2,
            // Such as `errnomem`, which is a part of the rest.
            _ => effects | access << 4,
        };
    }
    Ok(effects)
}

/// The number after `align`, with or without parentheses.
#[inline(always)]
fn alignment_bytes(text: &mut Lexer) -> Result<u64> {
    let parenthesised = text.eat(b'(');
    let (pos, bytes) = (text.pos(), text.number()?);
    if parenthesised {
        text.expect(b')')?;
    }
    if bytes.is_power_of_two() && bytes <= 1 << 32 {
        return Ok(bytes);
    }
    Err(Fault::at(pos, "an alignment must be a power of two, and at most 2^32"))
}

/// An alignment that the input promises; we may assume less.
#[inline(always)]
pub fn known_alignment(text: &mut Lexer) -> Result<Align> {
    Ok(Align::of(alignment_bytes(text)?.min(limits::ALIGN_BYTES.into()) as u32))
}

/// An alignment that the input asks for.
pub fn placed_alignment(text: &mut Lexer) -> Result<Align> {
    let pos = text.pos();
    verify::alignment(alignment_bytes(text)?, pos)
}

impl Parser<'_, '_> {
    /// Reads what stands before the result type of a function or call: a convention, and attributes.
    pub(super) fn result_attributes(&mut self) -> Result<(CallConv, ParamFlags)> {
        let (mut conv, mut attrs) = (CallConv::C, ParamAttrs::default());
        while self.may_be_attribute() {
            let (before, word) = (self.text, self.text.peek_word());
            if starts_type(word) {
                break;
            }
            match self.calling_convention(word)? {
                Some(named) => conv = named,
                None if self.text.is_word("addrspace") => _ = self.address_space()?,
                None if self.parameter_attribute(word, &mut attrs)? => {}
                None => return Err(before.expected("a type")),
            }
            if self.text.peek() == b'@' {
                return Err(before.expected("a type"));
            }
        }
        Ok((conv, attrs.flags))
    }

    fn calling_convention(&mut self, word: &[u8]) -> Result<Option<CallConv>> {
        const FOREIGN: [&[u8]; 5] = [b"amdgpu_", b"ptx_", b"spir_", b"aarch64_", b"riscv_"];
        let pos = self.text.pos();
        let number = match word {
            _ if let Some(row) = CallConv::ALL.iter().find(|row| row.1.as_bytes() == word) => row.2,
            [b'c', b'c', _, ..] if let Some((number, _)) = self.text.digits_at(2) => number,
            b"cc" => {
                self.text.word();
                self.text.digits_at(0).map_or(u64::MAX, |(number, _)| number)
            }
            _ if word.ends_with(b"cc") || FOREIGN.iter().any(|prefix| word.starts_with(prefix)) => u64::MAX,
            _ => return Ok(None),
        };
        self.text.word();
        let refusal = || unsupported(pos, format!("the calling convention '{}'", shown(word)));
        CallConv::numbered(number).map(Some).ok_or_else(refusal)
    }

    /// Reads what stands between a parameter's type and its name or value.
    #[inline(always)]
    pub(super) fn parameter_attributes(&mut self) -> Result<ParamAttrs> {
        self.fast_noundef();
        if self.may_be_attribute() { self.more_attributes() } else { Ok(ParamAttrs::default()) }
    }

    #[inline(always)]
    fn may_be_attribute(&self) -> bool {
        matches!(self.text.peek(), b'a'..=b'z' | b'"')
    }

    fn more_attributes(&mut self) -> Result<ParamAttrs> {
        let (pos, mut attrs) = (self.text.pos(), ParamAttrs::default());
        self.fast_promises(&mut attrs);
        while self.may_be_attribute() && self.parameter_attribute(self.text.peek_word(), &mut attrs)? {}
        attributes::finish_parameter(attrs, pos)
    }

    /// Reads the attribute that begins with `word`, unless that begins a constant.
    fn parameter_attribute(&mut self, word: &[u8], attrs: &mut ParamAttrs) -> Result<bool> {
        let Some(row) = PARAMETER_KEYWORDS.named(word) else { return self.unlisted_attribute(word) };
        let pos = self.text.pos();
        self.text.advance(word.len());
        let argument = match word {
            b"align" | b"alignstack" => AttributeArgument::number(alignment_bytes(&mut self.text)?),
            b"byval" | b"inalloca" => self.copied_type()?,
            b"dereferenceable" => {
                self.text.expect(b'(')?;
                let bytes = self.text.number()?;
                self.text.expect(b')').map(|()| AttributeArgument::number(bytes))?
            }
            _ if self.text.peek() == b'(' => {
                let is_none = self.text.rest().starts_with(b"(none)");
                self.text.skip_group().map(|()| AttributeArgument::number((!is_none).into()))?
            }
            _ => AttributeArgument::default(),
        };
        attributes::parameter_keyword(attrs, row, argument, pos).map(|()| true)
    }

    fn unlisted_attribute(&mut self, word: &[u8]) -> Result<bool> {
        let (module, pos) = (self.b.module, self.text.pos());
        if starts_constant(word) {
            return Ok(false);
        } else if starts_type(word) {
            return Err(self.text.expected("',' before this type"));
        } else if word.is_empty() {
            attributes::other_string(module, &self.text.string()?, pos);
        } else {
            module.warnings.add(attributes::unknown_keyword(self.text.word(), pos)?);
        }
        if self.text.eat(b'=') || self.text.peek() == b'(' {
            self.text.skip()?;
        }
        Ok(true)
    }

    fn copied_type(&mut self) -> Result<AttributeArgument<'static>> {
        self.text.expect(b'(')?;
        let (pos, ty) = (self.text.pos(), self.sized_type()?);
        let size = verify::frame_size(self.types.size(ty), pos)?;
        self.text.expect(b')')?;
        Ok(AttributeArgument { align: self.types.align(ty), ..AttributeArgument::number(size.into()) })
    }

    /// Reads the attributes after the arguments of a call.
    #[inline]
    pub(super) fn call_attributes(&mut self) -> Result<CallFlags> {
        let mut flags = CallFlags::empty();
        loop {
            match self.text.peek() {
                b'#' if let Some(number) = self.text.numbered(b'#') => {
                    flags |= self.index.groups.get(&number).map_or(CallFlags::empty(), Attributes::of_call);
                }
                b'a'..=b'z' | b'"' if self.is_call_attribute() => {
                    let mut own = Attributes::default();
                    own.read_one(&mut self.text)?;
                    own.report(self.b.module);
                    flags |= own.of_call();
                }
                _ => return Ok(flags),
            }
        }
    }

    /// Tells an attribute, which may be unknown, from the next instruction or label.
    fn is_call_attribute(&self) -> bool {
        let mut after = self.text;
        let word = after.peek_word();
        if is_opcode(word) || word == b"to" {
            return false;
        }
        // An unknown word that starts a line is more likely a misspelt instruction.
        let is_known = word.is_empty() || FUNCTION_KEYWORDS.named(word).is_some();
        (is_known || !after.starts_line()) && after.skip_token().is_ok() && after.peek() != b':'
    }
}
