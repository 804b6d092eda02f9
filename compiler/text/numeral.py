"""Converts Roman numerals and final ordinals to cardinals: "Rocky V" (but "Malcolm X"), "Henry the Eighth"."""

from ..core.limits import MAX_KEY
from ..languages.grammar import DEFINITE_ARTICLES
from .lexicon import Lexicon, Word
from .normalize import ORDINAL_MARKER, get_spelled_letter, is_number

_LETTER_VALUES = {"i": 1, "v": 5, "x": 10}
_NUMERALS = {f" {letter}": f" {value}" for letter, value in _LETTER_VALUES.items()}


def convert_final_numeral(key: str) -> str | None:
    """Return `key` with a cardinal instead of a final Roman letter, or of a final article and ordinal; or None if it
    has neither."""
    *head, last = key.rsplit(" ", 2)
    if len(head) == 2 and f"{head[1]} " in DEFINITE_ARTICLES and is_number(last) and last.endswith(ORDINAL_MARKER):
        return f"{head[0]} {last[:-1]}"
    return (key[:-2] + _NUMERALS[key[-2:]])[:MAX_KEY] if key[-2:] in _NUMERALS else None


def _get_letter_value(lexicon: Lexicon, word: str) -> int:
    """Return the value of the Roman letter that `word` is or names, or 0."""
    return _LETTER_VALUES.get(get_spelled_letter(word, lexicon.words.get(word, (Word.OTHER, 0))), 0)


def convert_spelled_numerals(lexicon: Lexicon, key: str) -> str:
    """Return `key` with digits for each Roman numeral that was spelled out: "rocky i v", which `normalize_text`
    only joins, or a final "eye vee", which it leaves apart. As there, the first word is never a numeral."""
    first, *words = key.split(" ")
    for index, word in enumerate(words):
        kind, value = lexicon.words.get(word, (Word.OTHER, 0))
        words[index] = str(value) if kind == Word.ROMAN else word
    if len(words) > 1:
        left, right = (_get_letter_value(lexicon, word) for word in words[-2:])
        if left and right:
            words[-2:] = [str(right - left if left < right else left + right)]
    return " ".join([first, *words])
