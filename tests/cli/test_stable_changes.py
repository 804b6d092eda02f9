"""A saved change stays with its entry when the rows of a catalog without ids are inserted, removed or reordered."""

import json
import random
import shutil

import pytest

import byname
from byname import AddSynonym, ChangeError, Install, Put, Remove, Status, Uninstall
from byname.catalog.entries import read_catalog
from byname.harness.connect import connect_device
from byname.image.write import write_image
from byname.output.catalog_diff import CatalogUpdate, diff_catalogs
from byname.output.directory import open_build_directory
from byname.output.saved_changes import load_store
from byname.reference.resolver import Reference
from support.helpers import ROOT, read_directory_files, run_cli
from support.programs import SANITIZERS, link_program, run_program

RELEASE = ROOT / "tests" / "fixtures" / "release"
PEOPLE = ["Alice", "Bob", "Carol", "Dan"]


def write_vcards(directory, contacts):
    """Each contact is a name, optionally followed by further lines of its card."""
    (directory / "people.vcf").write_text("".join(f"BEGIN:VCARD\nFN:{contact}\nEND:VCARD\n" for contact in contacts))
    return directory / "people.vcf"


def build_people(directory, contacts):
    return byname.build(write_vcards(directory, contacts), directory / "out")


def list_entries(output_directory, on="reference"):
    with byname.load(output_directory, on) as resolver:
        return sorted((entry.id, entry.name, *entry.synonyms) for entry in resolver.entries())


def switch_catalog(method, directory, contacts, model):
    """Bring `contacts` into the build, and return what was reported."""
    if method == "rebuild":
        return " ".join(build_people(directory, contacts).notes)
    catalog = read_catalog(write_vcards(directory, contacts))
    request = CatalogUpdate([catalog], "", True) if method == "sync" else Install(write_image([catalog], model))
    return " ".join(byname.update(directory / "out", request, "host").unapplied)


@pytest.mark.parametrize("method", ["rebuild", "install", "sync"])
def test_changes_follow_their_entries_through_an_insertion(tmp_path, model, method):
    output_directory = build_people(tmp_path, PEOPLE).folder
    byname.update(output_directory, [AddSynonym("3", "my wife"), Remove("2")])
    assert "not found" not in switch_catalog(method, tmp_path, ["Aaron", *PEOPLE], model)
    # As with ids, a sync restores a removed entry that the file has.
    expected = [("1", "Aaron"), ("2", "Alice"), *[("3", "Bob")] * (method == "sync"), ("4", "Carol", "my wife")]
    assert list_entries(output_directory) == list_entries(output_directory, "host") == [*expected, ("5", "Dan")]
    assert byname.load(output_directory).resolve("my wife").candidates[0].name == "Carol"
    assert byname.verify(output_directory, limit=10).passed


@pytest.mark.parametrize("method", ["rebuild", "install", "sync"])
def test_change_of_a_deleted_entry_is_reported_and_applies_when_it_returns(tmp_path, model, method):
    output_directory = build_people(tmp_path, PEOPLE).folder
    byname.update(output_directory, AddSynonym("3", "my wife"))
    report = switch_catalog(method, tmp_path, ["Alice", "Bob", "Dan"], model)
    assert "'Carol' (formerly id 3) was not found. Not applied: the synonym 'my wife'." in report
    assert list_entries(output_directory, "host") == [("1", "Alice"), ("2", "Bob"), ("3", "Dan")]
    assert byname.load(output_directory).resolve("my wife").status == Status.NO_MATCH
    assert "not found" not in switch_catalog(method, tmp_path, ["Carol", "Dan"], model)
    assert list_entries(output_directory) == [("1", "Carol", "my wife"), ("2", "Dan")]


@pytest.mark.parametrize("method", ["rebuild", "install", "sync"])
def test_uid_carries_a_change_through_a_rename_and_not_to_a_new_entry_of_that_name(tmp_path, model, method):
    output_directory = build_people(tmp_path, ["Alice\nUID:a", "Carol\nUID:c"]).folder
    byname.update(output_directory, AddSynonym("2", "my wife"))
    switch_catalog(method, tmp_path, ["Caroline Lee\nUID:c", "Carol\nUID:new", "Alice\nUID:a"], model)
    assert list_entries(output_directory, "host") == [("1", "Caroline Lee", "my wife"), ("2", "Carol"), ("3", "Alice")]


