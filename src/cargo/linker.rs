//! Stands in for the linker: compiles the bitcode among its inputs, and runs the real one.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, ExitCode};

use super::archive::Archive;
use super::units::{self, Unit, UnitPlan};
use super::{cannot_run, variable};
use crate::cc::response_files;
use crate::cli::diagnostic::Diagnostic;
use crate::cli::run::{exit_code, scratch_folder};
use crate::cli::{files, interrupt};
use crate::read::is_bitcode;

/// How the words begin by which the wrapper speaks to this part, through rustc.
const PREFIX: &str = "--icefold-";

/// Names a file to create if LLVM has made one of the objects. Rustc would hide a warning from this part.
pub const MARK_VARIABLE: &str = "ICEFOLD_CARGO_MARK";

const INSTALL_LINUX: &str = "the linker needs a 32-bit C library; install it with: apt-get install gcc-multilib \
                             (Debian, Ubuntu), dnf install glibc-devel.i686 (Fedora) or pacman -S lib32-glibc (Arch)";
const INSTALL_MINGW: &str = "install MinGW with: apt-get install gcc-mingw-w64-i686 (Debian, Ubuntu), \
                             dnf install mingw32-gcc (Fedora) or pacman -S mingw-w64-gcc (Arch)";

/// The linker that rustc would choose.
pub fn usual(target: &str) -> &'static str {
    if target.contains("windows") { "i686-w64-mingw32-gcc" } else { "cc" }
}

pub fn instructions(linker: &str, plan: &UnitPlan) -> impl Iterator<Item = String> {
    let flags = plan.flags.iter().map(|flag| format!("flag={flag}"));
    let cache = plan.cache.iter().map(|folder| format!("cache={}", folder.display()));
    let all =
        [format!("linker={linker}")].into_iter().chain(flags).chain(cache).chain(plan.as_one.then(|| "as-one=".into()));
    all.map(|instruction| format!("{PREFIX}{instruction}"))
}

pub fn is_instruction(word: &OsStr) -> bool {
    word.as_encoded_bytes().starts_with(PREFIX.as_bytes())
}

/// Takes our own words out, and those that are meant for LLVM's linker plug-in.
fn read_instructions(words: &mut Vec<OsString>) -> (String, UnitPlan) {
    let (mut linker, mut plan) = (String::new(), UnitPlan::default());
    words.retain(|word| {
        let word = word.to_string_lossy();
        match word.strip_prefix(PREFIX).and_then(|instruction| instruction.split_once('=')) {
            Some(("linker", name)) => linker = name.into(),
            Some(("flag", flag)) => plan.flags.push(flag.into()),
            Some(("cache", folder)) => plan.cache = Some(Path::new(folder).with_added_extension("link")),
            Some(("as-one", _)) => plan.as_one = true,
            _ => return !word.trim_start_matches("-Wl,").starts_with("-plugin-opt="),
        }
        false
    });
    (linker, plan)
}

pub fn run(mut words: Vec<OsString>) -> Result<ExitCode, Diagnostic> {
    let (linker, plan) = read_instructions(&mut words);
    interrupt::watch();
    let folder = scratch_folder()?;
    let contents: Vec<_> =
        words.iter().map(|word| may_hold_bitcode(word).then(|| files::peek(word.as_ref())).flatten()).collect();
    let (mut inputs, mut line, mut place) = (Vec::new(), Vec::new(), None);
    for (index, (word, bytes)) in words.iter().zip(&contents).enumerate() {
        let (path, before) = (Path::new(word), inputs.len());
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        match bytes.as_deref() {
            Some(bytes) if is_bitcode(bytes) => inputs.push(Unit { name: name.into(), bitcode: bytes }),
            Some(bytes) if let Ok(mut library) = Archive::parse(bytes, path) => {
                inputs.extend(library.take_bitcode());
                let rest =
                    if inputs.len() == before { path.into() } else { folder.path().join(format!("{index}-{name}")) };
                if rest != path {
                    library.write(&rest)?;
                }
                line.push(rest.into());
            }
            Some(bytes) if units::is_llvms_object(&name, bytes) => {
                if let Some(mark) = variable(MARK_VARIABLE) {
                    files::write(mark.as_ref(), &[], false)?;
                }
                line.push(word.clone());
            }
            _ => line.push(word.clone()),
        }
        // Objects must stand before the libraries that they need.
        place = place.or((inputs.len() > before).then_some(index));
    }
    let mut objects: Vec<OsString> = Vec::new();
    for (index, (unit, object)) in inputs.iter().zip(units::compile(&inputs, &plan)?).enumerate() {
        let path = folder.path().join(format!("{index}-{}", unit.name.replace('/', "-")));
        files::write(&path, &object, false)?;
        objects.push(path.into());
    }
    line.splice(place.unwrap_or(0)..place.unwrap_or(0), objects);
    link(&linker, &line, folder.path())
}

fn may_hold_bitcode(word: &OsStr) -> bool {
    !word.as_encoded_bytes().starts_with(b"-")
        && Path::new(word).extension().is_some_and(|it| it == "o" || it == "rlib")
}

fn link(linker: &str, line: &[OsString], scratch: &Path) -> Result<ExitCode, Diagnostic> {
    let advice = if linker.contains("mingw") { INSTALL_MINGW } else { INSTALL_LINUX };
    let mut command = Command::new(linker);
    command.args(response_files::shorten(line.to_vec(), &scratch.join("arguments"))?);
    let status = interrupt::spawn(&mut command)
        .and_then(|mut child| child.wait())
        .map_err(|error| format!("{}; {advice}", cannot_run(&command, &error)))?;
    if !status.success() && line.iter().any(|word| word == "-m32") {
        // With no object, and no complaint about `main`, only missing libraries can stop a link.
        let empty =
            Command::new(linker).args(["-m32", "-lc", "-Wl,--defsym=main=0", "-o"]).arg(scratch.join("empty")).output();
        if !empty.is_ok_and(|empty| empty.status.success()) {
            return Err(advice.to_owned().into());
        }
    }
    Ok(exit_code(status))
}
