//! Everything that a module puts in its file, in order.

use object::elf;
use rustc_hash::FxHashSet;

use super::debug::DebugWriter;
use super::placement::{self, Placement};
use super::sink::{Address, Attributes, Section, Sink};
use crate::assemble::{Compiled, Job, Symbol, names};
use crate::ir::{Data, Fault, FunctionFlags, GlobalId, GlobalKind, Linkage, Module, Result, Structor, Visibility};

const FUNCTION_ALIGN: u32 = 16;

pub const PRODUCER: &str = concat!("icefold ", env!("CARGO_PKG_VERSION"));

pub fn write<'a>(
    job: Job<'a>,
    placement: Placement<'a>,
    functions: Vec<Compiled>,
    sink: &mut impl Sink<'a>,
) -> Result<()> {
    let Job { module, config, .. } = job;
    let mut contents = Contents { module, placement, sink };
    let mut debug = DebugWriter::new(module, job.metadata, job.form);
    let mut pointers = Vec::new();
    for mut function in functions {
        debug.function(&mut function, contents.sink);
        contents.function(&function);
        if config.pic {
            pointers.extend(function.personality.into_iter().chain(function.type_infos));
        }
    }
    for id in module.globals.keys() {
        contents.global(id)?;
    }
    let mut seen = FxHashSet::default();
    pointers.into_iter().filter(|&id| seen.insert(id)).for_each(|id| contents.pointer(id));
    contents.structors(".init_array", &module.constructors);
    contents.structors(".fini_array", &module.destructors);
    debug.finish(contents.sink);
    contents.notes();
    Ok(())
}

struct Contents<'a, 's, S> {
    module: &'a Module<'a>,
    placement: Placement<'a>,
    sink: &'s mut S,
}

impl<'a, S: Sink<'a>> Contents<'a, '_, S> {
    fn function(&mut self, function: &Compiled) {
        let id = function.id;
        for (index, constant) in function.constants.iter().enumerate() {
            let size = u32::from(constant.size);
            self.sink.enter(&placement::constants(size).expect("a constant has 4, 8, 16 or 32 bytes"), size);
            self.sink.label(Symbol::Constant(id, index as u32));
            self.sink.bytes(&constant.bits.map(u128::to_le_bytes).as_flattened()[..size as usize]);
        }

        let global = &self.module[id];
        let usual = if global.function_flags().contains(FunctionFlags::OPT_SIZE) { 1 } else { FUNCTION_ALIGN };
        self.sink.enter(&self.placement.global(id), global.align.bytes().max(usual).max(function.align));
        self.define(id);
        self.sink.code(function);

        if !function.tables.bytes.is_empty() {
            self.sink.enter(&self.placement.jump_tables(id), 4);
            self.sink.label(Symbol::Tables(id));
            self.sink.part(&function.tables);
        }
        if function.personality.is_some() {
            self.sink.enter(&self.placement.exceptions(id), 1);
            self.sink.label(Symbol::Exceptions(id));
            self.sink.part(&function.exceptions);
        }
    }

    fn describe(&mut self, id: GlobalId) {
        self.sink.describe(Symbol::Global(id), Attributes::of(&self.module[id]));
    }

    fn define(&mut self, id: GlobalId) {
        self.describe(id);
        self.sink.label(Symbol::Global(id));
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
                self.sink.alias(id, target, offset);
                if !is_function {
                    self.sink.size(Symbol::Global(id), size);
                }
            }
            GlobalKind::IFunc { resolver } => {
                self.describe(id);
                self.sink.alias(id, resolver, 0);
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
        if section.kind != elf::SHT_NOBITS {
            self.data(id, size, data);
        } else if placement::is_zero(data) {
            self.sink.zeros(size);
        } else {
            let name = String::from_utf8_lossy(&section.name);
            return Err(Fault::at(global.pos, format!("section '{name}' can hold only zeros")));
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
                self.sink.address(Address {
                    size: reference.size,
                    target: Symbol::Global(reference.target),
                    minus: reference.minus.map(Symbol::Global),
                    addend: reference.addend,
                    pos: self.module[id].pos,
                });
                at += u32::from(reference.size);
            }
        }
    }

    fn pointer(&mut self, id: GlobalId) {
        let symbol = Symbol::Pointer(id);
        self.sink.enter(&self.placement.pointer(id), 4);
        if !names::is_local(&self.module[id]) {
            let shared = Attributes { binding: elf::STB_WEAK, kind: elf::STT_OBJECT, visibility: Visibility::Hidden };
            self.sink.describe(symbol, shared);
            self.sink.size(symbol, 4);
        }
        self.sink.label(symbol);
        self.sink.address(Address::of(Symbol::Global(id)));
    }

    fn structors(&mut self, array: &'a str, structors: &[Structor]) {
        // An entry for data that another module defines is that module's to run.
        let is_ours = |structor: &&Structor| structor.associated.is_none_or(|id| self.module[id].is_defined());
        for structor in structors.iter().filter(is_ours) {
            self.sink.enter(&self.placement.structor(array, structor), 4);
            self.sink.address(Address::of(Symbol::Global(structor.function)));
        }
    }

    fn notes(&mut self) {
        let flags = self.module.flags;
        let protections = u32::from(flags.cf_protection_branch) | u32::from(flags.cf_protection_return) << 1;
        if protections != 0 {
            const X86_FEATURES: u32 = 0xc000_0002;
            let header = [4, 12, elf::NT_GNU_PROPERTY_TYPE_0.0, u32::from_le_bytes(*b"GNU\0")];
            self.sink.enter(&Section::new(".note.gnu.property", elf::SHT_NOTE, placement::READ_ONLY), 4);
            self.sink.bytes(header.map(u32::to_le_bytes).as_flattened());
            self.sink.bytes([X86_FEATURES, 4, protections].map(u32::to_le_bytes).as_flattened());
        }

        self.sink.comment(PRODUCER);
        // Its presence says that the stack need not be executable.
        self.sink.enter(&Section::unloaded(".note.GNU-stack"), 1);
    }
}
