"""Work that must not grow with the catalog, or no faster than it. Each is counted, and none is timed."""

import gc
import subprocess

import numpy as np
import pytest

import byname
from byname import BynameError, Only, Put, Remove
from byname.analysis import baselines
from byname.catalog import entries
from byname.codegen.render import render_template
from byname.harness import device as device_module
from byname.harness.connect import connect_device
from byname.harness.link import Link, Timeouts
from byname.harness.updates import Updater
from byname.image.read import Image
from byname.output.directory import open_build_directory
from support.helpers import ROOT, generate_person_names, run_cli, write_names, write_table

NAMES = generate_person_names(9000)
FILTER_BYTES = len(NAMES) // 8


@pytest.fixture(scope="module")
def people(shared_build, tmp_path_factory):
    rows = ((f"person-{row}", name) for row, name in enumerate(NAMES))
    table = write_table(tmp_path_factory.mktemp("scale") / "people.csv", ["id", "name"], rows)
    return shared_build("scale", table, features=["reader"])


def measure_traffic(device, mention, accept, reference):
    start = device.link.transferred_size
    assert device.resolve(mention, accept=accept) == reference.resolve(mention, accept=accept)
    return device.link.transferred_size - start


def test_only_changed_filter_chunks_are_sent(people):
    reference = byname.load(people)
    with byname.load(people, "host") as chip:
        assert measure_traffic(chip, NAMES[5], Only(["person-5", "nobody"]), reference) > FILTER_BYTES
        assert measure_traffic(chip, NAMES[5], lambda _, id_: id_ == "person-5", reference) < 200
        assert 200 < measure_traffic(chip, NAMES[5], Only("person-6"), reference) < FILTER_BYTES
        assert measure_traffic(chip, NAMES[8999], Only("person-8999"), reference) < FILTER_BYTES
        chip.updater.restart_device()
        assert measure_traffic(chip, NAMES[8999], Only("person-8999"), reference) > FILTER_BYTES


@pytest.mark.parametrize("location", ["reference", "host"])
def test_filter_is_called_for_added_entries_and_not_for_removed_entries(tmp_path, location):
    output_directory = byname.build(
        write_names(tmp_path / "names.csv", ["Ann Lee", "Bo Chan"]), tmp_path / "out"
    ).folder
    byname.update(output_directory, [Remove("1"), Put("9", "Ann Leigh")])
    with byname.load(output_directory, location) as resolver:
        for accept in (lambda _, id_: {"2": False, "9": True}[id_], Only(["1", "9"])):
            assert [found.id for found in resolver.resolve("ann lee", accept=accept).candidates] == ["9"]


def test_listing_an_entry_does_not_search_for_its_id(people):
    with byname.load(people, "host") as chip:
        before = chip.updater.get_state().sectors
        assert next(chip.updater.list_entries(8999)).number == 8999
        assert chip.updater.get_state().sectors - before < 20  # the ids fill 200


def test_entry_with_very_many_synonyms_is_listed(tmp_path):
    table = write_table(tmp_path / "names.csv", ["name", "synonyms"], [["Everyone", "|".join(NAMES[:2000])]])
    with byname.load(byname.build(table, tmp_path / "out").folder, "host") as host:
        assert [entry.synonyms for entry in host.entries()] == [tuple(NAMES[:2000])]


