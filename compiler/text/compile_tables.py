"""Compiles the language data into the tables of a new model."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..languages import get_file, load_toml
from .folding import make_folding
from .key_hash import hash_key
from .lexicon import compile_lexicon
from .normalize import normalize_text
from .phrase_table import IS_HEAD, MAX_PHRASE_WORDS, PhraseTable, Sense
from .pronunciation import Pronunciation, create_empty_pronunciation
from .query_expansion import MAX_NICKNAMES
from .tables import LanguageTables

_MAX_SEARCHED_NAMES = 2  # full names per nickname; the others get only an exact lookup
_SENSES = {"places": Sense.PLACE, "things": Sense.THING, "others": Sense.OTHER}


def _compile_phrase_table(phrases: Mapping[str, tuple[int, str]]) -> PhraseTable:
    """Return the table for `phrases`, which maps each phrase to its tag and text."""
    records, offsets = bytearray(2), {}
    for tag, text in dict.fromkeys(phrases.values()):
        offsets[tag, text] = len(records)
        records += bytes([tag]) + text.encode("ascii") + b"\0"
    values = {0: 0}
    for phrase, (tag, text) in phrases.items():
        value = offsets[tag, text] | IS_HEAD * (hash_key(phrase) == hash_key(text))
        assert values.setdefault(hash_key(phrase), value) == value, f"{phrase!r} is in two groups"
    assert len(records) < IS_HEAD
    hashes = sorted(values)
    return PhraseTable(
        np.array(hashes, np.uint32), np.array([values[h] for h in hashes], np.uint16), np.array(records, np.uint8)
    )


def _compile_thesaurus(tables: LanguageTables) -> PhraseTable:
    source = load_toml("thesaurus.toml")
    phrases: dict[str, tuple[int, str]] = dict.fromkeys(source["fillers"].split(", "), (Sense.FILLER, ""))
    for heading, sense in _SENSES.items():
        for group in source[heading]:
            keys = [normalize_text(tables, phrase) for phrase in group.split(", ")]
            for key in keys:
                assert key.count(" ") < MAX_PHRASE_WORDS, f"thesaurus.toml: {key!r} exceeds {MAX_PHRASE_WORDS} words"
                assert phrases.setdefault(key, (sense, keys[0])) == (sense, keys[0]), f"{key!r} is in two groups"
    return _compile_phrase_table(phrases)


def _compile_nicknames() -> PhraseTable:
    """Return a table whose records list a given name's other forms. A tag counts the forms that are searched."""
    nicknames_by_name = {name: forms.split() for name, forms in load_toml("nicknames.toml").items()}
    names_by_nickname: dict[str, list[str]] = {}
    for name, forms in nicknames_by_name.items():
        for form in forms:
            names_by_nickname.setdefault(form, []).append(name)
    return _compile_phrase_table(
        {
            name: (
                min(len(names_by_nickname.get(name, [])), _MAX_SEARCHED_NAMES),
                " ".join((names_by_nickname.get(name, []) + nicknames_by_name.get(name, []))[:MAX_NICKNAMES]),
            )
            for name in nicknames_by_name | names_by_nickname
        }
    )


def _load_pronunciation() -> Pronunciation:
    with np.load(get_file("pronunciation.npz")) as arrays:
        return Pronunciation(**arrays)


def make_tables(meaning: bool = True) -> LanguageTables:
    """Return the tables. If `meaning` is false, the thesaurus, nicknames and pronunciation are empty."""
    tables = LanguageTables(
        make_folding(),
        compile_lexicon(),
        _compile_phrase_table({}),
        _compile_phrase_table({}),
        create_empty_pronunciation(),
    )
    if not meaning:
        return tables
    return replace(
        tables,
        thesaurus=_compile_thesaurus(tables),
        nicknames=_compile_nicknames(),
        pronunciation=_load_pronunciation(),
    )
