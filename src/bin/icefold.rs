//! Compiles LLVM IR text to x86-32 code, with llc's command line.

fn main() -> std::process::ExitCode {
    icefold::cli::main()
}
