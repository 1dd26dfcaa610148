//! Places compiled functions and data in sections, and writes the file.
//!
//! [`contents`] decides what goes where, and tells a [`sink::Sink`]: one builds an ELF object, and
//! the other prints directives. Functions arrive in source order and everything else is numbered as
//! it is first met, so the output does not depend on the workers.

mod builder;
mod contents;
mod directives;
mod elf_file;
mod image;
mod input;
mod link;
mod placement;
mod relocate;
mod sink;

pub use image::Image;
pub use link::executable;

use crate::assemble::{Compiled, Form};
use crate::config::Config;
use crate::ir::{Module, Result};

/// An ELF object or assembly text. `functions` are those that are emitted, in source order.
pub fn write(module: &Module, config: &Config, form: Form, functions: Vec<Compiled>) -> Result<Image> {
    match form {
        Form::Bytes => {
            let mut builder = builder::Builder::new(module, config.pic);
            contents::write(module, config, functions, &mut builder)?;
            builder.resolve()?;
            elf_file::write(builder)
        }
        Form::Text => {
            let mut directives = directives::Directives::new(module)?;
            contents::write(module, config, functions, &mut directives)?;
            Ok(directives.finish())
        }
    }
}
