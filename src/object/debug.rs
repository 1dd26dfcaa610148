//! Hands each function's debug information to [`crate::debug`], and puts the sections that it makes in the file.

use std::io::Write;

use super::coff::codeview;
use super::placement::Placement;
use super::section::Section;
use super::sink::{Address, Sink};
use crate::assemble::{Compiled, Fixup, FixupKind, Form, Job, Part, Symbol, names};
use crate::debug::{DebugSection, DebugTarget, DwarfBuilder, FunctionInfo};
use crate::ir::{FirstFault, Result};

pub struct DebugWriter<'a> {
    job: Job<'a>,
    /// Made when it is first needed.
    dwarf: Option<DwarfBuilder<'a>>,
    /// The functions so far, if the module asks for CodeView instead.
    for_codeview: Vec<codeview::Described>,
    faults: FirstFault,
}

impl<'a> DebugWriter<'a> {
    pub fn new(job: Job<'a>) -> Self {
        Self { job, dwarf: None, for_codeview: Vec::new(), faults: FirstFault::default() }
    }

    fn dwarf(&mut self) -> Result<&mut DwarfBuilder<'a>> {
        let Job { module, metadata, form, .. } = self.job;
        Ok(match &mut self.dwarf {
            Some(dwarf) => dwarf,
            none => none.insert(DwarfBuilder::new(module, metadata, form == Form::Text)?),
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

    pub(super) fn finish<'s>(mut self, placement: &Placement<'s>, sink: &mut impl Sink<'s>) -> Result<()> {
        self.faults.take()?;
        if self.job.module.uses_codeview() {
            return codeview::write(self.job, &self.for_codeview, placement, sink);
        }
        if self.dwarf.is_none() && self.job.metadata.named("llvm.dbg.cu")?.is_empty() {
            return Ok(());
        }
        let (dropped, dwarf) = (self.job.dropped, self.dwarf()?);
        dwarf.add_globals(|id| dropped.contains(id))?;
        sink.part(&Part { bytes: file_directives(dwarf), fixups: Vec::new() });
        for section in self.dwarf.take().map_or(Ok(Vec::new()), DwarfBuilder::finish)? {
            write_section(section, self.job.form, sink);
        }
        Ok(())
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

fn write_section<'a>(section: DebugSection, form: Form, sink: &mut impl Sink<'a>) {
    let DebugSection { name, number, is_strings, bytes, references } = section;
    // Text refers to strings by offsets from one label, which a linker would not follow as it merges them.
    sink.enter(&if is_strings && form == Form::Bytes { Section::strings(name) } else { Section::unloaded(name) }, 1);
    sink.label(Symbol::Section(number));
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
    if form == Form::Bytes {
        return sink.part(&Part { fixups: fixups.collect(), bytes });
    }
    let mut written = 0;
    for Fixup { offset, kind, symbol } in fixups {
        let (before, rest) = bytes[written..].split_at(offset as usize - written);
        let addend = i32::from_le_bytes(*rest.first_chunk().expect("a reference is a word"));
        sink.bytes(before);
        sink.address(Address { kind, addend, ..Address::of(symbol) });
        written = offset as usize + 4;
    }
    sink.bytes(&bytes[written..]);
}
