//! The library's public surface.

mod builder;
mod error;
mod options;
pub mod testing;

pub use builder::*;
pub use error::{Error, Position, Warning};
pub use options::{FileType, OptLevel, Options, RelocationModel};

use crate::driver::{self, Inspection, Report};
use crate::object::Image;
use crate::read::Sources;

/// Compiles a module of LLVM IR, text or bitcode, to the kind of file that `options` asks for.
///
/// The text is UTF-8, or UTF-16 with a byte order mark. The same text and options always give the
/// same bytes, whatever the number of threads.
///
/// # Errors
///
/// Wrong or unsupported input gives an [`Error`] with its position; of several faults, the first
/// in the text.
///
/// ```
/// let error = icefold::compile("define i32 @f() {\n  ret i32 %x\n}", &icefold::Options::new()).unwrap_err();
/// assert_eq!(error.position().map(|position| position.line), Some(2));
/// ```
///
/// # Examples
///
/// ```
/// use icefold::{OptLevel, Options};
///
/// let options = Options::new().opt_level(OptLevel::O0);
/// let object = icefold::compile("define i32 @main() { ret i32 42 }", &options)?;
/// assert!(object.starts_with(b"\x7fELF"));
/// # Ok::<(), icefold::Error>(())
/// ```
pub fn compile(text: impl AsRef<[u8]>, options: &Options) -> Result<Vec<u8>, Error> {
    compile_with_warnings(text, options, drop)
}

/// [`compile`], which also hands each [`Warning`] to `warn`, in the order of the text.
///
/// A module gives cause for one with a name that icefold does not know, or asks for one with an
/// attribute such as `"warn-stack-size"`.
///
/// # Errors
///
/// Those of [`compile`].
///
/// ```
/// let text = r#"define void @f() "frame-pionter"="all" { ret void }"#;
/// let mut warnings = Vec::new();
/// icefold::compile_with_warnings(text, &icefold::Options::new(), |warning| warnings.push(warning))?;
/// assert!(warnings[0].message().contains("frame-pionter"));
/// # Ok::<(), icefold::Error>(())
/// ```
pub fn compile_with_warnings(
    text: impl AsRef<[u8]>,
    options: &Options,
    mut warn: impl FnMut(Warning),
) -> Result<Vec<u8>, Error> {
    let (inspection, mut report) = (Inspection::default(), Report::default());
    inspect(&[text.as_ref()], options, &inspection, &mut report, &mut |warning, _| warn(warning)).map(Image::into_bytes)
}

/// Compiles several modules, of text or bitcode, as one.
///
/// Their symbols are resolved as a linker would resolve those of their objects, so the optimiser can
/// inline from one into another.
///
/// # Errors
///
/// Those of [`compile`], and two definitions of one name. [`Error::input`] says which module is to blame.
///
/// ```
/// let caller = "declare i32 @answer() define i32 @main() { %a = call i32 @answer() ret i32 %a }";
/// let callee = "define i32 @answer() { ret i32 42 }";
/// let options = icefold::Options::new().file_type(icefold::FileType::Executable);
/// assert!(icefold::compile_together(&[caller, callee], &options).is_ok());
/// assert_eq!(icefold::compile_together(&[caller, callee, callee], &options).unwrap_err().input(), 2);
/// ```
pub fn compile_together(inputs: &[impl AsRef<[u8]>], options: &Options) -> Result<Vec<u8>, Error> {
    let inputs: Vec<&[u8]> = inputs.iter().map(AsRef::as_ref).collect();
    inspect(&inputs, options, &Inspection::default(), &mut Report::default(), &mut |_, _| {}).map(Image::into_bytes)
}

/// [`compile`], for the commands, which also look inside. `warn` is also told each warning's group.
pub(crate) fn inspect(
    inputs: &[&[u8]],
    options: &Options,
    inspection: &Inspection,
    report: &mut Report,
    warn: &mut dyn FnMut(Warning, &'static str),
) -> Result<Image, Error> {
    let sources = Sources::new(inputs.iter().map(|input| driver::decode(input)));
    let outcome = driver::compile(&sources, &options.0, inspection, report);
    report.warnings.drain(..).for_each(|(fault, group)| warn(Warning(Error::among(fault.into(), &sources)), group));
    outcome.map_err(|failure| Error::among(failure, &sources))
}
