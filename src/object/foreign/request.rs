//! The text that the system's assembler is given.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::assemble::inline::{self, AsmSource};
use crate::assemble::{Compiled, Symbol, names, syntax_directive};
use crate::ir::{GlobalId, GlobalKind, Linkage, Module, Pos, Result};
use crate::object::placement::Placement;
use crate::object::section::{Section, SectionFlags, SectionKind, SymbolAttributes};
use crate::object::sink::{DataAddress, Sink};
use crate::object::text::Directives;
use crate::x86::Register;
use crate::x86::listing::{Cfi, Item, Listing};

/// What one of the sections that we add to the text is for.
#[derive(Clone, Copy)]
pub enum SectionRole {
    /// One inline statement: the function's index, and the statement's in its listing.
    Statement { function: usize, asm: usize, pos: Pos },
    /// An empty definition of one of the module's own, so that the text can give it other names.
    StandIn(GlobalId),
    /// A use of one of the module's declarations, to see whether the text renames it.
    Probe(GlobalId),
}

/// Starts the name of each of those sections, and of the symbol that ends a statement. The index of
/// the role follows.
pub const SECTION_PREFIX: &str = ".icefold.";
pub const END_PREFIX: &str = ".icefold.end.";

#[derive(Default)]
pub struct Request {
    pub text: Vec<u8>,
    pub roles: Vec<SectionRole>,
    /// The operands of statements, by name.
    pub operands: FxHashMap<Vec<u8>, Symbol>,
    /// The module's globals, by their names in the object.
    pub globals: FxHashMap<Vec<u8>, GlobalId>,
    /// Where each piece of the user's starts in the text, and in the source.
    origins: Vec<(usize, Pos)>,
}

impl Request {
    /// `None` if there is nothing but comments to assemble.
    pub fn new<'a>(module: &'a Module<'a>, placement: &Placement<'a>, functions: &[Compiled]) -> Result<Option<Self>> {
        let mut writer =
            RequestWriter { module, out: Directives::bare(module), request: Self::default(), words: Vec::new() };
        if let Some((pos, text)) = &module.asm {
            let source = AsmSource::new(text);
            if !source.is_blank {
                writer.user_text(*pos, &source.text);
            }
        }
        for (index, function) in functions.iter().enumerate() {
            if let Some(listing) = &function.waiting {
                writer.function(index, function.id, listing, placement)?;
            }
        }
        if writer.request.origins.is_empty() {
            return Ok(None);
        }
        writer.named_globals();
        Ok(Some(Self { text: writer.out.into_text(), ..writer.request }))
    }

    /// The source of a line of the text, or of the piece before it.
    pub fn pos_of_line(&self, line: usize) -> Pos {
        let end = line.checked_sub(1).and_then(|index| memchr::memchr_iter(b'\n', &self.text).nth(index));
        let reached = self.origins.partition_point(|origin| origin.0 <= end.unwrap_or(0));
        self.origins[reached.saturating_sub(1)].1
    }
}

struct RequestWriter<'a> {
    module: &'a Module<'a>,
    out: Directives<'a>,
    request: Request,
    /// The words of the user's text.
    words: Vec<Vec<u8>>,
}

fn mentions(text: &[u8], word: &str) -> bool {
    memchr::memmem::find(text, word.as_bytes()).is_some()
}

impl<'a> RequestWriter<'a> {
    fn user_text(&mut self, pos: Pos, text: &[u8]) {
        self.request.origins.push((self.out.text().len(), pos));
        self.out.raw(text);
        self.out.raw(b"\n");
        self.out.raw(syntax_directive(false));
        let is_in_name = |byte| names::is_plain_byte(byte) || byte == b'@' && self.module.system.is_coff();
        self.words.extend(text.split(|&byte| !is_in_name(byte)).filter(|word| !word.is_empty()).map(<[u8]>::to_vec));
    }

