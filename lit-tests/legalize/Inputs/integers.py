"""integers.py WIDTH...: every integer operation at these widths, on edge values and operands of each known shape."""

import itertools
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from harness import Case, print_module, signed

Model = Callable[..., int | None]


@dataclass
class Shape:
    """How an operand is made from a loaded value; `{v}` in the text is that value, and `{o}` the operand."""

    name: str
    text: str
    model: Callable[[int], int]
    literal: int | None = None


def edge_values(n: int) -> list[int]:
    rng = random.Random(n)
    values = [0, 1, 2, 3, 7, 31, 32, 33, 63, 64, n - 1, n // 2, -1, -2, -7]
    for k in {31, 32, 63, 64, n // 2, n - 1}:
        values += [(1 << k) - 1, 1 << k, -(1 << k) - 1]
    values += [rng.getrandbits(rng.randint(1, n)) for _ in range(4)] + [rng.getrandbits(n) for _ in range(3)]
    for _ in range(6):  # Words at the ends of their range drive carries and the corrections of long division.
        values.append(sum(rng.choice([0, 1, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF]) << k for k in range(0, n, 32)))
    return sorted({value % (1 << n) for value in values})


def shapes(n: int) -> list[Shape]:
    t, mask = f"i{n}", (1 << n) - 1
    # The two additions leave garbage above an odd width.
    plain = Shape("any", f"{{o}}.0 = add {t} {{v}}, -1\n  {{o}} = add {t} {{o}}.0, 1", lambda v: v)
    lowered = Shape("lowered", f"{{o}} = lshr {t} {{v}}, {n // 4}", lambda v: v >> n // 4)
    masked = Shape("masked", f"{{o}} = and {t} {{v}}, {mask >> n // 2}", lambda v: v & mask >> n // 2)
    if n <= 32:
        return [plain, lowered, masked]
    narrow = f"{{o}}.0 = trunc {t} {{v}} to i32\n  {{o}} = %s i32 {{o}}.0 to {t}"
    return [
        plain,
        Shape("zext", narrow % "zext", lambda v: v & 0xFFFFFFFF),
        Shape("sext", narrow % "sext", lambda v: signed(v, 32) & mask),
        Shape("high", f"{{o}} = shl {t} {{v}}, 32", lambda v: v << 32 & mask),
        lowered,
        masked,
    ]


def literals(n: int, values: list[int]) -> list[Shape]:
    unique = sorted({value % (1 << n) for value in values})
    return [Shape(hex(k), "", lambda _, k=k: k, k) for k in unique]


def quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def binary_operations(n: int) -> dict[str, tuple[str, str, Model]]:
    """By name: the text with operands {a} and {b}, the result type, and the model."""
    t, least, most = f"i{n}", -(1 << n - 1), (1 << n - 1) - 1

    def s(value: int) -> int:
        return signed(value, n)

    def divides(a: int, b: int) -> bool:
        return b != 0 and (s(a), s(b)) != (least, -1)

    def clamp(value: int) -> int:
        return max(least, min(most, value))

    instructions: dict[str, Model] = {
        "add": lambda a, b: a + b,
        "sub": lambda a, b: a - b,
        "mul": lambda a, b: a * b,
        "and": lambda a, b: a & b,
        "or": lambda a, b: a | b,
        "xor": lambda a, b: a ^ b,
        "udiv": lambda a, b: a // b if b else None,
        "urem": lambda a, b: a % b if b else None,
        "sdiv": lambda a, b: quotient(s(a), s(b)) if divides(a, b) else None,
        "srem": lambda a, b: s(a) - quotient(s(a), s(b)) * s(b) if divides(a, b) else None,
        "udiv exact": lambda a, b: a // b if b and a % b == 0 else None,
        "sdiv exact": lambda a, b: s(a) // s(b) if divides(a, b) and s(a) % s(b) == 0 else None,
        "shl": lambda a, b: a << b if b < n else None,
        "lshr": lambda a, b: a >> b if b < n else None,
        "ashr": lambda a, b: s(a) >> b if b < n else None,
    }
    intrinsics: dict[str, Model] = {
        "smin": lambda a, b: min(s(a), s(b)),
        "smax": lambda a, b: max(s(a), s(b)),
        "umin": min,
        "umax": max,
        "uadd.sat": lambda a, b: min(a + b, (1 << n) - 1),
        "usub.sat": lambda a, b: max(a - b, 0),
        "sadd.sat": lambda a, b: clamp(s(a) + s(b)),
        "ssub.sat": lambda a, b: clamp(s(a) - s(b)),
        "ushl.sat": lambda a, b: min(a << b, (1 << n) - 1) if b < n else None,
        "sshl.sat": lambda a, b: clamp(s(a) << b) if b < n else None,
    }
    both = f"{t} {{a}}, {t} {{b}}"
    table = {name: (f"%r = {name} {t} {{a}}, {{b}}", t, model) for name, model in instructions.items()}
    table |= {name: (f"%r = call {t} @llvm.{name}.{t}({both})", t, model) for name, model in intrinsics.items()}
    for name, read in ("u", int), ("s", s):
        for test in "lt", "le", "gt", "ge", "eq" if name == "u" else "ne":
            predicate = test if test in ("eq", "ne") else name + test
            text = f"%c = icmp {predicate} {t} {{a}}, {{b}}\n  %r = select i1 %c, i8 1, i8 0"
            table[predicate] = text, "i8", lambda a, b, read=read, test=test: getattr(read(a), f"__{test}__")(read(b))
        text = f"%r = call i8 @llvm.{name}cmp.i8.{t}({both})"
        table[name + "cmp"] = text, "i8", lambda a, b, read=read: (read(a) > read(b)) - (read(a) < read(b))
        for op in "add", "sub", "mul":
            pair = f"{{{{{t}, i1}}}}"
            text = f"%p = call {pair} @llvm.{name}{op}.with.overflow.{t}({both})\n  %r = extractvalue {pair} %p, 1"

            def overflows(a: int, b: int, read: Callable[[int], int] = read, op: str = op) -> bool:
                exact = instructions[op](read(a), read(b))
                return exact != read(exact % (1 << n))

            table[f"{name}{op}.with.overflow"] = text, "i1", overflows
    funnels: dict[str, Model] = {
        "fshl": lambda a, b, c: (a << n | b) << c % n >> n,
        "fshr": lambda a, b, c: (a << n | b) >> c % n,
    }
    for name, funnel in funnels.items():
        text = f"%r = call {t} @llvm.{name}.{t}({t} {{a}}, {t} %m, {t} {{b}})"
        table[name + " rotate"] = text.replace("%m", "{a}"), t, lambda a, b, funnel=funnel: funnel(a, a, b)
        tripled = f"%m = mul {t} {{a}}, {3 % (1 << n)}\n  " + text
        table[name] = tripled, t, lambda a, b, funnel=funnel: funnel(a, a * 3 % (1 << n), b)
    return table


def unary_cases(n: int, rows: list[tuple[int, ...]]) -> Iterator[Case]:
    t = f"i{n}"
    intrinsics: list[tuple[str, str, Model]] = [
        ("abs", ", i1 false", lambda a: abs(signed(a, n))),
        ("ctlz", ", i1 false", lambda a: n - a.bit_length()),
        ("ctlz", ", i1 true", lambda a: n - a.bit_length() if a else None),
        ("cttz", ", i1 false", lambda a: (a & -a).bit_length() - 1 if a else n),
        ("cttz", ", i1 true", lambda a: (a & -a).bit_length() - 1 if a else None),
        ("ctpop", "", int.bit_count),
        ("bitreverse", "", lambda a: int(f"{a:0{n}b}"[::-1], 2)),
    ]
    if n % 16 == 0:
        intrinsics.append(("bswap", "", lambda a: int.from_bytes(a.to_bytes(n // 8, "big"), "little")))
    operand = shapes(n)[0].text.format(o="%a", v="%x")
    for name, flag, model in intrinsics:
        yield Case(
            f"{name} {t}{flag}", [t], t, f"{operand}\n  %r = call {t} @llvm.{name}.{t}({t} %a{flag})", model, rows
        )
    for predicate, bound, counts in (
        ("ult", 2, {0, 1}),
        ("eq", 1, {1}),
        ("ugt", 1, range(2, n + 1)),
        ("ne", 1, {*range(n + 1)} - {1}),
    ):
        if bound < 1 << n:
            body = f"{operand}\n  %c = call {t} @llvm.ctpop.{t}({t} %a)\n  %r = icmp {predicate} {t} %c, {bound}"
            yield Case(
                f"ctpop {predicate} {t}", [t], "i1", body, lambda a, counts=counts: a.bit_count() in counts, rows
            )
    for m in {1, 8, 24, 32, 40, 64, 65, 128} - {n}:
        for cast in ["trunc"] if m < n else ["zext", "sext"]:
            body = f"{operand}\n  %r = {cast} {t} %a to i{m}"
            yield Case(
                f"{cast} {t} i{m}", [t], f"i{m}", body, (lambda a: signed(a, n)) if cast == "sext" else int, rows
            )


def cases(n: int) -> Iterator[Case]:
    t, values, variables = f"i{n}", edge_values(n), shapes(n)
    pairs = list(itertools.product(values, values))
    pairs = pairs if n <= 128 else random.Random(n).sample(pairs, 300)
    yield from unary_cases(n, [(value,) for value in values])
    for name, (text, output, model) in binary_operations(n).items():
        constants = [0, 1, -1, 5, 32, 37, 1 << 32, (1 << 32) - 1]
        if "div" in name or "rem" in name:
            constants += [2, 3, 7, -7, 10, 14, 1000, 1 << n - 1, (1 << n - 1) - 1, (1 << n - 1) + 1, 10**10, -8, -2]
        combinations = [(variables[0], variables[0])]
        if n <= 128 and "." not in name.replace("mul.", ""):
            combinations += [(shape, shape) for shape in variables[1:4] if n > 32] + [
                (variables[0], b) for b in variables[1:2] if n > 32
            ]
            combinations += [(variables[0], b) for b in literals(n, constants)]
            combinations += [(a, b) for a in variables[1:] for b in literals(n, [-5, 7, 14])]
            combinations += [(a, variables[0]) for a in literals(n, [0, 1])]
        for a, b in combinations:
            lines = [a.text.format(o="%a", v="%x"), b.text.format(o="%b", v="%y")]
            operands = {
                key: f"%{key}" if s.literal is None else signed(s.literal, n) for key, s in (("a", a), ("b", b))
            }
            body = "\n  ".join([*lines, text.format(**operands)])
            rows = pairs
            if a.literal is not None or b.literal is not None:
                near = [
                    (k * (b.literal or 1) + d) % (1 << n)
                    for k in (1, 3, -3, (1 << n) // (b.literal or 1))
                    for d in (-1, 0)
                ]
                rows = [(value, value) for value in values + near]
            yield Case(
                f"{name} {t} {a.name} {b.name}",
                [t, t],
                output,
                body,
                lambda x, y, a=a, b=b, model=model: model(a.model(x), b.model(y)),
                rows,
            )


print_module(case for n in sys.argv[1:] for case in cases(int(n)))
