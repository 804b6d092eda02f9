"""Reads a mention that is spelled aloud: "s m i t h", "double l", "m as in mike", "kilo echo november"."""

import re
from enum import IntEnum
from functools import cache

from ..core.limits import MAX_KEY
from ..languages import load_toml
from .contrasts import find_values, hash_word
from .tables import LanguageTables

SPELLING_BITS = 8
HOMOPHONE = 32  # added to the number of a letter, from 1 to 26, for a word that is no evidence of spelling
MIN_SPELLED_LETTERS = 3
MIN_ALPHABET_LETTERS = 5  # with fewer, words such as "hotel" and "india" may be the name itself
WORDS_PER_SPELLED_LETTER = 3  # at most
MAX_CONNECTOR_WORDS = 2  # "as in"


class Spelling(IntEnum):
    """The values of the words that are not letters. `spelling.toml` explains each."""

    SEPARATOR = 64
    REPEATER = 65
    CONNECTOR = 66
    FILLER = 67


@cache
def compile_spelling_words() -> list[int]:
    """Return the ascending table of each word's hash << SPELLING_BITS | value."""
    source = load_toml("spelling.toml")
    lists = [(source[f"{kind.name.lower()}s"], kind.value) for kind in Spelling]
    for heading, flag in (("letters", 0), ("homophones", HOMOPHONE)):
        lists += ((words, ord(letter) & 31 | flag) for letter, words in source[heading].items())
    return sorted(hash_word(word, SPELLING_BITS) | value for words, value in lists for word in words.split())


def _classify_word(word: str) -> int:
    if len(word) == 1 and "a" <= word <= "z":
        return ord(word) & 31
    return next(iter(find_values(compile_spelling_words(), SPELLING_BITS, word)), 0)


def _count_example_words(words: list[str], values: list[int], index: int, letter: str) -> int:
    """Return the number of words from `index` on that give an example of `letter`, such as "as in mike"; or 0."""
    if values[index : index + 1] == [Spelling.CONNECTOR]:
        for count in range(MAX_CONNECTOR_WORDS, 0, -1):
            example = "".join(words[index + count : index + count + 1])
            if len(example) > 2 and example[0] == letter:
                return count + 1
    return 0


def decode_spelling(tables: LanguageTables, mention: str) -> str:
    """Return the letters that `mention` spells, as a key; or "" if too few of its words are letters.

    Other words are kept, without their digits, because a recognizer joins letters into fragments.
    """
    words = re.findall("[^ .,]+", mention.translate(tables.folding.translation)[:MAX_KEY])
    values = [*map(_classify_word, words)]
    key, letter_count, word_count, repeat_count, index = "", 0, 0, 1, 0
    while index < len(words):
        word, value = words[index], values[index]
        index, word_count = index + 1, word_count + 1
        if 0 < value < Spelling.SEPARATOR:
            letter = chr(value & 31 | 0x60)
            key += letter * repeat_count
            letter_count += value < HOMOPHONE
            index += _count_example_words(words, values, index, letter)
        elif value == Spelling.SEPARATOR:
            key += " " * (key[-1:] not in " ")
        elif value not in (Spelling.REPEATER, Spelling.FILLER):
            key += re.sub("[0-9]", "", word)
        repeat_count = 1 + (value == Spelling.REPEATER)
    is_spelled = letter_count >= MIN_SPELLED_LETTERS and letter_count * WORDS_PER_SPELLED_LETTER >= word_count
    return key.rstrip(" ") if is_spelled else ""
