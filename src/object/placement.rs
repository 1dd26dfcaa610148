//! Which section each thing belongs in. The names are llc's, which linker scripts expect.

use object::elf::{self, SectionFlags, SectionType};
use rustc_hash::FxHashMap;

use super::sink::{Group, Section};
use crate::assemble::{Symbol, names};
use crate::config::Config;
use crate::ir::{Data, Global, GlobalId, GlobalKind, Module, Structor};

const fn flags(extra: &[SectionFlags]) -> SectionFlags {
    match extra {
        [] => elf::SHF_ALLOC,
        [first, rest @ ..] => SectionFlags(first.0 | flags(rest).0),
    }
}

pub const READ_ONLY: SectionFlags = flags(&[]);
const CODE: SectionFlags = flags(&[elf::SHF_EXECINSTR]);
const WRITABLE: SectionFlags = flags(&[elf::SHF_WRITE]);
const THREAD_LOCAL: SectionFlags = flags(&[elf::SHF_WRITE, elf::SHF_TLS]);

/// Names that decide a section's type and some of its flags, also with a dot and more after them.
const SPECIAL_NAMES: [(&str, SectionType, SectionFlags); 9] = [
    (".text", elf::SHT_PROGBITS, CODE),
    (".data", elf::SHT_PROGBITS, WRITABLE),
    (".bss", elf::SHT_NOBITS, WRITABLE),
    (".tdata", elf::SHT_PROGBITS, THREAD_LOCAL),
    (".tbss", elf::SHT_NOBITS, THREAD_LOCAL),
    (".init_array", elf::SHT_INIT_ARRAY, WRITABLE),
    (".fini_array", elf::SHT_FINI_ARRAY, WRITABLE),
    (".preinit_array", elf::SHT_PREINIT_ARRAY, WRITABLE),
    (".note", elf::SHT_NOTE, READ_ONLY),
];

const DEFAULT_PRIORITY: u32 = 65535;

/// Whether `name` is `prefix`, or starts with it and a dot.
pub fn is_in_family(name: &[u8], prefix: &str) -> bool {
    matches!(name.strip_prefix(prefix.as_bytes()), Some([] | [b'.', ..]))
}

fn special(name: &[u8]) -> (SectionType, SectionFlags) {
    let special = SPECIAL_NAMES.iter().find(|special| is_in_family(name, special.0));
    special.map_or((elf::SHT_PROGBITS, READ_ONLY), |&(_, kind, flags)| (kind, flags))
}

fn standard(name: &str) -> Section<'_> {
    let (kind, flags) = special(name.as_bytes());
    Section::new(name, kind, flags)
}

pub fn is_zero(data: &Data) -> bool {
    data.references.is_empty() && data.bytes.iter().all(|&byte| byte == 0)
}

/// Where the linker may share equal constants of one size.
pub fn constants(size: u32) -> Option<Section<'static>> {
    let name = match size {
        4 => ".rodata.cst4",
        8 => ".rodata.cst8",
        16 => ".rodata.cst16",
        32 => ".rodata.cst32",
        _ => return None,
    };
    Some(Section { entry_size: size, ..Section::new(name, elf::SHT_PROGBITS, flags(&[elf::SHF_MERGE])) })
}

/// Where the linker may share equal strings, if `data` is one: it ends at its only zero.
fn strings(data: &Data, size: u32, align: u32) -> Option<Section<'static>> {
    let width = u32::from(data.char_size?);
    let length = size.checked_sub(width)? as usize;
    let whole = match data.runs[..] {
        [] => length == 0,
        [(0, stored)] => stored as usize >= length,
        _ => false,
    };
    let (text, end) = data.bytes.split_at_checked(length).filter(|_| whole)?;
    let is_null = |character: &[u8]| character.iter().all(|&byte| byte == 0);
    let has_null = if width == 1 { text.contains(&0) } else { text.chunks(width as usize).any(is_null) };
    if has_null || !is_null(end) || align < width {
        return None;
    }
    let name = match (width, align) {
        (1, 1) => b".rodata.str1.1".into(),
        _ => format!(".rodata.str{width}.{align}").into_bytes().into(),
    };
    let flags = flags(&[elf::SHF_MERGE, elf::SHF_STRINGS]);
    Some(Section { name, kind: elf::SHT_PROGBITS, flags, entry_size: width, group: None })
}

