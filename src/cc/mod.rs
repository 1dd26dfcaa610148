//! `icefold-cc` and `icefold-cxx`: clang's front end, icefold's back end, and clang again to link.
//!
//! A source that would reach LLVM's code generator is always taken out of clang's command line.
//! What is left (assembly, headers, objects, questions about the compiler) is clang's as it stands.

mod clang;
mod invocation;
mod response_files;
mod unsupported;

use std::ffi::OsString;
use std::path::Path;
use std::process::{ExitCode, ExitStatus, Stdio};

use tempfile::TempPath;

use crate::cli::arguments::Arguments;
use crate::cli::diagnostic::{self, Diagnostic};
use crate::cli::run::{exit_code, scratch_folder};
use crate::cli::{self, files};
use clang::Clang;
pub use clang::Language;
use invocation::{Goal, Input, Invocation, Word};

/// Extra flags for the back end, as the `icefold` command takes them.
const FLAGS_VARIABLE: &str = "ICEFOLD_FLAGS";

const NAMED_AFTER_OUTPUT: &[&str] =
    &["--coverage", "-coverage", "-fprofile-arcs", "-ftest-coverage", "-ftime-trace", "-fsave-optimization-record"];

/// The body of both binaries.
pub fn main(language: Language) -> ExitCode {
    let command = if language == Language::C { "icefold-cc" } else { "icefold-cxx" };
    diagnostic::conclude(command, || {
        let words: Vec<OsString> = std::env::args_os().skip(1).collect();
        let invocation = Invocation::parse(response_files::expand(&words)?)?;
        let clang = Clang::find(language)?;
        if invocation.goal != Goal::NoCode {
            unsupported::check(&invocation)?;
        }
        let status = match invocation.goal {
            _ if !invocation.inputs().any(Input::is_source) => return Err(clang.take_over(&words).into()),
            Goal::NoCode => return Err(clang.take_over(&words).into()),
            Goal::Assembly | Goal::Object => compile_each(&clang, &invocation)?,
            Goal::Link => compile_and_link(&clang, &invocation)?,
        };
        Ok(exit_code(status))
    })
}

fn compile_each(clang: &Clang, invocation: &Invocation) -> Result<ExitStatus, Diagnostic> {
    if invocation.output.is_some() && invocation.inputs().filter(|input| !input.is_for_linker()).count() > 1 {
        return Err("cannot use -o when each of several inputs has an output of its own".to_owned().into());
    }
    let (mode, extension) = if invocation.goal == Goal::Assembly { ("-S", "s") } else { ("-c", "o") };
    let mut worst = ExitStatus::default();
    for input in invocation.inputs().filter(|input| !input.is_for_linker()) {
        let status = if input.is_source() {
            let output = invocation.output.clone().unwrap_or_else(|| input.local_name(extension));
            compile(clang, invocation, input, &output)?
        } else {
            let mut command = clang.part_of_job();
            command.args(invocation.flags()).arg(mode).args(input.words()).args(invocation.output_words());
            clang.run(&mut command)?.status
        };
        worst = if status.success() { worst } else { status };
    }
    Ok(worst)
}

fn compile_and_link(clang: &Clang, invocation: &Invocation) -> Result<ExitStatus, Diagnostic> {
    let folder = scratch_folder()?;
    let mut link = clang.part_of_job();
    for (index, word) in invocation.words.iter().enumerate() {
        match word {
            Word::Flag(words) => link.args(words),
            Word::Input(input) if !input.is_source() => link.args(input.words()),
            Word::Input(source) => {
                // The linker's complaints name the object, so it is named after its source.
                let object = folder.path().join(format!("{index}-{}", source.local_name("o").display()));
                let status = compile(clang, invocation, source, &object)?;
                if !status.success() {
                    return Ok(status);
                }
                link.arg(object)
            }
        };
    }
    Ok(clang.run(link.args(invocation.output_words()))?.status)
}

