"""x86 instructions as P-code, by Ghidra's SLEIGH specification, and what each P-code operation computes."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace

import floats
import iced_x86
import operations as ops
import pypcode
import terms as t
from terms import Term

SLEIGH = pypcode.Context("x86:LE:32:default")
OPCODES = {code: name for name, code in vars(pypcode.OpCode).items() if isinstance(code, pypcode.OpCode)}
FLAGS = ("CF", "PF", "AF", "ZF", "SF", "OF")


@dataclass(frozen=True)
class Varnode:
    space: str
    offset: int
    size: int


@dataclass(frozen=True)
class Operation:
    name: str
    output: Varnode | None
    inputs: tuple[Varnode, ...]


@dataclass(frozen=True)
class Instruction:
    """It is translated at ORIGIN. The facts that SLEIGH leaves out come from iced-x86's tables."""

    operations: tuple[Operation, ...]
    mnemonic: str
    undefined_flags: tuple[str, ...]
    x87_pops: int


ORIGIN = 0x4000_0000


def _varnode(node: pypcode.Varnode) -> Varnode:
    return Varnode(node.space.name, node.offset, node.size)


REGISTERS = {name: _varnode(node) for name, node in SLEIGH.registers.items()}


def length(code: bytes) -> int:
    return iced_x86.Decoder(32, code).decode().len


@functools.cache
def translate(code: bytes) -> Instruction:
    """`code` is one instruction, and both decoders must agree on that."""
    (decoded,) = SLEIGH.disassemble(code, ORIGIN).instructions
    if decoded.length != len(code):
        raise NotImplementedError(f"the instruction {code.hex()}")
    operations = tuple(
        Operation(OPCODES[op.opcode], _varnode(op.output) if op.output else None, tuple(map(_varnode, op.inputs)))
        for op in SLEIGH.translate(code, ORIGIN).ops[1:]
    )
    if decoded.mnem == "FCMOVNBE":
        # SLEIGH skips the move if both CF and ZF are set. The processor skips it if either is.
        operations = tuple(replace(op, name=op.name.replace("_AND", "_OR")) for op in operations)
    facts = iced_x86.Decoder(32, code).decode()
    undefined = tuple(flag for flag in FLAGS if facts.rflags_undefined & getattr(iced_x86.RflagsBits, flag))
    return Instruction(operations, decoded.mnem, undefined, facts.fpu_stack_increment_info().increment)


TESTS: dict[str, Callable[..., Term]] = {
    "INT_EQUAL": t.equal,
    "INT_NOTEQUAL": ops.differ,
    "INT_LESS": t.below,
    "INT_SLESS": t.less,
    "INT_LESSEQUAL": functools.partial(ops.holds, "ule"),
    "INT_SLESSEQUAL": functools.partial(ops.holds, "sle"),
    "INT_CARRY": lambda a, b: t.below(t.add(a, b), a),
    "INT_SCARRY": lambda a, b: ops.overflows("add", a, b, True),
    "INT_SBORROW": lambda a, b: ops.overflows("sub", a, b, True),
    "BOOL_NEGATE": lambda a: t.negate(t.is_set(a)),
    "BOOL_AND": lambda a, b: t.both(t.is_set(a), t.is_set(b)),
    "BOOL_OR": lambda a, b: t.either(t.is_set(a), t.is_set(b)),
    "BOOL_XOR": lambda a, b: ops.differ(t.is_set(a), t.is_set(b)),
    "FLOAT_NAN": functools.partial(floats.test, "fp.isNaN"),
    "FLOAT_EQUAL": functools.partial(floats.test, "fp.eq"),
    "FLOAT_NOTEQUAL": lambda a, b: t.negate(floats.test("fp.eq", a, b)),
    "FLOAT_LESS": functools.partial(floats.test, "fp.lt"),
    "FLOAT_LESSEQUAL": functools.partial(floats.test, "fp.leq"),
}

# These give a result as wide as their first input.
ARITHMETIC: dict[str, Callable[..., Term]] = {
    "COPY": lambda a: a,
    "INT_ADD": t.add,
    "INT_SUB": t.sub,
    "INT_MULT": t.mul,
    "INT_2COMP": lambda a: t.sub(t.const(0, a.width), a),
    "INT_NEGATE": t.invert,
    "INT_AND": functools.partial(t.logic, "bvand"),
    "INT_OR": functools.partial(t.logic, "bvor"),
    "INT_XOR": functools.partial(t.logic, "bvxor"),
    "INT_LEFT": functools.partial(t.shift, "bvshl"),
    "INT_RIGHT": functools.partial(t.shift, "bvlshr"),
    "INT_SRIGHT": functools.partial(t.shift, "bvashr"),
    "INT_DIV": lambda a, b: t.divide(a, b, False)[0],
    "INT_REM": lambda a, b: t.divide(a, b, False)[1],
    "INT_SDIV": lambda a, b: t.divide(a, b, True)[0],
    "INT_SREM": lambda a, b: t.divide(a, b, True)[1],
    "FLOAT_ADD": functools.partial(floats.calculate, "fp.add"),
    "FLOAT_SUB": functools.partial(floats.calculate, "fp.sub"),
    "FLOAT_MULT": functools.partial(floats.calculate, "fp.mul"),
    "FLOAT_NEG": functools.partial(floats.apply, "fp.neg"),
    "FLOAT_ABS": functools.partial(floats.apply, "fp.abs"),
}


def compute(name: str, inputs: list[Term], width: int) -> Term:
    if name in ARITHMETIC:
        return ARITHMETIC[name](*inputs)
    if name in TESTS:
        return t.as_bits(TESTS[name](*inputs), width)
    match name, inputs:
        case "INT_ZEXT" | "INT_SEXT", [a]:
            return t.resize(a, width, name == "INT_SEXT")
        case "SUBPIECE", [a, Term(number=int(offset))]:
            return t.extract(a, 8 * offset, width)
        case "POPCOUNT", [a]:
            return t.resize(t.count_ones(a), width)
        case "LZCOUNT", [a]:
            return t.resize(ops.trailing_zeros(ops.reverse(a, 1)), width)
        case "FLOAT_FLOAT2FLOAT", [a]:
            return floats.convert(a, width)
        case "FLOAT_INT2FLOAT", [a]:
            return floats.from_integer(a, width, True)
        case "FLOAT_TRUNC", [a]:
            # What does not fit becomes the "integer indefinite".
            bits, fits = floats.truncate(a, width, True)
            return t.ite(fits, bits, t.const(1 << (width - 1), width))
    raise NotImplementedError(f"the P-code operation {name}")
