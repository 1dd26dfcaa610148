//! The command as a user calls it: sets the scene, and becomes cargo.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs, io};

use super::configured_targets::configured_targets;
use super::{RUSTDOC_VARIABLE, WRAPPER_VARIABLE, cannot_run, hand_over, is_supported, own_path, variable};
use crate::cc::optimizer::{self, CHOICE_VARIABLE};
use crate::cli::arguments::{Arguments, FLAGS_VARIABLE, suggestion};
use crate::cli::diagnostic::{Diagnostic, cause};
use crate::cli::files;
use crate::cli::run::exit_code;

const DEFAULT_TARGET: &str = "i686-unknown-linux-gnu";
const SUBCOMMANDS: [&str; 8] = ["build", "run", "test", "bench", "clean", "b", "r", "t"];

/// The flags of `cargo run` whose value may be the next word.
const RUN_FLAGS_WITH_VALUE: &str = "--bin --color --config --example --features --jobs --manifest-path \
                                    --message-format --package --profile --target --target-dir -F -Z -j -p";

const HELP: &str = "\
Builds Rust for 32-bit x86 with icefold in place of LLVM's optimiser and code generator.

Usage: cargo icefold build|run|test|bench|clean [CARGO'S FLAGS]

The default --target is i686-unknown-linux-gnu. Output goes to target/icefold.
Build scripts, procedural macros and the prebuilt standard library stay as they are.
With -v, the flags that icefold gets for each crate are shown.

Environment:
  ICEFOLD_FLAGS       more flags for the back end, such as --verify-each
  ICEFOLD_OPTIMIZER   icefold (default) or llvm
";

/// Set if the user gave `-v`.
pub const VERBOSE_VARIABLE: &str = "ICEFOLD_CARGO_VERBOSE";

pub fn is_subcommand(word: &str) -> bool {
    SUBCOMMANDS.contains(&word)
}

pub fn run(words: &[OsString]) -> Result<ExitCode, Diagnostic> {
    let subcommand = words.first().map_or("--help".into(), |word| word.to_string_lossy());
    match &*subcommand {
        "-h" | "--help" | "help" => return Ok(files::print(HELP).map(|()| ExitCode::SUCCESS)?),
        "-V" | "--version" => {
            return Ok(
                files::print(concat!("cargo-icefold ", env!("CARGO_PKG_VERSION"), "\n")).map(|()| ExitCode::SUCCESS)?
            );
        }
        other if !is_subcommand(other) => {
            let hint = suggestion(other, &SUBCOMMANDS[..5]);
            return Err(format!("'{other}' is not one of {}{hint}", SUBCOMMANDS[..5].join(", ")).into());
        }
        _ => {}
    }
    let (flags, for_program) = words[1..].split_at(count_cargos_words(&subcommand, &words[1..]));
    let mut flags = flags.to_vec();
    let mut cargo = Command::new(cargo_program());
    cargo.arg(&*subcommand);
    if flags.iter().any(|flag| flag == "-h" || flag == "--help") {
        return Err(hand_over(cargo.args(flags)).into());
    }
    // Mistakes in these are told once, and not for each crate.
    Arguments::with_environment(std::iter::empty())?;
    optimizer::llvm_is_chosen()?;

    let targets = targets(&mut flags)?;
    let folder = match take(&mut flags, "--target-dir").pop() {
        Some(folder) => PathBuf::from(folder),
        None => match usual_folder(&flags)? {
            Ok(folder) => folder,
            Err(code) => return Ok(code),
        },
    };
    let folder = folder.join("icefold");
    cargo.arg("--target-dir").arg(&folder).arg("--config").arg(build_folder_setting(&folder));
    for target in targets.iter().filter(|_| subcommand != "clean") {
        forget_if_stale(&folder.join(target))
            .map_err(|error| format!("cannot use '{}': {}", folder.display(), cause(&error)))?;
    }
    if subcommand != "clean" || !flags.is_empty() {
        cargo.args(targets.iter().flat_map(|target| ["--target", target]));
    }
    if flags.iter().any(|flag| flag == "-v" || flag == "-vv" || flag == "--verbose") {
        cargo.env(VERBOSE_VARIABLE, "1");
    }
    // If a program that we run calls us in turn, these are set already.
    if env::var_os(RUSTDOC_VARIABLE).is_none() {
        cargo.env(WRAPPER_VARIABLE, variable("RUSTC_WRAPPER").unwrap_or_default());
        cargo.env(RUSTDOC_VARIABLE, variable("RUSTDOC").unwrap_or("rustdoc".into()));
    }
    cargo.env("RUSTC_WRAPPER", own_path()?).env("RUSTDOC", own_path()?);
    Err(hand_over(cargo.args(flags).args(for_program)).into())
}

/// The words after these are a program's. For `run`, they begin at the first that is no flag, even without `--`.
fn count_cargos_words(subcommand: &str, words: &[OsString]) -> usize {
    let takes_value = |word: &OsString| RUN_FLAGS_WITH_VALUE.split(' ').any(|flag| word == flag);
    let is_plain = |index: usize| {
        !words[index].as_encoded_bytes().starts_with(b"-") && !words[..index].last().is_some_and(takes_value)
    };
    let runs = matches!(subcommand, "run" | "r");
    (0..words.len()).take_while(|&index| words[index] != "--" && !(runs && is_plain(index))).count()
}

/// This is no variable, which a cargo that a build script runs would inherit, and so wait for ever for our lock.
fn build_folder_setting(folder: &Path) -> String {
    let folder = std::path::absolute(folder).unwrap_or(folder.into());
    format!("build.build-dir=\"{}\"", folder.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""))
}

