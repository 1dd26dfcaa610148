//! Every command is the one program, `icefold`, under another name. So an installation optimises and links
//! the compiler once.

use std::process::ExitCode;

#[cfg(unix)]
pub fn start() -> ExitCode {
    use std::env;
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    let name = env!("CARGO_BIN_NAME");
    let beside = env::current_exe().map(|own| own.with_file_name("icefold")).ok().filter(|path| path.exists());
    let error = Command::new(beside.unwrap_or("icefold".into())).arg0(name).args(env::args_os().skip(1)).exec();
    eprintln!("{name}: error: cannot run the icefold command, which must lie beside it or on PATH: {error}");
    ExitCode::FAILURE
}

/// Windows cannot start a program under another name, so there each command holds the compiler.
#[cfg(windows)]
pub fn start() -> ExitCode {
    use icefold::cc::{self, Language};

    match env!("CARGO_BIN_NAME") {
        "icefold-cc" => cc::main(Language::C),
        "icefold-cxx" => cc::main(Language::Cxx),
        _ => icefold::cargo::main(),
    }
}
