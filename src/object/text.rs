//! The file as text for GNU as.

use std::fmt::Arguments;
use std::io::Write;

use rustc_hash::FxHashSet;

use super::section::{Section, SymbolAttributes, SymbolBinding};
use super::sink::{DataAddress, Sink};
use super::{coff, elf};
use crate::assemble::inline::AsmSource;
use crate::assemble::{Compiled, FixupKind, Part, Symbol, names, syntax_directive};
use crate::ir::{Fault, GlobalId, Module, Name, Result};
use crate::target::ObjectFormat;

pub struct Directives<'a> {
    module: &'a Module<'a>,
    text: Vec<u8>,
    current: Option<Section<'a>>,
    /// For COFF, where only the first mention of a section may make it a comdat.
    entered: FxHashSet<Name<'a>>,
}

impl<'a> Directives<'a> {
    /// The start of a whole file.
    pub fn new(module: &'a Module<'a>) -> Result<Self> {
        let unspellable = module.globals.values().filter(|global| !names::can_spell(module, global));
        if let Some(global) = unspellable.min_by_key(|global| global.pos) {
            return Err(Fault::at(global.pos, "the assembler cannot spell this name; use -filetype=obj"));
        }
        let mut this = Self::bare(module);
        this.raw(b"\t.file\t");
        names::quote(names::before_null(&module.source_filename), &mut this.text);
        this.raw(b"\n");
        if let Some((_, asm)) = &module.asm {
            this.raw(&[b"\t.text\n", &AsmSource::new(asm).text[..], b"\n", syntax_directive(false)].concat());
        }
        Ok(this)
    }

    pub fn bare(module: &'a Module<'a>) -> Self {
        // In that mode of the assembler, a call or a push with no suffix still moves four bytes.
        let text = if module.system.is_16_bit { b"\t.code16gcc\n".to_vec() } else { Vec::new() };
        Self { module, text, current: None, entered: FxHashSet::default() }
    }

    pub fn into_text(self) -> Vec<u8> {
        self.text
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    pub fn raw(&mut self, text: &[u8]) {
        self.text.extend(text);
    }

    pub fn format(&mut self, text: Arguments) {
        self.text.write_fmt(text).expect("a vector takes any amount");
    }

    pub fn symbol(&mut self, before: &str, symbol: Symbol) {
        self.text.extend(before.as_bytes());
        names::spell(self.module, symbol, &mut self.text);
    }

    /// A line that starts with a directive and a symbol.
    pub fn about(&mut self, directive: &str, symbol: Symbol, rest: Arguments) {
        self.format(format_args!("\t{directive}"));
        self.symbol("\t", symbol);
        self.format(format_args!("{rest}\n"));
    }

    fn end_with_addend(&mut self, addend: i32) {
        if addend != 0 {
            self.format(format_args!("{addend:+}"));
        }
        self.text.push(b'\n');
    }

    /// The name of a section or a group.
    pub fn name(&mut self, before: &str, name: &[u8]) {
        self.text.extend(before.as_bytes());
        if names::is_plain(name) { self.text.extend(name) } else { names::quote(name, &mut self.text) }
    }

    fn switch_to(&mut self, section: &Section<'a>) {
        match self.module.system.format {
            ObjectFormat::Elf => elf::directives::section(self, section),
            ObjectFormat::Coff => {
                let is_new = self.entered.insert(section.name.clone());
                coff::directives::section(self, section, is_new);
            }
        }
    }
}

impl<'a> Sink<'a> for Directives<'a> {
    fn enter(&mut self, section: &Section<'a>, align: u32) {
        self.text.push(b'\n');
        if self.current.as_ref() != Some(section) {
            self.switch_to(section);
            self.current = Some(section.clone());
        }
        if align > 1 {
            self.format(format_args!("\t.p2align\t{}\n", align.ilog2()));
        }
    }

