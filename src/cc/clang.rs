//! Finds clang, and runs it for our target.

use std::env;
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::{Child, Command, Output};

use super::invocation::Invocation;
use crate::cli::diagnostic::cause;
use crate::cli::host;
use crate::cli::interrupt;
use crate::target::System;

const CHOICE_VARIABLE: &str = "ICEFOLD_CLANG";
/// Set for clang. If we see it, and our own first flag too, then "clang" has led back to us; without the
/// flag we have been called by something that clang runs, such as a linker's wrapper.
const NESTED_VARIABLE: &str = "ICEFOLD_CC_ACTIVE";
const FIRST_FLAG: &str = "--start-no-unused-arguments";

/// The newest that icefold is tested with comes first, and future ones last.
fn versions() -> impl Iterator<Item = u32> {
    (14..=22).rev().chain(23..=40)
}

/// `-m32` keeps the host's vendor and C library.
const TARGET: &str =
    if cfg!(any(target_arch = "x86", target_arch = "x86_64")) { "-m32" } else { "--target=i686-linux-gnu" };

/// Unless the user names one, the processor has SSE2 where an operating system saves its registers.
fn processor(invocation: &Invocation) -> &'static [&'static str] {
    let is_bare = |triple: String| System::of_triple(&triple).is_some_and(|system| system.freestanding);
    if invocation.last(|name| name.starts_with("-march=")).is_some() {
        &[]
    } else if invocation.has(&["-ffreestanding", "-m16"]) || invocation.target().is_some_and(is_bare) {
        &["-march=i686"]
    } else {
        // Some builds of clang need `-msse2` spelt out.
        &["-march=pentium4", "-msse2"]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
}

pub struct Clang {
    program: PathBuf,
    language: Language,
    processor: &'static [&'static str],
}

impl Clang {
    pub fn find(language: Language, words: &[OsString], invocation: &Invocation) -> Result<Self, String> {
        if env::var_os(NESTED_VARIABLE).is_some() && words.iter().any(|word| word == FIRST_FLAG) {
            return Err(format!("the clang that was chosen is icefold itself; set {CHOICE_VARIABLE} to a real one"));
        }
        let search_path = env::var_os("PATH").unwrap_or_default();
        let locate = |name: String| env::split_paths(&search_path).map(|bin| bin.join(&name)).find(|it| it.is_file());
        let mut names = ["clang".into()].into_iter().chain(versions().map(|version| format!("clang-{version}")));
        let chosen = env::var_os(CHOICE_VARIABLE).filter(|name| !name.is_empty()).map(PathBuf::from);
        let program = chosen.or_else(|| names.find_map(locate));
        let missing = || format!("there is no clang on PATH: install clang 14 or later, or set {CHOICE_VARIABLE}");
        Ok(Self { program: program.ok_or_else(missing)?, language, processor: processor(invocation) })
    }

    /// The user's own flags follow ours, and so override them.
    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.env(NESTED_VARIABLE, "1").args((self.language == Language::Cxx).then_some("--driver-mode=g++"));
        command.args([FIRST_FLAG, TARGET]).args(self.processor).arg("--end-no-unused-arguments");
        command
    }

    /// For one step of a command that we have split, where some of the flags belong to other steps.
    pub fn part_of_job(&self) -> Command {
        let mut command = self.command();
        command.arg("-Qunused-arguments");
        command
    }

    pub fn run(&self, command: &mut Command) -> Result<Output, String> {
        interrupt::spawn(command).and_then(Child::wait_with_output).map_err(|error| self.explain(&error))
    }

    /// Replaces this process, and returns only with the reason that it could not.
    pub fn take_over(&self, words: &[OsString]) -> String {
        self.explain(&host::hand_over(self.command().args(words)))
    }

    fn explain(&self, error: &io::Error) -> String {
        format!("cannot run '{}': {}; {CHOICE_VARIABLE} chooses the clang", self.program.display(), cause(error))
    }
}
