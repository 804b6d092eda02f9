"""The store under power loss and driver errors. c/power_cut.c injects the failures and checks the results."""

import random
from typing import NamedTuple

import pytest

import byname
from support.helpers import write_table
from support.programs import link_program, run_program

NAMES = ["Marla Kendrick", "Marlon Kent", "Ada Byron", "Hello (Live)", "Lounge Lamp 2", "Tom Ek", "Marta Kenner"]
# Block size, write unit size, block count and erased value.
GEOMETRIES = {
    "nRF": (512, 4, 3, 255),
    "two blocks": (1024, 8, 2, 255),
    "wide units": (1024, 32, 4, 255),
    "bytes that erase to zero": (256, 1, 16, 0),
}
ERROR_FULL = -22


class Run(NamedTuple):
    statuses: list[int]
    power_loss_count: int
    nested_power_loss_count: int
    opened_block_count: int
    snapshot: str


@pytest.fixture(scope="module")
def run_script(tmp_path_factory):
    temp_directory = tmp_path_factory.mktemp("power")

    def build_catalog(name, rows, model="small"):
        (temp_directory / name).mkdir()
        table = write_table(temp_directory / name / "people.csv", ["id", "name"], rows)
        return byname.build(table, temp_directory / name / "out", model=model, features=["updates"]).folder

    rows = [("a", "Ann Lee"), ("b", "Marla Kendall"), ("c", "Cy Twombly")]
    builds = {"small": build_catalog("small", rows), "default": build_catalog("default", rows, "default")}
    other_builds = (
        build_catalog("second", [("c", "Cy Young"), ("d", "Dee Dee"), ("a", "Ann Lee")]),
        build_catalog("third", [("e", "Eve")]),
    )
    programs = {
        name: link_program(output_directory, temp_directory / name, "power_cut")
        for name, output_directory in builds.items()
    }

    def run_steps(geometry, script, failure_mode=0, model="small", flash=()):
        images = (output_directory / "catalog.bin" for output_directory in other_builds)
        steps = "".join(f"{step}\n" for step in script)
        output = run_program(programs[model], *GEOMETRIES[geometry], failure_mode, *images, *flash, stdin=steps)
        statuses, counts, snapshot = output.split("\n", 2)
        return Run([*map(int, statuses.split())], *map(int, counts.split()), snapshot)

    return run_steps


def generate_steps(steps, seed=0):
    rng = random.Random(seed)
    for _ in range(steps):
        id_, name = rng.choice("abcdefg"), rng.choice(NAMES)
        yield rng.choice([*[f"put {id_} {name}"] * 4, *[f"remove {id_}"] * 2, f"teach {id_} mum", f"forget {id_} mum"])


@pytest.mark.parametrize("geometry", GEOMETRIES)
def test_add_remove_and_reclaim_are_atomic_under_power_loss(run_script, geometry):
    run = run_script(geometry, ["start", *generate_steps(50), "clear", *generate_steps(8, 1), "drop", "put z Last One"])
    assert run.opened_block_count > GEOMETRIES[geometry][2] / 2 + 4
    assert run.power_loss_count > 500
    assert run.nested_power_loss_count > run.power_loss_count
    assert [line.split(" ?")[0] for line in run.snapshot.splitlines()[1:5]] == [
        "people/a/Ann Lee",
        "people/b/Marla Kendall",
        "people/c/Cy Twombly",
        "people/z/Last One",
    ]


@pytest.mark.parametrize("geometry", GEOMETRIES)
def test_install_is_atomic_under_power_loss(run_script, geometry):
    changes = ["put d Marla Kendrick", "remove a", "teach c mum"]
    script = [*changes, "install 0", "put c Tom Ek", "install 1 drop", *changes[:1], "uninstall 0", "uninstall 0 drop"]
    run = run_script(geometry, [*script, *changes, "install 0"])
    assert run.statuses == [0] * 13
    assert run.power_loss_count > 300
    assert [line.split(" ?")[0] for line in run.snapshot.splitlines()[1:3]] == [
        "people/c/Cy Young",
        "people/d/Marla Kendrick",
    ]


def test_full_store_survives_power_loss_and_accepts_changes_that_need_no_space(run_script):
    fill = [f"put n{number} Name Number {number}" for number in range(10)]
    run = run_script(
        "two blocks", ["put a Marla Kendrick", *fill, "put n1 Name Number 0", "remove a", "install 0", "clear"]
    )
    assert ERROR_FULL in run.statuses[:11]
    assert run.statuses[11:] == [0] * 4


def test_model_upgrade_and_rollback_survive_power_loss(run_script, tmp_path):
    flash = [tmp_path / "flash"]
    first = run_script(
        "nRF", ["install 0", "put x Marla Kendrick", "put y Tom Ek", "remove a", "teach c mum"], flash=flash
    )
    updated = run_script("nRF", ["start"], model="default", flash=flash)
    assert updated.power_loss_count > 30
    assert updated.snapshot.splitlines()[0].endswith(" 1"), "the installed image is stale"
    assert updated.snapshot.splitlines()[1:-1] == first.snapshot.splitlines()[1:-1]
    assert updated.snapshot.splitlines()[-1].startswith(" ?1 x:"), "a misheard name finds the added entry"
    assert run_script("nRF", ["start"], flash=flash).snapshot == first.snapshot


@pytest.mark.parametrize("failure_mode", [1, 2], ids=["silently", "with an error"])
@pytest.mark.parametrize("geometry", ["nRF", "wide units"])
def test_write_error_loses_no_data(run_script, geometry, failure_mode):
    run = run_script(
        geometry, [*generate_steps(30), "install 0", *generate_steps(10, 1), "clear", "install 1 drop"], failure_mode
    )
    assert run.power_loss_count > 400
