//! Everything that a module puts in its file, in order.

use rustc_hash::FxHashSet;

use super::debug::DebugWriter;
use super::placement::{self, Placement, SectionUse};
use super::section::{Section, SectionFlags, SectionKind, SymbolAttributes, SymbolBinding, SymbolKind};
use super::sink::{DataAddress, Sink};
use super::{coff, elf};
use crate::assemble::{Compiled, FixupKind, Job, Symbol, names};
use crate::ir::{
    Data, Fault, FunctionFlags, GlobalId, GlobalKind, Linkage, Module, Pos, Reference, Result, Structor, Visibility,
};
use crate::target::{ObjectFormat, Toolchain};

const FUNCTION_ALIGN: u32 = 16;
const NOP: u8 = 0x90;
const ENDBR_BYTES: i32 = 4;

pub const PRODUCER: &str = concat!("icefold ", env!("CARGO_PKG_VERSION"));

/// Gives the `.dwo` file, if there is one.
pub fn write<'a>(
    job: Job<'a>,
    placement: Placement<'a>,
    functions: Vec<Compiled>,
    mut debug: DebugWriter<'_>,
    sink: &mut impl Sink<'a>,
) -> Result<Option<super::Image>> {
    let Job { module, config, .. } = job;
    let mut contents = ModuleWriter { module, pic: config.pic, placement, sink };
    let (mut pointers, mut handlers) = (Vec::new(), Vec::new());
    for mut function in functions {
        debug.take_from(&mut function);
        contents.function(&function)?;
        handlers.extend(function.handler);
        if config.pic {
            pointers.extend(function.personality.into_iter().chain(function.type_infos));
        }
    }
    for id in module.globals.keys().filter(|&id| !job.dropped.contains(id)) {
        contents.global(id)?;
    }
    let mut seen = FxHashSet::default();
    pointers.into_iter().filter(|&id| seen.insert(id)).for_each(|id| contents.pointer(id));
    contents.structors(false, &module.constructors);
    contents.structors(true, &module.destructors);
    let dwo = debug.finish(&contents.placement, contents.sink)?;
    match module.system.format {
        ObjectFormat::Elf => elf::notes::write(module, contents.sink),
        ObjectFormat::Coff => {
            coff::handlers::write(job, handlers, contents.sink);
            coff::linker_options::write(job, contents.sink)?;
        }
    }
    Ok(dwo)
}

fn holds_only_zeros(section: &Section, pos: Pos) -> Fault {
    Fault::at(pos, format!("section '{}' can hold only zeros", String::from_utf8_lossy(&section.name)))
}

struct ModuleWriter<'a, 's, S> {
    module: &'a Module<'a>,
    pic: bool,
    placement: Placement<'a>,
    sink: &'s mut S,
}

impl<'a, S: Sink<'a>> ModuleWriter<'a, '_, S> {
    fn function(&mut self, function: &Compiled) -> Result<()> {
        let id = function.id;
        for (index, constant) in function.constants.iter().enumerate() {
            let size = u32::from(constant.size);
            self.sink.enter(&self.placement.constants(size), size);
            self.sink.label(Symbol::Constant(id, index as u32));
            self.sink.bytes(&constant.bits.map(u128::to_le_bytes).as_flattened()[..size as usize]);
        }

        let global = &self.module[id];
        let usual = if global.function_flags().contains(FunctionFlags::OPT_SIZE) { 1 } else { FUNCTION_ALIGN };
        let section = self.placement.global(id);
        if section.kind == SectionKind::Zeros {
            return Err(holds_only_zeros(&section, global.pos));
        }
        self.sink.enter(&section, global.align.bytes().max(usual).max(function.align));
        if let Some(words) = global.prefix.get() {
            // The prefix ends where the function starts, and both keep its alignment.
            let (length, align) = (size_of_val(words) as u32, global.align.bytes().max(function.align));
            self.sink.zeros(length.next_multiple_of(align) - length);
            self.sink.bytes(words.map(u32::to_le_bytes).as_flattened());
        }
        let is_hooked = global.function_flags().contains(FunctionFlags::HOOKED);
        let [before, after] = ["prefix", "entry"].map(|part| {
            is_hooked.then(|| global.number_attribute(&format!("patchable-function-{part}"))).flatten().unwrap_or(0)
        });
        self.sink.bytes(&vec![NOP; before as usize]);
        self.define(id);
        self.sink.code(function);
        if before + after > 0 {
            self.list_patchable_entry(id, before);
        }

        if !function.tables.bytes.is_empty() {
            self.sink.enter(&self.placement.jump_tables(id), 4);
            self.sink.label(Symbol::Tables(id));
            self.sink.part(&function.tables);
        }
        if !function.exceptions.bytes.is_empty() {
            self.sink.enter(&self.placement.exceptions(id), if function.handler.is_some() { 4 } else { 1 });
            self.sink.label(Symbol::Exceptions(id));
            self.sink.part(&function.exceptions);
        }
        Ok(())
    }

    /// Records where a function's no-ops begin, of which some lie `before` its entry.
    fn list_patchable_entry(&mut self, id: GlobalId, before: u32) {
        let global = &self.module[id];
        let is_marked =
            self.module.flags.cf_protection_branch && !global.function_flags().contains(FunctionFlags::NO_CF_CHECK);
        let addend = if before == 0 && is_marked { ENDBR_BYTES } else { -(before as i32) };
        let name = global.string_attribute("patchable-function-entry-section").filter(|name| !name.is_empty());
        let section = Section {
            name: name.unwrap_or(b"__patchable_function_entries").into(),
            group: self.placement.global(id).group,
            associated: Some(Symbol::Global(id)),
            ..Section::new("", SectionKind::Bytes, SectionFlags::DATA)
        };
        if self.module.system.format == ObjectFormat::Elf {
            self.sink.enter(&section, 4);
            self.sink.address(DataAddress { addend, ..DataAddress::of(Symbol::Start(id)) });
        }
    }

