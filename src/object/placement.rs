//! Which section each thing belongs in. The names are llc's, which linker scripts expect.

use rustc_hash::FxHashMap;

use super::section::{Section, SectionFlags};
use super::{coff, elf};
use crate::assemble::{Job, OutputForm, Symbol};
use crate::ir::{Data, Global, GlobalId, GlobalKind, Module, Result, Structor};
use crate::target::ObjectFormat;

pub const DEFAULT_PRIORITY: u32 = 65535;

/// What a section holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SectionUse {
    Code,
    Data,
    Zeros,
    ReadOnly,
    /// Constant, once the dynamic linker has written its addresses.
    Relocated,
    ThreadData,
    ThreadZeros,
    ExceptionTables,
}

pub fn is_zero(data: &Data) -> bool {
    data.references.is_empty() && data.bytes.iter().all(|&byte| byte == 0)
}

pub struct Placement<'a> {
    job: Job<'a>,
    module: &'a Module<'a>,
    /// A section that the module names gets the flags that all its members need.
    named_flags: FxHashMap<&'a [u8], SectionFlags>,
}

impl<'a> Placement<'a> {
    pub fn new(job: Job<'a>) -> Result<Self> {
        let module = job.module;
        let mut this = Self { job, module, named_flags: FxHashMap::default() };
        for global in module.globals.values().filter(|global| global.is_defined()) {
            if let Some(name) = this.stated_section(global) {
                let needed = this.standard(this.holding(global)).flags;
                *this.named_flags.entry(name).or_default() |= needed;
            }
            if module.system.is_coff() {
                coff::sections::check(module, global)?;
            }
        }
        Ok(this)
    }

    /// `#pragma clang section` names one for each sort of contents.
    fn stated_section(&self, global: &'a Global<'a>) -> Option<&'a [u8]> {
        global.section.as_deref().or_else(|| {
            global.strings.as_ref()?;
            let name = global.string_attribute(match self.holding(global) {
                SectionUse::Code => "implicit-section-name",
                SectionUse::Data => "data-section",
                SectionUse::Zeros => "bss-section",
                SectionUse::ReadOnly => "rodata-section",
                SectionUse::Relocated => "relro-section",
                _ => return None,
            });
            name.filter(|name| !name.is_empty())
        })
    }

    fn holding(&self, global: &Global) -> SectionUse {
        let GlobalKind::Variable { constant, init: Some(data), .. } = &global.kind else { return SectionUse::Code };
        let is_relocated = || self.job.config.pic && data.references.iter().any(|reference| reference.minus.is_none());
        match (global.tls.is_some(), *constant) {
            (true, _) if is_zero(data) => SectionUse::ThreadZeros,
            (true, _) => SectionUse::ThreadData,
            (_, false) if is_zero(data) => SectionUse::Zeros,
            (_, false) => SectionUse::Data,
            _ if is_relocated() => SectionUse::Relocated,
            _ => SectionUse::ReadOnly,
        }
    }

    fn standard(&self, holding: SectionUse) -> Section<'static> {
        match self.module.system.format {
            ObjectFormat::Elf => elf::sections::standard(holding),
            ObjectFormat::Coff => coff::sections::standard(holding, self.module.system),
        }
    }

    /// The section of a function or a variable.
    pub fn global(&self, id: GlobalId) -> Section<'a> {
        let (module, global) = (self.module, &self.module[id]);
        let named = self.stated_section(global).map(|name| (name, self.named_flags[name]));
        let mut section = match (module.system.format, named) {
            (ObjectFormat::Elf, Some((name, flags))) => {
                let is_zeros = global.section.is_none() && self.holding(global) == SectionUse::Zeros;
                elf::sections::named(module, global, name, flags, is_zeros)
            }
            (ObjectFormat::Elf, None) => {
                elf::sections::mergeable(global).unwrap_or_else(|| self.owned_by(id, self.holding(global)))
            }
            (ObjectFormat::Coff, Some((name, flags))) => coff::sections::named(self.job, id, name, flags),
            (ObjectFormat::Coff, None) => {
                let section = self.standard(self.holding(global));
                coff::sections::of_global(self.job, id, section, self.is_asked_apart(id))
            }
        };
        if module.system.format == ObjectFormat::Elf {
            section.flags.set(SectionFlags::RETAINED, global.retained);
            section.associated = elf::sections::associated(module, global).map(Symbol::Global);
        }
        if global.annotations.as_ref().is_some_and(|annotations| annotations.excluded) {
            section.flags = SectionFlags::EXCLUDED;
        }
        section
    }

    /// Of the floats and vectors of this size that code loads.
    pub fn constants(&self, size: u32) -> Section<'static> {
        match self.module.system.format {
            ObjectFormat::Elf => elf::sections::constants(size).expect("a constant has a usual size"),
            ObjectFormat::Coff => self.standard(SectionUse::ReadOnly),
        }
    }

    pub fn jump_tables(&self, function: GlobalId) -> Section<'a> {
        self.owned_by(function, SectionUse::ReadOnly)
    }

    pub fn exceptions(&self, function: GlobalId) -> Section<'a> {
        self.owned_by(function, SectionUse::ExceptionTables)
    }

    /// The section of a constructor's or a destructor's entry.
    pub fn structor(&self, is_destructor: bool, structor: &Structor) -> Section<'a> {
        match self.module.system.format {
            ObjectFormat::Elf => elf::sections::structor(self.module, is_destructor, structor),
            ObjectFormat::Coff => coff::sections::structor(self.job, is_destructor, structor),
        }
    }

    fn is_asked_apart(&self, id: GlobalId) -> bool {
        match self.module[id].kind {
            GlobalKind::Function { .. } => self.job.config.function_sections,
            _ => self.job.config.data_sections,
        }
    }

    /// For what belongs to a global, and must be kept or dropped with it.
    pub fn owned_by(&self, id: GlobalId, holding: SectionUse) -> Section<'a> {
        let section = self.standard(holding);
        match self.module.system.format {
            ObjectFormat::Elf => elf::sections::owned_by(self.module, id, section, self.is_asked_apart(id)),
            ObjectFormat::Coff => {
                let owner = self.global(id);
                match (&owner.group, owner.associated_global()) {
                    (None, None) => section,
                    // GNU as cannot associate sections.
                    _ if self.job.form == OutputForm::Text => owner,
                    (_, key) => coff::sections::associate(self.job, section, key.unwrap_or(id)),
                }
            }
        }
    }
}
