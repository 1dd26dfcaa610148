//! Runs clang on one source, as far as the IR.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Output, Stdio};

use memchr::memmem;
use tempfile::TempPath;

use super::clang::Clang;
use super::invocation::{Goal, InputFile, Invocation};
use super::optimizer::Optimizer;
use crate::cli::run::scratch_folder;
use crate::cli::{diagnostic, files, interrupt};

const NAMED_AFTER_OUTPUT: &[&str] = &[
    "--coverage",
    "-coverage",
    "-fprofile-arcs",
    "-ftest-coverage",
    "-ftime-trace",
    "-fsave-optimization-record",
    "-fmodule-output",
];

/// Bitcode, without the order of each value's uses, which is slow to work out.
const AS_BITCODE: &[&str] = &["-c", "-emit-llvm", "-Xclang", "-no-emit-llvm-uselists"];
const AS_TEXT: &[&str] = &["-S", "-emit-llvm"];

/// Page faults are a tenth of a front end's time, so glibc is asked for huge pages.
const HEAP_TUNING: (&str, &str) =
    ("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=8388608:glibc.malloc.mmap_threshold=33554432");

pub struct Translation {
    pub ir: files::InputBytes,
    pub optimizer: Optimizer,
}

/// The inner error is clang's own, which it has explained.
pub fn translate(
    clang: &Clang,
    invocation: &Invocation,
    source: &InputFile,
    output: &Path,
) -> Result<Result<Translation, ExitStatus>, String> {
    let mut optimizer = Optimizer::choose(invocation)?;
    let namesake = namesake(invocation, source, output)?;
    let command = |form| {
        let mut command = emitting_ir(clang, invocation, form);
        command.args(dependency_flags(invocation, source));
        if optimizer == Optimizer::Icefold {
            command.args(["-Xclang", "-disable-llvm-passes"]);
        }
        command.arg("-o").arg(namesake.as_deref().unwrap_or(Path::new("-"))).args(source.words());
        command
    };
    // To write bitcode, LLVM parses the file's own assembly, and may refuse what the assembler will take.
    // Text is slower, and serves then, and for a source that cannot be read twice.
    let serves = |outcome: &Output| memmem::find(&outcome.stderr, b"<inline asm>").is_none();
    let mut outcome =
        match source.path.is_file().then(|| clang.run(command(AS_BITCODE).stderr(Stdio::piped()))).transpose()? {
            Some(outcome) if serves(&outcome) => outcome,
            _ => clang.run(&mut command(AS_TEXT))?,
        };
    drop(io::stderr().write_all(&outcome.stderr));
    let mut ir = match &namesake {
        Some(file) if outcome.status.success() => files::read(file)?,
        _ => files::InputBytes::Copied(outcome.stdout),
    };
    if let Some(second_choice) = optimizer.on_seeing(&ir).filter(|_| outcome.status.success()) {
        let folder = scratch_folder()?;
        let file = folder.path().join("unoptimised");
        files::write(&file, &ir, false)?;
        outcome = clang.run(emitting_ir(clang, invocation, AS_TEXT).args(["-o", "-", "-x", "ir"]).arg(file))?;
        (ir, optimizer) = (files::InputBytes::Copied(outcome.stdout), second_choice);
    }
    Ok(if outcome.status.success() { Ok(Translation { ir, optimizer }) } else { Err(outcome.status) })
}

fn emitting_ir(clang: &Clang, invocation: &Invocation, form: &[&str]) -> Command {
    let mut command = clang.part_of_job();
    command.args(diagnostic::is_coloured().then_some("-fcolor-diagnostics"));
    command.args(invocation.flags()).args(form).stdout(Stdio::piped());
    command.envs(std::env::var_os(HEAP_TUNING.0).is_none().then_some(HEAP_TUNING));
    command
}

/// Clang would name the dependency file and its target after its own output, which is now the IR.
fn dependency_flags(invocation: &Invocation, source: &InputFile) -> Vec<OsString> {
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
fn namesake(invocation: &Invocation, source: &InputFile, output: &Path) -> Result<Option<TempPath>, String> {
    if !invocation.has(NAMED_AFTER_OUTPUT) {
        return Ok(None);
    }
    let is_lasting = invocation.goal != Goal::Link && (output.is_file() || !output.exists());
    let model = if is_lasting { output.to_owned() } else { source.local_name("o") };
    let prefix = Path::new(model.file_stem().unwrap_or_default()).with_added_extension("ll");
    let file = tempfile::Builder::new().prefix(&prefix).tempfile_in(model.with_file_name("."));
    let file = file.map_err(|error| format!("cannot write beside '{}': {error}", model.display()))?.into_temp_path();
    interrupt::remove_if_interrupted(&file);
    Ok(Some(file))
}
