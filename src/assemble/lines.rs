//! Which source line, and which inlined call, each stretch of a function's code comes from.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::unwind::{signed, unsigned};
use super::{Part, Symbol};
use crate::ir::GlobalId;
use crate::ir::debug::{Location, Metadata, Subprogram};
use crate::ir::limits::NESTING;
use crate::x86::listing::{Item, Listing};

/// The parameters of the line program's one-byte steps.
pub const LINE_BASE: i8 = -5;
pub const LINE_RANGE: u8 = 14;
pub const OPCODE_BASE: u8 = 13;

/// Calls that are inlined more deeply than this are shown as part of the outermost ones.
const INLINING_DEPTH: usize = 64;

/// A line that holds from one item of the listing on.
#[derive(Clone, Copy)]
pub struct Row {
    pub item: usize,
    pub file: u32,
    pub line: u32,
    pub column: u32,
    pub ends_prologue: bool,
    /// Whether a range of an [`InlinedCall`] starts or ends here.
    pub is_marked: bool,
}

#[derive(Debug)]
pub struct InlinedCall {
    /// The numbers of the calls that hold it, from the outermost, and then its own.
    pub path: SmallVec<[u32; 4]>,
    pub subprogram: u32,
    pub call_file: u32,
    pub call_line: u32,
    /// Pairs of [`Symbol::Mark`]s; one with no end reaches the end of the function.
    pub ranges: Vec<(u32, Option<u32>)>,
}

/// What a function adds to the debug sections.
#[derive(Debug)]
pub struct Debug {
    pub node: u32,
    pub subprogram: Subprogram<'static>,
    /// Its sequence in `.debug_line`. Text has directives in the code instead.
    pub program: Part,
    /// Files are numbered across the module, so each use of one is left out of the program or the
    /// text. These are its offset there, and the file's node.
    pub file_uses: Vec<(u32, u32)>,
    /// Each comes after the one that holds it, and before that one's next sibling.
    pub inlined: Vec<InlinedCall>,
}

#[derive(Clone, Copy)]
struct ScopeInfo {
    file: u32,
    subprogram: u32,
}

/// One worker's reader of locations.
pub struct Tracker<'a> {
    metadata: &'a dyn Metadata,
    pub rows: Vec<Row>,
    emitted_units: FxHashMap<u32, bool>,
    scopes: FxHashMap<u32, Option<ScopeInfo>>,
    /// By the call's location and the callee.
    call_numbers: FxHashMap<(u32, u32), u32>,
    calls: Vec<InlinedCall>,
    /// The path of the call that the last row is in.
    open: SmallVec<[u32; 4]>,
}

impl<'a> Tracker<'a> {
    pub fn new(metadata: &'a dyn Metadata) -> Self {
        Self {
            metadata,
            rows: Vec::new(),
            emitted_units: FxHashMap::default(),
            scopes: FxHashMap::default(),
            call_numbers: FxHashMap::default(),
            calls: Vec::new(),
            open: SmallVec::new(),
        }
    }

    /// Fills [`Self::rows`]. The marks in the result are indices into them.
    pub fn function(&mut self, listing: &Listing) -> Option<Debug> {
        self.rows.clear();
        let (metadata, node) = (self.metadata, listing.subprogram?);
        let subprogram = metadata.subprogram(node)?;
        let unit = subprogram.unit?;
        if !*self.emitted_units.entry(unit).or_insert_with(|| metadata.unit(unit).is_some_and(|unit| unit.is_emitted)) {
            return None;
        }
        let line = if subprogram.scope_line == 0 { subprogram.line } else { subprogram.scope_line };
        let file = subprogram.file?;
        self.rows.push(Row { item: 0, file, line, column: 0, ends_prologue: false, is_marked: false });
        self.scopes.clear();
        self.scopes.insert(node, Some(ScopeInfo { file, subprogram: node }));
        self.call_numbers.clear();
        self.open.clear();

        let (mut pending, mut ends_prologue) = (None, false);
        for (index, item) in listing.items.iter().enumerate() {
            match *item {
                Item::Line(node) => pending = Some(node),
                Item::PrologueEnd => ends_prologue = true,
                Item::Bind(_) | Item::AlignLoop | Item::Cfi(_) => {}
                Item::Inst(_) | Item::Jump(..) | Item::LoadGot(..) | Item::Asm(_) => {
                    if let Some(node) = pending.take()
                        && self.add_row(index, node, ends_prologue).is_some()
                    {
                        ends_prologue = false;
                    }
                }
            }
        }

        let mut inlined = std::mem::take(&mut self.calls);
        inlined.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Some(Debug {
            node,
            subprogram: subprogram.into_owned(),
            program: Part::default(),
            file_uses: Vec::new(),
            inlined,
        })
    }

    /// Code with no line of its own stays with the row before it.
    fn add_row(&mut self, item: usize, node: u32, ends_prologue: bool) -> Option<()> {
        let location = self.metadata.location(node).filter(|location| location.line != 0)?;
        let Location { line, column, .. } = location;
        let file = self.scope(location.scope)?.file;
        let is_marked = (location.inlined_at.is_some() || !self.open.is_empty()) && self.enter_call(location);
        let last = self.rows.last()?;
        if ends_prologue || is_marked || (last.file, last.line, last.column) != (file, line, column) {
            self.rows.push(Row { item, file, line, column, ends_prologue, is_marked });
        }
        Some(())
    }

