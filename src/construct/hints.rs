//! What only the optimiser reads: `!tbaa` tags, and `llvm.expect`, which becomes the weights of edges.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::BodyBuilder;
use crate::ir::metadata::{MdKey, MdNode, MdValue};
use crate::ir::{AliasTag, AliasType, Edge, IntPredicate, Op, Span, Value};

/// The odds that LLVM gives to an expected outcome.
const LIKELY: f64 = 2000.0 / 2001.0;

/// A member of a metadata tuple.
#[derive(Clone, Copy)]
pub enum TupleMember<'a> {
    Node(u32),
    Int(u64),
    String(&'a [u8]),
    Other,
}

pub type Tuple<'a> = SmallVec<[TupleMember<'a>; 8]>;

#[derive(Default)]
pub struct Hints {
    /// By metadata node, for all functions that this worker has read.
    tags: FxHashMap<u32, AliasTag>,
    /// `None` for a node that is malformed, or is still being read.
    types: FxHashMap<u32, Option<AliasType>>,
    /// Each `llvm.expect` of this function, with its value and the probability of that.
    expectations: FxHashMap<Value, (u64, f64)>,
}

impl Hints {
    pub fn reset(&mut self) {
        self.expectations.clear();
    }
}

impl BodyBuilder<'_> {
    /// The instruction that was made last, in the current block.
    #[inline]
    pub fn latest(&self) -> Option<Value> {
        self.list.last().copied()
    }

    /// Gives a load or a store its `!tbaa` node. One that is not understood leaves it free to alias anything.
    pub fn set_alias_tag<'a>(&mut self, value: Value, node: u32, tuple: &dyn Fn(u32) -> Tuple<'a>) {
        let tag = self.hints.tags.get(&node).copied().unwrap_or_else(|| {
            let tag = self.read_tag(node, tuple).unwrap_or(AliasTag::NONE);
            *self.hints.tags.entry(node).or_insert(tag)
        });
        if let Op::Load(access) | Op::Store(access) = &mut self.f[value].op {
            access.tag = tag;
        }
    }

    fn read_tag<'a>(&mut self, node: u32, tuple: &dyn Fn(u32) -> Tuple<'a>) -> Option<AliasTag> {
        use TupleMember::*;
        let (base, access, offset) = match tuple(node)[..] {
            [Node(base), Node(access), Int(offset), ..] => (base, access, offset),
            // Before struct paths, a scalar type was its own tag.
            [String(_), ..] => (node, node, 0),
            _ => return None,
        };
        Some(self.module.alias_tags.intern(self.read_type(base, tuple)?, self.read_type(access, tuple)?, offset))
    }

    /// Interns a type after all that it refers to. One that is part of a cycle is malformed.
    fn read_type<'a>(&mut self, node: u32, tuple: &dyn Fn(u32) -> Tuple<'a>) -> Option<AliasType> {
        let (types, mut pending) = (&mut self.hints.types, vec![(node, None)]);
        while let Some((node, visited)) = pending.pop() {
            let Some(members): Option<Tuple> = visited else {
                if !types.contains_key(&node) {
                    let members = tuple(node);
                    types.insert(node, None);
                    pending.push((node, Some(members.clone())));
                    pending.extend(members.iter().filter_map(|member| match *member {
                        TupleMember::Node(inner) => Some((inner, None)),
                        _ => None,
                    }));
                }
                continue;
            };
            let [TupleMember::String(name), rest @ ..] = &members[..] else { continue };
            let members = rest.chunks(2).map(|pair| match *pair {
                [TupleMember::Node(member), TupleMember::Int(offset)] => Some((types[&member]?, offset)),
                [TupleMember::Node(parent)] => Some((types[&parent]?, 0)),
                _ => None,
            });
            let members: Option<Vec<_>> = members.collect();
            types.insert(node, members.and_then(|members| self.module.alias_tags.intern_type(name, &members)));
        }
        types[&node]
    }

    /// Takes the `!prof` node of a terminator.
    pub fn set_profile(&mut self, edges: Span<Edge>, node: &MdNode) {
        if node.string(MdKey::Operand) == b"branch_weights" {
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
