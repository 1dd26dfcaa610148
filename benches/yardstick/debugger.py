"""What gdb shows of a program's variables, beside what it shows in llc's build of the same IR."""

import json
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from measure import within
from programs import Program
from toolchain import Backend, Frontend, install, run

PROBE = Path(__file__).parent / "gdb_probe.py"
BREAKPOINTS = 400
# By level. Two of llc's own builds differ in up to 0.2% and 0.8% of the values.
DIFFERENT_GOAL = {0: 0.01, 2: 0.03}
FRAMES_GOAL = 0.8

# For each stop and frame, each variable's type and value.
Frames = dict[str, dict[str, str]]


def probe(exe: Path, functions: Sequence[str]) -> Frames:
    exe.with_suffix(".functions").write_text("\n".join(functions))
    run("gdb", ["gdb", "-batch", "-nx", "-x", PROBE, exe], cwd=exe.parent)
    frames: Frames = json.loads(exe.with_suffix(".json").read_text())
    return frames


def compare(programs: Sequence[Program], frontend: Frontend, subject: Backend, goal: float | None) -> bool:
    """A value counts if two runs of llc's build agree on it, which leaves out addresses and what follows from them."""
    install("gdb")
    print(f"{'program':8} {'values':>7} {'same':>7} {'missing':>8} {'different':>10}")
    values = same = wrong = frames = found = 0
    for program in programs:
        ir = program.ir(frontend)
        functions = re.findall(r"^define [^@]*@([\w$]+)\(", ir.read_text(errors="replace"), re.MULTILINE)
        functions = functions[:: len(functions) // BREAKPOINTS + 1]
        with tempfile.TemporaryDirectory() as scratch:
            their_exe = subject.peer.build(ir, Path(scratch) / "theirs")
            theirs, again = probe(their_exe, functions), probe(their_exe, functions)
            ours = probe(subject.build(ir, Path(scratch) / "ours"), functions)
        # A frame that one build lacks is the work of a tail call.
        rows = [
            (f"{frame} {name}", value, ours[frame].get(name))
            for frame, variables in theirs.items()
            for name, value in variables.items()
            if frame in ours and again.get(frame, {}).get(name) == value
        ]
        different = [row for row in rows if row[2] not in (None, row[1])]
        equal = sum(right == shown for _, right, shown in rows)
        print(f"{program.name:8} {len(rows):7} {equal:7} {len(rows) - equal - len(different):8} {len(different):10}")
        for place, right, shown in different[:3]:
            print(f"  {place[:100]}: {right[:60]} under llc, {str(shown)[:60]} here")
        values, same, wrong = values + len(rows), same + equal, wrong + len(different)
        frames, found = frames + len(theirs), found + len(theirs.keys() & ours.keys())
    share, wrong_share = same / max(values, 1), wrong / max(values, 1)
    holds = goal is None or within(
        {
            f"{goal:.0%} the same": share >= goal,
            f"{DIFFERENT_GOAL[subject.level]:.0%} different": wrong_share <= DIFFERENT_GOAL[subject.level],
            f"{FRAMES_GOAL:.0%} of the frames": found >= FRAMES_GOAL * frames,
        }
    )
    print(
        f"gdb shows {share:.1%} of llc -O{subject.level}'s {values} values the same, and {wrong_share:.1%} differently"
    )
    return holds
