#!/usr/bin/env python3
"""Checks that two builds of icefold make the same objects, byte for byte, of the yardstick's programs.

A commit that only moves or renames code must pass. Each program is compiled at both levels, from the IR of that level.
"""

import argparse
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "benches" / "yardstick"))
from programs import PROGRAMS  # noqa: E402
from toolchain import REFERENCE_LLVM, Backend, Failure, Frontend, as_bitcode, install_base, run  # noqa: E402


def object_of(icefold: str, level: int, ir: Path) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "out.o"
        run("compile", Backend(icefold, level).command(ir, out))
        return out.read_bytes()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", help="one icefold command")
    parser.add_argument("after", help="another")
    parser.add_argument("--only", help="program names, separated by commas")
    parser.add_argument("--bitcode", action="store_true", help="give the second the bitcode of the first's text")
    options = parser.parse_args()
    install_base()
    programs = [program for program in PROGRAMS if not options.only or program.name in options.only.split(",")]
    different = 0
    for program in programs:
        for level in (0, 2):
            ir = program.ir(Frontend(REFERENCE_LLVM, f"-O{level}"))
            other = as_bitcode(ir, REFERENCE_LLVM) if options.bitcode else ir
            if object_of(options.before, level, ir) != object_of(options.after, level, other):
                print(f"{program.name} differs at -O{level}")
                different += 1
    print(f"{2 * len(programs) - different} the same, {different} different")
    return int(different > 0 or not programs)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Failure as failure:
        sys.exit(str(failure))
