//! What a caller can choose.

use crate::config::Config;
use crate::driver::{Output, Settings};

/// How to compile. The default is an optimised, position-independent object file, made on all cores.
///
/// ```
/// use icefold::{FileType, Options, RelocationModel};
///
/// let options = Options::new().file_type(FileType::Assembly).relocation_model(RelocationModel::Static);
/// let assembly = icefold::compile("define void @nothing() { ret void }", &options)?;
/// assert!(String::from_utf8_lossy(&assembly).contains("nothing:"));
/// # Ok::<(), icefold::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Options(pub(crate) Settings);

/// How much compile time to spend on faster code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OptLevel {
    /// Compile as quickly as possible.
    O0,
    /// Optimise, except in functions that are marked `optnone`.
    O2,
}

/// The kind of file to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileType {
    /// A relocatable object: ELF, or COFF if the module is for Windows.
    Object,
    /// Text for the GNU assembler.
    Assembly,
    /// A static Linux executable whose exit status is the result of `main`.
    /// The module must define everything that it uses.
    Executable,
}

/// Where the code may be loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RelocationModel {
    /// At an address that the linker fixes.
    Static,
    /// Anywhere, as shared libraries and position-independent executables need.
    Pic,
}

impl Default for Options {
    fn default() -> Self {
        Self(Settings { config: Config { optimize: true, pic: true, ..Config::default() }, ..Settings::default() })
    }
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the optimisation level.
    #[must_use]
    pub fn opt_level(mut self, level: OptLevel) -> Self {
        self.0.config.optimize = level != OptLevel::O0;
        self
    }

    /// Runs icefold's own optimiser first, which does the work of `opt -O2`: it inlines, keeps aggregates in
    /// registers, removes redundant work and moves code out of loops. At [`OptLevel::O0`] it does nothing.
    #[must_use]
    pub fn optimize(mut self, wanted: bool) -> Self {
        self.0.config.optimizer = wanted;
        self
    }

    /// Sets the kind of file to make.
    #[must_use]
    pub fn file_type(mut self, file_type: FileType) -> Self {
        self.0.output = match file_type {
            FileType::Object => Output::Object,
            FileType::Assembly => Output::Assembly,
            FileType::Executable => Output::Executable,
        };
        self
    }

    /// Sets the relocation model. An executable is linked statically with either.
    #[must_use]
    pub fn relocation_model(mut self, model: RelocationModel) -> Self {
        self.0.config.pic = model == RelocationModel::Pic;
        self
    }

    /// Gives each function a section of its own, so that the linker can drop unused ones.
    #[must_use]
    pub fn function_sections(mut self, separate: bool) -> Self {
        self.0.config.function_sections = separate;
        self
    }

    /// Gives each variable a section of its own.
    #[must_use]
    pub fn data_sections(mut self, separate: bool) -> Self {
        self.0.config.data_sections = separate;
        self
    }

    /// Uses at most this many threads, the caller's included. Zero means one for each core.
    #[must_use]
    pub fn threads(mut self, count: usize) -> Self {
        self.0.threads = count;
        self
    }
}
