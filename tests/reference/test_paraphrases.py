"""Mentions that have a name's own words in another construction, and ties between names that have them all.

Each line of paraphrases.jsonl (model-labelled) has a catalog of "name" or "name/qualifier" items, and maps each
mention to the expected item, "ambiguous" or "not a match".
"""

import json
import random

import pytest

import byname
from byname import Put, Status
from byname.core.resolver import Query
from byname.languages.word_classes import NUMBER_HOMOPHONES, WORD_CLASSES
from byname.model.parameters import MAX_SPARSE_ENTRIES
from byname.text.normalize import normalize_text
from support.helpers import ROOT, assert_device_equals_reference, create_reference, generate_person_names, write_table

CASES = [
    json.loads(line)
    for line in (ROOT / "tests" / "reference" / "paraphrases.jsonl").read_text(encoding="utf-8").splitlines()
]
COLUMNS = ["id", "name", "qualifier", "tags"]
# One catalog holds all the cases, and a tag selects one.
ROWS = [
    (f"{case_index}.{index}", *item.partition("/")[::2], str(case_index))
    for case_index, case in enumerate(CASES)
    for index, item in enumerate(case["catalog"])
]


@pytest.fixture(scope="module", params=["compiled", "added"])
def build_directory(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp("paraphrases")
    (directory / "patterns.txt").write_text("select {names} now\n")
    rows = ROWS if request.param == "compiled" else [("first", "Zanzibar", "Ocean", "unused")]
    catalog_path = write_table(directory / "names.csv", COLUMNS, rows)
    output_directory = byname.build(catalog_path, directory / "out", patterns=directory / "patterns.txt").folder
    if request.param == "added":
        puts = [Put(id_, name, "names", qualifier=qualifier, tags=(tag,)) for id_, name, qualifier, tag in ROWS]
        byname.update(output_directory, puts)
    return output_directory


def format_outcome(answer, expected):
    if answer.status == Status.MATCH:
        return "/".join(filter(None, (answer.candidates[0].name, answer.candidates[0].qualifier)))
    return "not a match" if expected == "not a match" else answer.status.value


@pytest.mark.parametrize("backend", ["reference", "host"])
def test_cases_give_the_expected_outcome_alone_and_in_a_sentence(build_directory, backend):
    failures = []
    with byname.load(build_directory, backend) as resolver:
        for case_index, case in enumerate(CASES):
            for mention, expected in case["mentions"].items():
                answers = (
                    resolver.resolve(mention, tags=str(case_index)),
                    resolver.find(f"select {mention} now", tags=str(case_index)),
                )
                outcomes = {format_outcome(answer, expected) for answer in answers}
                if outcomes != {expected}:
                    failures.append((case["kind"], mention, expected, outcomes))
    assert failures == []


def test_paraphrases_are_found_in_a_large_catalog(model):
    expected = {
        "the eagles": "Eagles",
        "doors": "The Doors",
        "lumen": "Lumen 4K",
        "seventeenth spotlight": "Spotlight 17",
        "spotlight number forty two": "Spotlight 42",
        "spotlight ate": "Spotlight 8",
        "lamp in the kitchen": "Kitchen Lamp",
        "the dance": None,  # a large catalog has most single words by chance
    }
    names = [
        "Eagles",
        "The Doors",
        "Lumen 4K",
        "Lumen Junior",
        "Kitchen Lamp",
        "Kitchen Light Strip",
        "Dance Hall Days",
    ]
    names += [f"Spotlight {number}" for number in range(1, 60)]
    resolver = create_reference(model, [*generate_person_names(MAX_SPARSE_ENTRIES), *names])
    answers = {mention: resolver.resolve(mention) for mention in expected}
    assert {m: a.candidates[0].name if a.status == Status.MATCH else None for m, a in answers.items()} == expected


def test_class_words_are_written_as_keys(model):
    words = [*WORD_CLASSES, *NUMBER_HOMOPHONES]
    assert [normalize_text(model.tables, word) for word in words] == words


@pytest.mark.parametrize("padding_count", [0, MAX_SPARSE_ENTRIES])
def test_c_equals_the_reference_on_random_constructions(padding_count, tmp_path):
    rng = random.Random(padding_count)
    words = "lamp lamps light lights spotlight switch switches kitchen lounge 2 4 second 4th b Ⓖ Ⓢ".split()  # noqa: SIM905
    words = [*words * 3, *rng.sample(sorted(WORD_CLASSES), 12), "i v", "x i", "eye", "vee"]
    words += ["the", "the", "in", "no", "number", "for"]

    def make_text():
        return " ".join(rng.choices(words, k=rng.choice((1, 2, 2, 3, 3, 4, 9))))

    def make_mention():
        parts = " ".join(rng.choice(rows[:300])).split()
        parts.insert(rng.randint(0, len(parts)), rng.choice(words))
        split_index = rng.choice((0, rng.randrange(len(parts))))
        return " ".join((parts[split_index:] + parts[:split_index])[rng.randrange(2) :])

    rows = [(make_text(), rng.choice(("", "", "Kitchen", "The Lounge"))) for _ in range(300)]
    rows += [(name, "") for name in generate_person_names(padding_count)]
    directory = byname.build(write_table(tmp_path / "names.csv", ["name", "qualifier"], rows), tmp_path / "out").folder
    assert_device_equals_reference(
        directory, "host", (Query(rng.choice((make_text, make_mention))()) for _ in range(300))
    )


def test_long_qualified_devices_stay_within_the_cost_bound(tmp_path):
    """These names are reworded and paired several times, and a partial cover makes the whole shortlist be read."""
    rng = random.Random(0)
    words = ["lamp", "lounge", "no", "to", "b", "7", "hd", "lamps", "in"]
    rows = [[" ".join(rng.choices(words, k=rng.choice((3, 40)))) for _ in range(2)] for _ in range(80)]
    table = write_table(tmp_path / "devices.csv", ["name", "qualifier"], rows)
    directory = byname.build(table, tmp_path / "out", target="cortex-m4", updates=False).folder
    mentions = ["lights", "the lights", "light in the b", "no no no no no no no lights", "lights to to to to to to i v"]
    with byname.load(directory, "emulator") as device:
        max_instructions = max(device.resolve(mention).instructions for mention in mentions)
    assert max_instructions <= json.loads((directory / "report.json").read_text())["worst_m4_instructions"]
    assert_device_equals_reference(directory, "cortex-m4", map(Query, mentions))
