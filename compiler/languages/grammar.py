"""Loads and validates `grammar.toml`, which describes each value."""

import re

from . import load_toml

_DATA = load_toml("grammar.toml")
_LETTER, _WORD = "[a-z]", "[a-z]+"


def _check_value(section: str, key: str, value: str, pattern: str) -> str:
    if not re.fullmatch(pattern, value):
        raise ValueError(f"grammar.toml: {section}.{key} must match {pattern}, got {value!r}")
    return value


def _read_list(section: str, key: str, pattern: str, min_count: int = 0) -> tuple[str, ...]:
    """Return the list `key` of `section`, which must have at least `min_count` items that all match `pattern`."""
    values = _DATA[section][key]
    if not isinstance(values, list) or len(values) < min_count:
        raise ValueError(f"grammar.toml: {section}.{key} must be a list of {min_count} or more items, got {values!r}")
    return tuple(_check_value(section, key, value, pattern) for value in values)


DECIMAL_SEPARATOR = _check_value("numbers", "decimal_separator", _DATA["numbers"]["decimal_separator"], "[.,]")
GROUP_SEPARATOR = "," if DECIMAL_SEPARATOR == "." else "."
ORDINAL_SUFFIXES = _read_list("numbers", "ordinal_suffixes", _WORD)
CONJUNCTION_AFTER_TENS: bool = _DATA["numbers"]["conjunction_after_tens"]
ONE_BEFORE_SCALE: bool = _DATA["numbers"]["one_before_scale"]
YEAR_PAIRS: bool = _DATA["numbers"]["year_pairs"]
FREQUENCY_WORDS = _read_list("numbers", "frequency_words", _WORD)

LETTER_WORDS = _read_list("letters", "words", _LETTER)
DOUBLED_LETTER, DOUBLE_LETTER = _read_list("letters", "double_letter", _LETTER, 2)

# Each is followed by a space.
DEFINITE_ARTICLES = tuple(f"{article} " for article in _read_list("words", "definite_articles", _WORD, 1))
PLURAL_SUFFIXES = _read_list("words", "plural_suffixes", _LETTER)
MIN_PLURAL_LENGTH: int = _DATA["words"]["min_plural_length"]
POSSESSIVE_SUFFIXES = _read_list("words", "possessive_suffixes", _LETTER)
DOUBLES_FINAL_LETTER: bool = _DATA["words"]["doubles_final_letter"]
_FEATURING_MARKERS = _read_list("words", "featuring_markers", "[a-z.]+")
SUBTITLE_DELIMITERS = (": ", *(f" {word} " for word in ("-", "–", "—", "|", *_FEATURING_MARKERS)))
