"""Tests the checker's own simplifications and encodings, against Python's arithmetic on random expressions."""

import random
from collections.abc import Callable

import integers
import smtlib
import solvers
import terms as t
from solvers import Verdict
from terms import Term

EXPRESSIONS = 150
WIDTHS = (8, 32, 40, 64, 96)

# Each builds a term, and computes its value from unsigned operands and their width.
OPERATIONS: list[tuple[Callable[[Term, Term], Term], Callable[[int, int, int], int]]] = [
    (t.add, lambda a, b, _: a + b),
    (t.sub, lambda a, b, _: a - b),
    (t.mul, lambda a, b, _: a * b),
    (lambda a, b: t.logic("bvand", a, b), lambda a, b, _: a & b),
    (lambda a, b: t.logic("bvor", a, b), lambda a, b, _: a | b),
    (lambda a, b: t.logic("bvxor", a, t.invert(b)), lambda a, b, _: a ^ ~b),
    (lambda a, b: t.shift("bvshl", a, t.extract(b, 0, 6)), lambda a, b, _: a << (b & 63)),
    (lambda a, b: t.shift("bvlshr", a, t.extract(b, 0, 6)), lambda a, b, _: a >> (b & 63)),
    (lambda a, b: t.shift("bvashr", a, t.extract(b, 0, 6)), lambda a, b, width: t.signed(a, width) >> (b & 63)),
    (lambda a, b: t.ite(t.below(a, b), a, b), lambda a, b, _: min(a, b)),
    (lambda a, b: t.as_bits(t.less(a, b), a.width), lambda a, b, width: t.signed(a, width) < t.signed(b, width)),
    (lambda a, b: t.as_bits(t.equal(a, b), a.width), lambda a, b, _: a == b),
    (lambda a, _: t.resize(t.extract(a, 1, 5), a.width, True), lambda a, *_: t.signed(a >> 1 & 31, 5)),
    (lambda a, _: t.count_ones(a), lambda a, *_: a.bit_count()),
    (lambda a, _: t.divide(a, t.const(7, a.width), False)[1], lambda a, *_: a % 7),
]


def expression(chance: random.Random, inputs: dict[Term, int], width: int, depth: int) -> tuple[Term, int]:
    if depth == 0 or chance.random() < 0.2:
        if chance.random() < 0.6:
            return chance.choice(list(inputs.items()))
        number = chance.choice((0, 1, -1, 255, 1 << width - 1, chance.getrandbits(width))) & t.mask(width)
        return t.const(number, width), number
    build, compute = chance.choice(OPERATIONS)
    (a, a_value), (b, b_value) = (expression(chance, inputs, width, depth - 1) for _ in range(2))
    return build(a, b), compute(a_value, b_value, width) & t.mask(width)


def failures(seconds: float) -> list[str]:
    """No encoding may rule out the value that an expression really has. The exact one must rule out all others."""
    failed = []
    for seed in range(EXPRESSIONS):
        t.forget()
        chance = random.Random(seed)
        width = chance.choice(WIDTHS)
        inputs = {t.variable(name, width): chance.getrandbits(chance.choice((4, width))) for name in "xy"}
        term, value = expression(chance, inputs, width, 3)
        given = t.both(*(t.equal(name, t.const(number, width)) for name, number in inputs.items()))
        is_right = t.equal(term, t.const(value, width))
        exact = solvers.ask_bitwuzla(*smtlib.script(t.both(given, t.negate(is_right)), []), seconds)
        linear = solvers.ask_z3(*integers.script(t.both(given, is_right), []), seconds)
        hidden = solvers.ask_bitwuzla(*smtlib.script(t.both(given, is_right), [], hides_division=True), seconds)
        if exact.verdict is not Verdict.PROVED or Verdict.PROVED in (linear.verdict, hidden.verdict):
            failed.append(f"the checker gets random expression {seed} wrong")
    return failed
