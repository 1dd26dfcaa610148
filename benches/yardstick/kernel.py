"""Builds a small Linux kernel for i386 with icefold-cc, and boots it in QEMU."""

import os
import re
import shutil
import tempfile
from pathlib import Path

from programs import WORKLOADS
from toolchain import CACHE, Arg, Failure, cached, install, run
from whole_build import children_seconds

SOURCE = "linux-source-6.1"
# What `tinyconfig` lacks to start a program that prints.
ENABLED = ["PRINTK", "TTY", "SERIAL_8250", "SERIAL_8250_CONSOLE", "BLK_DEV_INITRD", "BINFMT_ELF", "KERNEL_GZIP"]
# This is Linux's default. Clang 22's optimiser leaves a helper of `__init` code out of line, whoever makes the code.
ENABLED += ["SECTION_MISMATCH_WARN_ONLY"]
DISABLED = ["KERNEL_XZ", "VT"]
GREETING = b"init: the kernel runs"


def source_tree() -> Path:
    def unpack(tree: Path) -> None:
        tree.mkdir()
        run("tar", ["tar", "-xf", f"/usr/src/{SOURCE}.tar.xz", "--strip-components=1", "-C", tree])

    return cached(CACHE / "kernel" / SOURCE, unpack)


def build(compiler: str, out: Path) -> float:
    """Gives the CPU time of the build, without that of configuring."""
    tree = source_tree()
    make: list[Arg] = ["make", "-s", "-C", tree, f"O={out}", "ARCH=i386", f"CC={compiler}"]
    run("configure", [*make, "tinyconfig"])
    edits = [f"--enable {name}" for name in ENABLED] + [f"--disable {name}" for name in DISABLED]
    run("configure", [tree / "scripts" / "config", "--file", out / ".config", *" ".join(edits).split()])
    run("configure", [*make, "olddefconfig"])
    before = children_seconds()
    run("make", [*make, f"-j{len(os.sched_getaffinity(0))}", "bzImage"], 7200)
    return children_seconds() - before


def objects_from_c(out: Path) -> list[Path]:
    """Kbuild keeps the command and the source of each object beside it. Its own tools are not for the kernel."""
    objects = []
    for record in sorted(out.rglob(".*.o.cmd")):
        text = record.read_text()
        source = re.search(r"^source_(\S+) := \S+\.c$", text, re.MULTILINE)
        if source and "-D__KERNEL__" in text:
            objects.append(out / source[1])
    return objects


def boot(compiler: str, out: Path) -> bytes:
    """Gives what the console showed."""
    flags = ["-O2", "-march=i686", "-fno-pic", "-fno-stack-protector", "-nostdlib", "-static"]
    run("init", [compiler, *flags, WORKLOADS / "init.c", "-o", out / "init.exe"])
    (out / "files").write_text(f"file /init {out / 'init.exe'} 755 0 0\n")
    (out / "initrd").write_bytes(run("initrd", [out / "usr" / "gen_init_cpio", out / "files"]))
    machine = ["qemu-system-i386", "-nodefaults", "-nic", "none", "-display", "none", "-serial", "stdio", "-no-reboot"]
    images: list[Arg] = ["-kernel", out / "arch" / "x86" / "boot" / "bzImage", "-initrd", out / "initrd"]
    return run("boot", [*machine, *images, "-append", "console=ttyS0 panic=-1"], 300)


def check(icefold: str, clang: int) -> bool:
    install(SOURCE, "qemu-system-x86", "flex", "bison", "bc", "make")
    compiler = str(Path(shutil.which(f"{icefold}-cc") or f"{icefold}-cc").absolute())
    os.environ["ICEFOLD_CLANG"] = f"clang-{clang}"
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs = Path(scratch) / "ours", Path(scratch) / "theirs"
        our_seconds, objects = build(compiler, ours), objects_from_c(ours)
        foreign = [obj.relative_to(ours) for obj in objects if b"icefold " not in obj.read_bytes()]
        if foreign or not objects:
            raise Failure(f"of {len(objects)} objects from C, icefold did not make {[str(obj) for obj in foreign]}")
        console = boot(compiler, ours)
        if GREETING not in console:
            raise Failure(f"init printed nothing; the console ends with:\n{console[-2000:].decode(errors='replace')}")
        their_seconds = build(f"clang-{clang}", theirs)
    print(f"icefold made all {len(objects)} objects from C, and the kernel booted")
    print(f"the build took {our_seconds:.0f} s of CPU time, and {their_seconds:.0f} s with clang-{clang}")
    return True
