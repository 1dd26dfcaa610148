#!/usr/bin/env python3
"""Runs each intrinsic of clang's x86 headers, compiled by icefold and by llc, and compares what they compute.

Each function and macro of <x86intrin.h> gets a wrapper with just the target features that it asks for. One whose
features this machine lacks, or that depends on the machine's state, is compiled and not run.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"
# Those that a macro's immediate is tried with. Each that clang accepts makes a case, up to the limit.
IMMEDIATES = [1, 11, 0xE5, 4, 8]
CASES_PER_MACRO = 2
ONLY_COMPILED = re.compile(
    r"undefined|_cast.*(128|256)_.*(256|512)|rdrand|rdseed|rdt|rdp|eflags|fxs|fxr|xs[aeu]|xr[se]|xget|xbeg|xend|xabo|xtest"
    r"|wait|monitor|wbi|wbn|invp|pkru|ssp|ssbsy|wru?ss|tpause|ptwrite|clzero|enqcmd|csr|_MM_|hreset|pconfig|encl|movdir64"
    # llc 22 computes a * c + b for these, when it takes an operand from memory.
    r"|maskz_fn?m(add|sub)(_round)?_s[sd]"
)
VECTOR = r"__m(?:64|128|256|512)(?:i|d|h|bh)?(?:_u)?"
# The features for which the kernel has another name.
CPU_FLAGS = {"sse3": "pni", "pclmul": "pclmulqdq", "sha": "sha_ni", "bmi": "bmi1", "lzcnt": "abm", "crc32": "sse4_2"}

DRIVER = r"""
#include <stdio.h>
#include <string.h>
struct test { const char *name, *kinds; void (*run)(unsigned char *, unsigned char *, unsigned char *); };
extern const struct test tests[];
static unsigned state;
static unsigned next(void) { state = state * 1664525 + 1013904223; return state >> 8 ^ state << 13; }

/* Floats are finite and not too large, since which NaN comes out of two is open. Indices stay in the buffer. */
static void fill(unsigned char *to, char kind, int round) {
  static const unsigned char edges[] = {0, 0, 0, 1, 2, 7, 0x7f, 0x80, 0xff, 0xff};
  for (int i = 0; i < 64; i++) to[i] = round % 4 == 1 ? edges[next() % 10] : next();
  for (int i = 0; i < 8; i++) {
    double number = ((int)(next() % 4001) - 2000) / (round % 2 ? 8.0 : 7.0);
    if (kind == 'd') ((double *)to)[i] = number;
    if (kind == 'f') ((float *)to)[i] = number, ((float *)to)[i + 8] = (int)(next() % 41) - 20.5f;
    if (kind == 'x') ((long long *)to)[i] = (int)(next() % 16) - 8;
    if (kind == 'i' && round % 4 == 2) ((long long *)to)[i] = next() % 70;
  }
}

