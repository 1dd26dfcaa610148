//! Places compiled functions and data in sections, and writes the file.

use crate::assemble::{Compiled, Form};
use crate::config::Config;
use crate::ir::{Fault, Module, Result};

/// The bytes of a file. Long runs of zeros take no memory.
pub struct Image(Vec<u8>);

impl Image {
    pub fn write_to(&self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
        out.write_all(&self.0)
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.0
    }
}

/// An ELF object or assembly text. `functions` are those that are emitted, in source order.
pub fn write(_module: &Module, _config: &Config, _form: Form, _functions: Vec<Compiled>) -> Result<Image> {
    Err(Fault::unlocated("object files are not written yet"))
}

/// Links the ELF `object` of `module` into a static executable. `compile` turns the IR of a runtime
/// routine into an ELF object, with default options at `-O0`.
pub fn executable(_module: &Module, _object: &[u8], _compile: &dyn Fn(&[u8]) -> Result<Vec<u8>>) -> Result<Image> {
    Err(Fault::unlocated("executables are not written yet"))
}
