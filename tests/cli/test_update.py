"""`byname update` and `byname.update`, as their users meet them."""

import json
import random
import shutil

import pytest

import byname
from byname import AddSynonym, ChangeError, Clear, Install, Put, Remove, Status
from byname.cli import main
from byname.core.changes import ErrorCode
from byname.harness.connect import connect_device
from byname.harness.link import Timeouts
from byname.output.directory import open_build_directory
from byname.text.perturb import generate_variant
from support.fake_serial import Board, open_fake_port
from support.helpers import EXAMPLES, generate_person_names, read_directory_files, write_names, write_table


@pytest.fixture
def output_directory(host_build, tmp_path):
    return shutil.copytree(host_build, tmp_path / "out")


@pytest.fixture
def empty(shared_build, tmp_path):
    return shutil.copytree(shared_build("empty", [], empty="people"), tmp_path / "empty")


@pytest.fixture
def update(capsys):
    def run_update(*arguments):
        status = main(["update", *map(str, arguments)])
        return status, "".join(capsys.readouterr())

    return run_update


def get_first_id(output_directory, mention, on="reference", **options):
    with byname.load(output_directory, on) as resolver:
        answer = resolver.resolve(mention, **options)
    return answer.candidates[0].id if answer.status == Status.MATCH else answer.status


def test_default_build_accepts_changes_and_passes_verify(output_directory, update):
    assert update(output_directory, "add", "n1", "Siobhan O'Connor", "--catalog", "contacts", "--on", "host")[0] == 0
    assert update(output_directory, "remove", "001", "--catalog", "contacts") == (
        0,
        "1 changed, 0 already so. There are 58 entries.\n",
    )
    assert get_first_id(output_directory, "shivon o connor") == "n1"
    assert get_first_id(output_directory, "john smith") != "001"
    assert byname.verify(output_directory, limit=60).passed
    assert update(output_directory, "list", "--catalog", "contacts", "--on", "host")[1].endswith(
        "contacts\tn1\tSiobhan O'Connor\n"
    )
    update(output_directory, "reset")
    assert get_first_id(output_directory, "john smith") == "001"
    assert not (output_directory / "changes.json").exists()


def test_sync_writes_only_the_differences(output_directory, update, tmp_path):
    assert update(output_directory, "sync", *EXAMPLES, "--on", "host")[1].startswith("0 changed, 58 already so.")
    book = write_table(tmp_path / "contacts.csv", ["id", "name"], [("001", "Johnny Smith"), ("x", "Xavier")])
    assert json.loads(update(output_directory, "sync", book, "--json")[1])["changed"] == 21
    assert update(output_directory, "sync", book)[1].startswith("0 changed, 2 already so. There are 40 entries.")


def test_user_synonym_resolves_duplicates_and_survives_a_put(empty):
    alexes = [Put("1", "Alex"), Put("2", "Alex"), Put("3", "Alex Kim")]
    byname.update(empty, alexes)
    assert get_first_id(empty, "alex") == Status.AMBIGUOUS
    byname.update(empty, [AddSynonym("3", "alex"), *alexes, Put("3", "Alex Kim-Lee")])
    assert get_first_id(empty, "alex") == "3"
    byname.update(empty, [Remove("3"), Put("3", "Alex Kim")])
    assert get_first_id(empty, "alex") == Status.AMBIGUOUS


def test_added_entries_are_distinguished_by_every_column(empty):
    byname.update(
        empty,
        [
            Put("1", "Hello", qualifier="Adele", popularity=9000),
            Put("2", "Hello", qualifier="Lionel Richie", popularity=20, tags=("soul",)),
            Put("3", "Melbourne", description="A city in Victoria, Australia, on the Yarra"),
            Put("4", "Melbourne", description="On the coast of Florida"),
        ],
    )
    assert [
        get_first_id(empty, "hello"),
        get_first_id(empty, "hello by lionel ritchie"),
        get_first_id(empty, "helo", tags="soul"),
    ] == [*"122"]
    assert [get_first_id(empty, "melbourne", context=mention) for mention in ("the florida coast", "")] == [
        "4",
        Status.AMBIGUOUS,
    ]


@pytest.mark.parametrize("count", [150, 500, 4200])
def test_added_entries_rank_as_in_a_fresh_build(empty, tmp_path, count):
    people, rng = generate_person_names(count), random.Random(0)
    fresh = byname.load(byname.build(write_names(tmp_path / "people.csv", people), tmp_path / "fresh").folder)
    byname.update(empty, (Put(str(row), name) for row, name in enumerate(people, 1)))
    mentions = [generate_variant(name, rng) for name in rng.choices(people, k=100)]
    with byname.load(empty) as reference, byname.load(empty, "host") as device:
        answers = [*map(device.resolve, mentions)]
        assert answers == [*map(reference.resolve, mentions)]
    similar = [
        (a.status, a.candidates[0].id) == (b.status, b.candidates[0].id)
        for a, b in zip(answers, map(fresh.resolve, mentions), strict=True)
    ]
    assert sum(similar) >= 98


def test_installed_catalog_keeps_local_changes_unless_they_are_dropped(output_directory, update, tmp_path):
    newer = byname.build(
        write_table(tmp_path / "contacts.csv", ["id", "name"], [("001", "Jo"), ("7", "Grace Hopper")]), tmp_path / "b"
    )
    byname.update(output_directory, [Put("001", "Jon Smythe", "contacts"), Put("s", "Solsbury Hill", "songs")])
    assert update(output_directory, "install", newer.folder, "--on", "host")[0] == 0
    assert [
        get_first_id(output_directory, mention, "host") for mention in ("grace hoper", "jon smith", "salisbury hill")
    ] == [
        "7",
        "001",
        "s",
    ]
    assert byname.verify(output_directory, limit=20).passed
    update(output_directory, "install", newer.folder / "catalog.bin", "--drop-changes")
    assert update(output_directory, "list")[1] == "contacts\t001\tJo\ncontacts\t7\tGrace Hopper\n"
    update(output_directory, "uninstall")
    assert not [*output_directory.glob("installed*")]


