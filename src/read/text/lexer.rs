//! A cursor over the text. Between calls it stands at the start of a token, past spaces and comments.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memmem};

use super::scan;
use crate::ir::{Fault, Name, Pos, Result};

/// No symbol's name may hold this byte.
pub const QUOTED_NUMBER: u8 = 0;

const NAME: u8 = 1;
const TRIVIA: u8 = 2;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte] = match byte as u8 {
            byte if scan::is_member(byte, &scan::NAME_BYTES) => NAME,
            b' ' | b'\t' | b'\n' | b'\r' | b';' | b'/' => TRIVIA,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline(always)]
pub fn is_name_byte(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == NAME
}

#[inline(always)]
pub fn is_trivia(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == TRIVIA
}

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    source: &'a [u8],
    at: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a [u8], pos: Pos) -> Self {
        let mut lexer = Self { source, at: 0 };
        lexer.seek(pos);
        lexer
    }

    #[inline(always)]
    pub fn pos(&self) -> Pos {
        self.at as Pos
    }

    pub fn seek(&mut self, pos: Pos) {
        self.at = pos as usize;
        self.advance(0);
    }

    pub fn at_end(&self) -> bool {
        self.at >= self.source.len()
    }

    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        self.source.get(self.at..).unwrap_or_default()
    }

    /// Zero at the end of the text.
    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.ahead(0)
    }

    #[inline(always)]
    pub fn ahead(&self, offset: usize) -> u8 {
        self.source.get(self.at + offset).copied().unwrap_or(0)
    }

    /// Whether only indentation stands before the next token on its line.
    pub fn starts_line(&self) -> bool {
        self.source[..self.at].iter().rev().find(|&&byte| byte != b' ' && byte != b'\t').is_none_or(|&b| b == b'\n')
    }

    /// Passes a token of `len` bytes.
    #[inline(always)]
    pub fn advance(&mut self, len: usize) {
        let at = self.at + len;
        self.at = match scan::chunk_at(self.source, at) {
            Some(&[b' ' | b'\n', next]) if !is_trivia(next) => at + 1,
            Some(&[next, _]) if !is_trivia(next) => at,
            _ => trivia_end(self.source, at),
        };
    }

    /// The next bytes, unless the text ends before them.
    #[inline(always)]
    pub fn window<const N: usize>(&self) -> Option<&'a [u8; N]> {
        scan::chunk_at(self.source, self.at)
    }

    /// Passes tokens as LLVM prints them, with the one space after each. It saves looking at them
    /// one by one; text that is laid out otherwise takes the long way.
    #[inline(always)]
    pub fn eat_printed<const N: usize>(&mut self, printed: &[u8; N]) -> bool {
        let found = self.window() == Some(printed) && !is_trivia(self.ahead(N));
        self.at += if found { N } else { 0 };
        found
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        scan::prefetch(self.source, self.at);
    }

    /// Moves on by bytes that are known to end where a token starts.
    #[inline(always)]
    pub fn step(&mut self, len: usize) {
        self.at += len;
    }

    #[inline(always)]
    pub fn eat(&mut self, mark: u8) -> bool {
        let found = self.peek() == mark;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, mark: u8) -> Result<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected_token(&[mark])) }
    }

    #[inline(always)]
    pub fn is_word(&self, word: &str) -> bool {
        self.peek() == word.as_bytes()[0]
            && self.rest().starts_with(word.as_bytes())
            && !is_name_byte(self.ahead(word.len()))
    }

    #[inline(always)]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.is_word(word);
        if found {
            self.advance(word.len());
        }
        found
    }

    #[inline(always)]
    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected_token(word.as_bytes())) }
    }

    /// Passes a comma, unless it leads to a metadata attachment.
    #[inline(always)]
    pub fn eat_operand_comma(&mut self) -> bool {
        let mut after = *self;
        let found = after.eat(b',') && after.peek() != b'!';
        if found {
            *self = after;
        }
        found
    }

    /// Moves to the next item of a list whose opening bracket has been passed, or else past its `close`.
    #[inline(always)]
    pub fn next_item(&mut self, first: bool, close: u8) -> Result<bool> {
        if self.eat(close) {
            return Ok(false);
        }
        if first || self.eat(b',') { Ok(true) } else { Err(self.expected_comma_or(close)) }
    }

    /// The keyword, number or bare label that stands next; empty if none does.
    #[inline(always)]
    pub fn peek_word(&self) -> &'a [u8] {
        self.word_at(0)
    }

    #[inline(always)]
    pub fn word_at(&self, offset: usize) -> &'a [u8] {
        let start = self.at + offset;
        self.source.get(start..scan::name_end(self.source, start)).unwrap_or_default()
    }

    #[inline(always)]
    pub fn word(&mut self) -> &'a [u8] {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    /// Passes a word that `choices` lists, and gives its meaning.
    pub fn choose<T: Copy>(&mut self, choices: &[(T, &str)]) -> Option<T> {
        let word = self.peek_word();
        let &(meaning, _) = choices.iter().find(|(_, name)| name.as_bytes() == word)?;
        self.advance(word.len());
        Some(meaning)
    }

    /// The number of at most 19 digits that is a whole token at `offset`, and where it ends.
    #[inline(always)]
    pub fn digits_at(&self, offset: usize) -> Option<(u64, usize)> {
        if let Some(&bytes) = scan::chunk_at(self.source, self.at + offset)
            && let (number, count @ 1..8) = scan::leading_digits(bytes)
        {
            return (!is_name_byte(bytes[count])).then_some((number.into(), offset + count));
        }
        self.long_digits_at(offset)
    }

    #[inline(never)]
    fn long_digits_at(&self, offset: usize) -> Option<(u64, usize)> {
        let digits =
            Some(offset).filter(|&offset| self.ahead(offset).is_ascii_digit()).map(|offset| self.word_at(offset))?;
        let number = || digits.iter().fold(0, |number, digit| 10 * number + u64::from(digit - b'0'));
        (digits.len() < 20 && digits.iter().all(u8::is_ascii_digit)).then(|| (number(), offset + digits.len()))
    }

    #[inline(always)]
    pub fn number(&mut self) -> Result<u64> {
        let (number, len) = self.digits_at(0).ok_or_else(|| self.expected("a number of at most 19 digits"))?;
        self.advance(len);
        Ok(number)
    }

    /// Passes `!7` or `#7`.
    #[inline(always)]
    pub fn numbered(&mut self, sigil: u8) -> Option<u32> {
        let (number, len) = (self.peek() == sigil && self.ahead(1).is_ascii_digit()).then(|| self.digits_at(1))??;
        let number = u32::try_from(number).ok()?;
        self.advance(len);
        Some(number)
    }

    /// Passes a sigil and the bare or quoted name after it.
    #[inline]
    pub fn name(&mut self) -> Result<Name<'a>> {
        if self.ahead(1) == b'"' { self.quoted_name() } else { self.raw_name().map(Cow::Borrowed) }
    }

    /// `@"0"` is not `@0`, nor is `%"0"` the type `%0`, so such a name is given with [`QUOTED_NUMBER`] before it.
    fn quoted_name(&mut self) -> Result<Name<'a>> {
        let (sigil, name) = (self.peek(), unescape(self.raw_name()?));
        let is_number = name.first().is_some_and(u8::is_ascii_digit) && name.iter().all(u8::is_ascii_digit);
        Ok(if is_number && matches!(sigil, b'@' | b'%') { [&[QUOTED_NUMBER], &*name].concat().into() } else { name })
    }

    /// A name with its escapes as they stand.
    #[inline]
    pub fn raw_name(&mut self) -> Result<&'a [u8]> {
        if self.ahead(1) == b'"' {
            self.at += 1;
            return self.raw_string();
        }
        let name = self.word_at(1);
        if name.is_empty() {
            return Err(self.fault(format!("expected a name after '{}'", char::from(self.peek()))));
        }
        self.advance(1 + name.len());
        Ok(name)
    }

    pub fn expect_name(&mut self, sigil: u8, what: &str) -> Result<Name<'a>> {
        if self.peek() == sigil { self.name() } else { Err(self.expected(what)) }
    }

    pub fn string(&mut self) -> Result<Name<'a>> {
        self.raw_string().map(unescape)
    }

    /// A string with its escapes as they stand.
    pub fn raw_string(&mut self) -> Result<&'a [u8]> {
        let [b'"', rest @ ..] = self.rest() else { return Err(self.expected("a string")) };
        let len = memchr(b'"', rest).ok_or_else(|| self.fault("this string has no closing quote"))?;
        self.advance(len + 2);
        Ok(&rest[..len])
    }

    /// Passes the bracket that stands next, and everything up to its partner.
    pub fn skip_group(&mut self) -> Result<()> {
        let passed = self.group_within(self.source.len());
        passed.map(drop).ok_or_else(|| self.fault(format!("this '{}' is never closed", char::from(self.peek()))))
    }

    /// The same for the braces round a function's body, which are far apart.
    pub fn skip_body(&mut self) -> Result<()> {
        let end = scan::body_end(self.source, self.at).ok_or_else(|| self.fault("this '{' is never closed"))?;
        self.advance(end - self.at);
        Ok(())
    }

    /// Passes a group if it is at most `reach` bytes long. Gives its text.
    #[inline]
    pub fn group_within(&mut self, reach: usize) -> Option<&'a [u8]> {
        let near = &self.source[..self.source.len().min(self.at + reach)];
        let group = &near[self.at..scan::group_end(near, self.at)?];
        self.advance(group.len());
        Some(group)
    }

    /// Passes one token, or a whole group in brackets.
    pub fn skip(&mut self) -> Result<()> {
        match self.peek() {
            b'(' | b'[' | b'{' => self.skip_group()?,
            _ => self.skip_token()?,
        }
        Ok(())
    }

    /// Passes what is left of an item in a list, in which a vector's commas do not count.
    #[inline(always)]
    pub fn skip_rest_of_item(&mut self) -> Result<()> {
        loop {
            match self.peek() {
                b',' | b')' | b'}' => return Ok(()),
                b'<' => self.skip_group()?,
                _ => self.skip()?,
            }
        }
    }

    pub fn skip_token(&mut self) -> Result<()> {
        match self.peek() {
            b'"' => _ = self.raw_string()?,
            b'@' | b'%' | b'!' | b'#' | b'^' => self.advance(1 + self.word_at(1).len()),
            b'/' if self.ahead(1) == b'*' => return Err(self.fault("this comment is never closed")),
            _ if self.at_end() => return Err(self.fault("the text ends too soon")),
            _ => self.advance(self.peek_word().len().max(1)),
        }
        Ok(())
    }

    #[cold]
    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::at(self.at.min(self.source.len()) as Pos, message)
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Fault {
        let found = match self.peek() {
            _ if self.at_end() => "the end of the text".to_owned(),
            b'"' => "a string".to_owned(),
            b'/' if self.ahead(1) == b'*' => "a comment that is never closed".to_owned(),
            byte @ (..b' ' | 0x7f..) => format!("the byte 0x{byte:02X}"),
            _ => format!("'{}'", self.token()),
        };
        self.fault(format!("expected {what}, found {found}"))
    }

    #[cold]
    fn expected_token(&self, token: &[u8]) -> Fault {
        self.expected(&format!("'{}'", shown(token)))
    }

    #[cold]
    fn expected_comma_or(&self, close: u8) -> Fault {
        self.expected(&format!("',' or '{}'", char::from(close)))
    }

    /// The next token, for a message.
    #[cold]
    pub fn token(&self) -> String {
        let rest = self.rest();
        let len = match rest {
            [b'@' | b'%' | b'$', b'"', name @ ..] => memchr2(b'"', b'\n', name).map_or(1, |len| len + 3),
            [b'@' | b'%' | b'!' | b'#', ..] => 1 + self.word_at(1).len(),
            _ => self.peek_word().len().max(1),
        };
        shown(&rest[..len.min(rest.len())])
    }

    /// The same text, from another place.
    pub fn at(&self, pos: Pos) -> Self {
        Self::new(self.source, pos)
    }
}

