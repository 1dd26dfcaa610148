//! Inline and module assembly in an object file.
//!
//! The system's assembler runs once, on those texts alone, with each inline statement in a section of
//! its own. Those sections are spliced into their functions; all others, and all symbols, are imported.

mod import;
mod request;

use std::fs::File;
use std::process::Command;

pub use import::Imports;
pub use request::Request;

use crate::assemble::Job;
use crate::ir::{Fault, Result};

/// The environment variable that names another assembler than the usual one.
const ASSEMBLER_VARIABLE: &str = "ICEFOLD_AS";

/// How the name of each temporary folder of this process begins, so that an interrupted command finds them all.
pub fn scratch_prefix() -> String {
    format!("icefold-{}-", std::process::id())
}

/// Runs the assembler, and gives its object file.
pub fn assemble(request: &Request, job: Job) -> Result<Vec<u8>> {
    let usual = if job.module.system.is_coff() && !cfg!(windows) { "i686-w64-mingw32-as" } else { "as" };
    let program = std::env::var_os(ASSEMBLER_VARIABLE).unwrap_or_else(|| usual.into());
    let failure = |error| {
        let program = program.display();
        let advice = format!("install binutils, or name a GNU assembler for x86 in {ASSEMBLER_VARIABLE}");
        Fault::at(request.pos_of_line(0), format!("cannot run '{program}' for this assembly text: {error}; {advice}"))
    };
    let folder = tempfile::TempDir::with_prefix(scratch_prefix()).map_err(failure)?;
    let (source, object) = (folder.path().join("inline.s"), folder.path().join("inline.o"));
    std::fs::write(&source, &request.text).map_err(failure)?;
    let mut command = Command::new(&program);
    command.args(job.assembler_flags).args(["--32", "--no-warn", "-o"]).arg(&object).env("LC_ALL", "C");
    let outcome = command.stdin(File::open(source).map_err(failure)?).output().map_err(failure)?;
    if !outcome.status.success() {
        return Err(first_error(&String::from_utf8_lossy(&outcome.stderr), request));
    }
    std::fs::read(object).map_err(failure)
}

/// Reads `{standard input}:LINE: Error: cause`.
fn first_error(messages: &str, request: &Request) -> Fault {
    let error = messages.lines().find_map(|line| line.split_once(" Error: ").or(line.split_once(" Fatal error: ")));
    let (place, cause) = error.unwrap_or(("", messages.lines().next_back().unwrap_or("it failed with no message")));
    let line = place.split(':').nth(1).and_then(|line| line.parse().ok()).unwrap_or(0);
    Fault::at(request.pos_of_line(line), format!("the assembler refuses this text: {cause}"))
}
