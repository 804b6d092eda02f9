"""Compiles a language's `lexicon.toml`: number words, letter names and abbreviations."""

from dataclasses import dataclass
from enum import IntEnum
from string import ascii_lowercase

from ..languages import load_toml


class Word(IntEnum):
    """The kind of a word. Each comment describes the value that is stored with it."""

    OTHER = 0
    CARDINAL = 1  # an index into NUMBERS
    ORDINAL = 2  # an index into NUMBERS
    ROMAN = 3  # the number
    ZERO_LETTER = 4  # the letter's code
    DECIMAL_POINT = 5
    CONJUNCTION = 6
    LETTER = 7  # the letter's code
    ABBREVIATION = 8  # an index into `Lexicon.texts`: the expansion, then the expansion at the end of a name
    CONTRAST = 9  # has no effect; `text.contrasts` has the opposites
    LETTER_HOMOPHONE = 10  # the letter's code
    DOUBLE = 11


_DATA = load_toml("lexicon.toml")
_MAX_VALUE = 255  # the C table stores a value in one byte
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN_NUMERALS = ["x" * tens + units for tens in range(4) for units in _ROMAN_UNITS]

# The values that have a word. From FIRST_COMPOUND_TEN on, a number below 100 is a multiple of ten and a digit.
NUMBERS = tuple(map(int, _DATA["numbers"]))
FIRST_COMPOUND_TEN = max(value for index, value in enumerate(NUMBERS) if index == value)
if (*range(FIRST_COMPOUND_TEN), *range(FIRST_COMPOUND_TEN, 101, 10), 1000) != NUMBERS or FIRST_COMPOUND_TEN < 10:
    raise ValueError(f"lexicon.toml: numbers must count to a multiple of ten, by tens to 100, then 1000, got {NUMBERS}")
TENS_INDEX_BASE = FIRST_COMPOUND_TEN - FIRST_COMPOUND_TEN // 10  # NUMBERS[TENS_INDEX_BASE + n] is 10 * n
HUNDRED, THOUSAND = NUMBERS.index(100), NUMBERS.index(1000)

# Indexes into `Lexicon.texts`: the start of each list, and two single texts.
CARDINAL_TEXTS = 0
ORDINAL_TEXTS = len(NUMBERS)
LETTER_TEXTS = ORDINAL_TEXTS + len(NUMBERS)
ZERO_LETTER_TEXT = LETTER_TEXTS + ascii_lowercase.index(_DATA["zero_letter"])
POINT_TEXT = LETTER_TEXTS + len(ascii_lowercase)

Classification = tuple[int, int]  # a `Word` kind and its value


@dataclass(frozen=True)
class Lexicon:
    words: dict[str, Classification]
    texts: tuple[str, ...]


def compile_lexicon() -> Lexicon:
    """Return the lexicon of a new model. Raise ValueError if a word is repeated or does not fit the C table."""
    words: dict[str, Classification] = {}

    def add_words(forms: str, kind: Word, value: int = 0) -> None:
        for word in forms.split():
            if word in words or not set(word) <= set(ascii_lowercase):
                raise ValueError(f"lexicon.toml: a word must be unique and in the letters a to z, got {word!r}")
            if value > _MAX_VALUE:
                raise ValueError(f"lexicon.toml: the index of {word!r} must be at most {_MAX_VALUE}, got {value}")
            words[word] = (int(kind), value)

    texts: list[str] = []
    for column, kind in enumerate((Word.CARDINAL, Word.ORDINAL)):
        for index, forms in enumerate(_DATA["numbers"].values()):
            add_words(forms[column], kind, index)
            texts.append(forms[column].split()[0])
    for letter in ascii_lowercase:
        forms = _DATA["letters"][letter]
        add_words(forms.get("names", ""), Word.LETTER, ord(letter))
        add_words(forms.get("homophones", ""), Word.LETTER_HOMOPHONE, ord(letter))
        texts.append(forms["spoken"])
    add_words(texts[ZERO_LETTER_TEXT], Word.ZERO_LETTER, ord(_DATA["zero_letter"]))
    add_words(_DATA["decimal_point"], Word.DECIMAL_POINT)
    texts.append(_DATA["decimal_point"].split()[0])
    add_words(_DATA["number_conjunction"], Word.CONJUNCTION)
    add_words(_DATA["double"], Word.DOUBLE)
    for value, numeral in enumerate(_ROMAN_NUMERALS):
        if len(numeral) > 1:
            add_words(numeral, Word.ROMAN, value)
    for abbreviation, expansions in _DATA["abbreviations"].items():
        add_words(abbreviation, Word.ABBREVIATION, len(texts))
        texts += [expansions[0], expansions[-1]]
    for group_index, members in enumerate(_DATA["unused_contrasts"]):
        for member_index, spellings in enumerate(members.split()):
            add_words(spellings.replace("=", " "), Word.CONTRAST, group_index << 4 | member_index)
    return Lexicon(words, tuple(texts))
