//! What the branches on the way to a block say about values there.

use bumpalo::Bump;

use super::Gvn;
use super::scoped::Scoped;
use crate::analysis::cfg::Incoming;
use crate::analysis::known_bits;
use crate::config::Optimizations;
use crate::ir::{
    BinaryOp, Block, CastOp, Flags, Function, FunctionFlags, IntPredicate, Linkage, Op, ParamFlags, Table, Type, Value,
};

/// How deep a condition is taken apart.
const DEPTH: u32 = 4;
/// How many sums and extensions bounds are carried through.
const SUMS: u32 = 2;

/// The least and greatest that a value may be, read as unsigned and as signed.
#[derive(Clone, Copy)]
struct Bounds([[i128; 2]; 2]);

impl Bounds {
    fn within(ty: Type, ones: u64) -> Self {
        let sign = 1i128 << (ty.bits() - 1);
        let ones = i128::from(ones & ty.mask());
        Self([[0, ones], [-(ones & sign), ones & (sign - 1)]])
    }

    fn exactly(ty: Type, bits: u64) -> Self {
        Self([[bits.into(); 2], [ty.signed(bits).into(); 2]])
    }

    fn and(self, other: Self) -> Self {
        let [unsigned, signed] =
            [0, 1].map(|at| [self.0[at][0].max(other.0[at][0]), self.0[at][1].min(other.0[at][1])]);
        // Where it is not negative, both readings are the same number.
        if signed[0] >= 0 || unsigned[1] <= signed[1] {
            return Self([[unsigned[0].max(signed[0]), unsigned[1].min(signed[1])]; 2]);
        }
        Self([unsigned, signed])
    }

    /// Its bounds if it stands in this relation to something within `other`.
    fn given(self, predicate: IntPredicate, other: Self) -> Self {
        let mut narrowed = self;
        let reading = usize::from(predicate.is_signed());
        let ([least, greatest], [low, high]) = (&mut narrowed.0[reading], other.0[reading]);
        match predicate.unsigned() {
            IntPredicate::Eq => narrowed = other,
            IntPredicate::Ne => *least += i128::from(low == high && low == *least),
            IntPredicate::Ult => *greatest = high - 1,
            IntPredicate::Ule => *greatest = high,
            IntPredicate::Ugt => *least = low + 1,
            _ => *least = low,
        }
        self.and(narrowed)
    }

    /// Those of a sum or a difference, in each reading in which all results wrap round equally often.
    fn sum(self, other: Self, subtracts: bool, ty: Type) -> Self {
        let all = Self::within(ty, u64::MAX);
        all.and(Self([0, 1].map(|at| {
            let results = interval_sum(self.0[at], other.0[at], subtracts);
            let [first, last] = results.map(|result| (result - all.0[at][0]) >> ty.bits());
            if first == last { results.map(|result| result - (first << ty.bits())) } else { all.0[at] }
        })))
    }

    fn is_empty(self) -> bool {
        self.0.iter().any(|[least, greatest]| least > greatest)
    }
}

fn interval_sum([low, high]: [i128; 2], [least, greatest]: [i128; 2], subtracts: bool) -> [i128; 2] {
    if subtracts { [low - greatest, high - least] } else { [low + least, high + greatest] }
}

/// Two numbers are equal, or differ in one of four ways, by their signed and unsigned order. This is the set of
/// the five for which a predicate holds.
fn outcomes(predicate: IntPredicate) -> u8 {
    let (equal, below, less) = (0b00001, 0b00110, 0b01010);
    let (above, greater) = (0b11110 ^ below, 0b11110 ^ less);
    [equal, below | above, below, below | equal, above, above | equal, less, less | equal, greater, greater | equal]
        [predicate as usize]
}

pub struct Conditions<'a> {
    bounds: Scoped<Value, Bounds>,
    /// Spares most values a look into `bounds`.
    has_bounds: Table<'a, Value, bool>,
    /// The [`outcomes`] that are left for two values, in order.
    relations: Scoped<[Value; 2], u8>,
}

impl<'a> Conditions<'a> {
    pub fn new(f: &Function, arena: &'a Bump) -> Self {
        Self { bounds: Scoped::new(), has_bounds: Table::new(arena, f.insts.len(), false), relations: Scoped::new() }
    }

    pub fn rewind(&mut self, in_scope: impl Fn(Block) -> bool + Copy) {
        self.bounds.rewind(in_scope);
        self.relations.rewind(in_scope);
    }

    #[inline]
    fn noted(&self, value: Value) -> Option<Bounds> {
        if self.has_bounds.get(value) == Some(false) { None } else { self.bounds.get(value) }
    }

