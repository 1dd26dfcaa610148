"""Reads a loop-free function of LLVM IR, and works out what it does. Its blocks must follow their predecessors."""

import re
import struct
from dataclasses import dataclass, field

import floats
import operations as ops
import terms as t
from memory import Memory
from operations import Value, defined
from terms import Term

FLOAT_WIDTHS = {"float": 32, "double": 64, "x86_fp80": 80}
FLAGS = {"nsw", "nuw", "exact", "disjoint", "nneg", "samesign"}
HARMLESS = {"volatile", "inbounds", "tail", "label", "to"}


def width_of(type_name: str) -> int:
    if re.fullmatch(r"i\d+", type_name):
        return int(type_name[1:])
    if type_name != "ptr" and type_name not in FLOAT_WIDTHS:
        raise NotImplementedError(f"the type {type_name}")
    return FLOAT_WIDTHS.get(type_name, 32)


@dataclass(frozen=True)
class Function:
    name: str
    result: str
    params: list[tuple[str, str]]  # Types and names.
    body: list[str]
    text: str


def functions(module: str) -> list[Function]:
    found = []
    for match in re.finditer(r"^define (\w+) @([\w.]+)\((.*?)\) *\{\n(.*?)^\}\n?", module, re.M | re.S):
        params = re.findall(r"(\w+) (%[\w.]+)", match[3])
        if " ".join(map(" ".join, params)).split() != match[3].replace(",", " ").split():
            raise NotImplementedError(f"each parameter must be a plain type and a name, unlike ({match[3]})")
        lines = [line.partition(";")[0].strip() for line in match[4].splitlines()]
        found.append(Function(match[2], match[1], params, [line for line in lines if line], match[0]))
    if len(found) != len(re.findall(r"^define ", module, re.M)):
        raise NotImplementedError("a definition with attributes")
    return found


def constant(type_name: str, text: str) -> Term:
    width, text = width_of(type_name), {"true": "1", "false": "0", "null": "0"}.get(text, text)
    if not re.match(r"-?\d", text):
        raise NotImplementedError(f"the operand {text}")
    if type_name not in FLOAT_WIDTHS:
        return t.const(int(text), width)
    if text.startswith("0xK"):
        return t.const(int(text[3:], 16), 80)
    double = int(text, 16) if text.startswith("0x") else int.from_bytes(struct.pack(">d", float(text)))
    return floats.convert(t.const(double, 64), width)


