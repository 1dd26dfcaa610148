//! What the commands do in one way on Unix and in another on Windows.

use std::ffi::OsString;
use std::fs::{File, OpenOptions};
use std::io;
use std::process::{Command, ExitStatus};

pub use imp::*;

#[cfg(unix)]
mod imp {
    use std::os::fd::AsFd;
    use std::os::unix::ffi::OsStringExt;
    use std::os::unix::fs::OpenOptionsExt;
    use std::os::unix::process::{CommandExt, ExitStatusExt};

    use super::*;

    /// From a part of an argument, or a word of a file.
    pub fn os_string(bytes: impl Into<Vec<u8>>) -> OsString {
        OsString::from_vec(bytes.into())
    }

    /// Lets a command take this process's place. It returns only with the reason that it could not.
    pub fn hand_over(command: &mut Command) -> io::Error {
        command.exec()
    }

    pub fn ending_signal(status: ExitStatus) -> Option<i32> {
        status.signal()
    }

    /// Without Rust's own handle, which would search the bytes for line ends.
    pub fn standard_output() -> io::Result<File> {
        io::stdout().as_fd().try_clone_to_owned().map(File::from)
    }

    pub fn new_file(executable: bool) -> OpenOptions {
        OpenOptions::new().write(true).create_new(true).mode(if executable { 0o777 } else { 0o666 }).clone()
    }

    /// Delays signals for as long as it lives, so that an interrupt leaves no draft behind.
    pub struct HeldSignals(libc::sigset_t);

    impl HeldSignals {
        pub fn hold() -> Self {
            // SAFETY: a signal set is plain data, and these calls touch only the two on this stack.
            unsafe {
                let (mut all, mut before) = (std::mem::zeroed(), std::mem::zeroed());
                // Passing the limit on file size is then an error to report, like a full disk.
                libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
                libc::sigfillset(&mut all);
                libc::pthread_sigmask(libc::SIG_BLOCK, &all, &mut before);
                Self(before)
            }
        }
    }

    impl Drop for HeldSignals {
        fn drop(&mut self) {
            // SAFETY: the set is the one that `hold` was given back.
            unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, std::ptr::null_mut()) };
        }
    }
}

#[cfg(windows)]
mod imp {
    use std::os::windows::io::AsHandle;

    use super::*;

    pub fn os_string(bytes: impl Into<Vec<u8>>) -> OsString {
        String::from_utf8_lossy(&bytes.into()).into_owned().into()
    }

    /// No process can be replaced, so this one waits, and ends as the command does.
    pub fn hand_over(command: &mut Command) -> io::Error {
        match command.status() {
            Ok(status) => std::process::exit(status.code().unwrap_or(1)),
            Err(error) => error,
        }
    }

    pub fn ending_signal(_: ExitStatus) -> Option<i32> {
        None
    }

    pub fn standard_output() -> io::Result<File> {
        io::stdout().as_handle().try_clone_to_owned().map(File::from)
    }

    pub fn new_file(_executable: bool) -> OpenOptions {
        OpenOptions::new().write(true).create_new(true).clone()
    }

    pub struct HeldSignals;

    impl HeldSignals {
        pub fn hold() -> Self {
            Self
        }
    }
}
