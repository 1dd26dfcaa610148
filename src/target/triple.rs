//! Which system a target triple names, and how the command line overrides a module's.

use super::System;
use super::systems::{BARE_METAL, BARE_METAL_16_BIT, GENERIC_ELF, LINUX, LINUX_16_BIT, MINGW, MSVC, OPENBSD};

/// What the command line says, as llc's flags do.
#[derive(Clone, Copy, Default, Debug)]
pub struct TargetOverride {
    /// `-mtriple` replaces the whole triple.
    pub system: Option<&'static System>,
    /// `-march=x86` replaces its first part.
    pub architecture: bool,
}

impl TargetOverride {
    /// The system for a module with this triple, if it is one of ours.
    pub fn system(self, triple: &str) -> Option<&'static System> {
        let (architecture, rest) = triple.split_once('-').unwrap_or((triple, ""));
        let names_nothing = triple.split('-').all(|part| matches!(part, "" | "unknown"));
        match self.system {
            Some(system) => Some(system),
            None if names_nothing => Some(Default::default()),
            None => system_named(rest).filter(|_| self.architecture || is_x86(architecture)),
        }
    }

    /// Whether a module's data layout may be for another target, and must then give way.
    pub fn replaces_layout(self) -> bool {
        self.system.is_some() || self.architecture
    }
}

impl System {
    pub fn of_triple(triple: &str) -> Option<&'static Self> {
        TargetOverride::default().system(triple)
    }
}

fn is_x86(architecture: &str) -> bool {
    matches!(architecture.as_bytes(), [] | [b'i', b'3'..=b'9', b'8', b'6'])
}

/// `parts` are the vendor, the system and the environment. Any may be left out, or end in a version.
fn system_named(parts: &str) -> Option<&'static System> {
    /// These have another object format, or another calling convention.
    const REFUSED: [&str; 11] =
        ["darwin", "macos", "ios", "tvos", "watchos", "macho", "uefi", "elfiamcu", "cygwin", "cygnus", "itanium"];
    let has = |names: &[&str]| parts.split('-').any(|part| names.iter().any(|name| part.starts_with(name)));
    let is_windows = has(&["windows", "win32", "mingw"]);
    let names_system = parts.split('-').any(|part| !matches!(part, "" | "pc" | "unknown" | "none" | "elf"));
    Some(match () {
        _ if has(&REFUSED) || has(&[if is_windows { "elf" } else { "coff" }]) => return None,
        _ if has(&["code16"]) && is_windows => return None,
        _ if has(&["code16"]) && has(&["linux"]) => &LINUX_16_BIT,
        _ if has(&["code16"]) => &BARE_METAL_16_BIT,
        _ if is_windows && has(&["gnu", "mingw"]) => &MINGW,
        _ if is_windows => &MSVC,
        _ if has(&["linux", "kfreebsd", "hurd"]) => &LINUX,
        _ if has(&["openbsd"]) => &OPENBSD,
        _ if !names_system && has(&["none", "elf"]) => &BARE_METAL,
        _ => &GENERIC_ELF,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(overrides: TargetOverride, triple: &str) -> Option<&'static str> {
        overrides.system(triple).map(|system| system.triple)
    }

    #[test]
    fn triples_name_their_systems() {
        let cases = [
            (&LINUX, &["", "unknown-unknown-unknown", "i386-pc-linux-gnu", "i686-linux-android21"][..]),
            (&GENERIC_ELF, &["i686", "i386-unknown-freebsd14.0", "i386-pc-solaris2.11"]),
            (&LINUX_16_BIT, &["i386-pc-linux-code16"]),
            (&BARE_METAL_16_BIT, &["i386-unknown-unknown-code16"]),
            (&OPENBSD, &["i386-unknown-openbsd7.5"]),
            (&BARE_METAL, &["i686-elf", "i586-unknown-none"]),
            (&MINGW, &["i686-w64-mingw32", "i686-pc-windows-gnu", "i686-pc-windows-gnullvm"]),
            (&MSVC, &["i686-pc-windows-msvc19.33.0", "i386-pc-win32", "i686-windows"]),
        ];
        for (system, triples) in cases {
            for triple in triples.iter().chain([&system.triple]) {
                assert_eq!(named(TargetOverride::default(), triple), Some(system.triple), "{triple}");
            }
        }
        for triple in ["x86_64-linux-gnu", "i386-apple-darwin", "i386-windows-code16", "i686-pc-windows-elf"] {
            assert_eq!(named(TargetOverride::default(), triple), None, "{triple}");
        }
    }

    #[test]
    fn flags_replace_the_architecture_or_all() {
        let architecture = TargetOverride { architecture: true, system: None };
        assert_eq!(named(architecture, "x86_64-pc-windows-msvc"), Some(MSVC.triple));
        assert_eq!(named(architecture, "arm64-apple-macosx14"), None);
        assert_eq!(named(TargetOverride { system: Some(&MINGW), ..architecture }, "arm64-macos"), Some(MINGW.triple));
    }
}
