"""Qualifiers, tags and filters."""

import json
import random

import pytest

import byname
from byname import BynameError
from byname.text.perturb import perturb_spelling
from support.helpers import REMOTE, create_reference, generate_person_names, run_cli, write_names, write_table


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    return byname.build(
        sorted(REMOTE.glob("*.csv")), tmp_path_factory.mktemp("remote"), patterns=REMOTE / "patterns.txt"
    ).folder


@pytest.fixture(scope="module", params=["reference", "host"])
def resolver(output_directory, request):
    with byname.load(output_directory, request.param) as opened:
        yield opened


@pytest.mark.parametrize(
    ("mention", "id_"),
    [
        ("hello by adele", "1"),
        ("hello by lionel ritchy", "2"),
        ("hallo buy evan essence", "3"),
        ("adele hello", "1"),
        ("stand by me by oasis", "8"),
        ("stand by me ben e king", "7"),
        ("help by the beetles", "9"),
        ("bohemian rapsody", "4"),
        ("the fan in the studio", "fan.studio"),
        ("kitchen fan", "fan.kitchen"),
        ("kettle", "switch.kettle"),
        ("porch light on the porch", "light.porch"),
        ("front desk at the harbor hotel", "reception-harbour"),
    ],
)
def test_qualifier_in_the_mention_is_matched(resolver, mention, id_):
    answer = resolver.resolve(mention)
    assert (answer.status, answer.candidates[0].id) == ("match", id_)


@pytest.mark.parametrize("mention", ["hello", "hullo"])
def test_duplicate_name_is_ambiguous_and_candidates_have_qualifiers(resolver, mention):
    answer = resolver.resolve(mention)
    assert answer.status == "ambiguous"
    assert [entry.qualifier for entry in answer.candidates[:3]] == ["Adele", "Lionel Richie", "Evanescence"]


@pytest.mark.parametrize(
    "mention", ["kettle in the studio", "fan in the garage", "bohemian rhapsody by muse", "queen", "the dandy warhols"]
)
def test_another_qualifier_or_a_qualifier_alone_is_not_a_match(resolver, mention):
    assert resolver.resolve(mention).status != "match"


def test_tags_and_the_callback_filter_exact_and_misheard_names(resolver):
    for mention in ("ceiling light", "sealing light"):
        for restriction in ({"tags": ["upstairs", "light"]}, {"accept": lambda _, id_: id_.endswith("studio")}):
            answer = resolver.resolve(mention, **restriction)
            assert (answer.status, answer.candidates[0].id) == ("match", "light.studio")
            assert all(entry.id.endswith("studio") for entry in answer.candidates)
    assert resolver.find("turn the fan on", tags="downstairs").candidates[0].id == "fan.kitchen"
    for restriction in ({"tags": "up"}, {"tags": "upstairs|outside"}, {"accept": lambda *_: False}):
        assert resolver.resolve("fan", **restriction) == byname.Answer("fan", "no_match", ())
    with pytest.raises(BynameError, match="up to 8 tags"):
        resolver.resolve("fan", tags=[*"abcdefghi"])


def test_resolve_command_filters_by_tags_and_ids(output_directory):
    for option in (("--tag", "upstairs"), ("--only", "fan.studio")):
        answer = json.loads(run_cli("resolve", output_directory, "fan", "--json", *option)[1])
        assert (answer["status"], answer["candidates"][0]["qualifier"]) == ("match", "Studio")


def test_selective_filter_loses_no_recall(model, tmp_path):
    rng, names = random.Random(0), sorted(set(generate_person_names(6000)))
    accepted_names = names[::100]
    full_build = byname.build(write_names(tmp_path / "names.csv", names), tmp_path / "out").folder
    mentions = [
        (perturb_spelling(perturb_spelling(perturb_spelling(name.split()[1], rng), rng), rng), name)
        for name in accepted_names * 2
    ]

    def count_hits(resolver, **restriction):
        return sum(resolver.resolve(mention, **restriction).candidates[0].name == name for mention, name in mentions)

    with byname.load(full_build, "host") as device:
        assert (
            count_hits(device, accept=lambda _, id_: int(id_) % 100 == 1)
            >= count_hits(create_reference(model, accepted_names)) - 1
        )


def test_filter_does_not_hide_a_second_entry_with_the_same_first_name(tmp_path):
    names = [*(f"Maria {name.split()[1]}" for name in generate_person_names(8, 1)), *generate_person_names(5000)]
    resolver = byname.load(byname.build(write_names(tmp_path / "n.csv", names), tmp_path / "out").folder)
    assert resolver.resolve("maria", accept=lambda _, id_: int(id_) not in range(2, 8)).status == "ambiguous"
    assert resolver.resolve("maria", accept=lambda _, id_: int(id_) >= 8).candidates[0].id == "8"


def test_too_many_tags_are_rejected(tmp_path):
    with pytest.raises(BynameError, match="1,001 different tags"):
        byname.build(write_table(tmp_path / "n.csv", ["name", "tags"], (("x", n) for n in range(1001))), tmp_path / "o")
