#!/usr/bin/env python3
"""Rewrites the CHECK lines of lit tests from what icefold prints now. Read the difference before you keep it.

Each RUN line of the form `icefold ... | FileCheck %s` gives the checks for its prefix. They follow the first
line of each function, and hold its assembly or its `--print-after` dump. Other prefixes are left alone.
"""

import argparse
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

DEFAULT_ICEFOLD = Path(__file__).resolve().parents[1] / "target" / "debug" / "icefold"
PIPELINE = re.compile(r"icefold (?P<arguments>[^|]*)\| *FileCheck (?P<flags>[^|]*)")
DEFINITION = re.compile(r'define [^@]*@"?(?P<name>[^"(]+)')
ASSEMBLY = re.compile(r'^(?P<label>"?(?P<name>[^\s"]+)"?:)\n(?P<body>(?:.*\n)*?)\t\.size\t', re.MULTILINE)
DUMP = re.compile(r"^; (?P<label>\*\*\* after \S+ @(?P<name>.*) \*\*\*)\n(?P<body>(?:.+\n)*)", re.MULTILINE)

# For each function, the lines to put into it.
Checks = dict[str, list[str]]


def pipelines(text: str) -> Iterator[tuple[str, str]]:
    """icefold's arguments and FileCheck's prefix, for each command that checks icefold's own output."""
    commands = "\n".join(re.findall(r"^; *RUN: *(.*)", text, re.MULTILINE)).replace("\\\n", " ")
    for command in commands.splitlines():
        if (found := PIPELINE.fullmatch(command)) and "%t" not in found["arguments"]:
            prefixes = re.search(r"check-prefix(?:es)?[= ](\S+)", found["flags"])
            yield found["arguments"], prefixes[1].split(",")[-1] if prefixes else "CHECK"


def pattern(line: str) -> str:
    """Hides the function's number in labels, so that adding a function changes no other's checks."""
    line = re.sub(r"\[\[|\{\{", lambda opening: "{{" + re.escape(opening[0]) + "}}", " ".join(line.split()))
    return re.sub(r"(\.L[A-Za-z_]+)\d+", r"\1{{[0-9]+}}", line)


def checks_for(output: str, prefix: str) -> Checks:
    checks: Checks = {}
    for function in list(DUMP.finditer(output)) or ASSEMBLY.finditer(output):
        lines = checks.setdefault(function["name"], [])
        lines.append(f"; {prefix}-LABEL: {'' if function.re is DUMP else '{{^}}'}{function['label']}")
        adjacent = True
        for line in function["body"].splitlines():
            if line.startswith(("\t.", ".LStart", ".LEnd")):
                adjacent = False
                continue
            indent = "  " if line[:1].isspace() else ""
            lines.append(f"; {prefix}{'-NEXT: ' if adjacent else ':      '} {indent}{pattern(line)}")
            adjacent = True
    return checks


def updated(test: Path, icefold: str) -> str:
    text = test.read_text()
    by_prefix: dict[str, Checks] = {}
    for arguments, prefix in pipelines(text):
        command = f"{shlex.quote(icefold)} {arguments.replace('%s', shlex.quote(str(test)))}"
        done = subprocess.run(command, shell=True, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
        checks = checks_for(done.stdout, prefix)
        if by_prefix.setdefault(prefix, checks) != checks:
            sys.exit(f"{test}: the commands that share the prefix {prefix} print different code")
    prefixes = [prefix for prefix, checks in by_prefix.items() if checks]
    if not prefixes:
        sys.exit(f"{test}: no RUN line pipes functions from icefold straight into FileCheck")

    old_check = re.compile(rf" *; *(?:{'|'.join(prefixes)})(?:-(?:NEXT|SAME|EMPTY|NOT|DAG|LABEL|COUNT-\d+))?:")
    lines: list[str] = []
    for line in text.splitlines():
        if not old_check.match(line):
            lines.append(line)
        if definition := DEFINITION.match(line):
            lines += [check for prefix in prefixes for check in by_prefix[prefix].get(definition["name"], [])]
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", nargs="+", type=Path)
    parser.add_argument("--icefold", default=str(DEFAULT_ICEFOLD), help="the command to run (default: the debug build)")
    options = parser.parse_args()
    for test in options.tests:
        test.write_text(updated(test, options.icefold))


if __name__ == "__main__":
    main()
