"""Whole builds: Debian source packages, made by their own build systems and checked by their own tests."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from toolchain import CACHE, Arg, Failure, cached, install, run
from whole_build import children_seconds

RELEASE = "bookworm"


@dataclass(frozen=True)
class Package:
    name: str
    configure: str
    test: str
    folder: str = ""
    make_arguments: str = ""
    # An instruction that only the package's SIMD paths have, which shows that they were built.
    proof: str = ""
    # Take the authors' archive without Debian's changes.
    unpatched: bool = False

    def source(self) -> Path:
        return cached(CACHE / "packages" / self.name, partial(fetch_source, self.name, self.unpatched)) / self.folder


# Pictures must come out the same with SIMD as without, and a lossless one as it went in.
WEBP_TEST = """set -e; cd examples
./dwebp -quiet test.webp -ppm -o fast.ppm; ./dwebp -quiet -noasm test.webp -ppm -o plain.ppm; cmp fast.ppm plain.ppm
for mode in "-q 75" "-q 30 -m 6 -sharp_yuv" "-resize 300 200" -lossless; do
    ./cwebp -quiet $mode test_ref.ppm -o fast.webp; ./cwebp -quiet -noasm $mode test_ref.ppm -o plain.webp
    ./dwebp -quiet fast.webp -ppm -o fast.ppm; ./dwebp -quiet -noasm plain.webp -ppm -o plain.ppm
    cmp fast.ppm plain.ppm
done
cmp fast.ppm test_ref.ppm"""
# The code that is chosen at run time must give the hashes of the code that is not.
XXHASH_TEST = """set -e; make check DISPATCH=1; make xxhsum_inlinedXXH
./xxhsum -H2 xxhash.h README.md Makefile | ./xxhsum_inlinedXXH -c"""

PACKAGES = (
    Package("zlib", "./configure", "make test"),
    Package("expat", "./buildconf.sh && ./configure --without-docbook", "make check", folder="expat"),
    Package("cjson", "cmake .", "ctest --no-tests=error"),
    Package(
        "libwebp",
        "./configure --disable-shared --disable-png --disable-jpeg --disable-tiff --disable-gif --disable-gl",
        WEBP_TEST,
        proof="psignw",
    ),
    Package(
        "pixman",
        "./configure --disable-shared --disable-gtk --disable-libpng --disable-openmp --enable-mmx --enable-ssse3",
        "make check",
        proof="pmaddubsw",
        unpatched=True,
    ),
    Package("xxhash", "true", XXHASH_TEST, make_arguments="DISPATCH=1", proof="vpmuludq"),
)


def fetch_source(name: str, unpatched: bool, target: Path) -> None:
    """Asks the system's Debian mirror, with package lists of our own so that the system's stay as they are."""
    install("dpkg-dev")
    apt = CACHE / "apt"
    (apt / "lists" / "partial").mkdir(parents=True, exist_ok=True)
    mirrors = ["apt-get", "indextargets", "--format=$(REPO_URI)", "Origin: Debian", "Label: Debian"]
    if not run("apt-get", mirrors):
        run("apt-get", ["apt-get", "update"])
    mirror = next(iter(run("apt-get", mirrors).decode().split()), None)
    if mirror is None:
        raise Failure("apt knows no Debian mirror")
    keyring = "/usr/share/keyrings/debian-archive-keyring.gpg"
    (apt / "sources.list").write_text(f"deb-src [signed-by={keyring}] {mirror} {RELEASE} main\n")
    settings = [f"Dir::Etc::SourceList={apt}/sources.list", "Dir::Etc::SourceParts=-", f"Dir::State::Lists={apt}/lists"]
    command = ["apt-get", *(f"-o{setting}" for setting in settings), "-oDir::Cache::pkgcache="]
    run("apt-get", [*command, "update"])
    run("apt-get", [*command, "source", *["--tar-only"] * unpatched, f"{name}/{RELEASE}"], cwd=target.parent)
    for archive in target.parent.glob("*.orig.tar.*z") if unpatched else []:
        shutil.unpack_archive(archive, target.parent)
    next(path for path in target.parent.iterdir() if path.is_dir()).rename(target)


@dataclass(frozen=True)
class Compilers:
    cc: str
    cxx: str
    clang: str

    def build(self, package: Package, level: int, folder: Path) -> float:
        """Configures and makes in a copy of the source, and gives the CPU time of `make` and all that it ran."""
        shutil.copytree(package.source(), folder)
        self.shell("configure", package.configure, level, folder)
        before = children_seconds()
        self.shell("make", f"make -j{len(os.sched_getaffinity(0))} {package.make_arguments}", level, folder)
        return children_seconds() - before

    def shell(self, step: str, script: str, level: int, folder: Path) -> None:
        settings = [f"CC={self.cc}", f"CXX={self.cxx}", f"CFLAGS=-O{level}", f"CXXFLAGS=-O{level}"]
        command: list[Arg] = ["env", *settings, f"ICEFOLD_CLANG={self.clang}", "sh", "-c", script]
        run(step, command, 1200, folder)


def compilers(icefold: str, version: int) -> tuple[Compilers, Compilers]:
    """Plain clang's, then those that stand beside the `icefold` command."""
    install(f"clang-{version}", "make", "cmake", "autoconf", "automake", "libtool")
    clang, flags = f"clang-{version}", "-m32 -march=pentium4 -msse2"
    command = os.path.abspath(shutil.which(icefold) or icefold)
    theirs = Compilers(f"{clang} {flags}", f"clang++-{version} {flags}", clang)
    return theirs, Compilers(f"{command}-cc", f"{command}-cxx", clang)


