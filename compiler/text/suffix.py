"""Removes suffixes of a channel's name that a mention may omit: a picture quality ("HD") or a marker symbol ("Ⓖ")."""

from ..languages.word_classes import WordClass, has_class
from .normalize import is_letter

# The circled letters, as big-endian UTF-8. Each folds to one letter of a key.
FIRST_MARKER_SYMBOL, LAST_MARKER_SYMBOL = (int.from_bytes(symbol.encode(), "big") for symbol in "Ⓐⓩ")


def strip_quality_suffix(key: str) -> str:
    """Return `key` without one quality suffix, of two words or else of one. The first word is never removed."""
    words = key.split(" ")
    for word_count in (2, 1):
        if len(words) > word_count and has_class(" ".join(words[-word_count:]), WordClass.QUALITY_SUFFIX):
            return " ".join(words[:-word_count])
    return key


def _ends_in_letter(key: str) -> bool:
    return is_letter(key.rpartition(" ")[2])


def _ends_in_marker_symbol(text: bytes) -> bool:
    return text[-4:-3] == b" " and FIRST_MARKER_SYMBOL <= int.from_bytes(text[-3:], "big") <= LAST_MARKER_SYMBOL


def strip_omitted_suffixes(mention_key: str, name_key: str, text: str) -> str:
    """Return `name_key` without the kinds of suffix that `mention_key` lacks. `text` is the written name if
    `name_key` is its FULL form, and otherwise empty."""
    data = text.encode()
    if not (_ends_in_letter(mention_key) and _ends_in_letter(name_key)):  # "pump c" is not Pump Ⓐ
        while _ends_in_marker_symbol(data) and len(name_key) > 2:
            name_key, data = name_key[:-1].rstrip(" "), data[:-4]
    has_quality = strip_quality_suffix(mention_key) != mention_key
    return name_key if has_quality else strip_quality_suffix(strip_quality_suffix(name_key))
