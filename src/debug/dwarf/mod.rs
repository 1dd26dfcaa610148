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
mod split;
mod unit;

use std::cell::RefCell;
use std::rc::Rc;

use cranelift_entity::EntitySet;
use gimli::write::{Dwarf, Sections, StringTable};
use rustc_hash::FxHashMap;

use self::sections::SectionWriter;
pub use self::sections::{DebugSection, DebugTarget};
use self::unit::UnitBuilder;
use super::FunctionInfo;
use crate::ir::metadata::{MdKey, MdKind, MdValue, Metadata, NodeId};
use crate::ir::{Fault, GlobalId, Module, Result};

/// What the debug information is for.
#[derive(Clone, Copy)]
pub struct DwarfJob<'a> {
    pub module: &'a Module<'a>,
    pub metadata: &'a dyn Metadata,
    /// The globals that the optimiser has left out.
    pub dropped: &'a EntitySet<GlobalId>,
    /// Marks are labels, and the assembler makes the line table.
    pub is_text: bool,
    /// The name of the `.dwo` file, if the entries are to go there.
    pub split_file: Option<&'a [u8]>,
}

/// What all units share.
#[derive(Clone)]
struct Shared<'a> {
    job: DwarfJob<'a>,
    strings: Rc<RefCell<StringTable>>,
    version: u16,
}

pub struct DwarfBuilder<'a> {
    shared: Shared<'a>,
    units: Vec<UnitBuilder<'a>>,
    numbers: FxHashMap<NodeId, usize>,
}

impl<'a> DwarfBuilder<'a> {
    pub fn new(job: DwarfJob<'a>) -> Result<Self> {
        let version = if job.split_file.is_some() { 5 } else { version(job.metadata)? };
        let shared = Shared { job, strings: Rc::default(), version };
        Ok(Self { shared, units: Vec::new(), numbers: FxHashMap::default() })
    }

    fn unit(&mut self, node: NodeId) -> Result<&mut UnitBuilder<'a>> {
        // An assembler makes one line table, which no two units may share. A `.dwo` file holds one unit.
        let next = if self.shared.job.is_text || self.shared.job.split_file.is_some() { 0 } else { self.units.len() };
        let number = *self.numbers.entry(node).or_insert(next);
        if number == self.units.len() {
            self.units.push(UnitBuilder::new(self.shared.clone(), &self.shared.job.metadata.node(node)?)?);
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
    pub fn add_globals(&mut self) -> Result<()> {
        let addresses = self.shared.job.module.debug_variables.iter().map(|&(global, node)| (node, global)).collect();
        for id in self.shared.job.metadata.named("llvm.dbg.cu")? {
            let node = self.shared.job.metadata.node(id)?;
            node.expect(MdKind::CompileUnit, "a unit")?;
            if node.number(MdKey::EmissionKind) != 0 {
                self.unit(id)?.add_lists(&node, &addresses)?;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Vec<DebugSection>> {
        let mut dwarf = Dwarf::new();
        for mut unit in self.units {
            unit.check_cycles()?;
            match self.shared.job.split_file {
                _ if unit.unit.count() == 1 => {}
                Some(name) => {
                    let skeleton = unit.take_skeleton();
                    return split::write(unit.unit, skeleton, name).map_err(unwritable);
                }
                None => _ = dwarf.units.add(unit.finish()),
            }
        }
        if dwarf.units.count() == 0 {
            return Ok(Vec::new());
        }
        dwarf.strings = self.shared.strings.take();
        let mut sections = Sections::new(SectionWriter::default());
        dwarf.write(&mut sections).map_err(unwritable)?;
        if self.shared.job.is_text {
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
