"""Prints random functions that compute with floats in loops, branches and calls, and a main that shows every result.

Usage: programs.py SEED COUNT. IEEE 754 fixes each bit that is shown, so every processor must print the same.
"""

import random
import struct
import sys

BITS = {"float": 32, "double": 64}
PREDICATES = ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"]
INPUTS = 64


def random_bits(rng: random.Random, ty: str) -> int:
    """Mostly ordinary numbers, and then those whose products overflow or are subnormal, and the special ones."""
    fraction_bits, top = (23, 255) if ty == "float" else (52, 2047)
    middles = [top // 2] * 8 + [top // 4, top // 4 - fraction_bits // 4, 3 * top // 4, 0, top - 2]
    exponent = min(max(rng.choice(middles) + rng.randint(-4, 4), 0), top)
    fraction = rng.choice([rng.getrandbits(fraction_bits)] * 6 + [0, 1, (1 << fraction_bits) - 1])
    return rng.getrandbits(1) << BITS[ty] - 1 | exponent << fraction_bits | fraction


class Function:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.lines: list[str] = []
        self.count = 0
        self.block = "entry"
        self.types = rng.choice([["float"], ["double"], ["float", "double"], ["float", "double", "x86_fp80"]])
        self.calls = rng.random() < 0.5
        self.values: dict[str, list[str]] = {"float": ["%f"], "double": ["%d"], "x86_fp80": []}
        self.values["x86_fp80"].append(self.emit("fpext double %d to x86_fp80"))

    def name(self) -> str:
        self.count += 1
        return f"v{self.count}"

    def emit(self, text: str) -> str:
        result = "%" + self.name()
        self.lines.append(f"  {result} = {text}")
        return result

    def start(self, block: str) -> None:
        self.block = block
        self.lines.append(f"{block}:")

    def pick(self, ty: str) -> str:
        if ty in BITS and self.rng.random() < 0.15:
            number = self.rng.choice([0.0, -0.0, 1.0, 2.0, 0.5, -3.0, 1.25, 2.0**100, 2.0**-100])
            return f"0x{struct.pack('>d', number).hex()}"
        return self.rng.choice(self.values[ty][-self.rng.choice([1, 2, 4, 12]) :])

    def address(self, ty: str) -> str:
        index = self.emit(f"add i32 %row, {self.rng.randrange(INPUTS // 2)}")
        return self.emit(f"getelementptr i{BITS[ty]}, ptr @{ty}s, i32 {index}")

    def condition(self) -> str:
        ty = self.rng.choice(self.types)
        if self.rng.random() < 0.2:
            return self.emit(f"icmp slt i32 %row, {self.rng.randrange(INPUTS // 2)}")
        return self.emit(f"fcmp {self.rng.choice(PREDICATES)} {ty} {self.pick(ty)}, {self.pick(ty)}")

    def expression(self, ty: str) -> str:
        rng, a, b = self.rng, self.pick(ty), self.pick(ty)
        match rng.randrange(18):
            case 0 | 1 | 2 if ty in BITS:
                return f"load {ty}, ptr {self.address(ty)}"
            case 3:
                return rng.choice([f"fneg {ty} {a}", *(f"call {ty} @llvm.{it}({ty} {a})" for it in ("fabs", "sqrt"))])
            case 4:
                return f"select i1 {self.condition()}, {ty} {a}, {ty} {b}"
            case 5 if (other := rng.choice(self.types)) != ty:
                widens = BITS.get(other, 80) < BITS.get(ty, 80)
                return f"{'fpext' if widens else 'fptrunc'} {other} {self.pick(other)} to {ty}"
            case 6:
                integer, sign, source = rng.choice(["i16", "i32", "i64"]), rng.choice("su"), rng.choice(self.types)
                whole = self.emit(f"call {integer} @llvm.fpto{sign}i.sat({source} {self.pick(source)})")
                return f"{rng.choice('su')}itofp {integer} {self.emit(f'mul {integer} {whole}, -12345')} to {ty}"
            case 7 if self.calls:
                return f"call {ty} @difference.{ty}({ty} {a}, {ty} {b})"
        return f"{rng.choice(['fadd', 'fsub', 'fmul', 'fmul', 'fdiv'])} {ty} {a}, {b}"

    def show(self, ty: str, value: str) -> None:
        if ty not in BITS:
            ty, value = "double", self.emit(f"fptrunc {ty} {value} to double")
        self.lines.append(
            f"  store volatile {ty} {value}, ptr getelementptr ({ty}, ptr @out.{ty}, i32 {self.count % 32})"
        )

    def statements(self, depth: int) -> None:
        for _ in range(self.rng.randint(1, 14)):
            ty = self.rng.choice(self.types)
            match self.rng.randrange(14):
                case 0 if depth < 3:
                    self.diamond(depth + 1)
                case 1 if depth < 2:
                    self.loop(depth + 1)
                case 2 | 3:
                    self.show(ty, self.pick(ty))
                case _:
                    self.values[ty].append(self.emit(self.expression(ty)))

    def carried(self) -> list[str]:
        return self.rng.choices(self.types, k=self.rng.choice([1, 2, 3, 9]))

    def diamond(self, depth: int) -> None:
        arms, join, types = [self.name(), self.name()], self.name(), self.carried()
        self.lines.append(f"  br i1 {self.condition()}, label %{arms[0]}, label %{arms[1]}")
        outer, incoming = self.values, []
        for arm in arms:
            self.values = {ty: list(values) for ty, values in outer.items()}
            self.start(arm)
            if self.rng.random() < 0.8:
                self.statements(depth)
            incoming.append([f"[ {self.pick(ty)}, %{self.block} ]" for ty in types])
            self.lines.append(f"  br label %{join}")
        self.values = outer
        self.start(join)
        for ty, *edges in zip(types, *incoming, strict=True):
            outer[ty].append(self.emit(f"phi {ty} {', '.join(edges)}"))

    def loop(self, depth: int) -> None:
        header, after, types, before = self.name(), self.name(), self.carried(), self.block
        firsts = [self.pick(ty) for ty in types]
        self.lines.append(f"  br label %{header}")
        self.start(header)
        at = len(self.lines)
        counter = self.emit(f"phi i32 [ 0, %{before} ]")
        for ty, first in zip(types, firsts, strict=True):
            self.values[ty].append(self.emit(f"phi {ty} [ {first}, %{before} ]"))
        self.statements(depth)
        step = self.emit(f"add i32 {counter}, 1")
        for offset, again in enumerate([step, *map(self.pick, types)]):
            self.lines[at + offset] += f", [ {again}, %{self.block} ]"
        self.lines.append(f"  br i1 {self.emit(f'icmp ult i32 {step}, 3')}, label %{header}, label %{after}")
        self.start(after)

    def text(self, index: int) -> str:
        self.statements(0)
        self.statements(0)
        for ty in self.types:
            for value in self.values[ty][-3:]:
                self.show(ty, value)
                self.count += 1
        head = f"define double @f{index}(i32 %row, float %f, double %d) {{\nentry:\n"
        return head + "\n".join(self.lines) + f"\n  ret double {self.pick('double')}\n}}"


# Which NaN arithmetic gives is not fixed, so all count as one.
SUPPORT = """
define TYPE @difference.TYPE(TYPE %a, TYPE %b) {
  %result = fsub TYPE %a, %b
  ret TYPE %result
}"""
HASH = """
@out.TYPE = global [32 x TYPE] zeroinitializer
define iBITS @hash.TYPE(iBITS %start) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi iBITS [ %start, %entry ], [ %new, %loop ]
  %at = getelementptr TYPE, ptr @out.TYPE, i32 %i
  %bits = load iBITS, ptr %at
  %number = load TYPE, ptr %at
  store iBITS 0, ptr %at
  %is_nan = fcmp uno TYPE %number, 0.0
  %kept = select i1 %is_nan, iBITS 1, iBITS %bits
  %scaled = mul iBITS %sum, 1000003
  %new = add iBITS %scaled, %kept
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 32
  br i1 %more, label %loop, label %done
done:
  ret iBITS %new
}"""
DRIVER = """
@format = constant [16 x i8] c"f%d %08x %llx\\0A\\00\\00"
declare i32 @printf(ptr, ...)
define void @try(i32 %index, ptr %function) {
entry:
  br label %loop
loop:
  %row = phi i32 [ 0, %entry ], [ %next, %loop ]
  %narrow = phi i32 [ 0, %entry ], [ %narrow2, %loop ]
  %wide = phi i64 [ 0, %entry ], [ %wide2, %loop ]
  %f.at = getelementptr float, ptr @floats, i32 %row
  %d.at = getelementptr double, ptr @doubles, i32 %row
  %f = load float, ptr %f.at
  %d = load double, ptr %d.at
  %result = call double %function(i32 %row, float %f, double %d)
  store double %result, ptr @out.double
  %narrow2 = call i32 @hash.float(i32 %narrow)
  %wide2 = call i64 @hash.double(i64 %wide)
  %next = add i32 %row, 1
  %more = icmp ult i32 %next, 32
  br i1 %more, label %loop, label %done
done:
  call i32 (ptr, ...) @printf(ptr @format, i32 %index, i32 %narrow2, i64 %wide2)
  ret void
}"""


def main() -> None:
    rng, count = random.Random(int(sys.argv[1])), int(sys.argv[2])
    for ty, bits in BITS.items():
        numbers = ", ".join(f"i{bits} u0x{random_bits(rng, ty):0{bits // 4}X}" for _ in range(INPUTS))
        print(f"@{ty}s = global [{INPUTS} x i{bits}] [{numbers}]", HASH.replace("TYPE", ty).replace("BITS", str(bits)))
    for ty in (*BITS, "x86_fp80"):
        print(SUPPORT.replace("TYPE", ty))
    for index in range(count):
        print(Function(rng).text(index))
    print(DRIVER, "\ndefine i32 @main() {")
    for index in range(count):
        print(f"  call void @try(i32 {index}, ptr @f{index})")
    print("  ret i32 0\n}")


main()
