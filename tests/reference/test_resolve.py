"""The results of the reference. The device tests check that the C runtime returns the same."""

import json
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import byname
from byname import BynameError, Status
from byname.core.resources import find_model
from byname.model.model_file import load_model, serialize_model
from byname.text.perturb import perturb_character
from support.helpers import ROOT, create_reference, generate_person_names, generate_word

CASES = [
    json.loads(line) for line in (ROOT / "tests" / "reference" / "cases.jsonl").read_text(encoding="utf-8").splitlines()
]
HOME = [
    "Living Room Lamp",
    "Living Room Lamp 2",
    "Kitchen Ceiling Light",
    "Kitchen Fridge",
    "Basement Vacuum",
    "Front Door",
    "Master Bedroom Blinds",
    "Zone 2 Valve 3",
]


@pytest.fixture(scope="module")
def large_reference(model):
    """Ten thousand contacts."""
    known = ["Elizabeth Moss", "Robert Okafor", "Bill Tanaka", "Zelda Featherstonehaugh", "Quentin Li", "Quentin Marsh"]
    names = generate_person_names(10_000) + known
    return names, create_reference(model, names)


def get_matched_name(resolver, mention, **options):
    answer = resolver.resolve(mention, **options)
    return answer.candidates[0].name if answer.status == Status.MATCH else None


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_case_has_the_expected_answer(model, case):
    resolver = create_reference(model, case["catalog"])
    assert get_matched_name(resolver, case["mention"]) == case["expected"]
    if case["status"] == "ambiguous":
        assert resolver.resolve(case["mention"]).status == Status.AMBIGUOUS


@pytest.mark.parametrize(
    ("mention", "name"),
    [
        ("lounge light", "Living Room Lamp"),
        ("lounge light two", "Living Room Lamp 2"),
        ("the refrigerator in the kitchen", "Kitchen Fridge"),
        ("cellar hoover", "Basement Vacuum"),
        ("main bedroom shades", "Master Bedroom Blinds"),
        ("kitchen sealing lite", "Kitchen Ceiling Light"),
        ("back door", None),
        ("garage ceiling light", None),
        ("kitchen ceiling fan", None),
        ("guest bedroom blinds", None),
        ("living room lamp three", None),
        ("zone three valve two", None),
        ("what time is it", None),
    ],
)
def test_canonical_form_matches_only_the_intended_device(model, mention, name):
    assert get_matched_name(create_reference(model, HOME), mention) == name


@pytest.mark.parametrize(
    ("mention", "name"),
    [
        ("rocky five", "Rocky V"),
        ("rocky the third", "Rocky III"),
        ("rocky four", None),
        ("rocky x", None),
        ("saw v", "Saw 5"),
        ("saw c", None),
        ("malcolm ex", "Malcolm X"),
        ("henry the eighth", "Henry VIII"),
        ("henry the seventh", None),
        ("nineteen eighty four", "1984"),
        ("nineteen eighty five", None),
        ("2nd floor", "Second Floor"),
        ("room one oh one", "Room 101"),
        ("room one ten", None),
        ("ay see dee see", "AC/DC"),
    ],
)
def test_numbers_and_letters_match_in_any_form_but_not_other_values(model, mention, name):
    names = ["Rocky V", "Rocky III", "Saw 5", "Malcolm X", "Henry VIII", "1984", "Second Floor", "Room 101", "AC/DC"]
    assert get_matched_name(create_reference(model, names), mention) == name


@pytest.mark.parametrize("model_name", ["default", "small"])
def test_one_shared_word_does_not_make_another_person_a_match(model_name):
    resolver = create_reference(
        load_model(find_model(model_name)), ["Mark Wojtanowski", "Christopher Hobbs", "Ann Lee"]
    )
    absent_names = ["diana wojtanowski", "paul wojtanowsky", "christopher lennox", "wojtanowski, helen"]
    assert [get_matched_name(resolver, mention) for mention in absent_names] == [None] * 4
    assert get_matched_name(resolver, "marc wojtanowski") == "Mark Wojtanowski"
    assert get_matched_name(resolver, "christopher hops") == "Christopher Hobbs"