pub struct Placement<'a> {
    module: &'a Module<'a>,
    config: &'a Config,
    /// A section that the module names gets the flags that all its members need.
    named_flags: FxHashMap<&'a [u8], SectionFlags>,
}

impl<'a> Placement<'a> {
    pub fn new(module: &'a Module<'a>, config: &'a Config) -> Self {
        let mut this = Self { module, config, named_flags: FxHashMap::default() };
        for global in module.globals.values().filter(|global| global.is_defined()) {
            if let Some(name) = &global.section {
                let needed = this.by_contents(global).flags;
                this.named_flags.entry(name).or_insert_with(|| special(name).1).0 |= needed.0;
            }
        }
        this
    }

    fn by_contents(&self, global: &Global) -> Section<'static> {
        let GlobalKind::Variable { constant, init: Some(data), .. } = &global.kind else { return standard(".text") };
        standard(match (global.tls.is_some(), *constant) {
            (true, _) if is_zero(data) => ".tbss",
            (true, _) => ".tdata",
            (_, false) if is_zero(data) => ".bss",
            (_, false) => ".data",
            // The dynamic linker writes these addresses, and then protects them.
            _ if self.config.pic && data.references.iter().any(|reference| reference.minus.is_none()) => ".data.rel.ro",
            _ => ".rodata",
        })
    }

    fn mergeable(global: &Global) -> Option<Section<'static>> {
        let GlobalKind::Variable { constant: true, size, init: Some(ref data) } = global.kind else { return None };
        let shareable = global.unnamed_addr && names::is_local(global) && global.comdat.is_none() && !global.retained;
        if !shareable || global.tls.is_some() || !data.references.is_empty() {
            return None;
        }
        let align = global.align.bytes();
        strings(data, size, align).or_else(|| constants(size).filter(|_| align <= size))
    }

    /// The section of a function or a variable.
    pub fn global(&self, id: GlobalId) -> Section<'a> {
        let global = &self.module[id];
        let mut section = if let Some(name) = &global.section {
            let flags = self.named_flags[&name[..]];
            Section { name: name[..].into(), kind: special(name).0, flags, entry_size: 0, group: self.group(id) }
        } else if let Some(shared) = Self::mergeable(global) {
            shared
        } else {
            self.owned_by(id, self.by_contents(global))
        };
        if global.retained {
            section.flags.0 |= elf::SHF_GNU_RETAIN.0;
        }
        section
    }

    pub fn jump_tables(&self, function: GlobalId) -> Section<'a> {
        self.owned_by(function, standard(".rodata"))
    }

    pub fn exceptions(&self, function: GlobalId) -> Section<'a> {
        self.owned_by(function, standard(".gcc_except_table"))
    }

    /// The section of a [`Symbol::Pointer`]. All modules share the one to a global that they share.
    pub fn pointer(&self, id: GlobalId) -> Section<'a> {
        if names::is_local(&self.module[id]) {
            return self.owned_by(id, standard(".data"));
        }
        let name = names::name(self.module, Symbol::Pointer(id));
        let section = Section { name: [b".data.", &name[..]].concat().into(), ..standard(".data") };
        Section { group: Some(Group { name, deduplicate: true }), ..section }
    }

    /// The section of an entry in `.init_array` or `.fini_array`.
    pub fn structor(&self, array: &'a str, structor: &Structor) -> Section<'a> {
        let mut section = standard(array);
        if structor.priority != DEFAULT_PRIORITY {
            section.name = format!("{array}.{}", structor.priority).into_bytes().into();
        }
        Section { group: structor.associated.and_then(|id| self.group(id)), ..section }
    }

    /// Gives a global a section of its own, if the linker must be able to keep or drop it alone.
    fn owned_by(&self, id: GlobalId, section: Section<'a>) -> Section<'a> {
        let global = &self.module[id];
        let asked = match global.kind {
            GlobalKind::Function { .. } => self.config.function_sections,
            _ => self.config.data_sections,
        };
        if !asked && global.comdat.is_none() && !global.retained {
            return section;
        }
        let name = [&section.name, &b"."[..], &names::name(self.module, Symbol::Global(id))].concat().into();
        Section { name, group: self.group(id), ..section }
    }

    fn group(&self, id: GlobalId) -> Option<Group<'a>> {
        let comdat = &self.module.comdats[self.module[id].comdat?];
        Some(Group { name: names::unmangled(&comdat.name).into(), deduplicate: comdat.deduplicate })
    }
}
