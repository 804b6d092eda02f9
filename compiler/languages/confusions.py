"""Loads `confusions.toml`, which describes each value."""

from . import load_toml

_DATA = load_toml("confusions.toml")

VOWELS: str = _DATA["vowels"]
SPELLING_SWAPS: list[list[str]] = [pair.split("/") for pair in _DATA["spelling_swaps"].split()]
FILLERS: list[str] = _DATA["fillers"]
QUALIFIER_PHRASES: list[str] = _DATA["qualifier_phrases"]
RHYME_GROUP_BY_WORD: dict[str, str] = {word: group for group in _DATA["rhymes"] for word in group.split()}
SPELLING_WORD_BY_LETTER: dict[str, str] = {word[0].lower(): word for word in _DATA["spelling_alphabet"].split()}
DISTINGUISHING_WORDS: list[str] = _DATA["distinguishing_words"]
