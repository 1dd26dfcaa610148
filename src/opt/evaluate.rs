//! Partial evaluation: what code would come to if some of its values were known, and what is left of it then.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::constant_folding::{self, Scalar};
use super::constant_memory;
use crate::analysis::alias::Transfer;
use crate::analysis::purity;
use crate::ir::{Block, CastOp, Edge, Function, GlobalId, IntPredicate, Intrinsic, Linkage, Module, Op, Type, Value};

/// What a call costs, besides its arguments, where a plain instruction costs one.
pub const CALL: u32 = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Known {
    Number(Scalar),
    Symbol(GlobalId, i32),
    /// An address at a constant offset in a stack slot, which SROA may make free to access.
    InFrame,
    Nothing,
}

pub struct Evaluation<'a> {
    module: &'a Module<'a>,
    known: FxHashMap<Value, Known>,
    reached: FxHashSet<Block>,
    /// The edge that each decided terminator takes.
    pub decided: FxHashMap<Block, usize>,
    /// Of what is left.
    pub cost: u32,
}

impl Known {
    pub fn of(f: &Function, value: Value) -> Self {
        match (f.op(value), f.args(value)) {
            (Op::Const(bits), _) => Self::Number(Scalar { ty: f.ty(value), bits: bits.get() }),
            (Op::Symbol(id, offset), _) => Self::Symbol(id, offset),
            (Op::Slot(_), _) => Self::InFrame,
            (Op::Gep { .. }, &[base]) if matches!(f.op(base), Op::Slot(_)) => Self::InFrame,
            _ => Self::Nothing,
        }
    }
}

/// Roughly how many machine instructions one becomes.
pub fn cost(f: &Function, value: Value) -> u32 {
    match (f.op(value), f.args(value)) {
        (Op::Gep { .. }, [_]) | (Op::Jump(_) | Op::Return | Op::Unreachable | Op::Invoked(_), _) => 0,
        (Op::Cast(CastOp::Trunc | CastOp::Bitcast | CastOp::PtrToInt | CastOp::IntToPtr), _) => 0,
        (Op::Lifetime(_) | Op::Freeze | Op::ExtractValue(_) | Op::InsertValue(_), _) => 0,
        (Op::Call(_), operands) => CALL + operands.len() as u32,
        (Op::Switch(edges), _) => 2 + edges.len() as u32,
        _ if Transfer::of(f, value).is_some() => CALL,
        _ => 1,
    }
}

impl<'a> Evaluation<'a> {
    pub fn new(module: &'a Module<'a>) -> Self {
        Self {
            module,
            known: FxHashMap::default(),
            reached: FxHashSet::default(),
            decided: FxHashMap::default(),
            cost: 0,
        }
    }

    pub fn clear(&mut self) {
        self.forget();
        self.cost = 0;
    }

    /// Clears all but the cost.
    pub fn forget(&mut self) {
        self.known.clear();
        self.reached.clear();
        self.decided.clear();
    }

    pub fn get(&self, f: &Function, value: Value) -> Known {
        self.known.get(&value).copied().unwrap_or_else(|| Known::of(f, value))
    }

    pub fn set(&mut self, value: Value, known: Known) {
        self.known.insert(value, known);
    }

    pub fn is_reached(&self, block: Block) -> bool {
        self.reached.contains(&block)
    }

    /// Enters a block. A parameter stays known while all entrances agree.
    pub fn enter(&mut self, f: &Function, block: Block, arguments: &[Known]) {
        let is_first = self.reached.insert(block);
        for (&param, &argument) in f.params(block).iter().zip(arguments) {
            let agrees = is_first || self.get(f, param) == argument;
            self.set(param, if agrees { argument } else { Known::Nothing });
        }
    }

    pub fn arguments(&self, f: &Function, edge: Edge) -> SmallVec<[Known; 4]> {
        f.lists[edge.args].iter().map(|&arg| self.get(f, arg)).collect()
    }

    /// Evaluates a block, and gives the edges that it may take.
    pub fn run<'f>(&mut self, f: &'f Function, block: Block) -> &'f [Edge] {
        let (&terminator, body) = f.body(block).split_last().expect("a block ends in a terminator");
        for &value in body {
            let known = self.result(f, value);
            let is_in_frame = |address: Option<&Value>| address.is_some_and(|&it| self.get(f, it) == Known::InFrame);
            let is_free = known != Known::Nothing
                || matches!(f.op(value), Op::Load(it) | Op::Store(it) if it.is_plain())
                    && is_in_frame(f.args(value).last());
            self.cost += if is_free { 0 } else { cost(f, value) };
            if known != Known::Nothing {
                self.set(value, known);
            }
        }
        let (operands, edges) = (f.args(terminator), f.successors(block));
        let taken = match operands.first().map(|&key| self.get(f, key)) {
            Some(Known::Number(key)) => constant_folding::taken_edge(f, terminator, key.bits),
            _ => None,
        };
        let Some(taken) = taken else {
            self.cost += cost(f, terminator);
            return edges;
        };
        self.decided.insert(block, taken);
        &edges[taken..=taken]
    }

    fn result(&self, f: &Function, value: Value) -> Known {
        use Known::*;
        let (op, ty) = (f.op(value), f.ty(value));
        // Every rule below needs its first operand.
        if f.args(value).first().is_none_or(|&first| self.get(f, first) == Nothing) {
            return Nothing;
        }
        let operands: SmallVec<[Known; 3]> =
            f.args(value).iter().take(4).map(|&operand| self.get(f, operand)).collect();
        let number = |bits| Number(Scalar { ty, bits });
        let is_object = |known| {
            known == InFrame || matches!(known, Symbol(id, 0) if self.module[id].linkage != Linkage::ExternWeak)
        };
        match (op, &operands[..]) {
            (Op::Gep { scale, offset }, &[base, ref index @ ..]) => match (base, index.first()) {
                (_, Some(Symbol(..) | InFrame | Nothing)) => Nothing,
                (Symbol(id, own), index) => {
                    let index = if let Some(Number(index)) = index { index.bits as u32 } else { 0 };
                    Symbol(id, own.wrapping_add(offset).wrapping_add(index.wrapping_mul(scale) as i32))
                }
                (InFrame, _) => InFrame,
                _ => Nothing,
            },
            (Op::Load(access), &[Symbol(id, offset)]) if access.is_plain() => {
                match constant_memory::read(self.module, id, offset, ty) {
                    Some(Op::Const(bits)) => number(bits.get()),
                    Some(Op::Symbol(id, offset)) => Symbol(id, offset),
                    _ => Nothing,
                }
            }
            (Op::Icmp(predicate), &[pointer, Number(Scalar { bits: 0, ty: Type::PTR })])
                if predicate.is_equality() && is_object(pointer) =>
            {
                number((predicate == IntPredicate::Ne).into())
            }
            (Op::Select, &[Number(condition), yes, no]) => {
                if condition.bits == 0 {
                    no
                } else {
                    yes
                }
            }
            (Op::Intrinsic(Intrinsic::IsConstant), [Number(_)]) => number(1),
            (_, [Number(_), ..]) if purity::is_pure(f, value) => {
                let scalars =
                    operands.iter().map(|&operand| if let Number(scalar) = operand { Some(scalar) } else { None });
                scalars
                    .collect::<Option<SmallVec<[_; 3]>>>()
                    .and_then(|all| constant_folding::fold(op, ty, &all))
                    .map_or(Nothing, number)
            }
            _ => Nothing,
        }
    }
}
