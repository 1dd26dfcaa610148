//! The first look at a module: where each top-level item stands, and what it is called.
//!
//! Anything may be used before it is defined, so nothing is parsed until all names are known.
//! After a fault the walk resumes at the next item, since an earlier fault may yet be found.

use std::collections::hash_map::Entry;
use std::ops::Range;

use bumpalo::Bump;
use cranelift_entity::EntityRef;
use memchr::memmem;

use super::attributes::Attributes;
use super::index::Index;
use super::lexer::{Lexer, QUOTED_NUMBER, unescape};
use super::types::NamedType;
use super::{foreign, metadata, scan};
use crate::construct;
use crate::ir::{Comdat, ComdatKind, Fault, FirstFault, GlobalId, Module, Name, Pos, Result};
use crate::target::TargetOverride;
use crate::verify;

/// A function, variable, alias or ifunc.
pub struct OutlineItem<'a> {
    pub name: Name<'a>,
    pub text: Range<Pos>,
}

#[derive(Default)]
pub struct Outline<'a> {
    /// By [`GlobalId`].
    pub items: Vec<OutlineItem<'a>>,
    /// Where each `blockaddress` stands.
    pub block_addresses: Vec<Pos>,
}

struct OutlineWalk<'a, 'w> {
    text: Lexer<'a>,
    index: &'w mut Index<'a>,
    module: &'w mut Module<'a>,
    names: &'a Bump,
    faults: &'w mut FirstFault,
    outline: Outline<'a>,
    /// The globals whose names are like `@"0"`.
    quoted_numbers: Vec<Name<'a>>,
    restarts: usize,
    triple: (Name<'a>, Pos),
    layout: (Name<'a>, Pos),
    block_address: memmem::Finder<'static>,
}

/// Each may have cost a scan to the end of the text.
const MOST_RESTARTS: usize = 64;

/// How far past its line the start of an item is followed. Otherwise each line could cost a scan of a long comment.
const RESTART_LOOKAHEAD: usize = 256;

/// A table that grows hashes every name again, and few modules have more text for each name than this.
const BYTES_PER_NAME: usize = 2048;

const AN_ITEM: &str = "a function, a global, a type or metadata";

const KEYWORDS: [&str; 8] =
    ["define", "declare", "attributes", "target", "source_filename", "module", "uselistorder", "uselistorder_bb"];

/// Enters names, attribute groups, comdats, metadata and the target in `index`.
pub fn read<'a>(
    index: &mut Index<'a>,
    module: &mut Module<'a>,
    names: &'a Bump,
    start: Pos,
    target: TargetOverride,
    faults: &mut FirstFault,
) -> Result<Outline<'a>> {
    let text = Lexer::new(module.source, start);
    module.by_name.reserve((module.source.len() - start as usize) / BYTES_PER_NAME);
    let block_address = memmem::Finder::new("blockaddress");
    let mut walk = OutlineWalk {
        text,
        index,
        module,
        names,
        faults,
        outline: Outline::default(),
        quoted_numbers: Vec::new(),
        restarts: 0,
        triple: Default::default(),
        layout: Default::default(),
        block_address,
    };
    while !walk.text.at_end() {
        if walk.index.fast_location(&mut walk.text).is_some() {
            continue;
        }
        let start = walk.text.pos();
        if let Err(fault) = walk.item() {
            if start == text.pos() && !starts_item(text) {
                return Err(foreign::recognise(text).unwrap_or(fault));
            }
            walk.faults.add(fault);
            walk.resume_after(start);
        }
        if walk.restarts > MOST_RESTARTS {
            walk.faults.note(walk.index.unclosed.take());
            walk.faults.take()?;
        }
    }
    for number in &walk.quoted_numbers {
        if let Some(unnamed) = walk.module.by_name.get(number) {
            walk.outline.items[unnamed.index()].name = construct::free_name(walk.module, number);
        }
    }
    let (triple, layout) = (&walk.triple, &walk.layout);
    construct::set_target(walk.module, target, (&triple.0, triple.1), (&layout.0, layout.1))?;
    Ok(walk.outline)
}

