//! One function's lines, scopes and variables, made on the worker that compiled it.
//!
//! Places in the code are *marks*: indices of the listing's items. Assembly turns them into offsets, or labels.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::expression::DwarfExpression;
use super::locations::{self, Timeline};
use super::scopes::{CodeScope, FoundScope, OUTERMOST, ScopeKey, ScopeTree};
use crate::ir::debug::{NOWHERE, Point};
use crate::ir::metadata::{DiFlags, MdKey, MdKind, MdNode, Metadata, NodeId};
use crate::ir::{Context, Function, GlobalId, Result};
use crate::x86::MachFunction;
use crate::x86::listing::{Item, Listing};

/// A line that holds from a mark on.
#[derive(Clone, Copy, Debug)]
pub struct LineRow {
    pub mark: u32,
    pub file: Option<NodeId>,
    pub line: u32,
    pub column: u32,
    pub ends_prologue: bool,
}

/// A `!DILocalVariable` or `!DILabel`.
#[derive(Clone, Debug)]
pub struct LocalDeclaration {
    pub node: NodeId,
    pub is_label: bool,
    pub name: Vec<u8>,
    scope: NodeId,
    pub file: Option<NodeId>,
    pub line: u32,
    pub ty: Option<NodeId>,
    /// Counted from one.
    pub argument: Option<u32>,
    pub flags: DiFlags,
}

impl LocalDeclaration {
    fn of(node: &MdNode) -> Result<Self> {
        if node.kind != MdKind::Label {
            node.expect(MdKind::LocalVariable, "a local variable")?;
        }
        Ok(Self {
            node: node.id,
            is_label: node.kind == MdKind::Label,
            name: node.string(MdKey::Name).to_vec(),
            scope: node.required(MdKey::Scope, "a scope")?,
            file: node.reference(MdKey::File),
            line: node.number(MdKey::Line) as u32,
            ty: node.reference(MdKey::Type),
            argument: Some(node.number(MdKey::Arg) as u32).filter(|&number| number != 0),
            flags: DiFlags::of(node),
        })
    }
}

#[derive(Debug)]
pub enum Whereabouts {
    OptimisedOut,
    /// In all of its scope.
    Fixed(DwarfExpression),
    Moving(Vec<(Range<u32>, DwarfExpression)>),
    /// The mark of a label.
    Code(u32),
}

#[derive(Debug)]
pub struct Local {
    pub declaration: LocalDeclaration,
    pub scope: u32,
    pub whereabouts: Whereabouts,
}

#[derive(Debug)]
pub struct FunctionInfo {
    pub id: GlobalId,
    pub subprogram: MdNode<'static>,
    pub unit: NodeId,
    pub rows: Vec<LineRow>,
    /// The first is the function's own, and covers all of its code.
    pub(super) scopes: Vec<CodeScope>,
    /// By scope, with the parameters first.
    pub(super) locals: Vec<Local>,
    /// The local types and `using` declarations.
    pub(super) entities: Vec<NodeId>,
    /// Files are numbered across the module, so assembly text leaves each number out. These are their offsets.
    pub file_uses: Vec<(u32, Option<NodeId>)>,
}

impl FunctionInfo {
    /// Visits every mark but those of the rows.
    pub fn for_each_mark(&mut self, mut visit: impl FnMut(&mut u32)) {
        for range in self.scopes.iter_mut().flat_map(|scope| &mut scope.ranges) {
            visit(&mut range.start);
            visit(&mut range.end);
        }
        for local in &mut self.locals {
            match &mut local.whereabouts {
                Whereabouts::Moving(list) => {
                    list.iter_mut().flat_map(|(range, _)| [&mut range.start, &mut range.end]).for_each(&mut visit);
                }
                Whereabouts::Code(mark) => visit(mark),
                Whereabouts::OptimisedOut | Whereabouts::Fixed(_) => {}
            }
        }
    }
}

/// One worker's caches.
pub struct Describer<'a> {
    metadata: &'a dyn Metadata,
    is_emitted: FxHashMap<NodeId, bool>,
    tree: ScopeTree<'a>,
    /// Those of optimised and inlined functions, which are needed more than once.
    declarations: FxHashMap<NodeId, LocalDeclaration>,
    /// The variables that each subprogram lists, whether or not any code is left for them.
    retained: FxHashMap<NodeId, Rc<[NodeId]>>,
}

impl<'a> Describer<'a> {
    pub fn new(metadata: &'a dyn Metadata) -> Self {
        Self {
            metadata,
            is_emitted: FxHashMap::default(),
            tree: ScopeTree::new(metadata),
            declarations: FxHashMap::default(),
            retained: FxHashMap::default(),
        }
    }

