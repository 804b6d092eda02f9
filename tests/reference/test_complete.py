import json
import random
import re
import unicodedata

import pytest

import byname
from byname import BynameError
from byname.core.limits import MAX_NEXT
from byname.core.resolver import PrefixQuery
from support.helpers import assert_device_equals_reference, generate_random_unicode, generate_word, run_cli, write_table

COLUMNS = ["name", "popularity", "tags"]
SONGS = [
    ("Bohemian Rhapsody", 50, "rock"),
    ("Bohemian Like You", 70, ""),
    ("La Bohème", 60, ""),
    ("The Boxer", 10, "rock"),
    ("BÖH", 1, ""),
    ("Theme One", 5, ""),
    ("Boho Boho", 50, ""),
]


@pytest.fixture(scope="module", params=[None, "starts", "words"])
def output_directory(tmp_path_factory, request):
    temp_directory = tmp_path_factory.mktemp("complete")
    return byname.build(
        write_table(temp_directory / "songs.csv", COLUMNS, SONGS), temp_directory / "out", speller=request.param
    ).folder


@pytest.mark.parametrize("on", ["reference", "host"])
def test_complete_returns_entries_and_next_characters(output_directory, on):
    with byname.load(output_directory, on) as speller:

        def get_visible_names(prefix, **options):
            found = speller.complete(prefix, **options)
            return [entry.name for entry in found.candidates], found.count, found.next_characters

        assert get_visible_names("BOH") == (["Bohemian Like You", "Bohemian Rhapsody", "Boho Boho", "BÖH"], 4, "eo")
        assert get_visible_names("bohè", words=True) == (
            ["Bohemian Like You", "La Bohème", "Bohemian Rhapsody"],
            3,
            "m",
        )
        assert get_visible_names("boho", words=True) == (["Boho Boho"], 1, " ")
        assert get_visible_names("box") == get_visible_names("The Box") == (["The Boxer"], 1, "e")
        assert get_visible_names("the") == (["The Boxer", "Theme One"], 2, " m")
        assert get_visible_names("the ") == get_visible_names("The ", words=True) == (["The Boxer"], 1, "b")
        assert get_visible_names("bohemian ")[1:] == (2, "lr")
        assert get_visible_names("b", tags="rock", limit=1) == (["Bohemian Rhapsody"], 2, "o")
        assert get_visible_names("")[1:] == (7, "blt")
        assert get_visible_names("bohx") == ([], 0, "")
        assert speller.complete("x" * 256).status == "too_long"
        for options in ({"limit": 0}, {"cursor": 99}):
            with pytest.raises(BynameError):
                speller.complete("b", **options)


def test_complete_command_paginates(output_directory):
    first = json.loads(run_cli("complete", output_directory, "boh", "--json", "--limit", 3)[1])
    assert (first["count"], len(first["candidates"]), first["next_characters"]) == (4, 3, "eo")
    assert run_cli("complete", output_directory, "boh", "--cursor", first["cursor"])[1].splitlines()[1:] == [
        "  BÖH  [songs 5]",
        "Next: e o",
    ]


def complete_by_brute_force(rows, prefix, words, tag):
    """Shares no code with byname."""

    def fold_text(text):
        return "".join(char for char in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(char))

    prefix = fold_text(prefix).removeprefix("the ") or fold_text(prefix)
    fits = re.compile(f"(?={'(?<![^ ])' if words else '(?:^|(?<=^the ))'}{prefix}(.?))")
    found = [(row, fits.findall(fold_text(name))) for row, (name, _, tags) in enumerate(rows) if tag in ("", tags)]
    order = sorted((row for row, after in found if after), key=lambda row: -rows[row][1])
    return [str(row + 1) for row in order], "".join(sorted({char for _, after in found for char in after}))


@pytest.mark.parametrize("speller", ["starts", "words"])
def test_index_agrees_with_brute_force_on_every_page(speller, tmp_path):
    rng = random.Random(0)
    words = [*(generate_word(rng) for _ in range(30)), "The", "The", "Éa", "ea", "𠀀", *map(chr, range(0x4E00, 0x4E50))]
    rows = [
        (
            " ".join(rng.choices(words[: rng.choice((3, 35, 999))], k=rng.randint(1, 3))),
            rng.choice((0, rng.randrange(1_000_000))),
            rng.choice(("", "", "kept")),
        )
        for _ in range(5000)
    ]
    built = byname.build(write_table(tmp_path / "names.csv", COLUMNS, rows), tmp_path / "out", speller=speller)
    with byname.load(built.folder, "host") as device:
        for _ in range(120):
            prefix, by_word = rng.choice(rows)[0][: rng.choice((0, 1, 2, 4, 9, 14, 99))], rng.random() < 0.5
            tag, limit = rng.choice(("", "", "kept")), rng.choice((1, 8, 40, 300))
            ids, after = complete_by_brute_force(rows, prefix, by_word, tag)
            found = device.complete(prefix, words=by_word, tags=tag, limit=limit)
            assert ([entry.id for entry in found.candidates], found.count) == (ids[:limit], len(ids))
            assert (found.next_characters, found.more_characters) == (after[:MAX_NEXT], len(after) > MAX_NEXT)
            assert (found.cursor is not None) == (len(ids) > limit)


@pytest.mark.parametrize(("target", "speller"), [("host", None), ("host", "words"), ("cortex-m0", "words")])
def test_device_equals_the_reference_on_random_unicode_in_several_catalogs(target, speller, tmp_path):
    rng = random.Random(target)
    rows = [(generate_random_unicode(rng)[:30].strip() or "x", rng.choice(("", 7, 10**12)), "") for _ in range(400)]
    parts = {"a": rows[:1], "b": rows[1:80], "c": [*rows[80:], *[("!", 1, "")] * 30, ("%" * 28 + "𠀀" * 3, 1, "")]}
    files = [write_table(tmp_path / f"{name}.csv", COLUMNS, catalog_rows) for name, catalog_rows in parts.items()]
    output_directory = byname.build(files, tmp_path / "out", target=target, speller=speller, model="small").folder
    queries = (
        PrefixQuery(
            rng.choice(parts["c"])[0][: rng.choice((0, 1, 2, 3, 50))],
            rng.choice((None, "b")),
            accept=rng.choice((None, lambda _, id_: int(id_) % 3 == 0)),
            words=rng.random() < 0.5,
            limit=rng.randint(1, 16),
            cursor=rng.choice((0, rng.randrange(400))),
        )
        for _ in range(150)
    )
    assert_device_equals_reference(output_directory, target, queries)
