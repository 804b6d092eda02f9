"""Runs the fuzzers of the test suite, and records their input counts and the coverage of their seeds."""

import re
import subprocess
import sys
from collections.abc import Iterator

from page import ROOT
from workspace import Row, Workspace, attach_goal


def run_fuzzer(*arguments: str) -> str:
    """Return the output of the fuzzing driver. Raises CalledProcessError if it finds a failure."""
    return subprocess.check_output([sys.executable, ROOT / "tests" / "fuzz", *arguments], text=True)


def measure_fuzzing(_: Workspace) -> Iterator[Row]:
    lines, branches = map(float, re.findall(r"([\d.]+)%", run_fuzzer("--coverage")))
    yield (
        "coverage",
        "runtime",
        {"lines": attach_goal(lines, minimum=95), "branches": attach_goal(branches, minimum=90)},
    )
    for target, count in re.findall(r"(?m)^(\w+): ([\d,]+) inputs", run_fuzzer("--seconds=600")):
        yield "inputs", "count", {f"`{target}`": int(count.replace(",", ""))}
