//! The names and kinds of ELF's sections.

use crate::assemble::{Symbol, names};
use crate::ir::{ComdatKind, Data, Global, GlobalId, GlobalKind, Linkage, Module, Structor};
use crate::object::placement::{DEFAULT_PRIORITY, SectionUse};
use crate::object::section::{Group, Section, SectionFlags, SectionKind};

const THREAD_LOCAL: SectionFlags = SectionFlags::DATA.union(SectionFlags::THREAD_LOCAL);
const MERGEABLE: SectionFlags = SectionFlags::LOADED.union(SectionFlags::MERGEABLE);

/// Names that decide a section's type and some of its flags, also with a dot and more after them.
const SPECIAL_NAMES: [(&str, SectionKind, SectionFlags); 9] = [
    (".text", SectionKind::Bytes, SectionFlags::CODE),
    (".data", SectionKind::Bytes, SectionFlags::DATA),
    (".bss", SectionKind::Zeros, SectionFlags::DATA),
    (".tdata", SectionKind::Bytes, THREAD_LOCAL),
    (".tbss", SectionKind::Zeros, THREAD_LOCAL),
    (".init_array", SectionKind::InitArray, SectionFlags::DATA),
    (".fini_array", SectionKind::FiniArray, SectionFlags::DATA),
    (".preinit_array", SectionKind::PreinitArray, SectionFlags::DATA),
    (".note", SectionKind::Note, SectionFlags::LOADED),
];

/// Tools read these from the file, and the program does not.
const UNLOADED_NAMES: [&str; 7] =
    [".llvmbc", ".llvmcmd", ".llvm.lto", "__llvm_covmap", "__llvm_covfun", "__llvm_covdata", "__llvm_covnames"];

/// Whether `name` is `prefix`, or starts with it and a dot.
pub fn is_in_family(name: &[u8], prefix: &str) -> bool {
    matches!(name.strip_prefix(prefix.as_bytes()), Some([] | [b'.', ..]))
}

fn by_name(name: &[u8]) -> Section<'_> {
    let special = SPECIAL_NAMES.iter().find(|special| is_in_family(name, special.0));
    let (kind, flags) = special.map_or((SectionKind::Bytes, SectionFlags::LOADED), |&(_, kind, flags)| (kind, flags));
    Section { name: name.into(), ..Section::new("", kind, flags) }
}

pub fn standard(holding: SectionUse) -> Section<'static> {
    by_name(match holding {
        SectionUse::Code => b".text",
        SectionUse::Data => b".data",
        SectionUse::Zeros => b".bss",
        SectionUse::ReadOnly => b".rodata",
        SectionUse::Relocated => b".data.rel.ro",
        SectionUse::ThreadData => b".tdata",
        SectionUse::ThreadZeros => b".tbss",
        SectionUse::ExceptionTables => b".gcc_except_table",
    })
}

/// A section that the module names, and whose members need `flags`.
pub fn named<'a>(
    module: &'a Module,
    global: &Global,
    name: &'a [u8],
    flags: SectionFlags,
    is_zeros: bool,
) -> Section<'a> {
    let usual = by_name(name);
    let is_unloaded = UNLOADED_NAMES.iter().any(|unloaded| unloaded.as_bytes() == name);
    Section {
        kind: if is_zeros { SectionKind::Zeros } else { usual.kind },
        flags: if is_unloaded { SectionFlags::empty() } else { usual.flags | flags },
        group: group(module, global),
        ..usual
    }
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
    Some(Section { entry_size: size, ..Section::new(name, SectionKind::Bytes, MERGEABLE) })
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
    Some(Section { name, entry_size: width, ..Section::new("", SectionKind::Bytes, MERGEABLE | SectionFlags::STRINGS) })
}

pub fn mergeable(global: &Global) -> Option<Section<'static>> {
    let GlobalKind::Variable { constant: true, size, init: Some(ref data) } = global.kind else { return None };
    let shareable = global.unnamed_addr && names::is_local(global) && !stands_apart(global);
    if !shareable || global.tls.is_some() || !data.references.is_empty() {
        return None;
    }
    let align = global.align.bytes();
    strings(data, size, align).or_else(|| constants(size).filter(|_| align <= size))
}

/// Whether the linker must be able to keep or drop it alone.
fn stands_apart(global: &Global) -> bool {
    let is_associated = global.annotations.as_ref().is_some_and(|annotations| annotations.associated.is_some());
    global.comdat.is_some() || global.retained || is_associated
}

/// The global with whose section a global's own is kept.
pub fn associated(module: &Module, global: &Global) -> Option<GlobalId> {
    let has_section = |other: &Global| other.is_defined() && other.linkage != Linkage::Common;
    global.annotations.as_ref()?.associated.filter(|&other| has_section(&module[other]))
}

/// Gives a global a section of its own, if it needs one.
pub fn owned_by<'a>(module: &'a Module, id: GlobalId, section: Section<'a>, is_asked: bool) -> Section<'a> {
    if !is_asked && !stands_apart(&module[id]) {
        return section;
    }
    let name = [&section.name, &b"."[..], &names::name(module, Symbol::Global(id))].concat().into();
    Section { name, group: group(module, &module[id]), ..section }
}

/// The section of a [`Symbol::Pointer`] that all modules share.
pub fn shared_pointer<'a>(module: &'a Module, id: GlobalId) -> Section<'a> {
    let name = names::name(module, Symbol::Pointer(id));
    let section = Section { name: [b".data.", &name[..]].concat().into(), ..by_name(b".data") };
    Section { group: Some(Group { name, kind: ComdatKind::Any }), ..section }
}

pub fn structor<'a>(module: &'a Module, is_destructor: bool, structor: &Structor) -> Section<'a> {
    let array = if is_destructor { ".fini_array" } else { ".init_array" };
    let mut section = by_name(array.as_bytes());
    if structor.priority != DEFAULT_PRIORITY {
        section.name = format!("{array}.{}", structor.priority).into_bytes().into();
    }
    Section { group: structor.associated.and_then(|id| group(module, &module[id])), ..section }
}

fn group<'a>(module: &'a Module, global: &Global) -> Option<Group<'a>> {
    let comdat = &module.comdats[global.comdat?];
    Some(Group { name: names::unmangled(&comdat.name).into(), kind: comdat.kind })
}
