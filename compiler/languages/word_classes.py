"""Compiles `word_classes.toml` into the table that the reference and the C runtime share."""

from enum import IntEnum
from itertools import accumulate

from . import load_toml


class WordClass(IntEnum):
    """The bits of a word's class. `word_classes.toml` describes each."""

    ARTICLE = 1
    DETERMINER = 2
    PREPOSITION = 4
    AUTHOR_PREPOSITION = 8
    NUMBER_MARKER = 16
    QUALITY_SUFFIX = 32
    PLURAL_ENDING = 64


_DATA = load_toml("word_classes.toml")

STOP_WORDS: list[str] = _DATA["stop_words"].split()
NUMBER_HOMOPHONES: dict[str, int] = _DATA["number_homophones"]
HOMOPHONE_FLAG = 128  # in the C table's value byte, whose other bits are then the digit


def _compile_classes() -> dict[str, int]:
    classes: dict[str, int] = {}
    for name, words in _DATA["classes"].items():
        for word in words:
            classes[word] = classes.get(word, 0) | WordClass[name.upper()]
    return classes


WORD_CLASSES = _compile_classes()
MAX_CLASS_WORD_LENGTH = max(map(len, [*WORD_CLASSES, *NUMBER_HOMOPHONES]))


def _get_max_length(word_class: WordClass) -> int:
    return max(len(word) for word, classes in WORD_CLASSES.items() if classes & word_class)


MAX_QUALITY_WORD_LENGTH = max(len(suffix.split()[-1]) for suffix in _DATA["classes"]["quality_suffix"])
# In bytes: a preposition, a space, a determiner and a NUL.
PREPOSITION_SIZE = _get_max_length(WordClass.PREPOSITION) + _get_max_length(WordClass.DETERMINER) + 2


def has_class(word: str, mask: int) -> bool:
    """Return whether `word` has any of the `WordClass` bits in `mask`."""
    return bool(WORD_CLASSES.get(word, 0) & mask)


def pack_word_classes() -> tuple[list[int], bytes]:
    """Return `(offsets, records)` for C. The words of length n lie from `offsets[n]` to `offsets[n + 1]`, and a
    record is a word's letters and its value byte."""
    values = WORD_CLASSES | {word: HOMOPHONE_FLAG | digit for word, digit in NUMBER_HOMOPHONES.items()}
    groups = [
        b"".join(word.encode("ascii") + bytes([value]) for word, value in values.items() if len(word) == length)
        for length in range(MAX_CLASS_WORD_LENGTH + 1)
    ]
    return [0, *accumulate(map(len, groups))], b"".join(groups)
