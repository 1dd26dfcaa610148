#!/usr/bin/env python3
"""Compares icefold with llc on random vector code of many shapes.

Each generated function reads vectors from one buffer and writes results to another. Both compilers
compile all of them, and a driver runs each pair on the same inputs. Where a function passes vectors to
another, the callee is the other compiler's, which checks the calling convention both ways round.
"""

import argparse
import random
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

FLOAT_BITS = {"half": 16, "float": 32, "double": 64}
INTEGERS = ["i8", "i16", "i32", "i64"] * 5 + ["i1"] * 3 + ["i4", "i12", "i24", "i48", "i128"]
FLOATS = ["float", "double"] * 6 + ["half"]
LANE_COUNTS = [2, 4, 8, 16] * 4 + [1, 3, 5, 6, 7, 12, 24, 32]
INT_PREDICATES = "eq ne ult ule ugt uge slt sle sgt sge"
FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true"

DRIVER = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
typedef void test(unsigned char *, unsigned char *);
extern test *llc_tests[], *icefold_tests[];
static _Alignas(16) unsigned char in[2048], expected[16384], found[16384];
int main(void) {
  static const unsigned char edges[] = {0, 0, 0, 0xff, 0xff, 0x80, 0x7f, 1, 0x3f, 0x40, 0x41, 0x4f, 0xc1};
  int failed = 0;
  for (int index = 0; llc_tests[index]; index++)
    for (int round = 0; round < 60; round++) {
      for (unsigned at = 0; at < sizeof in; at++)
        in[at] = rand() % 3 < round % 4 ? edges[rand() % (round % 8 < 4 ? 5 : 13)] : rand();
      memset(expected, 0xa5, sizeof expected);
      memset(found, 0xa5, sizeof found);
      llc_tests[index](in, expected);
      icefold_tests[index](in, found);
      int at = 0;
      if (!memcmp(expected, found, sizeof found)) continue;
      while (expected[at] == found[at]) at++;
      printf("test%d differs in result %d, at byte %d\n", index, at / 1024, at % 1024);
      failed = 1;
      break;
    }
  return failed;
}
"""


@dataclass(frozen=True)
class Type:
    lane: str
    lanes: int = 0

    @property
    def bits(self) -> int:
        return FLOAT_BITS.get(self.lane) or int(self.lane[1:])

    @property
    def is_float(self) -> bool:
        return self.lane in FLOAT_BITS

    @property
    def suffix(self) -> str:
        return f"v{self.lanes}{'f' if self.is_float else 'i'}{self.bits}"

    def of(self, lane: str) -> "Type":
        return Type(lane, self.lanes)

    def __str__(self) -> str:
        return f"<{self.lanes} x {self.lane}>" if self.lanes else self.lane


@dataclass(frozen=True)
class Value:
    type: Type
    name: str

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


def constant(ty: Type, lanes: list[int]) -> Value:
    def spell(number: int) -> str:
        if ty.is_float:
            return f"0x{struct.unpack('Q', struct.pack('d', number))[0]:016X}"
        return str(number % (1 << ty.bits))

    return Value(ty, "<" + ", ".join(f"{ty.lane} {spell(lane)}" for lane in lanes) + ">")


def splat(ty: Type, number: int) -> Value:
    return constant(ty, [number] * ty.lanes)


class Function:
    """One test. It makes no poison and stores no computed NaN, so that only one result is right."""

    def __init__(self, name: str, rng: random.Random, integers_only: bool) -> None:
        self.name, self.rng = name, rng
        self.lines: list[str] = []
        self.callees: list[str] = []
        self.block, self.results = "entry", 0
        self.lane_types = INTEGERS if integers_only else INTEGERS + FLOATS
        value = self.load(Type(rng.choice(self.lane_types), rng.choice(LANE_COUNTS)))
        self.values = [value]
        for _ in range(rng.randint(1, 4)):
            value = self.step(value)
            self.values.append(value)
            self.output(value)

    def text(self) -> str:
        head = f"define void @OWN_{self.name}(ptr %in, ptr %out) {{\nentry:"
        return "\n".join([head, *self.lines, "  ret void\n}", *self.callees])

    def emit(self, ty: Type, text: str) -> Value:
        self.lines.append(f"  %v{len(self.lines)} = {text}")
        return Value(ty, f"%v{len(self.lines) - 1}")

    def address(self, base: str, offset: int) -> Value:
        return self.emit(Type("ptr"), f"getelementptr i8, ptr %{base}, i32 {offset}")

    def output(self, value: Value) -> None:
        self.lines.append(f"  store {value}, {self.address('out', 1024 * self.results)}, align 1")
        self.results += 1

    def load(self, ty: Type) -> Value:
        # llc takes the spare bits of a last byte to be zero, and misplaces the lanes of <6 x i12>.
        if ty.bits * max(ty.lanes, 1) % 8 or ty.lane in ("i6", "i12"):
            return self.cast("trunc", self.load(ty.of("i16")), ty)
        align = self.rng.choice([1, 16])
        value = self.emit(ty, f"load {ty}, {self.address('in', self.rng.randrange(16) * align)}, align {align}")
        return self.without_nans(value) if ty.is_float else value

    def without_nans(self, value: Value) -> Value:
        return self.select(self.compare("uno", value, value), Value(value.type, "zeroinitializer"), value)

    def cast(self, op: str, value: Value, to: Type) -> Value:
        return self.emit(to, f"{op} {value} to {to}")

    def binary(self, op: str, a: Value, b: Value) -> Value:
        return self.emit(a.type, f"{op} {a}, {b.name}")

    def compare(self, predicate: str, a: Value, b: Value) -> Value:
        return self.emit(a.type.of("i1"), f"{'f' if a.type.is_float else 'i'}cmp {predicate} {a}, {b.name}")

    def select(self, condition: Value, yes: Value, no: Value) -> Value:
        return self.emit(yes.type, f"select {condition}, {yes}, {no}")

    def intrinsic(self, name: str, *args: Value | str, result: Type | None = None) -> Value:
        ty = next(arg.type for arg in args if isinstance(arg, Value) and arg.type.lanes)
        return self.emit(result or ty, f"call {result or ty} @llvm.{name}.{ty.suffix}({', '.join(map(str, args))})")

    def shuffle(self, a: Value, b: Value, indices: list[int | None]) -> Value:
        mask = ", ".join(f"i32 {'poison' if index is None else index}" for index in indices)
        return self.emit(Type(a.type.lane, len(indices)), f"shufflevector {a}, {b}, <{len(indices)} x i32> <{mask}>")

    def broadcast(self, scalar: Value, lanes: int) -> Value:
        ty = Type(scalar.type.lane, lanes)
        return self.shuffle(
            self.emit(ty, f"insertelement {ty} poison, {scalar}, i32 0"), Value(ty, "poison"), [0] * lanes
        )

    def choose(self, words: str) -> str:
        return self.rng.choice(words.split())

    def number(self, ty: Type) -> int:
        if ty.is_float:
            return self.rng.randint(-9, 9)
        power = 1 << self.rng.randrange(ty.bits)
        any_bits, half = self.rng.getrandbits(ty.bits), ty.bits // 2
        small, low_half = self.rng.randrange(300), (1 << half) - 1
        return self.rng.choice([0, 1, -1, power, power - 1, small, low_half, any_bits, any_bits << half])

    def operand(self, ty: Type) -> Value:
        earlier = [value for value in self.values if value.type == ty]
        match self.rng.randrange(7):
            case 0:
                return splat(ty, self.number(ty))
            case 1:
                return constant(ty, [self.number(ty) for _ in range(ty.lanes)])
            case 2:
                return self.broadcast(self.load(Type(ty.lane)), ty.lanes)
            case 3 if earlier:
                return self.rng.choice(earlier)
            case 4 if ty.bits > 8 and not ty.is_float:
                return self.cast("zext", self.load(ty.of(f"i{self.rng.choice([8, ty.bits // 2])}")), ty)
            case _ if ty.lane == "i1":
                return self.comparison(self.load(ty.of(self.rng.choice(self.lane_types))))
        return self.load(ty)

    def ranged(self, ty: Type, low: int, high: int) -> Value:
        """Lanes from `low`, which is 0 or 1, to `high`."""

        def pick() -> int:
            return max(low, self.number(ty) % (high + 1))

        limit = (1 << (high + 1).bit_length() - 1) - 1
        match self.rng.randrange(4):
            case 0:
                return splat(ty, pick())
            case 1:
                return constant(ty, [pick() for _ in range(ty.lanes)])
            case 2:
                scalar = self.binary("and", self.load(Type(ty.lane)), Value(ty, str(limit)))
                return self.broadcast(self.binary("or", scalar, Value(ty, str(low))), ty.lanes)
        return self.binary("or", self.binary("and", self.load(ty), splat(ty, limit)), splat(ty, low))

    def step(self, value: Value) -> Value:
        own: Callable[[Value], Value] = self.float_arithmetic if value.type.is_float else self.integer_arithmetic
        steps = [own] * 6 + [self.conversion, self.rearrangement] * 4
        steps += [self.comparison, self.choice, self.lane_access, self.bitcast, self.call, self.idiom] * 2
        return self.rng.choice(steps + [self.reduction, self.loop, self.masked_access])(value)

    def integer_arithmetic(self, a: Value) -> Value:
        ty, choose = a.type, self.choose
        match self.rng.randrange(9 if ty.bits > 1 else 2):
            case 0 | 2:
                return self.binary(choose("add sub mul mul and or xor"), *self.rng.sample([a, self.operand(ty)], 2))
            case 1 | 3:
                return self.intrinsic(
                    choose("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat"), a, self.operand(ty)
                )
            case 4 | 5:
                return self.binary(choose("shl lshr ashr"), a, self.ranged(ty, 0, ty.bits - 1))
            case 6:
                return self.binary(choose("udiv sdiv urem srem"), a, self.ranged(ty, 1, (1 << ty.bits - 1) - 1))
            case 7:
                return self.intrinsic(choose("fshl fshr"), a, self.operand(ty), self.operand(ty))
        name = choose("abs ctlz cttz ctpop bitreverse" + " bswap" * (ty.bits % 16 == 0))
        return self.intrinsic(name, a, *["i1 false"] * (name in ("abs", "ctlz", "cttz")))

    def idiom(self, start: Value) -> Value:
        """Computes in wider lanes, as C does, in shapes that SSE2 has narrow instructions for or nearly has."""
        rng, wide = self.rng, start.type.of(self.rng.choice(["i16", "i32", "i32", "i32", "i64"]))
        narrow = wide.of(rng.choice(["i8", "i16"][: 1 + (wide.bits > 16)]))

        def extended() -> Value:
            if rng.random() < 0.2:
                return splat(wide, self.number(narrow) - rng.choice([0, 0, 200]))
            source = narrow if rng.random() < 0.8 else wide.of(rng.choice(["i1", "i8", "i12"]))
            return self.cast(rng.choice([usual] * 5 + ["zext", "sext"]), self.load(source), wide)

        usual = rng.choice(["zext", "zext", "sext"])
        a, b = extended(), extended()
        match rng.randrange(5):
            case 0:
                result = self.intrinsic("abs", self.binary("sub", a, b), "i1 false")
            case 1:
                x, y, z = rng.sample([a, b, splat(wide, 1)], 3)
                result = self.binary("lshr", self.binary("add", self.binary("add", x, y), z), splat(wide, 1))
            case 2:
                result = self.binary(
                    "lshr", self.binary("mul", a, b), splat(wide, rng.choice([0, 15, 16, 16]) % wide.bits)
                )
            case 3:
                result = self.intrinsic("usub.sat", a, rng.choice([b, self.operand(wide)]))
            case _:
                low, result = rng.choice([0, -1 << narrow.bits - 1]), self.load(wide)
                bounds = [("smax", low), (rng.choice(["smin", "umin"]), low + (1 << narrow.bits) - 1)]
                for name, bound in rng.sample(bounds, 2):
                    result = self.intrinsic(name, result, splat(wide, bound))
        return self.cast("trunc", result, narrow) if rng.random() < 0.7 else result

    def float_arithmetic(self, a: Value) -> Value:
        ty, b = a.type, self.operand(a.type)
        match name := self.choose("fadd fsub fmul fdiv fneg fabs sqrt copysign fmuladd minnum maxnum"):
            case "fneg":
                result = self.emit(ty, f"fneg {a}")
            case "fabs" | "sqrt":
                result = self.intrinsic(name, a)
            case "fmuladd" if ty.lane != "half":
                result = self.intrinsic(name, a, b, self.operand(ty))
            case "fadd" | "fsub" | "fmul" | "fdiv":
                result = self.binary(name, a, b)
            case "minnum" | "maxnum":  # Either zero would be right; adding one leaves only one answer.
                result = self.binary("fadd", self.intrinsic(name, a, self.binary("fdiv", b, a)), splat(ty, 1))
            case _:
                result = self.intrinsic("copysign", a, b)
        return self.without_nans(result)

    def comparison(self, a: Value) -> Value:
        if a.type.is_float:
            b = self.operand(a.type)
            return self.compare(self.choose(FLOAT_PREDICATES), a, self.rng.choice([b, self.binary("fdiv", a, b)]))
        return self.compare(self.choose(INT_PREDICATES), a, self.operand(a.type))

    def choice(self, a: Value) -> Value:
        if a.type.lane == "i1":
            ty = a.type.of(self.rng.choice(self.lane_types))
            return self.select(a, self.operand(ty), self.operand(ty))
        b = self.operand(a.type)
        own = self.compare(self.choose(FLOAT_PREDICATES if a.type.is_float else INT_PREDICATES), a, b)
        condition = self.rng.choice([own, self.operand(a.type.of("i1")), self.load(Type("i1"))])
        return self.select(condition, *self.rng.sample([a, b], 2))

    def conversion(self, a: Value) -> Value:
        ty, to, signed = a.type, a.type.of(self.rng.choice(self.lane_types)), self.rng.random() < 0.5
        if to == ty or (ty.is_float != to.is_float and "i128" in (ty.lane, to.lane)):
            return a
        if ty.is_float and to.is_float:
            return self.cast("fpext" if to.bits > ty.bits else "fptrunc", a, to)
        if to.is_float:
            return self.cast("sitofp" if signed else "uitofp", a, to)
        if not ty.is_float:
            return self.cast("trunc" if to.bits < ty.bits else "sext" if signed else "zext", a, to)
        size = self.intrinsic("fabs", a)
        fits = self.compare("olt", size, splat(ty, 1 << min(to.bits - signed, 15 if ty.lane == "half" else 64)))
        return self.cast("fptosi" if signed else "fptoui", self.select(fits, a if signed else size, splat(ty, 0)), to)

    def rearrangement(self, a: Value) -> Value:
        rng, lanes = self.rng, a.type.lanes
        count, start, stride = rng.choice([lanes, rng.choice(LANE_COUNTS)]), rng.randrange(lanes), rng.randint(-1, 4)
        group, groups = rng.choice([2, 4]), [rng.randrange(2 * lanes) for _ in range(count)]
        patterns: list[Callable[[int], int]] = [
            lambda at: rng.randrange(lanes),
            lambda at: rng.randrange(2 * lanes),
            lambda at: start + stride * at,
            lambda at: at + rng.choice([0, lanes]),
            lambda at: at // 2 + at % 2 * rng.choice([lanes] * 20 + [0]) + start,
            lambda at: at // group + at % group * start,
            lambda at: groups[at // group] // group * group + at % group,
            lambda at: at ^ start,
        ]
        pattern = rng.choice(patterns)
        holes = rng.choice([0, 0, 0.2, 0.7])
        indices = [None if rng.random() < holes else pattern(at) % (2 * lanes) for at in range(count)]
        first, second = rng.sample([a, rng.choice([self.operand(a.type), splat(a.type, 0)])], 2)
        result = self.shuffle(first, second, indices)
        defined = constant(result.type.of("i1"), [index is not None for index in indices])
        return self.select(defined, result, self.load(result.type)) if holes else result

    def lane_access(self, a: Value) -> Value:
        ty = a.type

        def index() -> Value:
            if self.rng.random() < 0.85:
                return Value(Type("i32"), str(self.rng.randrange(ty.lanes)))
            integer = Type(self.rng.choice(["i8", "i32", "i64"]))
            return self.binary("urem", self.load(integer), Value(integer, str(ty.lanes)))

        taken = self.emit(Type(ty.lane), f"extractelement {a}, {index()}")
        self.output(self.cast("zext", taken, Type("i16")) if ty.bits % 8 else taken)
        fresh = self.rng.random() < 0.3
        a = Value(ty, "poison") if fresh else self.rng.choice([a, self.operand(ty)])
        for at in range(ty.lanes if fresh else self.rng.randint(1, 4)):
            scalar = self.rng.choice([taken, self.load(Type(ty.lane)), Value(Type(ty.lane), "zeroinitializer")])
            a = self.emit(ty, f"insertelement {a}, {scalar}, {f'i32 {at}' if fresh else index()}")
        return a

    def bitcast(self, a: Value) -> Value:
        total = a.type.bits * a.type.lanes
        if self.rng.random() < 0.4:
            whole = self.cast("bitcast", a, Type(f"i{total}"))
            a = self.binary("xor", whole, Value(whole.type, "1"))
        fitting = [Type(lane, total // Type(lane).bits) for lane in self.lane_types if total % Type(lane).bits == 0]
        result = self.cast(
            "bitcast", a, self.rng.choice([ty for ty in fitting if ty.lanes <= 32] or [Type(f"i{total}", 1)])
        )
        return self.without_nans(result) if result.type.is_float else result

    def reduction(self, a: Value) -> Value:
        ty, scalar = a.type, Type(a.type.lane)
        if ty.is_float:
            name = self.rng.choice(["fadd", "fmul"])
            result = self.without_nans(self.intrinsic(f"vector.reduce.{name}", self.load(scalar), a, result=scalar))
        elif ty.lane == "i1" and self.rng.random() < 0.3:
            result = self.intrinsic("experimental.cttz.elts.i32", a, "i1 false", result=Type("i32"))
        else:
            name = self.choose("add mul and or xor smin smax umin umax")
            result = self.intrinsic(f"vector.reduce.{name}", a, result=scalar)
        return self.broadcast(result, ty.lanes)

    def masked_access(self, a: Value) -> Value:
        ty = a.type
        if ty.bits not in (8, 16, 32, 64):
            return a
        place, mask = self.address("out", 1024 * self.results), self.operand(ty.of("i1"))
        self.results += 1
        self.lines.append(f"  call void @llvm.masked.store.{ty.suffix}.p0({a}, {place}, i32 1, {mask})")
        offsets = self.ranged(ty.of("i32"), 0, 63)
        places = self.emit(ty.of("ptr"), f"getelementptr i16, ptr %in, {offsets}")
        name, source = self.rng.choice(
            [(f"load.{ty.suffix}.p0", "ptr %in"), (f"gather.{ty.suffix}.v{ty.lanes}p0", places)]
        )
        result = self.emit(ty, f"call {ty} @llvm.masked.{name}({source}, i32 1, {mask}, {a})")
        return self.without_nans(result) if ty.is_float else result

    def loop(self, a: Value) -> Value:
        """Swaps two vectors three times."""
        b, before, self.block = self.operand(a.type), self.block, f"after{len(self.lines)}"
        body, ty = f"loop{len(self.lines)}", a.type
        self.lines += [
            f"  br label %{body}\n{body}:",
            f"  %{body}.a = phi {ty} [{a.name}, %{before}], [%{body}.b, %{body}]",
            f"  %{body}.b = phi {ty} [{b.name}, %{before}], [%{body}.frozen, %{body}]",
            f"  %{body}.n = phi i32 [0, %{before}], [%{body}.next, %{body}]",
            f"  %{body}.frozen = freeze {ty} %{body}.a\n  %{body}.next = add i32 %{body}.n, 1",
            f"  %{body}.more = icmp ult i32 %{body}.n, 3",
            f"  br i1 %{body}.more, label %{body}, label %{self.block}\n{self.block}:",
        ]
        return Value(ty, f"%{body}.b")

    def call(self, a: Value) -> Value:
        ty, name = a.type, f"{self.name}_callee{len(self.callees)}"
        if ty.lane == "i12" and ty.lanes > 3:  # llc would load the result; see `load`.
            return a
        convention = self.rng.choice(["ccc", "ccc", "fastcc"])
        other = self.load(Type(self.rng.choice(self.lane_types), self.rng.choice([2, 4, 8])))
        self.callees.append(
            f"declare {convention} {ty} @OTHER_{name}({ty}, i8, {other.type}, {ty}, ptr)\n"
            f"define {convention} {ty} @OWN_{name}({ty} %a, i8 %which, {other.type} %other, {ty} %b, ptr %out) {{\n"
            f"  store {other.type} %other, ptr %out, align 1\n  %first = trunc i8 %which to i1\n"
            f"  %result = select i1 %first, {ty} %a, {ty} %b\n  ret {ty} %result\n}}"
        )
        args = [a, self.load(Type("i8")), other, self.operand(ty), self.address("out", 1024 * self.results)]
        self.results += 1
        return self.emit(ty, f"call {convention} {ty} @OTHER_{name}({', '.join(map(str, args))})")


def compare(seed: int, options: argparse.Namespace, folder: Path) -> bool:
    functions = [
        Function(f"test{index}", random.Random(f"{seed} {index}"), options.no_sse) for index in range(options.functions)
    ]
    table = "".join(f"ptr @OWN_{function.name}, " for function in functions)
    text = "\n".join(function.text() for function in functions)
    text += f"\n@OWN_tests = constant [{len(functions) + 1} x ptr] [{table}ptr null]\n"
    if options.llc_cpu:
        text = "\n".join(line for line in text.splitlines() if not (line.startswith("declare") and "@OTHER_" in line))
    for own, other in [("llc_", "icefold_"), ("icefold_", "llc_")]:
        callee = own if options.llc_cpu else other
        (folder / f"{own[:-1]}.ll").write_text(text.replace("OWN_", own).replace("OTHER_", callee))
    (folder / "driver.c").write_text(DRIVER)

    def run(*command: str) -> bool:
        return subprocess.run(command, cwd=folder).returncode == 0

    flags = ["-mtriple=i686-linux-gnu", f"-mcpu={'i686' if options.no_sse else options.cpu}", "-filetype=obj"]
    theirs = ["-mtriple=i686-linux-gnu", f"-mcpu={options.llc_cpu}", "-filetype=obj"] if options.llc_cpu else flags
    return run(options.llc, "-O1", *theirs, "llc.ll") and all(
        run(options.icefold, level, "--verify-each", *flags, "icefold.ll")
        and run("gcc", "-m32", "-O1", "-no-pie", "driver.c", "llc.o", "icefold.o", "-lm", "-o", "driver")
        and run("./driver")
        for level in ("-O0", "-O2")
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--icefold", default="icefold", type=lambda name: str(Path(name).resolve()) if "/" in name else name
    )
    parser.add_argument("--llc", default="llc-22")
    parser.add_argument("--seeds", default="0:1", help="FIRST:END")
    parser.add_argument("--functions", type=int, default=200, help="for each seed")
    parser.add_argument("--cpu", default="pentium4")
    parser.add_argument("--llc-cpu", help="another processor for llc; each side then calls only itself")
    parser.add_argument("--no-sse", action="store_true", help="compile for a processor without SSE")
    parser.add_argument("--keep", type=Path, help="leave the last seed's files in this folder")
    options = parser.parse_args()
    seeds = range(*map(int, options.seeds.split(":")))
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        for seed in seeds:
            if not compare(seed, options, folder):
                print(f"seed {seed} failed")
                return 1
    print(f"{len(seeds) * options.functions} functions agree")
    return 0


if __name__ == "__main__":
    sys.exit(main())
