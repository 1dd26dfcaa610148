//! A cursor over one line that is laid out as LLVM prints it: single spaces, and no comments.
//!
//! It is a local of its user and needs no bounds checks, so it is much cheaper than the [`Lexer`].
//! It reports no faults: whatever it does not recognise is left to the lexer.

use std::hint::select_unpredictable;

use super::lexer::{Lexer, is_name_byte, trivia_end};
use super::locals::LocalName;
use super::scan;
use crate::ir::{Align, Flags, Type};

/// Past this the cursor wraps round, and [`Line::len`] disowns what it has read.
const REACH: usize = 256;
const LOOKAHEAD: usize = 32;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    bytes: &'a [u8; REACH + LOOKAHEAD],
    at: usize,
}

impl<'a> Line<'a> {
    /// There is none near the end of the text.
    #[inline(always)]
    pub fn at(text: &Lexer<'a>) -> Option<Self> {
        text.window().map(|bytes| Self { bytes, at: 0 })
    }

    /// How many bytes have been read, unless they are too many to trust.
    #[inline(always)]
    pub fn len(&self) -> Option<usize> {
        (self.at < REACH).then_some(self.at)
    }

    #[inline(always)]
    pub fn next<const N: usize>(&self) -> &'a [u8; N] {
        const { assert!(N <= LOOKAHEAD) };
        self.bytes[self.at % REACH..].first_chunk().expect("the window is longer than the reach")
    }

    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.next::<1>()[0]
    }

    /// Compares whole words, where `==` would put an odd number of bytes together piece by piece.
    #[inline(always)]
    fn is_at<const N: usize>(&self, printed: &[u8; N]) -> bool {
        if N >= 8 {
            return self.next::<N>().first_chunk::<8>() == printed.first_chunk()
                && self.next::<N>()[8..] == printed[8..];
        }
        let mut word = [0; 8];
        word[8 - N..].copy_from_slice(printed);
        u64::from_le_bytes(*self.next()) << (64 - 8 * N) == u64::from_le_bytes(word)
    }

    /// The rest of the line, if it goes on with these bytes.
    #[inline(always)]
    pub fn after<const N: usize>(self, printed: &[u8; N]) -> Option<Self> {
        self.is_at(printed).then_some(Self { at: self.at + N, ..self })
    }

    #[inline(always)]
    pub fn eat<const N: usize>(&mut self, printed: &[u8; N]) -> bool {
        self.expect(printed).is_some()
    }

    #[inline(always)]
    pub fn expect<const N: usize>(&mut self, printed: &[u8; N]) -> Option<()> {
        self.after(printed).map(|rest| *self = rest)
    }

    /// A number of at most seven digits. What follows may yet make it a longer token.
    #[inline(always)]
    pub fn digits(&mut self) -> Option<u32> {
        let (number, count @ 1..8) = scan::leading_digits(*self.next()) else { return None };
        self.at += count;
        Some(number)
    }

    /// The same, and quicker for numbers of up to four digits.
    #[inline(always)]
    pub fn few_digits(&mut self) -> Option<u32> {
        let (number, count) = scan::few_leading_digits(*self.next());
        if count == 0 || self.next::<8>()[count].is_ascii_digit() {
            std::hint::cold_path();
            return self.digits();
        }
        self.at += count;
        Some(number)
    }

    /// A number with a sign, and with up to fifteen digits.
    #[inline(always)]
    pub fn integer(&mut self) -> Option<u64> {
        const POWERS: [u64; 8] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000];
        let negative = self.eat(b"-");
        let magnitude = match self.digits() {
            Some(short) => short.into(),
            None => {
                let (high, 8) = scan::leading_digits(*self.next()) else { return None };
                self.at += 8;
                let (low, count) = scan::leading_digits(*self.next());
                self.at += count;
                u64::from(high) * POWERS.get(count)? + if count == 0 { 0 } else { u64::from(low) }
            }
        };
        Some(select_unpredictable(negative, magnitude.wrapping_neg(), magnitude))
    }

    /// A run of the bytes that names are made of.
    #[inline(always)]
    pub fn word(&mut self) -> &'a [u8] {
        let word = word_at(self.bytes, self.at % REACH);
        self.at += word.len();
        word
    }

    /// What follows a `%`, if it has no quotes.
    #[inline(always)]
    pub fn local_name(&mut self) -> Option<LocalName<'a>> {
        if self.peek().is_ascii_digit() {
            return self.few_digits().map(LocalName::Number);
        }
        Some(self.word()).filter(|word| !word.is_empty()).map(LocalName::Text)
    }

    /// Whether the last token goes no further.
    #[inline(always)]
    pub fn is_between_tokens(&self) -> bool {
        !is_name_byte(self.peek())
    }

    /// The start of a common scalar type. What follows may yet make it a longer one.
    #[inline(always)]
    pub fn scalar_type(&mut self) -> Option<Type> {
        let letters = u32::from_le_bytes(*self.next()) << 8;
        let (is_ptr, is_i32) = (letters == u32::from_le_bytes(*b"\0ptr"), letters == u32::from_le_bytes(*b"\0i32"));
        let (ty, len) = match self.next::<6>() {
            _ if is_ptr | is_i32 => (select_unpredictable(is_ptr, Type::PTR, Type::I32), 3),
            [b'i', b'8', ..] => (Type::I8, 2),
            [b'i', b'6', b'4', ..] => (Type::I64, 3),
            [b'i', b'1', b'6', ..] => (Type::I16, 3),
            [b'i', b'1', ..] => (Type::I1, 2),
            b"double" => (Type::F64, 6),
            [b'f', b'l', b'o', b'a', b't', _] => (Type::F32, 5),
            _ => return None,
        };
        self.at += len;
        Some(ty)
    }

    /// The flags of integer operations, each after a space, unless one is not `allowed`.
    #[inline(always)]
    pub fn flags(&mut self, allowed: Flags) -> Option<Flags> {
        let mut flags = Flags::empty();
        if self.next::<2>()[1] != b'i' {
            flags.set(Flags::NUW, self.eat(b" nuw"));
            flags.set(Flags::NSW, self.eat(b" nsw"));
            flags.set(Flags::NNEG, self.eat(b" nneg"));
            flags.set(Flags::EXACT, self.eat(b" exact"));
            flags.set(Flags::DISJOINT, self.eat(b" disjoint"));
        }
        allowed.contains(flags).then_some(flags)
    }

    /// `, align 4` and the like.
    #[inline(always)]
    pub fn alignment(&mut self) -> Option<Align> {
        self.expect(b", align ")?;
        let bytes = self.peek().wrapping_sub(b'0');
        self.at += 1;
        (bytes <= 8 && 0b1_0001_0110 >> bytes & 1 != 0).then(|| Align::of(bytes.into()))
    }

    /// Moves to the next statement or to the attachments of this one, and gives the distance covered.
    #[inline(always)]
    pub fn end(mut self) -> Option<usize> {
        let begins_statement = |line: &Self| BEGINS_STATEMENT[usize::from(line.peek())];
        if let Some(next) = self.after(b"\n  ").filter(begins_statement) {
            return next.len();
        }
        if self.peek() != b'\n' {
            return self.len().filter(|_| self.is_at(b", !"));
        }
        self.at = trivia_end(self.bytes, self.len()?);
        self.len().filter(|_| begins_statement(&self))
    }
}

/// Inlined, its vector constants would be loaded for every instruction.
#[inline(never)]
fn word_at(bytes: &[u8; REACH + LOOKAHEAD], start: usize) -> &[u8] {
    &bytes[start..scan::name_end(bytes, start)]
}

/// Nothing that begins with these can go on from the line before, as `addrspace` would.
static BEGINS_STATEMENT: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = matches!(byte as u8, b'%' | b'#' | b'b'..=b'z');
        byte += 1;
    }
    table
};