fn cargo_program() -> OsString {
    variable("CARGO").unwrap_or("cargo".into())
}

/// Removes every use of a flag, and gives the values.
fn take(flags: &mut Vec<OsString>, name: &str) -> Vec<OsString> {
    let (mut values, mut words) = (Vec::new(), std::mem::take(flags).into_iter().peekable());
    while let Some(word) = words.next() {
        match word.to_str().and_then(|word| word.strip_prefix(name)) {
            Some("") if words.peek().is_some() => values.extend(words.next()),
            Some(rest) if rest.starts_with('=') => values.push(rest[1..].into()),
            _ => flags.push(word),
        }
    }
    values
}

fn targets(flags: &mut Vec<OsString>) -> Result<Vec<String>, String> {
    let mut targets = take(flags, "--target");
    if targets.is_empty() {
        targets = configured_targets(&take(&mut flags.clone(), "--config"));
    }
    if targets.is_empty() {
        targets.push(DEFAULT_TARGET.into());
    }
    let check = |target: OsString| match target.into_string() {
        Ok(target) if is_supported(&target) && !target.contains('/') => Ok(target),
        other => Err(format!(
            "icefold makes 32-bit x86 code, as for {DEFAULT_TARGET} or i686-pc-windows-gnu, not code for '{}'",
            other.map_or_else(|target| target, OsString::from).display()
        )),
    };
    targets.into_iter().map(check).collect()
}

/// Where plain cargo would build. The inner error is cargo's own, which it has explained.
fn usual_folder(flags: &[OsString]) -> Result<Result<PathBuf, ExitCode>, String> {
    let mut command = Command::new(cargo_program());
    command.args(["metadata", "--no-deps", "--format-version=1"]).stderr(Stdio::piped());
    for name in ["--manifest-path", "--config"] {
        command.args(take(&mut flags.to_vec(), name).into_iter().flat_map(|value| [name.into(), value]));
    }
    let answer = command.output().map_err(|error| cannot_run(&command, &error))?;
    if !answer.status.success() {
        crate::cli::diagnostic::note(&String::from_utf8_lossy(&answer.stderr));
        return Ok(Err(exit_code(answer.status)));
    }
    let text = String::from_utf8_lossy(&answer.stdout);
    let (_, rest) =
        text.rsplit_once(r#"],"resolve":null,"target_directory":""#).ok_or("cargo names no target folder")?;
    let (mut folder, mut characters) = (String::new(), rest.chars());
    while let Some(character) = characters.next().filter(|&character| character != '"') {
        folder.extend(if character == '\\' { characters.next() } else { Some(character) });
    }
    Ok(Ok(folder.into()))
}

/// Cargo does not know that a new icefold, or other settings for it, make what was built stale.
fn forget_if_stale(built: &Path) -> io::Result<()> {
    let program = fs::metadata(env::current_exe()?)?;
    let settings = [FLAGS_VARIABLE, CHOICE_VARIABLE].map(|name| variable(name).unwrap_or_default());
    let stamp = format!("{} {:?} {settings:?}\n", program.len(), program.modified()?);
    let file = built.with_added_extension("stamp");
    match fs::read_to_string(&file) {
        Ok(older) if older == stamp => return Ok(()),
        Ok(_) if built.exists() => fs::remove_dir_all(built)?,
        _ => create_cache_folder(built)?,
    }
    fs::write(file, stamp)
}

/// Cargo marks the folders that it creates, so that backups pass them by and `cargo clean` knows them.
fn create_cache_folder(built: &Path) -> io::Result<()> {
    let new: Vec<&Path> = built.ancestors().take(3).filter(|folder| !folder.exists()).collect();
    fs::create_dir_all(built)?;
    let tag = "Signature: 8a477f597d28d172789f06886806bc55\n";
    new.iter().try_for_each(|folder| fs::write(folder.join("CACHEDIR.TAG"), tag))
}
