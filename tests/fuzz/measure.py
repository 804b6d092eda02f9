"""How much of the runtime the fuzzers' starting inputs and the test of its limits reach."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from byname.boards.toolchain import find_tool, run_tool
from byname.codegen.encoder import OPTIONAL_FILES
from support.helpers import ROOT

MIN_COVERAGE = {"lines": 95, "branches": 90}  # percent


@dataclass(frozen=True)
class Coverage:
    files: dict  # llvm-cov's summary of each

    def get_counts(self, kind):
        return tuple(sum(summary[kind][part] for summary in self.files.values()) for part in ("covered", "count"))

    def get_percent(self, kind):
        covered, count = self.get_counts(kind)
        return 100 * covered / count

    @property
    def is_enough(self):
        return all(self.get_percent(kind) >= minimum for kind, minimum in MIN_COVERAGE.items())

    def __str__(self):
        rows = [
            (name, *(f"{s[kind]['covered']}/{s[kind]['count']}" for kind in MIN_COVERAGE))
            for name, s in self.files.items()
        ]
        rows += [("all", *("{}/{}".format(*self.get_counts(kind)) for kind in MIN_COVERAGE))]
        rows += [("", *(f"{self.get_percent(kind):.1f}%" for kind in MIN_COVERAGE))]
        return "\n".join("{:<20}{:>12}{:>12}".format(*row) for row in [("", *MIN_COVERAGE), *rows])


def measure_coverage(directory, profiles):
    """Return the coverage, and write the source with line and branch counts to coverage.txt."""
    run_tool("llvm-profdata", ["merge", "-o", "merged.profile", *map(str, profiles)], directory)
    names = sorted({path.name for path in (ROOT / "firmware" / "runtime").rglob("*.[ch]")} - OPTIONAL_FILES)
    sources = [directory / "src" / name for name in names]

    def llvm_cov(*arguments):
        command = [find_tool("llvm-cov"), *arguments, "program", "-instr-profile=merged.profile", *sources]
        return subprocess.run(command, cwd=directory, capture_output=True, check=True).stdout

    (directory / "coverage.txt").write_bytes(llvm_cov("show", "-show-branches=count", "-show-instantiations=false"))
    files = json.loads(llvm_cov("export", "-summary-only"))["data"][0]["files"]
    return Coverage({Path(file["filename"]).name: file["summary"] for file in files})
