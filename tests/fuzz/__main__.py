"""Fuzzes the C runtime under the address and undefined-behaviour sanitizers, or measures its coverage."""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from fuzz import program
from fuzz.measure import measure_coverage
from support.helpers import ROOT


def fuzz_targets(directory, targets, seconds):
    passed = True
    for target in targets:
        run = program.fuzz_target(directory, target, f"--seconds={seconds}")
        if run.passed:
            inputs, used, slowest = map(run.get_statistic, ("number_of_executed_units", "seconds", "slowest"))
            print(f"{target}: {inputs:,} inputs in {used} s; the slowest call took {slowest:,} steps", flush=True)
        else:
            print(f"{run.log[-6000:]}\n{target}: FAILED", flush=True)
        passed &= run.passed
    return passed


def report_coverage(directory):
    targets = [*program.TARGETS, "limits"]
    for target in targets:
        if not (run := program.replay_inputs(directory, target)).passed:
            sys.exit(run.log)
    coverage = measure_coverage(directory, [program.get_profile_path(directory, target) for target in targets])
    print(f"{coverage}\nEach line's count is in {directory / 'coverage.txt'}")
    return coverage.is_enough


def main():
    parser = argparse.ArgumentParser("python tests/fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"{', '.join(program.TARGETS)}; all by default")
    parser.add_argument("--seconds", type=int, default=600, help="of processor time for each target (default: 600)")
    parser.add_argument("--coverage", action="store_true", help="measure what the seeds cover, and do not fuzz")
    parser.add_argument("--work", type=Path, default=ROOT / "build" / "fuzz", help="for the program and what it finds")
    options = parser.parse_args()
    if unknown := {*options.targets} - {*program.TARGETS}:
        parser.error(f"there is no target {min(unknown)!r}")
    if options.seconds < 1:
        parser.error("--seconds must be at least 1")
    directory = options.work.resolve()
    program.build_program(directory)
    if options.coverage:
        return report_coverage(directory)
    return fuzz_targets(directory, options.targets or program.TARGETS, options.seconds)


sys.exit(0 if main() else 1)