    pub fn function(
        &mut self,
        f: &Function,
        m: &MachFunction,
        listing: &Listing,
        cx: &Context,
    ) -> Result<Option<Box<FunctionInfo>>> {
        let Some(node) = f.subprogram else { return Ok(None) };
        let subprogram = self.metadata.node(node)?;
        subprogram.expect(MdKind::Subprogram, "a function")?;
        let unit = subprogram.required(MdKey::Unit, "a unit")?;
        if !self.is_emitted(unit)? {
            return Ok(None);
        }
        self.tree.begin(&subprogram, listing.items.len() as u32);
        let rows = self.rows(f, listing, &subprogram)?;
        let mut entities = Vec::new();
        self.read_retained(&subprogram, &mut entities)?;
        let mut locals = self.recorded_locals(f, m, listing, cx)?;
        self.add_lost_locals(node, &mut locals)?;
        locals.sort_by_key(|it| (it.scope, it.declaration.argument.unwrap_or(u32::MAX), it.declaration.line));
        let (subprogram, scopes) = (subprogram.into_owned(), std::mem::take(&mut self.tree.scopes));
        Ok(Some(Box::new(FunctionInfo {
            id: f.id,
            subprogram,
            unit,
            rows,
            scopes,
            locals,
            entities,
            file_uses: Vec::new(),
        })))
    }

    /// A unit may have locations only for the optimiser's remarks.
    fn is_emitted(&mut self, unit: NodeId) -> Result<bool> {
        if let Some(&known) = self.is_emitted.get(&unit) {
            return Ok(known);
        }
        let node = self.metadata.node(unit)?;
        node.expect(MdKind::CompileUnit, "a unit")?;
        Ok(*self.is_emitted.entry(unit).or_insert(node.number(MdKey::EmissionKind) != 0))
    }

    /// Also gives the scopes their code. Code with no line of its own stays with the row before it.
    fn rows(&mut self, f: &Function, listing: &Listing, subprogram: &MdNode) -> Result<Vec<LineRow>> {
        let line =
            [MdKey::ScopeLine, MdKey::Line].map(|key| subprogram.number(key) as u32).into_iter().find(|&it| it != 0);
        let file = subprogram.reference(MdKey::File);
        let mut last = LineRow { mark: 0, file, line: line.unwrap_or(0), column: 0, ends_prologue: false };
        let mut rows = Vec::with_capacity(f.locations.len().min(listing.items.len() / 2) + 1);
        rows.push(last);
        let mut latest =
            (ScopeKey { node: subprogram.id, inlined_at: None, caller: None }, FoundScope { scope: OUTERMOST, file });
        let (mut pending, mut ends_prologue): (Option<Point>, _) = (None, false);
        for (item, mark) in listing.items.iter().zip(0..) {
            let point = match *item {
                Item::Line(point) => {
                    pending = Some(point);
                    continue;
                }
                Item::PrologueEnd => {
                    ends_prologue = true;
                    continue;
                }
                _ if let Some(point) = pending.take_if(|_| item.is_code()) => point,
                _ => continue,
            };
            let location = self.metadata.location(f.locations[point as usize].1)?;
            if location.line == 0 {
                continue;
            }
            let caller = f.caller_of(point);
            let key = ScopeKey { node: location.scope, inlined_at: location.inlined_at, caller };
            let changes_call = (key.inlined_at, key.caller) != (latest.0.inlined_at, latest.0.caller);
            if key != latest.0 {
                latest = (key, self.tree.find(f, key)?);
                self.tree.enter(latest.1.scope, mark);
            }
            let (file, line, column) = (latest.1.file, location.line, location.column);
            if ends_prologue || changes_call || (last.file, last.line, last.column) != (file, line, column) {
                last = LineRow { mark, file, line, column, ends_prologue: std::mem::take(&mut ends_prologue) };
                rows.push(last);
            }
        }
        self.tree.enter(OUTERMOST, listing.items.len() as u32);
        Ok(rows)
    }

    fn read_retained(&mut self, subprogram: &MdNode, entities: &mut Vec<NodeId>) -> Result<()> {
        let Some(list) = subprogram.reference(MdKey::RetainedNodes) else { return Ok(()) };
        let mut variables = Vec::new();
        for id in self.metadata.list(list)? {
            if !self.declarations.contains_key(&id) {
                let node = self.metadata.node(id)?;
                if !matches!(node.kind, MdKind::LocalVariable | MdKind::Label) {
                    entities.push(id);
                    continue;
                }
                self.declarations.insert(id, LocalDeclaration::of(&node)?);
            }
            variables.push(id);
        }
        if !variables.is_empty() {
            self.retained.insert(subprogram.id, variables.into());
        }
        Ok(())
    }

