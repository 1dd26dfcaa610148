//! The debug sections: a line table, and one DWARF 4 unit that names functions and inlined calls.

use std::io::Write;

use gimli::constants::*;
use rustc_hash::FxHashMap;

use super::section::Section;
use super::sink::{Address, Sink};
use crate::assemble::lines::{Debug, InlinedCall, LINE_BASE, LINE_RANGE, OPCODE_BASE};
use crate::assemble::unwind::unsigned;
use crate::assemble::{Compiled, Form, Symbol, names};
use crate::ir::debug::{Metadata, Subprogram};
use crate::ir::{GlobalId, Module};

const VERSION: u16 = 4;

#[derive(Clone, Copy)]
enum DebugSection {
    Info,
    Abbrev,
    Ranges,
    Line,
}

impl DebugSection {
    fn name(self) -> &'static str {
        [".debug_info", ".debug_abbrev", ".debug_ranges", ".debug_line"][self as usize]
    }

    fn start(self) -> Symbol {
        Symbol::Section(self as u32)
    }
}

/// The kinds of entry, by their codes in `.debug_abbrev`.
#[derive(Clone, Copy)]
enum Entry {
    Unit = 1,
    /// The name and the place in the source of a function, which its copies refer to.
    Origin,
    MangledOrigin,
    Function,
    InlinedCall,
}

type Attribute = (DwAt, DwForm);

const NAME: Attribute = (DW_AT_name, DW_FORM_string);
const RANGES: Attribute = (DW_AT_ranges, DW_FORM_sec_offset);
const LOW_PC: Attribute = (DW_AT_low_pc, DW_FORM_addr);
const ORIGIN: Attribute = (DW_AT_abstract_origin, DW_FORM_ref4);
const FILE: Attribute = (DW_AT_decl_file, DW_FORM_udata);
const LINE: Attribute = (DW_AT_decl_line, DW_FORM_udata);
const EXTERNAL: Attribute = (DW_AT_external, DW_FORM_flag);

/// Each kind with its tag, whether it has children, and its attributes.
const ABBREVIATIONS: [(Entry, DwTag, bool, &[Attribute]); 5] = [
    (
        Entry::Unit,
        DW_TAG_compile_unit,
        true,
        &[
            (DW_AT_producer, DW_FORM_string),
            (DW_AT_language, DW_FORM_data2),
            NAME,
            (DW_AT_comp_dir, DW_FORM_string),
            (DW_AT_stmt_list, DW_FORM_sec_offset),
            LOW_PC,
            RANGES,
        ],
    ),
    (Entry::Origin, DW_TAG_subprogram, false, &[NAME, FILE, LINE]),
    (Entry::MangledOrigin, DW_TAG_subprogram, false, &[(DW_AT_linkage_name, DW_FORM_string), NAME, FILE, LINE]),
    (Entry::Function, DW_TAG_subprogram, true, &[ORIGIN, EXTERNAL, LOW_PC, (DW_AT_high_pc, DW_FORM_addr)]),
    (
        Entry::InlinedCall,
        DW_TAG_inlined_subroutine,
        true,
        &[ORIGIN, RANGES, (DW_AT_call_file, DW_FORM_udata), (DW_AT_call_line, DW_FORM_udata)],
    ),
];

/// A section's bytes, with four zeros for each address.
#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    addresses: Vec<(usize, Address)>,
}

impl Buffer {
    fn address(&mut self, target: Symbol, addend: usize) {
        let address = if let Symbol::Section(_) = target { Address::offset_of(target) } else { Address::of(target) };
        self.addresses.push((self.bytes.len(), Address { addend: addend as i32, ..address }));
        self.word(0);
    }

    fn word(&mut self, word: usize) {
        self.bytes.extend((word as u32).to_le_bytes());
    }

    fn string(&mut self, text: &[u8]) {
        self.bytes.extend(names::before_null(text));
        self.bytes.push(0);
    }

    /// Fills in the word at `at` with the number of bytes that follow it, `more` included.
    fn close_length(&mut self, at: usize, more: usize) {
        let length = (self.bytes.len() + more - at - 4) as u32;
        self.bytes[at..at + 4].copy_from_slice(&length.to_le_bytes());
    }

    fn write<'a>(&self, section: DebugSection, sink: &mut impl Sink<'a>) {
        sink.enter(&Section::unloaded(section.name()), 1);
        sink.label(section.start());
        let mut written = 0;
        for &(at, address) in &self.addresses {
            sink.bytes(&self.bytes[written..at]);
            sink.address(address);
            written = at + 4;
        }
        sink.bytes(&self.bytes[written..]);
    }
}