/// Gives clang's status; the output is written only if that is a success.
fn compile(clang: &Clang, invocation: &Invocation, source: &Input, output: &Path) -> Result<ExitStatus, Diagnostic> {
    let mut command = clang.part_of_job();
    command.args(invocation.flags()).args(dependency_flags(invocation, source));
    let namesake = namesake(invocation, source, output)?;
    command.args(["-S", "-emit-llvm", "-o"]).arg(namesake.as_deref().unwrap_or(Path::new("-")));
    let front_end = clang.run(command.args(source.words()).stdout(Stdio::piped()))?;
    if front_end.status.success() {
        let ir = namesake.as_deref().map_or(Ok(files::Input::Copied(front_end.stdout)), files::read)?;
        let name = format!("{} (as LLVM IR)", files::input_name(&source.path));
        let image = cli::compile(&back_end_arguments(invocation, &ir)?, &name, &ir)?;
        files::write_with(output, &|file| image.write_to(file), false)?;
    }
    Ok(front_end.status)
}

/// Clang would name the dependency file and its target after its own output, which is now the IR.
fn dependency_flags(invocation: &Invocation, source: &Input) -> Vec<OsString> {
    let target = invocation.output.clone().unwrap_or_else(|| source.local_name("o"));
    let mut words: Vec<OsString> = Vec::new();
    if invocation.has(&["-MD", "-MMD", "-Wp,-MD", "-Wp,-MMD", "--write-dependencies", "--write-user-dependencies"]) {
        if !invocation.has(&["-MF", "-Wp,-MD,", "-Wp,-MMD,"]) {
            words.extend(["-MF".into(), target.with_extension("d").into()]);
        }
        if !invocation.has(&["-MT", "-MQ"]) {
            words.extend(["-MQ".into(), target.into()]);
        }
    }
    words
}

/// The IR usually comes through a pipe. If clang names other files after its output, the IR goes
/// through a file that differs from the real output only in its extension.
fn namesake(invocation: &Invocation, source: &Input, output: &Path) -> Result<Option<TempPath>, String> {
    if !invocation.has(NAMED_AFTER_OUTPUT) {
        return Ok(None);
    }
    let is_lasting = invocation.goal != Goal::Link && (output.is_file() || !output.exists());
    let model = if is_lasting { output.to_owned() } else { source.local_name("o") };
    let prefix = Path::new(model.file_stem().unwrap_or_default()).with_added_extension("ll");
    let file = tempfile::Builder::new().prefix(&prefix).tempfile_in(model.with_file_name("."));
    Ok(Some(file.map_err(|error| format!("cannot write beside '{}': {error}", model.display()))?.into_temp_path()))
}

/// Passes on what leaves no trace in the IR.
fn back_end_arguments(invocation: &Invocation, ir: &[u8]) -> Result<Arguments, String> {
    let level = invocation.last(|name| name.starts_with("-O") || name.starts_with("--optimize"));
    // Whether code is position-independent by default depends on how clang was built, so ask the IR.
    let pic = memchr::memmem::rfind(ir, b", !\"PIC Level\", ").is_some();
    let implied = [
        ("-O0", matches!(level.as_deref(), None | Some("-O0"))),
        ("-filetype=obj", invocation.goal != Goal::Assembly),
        ("-relocation-model=pic", pic),
        ("-function-sections", invocation.is_on("-ffunction-sections")),
        ("-data-sections", invocation.is_on("-fdata-sections")),
        ("-x86-asm-syntax=intel", invocation.last(|name| name.starts_with("-masm=")).as_deref() == Some("-masm=intel")),
    ];
    let extra = std::env::var(FLAGS_VARIABLE).unwrap_or_default();
    let flags = implied.into_iter().filter(|&(_, applies)| applies).map(|(flag, _)| flag);
    Arguments::parse(flags.chain(extra.split_whitespace()).map(OsString::from))
        .map_err(|cause| format!("in {FLAGS_VARIABLE}: {cause}"))
}
