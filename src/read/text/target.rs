//! What a module says about its target: the triple and the data layout.

use super::lexer::shown;
use crate::ir::{Fault, Pos, Result};

const ADVICE: &str = "generate the IR with --target=i686-linux-gnu";

/// Checks a triple, and says whether it names no operating system.
pub fn is_bare_metal(triple: &[u8], pos: Pos) -> Result<bool> {
    const NOT_ELF: [&str; 8] = ["windows", "win32", "mingw", "cygwin", "darwin", "macos", "uefi", "elfiamcu"];
    let triple = shown(triple);
    let mut parts = triple.split('-');
    let x86 = matches!(parts.next(), Some("" | "i386" | "i486" | "i586" | "i686" | "i786" | "i886" | "i986"));
    if !x86 || NOT_ELF.iter().any(|system| triple.contains(system)) {
        let message = format!("this module is for the target '{triple}', not for 32-bit x86 with ELF; {ADVICE}");
        return Err(Fault::at(pos, message));
    }
    let names_system = parts.any(|part| !matches!(part, "" | "pc" | "unknown" | "none" | "elf"));
    Ok(!names_system && (triple.contains("none") || triple.ends_with("elf")))
}

/// Checks a data layout, and gives the alignment of `i128`.
pub fn i128_align(layout: &[u8], pos: Pos) -> Result<u32> {
    let mut align = if layout.is_empty() { 16 } else { 4 };
    for item in layout.split(|&byte| byte == b'-') {
        let mut fields = item.split(|&byte| byte == b':');
        let fits = match (fields.next().unwrap_or_default(), fields.next().unwrap_or_default()) {
            (b"E", _) => false,
            (b"p" | b"p0" | b"i64" | b"f64" | b"f80", bits) => bits == b"32",
            (b"i128", b"128") => {
                align = 16;
                true
            }
            _ => true,
        };
        if !fits {
            let message = format!("this data layout is for another target: 32-bit x86 has no '{}'", shown(item));
            return Err(Fault::at(pos, format!("{message}; {ADVICE}")));
        }
    }
    Ok(align)
}
