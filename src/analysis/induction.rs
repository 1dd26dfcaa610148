//! The induction variables of a loop that is one block: words that change by a constant in each trip.

use rustc_hash::FxHashMap;

use crate::ir::{BinaryOp, Block, CastOp, Edge, Function, IntPredicate, Op, Type, Value};

pub struct Induction {
    /// For each value of the block, how much it grows in one trip, if that is a constant.
    strides: FxHashMap<Value, Option<i32>>,
    /// The loop goes on while `tested`, an induction variable, stands in this relation to `bound`.
    pub predicate: IntPredicate,
    pub tested: Value,
    pub bound: Value,
    /// The index of the edge that leaves.
    pub exit: usize,
}

impl Induction {
    /// `None` unless every parameter is an induction variable, and one of those ends the loop.
    pub fn new(f: &Function, block: Block) -> Option<Self> {
        let branch = f.terminator(block);
        let (Op::Branch(_), edges) = (f.op(branch), f.successors(block)) else { return None };
        let exit = 1 - edges.iter().position(|edge| edge.target == block)?;
        let (Edge { args, .. }, condition) = (edges[1 - exit], f.args(branch)[0]);
        let (Op::Icmp(predicate), &[tested, bound]) = (f.op(condition), f.args(condition)) else { return None };
        let predicate = if exit == 0 { predicate.inverse() } else { predicate };

        let mut this = Self { strides: FxHashMap::default(), predicate, tested, bound, exit };
        for (&param, &next) in f.params(block).iter().zip(&f.lists[args]) {
            let step = match (f.op(next), f.args(next)) {
                (Op::Binary(BinaryOp::Add), &[from, by]) if from == param && f.ty(param) == Type::I32 => {
                    f.int_of(by)? as i32
                }
                (Op::Gep { offset, .. }, &[from]) if from == param => offset,
                _ => return None,
            };
            this.strides.insert(param, Some(step));
        }
        for &value in f.body(block) {
            let stride = this.derive(f, value);
            this.strides.insert(value, stride);
        }
        if this.is_invariant(tested) {
            (this.predicate, this.tested, this.bound) = (predicate.swapped(), bound, tested);
        }
        (edges[exit].target != block && this.is_invariant(this.bound) && this.stride(this.tested)? != 0).then_some(this)
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        !self.strides.contains_key(&value)
    }

    pub fn stride(&self, value: Value) -> Option<i32> {
        self.strides.get(&value).copied().unwrap_or(Some(0))
    }

    fn derive(&self, f: &Function, value: Value) -> Option<i32> {
        let operands = f.args(value);
        let (of, constant) = (|index: usize| self.stride(operands[index]), || f.int_of(operands[1]));
        let is_word = |value| matches!(f.ty(value), Type::I32 | Type::PTR);
        match f.op(value) {
            _ if !is_word(value) => None,
            Op::Gep { scale, .. } if operands.len() == 2 => {
                Some(of(0)?.wrapping_add(of(1)?.wrapping_mul(scale as i32)))
            }
            Op::Gep { .. } | Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr) if is_word(operands[0]) => of(0),
            Op::Binary(BinaryOp::Add) => Some(of(0)?.wrapping_add(of(1)?)),
            Op::Binary(BinaryOp::Sub) => Some(of(0)?.wrapping_sub(of(1)?)),
            Op::Binary(BinaryOp::Mul) => Some(of(0)?.wrapping_mul(constant()? as i32)),
            Op::Binary(BinaryOp::Shl) => of(0)?.checked_shl(u32::try_from(constant()?).ok()?),
            _ => None,
        }
    }
}