    fn recorded_locals(
        &mut self,
        f: &Function,
        m: &MachFunction,
        listing: &Listing,
        cx: &Context,
    ) -> Result<Vec<Local>> {
        let mut locals = Vec::with_capacity(f.debug.variables.len());
        if f.debug.variables.is_empty() {
            return Ok(locals);
        }
        let mut timelines = locations::timelines(f, m, listing, cx);
        let labels = label_marks(f, listing);
        for (id, variable) in f.debug.variables.iter().filter(|(_, variable)| variable.caller != Some(NOWHERE)) {
            let declaration = match self.declarations.get(&variable.node) {
                Some(known) => known.clone(),
                None => LocalDeclaration::of(&self.metadata.node(variable.node)?)?,
            };
            let key = ScopeKey { node: declaration.scope, inlined_at: variable.inlined_at, caller: variable.caller };
            let scope = self.tree.find(f, key)?.scope;
            let whereabouts = match &self.tree.scopes[scope as usize].ranges[..] {
                [] => continue,
                _ if declaration.is_label => {
                    labels.get(&id).map_or(Whereabouts::OptimisedOut, |&at| Whereabouts::Code(at))
                }
                ranges => whereabouts(std::mem::take(&mut timelines[id]), ranges),
            };
            locals.push(Local { declaration, scope, whereabouts });
        }
        Ok(locals)
    }

    /// Adds the variables that no record mentions, in each copy of their function that has code.
    fn add_lost_locals(&mut self, subprogram: NodeId, locals: &mut Vec<Local>) -> Result<()> {
        let own = ScopeKey { node: subprogram, inlined_at: None, caller: None };
        let calls = self.tree.scopes.iter().filter(|scope| !scope.ranges.is_empty()).filter_map(|scope| scope.call);
        let copies: Vec<_> =
            calls.map(|call| call.key).chain(self.retained.contains_key(&subprogram).then_some(own)).collect();
        if copies.is_empty() {
            return Ok(());
        }
        let mut present: FxHashSet<_> = locals.iter().map(|local| (local.declaration.node, local.scope)).collect();
        for copy in copies {
            if !self.retained.contains_key(&copy.node) {
                self.read_retained(&self.metadata.node(copy.node)?, &mut Vec::new())?;
            }
            for id in self.retained.entry(copy.node).or_default().iter() {
                let declaration = &self.declarations[id];
                if let Some(scope) = self.tree.existing(ScopeKey { node: declaration.scope, ..copy })
                    && !self.tree.scopes[scope as usize].ranges.is_empty()
                    && present.insert((*id, scope))
                {
                    locals.push(Local {
                        declaration: declaration.clone(),
                        scope,
                        whereabouts: Whereabouts::OptimisedOut,
                    });
                }
            }
        }
        Ok(())
    }
}

/// Each label stands at the first code that is left of its block.
fn label_marks(f: &Function, listing: &Listing) -> FxHashMap<crate::ir::debug::VariableId, u32> {
    if f.debug.labels.is_empty() {
        return FxHashMap::default();
    }
    let line = |(item, mark): (&Item, u32)| if let Item::Line(point) = *item { Some((point, mark)) } else { None };
    let mut lines: Vec<_> = listing.items.iter().zip(0..).filter_map(line).collect();
    lines.sort_unstable();
    let mark = |points: &Range<Point>| {
        let &(point, mark) = lines.get(lines.partition_point(|&(point, _)| point < points.start))?;
        points.contains(&point).then(|| listing.next_code(mark))
    };
    f.debug.labels.iter().filter_map(|(label, points)| Some((*label, mark(points)?))).collect()
}

/// Keeps what a timeline says about the code of a variable's scope.
fn whereabouts(timeline: Timeline, scope: &[Range<u32>]) -> Whereabouts {
    let (first, end) = (scope[0].start, scope[scope.len() - 1].end);
    let meets_scope = |range: &Range<u32>| {
        let next = scope.get(scope.partition_point(|part| part.end <= range.start));
        !range.is_empty() && next.is_some_and(|part| part.start < range.end)
    };
    let mut list: Vec<(Range<u32>, DwarfExpression)> = Vec::new();
    let mut entries = timeline.into_iter().peekable();
    while let Some((start, expression)) = entries.next() {
        let range = start.max(first)..entries.peek().map_or(end, |next| next.0.min(end));
        match list.last_mut() {
            _ if expression.is_empty() || !meets_scope(&range) => {}
            None if range == (first..end) => return Whereabouts::Fixed(expression),
            Some((last, same)) if *same == expression && !meets_scope(&(last.end..range.start)) => last.end = range.end,
            _ => list.push((range, expression)),
        }
    }
    match &mut list[..] {
        [] => Whereabouts::OptimisedOut,
        [(range, only)] if *range == (first..end) => Whereabouts::Fixed(std::mem::take(only)),
        _ => Whereabouts::Moving(list),
    }
}
