//! One unit: its root, its files, and the entry of each node that it refers to.

use gimli::constants::*;
use gimli::write::{Address, AttributeValue, FileId, LineProgram, LineString, Range, RangeList, Unit, UnitEntryId};
use gimli::{Encoding, Format, LineEncoding};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Shared;
use crate::ir::metadata::{DiFlags, MdKey, MdKind, MdNode, Metadata, NodeId};
use crate::ir::{Fault, Result, limits};

/// A string this short takes less room in its entry than a reference and its relocation would.
const INLINE_STRING: usize = 7;
/// How deep namespaces, types and local functions may lie in each other. gimli recurses on that.
const DEEPEST: usize = 256;

#[derive(Clone, Copy)]
pub struct SourceFile {
    pub id: FileId,
    pub number: u32,
}

pub struct Pending<'a> {
    pub entry: UnitEntryId,
    pub node: MdNode<'a>,
    pub has_parent: bool,
}

pub struct UnitBuilder<'a> {
    pub(super) shared: Shared<'a>,
    pub metadata: &'a dyn Metadata,
    pub unit: Unit,
    main_file: Option<NodeId>,
    directory: Vec<u8>,
    files: FxHashMap<Option<NodeId>, SourceFile>,
    /// Several nodes may spell one path.
    paths: FxHashMap<Vec<u8>, SourceFile>,
    pub new_files: Vec<(u32, Vec<u8>)>,
    /// With the kind of each node.
    pub entries: FxHashMap<NodeId, (UnitEntryId, MdKind)>,
    /// The entries that the inlined copies of functions refer to.
    pub origins: FxHashMap<NodeId, UnitEntryId>,
    /// Entries that are referred to, and not yet filled in. Types lead to types, so this stands in for recursion.
    pub pending: Vec<Pending<'a>>,
    pub code: Vec<Range>,
    pub with_code: FxHashSet<NodeId>,
    /// The functions whose `...` waits to follow their named parameters.
    pub variadic: FxHashSet<UnitEntryId>,
    /// The types of `this`.
    pub artificial: FxHashSet<NodeId>,
    /// The variables that the compiler made up, which may hold the length of an array.
    pub lengths: FxHashMap<NodeId, UnitEntryId>,
}

impl<'a> UnitBuilder<'a> {
    pub(super) fn new(shared: Shared<'a>, node: &MdNode) -> Result<Self> {
        let (metadata, main_file) = (shared.job.metadata, node.reference(MdKey::File));
        let (directory, name) = path(metadata, main_file)?;
        let encoding = Encoding { format: Format::Dwarf32, version: shared.version, address_size: 4 };
        // Any assembler takes the file numbers of DWARF 4.
        let lines = Encoding { version: if shared.job.is_text { 4 } else { shared.version }, ..encoding };
        let [home, file] = [&directory, &name].map(|text| LineString::String(text.clone()));
        let unit = Unit::new(encoding, LineProgram::new(lines, LineEncoding::default(), home, None, file, None));
        let mut this = Self {
            shared,
            metadata,
            unit,
            main_file,
            directory: directory.clone(),
            files: FxHashMap::default(),
            paths: FxHashMap::default(),
            new_files: Vec::new(),
            entries: FxHashMap::default(),
            origins: FxHashMap::default(),
            pending: Vec::new(),
            code: Vec::new(),
            with_code: FxHashSet::default(),
            variadic: FxHashSet::default(),
            artificial: FxHashSet::default(),
            lengths: FxHashMap::default(),
        };
        this.file(main_file)?;
        let root = this.unit.root();
        // Debuggers go by the front end's name at the start.
        let producer = [node.string(MdKey::Producer), concat!(" icefold ", env!("CARGO_PKG_VERSION")).as_bytes()];
        this.set_string(root, DW_AT_producer, producer.concat().trim_ascii());
        this.set(root, DW_AT_language, AttributeValue::Language(language(node)));
        this.set_string(root, DW_AT_name, name);
        this.set_string(root, DW_AT_comp_dir, directory);
        Ok(this)
    }

    #[inline]
    pub fn set(&mut self, entry: UnitEntryId, name: DwAt, value: AttributeValue) {
        self.unit.get_mut(entry).set(name, value);
    }

    pub fn set_number(&mut self, entry: UnitEntryId, name: DwAt, number: impl Into<u64>) {
        self.set(entry, name, AttributeValue::Udata(number.into()));
    }

    pub fn set_flag(&mut self, entry: UnitEntryId, name: DwAt, is_set: bool) {
        if is_set {
            self.set(entry, name, AttributeValue::FlagPresent);
        }
    }

