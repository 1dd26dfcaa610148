//! Cleans up when a signal ends the command.

use std::ffi::c_int;
use std::time::Duration;
use std::{env, fs, thread};

use rustix::process::{Pid, Signal, getpid, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use super::postponed;
use crate::object::scratch_prefix;

/// Waits for signals on a thread of its own. If that cannot be arranged, they act as before.
pub fn watch() {
    let wanted = [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal));
    let Ok(mut signals) = Signals::new(wanted) else { return };
    thread::spawn(move || signals.forever().for_each(end));
}

/// As under `nohup`, whose choice must stand.
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: with no new action, this only fills in a plain struct.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

fn end(signal: c_int) {
    let strays = postponed();
    stop_descendants();
    strays.iter().for_each(|file| drop(fs::remove_file(file)));
    let (prefix, entries) = (scratch_prefix(), fs::read_dir(env::temp_dir()).into_iter().flatten().flatten());
    for folder in entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes())) {
        drop(fs::remove_dir_all(folder.path()));
    }
    drop(emulate_default_handler(signal));
}

/// They get a second to remove their own files.
fn stop_descendants() {
    let running = processes();
    let mut family = vec![getpid()];
    for next in 0.. {
        let Some(&elder) = family.get(next) else { break };
        family.extend(running.iter().filter(|&&(_, parent)| parent == elder).map(|&(child, _)| child));
    }
    family.remove(0);
    family.iter().for_each(|&process| _ = kill_process(process, Signal::TERM));
    for _ in 0..200 {
        family.retain(|&process| parent_of(process).is_some());
        if family.is_empty() {
            return;
        }
        thread::sleep(Duration::from_millis(5));
    }
    family.iter().for_each(|&process| _ = kill_process(process, Signal::KILL));
}

/// Each with its parent.
fn processes() -> Vec<(Pid, Pid)> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let numbers = entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?));
    numbers.filter_map(|process| Some((process, parent_of(process)?))).collect()
}

/// `None` once the process has ended.
fn parent_of(process: Pid) -> Option<Pid> {
    let status = fs::read(format!("/proc/{}/stat", process.as_raw_nonzero())).ok()?;
    let mut fields = str::from_utf8(status.rsplit(|&byte| byte == b')').next()?).ok()?.split_whitespace();
    fields.next().filter(|&state| state != "Z")?;
    Pid::from_raw(fields.next()?.parse().ok()?)
}