    /// A pointer that equals a number keeps its object, so it is not replaced by any but null.
    #[inline]
    pub fn constant(&self, value: Value, ty: Type) -> Option<u64> {
        let [least, greatest] = self.noted(value)?.0[0];
        (least == greatest && (ty != Type::PTR || least == 0)).then_some(least as u64)
    }

    pub fn possible_ones(&self, f: &Function, value: Value) -> u64 {
        let given = |value| self.noted(value).map_or(u64::MAX, |bounds| known_bits::up_to(bounds.0[0][1] as u64));
        known_bits::possible_ones_given(f, value, &given)
    }
}

fn ordered(predicate: IntPredicate, [a, b]: [Value; 2]) -> (u8, [Value; 2]) {
    if a <= b { (outcomes(predicate), [a, b]) } else { (outcomes(predicate.swapped()), [b, a]) }
}

fn has_bounds(ty: Type) -> bool {
    ty == Type::PTR || ty.is_int() && ty.bits() <= 64
}

impl Gvn<'_, '_> {
    fn bounds(&self, value: Value) -> Bounds {
        self.bounds_through(value, SUMS)
    }

    fn bounds_through(&self, value: Value, sums: u32) -> Bounds {
        let (f, ty) = (&*self.f, self.f.ty(value));
        let own = Bounds::within(ty, self.conditions.possible_ones(f, value));
        let of = |operand| self.bounds_through(operand, sums - 1);
        let own = match (f.op(value), f.args(value)) {
            _ if sums == 0 => own,
            (Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)), &[a, b]) => {
                own.and(of(a).sum(of(b), op == BinaryOp::Sub, ty))
            }
            (Op::Cast(CastOp::ZExt), &[narrow]) => own.and(Bounds([of(narrow).0[0]; 2])),
            _ => own,
        };
        let is_object = match (f.op(value), f.args(value)) {
            (Op::Const(bits), _) => return Bounds::exactly(ty, bits.get()),
            (Op::Cast(CastOp::SExt), &[narrow]) => {
                let signed = Bounds::within(f.ty(narrow), u64::MAX).0[1];
                return self.conditions.noted(value).unwrap_or(own).and(Bounds([own.0[0], signed]));
            }
            (Op::Binary(BinaryOp::Add), &[a, b]) if f[value].flags.contains(Flags::NUW) => {
                f.bits_of(b).or(f.bits_of(a)).is_some_and(|bits| bits != 0)
            }
            (Op::Gep { offset, .. }, &[base]) => {
                matches!(f.op(base), Op::Slot(slot) if offset as u32 <= f.slots[slot].size)
            }
            (Op::Slot(_), _) => true,
            (Op::Symbol(id, 0), _) => {
                self.cx.module[id].linkage != Linkage::ExternWeak
                    && !f.attrs.flags.contains(FunctionFlags::NULL_IS_VALID)
            }
            (Op::Call(call), _) => f.calls[call].result.contains(ParamFlags::NON_NULL),
            _ => false,
        };
        let own = if is_object { own.given(IntPredicate::Ne, Bounds::exactly(ty, 0)) } else { own };
        self.conditions.noted(value).map_or(own, |noted| own.and(noted))
    }

    fn note(&mut self, value: Value, bounds: Bounds) {
        if !self.f.op(value).is_constant() && !bounds.is_empty() {
            if self.conditions.has_bounds.get(value).is_some() {
                self.conditions.has_bounds[value] = true;
            }
            self.conditions.bounds.insert(self.block, value, bounds);
        }
    }

    pub(super) fn assume_parameters(&mut self) {
        for (param, attrs) in self.f.blocks[Function::ENTRY].params.indices().zip(self.f.signature.params.indices()) {
            let param = self.f.lists[param];
            if self.f.param_attrs[attrs].flags.contains(ParamFlags::NON_NULL) && self.f.ty(param) == Type::PTR {
                self.note(param, self.bounds(param).given(IntPredicate::Ne, Bounds::exactly(Type::PTR, 0)));
            }
        }
    }

    /// Notes what holds because the current block is entered by this edge only.
    pub(super) fn assume_edge(&mut self, Incoming { from, edge }: Incoming) {
        let terminator = self.f.terminator(from);
        let (op, operands) = (self.f.op(terminator), self.f.args(terminator));
        match (op, edge - op.edges().indices().start) {
            _ if !self.cx.config.allows(Optimizations::CORRELATED_VALUES) => {}
            (Op::Branch(_), index) => self.assume(operands[0], index == 0, DEPTH),
            (Op::Switch(_), index @ 1..) => self.assume_compare(IntPredicate::Eq, [operands[0], operands[index]]),
            _ => {}
        }
    }

    fn assume(&mut self, condition: Value, truth: bool, depth: u32) {
        self.note(condition, Bounds::exactly(Type::I1, truth.into()));
        let is = |value, bit| self.f.bits_of(value) == Some(bit);
        let parts = match (self.f.op(condition), self.f.args(condition), truth) {
            (Op::Icmp(predicate), &[a, b], _) => {
                return self.assume_compare(if truth { predicate } else { predicate.inverse() }, [a, b]);
            }
            _ if depth == 0 => return,
            (Op::Binary(BinaryOp::Xor), &[a, one], _) if is(one, 1) => return self.assume(a, !truth, depth - 1),
            (Op::Binary(BinaryOp::And), &[a, b], true) | (Op::Binary(BinaryOp::Or), &[a, b], false) => [a, b],
            (Op::Select, &[a, b, no], true) if is(no, 0) => [a, b],
            (Op::Select, &[a, yes, b], false) if is(yes, 1) => [a, b],
            _ => return,
        };
        parts.into_iter().for_each(|part| self.assume(part, truth, depth - 1));
    }

    fn assume_compare(&mut self, predicate: IntPredicate, [a, b]: [Value; 2]) {
        let (holding, pair) = ordered(predicate, [a, b]);
        let left = self.conditions.relations.get(pair).unwrap_or(u8::MAX);
        self.conditions.relations.insert(self.block, pair, left & holding);
        if has_bounds(self.f.ty(a)) {
            let (first, second) = (self.bounds(a), self.bounds(b));
            let narrowed = first.given(predicate, second);
            self.note(a, narrowed);
            // This is how a test of both ends of a range is written.
            if let (Op::Binary(BinaryOp::Add), &[term, constant]) = (self.f.op(a), self.f.args(a))
                && self.f.bits_of(constant).is_some()
            {
                self.note(term, self.bounds(term).and(narrowed.sum(self.bounds(constant), true, self.f.ty(a))));
            }
            self.note(b, second.given(predicate.swapped(), first));
        }
    }

    /// The result of a compare, if the branches so far or the bits of its operands settle it.
    pub(super) fn decide(&self, predicate: IntPredicate, [a, b]: [Value; 2]) -> Option<bool> {
        let (holding, pair) = ordered(predicate, [a, b]);
        match self.conditions.relations.get(pair) {
            Some(left) if left & holding == 0 => return Some(false),
            Some(left) if left & !holding == 0 => return Some(true),
            _ if !has_bounds(self.f.ty(a)) => return None,
            _ => {}
        }
        let (first, second) = (self.bounds(a), self.bounds(b));
        [true, false]
            .into_iter()
            .find(|&truth| first.given(if truth { predicate.inverse() } else { predicate }, second).is_empty())
    }

    /// Whether an operation can be seen not to overflow.
    pub(super) fn stays_in_range(&self, op: BinaryOp, signed: bool, [a, b]: [Value; 2]) -> bool {
        let reading = usize::from(signed);
        let (left, right) = (self.bounds(a).0[reading], self.bounds(b).0[reading]);
        let results = match op {
            BinaryOp::Add | BinaryOp::Sub => interval_sum(left, right, op == BinaryOp::Sub),
            _ if left[0] < 0 || right[0] < 0 => return false,
            _ => [0, left[1].saturating_mul(right[1])],
        };
        let [min, max] = Bounds::within(self.f.ty(a), u64::MAX).0[reading];
        results.iter().all(|result| (min..=max).contains(result))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bounds_of_a_sum_hold_every_result() {
        let ty = Type::int(3);
        let around = |numbers: &[u64]| {
            let readings = |at: usize| numbers.iter().map(move |&bits| Bounds::exactly(ty, bits).0[at][0]);
            Bounds([0, 1].map(|at| [readings(at).min().unwrap(), readings(at).max().unwrap()]))
        };
        let runs = (0..8).flat_map(|first| (1..=8).map(move |len| Vec::from_iter((first..first + len).map(|n| n % 8))));
        for (a, b) in runs.clone().flat_map(|a| runs.clone().map(move |b| (a.clone(), b))) {
            for subtracts in [false, true] {
                let bounds = around(&a).sum(around(&b), subtracts, ty);
                for (x, y) in a.iter().flat_map(|x| b.iter().map(move |y| (x, y))) {
                    let result = if subtracts { 8 + x - y } else { x + y } % 8;
                    assert!(!bounds.and(Bounds::exactly(ty, result)).is_empty(), "{a:?} {b:?} {subtracts}");
                }
            }
        }
    }
}
