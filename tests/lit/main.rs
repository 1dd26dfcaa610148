//! Runs each file under `lit-tests/` as one test. `docs/testing.md` describes the files.
//!
//! Called by another name, this program is one of the tools that `RUN:` lines use.

mod features;
mod filecheck;
mod pattern;
mod script;
mod tools;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};

use script::Script;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const EXTENSIONS: [&str; 4] = ["ll", "c", "cpp", "test"];
const SECONDS_PER_COMMAND: &str = "300";

fn main() -> ExitCode {
    if let Some(status) = tools::run_as_tool() {
        return status;
    }
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("lit");
    tools::install(&scratch.join("bin"));
    let suite = Path::new(ROOT).join("lit-tests");

    let trials = test_files(&suite).into_iter().map(|path| {
        let name = path.strip_prefix(&suite).expect("it was found there").display().to_string();
        let script = Script::read(&path);
        let ignored = script.as_ref().is_ok_and(|script| features::is_ignored(&script.requires));
        let (tools, folder) = (scratch.join("bin"), scratch.join(&name));
        Trial::test(name, move || run(&script?, &path, &tools, &folder)).with_ignored_flag(ignored)
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

/// Folders named `Inputs` hold files that tests read.
fn test_files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).expect("the suite is readable").flatten().map(|it| it.path()).collect();
    paths.sort();
    let expand = |path: PathBuf| match path.extension() {
        _ if path.is_dir() && !path.ends_with("Inputs") => test_files(&path),
        Some(extension) if EXTENSIONS.iter().any(|known| extension == *known) => vec![path],
        _ => Vec::new(),
    };
    paths.into_iter().flat_map(expand).collect()
}

/// Runs each command in a shell of its own, in a fresh `folder` that stays for a look afterwards.
fn run(script: &Script, path: &Path, tools: &Path, folder: &Path) -> Result<(), Failed> {
    drop(fs::remove_dir_all(folder));
    fs::create_dir_all(folder)?;
    let binaries = Path::new(env!("CARGO_BIN_EXE_icefold")).parent().expect("a file is in a folder");
    let inherited = env::var_os("PATH").unwrap_or_default();
    let search_path = env::join_paths([tools.into(), binaries.into()].into_iter().chain(env::split_paths(&inherited)))?;
    for (line, command) in script.commands(path, folder) {
        let output = Command::new("timeout")
            .args([SECONDS_PER_COMMAND, "bash", "-e", "-o", "pipefail", "-c", &command])
            .current_dir(folder)
            .env("PATH", &search_path)
            .env("LC_ALL", "C")
            .envs(rust_for_i686())
            .env_remove("CARGO_TARGET_DIR")
            .env_remove("RUST_BACKTRACE")
            .stdin(Stdio::null())
            .output()?;
        if !output.status.success() {
            let [stdout, stderr] = [&output.stdout, &output.stderr]
                .map(|bytes| String::from_utf8_lossy(&bytes[..bytes.len().min(8000)]).into_owned());
            return Err(format!("{}:{line}: {}\n$ {command}\n{stdout}{stderr}", path.display(), output.status).into());
        }
    }
    Ok(())
}

/// The settings that choose a Rust with a 32-bit standard library, if the usual one is not it.
fn rust_for_i686() -> impl Iterator<Item = (&'static str, &'static str)> {
    [("RUSTC", "rustc-i686"), ("RUSTDOC", "rustdoc-i686")].into_iter().filter(|(_, program)| features::present(program))
}
