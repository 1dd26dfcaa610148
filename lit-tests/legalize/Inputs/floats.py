"""floats.py TYPE...: conversions and the other float operations that are expanded, against exact fractions."""

import itertools
import math
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from harness import Case, print_module, signed, width

Number = Fraction | float  # A float only for an infinity or a NaN.


@dataclass
class Format:
    name: str
    suffix: str
    exponent_bits: int
    fraction_bits: int

    @property
    def bias(self) -> int:
        return (1 << self.exponent_bits - 1) - 1

    @property
    def sign(self) -> int:
        return 1 << width(self.name) - 1

    def pack(self, exponent: int, fraction: int) -> int:
        if self.name == "x86_fp80":
            return exponent << 64 | (exponent != 0) << 63 | fraction
        return exponent << self.fraction_bits | fraction

    def unpack(self, bits: int) -> tuple[int, int]:
        return (bits & ~self.sign) >> width(self.name) - 1 - self.exponent_bits, bits % (1 << self.fraction_bits)

    def value(self, bits: int) -> Number:
        (exponent, fraction), sign = self.unpack(bits), -1 if bits & self.sign else 1
        if exponent == 2 * self.bias + 1:
            return math.nan if fraction else sign * math.inf
        significand = fraction | (exponent != 0) << self.fraction_bits
        return sign * significand * Fraction(2) ** (max(exponent, 1) - self.bias - self.fraction_bits)

    def nearest(self, value: Number, negative_zero: bool = False) -> int:
        """All ones stands for any NaN."""
        if value != value:
            return -1
        sign = self.sign if value < 0 or value == 0 and negative_zero else 0
        if abs(value) >= 1 << self.bias + 1:
            return sign | self.pack(2 * self.bias + 1, 0)
        size = Fraction(abs(value))
        power = size.numerator.bit_length() - size.denominator.bit_length()
        power = max(power - (size < Fraction(2) ** power), 1 - self.bias) if size else 1 - self.bias
        bits = (power + self.bias - 1 << self.fraction_bits) + round(size / Fraction(2) ** (power - self.fraction_bits))
        return sign | self.pack(*divmod(bits, 1 << self.fraction_bits))

    def edge_values(self, powers: list[int]) -> list[int]:
        rng, full, top = random.Random(1), (1 << self.fraction_bits) - 1, 2 * self.bias + 1
        values = [(0, 0), (0, 1), (0, full), (1, 0), (top - 1, full), (top, 0), (top, full), (top, 1)]
        ties = [
            1 << self.fraction_bits - k | low for k in (8, 11, 24, 53, 64) if k < self.fraction_bits for low in (0, 1)
        ]
        for power in powers:
            fractions = [0, full, rng.getrandbits(self.fraction_bits)] + (ties if power == 0 else [])
            values += [(power + self.bias, fraction) for fraction in fractions if 0 < power + self.bias < top]
        return [self.pack(*value) | sign for value in values for sign in (0, self.sign)]

    def result(self, text: str) -> str:
        """Turns the float %f into its bits %r, with all ones for a NaN."""
        t, bits = self.name, f"i{width(self.name)}"
        tested = f"{text}\n  %n = fcmp uno {t} %f, %f\n  %i = bitcast {t} %f to {bits}"
        return f"{tested}\n  %r = select i1 %n, {bits} -1, {bits} %i"


FORMATS = [
    Format("half", "f16", 5, 10),
    Format("bfloat", "bf16", 8, 7),
    Format("float", "f32", 8, 23),
    Format("double", "f64", 11, 52),
    Format("x86_fp80", "f80", 15, 63),
    Format("fp128", "f128", 15, 112),
]
PREDICATES = [
    "false",
    "oeq",
    "ogt",
    "oge",
    "olt",
    "ole",
    "one",
    "ord",
    "uno",
    "ueq",
    "ugt",
    "uge",
    "ult",
    "ule",
    "une",
    "true",
]


def conversions(f: Format) -> Iterator[Case]:
    t, bits = f.name, f"i{width(f.name)}"
    floats = [
        (x,) for x in f.edge_values([-130, -20, -1, 0, 1, 6, 7, 15, 16, 30, 31, 32, 62, 63, 64, 126, 127, 128, 199])
    ]
    for other in FORMATS:
        if width(other.name) != width(t):
            body = other.result(f"%f = {'fpext' if width(other.name) > width(t) else 'fptrunc'} {t} %x to {other.name}")

            def converted(x: int, other: Format = other) -> int:
                return other.nearest(f.value(x), x >= f.sign)

            yield Case(f"{t} to {other.name}", [t], f"i{width(other.name)}", body, converted, floats)
    for n, kind in itertools.product([1, 8, 16, 31, 32, 33, 64, 65, 128, 200], "su"):
        i, rng, precision = f"i{n}", random.Random(n), f.fraction_bits + 1
        least, most = (-(1 << n - 1), (1 << n - 1) - 1) if kind == "s" else (0, (1 << n) - 1)
        integers = [0, 1, least, most, most >> 1, (most >> 1) + 1] + [
            rng.getrandbits(rng.randint(1, n)) for _ in range(20)
        ]
        for scale in range(0, n - precision, 3):  # Around the points half way between two floats.
            integers += [
                ((1 << precision) + odd << scale) + step for odd in (1, 3, (1 << precision) - 1) for step in (-1, 0, 1)
            ]
        rows = [(sign * value,) for value in integers for sign in (1, -1) if least <= sign * value <= most]
        yield Case(f"{kind}itofp {i} {t}", [i], bits, f.result(f"%f = {kind}itofp {i} %x to {t}"), f.nearest, rows)

        def truncated(x: int, least: int = least, most: int = most) -> int | None:
            return math.trunc(f.value(x)) if least - 1 < f.value(x) < most + 1 else None

        def saturated(x: int, least: int = least, most: int = most) -> int:
            return math.trunc(max(least, min(most, f.value(x)))) if f.value(x) == f.value(x) else 0

        yield Case(f"fpto{kind}i {t} {i}", [t], i, f"%r = fpto{kind}i {t} %x to {i}", truncated, floats)
        body = f"%r = call {i} @llvm.fpto{kind}i.sat.{i}.{f.suffix}({t} %x)"
        yield Case(f"fpto{kind}i.sat {t} {i}", [t], i, body, saturated, floats)


