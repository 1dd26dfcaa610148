//! Errors as callers see them: with a line and column, and no tie to the text.

use std::fmt;

use crate::driver::Failure;
use crate::ir::Fault;
use crate::read::{Sources, is_bitcode};

/// How many bytes of a long line are kept on each side of the fault.
const EXCERPT_REACH: usize = 60;

/// Why a module did not compile. It displays as `line:column: message`, or for bitcode as `byte offset: message`.
#[derive(Clone, Debug)]
pub struct Error {
    message: String,
    internal: bool,
    place: Option<Box<(Position, Excerpt)>>,
    offset: Option<usize>,
    input: usize,
}

/// Something in a module that compiles, but may not be what was meant. It displays as an [`Error`] does.
#[derive(Clone, Debug)]
pub struct Warning(pub(crate) Error);

impl Warning {
    /// What is amiss, without the position.
    pub fn message(&self) -> &str {
        self.0.message()
    }

    /// The first place in the text that gives cause for it.
    pub fn position(&self) -> Option<Position> {
        self.0.position()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// A place in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Position {
    /// Counted from 1.
    pub line: usize,
    /// Counted in characters, from 1.
    pub column: usize,
}

/// The line of a fault, clipped and safe to show on a terminal, and cut in two at the fault.
pub(crate) type Excerpt = [String; 2];

impl Error {
    pub(crate) fn new(failure: Failure, source: &[u8]) -> Self {
        let offset = failure.fault.pos().map(|pos| pos as usize);
        let place = offset.filter(|_| !is_bitcode(source)).map(|offset| Box::new(locate(source, offset)));
        let offset = offset.filter(|_| is_bitcode(source));
        Self { message: printable(failure.fault.message()), internal: failure.internal, place, offset, input: 0 }
    }

    pub(crate) fn among(failure: Failure, sources: &Sources) -> Self {
        let Some(pos) = failure.fault.pos() else { return Self::unlocated(failure) };
        let input = sources.input_at(pos);
        let range = sources.range(input);
        let fault = Fault::at(pos - range.start as u32, failure.fault.message());
        Self { input, ..Self::new(Failure { fault, ..failure }, &sources.bytes()[range]) }
    }

    /// For a module that has no text.
    pub(crate) fn unlocated(failure: Failure) -> Self {
        Self { place: None, ..Self::new(failure, &[]) }
    }

    /// The cause, without the position.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Where the fault is, if one place in the text is to blame.
    pub fn position(&self) -> Option<Position> {
        self.place.as_ref().map(|place| place.0)
    }

    /// In bitcode, which has no lines, the byte at which the faulty record starts.
    pub fn offset(&self) -> Option<usize> {
        self.offset
    }

    /// The index of the input that the fault is in, of those given to [`compile_together`](crate::compile_together).
    pub fn input(&self) -> usize {
        self.input
    }

    /// Whether this is a bug in icefold, and not a fault in the input.
    pub fn is_internal(&self) -> bool {
        self.internal
    }

    #[cfg(feature = "cli")]
    pub(crate) fn excerpt(&self) -> Option<&Excerpt> {
        self.place.as_ref().map(|place| &place.1)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(Position { line, column }) = self.position() {
            write!(out, "{line}:{column}: ")?;
        } else if let Some(offset) = self.offset {
            write!(out, "byte {offset}: ")?;
        }
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

fn locate(source: &[u8], offset: usize) -> (Position, Excerpt) {
    let (earlier, later) = source.split_at(offset.min(source.len()));
    let before = &earlier[memchr::memrchr(b'\n', earlier).map_or(0, |newline| newline + 1)..];
    let after = &later[..memchr::memchr2(b'\n', b'\r', later).unwrap_or(later.len())];
    let characters = before.utf8_chunks().map(|chunk| chunk.valid().chars().count() + chunk.invalid().len());
    let position =
        Position { line: memchr::memchr_iter(b'\n', earlier).count() + 1, column: characters.sum::<usize>() + 1 };

    let show = |bytes| printable(&String::from_utf8_lossy(bytes));
    let is_long = |side: &[u8]| side.len() > EXCERPT_REACH + "...".len();
    // A cut may fall inside a character.
    let left = match is_long(before) {
        true => format!("...{}", show(&before[before.len() - EXCERPT_REACH..]).trim_start_matches('\u{fffd}')),
        false => show(before),
    };
    let right = match is_long(after) {
        true => format!("{}...", show(&after[..EXCERPT_REACH]).trim_end_matches('\u{fffd}')),
        false => show(after),
    };
    (position, [left, right])
}

/// Keeps the input's control characters, and so its escape sequences, off the user's terminal.
fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters() {
        let source = "first\r\n\t\u{e9}x = here\r\nlast";
        let (position, excerpt) = locate(source.as_bytes(), source.find("here").unwrap());
        assert_eq!(position, Position { line: 2, column: 7 });
        assert_eq!(excerpt, [" \u{e9}x = ", "here"]);
    }

    #[test]
    fn long_lines_are_clipped_around_the_fault() {
        let source = format!("{}!{}", "a".repeat(1000), "b".repeat(1000));
        let (position, excerpt) = locate(source.as_bytes(), 1000);
        assert_eq!(position.column, 1001);
        assert_eq!(excerpt, [format!("...{}", "a".repeat(60)), format!("!{}...", "b".repeat(59))]);
    }

    #[test]
    fn the_end_of_the_text_is_a_place() {
        assert_eq!(locate(b"a\n", 9).0, Position { line: 2, column: 1 });
    }
}