def check_origin(folder: Path) -> None:
    """Every object must carry icefold's mark, or some other code generator made it."""
    objects = list(folder.rglob("*.o"))
    foreign = [path.name for path in objects if b"icefold " not in path.read_bytes()]
    if foreign or not objects:
        raise Failure(f"not compiled by icefold: {foreign}")


def check_simd(package: Package, folder: Path) -> None:
    """A build system drops a SIMD path in silence if its probe does not compile."""
    if package.proof and package.proof.encode() not in run("objdump", ["objdump", "-d", *folder.rglob("*.o")]):
        raise Failure(f"no object has {package.proof}, so the SIMD paths are off")


def check(packages: Sequence[Package], icefold: str, clang: int, levels: Sequence[int]) -> bool:
    """Builds each package with icefold-cc at each level, and runs its tests."""
    ours, failed = compilers(icefold, clang)[1], 0
    for package in packages:
        for level in levels:
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch) / package.name
                try:
                    ours.build(package, level, folder)
                    check_origin(folder)
                    check_simd(package, folder)
                    ours.shell("test", package.test, level, folder)
                except Failure as failure:
                    print(f"FAIL -O{level} {package.name}: {failure}")
                    failed += 1
    print(f"{len(packages) * len(levels) - failed} passed, {failed} failed")
    return not failed


def build_speed(packages: Sequence[Package], icefold: str, clang: int, levels: Sequence[int], rounds: int) -> bool:
    """CPU time, which a busy machine disturbs less than wall time: the least of builds made in turn."""

    def seconds(subject: Compilers, package: Package, level: int) -> float:
        with tempfile.TemporaryDirectory() as scratch:
            return subject.build(package, level, Path(scratch) / package.name)

    print(f"{'package':8} {'level':5} {'clang s':>8} {'ours s':>8} {'faster':>7}")
    subjects = compilers(icefold, clang)
    for level in levels:
        for package in packages:
            samples = [[seconds(subject, package, level) for subject in subjects] for _ in range(rounds)]
            theirs, ours = (min(times) for times in zip(*samples, strict=True))
            print(f"{package.name:8} -O{level:<3} {theirs:8.2f} {ours:8.2f} {theirs / ours:6.2f}x", flush=True)
    return True
