//! `catchswitch`, `catchpad`, `cleanuppad`, `catchret` and `cleanupret`.

use super::Parser;
use crate::construct::TOKEN;
use crate::ir::{FuncletPad, Result, Value};

impl Parser<'_, '_> {
    fn token_after(&mut self, word: &str) -> Result<Value> {
        self.text.expect_word(word)?;
        match self.text.peek() {
            b'%' => self.value(TOKEN),
            _ => self.text.expect_word("none").map(|()| self.b.f.constant(TOKEN, 0)),
        }
    }

    pub(super) fn funclet_pad(&mut self, kind: FuncletPad) -> Result<Value> {
        let mut operands = vec![self.token_after("within")?];
        if kind != FuncletPad::Switch {
            self.text.expect(b'[')?;
            while self.text.next_item(operands.len() == 1, b']')? {
                operands.push(self.operand()?);
            }
        }
        self.b.funclet_pad(kind, &operands)
    }

    /// Reads the labels of a `catchswitch`, and ends the block.
    pub(super) fn catch_switch_edges(&mut self, token: Value) -> Result<Value> {
        let mark = self.b.f.edges.mark();
        self.edge_list()?;
        self.unwind_edge()?;
        self.b.unwind(token, self.b.f.edges.since(mark))
    }

    fn unwind_edge(&mut self) -> Result<()> {
        self.text.expect_word("unwind")?;
        if self.text.eat_word("to") { self.text.expect_word("caller") } else { self.edge() }
    }

    pub(super) fn cleanup_return(&mut self) -> Result<Value> {
        let (token, mark) = (self.token_after("from")?, self.b.f.edges.mark());
        self.unwind_edge()?;
        self.b.unwind(token, self.b.f.edges.since(mark))
    }

    pub(super) fn catch_return(&mut self) -> Result<Value> {
        let (token, mark) = (self.token_after("from")?, self.b.f.edges.mark());
        self.text.expect_word("to")?;
        self.edge()?;
        self.b.catch_return(token, self.b.f.edges.since(mark))
    }
}
