"""A mention never matches a name that it contradicts, and still matches the name that it means."""

import json
import random
import shutil
from pathlib import Path

import pytest

import byname
from byname import AddSynonym, Put
from byname.core.resolver import Query, SentenceQuery
from byname.core.resources import BUNDLED_MODELS, find_model
from byname.harness.verification import compare_answers
from byname.model.model_file import load_model
from byname.text.perturb import generate_variant
from support.helpers import assert_device_equals_reference, create_reference, truncate_text, write_names, write_table
from support.opposites import ACCEPTED, REJECTED

DIRECTORY = Path(__file__).parent
CASES = [json.loads(line) for line in (DIRECTORY / "opposites_cases.jsonl").read_text("utf-8").splitlines()]
PAIRS = [
    line.split(" | ") for line in (DIRECTORY / "opposites_pairs.txt").read_text("utf-8").splitlines() if " | " in line
]
OTHER_NAMES = ["Garden Pump", "Studio Radio"]


def get_match(answer):
    return answer.candidates[0].name if answer.status == "match" else None


@pytest.fixture(scope="module", params=BUNDLED_MODELS)
def bundled_model(request):
    return load_model(find_model(request.param))


def test_opposite_of_the_only_side_is_not_a_match(bundled_model):
    cases = [(case["mention"], case["catalog"]) for case in CASES]
    rejected = [*REJECTED, *PAIRS, *map(reversed, PAIRS)]
    cases += [(mention.lower(), [name, *OTHER_NAMES]) for mention, name in rejected]
    matches = {mention: get_match(create_reference(bundled_model, names).resolve(mention)) for mention, names in cases}
    assert {mention: name for mention, name in matches.items() if name} == {}


@pytest.mark.parametrize(("mention", "name"), ACCEPTED)
def test_mention_without_a_contradiction_is_a_match(model, mention, name):
    assert get_match(create_reference(model, [name, *OTHER_NAMES]).resolve(mention)) == name


def test_each_side_matches_itself_beside_its_opposite(model):
    names = [name for pair in PAIRS for name in pair]
    reference = create_reference(model, names)
    expected = {name.lower(): name for name in names} | {
        "parking level minus two": "Parking Level -2",
        "parking level two": "Parking Level 2",
        "offset negative five": "Offset -5",
        "brightness minus": "Brightness -",
        "brightness": None,
        "north bound rampe": "Northbound Ramp",
        "undock robbot": "Undock Robot",
    }
    assert {mention: get_match(reference.resolve(mention)) for mention in expected} == expected


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("opposites")
    names = dict.fromkeys([*(name for name, _ in PAIRS), *(name for _, name in REJECTED + ACCEPTED)])
    rows = [("Fan", "Kitchen", ""), ("Heater", "Upstairs", ""), ("Siren", "", "Enable Intruder Horn")]
    catalogs = [
        write_names(directory / "names.csv", names),
        write_table(directory / "devices.csv", ["name", "qualifier", "synonyms"], rows),
    ]
    (directory / "patterns.txt").write_text("play {names}\nnever play {names}\nturn on [the] {devices}\n{names}\n")
    return byname.build(catalogs, directory / "out", patterns=directory / "patterns.txt").folder


@pytest.mark.parametrize("location", ["reference", "host"])
def test_find_rejects_a_negation_unless_the_pattern_has_it(output_directory, location):
    expected = {
        "turn on the fan in the kitchen": "Fan",
        "turn on the fan not in the kitchen": None,
        "turn on the heater downstairs": None,
        "turn on the disable intruder horn": None,
        "play anything but bohemian rhapsody": None,
        "don't play bohemian rhapsody": None,
        "never play bohemian rapsody": "Bohemian Rhapsody (Album Version)",
        "play not afraid": "Not Afraid",
    }
    with byname.load(output_directory, location) as resolver:
        assert {sentence: get_match(resolver.find(sentence)) for sentence in expected} == expected


def test_added_entries_and_synonyms_are_checked(output_directory, tmp_path):
    expected = {
        "unseal cargo hatch": None,
        "seal cargo hach": "Seal Cargo Hatch",
        "deck three": "Deck 3",
        "deck minus three": "Deck -3",
        "berth nine": None,
        "spotlight west wing": None,
        "disconnect blower motor": None,
        "connect blower moter": "Fan",
    }
    directory = shutil.copytree(output_directory, tmp_path / "out")
    fan_id = byname.load(directory).resolve("fan").candidates[0].id
    names = ["Seal Cargo Hatch", "Deck 3", "Deck -3", "Berth -9"]
    changes = [Put(f"new{index}", name, "devices") for index, name in enumerate(names)]
    changes += [Put("spot", "Spotlight", "devices", qualifier="East Wing")]
    byname.update(directory, [*changes, AddSynonym(fan_id, "connect blower motor", "devices")])
    with byname.load(directory) as reference, byname.load(directory, "host") as device:
        assert {mention: get_match(device.resolve(mention)) for mention in expected} == expected
        assert [compare_answers(reference, device, Query(mention)) for mention in expected] == [None] * len(expected)


def test_runtime_equals_the_reference(output_directory):
    rng = random.Random(0)
    mentions = [other for _, other in PAIRS] + [mention for mention, _ in REJECTED + ACCEPTED]
    pieces = "not no un de less free in law of wife great 's ’S - − -1 x-2 (-.5) a- minus north east up on 5 ) ."
    for text in rng.choices([*mentions, *(name for name, _ in PAIRS)], k=300):
        words = generate_variant(text, rng).split() if rng.random() < 0.3 else text.split()
        for piece in rng.choices(pieces.split(), k=rng.choice((1, 1, 1, 2, 3, 20))):
            words.insert(rng.randint(0, len(words)), piece)
        mentions.append(truncate_text(" ".join(words).replace(" '", "'").replace(" ’", "’")))
    assert_device_equals_reference(
        output_directory, "host", [*map(Query, mentions), *map(SentenceQuery, mentions[::10])]
    )