impl<'a> OutlineWalk<'a, '_> {
    fn item(&mut self) -> Result<()> {
        let start = self.text.pos();
        if let Some(number) = self.text.numbered(b'!') {
            self.text.expect(b'=')?;
            if !self.index.metadata.define(number, self.text.pos()) {
                return Err(Fault::at(start, format!("'!{number}' is defined twice")));
            }
            return metadata::skip_node(&mut self.text);
        }
        match self.text.peek() {
            b'@' => {
                let name = self.defined_name()?;
                self.pass(start, skip_to_next_item);
                self.add_global(name, start, start);
                Ok(())
            }
            b'%' => self.named_type(),
            b'$' => self.comdat(),
            b'!' => {
                let name = self.defined_name()?;
                self.index.metadata.define_named(name, self.text.pos());
                metadata::skip_node(&mut self.text)
            }
            b'^' => self.summary_entry(),
            _ => self.keyword_item(),
        }
    }

    fn keyword_item(&mut self) -> Result<()> {
        let before = self.text;
        match self.text.word() {
            b"define" => self.function(before.pos(), true)?,
            b"declare" => self.function(before.pos(), false)?,
            b"attributes" => {
                let number = self.text.numbered(b'#').ok_or_else(|| self.text.expected("a group, such as '#0'"))?;
                self.text.expect(b'=')?;
                let mut group = Attributes::read_group(&mut self.text)?;
                group.report(self.module);
                self.index.groups.insert(number, group);
            }
            b"target" => self.target()?,
            b"source_filename" => {
                self.text.expect(b'=')?;
                self.module.source_filename = self.text.string()?;
            }
            b"module" => {
                self.text.expect_word("asm")?;
                let (_, lines) = self.module.asm.get_or_insert((before.pos(), Vec::new()));
                // LLVM 23 lists the processor's features here. The assembler accepts those of every processor.
                if self.text.peek() == b'(' {
                    self.text.skip_group()?;
                }
                loop {
                    lines.extend_from_slice(&self.text.string()?);
                    lines.push(b'\n');
                    if self.text.peek() != b'"' {
                        break;
                    }
                }
            }
            b"uselistorder" | b"uselistorder_bb" => skip_use_list_order(&mut self.text)?,
            _ => return Err(before.expected(AN_ITEM)),
        }
        Ok(())
    }

    fn defined_name(&mut self) -> Result<Name<'a>> {
        let name = self.text.name()?;
        self.text.expect(b'=')?;
        Ok(name)
    }

    /// Passes `^1 = gv: (...)` or `^2 = flags: 8`, which only ThinLTO has a use for.
    fn summary_entry(&mut self) -> Result<()> {
        self.defined_name()?;
        self.text.word();
        self.text.expect(b':')?;
        self.text.skip()
    }

    fn target(&mut self) -> Result<()> {
        let is_triple = self.text.eat_word("triple");
        if !is_triple && !self.text.eat_word("datalayout") {
            return Err(self.text.expected("'triple' or 'datalayout'"));
        }
        self.text.expect(b'=')?;
        let (pos, value) = (self.text.pos(), self.text.string()?);
        *if is_triple { &mut self.triple } else { &mut self.layout } = (value, pos);
        Ok(())
    }

    fn named_type(&mut self) -> Result<()> {
        let before = self.text;
        let name = self.defined_name()?;
        self.text.expect_word("type")?;
        let Entry::Vacant(entry) = self.index.type_names.entry(name) else { return Err(defined_twice(before)) };
        entry.insert(self.index.named_types.len());
        self.index.named_types.push(NamedType::new(before.pos(), self.text.pos()));
        self.pass(before.pos(), skip_to_next_item);
        Ok(())
    }

    fn comdat(&mut self) -> Result<()> {
        let before = self.text;
        let name = self.defined_name()?;
        self.text.expect_word("comdat")?;
        let kind = self.text.choose(&ComdatKind::NAMES).ok_or_else(|| self.text.expected("a kind of comdat"));
        if self.index.comdats.is_empty() {
            self.index.comdats.reserve(self.text.rest().len() / BYTES_PER_NAME);
        }
        let Entry::Vacant(entry) = self.index.comdats.entry(name.clone()) else { return Err(defined_twice(before)) };
        entry.insert(self.module.comdats.push(Comdat { name, kind: kind.clone().unwrap_or(ComdatKind::Any) }));
        kind.map(drop)
    }

    fn function(&mut self, start: Pos, has_body: bool) -> Result<()> {
        while self.text.peek() != b'@' {
            if self.text.at_end() || self.text.peek() == b'd' && starts_item(self.text) {
                return Err(Fault::at(start, "this function has no name; a name begins with '@'"));
            }
            self.text.skip()?;
        }
        let (name_pos, name) = (self.text.pos(), self.text.name()?);
        self.pass(start, if has_body { skip_definition } else { skip_to_next_item });
        self.add_global(name, start, name_pos);
        Ok(())
    }

    /// Passes the rest of an item that is parsed later. An open bracket in it is only a symptom, and
    /// the parser will find the place where the text goes wrong.
    fn pass(&mut self, start: Pos, skip: fn(&mut Lexer) -> Result<()>) {
        if let Err(fault) = skip(&mut self.text) {
            self.index.unclosed.add(fault);
            self.resume_after(start);
        }
    }

    /// Enters the item that runs from `start` to the cursor.
    fn add_global(&mut self, name: Name<'a>, start: Pos, name_pos: Pos) {
        let key = Name::Borrowed(self.names.alloc_slice_copy(&name));
        let mut name = key.clone();
        if key.first() == Some(&QUOTED_NUMBER) {
            name = self.text.at(name_pos).raw_name().map_or(name, unescape);
            self.quoted_numbers.push(name.clone());
        }
        let items = &mut self.outline.items;
        self.faults.note(verify::symbol_name(&name, name_pos));
        match self.module.by_name.entry(key) {
            Entry::Occupied(_) => return self.faults.add(defined_twice(self.text.at(name_pos))),
            Entry::Vacant(entry) => entry.insert(GlobalId::new(items.len())),
        };
        let end = self.text.pos();
        items.push(OutlineItem { name, text: start..end });
        if self.block_address.find(&self.module.source[start as usize..end as usize]).is_some() {
            let mut text = self.text.at(start);
            while text.pos() < end {
                if text.is_word("blockaddress") {
                    self.outline.block_addresses.push(text.pos());
                }
                if text.skip_token().is_err() {
                    break;
                }
            }
        }
    }

    /// Moves to the next line after `start` that begins with an item.
    fn resume_after(&mut self, start: Pos) {
        self.restarts += 1;
        let source = self.module.source;
        let lines = memchr::memchr_iter(b'\n', &source[start as usize..]).map(|offset| start as usize + offset + 1);
        let mut items = lines.filter(|&line| {
            let first = source[line..].iter().find(|&&byte| byte != b' ' && byte != b'\t');
            let near = &source[..source.len().min(scan::line_end(source, line) + RESTART_LOOKAHEAD)];
            first.is_some_and(|&first| first > b' ' && first != b';' && first != b'/')
                && starts_item(Lexer::new(near, line as Pos))
        });
        self.text.seek(items.next().unwrap_or(source.len()) as Pos);
    }
}

