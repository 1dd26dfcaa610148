//! A C++ compiler for x86-32: clang's front end with icefold's back end.

#[global_allocator]
static ALLOCATOR: icefold::cli::SmallBlocks = icefold::cli::SmallBlocks;

fn main() -> std::process::ExitCode {
    icefold::cc::main(icefold::cc::Language::Cxx)
}