    fn describe(&mut self, id: GlobalId) {
        self.sink.describe(Symbol::Global(id), SymbolAttributes::of(self.module, &self.module[id]));
    }

    fn define(&mut self, id: GlobalId) {
        self.describe(id);
        self.sink.label(Symbol::Global(id));
        if names::has_local_alias(self.module, self.pic, id) {
            self.sink.label(Symbol::LocalAlias(id));
        }
    }

    /// Anything but the code of a function.
    fn global(&mut self, id: GlobalId) -> Result<()> {
        let global = &self.module[id];
        match global.kind {
            _ if !global.is_defined() => self.describe(id),
            GlobalKind::Variable { size, .. } if global.linkage == Linkage::Common && global.tls.is_none() => {
                self.describe(id);
                self.sink.common(id, size.max(1), global.align.bytes());
            }
            GlobalKind::Variable { size, init: Some(ref data), .. } => self.variable(id, size, data)?,
            GlobalKind::Alias { target, offset, size, is_function } => {
                self.describe(id);
                self.sink.alias(Symbol::Global(id), target, offset);
                if names::has_local_alias(self.module, self.pic, id) {
                    self.sink.alias(Symbol::LocalAlias(id), target, offset);
                }
                if !is_function {
                    self.sink.size(Symbol::Global(id), size);
                }
            }
            GlobalKind::IFunc { resolver } => {
                self.describe(id);
                self.sink.alias(Symbol::Global(id), resolver, 0);
            }
            GlobalKind::Variable { .. } | GlobalKind::Function { .. } | GlobalKind::Label { .. } => {}
        }
        Ok(())
    }

    fn variable(&mut self, id: GlobalId, size: u32, data: &Data) -> Result<()> {
        let global = &self.module[id];
        let section = self.placement.global(id);
        self.sink.enter(&section, global.align.bytes());
        self.define(id);
        if section.kind != SectionKind::Zeros {
            self.data(id, size, data);
        } else if placement::is_zero(data) {
            self.sink.zeros(size);
        } else {
            return Err(holds_only_zeros(&section, global.pos));
        }
        self.sink.size(Symbol::Global(id), size);
        Ok(())
    }

    /// Runs of bytes and references, with zeros for whatever neither covers.
    fn data(&mut self, id: GlobalId, size: u32, data: &Data) {
        let mut stored = &data.bytes[..];
        let runs = data.runs.iter().map(|&(start, len)| (start, stored.split_off(..len as usize).unwrap_or_default()));
        let mut runs = runs.peekable();
        let mut at = 0;
        for reference in data.references.iter().map(Some).chain([None]) {
            let end = reference.map_or(size, |reference| reference.offset);
            while at < end {
                while runs.next_if(|&(start, bytes)| start + bytes.len() as u32 <= at).is_some() {}
                let (start, bytes) = runs.peek().copied().unwrap_or((end, &[]));
                if at < start {
                    self.sink.zeros(start.min(end) - at);
                    at = start.min(end);
                } else {
                    let stop = end.min(start + bytes.len() as u32);
                    self.sink.bytes(&bytes[(at - start) as usize..(stop - start) as usize]);
                    at = stop;
                }
            }
            if let Some(reference) = reference {
                self.sink.address(self.address(id, reference));
                at += u32::from(reference.size);
            }
        }
    }

    fn address(&self, holder: GlobalId, reference: &Reference) -> DataAddress {
        let Reference { size, target, minus, addend, .. } = *reference;
        let (module, annotations) = (self.module, self.module[target].annotations.as_ref());
        let (kind, minus) = match minus {
            Some(base) if module.system.is_coff() && size == 4 && *module[base].name == *b"__ImageBase" => {
                (FixupKind::ImageOffset, None)
            }
            Some(_) if annotations.is_some_and(|it| it.has_local_equivalent) && !module[target].dso_local => {
                (FixupKind::Plt, minus)
            }
            _ => (FixupKind::Absolute, minus),
        };
        let (target, minus) = (Symbol::Global(target), minus.map(Symbol::Global));
        DataAddress { size, kind, target, minus, addend, pos: module[holder].pos }
    }

    fn pointer(&mut self, id: GlobalId) {
        let symbol = Symbol::Pointer(id);
        if names::is_local(&self.module[id]) {
            self.sink.enter(&self.placement.owned_by(id, SectionUse::Data), 4);
        } else {
            self.sink.enter(&elf::sections::shared_pointer(self.module, id), 4);
            let shared = SymbolAttributes {
                binding: SymbolBinding::Weak,
                kind: SymbolKind::Data,
                visibility: Visibility::Hidden,
            };
            self.sink.describe(symbol, shared);
            self.sink.size(symbol, 4);
        }
        self.sink.label(symbol);
        self.sink.address(DataAddress::of(Symbol::Global(id)));
    }

    fn structors(&mut self, are_destructors: bool, structors: &[Structor]) {
        // An entry for data that another module defines is that module's to run.
        let is_ours = |structor: &&Structor| structor.associated.is_none_or(|id| self.module[id].is_defined());
        let mut ours: Vec<_> = structors.iter().filter(is_ours).collect();
        // MinGW runs each list in the opposite direction to ELF, and C++'s inline variables depend on the order.
        if self.module.system.is_coff() && self.module.system.toolchain == Toolchain::Gnu {
            ours.reverse();
        }
        for structor in ours {
            self.sink.enter(&self.placement.structor(are_destructors, structor), 4);
            self.sink.address(DataAddress::of(Symbol::Global(structor.function)));
        }
    }
}
