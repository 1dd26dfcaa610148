//! CodeView, from which Microsoft's linker and lld make a PDB: each function's name, and its lines.
//!
//! A section `.debug$S` is a version and then subsections. Those of a function in a comdat have a section of
//! their own, which is dropped with it. Lines name their files by offsets into one list for the whole object.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::assemble::{FixupKind, Job, OutputForm, Symbol, names};
use crate::debug::{FunctionInfo, LineRow};
use crate::ir::metadata::{MdKey, MdKind, NodeId};
use crate::ir::{GlobalId, Result};
use crate::object::contents::PRODUCER;
use crate::object::placement::Placement;
use crate::object::section::Section;
use crate::object::sink::{DataAddress, Sink};

const VERSION: u32 = 4;

const SYMBOLS: u32 = 0xf1;
const LINES: u32 = 0xf2;
const STRINGS: u32 = 0xf3;
const FILES: u32 = 0xf4;

const S_END: u16 = 0x0006;
const S_LPROC32: u16 = 0x110f;
const S_GPROC32: u16 = 0x1110;
const S_COMPILE3: u16 = 0x113c;

/// An entry in the list of files: the offset of its name, no checksum, and padding.
const FILE_BYTES: u32 = 8;
const IS_STATEMENT: u32 = 1 << 31;
const MOST_LINES: u32 = 1 << 24;
/// A record's length has 16 bits.
const LONGEST_NAME: usize = 0xf000;
const DEEPEST_SCOPE: usize = 64;

/// A function, and the size of its code if that is bytes.
pub type Described = (Box<FunctionInfo>, u32);

struct CodeView<'a, 's, S> {
    job: Job<'a>,
    sink: &'s mut S,
    /// The offset of each file in the list, and of its name among the strings.
    files: FxHashMap<NodeId, u32>,
    name_offsets: Vec<u32>,
    strings: Vec<u8>,
}

pub fn write<'a>(job: Job, functions: &[Described], placement: &Placement<'a>, sink: &mut impl Sink<'a>) -> Result<()> {
    let Some((first, _)) = functions.first() else { return Ok(()) };
    let shared = Section::unloaded(".debug$S");
    let mut writer = CodeView { job, sink, files: FxHashMap::default(), name_offsets: Vec::new(), strings: vec![0] };
    writer.sink.enter(&shared, 4);
    writer.words(&[VERSION]);
    writer.compiler(job.metadata.node(first.unit)?.number(MdKey::Language));

    let mut begun = FxHashSet::default();
    for (info, size) in functions {
        let code = placement.global(info.id);
        let key = code.associated_global().or(code.group.map(|_| info.id)).filter(|_| job.form == OutputForm::Bytes);
        let associated = key.map(|key| names::aliasee(job.module, key));
        writer.sink.enter(&Section { associated: associated.map(Symbol::Global), ..shared.clone() }, 4);
        if associated.is_some_and(|owner| begun.insert(owner)) {
            writer.words(&[VERSION]);
        }
        writer.procedure(info, *size)?;
        writer.lines(info, *size)?;
    }

    writer.sink.enter(&shared, 4);
    let files: Vec<u8> = writer.name_offsets.iter().flat_map(|&name| u64::from(name).to_le_bytes()).collect();
    let strings = std::mem::take(&mut writer.strings);
    writer.subsection(FILES, &files);
    writer.subsection(STRINGS, &strings);
    Ok(())
}

/// A name, its zero byte, and as many more as fill a word with the `before` bytes that precede it.
fn padded(name: &[u8], before: usize) -> Vec<u8> {
    let mut bytes = names::before_null(&name[..name.len().min(LONGEST_NAME)]).to_vec();
    bytes.resize((before + bytes.len() + 1).next_multiple_of(4) - before, 0);
    bytes
}

/// The word that opens a record of `size` bytes in all.
fn record(kind: u16, size: usize) -> u32 {
    u32::from(kind) << 16 | (size as u32 - 2)
}

