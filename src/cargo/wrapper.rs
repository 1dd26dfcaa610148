//! Stands in for rustc and rustdoc.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

use super::archive::{Archive, ArchiveMember};
use super::crate_job::CrateJob;
use super::launch::VERBOSE_VARIABLE;
use super::linker::MARK_VARIABLE;
use super::units::{self, Unit, UnitPlan};
use super::{RUSTDOC_VARIABLE, WRAPPER_VARIABLE, cannot_run, hand_over, variable};
use crate::cli::diagnostic::{self, Diagnostic};
use crate::cli::files;
use crate::cli::run::{exit_code, scratch_folder};

/// The first word is the real rustc.
pub fn rustc(words: &[OsString]) -> Result<ExitCode, Diagnostic> {
    // A workspace's wrapper, such as clippy's, comes with rustc after it.
    let is_rustc = |word: &OsString| Path::new(word).file_stem().is_some_and(|name| name == "rustc");
    let (program, flags) = words.split_at(if words.get(1).is_some_and(is_rustc) { 2 } else { 1.min(words.len()) });
    let job = CrateJob::parse(flags);
    if !job.makes_code() {
        let line: Vec<OsString> = variable(WRAPPER_VARIABLE).into_iter().chain(words.iter().cloned()).collect();
        return Err(hand_over(&mut command(&line)).into());
    }
    let plan = job.plan()?;
    if env::var_os(VERBOSE_VARIABLE).is_some() {
        diagnostic::note(&format!("     icefold {}: {}\n", job.name(), plan.flags.join(" ")));
    }
    let mark = job.output_folder().join(format!("{}.by-llvm", job.stem()));
    let mut rustc = command(program);
    rustc.env(MARK_VARIABLE, &mark);
    let status = rustc.args(job.redirected()?).status().map_err(|error| cannot_run(&rustc, &error))?;
    if fs::remove_file(&mark).is_ok() {
        warn_of_llvm(&job);
    }
    if !status.success() {
        check_standard_library(program, &job)?;
        return Ok(exit_code(status));
    }
    let library = job.archive(&["lib", "rlib"], "rlib").map(|path| (path, job.keeps_bitcode()));
    for (path, keeps_bitcode) in library.into_iter().chain(job.archive(&["staticlib"], "a").map(|path| (path, false))) {
        // Cargo must not find a library that is half done.
        finish(&path, keeps_bitcode, program, &job, &plan).inspect_err(|_| drop(fs::remove_file(&path)))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Rustdoc calls rustc itself, with no wrapper, and hands on the codegen options that it is given.
pub fn rustdoc(words: &[OsString]) -> Result<ExitCode, Diagnostic> {
    let job = CrateJob::parse(words);
    let words = if job.has("--test") && job.target().is_some() { job.redirected()? } else { words.to_vec() };
    Err(hand_over(Command::new(variable(RUSTDOC_VARIABLE).unwrap_or("rustdoc".into())).args(words)).into())
}

fn command(line: &[OsString]) -> Command {
    let mut command = Command::new(line.first().map_or(OsStr::new("rustc"), |program| program));
    command.args(line.iter().skip(1));
    command
}

/// Replaces the bitcode in a library with objects.
fn finish(
    path: &Path,
    keeps_bitcode: bool,
    rustc: &[OsString],
    job: &CrateJob,
    plan: &UnitPlan,
) -> Result<(), Diagnostic> {
    let bytes = files::read(path)?;
    let mut library = Archive::parse(&bytes, path)?;
    let remade;
    // For a crate that is `#![no_builtins]`, rustc has let LLVM make the objects after all.
    let is_rlib = path.extension().is_some_and(|extension| extension == "rlib");
    let by_llvm = |member: &ArchiveMember| units::is_llvms_object(&member.name, &member.data);
    if is_rlib && library.members.iter().any(by_llvm) {
        library.members.retain(|member| !by_llvm(member));
        remade = bitcode_alone(rustc, job)?;
        library.members.push(ArchiveMember::new(format!("{}.rcgu.o", job.name()), &remade[..]));
    } else if keeps_bitcode {
        return Ok(());
    }
    // A static library also holds the objects of `std`, which are not this job's.
    let own = format!("{}.", job.stem());
    if !is_rlib && library.members.iter().any(|member| member.name.starts_with(&own) && by_llvm(member)) {
        warn_of_llvm(job);
    }
    let inputs: Vec<Unit> = library.take_bitcode();
    let objects = units::compile(&inputs, plan)?;
    library
        .members
        .extend(inputs.iter().zip(objects).map(|(unit, object)| ArchiveMember::new(unit.name.clone(), object)));
    Ok(library.write(path)?)
}

fn warn_of_llvm(job: &CrateJob) {
    diagnostic::note(&format!(
        "cargo icefold: warning: LLVM has compiled '{}', as it is #![no_builtins]\n",
        job.name()
    ));
}

fn bitcode_alone(rustc: &[OsString], job: &CrateJob) -> Result<files::InputBytes, String> {
    let folder = scratch_folder()?;
    let (file, mut rustc) = (folder.path().join("crate.bc"), command(rustc));
    let outcome = rustc.args(job.for_bitcode_alone(&file)?).output().map_err(|error| cannot_run(&rustc, &error))?;
    if !outcome.status.success() {
        return Err(format!(
            "rustc gives no bitcode for '{}':\n{}",
            job.name(),
            String::from_utf8_lossy(&outcome.stderr)
        ));
    }
    files::read(&file)
}

/// After a failure, looks whether the cause is a target that was never installed.
fn check_standard_library(rustc: &[OsString], job: &CrateJob) -> Result<(), String> {
    let target = job.target().unwrap_or_default();
    let Ok(answer) = command(rustc).args(["--print=target-libdir", "--target", target]).output() else { return Ok(()) };
    let has_its_own =
        job.values("--sysroot").chain(job.values("--extern").filter(|name| name.contains("core="))).count() > 0;
    if has_its_own || !answer.status.success() || Path::new(String::from_utf8_lossy(&answer.stdout).trim()).exists() {
        return Ok(());
    }
    Err(format!("the standard library for {target} is missing; install it with: rustup target add {target}"))
}
