//! Files that are given in place of IR by mistake.

use super::lexer::{Lexer, shown};
use crate::ir::Fault;

/// By how they begin.
const OTHER_FORMATS: [(&[u8], &str); 6] = [
    (b"BC\xC0\xDE", BITCODE),
    (b"\xDE\xC0\x17\x0B", BITCODE),
    (b"\x7FELF", "this is an ELF object file or program, not LLVM IR; give an object file to the linker instead"),
    (b"!<arch>\n", "this is an archive of object files, not LLVM IR; give it to the linker instead"),
    (b"\x1F\x8B", "this is a gzip file, not LLVM IR; unpack it first"),
    (b"PK\x03\x04", "this is a zip file, not LLVM IR; unpack it first"),
];

const BITCODE: &str =
    "this is LLVM bitcode, and only IR text can be read; convert it with llvm-dis, or give clang -S with -emit-llvm";

/// Says what a file is that does not begin like IR, if that can be told.
pub fn recognise(source: &[u8]) -> Option<Fault> {
    const C_WORDS: &str = "int void char long short unsigned signed float double bool static extern typedef struct \
        union enum const inline namespace using template class";
    if let Some((_, message)) = OTHER_FORMATS.iter().find(|(magic, _)| source.starts_with(magic)) {
        return Some(Fault::unlocated(*message));
    }
    let text = Lexer::new(source, 0);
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