def test_exact_name_outranks_a_synonym(model):
    resolver = create_reference(model, ["Lounge Lamp", "Living Room Lights"])
    assert get_matched_name(resolver, "lounge lamp") == "Lounge Lamp"
    assert resolver.resolve("living room light").candidates[0].name == "Living Room Lights"


@pytest.mark.parametrize(
    ("mention", "name"),
    [
        ("liz moss", "Elizabeth Moss"),
        ("liz", "Elizabeth Moss"),
        ("bob okafore", "Robert Okafor"),
        ("william tanaka", "Bill Tanaka"),
        ("zelda", "Zelda Featherstonehaugh"),
        ("featherstonehaugh", "Zelda Featherstonehaugh"),
        ("Moss, Elizabeth", "Elizabeth Moss"),
    ],
)
def test_people_are_found_among_ten_thousand(large_reference, mention, name):
    assert get_matched_name(large_reference[1], mention) == name


def test_shared_first_name_is_ambiguous_among_ten_thousand(large_reference):
    names, resolver = large_reference
    assert {found.name for found in resolver.resolve("quentin").candidates[:2]} == {"Quentin Li", "Quentin Marsh"}
    shared = [first_name for first_name, count in Counter(name.split()[0] for name in names).items() if count > 1]
    assert {resolver.resolve(first_name).status for first_name in [*shared[:100], "quentin"]} == {Status.AMBIGUOUS}


def test_tree_finds_mistyped_names_among_ten_thousand(large_reference):
    names, resolver = large_reference
    rng = random.Random(1)
    assert sum(resolver.resolve(perturb_character(name, rng)).candidates[0].name == name for name in names[:200]) >= 194


@pytest.mark.parametrize(("first", "size", "lengths"), [(0x430, 32, (6, 12)), (0x4E00, 3000, (3, 5))])
def test_one_wrong_character_still_matches_in_other_scripts(model, first, size, lengths):
    rng = random.Random(2)
    letters = [chr(first + index) for index in range(size)]
    names = ["".join(rng.choices(letters, k=rng.randint(*lengths))) for _ in range(10_000)]
    resolver, right = create_reference(model, names), 0
    for name in names[:200]:
        index = rng.randrange(len(name))
        right += resolver.resolve(name[:index] + rng.choice(letters) + name[index + 1 :]).candidates[0].name == name
    assert right >= 180


def test_higher_strictness_never_adds_a_match(large_reference):
    names, resolver = large_reference
    rng = random.Random(3)
    mentions = [perturb_character(perturb_character(perturb_character(name, rng), rng), rng) for name in names[:60]]
    loose, default, strict = (
        {m for m in mentions if get_matched_name(resolver, m, strictness=s)} for s in (-100, 0, 100)
    )
    assert strict < default < loose


def test_title_matches_without_its_brackets_and_the_full_name_ranks_first(model):
    resolver = create_reference(model, ["Hello (Remix)", "Hello", "Dune: Messiah [Book 2]"])
    assert get_matched_name(resolver, "hello") == "Hello"
    assert get_matched_name(resolver, "doon") == "Dune: Messiah [Book 2]"


def test_thousands_of_duplicates_are_ambiguous_and_hide_no_other_entry(model):
    resolver = create_reference(model, ["Track"] * 3000 + ["Trick Shot"])
    answer = resolver.resolve("track")
    assert (answer.status, [found.id for found in answer.candidates]) == (Status.AMBIGUOUS, ["1", "2", "3", "4", "5"])
    assert get_matched_name(resolver, "trik shot") == "Trick Shot"


def test_small_model_resolves_mentions():
    resolver = create_reference(load_model(find_model("small")), ["John Smith", "Kathryn O'Brien", "Maria Delgado"])
    assert [get_matched_name(resolver, mention_text) for mention_text in ("jon smyth", "catherine obrian")] == [
        "John Smith",
        "Kathryn O'Brien",
    ]


