//! Places compiled functions and data in sections, and writes the file.
//!
//! [`contents`] decides what goes where, and tells a [`sink::Sink`]: one builds an object in memory, and
//! the other prints directives. Sections, symbols and fixups are neutral until [`elf`] or [`coff`] writes them.
//! Functions arrive in source order and everything else is numbered as
//! it is first met, so the output does not depend on the workers.

mod builder;
mod coff;
mod contents;
mod debug;
mod elf;
mod foreign;
mod image;
mod input;
mod link;
mod placement;
mod relocate;
mod section;
mod sink;
mod text;

pub use debug::{DebugWriter, SplitDwarf};
pub use foreign::scratch_prefix;
pub use image::Image;
pub use link::executable;

use self::foreign::{Imports, Request};
use self::placement::Placement;
use crate::assemble::inline::Snippet;
use crate::assemble::{Assembler, Compiled, Job, OutputForm};
use crate::ir::Result;
use crate::target::ObjectFormat;

/// An object or assembly text. `functions` are those that are emitted, in source order.
pub fn write(job: Job, mut functions: Vec<Compiled>, debug: DebugWriter) -> Result<Image> {
    let placement = Placement::new(job)?;
    if job.form == OutputForm::Text {
        let mut directives = text::Directives::new(job.module)?;
        contents::write(job, placement, functions, debug, &mut directives)?;
        return Ok(directives.into_text().into());
    }

    let request = Request::new(job.module, &placement, &functions)?;
    let assembled = request.as_ref().map(|request| foreign::assemble(request, job)).transpose()?;
    let imports = request.zip(assembled.as_ref()).map(|(request, object)| Imports::new(object, &request, job.module));
    let imports = imports.transpose()?;
    if let Some(imports) = &imports {
        finish_waiting(job, imports, &mut functions);
    }

    let mut builder = builder::ObjectBuilder::new(job.module, job.config.pic);
    let dwo = contents::write(job, placement, functions, debug, &mut builder)?;
    if let Some(imports) = &imports {
        imports.add_to(&mut builder);
    }
    builder.resolve()?;
    match job.module.system.format {
        ObjectFormat::Elf => elf::write::write(builder).map(|image| image.with_dwo(dwo)),
        ObjectFormat::Coff => coff::write::write(builder),
    }
}

/// Encodes the functions that have waited for their inline assembly.
fn finish_waiting(job: Job, imports: &Imports, functions: &mut [Compiled]) {
    let mut assembler = Assembler::new(job);
    let mut all_snippets = imports.snippets().peekable();
    for (index, function) in functions.iter_mut().enumerate() {
        let Some(listing) = function.waiting.take() else { continue };
        let mut snippets: Vec<_> = listing.asms.iter().map(|_| Snippet::default()).collect();
        while let Some((_, asm, snippet)) = all_snippets.next_if(|next| next.0 == index) {
            snippets[asm] = snippet;
        }
        *function = assembler.with_snippets(function.id, &listing, function.debug.take(), &snippets);
    }
}
