//! Files that are given in place of IR by mistake.

use super::lexer::{Lexer, shown};
use crate::ir::Fault;

/// By how they begin.
const OTHER_FORMATS: [(&[u8], &str); 4] = [
    (b"\x7FELF", "this is an ELF object file or program, not LLVM IR; give an object file to the linker instead"),
    (b"!<arch>\n", "this is an archive of object files, not LLVM IR; give it to the linker instead"),
    (b"\x1F\x8B", "this is a gzip file, not LLVM IR; unpack it first"),
    (b"PK\x03\x04", "this is a zip file, not LLVM IR; unpack it first"),
];

/// Says what a file is that does not begin like IR, if that can be told.
pub fn recognise(text: Lexer) -> Option<Fault> {
    const C_WORDS: &str = "int void char long short unsigned signed float double bool static extern typedef struct \
        union enum const inline namespace using template class";
    if let Some((_, message)) = OTHER_FORMATS.iter().find(|(magic, _)| text.rest().starts_with(magic)) {
        return Some(Fault::unlocated(*message));
    }
    let word = shown(text.peek_word());
    let message = if matches!(text.rest(), [b'#', ..] | [b'/', b'/', ..]) || C_WORDS.split(' ').any(|c| c == word) {
        "this looks like C or C++ source, not LLVM IR; compile it with icefold-cc, or make IR with \
         clang -m32 -S -emit-llvm"
    } else if matches!(&*word, ".file" | ".text" | ".section" | ".globl" | ".intel_syntax" | ".att_syntax") {
        "this looks like assembly, not LLVM IR; give it to an assembler, such as as --32"
    } else {
        return None;
    };
    Some(text.fault(message))
}
