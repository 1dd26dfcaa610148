//! Hints for the optimiser: `!tbaa` tags, and the weights that `!prof` and `llvm.expect` give to edges.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::BodyBuilder;
use crate::ir::metadata::{MdKey, MdNode, MdValue, Metadata, NodeId};
use crate::ir::{AliasTag, AliasType, Edge, IntPredicate, Op, Span, Value};

/// The odds that LLVM gives to an expected outcome.
const LIKELY: f64 = 2000.0 / 2001.0;

#[derive(Default)]
pub struct Hints {
    /// By metadata node, for all functions that this worker has read.
    tags: FxHashMap<NodeId, AliasTag>,
    /// `None` for a node that is malformed, or is still being read.
    types: FxHashMap<NodeId, Option<AliasType>>,
    /// Each `llvm.expect` of this function, with its value and the probability of that.
    expectations: FxHashMap<Value, (u64, f64)>,
}

impl Hints {
    pub fn reset(&mut self) {
        self.expectations.clear();
    }
}

impl BodyBuilder<'_> {
    /// The instruction that was made last, if it has the current origin.
    #[inline]
    pub fn latest(&self) -> Option<Value> {
        self.list.last().copied().filter(|&value| self.f[value].pos == self.origin)
    }

    /// Gives a load or a store its `!tbaa` node. One that is not understood leaves it free to alias anything.
    pub fn set_alias_tag(&mut self, value: Value, node: NodeId, metadata: &dyn Metadata) {
        let tag = self.hints.tags.get(&node).copied().unwrap_or_else(|| {
            let tag = self.read_tag(node, metadata).unwrap_or(AliasTag::NONE);
            *self.hints.tags.entry(node).or_insert(tag)
        });
        if let Op::Load(access) | Op::Store(access) = &mut self.f[value].op {
            access.tag = tag;
        }
    }

    fn read_tag(&mut self, node: NodeId, metadata: &dyn Metadata) -> Option<AliasTag> {
        use MdValue::*;
        let (base, access, offset) = match metadata.node(node).ok()?.fields[..] {
            [(_, Node(base)), (_, Node(access)), (_, Int(offset)), ..] => (base, access, offset as u64),
            // Before struct paths, a scalar type was its own tag.
            [(_, String(_)), ..] => (node, node, 0),
            _ => return None,
        };
        Some(self.module.alias_tags.intern(self.read_type(base, metadata)?, self.read_type(access, metadata)?, offset))
    }

    /// Interns a type after all that it refers to. One that is part of a cycle is malformed.
    fn read_type(&mut self, id: NodeId, metadata: &dyn Metadata) -> Option<AliasType> {
        let (types, mut pending) = (&mut self.hints.types, vec![(id, None)]);
        while let Some((id, visited)) = pending.pop() {
            let Some(node): Option<MdNode> = visited else {
                if let Entry::Vacant(entry) = types.entry(id) {
                    entry.insert(None);
                    let Ok(node) = metadata.node(id) else { continue };
                    pending.push((id, Some(node.clone())));
                    pending.extend(node.operands().filter_map(MdValue::node).map(|inner| (inner, None)));
                }
                continue;
            };
            let [(_, MdValue::String(name)), rest @ ..] = &node.fields[..] else { continue };
            let members = rest.chunks(2).map(|pair| {
                let offset = pair.get(1).map_or(Some(0), |(_, offset)| offset.int())?;
                Some((types[&pair[0].1.node()?]?, offset as u64))
            });
            let members: Option<Vec<_>> = members.collect();
            types.insert(id, members.and_then(|members| self.module.alias_tags.intern_type(name, &members)));
        }
        types[&id]
    }

    /// Takes the `!prof` node of a terminator.
    pub fn set_profile(&mut self, edges: Span<Edge>, node: NodeId, metadata: &dyn Metadata) {
        if edges.len() > 1
            && let Ok(node) = metadata.node(node)
            && node.string(MdKey::Operand) == b"branch_weights"
        {
            self.set_weights(edges, node.operands().filter_map(MdValue::int).map(|weight| weight as i64));
        }
    }

    /// Notes the operands of the `llvm.expect` that gives `value`.
    pub(super) fn expect(&mut self, value: Value, operands: &[Value]) {
        let constant = |index| operands.get(index).and_then(|&operand| self.f.bits_of(operand));
        if let Some(expected) = constant(1).filter(|_| self.config.optimizer) {
            self.hints.expectations.insert(value, (expected, constant(2).map_or(LIKELY, f64::from_bits)));
        }
    }

    /// Weighs the edges of each branch or switch that tests an expectation.
    pub(super) fn apply_expectations(&mut self) {
        if self.hints.expectations.is_empty() {
            return;
        }
        for index in 0..self.f.order.len() {
            let terminator = self.f.terminator(self.f.order[index]);
            let Some((likely, probability)) = self.expected_edge(terminator) else { continue };
            let edges = self.f.op(terminator).edges();
            let other = (1.0 - probability) / (edges.len() - 1).max(1) as f64;
            let shares = (0..edges.len()).map(|edge| if edge == likely { probability } else { other });
            self.set_weights(edges, shares.map(|share| (share.clamp(0.0, 1.0) * f64::from(1 << 24)) as i64));
        }
    }

    fn expected_edge(&self, terminator: Value) -> Option<(usize, f64)> {
        let (f, expectation) = (&self.f, |value| self.hints.expectations.get(&value).copied());
        let (&key, cases) = f.args(terminator).split_first()?;
        match (f.op(terminator), f.op(key)) {
            (Op::Branch(_), Op::Icmp(predicate)) if predicate.is_equality() => {
                let [tested, other] = f.operands(key);
                let (expected, probability) = expectation(tested)?;
                let holds = (f.bits_of(other)? == expected) == (predicate == IntPredicate::Eq);
                Some((usize::from(!holds), probability))
            }
            (Op::Branch(_), _) => expectation(key).map(|(expected, odds)| (usize::from(expected == 0), odds)),
            (Op::Switch(_), _) => {
                let (expected, probability) = expectation(key)?;
                let case = cases.iter().position(|&case| f.bits_of(case) == Some(expected));
                Some((case.map_or(0, |case| case + 1), probability))
            }
            _ => None,
        }
    }
}
