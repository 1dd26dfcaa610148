//! A C compiler for x86-32: clang's front end with icefold's back end.

mod launcher;

fn main() -> std::process::ExitCode {
    launcher::start()
}
