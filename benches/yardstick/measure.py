"""Ratios against llc, each taken side by side in one run."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from programs import Program
from toolchain import CACHE, Arg, Backend, Failure, Frontend, cached, run

HERE = Path(__file__).parent
STRESS_SIZES = (10_000, 100_000)


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float


@dataclass(frozen=True)
class Process:
    command: Sequence[Arg]
    one_cpu: bool = True

    def peak_mib(self, timeout: float) -> float:
        """Also the trial run: it warms the caches, and raises Failure if the command fails or hangs."""
        with tempfile.NamedTemporaryFile("r") as report:
            watched = ["/usr/bin/time", "-f%M", "-o", report.name, "timeout", "-v", str(timeout), *self.command]
            run(Path(self.command[0]).name, watched, timeout + 10)
            return int(report.read().split()[-1]) / 1024

    def seconds(self) -> float:
        """Wall time from spawn to exit, with no wrapper, since some runs last a few milliseconds."""
        cpus = os.sched_getaffinity(0)
        os.sched_setaffinity(0, {max(cpus)} if self.one_cpu else cpus)
        start = time.perf_counter()
        status = subprocess.call(self.command, stdout=subprocess.DEVNULL)
        elapsed = time.perf_counter() - start
        os.sched_setaffinity(0, cpus)
        if status != 0:
            raise Failure(f"{self.command[0]}: exit {status}")
        return elapsed


def best_costs(processes: Sequence[Process], rounds: int, timeout: float = 600) -> list[Cost]:
    """Runs the processes in turn, so that drift in the machine's speed reaches all alike."""
    peaks = [process.peak_mib(timeout) for process in processes]
    samples = [[process.seconds() for process in processes] for _ in range(rounds)]
    return [Cost(min(times), peak) for peak, *times in zip(peaks, *samples, strict=True)]


def within(limits: dict[str, bool]) -> bool:
    """Prints the limits that are not met."""
    for name, holds in limits.items():
        if not holds:
            print(f"short of the goal: {name}")
    return all(limits.values())


def peer_name(subject: Backend) -> str:
    return f"{'opt -O2 | ' * subject.optimize}llc -O{subject.level}"


def compile_costs(ir: Path, subject: Backend, rounds: int) -> list[Cost]:
    """llc's cost, then ours on one CPU, then ours on all."""
    with tempfile.TemporaryDirectory() as scratch:
        theirs, ours = (backend.command(ir, Path(scratch) / "out") for backend in (subject.peer, subject))
        return best_costs([Process(theirs), Process(ours), Process(ours, one_cpu=False)], rounds)


def compile_speed(
    programs: Sequence[Program], frontend: Frontend, subject: Backend, rounds: int, goal: float | None
) -> bool:
    """How many times faster than llc at the same level, whole process, on one CPU."""
    empty = cached(CACHE / "empty.ll", lambda ir: ir.write_text('target triple = "i686-pc-linux-gnu"\n'))
    modules = {"(empty)": empty} | {program.name: program.ir(frontend) for program in programs}
    print(
        f"{'program':8} {'IR MB':>6} {'llc s':>8} {'ours s':>8} {'faster':>7}"
        f" {'all CPUs':>9} {'llc MiB':>8} {'ours MiB':>9}"
    )
    ratios, memory = [], []
    for name, ir in modules.items():
        theirs, ours, threaded = compile_costs(ir, subject, rounds)
        ratios.append(theirs.seconds / ours.seconds)
        memory.append(ours.peak_mib / theirs.peak_mib)
        print(
            f"{name:8} {ir.stat().st_size / 1e6:6.1f} {theirs.seconds:8.3f} {ours.seconds:8.3f} {ratios[-1]:6.2f}x"
            f" {theirs.seconds / threaded.seconds:8.2f}x {theirs.peak_mib:8.0f} {ours.peak_mib:9.0f}"
        )
    mean = geometric_mean(ratios[1:])
    holds = goal is None or within(
        {f"{goal:g}x as fast": mean >= goal, "a third of llc's memory": max(memory) <= 1 / 3}
    )
    print(f"compiles {mean:.2f}x as fast as {peer_name(subject)} on {frontend.flags} IR (geometric mean, one CPU)")
    return holds


