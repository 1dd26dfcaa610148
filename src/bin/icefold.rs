//! Compiles LLVM IR text to x86-32 code, with llc's command line.

#[global_allocator]
static ALLOCATOR: icefold::cli::SmallBlocks = icefold::cli::SmallBlocks;

fn main() -> std::process::ExitCode {
    icefold::cli::main()
}
