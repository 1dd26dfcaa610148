//! Operations on several words at once, which is what splitting leaves of wide arithmetic.

use smallvec::SmallVec;

use super::Lowerer;
use super::condition::condition_code;
use crate::ir::{Checked, IntPredicate, Op, Value};
use crate::target::Features;
use crate::x86::alu::{self, Alu};
use crate::x86::{Cc, Code, PReg, Source, VReg, Width};

type Pairs = SmallVec<[(VReg, Source); 4]>;

const ADDITION: [&Alu; 2] = [&alu::ADD, &alu::ADC];
const SUBTRACTION: [&Alu; 2] = [&alu::SUB, &alu::SBB];

impl<'a> Lowerer<'a> {
    fn halves(&self, value: Value) -> (&'a [Value], &'a [Value]) {
        let args = self.f.args(value);
        args.split_at(args.len() / 2)
    }

    /// Gets every operand of a chain first, since that may change the flags.
    fn pairs(&mut self, a: &[Value], b: &[Value], commutes: bool) -> Pairs {
        let pair = |(&a, &b)| {
            let [a, b] = if commutes { self.commute([a, b]) } else { [a, b] };
            (self.reg(a), self.source(b))
        };
        a.iter().zip(b).map(pair).collect()
    }

    /// `add; adc; ...` or `sub; sbb; ...`, into the given registers and then into temporaries.
    fn chain(&mut self, [first, carrying]: [&Alu; 2], results: &[VReg], pairs: &[(VReg, Source)]) {
        for (index, &(a, b)) in pairs.iter().enumerate() {
            let result = results.get(index).copied().unwrap_or_else(|| self.temp());
            self.alu(if index == 0 { first } else { carrying }, result, a, b);
        }
    }

    /// Stops at the highest word that is wanted.
    pub(super) fn carry_chain(&mut self, value: Value) {
        let ((a, b), adds) = (self.halves(value), self.f.op(value) == Op::AddWords);
        let wanted = self.f.results(value).rposition(|word| self.has_register(word)).map_or(0, |top| top + 1);
        let results: SmallVec<[VReg; 4]> = self.f.results(value).take(wanted).map(|word| self.result(word)).collect();
        let pairs = self.pairs(&a[..wanted], b, adds);
        self.chain(if adds { ADDITION } else { SUBTRACTION }, &results, &pairs);
    }

    pub(super) fn words_overflow(&mut self, value: Value, kind: Checked) -> Cc {
        let ((a, b), adds) = (self.halves(value), matches!(kind, Checked::SAdd | Checked::UAdd));
        let pairs = self.pairs(a, b, adds);
        self.chain(if adds { ADDITION } else { SUBTRACTION }, &[], &pairs);
        if kind.is_signed() { Cc::O } else { Cc::B }
    }

    /// Order is `cmp low; sbb high`. That leaves no usable zero flag, so `>` and `<=` swap their operands.
    pub(super) fn compare_words(&mut self, value: Value, predicate: IntPredicate) -> Cc {
        use IntPredicate::*;
        let (a, b) = self.halves(value);
        let (a, b, predicate) = match predicate {
            Eq | Ne => {
                self.test_words_equal(a, b);
                return condition_code(predicate);
            }
            Ugt | Ule | Sgt | Sle => (b, a, predicate.swapped()),
            _ => (a, b, predicate),
        };
        let pairs = self.pairs(a, b, false);
        let (low, other) = pairs[0];
        self.inst(alu::CMP.with_source(other, Width::Full)).reg(low).source(other);
        self.chain([&alu::SBB; 2], &[], &pairs[1..]);
        condition_code(predicate)
    }

    /// The `or` of each word's `xor`, which is zero when all are equal.
    fn test_words_equal(&mut self, a: &[Value], b: &[Value]) {
        let mut differences = None;
        for (&a, &b) in a.iter().zip(b) {
            let [a, b] = self.commute([a, b]);
            let difference = if self.f.bits_of(b) == Some(0) {
                self.source(a)
            } else {
                let (a, b, difference) = (self.reg(a), self.source(b), self.temp());
                self.alu(&alu::XOR, difference, a, b);
                Source::Reg(difference)
            };
            differences = Some(match differences {
                None => self.source_reg(difference),
                Some(earlier) => {
                    let all = self.temp();
                    self.alu(&alu::OR, all, earlier, difference);
                    all
                }
            });
        }
    }

    pub(super) fn two_results(&mut self, value: Value) -> [VReg; 2] {
        let mut results = self.f.results(value);
        [(); 2].map(|()| self.result(results.next().expect("it has two results")))
    }

    pub(super) fn multiply_wide(&mut self, value: Value, signed: bool) {
        if !signed && self.cx.has(Features::BMI2) {
            return self.multiply_anywhere(value);
        }
        let results = self.two_results(value);
        self.emit_multiply(signed, results, self.f.operands(value));
    }

    /// The implicit and the `r/m` operand of a widening multiply. It has no immediate, so a constant is the first.
    pub(super) fn factors(&mut self, operands: [Value; 2]) -> (VReg, Source) {
        let [a, b] = self.commute(operands);
        let [a, b] = if self.f.bits_of(b).is_some() { [b, a] } else { [a, b] };
        let b = self.rm(b);
        (self.reg(a), b)
    }

    pub(super) fn emit_multiply(&mut self, signed: bool, [low, high]: [VReg; 2], operands: [Value; 2]) {
        let (a, b) = self.factors(operands);
        let code = if signed { Code::Imul_rm32 } else { Code::Mul_rm32 };
        self.inst(code).source(b).fixed_use(a, PReg::EAX).fixed_def(low, PReg::EAX).fixed_def(high, PReg::EDX);
    }

    pub(super) fn divide_wide(&mut self, value: Value) {
        let [low, high, divisor] = self.f.operands(value);
        let (results, divisor, dividend) = (self.two_results(value), self.rm(divisor), [self.reg(low), self.reg(high)]);
        self.emit_divide(Code::Div_rm32, results, dividend, divisor);
    }
}
