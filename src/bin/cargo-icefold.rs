//! Builds Rust for x86-32: rustc's front end with icefold's back end.

mod launcher;

fn main() -> std::process::ExitCode {
    launcher::start()
}