pub struct DebugWriter<'a> {
    module: &'a Module<'a>,
    metadata: &'a dyn Metadata,
    form: Form,
    functions: Vec<(GlobalId, Debug)>,
    /// What relative paths start from: the directory of the first function's unit.
    directory: Vec<u8>,
    paths: Vec<Vec<u8>>,
    file_numbers: FxHashMap<u32, u32>,
    info: Buffer,
    ranges: Buffer,
    /// The offset in the unit of each subprogram's [`Entry::Origin`].
    origins: FxHashMap<u32, usize>,
}

impl<'a> DebugWriter<'a> {
    pub fn new(module: &'a Module<'a>, metadata: &'a dyn Metadata, form: Form) -> Self {
        Self {
            module,
            metadata,
            form,
            functions: Vec::new(),
            directory: Vec::new(),
            paths: Vec::new(),
            file_numbers: FxHashMap::default(),
            info: Buffer::default(),
            ranges: Buffer::default(),
            origins: FxHashMap::default(),
        }
    }

    /// Takes a function's debug information, and puts the numbers of its files where they belong.
    pub fn function(&mut self, function: &mut Compiled, sink: &mut impl Sink<'a>) {
        let Some(mut debug) = function.debug.take() else { return };
        if self.functions.is_empty() {
            self.start_unit(debug.subprogram.unit);
        }
        let part = if self.form == Form::Text { &mut function.code } else { &mut debug.program };
        let mut numbered = Vec::with_capacity(part.bytes.len() + debug.file_uses.len());
        let mut copied = 0;
        for &(offset, file) in &debug.file_uses {
            numbered.extend(&part.bytes[copied..offset as usize]);
            copied = offset as usize;
            match (self.form, self.file_number(file, sink)) {
                (Form::Text, number) => write!(numbered, "{number}").expect("a vector takes any amount"),
                (Form::Bytes, number) => unsigned(number, &mut numbered),
            }
        }
        numbered.extend(&part.bytes[copied..]);
        part.bytes = numbered;
        self.functions.push((function.id, *debug));
    }

    fn file_number(&mut self, node: u32, sink: &mut impl Sink<'a>) -> u32 {
        *self.file_numbers.entry(node).or_insert_with(|| {
            let file = self.metadata.file(node).unwrap_or_default();
            let name = match names::before_null(&file.name) {
                [] => b"<unknown>",
                name => name,
            };
            let stands_alone = name.starts_with(b"/") || file.directory.is_empty() || file.directory == self.directory;
            let path =
                if stands_alone { name.to_vec() } else { [names::before_null(&file.directory), name].join(&b'/') };
            sink.source_file(self.paths.len() as u32 + 1, &path);
            self.paths.push(path);
            self.paths.len() as u32
        })
    }

    fn start_unit(&mut self, node: Option<u32>) {
        let unit = node.and_then(|node| self.metadata.unit(node)).unwrap_or_default();
        let file = unit.file.and_then(|file| self.metadata.file(file)).unwrap_or_default();
        // With no types or variables, the language decides only how a debugger shows names.
        let language = match unit.language {
            b"DW_LANG_Rust" => DW_LANG_Rust,
            name if memchr::memmem::find(name, b"plus_plus").is_some() => DW_LANG_C_plus_plus,
            _ => DW_LANG_C99,
        };
        let info = &mut self.info;
        info.word(0);
        info.bytes.extend(VERSION.to_le_bytes());
        info.address(DebugSection::Abbrev.start(), 0);
        info.bytes.push(4);

        info.bytes.push(Entry::Unit as u8);
        info.string(super::contents::PRODUCER.as_bytes());
        info.bytes.extend(language.0.to_le_bytes());
        info.string(&file.name);
        info.string(&file.directory);
        info.address(DebugSection::Line.start(), 0);
        info.word(0);
        info.address(DebugSection::Ranges.start(), 0);
        self.directory = file.directory.into_owned();
    }

