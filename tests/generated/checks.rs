//! What must hold of every generated program. The fuzz targets include this file too.

use std::fmt;
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use icefold::{FileType, OptLevel, Options, RelocationModel, testing};

use crate::generator::Program;

const PATIENCE: Duration = Duration::from_secs(10);

/// One way to compile, with every verifier on. It prints as the command line's flags.
pub struct Build {
    pub level: OptLevel,
    pub optimize: bool,
    pub model: RelocationModel,
    pub disabled: Vec<String>,
}

impl Build {
    /// Both levels, the optimiser, both levels without folding, and then `-O2` without the optimisations whose
    /// bits are set, with and without the optimiser. Every other one is position-independent, as the top bit says.
    /// There are more optimisations than bits, so the 33rd shares the first one's bit, and so on.
    pub fn all(switches: u32) -> Vec<Self> {
        let some = testing::optimizations().enumerate().filter(|(bit, _)| switches.rotate_right(*bit as u32) & 1 != 0);
        let (no_fold, some) = (vec!["fold".to_owned()], some.map(|(_, name)| name).collect::<Vec<_>>());
        let (o0, o2) = (OptLevel::O0, OptLevel::O2);
        let builds = [
            (o0, false, vec![]),
            (o2, false, vec![]),
            (o2, true, vec![]),
            (o0, false, no_fold.clone()),
            (o2, false, no_fold),
            (o2, false, some.clone()),
            (o2, true, some),
        ];
        let models = [RelocationModel::Static, RelocationModel::Pic].into_iter().cycle().skip(switches as usize >> 31);
        builds
            .into_iter()
            .zip(models)
            .map(|((level, optimize, disabled), model)| Self { level, optimize, model, disabled })
            .collect()
    }

    fn options(&self) -> Options {
        let options =
            Options::new().opt_level(self.level).optimize(self.optimize).relocation_model(self.model).threads(1);
        testing::verifying(options, &self.disabled)
    }

    pub fn compile(&self, text: &str, file_type: FileType) -> Result<Vec<u8>, Finding> {
        icefold::compile(text, &self.options().file_type(file_type)).map_err(|error| Finding::new(text, self, error))
    }
}

impl fmt::Display for Build {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let model = if self.model == RelocationModel::Pic { " -relocation-model=pic" } else { "" };
        write!(out, "-{:?}{} --verify-each{model}", self.level, if self.optimize { " --optimize" } else { "" })?;
        self.disabled.iter().try_for_each(|name| write!(out, " --disable={name}"))
    }
}

/// A module on which a check failed.
pub struct Finding {
    pub summary: String,
    pub text: String,
    /// The program fails without icefold too.
    pub inconclusive: bool,
}

impl Finding {
    pub fn new(text: &str, flags: impl fmt::Display, what: impl fmt::Display) -> Self {
        Self { summary: format!("icefold {flags}: {what}"), text: text.into(), inconclusive: false }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}; {}", self.text, self.summary)
    }
}

pub fn interpret(text: &str) -> Result<i32, Finding> {
    testing::interpret(text).map_err(|error| Finding::new(text, "--interpret", error))
}

/// The printer's text for a module, which reads back and prints as the very same text.
pub fn reprinted(text: &str) -> Result<String, Finding> {
    let reprint = |text| testing::reprint(text).map_err(|error| Finding::new(text, "printing", error));
    let once = reprint(text)?;
    let twice = reprint(&once)?;
    match once.lines().zip(twice.lines()).find(|(first, second)| first != second) {
        None if once == twice => Ok(once),
        difference => Err(Finding::new(&once, "printing", format_args!("a second time changes {difference:?}"))),
    }
}

/// Runs a program that must end soon, and with status 0.
pub fn run(command: &mut Command) -> Result<(), String> {
    let start = Instant::now();
    let mut child = loop {
        match command.spawn() {
            // Another thread's child may hold a new executable open, until it has started its own.
            Err(error) if error.kind() == ErrorKind::ExecutableFileBusy && start.elapsed() < PATIENCE => continue,
            spawned => break spawned.map_err(|error| format!("cannot start {command:?}: {error}"))?,
        }
    };
    while start.elapsed() < PATIENCE {
        match child.try_wait().map_err(|error| error.to_string())? {
            Some(status) if status.success() => return Ok(()),
            Some(status) => return Err(format!("{} ended with {status}", command.get_program().display())),
            None => std::thread::sleep(Duration::from_micros(100) + start.elapsed() / 4),
        }
    }
    child.kill().and_then(|()| child.wait()).map_err(|error| error.to_string())?;
    Err("the program did not end".into())
}

/// Each build, as an executable of icefold's own, computes what the interpreter does.
pub fn native(program: &Program, builds: &[Build], folder: &Path) -> Result<(), Finding> {
    let text = program.with_main(Some(interpret(&program.with_main(None))?));
    let path = folder.join("program");
    for build in builds {
        std::fs::write(&path, build.compile(&text, FileType::Executable)?).expect("the folder is writable");
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o700)).expect("the file is ours");
        run(&mut Command::new(&path))
            .map_err(|what| Finding::new(&text, format_args!("{build} -filetype=exe"), what))?;
    }
    Ok(())
}

/// The interpreter's answer is the same after each pass of the optimiser.
pub fn after_each_pass(program: &Program, builds: &[Build], _: &Path) -> Result<(), Finding> {
    let text = program.with_main(None);
    let check = |build: &Build| {
        testing::check_optimizer(&text, &build.options()).map_err(|error| Finding::new(&text, build, error))
    };
    builds.iter().filter(|build| build.optimize).try_for_each(check)
}