    fn scope(&mut self, node: u32) -> Option<ScopeInfo> {
        if let Some(&known) = self.scopes.get(&node) {
            return known;
        }
        let info = self.read_scope(node);
        self.scopes.insert(node, info);
        info
    }

    fn read_scope(&self, mut node: u32) -> Option<ScopeInfo> {
        let mut file = None;
        for _ in 0..NESTING {
            if let Some(&outer) = self.scopes.get(&node) {
                return outer.map(|outer| ScopeInfo { file: file.unwrap_or(outer.file), ..outer });
            }
            let scope = self.metadata.scope(node)?;
            file = file.or(scope.file);
            match scope.parent {
                Some(parent) => node = parent,
                None => return Some(ScopeInfo { file: file?, subprogram: node }),
            }
        }
        None
    }

    /// Moves from the last row's inlined call to that of `location`, and tells whether they differ.
    fn enter_call(&mut self, location: Location) -> bool {
        let path = self.call_of(location).map(|call| self.calls[call as usize].path.clone()).unwrap_or_default();
        let shared = path.iter().zip(&self.open).take_while(|(new, old)| new == old).count();
        let mark = self.rows.len() as u32;
        for &left in &self.open[shared..] {
            self.calls[left as usize].ranges.last_mut().expect("an open call has a range").1 = Some(mark);
        }
        for &entered in &path[shared..] {
            self.calls[entered as usize].ranges.push((mark, None));
        }
        std::mem::replace(&mut self.open, path) != self.open
    }

    /// The number of the inlined call that holds a location, made along with those around it if need be.
    fn call_of(&mut self, mut location: Location) -> Option<u32> {
        let mut unknown = SmallVec::<[_; 4]>::new();
        let mut innermost = None;
        while let Some(node) = location.inlined_at.filter(|_| unknown.len() < NESTING) {
            let key = (node, self.scope(location.scope)?.subprogram);
            innermost = self.call_numbers.get(&key).copied();
            if innermost.is_some() {
                break;
            }
            location = self.metadata.location(node)?;
            unknown.push((key, self.scope(location.scope)?.file, location.line));
        }
        for (key, call_file, call_line) in unknown.into_iter().rev() {
            let mut path = innermost.map(|outer| self.calls[outer as usize].path.clone()).unwrap_or_default();
            if path.len() < INLINING_DEPTH {
                innermost = Some(self.calls.len() as u32);
                path.extend(innermost);
                self.calls.push(InlinedCall { path, subprogram: key.1, call_file, call_line, ranges: Vec::new() });
            }
            self.call_numbers.insert(key, innermost?);
        }
        innermost
    }
}

impl Debug {
    /// Encodes the rows, and turns marks into offsets. `offset` gives that of the row at an index.
    pub(super) fn encode(&mut self, function: GlobalId, rows: &[Row], code_size: u32, offset: impl Fn(usize) -> u32) {
        for (start, end) in self.inlined.iter_mut().flat_map(|call| &mut call.ranges) {
            (*start, *end) = (offset(*start as usize), end.map(|end| offset(end as usize)));
        }

        self.program.bytes.reserve(16 + 4 * rows.len());
        self.program.bytes.extend([0, 5, gimli::DW_LNE_set_address.0]);
        self.program.refer(super::FixupKind::Absolute, Symbol::Start(function), 0);
        let out = &mut self.program.bytes;
        let (mut address, mut file, mut line, mut column) = (0, None, 1, 0);
        for (index, row) in rows.iter().enumerate() {
            if file.replace(row.file) != Some(row.file) {
                out.push(gimli::DW_LNS_set_file.0);
                self.file_uses.push((out.len() as u32, row.file));
            }
            if std::mem::replace(&mut column, row.column) != row.column {
                out.push(gimli::DW_LNS_set_column.0);
                unsigned(column, out);
            }
            if row.ends_prologue {
                out.push(gimli::DW_LNS_set_prologue_end.0);
            }
            let reached = offset(index);
            step(reached - address, row.line.wrapping_sub(line) as i32, out);
            (address, line) = (reached, row.line);
        }
        out.push(gimli::DW_LNS_advance_pc.0);
        unsigned(code_size - address, out);
        out.extend([0, 1, gimli::DW_LNE_end_sequence.0]);
    }
}

/// Moves on by some bytes and lines, and adds a row.
fn step(mut bytes: u32, mut lines: i32, out: &mut Vec<u8>) {
    let base = i32::from(LINE_BASE);
    if !(base..base + i32::from(LINE_RANGE)).contains(&lines) {
        out.push(gimli::DW_LNS_advance_line.0);
        signed(std::mem::take(&mut lines), out);
    }
    if bytes >= ((u8::MAX - OPCODE_BASE) / LINE_RANGE).into() {
        out.push(gimli::DW_LNS_advance_pc.0);
        unsigned(std::mem::take(&mut bytes), out);
    }
    out.push(OPCODE_BASE + (lines - base) as u8 + LINE_RANGE * bytes as u8);
}
