"""Measures an llc-compatible x86-32 back end against llc. See README.md."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import crates
import debugger
import floats
import kernel
import measure
import packages
import suites
import toolsets
import whole_build
import windows_rust
from programs import PROGRAMS, WORKLOADS, Program
from toolchain import REFERENCE_LLVM, Backend, Failure, Frontend, install_base

CASES = Path(__file__).resolve().parents[2] / "lit-tests" / "cases"
CRATES = WORKLOADS / "crates"
SUITES = ("cases", "programs", "torture", "csmith", "packages", "crates", "kernel", "windows-rust")
MEASURES = ("compile-speed", "code-speed", "floats", "build-speed", "whole-build", "cargo", "debug", "scaling")

Named = TypeVar("Named", Program, packages.Package, crates.Crate)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="yardstick", description=__doc__)
    add = parser.add_argument
    add("job", choices=SUITES + MEASURES)
    add("--backend", default="target/release/icefold", help="the command under test")
    add("--level", type=int, choices=[0, 2], help="its -O level (default: both for suites, 2 for speeds)")
    add("--static", action="store_true", help="use the static relocation model instead of PIC")
    add("--via-asm", action="store_true", help="have it print assembly, and assemble that with GNU as")
    add("--bitcode", action="store_true", help="give it, and llc, bitcode in place of text")
    add("--optimize", action="store_true", help="give it unoptimised IR and --optimize, beside opt -O2 | llc -O2")
    add("--windows", action="store_true", help="for `programs` and `torture`: build for MinGW, and run under Wine")
    add("--cpu", default="", help="the processor, for clang's -march and its -mcpu (default: pentium4)")
    add("--ir", default="O2", help="clang's flags without the first dash, such as O0 or 'O2 -g' (default: O2)")
    add("--clang", type=int, default=REFERENCE_LLVM, help="the clang version that makes the IR")
    add("--only", help="program, package or crate names, separated by commas")
    add("--folder", type=Path, default=CASES, help="where `cases` looks")
    add("--seeds", default="1:200", help="csmith seeds, FIRST:LAST")
    add("--rounds", type=int, default=3, help="timed runs, of which the fastest counts")
    add("--goal", type=float, help="fail unless the closing ratio is at least this good")
    return parser.parse_args()


def select(items: Sequence[Named], only: str | None) -> list[Named]:
    by_name = {item.name: item for item in items}
    names = only.split(",") if only else list(by_name)
    if unknown := set(names) - set(by_name):
        raise Failure(f"unknown names {sorted(unknown)}; there are {list(by_name)}")
    return [by_name[name] for name in names]


def holds(options: argparse.Namespace, programs: Sequence[Program]) -> bool:
    if options.clang > REFERENCE_LLVM:
        toolsets.llvm_23()
    launcher = toolsets.wine() if options.windows or options.job == "windows-rust" else ()
    frontend = Frontend(options.clang, f"-{options.ir}", options.cpu, options.optimize, launcher)
    levels = (2,) if options.optimize else (0, 2) if options.level is None else (options.level,)
    modes = (options.static, options.via_asm, options.cpu, options.optimize, options.bitcode, options.clang, launcher)
    backends = [Backend(options.backend, level, *modes) for level in levels]
    if options.job in ("packages", "build-speed"):
        builds = (select(packages.PACKAGES, options.only), options.backend, options.clang, levels)
        return packages.check(*builds) if options.job == "packages" else packages.build_speed(*builds, options.rounds)
    if options.job == "crates":
        toolsets.rust_for_i686()
        return crates.check(select(crates.CRATES, options.only), options.backend, levels)
    if options.job == "kernel":
        return kernel.check(options.backend, options.clang)
    if options.job == "windows-rust":
        return windows_rust.check(frontend, backends[-1])
    programs = select(programs, options.only)
    match options.job:
        case "cases":
            return suites.check(suites.folder_cases(options.folder), backends)
        case "programs":
            return suites.check(suites.program_cases(programs, frontend), backends)
        case "torture":
            return suites.check(suites.torture_cases(frontend), backends)
        case "csmith":
            first, last = map(int, options.seeds.split(":"))
            return suites.check(suites.csmith_cases(range(first, last + 1), frontend), backends)
        case "compile-speed":
            return measure.compile_speed(programs, frontend, backends[-1], options.rounds, options.goal)
        case "code-speed":
            return measure.code_speed(programs, frontend, backends[-1], options.rounds, options.goal)
        case "floats":
            return floats.compare(frontend, backends[-1], options.rounds, options.goal)
        case "whole-build":
            return whole_build.compare(programs, frontend, options.backend, options.rounds, options.goal)
        case "cargo":
            toolsets.rust_for_i686()
            return whole_build.cargo(CRATES, options.backend, levels[-1], options.rounds, options.goal)
        case "debug":
            return debugger.compare(programs, frontend, backends[-1], options.goal)
        case _:
            return measure.scaling(backends, options.rounds, options.goal)


def main(programs: Sequence[Program] = PROGRAMS) -> int:
    options = parse_arguments()
    try:
        install_base()
        return 0 if holds(options, programs) else 1
    except Failure as failure:
        print(failure)
        return 1
