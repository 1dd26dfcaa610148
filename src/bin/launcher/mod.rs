//! Every command is the one program, `icefold`, under another name. So an installation optimises and links
//! the compiler once.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

pub fn main() -> ExitCode {
    let name = env!("CARGO_BIN_NAME");
    let beside = env::current_exe().map(|own| own.with_file_name("icefold")).ok().filter(|path| path.exists());
    let error = Command::new(beside.unwrap_or("icefold".into())).arg0(name).args(env::args_os().skip(1)).exec();
    eprintln!("{name}: error: cannot run the icefold command, which must lie beside it or on PATH: {error}");
    ExitCode::FAILURE
}
