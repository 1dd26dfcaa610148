//! The `icefold` command.

pub(crate) mod arguments;
pub(crate) mod diagnostic;
pub(crate) mod files;
mod flags;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap;
pub(crate) mod host;
mod html;
mod inert;
pub(crate) mod interrupt;
pub(crate) mod run;
mod small_blocks;
mod summary;
pub(crate) mod target;

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use arguments::{Action, Arguments};
use diagnostic::{Diagnostic, Severity};
pub use small_blocks::SmallBlocks;

use crate::api::{self, Options, Warning};
use crate::driver::{self, Output, Report};
use crate::object::Image;

/// The body of the `icefold` binary.
pub fn main() -> ExitCode {
    diagnostic::conclude("icefold", || {
        let mut args = Arguments::parse(std::env::args_os().skip(1))?;
        match args.action {
            Action::Help => files::print(&flags::help())?,
            Action::Version => files::print(concat!("icefold ", env!("CARGO_PKG_VERSION"), "\n"))?,
            Action::Interpret => return interpret(&args, &files::read(args.input())?),
            Action::Run => {
                let text = files::read(args.input())?;
                return run::run(&mut args, &text);
            }
            Action::Compile => {
                // The process is about to end, which frees everything at once.
                args.settings.skip_freeing = true;
                let paths = || [args.input()].into_iter().chain(args.more_inputs.iter().map(PathBuf::as_path));
                let contents = ManuallyDrop::new(paths().map(files::read).collect::<Result<Vec<_>, _>>()?);
                let names: Vec<String> = paths().map(files::input_name).collect();
                args.settings.mapped_inputs.0 = contents.iter().filter_map(files::InputBytes::mapping).collect();
                let inputs: Vec<(&str, &[u8])> =
                    names.iter().zip(&*contents).map(|(name, it)| (&**name, &**it)).collect();
                let image = ManuallyDrop::new(compile_together(&args, &inputs)?);
                if !args.discard_output {
                    files::write_with(
                        &args.output(),
                        &|file| image.write_to(file),
                        args.settings.output == Output::Executable,
                    )?;
                }
            }
        }
        Ok(ExitCode::SUCCESS)
    })
}

pub(crate) fn compile(args: &Arguments, name: &str, text: &[u8]) -> Result<Image, Diagnostic> {
    compile_together(args, &[(name, text)])
}

/// Compiles one named input or more as one module, and shows what the flags ask to see, also of a compilation that fails.
pub(crate) fn compile_together(args: &Arguments, inputs: &[(&str, &[u8])]) -> Result<Image, Diagnostic> {
    let (name, contents): (_, Vec<&[u8]>) = (inputs[0].0, inputs.iter().map(|input| input.1).collect());
    let name_of = |error: &api::Error| inputs[error.input()].0.to_owned();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    heap::prepare(contents.iter().map(|input| input.len()).sum(), &args.settings.config);
    let mut inspection = args.inspection.clone();
    inspection.stack_usage = args.stack_usage.is_some();
    inspection.passes = if args.html.is_some() {
        driver::pass_names().collect()
    } else {
        args.print_after.iter().map(|pass| pass.0).collect()
    };
    let mut report = Report::default();
    let mut fatal = None;
    let mut warn = |warning: Warning, group| match args.warnings.severity(group) {
        Severity::Ignored => {}
        Severity::Warning => Diagnostic::Warning(name_of(&warning.0), warning).show(name),
        Severity::Error => {
            // The last one is left for the caller to show.
            if let Some(earlier) = fatal.replace(Diagnostic::Input(name_of(&warning.0), warning.0)) {
                earlier.show(name);
            }
        }
    };
    let outcome = api::inspect(&contents, &Options(args.settings.clone()), &inspection, &mut report, &mut warn);
    diagnostic::note(&summary::render(&report, &args.print_after));
    for wanted in inspection.functions.iter().filter(|_| outcome.is_ok() && !inspection.passes.is_empty()) {
        if !report.snapshots.iter().any(|snapshot| snapshot.function == *wanted) {
            diagnostic::note(&format!("{name}: warning: there is no function @{wanted} to show\n"));
        }
    }
    if let Some(path) = &args.html {
        files::write(path, html::page(name, &report.snapshots).as_bytes(), false)?;
    }
    let image = outcome.map_err(|error| Diagnostic::Input(name_of(&error), error))?;
    if let Some(path) = &args.stack_usage {
        files::write(path, &report.stack_usage, false)?;
    }
    // An older object stays after an error, and needs the `.dwo` file that was made with it.
    if let Some(error) = fatal {
        return Err(error);
    }
    if let (Some(path), Some(dwo)) = (&args.settings.split_dwarf.output, &image.dwo) {
        files::write_with(path, &|file| dwo.write_to(file), false)?;
    }
    Ok(image)
}

fn interpret(args: &Arguments, text: &[u8]) -> Result<ExitCode, Diagnostic> {
    let (name, source) = (args.input_name(), driver::decode(text));
    let arguments = args.program_arguments.iter().map(|argument| argument.as_encoded_bytes());
    let arguments: Vec<&[u8]> = [name.as_bytes()].into_iter().chain(arguments).collect();
    match driver::interpret(&source, &arguments, &mut std::io::stdout().lock()) {
        Ok(status) => Ok(ExitCode::from(status as u8)),
        Err(failure) => Err(Diagnostic::Input(name, api::Error::new(failure, &source))),
    }
}