def test_query_can_be_restricted_to_a_catalog(host_build):
    resolver = byname.load(host_build)
    assert resolver.resolve("john smith").candidates[0] == byname.Candidate(
        "contacts", "001", "John Smith", 10_000, "", 0.9975
    )
    assert {found.catalog for found in resolver.resolve("john smith", catalog="songs").candidates} == {"songs"}
    with pytest.raises(BynameError, match=r"no catalog 'films'.*'contacts', 'devices', 'songs'"):
        resolver.resolve("x", catalog="films")


def test_synonym_resolves_to_its_entry(host_build):
    assert get_matched_name(byname.load(host_build), "reeding lamp") == "Living Room Lamp 2"


def test_mention_length_limit_is_in_bytes(host_build):
    resolver = byname.load(host_build)
    assert resolver.resolve("é" * 127 + "a").status == Status.NO_MATCH
    assert resolver.resolve("é" * 128) == byname.Answer("é" * 128, Status.TOO_LONG, ())
    assert resolver.resolve(" ") == byname.Answer(" ", Status.NO_MATCH, ())


@pytest.mark.parametrize(
    ("mention", "name", "distractor"),
    [
        ("sean begum", "Shaun Begum", "Sian Begum"),
        ("jessica owen", "Jessica Owens", "Jessica Allen"),
        ("jeff lee", "Geoff Leigh", "Jeff Lowe"),
    ],
)
def test_similar_pronunciation_outranks_similar_spelling(model, mention, name, distractor):
    assert create_reference(model, [distractor, name]).resolve(mention).candidates[0].name == name


def test_unknown_alias_ranks_the_name_with_its_rare_words_first(model):
    clubs = [f"Club Atletico {name}" for name in generate_person_names(60)]
    answer = create_reference(model, [*clubs, "Boca Juniors", "Boca Raton"]).resolve(
        "Club Atletico Boca Juniors de Buenos Aires"
    )
    assert (answer.status, answer.candidates[0].name) == ("no_match", "Boca Juniors")


def test_shared_short_word_does_not_outrank_a_similar_pronunciation(model):
    resolver = create_reference(model, [*generate_person_names(300), "Bolt", "Baltimore"])
    answer = resolver.resolve("bolt emerge")
    assert (answer.status, answer.candidates[0].name) == (Status.AMBIGUOUS, "Baltimore")


@pytest.mark.parametrize(("mention", "name"), [("cab", "GP"), ("cars", "Says"), ("bully", "Buy")])
def test_short_mention_does_not_match_a_different_pronunciation(model, mention, name):
    answer = create_reference(model, [name, "Elizabeth Moss", "Quentin Li"]).resolve(mention)
    assert (answer.status, answer.candidates[0].name) == (Status.NO_MATCH, name)


@pytest.mark.parametrize("words", [5, 9, 16, 17, 35, 60])
def test_long_title_with_a_thesaurus_word_is_found(model, words):
    rng = random.Random(words)
    titles = [" ".join(generate_word(rng)[: 240 // words - 1] for _ in range(words)) + " Lounge" for _ in range(30)]
    resolver = create_reference(model, titles)
    assert [get_matched_name(resolver, "Z" + title[1:]) for title in titles] == titles


def test_ranker_that_rewards_omitted_words_is_rejected(model, tmp_path):
    (tmp_path / "model.npz").write_bytes(
        serialize_model(replace(model, ranker=replace(model.ranker, omitted_word_score=1)))
    )
    with pytest.raises(BynameError, match="rewards omitted words"):
        load_model(tmp_path / "model.npz")


def test_pronunciation_tree_with_invalid_branches_is_rejected(model):
    table = model.tables.pronunciation
    table.check_tables()
    for corrupt_nodes in (table.nodes[:-9], table.nodes & ~np.uint32(0x3FFF) | 128, table.nodes | 15 << 28):
        with pytest.raises(ValueError, match="index out of range"):
            replace(table, nodes=corrupt_nodes).check_tables()
