"""What a user feels: a build through icefold beside plain clang's or cargo's, then the program's run time."""

import os
import resource
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

from measure import Process, best_costs, within
from programs import Program, RustProgram
from toolchain import Arg, Failure, Frontend, put_on_path, run

RUN_TIME_GOAL = 1.15
RUST_TARGET = "i686-unknown-linux-gnu"


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def build(compiler: Sequence[Arg], sources: Sequence[Path], exe: Path) -> float:
    """Compiles each source by itself and links; gives the CPU time of the compiling."""
    objects = [f"{exe}-{index}.o" for index in range(len(sources))]
    before = children_seconds()
    for source, obj in zip(sources, objects, strict=True):
        run("compile", [*compiler, "-c", source, "-o", obj])
    seconds = children_seconds() - before
    run("link", ["gcc", "-m32", *objects, "-o", exe, "-lstdc++", "-lm", "-latomic"])
    return seconds


def compare(programs: Sequence[Program], frontend: Frontend, icefold: str, rounds: int, goal: float | None) -> bool:
    clang, *flags = frontend.command
    os.environ["ICEFOLD_CLANG"] = str(clang)
    print(f"{'program':8} {'files':>5} {'clang s':>8} {'ours s':>8} {'faster':>7} {'run time':>9}")
    speeds, times = [], []
    for program in (program for program in programs if not isinstance(program, RustProgram)):
        sources, extra = program.files()
        with tempfile.TemporaryDirectory() as scratch:
            exes = {clang: Path(scratch) / "theirs", f"{icefold}-cc": Path(scratch) / "ours"}
            samples = [[build([cc, *flags, *extra], sources, exe) for cc, exe in exes.items()] for _ in range(rounds)]
            if len({run("run", [exe]) for exe in exes.values()}) != 1:
                raise Failure(f"{program.name}: wrong output")
            their_run, our_run = best_costs([Process([exe]) for exe in exes.values()], max(rounds, 3))
        theirs, ours = (min(column) for column in zip(*samples, strict=True))
        speeds.append(theirs / ours)
        times.append(our_run.seconds / their_run.seconds)
        print(f"{program.name:8} {len(sources):5} {theirs:8.2f} {ours:8.2f} {speeds[-1]:6.2f}x {times[-1]:8.2f}x")
    speed, time = geometric_mean(speeds), geometric_mean(times)
    holds = goal is None or within(
        {f"{goal:g}x as fast": speed >= goal, f"run time {RUN_TIME_GOAL}x": time <= RUN_TIME_GOAL}
    )
    print(
        f"builds {speed:.2f}x as fast as clang {frontend.flags} (CPU time), and the programs take {time:.2f}x the time"
    )
    return holds


def cargo(package: Path, icefold: str, level: int, rounds: int, goal: float | None) -> bool:
    """A clean build of the package and its crates: the dev profile at level 0, else the release profile."""
    profile, folder = ("dev", "debug") if level == 0 else ("release", "release")
    put_on_path(icefold)
    is_llvm = "llc" in Path(icefold).name
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(package, Path(scratch) / "package", copy_function=shutil.copyfile))
        copy.chmod(0o755)
        run("cargo", ["cargo", "fetch"], cwd=copy)

        def build(command: list[str], target: Path) -> float:
            shutil.rmtree(target, ignore_errors=True)
            before = children_seconds()
            run(
                "cargo",
                [*command, "build", f"--profile={profile}", f"--target={RUST_TARGET}", f"--target-dir={target}"],
                1800,
                copy,
            )
            return children_seconds() - before

        commands = {copy / "theirs": ["cargo"], copy / "ours": ["cargo"] if is_llvm else ["cargo", "icefold"]}
        samples = [[build(command, target) for target, command in commands.items()] for _ in range(rounds)]
        exes = [next(target.glob(f"**/{RUST_TARGET}/{folder}/workload")) for target in commands]
        if not is_llvm and b"icefold " not in run("readelf", ["readelf", "-p", ".comment", exes[1]]):
            raise Failure("the program was not compiled by icefold")
        if len({run("run", [exe]) for exe in exes}) != 1:
            raise Failure("wrong output")
        their_run, our_run = best_costs([Process([exe]) for exe in exes], 3)
    theirs, ours = (min(column) for column in zip(*samples, strict=True))
    speed, time = theirs / ours, our_run.seconds / their_run.seconds
    holds = goal is None or within({f"{goal:g}x as fast": speed >= goal, "run time 1.3x": time <= 1.3})
    print(
        f"builds {speed:.2f}x as fast as cargo's {profile} profile ({theirs:.0f} CPU s),"
        f" and the program takes {time:.2f}x the time"
    )
    return holds
