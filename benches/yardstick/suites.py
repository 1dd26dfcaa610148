"""Correctness suites: each is a list of IR modules with what they must print."""

import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from programs import Program
from toolchain import CACHE, Backend, Failure, Frontend, TimedOut, cached, in_parallel, install, run


@dataclass(frozen=True)
class Case:
    ir: Path
    expected: bytes
    timeout: float = 20


def check(cases: Sequence[Case], backends: Sequence[Backend]) -> bool:
    """Prints a line per failure, then the totals."""

    def fault(job: tuple[Case, Backend]) -> str:
        case, backend = job
        try:
            if backend.output(case.ir, case.timeout) != case.expected:
                raise Failure("run: wrong output")
        except Failure as failure:
            return f"FAIL -O{backend.level} {case.ir}: {failure}"
        return ""

    results = in_parallel(fault, [(case, backend) for case in cases for backend in backends])
    faults = [line for line in results if line]
    for line in faults:
        print(line)
    print(f"{len(results) - len(faults)} passed, {len(faults)} failed")
    return bool(results) and not faults


def expected_output(ir: Path) -> bytes:
    """NAME.expected, or else the CHECK lines of NAME.ll."""
    if (expected := ir.with_suffix(".expected")).exists():
        return expected.read_bytes()
    return b"".join(re.findall(rb"^; CHECK(?:-NEXT)?: +(.*\n)", ir.read_bytes(), re.MULTILINE))


def folder_cases(folder: Path) -> list[Case]:
    return [Case(ir, expected_output(ir)) for ir in sorted(folder.glob("*.ll"))]


def program_cases(programs: Sequence[Program], frontend: Frontend) -> list[Case]:
    return [Case(program.ir(frontend), program.expected(frontend), timeout=120) for program in programs]


def refereed(ir: Path, frontend: Frontend, emit: Callable[[Path], None]) -> Case | None:
    """A case counts only if clang accepts it and llc -O0 and -O2 run it cleanly to the same output."""

    def judge(verdict: Path) -> None:
        try:
            emit(ir)
            plain, optimised = (frontend.referee(level).output(ir, timeout=2) for level in (0, 2))
            verdict.write_bytes(b"+" + plain if plain == optimised else b"-llc levels disagree")
        except TimedOut:
            raise
        except Failure as failure:
            verdict.write_bytes(b"-" + str(failure).encode())

    try:
        verdict = cached(ir.with_suffix(".verdict"), judge).read_bytes()
    except TimedOut:
        return None
    return Case(ir, verdict[1:]) if verdict.startswith(b"+") else None


def gcc_testsuite(folder: str) -> Path:
    """One folder of GCC 12's test suite, from Debian's source package."""

    def unpack(target: Path) -> None:
        install("gcc-12-source")
        member = f"gcc-12.2.0/gcc/testsuite/{folder}"
        run("tar", ["tar", "-xf", "/usr/src/gcc-12/gcc-12.2.0-dfsg.tar.xz", "-C", target.parent, member])
        shutil.move(target.parent / member, target)

    return cached(CACHE / "gcc-testsuite" / folder, unpack)


def source_cases(suite: str, sources: Sequence[Path], frontend: Frontend, flags: Sequence[str]) -> list[Case]:
    frontend.install()

    def case(source: Path) -> Case | None:
        ir = CACHE / suite / frontend.tag / f"{source.parent.name}-{source.stem}.ll"
        return refereed(ir, frontend, lambda path: frontend.emit(source, path, flags))

    cases = [case for case in in_parallel(case, sources) if case]
    print(f"{len(sources) - len(cases)} of {len(sources)} left out: clang refuses them, or llc does not pass them")
    return cases


def torture_cases(frontend: Frontend) -> list[Case]:
    root = gcc_testsuite("gcc.c-torture/execute")
    sources = sorted([*root.glob("*.c"), *root.glob("ieee/*.c")])
    return source_cases("torture", sources, frontend, ["-std=gnu89", "-fwrapv", "-Wno-everything"])


def csmith_cases(seeds: range, frontend: Frontend) -> list[Case]:
    install("csmith", "libcsmith-dev")

    def source(seed: int) -> Path:
        def generate(path: Path) -> None:
            run("csmith", ["csmith", "--seed", str(seed), "-o", path], cwd=path.parent)

        return cached(CACHE / "csmith" / "seed" / f"{seed}.c", generate)

    return source_cases("csmith", in_parallel(source, seeds), frontend, ["-I/usr/include/csmith", "-Wno-everything"])
