//! Reads the input cheaply, and writes the output so that a failure never damages an older file.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memmap2::{Mmap, MmapOptions};

use super::diagnostic::cause;
use super::host;
use crate::read::MappedInput;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Writes the contents of a file.
type Fill<'a> = &'a dyn Fn(&mut File) -> io::Result<()>;

pub enum InputBytes {
    Mapped(Arc<Mmap>),
    Copied(Vec<u8>),
}

impl Deref for InputBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Copied(bytes) => bytes,
        }
    }
}

impl InputBytes {
    pub fn mapping(&self) -> Option<Arc<dyn MappedInput>> {
        if let Self::Mapped(map) = self { Some(map.clone()) } else { None }
    }
}

impl MappedInput for Mmap {
    fn release(&self) {
        // SAFETY: the mapping is of a file and read-only, so its pages come back with the same bytes.
        // It takes up to the input's size off the peak of memory.
        #[cfg(unix)]
        drop(unsafe { self.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) });
    }
}

fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What diagnostics call an input.
pub fn input_name(path: &Path) -> String {
    if is_standard_stream(path) { "<stdin>".into() } else { path.display().to_string() }
}

pub fn read(path: &Path) -> Result<InputBytes, String> {
    let input = if is_standard_stream(path) { copy(io::stdin()) } else { File::open(path).and_then(map) };
    input.map_err(|error| format!("cannot read '{}': {}", input_name(path), cause(&error)))
}

/// For a file of which little may be looked at.
pub fn peek(path: &Path) -> Option<Mmap> {
    // SAFETY: as for `map`.
    unsafe { Mmap::map(&File::open(path).ok()?) }.ok()
}

/// Mapping shares the kernel's cached pages; a copy would pay for a fresh page every 4 KiB.
fn map(file: File) -> io::Result<InputBytes> {
    let size = file.metadata()?.len();
    if size > 0 && size <= u64::from(u32::MAX) {
        // SAFETY: as for any compiler that maps its input, nobody may change the file while we run.
        if let Ok(map) = unsafe { MmapOptions::new().len(size as usize).populate().map(&file) } {
            return Ok(InputBytes::Mapped(Arc::new(map)));
        }
    }
    copy(file)
}

/// Stops at 4 GiB, which is already more than the parser takes, so that an endless stream is an error.
fn copy(stream: impl Read) -> io::Result<InputBytes> {
    let mut bytes = Vec::new();
    stream.take(1 << 32).read_to_end(&mut bytes)?;
    Ok(InputBytes::Copied(bytes))
}

pub fn print(text: &str) -> Result<(), String> {
    write(Path::new("-"), text.as_bytes(), false)
}

pub fn write(path: &Path, bytes: &[u8], executable: bool) -> Result<(), String> {
    write_with(path, &|file| file.write_all(bytes), executable)
}

pub fn write_with(path: &Path, fill: Fill, executable: bool) -> Result<(), String> {
    let outcome = if is_standard_stream(path) {
        host::standard_output().and_then(|mut stream| fill(&mut stream))
    } else {
        match replaceable(path) {
            Some(file) => replace(&file, fill, executable),
            None => fill_in_place(path, fill),
        }
    };
    match outcome {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            let name = if is_standard_stream(path) { Path::new("<stdout>") } else { path };
            Err(format!("cannot write '{}': {}", name.display(), cause(&error)))
        }
        _ => Ok(()),
    }
}

/// The ordinary file, present or not, that a path leads to. A device or a pipe must stay what it
/// is, and so must a file that is reached through its descriptor, as by `/dev/stdout`.
fn replaceable(path: &Path) -> Option<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match fs::symlink_metadata(&path) {
            Ok(link) if link.is_symlink() && !path.starts_with("/proc") && !path.starts_with("/dev/fd") => {
                path = path.parent()?.join(fs::read_link(&path).ok()?);
            }
            Ok(other) if !other.is_file() => return None,
            _ => return Some(path),
        }
    }
    None
}

/// Writes a draft beside the file, and gives it the file's name only when it is whole.
fn replace(path: &Path, fill: Fill, executable: bool) -> io::Result<()> {
    let _uninterrupted = (host::HeldSignals::hold(), super::interrupt::postponed());
    for attempt in 0.. {
        let draft = path.with_file_name(format!(".icefold-{}-{attempt}.tmp", std::process::id()));
        let mut file = match host::new_file(executable).open(&draft) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
            // The folder is closed to us, but the file may not be.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => break,
            opened => opened?,
        };
        if !executable && let Ok(older) = fs::metadata(path) {
            // Not every file system has permissions.
            drop(file.set_permissions(older.permissions()));
        }
        let written = fill(&mut file);
        drop(file);
        return written.and_then(|()| publish(&draft, path)).inspect_err(|_| drop(fs::remove_file(&draft)));
    }
    fill_in_place(path, fill)
}

/// Renaming over a file makes ext4 start writing to the disk at once; trading places does not.
fn publish(draft: &Path, path: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, draft, CWD, path, RenameFlags::EXCHANGE).is_ok() {
            return fs::remove_file(draft);
        }
    }
    fs::rename(draft, path)
}

fn fill_in_place(path: &Path, fill: Fill) -> io::Result<()> {
    fill(&mut File::create(path)?)
}
