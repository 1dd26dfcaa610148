//! Turns one function's [`Listing`] into bytes or text, on a worker thread.
//!
//! The result holds everything that can be known without the rest of the module: code, jump tables,
//! unwinding rules and exception tables. It depends on nothing but the listing, so not on which
//! worker made it.

mod bytes;
mod compiled;
mod encoder;
mod exceptions;
mod funclets;
pub mod inline;
pub mod names;
mod printer;
mod relax;
mod shape;
mod text;
pub mod unwind;

pub use compiled::{Compiled, Fixup, FixupKind, Part, Symbol};
pub use encoder::Encoder;
pub use shape::{plain, sample};
pub use text::syntax_directive;

use self::inline::{AsmSource, Snippet};
use crate::config::Config;
use crate::debug::FunctionInfo;
use crate::ir::metadata::Metadata;
use crate::ir::{GlobalId, Module, Result};
use crate::x86::listing::Listing;

/// What a function is turned into.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum OutputForm {
    Bytes,
    Text,
}

/// What all functions of a module are assembled with.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub module: &'a Module<'a>,
    pub metadata: &'a dyn Metadata,
    pub config: &'a Config,
    pub form: OutputForm,
    /// The definitions that the optimiser found no use for.
    pub dropped: &'a cranelift_entity::EntitySet<GlobalId>,
    pub assembler_flags: &'a [std::ffi::OsString],
}

/// One worker's caches and buffers.
pub struct Assembler<'a> {
    job: Job<'a>,
    bytes: bytes::Writer,
    printer: printer::Printer,
}

impl<'a> Assembler<'a> {
    pub fn new(job: Job<'a>) -> Self {
        Self { job, bytes: bytes::Writer::default(), printer: printer::Printer::default() }
    }

    /// A function that needs the system's assembler is only kept, in [`Compiled::waiting`].
    pub fn function(&mut self, id: GlobalId, listing: &Listing, debug: Option<Box<FunctionInfo>>) -> Result<Compiled> {
        let sources = listing.asms.iter().map(|asm| AsmSource::of(asm, self.job.module, id));
        let sources = sources.collect::<Result<Vec<_>>>()?;
        Ok(match self.job.form {
            OutputForm::Text => {
                let mut compiled = Compiled::new(id, listing, self.job.module, debug);
                text::function(&mut self.printer, &self.job, listing, &sources, &mut compiled);
                compiled
            }
            OutputForm::Bytes if sources.iter().all(|source| source.is_blank) => {
                self.with_snippets(id, listing, debug, &[])
            }
            OutputForm::Bytes => Compiled {
                waiting: Some(Box::new(listing.clone())),
                ..Compiled::new(id, listing, self.job.module, debug)
            },
        })
    }

    /// A function as bytes. `snippets` are the code of [`Listing::asms`]; those left out are empty.
    pub fn with_snippets(
        &mut self,
        id: GlobalId,
        listing: &Listing,
        debug: Option<Box<FunctionInfo>>,
        snippets: &[Snippet],
    ) -> Compiled {
        let mut compiled = Compiled::new(id, listing, self.job.module, debug);
        self.bytes.function(&self.job, listing, snippets, &mut compiled);
        compiled
    }
}
