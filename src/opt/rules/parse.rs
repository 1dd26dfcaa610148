//! Reads the rules' language, which the head of `integer.rules` describes.

use std::sync::Arc;

use crate::ir::{BinaryOp, CastOp, Flags, IntPredicate, Intrinsic, Op, Type};

/// How many names one rule may have.
pub const NAMES: usize = 6;

#[derive(Clone, PartialEq, Debug)]
pub enum Term {
    Number(i64),
    Name { index: usize, is_constant: bool, ty: Option<Type>, part: Option<Box<Term>> },
    Operation(Op, Flags, Vec<Term>),
    Maybe(usize),
    Width(usize),
}

pub struct Rule {
    pub pattern: Term,
    pub replacement: Arc<Term>,
    pub conditions: Arc<[Term]>,
}

/// The rules are part of the program, so a mistake in them is a bug.
pub fn rules(text: &str) -> Vec<Rule> {
    let mut rules = Vec::new();
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let variants = line.split_once('{').map_or(1, |(_, rest)| list(rest).0.split(',').count());
        for variant in 0..variants {
            let line = expand(line, variant);
            let mut reader = Reader { rest: &line, names: Vec::new() };
            let pattern = reader.term();
            assert_eq!(reader.word(), "=>", "{line}");
            let replacement = Arc::new(reader.term());
            let conditions: Arc<[Term]> =
                std::iter::from_fn(|| (reader.word() == "if").then(|| reader.term())).collect();
            for pattern in orders(&pattern) {
                rules.push(Rule { pattern, replacement: replacement.clone(), conditions: conditions.clone() });
            }
        }
    }
    rules
}

fn list(after_brace: &str) -> (&str, &str) {
    after_brace.split_once('}').expect("a list ends")
}

fn expand(line: &str, variant: usize) -> String {
    let mut parts = line.split('{');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.map(list).fold(start, |text, (words, rest)| text + words.split(',').nth(variant).expect("a word") + rest)
}

/// Each way to write a pattern, so that matching need not backtrack.
fn orders(pattern: &Term) -> Vec<Term> {
    match pattern {
        Term::Name { part: Some(part), index, is_constant, ty } => {
            let named =
                |part| Term::Name { part: Some(Box::new(part)), index: *index, is_constant: *is_constant, ty: *ty };
            orders(part).into_iter().map(named).collect()
        }
        Term::Operation(op, flags, operands) => {
            let choices: Vec<Vec<Term>> = operands.iter().map(orders).collect();
            // Each combination is a number with one digit for each operand.
            let combination = |mut number: usize| -> Vec<Term> {
                let choose = |terms: &Vec<Term>| {
                    let digit = number % terms.len();
                    number /= terms.len();
                    terms[digit].clone()
                };
                choices.iter().map(choose).collect()
            };
            let lists = (0..choices.iter().map(Vec::len).product()).map(combination);
            let mut all = Vec::new();
            for list in lists {
                if let (Some(swapped), [a, b]) = (swapped(*op), &list[..])
                    && !b.is_constant()
                    && a != b
                {
                    all.push(Term::Operation(swapped, *flags, vec![b.clone(), a.clone()]));
                }
                all.push(Term::Operation(*op, *flags, list));
            }
            all
        }
        _ => vec![pattern.clone()],
    }
}

/// The operation that gives the same from swapped operands.
pub fn swapped(op: Op) -> Option<Op> {
    use Intrinsic::{SMax, SMin, UMax, UMin};
    match op {
        Op::Binary(binary) => binary.commutes().then_some(op),
        Op::Icmp(predicate) => Some(Op::Icmp(predicate.swapped())),
        Op::Intrinsic(SMin | SMax | UMin | UMax) => Some(op),
        _ => None,
    }
}

impl Term {
    pub fn is_constant(&self) -> bool {
        matches!(self, Self::Number(_) | Self::Name { is_constant: true, .. })
    }
}