    /// Leaves an empty one out.
    pub fn set_string(&mut self, entry: UnitEntryId, name: DwAt, text: impl Into<Vec<u8>>) {
        let value = match before_null(text.into()) {
            text if text.is_empty() => return,
            text if text.len() <= INLINE_STRING || self.shared.job.split_file.is_some() => AttributeValue::String(text),
            text => AttributeValue::StringRef(self.shared.strings.borrow_mut().add(text)),
        };
        self.set(entry, name, value);
    }

    pub fn set_file(&mut self, entry: UnitEntryId, name: DwAt, file: Option<NodeId>) -> Result<()> {
        let file = self.file(file)?;
        match self.shared.job.split_file {
            Some(_) => self.set_number(entry, name, file.number),
            None => self.set(entry, name, AttributeValue::FileIndex(Some(file.id))),
        }
        Ok(())
    }

    /// Says where something is declared, if it has a line.
    pub fn set_source(&mut self, entry: UnitEntryId, file: Option<NodeId>, line: u32) -> Result<()> {
        if line != 0 {
            self.set_file(entry, DW_AT_decl_file, file)?;
            self.set_number(entry, DW_AT_decl_line, line);
        }
        Ok(())
    }

    /// `None` stands for the unit's own file.
    pub fn file(&mut self, node: Option<NodeId>) -> Result<SourceFile> {
        if let Some(&known) = self.files.get(&node) {
            return Ok(known);
        }
        let (directory, name) = path(self.metadata, node.or(self.main_file))?;
        let path = if directory == self.directory { name } else { joined(&directory, name) };
        let (lines, count) = (&mut self.unit.line_program, self.paths.len() as u32);
        let file = *self.paths.entry(joined(&self.directory, path.clone())).or_insert_with(|| {
            let number = count + u32::from(lines.version() < 5);
            self.new_files.extend(self.shared.job.is_text.then(|| (number, path.clone())));
            SourceFile { id: lines.add_file(LineString::String(path), lines.default_directory(), None), number }
        });
        self.files.insert(node, file);
        Ok(file)
    }

    /// The entry of any node. [`Self::describe_pending`] fills it in.
    pub fn entry(&mut self, id: NodeId) -> Result<(UnitEntryId, MdKind)> {
        match self.entries.get(&id) {
            Some(&known) => Ok(known),
            None => Ok(self.entry_of(self.metadata.node(id)?)),
        }
    }

    #[inline]
    pub fn entry_of(&mut self, node: MdNode<'a>) -> (UnitEntryId, MdKind) {
        *self.entries.entry(node.id).or_insert_with(|| match node.kind {
            MdKind::File | MdKind::CompileUnit => (self.unit.root(), node.kind),
            kind => {
                let entry = self.unit.reserve();
                if kind == MdKind::DerivedType && DiFlags::of(&node).contains(DiFlags::Artificial) {
                    self.artificial.insert(node.id);
                }
                self.pending.push(Pending { entry, node, has_parent: false });
                (entry, kind)
            }
        })
    }

    pub fn set_type(&mut self, entry: UnitEntryId, name: DwAt, ty: Option<NodeId>) -> Result<()> {
        let Some(id) = ty else { return Ok(()) };
        match self.entry(id)? {
            (ty, kind) if kind.is_type() => self.set(entry, name, AttributeValue::UnitRef(ty)),
            _ => return Err(self.metadata.node(id)?.is_not("a type")),
        }
        Ok(())
    }

    /// The entry that holds what is declared in a scope. What a block declares goes to its function.
    pub fn context(&mut self, scope: Option<NodeId>) -> Result<UnitEntryId> {
        let Some(mut id) = scope else { return Ok(self.unit.root()) };
        let mut blocks = FxHashSet::default();
        let (entry, kind) = loop {
            if let Some(&known) = self.entries.get(&id) {
                break known;
            }
            let node = self.metadata.node(id)?;
            if !matches!(node.kind, MdKind::LexicalBlock | MdKind::LexicalBlockFile) {
                break self.entry_of(node);
            }
            if !blocks.insert(id) {
                return Err(Fault::at(id, "this scope lies inside itself"));
            }
            id = node.required(MdKey::Scope, "a scope")?;
        };
        if !kind.is_scope() {
            return Err(self.metadata.node(id)?.is_not("a scope"));
        }
        self.entries.extend(blocks.into_iter().map(|block| (block, (entry, kind))));
        // A function that is only inlined has no entry with code, and a debugger would not look inside.
        let is_only_inlined =
            kind == MdKind::Subprogram && self.origins.contains_key(&id) && !self.with_code.contains(&id);
        Ok(if is_only_inlined { self.origins[&id] } else { entry })
    }