def test_playlist_uri_carries_a_change_and_is_stored_only_as_a_hash(tmp_path):
    playlist, uri = tmp_path / "radio.m3u", "http://user:hunter2@example.com/jazz"
    playlist.write_text(f"#EXTINF:-1,Jazz FM\n{uri}\n")
    output_directory = byname.build(playlist, tmp_path / "out").folder
    byname.update(output_directory, AddSynonym("1", "my station"))
    playlist.write_text(f"#EXTINF:-1,News\nhttp://example.com/news\n#EXTINF:-1,Smooth Radio\n{uri}\n")
    byname.build(playlist, output_directory)
    assert list_entries(output_directory) == [("1", "News"), ("2", "Smooth Radio", "my station")]
    assert not [name for name, data in read_directory_files(output_directory).items() if b"hunter2" in data]


def test_change_never_moves_between_entries_of_one_name(tmp_path):
    first, second = "Alex\nTEL:555 0100", "Alex\nTEL:555 0101"
    output_directory = build_people(tmp_path, [first, second]).folder
    byname.update(output_directory, AddSynonym("2", "boss"))
    build_people(tmp_path, [second, "Aaron", first])
    assert list_entries(output_directory) == [("1", "Alex", "boss"), ("2", "Aaron"), ("3", "Alex")]
    assert "not found" in " ".join(build_people(tmp_path, [first]).notes)
    assert list_entries(output_directory) == [("1", "Alex")]


def test_added_entry_neither_hides_a_new_row_nor_disappears(tmp_path):
    output_directory = build_people(tmp_path, PEOPLE).folder
    byname.update(output_directory, [Put("5", "Zoe"), Put("6", "Fay")])
    status, _, stderr = run_cli("build", write_vcards(tmp_path, [*PEOPLE, "Eve", "Fay"]), "-o", output_directory)
    assert (status, "'Zoe' has the id +5" in stderr) == (0, True)
    assert [entry for entry in list_entries(output_directory) if entry[1] not in PEOPLE] == [
        ("+5", "Zoe"),
        ("5", "Eve"),
        ("6", "Fay"),
    ]


def test_explicit_ids_that_count_from_one_keep_a_change_through_a_rename(tmp_path):
    (tmp_path / "people.csv").write_text("id,name\n1,Alice\n2,Carol\n")
    output_directory = byname.build(tmp_path / "people.csv", tmp_path / "out").folder
    byname.update(output_directory, AddSynonym("2", "my wife"))
    (tmp_path / "people.csv").write_text("id,name\n1,Alice\n2,Caroline\n")
    byname.build(tmp_path / "people.csv", output_directory)
    assert list_entries(output_directory) == [("1", "Alice"), ("2", "Caroline", "my wife")]


def test_sync_of_a_shorter_file_hides_no_entry_after_a_rebuild(tmp_path, model):
    output_directory = build_people(tmp_path, PEOPLE).folder
    byname.update(output_directory, AddSynonym("4", "my son"))
    for method in ("sync", "rebuild"):
        switch_catalog(method, tmp_path, PEOPLE[1:], model)
        assert list_entries(output_directory) == [("1", "Bob"), ("2", "Carol"), ("3", "Dan", "my son")]


@pytest.mark.parametrize("seed", range(3))
def test_random_row_changes_agree_between_device_and_reference(tmp_path, model, seed):
    rng = random.Random(seed)
    contacts = [*PEOPLE, "Eve\nUID:e", "Fay\nUID:f", "Alex\nTEL:1", "Alex\nTEL:2", "Gus", "Hal"]
    build_directory = open_build_directory(build_people(tmp_path, contacts).folder)
    store, owners = load_store(build_directory), {}
    with connect_device(build_directory, "host") as device:
        for step in range(150):
            catalog = read_catalog(write_vcards(tmp_path, rng.sample(contacts, rng.randint(3, len(contacts)))))
            id_ = str(rng.randint(1, 11))
            changes = rng.choices(
                [
                    [AddSynonym(id_, f"synonym {step}")],
                    [Remove(id_)],
                    [Put(f"{10 + step % 3}", f"Added {10 + step % 3}")]
                    if not store.find_base_entry("people", f"{10 + step % 3}")
                    else [],
                    [Install(write_image([catalog], model))],
                    [Uninstall()],
                    diff_catalogs(store, CatalogUpdate([catalog], "", True)),
                ],
                [6, 2, 1, 3, 1, 2],
            )[0]
            for change in changes:
                try:
                    store.apply_change(change)
                except ChangeError:
                    continue
                device.updater.apply_change(change)
            if store.needs_resend:
                device.updater.resend_store(store)
                store.needs_resend = False
            if step % 10 == 0:
                device.updater.restart_device()
            entries = [*Reference(store.model, store.create_view()).entries()]
            assert [*device.entries()] == entries
            assert device.updater.matches_store(store)
            assert len({entry.id for entry in entries}) == len(entries)
            for entry in entries:
                assert {owners.setdefault(synonym, entry.name) for synonym in entry.synonyms} <= {entry.name}
    assert len(owners) > 20


