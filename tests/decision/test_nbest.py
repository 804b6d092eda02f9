"""N-best lists, through Python, the command line and the C runtime."""

import json
import math
import random

import pytest

import byname
from byname import BynameError, Hypothesis, Put, Status
from byname.core.resolver import Query
from byname.text.perturb import generate_variant, perturb_character
from support.helpers import (
    REMOTE,
    assert_device_equals_reference,
    create_reference,
    generate_person_names,
    run_cli,
    write_names,
    write_table,
)

NAMES = generate_person_names(1500)


def corrupt_name(name, error_count, rng):
    for _ in range(error_count):
        name = perturb_character(name, rng)
    return name


def summarize_answer(answer):
    return answer.status, answer.candidates[0].name


def test_further_hypotheses_raise_recall_and_right_matches(model):
    resolver, rng = create_reference(model, NAMES), random.Random(0)
    lists = [[corrupt_name(name, 6, rng) for _ in range(5)] for name in NAMES[:80]]
    first, fused = ([summarize_answer(resolver.resolve(texts[:count])) for texts in lists] for count in (1, 5))
    recalls = [
        sum(found == name for (_, found), name in zip(answers, NAMES, strict=False)) for answers in (first, fused)
    ]
    matches = [
        [found == name for (status, found), name in zip(answers, NAMES, strict=False) if status == Status.MATCH]
        for answers in (first, fused)
    ]
    assert recalls[1] >= recalls[0] + 5
    assert len(matches[1]) > len(matches[0])
    assert all(matches[1])


def test_repeated_empty_and_overlong_hypotheses_change_nothing(model):
    resolver = create_reference(model, ["John Smith", "Joan Smart"])
    expected = resolver.resolve("jon smyth")
    assert resolver.resolve(["jon smyth"]) == resolver.resolve(["jon smyth", "Jon Smyth.", "", "x" * 300]) == expected
    assert resolver.resolve(["x" * 300, "john smith"]).status == Status.TOO_LONG


def test_scores_count_only_by_their_differences(model):
    resolver = create_reference(model, ["Steven Bell", "Stephen Bell", "Ann Lee"])

    def get_probability(first_score, second_score):
        answer = resolver.resolve([Hypothesis("steven bell", first_score), Hypothesis("stephen bell", second_score)])
        return next(found.probability for found in answer.candidates if found.name == "Steven Bell")

    assert get_probability(-1, -5) == get_probability(-1001, -1005) > get_probability(-1, -1.1)


@pytest.mark.parametrize(
    ("texts", "name"),
    [
        (["unlock front door", "lock front door", "lock the front door"], "Lock Front Door"),
        (["lamp three", "lamp two", "lamp 2", "lamp too"], "Lamp 2"),
        (["alarm off", "alarm on", "alarm on please"], "Alarm On"),
    ],
)
def test_later_hypothesis_never_overrules_a_contradiction(model, texts, name):
    resolver = create_reference(model, [name, "Ann Lee"])
    assert resolver.resolve(texts[1]).status == Status.MATCH
    assert resolver.resolve(texts, min_probability=0).status != Status.MATCH


@pytest.mark.parametrize(
    ("hypotheses", "message"),
    [
        ([], "1 to 8 hypotheses, got 0"),
        (["x"] * 9, "1 to 8 hypotheses, got 9"),
        ([Hypothesis("x", -1), "y"], "all hypotheses or none must have a log_probability, got 1 of 2"),
        ([Hypothesis("x", math.nan)], "finite number, got nan"),
        (["x", b"\xff"], "not valid UTF-8"),
    ],
)
def test_malformed_list_is_rejected(host_build, hypotheses, message):
    with pytest.raises(BynameError, match=message):
        byname.load(host_build).resolve(hypotheses)


