//! Turns one function's [`Listing`] into bytes or text, on a worker thread.

use crate::ir::{Context, Fault, GlobalId, Result};
use crate::x86::listing::Listing;

/// What a function is turned into.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Form {
    Bytes,
    Text,
}

/// A function that is ready to be placed.
pub struct Compiled;

/// One worker's caches and buffers.
pub struct Assembler(Form);

impl Assembler {
    pub fn new(form: Form) -> Self {
        Self(form)
    }

    pub fn function(&mut self, _id: GlobalId, _listing: &Listing, _cx: &Context) -> Result<Compiled> {
        Err(Fault::unlocated("assembling is not written yet"))
    }
}
