//! `cargo icefold`: rustc's front end, and icefold's back end, on stable Rust.
//!
//! The one command has four parts to play. It starts cargo (`launch`), which calls it back in place of
//! rustc and rustdoc (`wrapper`). Those are told to write bitcode where they would write objects, and to
//! call it once more in place of the linker (`linker`). Bitcode becomes objects in `units`: inside a
//! library as soon as rustc has written it, and otherwise just before the link.

mod archive;
mod configured_targets;
mod crate_job;
mod launch;
mod linker;
mod units;
mod wrapper;

use std::env;
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use crate::cc::response_files;
use crate::cli::diagnostic::{self, cause};
use crate::cli::host;

/// Set for cargo, and so for all that it starts. They hold the user's own wrapper and rustdoc.
const WRAPPER_VARIABLE: &str = "ICEFOLD_RUSTC_WRAPPER";
const RUSTDOC_VARIABLE: &str = "ICEFOLD_RUSTDOC";

/// The body of the `cargo-icefold` command.
pub fn main() -> ExitCode {
    diagnostic::conclude("cargo icefold", || {
        let words: Vec<OsString> = env::args_os().skip(1).collect();
        let first = words.first().map(|word| word.to_string_lossy()).unwrap_or_default();
        if first == "icefold" {
            return launch::run(&words[1..]);
        } else if env::var_os(RUSTDOC_VARIABLE).is_none() || launch::is_subcommand(&first) {
            return launch::run(&words);
        }
        // Rustdoc is given our words for the linker too, but never as whole arguments.
        let expanded = response_files::expand(&words)?;
        if expanded.iter().any(|word| linker::is_instruction(word)) {
            linker::run(expanded)
        } else if first.starts_with(['-', '@']) {
            wrapper::rustdoc(&words)
        } else {
            wrapper::rustc(&words)
        }
    })
}

/// The path by which other programs call this command back.
fn own_path() -> Result<PathBuf, String> {
    let program = env::current_exe().map_err(|error| format!("cannot find this command: {}", cause(&error)))?;
    Ok(Some(program.with_file_name("cargo-icefold")).filter(|path| path.exists()).unwrap_or("cargo-icefold".into()))
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn cannot_run(command: &Command, error: &io::Error) -> String {
    format!("cannot run '{}': {}", command.get_program().display(), cause(error))
}

/// Replaces this process, and returns only with the reason that it could not.
fn hand_over(command: &mut Command) -> String {
    let error = host::hand_over(command);
    cannot_run(command, &error)
}

/// Whether rustc's name for a target is one that icefold makes code for.
fn is_supported(target: &str) -> bool {
    let is_x86 = ["i386-", "i586-", "i686-"].iter().any(|start| target.starts_with(start));
    is_x86 && (target.contains("-linux-") || target.ends_with("-windows-gnu"))
}