@pytest.mark.parametrize(
    ("contacts", "expected"),
    [
        (PEOPLE, [("1", "Alice"), ("3", "Carol", "my wife"), ("4", "Daniel"), ("n", "Nora")]),
        (
            ["Aaron", *PEOPLE],
            [("1", "Aaron"), ("2", "Alice"), ("4", "Carol", "my wife"), ("5", "Daniel"), ("n", "Nora")],
        ),
    ],
)
def test_changes_of_the_release_open_and_follow_their_entries(tmp_path, contacts, expected):
    output_directory = build_people(tmp_path, PEOPLE).folder
    for name in ("catalog.bin", "changes.json"):
        shutil.copy(RELEASE / name, output_directory)
    assert list_entries(output_directory) == [("1", "Alice"), ("3", "Carol", "my wife"), ("4", "Daniel"), ("n", "Nora")]
    build_people(tmp_path, contacts)
    assert list_entries(output_directory, "host") == expected
    assert all(
        "anchor" in record for record in json.loads((output_directory / "changes.json").read_text())["records"][:3]
    )


@pytest.fixture(scope="module")
def run_firmware_updates(tmp_path_factory, model):
    """Mounts a store under one built-in image after another, and returns the listing after each."""
    directory = tmp_path_factory.mktemp("firmware")
    library = byname.build(write_vcards(directory, PEOPLE), directory / "out", features=["updates"]).folder
    program = link_program(library, directory / "program", "firmware_update", SANITIZERS)

    def run_updates(store_file, *catalogs):
        paths = [directory / f"{index}.bin" for index in range(len(catalogs))]
        for path, contacts in zip(paths, catalogs, strict=True):
            is_release = contacts is None
            image = None if is_release else write_image([read_catalog(write_vcards(directory, contacts))], model)
            path.write_bytes(image or (RELEASE / "catalog.bin").read_bytes())
        return run_program(program, store_file, *paths).splitlines()

    return run_updates


def test_device_store_follows_entries_through_firmware_updates_and_power_losses(run_firmware_updates):
    assert run_firmware_updates("-", PEOPLE, ["Dan", "Carol", "Aaron", "Bob", "Alice"], ["Alice", "Bob"], PEOPLE) == [
        "1 Alice, 3 Carol (my wife), 4 Daniel, n Nora, 0 orphans",
        "2 Carol (my wife), 3 Aaron, 5 Alice, 1 Daniel, n Nora, 0 orphans",
        "1 Alice, n Nora, 2 orphans",
        "1 Alice, 3 Carol (my wife), 4 Daniel, n Nora, 0 orphans",
    ]


@pytest.mark.parametrize("first_catalog", [None, PEOPLE], ids=["released image", "same rows"])
def test_device_store_of_the_release_opens_without_loss_and_follows_entries(run_firmware_updates, first_catalog):
    assert run_firmware_updates(RELEASE / "store.bin", first_catalog, ["Aaron", *PEOPLE]) == [
        "1 Alice, 3 Carol (my wife), 4 Daniel, n Nora, 0 orphans",
        "1 Aaron, 2 Alice, 4 Carol (my wife), 5 Daniel, n Nora, 0 orphans",
    ]


def test_device_store_of_the_release_applies_to_no_row_of_another_catalog(run_firmware_updates):
    assert run_firmware_updates(RELEASE / "store.bin", ["Aaron", *PEOPLE]) == [
        "1 Aaron, 2 Alice, 3 Bob, 4 Carol, 5 Dan, +4 Daniel, n Nora, 2 orphans"
    ]