    pub fn finish(mut self, sink: &mut impl Sink<'a>) {
        let functions = std::mem::take(&mut self.functions);
        if functions.is_empty() {
            return;
        }
        self.add_ranges(functions.iter().map(|&(id, _)| [Symbol::Start(id), Symbol::End(id)]));
        for (id, debug) in &functions {
            self.describe_function(*id, debug, sink);
        }
        self.info.bytes.push(0);
        self.info.close_length(0, 0);
        self.info.write(DebugSection::Info, sink);
        self.ranges.write(DebugSection::Ranges, sink);
        abbreviations().write(DebugSection::Abbrev, sink);

        // From text, the assembler makes the line table.
        let programs = functions.iter().map(|(_, debug)| &debug.program);
        let size = programs.clone().map(|program| program.bytes.len()).sum();
        let header = if self.form == Form::Bytes { self.line_header(size) } else { Buffer::default() };
        header.write(DebugSection::Line, sink);
        programs.for_each(|program| sink.part(program));
    }

    fn add_ranges(&mut self, ranges: impl Iterator<Item = [Symbol; 2]>) {
        ranges.flatten().for_each(|bound| self.ranges.address(bound, 0));
        self.ranges.bytes.extend([0; 8]);
    }

    fn describe_origin(&mut self, node: u32, subprogram: &Subprogram, sink: &mut impl Sink<'a>) {
        self.origins.insert(node, self.info.bytes.len());
        let Subprogram { name, linkage_name, file, line, .. } = subprogram;
        let file = file.map_or(0, |file| self.file_number(file, sink));
        if linkage_name.is_empty() {
            self.info.bytes.push(Entry::Origin as u8);
        } else {
            self.info.bytes.push(Entry::MangledOrigin as u8);
            self.info.string(linkage_name);
        }
        self.info.string(if name.is_empty() { linkage_name } else { name });
        unsigned(file, &mut self.info.bytes);
        unsigned(*line, &mut self.info.bytes);
    }

    fn describe_function(&mut self, id: GlobalId, debug: &Debug, sink: &mut impl Sink<'a>) {
        if !self.origins.contains_key(&debug.node) {
            self.describe_origin(debug.node, &debug.subprogram, sink);
        }
        for node in debug.inlined.iter().map(|call| call.subprogram) {
            if !self.origins.contains_key(&node) {
                self.describe_origin(node, &self.metadata.subprogram(node).unwrap_or_default(), sink);
            }
        }
        self.info.bytes.push(Entry::Function as u8);
        self.info.word(self.origins[&debug.node]);
        self.info.bytes.push((!names::is_local(&self.module[id])).into());
        self.info.address(Symbol::Start(id), 0);
        self.info.address(Symbol::End(id), 0);

        // A zero ends the children of the innermost open entry.
        let mut open = 0;
        for InlinedCall { path, subprogram, call_file, call_line, ranges } in &debug.inlined {
            self.info.bytes.resize(self.info.bytes.len() + open + 1 - path.len(), 0);
            open = path.len();
            self.info.bytes.push(Entry::InlinedCall as u8);
            self.info.word(self.origins[subprogram]);
            self.info.address(DebugSection::Ranges.start(), self.ranges.bytes.len());
            let file = self.file_number(*call_file, sink);
            unsigned(file, &mut self.info.bytes);
            unsigned(*call_line, &mut self.info.bytes);
            let mark = |mark| Symbol::Mark(id, mark);
            self.add_ranges(ranges.iter().map(|&(start, end)| [mark(start), end.map_or(Symbol::End(id), mark)]));
        }
        self.info.bytes.resize(self.info.bytes.len() + open + 1, 0);
    }

    fn line_header(&self, programs: usize) -> Buffer {
        const STANDARD_OPERANDS: [u8; OPCODE_BASE as usize - 1] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
        let mut out = Buffer::default();
        out.word(0);
        out.bytes.extend(VERSION.to_le_bytes());
        let header_length = out.bytes.len();
        out.word(0);
        // Instructions of any length, with one operation each, which start statements.
        out.bytes.extend([1, 1, 1, LINE_BASE as u8, LINE_RANGE, OPCODE_BASE]);
        out.bytes.extend(STANDARD_OPERANDS);
        // No list of directories, and so no directory, time or size for a file.
        out.bytes.push(0);
        for path in &self.paths {
            out.string(path);
            out.bytes.extend([0; 3]);
        }
        out.bytes.push(0);
        out.close_length(header_length, 0);
        out.close_length(0, programs);
        out
    }
}

fn abbreviations() -> Buffer {
    let mut out = Buffer::default();
    for (entry, tag, has_children, attributes) in ABBREVIATIONS {
        let attributes = attributes.iter().flat_map(|(name, form)| [name.0, form.0]);
        let numbers = [entry as u16, tag.0, has_children.into()].into_iter().chain(attributes).chain([0, 0]);
        numbers.for_each(|number| unsigned(number.into(), &mut out.bytes));
    }
    out.bytes.push(0);
    out
}