def operations(f: Format) -> Iterator[Case]:
    t, bits = f.name, f"i{width(f.name)}"
    values = f.edge_values([-1, 3])
    singles = [(x,) for x in values]

    def class_of(x: int) -> int:
        exponent, fraction = f.unpack(x)
        if exponent > 2 * f.bias and fraction:
            return fraction >> f.fraction_bits - 1
        rank = 3 if exponent > 2 * f.bias else 2 if exponent else int(fraction != 0)
        return 5 - rank if x & f.sign else 6 + rank

    for mask in [1 << bit for bit in range(10)] + [0, 3, 96, 264, 504, 516, 519, 677, 1023]:
        body = f"%r = call i1 @llvm.is.fpclass.{f.suffix}({t} %x, i32 {mask})"
        yield Case(f"is.fpclass {t} {mask}", [t], "i1", body, lambda x, mask=mask: mask >> class_of(x), singles)

    quiet = [x for x in values if class_of(x) != 0]
    pairs = list(itertools.product(quiet, quiet))
    for mask, predicate in enumerate(PREDICATES):

        def holds(x: int, y: int, mask: int = mask) -> bool:
            a, b = f.value(x), f.value(y)
            return bool(mask & (1 if a == b else 2 if a > b else 4 if a < b else 8))

        yield Case(f"fcmp {predicate} {t}", [t, t], "i1", f"%r = fcmp {predicate} {t} %x, %y", holds, pairs)

    def arithmetic(compute: Callable[..., Fraction]) -> Callable[..., int | None]:
        """For finite operands and a result other than zero, where no rule about signs applies."""

        def model(*operands: int) -> int | None:
            numbers = [f.value(x) for x in operands]
            finite = all(isinstance(number, Fraction) and number for number in numbers)
            return f.nearest(exact) if finite and (exact := compute(*numbers)) else None

        return model

    def extreme(pick: Callable[..., int], nan_wins: bool, orders_zeros: bool) -> Callable[[int, int], int | None]:
        def model(x: int, y: int) -> int | None:
            numbers = [v for v in (x, y) if class_of(v) > 1]
            if len(numbers) < 1 + nan_wins:
                return -1
            if f.value(x) == f.value(y) and x != y and not orders_zeros:
                return None
            return pick(numbers, key=lambda v: (f.value(v), signed(v, width(t))))

        return model

    instructions = {
        "fadd": lambda a, b: a + b,
        "fsub": lambda a, b: a - b,
        "fmul": lambda a, b: a * b,
        "fdiv": lambda a, b: a / b,
        "frem": lambda a, b: a - b * math.trunc(a / b),
    }
    for name, compute in instructions.items():
        yield Case(f"{name} {t}", [t, t], bits, f.result(f"%f = {name} {t} %x, %y"), arithmetic(compute), pairs)
    yield Case(f"fneg {t}", [t], bits, f.result(f"%f = fneg {t} %x"), arithmetic(lambda a: -a), singles)
    intrinsics = [
        ("fabs", 1, arithmetic(abs)),
        ("floor", 1, arithmetic(math.floor)),
        ("roundeven", 1, arithmetic(round)),
        ("canonicalize", 1, arithmetic(lambda a: a)),
        ("copysign", 2, lambda x, y: x & ~f.sign | y & f.sign if class_of(x) > 1 else -1),
    ]
    for stem, pick in ("min", min), ("max", max):
        for ending, nan_wins, orders_zeros in ("num", False, False), ("imum", True, True), ("imumnum", False, True):
            intrinsics.append((stem + ending, 2, extreme(pick, nan_wins, orders_zeros)))
    for name, count, model in intrinsics:
        operands = ", ".join(f"{t} %{operand}" for operand in "xy"[:count])
        body = f.result(f"%f = call {t} @llvm.{name}.{f.suffix}({operands})")
        yield Case(f"{name} {t}", [t] * count, bits, body, model, singles if count == 1 else pairs)


chosen = [f for f in FORMATS if f.name in sys.argv[1:]]
print_module(case for f in chosen for case in itertools.chain(conversions(f), operations(f)))
