import json
import random

import pytest

import byname
from byname import BynameError
from byname.core.limits import MAX_TEXT
from byname.core.resolver import SentenceQuery
from byname.grammar.patterns import parse_pattern, read_patterns
from byname.text.perturb import generate_variant
from support.helpers import (
    assert_device_equals_reference,
    generate_person_names,
    generate_random_unicode,
    run_cli,
    write_names,
)

PATTERNS = """call {contacts}
[please] play {songs}
play [the] {artists}
turn [the] {devices} (on|off)
{devices} to (fifty|100) %
打开{devices}
{songs}
"""
NAMES = {
    "contacts": ["John Smith", "Zoë Müller", "Cal Play"],
    "songs": ["Play That Funky Music", "That Funky Music", "Hello", "Chicago", "!!!", "Help!", "Love"],
    "artists": ["The Who", "Who", "The Beatles", "Chicago", "The Love Unit"],
    "devices": ["Fan", "Lamp 2", "Lamp 20", "Always On Plug", "客厅灯"],
}


def build_with_patterns(output_directory, patterns, names, target="host"):
    (output_directory / "patterns.txt").write_text(patterns, encoding="utf-8")
    files = [
        write_names(output_directory / f"{catalog}.csv", catalog_names) for catalog, catalog_names in names.items()
    ]
    return byname.build(
        files, output_directory / "out", patterns=output_directory / "patterns.txt", target=target
    ).folder


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    return build_with_patterns(tmp_path_factory.mktemp("find"), PATTERNS, NAMES)


@pytest.fixture(scope="module", params=["reference", "host"])
def resolver(output_directory, request):
    with byname.load(output_directory, request.param) as opened:
        yield opened


@pytest.mark.parametrize(
    ("sentence", "name", "mention", "pattern", "alternatives"),
    [
        ("call jon smyth", "John Smith", "jon smyth", 0, ()),
        ("  CALL,  Zoë Müller.", "Zoë Müller", "Zoë Müller", 0, ()),
        ('Please play "hello"', "Hello", "hello", 1, ("please",)),
        ("play play that funky music", "Play That Funky Music", "play that funky music", 1, ("",)),
        ("play play that funky musik", "Play That Funky Music", "play that funky musik", 1, ("",)),
        ("play !!!", "!!!", "!!!", 1, ("",)),
        ("play the who", "The Who", "the who", 2, ("",)),
        ("play the beetles", "The Beatles", "the beetles", 2, ("",)),
        ("turn the fan off!", "Fan", "fan", 3, ("the", "off")),
        ("turn always on plug on", "Always On Plug", "always on plug", 3, ("", "on")),
        ("lamp twenty to one hundred percent", "Lamp 20", "lamp twenty", 4, ("100",)),
        ("lamp two to 50%", "Lamp 2", "lamp two", 4, ("fifty",)),
        ("打开客厅灯", "客厅灯", "客厅灯", 5, ()),
    ],
)
def test_find_returns_the_mention_pattern_and_span(resolver, sentence, name, mention, pattern, alternatives):
    found = resolver.find(sentence)
    assert (found.status, found.candidates[0].name, found.mention) == ("match", name, mention)
    assert (found.pattern, found.alternatives) == (PATTERNS.splitlines()[pattern], alternatives)
    assert sentence.encode()[slice(*found.span)].decode() == mention


def test_find_returns_the_same_answer_as_resolve(resolver):
    found, resolved = resolver.find("call jon smyth"), resolver.resolve("jon smyth", catalog="contacts")
    assert (found.status, found.candidates) == (resolved.status, resolved.candidates)


def test_name_in_the_catalogs_of_two_patterns_is_ambiguous(resolver):
    found = resolver.find("play chicago")
    assert (found.status, [entry.catalog for entry in found.candidates]) == ("ambiguous", ["songs", "artists"])
    assert resolver.find("play chicago", catalog="artists").pattern == "play [the] {artists}"


@pytest.mark.parametrize("sentence", ["", "call", "turn the fan", "john smith", "recall john smith"])
def test_sentence_that_matches_no_pattern_is_no_match(resolver, sentence):
    found = resolver.find(sentence, catalog="devices" if "turn" in sentence else "contacts")
    assert (found.status, found.candidates, found.pattern, found.span) == ("no_match", (), None, None)


