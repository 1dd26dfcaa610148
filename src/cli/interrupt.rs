//! Leaves no process and no temporary file behind when a signal ends a command that runs other programs.

#[cfg(unix)]
mod signals;

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Temporary files that lie elsewhere than in a scratch folder. The clean-up takes this lock and keeps it.
static STRAYS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Arranges for the clean-up. Windows has no signals, and gets none.
pub fn watch() {
    #[cfg(unix)]
    signals::watch();
}

/// No clean-up is under way while this lives: hold it to start a program, or to put a file in its place.
pub fn postponed() -> MutexGuard<'static, Vec<PathBuf>> {
    STRAYS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn spawn(command: &mut Command) -> io::Result<Child> {
    let _postponed = postponed();
    command.spawn()
}

pub fn remove_if_interrupted(file: &Path) {
    postponed().push(file.to_owned());
}
