"""Compiles a language's opposites (`opposites.toml`, `antonyms.txt`) into hash tables.

A term is a 12-bit number for one member of a group of mutually exclusive words. Terms below FIRST_PAIR_TERM lie in
groups of 2**MEMBER_BITS, and the rest in pairs. Those from FIRST_PREFIX_TERM on apply only to the start of a word.
"""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from itertools import combinations, count

from ..languages import load_toml, read_text
from ..languages.grammar import DOUBLES_FINAL_LETTER
from .key_hash import hash_key
from .normalize import normalize_text
from .tables import LanguageTables

TERM_BITS = 12
ROLE_BITS = 8
MEMBER_BITS = 5
FIRST_PAIR_TERM = 1536
FIRST_PREFIX_TERM = 3968
MIN_STEM_LENGTH = 3


class Role(IntEnum):
    """Bit flags; `opposites.toml` explains each."""

    NEGATION = 1
    NUMBER_LABEL = 2
    MINUS = 4
    RELATION = 8
    OF = 16
    RELATION_MODIFIER = 32
    BELONGING = 64
    UNINFLECTED = 128


class Affix(IntEnum):
    """Bit flags of a negating affix."""

    STRONG = 1
    SEPARABLE = 2
    SUFFIX = 4


@dataclass(frozen=True)
class Contrasts:
    terms: list[int]  # ascending: a stem's hash << TERM_BITS | term
    roles: list[int]  # ascending: a word's hash << ROLE_BITS | Role flags
    inflections: tuple[str, ...]
    affixes: dict[str, int]  # Affix flags by text
    minus_term: int  # the term of a minus sign


def hash_word(word: str, value_bits: int) -> int:
    return hash_key(word) << value_bits & 0xFFFFFFFF


def find_values(table: list[int], value_bits: int, word: str) -> list[int]:
    """Return the low `value_bits` of each item of `table` that has the hash of `word`."""
    first = hash_word(word, value_bits)
    return [item - first for item in table[bisect_left(table, first) : bisect_left(table, first + (1 << value_bits))]]


def get_group(term: int) -> int:
    """Return the first term of the group of `term`."""
    return term & ~1 if term >= FIRST_PAIR_TERM else term >> MEMBER_BITS << MEMBER_BITS


def strip_inflection(inflections: tuple[str, ...], word: str) -> str:
    """Return the stem of `word`, which is a prefix of it: "stopped" and "stops" both have the stem "stop"."""
    if word.endswith(inflections):
        endings = (ending for ending in inflections if word[MIN_STEM_LENGTH:].endswith(ending))
        word = word.removesuffix(next(endings, ""))
    return word[:-1] if DOUBLES_FINAL_LETTER and len(word) > MIN_STEM_LENGTH and word[-1] == word[-2] else word


def _number_terms(groups: Iterable[list[set[str]]], first_pair_term: int, stop_term: int) -> list[tuple[str, int]]:
    """Return `(stem, term)` for each stem of `groups`. Pairs get terms in [first_pair_term, stop_term)."""
    large_groups, pairs = count(0, 1 << MEMBER_BITS), count(first_pair_term, 2)
    numbered = []
    for members in groups:
        first, stop = (next(pairs), stop_term) if len(members) == 2 else (next(large_groups), FIRST_PAIR_TERM)
        if first >= stop or len(members) > 1 << MEMBER_BITS:
            raise ValueError(f"no terms below {stop} are left for the group {members}")
        if any(one & other for one, other in combinations(members, 2)):
            raise ValueError(f"two members of the group {members} have the same stem")
        numbered += [(stem, term) for term, stems in enumerate(members, first) for stem in stems]
    return numbered


def compile_contrasts(tables: LanguageTables) -> Contrasts:
    """Return the opposites, folded as `tables` folds keys. Call this through `tables.get_compiled`."""
    source = load_toml("opposites.toml")
    inflections = tuple(source["inflections"].split())
    roles: dict[str, int] = {}
    for role in Role:
        for word in source["roles"][role.name.lower()].split():
            roles[word] = roles.get(word, 0) | role

    def parse_word(word: str) -> str:
        word = normalize_text(tables, word) if word[0].isdigit() else word.translate(tables.folding.translation)
        return word if roles.get(word, 0) & Role.UNINFLECTED else strip_inflection(inflections, word)

    def parse_group(line: str) -> list[set[str]]:
        return [set(map(parse_word, member.split("="))) for member in line.split()]

    groups = list(map(parse_group, source["groups"]))
    lines = (line for line in read_text("antonyms.txt").splitlines() if not line.startswith("#"))
    pairs = dict.fromkeys(tuple(sorted(map(parse_word, line.split()))) for line in lines)
    groups += [[{one}, {other}] for one, other in pairs if one != other]
    terms = _number_terms(groups, FIRST_PAIR_TERM, FIRST_PREFIX_TERM)
    terms += _number_terms(map(parse_group, source["prefix_groups"]), FIRST_PREFIX_TERM, 1 << TERM_BITS)

    affixes: dict[str, int] = {}
    kinds = {"strong_prefixes": Affix.STRONG, "prefixes": 0, "separable_prefixes": Affix.SEPARABLE}
    for kind, flags in (kinds | {"suffixes": Affix.SUFFIX}).items():
        for text in source["affixes"][kind].split():
            affixes[text] = affixes.get(text, 0) | flags
    minus_stem = parse_word(source["roles"]["minus"].split()[0])
    return Contrasts(
        sorted(hash_word(stem, TERM_BITS) | term for stem, term in terms),
        sorted(hash_word(word, ROLE_BITS) | flags for word, flags in roles.items()),
        inflections,
        affixes,
        next(term for stem, term in terms if stem == minus_stem),
    )
