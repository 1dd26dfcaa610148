"""Tools that cannot be installed beside the system's: each is unpacked from Debian's packages into the cache."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from toolchain import CACHE, PORTABLE_HEADERS, Arg, cached, install, put_on_path, run

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def unpacked(name: str, label: str, suite: str, packages: Sequence[str]) -> Path:
    """The `usr` folder of the packages, from the system's mirror of the archive with that label."""

    def unpack(root: Path) -> None:
        apt = root.parent / "apt"
        (apt / "lists" / "partial").mkdir(parents=True)
        run("apt-get", ["apt-get", "update"])
        mirror = (
            run("apt-get", ["apt-get", "indextargets", "--format=$(REPO_URI)", f"Label: {label}"]).decode().split()[0]
        )
        (apt / "sources.list").write_text(f"deb [arch=amd64,i386 signed-by={KEYRING}] {mirror} {suite} main\n")
        (apt / "status").touch()
        settings = ["APT::Architectures::=amd64", "APT::Architectures::=i386", "Dir::Etc::SourceParts=-"]
        settings += [f"Dir::Etc::SourceList={apt}/sources.list", f"Dir::State::Lists={apt}/lists"]
        settings += [f"Dir::State::status={apt}/status", f"Dir::Cache={apt}"]
        apt_get = ["apt-get", *(f"-o{setting}" for setting in settings)]
        run("apt-get", [*apt_get, "update"])
        run("apt-get", [*apt_get, "download", *packages], cwd=apt)
        for package in apt.glob("*.deb"):
            run("dpkg", ["dpkg", "-x", package, root])

    return cached(CACHE / name, unpack) / "usr"


def script(name: str, line: str, before: str = "") -> Path:
    """A command on PATH that runs the line with its arguments."""
    path = CACHE / "bin" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f'#!/bin/sh\n{before}exec {line} "$@"\n')
    path.chmod(0o755)
    put_on_path(str(path))
    return path


def llvm_23() -> None:
    """clang-23, llc-23 and their kin, from Debian's unstable suite, with their own C library."""
    tools = "clang-23 llvm-23 llvm-23-runtime libllvm23 libclang-cpp23 libclang-common-23-dev"
    libraries = (
        "libc6 libedit2 libffi8 libgcc-s1 libstdc++6 libxml2-16 libz3-4 libzstd1 zlib1g libtinfo6 libbsd0 libmd0"
    )
    usr = unpacked("llvm-23", "Debian", "sid", f"{tools} {libraries}".split())
    system, llvm = usr / "lib/x86_64-linux-gnu", usr / "lib/llvm-23"
    for tool in ("clang", "llc", "opt", "llvm-as", "llvm-dis", "llvm-link"):
        loader = f"{system}/ld-linux-x86-64.so.2 --argv0 {llvm}/bin/{tool} --library-path {system}:{llvm}/lib"
        driver = f" -no-canonical-prefixes -fintegrated-cc1 -resource-dir {llvm}/lib/clang/23" * (tool == "clang")
        script(f"{tool}-23", f"{loader} {llvm}/bin/{tool}{driver}")


def rust_for_i686() -> None:
    """Sets RUSTC and RUSTDOC to a stable Rust that has an i686 standard library."""
    names = (
        "rustc-web",
        "libstd-rust-web-1.96",
        "libstd-rust-web-dev",
        "libstd-rust-web-dev:i386",
        "libstd-rust-web-1.96:i386",
    )
    usr = unpacked("rust-i686", "Debian-Security", "bookworm-security", names)
    for tool in ("rustc", "rustdoc"):
        line = f"env LD_LIBRARY_PATH={usr}/lib/x86_64-linux-gnu {usr}/bin/{tool}"
        os.environ[tool.upper()] = str(script(f"{tool}-i686", line))


def link_headers(folder: Path) -> None:
    folder.mkdir()
    for name in ("stb", "nlohmann", "fmt", "eigen3"):
        (folder / name).symlink_to(f"/usr/include/{name}")


def wine() -> tuple[Arg, ...]:
    """The words before a Windows program's path. As root they also cut it off from the network."""
    install("g++-mingw-w64-i686-win32")
    cached(PORTABLE_HEADERS, link_headers)
    usr = unpacked("wine", "Debian", "bookworm", ("wine32:i386", "libwine:i386", "wine", "libz-mingw-w64"))
    shutil.copy(usr / "i686-w64-mingw32/lib/zlib1.dll", usr / "lib/i386-linux-gnu/wine/i386-windows")
    tools = usr / "lib/wine"
    settings = {
        "WINEPREFIX": CACHE / "wine-prefix",
        "WINEARCH": "win32",
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe,winemenubuilder.exe=d",
        "WINELOADER": tools / "wine",
        "WINESERVER": tools / "wineserver32",
    }
    offline = ["unshare", "-n"] if os.geteuid() == 0 else []
    start: list[Arg] = [*offline, "env", "-u", "DISPLAY", *(f"{name}={value}" for name, value in settings.items())]
    # Started apart, Wine's services hold none of our pipes. They end two minutes after the last program.
    (CACHE / "wine-prefix").mkdir(exist_ok=True)
    services: list[list[Arg]] = [[tools / "wineserver32", "-p120"], [tools / "wine", "wineboot"]]
    for words in services:
        subprocess.run([*start, *words], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    # The lit tests use this command, which starts the services again if they have ended.
    again = " && ".join(f"{shlex.join(map(str, [*start, *words]))} </dev/null >/dev/null 2>&1" for words in services)
    script("wine-i686", shlex.join(map(str, [*start, tools / "wine"])), before=f"{again}\n")
    return (*start, tools / "wine")