    fn bytes(&mut self, bytes: &[u8]) {
        for row in bytes.chunks(256) {
            let (directive, row) = row.strip_suffix(&[0]).map_or((".ascii", row), |row| (".asciz", row));
            self.format(format_args!("\t{directive}\t"));
            names::quote(row, &mut self.text);
            self.text.push(b'\n');
        }
    }

    fn zeros(&mut self, count: u32) {
        if count > 0 {
            self.format(format_args!("\t.zero\t{count}\n"));
        }
    }

    fn address(&mut self, address: DataAddress) {
        // An address is zero-extended to a wider field, but a difference has a sign.
        let is_coff = self.module.system.is_coff();
        let (directive, size) = match address.size {
            _ if is_coff && matches!(address.kind, FixupKind::SectionOffset | FixupKind::DtpOff) => {
                ("\t.secrel32\t", 4)
            }
            _ if address.kind == FixupKind::SectionIndex => ("\t.secidx\t", 2),
            _ if address.kind == FixupKind::ImageOffset => ("\t.rva\t", 4),
            1 => ("\t.byte\t", 1),
            2 | 3 => ("\t.short\t", 2),
            8.. if address.minus.is_some() => ("\t.quad\t", 8),
            _ => ("\t.long\t", 4),
        };
        let target = match address.target {
            Symbol::Global(id) if names::has_local_alias(self.module, false, id) => Symbol::LocalAlias(id),
            other => other,
        };
        if address.kind == FixupKind::Plt && !is_coff {
            // The assembler subtracts nothing from `@PLT`, so the field holds the rest of the distance.
            self.symbol("\t.reloc\t., R_386_PLT32, ", target);
            self.format(format_args!("\n{directive}."));
        } else {
            self.symbol(directive, target);
        }
        if address.kind == FixupKind::DtpOff && !is_coff {
            self.raw(b"@DTPOFF");
        }
        if let Some(minus) = address.minus {
            self.symbol("-", minus);
        }
        self.end_with_addend(address.addend);
        self.zeros(u32::from(address.size).saturating_sub(size));
    }

    fn part(&mut self, part: &Part) {
        self.text.extend(&part.bytes);
    }

    fn code(&mut self, function: &Compiled) {
        let id = function.id;
        self.label(Symbol::Start(id));
        self.part(&function.code);
        self.label(Symbol::End(id));
        if !self.module.system.is_coff() {
            self.symbol("\t.size\t", Symbol::Global(id));
            self.symbol(", .-", Symbol::Start(id));
            self.text.push(b'\n');
        }
    }

    fn comment(&mut self, text: &str) {
        self.format(format_args!("\n\t.ident\t\"{text}\"\n"));
    }

    fn label(&mut self, symbol: Symbol) {
        self.symbol("", symbol);
        self.text.extend(b":\n");
    }

    fn describe(&mut self, symbol: Symbol, attributes: SymbolAttributes) {
        let defined = !matches!(symbol, Symbol::Global(id) if !self.module[id].is_defined());
        match attributes.binding {
            SymbolBinding::Weak => self.about(".weak", symbol, format_args!("")),
            SymbolBinding::Global if defined => self.about(".globl", symbol, format_args!("")),
            _ => {}
        }
        match self.module.system.format {
            ObjectFormat::Elf => elf::directives::describe(self, symbol, attributes, defined),
            ObjectFormat::Coff => coff::directives::describe(self, symbol, attributes),
        }
    }

    fn size(&mut self, symbol: Symbol, size: u32) {
        if !self.module.system.is_coff() {
            self.about(".size", symbol, format_args!(", {size}"));
        }
    }

    fn alias(&mut self, alias: Symbol, target: GlobalId, offset: i32) {
        self.symbol("\t.set\t", alias);
        self.symbol(", ", Symbol::Global(target));
        self.end_with_addend(offset);
    }

    fn common(&mut self, variable: GlobalId, size: u32, align: u32) {
        let align = if self.module.system.is_coff() { align.ilog2() } else { align };
        self.about(".comm", Symbol::Global(variable), format_args!(", {size}, {align}"));
    }
}
