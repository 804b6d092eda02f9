"""Names that are spelled aloud, and initialisms that are heard as words."""

import random

import pytest

import byname
from byname import Put, Status
from byname.core.resolver import Query
from byname.text.key_forms import Form, derive_keys
from byname.text.spelling import decode_spelling
from support.helpers import assert_device_equals_reference, create_reference, write_names

SPELLINGS = {
    "s m i t h": "smith",
    "H-O-double L-Y": "holly",
    "m as in mike a r k": "mark",
    "s for sugar, a, m": "sam",
    "kilo echo november space l e e": "ken lee",
    "t OB y r OB e are t s": "tobyroberts",
    "c 0 l i n uh w 8 rd": "colinward",
    "a b for c": "abforc",
    "you are okay": "",
    "hotel india": "",
    "plan b and plan c for a rainy day in may": "",
}
NAMES = [
    "Holly Ward",
    "Mark Lee",
    "Ken Lee",
    "Toby Roberts",
    "FX",
    "NK",
    "Classic FM",
    "Pump AB",
    "Gate 9 West",
    "Hall TV",
]


@pytest.mark.parametrize(("mention", "expected"), SPELLINGS.items())
def test_spelled_letters_are_decoded(model, mention, expected):
    assert decode_spelling(model.tables, mention) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("FX", "FX"),
        ("AS&I", "AS and i"),
        ("BBC Two (UK)", "BBC 2"),
        ("MAIN ROAD", None),
        ("McDONALD Inn", None),
        ("Rocky II", None),
    ],
)
def test_initialisms_get_a_key_of_their_own(model, text, expected):
    assert dict(derive_keys(model.tables, text)).get(Form.INITIALISMS) == expected


@pytest.mark.parametrize(
    ("mention", "name"),
    [
        ("h o double l y space w a r d", "Holly Ward"),
        ("m as in mike a r k l double e", "Mark Lee"),
        ("kilo echo november lima echo echo", "Ken Lee"),
        ("t OB y r OB e are d s", "Toby Roberts"),
        ("en kay", "NK"),
        ("classic effem", "Classic FM"),
    ],
)
def test_name_is_matched(model, mention, name):
    answer = create_reference(model, NAMES).resolve(mention)
    assert (answer.status, answer.candidates[0].name) == (Status.MATCH, name)


@pytest.mark.parametrize(("mention", "name"), [("effects", "FX"), ("in case", "NK")])
def test_initialism_that_is_heard_as_other_words_is_first(model, mention, name):
    assert create_reference(model, NAMES).resolve(mention).candidates[0].name == name


@pytest.mark.parametrize("mention", ["g a t e 8 w e s t", "hall fan", "hall lamp"])
def test_letters_do_not_hide_a_conflict(model, mention):
    assert create_reference(model, NAMES).resolve(mention).status != Status.MATCH


@pytest.mark.parametrize("is_added", [False, True])
def test_host_equals_the_reference(tmp_path, is_added):
    names = [*NAMES, "ÉTÉ ABC d", "xABC ABC", "A1B2 CD e", "ABCDE", "ABCDEF g", "ST Mary", "OK Go"]
    directory = byname.build(
        write_names(tmp_path / "names.csv", ["Zed"] if is_added else names), tmp_path / "out"
    ).folder
    byname.update(directory, [Put(f"new{index}", name) for index, name in enumerate(names) if is_added])
    rng, words = random.Random(0), " ".join([*SPELLINGS, *names, "as for like in é 東 3.5"]).split()
    mentions = [" ".join(rng.choices(words, k=rng.choice((2, 4, 8, 50)))) for _ in range(300)]
    assert_device_equals_reference(directory, "host", map(Query, [*SPELLINGS, *mentions, "a " * 127, "double a " * 28]))