pub const OPERATIONS: [(&str, Op); 38] = {
    use {BinaryOp::*, IntPredicate::*, Intrinsic::*};
    [
        ("add", Op::Binary(Add)),
        ("sub", Op::Binary(Sub)),
        ("mul", Op::Binary(Mul)),
        ("udiv", Op::Binary(UDiv)),
        ("sdiv", Op::Binary(SDiv)),
        ("urem", Op::Binary(URem)),
        ("srem", Op::Binary(SRem)),
        ("and", Op::Binary(And)),
        ("or", Op::Binary(Or)),
        ("xor", Op::Binary(Xor)),
        ("shl", Op::Binary(Shl)),
        ("lshr", Op::Binary(LShr)),
        ("ashr", Op::Binary(AShr)),
        ("eq", Op::Icmp(Eq)),
        ("ne", Op::Icmp(Ne)),
        ("ult", Op::Icmp(Ult)),
        ("ule", Op::Icmp(Ule)),
        ("ugt", Op::Icmp(Ugt)),
        ("uge", Op::Icmp(Uge)),
        ("slt", Op::Icmp(Slt)),
        ("sle", Op::Icmp(Sle)),
        ("sgt", Op::Icmp(Sgt)),
        ("sge", Op::Icmp(Sge)),
        ("trunc", Op::Cast(CastOp::Trunc)),
        ("zext", Op::Cast(CastOp::ZExt)),
        ("sext", Op::Cast(CastOp::SExt)),
        ("select", Op::Select),
        ("smin", Op::Intrinsic(SMin)),
        ("smax", Op::Intrinsic(SMax)),
        ("umin", Op::Intrinsic(UMin)),
        ("umax", Op::Intrinsic(UMax)),
        ("abs", Op::Intrinsic(Abs)),
        ("fshl", Op::Intrinsic(Fshl)),
        ("fshr", Op::Intrinsic(Fshr)),
        ("bswap", Op::Intrinsic(Bswap)),
        ("ctpop", Op::Intrinsic(Ctpop)),
        ("ctlz", Op::Intrinsic(Ctlz)),
        ("cttz", Op::Intrinsic(Cttz)),
    ]
};

struct Reader<'a> {
    rest: &'a str,
    names: Vec<&'a str>,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, mark: char) -> bool {
        self.rest.trim_start().strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let word;
        (word, self.rest) = text.split_at(text.find([' ', ')', '.', ':', '@']).unwrap_or(text.len()));
        word
    }

    fn index(&mut self, name: &'a str) -> usize {
        self.names.iter().position(|&known| known == name).unwrap_or_else(|| {
            self.names.push(name);
            self.names.len() - 1
        })
    }

    fn term(&mut self) -> Term {
        let is_operation = self.eat('(');
        let word = self.word();
        if !is_operation {
            return word.parse().map_or_else(|_| self.name(word), Term::Number);
        }
        let flag = self.eat('.').then(|| Flags::from_name(&self.word().to_uppercase()).expect("a flag"));
        let operands: Vec<Term> = std::iter::from_fn(|| (!self.eat(')')).then(|| self.term())).collect();
        match (word, &operands[..]) {
            ("maybe", &[Term::Name { index, .. }]) => Term::Maybe(index),
            ("width", &[Term::Name { index, .. }]) => Term::Width(index),
            _ => {
                let &(_, op) = OPERATIONS.iter().find(|(name, _)| *name == word).expect("an operation");
                Term::Operation(op, flag.unwrap_or_default(), operands)
            }
        }
    }

    fn name(&mut self, word: &'a str) -> Term {
        let index = self.index(word);
        let ty = self.eat(':').then(|| Type::int(self.word()[1..].parse().expect("a width")));
        let part = self.eat('@').then(|| Box::new(self.term()));
        Term::Name { index, is_constant: word.starts_with(char::is_uppercase), ty, part }
    }
}
