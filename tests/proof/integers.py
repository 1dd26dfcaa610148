"""Terms as linear arithmetic on unbounded integers, where products and quotients by constants are easy.

Each bit-vector becomes a number that is congruent to it, and is reduced only where its range matters. Whatever is
not linear becomes a new unknown. That can only add solutions, so a question with none has none in bits either.
"""

from dataclasses import dataclass

import terms as t
from smtlib import subterms
from terms import BOOL, Term

# A quotient with so few values is a choice among them.
FEW = 3


@dataclass(frozen=True)
class Number:
    name: str
    least: int
    most: int


def literal(number: int) -> str:
    return str(number) if number >= 0 else f"(- {-number})"


class Translation:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.names: dict[str, str] = {}
        self.numbers: dict[Term, Number] = {}
        self.quotients: dict[tuple[str, int], Number] = {}
        self.multiplied: list[Number] = []
        self.truths: dict[Term, str] = {}

    def define(self, sort: str, text: str) -> str:
        if text not in self.names:
            self.names[text] = f"n{len(self.lines)}"
            self.lines.append(f"(define-fun {self.names[text]} () {sort} {text})")
        return self.names[text]

    def number(self, text: str, least: int, most: int) -> Number:
        return Number(literal(least) if least == most else self.define("Int", text), least, most)

    def declare(self, sort: str) -> str:
        self.lines.append(f"(declare-const n{len(self.lines)} {sort})")
        return f"n{len(self.lines) - 1}"

    def unknown(self, most: int) -> Number:
        name = self.declare("Int")
        self.lines.append(f"(assert (<= 0 {name} {most}))")
        return Number(name, 0, most)

    def sum(self, a: Number, factor: int, b: Number) -> Number:
        low, high = sorted((factor * b.least, factor * b.most))
        return self.number(f"(+ {a.name} (* {literal(factor)} {b.name}))", a.least + low, a.most + high)

    def quotient(self, a: Number, divisor: int) -> Number:
        least, most = a.least // divisor, a.most // divisor
        if divisor == 1 or least == most:
            return a if divisor == 1 else self.number("", least, most)
        if most - least <= FEW:
            text = literal(most)
            for value in reversed(range(least, most)):
                text = f"(ite (< {a.name} {literal((value + 1) * divisor)}) {literal(value)} {text})"
            return self.number(text, least, most)
        if (a.name, divisor) not in self.quotients:
            name = self.declare("Int")
            self.lines.append(f"(assert (<= 0 (- {a.name} (* {divisor} {name})) {divisor - 1}))")
            self.lines.append(f"(assert (<= {literal(least)} {name} {literal(most)}))")
            self.quotients[a.name, divisor] = Number(name, least, most)
        return self.quotients[a.name, divisor]

    def reduced(self, term: Term, is_signed: bool = False) -> Number:
        size = 1 << term.width
        a, start = self.numbers[term], -size // 2 * is_signed
        periods = self.quotient(self.sum(a, -start, Number("1", 1, 1)) if start else a, size)
        result = self.sum(a, -size, periods)
        return Number(result.name, max(result.least, start), min(result.most, start + size - 1))

    def small(self, term: Term) -> Number:
        """Sums of such numbers carry little, which keeps the words of a long product tied to each other."""
        a = self.numbers[term]
        return a if (a.most - a.least) >> term.width < FEW else self.reduced(term)

    def product(self, a: Number, b: Number) -> Number:
        product = self.unknown(a.most * b.most)
        self.lines.append(f"(assert (= (= {product.name} 0) (or (= {a.name} 0) (= {b.name} 0))))")
        return product

    def compare_quotients(self) -> None:
        """Asserts what is always true, but makes the solver ask whether two quotients are equal, or opposite."""
        for (_, divisor), a in self.quotients.items():
            for b in dict.fromkeys([*self.quotients.values(), *self.multiplied]) if divisor & (divisor - 1) else ():
                size = max(a.most, 1)
                if a is not b and size // 2 <= b.most <= 2 * size + 1:
                    others = (b.name, f"(- (- 1) {b.name})") if b.least < 0 else (b.name,)
                    self.lines += [
                        f"(assert (or (< {a.name} {it}) (= {a.name} {it}) (> {a.name} {it})))" for it in others
                    ]

    def truth(self, term: Term) -> str:
        if term.number is not None:
            return ("false", "true")[term.number]
        if term.args and all(arg.width == BOOL for arg in term.args):
            return self.define("Bool", f"({term.op} {' '.join(self.truths[arg] for arg in term.args)})")
        if term.op in ("=", "bvult", "bvslt") and term.args[0].width > 0:
            a, b = (self.reduced(arg, term.op == "bvslt").name for arg in term.args)
            return self.define("Bool", f"({'=' if term.op == '=' else '<'} {a} {b})")
        return self.declare("Bool")

    def congruent(self, term: Term) -> Number:
        numbers, zero = self.numbers, Number("0", 0, 0)
        match term.op, term.args:
            case "const", _ if term.number is not None:
                return self.number("", *[t.signed(term.number, term.width)] * 2)
            case "ite", (condition, a, b):
                yes, no = numbers[a], numbers[b]
                text = f"(ite {self.truths[condition]} {yes.name} {no.name})"
                return self.number(text, min(yes.least, no.least), max(yes.most, no.most))
            case "bvadd" | "bvsub", (a, b):
                return self.sum(self.small(a), 1 if term.op == "bvadd" else -1, self.small(b))
            case "bvnot", (a,):
                return self.sum(Number("(- 1)", -1, -1), -1, numbers[a])
            case "bvmul", (a, b) if b.number is not None:
                self.multiplied.append(numbers[a])
                return self.sum(zero, numbers[b].least, numbers[a])
            case "bvmul", (a, b):
                return self.product(self.reduced(a), self.reduced(b))
            case "bvudiv" | "bvurem", (a, b) if b.number:
                quotient = self.quotient(self.reduced(a), b.number)
                rest = self.sum(self.reduced(a), -b.number, quotient)
                return quotient if term.op == "bvudiv" else Number(rest.name, 0, b.number - 1)
            case "extract", (a,):
                return self.quotient(numbers[a], 1 << term.low)
            case "concat", (upper, lower) if upper is t.sign_fill(lower, upper.width):
                return self.reduced(lower, True)
            case "concat", (upper, lower):
                return self.sum(self.reduced(lower), 1 << lower.width, numbers[upper])
        return self.unknown(t.mask(term.width))


def script(goal: Term, shown: list[Term]) -> tuple[str, list[str]]:
    """Like `smtlib.script`. What is shown must be variables of bits."""
    translation = Translation()
    for term in subterms([*shown, goal]):
        if term.width == BOOL:
            translation.truths[term] = translation.truth(term)
        elif term.width > 0:
            translation.numbers[term] = translation.congruent(term)
    translation.compare_quotients()
    text = "\n".join([*translation.lines, f"(assert {translation.truths[goal]})"])
    return text, [translation.numbers[term].name for term in shown]
