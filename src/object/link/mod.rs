//! Turns a self-contained module's object into a static executable, with no linker and no libc.
//!
//! The program has one thread. The few library routines that generated code and tests need are
//! written in IR, and compiled only when something refers to them.

mod layout;
mod library;
mod relocations;

use object::elf;
use object::write::elf::{FileHeader, Sym};
use rustc_hash::{FxHashMap, FxHashSet};

use self::layout::ImageLayout;
use super::Image;
use super::elf::sections::is_in_family;
use super::elf::write::{ElfFile, blank_symbol};
use super::input::{InputObject, InputSection, InputSymbol, SymbolHome};
use super::section::{SectionFlags, SymbolBinding, SymbolKind};
use crate::assemble::names;
use crate::ir::{Fault, Module, Result};
use crate::target::ObjectFormat;

/// Links the ELF `object` of `module`. `compile` turns the IR of a library file into an ELF object.
pub fn executable(module: &Module, object: &[u8], compile: &dyn Fn(&[u8]) -> Result<Vec<u8>>) -> Result<Image> {
    if module.system.is_coff() {
        return Err(Fault::unlocated("-filetype=exe makes Linux programs only; use -filetype=obj and a linker"));
    }
    let mut program = InputObject::read(object, ObjectFormat::Elf)?;
    program.sections.iter_mut().for_each(modernize_structors);
    let files = library::files_for(module, &program)?.into_iter().map(|source| compile(source.as_bytes()));
    let files = files.collect::<Result<Vec<_>>>()?;
    let inputs = [Ok(program)].into_iter().chain(files.iter().map(|file| InputObject::read(file, ObjectFormat::Elf)));
    let inputs = inputs.collect::<Result<Vec<_>>>()?;

    let mut layout = ImageLayout::new(&inputs)?;
    let mut globals = FxHashMap::default();
    for (file, input) in inputs.iter().enumerate() {
        for (index, symbol) in input.symbols.iter().enumerate() {
            if symbol.attributes.kind == SymbolKind::IFunc {
                return Err(fault(module, symbol.name, "is an ifunc, which needs a linker and a C library"));
            }
            if symbol.is_shared_definition() {
                globals.entry(symbol.name).or_insert(layout.address(file, index, symbol));
            }
        }
    }
    let linker = Linker { module, inputs: &inputs, globals };
    let addresses = linker.addresses(&layout)?;
    let start = linker.globals.get(library::START.as_bytes()).copied().unwrap_or(0);
    layout.write_stubs(start);
    relocations::apply(&inputs, &addresses, &mut layout)?;
    linker.write(layout, &addresses)
}

/// Makes `.ctors` a part of `.init_array`, and `.dtors` of `.fini_array`, as GNU ld does. The old lists
/// run in the other direction, and count their priorities from the other end.
fn modernize_structors(section: &mut InputSection) {
    let name = &section.description.name;
    let lists = [(".ctors", ".init_array"), (".dtors", ".fini_array")];
    let Some((old, new)) = lists.into_iter().find(|(old, _)| is_in_family(name, old)) else { return };
    let priority = name.get(old.len() + 1..).and_then(|digits| str::from_utf8(digits).ok()?.parse::<u16>().ok());
    let name = priority.map_or(new.into(), |priority| format!("{new}.{}", u16::MAX - priority));
    section.description.name = name.into_bytes().into();
    section.description.flags = SectionFlags::DATA;
    section.bytes = section.bytes.rchunks(4).flatten().copied().collect();
    for relocation in &mut section.relocations {
        relocation.offset = section.size.saturating_sub(relocation.offset + 4);
    }
}

impl InputSymbol<'_> {
    fn is_shared_definition(&self) -> bool {
        self.attributes.binding != SymbolBinding::Local && self.home != SymbolHome::Undefined
    }

    /// Whether something else must define it.
    fn is_needed(&self) -> bool {
        self.attributes.binding == SymbolBinding::Global && self.home == SymbolHome::Undefined
    }
}

fn defined_names<'a>(input: &InputObject<'a>) -> FxHashSet<&'a [u8]> {
    input.symbols.iter().filter(|symbol| symbol.is_shared_definition()).map(|symbol| symbol.name).collect()
}

/// A complaint about a symbol, at its declaration if it has one.
fn fault(module: &Module, name: &[u8], complaint: &str) -> Fault {
    let message = format!("'{}' {complaint}", String::from_utf8_lossy(name));
    match module.globals.values().find(|global| names::unmangled(&global.name) == name) {
        Some(global) => Fault::at(global.pos, message),
        None => Fault::unlocated(message),
    }
}

struct Linker<'a> {
    module: &'a Module<'a>,
    inputs: &'a [InputObject<'a>],
    /// The first definition of each name; the module's own come before the library's.
    globals: FxHashMap<&'a [u8], u32>,
}

impl Linker<'_> {
    /// The address of each symbol of each input.
    fn addresses(&self, layout: &ImageLayout) -> Result<Vec<Vec<u32>>> {
        let address = |file: usize, index: usize, symbol: &InputSymbol| {
            if symbol.attributes.binding == SymbolBinding::Local {
                return Ok(layout.address(file, index, symbol));
            }
            match self.globals.get(symbol.name).copied().or_else(|| layout.provided(symbol.name)) {
                None if symbol.is_needed() => Err(fault(
                    self.module,
                    symbol.name,
                    "is not defined, and an executable is linked with no library; use -filetype=obj and a linker",
                )),
                found => Ok(found.unwrap_or(0)),
            }
        };
        let of_file = |(file, input): (usize, &InputObject)| {
            input.symbols.iter().enumerate().map(|(index, symbol)| address(file, index, symbol)).collect()
        };
        self.inputs.iter().enumerate().map(of_file).collect()
    }

    fn write(&self, layout: ImageLayout, addresses: &[Vec<u32>]) -> Result<Image> {
        let mut file = ElfFile::new(layout::HEADERS.into());
        for local in [true, false] {
            for (index, input) in self.inputs.iter().enumerate() {
                for (symbol, &address) in input.symbols.iter().zip(&addresses[index]) {
                    let SymbolHome::Section(section) = symbol.home else { continue };
                    let attributes = symbol.attributes;
                    let is_shown = !symbol.name.is_empty() && attributes.kind != SymbolKind::ThreadLocal;
                    if is_shown && (attributes.binding == SymbolBinding::Local) == local {
                        let section = layout.section_number(index, section);
                        let (st_value, st_size) = (address.into(), symbol.size.into());
                        let blank = blank_symbol(attributes.binding, attributes.kind);
                        file.symbol(symbol.name, Sym { section, st_value, st_size, ..blank });
                    }
                }
            }
        }
        let entry = library::ENTRY.as_bytes();
        let e_entry = self.globals.get(entry).copied().or(layout.provided(entry)).unwrap_or(0).into();
        let segments = layout.write(&mut file);
        let header = FileHeader { e_type: elf::ET_EXEC, e_machine: elf::EM_386, e_entry, ..FileHeader::default() };
        file.finish(&header, &segments)
    }
}
