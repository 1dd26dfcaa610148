#!/usr/bin/env python3
"""Finds the function that icefold miscompiles, by linking some from icefold and the rest from llc.

Both compile the whole module once, with every definition made global. Each trial then only weakens
symbols and links. Flags that this script does not know, such as -O0, go to icefold.
"""

import argparse
import bisect
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

NAME = r'@(?:"[^"]*"|[-\w$.]+)'
LINKAGE = (
    r"(?:(?:private|internal|linkonce_odr|linkonce|weak_odr|weak|common|dso_local|dso_preemptable|hidden|protected) )*"
)
DEFINITION = re.compile(
    rf"define (?!available_externally){LINKAGE}(?P<header>[^@]*(?P<function>{NAME}).*)"
    rf"|(?P<variable>{NAME}) = (?!external|extern_weak|appending|available_externally){LINKAGE}(?P<contents>.*)"
)
COMDAT = re.compile(r'(?P<keep>"[^"]*")|,? comdat\b(?:\(\$(?:"[^"]*"|[-\w$.]+)\))?')
NUMBERED = re.compile(r'(?P<keep>"[^"]*")|@(?P<number>\d+)\b')
FOLLOWS = re.compile(rf"(?:blockaddress\(|\balias [^@]*)({NAME})")

Outcome = tuple[int | None, bytes]


def symbol(name: str) -> str:
    """The object file's spelling of an IR name."""
    text = re.sub(r"\\([0-9A-Fa-f]{2})", lambda escape: chr(int(escape[1], 16)), name[1:].strip('"'))
    return text.removeprefix("\x01")


def expose(ir: str) -> tuple[str, dict[str, list[str]]]:
    """Makes every definition a hidden global. Also lists them, each with the symbols that must go with it."""
    lines: list[str] = []
    groups: dict[str, list[str]] = {}
    for line in NUMBERED.sub(lambda it: it["keep"] or f"@anonymous.{it['number']}", ir).split("\n"):
        if found := DEFINITION.fullmatch(line):
            name = leader = found["function"] or found["variable"]
            if found["function"]:
                line = f"define hidden {found['header']}"
            else:
                line = f"{name} = hidden {found['contents']}"
                leader = follows[1] if (follows := FOLLOWS.search(line)) else name
            line = COMDAT.sub(lambda it: it["keep"] or "", line)
            groups.setdefault(symbol(leader), []).append(symbol(name))
        lines.append(line)
    return "\n".join(lines), groups


def run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        sys.exit(f"{shlex.join(map(str, command))} failed:\n{done.stderr}")


@dataclass
class Mixer:
    options: argparse.Namespace
    folder: Path
    groups: dict[str, list[str]]

    def weaken(self, source: str, leaders: Sequence[str], *flags: str) -> Path:
        names, target = self.folder / "names", self.folder / f"weak-{source}"
        names.write_text("".join(f"{name}\n" for leader in leaders for name in self.groups[leader]) + "\n", "latin-1")
        run("objcopy", f"--weaken-symbols={names}", *flags, self.folder / source, target)
        return target

    def outcome(self, chosen: Sequence[str]) -> Outcome:
        """Runs the program with icefold's code for these definitions. Of two weak symbols the first wins."""
        theirs = self.weaken("llc.o", list(self.groups))
        others = list(self.groups.keys() - set(chosen))
        ours = self.weaken("icefold.o", others, "-R", ".init_array*", "-R", ".fini_array*")
        program = self.folder / "program"
        run("gcc", "-m32", "-pie", theirs, ours, "-o", program, *shlex.split(self.options.libraries))
        command = shlex.split(self.options.test.replace("{}", shlex.quote(str(program))))
        try:
            done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, timeout=self.options.timeout)
        except subprocess.TimeoutExpired:
            return None, b""
        return done.returncode, done.stdout


def prepare(options: argparse.Namespace, flags: Sequence[str], folder: Path) -> Mixer:
    ir, groups = expose(options.module.read_text("latin-1"))
    (folder / "llc.ll").write_text(ir, "latin-1")
    (folder / "icefold.ll").write_text(re.sub(r"(?m)^module asm .*", "", ir), "latin-1")
    common = ["-filetype=obj", "-relocation-model=pic", "-mattr=+sse2", "-function-sections", "-data-sections"]
    run(*shlex.split(options.llc), *common, "-march=x86", folder / "llc.ll")
    run(*shlex.split(options.icefold), *common, *flags, folder / "icefold.ll")
    return Mixer(options, folder, groups)


def find_culprit(mixer: Mixer) -> str:
    names, expected = list(mixer.groups), mixer.outcome([])
    if expected[0] is None or mixer.outcome([]) != expected:
        sys.exit("with llc's code alone, the test times out or does not give the same result twice")

    def fails(chosen: Sequence[str]) -> bool:
        failed = mixer.outcome(chosen) != expected
        print(f"{len(chosen)} of {len(names)} from icefold: {'wrong' if failed else 'right'}", file=sys.stderr)
        return failed

    if not fails(names):
        sys.exit("icefold's code gives the same result as llc's")
    culprit = names[bisect.bisect_left(range(1, len(names)), True, key=lambda count: fails(names[:count]))]
    return f"@{culprit}" if fails([culprit]) else f"@{culprit}, but only together with earlier definitions"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("module", type=Path, help="a whole program, as LLVM prints it")
    add("--icefold", default="icefold", help="the command under suspicion (default: %(default)s)")
    add("--llc", default="llc-22 -O0", help="the command to trust (default: %(default)s)")
    add("--test", default="{}", help="a command whose output and status are compared; {} is the program")
    add("--libraries", default="-lstdc++ -lm -latomic", help="the end of the link line (default: %(default)s)")
    add("--timeout", type=float, default=60, help="seconds after which a run counts as wrong")
    options, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        print("miscompiled:", find_culprit(prepare(options, flags, Path(folder))))


if __name__ == "__main__":
    main()
