"""Rust under Wine: icefold itself, a package that `cargo icefold` builds for MinGW, and the same for the MSVC ABI."""

import itertools
import os
import shutil
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from programs import PROGRAMS, WORKLOADS, RustProgram, building_std, rust_library
from toolchain import CACHE, MINGW, Backend, Failure, Frontend, cached, install, put_on_path, run

TARGET = "i686-pc-windows-gnu"
MSVC_TARGET = "i686-pc-windows-msvc"
PROJECT = Path(__file__).resolve().parents[2]
MSVC_STAND_INS = PROJECT / "lit-tests" / "windows" / "Inputs"
SYSTEM_LIBRARIES = ("kernel32", "ntdll", "synchronization", "advapi32", "ws2_32", "userenv")
# Rust's standard library seeds its hash tables from a DLL that Wine 8 lacks.
RANDOM_BYTES = """
__attribute__((stdcall)) char SystemFunction036(void *, unsigned);
__attribute__((stdcall, dllexport)) int ProcessPrng(void *to, unsigned size) { return SystemFunction036(to, size); }
"""


def build_sysroot(root: Path) -> None:
    """The standard library is built from its source, so no rustup is needed."""
    package, libraries = root / "package", root / "lib" / "rustlib" / TARGET / "lib"
    libraries.mkdir(parents=True)
    unstable = building_std()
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


def check_msvc(rust: RustProgram, frontend: Frontend, native: Backend, expected: bytes, sysroot: Path) -> None:
    """Its panics unwind through funclets. MinGW's libraries stand in for Microsoft's, and for compiler-builtins."""
    install("lld-22")
    libraries = [f"/usr/{MINGW[:-1]}/lib/lib{name}.a" for name in SYSTEM_LIBRARIES]
    libraries.append(run("gcc", [f"{MINGW}gcc", "-print-libgcc-file-name"]).decode().strip())
    link = ["lld-link-22", "/nodefaultlib", "/entry:start", "/subsystem:console", "/safeseh:no", "/out:rust.exe"]
    start = [WORKLOADS / "msvc_start.c", MSVC_STAND_INS / "stubs.c", sysroot / "random.c"]
    with tempfile.TemporaryDirectory() as scratch:
        folder, exports = Path(scratch), MSVC_STAND_INS / "msvcrt.def"
        run("clang", ["clang-22", f"--target={MSVC_TARGET}", "-c", *start], cwd=folder)
        run("dlltool", ["llvm-dlltool-22", "-mi386", "-k", "-d", exports, "-l", "msvcrt.lib"], cwd=folder)
        for raw, level in itertools.product((False, True), (0, 2)):
            source = Frontend(frontend.version, frontend.flags, raw=raw)
            ir = CACHE / "programs" / f"{source.tag}-msvc" / "rust.ll"
            cached(ir, partial(rust.emit_for, MSVC_TARGET, source))
            run("compile", replace(native, level=level, optimize=raw and level > 0).command(ir, folder / "rust.o"))
            run("link", [*link, *folder.glob("*.o"), "msvcrt.lib", *libraries], cwd=folder)
            if run("run", [*frontend.wine, folder / "rust.exe"]).splitlines() != expected.splitlines():
                raise Failure(f"the Rust program for MSVC prints something else, from {source.tag} at -O{level}")
    print("a Rust program for the MSVC ABI prints the same as on Linux, panics included")


def check(frontend: Frontend, native: Backend) -> bool:
    by_name = {program.name: program for program in PROGRAMS}
    program, rust = by_name["zlib"], by_name["rust"]
    expected = rust.expected(Frontend(frontend.version, frontend.flags))
    sysroot = cached(CACHE / "windows-sysroot", build_sysroot)
    os.environ |= {"RUSTFLAGS": f"--sysroot={sysroot}", "WINEPATH": str(sysroot)}
    put_on_path(native.program)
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
    print("cargo icefold builds a Rust program that prints the same as on Linux", flush=True)
    assert isinstance(rust, RustProgram)
    check_msvc(rust, frontend, native, expected, sysroot)
    return True
