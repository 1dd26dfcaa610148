//! Builds DWARF units with gimli, from the functions as they are finished.
//!
//! A node gets its entry when something first refers to it, so metadata that nothing uses is never read. Each unit
//! has its own copy of the types that it needs, as it would have if it were compiled alone.

// gimli spells its constants as the standard does.
#![allow(non_upper_case_globals)]

mod code;
mod entries;
mod globals;
mod members;
mod sections;
mod unit;

use std::cell::RefCell;
use std::rc::Rc;

use gimli::write::{Dwarf, Sections, StringTable};
use rustc_hash::FxHashMap;

use self::sections::SectionWriter;
pub use self::sections::{DebugSection, DebugTarget};
use self::unit::UnitBuilder;
use super::FunctionInfo;
use crate::ir::metadata::{MdKey, MdKind, MdValue, Metadata, NodeId};
use crate::ir::{Fault, GlobalId, Module, Result};

/// What all units share.
#[derive(Clone)]
struct Shared<'a> {
    module: &'a Module<'a>,
    metadata: &'a dyn Metadata,
    strings: Rc<RefCell<StringTable>>,
    version: u16,
    /// Marks are labels, and the assembler makes the line table.
    is_text: bool,
}

pub struct DwarfBuilder<'a> {
    shared: Shared<'a>,
    units: Vec<UnitBuilder<'a>>,
    numbers: FxHashMap<NodeId, usize>,
}

impl<'a> DwarfBuilder<'a> {
    pub fn new(module: &'a Module<'a>, metadata: &'a dyn Metadata, is_text: bool) -> Result<Self> {
        let shared = Shared { module, metadata, strings: Rc::default(), version: version(metadata)?, is_text };
        Ok(Self { shared, units: Vec::new(), numbers: FxHashMap::default() })
    }

    fn unit(&mut self, node: NodeId) -> Result<&mut UnitBuilder<'a>> {
        // An assembler makes one line table, which no two units may share.
        let next = if self.shared.is_text { 0 } else { self.units.len() };
        let number = *self.numbers.entry(node).or_insert(next);
        if number == self.units.len() {
            self.units.push(UnitBuilder::new(self.shared.clone(), &self.shared.metadata.node(node)?)?);
        }
        Ok(&mut self.units[number])
    }

    pub fn add_function(&mut self, function: FunctionInfo) -> Result<()> {
        self.unit(function.unit)?.add_function(function)
    }

    /// The number that the line table of a unit has for a file.
    pub fn file_number(&mut self, unit: NodeId, file: Option<NodeId>) -> Result<u32> {
        Ok(self.unit(unit)?.file(file)?.number)
    }

    /// The files that have been numbered since the last call, which the assembler has yet to hear of.
    pub fn new_files(&mut self) -> impl Iterator<Item = (u32, Vec<u8>)> {
        self.units.iter_mut().flat_map(|unit| unit.new_files.drain(..))
    }

    /// Adds what the units list: globals, enumerations and `using` declarations.
    pub fn add_globals(&mut self, is_dropped: impl Fn(GlobalId) -> bool) -> Result<()> {
        let addresses = self
            .shared
            .module
            .debug_variables
            .iter()
            .filter(|it| !is_dropped(it.0))
            .map(|&(global, node)| (node, global))
            .collect();
        for id in self.shared.metadata.named("llvm.dbg.cu")? {
            let node = self.shared.metadata.node(id)?;
            node.expect(MdKind::CompileUnit, "a unit")?;
            if node.number(MdKey::EmissionKind) != 0 {
                self.unit(id)?.add_lists(&node, &addresses)?;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Vec<DebugSection>> {
        let mut dwarf = Dwarf::new();
        for unit in self.units {
            if let Some(unit) = unit.finish()? {
                dwarf.units.add(unit);
            }
        }
        if dwarf.units.count() == 0 {
            return Ok(Vec::new());
        }
        dwarf.strings = self.shared.strings.take();
        let mut sections = Sections::new(SectionWriter::default());
        dwarf.write(&mut sections).map_err(unwritable)?;
        if self.shared.is_text {
            sections.debug_line.0 = SectionWriter::default();
        }
        Ok(sections::gather(&mut sections))
    }
}

fn unwritable(error: gimli::write::Error) -> Fault {
    Fault::unlocated(format!("the debug information cannot be written: {error}"))
}

fn version(metadata: &dyn Metadata) -> Result<u16> {
    for id in metadata.named("llvm.module.flags")? {
        let flag = metadata.node(id)?;
        if let [_, (_, MdValue::String(name)), (_, MdValue::Int(version))] = &flag.fields[..]
            && **name == *b"Dwarf Version"
        {
            return Ok(if *version >= 5 { 5 } else { 4 });
        }
    }
    Ok(4)
}
