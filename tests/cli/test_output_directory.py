"""Builds and updates lose nothing in the output directory."""

import json
import subprocess
import sys

import pytest

import byname
from byname import BynameError, Install, Put, Status
from support.helpers import read_directory_files, run_cli, write_table


@pytest.fixture
def people(tmp_path):
    return write_table(tmp_path / "people.csv", ["id", "name"], [("a", "Alice"), ("b", "Bob")])


@pytest.fixture
def output_directory(people, tmp_path):
    return byname.build(people, tmp_path / "out", model="small").folder


def rebuild_people(output_directory, **options):
    return byname.build(output_directory.parent / "people.csv", output_directory, **{"model": "small"} | options)


def list_names(output_directory, on="reference"):
    with byname.load(output_directory, on) as resolver:
        return sorted(entry.name for entry in resolver.entries())


def test_concurrent_updates_and_a_build_all_take_effect(output_directory, people):
    commands = [["update", output_directory, "add", f"n{index}", f"Name {index}"] for index in range(8)]
    commands.insert(4, ["build", people, "-o", output_directory, "--model", "small"])
    processes = [subprocess.Popen([sys.executable, "-m", "byname", *command]) for command in commands]
    assert [process.wait() for process in processes] == [0] * 9
    assert list_names(output_directory) == ["Alice", "Bob", *(f"Name {index}" for index in range(8))]
    assert not [*output_directory.glob(".*")]


@pytest.mark.parametrize("name", ["examples/Resolve/Resolve.ino", "CMakeLists.txt", "src/normalize.c"])
def test_rebuild_keeps_an_edited_file_until_it_is_deleted(output_directory, people, name):
    generated = (output_directory / name).read_bytes()
    (output_directory / name).write_bytes(generated + b"\n")
    people.write_text("id,name\na,Alice\nc,Carol\n")
    for _ in range(2):
        assert f"{name} was edited, so it was kept" in rebuild_people(output_directory).notes[0]
        assert (output_directory / name).read_bytes() == generated + b"\n"
    assert list_names(output_directory) == ["Alice", "Carol"]
    (output_directory / name).unlink()
    assert (rebuild_people(output_directory).notes, (output_directory / name).read_bytes()) == ([], generated)


def test_rebuild_that_must_replace_an_edited_source_changes_nothing(output_directory):
    with (output_directory / "src" / "tables.h").open("a") as file:
        file.write("/* edited */\n")
    files = read_directory_files(output_directory)
    with pytest.raises(BynameError, match=r"tables\.h was edited, and this build must replace it"):
        rebuild_people(output_directory, model="default")
    assert read_directory_files(output_directory) == files


@pytest.mark.parametrize(("compiled", "added"), [(0.9, 0.0625), (900, 62.5), (0.0625, 0.9), (0.000_03, 1)])
def test_put_popularity_is_on_the_scale_of_the_compiled_catalog(tmp_path, compiled, added):
    header = ["id", "name", "popularity"]
    songs = write_table(tmp_path / "songs.csv", header, [("old", "Hello", compiled)])
    output_directory = byname.build(songs, tmp_path / "out", model="small").folder
    (tmp_path / "new").mkdir()
    new_songs = write_table(tmp_path / "new" / "songs.csv", header, [("new", "Hello", added)])
    assert run_cli("update", output_directory, "put", new_songs, "--on", "host")[0] == 0
    for _ in range(2):
        with byname.load(output_directory, "host") as device:
            assert device.resolve("hello").candidates[0].id == ("old" if compiled > added else "new")
        write_table(songs, header, [("old", "Hello", compiled), ("other", "Other", 0.000_001)])
        byname.build(songs, output_directory, model="small")


def test_puts_into_an_empty_catalog_share_one_popularity_scale(tmp_path):
    output_directory = byname.build([], tmp_path, empty="songs", model="small").folder
    for id_, popularity in (("a", 2), ("b", 0.9), ("c", 0.0625)):
        byname.update(output_directory, Put(id_, "Hello", popularity=popularity), "host")
    with byname.load(output_directory, "host") as device:
        assert [candidate.id for candidate in device.resolve("hello").candidates] == ["a", "b", "c"]


def test_rebuild_replaces_an_installed_image(output_directory, people):
    byname.update(output_directory, [Install((output_directory / "catalog.bin").read_bytes()), Put("n", "Nora")])
    people.write_text("id,name\na,Alice\nc,Carol\n")
    assert "installed catalog image was removed" in rebuild_people(output_directory).notes[0]
    assert list_names(output_directory) == list_names(output_directory, "host") == ["Alice", "Carol", "Nora"]
    assert not [*output_directory.glob("installed*")]


@pytest.mark.parametrize(
    ("feature", "field"),
    [("qualifiers", {"qualifier": "Acme"}), ("popularity", {"popularity": 3}), ("context", {"description": "poet"})],
)
def test_rebuild_compiles_the_features_that_saved_entries_need(output_directory, feature, field):
    rebuild_people(output_directory, features=[feature])
    byname.update(output_directory, Put("n", "Nora", **field))
    rebuild_people(output_directory)
    assert json.loads((output_directory / "report.json").read_text())["features"]["names"] == [feature]
    with byname.load(output_directory, "host") as device:
        assert device.resolve("nora") == byname.load(output_directory).resolve("nora")
        assert device.resolve("nora").status == Status.MATCH


@pytest.mark.parametrize("action", ["sync", "put"])
def test_file_of_another_name_replaces_no_entry_without_the_catalog_option(output_directory, tmp_path, action):
    lamps = write_table(tmp_path / "lamps.csv", ["id", "name"], [("a", "Desk Lamp")])
    status, _, stderr = run_cli("update", output_directory, action, lamps)
    assert (status, "no catalog 'lamps'. Pass --catalog: people" in stderr) == (2, True)
    assert list_names(output_directory) == ["Alice", "Bob"]
    assert run_cli("update", output_directory, action, lamps, "--catalog", "people")[0] == 0
    assert "Desk Lamp" in list_names(output_directory)


KILLED_BUILD = """
import os, pathlib, shutil, sys, byname
owner, name, calls = {"replace": pathlib.Path, "copymode": shutil}[sys.argv[1]], sys.argv[1], []
function = getattr(owner, name)
setattr(owner, name, lambda *arguments: calls.append(0) or (os._exit(9) if len(calls) == 3 else function(*arguments)))
byname.build(*sys.argv[2:], model="small")
"""


@pytest.mark.parametrize(("killed_in", "expected"), [("copymode", "Bob"), ("replace", "Carol")])
def test_next_command_discards_or_completes_a_killed_build(output_directory, people, killed_in, expected):
    people.write_text("id,name\nc,Carol\n")
    assert subprocess.run([sys.executable, "-c", KILLED_BUILD, killed_in, people, output_directory]).returncode == 9
    assert [*output_directory.glob(".byname-*")]
    byname.update(output_directory, [])
    assert not [*output_directory.glob(".*")]
    assert list_names(output_directory)[-1] == list_names(output_directory, "host")[-1] == expected
    assert rebuild_people(output_directory).notes == []


def test_rewritten_files_keep_their_mode(output_directory, people):
    for name in ("catalog.bin", "src/catalog.h", "report.html"):
        (output_directory / name).chmod(0o600)
    byname.update(output_directory, Put("n", "Nora"))
    people.write_text("id,name\nc,Carol\n")
    rebuild_people(output_directory)
    byname.update(output_directory, Put("o", "Olga"))
    for name in ("catalog.bin", "src/catalog.h", "report.html", "changes.json"):
        assert (output_directory / name).stat().st_mode & 0o777 == 0o600
