"""The speed of floating-point code, kernel by kernel, beside llc's."""

import tempfile
from pathlib import Path
from statistics import geometric_mean

from measure import Process, best_costs, code_bytes, within
from programs import WORKLOADS
from toolchain import Backend, Failure, Frontend, run


def compare(frontend: Frontend, subject: Backend, rounds: int, goal: float | None) -> bool:
    """llc keeps excess precision on the x87, so the results must agree only in the digits that a kernel prints."""
    print(f"{'kernel':10} {'llc s':>8} {'ours s':>8} {'time':>7}")
    times = []
    with tempfile.TemporaryDirectory() as scratch:
        ir = Path(scratch) / "floats.ll"
        frontend.emit(WORKLOADS / "floats.c", ir, ["-fno-math-errno"])
        their_exe = subject.peer.build(ir, Path(scratch) / "theirs")
        our_exe = subject.build(ir, Path(scratch) / "ours")
        size = code_bytes(our_exe.with_suffix(".o")) / code_bytes(their_exe.with_suffix(".o"))
        for kernel in run("run", [their_exe]).decode().split():
            if run("run", [our_exe, kernel]) != run("run", [their_exe, kernel]):
                raise Failure(f"{kernel}: wrong output")
            theirs, ours = best_costs([Process([their_exe, kernel]), Process([our_exe, kernel])], rounds)
            times.append(ours.seconds / theirs.seconds)
            print(f"{kernel:10} {theirs.seconds:8.3f} {ours.seconds:8.3f} {times[-1]:6.2f}x")
    mean = geometric_mean(times)
    holds = goal is None or within({f"mean {goal:g}x": mean <= goal})
    print(
        f"floating-point code takes {mean:.2f}x the time (worst {max(times):.2f}x) and {size:.2f}x the bytes"
        f" of llc's on {frontend.flags} IR"
    )
    return holds
