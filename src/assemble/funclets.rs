//! A function's table for a personality of Microsoft's, which the pass `funclets` has laid out word by word.

use super::text::Lines;
use super::{Compiled, FixupKind, Symbol};
use crate::ir::{FuncletTable, TableWord};
use crate::x86::listing::Label;

/// `offset` gives the place of a label in the code.
pub fn bytes(table: &FuncletTable, offset: impl Fn(Label) -> u32, out: &mut Compiled) {
    let id = out.id;
    for &word in &table.words {
        let (symbol, addend) = match word {
            TableWord::Number(number) => {
                out.exceptions.bytes.extend(number.to_le_bytes());
                continue;
            }
            TableWord::Global(global) => (Symbol::Global(global), 0),
            TableWord::Code(label) => (Symbol::Start(id), offset(Label::from_u32(label))),
            TableWord::Word(index) => (Symbol::Exceptions(id), 4 * index),
        };
        out.exceptions.refer(FixupKind::Absolute, symbol, addend);
    }
    if let (TableWord::Code(label), Some(symbol)) = (table.handler, out.handler) {
        out.labels.push((symbol, offset(Label::from_u32(label))));
    }
}

pub fn text(table: &FuncletTable, out: &mut Lines) {
    for &word in &table.words {
        match word {
            TableWord::Number(number) => out.line(format_args!(".long\t{number}")),
            TableWord::Global(global) => out.with_symbol(".long\t", Symbol::Global(global), ""),
            TableWord::Code(label) => {
                out.with_symbol(".long\t", Symbol::Label(out.function, Label::from_u32(label)), "")
            }
            TableWord::Word(index) => {
                out.with_symbol(".long\t", Symbol::Exceptions(out.function), &format!("+{}", 4 * index));
            }
        }
    }
}
