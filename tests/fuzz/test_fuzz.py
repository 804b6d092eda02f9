"""Runs each fuzz target briefly under libFuzzer, and checks the runtime's coverage."""

import re

import pytest
from filelock import FileLock

from fuzz import program
from fuzz.measure import measure_coverage
from support.helpers import ROOT

MUTATIONS = {"image": 800, "store": 300}  # the others are quicker


@pytest.fixture(scope="module")
def fuzz_directory(tmp_path_factory, request):
    """Built once for all of pytest's workers."""
    base = tmp_path_factory.getbasetemp()
    directory = (base.parent if hasattr(request.config, "workerinput") else base) / "fuzz"
    with FileLock(f"{directory}.lock"):
        if not (directory / "program").exists():
            program.build_program(directory)
    return directory


@pytest.mark.parametrize("target", program.TARGETS)
def test_fuzzer_finds_no_failure(fuzz_directory, target):
    runs = sum(len([*directory.iterdir()]) for directory in program.list_input_directories(fuzz_directory, target))
    runs += MUTATIONS.get(target, 3000)
    run = program.fuzz_target(fuzz_directory, target, f"-runs={runs}", "-seed=1")
    assert run.passed, run.log[-6000:]
    assert run.get_statistic("number_of_executed_units") >= runs


def test_call_that_exceeds_the_step_limit_fails(fuzz_directory):
    run = program.run_target(fuzz_directory, "image", "--steps=1000", fuzz_directory / "seeds" / "image" / "0")
    assert not run.passed
    assert re.search(r"took \d+ steps", run.log)


def test_limit_cases_pass_and_coverage_meets_the_minimum(fuzz_directory):
    runs = {target: program.replay_inputs(fuzz_directory, target) for target in (*program.TARGETS, "limits")}
    for run in runs.values():
        assert run.passed, run.log[-6000:]
    assert runs["limits"].get_statistic("cases")
    coverage = measure_coverage(fuzz_directory, [program.get_profile_path(fuzz_directory, target) for target in runs])
    assert coverage.is_enough, str(coverage)


def test_every_function_with_scratch_has_an_undersized_scratch_case():
    header = (ROOT / "firmware" / "include" / "byname.h").read_text("utf-8")
    tested_functions = re.findall(r"(byname_\w+)\([^()]*buffer, size", (program.HERE / "limits.c").read_text("utf-8"))
    assert {*tested_functions} == {*re.findall(r"(byname_\w+)\([^()]*size_t scratch_size", header)}
