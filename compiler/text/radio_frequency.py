"""Handles FM frequencies, which a mention may omit, or have without the decimal point."""

from ..core.limits import MAX_KEY
from ..languages.grammar import FREQUENCY_WORDS

MIN_FREQUENCY_TENTHS, MAX_FREQUENCY_TENTHS = 875, 1080


def _is_in_band(digits: str) -> bool:
    return (
        len(digits) in (3, 4)
        and digits.isascii()
        and digits.isdigit()
        and MIN_FREQUENCY_TENTHS <= int(digits) <= MAX_FREQUENCY_TENTHS
    )


def is_frequency(word: str) -> bool:
    """Return whether `word` is a number in the FM band with one decimal."""
    return word[-2:-1] == "." and _is_in_band(word[:-2] + word[-1])


def strip_frequency(key: str) -> str | None:
    """Return `key` without its frequency ("kzqv 88.1 fm" becomes "kzqv"); or None if it has none, or nothing else."""
    if "." not in key or not any(map(is_frequency, key.split(" "))):
        return None
    return " ".join(word for word in key.split(" ") if word not in FREQUENCY_WORDS and not is_frequency(word)) or None


def insert_frequency_point(key: str) -> str | None:
    """Return `key` with a decimal point in the first number that could be a frequency (1051 becomes 105.1), or None."""
    words = key.split(" ")
    for index, word in enumerate(words):
        if _is_in_band(word) and word[-1] != "0":
            return " ".join([*words[:index], f"{word[:-1]}.{word[-1]}", *words[index + 1 :]])[:MAX_KEY].rstrip(" ")
    return None