    fn section(&mut self, role: SectionRole) -> Section<'a> {
        let name = format!("{SECTION_PREFIX}{}", self.request.roles.len()).into_bytes().into();
        self.request.roles.push(role);
        Section { name, ..Section::new("", SectionKind::Bytes, SectionFlags::CODE) }
    }

    fn function(&mut self, function: usize, id: GlobalId, listing: &Listing, placement: &Placement<'a>) -> Result<()> {
        let mut frame = (Register::ESP, 4);
        for item in &listing.items {
            match *item {
                Item::Cfi(Cfi::Cfa(register, offset)) => frame = (register, offset),
                Item::Cfi(Cfi::CfaOffset(offset)) => frame.1 = offset,
                Item::Asm(index) => {
                    let asm = &listing.asms[index as usize];
                    let source = AsmSource::of(asm, self.module, id)?;
                    if source.is_blank {
                        continue;
                    }
                    for symbol in inline::words(asm).filter_map(|word| Symbol::of(word.target(), id)) {
                        self.request.operands.insert(names::name(self.module, symbol).into_owned(), symbol);
                    }
                    let role = SectionRole::Statement { function, asm: index as usize, pos: asm.pos };
                    // In the function's group, which the flag `?` passes on to other sections.
                    let group = placement.global(id).group.filter(|_| !self.module.system.is_coff());
                    let section = Section { group, ..self.section(role) };
                    self.statement(&section, asm.pos, asm.intel_dialect, &source.text, frame);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn statement(&mut self, section: &Section<'a>, pos: Pos, intel: bool, text: &[u8], frame: (Register, i32)) {
        let number = self.request.roles.len() - 1;
        self.request.origins.push((self.out.text().len(), pos));
        let before = self.out.text().len();
        self.out.enter(section, 1);
        let reenter = self.out.text()[before..].trim_ascii().to_vec();

        // The no-ops keep every rule in this entry, and make it advance to the statement's end.
        let has_rules = mentions(text, ".cfi_") && !mentions(text, ".cfi_startproc");
        if has_rules {
            let (register, offset) = (crate::assemble::unwind::number(frame.0), frame.1);
            self.out.raw(format!(".cfi_startproc\n.cfi_escape 0\n.cfi_def_cfa {register}, {offset}\n").as_bytes());
        }
        self.out.raw(syntax_directive(intel));
        // A statement that has put something in another section comes back with `.text`.
        let lines =
            text.split(|&byte| byte == b'\n').map(|line| if line.trim_ascii() == b".text" { &reenter } else { line });
        self.user_text(pos, &lines.collect::<Vec<_>>().join(&b'\n'));
        if has_rules {
            self.out.raw(b".cfi_escape 0\n.cfi_endproc\n");
        }
        // Later subsections would otherwise lie between the statement and the code that follows it.
        if mentions(text, ".subsection") {
            self.out.raw(format!("jmp {END_PREFIX}{number}\n.subsection 8191\n").as_bytes());
        }
        self.out.raw(format!("{END_PREFIX}{number}:\n").as_bytes());
    }

    fn named_globals(&mut self) {
        for (id, global) in self.module.globals.iter().filter(|(_, global)| names::keeps_name(global)) {
            let known =
                self.request.globals.entry(names::name(self.module, Symbol::Global(id)).into_owned()).or_insert(id);
            if global.is_defined() {
                *known = id;
            }
        }
        let mut seen = FxHashSet::default();
        let named = self.words.iter().filter_map(|word| self.request.globals.get(word).copied());
        for id in named.filter(|&id| seen.insert(id)).collect::<Vec<_>>() {
            let (global, symbol) = (&self.module[id], Symbol::Global(id));
            let is_special = global.linkage == Linkage::Common
                || matches!(global.kind, GlobalKind::IFunc { .. })
                || global.tls.is_some()
                || self.module.system.is_coff() && (global.linkage == Linkage::Weak || !global.is_defined());
            if is_special || !names::can_spell(self.module, global) {
                continue;
            }
            let section =
                self.section(if global.is_defined() { SectionRole::StandIn(id) } else { SectionRole::Probe(id) });
            self.out.enter(&section, 1);
            if global.is_defined() {
                self.out.describe(symbol, SymbolAttributes::of(self.module, global));
                self.out.label(symbol);
            } else {
                self.out.address(DataAddress::of(symbol));
            }
        }
    }
}
