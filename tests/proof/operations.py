"""What LLVM's operations mean, by its Language Reference: a value, when that is poison, and when it is undefined."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import floats
import terms as t
from terms import Term


@dataclass(frozen=True)
class Value:
    bits: Term
    poison: Term

    @property
    def width(self) -> int:
        return self.bits.width


def defined(bits: Term) -> Value:
    return Value(bits, t.truth(False))


def derived(bits: Term, operands: Collection[Value], *poison: Term) -> Value:
    return Value(bits, t.either(*(operand.poison for operand in operands), *poison))


def differ(a: Term, b: Term) -> Term:
    return t.negate(t.equal(a, b))


ARITHMETIC: dict[str, Callable[[Term, Term], Term]] = {"add": t.add, "sub": t.sub, "mul": t.mul}
SHIFTS = ("shl", "lshr", "ashr")
DIVISIONS = ("udiv", "sdiv", "urem", "srem")
BINARY = (*ARITHMETIC, *SHIFTS, *DIVISIONS, "and", "or", "xor")
CASTS = ("zext", "sext", "trunc")
PREDICATES = ("eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge")
FLOAT_PREDICATES = ("oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une")


def overflows(op: str, a: Term, b: Term, is_signed: bool) -> Term:
    wide = 2 * a.width if op == "mul" else a.width + 1
    exact = ARITHMETIC[op](t.resize(a, wide, is_signed), t.resize(b, wide, is_signed))
    return differ(exact, t.resize(t.extract(exact, 0, a.width), wide, is_signed))


def binary(op: str, flags: Collection[str], left: Value, right: Value) -> Value:
    a, b, poison = left.bits, right.bits, []
    if op in ARITHMETIC:
        bits = ARITHMETIC[op](a, b)
        poison = [overflows(op, a, b, flag == "nsw") for flag in flags]
    elif op in SHIFTS:
        bits = t.shift(f"bv{op}", a, b)
        back = {"nuw": "bvlshr", "nsw": "bvashr", "exact": "bvshl"}
        poison = [t.below(t.const(a.width - 1, a.width), b), *(differ(t.shift(back[f], bits, b), a) for f in flags)]
    elif op in DIVISIONS:
        quotient, remainder = t.divide(a, b, op[0] == "s")
        bits = quotient if op.endswith("div") else remainder
        poison = [t.is_set(remainder) for _ in flags]
    else:
        bits = t.logic(f"bv{op}", a, b)
        poison = [t.is_set(t.logic("bvand", a, b)) for _ in flags]
    return derived(bits, (left, right), *poison)


def is_undefined(op: str, left: Value, right: Value) -> Term:
    if op not in DIVISIONS:
        return t.truth(False)
    width = left.width
    may_be_least = t.either(left.poison, t.equal(left.bits, t.const(1 << (width - 1), width)))
    wraps = t.both(t.truth(op[0] == "s"), may_be_least, t.equal(right.bits, t.const(-1, width)))
    return t.either(right.poison, t.negate(t.is_set(right.bits)), wraps)


def holds(predicate: str, a: Term, b: Term) -> Term:
    if predicate in ("eq", "ne"):
        return t.equal(a, b) if predicate == "eq" else differ(a, b)
    before = t.less if predicate[0] == "s" else t.below
    strictly = before(a, b) if predicate[1:] in ("lt", "ge") else before(b, a)
    return strictly if predicate[2] == "t" else t.negate(strictly)


def icmp(predicate: str, flags: Collection[str], a: Value, b: Value) -> Value:
    poison = [differ(t.is_negative(a.bits), t.is_negative(b.bits)) for _ in flags]
    return derived(t.as_bits(holds(predicate, a.bits, b.bits), 1), (a, b), *poison)


def fcmp(predicate: str, left: Value, right: Value) -> Value:
    a, b = left.bits, right.bits
    outcomes = {
        "<": floats.test("fp.lt", a, b),
        "=": floats.test("fp.eq", a, b),
        ">": floats.test("fp.lt", b, a),
        "?": t.either(floats.test("fp.isNaN", a), floats.test("fp.isNaN", b)),
    }
    ordered = {"eq": "=", "gt": ">", "ge": ">=", "lt": "<", "le": "<=", "ne": "<>", "rd": "<=>", "no": ""}
    accepted = ordered[predicate[1:]] + "?" * (predicate[0] == "u")
    return derived(t.as_bits(t.either(*(outcomes[outcome] for outcome in accepted)), 1), (left, right))


def select(condition: Value, yes: Value, no: Value) -> Value:
    is_true = t.is_set(condition.bits)
    return derived(t.ite(is_true, yes.bits, no.bits), (condition,), t.ite(is_true, yes.poison, no.poison))


def cast(op: str, flags: Collection[str], operand: Value, width: int) -> Value:
    a = operand.bits
    if op in ("fptosi", "fptoui"):
        bits, fits = floats.truncate(a, width, op == "fptosi")
        return derived(bits, (operand,), t.negate(fits))
    if op in ("sitofp", "uitofp"):
        return derived(floats.from_integer(a, width, op == "sitofp"), (operand,))
    bits = t.resize(a, width, op == "sext")
    poison = [t.is_negative(a) if f == "nneg" else differ(t.resize(bits, a.width, f == "nsw"), a) for f in flags]
    return derived(bits, (operand,), *poison)


def reverse(a: Term, step: int) -> Term:
    result = t.extract(a, 0, step)
    for low in range(step, a.width, step):
        result = t.concat(result, t.extract(a, low, step))
    return result


def trailing_zeros(a: Term) -> Term:
    count = t.const(a.width, a.width)
    for bit in reversed(range(a.width)):
        count = t.ite(t.is_set(t.extract(a, bit, 1)), t.const(bit, a.width), count)
    return count


def funnel_shift(is_left: bool, upper: Term, lower: Term, amount: Term) -> Term:
    width = upper.width
    if amount.number is not None:
        count = t.const(amount.number % width, width)
    elif width & (width - 1):
        count = t.divide(amount, t.const(width, width), False)[1]
    else:
        count = t.logic("bvand", amount, t.const(width - 1, width))
    return t.extract(t.shift("bvshl" if is_left else "bvlshr", t.concat(upper, lower), count), width * is_left, width)


def intrinsic(name: str, operands: list[Value]) -> Value:
    """`name` lacks `llvm.` and the types. An operand that says whether some input gives poison may be left out."""
    a, *others = (operand.bits for operand in operands)
    width, is_signed, poison = a.width, name[0] == "s", []
    least = t.const(1 << (width - 1), width)
    match name.split("."):
        case ["abs"]:
            bits = t.negate_if(t.is_negative(a), a)
            poison = [t.both(t.is_set(flag), t.equal(a, least)) for flag in others]
        case ["ctlz" | "cttz"]:
            bits = trailing_zeros(a if name == "cttz" else reverse(a, 1))
            poison = [t.both(t.is_set(flag), t.negate(t.is_set(a))) for flag in others]
        case ["ctpop"]:
            bits = t.count_ones(a)
        case ["bswap" | "bitreverse"]:
            bits = reverse(a, 8 if name == "bswap" else 1)
        case ["fshl" | "fshr"]:
            bits = funnel_shift(name == "fshl", a, *others)
        case ["smin" | "smax" | "umin" | "umax"]:
            bits = t.ite(holds(name[0] + ("lt" if name[1:] == "min" else "gt"), a, others[0]), a, others[0])
        case [op, "with", "overflow"]:
            # The pair is one integer, with the overflow bit on top.
            bits = t.concat(t.as_bits(overflows(op[1:], a, others[0], is_signed), 1), ARITHMETIC[op[1:]](a, others[0]))
        case [op, "sat"] if op[1:] in ("add", "sub"):
            bound = t.ite(t.is_negative(a), least, t.invert(least)) if is_signed else t.const(-(op == "uadd"), width)
            bits = t.ite(overflows(op[1:], a, others[0], is_signed), bound, ARITHMETIC[op[1:]](a, others[0]))
        case _:
            raise NotImplementedError(f"llvm.{name}")
    return derived(bits, operands, *poison)
