//! The tree of a function's lexical blocks and inlined calls, and the code that belongs to each.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::debug::Point;
use crate::ir::metadata::{MdKey, MdKind, MdNode, Metadata, NodeId};
use crate::ir::{Fault, Function, Result};

/// Scopes that are nested more deeply than this are shown as part of those around them.
const DEEPEST: u32 = 200;

/// The function's own scope.
pub const OUTERMOST: u32 = 0;

#[derive(Debug)]
pub struct CodeScope {
    /// It comes earlier in the list.
    pub parent: u32,
    depth: u32,
    pub call: Option<InlinedCall>,
    /// In order. They include those of the scopes inside.
    pub ranges: SmallVec<[Range<u32>; 1]>,
}

#[derive(Clone, Copy, Debug)]
pub struct InlinedCall {
    pub subprogram: NodeId,
    pub file: Option<NodeId>,
    pub line: u32,
    pub column: u32,
    pub key: ScopeKey,
}

/// A scope of the source, in one copy of its function.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ScopeKey {
    pub node: NodeId,
    pub inlined_at: Option<NodeId>,
    pub caller: Option<Point>,
}

#[derive(Clone, Copy)]
pub struct FoundScope {
    pub scope: u32,
    pub file: Option<NodeId>,
}

/// What is needed of a scope's node.
#[derive(Clone, Copy)]
struct ScopeNode {
    kind: MdKind,
    file: Option<NodeId>,
    parent: Option<NodeId>,
}

impl ScopeNode {
    fn of(node: &MdNode) -> Result<Self> {
        let parent = match node.kind {
            MdKind::Subprogram => None,
            MdKind::LexicalBlock | MdKind::LexicalBlockFile => Some(node.required(MdKey::Scope, "a scope")?),
            _ => return Err(node.is_not("a function or a block in one")),
        };
        Ok(Self { kind: node.kind, file: node.reference(MdKey::File), parent })
    }
}

pub struct ScopeTree<'a> {
    metadata: &'a dyn Metadata,
    /// The scopes of inlined functions, which are met again and again.
    nodes: FxHashMap<NodeId, ScopeNode>,
    /// `None` while the scopes around one are being found.
    found: FxHashMap<ScopeKey, Option<FoundScope>>,
    pub scopes: Vec<CodeScope>,
    /// The scope of the latest code.
    open: u32,
}

impl<'a> ScopeTree<'a> {
    pub fn new(metadata: &'a dyn Metadata) -> Self {
        Self { metadata, nodes: FxHashMap::default(), found: FxHashMap::default(), scopes: Vec::new(), open: OUTERMOST }
    }

    /// Starts a function that has this many items.
    pub fn begin(&mut self, subprogram: &MdNode, items: u32) {
        // Clearing costs as much as the map is large.
        if self.found.capacity() > 4 * items as usize {
            self.found = FxHashMap::default();
        }
        self.found.clear();
        let key = ScopeKey { node: subprogram.id, inlined_at: None, caller: None };
        self.found.insert(key, Some(FoundScope { scope: OUTERMOST, file: subprogram.reference(MdKey::File) }));
        self.scopes.clear();
        self.scopes.push(CodeScope {
            parent: OUTERMOST,
            depth: 0,
            call: None,
            ranges: std::iter::once(0..items).collect(),
        });
        self.open = OUTERMOST;
    }

    /// Makes a scope, and those around it, unless they are known.
    pub fn find(&mut self, f: &Function, mut key: ScopeKey) -> Result<FoundScope> {
        let mut inner = SmallVec::<[_; 4]>::new();
        let mut outer = loop {
            match self.found.get(&key) {
                Some(&Some(found)) => break found,
                Some(None) => {
                    return Err(Fault::at(key.node, "this scope lies inside itself, or is inlined into itself"));
                }
                None => _ = self.found.insert(key, None),
            }
            let node = self.node(key)?;
            let (call, next) = match node.parent {
                Some(parent) => (None, ScopeKey { node: parent, ..key }),
                None => {
                    let (call, caller) = match (key.inlined_at, key.caller) {
                        (Some(call), caller) => (call, caller),
                        (None, Some(point)) => (f.locations[point as usize].1, f.caller_of(point)),
                        (None, None) => {
                            return Err(Fault::at(
                                key.node,
                                "another function has code or a variable in this one's scope",
                            ));
                        }
                    };
                    let call = self.metadata.location(call)?;
                    (Some(call), ScopeKey { node: call.scope, inlined_at: call.inlined_at, caller })
                }
            };
            inner.push((std::mem::replace(&mut key, next), node, call));
        };
        while let Some((key, node, call)) = inner.pop() {
            let depth = self.scopes[outer.scope as usize].depth + 1;
            if node.kind != MdKind::LexicalBlockFile && depth <= DEEPEST {
                let (subprogram, file) = (key.node, outer.file);
                let call = call.map(|call| InlinedCall { subprogram, file, line: call.line, column: call.column, key });
                self.scopes.push(CodeScope { parent: outer.scope, depth, call, ranges: SmallVec::new() });
                outer.scope = self.scopes.len() as u32 - 1;
            }
            outer.file = node.file.or(outer.file);
            self.found.insert(key, Some(outer));
        }
        Ok(outer)
    }

    /// A scope that has been made already.
    pub fn existing(&self, key: ScopeKey) -> Option<u32> {
        Some(self.found.get(&key).copied().flatten()?.scope)
    }

    fn node(&mut self, key: ScopeKey) -> Result<ScopeNode> {
        if key.inlined_at.is_none() && key.caller.is_none() {
            return ScopeNode::of(&self.metadata.node(key.node)?);
        }
        if let Some(&known) = self.nodes.get(&key.node) {
            return Ok(known);
        }
        let node = ScopeNode::of(&self.metadata.node(key.node)?)?;
        self.nodes.insert(key.node, node);
        Ok(node)
    }

    /// Notes that the code from an item on belongs to a scope.
    pub fn enter(&mut self, scope: u32, item: u32) {
        let (mut left, mut entered) = (std::mem::replace(&mut self.open, scope) as usize, scope as usize);
        while left != entered {
            if self.scopes[left].depth >= self.scopes[entered].depth {
                self.scopes[left].ranges.last_mut().expect("an open scope has a range").end = item;
                left = self.scopes[left].parent as usize;
            } else {
                self.scopes[entered].ranges.push(item..item);
                entered = self.scopes[entered].parent as usize;
            }
        }
    }
}
