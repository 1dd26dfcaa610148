//! What a `REQUIRES:` line can ask of the machine.

use std::collections::BTreeMap;
use std::env;
use std::process::{Command, Stdio};
use std::sync::Mutex;

/// The machine runs 32-bit x86 Linux programs.
pub const NATIVE: &str = "native";

/// Whether a test that requires all of these is left out. CI has everything installed, so there it must run, and fail.
pub fn is_ignored(requires: &[impl AsRef<str>]) -> bool {
    env::var_os("LIT_REQUIRE_ALL").is_none() && !requires.iter().all(|name| present(name.as_ref()))
}

/// Any name that is not one of the few below is that of a program on `PATH`.
pub fn present(name: &str) -> bool {
    static KNOWN: Mutex<BTreeMap<String, bool>> = Mutex::new(BTreeMap::new());
    *KNOWN.lock().expect("probes do not panic").entry(name.into()).or_insert_with(|| match name {
        NATIVE => cfg!(all(target_os = "linux", any(target_arch = "x86", target_arch = "x86_64"))),
        "libc" => links("gcc -x c", "stdio.h"),
        "libstdc++" => links("g++ -x c++", "new"),
        "rust-i686" => is_on_path("rustc-i686") || has_rust_target(),
        program => is_on_path(program),
    })
}

fn is_on_path(program: &str) -> bool {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|bin| bin.join(program).is_file())
}

fn has_rust_target() -> bool {
    let probe = r#"test -d "$(rustc --print target-libdir --target i686-unknown-linux-gnu)""#;
    Command::new("sh").args(["-c", probe]).stderr(Stdio::null()).status().is_ok_and(|status| status.success())
}

fn links(compiler: &str, header: &str) -> bool {
    let probe = format!("printf '#include <{header}>\\nint main() {{}}' | {compiler} -m32 - -o /dev/null");
    Command::new("sh").args(["-c", &probe]).stderr(Stdio::null()).status().is_ok_and(|status| status.success())
}