impl<'a, S: Sink<'a>> CodeView<'_, '_, S> {
    fn words(&mut self, words: &[u32]) {
        self.sink.bytes(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
    }

    fn subsection(&mut self, kind: u32, contents: &[u8]) {
        self.words(&[kind, contents.len() as u32]);
        self.sink.bytes(contents);
        self.sink.bytes(&[0; 3][..contents.len().wrapping_neg() % 4]);
    }

    fn compiler(&mut self, dwarf_language: u64) {
        const PENTIUM_III: u16 = 7;
        let language: u32 = match gimli::DwLang(dwarf_language as u16) {
            gimli::DW_LANG_C | gimli::DW_LANG_C89 | gimli::DW_LANG_C99 | gimli::DW_LANG_C11 => 0,
            gimli::DW_LANG_Rust => 0x15,
            _ => 1,
        };
        // The versions of the front end and the back end, four numbers each, are left zero.
        let fields =
            [&language.to_le_bytes()[..], &PENTIUM_III.to_le_bytes(), &[0; 16], &padded(PRODUCER.as_bytes(), 2)]
                .concat();
        self.subsection(SYMBOLS, &[&record(S_COMPILE3, 4 + fields.len()).to_le_bytes()[..], &fields].concat());
    }

    /// Where a function starts, as an offset and a section.
    fn start(&mut self, id: GlobalId) {
        self.sink.address(DataAddress::offset_of(Symbol::Start(id)));
        self.sink.address(DataAddress { size: 2, kind: FixupKind::SectionIndex, ..DataAddress::of(Symbol::Start(id)) });
    }

    /// A place in a function: in bytes its `offset`, which text leaves to the assembler.
    fn distance(&mut self, id: GlobalId, label: Symbol, offset: u32) {
        match self.job.form {
            OutputForm::Bytes => self.words(&[offset]),
            OutputForm::Text => {
                self.sink.address(DataAddress { minus: Some(Symbol::Start(id)), ..DataAddress::of(label) })
            }
        }
    }

    fn procedure(&mut self, info: &FunctionInfo, size: u32) -> Result<()> {
        const FIXED_BYTES: usize = 39;
        let (id, name) = (info.id, padded(&self.qualified_name(info)?, FIXED_BYTES));
        let kind = if names::is_local(&self.job.module[id]) { S_LPROC32 } else { S_GPROC32 };
        let length = FIXED_BYTES + name.len();
        // The linker fills in three links to other records. The bounds of the body and the type are left unknown.
        self.words(&[SYMBOLS, length as u32 + 4, record(kind, length), 0, 0, 0]);
        self.distance(id, Symbol::End(id), size);
        self.words(&[0; 3]);
        self.start(id);
        self.sink.bytes(&[&[0], &name[..]].concat());
        self.words(&[record(S_END, 4)]);
        Ok(())
    }

    /// With its namespaces and classes.
    fn qualified_name(&self, info: &FunctionInfo) -> Result<Vec<u8>> {
        let mut name = match info.subprogram.string(MdKey::Name) {
            [] => names::unmangled(&self.job.module[info.id].name).to_vec(),
            name => name.to_vec(),
        };
        let mut scope = info.subprogram.reference(MdKey::Scope);
        for _ in 0..DEEPEST_SCOPE {
            let Some(node) = scope.map(|id| self.job.metadata.node(id)).transpose()? else { break };
            let outer = match (node.kind, node.string(MdKey::Name)) {
                (MdKind::Namespace, []) => b"`anonymous namespace'",
                (MdKind::CompositeType, []) => &b"<unnamed-tag>"[..],
                (MdKind::Namespace | MdKind::CompositeType, outer) => outer,
                _ => break,
            };
            (name, scope) = ([outer, b"::", &name].concat(), node.reference(MdKey::Scope));
        }
        Ok(name)
    }

    fn lines(&mut self, info: &FunctionInfo, size: u32) -> Result<()> {
        let is_placed = |row: &&LineRow| row.file.is_some() && (1..MOST_LINES).contains(&row.line);
        let mut rows: Vec<_> = info.rows.iter().filter(is_placed).collect();
        rows.dedup_by_key(|row| (row.file, row.line));
        let blocks: Vec<_> = rows.chunk_by(|a, b| a.file == b.file).collect();
        if blocks.is_empty() {
            return Ok(());
        }
        self.words(&[LINES, (12 + 12 * blocks.len() + 8 * rows.len()) as u32]);
        self.start(info.id);
        self.sink.bytes(&[0; 2]);
        self.distance(info.id, Symbol::End(info.id), size);
        for block in blocks {
            let (file, count) = (self.file(block[0].file.expect("rows without one are left out"))?, block.len() as u32);
            self.words(&[file, count, 12 + 8 * count]);
            for row in block {
                self.distance(info.id, Symbol::Mark(info.id, row.mark), row.mark);
                self.words(&[row.line | IS_STATEMENT]);
            }
        }
        Ok(())
    }

    fn file(&mut self, id: NodeId) -> Result<u32> {
        if let Some(&known) = self.files.get(&id) {
            return Ok(known);
        }
        let node = self.job.metadata.node(id)?;
        node.expect(MdKind::File, "a file")?;
        let [directory, name] = [MdKey::Directory, MdKey::Filename].map(|key| names::before_null(node.string(key)));
        self.name_offsets.push(self.strings.len() as u32);
        if !directory.is_empty() && !matches!(name, [b'/' | b'\\', ..] | [_, b':', ..]) {
            self.strings.extend(directory);
            self.strings.push(if directory.starts_with(b"/") { b'/' } else { b'\\' });
        }
        self.strings.extend(name);
        self.strings.push(0);
        Ok(*self.files.entry(id).or_insert(FILE_BYTES * (self.name_offsets.len() as u32 - 1)))
    }
}
