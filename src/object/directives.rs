//! The file as text for GNU as.

use std::fmt::Arguments;
use std::io::Write;

use object::elf;

use super::sink::{Address, Attributes, Section, Sink};
use crate::assemble::inline::Source;
use crate::assemble::{Compiled, Part, Symbol, names, syntax_directive};
use crate::ir::{Fault, GlobalId, Module, Result, Visibility};

const FLAG_LETTERS: [(elf::SectionFlags, char); 7] = [
    (elf::SHF_ALLOC, 'a'),
    (elf::SHF_WRITE, 'w'),
    (elf::SHF_EXECINSTR, 'x'),
    (elf::SHF_MERGE, 'M'),
    (elf::SHF_STRINGS, 'S'),
    (elf::SHF_TLS, 'T'),
    (elf::SHF_GNU_RETAIN, 'R'),
];

pub struct Directives<'a> {
    module: &'a Module<'a>,
    text: Vec<u8>,
    current: Option<Section<'a>>,
}

impl<'a> Directives<'a> {
    /// The start of a whole file.
    pub fn new(module: &'a Module<'a>) -> Result<Self> {
        let unspellable = module.globals.values().filter(|global| !names::can_spell(global));
        if let Some(global) = unspellable.min_by_key(|global| global.pos) {
            return Err(Fault::at(global.pos, "the assembler cannot spell this name; use -filetype=obj"));
        }
        let mut this = Self::bare(module);
        this.raw(b"\t.file\t");
        names::quote(names::before_null(&module.source_filename), &mut this.text);
        this.raw(b"\n");
        if let Some((_, asm)) = &module.asm {
            this.raw(&[b"\t.text\n", &Source::new(asm).text[..], b"\n", syntax_directive(false)].concat());
        }
        Ok(this)
    }

    pub fn bare(module: &'a Module<'a>) -> Self {
        Self { module, text: Vec::new(), current: None }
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

    fn format(&mut self, text: Arguments) {
        self.text.write_fmt(text).expect("a vector takes any amount");
    }

    fn symbol(&mut self, before: &str, symbol: Symbol) {
        self.text.extend(before.as_bytes());
        names::spell(self.module, symbol, &mut self.text);
    }

    /// A line that starts with a directive and a symbol.
    fn about(&mut self, directive: &str, symbol: Symbol, rest: Arguments) {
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

    fn switch_to(&mut self, section: &Section) {
        self.text.extend(b"\t.section\t");
        match names::is_plain(&section.name) {
            true => self.text.extend(&section.name[..]),
            false => names::quote(&section.name, &mut self.text),
        }
        let letters = FLAG_LETTERS.iter().filter(|(flag, _)| section.has(*flag)).map(|&(_, letter)| letter);
        let letters: String = letters.chain(section.group.as_ref().map(|_| 'G')).collect();
        let kind = match section.kind {
            elf::SHT_NOBITS => "nobits",
            elf::SHT_NOTE => "note",
            elf::SHT_INIT_ARRAY => "init_array",
            elf::SHT_FINI_ARRAY => "fini_array",
            elf::SHT_PREINIT_ARRAY => "preinit_array",
            _ => "progbits",
        };
        self.format(format_args!(",\"{letters}\",@{kind}"));
        if section.has(elf::SHF_MERGE) {
            self.format(format_args!(",{}", section.entry_size));
        }
        if let Some(group) = &section.group {
            self.text.push(b',');
            match names::is_plain(&group.name) {
                true => self.text.extend(&group.name[..]),
                false => names::quote(&group.name, &mut self.text),
            }
            self.text.extend(if group.deduplicate { &b",comdat"[..] } else { b"" });
        }
        self.text.push(b'\n');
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

    fn address(&mut self, address: Address) {
        // An address is zero-extended to a wider field, but a difference has a sign.
        let (directive, size) = match address.size {
            1 => ("\t.byte\t", 1),
            2 | 3 => ("\t.short\t", 2),
            8.. if address.minus.is_some() => ("\t.quad\t", 8),
            _ => ("\t.long\t", 4),
        };
        self.symbol(directive, address.target);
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
        self.symbol("\t.size\t", Symbol::Global(id));
        self.symbol(", .-", Symbol::Start(id));
        self.text.push(b'\n');
    }

    fn comment(&mut self, text: &str) {
        self.format(format_args!("\n\t.ident\t\"{text}\"\n"));
    }

    fn source_file(&mut self, number: u32, path: &[u8]) {
        self.format(format_args!("\t.file\t{number} "));
        names::quote(path, &mut self.text);
        self.text.push(b'\n');
    }

    fn label(&mut self, symbol: Symbol) {
        self.symbol("", symbol);
        self.text.extend(b":\n");
    }

    fn describe(&mut self, symbol: Symbol, attributes: Attributes) {
        let defined = !matches!(symbol, Symbol::Global(id) if !self.module[id].is_defined());
        match attributes.binding {
            elf::STB_WEAK => self.about(".weak", symbol, format_args!("")),
            elf::STB_GLOBAL if defined => self.about(".globl", symbol, format_args!("")),
            _ => {}
        }
        match attributes.visibility {
            Visibility::Default => {}
            Visibility::Hidden => self.about(".hidden", symbol, format_args!("")),
            Visibility::Protected => self.about(".protected", symbol, format_args!("")),
        }
        let kind = match attributes.kind {
            elf::STT_FUNC => "function",
            elf::STT_OBJECT | elf::STT_TLS if defined => "object",
            elf::STT_GNU_IFUNC => "gnu_indirect_function",
            _ => return,
        };
        self.about(".type", symbol, format_args!(",@{kind}"));
    }

    fn size(&mut self, symbol: Symbol, size: u32) {
        self.about(".size", symbol, format_args!(", {size}"));
    }

    fn alias(&mut self, alias: GlobalId, target: GlobalId, offset: i32) {
        self.symbol("\t.set\t", Symbol::Global(alias));
        self.symbol(", ", Symbol::Global(target));
        self.end_with_addend(offset);
    }

    fn common(&mut self, variable: GlobalId, size: u32, align: u32) {
        self.about(".comm", Symbol::Global(variable), format_args!(", {size}, {align}"));
    }
}
