//! Links a release build of `icefold` statically, which saves a twentieth of a small module's time.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// What the standard library asks for by name.
const SHARED_LIBRARIES: [&str; 7] = ["gcc_s", "util", "rt", "pthread", "m", "dl", "c"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |key| variable(&format!("CARGO_CFG_TARGET_{key}"));
    if target("OS") != "linux" || target("ENV") != "gnu" || target("FEATURE").contains("crt-static") {
        return;
    }
    if env::var_os("CARGO_FEATURE_STATIC").is_some() && variable("PROFILE") == "release" && can_link_statically() {
        link_statically(Path::new(&variable("OUT_DIR")));
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// Some distributions keep the archives in packages of their own.
fn can_link_statically() -> bool {
    let linker = env::var_os("RUSTC_LINKER").unwrap_or("cc".into());
    let finds = |archive: &str| {
        let answer = Command::new(&linker).arg(format!("-print-file-name={archive}")).output();
        answer.is_ok_and(|answer| answer.stdout.starts_with(b"/"))
    };
    variable("HOST") == variable("TARGET") && finds("libc.a") && finds("libgcc_eh.a")
}

/// Only the user can turn on rustc's own `crt-static`, and it would break procedural macros. So the linker
/// finds, in place of each shared library, a script that names the archives.
fn link_statically(folder: &Path) {
    for library in SHARED_LIBRARIES {
        let own = if library == "gcc_s" { String::new() } else { format!("-l:lib{library}.a") };
        let script = format!("GROUP({own} -l:libc.a -l:libgcc_eh.a -l:libgcc.a)\n");
        fs::write(folder.join(format!("lib{library}.so")), script).expect("the build folder can be written");
    }
    println!("cargo::rustc-link-arg-bin=icefold=-no-pie");
    println!("cargo::rustc-link-arg-bin=icefold=-static");
    println!("cargo::rustc-link-arg-bin=icefold=-L{}", folder.display());
}
