//! A function as text for GNU as, with its tables.
//!
//! Each part starts and ends in AT&T syntax, in which every name can be spelt.

use std::fmt::Arguments;
use std::io::Write;

use super::bytes::LOOP_ALIGN;
use super::printer::{BRANCH_TARGET, DISPLACEMENT, IMMEDIATE, Printer};
use super::shape::plain;
use super::unwind::{self, Pointer};
use super::{Compiled, Symbol, exceptions, names};
use crate::ir::{Context, GlobalId, Module};
use crate::x86::listing::{Arg, AsmPiece, AsmText, Cfi, Inst, Item, Label, Listing, Reloc, Target, Word};
use crate::x86::{Code, Register};

pub fn function(printer: &mut Printer, listing: &Listing, cx: &Context, out: &mut Compiled) {
    let (module, function, pic) = (cx.module, out.id, cx.config.pic);
    let unwinds = unwind::is_wanted(function, listing, module);
    let lines = Lines { module, function, text: &mut out.code.bytes };
    let mut body = Body { lines, printer, listing, unwinds, wants_intel: cx.config.intel_syntax, in_intel: false };
    body.write(out.personality, pic);

    let mut tables = Lines { module, function, text: &mut out.tables.bytes };
    for (index, table) in listing.tables.iter().enumerate() {
        tables.define(Target::Table(index as u32));
        for &label in table {
            tables.line(format_args!(".long\t{}{}", tables.label(label), if pic { "@GOTOFF" } else { "" }));
        }
    }
    if out.personality.is_some() {
        exceptions::Table::new(listing).text(pic, &mut Lines { module, function, text: &mut out.exceptions.bytes });
    }
}

/// Text that belongs to one function, and so can name its labels.
pub struct Lines<'a> {
    module: &'a Module<'a>,
    function: GlobalId,
    text: &'a mut Vec<u8>,
}

impl Lines<'_> {
    pub fn raw(&mut self, text: &[u8]) {
        self.text.extend(text);
    }

    fn format(&mut self, text: Arguments) {
        self.text.write_fmt(text).expect("a vector takes any amount");
    }

    pub fn line(&mut self, text: Arguments) {
        self.format(format_args!("\t{text}\n"));
    }

    pub fn with_symbol(&mut self, before: &str, symbol: Symbol, after: &str) {
        self.format(format_args!("\t{before}"));
        names::spell(self.module, symbol, self.text);
        self.format(format_args!("{after}\n"));
    }

    pub fn data(&mut self, bytes: &[u8]) {
        self.byte_list(".byte", bytes);
    }

    fn byte_list(&mut self, directive: &str, bytes: &[u8]) {
        for row in bytes.chunks(16) {
            let row: Vec<_> = row.iter().map(u8::to_string).collect();
            self.line(format_args!("{directive}\t{}", row.join(", ")));
        }
    }

    pub fn label(&self, label: Label) -> String {
        format!(".LBB{}_{}", self.function.as_u32(), label.as_u32())
    }

    /// The labels at the start and at the end of the code.
    pub fn bounds(&self) -> (String, String) {
        let name = |symbol| String::from_utf8_lossy(&names::name(self.module, symbol)).into_owned();
        (name(Symbol::Start(self.function)), name(Symbol::End(self.function)))
    }

    fn target(&mut self, target: Target) {
        let function = self.function;
        match target {
            Target::None => {}
            Target::Global(id) => names::spell(self.module, Symbol::Global(id), self.text),
            Target::Constant(index) => names::spell(self.module, Symbol::Constant(function, index), self.text),
            Target::Label(label) => self.raw(self.label(label).as_bytes()),
            Target::Table(index) => self.format(format_args!(".LJTI{}_{index}", function.as_u32())),
        }
    }

    fn define(&mut self, target: Target) {
        self.target(target);
        self.raw(b":\n");
    }

    fn word(&mut self, word: Word) {
        self.target(word.target);
        if word.target == Target::None {
            if word.number < 0 && self.text.ends_with(b"+") {
                self.text.pop();
            }
            return self.format(format_args!("{}", word.number));
        }
        self.raw(suffix(word.reloc).as_bytes());
        if word.number != 0 {
            self.format(format_args!("{:+}", word.number));
        }
    }
}

pub fn suffix(reloc: Reloc) -> &'static str {
    match reloc {
        Reloc::Direct => "",
        Reloc::Plt => "@PLT",
        Reloc::Got => "@GOT",
        Reloc::GotOff => "@GOTOFF",
        Reloc::TlsGd => "@TLSGD",
        Reloc::TlsLdm => "@TLSLDM",
        Reloc::DtpOff => "@DTPOFF",
        Reloc::GotNtpOff => "@GOTNTPOFF",
        Reloc::IndNtpOff => "@INDNTPOFF",
        Reloc::NtpOff => "@NTPOFF",
    }
}

pub fn syntax_directive(intel: bool) -> &'static [u8] {
    if intel { b"\t.intel_syntax noprefix\n" } else { b"\t.att_syntax\n" }
}

struct Body<'a> {
    lines: Lines<'a>,
    printer: &'a mut Printer,
    listing: &'a Listing,
    unwinds: bool,
    wants_intel: bool,
    in_intel: bool,
}

