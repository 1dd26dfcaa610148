//! Compiles LLVM IR text to x86-32 code, with llc's command line. Under other names it is the other commands.

use std::path::PathBuf;

use icefold::cc::{self, Language};

#[global_allocator]
static ALLOCATOR: icefold::cli::SmallBlocks = icefold::cli::SmallBlocks;

fn main() -> std::process::ExitCode {
    let name = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    match name.file_name().and_then(|name| name.to_str()) {
        Some("icefold-cc") => cc::main(Language::C),
        Some("icefold-cxx") => cc::main(Language::Cxx),
        Some("cargo-icefold") => icefold::cargo::main(),
        _ => icefold::cli::main(),
    }
}