fn skip_definition(text: &mut Lexer) -> Result<()> {
    while text.peek() != b'{' {
        match text.rest() {
            [b'!', b'{', ..] => metadata::skip_node(text)?,
            [b'd', ..] if starts_item(*text) => return Err(text.expected("'{'")),
            _ => text.skip()?,
        }
    }
    text.skip_body()?;
    // A stray brace may have ended the body early.
    expect_item_end(*text)
}

fn skip_to_next_item(text: &mut Lexer) -> Result<()> {
    while !text.at_end() && !starts_item(*text) {
        text.skip()?;
    }
    Ok(())
}

/// Passes what follows `uselistorder`: a value, whose type may have braces too, and `, { 1, 0 }`.
pub fn skip_use_list_order(text: &mut Lexer) -> Result<()> {
    while !(text.eat(b',') && text.peek() == b'{') {
        if text.peek() == b'}' || starts_item(*text) {
            return Err(text.expected("',' and a list of indices"));
        }
        text.skip()?;
    }
    text.skip_group()
}

pub fn expect_item_end(text: Lexer) -> Result<()> {
    if text.at_end() || starts_item(text) { Ok(()) } else { Err(text.expected(AN_ITEM)) }
}

pub fn starts_item(mut text: Lexer) -> bool {
    match text.peek() {
        b'%' => text.name().is_ok() && text.eat(b'=') && text.is_word("type"),
        b'@' | b'$' | b'!' | b'^' => text.name().is_ok() && text.peek() == b'=',
        b'a' | b'd' | b'm' | b's' | b't' | b'u' => {
            let word = text.word();
            KEYWORDS.iter().any(|keyword| keyword.as_bytes() == word) && !matches!(text.peek(), b':' | b'(')
        }
        _ => false,
    }
}

fn defined_twice(name: Lexer) -> Fault {
    name.fault(format!("'{}' is defined twice", name.token()))
}
