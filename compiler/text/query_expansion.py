"""Generates alternative queries from synonyms, nicknames and other forms of numbers."""

from typing import NamedTuple

from ..core.limits import MAX_KEY
from ..languages.grammar import MIN_PLURAL_LENGTH, PLURAL_SUFFIXES
from .contrasts import compile_contrasts
from .key_hash import hash_key
from .numeral import convert_final_numeral
from .paraphrase import simplify_numbered_mention
from .phrase_table import IS_HEAD, MAX_PHRASE_WORDS, PhraseTable, Sense
from .radio_frequency import insert_frequency_point
from .signs import remove_minus_word
from .tables import LanguageTables

MAX_NICKNAMES = 4
MAX_PERSON_WORDS = 3


class Phrase(NamedTuple):
    text: str  # the group's first phrase, or the words themselves if there is none
    sense: int = Sense.NONE
    group: int = 0
    is_replaced: bool = False


class QueryExpansion(NamedTuple):
    key: str
    needs_search: bool  # if false, it gets only an exact lookup
    is_canonical: bool  # it is compared with the canonical forms of names
    is_spelled: bool = False  # it is the letters that the mention spells


def find_phrase(thesaurus: PhraseTable, text: str) -> int:
    """Return the value in `thesaurus` of `text` or of its singular, or 0."""
    value = thesaurus.values_by_hash.get(hash_key(text), 0)
    if not value and len(text) >= MIN_PLURAL_LENGTH and text[-1] in PLURAL_SUFFIXES and text[-2] != " ":
        return thesaurus.values_by_hash.get(hash_key(text[:-1]), 0)
    return value


def read_phrases(thesaurus: PhraseTable, words: list[str]) -> list[Phrase]:
    """Return `words` segmented from left to right into the longest phrases of `thesaurus`."""
    phrases, index = [], 0
    while index < len(words):
        phrase, end = Phrase(words[index]), index + 1
        for stop in range(index + 1, min(index + MAX_PHRASE_WORDS, len(words)) + 1):
            if value := find_phrase(thesaurus, joined_words := " ".join(words[index:stop])):
                sense, text = thesaurus.get_record(value)
                phrase = Phrase(text or joined_words, sense, value & ~IS_HEAD, bool(text) and not value & IS_HEAD)
                end = stop
        phrases.append(phrase)
        index = end
    return phrases


def canonicalize_key(thesaurus: PhraseTable, key: str) -> str | None:
    """Return `key` with each phrase replaced by the first of its synonym group, and without fillers; or None if no
    phrase is replaced."""
    phrases = read_phrases(thesaurus, key.split(" "))
    if not any(phrase.is_replaced for phrase in phrases):
        return None
    # The last word is never a filler: the A of "Pump A".
    words = [phrase.text for phrase in phrases[:-1] if phrase.sense != Sense.FILLER] + [phrases[-1].text]
    return " ".join(words)[:MAX_KEY].rstrip(" ")


def expand_query(tables: LanguageTables, key: str) -> list[QueryExpansion]:
    """Return the alternative queries for the mention `key`, in the order in which they are tried."""
    expansions = (
        [QueryExpansion(canonical_key, True, True)]
        if (canonical_key := canonicalize_key(tables.thesaurus, key))
        else []
    )
    if simplified := simplify_numbered_mention(key):
        expansions.append(QueryExpansion(simplified, True, False))
    if frequency := insert_frequency_point(key):
        expansions.append(QueryExpansion(frequency, True, False))
    if numeral := convert_final_numeral(key):
        expansions.append(QueryExpansion(numeral, True, False))
    if unsigned := remove_minus_word(tables.get_compiled(compile_contrasts), key):
        expansions.append(QueryExpansion(unsigned, True, False))
    first, space, rest = key.partition(" ")
    if key.count(" ") < MAX_PERSON_WORDS and (value := tables.nicknames.values_by_hash.get(hash_key(first), 0)):
        searched_count, names = tables.nicknames.get_record(value)
        for nickname_index, name in enumerate(names.split()):
            expansions.append(
                QueryExpansion((name + space + rest)[:MAX_KEY].rstrip(" "), nickname_index < searched_count, False)
            )
    return expansions
