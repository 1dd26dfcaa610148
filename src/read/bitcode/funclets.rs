//! `catchswitch`, `catchpad`, `cleanuppad`, `catchret` and `cleanupret`.

use super::Decoder;
use super::codes::function::{CATCH_PAD, CATCH_RET, CATCH_SWITCH, CLEANUP_PAD, CLEANUP_RET};
use super::fields::{Fields, entry};
use crate::construct::TOKEN;
use crate::ir::{FuncletPad, Result, Value};

impl Decoder<'_, '_> {
    /// Such a bundle adds nothing: the flow of control says as well which funclet a call is in.
    pub(super) fn is_funclet_bundle(&self, record: &[u64]) -> bool {
        record.first().and_then(|&tag| entry(&self.index.bundle_tags, tag)).is_some_and(|tag| tag == b"funclet")
    }

    /// Each begins with a token. The only constant one is `none`.
    pub(super) fn funclet_instruction(&mut self, code: u64, fields: &mut Fields) -> Result<Value> {
        let distance = fields.next()?;
        let id = self.relative(distance);
        let is_none = self.table_of(id).get(id).is_some();
        let token = if is_none { self.b.f.constant(TOKEN, 0) } else { self.value_of_type(distance, TOKEN)? };
        let mark = self.b.f.edges.mark();
        match code {
            CATCH_RET => {
                self.edge(fields.next()?)?;
                self.b.catch_return(token, self.b.f.edges.since(mark))
            }
            CLEANUP_RET => {
                fields.rest.iter().take(1).try_for_each(|&block| self.edge(block))?;
                self.b.unwind(token, self.b.f.edges.since(mark))
            }
            CATCH_SWITCH => {
                let own = self.b.funclet_pad(FuncletPad::Switch, &[token]).and_then(|own| self.define(own))?;
                // The count of its handlers, which stand before the pad that it unwinds to.
                fields.next()?;
                fields.rest.iter().try_for_each(|&block| self.edge(block))?;
                self.b.unwind(own, self.b.f.edges.since(mark))
            }
            CATCH_PAD | CLEANUP_PAD => {
                let mut operands = vec![token];
                for _ in 0..fields.next()? {
                    operands.push(self.next_operand(fields)?);
                }
                self.b.funclet_pad(if code == CATCH_PAD { FuncletPad::Catch } else { FuncletPad::Cleanup }, &operands)
            }
            _ => unreachable!("{code} is no instruction of funclets"),
        }
    }
}