    /// Describes the class of a member before the member is asked for, so that all stand in their own order.
    pub fn describe_scope_of(&mut self, node: &MdNode) -> Result<()> {
        self.context(node.reference(MdKey::Scope))?;
        self.describe_pending()
    }

    pub fn finish(mut self) -> Unit {
        set_ranges(&mut self.unit, self.code);
        self.unit
    }

    /// Moves what needs relocations to a unit of its own.
    pub fn take_skeleton(&mut self) -> Unit {
        let mut lines = std::mem::replace(&mut self.unit.line_program, LineProgram::none());
        if lines.is_empty() {
            // The split unit needs the list of files, and gimli leaves out a table that has no sequence.
            lines.end_sequence(0);
        }
        let mut skeleton = Unit::new(self.unit.encoding(), lines);
        let directory =
            AttributeValue::String(if self.directory.is_empty() { b".".to_vec() } else { self.directory.clone() });
        skeleton.get_mut(skeleton.root()).set(DW_AT_comp_dir, directory);
        set_ranges(&mut skeleton, std::mem::take(&mut self.code));
        skeleton
    }

    /// No entry may lie inside itself, and no type be another name for itself.
    pub fn check_cycles(&self) -> Result<()> {
        let unit = &self.unit;
        let parent = |&entry: &UnitEntryId| unit.get(entry).parent();
        let renamed = |&entry: &UnitEntryId| match (unit.get(entry).tag(), unit.get(entry)) {
            (
                DW_TAG_typedef | DW_TAG_const_type | DW_TAG_volatile_type | DW_TAG_restrict_type | DW_TAG_atomic_type
                | DW_TAG_array_type,
                entry,
            ) if let Some(&AttributeValue::UnitRef(base)) = entry.get(DW_AT_type) => Some(base),
            _ => None,
        };
        let complaints = self.entries.iter().filter_map(|(&id, &(entry, _))| {
            if std::iter::successors(Some(entry), parent).nth(DEEPEST).is_some() {
                return Some((id, format!("the scopes around this node form a cycle, or are over {DEEPEST} deep")));
            }
            let deepest = limits::NESTING;
            let is_endless = std::iter::successors(Some(entry), renamed).nth(deepest).is_some();
            is_endless.then(|| (id, format!("the base types of this type form a cycle, or are over {deepest} deep")))
        });
        complaints.min().map_or(Ok(()), |(id, message)| Err(Fault::at(id, message)))
    }
}

fn set_ranges(unit: &mut Unit, code: Vec<Range>) {
    if !code.is_empty() {
        let ranges = unit.ranges.add(RangeList(code));
        let root = unit.get_mut(unit.root());
        root.set(DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
        root.set(DW_AT_ranges, AttributeValue::RangeListRef(ranges));
    }
}

/// A file's directory and name.
fn path(metadata: &dyn Metadata, file: Option<NodeId>) -> Result<(Vec<u8>, Vec<u8>)> {
    let node = file.map_or(Ok(MdNode::new(0, MdKind::File)), |file| metadata.node(file))?;
    node.expect(MdKind::File, "a file")?;
    let [directory, name] = [MdKey::Directory, MdKey::Filename].map(|key| before_null(node.string(key).to_vec()));
    Ok((directory, if name.is_empty() { b"<unknown>".to_vec() } else { name }))
}

fn joined(directory: &[u8], name: Vec<u8>) -> Vec<u8> {
    let is_absolute = matches!(name[..], [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..]);
    let parts = [directory.strip_suffix(b"/").unwrap_or(directory), &name];
    if is_absolute || directory.is_empty() { name } else { parts.join(&b'/') }
}

fn before_null(mut text: Vec<u8>) -> Vec<u8> {
    text.truncate(memchr::memchr(0, &text).unwrap_or(text.len()));
    text
}

/// A unit may give its language by a name of DWARF 6.
fn language(unit: &MdNode) -> DwLang {
    let by_name =
        || crate::ir::metadata::LANGUAGE_NAMES.iter().find(|row| row.1 == unit.number(MdKey::SourceLanguageName));
    match unit.number(MdKey::Language) {
        0 => by_name().map_or(DW_LANG_C99, |row| row.2),
        number => DwLang(number as u16),
    }
}