int main(void) {
  static unsigned char in[64 * 64] __attribute__((aligned(64))), out[64 + 512] __attribute__((aligned(64)));
  for (const struct test *test = tests; test->name; test++) {
    unsigned hash = state = 1;
    for (int round = 0; round < 24; round++) {
      for (int i = 0; test->kinds[i]; i++) fill(in + 64 * i, test->kinds[i], round);
      if (round % 8 == 3 && test->kinds[0] && test->kinds[0] == test->kinds[1]) memcpy(in + 64, in, 40);
      memset(out, 0, 64);
      for (int i = 1; i <= 8; i++) fill(out + 64 * i, 'f', round);
      test->run(in, out, out + 64 + 256);
      for (unsigned i = 0; i < sizeof out; i++) hash = (hash ^ out[i]) * 16777619;
    }
    printf("%s %08x\n", test->name, hash);
    fflush(stdout);
  }
}
"""


@dataclass(frozen=True)
class Case:
    name: str
    header: str
    features: str
    # A C type, or a number for an immediate.
    parameters: tuple[str | int, ...]

    def label(self) -> str:
        return "_".join([f"test{self.name}", *(str(it) for it in self.parameters if isinstance(it, int))])

    def kinds(self) -> str:
        def kind(parameter: str | int) -> str:
            if re.search("gather|scatter", self.name) and "mask" not in str(parameter):
                return "x"
            if re.fullmatch(r"__m\d+d|double", str(parameter)):
                return "d"
            return "f" if re.fullmatch(r"__m(128|256|512)|float", str(parameter)) else "i"

        return "".join(map(kind, self.parameters))

    def source(self) -> str:
        def argument(index: int, parameter: str | int) -> str:
            if isinstance(parameter, int):
                return str(parameter)
            return "(void *)memory" if "*" in parameter else f"*({parameter} *)(in + {64 * index})"

        call = f"{self.name}({', '.join(argument(*it) for it in enumerate(self.parameters))})"
        target = f'__attribute__((target("{self.features}"))) ' if self.features else ""
        return f"{target}void {self.label()}(BYTES in, BYTES out, BYTES memory) {{ KEEP({call}); }}\n"


PRELUDE = r"""#include <x86intrin.h>
typedef unsigned char *BYTES;
#define OR_ZERO(e) __builtin_choose_expr(__builtin_types_compatible_p(__typeof__(e), void), ((e), 0), (e))
#define KEEP(e) __auto_type result = OR_ZERO(e); __builtin_memcpy(out, &result, sizeof result)
"""


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def macro_parameter(name: str, body: str) -> str | None:
    """The type that the body casts it to; None for what may be an immediate."""
    if re.search(rf"\*\s*\)\s*\({name}\)", body):
        return "void *"
    cast = re.search(rf"\(({VECTOR}|__mmask\d+)\)\s*\(+{name}\)", body)
    return cast[1] if cast else None


def find_cases(clang: list[str], folder: Path) -> list[Case]:
    (folder / "prelude.c").write_text(PRELUDE)
    cases: list[Case] = []
    parts = re.split(r'^# \d+ "([^"]*)".*\n', run(*clang, "-E", "-dD", folder / "prelude.c"), flags=re.M)
    texts: dict[str, str] = {}
    for path, text in zip(parts[1::2], parts[2::2], strict=True):
        texts[Path(path).name] = texts.get(Path(path).name, "") + text
    for header, text in texts.items():
        if "intrin" not in header:
            continue
        for head, name, parameters in re.findall(r"^static\b([^{};#]*?)\b(_[_a-z]\w+)\s*\(([^()]*)\)\s*\{", text, re.M):
            target = re.search(r'target_*\("([^"]*)"', head)
            types = (re.sub(r"\bconst\b|\w+\s*$", "", it).strip() for it in parameters.split(","))
            cases.append(Case(name, header, target[1] if target else "", tuple(filter(None, types))))
        targets = re.findall(r'target_*\("([^"]*)"', text)
        features = max(targets, key=targets.count) if targets else ""
        for name, parameters, body in re.findall(r"^#define (_(?:mm|m_|k)\w+)\(([^)]*)\) (.*)", text, re.M):
            kinds = [macro_parameter(it.strip(), body) for it in parameters.split(",") if it]
            if re.search("load|store|stream|prefetch", name) and "void *" not in kinds:
                continue
            # Of several immediates, the last is often a rounding mode or a scale, which 8 suits.
            last = max((index for index, kind in enumerate(kinds) if not kind), default=-1)
            for number in IMMEDIATES if last >= 0 else [0]:
                for final in [number, 8] if kinds.count(None) > 1 else [number]:
                    # clang lets some rounding modes pass on which llc stops.
                    if "_round_s" in name and "_f" in name and final not in (4, 8, 11):
                        continue
                    given = tuple(kind or (final if at == last else number) for at, kind in enumerate(kinds))
                    cases.append(Case(name, header, features, given))
    return list({case.label(): case for case in cases}.values())


def accepted(cases: list[Case], clang: list[str], folder: Path) -> list[Case]:
    """Drops what clang refuses, after giving a macro the features that clang says it needs."""
    while True:
        (folder / "cases.c").write_text(PRELUDE + "".join(case.source() for case in cases))
        command = [
            *clang,
            "-ferror-limit=0",
            "-fno-caret-diagnostics",
            "-w",
            "-S",
            "-emit-llvm",
            "-Xclang",
            "-disable-llvm-passes",
            "-o",
            "-",
        ]
        errors = subprocess.run([*command, folder / "cases.c"], capture_output=True, text=True, check=False).stderr
        wrong = {
            int(line) - PRELUDE.count("\n") - 1: why
            for line, why in re.findall(r"cases.c:(\d+):\d+: error: (.*)", errors)
        }
        if not wrong:
            break
        for index, why in sorted(wrong.items(), reverse=True):
            case, needed = cases[index], re.search(r"(?:needs|requires) target feature '?\(?([\w.,-]+)", why)
            if needed and needed[1] not in case.features.split(",") and len(case.features) < 80:
                cases[index] = replace(case, features=f"{case.features},{needed[1]}".strip(","))
            else:
                del cases[index]
    by_name: dict[str, list[Case]] = {}
    for case in cases:
        by_name.setdefault(case.name, []).append(case)
    return [case for same in by_name.values() for case in same[:CASES_PER_MACRO]]


def can_run(case: Case, flags: set[str]) -> bool:
    features = (it for it in case.features.split(",") if it and not it.startswith("no-") and it != "evex512")
    has_all = all(re.sub("[._]", "", CPU_FLAGS.get(it, it)) in flags for it in features)
    return has_all and not ONLY_COMPILED.search(case.name)


def left_out(ir: str) -> dict[str, list[str]]:
    """The functions that use each intrinsic that has no row in icefold's tables."""
    tables = [*(SOURCE / "target" / "intrinsics").glob("*.rs"), SOURCE / "ir" / "intrinsic.rs"]
    rows = re.findall(r'"(?:x86\.)?([\w.*]+)"', "".join(table.read_text() for table in tables))
    known = {row.replace("*", size) for row in rows for size in ["128", "256", "512"]}
    users: dict[str, list[str]] = {}
    for function, body in re.findall(r"^define [^@]*@(\w+)(.*?)^}", ir, re.M | re.S):
        for name in set(re.findall(r"@llvm\.x86\.([\w.]+)", body)) - known:
            users.setdefault(name, []).append(function)
    return users


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--icefold", default="icefold")
    parser.add_argument("--llvm", default="22", help="the version of clang and llc")
    parser.add_argument(
        "--headers",
        default=r"^(?!avx512|avx10|amx|movrs|sm4evex|fma4|xop|tbm|lwp|keylocker)",
        help="a pattern for their names",
    )
    parser.add_argument("--builds", default="pentium4:2,pentium4:0,haswell:2", help="processors and levels")
    parser.add_argument("--keep", type=Path, help="a folder for the files")
    options = parser.parse_args()
    flags = set(re.sub("[._]", "", Path("/proc/cpuinfo").read_text()).split())
    failures = 0
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(exist_ok=True)
        clang = [f"clang-{options.llvm}", "-m32", "-fno-pic", "-march=pentium4"]
        cases = [case for case in find_cases(clang, folder) if re.search(options.headers, case.header)]
        cases = accepted(cases, clang, folder)

        def write_ir(*more: str) -> Path:
            running = [case for case in cases if can_run(case, flags)]
            rows = "".join(f'{{"{it.label()}", "{it.kinds()}", {it.label()}}},\n' for it in running)
            table = f"const struct {{ char *name, *kinds; void *run; }} tests[] = {{\n{rows}{{0}}}};\n"
            (folder / "cases.c").write_text(PRELUDE + "".join(case.source() for case in cases) + table)
            run(*clang, *more, "-w", "-S", "-emit-llvm", folder / "cases.c", "-o", folder / "cases.ll")
            return folder / "cases.ll"

        missing = left_out(write_ir("-O0").read_text())
        dropped = {function for functions in missing.values() for function in functions}
        cases = [case for case in cases if case.label() not in dropped]
        print(f"left out: {' '.join(sorted(missing)) or 'none'}")
        (folder / "driver.c").write_text(DRIVER)
        run(*clang, "-O2", "-c", folder / "driver.c", "-o", folder / "driver.o")
        for cpu, level in (build.split(":") for build in options.builds.split(",")):
            ir, outputs = write_ir(f"-march={cpu}", f"-O{level}"), []
            for name, compiler in [("llc", [f"llc-{options.llvm}"]), ("icefold", [options.icefold, "--verify-each"])]:
                run(*compiler, f"-O{level}", "-filetype=obj", ir, "-o", folder / f"{name}.o")
                run(*clang, "-no-pie", folder / "driver.o", folder / f"{name}.o", "-lm", "-o", folder / name)
                outputs.append(run(folder / name).splitlines() if cpu != "haswell" or "avx2" in flags else [])
            differing = [theirs.split()[0] for theirs, ours in zip(*outputs, strict=True) if theirs != ours]
            failures += len(differing)
            names = len({case.name for case in cases})
            counts = f"{names} intrinsics in {len(cases)} cases, {len(outputs[0])} run, {len(differing)} differ"
            print(f"{cpu} -O{level}: {counts}", *differing)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
