//! A function as text for GNU as, with its tables.
//!
//! Each part starts and ends in AT&T syntax, in which every name can be spelt.

use std::fmt::Arguments;
use std::io::Write;

use super::bytes::LOOP_ALIGN;
use super::inline::AsmSource;
use super::printer::{BRANCH_TARGET, DISPLACEMENT, IMMEDIATE, Printer};
use super::shape::plain;
use super::unwind::{self, PointerEncoding};
use super::{Compiled, Job, Symbol, exceptions, names};
use crate::debug::LineRow;
use crate::ir::metadata::NodeId;
use crate::ir::{GlobalId, Module};
use crate::x86::listing::{Arg, Cfi, Item, Label, ListedInst, Listing, Reloc, Target, Word};
use crate::x86::{Code, Register};

pub fn function(printer: &mut Printer, job: &Job, listing: &Listing, asms: &[AsmSource], out: &mut Compiled) {
    let (module, function, pic) = (job.module, out.id, job.config.pic);
    // Inline assembly may have rules of its own, which must stand within a function's.
    let has_rules = |asm: &AsmSource| memchr::memmem::find(&asm.text, b".cfi_").is_some();
    let unwinds = unwind::is_wanted(function, listing, module) || asms.iter().any(has_rules);
    let lines = Lines { module, pic, function, text: &mut out.code.bytes };
    let wants_intel = job.config.intel_syntax;
    let mut body =
        BodyText { lines, printer, listing, asms, unwinds, wants_intel, in_intel: false, file_uses: Vec::new() };
    let mut marks = Vec::new();
    out.debug.iter_mut().for_each(|debug| debug.for_each_mark(|&mut mark| marks.push(mark)));
    // The assembler makes DWARF's line table, but CodeView's is ours to make, from a label at each row.
    let mut rows = out.debug.as_ref().map_or(&[][..], |debug| &debug.rows);
    if module.uses_codeview() {
        marks.extend(std::mem::take(&mut rows).iter().map(|row| row.mark));
    }
    marks.sort_unstable();
    marks.dedup();
    body.write(rows, &marks, out.personality, pic);
    if let Some(debug) = &mut out.debug {
        debug.file_uses = body.file_uses;
    }

    let mut tables = Lines { module, pic, function, text: &mut out.tables.bytes };
    for (index, table) in listing.tables.iter().enumerate() {
        tables.define(Target::Table(index as u32));
        for &label in table {
            tables.line(format_args!(".long\t{}{}", tables.label(label), if pic { "@GOTOFF" } else { "" }));
        }
    }
    if let Some(table) = &listing.funclet_table {
        super::funclets::text(table, &mut Lines { module, pic, function, text: &mut out.exceptions.bytes });
    } else if out.personality.is_some() {
        exceptions::ExceptionTable::new(listing)
            .text(pic, &mut Lines { module, pic, function, text: &mut out.exceptions.bytes });
    }
}

/// Text that belongs to one function, and so can name its labels.
pub struct Lines<'a> {
    pub module: &'a Module<'a>,
    pub pic: bool,
    pub function: GlobalId,
    pub text: &'a mut Vec<u8>,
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

    pub fn name(&self, symbol: Symbol) -> String {
        String::from_utf8_lossy(&names::name(self.module, symbol)).into_owned()
    }

    pub fn label(&self, label: Label) -> String {
        self.name(Symbol::Label(self.function, label))
    }

    fn target(&mut self, target: Target) {
        let function = self.function;
        if let Target::Table(index) = target {
            self.format(format_args!(".LJTI{}_{index}", function.as_u32()));
        } else if let Some(symbol) = Symbol::of(target, function) {
            names::spell(self.module, symbol, self.text);
        }
    }

    fn define(&mut self, target: Target) {
        self.target(target);
        self.raw(b":\n");
    }

    pub fn word(&mut self, word: Word) {
        if word.is_number() {
            if word.number < 0 && self.text.ends_with(b"+") {
                self.text.pop();
            }
            return self.format(format_args!("{}", word.number));
        }
        let (module, is_coff) = (self.module, self.module.system.is_coff());
        match (word.target(), word.reloc()) {
            (Target::Global(id), Reloc::Got) if is_coff => names::spell(module, Symbol::Import(id), self.text),
            (Target::Global(id), reloc @ (Reloc::Direct | Reloc::GotOff))
                if names::has_local_alias(module, self.pic, id) =>
            {
                names::spell(module, Symbol::LocalAlias(id), self.text);
                self.raw(suffix(reloc).as_bytes());
            }
            (target, reloc) => {
                self.target(target);
                // Without the space, Intel syntax takes it for a part of the name.
                self.raw(if is_coff && reloc == Reloc::DtpOff { " @SECREL32" } else { suffix(reloc) }.as_bytes());
            }
        }
        if word.number != 0 {
            self.format(format_args!("{:+}", word.number));
        }
    }
}

