//! Hands each function's debug information to [`crate::debug`], and puts the sections that it makes in the file.

use std::io::Write;
use std::path::PathBuf;

use super::builder::ObjectBuilder;
use super::coff::codeview;
use super::placement::Placement;
use super::section::{Section, SectionFlags};
use super::sink::{DataAddress, Sink};
use super::{Image, elf};
use crate::assemble::{Compiled, Fixup, FixupKind, Job, OutputForm, Part, Symbol, names};
use crate::debug::{DebugSection, DebugTarget, DwarfBuilder, DwarfJob, FunctionInfo};
use crate::ir::{FirstFault, Result};
use crate::read::MappedInputs;

/// Where most of an ELF object's debug information goes, so that the linker need not copy it.
#[derive(Clone, Default, Debug)]
pub struct SplitDwarf {
    /// The file that a debugger is told to look in.
    pub name: Option<PathBuf>,
    /// Where that file is written. With none, its sections stay in the object, and the linker leaves them out.
    pub output: Option<PathBuf>,
}

pub struct DebugWriter<'a> {
    job: Job<'a>,
    split: &'a SplitDwarf,
    inputs: &'a MappedInputs,
    /// Made when it is first needed.
    dwarf: Option<DwarfBuilder<'a>>,
    /// The functions so far, if the module asks for CodeView instead.
    for_codeview: Vec<codeview::Described>,
    faults: FirstFault,
}

impl<'a> DebugWriter<'a> {
    pub fn new(job: Job<'a>, split: &'a SplitDwarf, inputs: &'a MappedInputs) -> Self {
        Self { job, split, inputs, dwarf: None, for_codeview: Vec::new(), faults: FirstFault::default() }
    }

    fn dwarf(&mut self) -> Result<&mut DwarfBuilder<'a>> {
        let Job { module, metadata, form, dropped, .. } = self.job;
        let is_text = form == OutputForm::Text;
        let name =
            self.split.name.as_ref().or(self.split.output.as_ref()).filter(|_| !is_text && !module.system.is_coff());
        let split_file = name.map(|name| name.as_os_str().as_encoded_bytes());
        Ok(match &mut self.dwarf {
            Some(dwarf) => dwarf,
            none => none.insert(DwarfBuilder::new(DwarfJob { module, metadata, dropped, is_text, split_file })?),
        })
    }

    /// Takes the information of a function that has been assembled. It may be called while later functions are
    /// still being compiled, so a fault waits for [`Self::finish`].
    pub fn take_from(&mut self, function: &mut Compiled) {
        if function.waiting.is_none()
            && let Some(info) = function.debug.take()
            && self.faults.pos().is_none()
        {
            if self.job.module.uses_codeview() {
                return self.for_codeview.push((info, function.code.bytes.len() as u32));
            }
            let added = self.add(*info, &mut function.code);
            self.faults.note(added);
        }
    }

    fn add(&mut self, mut info: FunctionInfo, code: &mut Part) -> Result<()> {
        let dwarf = self.dwarf()?;
        if !info.file_uses.is_empty() {
            let (mut numbered, mut copied) = (Vec::with_capacity(code.bytes.len() + 2 * info.file_uses.len()), 0);
            for (offset, file) in std::mem::take(&mut info.file_uses) {
                numbered.extend(&code.bytes[std::mem::replace(&mut copied, offset as usize)..offset as usize]);
                write!(numbered, "{}", dwarf.file_number(info.unit, file)?).expect("a vector takes any amount");
            }
            code.bytes = [&file_directives(dwarf), &numbered, &code.bytes[copied..]].concat();
        }
        dwarf.add_function(info)
    }

    /// Gives the `.dwo` file, if there is one.
    pub(super) fn finish<'s>(mut self, placement: &Placement<'s>, sink: &mut impl Sink<'s>) -> Result<Option<Image>> {
        self.faults.take()?;
        let Job { module, metadata, form, .. } = self.job;
        if module.uses_codeview() {
            return codeview::write(self.job, &self.for_codeview, placement, sink).map(|()| None);
        }
        if self.dwarf.is_none() && metadata.named("llvm.dbg.cu")?.is_empty() {
            return Ok(None);
        }
        let dwarf = self.dwarf()?;
        dwarf.add_globals()?;
        let directives = file_directives(dwarf);
        if !directives.is_empty() {
            sink.part(&Part { bytes: directives, fixups: Vec::new() });
        }
        // The metadata has been read, and memory is about to peak.
        self.inputs.release();
        let mut dwo = None;
        for section in self.dwarf.take().map_or(Ok(Vec::new()), DwarfBuilder::finish)? {
            match section.is_split && self.split.output.is_some() {
                true => write_section(section, form, dwo.get_or_insert_with(|| ObjectBuilder::new(module, false))),
                false => write_section(section, form, sink),
            }
        }
        dwo.map(elf::write::write).transpose()
    }
}

fn file_directives(dwarf: &mut DwarfBuilder) -> Vec<u8> {
    let mut text = Vec::new();
    for (number, path) in dwarf.new_files() {
        write!(text, "\t.file\t{number} ").expect("a vector takes any amount");
        names::quote(&path, &mut text);
        text.push(b'\n');
    }
    text
}

fn write_section<'a>(section: DebugSection, form: OutputForm, sink: &mut impl Sink<'a>) {
    let DebugSection { id, is_split, bytes, references } = section;
    let description = match id.dwo_name().filter(|_| is_split) {
        Some(name) => Section { flags: SectionFlags::EXCLUDED, ..Section::unloaded(name) },
        // Text refers to strings by offsets from one label, which a linker would not follow as it merges them.
        None if id == gimli::SectionId::DebugStr && form == OutputForm::Bytes => Section::strings(id.name()),
        None => Section::unloaded(id.name()),
    };
    sink.enter(&description, 1);
    if !is_split {
        sink.label(Symbol::Section(id as u32));
    }
    let fixups = references.into_iter().map(|(offset, target)| {
        let (kind, symbol) = match target {
            DebugTarget::Global(id) => (FixupKind::Absolute, Symbol::Global(id)),
            DebugTarget::ThreadLocal(id) => (FixupKind::DtpOff, Symbol::Global(id)),
            DebugTarget::Code(id) => (FixupKind::Absolute, Symbol::Start(id)),
            DebugTarget::Mark(id, mark) => (FixupKind::Absolute, Symbol::Mark(id, mark)),
            DebugTarget::Section(number) => (FixupKind::SectionOffset, Symbol::Section(number)),
        };
        Fixup { offset, kind, symbol }
    });
    if form == OutputForm::Bytes {
        return sink.part(&Part { fixups: fixups.collect(), bytes });
    }
    let mut written = 0;
    for Fixup { offset, kind, symbol } in fixups {
        let (before, rest) = bytes[written..].split_at(offset as usize - written);
        let addend = i32::from_le_bytes(*rest.first_chunk().expect("a reference is a word"));
        sink.bytes(before);
        sink.address(DataAddress { kind, addend, ..DataAddress::of(symbol) });
        written = offset as usize + 4;
    }
    sink.bytes(&bytes[written..]);
}
