//! The names and kinds of COFF's sections. The linker joins those that differ only after a `$`, sorted by name.

use crate::assemble::{Job, OutputForm, Symbol, names};
use crate::ir::{ComdatKind, Fault, Global, GlobalId, GlobalKind, Linkage, Module, Result, Structor};
use crate::object::placement::{DEFAULT_PRIORITY, SectionUse};
use crate::object::section::{Group, Section, SectionFlags, SectionKind};
use crate::target::{ExceptionModel, System, Toolchain};

/// A section header has four bits for it.
const MOST_ALIGNMENT: u32 = 8192;
/// Microsoft's linker aligns a common symbol by its size, up to this.
const MOST_COMMON_ALIGNMENT: u32 = 32;

/// Refuses a definition that COFF cannot express.
pub fn check(module: &Module, global: &Global) -> Result<()> {
    let is_plain_common = global.linkage == Linkage::Common && module.system.toolchain == Toolchain::Microsoft;
    let most = if is_plain_common { MOST_COMMON_ALIGNMENT } else { MOST_ALIGNMENT };
    let has_key =
        |key: GlobalId| module[key].is_defined() && module[names::aliasee(module, key)].comdat == global.comdat;
    let complaint = match global.kind {
        GlobalKind::IFunc { .. } => "Windows has no ifuncs".into(),
        _ if global.align.bytes() > most => format!("COFF cannot align this to more than {most} bytes"),
        _ if global.comdat.is_some() && !key_symbol(module, global).is_some_and(has_key) => {
            "in COFF, a comdat needs a member that has its name".into()
        }
        _ => return Ok(()),
    };
    Err(Fault::at(global.pos, complaint))
}

pub fn standard(holding: SectionUse, system: &System) -> Section<'static> {
    let (name, kind, flags) = match holding {
        SectionUse::Code => (".text", SectionKind::Bytes, SectionFlags::CODE),
        SectionUse::Data => (".data", SectionKind::Bytes, SectionFlags::DATA),
        SectionUse::Zeros => (".bss", SectionKind::Zeros, SectionFlags::DATA),
        SectionUse::ReadOnly | SectionUse::Relocated => (".rdata", SectionKind::Bytes, SectionFlags::LOADED),
        SectionUse::ThreadData | SectionUse::ThreadZeros => (".tls$", SectionKind::Bytes, SectionFlags::DATA),
        SectionUse::ExceptionTables => match system.exceptions {
            ExceptionModel::Dwarf => (".gcc_except_table", SectionKind::Bytes, SectionFlags::LOADED),
            ExceptionModel::Funclets => (".xdata", SectionKind::Bytes, SectionFlags::LOADED),
        },
    };
    Section::new(name, kind, flags)
}

/// The symbol that names a global's comdat.
fn key_symbol(module: &Module, global: &Global) -> Option<GlobalId> {
    module.by_name.get(&module.comdats[global.comdat?].name).copied()
}

/// GNU's tools tell comdats apart by the names of their sections, which end in the key's.
fn named_after<'a>(job: Job<'a>, section: Section<'a>, key: GlobalId) -> Section<'a> {
    if job.module.system.toolchain == Toolchain::Microsoft && job.form == OutputForm::Bytes {
        return section;
    }
    Section { name: [&section.name, &b"$"[..], names::unmangled(&job.module[key].name)].concat().into(), ..section }
}

/// For what is kept only with the section of `key`.
pub fn associate<'a>(job: Job<'a>, section: Section<'a>, key: GlobalId) -> Section<'a> {
    Section { associated: Some(Symbol::Global(key)), ..named_after(job, section, key) }
}

/// Puts a global in its comdat, or in one of its own if it is to stand apart.
pub fn of_global<'a>(job: Job<'a>, id: GlobalId, section: Section<'a>, apart: bool) -> Section<'a> {
    let (module, global) = (job.module, &job.module[id]);
    let (key, kind) = match global.comdat.zip(key_symbol(module, global)) {
        Some((comdat, key)) => (key, module.comdats[comdat].kind),
        None if apart && matches!(global.linkage, Linkage::External | Linkage::Internal) => {
            (id, ComdatKind::NoDeduplicate)
        }
        None => return section,
    };
    if names::aliasee(module, key) != id {
        return associate(job, section, key);
    }
    let group = Group { name: names::name(module, Symbol::Global(key)), kind };
    Section { group: Some(group), ..named_after(job, section, key) }
}

/// A section that the module names, and whose members need `flags`.
pub fn named<'a>(job: Job<'a>, id: GlobalId, name: &'a [u8], flags: SectionFlags) -> Section<'a> {
    let plain = Section { name: name.into(), ..Section::new("", SectionKind::Bytes, flags) };
    let section = of_global(job, id, plain, false);
    if job.form == OutputForm::Text { section } else { Section { name: name.into(), ..section } }
}

pub fn structor<'a>(job: Job<'a>, is_destructor: bool, structor: &Structor) -> Section<'a> {
    let (module, priority) = (job.module, structor.priority);
    let (name, flags) = match module.system.toolchain {
        Toolchain::Gnu => (gnu_structors(is_destructor, priority), SectionFlags::DATA),
        Toolchain::Microsoft => (microsoft_structors(is_destructor, priority), SectionFlags::LOADED),
    };
    let section = Section { name: name.into_bytes().into(), ..Section::new("", SectionKind::Bytes, flags) };
    match structor.associated.and_then(|id| key_symbol(module, &module[id])) {
        Some(key) if job.form == OutputForm::Bytes => Section { associated: Some(Symbol::Global(key)), ..section },
        // GNU ld's script takes `.ctors` by its exact name. In that ABI a guard variable prevents a second run.
        Some(key) if module.system.toolchain == Toolchain::Microsoft => associate(job, section, key),
        _ => section,
    }
}

/// The start-up code runs `.ctors` backwards.
fn gnu_structors(is_destructor: bool, priority: u32) -> String {
    let list = if is_destructor { ".dtors" } else { ".ctors" };
    match DEFAULT_PRIORITY.saturating_sub(priority) {
        0 => list.into(),
        rank => format!("{list}.{rank:05}"),
    }
}

/// The priorities 200 and 400 stand for `#pragma init_seg(compiler)` and `(lib)`.
fn microsoft_structors(is_destructor: bool, priority: u32) -> String {
    let (list, usual) = if is_destructor { (".CRT$XT", 'X') } else { (".CRT$XC", 'U') };
    match priority {
        DEFAULT_PRIORITY => format!("{list}{usual}"),
        200 => format!("{list}C"),
        400 => format!("{list}L"),
        ..200 => format!("{list}A{priority:05}"),
        201..400 => format!("{list}C{priority:05}"),
        _ => format!("{list}T{priority:05}"),
    }
}