fn suffix(reloc: Reloc) -> &'static str {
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

struct BodyText<'a> {
    lines: Lines<'a>,
    printer: &'a mut Printer,
    listing: &'a Listing,
    asms: &'a [AsmSource],
    file_uses: Vec<(u32, Option<NodeId>)>,
    unwinds: bool,
    wants_intel: bool,
    in_intel: bool,
}

impl BodyText<'_> {
    fn write(&mut self, rows: &[LineRow], marks: &[u32], personality: Option<GlobalId>, pic: bool) {
        if self.unwinds {
            self.lines.raw(b"\t.cfi_startproc\n");
        }
        if let Some(personality) = personality {
            let (global, local) = (PointerEncoding::to_global(pic), PointerEncoding::to_local(pic));
            let table = Symbol::Exceptions(self.lines.function);
            self.lines.with_symbol(
                &format!(".cfi_personality {}, ", global.encoding()),
                global.symbol(personality),
                "",
            );
            self.lines.with_symbol(&format!(".cfi_lsda {}, ", local.encoding()), table, "");
        }
        let (mut rows, mut marks) = (rows.iter().peekable(), marks.iter().peekable());
        for (item, index) in self.listing.items.iter().zip(0..) {
            marks.next_if_eq(&&index).inspect(|&&mark| self.mark(mark));
            while let Some(row) = rows.next_if(|row| row.mark == index) {
                self.row(row);
            }
            self.item(item);
        }
        marks.for_each(|&end| self.mark(end));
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
                let imm = Word::address(Target::Label(label), Reloc::Direct);
                self.inst(&ListedInst { imm, ..plain(code, &[Arg::Imm], 0) });
            }
            Item::Bind(label) => self.lines.define(Target::Label(label)),
            Item::AlignLoop => self.lines.line(format_args!(".p2align\t{}", LOOP_ALIGN.ilog2())),
            Item::LoadGot(register, frame_offset) => self.load_got(register, frame_offset),
            Item::Cfi(rule) => self.rule(rule),
            Item::Line(_) | Item::PrologueEnd => {}
            Item::Asm(index) => self.asm(index as usize),
        }
    }

    /// Which syntax a word must be in, if the assembler may misread it in the other.
    fn needs_intel(&self, word: Word) -> Option<bool> {
        let Target::Global(id) = word.target() else { return None };
        let name = || names::name(self.lines.module, Symbol::Global(id));
        // In AT&T syntax the suffix is sought at the first `@`, even within quotes.
        if word.reloc() == Reloc::DtpOff && name().contains(&b'@') {
            return Some(true);
        }
        let is_odd = |name: &[u8]| !names::is_plain(name) || names::is_reserved_in_intel_syntax(name);
        (self.wants_intel && is_odd(&name())).then_some(false)
    }

    fn inst(&mut self, inst: &ListedInst) {
        let needed = [inst.mem.displacement, inst.imm].into_iter().find_map(|word| self.needs_intel(word));
        self.use_syntax(needed.unwrap_or(self.wants_intel));
        self.lines.text.push(b'\t');
        for &byte in self.printer.template(inst, self.in_intel) {
            match byte {
                DISPLACEMENT => self.lines.word(inst.mem.displacement),
                IMMEDIATE if self.in_intel && !inst.imm.is_number() => {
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
            Cfi::Restored(register) => out.line(format_args!(".cfi_restore %{}", register_name(register))),
            Cfi::ArgsSize(_) => {
                let mut bytes = Vec::new();
                unwind::write_rule(rule, &mut bytes);
                out.byte_list(".cfi_escape", &bytes);
            }
        }
    }

    fn asm(&mut self, index: usize) {
        let source = &self.asms[index];
        if !source.is_blank {
            self.use_syntax(self.listing.asms[index].intel_dialect);
        }
        self.lines.raw(&[b"\t#APP\n\t", &source.text[..], b"\n\t#NO_APP\n"].concat());
        if memchr::memmem::find(&source.text, b"_syntax").is_some() {
            self.lines.raw(syntax_directive(self.in_intel));
        }
    }

    fn mark(&mut self, mark: u32) {
        names::spell(self.lines.module, Symbol::Mark(self.lines.function, mark), self.lines.text);
        self.lines.raw(b":\n");
    }

    fn row(&mut self, row: &LineRow) {
        self.lines.raw(b"\t.loc\t");
        self.file_uses.push((self.lines.text.len() as u32, row.file));
        let flag = if row.ends_prologue { " prologue_end" } else { "" };
        self.lines.format(format_args!(" {} {}{flag}\n", row.line, row.column));
    }
}

fn register_name(register: Register) -> &'static str {
    ["eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"][usize::from(unwind::number(register))]
}