def test_rebuild_with_another_model_keeps_the_changes(output_directory, update):
    byname.update(
        output_directory,
        [Install((output_directory / "catalog.bin").read_bytes()), Put("n", "Grace Hopper", "contacts")],
    )
    byname.build(EXAMPLES, output_directory, model="small")
    assert [get_first_id(output_directory, mention) for mention in ("grace hoper", "john smith", "jon smyth")] == [
        "n",
        "001",
        "001",  # the rebuilt image replaces the installed one, which was for another model
    ]
    assert not [*output_directory.glob("installed*")]
    assert [get_first_id(output_directory, mention, "host") for mention in ("grace hoper", "jon smyth")] == ["n", "001"]


@pytest.mark.parametrize(
    ("change", "expected_error"),
    [
        (Put("x", "X"), ErrorCode.ARGUMENT),
        (Put("", "X", "songs"), ErrorCode.ARGUMENT),
        (Put("x", "X\0Y", "songs"), ErrorCode.ARGUMENT),
        (Put("x", "\udc80", "songs"), ErrorCode.UTF8),
        (Put("x", "é" * 128, "songs"), ErrorCode.TOO_LARGE),
        (Put("x", "X", "songs", tuple(generate_person_names(80))), ErrorCode.TOO_LARGE),
        (Put("x", "X", "songs", description="Y"), ErrorCode.FEATURE),
        (Remove("x", "songs"), ErrorCode.NOT_FOUND),
        (Clear("films"), ErrorCode.NOT_FOUND),
        (Install(b"BYNM"), ErrorCode.TRUNCATED),
        (Install(b"name\nAnn\n"), ErrorCode.CORRUPT),
    ],
)
def test_invalid_change_rejects_the_entire_batch(output_directory, change, expected_error):
    before = read_directory_files(output_directory)
    with pytest.raises(ChangeError) as raised:
        byname.update(output_directory, [Put("ok", "Fine", "songs"), change])
    assert raised.value.code == expected_error
    assert read_directory_files(output_directory) == before


def test_usage_errors_are_reported(output_directory, update, tmp_path):
    names = write_names(tmp_path / "contacts.csv", ["Ann"])
    for arguments, cause in (
        (["put", names], "has no ids"),
        (["sync", write_names(tmp_path / "contcts.csv", ["Ann"])], "no catalog 'contcts'"),
        (["add", "x"], "takes ID NAME"),
        (["clear", "songs"], "takes no arguments"),
        (["drop", "--catalog", "songs"], "--catalog does not go with"),
        (["install", tmp_path / "nothing"], "No such file"),
    ):
        status, mention = update(output_directory, *arguments)
        assert (status, cause in mention) == (2, True), mention
    for damage in ("{", "[]", '{"records": [{"kind": "entry", "taught": [], "id": 1, "name": 2}]}'):
        (output_directory / "changes.json").write_text(damage)
        assert "reset` drops them" in update(output_directory, "list")[1]
    assert update(output_directory, "reset")[0] == 0


def test_board_keeps_its_changes_and_a_mismatched_store_is_detected(output_directory, program, update):
    with open_fake_port(Board(program)) as port:
        update(output_directory, "add", "n", "Grace Hopper", "--catalog", "contacts", "--on", port)
        assert byname.verify(output_directory, port, limit=10).passed
        update(output_directory, "add", "n", "Grace Kelly", "--catalog", "contacts")
        assert get_first_id(output_directory, "grace hoper", port) == "n"
        with pytest.raises(byname.BynameError, match="resend"):
            byname.verify(output_directory, port)
        assert update(output_directory, "resend", "--on", port)[0] == 0
        assert byname.verify(output_directory, port, limit=10).passed


def test_change_is_applied_once_if_its_reply_is_lost(output_directory, program):
    pending_losses = []
    board = Board(program, to_host=lambda data: pending_losses.pop() if pending_losses else data)
    with (
        open_fake_port(board) as port,
        connect_device(open_build_directory(output_directory), port, Timeouts(reply=0.3, attempt_count=30)) as device,
    ):
        for change in (Remove("001", "contacts"), Install((output_directory / "catalog.bin").read_bytes())):
            pending_losses.append(b"")
            assert device.updater.apply_change(change).programs
        assert device.updater.get_state().entries == 57


def test_full_microbit_rejects_a_change_and_keeps_earlier_ones(tmp_path):
    output_directory = byname.build(
        [], tmp_path, empty="people", target="microbit", model="small", features=["tags"]
    ).folder
    large_entries = [
        Put(str(index), name, tags=tuple(f"{tag:250}".replace(" ", "x") for tag in "abc"))
        for index, name in enumerate(generate_person_names(80))
    ]
    with pytest.raises(ChangeError, match=r"no room.* The \d+ changes before it were made") as raised:
        byname.update(output_directory, large_entries, "emulator")
    assert raised.value.code == ErrorCode.FULL
    assert byname.verify(output_directory, limit=5).passed
    assert get_first_id(output_directory, large_entries[10].name) == "10"


def test_default_model_leaves_flash_for_a_store_on_the_microbit(tmp_path):
    output_directory = byname.build(EXAMPLES, tmp_path, target="microbit").folder
    byname.update(output_directory, Put("n", "Grace Hopper", "contacts"), "emulator")
    assert get_first_id(output_directory, "grace hoper", "emulator") == "n"
