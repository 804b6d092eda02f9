"""Minus signs and apostrophes, which a key drops: "Level -1" and "Level 1" have the same key."""

import re

from ..languages.grammar import POSSESSIVE_SUFFIXES
from .contrasts import ROLE_BITS, Contrasts, Role, find_values
from .normalize import is_number

NUMBER_SIGN = 1  # "Level -1"
TRAILING_SIGN = 2  # "Volume -", "Type A- Blood"
POSSESSIVE = 4  # "'s", with more after it
NUMBER_HYPHEN = 8  # "Blink-182", but also "UTC-2": it contradicts "plus", and may be omitted

_DASH = "[-−–]"
_SYMBOLS = {
    NUMBER_SIGN: re.compile(rf"(?<![^ (]){_DASH}\.?[0-9]"),
    NUMBER_HYPHEN: re.compile(rf"[^ (]{_DASH}\.?[0-9]"),
    TRAILING_SIGN: re.compile(rf"{_DASH}\)?[ .]*\Z|(?<![^ ])[A-Za-z]{_DASH} "),
    POSSESSIVE: re.compile(f"['’](?:{'|'.join(POSSESSIVE_SUFFIXES) or '(?!)'}) ", re.IGNORECASE | re.ASCII),
}


def scan_symbols(text: str) -> int:
    """Return the flags above for `text` as it was written."""
    return sum(flag for flag, pattern in _SYMBOLS.items() if pattern.search(text))


def get_roles(contrasts: Contrasts, word: str) -> int:
    """Return the `Role` flags of `word`, or 0."""
    return next(iter(find_values(contrasts.roles, ROLE_BITS, word)), 0)


def remove_minus_word(contrasts: Contrasts, key: str) -> str | None:
    """Return `key` as it would be with a sign for its first "minus" before a number or at the end; None if it has
    no such word."""
    words = key.split(" ")
    for index, word in enumerate(words):
        is_sign_position = is_number(words[index + 1]) if index + 1 < len(words) else index > 0
        if is_sign_position and get_roles(contrasts, word) & Role.MINUS:
            return " ".join(words[:index] + words[index + 1 :])
    return None