@dataclass
class Meaning:
    values: dict[str, Value]
    result: Value | None = None
    is_undefined: Term = field(default_factory=lambda: t.truth(False))
    memory: Memory = field(default_factory=Memory)
    # The condition under which each block is entered from each other.
    edges: dict[str, dict[str, Term]] = field(default_factory=dict)
    block: str = ""
    path: Term = field(default_factory=lambda: t.truth(True))

    def value(self, type_name: str, text: str) -> Value:
        return self.values.get(text) or defined(constant(type_name, text))

    def forbid(self, condition: Term) -> None:
        self.is_undefined = t.either(self.is_undefined, t.both(self.path, condition))

    def leave(self, target: str, condition: Term) -> None:
        entries = self.edges.setdefault(target, {})
        entries[self.block] = t.either(entries.get(self.block, t.truth(False)), t.both(self.path, condition))

    def address(self, name: str) -> Term:
        pointer = self.value("ptr", name)
        self.forbid(pointer.poison)
        return pointer.bits

    def statement(self, words: list[str]) -> None:
        match words:
            case ["br", target]:
                self.leave(target, t.truth(True))
            case ["br", "i1", name, yes, no]:
                condition = self.value("i1", name)
                self.forbid(condition.poison)
                self.leave(yes, t.is_set(condition.bits))
                self.leave(no, t.negate(t.is_set(condition.bits)))
            case ["ret", "void"]:
                pass
            case ["ret", type_name, name]:
                value = self.value(type_name, name)
                self.result = ops.select(defined(t.as_bits(self.path, 1)), value, self.result or value)
            case ["store", type_name, name, "ptr", pointer] if width_of(type_name) % 8 == 0:
                self.memory.store(self.path, self.address(pointer), self.value(type_name, name))
            case _:
                raise NotImplementedError(" ".join(words))

    def expression(self, words: list[str], flags: list[str]) -> Value:
        match words:
            case [op, type_name, a, b] if op in ops.BINARY:
                left, right = self.value(type_name, a), self.value(type_name, b)
                self.forbid(ops.is_undefined(op, left, right))
                return ops.binary(op, flags, left, right)
            case ["icmp", predicate, type_name, a, b]:
                return ops.icmp(predicate, flags, self.value(type_name, a), self.value(type_name, b))
            case ["fcmp", predicate, type_name, a, b] if predicate in ops.FLOAT_PREDICATES:
                return ops.fcmp(predicate, self.value(type_name, a), self.value(type_name, b))
            case ["select", "i1", condition, type_name, yes, _, no]:
                return ops.select(self.value("i1", condition), self.value(type_name, yes), self.value(type_name, no))
            case [op, source, a, target] if op in (*ops.CASTS, "bitcast", "fptosi", "fptoui", "sitofp", "uitofp"):
                return ops.cast(op, flags, self.value(source, a), width_of(target))
            case ["phi", type_name, *pairs] if self.edges.get(self.block, {}).keys() >= set(pairs[1::2]):
                result = self.value(type_name, pairs[0])
                for name, block in zip(pairs[2::2], pairs[3::2], strict=True):
                    is_taken = defined(t.as_bits(self.edges[self.block][block], 1))
                    result = ops.select(is_taken, self.value(type_name, name), result)
                return result
            case ["load", type_name, "ptr", pointer]:
                width = width_of(type_name)
                loaded = self.memory.load(self.path, self.address(pointer), -(-width // 8))
                # Only a store of the same type may be read at an odd width, and that leaves zeros above.
                return ops.cast("trunc", ["nuw"], loaded, width)
            case ["getelementptr", "i8", "ptr", pointer, "i32", offset]:
                return ops.binary("add", [], self.value("ptr", pointer), self.value("i32", offset))
            case ["extractvalue", type_name, "i1", pair, index] if pair in self.values:
                whole, width = self.values[pair], width_of(type_name)
                return Value(t.extract(whole.bits, *((width, 1) if index == "1" else (0, width))), whole.poison)
            case ["call", *rest] if callee := next((word for word in rest if word.startswith("@llvm.")), None):
                arguments = rest[rest.index(callee) + 1 :]
                if operands := [self.value(*pair) for pair in zip(arguments[::2], arguments[1::2], strict=False)]:
                    return ops.intrinsic(re.sub(r"^@llvm\.|(\.i\d+)+$", "", callee), operands)
        raise NotImplementedError(" ".join(words))


def meaning(function: Function, arguments: list[Term]) -> Meaning:
    state = Meaning({name: defined(bits) for (_, name), bits in zip(function.params, arguments, strict=True)})
    passed = set()
    for index, line in enumerate(function.body):
        words = re.findall(r"[^\s,(){}\[\]]+", re.sub(r", align \d+", "", line))
        flags = [word for word in words if word in FLAGS]
        words = [word for word in words if word not in FLAGS | HARMLESS]
        if line.endswith(":"):
            state.block = f"%{line[:-1]}"
            state.path = t.either(t.truth(index == 0), *state.edges.get(state.block, {}).values())
            passed.add(state.block)
        elif words[1:2] == ["="]:
            state.values[words[0]] = state.expression(words[2:], flags)
        elif words[0] == "br" and passed.intersection(words):
            raise NotImplementedError("a branch to an earlier block")
        else:
            state.statement(words)
    return state
