//! `--run`: compiles, links with the system's C library, and runs.

use std::io;
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus, Output};

use super::arguments::Arguments;
use super::diagnostic::{Diagnostic, cause};
use super::host;
use super::{compile, files};
use crate::api::{self, FileType, Options};
use crate::driver;
use crate::object::scratch_prefix;

const LINKERS: [&str; 3] = ["cc", "gcc", "clang"];
const INSTALL_LIBC: &str = "the module needs a 32-bit C library: install gcc-multilib (Debian, Ubuntu), \
                            glibc-devel.i686 (Fedora) or lib32-glibc (Arch)";

pub fn run(args: &mut Arguments, text: &[u8]) -> Result<ExitCode, Diagnostic> {
    (args.settings.output, args.settings.config.pic) = (driver::Output::Object, true);
    let object = compile(args, &args.input_name(), text)?.into_bytes();
    let folder = scratch_folder()?;
    let program = folder.path().join("program");
    if let Err(why_not) = link(&object, &program) {
        // A module that uses nothing from outside can do without a linker.
        let options = Options(args.settings.clone()).file_type(FileType::Executable);
        let no_linker = why_not == INSTALL_LIBC;
        let executable = no_linker.then(|| api::compile(text, &options).ok()).flatten().ok_or(why_not)?;
        files::write(&program, &executable, true)?;
    }
    let failed = |error: io::Error| format!("cannot run the program: {}", cause(&error));
    let mut child = Command::new(&program).args(&args.program_arguments).spawn().map_err(failed)?;
    // The program no longer needs its file, and an interrupt should find nothing left to clean.
    drop(folder);
    Ok(exit_code(child.wait().map_err(failed)?))
}

pub fn scratch_folder() -> Result<tempfile::TempDir, String> {
    tempfile::TempDir::with_prefix(scratch_prefix()).map_err(|error| format!("cannot make a temporary folder: {error}"))
}

/// A child's status as our own; for one that a signal ended, what a shell would report.
pub fn exit_code(status: ExitStatus) -> ExitCode {
    ExitCode::from(status.code().or(host::ending_signal(status).map(|signal| 128 + signal)).unwrap_or(1) as u8)
}

fn link(object: &[u8], program: &Path) -> Result<(), String> {
    let path = program.with_extension("o");
    files::write(&path, object, false)?;
    let call = |arguments: &dyn Fn(&mut Command) -> &mut Command| -> Option<Output> {
        LINKERS
            .iter()
            .find_map(|linker| arguments(Command::new(linker).arg("-m32").arg("-o").arg(program)).output().ok())
    };
    let with = |libraries: &[&str]| call(&|command| command.arg(&path).args(libraries));
    let plain = with(&["-lm", "-pthread"]).ok_or(INSTALL_LIBC)?;
    let works = |libraries: &[&str]| with(libraries).is_some_and(|output| output.status.success());
    if plain.status.success() || works(&["-lm", "-pthread", "-latomic", "-lstdc++"]) {
        return Ok(());
    }
    // With no object, and no complaint about `main`, only missing libraries can stop a link.
    if !call(&|command| command.args(["-lc", "-Wl,--defsym=main=0"])).is_some_and(|output| output.status.success()) {
        return Err(INSTALL_LIBC.into());
    }
    let complaint = String::from_utf8_lossy(&plain.stderr);
    let is_cxx = complaint.contains("std::") || complaint.contains("__cxa_") || complaint.contains("operator new");
    let hint = if is_cxx { "; C++ needs a 32-bit libstdc++, from g++-multilib on Debian" } else { "" };
    Err(format!("cannot link the program{hint}:\n{}", complaint.trim_end()))
}
