"""The functions whose bytes are proved, as text. Each is called `@f`."""

import itertools
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import operations as ops

WIDTHS = (1, 8, 16, 32, 64)
ODD_WIDTHS = (3, 24, 33, 48, 96, 128)
CONSUMERS = ("br", "select", "sext", "zext")
FLOATS = ("float", "double", "x86_fp80")
PLACES = ("register", "memory")

# Where an operand comes from, or else a constant.
Form = str | int


@dataclass(frozen=True)
class Case:
    name: str
    text: str


class Body:
    """A function that is being written. What does not fit the result registers is stored through `%out`."""

    def __init__(self) -> None:
        self.params: list[str] = []
        self.lines: list[str] = []

    def param(self, type_name: str) -> str:
        self.params.append(f"{type_name} %a{len(self.params)}")
        return f"%a{len(self.params) - 1}"

    def let(self, expression: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {expression}")
        return f"%v{len(self.lines) - 1}"

    def operand(self, type_name: str, form: Form) -> str:
        """Bits above a narrow register's width hold garbage."""
        if form == "argument":
            return self.param(type_name)
        if form == "memory":
            return self.let(f"load {type_name}, ptr {self.param('ptr')}")
        if form == "register" and type_name in FLOATS:
            return self.let(f"load volatile {type_name}, ptr {self.param('ptr')}")
        if form == "register":
            return self.let(f"xor {type_name} {self.param(type_name)}, {self.param(type_name)}")
        if form in ("zext", "sext"):
            half = f"i{max(int(type_name[1:]) // 2, 1)}"
            return self.let(f"{form} {half} {self.param(half)} to {type_name}")
        return str(form)

    def call(self, name: str, type_name: str, *operands: str) -> str:
        result = f"{{ {type_name}, i1 }}" if name.endswith("overflow") else type_name
        typed = (f"i1 {it}" if it in ("true", "false") else f"{type_name} {it}" for it in operands)
        return self.let(f"call {result} @llvm.{name}.{type_name}({', '.join(typed)})")

    def returning(self, name: str, type_name: str, value: str) -> Case:
        if type_name[0] == "i" and (width := int(type_name[1:])) > 64:
            whole = f"i{-(-width // 32) * 32}"
            value = value if whole == type_name else self.let(f"zext {type_name} {value} to {whole}")
            self.lines.append(f"store {whole} {value}, ptr {self.param('ptr')}")
            type_name, value = "void", ""
        lines = ("entry:", *self.lines, f"ret {type_name} {value}".rstrip())
        body = "".join(f"{line}\n" if line.endswith(":") else f"  {line}\n" for line in lines)
        return Case(name, f"define {type_name} @f({', '.join(self.params)}) {{\n{body}}}\n")

    def consuming(self, name: str, consumer: str, condition: str, type_name: str = "i32") -> Case:
        name = f"{name} into {consumer} {type_name}"
        if consumer == "br":
            # The store keeps the branch from becoming a select.
            store = f"store volatile i8 1, ptr {self.param('ptr')}"
            self.lines += [f"br i1 {condition}, label %yes, label %no", "yes:", store, "ret i32 1", "no:"]
            return self.returning(name, "i32", "0")
        if consumer == "select":
            arms = f"{type_name} {self.param(type_name)}, {type_name} {self.param(type_name)}"
            return self.returning(name, type_name, self.let(f"select i1 {condition}, {arms}"))
        return self.returning(name, type_name, self.let(f"{consumer} i1 {condition} to {type_name}"))


def distinct(*forms: Form) -> list[Form]:
    return list(dict.fromkeys(forms))


def constants(width: int) -> list[int]:
    """Those with rules of their own: zero, ones, the extremes, the ends of a short immediate, and whole words."""
    least = -(1 << width - 1)
    wanted = (0, -1, 1, 127, 128, -128, -129, least, ~least, 2**31, 2**32 - 1, 2**32, -(2**32), 5 * 2**32 + 7)
    return list(dict.fromkeys(number for number in wanted if least <= number <= ~least))


def operand_forms(width: int) -> list[tuple[Form, Form]]:
    forms: list[tuple[Form, Form]] = [(left, right) for left in PLACES for right in PLACES]
    forms += [("argument", "argument"), (constants(width)[-1], "register")]
    forms += [("zext", "zext"), ("sext", "sext"), ("zext", 1), ("sext", -1)] if width > 1 else []
    return [*forms, *itertools.product(PLACES, constants(width))]


def integer_compares() -> Iterator[Case]:
    for width, predicate, consumer in itertools.product(WIDTHS, ops.PREDICATES, CONSUMERS):
        for left, right in operand_forms(width):
            body, ty = Body(), f"i{width}"
            condition = body.let(f"icmp {predicate} {ty} {body.operand(ty, left)}, {body.operand(ty, right)}")
            yield body.consuming(f"icmp {predicate} {ty} {left}, {right}", consumer, condition)
    # A consumer's own type has rules too.
    for width, predicate, consumer in itertools.product((32, 64), ops.PREDICATES, CONSUMERS[1:]):
        for result in ("i8", "i16", "i64", *(("i1", *FLOATS) if consumer == "select" else ())):
            body, ty = Body(), f"i{width}"
            condition = body.let(f"icmp {predicate} {ty} {body.param(ty)}, {body.param(ty)}")
            yield body.consuming(f"icmp {predicate} {ty}", consumer, condition, result)


def truncations() -> Iterator[Case]:
    for width, form, consumer in itertools.product(WIDTHS[1:], ("register", "memory", "argument"), CONSUMERS):
        for count in distinct(0, 1, 7, width // 2, width - 1, "argument"):
            body, ty = Body(), f"i{width}"
            value = body.operand(ty, form)
            value = body.let(f"lshr {ty} {value}, {body.operand(ty, count)}") if count else value
            yield body.consuming(f"trunc {ty} {form} >> {count}", consumer, body.let(f"trunc {ty} {value} to i1"))
    for form, consumer in itertools.product(("register", "memory", "argument"), CONSUMERS):
        body = Body()
        yield body.consuming(f"i1 {form}", consumer, body.operand("i1", form))


def float_compares() -> Iterator[Case]:
    for ty, predicate in itertools.product(FLOATS, ops.FLOAT_PREDICATES):
        zero, one = ("0xK" + "0" * 20, "0xK3FFF8" + "0" * 15) if ty == "x86_fp80" else ("0.0", "1.0")
        forms = [
            ("register", "register"),
            ("register", "memory"),
            ("memory", "register"),
            ("argument", zero),
            (one, "argument"),
        ]
        for (left, right), consumer in itertools.product(forms, CONSUMERS):
            body = Body()
            condition = body.let(f"fcmp {predicate} {ty} {body.operand(ty, left)}, {body.operand(ty, right)}")
            yield body.consuming(f"fcmp {predicate} {ty} {left}, {right}", consumer, condition)
        for arms in ("first, second", "second, first", "others"):
            body = Body()
            a, b = body.param(ty), body.param(ty)
            condition = body.let(f"fcmp {predicate} {ty} {a}, {b}")
            yes, no = {"f": (a, b), "s": (b, a)}.get(arms[0]) or (body.param(ty), body.param(ty))
            chosen = body.let(f"select i1 {condition}, {ty} {yes}, {ty} {no}")
            yield body.returning(f"fcmp {predicate} {ty} into select of {arms}", ty, chosen)


def logic() -> Iterator[Case]:
    spellings = {
        "and": "and i1 {0}, {1}",
        "or": "or i1 {0}, {1}",
        "xor": "xor i1 {0}, {1}",
        "select and": "select i1 {0}, i1 {1}, i1 false",
        "select or": "select i1 {0}, i1 true, i1 {1}",
    }
    compares = ("icmp slt i32", "icmp eq i8", "icmp ugt i64", "fcmp oeq double", "fcmp une float")
    pairs = itertools.product(compares, repeat=2)
    for (op, spelling), pair, consumer, is_negated in itertools.product(
        spellings.items(), pairs, CONSUMERS, (False, True)
    ):
        body = Body()
        parts = [body.let(f"{it} {body.param(it.split()[2])}, {body.param(it.split()[2])}") for it in pair]
        condition = body.let(spelling.format(*parts))
        condition = body.let(f"xor i1 {condition}, true") if is_negated else condition
        yield body.consuming(f"{'not ' * is_negated}{op} of {pair[0]}, {pair[1]}", consumer, condition)
    for width, predicate, form, consumer in itertools.product(
        WIDTHS[1:], ("eq", "ne"), ("register", "memory"), CONSUMERS
    ):
        for mask in distinct(1, 128, 1 << width // 2, 3 << width // 2 - 1, 1 << width - 1, "register"):
            body, ty = Body(), f"i{width}"
            masked = body.let(f"and {ty} {body.operand(ty, form)}, {body.operand(ty, mask)}")
            yield body.consuming(
                f"{ty} {form} & {mask} {predicate} 0", consumer, body.let(f"icmp {predicate} {ty} {masked}, 0")
            )


def overflow_bits() -> Iterator[Case]:
    kinds = ("sadd", "uadd", "ssub", "usub", "smul", "umul")
    for kind, width, consumer in itertools.product(kinds, WIDTHS[1:], CONSUMERS):
        # The overflow of a long product is slow to prove, and its flags reach each consumer as those of a compare.
        is_slow = width == 64 and "mul" in kind
        few = distinct("register", 100) if consumer == "br" else []
        for right in few if is_slow else distinct("register", "memory", 1, -1, 100, -(1 << width - 1)):
            body, ty = Body(), f"i{width}"
            pair = body.call(f"{kind}.with.overflow", ty, body.operand(ty, "argument"), body.operand(ty, right))
            result, bit = (body.let(f"extractvalue {{ {ty}, i1 }} {pair}, {index}") for index in (0, 1))
            case = body.consuming(f"{kind}.with.overflow {ty} {right}", consumer, bit)
            # The result is stored on the way out, so that it can share the instruction that sets the flags.
            head, _, tail = case.text.replace(") {\n", ", ptr %out) {\n", 1).rpartition("  ret ")
            yield Case(case.name, f"{head}  store {ty} {result}, ptr %out\n  ret {tail}")


def binary(op: str, width: int, left: Form, right: Form) -> Case:
    body, ty = Body(), f"i{width}"
    result = body.let(f"{op} {ty} {body.operand(ty, left)}, {body.operand(ty, right)}")
    return body.returning(f"{op} {ty} {left}, {right}", ty, result)


def intrinsic(name: str, width: int, *forms: Form) -> Case:
    body, ty = Body(), f"i{width}"
    operands = [body.operand(ty, form) for form in forms if form != "same"]
    result = body.call(name, ty, *operands[: forms.count("same")], *operands)
    return body.returning(f"{name} {ty} {', '.join(map(str, forms))}", ty, result)


def arithmetic(width: int, forms: list[tuple[Form, Form]], counts: list[int]) -> Iterator[Case]:
    ty = f"i{width}"
    for op, (left, right) in itertools.product(("add", "sub", "mul", "and", "or", "xor"), forms):
        yield binary(op, width, left, right)
    for count in distinct(*counts, "argument", "memory"):
        yield from (binary(op, width, form, count) for op in ops.SHIFTS for form in ("register", "zext", "sext"))
        yield from (
            intrinsic(op, width, "argument", other, count) for op in ("fshl", "fshr") for other in ("same", "argument")
        )
    for op, mask in itertools.product(ops.SHIFTS, (31, 63) if width >= 64 else ()):
        body = Body()
        count = body.let(f"and {ty} {body.param(ty)}, {mask}")
        yield body.returning(f"{op} {ty} by a count & {mask}", ty, body.let(f"{op} {ty} {body.param(ty)}, {count}"))
    for name in ("smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"):
        yield from (intrinsic(name, width, "argument", right) for right in ("memory", 1))
    yield from (
        intrinsic(name, width, "argument", flag) for name in ("abs", "ctlz", "cttz") for flag in ("false", "true")
    )
    yield from (intrinsic(name, width, "argument") for name in ("ctpop", "bitreverse", *["bswap"] * (width % 16 == 0)))
    for other, form in itertools.product((1, 8, 16, 32, 40, 64), ("register", "memory")):
        for op, source, target in (("trunc", width, other), ("zext", other, width), ("sext", other, width)) * (
            other < width
        ):
            body = Body()
            result = body.let(f"{op} i{source} {body.operand(f'i{source}', form)} to i{target}")
            yield body.returning(f"{op} i{source} {form} to i{target}", f"i{target}", result)


def i64() -> Iterator[Case]:
    yield from arithmetic(64, operand_forms(64), list(range(64)))
    for op, right in itertools.product(ops.DIVISIONS, ("argument", "memory")):
        yield from (binary(op, 64, left, right) for left in ("argument", "zext"))
    for ty, op in itertools.product(FLOATS, ("sitofp", "uitofp", "fptosi", "fptoui")):
        body = Body()
        source, target = ("i64", ty) if op.endswith("fp") else (ty, "i64")
        yield body.returning(
            f"{op} {source} to {target}", target, body.let(f"{op} {source} {body.param(source)} to {target}")
        )


def other_widths() -> Iterator[Case]:
    for width in (*ODD_WIDTHS, *WIDTHS[1:4]):
        forms: list[tuple[Form, Form]] = [("argument", "argument"), ("register", "memory"), ("argument", -3)]
        yield from arithmetic(width, forms, sorted({1, width // 2, width - 1, 32 % width}))
        for predicate, consumer in itertools.product(ops.PREDICATES, ("br", "zext") * (width in ODD_WIDTHS)):
            body, ty = Body(), f"i{width}"
            condition = body.let(f"icmp {predicate} {ty} {body.param(ty)}, {body.param(ty)}")
            yield body.consuming(f"icmp {predicate} {ty}", consumer, condition)
        yield from (binary(op, width, "argument", "argument") for op in ops.DIVISIONS * (width <= 32))


def divisors(width: int) -> list[int]:
    chance = random.Random(width)
    near_powers = (2**power + step for power in (7, 15, 16, 31, 32, 33, 63) for step in (-1, 0, 1))
    scattered = (chance.getrandbits(chance.randrange(5, width + 1)) | 16 for _ in range(width // 4))
    wanted = (*range(1, 15), 19, 25, 60, 100, 641, 1000, 3600, 10**6, 10**9, 10**10, *near_powers, *scattered)
    return sorted(
        {*(number for number in wanted if number < 2**width), *(2**width - number for number in (1, 2, 3, 7))}
    )


def division_by_constants() -> Iterator[Case]:
    for width, op in itertools.product(WIDTHS[1:], (*ops.DIVISIONS, "udiv exact", "sdiv exact")):
        chosen = (3, 12, 40) if "exact" in op else divisors(width)
        yield from (binary(op, width, "argument", divisor) for divisor in chosen)
        yield from (binary(op, width, "zext", divisor) for divisor in (3, 7, 10))


FAMILIES: dict[str, Callable[[], Iterator[Case]]] = {
    "icmp": integer_compares,
    "trunc": truncations,
    "fcmp": float_compares,
    "logic": logic,
    "overflow": overflow_bits,
    "i64": i64,
    "widths": other_widths,
    "division": division_by_constants,
}
