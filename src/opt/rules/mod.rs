//! Applies the algebraic rules of `integer.rules`.

mod parse;

use std::sync::LazyLock;

pub use parse::swapped;
use parse::{NAMES, OPERATIONS, Rule, Term};
use smallvec::SmallVec;

use super::constant_folding::{self, Scalar};
use crate::ir::{CastOp, Flags, Function, Intrinsic, Op, Type, Value};

/// Where replacements are made.
pub trait RuleBuilder {
    fn function(&self) -> &Function;
    fn possible_ones(&self, value: Value) -> u64;
    /// Equal constants are one value.
    fn constant(&mut self, ty: Type, bits: u64) -> Value;
    fn build(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value;
}

/// What an operand is: one of the [`OPERATIONS`], a constant, or anything else.
const KINDS: usize = OPERATIONS.len() + 2;
const CONSTANT: usize = KINDS - 2;

/// The rules for one operation. A set of them is a bit mask.
struct RuleGroup {
    rules: Vec<(Rule, Operands)>,
    /// For each of the first two operands, the rules that allow each kind there.
    allowing: [[u128; KINDS]; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operands {
    Integers,
    /// The rule only compares and chooses.
    PointersToo,
}

static GROUPS: LazyLock<Vec<RuleGroup>> = LazyLock::new(|| {
    let mut groups: Vec<_> =
        OPERATIONS.iter().map(|_| RuleGroup { rules: Vec::new(), allowing: [[0; KINDS]; 2] }).collect();
    for rule in parse::rules(include_str!("integer.rules")) {
        let Term::Operation(op, _, operands) = unnamed(&rule.pattern) else {
            unreachable!("a pattern is an operation")
        };
        let group = &mut groups[kind(*op)];
        for (position, allowing) in group.allowing.iter_mut().enumerate() {
            let kinds = match operands.get(position).map(unnamed) {
                Some(&Term::Operation(op, ..)) => kind(op)..kind(op) + 1,
                Some(term) if term.is_constant() => CONSTANT..CONSTANT + 1,
                _ => 0..KINDS,
            };
            allowing[kinds].iter_mut().for_each(|rules| *rules |= 1 << group.rules.len());
        }
        let operands = if computes(&rule.pattern) || computes(&rule.replacement) {
            Operands::Integers
        } else {
            Operands::PointersToo
        };
        group.rules.push((rule, operands));
    }
    groups
});

fn unnamed(term: &Term) -> &Term {
    match term {
        Term::Name { part: Some(part), .. } => part,
        _ => term,
    }
}

fn computes(term: &Term) -> bool {
    matches!(unnamed(term), Term::Operation(op, _, operands) if !matches!(op, Op::Icmp(_) | Op::Select) || operands.iter().any(computes))
}

/// An index into [`OPERATIONS`], which lists each family in the order of its enum.
#[inline]
fn kind(op: Op) -> usize {
    match op {
        Op::Const(_) => CONSTANT,
        Op::Binary(binary) if !binary.is_float() => binary as usize,
        Op::Icmp(predicate) => 13 + predicate as usize,
        Op::Cast(_) | Op::Select | Op::Intrinsic(_) => {
            (23..OPERATIONS.len()).find(|&at| OPERATIONS[at].1 == op).unwrap_or(KINDS - 1)
        }
        _ => KINDS - 1,
    }
}

/// What the first rule that fits an instruction makes of it.
pub fn apply(builder: &mut impl RuleBuilder, value: Value) -> Option<Value> {
    let f = builder.function();
    let (group, operands) = (GROUPS.get(kind(f.op(value)))?, f.args(value));
    let kinds = [operands[0], operands[1.min(operands.len() - 1)]].map(|operand| kind(f.op(operand)));
    let mut candidates = group.allowing[0][kinds[0]] & group.allowing[1][kinds[1]];
    while candidates != 0 {
        let (rule, operands) = &group.rules[candidates.trailing_zeros() as usize];
        candidates &= candidates - 1;
        let mut found = Match { values: [None; NAMES], operands: *operands };
        let holds =
            |found: &Match, condition| found.evaluate(builder, condition, Type::I1).is_some_and(|it| it.bits == 1);
        if found.fits(f, &rule.pattern, value) && rule.conditions.iter().all(|condition| holds(&found, condition)) {
            let ty = f.ty(value);
            return Some(found.build(builder, &rule.replacement, ty));
        }
    }
    None
}

/// The value of each name in a rule. Recursion follows the rule, not the input.
struct Match {
    values: [Option<Value>; NAMES],
    operands: Operands,
}

impl Match {
    fn fits(&mut self, f: &Function, pattern: &Term, value: Value) -> bool {
        let inst = &f[value];
        if !(inst.ty.is_int() && inst.ty.bits() <= 64 || inst.ty == Type::PTR && self.operands == Operands::PointersToo)
        {
            return false;
        }
        match pattern {
            &Term::Number(number) => f.bits_of(value) == Some(number as u64 & inst.ty.mask()),
            Term::Name { index, is_constant, ty, part } => {
                (!is_constant || f.bits_of(value).is_some())
                    && ty.is_none_or(|ty| ty == inst.ty)
                    && *self.values[*index].get_or_insert(value) == value
                    && part.as_ref().is_none_or(|part| self.fits(f, part, value))
            }
            Term::Operation(op, flags, operands) => {
                inst.op == *op
                    && inst.flags.contains(*flags)
                    && operands.iter().zip(f.args(value)).all(|(pattern, &operand)| self.fits(f, pattern, operand))
            }
            Term::Maybe(_) | Term::Width(_) => unreachable!("it is no pattern"),
        }
    }

    fn value(&self, index: usize) -> Value {
        self.values[index].expect("the pattern has that name")
    }

    /// The type that a term has wherever it stands.
    fn own_type(&self, f: &Function, term: &Term) -> Option<Type> {
        match *term {
            Term::Number(_) => None,
            Term::Name { index, .. } | Term::Maybe(index) | Term::Width(index) => Some(f.ty(self.value(index))),
            Term::Operation(Op::Icmp(_), ..) => Some(Type::I1),
            Term::Operation(op, _, ref operands) => {
                let typing = &operands[usize::from(matches!(op, Op::Cast(_) | Op::Select))..];
                typing.iter().find_map(|operand| self.own_type(f, operand))
            }
        }
    }

    /// The operands of an operation that gives `ty`, each with its type.
    fn typed<'t>(&self, f: &Function, op: Op, operands: &'t [Term], ty: Type) -> SmallVec<[(&'t Term, Type); 3]> {
        let given = || operands.iter().find_map(|operand| self.own_type(f, operand)).expect("an operand has a type");
        match op {
            Op::Cast(_) => [(&operands[0], given())].into_iter().collect(),
            Op::Icmp(_) => operands.iter().zip([given(); 2]).collect(),
            Op::Select => operands.iter().zip([Type::I1, ty, ty]).collect(),
            _ => operands.iter().zip([ty; 3]).collect(),
        }
    }

    fn evaluate(&self, builder: &impl RuleBuilder, term: &Term, ty: Type) -> Option<Scalar> {
        let f = builder.function();
        let bits = match *term {
            Term::Number(number) => number as u64,
            Term::Name { index, .. } => f.bits_of(self.value(index))?,
            Term::Maybe(index) => builder.possible_ones(self.value(index)),
            Term::Width(_) => ty.bits().into(),
            Term::Operation(op, _, ref operands) => {
                let operands = self.typed(f, op, operands, ty).into_iter();
                let operands = operands.map(|(term, ty)| self.evaluate(builder, term, ty));
                constant_folding::fold(op, ty, &operands.collect::<Option<SmallVec<[_; 3]>>>()?)?
            }
        };
        Some(Scalar { ty, bits: bits & ty.mask() })
    }

    fn build(&self, builder: &mut impl RuleBuilder, term: &Term, ty: Type) -> Value {
        if let Some(constant) = self.evaluate(builder, term, ty) {
            return builder.constant(ty, constant.bits);
        }
        let (op, flags, operands) = match *term {
            Term::Operation(op, flags, ref operands) => (op, flags, self.typed(builder.function(), op, operands, ty)),
            Term::Name { index, .. } => return self.value(index),
            _ => unreachable!("it is a constant"),
        };
        let from = operands[0].1;
        let mut operands: SmallVec<[Value; 3]> =
            operands.into_iter().map(|(term, ty)| self.build(builder, term, ty)).collect();
        let op = match op {
            Op::Cast(_) if from == ty => return operands[0],
            Op::Cast(_) if from.bits() > ty.bits() => Op::Cast(CastOp::Trunc),
            Op::Intrinsic(Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz) => {
                operands.push(builder.constant(Type::I1, 0));
                op
            }
            _ => op,
        };
        builder.build(op, ty, flags, &operands)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_operation_is_found_at_its_place() {
        OPERATIONS.iter().enumerate().for_each(|(index, &(name, op))| assert_eq!(kind(op), index, "{name}"));
    }

    #[test]
    fn each_group_fits_its_mask() {
        assert!(GROUPS.iter().all(|group| group.rules.len() <= u128::BITS as usize));
    }
}