#[inline(never)]
pub fn trivia_end(source: &[u8], mut at: usize) -> usize {
    loop {
        at = scan::spaces_end(source, at);
        match source.get(at) {
            Some(b';') => at = scan::line_end(source, at),
            Some(b'/') if let Some(end) = comment_end(source, at) => at = end,
            _ => return at,
        }
    }
}

/// Where the block comment that starts at `at` ends. One that is never closed is left for the grammar to refuse.
#[cold]
pub fn comment_end(source: &[u8], at: usize) -> Option<usize> {
    let rest = source[at..].strip_prefix(b"/*")?;
    memmem::find(rest, b"*/").map(|len| at + len + 4)
}

pub fn unescape(raw: &[u8]) -> Name<'_> {
    let Some(plain) = memchr(b'\\', raw) else { return Cow::Borrowed(raw) };
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut bytes = Vec::with_capacity(raw.len());
    bytes.extend_from_slice(&raw[..plain]);
    let mut rest = &raw[plain..];
    loop {
        let (byte, after) = match rest {
            [b'\\', b'\\', after @ ..] => (b'\\', after),
            [b'\\', a, b, after @ ..] if let (Some(a), Some(b)) = (digit(a), digit(b)) => ((a << 4 | b) as u8, after),
            [byte, after @ ..] => (*byte, after),
            [] => return Cow::Owned(bytes),
        };
        bytes.push(byte);
        rest = after;
    }
}

/// A piece of the input as a message may show it: short, and with no control characters.
#[cold]
pub fn shown(bytes: &[u8]) -> String {
    const LONGEST: usize = 120;
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST)]).replace(char::is_control, "?");
    if bytes.len() > LONGEST { text + "..." } else { text }
}

/// The fault for a feature of LLVM IR that is not implemented.
#[cold]
pub fn unsupported(pos: Pos, what: impl std::fmt::Display) -> Fault {
    Fault::at(pos, format!("{what} is not supported"))
}
