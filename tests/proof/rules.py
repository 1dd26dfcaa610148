"""Reads the optimiser's algebraic rules, and asks of each whether it is ever wrong at some widths.

The language is defined at the head of the file of rules.
"""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import operations as ops
import terms as t
from operations import Value, defined
from terms import Term

WIDTHS = (1, 5, 8, 16, 32, 64)


@dataclass(frozen=True)
class Node:
    """An operation, a name or a number. In a pattern, any may have a name and a type."""

    op: str = ""
    operands: tuple["Node", ...] = ()
    number: int | None = None
    name: str = ""
    width: int | None = None

    def free_widths(self) -> int:
        """How many operands in a pattern have a type that their place does not give."""
        is_free = self.op.partition(".")[0] in (*ops.CASTS, *ops.PREDICATES)
        return is_free + sum(operand.free_widths() for operand in self.operands)


def lines(text: str) -> Iterator[str]:
    """Each rule, with its lists in braces spelt out."""
    for line in filter(None, (line.partition("#")[0].strip() for line in text.splitlines())):
        pieces = re.split(r"\{(.*?)\}", line)
        for words in zip(*(piece.split(",") for piece in pieces[1::2]), strict=True) if pieces[1:] else [()]:
            yield "".join(fixed + word for fixed, word in zip(pieces[::2], (*words, ""), strict=True))


def parse(tokens: list[str]) -> Node:
    token = tokens.pop(0)
    if token == "(":
        op, operands = tokens.pop(0), []
        while tokens[0] != ")":
            operands.append(parse(tokens))
        tokens.pop(0)
        return Node(op, tuple(operands))
    if re.fullmatch(r"-?\d+", token):
        return Node(number=int(token))
    name, _, width = token.rstrip("@").partition(":i")
    part = parse(tokens) if token.endswith("@") else Node()
    return Node(part.op, part.operands, part.number, name, int(width) if width else None)


class IllTyped(Exception):
    pass


def apply(op: str, operands: list[Value], width: int) -> tuple[Value, Term]:
    """The result, and when the operation is undefined."""
    op, *flags = op.split(".")
    if op in ops.BINARY:
        return ops.binary(op, flags, *operands), ops.is_undefined(op, *operands)
    if op in ops.PREDICATES:
        result = ops.icmp(op, flags, *operands)
    elif op in ops.CASTS:
        result = ops.cast(op, flags, operands[0], width)
    else:
        result = ops.select(*operands) if op == "select" else ops.intrinsic(op, operands)
    return result, t.truth(False)


@dataclass
class Instance:
    """A rule at one choice of widths."""

    values: dict[str, Value] = field(default_factory=dict)
    assumptions: list[Term] = field(default_factory=list)

    def match(self, node: Node, width: int, choices: Iterator[int]) -> Value:
        op = node.op.partition(".")[0]
        if node.width not in (None, width) or (op in ops.PREDICATES and width != 1) or (op == "bswap" and width % 16):
            raise IllTyped
        if node.number is not None:
            value = defined(t.const(node.number, width))
        elif not op:
            poison = t.truth(False) if node.name.isupper() else t.variable(f"{node.name} is poison", t.BOOL)
            value = self.values.get(node.name) or Value(t.variable(node.name, width), poison)
        else:
            inner = next(choices) if op in (*ops.CASTS, *ops.PREDICATES) else width
            if op in ops.CASTS and (inner <= width if op == "trunc" else inner >= width):
                raise IllTyped
            widths = (1, width, width) if op == "select" else (inner,) * len(node.operands)
            operands = [self.match(*pair, choices) for pair in zip(node.operands, widths, strict=True)]
            value, is_undefined = apply(node.op, operands, width)
            self.assumptions.append(t.negate(is_undefined))
        if value.width != width:
            raise IllTyped
        if node.name:
            self.values[node.name] = value
        return value

    def own_width(self, node: Node) -> int | None:
        op = node.op.partition(".")[0]
        if node.name or op in ops.PREDICATES:
            return self.values[node.name].width if node.name else 1
        typing = node.operands[op in (*ops.CASTS, "select") :]
        return next(filter(None, map(self.own_width, typing)), None)

    def build(self, node: Node, width: int, undefined: list[Term]) -> Value:
        op = node.op.partition(".")[0]
        assert self.own_width(node) in (None, width), "the types of a rule disagree"
        if node.name:
            return self.values[node.name]
        if node.number is not None or op == "width":
            return defined(t.const(width if node.number is None else node.number, width))
        if op == "maybe":
            value, ones = self.values[node.operands[0].name], t.variable(f"maybe {node.operands[0].name}", width)
            self.assumptions.append(t.either(value.poison, t.equal(t.logic("bvor", value.bits, ones), ones)))
            return defined(ones)
        given = next(filter(None, map(self.own_width, node.operands)), width)
        inner = given if op in (*ops.CASTS, *ops.PREDICATES) else width
        widths = (1, width, width) if op == "select" else (inner,) * (1 if op in ops.CASTS else len(node.operands))
        operands = [self.build(*pair, undefined) for pair in zip(node.operands, widths, strict=False)]
        value, is_undefined = apply(node.op, operands, width)
        undefined.append(is_undefined)
        return value


def questions(rule: str) -> Iterator[tuple[str, Term, dict[str, Term]]]:
    """For each way to give the rule types: its name, the condition under which it is wrong, and its inputs."""
    pattern, replacement, *conditions = (
        parse(re.findall(r"[()]|[^\s()]+", part)) for part in re.split("=>| if ", rule)
    )
    named = {int(width) for width in re.findall(r":i(\d+)", rule)}
    for width, *choices in itertools.product(sorted({*WIDTHS, *named}), repeat=1 + pattern.free_widths()):
        instance = Instance()
        try:
            before = instance.match(pattern, width, iter(choices))
        except IllTyped:
            continue
        for condition in conditions:
            failures: list[Term] = []
            holds = instance.build(condition, 1, failures)
            instance.assumptions += [t.is_set(holds.bits), t.negate(t.either(holds.poison, *failures))]
        undefined: list[Term] = []
        after = instance.build(replacement, width, undefined)
        differs = t.both(t.negate(before.poison), t.either(after.poison, ops.differ(before.bits, after.bits)))
        goal = t.both(*instance.assumptions, t.either(differs, *undefined))
        inputs = {name: value.bits for name, value in instance.values.items()}
        yield f"{rule} at {', '.join(f'i{it}' for it in (width, *choices))}", goal, inputs
