"""Proves icefold's bytes against the IR, and its algebraic rules. docs/proof.md says what that covers."""

import argparse
import functools
import os
import random
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

import audit
import cases
import planted
import pressure
import rules
from cases import Case
from prover import Outcome, Settings, prove_cases, prove_own_cases, prove_rules
from solvers import Verdict

import ir

ROOT = Path(__file__).resolve().parents[2]
FAMILIES = {**cases.FAMILIES, "pressure": pressure.functions}
PARTS = [*FAMILIES, "rules", "planted", "audit"]
MOST_UNPROVED = 0.02
BATCH = 20
QUICK_SHARE = 0.03

Item = TypeVar("Item")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/proof/run", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="prove the functions of these .ll files instead")
    parser.add_argument("--icefold", required=True, help="the binary to check, in place of a new build")
    parser.add_argument("--only", type=lambda text: text.split(","), default=PARTS, help=f"some of {','.join(PARTS)}")
    parser.add_argument("--match", default="", help="only the cases whose names hold this regular expression")
    parser.add_argument("--quick", dest="share", action="store_const", const=QUICK_SHARE, default=1.0, help="a sample")
    parser.add_argument("--share", type=float, help="a sample of this share of each part")
    parser.add_argument("--timeout", type=float, default=9.0, help="seconds of processor time for each case")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    if unknown := set(options.only) - set(PARTS):
        parser.error(f"there is no part called {min(unknown)}")
    return options


def cases_in(path: Path, icefold: str) -> Iterator[Case]:
    if subprocess.run([icefold, "-filetype=null", path], check=False).returncode:
        sys.exit(f"{path} does not compile")
    try:
        functions = ir.functions(path.read_text())
    except (OSError, NotImplementedError) as error:
        sys.exit(f"{path} cannot be read: {error}")
    for function in functions:
        yield Case(f"{path}: @{function.name}", function.text.replace(f"@{function.name}(", "@f(", 1))


def main() -> int:
    options = arguments()
    settings, totals = Settings(options.icefold, options.timeout), Counter[Verdict]()

    def run(part: str, items: list[Item], prove: Callable[[Settings, list[Item]], list[Outcome]]) -> None:
        items = [item for item in items if re.search(options.match, item.name if isinstance(item, Case) else str(item))]
        # Shuffling also spreads the hard questions among the batches.
        items = random.Random(0).sample(items, min(len(items), int(len(items) * options.share) + 1))
        started, counts = time.monotonic(), Counter[Verdict]()
        batches = (items[at : at + BATCH] for at in range(0, len(items), BATCH))
        for outcomes in pool.map(functools.partial(prove, settings), batches):
            counts.update(outcome.verdict for outcome in outcomes)
            for outcome in outcomes:
                if outcome.verdict is not Verdict.PROVED:
                    separator = "\n" if "\n" in outcome.evidence else " "
                    print(f"{outcome.verdict.value}: {outcome.name}:{separator}{outcome.evidence}", flush=True)
        print(f"{part}: {summary(counts)} in {time.monotonic() - started:.0f} s", flush=True)
        totals.update(counts)

    parts, missed = [] if options.files else options.only, []
    with ProcessPoolExecutor(options.jobs) as pool:
        for path in options.files:
            run(str(path), list(cases_in(path, options.icefold)), prove_own_cases)
        for part in (part for part in FAMILIES if part in parts):
            run(part, list(FAMILIES[part]()), prove_cases)
        if "rules" in parts:
            files = sorted((ROOT / "src/opt/rules").glob("*.rules"))
            assert files, "the optimiser's rules have moved"
            run("rules", [rule for file in files for rule in rules.lines(file.read_text())], prove_rules)
    if "planted" in parts:
        missed = planted.missed(settings)
        count = len(planted.FAULTS) + len(planted.WRONG_RULES)
        print(
            *(f"missed: {name}" for name in missed), f"planted: {count - len(missed)} of {count} faults found", sep="\n"
        )
    if "audit" in parts:
        wrong = audit.failures(options.timeout)
        print(*wrong, f"audit: {audit.EXPRESSIONS - len(wrong)} of {audit.EXPRESSIONS} expressions agree", sep="\n")
        missed += wrong
    if not totals.total() and not {"planted", "audit"}.intersection(parts):
        sys.exit("there is no case to prove")
    print(summary(totals))
    return int(bool(missed or totals[Verdict.REFUTED]) or totals[Verdict.UNPROVED] > MOST_UNPROVED * totals.total())


def summary(counts: Counter[Verdict]) -> str:
    return ", ".join(f"{counts[verdict]} {verdict.value}" for verdict in Verdict)


if __name__ == "__main__":
    sys.exit(main())
