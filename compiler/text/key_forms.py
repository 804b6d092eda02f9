"""Derives the keys of a written name: one for each form in which it may be spoken."""

import re
from enum import IntEnum
from string import ascii_lowercase, ascii_uppercase

from ..languages.grammar import DEFINITE_ARTICLES, SUBTITLE_DELIMITERS
from .normalize import normalize_text
from .numeral import convert_final_numeral
from .query_expansion import canonicalize_key
from .radio_frequency import strip_frequency
from .tables import LanguageTables

_SUBTITLE = re.compile("|".join(map(re.escape, SUBTITLE_DELIMITERS)), re.IGNORECASE | re.ASCII)
_ARTICLE = re.compile(f"^(?:{'|'.join(DEFINITE_ARTICLES)})", re.IGNORECASE | re.ASCII)

FORM_BITS = 3
MAX_INITIALISM_LENGTH = 5
_INITIALISM = re.compile(f"(?<![A-Za-z])[A-Z]{{2,{MAX_INITIALISM_LENGTH}}}(?![A-Za-z])")
_LOWER_CASE = str.maketrans(ascii_uppercase, ascii_lowercase)
MAX_PART_SIZE = 120  # bytes of the title, and of the qualifier, in a qualified name


class Form(IntEnum):
    FULL = 0
    NO_BRACKETS = 1  # without bracketed text
    TITLE = 2  # NO_BRACKETS, without the subtitle or featured artists
    NO_FREQUENCY = 3  # NO_BRACKETS, without its radio frequency
    NUMERAL = 4  # NO_BRACKETS, with a cardinal for its last Roman numeral or ordinal
    CANONICAL = 5  # NO_BRACKETS, with the thesaurus's canonical phrases
    QUALIFIED = 6  # the title, and then the entry's qualifier
    INITIALISMS = 7  # NO_BRACKETS, with its initialisms in upper case, which is spoken letter by letter


def strip_brackets(text: str) -> str:
    """Return `text` without the parts in round or square brackets."""
    depth, output = 0, []
    for char in text:
        if char in "([":
            depth += 1
        elif char in ")]" and depth:
            depth -= 1
            output.append(" ")
        elif not depth:
            output.append(char)
    return "".join(output)


def _transform_key(tables: LanguageTables, key: str, form: int) -> str | None:
    """Return `form` of the NO_BRACKETS `key`, or None if it is the same or does not derive from that key."""
    match form:
        case Form.NO_FREQUENCY:
            return strip_frequency(key)
        case Form.NUMERAL:
            return convert_final_numeral(key)
        case Form.CANONICAL:
            return canonicalize_key(tables.thesaurus, key)
    return None


def _mark_initialisms(text: str, key: str) -> str:
    """Return the `key` of `text` with its initialisms in upper case. A long text without lower case has none."""
    initialisms = _INITIALISM.findall(text)
    if not initialisms or not (len(text.encode()) <= MAX_INITIALISM_LENGTH or re.search("[a-z]", text)):
        return key
    return " ".join(word.upper() if word.isascii() and word.upper() in initialisms else word for word in key.split(" "))


def lower_initialisms(key: str) -> str:
    """Return the NO_BRACKETS key for the INITIALISMS `key`."""
    return key.translate(_LOWER_CASE)


def _truncate_to_title(text: str) -> str:
    return _SUBTITLE.split(strip_brackets(text), maxsplit=1)[0].encode()[:MAX_PART_SIZE].decode(errors="ignore")


def derive_qualified_key(tables: LanguageTables, text: str, qualifier: str, preposition: str = "") -> str:
    """Return the key of the title of `text`, `preposition` and `qualifier`, whose definite article is removed.
    `preposition` is the mention's, with its determiner: "by", "in the"."""
    qualifier = _ARTICLE.sub("", _truncate_to_title(qualifier))
    return normalize_text(tables, f"{_truncate_to_title(text)} {preposition} {qualifier}")


def derive_key(tables: LanguageTables, text: str, form: int, qualifier: str = "", preposition: str = "") -> str:
    """Return the key of `text` in the `Form` `form`. Only QUALIFIED uses `qualifier` and `preposition`."""
    if form == Form.QUALIFIED:
        return derive_qualified_key(tables, text, qualifier, preposition)
    if form >= Form.NO_BRACKETS and ("(" in text or "[" in text):
        text = strip_brackets(text)
    if form == Form.TITLE:
        text = _SUBTITLE.split(text, maxsplit=1)[0]
    key = normalize_text(tables, text)
    return _mark_initialisms(text, key) if form == Form.INITIALISMS else _transform_key(tables, key, form) or key


def derive_keys(tables: LanguageTables, text: str, qualifier: str = "") -> list[tuple[int, str]]:
    """Return `(form, key)` for each distinct key under which `text` is indexed, starting with FULL."""
    keys = [(int(Form.FULL), normalize_text(tables, text))]
    unbracketed_key = keys[0][1]
    if "(" in text or "[" in text or _SUBTITLE.search(text):
        unbracketed_key = derive_key(tables, text, Form.NO_BRACKETS)
        for form in (Form.NO_BRACKETS, Form.TITLE):
            if (key := derive_key(tables, text, form)) and key != keys[-1][1]:
                keys.append((int(form), key))
    other_forms = (Form.NO_FREQUENCY, Form.NUMERAL, Form.CANONICAL)
    keys += [
        (int(form), transformed_key)
        for form in other_forms
        if (transformed_key := _transform_key(tables, unbracketed_key, form))
    ]
    if qualifier and (key := derive_qualified_key(tables, text, qualifier)) not in ("", *(key for _, key in keys)):
        keys.append((int(Form.QUALIFIED), key))
    if _INITIALISM.search(text) and (key := derive_key(tables, text, Form.INITIALISMS)) != unbracketed_key:
        keys.append((int(Form.INITIALISMS), key))
    return keys
