"""Rust for MinGW, under Wine: icefold itself as a Windows program, and a package that `cargo icefold` has built."""

import os
import shutil
import tempfile
from pathlib import Path

from programs import PROGRAMS, rust_library
from toolchain import CACHE, MINGW, Arg, Backend, Failure, Frontend, cached, run

TARGET = "i686-pc-windows-gnu"
PROJECT = Path(__file__).resolve().parents[2]
# Rust's standard library seeds its hash tables from a DLL that Wine 8 lacks.
RANDOM_BYTES = """
__attribute__((stdcall)) char SystemFunction036(void *, unsigned);
__attribute__((stdcall, dllexport)) int ProcessPrng(void *to, unsigned size) { return SystemFunction036(to, size); }
"""


def build_sysroot(root: Path) -> None:
    """The standard library is built from its source, so no rustup is needed."""
    package, libraries = root / "package", root / "lib" / "rustlib" / TARGET / "lib"
    libraries.mkdir(parents=True)
    unstable: list[Arg] = ["env", "RUSTC_BOOTSTRAP=1", f"__CARGO_TESTS_ONLY_SRC_ROOT={rust_library()}"]
    run("cargo", ["cargo", "new", "--lib", "--vcs=none", package])
    build = ["cargo", "build", "--release", "-Zbuild-std=std,panic_unwind,panic_abort", f"--target={TARGET}"]
    run("cargo", [*unstable, "RUSTFLAGS=-Zforce-unstable-if-unmarked -Cembed-bitcode=yes", *build], 1800, package)
    for library in package.glob(f"target/{TARGET}/release/deps/*.rlib"):
        shutil.copy(library, libraries)
    for name in ("rsbegin", "rsend"):
        source = rust_library() / "rtstartup" / f"{name}.rs"
        run("rustc", [*unstable, "rustc", f"--target={TARGET}", "--emit=obj", source, "-o", libraries / f"{name}.o"])
    (root / "random.c").write_text(RANDOM_BYTES)
    run("gcc", [f"{MINGW}gcc", "-shared", "-Wl,--kill-at", "random.c", "-o", "bcryptprimitives.dll"], cwd=root)
    shutil.rmtree(package)


def check(frontend: Frontend, native: Backend) -> bool:
    by_name = {program.name: program for program in PROGRAMS}
    program, rust = by_name["zlib"], by_name["rust"]
    expected = rust.expected(Frontend(frontend.version, frontend.flags))
    sysroot = cached(CACHE / "windows-sysroot", build_sysroot)
    os.environ |= {"RUSTFLAGS": f"--sysroot={sysroot}", "WINEPATH": str(sysroot)}
    os.environ["PATH"] = f"{Path(native.program).resolve().parent}:{os.environ['PATH']}"
    targets = CACHE / "windows-target"
    where = [f"--target={TARGET}", f"--target-dir={targets}"]

    run("cargo", ["cargo", "build", "--locked", "--bin=icefold", *where], 1800, PROJECT)
    with tempfile.TemporaryDirectory() as scratch:
        here, there, ir = Path(scratch) / "here.o", Path(scratch) / "there.o", program.ir(frontend)
        run("icefold", native.command(ir, here))
        run("icefold.exe", [*frontend.wine, targets / TARGET / "debug" / "icefold.exe", *native.command(ir, there)[1:]])
        if here.read_bytes() != there.read_bytes():
            raise Failure(f"icefold.exe makes another object of {program.name}")
        print(f"icefold.exe makes the same object of {program.name}", flush=True)

        package = shutil.copytree(rust.driver, Path(scratch) / "package")
        for profile, folder in (("dev", "debug"), ("release", "release")):
            run("cargo icefold", ["cargo", "icefold", "build", f"--profile={profile}", *where], 1800, package)
            (exe,) = (targets / "icefold" / TARGET / folder).glob("*.exe")
            output = run("run", [*frontend.wine, exe])
            if output.splitlines() != expected.splitlines():
                raise Failure(f"the {profile} build of the Rust program prints something else")
    print("cargo icefold builds a Rust program that prints the same as on Linux")
    return True