def test_json_lines_are_answered_one_for_one(host_build):
    lines = [
        json.dumps({"mention": "jon smyth", "context": "call", "label": 7}),
        json.dumps(
            {
                "hypotheses": [
                    {"text": "john's myth", "log_probability": -1.2},
                    {"text": "jon smyth", "log_probability": -2},
                ]
            }
        ),
        '{"mention": ',
        json.dumps({"hypotheses": [{"text": 5}]}),
        json.dumps({"hypotheses": []}),
        "{}",
        json.dumps({"hypotheses": ["jon smyth", "john smith"]}),
    ]
    status, output, errors = run_cli(
        "resolve", host_build, "--input", "jsonl", "--on", "host", stdin="\r\n".join(lines).encode()
    )
    answers = [json.loads(line) for line in output.splitlines()]
    assert [answer["offer_count"] for answer in answers] == [1, 1, 0, 0, 0, 0, 1]
    assert {answers[index]["candidates"][0]["name"] for index in (0, 1, 6)} == {"John Smith"}
    assert (status, [line.split(":")[1] for line in errors.splitlines()]) == (2, [f" line {n}" for n in range(3, 7)])
    assert "Expected `str`, got `int` - at `$.hypotheses[0].text`" in errors


def test_eval_reads_the_alternatives(host_build, tmp_path):
    header = ["mention", "id", "alternatives", "log_probabilities"]
    rows = [("on smooth mist", "001", '["john smith", "jon smith"]', "[-1, -1.1, -1.2]")]
    assert byname.evaluate(host_build, write_table(tmp_path / "list.tsv", header, rows), catalog="contacts").outcomes[
        0
    ].answer == (
        byname.load(host_build).resolve(
            [("on smooth mist", -1), ("john smith", -1.1), ("jon smith", -1.2)], catalog="contacts"
        )
    )
    for cells, message in (
        (("[1]", ""), "a JSON list of strings"),
        (('["x"]', "[0]"), "2 hypotheses and 1 log_probabilities"),
    ):
        with pytest.raises(BynameError, match=f"bad.tsv:2: .*{message}"):
            byname.evaluate(
                host_build, write_table(tmp_path / "bad.tsv", header, [("x", "001", *cells)]), catalog="contacts"
            )


@pytest.mark.parametrize("location", ["reference", "host"])
def test_find_takes_the_command_from_the_first_hypothesis(shared_build, location):
    with byname.load(
        shared_build("remote", sorted(REMOTE.glob("*.csv")), patterns=REMOTE / "patterns.txt"), location
    ) as resolver:
        found = resolver.find(["turn the kettel off", "turn the kettle on", "turn the kettle off"])
        assert (*summarize_answer(found), found.alternatives, found.mention) == (
            Status.MATCH,
            "Kettle",
            ("the", "off"),
            "kettel",
        )
        found = resolver.find(["burn the kettle off", "turn the kettle off"])
        assert (*summarize_answer(found), found.offer_count, found.sentence) == (
            Status.AMBIGUOUS,
            "Kettle",
            1,
            "turn the kettle off",
        )


@pytest.mark.parametrize("target", ["host", "cortex-m4"])
def test_device_equals_the_reference_with_added_entries(target, tmp_path):
    rng, added_names = random.Random(1), [*generate_person_names(20, seed=3), "BBC Two", "Track", "Track"]
    directory = byname.build(
        write_names(tmp_path / "names.csv", [*NAMES[:200], "Track"]), tmp_path / "out", target=target
    ).folder
    byname.update(directory, [Put(f"new{index}", name) for index, name in enumerate(added_names)])
    queries = []
    for name in rng.choices([*NAMES[:20], *added_names], k=120):
        texts = [
            rng.choice((name, generate_variant(name, rng), corrupt_name(name, 5, rng), rng.choice(added_names), ""))
            for _ in range(rng.randint(2, 8))
        ]
        scale = rng.choice((None, 1, 5000))
        hypotheses = tuple(Hypothesis(text, scale and -scale * rng.random()) for text in texts)
        queries.append(
            Query(
                texts[0], hypotheses=hypotheses, strictness=rng.choice((0, 20)), min_probability=rng.choice((0, 6000))
            )
        )
    queries.append(Query("x" * 255, hypotheses=tuple(Hypothesis("x" * (255 + index % 2)) for index in range(8))))
    assert_device_equals_reference(directory, target, queries)