def test_find_returns_the_pattern_for_an_unknown_name(resolver):
    found = resolver.find("turn lamp three on", catalog="devices")
    assert (found.status, found.mention, found.alternatives) == ("no_match", "lamp three", ("", "on"))
    assert resolver.find("call " + "x" * MAX_TEXT).status == "too_long"


@pytest.mark.parametrize("on", ["reference", "host"])
def test_find_without_patterns_is_an_error(host_build, on):
    with byname.load(host_build, on) as opened, pytest.raises(BynameError, match="--patterns"):
        opened.find("call john")


def test_find_command_answers_each_line(output_directory):
    status, out, _ = run_cli("find", output_directory, "--json", stdin=b"turn the fan on\n\xff\n")
    first, second = map(json.loads, out.splitlines())
    assert (status, first["span"], first["alternatives"], first["mention"]) == (2, [9, 12], ["the", "on"], "fan")
    assert (second["status"], second["pattern"]) == ("no_match", None)
    assert "matches call {contacts}" in run_cli("find", output_directory, "call jon smyth")[1]


def test_each_invalid_pattern_is_reported_with_its_line(tmp_path):
    lines = ["call {a}", "# note", "call", "{a} {a}", "[x (y|z)] {a}", "on|off {a}", "{b}", "[x]" * 9 + "{a}", "(a {a}"]
    (tmp_path / "p.txt").write_text("\n".join(lines))
    with pytest.raises(BynameError) as raised:
        read_patterns(tmp_path / "p.txt", ["a"])
    assert [line.split(":")[1] for line in str(raised.value).splitlines()] == [*"3456789"]


@pytest.mark.parametrize(("text", "message"), [("# none\n", "no pattern"), ("(a|b|c|d|e|f|g|h) " * 8 + "{a}", "limit")])
def test_file_with_no_patterns_or_too_many_expansions_is_rejected(tmp_path, text, message):
    (tmp_path / "p.txt").write_text(text)
    with pytest.raises(BynameError, match=message):
        read_patterns(tmp_path / "p.txt", ["a"])


def test_patterns_file_from_notepad_is_read(tmp_path):
    (tmp_path / "p.txt").write_bytes("allume [l’] {a} \r\n\r\n".encode("utf-16"))
    assert read_patterns(tmp_path / "p.txt", ["a"]) == [parse_pattern("allume [l’] {a}")]


@pytest.mark.parametrize("target", ["host", "cortex-m0"])
def test_device_equals_the_reference_on_sentences_with_many_mention_boundaries(target, tmp_path):
    rng = random.Random(target)
    words = ["a", "the", "play", "on", "2", "two", "東", "x,", "?", '"']
    patterns = [
        " ".join(rng.choice(("{0}", "[{0}]", "[{0}]", "({0}|{1})")).format(*rng.sample(words, 2)) for _ in range(4))
        for _ in range(24)
    ]
    lines = [
        f"{patterns[index]} {{{rng.choice('ab')}}} {rng.choice(('', patterns[index + 1]))}" for index in range(0, 24, 2)
    ]
    people = generate_person_names(60)
    names = [*people, *(f"{rng.choice(words)} {name}" for name in people[:30]), *words]
    output_directory = build_with_patterns(
        tmp_path, "\n".join([*lines, "[a] [a] [a] [a] [a] [a] [a] {a}"]), {"a": names[::2], "b": names}, target
    )

    def generate_sentence():
        sides = parse_pattern(rng.choice(lines)).sides
        head, tail = ("".join(rng.choice([*part.texts.values()]) for part in side) for side in sides)
        name = rng.choice(
            (*[generate_variant(rng.choice(names), rng)] * 4, rng.choice(names), generate_random_unicode(rng))
        )
        return SentenceQuery(rng.choice((head,) * 5 + ("a " * 8,)) + name + tail, rng.choice((None, None, "a")))

    assert_device_equals_reference(
        output_directory, target, (generate_sentence() for _ in range(600 if target == "host" else 100))
    )
