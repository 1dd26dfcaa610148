//! Metadata is read only on demand: the index records where each node starts, and no more.

use rustc_hash::FxHashMap;

use super::lexer::Lexer;
use crate::ir::{GlobalId, Name, Pos, Result};

#[derive(Default)]
pub struct NodeStarts<'a> {
    pub(super) source: &'a [u8],
    pub(super) has_fast_path: bool,
    /// By number; zero where there is no node.
    starts: Vec<Pos>,
    /// Nodes whose numbers are too large for the table.
    distant: FxHashMap<u32, Pos>,
    named: Vec<(Name<'a>, Pos)>,
    /// Only while a node is read that must name a global. Otherwise an address counts as null.
    pub(super) globals: FxHashMap<Name<'a>, GlobalId>,
}

impl<'a> NodeStarts<'a> {
    pub(super) fn new(source: &'a [u8], has_fast_path: bool) -> Self {
        Self { source, has_fast_path, ..Self::default() }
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

    pub(super) fn lists_named(&self, name: &str) -> impl Iterator<Item = Pos> {
        self.named.iter().filter(move |(own, _)| **own == *name.as_bytes()).map(|&(_, start)| start)
    }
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
