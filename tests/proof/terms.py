"""SMT terms, shared when they are equal, and tidied as they are made so that equal work tends to look alike."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable
from dataclasses import dataclass

BOOL = 0


@dataclass(eq=False, slots=True)
class Term:
    """`op` is SMT-LIB's, or a variable's name. `width` is BOOL, a number of bits, or that of a float negated."""

    op: str
    args: tuple[Term, ...]
    width: int
    number: int | None  # Of a constant.
    low: int  # The lowest bit that an extract takes.
    age: int
    is_pointer: bool  # It is computed from a pointer argument.

    def __repr__(self) -> str:
        return f"<{self.op} {self.width}>"


_known: dict[object, Term] = {}
_ages = itertools.count()


def forget() -> None:
    """Starts afresh. Older terms may not be used again."""
    _known.clear()


def make(op: str, width: int, *args: Term, number: int | None = None, low: int = 0) -> Term:
    key = (op, width, args, number, low)
    term = _known.get(key)
    if term is None:
        is_pointer = width > 0 and op != "select" and any(arg.is_pointer for arg in args)
        term = _known[key] = Term(op, args, width, number, low, next(_ages), is_pointer)
    return term


def variable(name: str, width: int) -> Term:
    return make(f"|{name}|", width)


def fresh(width: int) -> Term:
    return variable(f"?{next(_ages)}", width)


def const(number: int, width: int) -> Term:
    return make("const", width, number=number & mask(max(width, 1)))


def truth(holds: bool) -> Term:
    return const(int(holds), BOOL)


def mask(width: int) -> int:
    return (1 << width) - 1


def signed(number: int, width: int) -> int:
    return number - (number >> (width - 1) << width)


def _ordered(a: Term, b: Term) -> tuple[Term, Term]:
    """The operands of something that commutes, with a constant last."""
    return (a, b) if (a.number is not None, a.age) <= (b.number is not None, b.age) else (b, a)


def _is_choice(a: Term) -> bool:
    return a.op == "ite" and a.args[1].number is not None and a.args[2].number is not None


def _choose(choice: Term, then: Callable[[Term], Term]) -> Term:
    return ite(choice.args[0], then(choice.args[1]), then(choice.args[2]))


# Truth values


def negate(a: Term) -> Term:
    if a.number is not None:
        return truth(not a.number)
    return a.args[0] if a.op == "not" else make("not", BOOL, a)


def both(*conditions: Term) -> Term:
    result = truth(True)
    for condition in conditions:
        a, b = _ordered(result, condition)
        if b.number is not None or a is b:
            result = b if b.number == 0 else a
        else:
            result = truth(False) if a is negate(b) else make("and", BOOL, a, b)
    return result


def either(*conditions: Term) -> Term:
    return negate(both(*map(negate, conditions)))


def ite(condition: Term, yes: Term, no: Term) -> Term:
    if condition.number is not None or yes is no:
        return no if condition.number == 0 else yes
    if condition.op == "not":
        return ite(condition.args[0], no, yes)
    if yes.width == BOOL and (yes.number is not None or no.number is not None):
        return either(both(condition, yes), both(negate(condition), no))
    return make("ite", yes.width, condition, yes, no)


def equal(a: Term, b: Term) -> Term:
    (base, offset), (other_base, other_offset) = _offset(a), _offset(b)
    if base is other_base:
        return truth(offset == other_offset)
    a, b = _ordered(a, b)
    if a.number is not None:
        return truth(False)
    if b.number is not None and a.width == BOOL:
        return a if b.number else negate(a)
    if _is_choice(a) and (b.number is not None or _is_choice(b)):
        return _choose(a, lambda arm: equal(arm, b))
    if b.number == 0 and a.op in ("bvor", "bvxor"):
        return equal(*a.args) if a.op == "bvxor" else both(*(equal(arg, b) for arg in a.args))
    return make("=", BOOL, a, b)


def is_set(a: Term) -> Term:
    return negate(equal(a, const(0, a.width)))


def as_bits(condition: Term, width: int) -> Term:
    return ite(condition, const(1, width), const(0, width))


def below(a: Term, b: Term) -> Term:
    if a.number is not None and b.number is not None:
        return truth(a.number < b.number)
    return make("bvult", BOOL, a, b)


def less(a: Term, b: Term) -> Term:
    if a.number is not None and b.number is not None:
        return truth(signed(a.number, a.width) < signed(b.number, b.width))
    if b.number == 0 and a.op == "concat":
        return is_negative(a.args[0])
    if b.number == 0 and _is_choice(a):
        return _choose(a, is_negative)
    return make("bvslt", BOOL, a, b)


def is_negative(a: Term) -> Term:
    return less(a, const(0, a.width))


# Bits


def extract(a: Term, low: int, width: int) -> Term:
    if width == a.width:
        return a
    if a.number is not None:
        return const(a.number >> low, width)
    if a.op == "extract":
        return extract(a.args[0], a.low + low, width)
    if a.op == "concat":
        upper, lower = a.args
        if low >= lower.width:
            return extract(upper, low - lower.width, width)
        taken = min(width, lower.width - low)
        part = extract(lower, low, taken)
        return part if taken == width else concat(extract(upper, 0, width - taken), part)
    if _is_choice(a):
        return _choose(a, lambda arm: extract(arm, low, width))
    if a.op == "bvmul" and low == 0 and width < 32:
        return mul(*(extract(arg, 0, width) for arg in a.args))
    return make("extract", width, a, low=low)


def concat(upper: Term, lower: Term) -> Term:
    width = upper.width + lower.width
    if upper.number is not None and lower.number is not None:
        return const(upper.number << lower.width | lower.number, width)
    if upper.op == lower.op == "extract" and upper.args == lower.args and upper.low == lower.low + lower.width:
        return extract(lower.args[0], lower.low, width)
    if upper.number is not None and _is_choice(lower):
        return _choose(lower, lambda arm: concat(upper, arm))
    return make("concat", width, upper, lower)


def sign_fill(a: Term, width: int) -> Term:
    return ite(is_negative(a), const(-1, width), const(0, width))


def resize(a: Term, width: int, is_signed: bool = False) -> Term:
    if width <= a.width:
        return extract(a, 0, width)
    return concat(sign_fill(a, width - a.width) if is_signed else const(0, width - a.width), a)


_LOGIC = {"bvand": operator.and_, "bvor": operator.or_, "bvxor": operator.xor}


def logic(op: str, a: Term, b: Term) -> Term:
    a, b = _ordered(a, b)
    width = a.width
    if a.number is not None and b.number is not None:
        return const(_LOGIC[op](a.number, b.number), width)
    if a is b:
        return const(0, width) if op == "bvxor" else a
    if b.number == 0:
        return b if op == "bvand" else a
    if b.number == mask(width):
        return {"bvand": a, "bvor": b}[op] if op != "bvxor" else invert(a)
    if _is_choice(a):
        return _choose(a, lambda arm: logic(op, arm, b))
    if _is_choice(b):
        return _choose(b, lambda arm: logic(op, a, arm))
    # Parts that meet zeros or ones need no logic, and the machine works in words.
    cut = 0
    if b.number is not None and ((b.number ^ b.number >> 1) & mask(width - 1)).bit_count() <= 2:
        cut = ((b.number ^ b.number >> 1) & mask(width - 1)).bit_length()
    elif a.op == b.op == "concat" and any(part.number == 0 for part in a.args + b.args):
        cut = a.args[1].width
    elif width > 32:
        cut = 32
    if cut:
        upper = logic(op, extract(a, cut, width - cut), extract(b, cut, width - cut))
        return concat(upper, logic(op, extract(a, 0, cut), extract(b, 0, cut)))
    return make(op, width, a, b)


def invert(a: Term) -> Term:
    if a.number is not None:
        return const(~a.number, a.width)
    if _is_choice(a):
        return _choose(a, invert)
    return a.args[0] if a.op == "bvnot" else make("bvnot", a.width, a)


def shift(op: str, a: Term, count: Term) -> Term:
    """A count of the width or more shifts everything out. It may be of any width itself."""
    width = a.width
    if count.number is None:
        wide = max(width, count.width)
        return extract(make(op, wide, resize(a, wide, op == "bvashr"), resize(count, wide)), 0, width)
    if op == "bvashr" and count.number >= width - 1:
        return sign_fill(a, width)
    if count.number == 0 or count.number >= width:
        return const(0, width) if count.number else a
    if op == "bvshl":
        return concat(extract(a, 0, width - count.number), const(0, count.number))
    fill = sign_fill(a, count.number) if op == "bvashr" else const(0, count.number)
    return concat(fill, extract(a, count.number, width - count.number))


# Arithmetic


def _offset(a: Term) -> tuple[Term, int]:
    if a.op == "bvadd" and (number := a.args[1].number) is not None:
        return a.args[0], number
    return a, 0


def add(a: Term, b: Term) -> Term:
    a, b = _ordered(a, b)
    if b.number is None:
        return make("bvadd", a.width, a, b)
    if a.number is not None:
        return const(a.number + b.number, a.width)
    base, offset = _offset(a)
    total = const(offset + b.number, a.width)
    return base if total.number == 0 else make("bvadd", a.width, base, total)


def sub(a: Term, b: Term) -> Term:
    if b.number is not None:
        return add(a, const(-b.number, b.width))
    return const(0, a.width) if a is b else make("bvsub", a.width, a, b)


def mul(a: Term, b: Term) -> Term:
    """Unknowns multiply word by word, as on paper. Solvers cannot see through products, but can match equal ones."""
    a, b = _ordered(a, b)
    width = a.width
    if b.number is not None or width < 32:
        return _product(a, b)
    words = -(-width // 32)
    left, right = ([resize(extract(resize(x, 32 * words), 32 * at, 32), 64) for at in range(words)] for x in (a, b))
    lowest = _product(left[0], right[0])
    if words == 1:
        return extract(lowest, 0, 32)
    rest = 32 * (words - 1)
    total = resize(extract(lowest, 32, 32), rest)
    for i, j in itertools.product(range(words), repeat=2):
        if 0 < i + j < words:
            total = add(total, shift("bvshl", resize(_product(left[i], right[j]), rest), const(32 * (i + j - 1), 32)))
    return extract(concat(total, extract(lowest, 0, 32)), 0, width)


def _product(a: Term, b: Term) -> Term:
    a, b = _ordered(a, b)
    if a.number is not None and b.number is not None:
        return const(a.number * b.number, a.width)
    if b.number is not None and b.number & (b.number - 1) == 0:
        return shift("bvshl", a, const(b.number.bit_length() - 1, 32)) if b.number else b
    if _is_choice(a):
        return _choose(a, lambda arm: _product(arm, b))
    if _is_choice(b):
        return _choose(b, lambda arm: _product(a, arm))
    return make("bvmul", a.width, a, b)


def divide(a: Term, b: Term, is_signed: bool) -> tuple[Term, Term]:
    """The quotient, rounded toward zero, and the remainder. Division by zero gives anything."""
    if not is_signed and a.number is not None and b.number:
        return const(a.number // b.number, a.width), const(a.number % b.number, a.width)
    if not is_signed:
        # The x86 divides two words by one, so narrower divisions are widened to look the same.
        wide = max(a.width, 64) if b.number is None else a.width
        quotient, remainder = (make(op, wide, resize(a, wide), resize(b, wide)) for op in ("bvudiv", "bvurem"))
        return extract(quotient, 0, a.width), extract(remainder, 0, a.width)
    quotient, remainder = divide(negate_if(is_negative(a), a), negate_if(is_negative(b), b), False)
    signs_differ = negate(equal(is_negative(a), is_negative(b)))
    return negate_if(signs_differ, quotient), negate_if(is_negative(a), remainder)


def negate_if(condition: Term, a: Term) -> Term:
    return ite(condition, sub(const(0, a.width), a), a)


def count_ones(a: Term) -> Term:
    if a.width == 1:
        return a
    half, digits = a.width // 2, a.width.bit_length()
    parts = (count_ones(extract(a, 0, half)), count_ones(extract(a, half, a.width - half)))
    return resize(add(*(resize(part, digits) for part in parts)), a.width)
