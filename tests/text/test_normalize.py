import unicodedata

import pytest

from byname.core.limits import MAX_KEY, MAX_SYMBOLS
from byname.text.key_forms import derive_keys
from byname.text.normalize import normalize_text
from byname.text.verbalize import verbalize_key

KEYS = {
    "  Tamsin’s   LAMP! ": "tamsins lamp",
    "Arts & Crafts": "arts and crafts",
    "Straße Ærø İzmir Łódź": "strasse aero izmir lodz",
    "ＦＵＬＬ　４": "full 4",
    "ΟΔΥΣΣΕΎΣ": "οδυσσευσ",
    "ВЕРАНДА": "веранда",
    "غرفة ٣": "غرفة 3",
    "Mum ❤️": "mum",
    "❤️": "❤",
    "!!!": "!!!",
    "": "",
    "twenty-one": "21",
    "two hundred and six": "206",
    "one hundred and counting": "100 and counting",
    "nineteen eighty four": "1984",
    "two thousand nineteen": "2019",
    "one oh one point five": "101.5",
    "eighty eight point oh": "88.0",
    "oh happy day": "oh happy day",
    "one second": "1 2#",
    "twenty first": "21#",
    "21st": "21#",
    "1,200 miles": "1200 miles",
    "1,2,3": "1 2 3",
    "Rocky II": "rocky 2",
    "Xi Wang": "xi wang",
    "4Tune": "4 tune",
    "U.S.A.": "usa",
    "kay zee cue vee": "kzqv",
    "double you en why see": "wnyc",
    "oh why are you a sea": "oh why are you a sea",
    "Super Bowl XXIV": "super bowl 24",
    "Jay Smith": "jay smith",
    "pump bee": "pump b",
    "St. Mary": "saint mary",
    "Main St": "main street",
    "Dr Who": "doctor who",
    "Ocean Dr.": "ocean drive",
}


@pytest.mark.parametrize(("text", "key"), KEYS.items())
def test_normalize_text_returns_the_expected_key(model, text, key):
    assert normalize_text(model.tables, text) == key


@pytest.mark.parametrize("text", ["Zoë Küche", "Nguyễn Văn", "서울특별시", "がっこう", "Йошкар-Ола"])
def test_composed_and_decomposed_letters_have_equal_keys(model, text):
    assert len({normalize_text(model.tables, unicodedata.normalize(form, text)) for form in ("NFC", "NFD")}) == 1


def test_verbalized_number_normalizes_to_the_same_digits(model):
    for number in [*range(2200), *range(2200, 10_000, 7), 40_000, 123_000, 1_234_567]:
        assert normalize_text(model.tables, verbalize_key(model.tables.lexicon, str(number))) == str(number)


def test_expanded_text_is_truncated_to_the_limits_and_keeps_its_end(model):
    assert len(normalize_text(model.tables, "%" * 255)) <= MAX_KEY
    spoken_form = verbalize_key(model.tables.lexicon, "long " * 40 + "ending")
    assert len(spoken_form) == MAX_SYMBOLS
    assert spoken_form.endswith(" ending ")


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("Plain", ["plain"]),
        ("Dune: Messiah (Dune, #2)", ["dune messiah dune 2", "dune messiah", "dune"]),
        ("Stay Feat. Someone", ["stay feat someone", "stay"]),
        ("(Untitled)", ["untitled"]),
        ("KZQV 88.1 FM", ["kzqv 88.1 fm", "kzqv"]),
        ("The Lounge Lamp", ["the lounge lamp", "living room light"]),
    ],
)
def test_derive_keys_returns_each_distinct_form(model, name, keys):
    assert [key for _, key in derive_keys(model.tables, name)] == keys
