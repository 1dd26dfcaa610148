//! Turns one function's [`Listing`] into bytes or text, on a worker thread.
//!
//! The result holds everything that can be known without the rest of the module: code, jump tables,
//! unwinding rules and exception tables. It depends on nothing but the listing, so not on which
//! worker made it.

mod bytes;
mod compiled;
mod encoder;
mod exceptions;
pub mod names;
mod printer;
mod relax;
mod shape;
mod text;
pub mod unwind;

pub use compiled::{Compiled, Fixup, Part, Symbol};
pub use encoder::Encoder;
pub use shape::plain;

use crate::ir::{Context, GlobalId, Result};
use crate::x86::listing::Listing;

/// What a function is turned into.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Form {
    Bytes,
    Text,
}

/// One worker's caches and buffers.
pub struct Assembler {
    form: Form,
    bytes: bytes::Writer,
    printer: printer::Printer,
}

impl Assembler {
    pub fn new(form: Form) -> Self {
        Self { form, bytes: bytes::Writer::default(), printer: printer::Printer::default() }
    }

    pub fn function(&mut self, id: GlobalId, listing: &Listing, cx: &Context) -> Result<Compiled> {
        let mut compiled = Compiled::new(id, listing);
        match self.form {
            Form::Bytes => self.bytes.function(listing, cx, &mut compiled)?,
            Form::Text => text::function(&mut self.printer, listing, cx, &mut compiled),
        }
        Ok(compiled)
    }
}
