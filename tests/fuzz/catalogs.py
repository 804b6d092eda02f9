"""The images that the fuzzers query, edit and install."""

import json
import random
from dataclasses import replace
from functools import cache
from unittest.mock import patch

from byname.catalog.entries import Catalog, Entry, read_catalogs
from byname.core.options import ContextOptions, SeededTree
from byname.core.resources import find_model
from byname.grammar.patterns import parse_pattern
from byname.image import tree
from byname.image.write import write_image
from byname.model.model_file import load_model
from support.helpers import ROOT, generate_person_names, generate_random_unicode, generate_word
from support.opposites import ACCEPTED, REJECTED

KEYWORDS, LSH, LAZY, UNCOMPRESSED, LARGE, NAMES_ONLY, TINY, OTHER_MODEL = IMAGES = range(8)  # as in fuzz.h
LSH_OPTIONS = ContextOptions("lsh", 128, top=2)
PATTERNS = [
    "call {contacts}",
    "(play|shuffle) {songs}",
    "turn [the] {devices} (on|off)",
    "turn (on|off) [the] {devices}",
    "how far is {places} [from here]",
    "{places} weather",
    "{songs}を再生",
    "tune to {hard}",
]
STATIONS = ["Jazz 88.1", "KQED 88.5 FM", "105.1 The Buzz", "Rocky V", "Henry the 8th", "東京", "東京大阪山", "Σοφία"]


@cache
def load_hard_cases():
    return [json.loads(line) for line in (ROOT / "tests" / "reference" / "cases.jsonl").read_text("utf-8").splitlines()]


@cache
def load_word_cases():
    """Return (mention, name) pairs that need the rules for opposites and paraphrases."""
    lines = (ROOT / "tests" / "reference" / "paraphrases.jsonl").read_text("utf-8").splitlines()
    cases = map(json.loads, lines)
    paraphrases = [(mention, case["catalog"][0].partition("/")[0]) for case in cases for mention in case["mentions"]]
    return [*REJECTED, *ACCEPTED, *paraphrases]


def _read_examples(name):
    entries = (entry for path in sorted((ROOT / "examples").rglob(f"{name}.csv")) for entry in _read_entries(path))
    return tuple({entry.id: entry for entry in entries}.values())


def _read_entries(path):
    return read_catalogs([path])[0].entries


def _make_entries(names):
    return tuple(Entry(str(row), name) for row, name in enumerate(names, 1))


@cache
def create_default_catalogs():
    """Return catalogs with every column, and names that exercise each rule."""
    rng = random.Random(0)
    hard = {name for case in load_hard_cases() for name in case["catalog"] if isinstance(name, str)}
    hard |= {name for _, name in load_word_cases()}
    random_names = [generate_random_unicode(rng).strip() or "x" for _ in range(25)]
    return (
        *(Catalog(name, _read_examples(name)) for name in ("contacts", "devices", "songs", "places")),
        Catalog("hard", _make_entries([*sorted(hard), *STATIONS, *random_names, "a" * 255, "a b " * 63 + "c"])),
    )


@cache
def create_large_catalogs():
    """Return catalogs that are large enough for a tree, with many duplicate names."""
    rng = random.Random(1)
    names = [*generate_person_names(2300), *["Same Name"] * 40]
    entries = (
        Entry(str(7 * row), name, tags=("rare",) * (row % 90 == 0), qualifier=generate_word(rng) * (row > 2320))
        for row, name in enumerate(names)
    )
    return (Catalog("large", tuple(entries)),)


def create_images():
    model = load_model(find_model("default"))
    patterns = [parse_pattern(text) for text in PATTERNS]
    small_catalogs = [replace(catalog, entries=catalog.entries[:14]) for catalog in create_default_catalogs()]
    # Some songs of NAMES_ONLY in other rows, so that changes must follow them.
    songs = [entry.name for entry in small_catalogs[2].entries]
    tiny = [
        Catalog("songs", _make_entries([songs[-1], songs[0], songs[-2], "Ode to Joy", "Ode to Joy"]), has_ids=False)
    ]
    # Small leaves, so that there are more than the search's pool capacity, and some are split again.
    with patch.multiple(tree, LEAF_KEYS=6, MAX_LEAF_KEYS=12):
        large_image = write_image(
            [*create_large_catalogs(), *small_catalogs], model, ContextOptions(bits=32), patterns, "starts"
        )
    return [
        write_image(
            create_default_catalogs(), model, ContextOptions(bits=64, top=2), patterns, "words", features=["updates"]
        ),
        write_image(create_default_catalogs(), model, LSH_OPTIONS, patterns, "starts", SeededTree(grouping=2)),
        write_image(small_catalogs, model, None, patterns, None, SeededTree(1, False, False, 0, 1, lazy=True)),
        write_image(small_catalogs, model, LSH_OPTIONS, patterns, features=["reader", "updates"]),
        large_image,
        write_image(
            [Catalog(c.name, _make_entries(entry.name for entry in c.entries), has_ids=False) for c in small_catalogs],
            model,
        ),
        write_image(tiny, model),
        write_image(small_catalogs, load_model(find_model("small")), None, patterns),
    ]
