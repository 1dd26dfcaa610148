"""Faults that are planted in icefold's code, to show that the checker refutes them.

Each is an edit of the assembly text. Where the fault shows in a result, the counterexample is also run: it must
fail with the edit, and pass without it.
"""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import image
from prover import Outcome, Settings, compile_module, prove_function, prove_rules
from solvers import Verdict

import ir


@dataclass(frozen=True)
class Fault:
    name: str
    signature: str
    body: str
    old: str
    new: str
    shows_when_run: bool = True
    build: str = "-O2 -mcpu=pentium4"


WORDS, PAIRS = "i32 @f(i32 %a, i32 %b)", "i64 @f(i64 %a, i64 %b)"
WIDEN = "; %r = zext i1 %c to i32"

FAULTS = [
    Fault("a signed compare made unsigned", WORDS, "%c = icmp slt i32 %a, 7" + WIDEN, "setl", "setb"),
    Fault(
        "a bound off by one, wrong for one value", WORDS, "%c = icmp ult i32 %a, 1000001" + WIDEN, "1000001", "1000002"
    ),
    Fault("the sign flag for `<`, wrong when it overflows", WORDS, "%c = icmp slt i32 %a, 1" + WIDEN, "setl", "sets"),
    Fault("a carry dropped", PAIRS, "%r = add i64 %a, %b", "adcl", "addl"),
    Fault(
        "a carry of the wrong constant, wrong for one low word", PAIRS, "%r = add i64 %a, 1", r"adcl\s+\$0", "addl $0"
    ),
    Fault(
        "a borrow dropped, wrong for equal high words",
        "i32 @f(i64 %a, i64 %b)",
        "%c = icmp ult i64 %a, %b" + WIDEN,
        "sbbl",
        "subl",
    ),
    Fault("the wrong bit of a shift's count", PAIRS, "%r = shl i64 %a, %b", r"\$32,", "$16,"),
    Fault("the same, without cmov", PAIRS, "%r = lshr i64 %a, %b", r"\$32,", "$64,", build="-O0 -mcpu=pentium"),
    Fault("a multiplier one too small", WORDS, "%r = udiv i32 %a, 10", "-858993459", "-858993460"),
    Fault("a NaN taken as equal", "i32 @f(float %a, float %b)", "%c = fcmp oeq float %a, %b" + WIDEN, "setnp", "setns"),
    Fault(
        "garbage above a narrow value",
        "i32 @f(i8 %a, i8 %b)",
        "%s = add i8 %a, %b; %r = zext i8 %s to i32",
        r"movzbl\s+%(.)l",
        r"movl %e\1x",
    ),
    Fault(
        "a store too wide",
        "i32 @f(ptr %p, i16 %a)",
        "store i32 305419896, ptr %p; store i16 %a, ptr %p; %r = load i32, ptr %p",
        r"movw\s+%(.)x",
        r"movl %e\1x",
    ),
    Fault(
        "a flag that Intel leaves undefined",
        WORDS,
        "%c = icmp eq i32 %a, %b" + WIDEN,
        "sete",
        "imull $1, %ecx, %ecx; sete",
        False,
    ),
    Fault("a register that is not kept", WORDS, "%r = add i32 %a, %b", r"\bret", "incl %ebx; ret", False),
    Fault("a value left on the x87", WORDS, "%r = add i32 %a, %b", r"\bret", "fldz; ret", False),
    Fault("the direction flag left set", WORDS, "%r = add i32 %a, %b", r"\bret", "std; ret", False),
    Fault("SSE's mode changed", WORDS, "%r = add i32 %a, %b", r"\bret", "ldmxcsr 4(%esp); ret", False),
    Fault(
        "a word written back that was only read",
        "i32 @f(ptr %p)",
        "%r = load i32, ptr %p",
        r"\bret",
        "movl 4(%esp), %ecx; movl %eax, (%ecx); ret",
        False,
    ),
]

WRONG_RULES = [
    "(sgt (add x:i32 1) x) => 1",
    "(sdiv x:i64 A) => (ashr x (cttz A)) if (eq (ctpop A) 1)",
    "(select c:i1 x:i1 0) => (and c x)",
]


def build(settings: Settings, module: str, fault: Fault, is_planted: bool, output: Path) -> Path:
    text = compile_module(settings, module, fault.build, "asm").decode()
    if is_planted:
        head, label, body = text.partition("\nf:")
        body, count = re.subn(fault.old, fault.new, body, count=1)
        assert count, f"{fault.name}: the code has no {fault.old}\n{text}"
        text = head + label + body
    subprocess.run(["as", "--32", "-o", output], input=text.encode(), check=True)
    return output


def exit_status(code: Path) -> int:
    program = code.with_suffix("")
    subprocess.run(["gcc", "-m32", "-no-pie", code, "-o", program], check=True)
    return subprocess.run([program], check=False).returncode


def is_found(settings: Settings, fault: Fault, scratch: Path) -> bool:
    lines = "".join(f"  {line}\n" for line in fault.body.split("; "))
    module = f"define {fault.signature} {{\n{lines}  ret {fault.signature.split()[0]} %r\n}}\n"
    sound, faulty = (
        prove_function(settings, fault.name, ir.functions(module)[0], image.load(code.read_bytes()))
        for code in (build(settings, module, fault, is_planted, scratch / "f.o") for is_planted in (False, True))
    )
    if (sound.verdict, faulty.verdict) != (Verdict.PROVED, Verdict.REFUTED):
        return False
    runs = (build(settings, faulty.evidence, fault, is_planted, scratch / "main.o") for is_planted in (False, True))
    return not fault.shows_when_run or [exit_status(code) for code in runs] == [0, 1]


def missed(settings: Settings) -> list[str]:
    """The names of those that get past the checker."""

    def is_refuted(outcomes: list[Outcome]) -> bool:
        return all(outcome.verdict is Verdict.REFUTED for outcome in outcomes)

    with tempfile.TemporaryDirectory() as scratch:
        names = [fault.name for fault in FAULTS if not is_found(settings, fault, Path(scratch))]
    return names + [rule for rule in WRONG_RULES if not is_refuted(prove_rules(settings, [rule]))]
