"""Popular crates, built with `cargo icefold` and checked by their own tests and doctests."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from programs import crate_root
from toolchain import CACHE, Failure, cached, put_on_path, run


@dataclass(frozen=True)
class Crate:
    name: str
    version: str

    def source(self) -> Path:
        """A copy of the published crate, in which it can be built."""
        release = f"{self.name}@{self.version}"
        return cached(CACHE / "crates" / release, lambda copy: shutil.copytree(crate_root(release), copy))


CRATES = (
    Crate("serde_json", "1.0.140"),
    Crate("regex", "1.11.1"),
    Crate("memchr", "2.7.6"),
    Crate("sha2", "0.10.9"),
    Crate("rand", "0.9.2"),
    Crate("crc32fast", "1.5.0"),
    Crate("httparse", "1.10.1"),
    Crate("num-bigint", "0.4.6"),
)


def check(crates: Sequence[Crate], icefold: str, levels: Sequence[int]) -> bool:
    """Level 0 is the dev profile, and level 2 the release profile."""
    put_on_path(icefold)
    failed = 0
    for crate in crates:
        for level in levels:
            profile = "release" if level else "dev"
            command = ["cargo", "icefold", "test", f"--profile={profile}", f"--target-dir={CACHE}/crates/target"]
            try:
                report = run("test", command, 3600, crate.source()).decode(errors="replace")
                count = sum(map(int, re.findall(r"^test result: ok\. (\d+) passed", report, re.MULTILINE)))
                if not count:
                    raise Failure("no test ran")
                print(f"{crate.name:12} {profile:8} {count:5} tests", flush=True)
            except Failure as failure:
                print(f"FAIL {profile} {crate.name} ({crate.source()}): {failure}", flush=True)
                failed += 1
    print(f"{len(crates) * len(levels) - failed} passed, {failed} failed")
    return not failed