def test_large_image_is_compiled_from_an_equivalent_string_literal(tmp_path):
    image = bytes(range(256)) * 4097
    (tmp_path / "byname.h").write_text("#include <stddef.h>\n#include <stdint.h>\n")
    (tmp_path / "catalog.h").write_bytes(header := render_template("library/catalog.h", image=image, sections={}))
    main = b"#include <stdio.h>\nint main(void) { return !fwrite(byname_catalog, byname_catalog_size, 1, stdout); }\n"
    (tmp_path / "main.c").write_bytes((ROOT / "firmware" / "runtime" / "base" / "catalog.c").read_bytes() + main)
    subprocess.run(["cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "main.c"], cwd=tmp_path, check=True)
    assert subprocess.run(tmp_path / "a.out", capture_output=True, check=True).stdout == image
    assert b"= {" not in header


def test_reference_computes_a_long_page_in_one_pass(people, monkeypatch):
    reference, runs = byname.load(people), []
    monkeypatch.setattr(reference, "run_query", lambda query, run=reference.run_query: runs.append(query) or run(query))
    found = reference.complete("b", limit=100)
    with byname.load(people, "host") as host:
        assert found == host.complete("b", limit=100)
    assert (len(found.candidates), len(runs)) == (100, 1)


def test_query_that_may_read_every_name_gets_a_longer_timeout(people, monkeypatch):
    waits, exchange = [], Link._send_once
    with connect_device(open_build_directory(people), "host", Timeouts(reply=3)) as host:
        monkeypatch.setattr(Link, "_send_once", lambda *argument: waits.append(argument[3]) or exchange(*argument))
        host.resolve("b"), host.complete("b"), host.resolve("b", tags="a")
    scan = len(NAMES) / device_module.NAMES_PER_SECOND
    assert waits == [3, 3 + scan, 3 + scan]


@pytest.mark.parametrize("location", ["reference", "host"])
def test_out_of_range_cursor_is_reported(people, location):
    with byname.load(people, location) as resolver, pytest.raises(BynameError, match="9999 is not a cursor"):
        resolver.complete("b", cursor=9999)


def test_baseline_computes_a_bounded_number_of_scores_per_batch(monkeypatch):
    sizes = []

    def create_scorer(names):
        return lambda mentions: sizes.append(len(mentions)) or np.zeros((len(mentions), 1))

    monkeypatch.setitem(baselines._BASELINES, "peer", ("", create_scorer))
    assert len(baselines.find_nearest_names("peer", ["a"] * 300, ["b"] * 1_000_000)) == 300
    assert max(sizes) < 10


def test_eval_accepts_a_catalog_with_no_letters_or_no_entries(tmp_path):
    output_directory = byname.build(write_names(tmp_path / "names.csv", ["!!!", "???"]), tmp_path / "out").folder
    queries = write_table(tmp_path / "queries.csv", ["mention", "id"], [["!!!", "1"]])
    assert byname.evaluate(output_directory, queries, peers=True).peers["TF-IDF"].of == 1
    assert "TF-IDF" not in run_cli("eval", output_directory, queries, "--no-peers")[1]
    byname.update(output_directory, byname.Clear())
    write_table(queries, ["mention", "id"], [["!!!", ""]])
    assert byname.evaluate(output_directory, queries, peers=True).wrong_matches.count == 0


def test_files_past_the_limit_are_not_read(tmp_path, monkeypatch):
    monkeypatch.setattr(entries, "MAX_ENTRIES", 3)
    files = [write_names(tmp_path / f"{name}.csv", ["One", "Two"]) for name in "ab"]
    with pytest.raises(BynameError, match=r"b\.csv: this makes 4 names and synonyms, and the limit is 3$"):
        byname.build([*files, tmp_path / "unread.csv"], tmp_path / "out")


def test_update_opens_the_image_once(tmp_path, monkeypatch):
    built = byname.build(write_names(tmp_path / "names.csv", ["Ann Lee", "Bo Chan"]), tmp_path / "out").folder
    byname.update(built, Remove("1"))
    opened = []
    monkeypatch.setattr("byname.output.directory.Image", lambda *argument: opened.append(argument) or Image(*argument))
    assert (byname.update(built, Remove("2"), "host").entries, len(opened)) == (0, 1)


def test_new_host_program_receives_each_change_once(tmp_path, monkeypatch):
    built = byname.build(write_names(tmp_path / "names.csv", ["Ann Lee", "Bo Chan"]), tmp_path / "out").folder
    sent, apply = [], Updater.apply_change
    monkeypatch.setattr(
        Updater, "apply_change", lambda updater, change: sent.append(change.id) or apply(updater, change)
    )
    assert byname.update(built, [Put("1", "Ann Lee"), Put("2", "Bo Chen")], "host").changed == 1
    assert sent == ["2"]


def test_build_restores_the_garbage_collector_state(tmp_path):
    with pytest.raises(BynameError):
        byname.build(tmp_path / "missing.csv", tmp_path / "out")
    assert gc.isenabled()
