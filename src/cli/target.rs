//! The flags that describe the machine. All that they can change is whether code may use SSE2.

use super::arguments::{Arguments, suggestion};

/// These lack `cmov` or `cmpxchg8b`, which icefold uses freely.
const BEFORE_I686: &str = "i386 i486 i586 pentium pentium-mmx lakemont winchip-c6 winchip2 c3 k6 k6-2 k6-3 geode";
const WITHOUT_SSE2: &str =
    "pentiumpro pentium2 pentium3 pentium3m c3-2 athlon athlon-tbird athlon-4 athlon-xp athlon-mp";

/// SSE2 and what it implies, and features that imply it.
const UP_TO_SSE2: [&str; 2] = ["sse", "sse2"];
const FROM_SSE2: [&str; 6] = ["sse2", "sse3", "ssse3", "sse4", "avx", "fma"];

pub fn architecture(_: &mut Arguments, name: &str) -> Result<(), String> {
    match name {
        "x86" => Ok(()),
        _ => Err(format!("icefold generates code for x86 only, not for '{name}'")),
    }
}

pub fn triple(args: &mut Arguments, triple: &str) -> Result<(), String> {
    let mut parts = triple.split('-');
    if !matches!(parts.next(), Some("i386" | "i486" | "i586" | "i686")) {
        return Err(format!("icefold generates code for 32-bit x86 only, such as i686-linux-gnu, not for '{triple}'"));
    }
    let has = |names: &[&str]| parts.clone().any(|part| names.iter().any(|name| part.starts_with(name)));
    if has(&["win", "mingw", "cygwin", "darwin", "macos", "ios", "uefi", "coff", "macho", "elfiamcu"]) {
        return Err(format!("icefold writes System V ELF only, which '{triple}' does not use"));
    }
    args.settings.bare_metal = Some(has(&["none", "elf"]) && !has(&["linux"]));
    Ok(())
}

/// Whether a word is in a list of words with spaces between them.
pub fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub fn check_processor(name: &str) -> Result<(), String> {
    if among(BEFORE_I686, name) || name == "help" {
        return Err(format!("icefold generates code for i686 and later processors, not for '{name}'"));
    }
    Ok(())
}

pub fn processor(args: &mut Arguments, name: &str) -> Result<(), String> {
    check_processor(name)?;
    let says_nothing = matches!(name, "" | "generic" | "i686");
    args.processor_has_sse2 = (!says_nothing).then(|| !among(WITHOUT_SSE2, name));
    Ok(())
}

pub fn features(args: &mut Arguments, list: &str) -> Result<(), String> {
    for feature in list.split(',').filter(|feature| !feature.is_empty()) {
        let sse2 = &mut args.settings.config.sse2;
        match feature.split_at_checked(1) {
            Some(("-", "cmov" | "cx8")) | Some(("+", "64bit-mode" | "16bit-mode")) => {
                return Err(format!("icefold cannot honour '{feature}': it generates 32-bit code for i686 and later"));
            }
            Some(("+", name)) if name.starts_with("retpoline") || name.starts_with("lvi-") || name == "seses" => {
                return Err(format!("icefold cannot honour '{feature}': it does not harden against speculation"));
            }
            Some(("+", "soft-float")) => *sse2 = Some(false),
            Some(("+", name)) if FROM_SSE2.iter().any(|family| name.starts_with(family)) => *sse2 = Some(true),
            Some(("-", name)) if UP_TO_SSE2.contains(&name) => *sse2 = Some(false),
            Some(("+" | "-", _)) => {}
            _ => return Err(format!("'{feature}' needs a sign{}", suggestion(feature, [format!("+{feature}")]))),
        }
    }
    Ok(())
}