impl Body<'_> {
    fn write(&mut self, personality: Option<GlobalId>, pic: bool) {
        if self.unwinds {
            self.lines.raw(b"\t.cfi_startproc\n");
        }
        if let Some(personality) = personality {
            let (global, local) = (Pointer::to_global(pic), Pointer::to_local(pic));
            let table = Symbol::Exceptions(self.lines.function);
            self.lines.with_symbol(
                &format!(".cfi_personality {}, ", global.encoding()),
                global.symbol(personality),
                "",
            );
            self.lines.with_symbol(&format!(".cfi_lsda {}, ", local.encoding()), table, "");
        }
        for item in &self.listing.items {
            self.item(item);
        }
        self.use_syntax(false);
        if self.unwinds {
            self.lines.raw(b"\t.cfi_endproc\n");
        }
        for &(id, label) in &self.listing.block_addresses {
            self.lines.with_symbol(".set\t", Symbol::Global(id), &format!(", {}", self.lines.label(label)));
        }
    }

    fn use_syntax(&mut self, intel: bool) {
        if std::mem::replace(&mut self.in_intel, intel) != intel {
            self.lines.raw(syntax_directive(intel));
        }
    }

    fn item(&mut self, item: &Item) {
        match *item {
            Item::Inst(ref inst) => self.inst(inst),
            Item::Jump(condition, label) => {
                let code = condition.map_or(Code::Jmp_rel32_32, |condition| condition.near_jump());
                let imm = Word { target: Target::Label(label), ..Word::default() };
                self.inst(&Inst { imm, ..plain(code, &[Arg::Imm], 0) });
            }
            Item::Bind(label) => self.lines.define(Target::Label(label)),
            Item::AlignLoop => self.lines.line(format_args!(".p2align\t{}", LOOP_ALIGN.ilog2())),
            Item::LoadGot(register, frame_offset) => self.load_got(register, frame_offset),
            Item::Cfi(rule) => self.rule(rule),
            Item::Line(_) | Item::PrologueEnd => {}
            Item::Asm(index) => self.asm(&self.listing.asms[index as usize]),
        }
    }

    fn inst(&mut self, inst: &Inst) {
        let is_reserved = |word: &Word| match word.target {
            Target::Global(id) => {
                names::is_reserved_in_intel_syntax(&names::name(self.lines.module, Symbol::Global(id)))
            }
            _ => false,
        };
        self.use_syntax(self.wants_intel && !is_reserved(&inst.mem.displacement) && !is_reserved(&inst.imm));
        self.lines.text.push(b'\t');
        for &byte in self.printer.template(inst, self.in_intel) {
            match byte {
                DISPLACEMENT => self.lines.word(inst.mem.displacement),
                IMMEDIATE if self.in_intel && inst.imm.target != Target::None => {
                    self.lines.raw(b"offset ");
                    self.lines.word(inst.imm);
                }
                IMMEDIATE | BRANCH_TARGET => self.lines.word(inst.imm),
                _ => self.lines.text.push(byte),
            }
        }
        self.lines.text.push(b'\n');
    }

    fn load_got(&mut self, register: Register, frame_offset: Option<i32>) {
        self.use_syntax(self.wants_intel);
        // Not a numbered label, which could capture a reference in inline assembly.
        let label = format!(".LPC{}_{}", self.lines.function.as_u32(), self.lines.text.len());
        self.lines.format(format_args!("\tcall\t{label}\n{label}:\n"));
        if let Some(offset) = frame_offset {
            self.rule(Cfi::CfaOffset(offset + 4));
        }
        self.inst(&plain(Code::Pop_r32, &[Arg::Reg(register)], 0));
        if let Some(offset) = frame_offset {
            self.rule(Cfi::CfaOffset(offset));
        }
        let name = register_name(register);
        match self.in_intel {
            true => self.lines.line(format_args!("add\t{name}, offset _GLOBAL_OFFSET_TABLE_+(.-{label})")),
            false => self.lines.line(format_args!("addl\t$_GLOBAL_OFFSET_TABLE_+(.-{label}), %{name}")),
        }
    }

    fn rule(&mut self, rule: Cfi) {
        if !self.unwinds {
            return;
        }
        let out = &mut self.lines;
        match rule {
            Cfi::Cfa(register, offset) => out.line(format_args!(".cfi_def_cfa %{}, {offset}", register_name(register))),
            Cfi::CfaOffset(offset) => out.line(format_args!(".cfi_def_cfa_offset {offset}")),
            Cfi::Saved(register, offset) => {
                out.line(format_args!(".cfi_offset %{}, {offset}", register_name(register)))
            }
            Cfi::ArgsSize(_) => {
                let mut bytes = Vec::new();
                unwind::write_rule(rule, &mut bytes);
                out.byte_list(".cfi_escape", &bytes);
            }
        }
    }

    fn asm(&mut self, asm: &AsmText) {
        self.use_syntax(asm.intel_dialect);
        self.lines.raw(b"\t#APP\n\t");
        for piece in &asm.pieces {
            match piece {
                AsmPiece::Text(text) => self.lines.raw(text),
                AsmPiece::Word(word) => self.lines.word(*word),
            }
        }
        self.lines.raw(b"\n\t#NO_APP\n");
    }
}

fn register_name(register: Register) -> &'static str {
    ["eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"][usize::from(unwind::number(register))]
}