def code_bytes(obj: Path) -> int:
    rows = [line.split() for line in run("size", ["size", "-A", obj]).decode().splitlines()]
    return sum(int(row[1]) for row in rows if row and row[0].startswith(".text"))


def code_speed(
    programs: Sequence[Program], frontend: Frontend, subject: Backend, rounds: int, goal: float | None
) -> bool:
    """Run time of the generated code over that of llc's at the same level; the output must match."""
    print(f"{'program':8} {'llc s':>8} {'ours s':>8} {'time':>7} {'size':>7}")
    times, sizes = [], []
    for program in programs:
        ir = program.ir(frontend)
        with tempfile.TemporaryDirectory() as scratch:
            their_exe = subject.peer.build(ir, Path(scratch) / "theirs")
            our_exe = subject.build(ir, Path(scratch) / "ours")
            if run("run", [our_exe]) != program.expected(frontend):
                raise Failure(f"{program.name}: wrong output")
            theirs, ours = best_costs([Process([their_exe]), Process([our_exe])], rounds)
            sizes.append(code_bytes(our_exe.with_suffix(".o")) / code_bytes(their_exe.with_suffix(".o")))
        times.append(ours.seconds / theirs.seconds)
        print(f"{program.name:8} {theirs.seconds:8.3f} {ours.seconds:8.3f} {times[-1]:6.2f}x {sizes[-1]:6.2f}x")
    mean, worst, size = geometric_mean(times), max(times), geometric_mean(sizes)
    spread, bytes_ = (0.4, 1.25) if subject.optimize else (0.2, 1.15)
    holds = goal is None or within(
        {
            f"mean {goal:g}x": mean <= goal,
            f"worst {goal + spread:g}x": worst <= goal + spread,
            f"size {bytes_}x": size <= bytes_,
        }
    )
    print(
        f"code takes {mean:.2f}x the time (worst {worst:.2f}x) and {size:.2f}x the bytes"
        f" of {peer_name(subject)}'s on {frontend.flags} IR"
    )
    return holds


def stress_module(shape: str, count: int) -> Path:
    generate = [sys.executable, str(HERE / "stress_gen.py"), shape, str(count)]
    return cached(
        CACHE / "stress" / f"{shape}-{count}.ll", lambda ir: ir.write_bytes(subprocess.check_output(generate))
    )


def scaling(backends: Sequence[Backend], rounds: int, goal: float | None) -> bool:
    """Growth in compile time and memory when a stress shape grows tenfold; both sizes must print llc's checksum."""
    worst = 0.0
    for shape, *checksums in map(str.split, (HERE / "stress_checksums.txt").read_text().splitlines()):
        modules = [stress_module(shape, count) for count in STRESS_SIZES]
        for backend in backends:
            try:
                with tempfile.TemporaryDirectory() as scratch:
                    compiles = [Process(backend.command(ir, Path(scratch) / "out")) for ir in modules]
                    small, large = best_costs(compiles, rounds, timeout=20)
                if [backend.output(ir).decode().strip() for ir in modules] != checksums:
                    raise Failure("run: wrong output")
            except Failure as failure:
                print(f"{shape:18} -O{backend.level} FAIL {failure}")
                worst = float("inf")
                continue
            slower, memory = large.seconds / small.seconds, large.peak_mib / small.peak_mib
            costs = f"{large.seconds:7.2f} s ({slower:5.1f}x) {large.peak_mib:6.0f} MiB ({memory:4.1f}x)"
            print(f"{shape:18} -O{backend.level} {costs}")
            worst = max(worst, slower, memory)
    print(f"worst growth for ten times the input: {worst:.1f}x")
    return worst <= (goal or sys.float_info.max)
