"""Compares two keys word by word, for differences that a phonetic score misses: "lamp three" is not Lamp 2."""

from typing import TypeVar

from ...core.limits import MAX_SYMBOLS
from ...languages.grammar import LETTER_WORDS
from ...model.confidence import Confidence
from ...text.match_flags import COVERS_MENTION, SINGLE_WORD, TOKEN_CONFLICT
from ...text.normalize import ORDINAL_MARKER, is_letter, is_number
from ...text.phrase_table import PhraseTable, Sense
from ...text.query_expansion import read_phrases
from ...text.tables import LanguageTables

MIN_JOINED_DIGITS = 3
MAX_SEMANTIC_GROUPS = 4
MAX_COMPARED_WORDS = 16  # a longer mention is checked only for conflicts, since the rest takes quadratic time
STEM_LENGTH = 5  # words that agree this far are the same word
_T = TypeVar("_T")


def _find_numbers(words: list[str]) -> list[str]:
    return [word.rstrip(ORDINAL_MARKER) for word in words if is_number(word)]


def _are_numbers_compatible(mention: list[str], name: list[str]) -> bool:
    """The mention's numbers are among the name's, in order; or one is the others run together, as
    "one oh five one" is 105.1."""
    rest = (number.lstrip("0") for number in name)
    if all(number.lstrip("0") in rest for number in mention):
        return True
    digits = "".join(mention).replace(".", "")
    whole = any(len(side) == 1 and "." not in side[0] for side in (mention, name))
    return whole and len(digits) >= MIN_JOINED_DIGITS and digits == "".join(name).replace(".", "")


def _find_letters(words: list[str]) -> set[str]:
    """Return the single letters of `words`. One that is also a word ("a", "i") counts only at the end."""
    return {
        word
        for position, word in enumerate(words, 1)
        if is_letter(word) and (word not in LETTER_WORDS or position == len(words))
    }


def _get_token_kinds(words: list[str]) -> set[int]:
    """A number is never taken for a letter: "rocky four" is not Rocky V."""
    return {kind for kind, found in enumerate((_find_numbers(words), _find_letters(words))) if found}


def find_semantic_groups(thesaurus: PhraseTable, words: list[str], sense: Sense) -> set[int]:
    """The first few places, or things, that the words name."""
    found = [phrase.group for phrase in read_phrases(thesaurus, words) if phrase.sense == sense]
    return set(found[:MAX_SEMANTIC_GROUPS])


def _are_sets_conflicting(mention_set: set[_T], name_set: set[_T]) -> bool:
    """Each has one that the other lacks."""
    return bool(mention_set - name_set and name_set - mention_set)


def _has_conflict(tables: LanguageTables, mention: list[str], name: list[str]) -> bool:
    if _find_numbers(name):
        if not _are_numbers_compatible(_find_numbers(mention), _find_numbers(name)):
            return True
    elif _find_numbers(mention) and sum(map(len, name)) <= sum(len(word) for word in mention if not is_number(word)):
        return True  # the name has no letters left that could have been heard as the number
    if _are_sets_conflicting(_get_token_kinds(mention), _get_token_kinds(name)) or _are_sets_conflicting(
        _find_letters(mention), _find_letters(name)
    ):
        return True
    for sense in (Sense.PLACE, Sense.THING):
        mention_set = find_semantic_groups(tables.thesaurus, mention, sense)
        if mention_set and _are_sets_conflicting(mention_set, find_semantic_groups(tables.thesaurus, name, sense)):
            return True
    return False


def count_compared_words(mention_key: str) -> int:
    words = mention_key.count(" ") + 1
    return words if words <= MAX_COMPARED_WORDS else 0


def compare_words(tables: LanguageTables, mention_key: str, name_key: str) -> int:
    """Return the flags TOKEN_CONFLICT, COVERS_MENTION and SINGLE_WORD that hold for the two keys."""
    mention, name = mention_key.split(" "), name_key.split(" ")
    covers = (
        COVERS_MENTION | SINGLE_WORD * (len(mention) == 1)
        if count_compared_words(mention_key) and set(mention) <= set(name)
        else 0
    )
    return TOKEN_CONFLICT * _has_conflict(tables, mention, name) | covers


def count_shared_code_units(key: str, other: str) -> int:
    """The units of the words whose stems the other key has too, counting a space after each."""
    stems = {word[:STEM_LENGTH] for word in other.split(" ") if word}
    return sum(len(word) + 1 for word in key.split(" ") if word[:STEM_LENGTH] in stems)


def compute_shared_fraction(mention_key: str, name_key: str) -> int:
    """How much of the mention, in 64ths, lies in words that the name has too; but 0 unless each also has a
    word of its own."""
    shared = count_compared_words(mention_key) and count_shared_code_units(mention_key, name_key)
    if not shared or shared > len(mention_key) or count_shared_code_units(name_key, mention_key) > len(name_key):
        return 0
    return (shared << 6) // (len(mention_key) + 1)


def find_unshared_words(confidence: Confidence, key: str, other: str) -> tuple[int, tuple[int, int, int]]:
    """Compare the first MAX_COMPARED_WORDS words of `key` with `other`. Return a mask of those that it has; and the
    number of the rest, their code units with a space after each, and how many of them are known words."""
    words, other_words = key.split(" ")[: MAX_COMPARED_WORDS if key else 0], other.split(" ")
    unshared = [word for word in words if word not in other_words]
    mask = sum((word in other_words) << index for index, word in enumerate(words))
    length = min(sum(map(len, unshared)) + len(unshared), MAX_SYMBOLS)
    return mask, (len(unshared), length, sum(map(confidence.is_known_word, unshared)))
