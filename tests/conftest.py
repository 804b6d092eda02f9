import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from filelock import FileLock

import byname
from byname.boards.target import Target, find_target
from byname.core.resources import find_model
from byname.model.model_file import load_model
from support.helpers import EXAMPLES, generate_person_names, write_names
from support.programs import link_test_application


def pytest_addoption(parser):
    add = parser.getgroup("byname", "running the device tests on one target, or on a board").addoption
    add("--target", metavar="NAME", help="a target or its directory; only the device tests run")
    add("--port", metavar="PORT", help="flash the board on this port, and test it instead of the emulator")
    add("--probe", metavar="ID", help="the debug probe that flashes it, if there are several")


def pytest_configure(config):
    if config.getoption("port") and not config.getoption("target"):
        raise pytest.UsageError("--port needs --target, to know what to build for the board")
    if config.getoption("port") and config.getoption("numprocesses", None):
        raise pytest.UsageError("one board serves one process: leave out -n")
    if hasattr(config, "cache"):
        os.environ.setdefault("BYNAME_CACHE", str(config.cache.mkdir("byname")))


def pytest_ignore_collect(collection_path, config):
    """Testing a board should not need what the other tests import, such as PyTorch."""
    if config.getoption("target") and collection_path.match("test_*.py"):
        return None if re.search(r"def test_\w+\([^)]*\bboard\b", collection_path.read_text("utf-8")) else True
    return None


def pytest_generate_tests(metafunc):
    if "board" in metafunc.fixturenames:
        chosen = metafunc.config.getoption("target")
        names = [chosen] if chosen else [target.name for target in byname.targets()]
        metafunc.parametrize("board", names, indirect=True, scope="session")


def pytest_collection_modifyitems(config, items):
    # The training tests are the slowest. At the end of a run, they would leave the other workers idle.
    items.sort(key=lambda item: item.path.parent.name != "train")
    if config.getoption("target"):
        config.hook.pytest_deselected(items=[item for item in items if "board" not in item.fixturenames])
        items[:] = [item for item in items if "board" in item.fixturenames]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Analyse a smaller sample of a large catalog in the directories whose tests do not read a build's report.

    The full sample takes over half of such a build. The limits do not affect the examples, whose builds are shared.
    """
    with pytest.MonkeyPatch.context() as patch:
        if item.path.parent.name not in ("cli", "docs", "performance", "sdks"):
            patch.setattr("byname.analysis.review.estimate.MAX_VARIANTS", 120)
            patch.setattr("byname.analysis.review.confusions.MAX_PAIRS_CHECKED", 10)
        return (yield)


@pytest.fixture(scope="session")
def shared_build(tmp_path_factory, request):
    """Return a function that builds each name once for all of pytest's workers. Copy a directory before changing it."""
    base = tmp_path_factory.getbasetemp()
    cache_directory = base.parent if hasattr(request.config, "workerinput") else base

    def build_once(name, catalogs=EXAMPLES, **options):
        with FileLock(cache_directory / f"{name}.lock"):
            if not (cache_directory / name / "report.json").exists():
                byname.build(catalogs, cache_directory / name, **options)
        return cache_directory / name

    return build_once


@pytest.fixture(scope="session")
def model():
    return load_model(find_model("default"))


@pytest.fixture(scope="session")
def host_build(shared_build):
    return shared_build("host")


@pytest.fixture(scope="session")
def m4_build(shared_build):
    return shared_build("m4", target="cortex-m4")


@pytest.fixture(scope="session")
def program(host_build, tmp_path_factory):
    return link_test_application(host_build, tmp_path_factory.mktemp("program"))


class Board(NamedTuple):
    target: Target
    directory: Path
    location: str


@pytest.fixture(scope="session")
def board_build(shared_build, tmp_path_factory):
    """Return a function that builds the examples, and enough names to need a tree, for a target name."""
    people_file = write_names(tmp_path_factory.mktemp("people") / "people.csv", generate_person_names(2200))

    def build_for_target(name):
        target = find_target(name)
        has_small_flash = "flash" in target.memory and target.memory["flash"].size < 512 << 10
        model = "small" if has_small_flash else "default"
        return shared_build(f"board-{target.name}", [*EXAMPLES, people_file], target=name, model=model)

    return build_for_target


@pytest.fixture(scope="session")
def board(request, board_build):
    """Each target in its emulator, or the board on --port."""
    target, port = find_target(request.param), request.config.getoption("port")
    if not port and target.emulator and target.emulator.kind == "renode" and not shutil.which("renode"):
        pytest.skip("Renode is not installed")
    directory = board_build(request.param)
    if port:
        byname.flash(directory, port=port, probe=request.config.getoption("probe"))
        byname.update(directory, [], port, resend=True)  # a board keeps the changes of earlier runs
    return Board(target, directory, port or ("emulator" if target.emulator else "host"))
