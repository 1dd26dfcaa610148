"""Real programs, from pinned crates and Debian packages, each linked into one IR module."""

import json
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from toolchain import CACHE, Arg, Frontend, cached, in_parallel, install, run

WORKLOADS = Path(__file__).parent / "workloads"


@dataclass(frozen=True)
class Program:
    """A library and the driver that works it and prints checksums."""

    name: str
    driver: Path
    crate: str = ""
    folder: str = ""
    sources: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    debian: tuple[str, ...] = ()

    def ir(self, frontend: Frontend) -> Path:
        return cached(CACHE / "programs" / frontend.tag / f"{self.name}.ll", lambda ir: self._emit(frontend, ir))

    def expected(self, frontend: Frontend) -> bytes:
        ir = self.ir(frontend)
        referee = frontend.referee(2)
        return cached(ir.with_suffix(".expected"), lambda out: out.write_bytes(referee.output(ir))).read_bytes()

    def files(self) -> tuple[list[Path], list[str]]:
        """The sources, and the flags that they need."""
        install(*self.debian)
        root = crate_root(self.crate) / self.folder if self.crate else self.driver.parent
        sources = [self.driver, *(path for pattern in self.sources for path in sorted(root.glob(pattern)))]
        return sources, [f"-I{root}", f"-I{WORKLOADS}", *self.flags]

    def _emit(self, frontend: Frontend, ir: Path) -> None:
        frontend.install()
        sources, flags = self.files()
        flags += ["-ULUA_USE_POSIX"] * bool(frontend.wine)
        with tempfile.TemporaryDirectory() as scratch:
            parts = [Path(scratch) / f"{index}.ll" for index in range(len(sources))]
            in_parallel(lambda pair: frontend.emit(pair[0], pair[1], flags), zip(sources, parts, strict=True))
            run("llvm-link", [f"llvm-link-{frontend.version}", "-S", *parts, "-o", ir])


class RustProgram(Program):
    """A cargo package, linked with its crates and the standard library into one module."""

    def _emit(self, frontend: Frontend, ir: Path) -> None:
        self.emit_for("i686-unknown-linux-gnu", frontend, ir)

    def emit_for(self, target: str, frontend: Frontend, ir: Path) -> None:
        flags = frontend.flags.split()
        level = next(flag[2:] for flag in flags if flag.startswith("-O"))
        settings = [f"CARGO_PROFILE_RELEASE_OPT_LEVEL={level}", f"CARGO_PROFILE_RELEASE_DEBUG={int('-g' in flags)}"]
        rustflags = ["-Cno-prepopulate-passes"] * frontend.raw + [f"-Ctarget-cpu={frontend.cpu}"] * bool(frontend.cpu)
        settings.append(f"RUSTFLAGS={' '.join(rustflags)}")
        build = ["cargo", "rustc", "--release", "-Zbuild-std=std,panic_unwind", f"--target={target}"]
        with tempfile.TemporaryDirectory() as scratch:
            package = Path(shutil.copytree(self.driver, Path(scratch) / "package", copy_function=shutil.copyfile))
            package.chmod(0o755)
            # Only the IR is wanted, so the target needs no linker.
            output = ["--target-dir=out", "--", "--emit=llvm-ir", "-Clinker=true"]
            run("cargo", [*building_std(), *settings, *build, *output], 1800, package)
            shutil.move(next(package.glob("out/*/release/deps/*.ll")), ir)


def building_std() -> list[Arg]:
    """The words before a command that builds the standard library with a stable Rust."""
    return ["env", "RUSTC_BOOTSTRAP=1", f"__CARGO_TESTS_ONLY_SRC_ROOT={rust_library()}"]


def rust_library() -> Path:
    """The standard library's source: rustup's rust-src component, or else conda-forge's."""
    inside = "lib/rustlib/src/rust/library"
    sysroot = Path(run("rustc", ["rustc", "--print=sysroot"]).decode().strip())
    if (sysroot / inside).exists():
        return sysroot / inside
    package = "rust-src=" + run("rustc", ["rustc", "--version"]).decode().split()[1]
    create = ["micromamba", "create", "-y", "-c", "conda-forge", package, "-p"]
    return cached(CACHE / package, lambda prefix: run("micromamba", [*create, prefix])) / inside


def crate_root(crate: str) -> Path:
    """The unpacked source of `name@version`."""
    name, version = crate.split("@")
    with tempfile.TemporaryDirectory() as scratch:
        manifest = Path(scratch) / "Cargo.toml"
        manifest.write_text(
            f'[package]\nname = "probe"\nedition = "2021"\n[lib]\npath = "lib.rs"\n'
            f'[dependencies]\n{name} = "={version}"\n'
        )
        metadata = json.loads(run("cargo", ["cargo", "metadata", "--format-version=1", "--manifest-path", manifest]))
    return next(Path(package["manifest_path"]).parent for package in metadata["packages"] if package["name"] == name)


CODEC = WORKLOADS / "codec.c"
C_PROGRAMS = (
    Program("lua", WORKLOADS / "lua.c", "lua-src@551.1.1", "lua-5.4.9", ("*.c",), ("-DLUA_USE_POSIX",)),
    Program("sqlite", WORKLOADS / "sqlite.c", "libsqlite3-sys@0.41.0", "sqlite3", ("sqlite3.c",)),
    Program(
        "zlib",
        CODEC,
        "libz-sys@1.1.33",
        "src/zlib",
        ("adler32.c", "compress.c", "crc32.c", "deflate.c", "inf*.c", "trees.c", "uncompr.c", "zutil.c"),
        ("-DWITH_ZLIB",),
    ),
    Program(
        "bzip2",
        CODEC,
        "bzip2-sys@0.1.13",
        "bzip2-1.0.8",
        ("blocksort.c", "bzlib.c", "*compress.c", "*table.c", "huffman.c"),
        ("-DWITH_BZIP2",),
    ),
    Program("lz4", CODEC, "lz4-sys@1.11.1", "liblz4/lib", ("lz4.c", "lz4hc.c"), ("-DWITH_LZ4",)),
    Program("wide", WORKLOADS / "wide.c", "lz4-sys@1.11.1", "liblz4/lib", ("xxhash.c",)),
)
PROGRAMS = (
    *C_PROGRAMS,
    Program("stb", WORKLOADS / "stb.c", debian=("libstb-dev",)),
    Program("json", WORKLOADS / "json.cpp", debian=("nlohmann-json3-dev",)),
    RustProgram("rust", WORKLOADS / "rust"),
)
