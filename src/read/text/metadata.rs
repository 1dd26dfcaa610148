//! Metadata is read only on demand: the index records where each node starts, and no more.

use rustc_hash::FxHashMap;

use super::lexer::{Lexer, unescape};
use crate::ir::{Name, Pos, Result};

#[derive(Default)]
pub struct Metadata<'a> {
    pub(super) source: &'a [u8],
    /// By number; zero where there is no node.
    starts: Vec<Pos>,
    /// Nodes whose numbers are too large for the table.
    distant: FxHashMap<u32, Pos>,
    named: Vec<(Name<'a>, Pos)>,
}

/// `!{...}` or `!DIKind(...)`. Reading a malformed one ends early, and is no fault.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    /// As `DILocation`; empty for a tuple.
    pub kind: &'a [u8],
    inside: Lexer<'a>,
}

#[derive(Clone, Copy)]
pub enum Field<'a> {
    Reference(u32),
    Inline(Node<'a>),
    /// With or without a type.
    Int(i64),
    /// With its escapes.
    String(&'a [u8]),
    /// The first word of anything else, as `null`, `true` or `DW_LANG_C11`.
    Word(&'a [u8]),
}

impl<'a> Metadata<'a> {
    pub(super) fn new(source: &'a [u8]) -> Self {
        Self { source, ..Self::default() }
    }

    /// False if the number is taken.
    #[inline]
    pub(super) fn define(&mut self, number: u32, start: Pos) -> bool {
        let index = number as usize;
        if index > self.source.len() / 8 {
            return self.distant.insert(number, start).is_none();
        }
        if index >= self.starts.len() {
            self.starts.resize(index + 1024, 0);
        }
        std::mem::replace(&mut self.starts[index], start) == 0
    }

    pub(super) fn define_named(&mut self, name: Name<'a>, start: Pos) {
        self.named.push((name, start));
    }

    #[inline]
    pub(super) fn start(&self, number: u32) -> Option<Pos> {
        let near = self.starts.get(number as usize).filter(|&&start| start != 0);
        near.or_else(|| self.distant.get(&number)).copied()
    }

    #[inline]
    pub(super) fn text_of(&self, number: u32) -> Option<Lexer<'a>> {
        Some(Lexer::new(self.source, self.start(number)?))
    }

    pub fn node(&self, number: u32) -> Option<Node<'a>> {
        Node::at(self.text_of(number)?)
    }

    /// The node that a field refers to or holds.
    pub fn follow(&self, field: Field<'a>) -> Option<Node<'a>> {
        match field {
            Field::Reference(number) => self.node(number),
            Field::Inline(node) => Some(node),
            _ => None,
        }
    }

    pub(super) fn lists_named(&self, name: &str) -> impl Iterator<Item = Pos> {
        self.named.iter().filter(move |(own, _)| **own == *name.as_bytes()).map(|&(_, start)| start)
    }

    /// The members of a list such as `llvm.dbg.cu`.
    pub fn named(&self, name: &str) -> impl Iterator<Item = Node<'a>> {
        let lists = self.named.iter().filter(move |(own, _)| **own == *name.as_bytes());
        let lists = lists.filter_map(|&(_, start)| Node::at(Lexer::new(self.source, start)));
        lists.flat_map(Node::values).filter_map(|field| self.follow(field))
    }
}

impl<'a> Node<'a> {
    fn at(mut text: Lexer<'a>) -> Option<Self> {
        text.eat_word("distinct");
        let kind = text.eat(b'!').then(|| text.word())?;
        text.eat(if kind.is_empty() { b'{' } else { b'(' }).then_some(Self { kind, inside: text })
    }

    pub fn pos(self) -> Pos {
        self.inside.pos()
    }

    /// Each field with its name, which is empty in a tuple.
    pub fn fields(self) -> impl Iterator<Item = (&'a [u8], Field<'a>)> {
        let mut text = self.inside;
        std::iter::from_fn(move || next_field(&mut text))
    }

    pub fn values(self) -> impl Iterator<Item = Field<'a>> {
        self.fields().map(|(_, field)| field)
    }

    pub fn field(self, name: &str) -> Option<Field<'a>> {
        self.fields().find(|&(own, _)| own == name.as_bytes()).map(|(_, field)| field)
    }
}

impl<'a> Field<'a> {
    pub fn reference(self) -> Option<u32> {
        if let Self::Reference(number) = self { Some(number) } else { None }
    }

    pub fn int(self) -> Option<i64> {
        if let Self::Int(int) = self { Some(int) } else { None }
    }

    pub fn string(self) -> Option<Name<'a>> {
        if let Self::String(raw) = self { Some(unescape(raw)) } else { None }
    }
}

fn next_field<'a>(text: &mut Lexer<'a>) -> Option<(&'a [u8], Field<'a>)> {
    if matches!(text.peek(), b')' | b'}') {
        return None;
    }
    let mut name = text.peek_word();
    if text.ahead(name.len()) == b':' {
        text.advance(name.len() + 1);
    } else {
        name = b"";
    }
    if text.peek() == b'i' && text.digits_at(1).is_some() {
        text.word();
    }
    if text.rest().starts_with(b"!\"") {
        text.advance(1);
    }
    let negative = text.peek() == b'-';
    let field = if let Some((magnitude, len)) = text.digits_at(negative.into()) {
        text.advance(len);
        Field::Int(if negative { (magnitude as i64).wrapping_neg() } else { magnitude as i64 })
    } else if let Some(number) = text.numbered(b'!') {
        Field::Reference(number)
    } else if text.peek() == b'"' {
        Field::String(text.raw_string().ok()?)
    } else {
        Node::at(*text).map_or_else(|| Field::Word(text.word()), Field::Inline)
    };
    while !text.eat(b',') && !matches!(text.peek(), b')' | b'}') {
        text.skip().ok()?;
    }
    Some((name, field))
}

/// Passes a node that is written out in place.
#[inline]
pub(super) fn skip_node(text: &mut Lexer) -> Result<()> {
    text.eat_word("distinct");
    if text.peek() != b'!' {
        return Err(text.expected("a metadata node"));
    }
    text.advance(1 + text.word_at(1).len());
    if matches!(text.peek(), b'{' | b'(') { text.skip_group() } else { Err(text.expected("'{' or '('")) }
}
