"""abi.py caller|callee [TRIPLE]: one side of a thousand calls, with random signatures in every calling convention.

Each side checks what it receives against constants, and main's status is zero if all agree.
"""

import random
import sys
from dataclasses import dataclass

SCALARS = [
    "i1",
    "i8",
    "i16",
    "i32",
    "i32",
    "ptr",
    "i24",
    "i40",
    "i64",
    "i64",
    "i65",
    "i96",
    "i128",
    "i160",
    "half",
    "bfloat",
    "float",
    "double",
    "double",
    "x86_fp80",
    "fp128",
]
VECTORS = [
    (4, "i32"),
    (8, "i8"),
    (4, "i8"),
    (2, "double"),
    (3, "float"),
    (2, "i64"),
    (8, "i32"),
    (1, "i64"),
    (5, "i32"),
]
FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64, "x86_fp80": 80, "fp128": 128}
CONVENTIONS = ["ccc", "fastcc", "x86_stdcallcc", "x86_fastcallcc", "x86_thiscallcc"]

if "windows" in sys.argv[-1]:
    # The C library has no routines for these formats. The conventions are the same as elsewhere.
    SCALARS = [ty for ty in SCALARS if ty not in ("half", "bfloat")]
if "msvc" in sys.argv[-1]:
    # Its C has no such type, and llc disagrees with itself about one that is aligned to 16.
    SCALARS.remove("x86_fp80")

rng = random.Random(4)


@dataclass
class Constant:
    type: str
    text: str
    members: list["Constant"]


def scalar(ty: str) -> Constant:
    if ty == "ptr":
        return Constant(ty, f"inttoptr (i32 {rng.getrandbits(31)} to ptr)", [])
    bits = FLOAT_BITS.get(ty) or int(ty[1:])
    value = rng.getrandbits(bits)
    if ty in FLOAT_BITS:  # An ordinary number, which the x87 passes on unchanged.
        value = value & ~(3 << bits - 3) | 2 << bits - 3 | (1 << 63 if bits == 80 else 0)
        return Constant(ty, f"bitcast (i{bits} {value} to {ty})", [])
    return Constant(ty, str(value), [])


def compound(ty: str, brackets: str, members: list[Constant]) -> Constant:
    return Constant(ty, brackets[0] + ", ".join(f"{m.type} {m.text}" for m in members) + brackets[1], members)


def value(depth: int = 0) -> Constant:
    kind = rng.random()
    if kind < 0.2 and depth < 2:
        members = [value(depth + 1) for _ in range(rng.randint(1, 3))]
        return compound("{" + ", ".join(member.type for member in members) + "}", "{}", members)
    if kind < 0.3:
        lanes, lane = rng.choice(VECTORS)
        return compound(f"<{lanes} x {lane}>", "<>", [scalar(lane) for _ in range(lanes)])
    return scalar(rng.choice(SCALARS))


def check(name: str, expected: Constant, call: int) -> None:
    ty = expected.type
    for index, member in enumerate(expected.members):
        access = f"extractelement {ty} {name}, i32" if ty[0] == "<" else f"extractvalue {ty} {name},"
        print(f"  {name}.{index} = {access} {index}")
        check(f"{name}.{index}", member, call)
    if not expected.members:
        print(f"  {name}.ok = {'fcmp oeq' if ty in FLOAT_BITS else 'icmp eq'} {ty} {name}, {expected.text}")
        print(f"  call void @expect(i1 {name}.ok, i32 {call})")


def generate(call: int, side: str) -> None:
    convention, result = CONVENTIONS[call % len(CONVENTIONS)], value()
    arguments = [value() for _ in range(rng.randint(0, 6))]
    # llc's own caller and callee disagree on how much is popped if a stack argument is aligned above four.
    callee_pops = convention.startswith("x86_")
    while callee_pops and ("128" in (spelt := str([a.type for a in arguments])) or spelt.count("<") > 1):
        arguments.pop()
    attributes = [""] * len(arguments)
    for index, argument in enumerate(arguments):
        if argument.type[0] == "i" and rng.random() < 0.4:
            attributes[index] += rng.choice([" zeroext", " signext"])
        if rng.random() < 0.6 and call % 2:
            attributes[index] += " inreg"
    types = [argument.type + attribute for argument, attribute in zip(arguments, attributes, strict=True)]
    texts = [argument.text for argument in arguments]
    special, stored = rng.choice(["", "", "", "sret", "byval", "nest"]), value()
    stored = compound(f"{{{stored.type}}}", "{}", [stored])
    if special == "nest" and call % 2 == 0 and convention != "x86_thiscallcc":
        types, texts, arguments = ["ptr nest", *types], ["null", *texts], [Constant("ptr", "null", []), *arguments]
    elif special == "byval":
        types, texts = (
            [*types, f"ptr byval({stored.type}) align {4 if callee_pops else rng.choice([4, 16])}"],
            [*texts, "%memory"],
        )
    elif special == "sret":
        types, texts, result = [f"ptr sret({stored.type})", *types], ["%memory", *texts], Constant("void", "", [])
    names = iter(range(len(types)))
    parameters = [
        f"{ty} {'%memory' if text == '%memory' else f'%a{next(names)}'}" for ty, text in zip(types, texts, strict=True)
    ]
    variadic = convention == "ccc" and call % 3 == 0
    head = f"{convention} {result.type} @callee{call}({', '.join(parameters + ['...'] * variadic)})"

    if side == "callee":
        print(f"define {head} {{")
        for index, argument in enumerate(arguments):
            check(f"%a{index}", argument, call)
        if special == "sret":
            print(f"  store {stored.type} {stored.text}, ptr %memory, align 4")
        if special == "byval":
            print(f"  %stored = load {stored.type}, ptr %memory, align 4")
            check("%stored", stored, call)
        print(f"  ret {result.type} {result.text}\n}}")
        return
    print(f"declare {head}\ndefine void @caller{call}() {{\n  %memory = alloca {stored.type}, align 16")
    if special == "byval":
        print(f"  store {stored.type} {stored.text}, ptr %memory, align 4")
    signature = ""
    if variadic:
        plain = [ty.split(" sret")[0].split(" byval")[0] for ty in types]
        for attribute in " zeroext", " signext", " inreg", " nest":
            plain = [ty.replace(attribute, "") for ty in plain]
        signature = f"({', '.join([*plain, '...'])})"
    operands = ", ".join(f"{ty} {text}" for ty, text in zip(types, texts, strict=True))
    print(
        f"  {'%result = ' * (special != 'sret')}call {convention} {result.type} {signature} @callee{call}({operands})"
    )
    if special == "sret":
        print(f"  %result = load {stored.type}, ptr %memory, align 4")
    check("%result", stored if special == "sret" else result, call)
    print("  ret void\n}")


CALLS = 1000
for number in range(CALLS):
    generate(number, sys.argv[1])
if sys.argv[1] == "callee":
    print("declare void @expect(i1, i32)")
else:
    print(r"""
@failed = global i32 0
@message = private constant [16 x i8] c"FAILED call %d\0A\00"
declare i32 @printf(ptr, ...)

define void @expect(i1 %ok, i32 %call) noinline {
  br i1 %ok, label %done, label %report
report:
  call i32 (ptr, ...) @printf(ptr @message, i32 %call)
  store i32 1, ptr @failed
  br label %done
done:
  ret void
}

define i32 @main() {""")
    print(*(f"  call void @caller{number}()" for number in range(CALLS)), sep="\n")
    print("  %status = load i32, ptr @failed\n  ret i32 %status\n}")
