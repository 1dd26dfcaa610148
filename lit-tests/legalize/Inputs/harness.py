"""Prints a module that runs small functions over tables of operands, and compares with exact answers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64, "x86_fp80": 80, "fp128": 128}
GUARD = b"\xa5" * 4

CHECKER = r"""
@failure = private constant [19 x i8] c"FAILED %s, row %d\0A\00"
@success = private constant [4 x i8] c"ran\00"
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare i32 @memcmp(ptr, ptr, i32)

define void @check(ptr %case, ptr %name, ptr %rows, i32 %count, i32 %inputs, i32 %output) {
entry:
  %result = alloca [1028 x i8]
  br label %loop
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %passed ]
  %row = phi ptr [ %rows, %entry ], [ %following, %passed ]
  call void @llvm.memset.p0.i32(ptr %result, i8 165, i32 %output, i1 false)
  call void %case(ptr %row, ptr %result)
  %expected = getelementptr i8, ptr %row, i32 %inputs
  %difference = call i32 @memcmp(ptr %result, ptr %expected, i32 %output)
  %same = icmp eq i32 %difference, 0
  br i1 %same, label %passed, label %failed
passed:
  %following = getelementptr i8, ptr %expected, i32 %output
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
failed:
  call i32 (ptr, ...) @printf(ptr @failure, ptr %name, i32 %index)
  br label %done
done:
  ret void
}
"""


@dataclass
class Case:
    """`body` computes %r from %x and %y. `model` does the same on bits, or gives None if that is undefined."""

    name: str
    inputs: list[str]
    output: str
    body: str
    model: Callable[..., int | None]
    rows: Iterable[tuple[int, ...]]


def width(ty: str) -> int:
    return FLOAT_BITS.get(ty) or int(ty[1:])


def size(ty: str) -> int:
    return (width(ty) + 7) // 8


def signed(value: int, bits: int) -> int:
    value %= 1 << bits
    return value - (value >> (bits - 1) << bits)


def encode(value: int, ty: str) -> bytes:
    return (value % (1 << width(ty))).to_bytes(size(ty), "little")


def constant(name: str, data: bytes) -> str:
    text = "\\" + data.hex("\\")
    return f'@"{name}" = private constant [{len(data)} x i8] c"{text}"'


def print_module(cases: Iterable[Case]) -> None:
    calls = []
    for case in cases:
        rows = [
            b"".join(map(encode, (*row, answer), (*case.inputs, case.output))) + GUARD
            for row in case.rows
            if (answer := case.model(*row)) is not None
        ]
        if not rows:
            continue
        print(constant(f"{case.name} rows", b"".join(rows)))
        print(constant(f"{case.name} name", case.name.encode() + b"\0"))
        print(f'define void @"{case.name}"(ptr %in, ptr %out) {{')
        offset = 0
        for name, ty in zip("xy", case.inputs, strict=False):
            print(f"  %{name}.at = getelementptr i8, ptr %in, i32 {offset}")
            print(f"  %{name} = load {ty}, ptr %{name}.at, align 1")
            offset += size(ty)
        print(f"  {case.body}\n  store {case.output} %r, ptr %out, align 1\n  ret void\n}}")
        names = ", ".join(f'ptr @"{case.name}{suffix}"' for suffix in ("", " name", " rows"))
        calls.append(f"call void @check({names}, i32 {len(rows)}, i32 {offset}, i32 {size(case.output) + len(GUARD)})")
    print(CHECKER, "define i32 @main() {", *calls, "call i32 @puts(ptr @success)", "ret i32 0\n}", sep="\n")
