//! The text of inline and module assembly, as GNU as needs it.

use super::text::Lines;
use super::{Part, Symbol, names};
use crate::ir::{Fault, GlobalId, Module, Result};
use crate::x86::listing::{AsmPiece, AsmText, Target, Word};

/// One statement of inline assembly, as the system's assembler encoded it.
#[derive(Default)]
pub struct Snippet {
    pub code: Part,
    /// Its own padding is right only if it starts at a multiple of this.
    pub align: u32,
    /// What to put at its first byte.
    pub start: Option<Symbol>,
    /// Its changes to the unwinding rules, which advance from its start to its end.
    pub rules: Vec<u8>,
}

/// Assembly text, with the places where LLVM's assembler and GNU's differ put right.
pub struct AsmSource {
    pub text: Vec<u8>,
    /// Whether it holds nothing but comments.
    pub is_blank: bool,
}

impl AsmSource {
    /// Turns `//` comments into `#` ones, and gives `.intel_syntax` its bare register names.
    pub fn new(mut rest: &[u8]) -> Self {
        let mut this = Self { text: Vec::with_capacity(rest.len()), is_blank: true };
        let find = |text: &[u8], end: &[u8]| memchr::memmem::find(text, end).map(|at| at + end.len());
        // Once one comment is left open so are all later ones, and searching again would take quadratic time.
        let mut may_close = true;
        while let [first, after @ ..] = rest {
            if let Some(comment) = rest.strip_prefix(b"//").or(rest.strip_prefix(b"#")) {
                // The space keeps it from being read as a line marker or as `#APP`.
                let length = find(comment, b"\n").unwrap_or(comment.len());
                this.text
                    .extend([if comment.starts_with(b" ") { &b"#"[..] } else { b"# " }, &comment[..length]].concat());
                rest = &comment[length..];
                continue;
            }
            let mut closed_comment = None;
            if may_close && let Some(comment) = rest.strip_prefix(b"/*") {
                closed_comment = find(comment, b"*/");
                may_close = closed_comment.is_some();
            }
            let length = match first {
                _ if let Some(length) = closed_comment => 2 + length,
                b'"' => 1 + string_length(after),
                b'\'' => 2 + usize::from(after.starts_with(b"\\")),
                _ => 1,
            };
            let (token, remainder) = rest.split_at(length.min(rest.len()));
            this.is_blank &= closed_comment.is_some() || first.is_ascii_whitespace() || *first == b';';
            this.text.extend(token);
            rest = remainder;
            if this.text.ends_with(b".intel_syntax") && !names_register_style(rest) {
                this.text.extend(b" noprefix");
            }
        }
        this
    }

    /// A statement with the names of its operands filled in.
    pub fn of(asm: &AsmText, module: &Module, function: GlobalId) -> Result<Self> {
        let mut text = Vec::new();
        let mut lines = Lines { module, pic: false, function, text: &mut text };
        for piece in &asm.pieces {
            match piece {
                AsmPiece::Text(text) => lines.raw(text),
                AsmPiece::Word(word) => lines.word(*word),
                AsmPiece::Unique(index) => lines.raw(format!("{}{index:06}", function.as_u32() + 1).as_bytes()),
            }
        }
        if asm.intel_dialect && memchr::memmem::find(&text, b".att_syntax").is_none() {
            text = respell_intel(&text);
        }
        let this = Self::new(&text);
        let is_misread = |id| {
            let name = names::name(module, Symbol::Global(id));
            !names::can_spell(module, &module[id]) || asm.intel_dialect && names::is_reserved_in_intel_syntax(&name)
        };
        if !this.is_blank && words(asm).any(|word| matches!(word.target(), Target::Global(id) if is_misread(id))) {
            return Err(Fault::at(asm.pos, "the assembler cannot spell the name of a symbol in this inline assembly"));
        }
        Ok(this)
    }
}

/// Gives GNU's name to each mnemonic at the start of a line that it lacks, or takes for another size.
fn respell_intel(text: &[u8]) -> Vec<u8> {
    const SPELLINGS: [(&str, &str); 5] =
        [("pushf", "pushfw"), ("popf", "popfw"), ("iret", "iretw"), ("retn", "ret"), (".even", ".balign 2")];
    let respell = |line: &[u8]| {
        let rest = line.trim_ascii_start();
        let (word, after) = rest.split_at(rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len()));
        match SPELLINGS.iter().find(|row| word.eq_ignore_ascii_case(row.0.as_bytes())) {
            Some(row) => [b"\t", row.1.as_bytes(), after].concat(),
            None => line.to_vec(),
        }
    };
    text.split_inclusive(|&byte| byte == b'\n').flat_map(respell).collect()
}

pub fn words(asm: &AsmText) -> impl Iterator<Item = &Word> {
    asm.pieces.iter().filter_map(|piece| if let AsmPiece::Word(word) = piece { Some(word) } else { None })
}

/// The bytes up to and including a string's closing quote.
fn string_length(text: &[u8]) -> usize {
    let mut at = 0;
    while text.get(at).is_some_and(|byte| !b"\"\n".contains(byte)) {
        at += 1 + usize::from(text[at] == b'\\');
    }
    at + 1
}

fn names_register_style(rest: &[u8]) -> bool {
    let argument = &rest[rest.iter().take_while(|byte| b" \t".contains(byte)).count()..];
    argument.starts_with(b"prefix") || argument.starts_with(b"noprefix")
}
