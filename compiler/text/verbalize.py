"""Converts a key to its spoken form, which is the input of the encoder and the ranker.

Digits and single letters are spelled out, so that they resemble their misrecognitions: "4" and "for", "Q" and "cue".
"""

from ..core.limits import MAX_SYMBOLS
from ..languages.grammar import ONE_BEFORE_SCALE, YEAR_PAIRS
from .lexicon import (
    CARDINAL_TEXTS,
    FIRST_COMPOUND_TEN,
    HUNDRED,
    LETTER_TEXTS,
    ORDINAL_TEXTS,
    POINT_TEXT,
    TENS_INDEX_BASE,
    THOUSAND,
    ZERO_LETTER_TEXT,
    Lexicon,
)
from .normalize import ORDINAL_MARKER, is_letter, is_number

HEAD_SYMBOLS = 40  # a longer text than MAX_SYMBOLS keeps this many from its start, and the rest from its end


def _verbalize_multiple(multiplier: int, scale_index: int) -> list[int]:
    return [*verbalize_below_thousand(multiplier), scale_index] if ONE_BEFORE_SCALE or multiplier > 1 else [scale_index]


def verbalize_below_thousand(value: int) -> list[int]:
    """Return the indexes of the lexicon texts for `value` in [0, 1000); none for 0."""
    text_indexes = _verbalize_multiple(value // 100, HUNDRED) if value >= 100 else []
    value %= 100
    if value >= FIRST_COMPOUND_TEN:
        text_indexes.append(TENS_INDEX_BASE + value // 10)
        value %= 10
    return [*text_indexes, value] if value else text_indexes


def verbalize_digits(digits: str) -> list[int]:
    """Return the indexes of the lexicon texts for the integer `digits`. One with a leading zero or more than four
    digits is spoken digit by digit, except round thousands."""
    is_round_thousands = len(digits) <= 6 and digits.endswith("000")
    if not digits or digits[0] == "0" or (len(digits) > 4 and not is_round_thousands):
        return [int(digit) for digit in digits]
    value = int(digits)
    if value < 1000:
        return verbalize_below_thousand(value)
    if not YEAR_PAIRS or value % 1000 < 100:
        return _verbalize_multiple(value // 1000, THOUSAND) + verbalize_below_thousand(value % 1000)
    high, low = divmod(value, 100)
    middle = [HUNDRED] if low == 0 else [ZERO_LETTER_TEXT] if low < 10 else []
    return verbalize_below_thousand(high) + middle + verbalize_below_thousand(low)


def verbalize_number(word: str) -> list[int]:
    """Return the indexes of the lexicon texts for `word`, a number in a key: an integer, a decimal or an ordinal."""
    integer_part, *fractions = word.rstrip(ORDINAL_MARKER).split(".")
    text_indexes = verbalize_digits(integer_part)
    for fraction in fractions:
        text_indexes += [POINT_TEXT, *map(int, fraction)]
    if word.endswith(ORDINAL_MARKER):
        text_indexes[-1] += ORDINAL_TEXTS - CARDINAL_TEXTS
    return text_indexes


def verbalize_key(lexicon: Lexicon, key: str) -> str:
    """Return the spoken form of `key`: at most MAX_SYMBOLS code units, with a space at each end."""
    words = []
    for word in key.split(" "):
        if is_number(word):
            words += [lexicon.texts[index] for index in verbalize_number(word)]
        elif is_letter(word):
            words.append(lexicon.texts[LETTER_TEXTS + ord(word) - ord("a")])
        elif "A" <= word[:1] <= "Z":  # an initialism
            words += [lexicon.texts[LETTER_TEXTS + (ord(letter) & 31) - 1] for letter in word]
        else:
            words.append(word)
    spoken_form = f" {' '.join(words)} "
    return (
        spoken_form
        if len(spoken_form) <= MAX_SYMBOLS
        else spoken_form[:HEAD_SYMBOLS] + spoken_form[HEAD_SYMBOLS - MAX_SYMBOLS :]
    )
