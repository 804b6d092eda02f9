"""Hashes the words of a context or description."""

import re
from functools import lru_cache

from xxhash import xxh32_intdigest

from ..core.limits import FIRST_IDEOGRAPH
from ..languages.word_classes import STOP_WORDS
from .tables import LanguageTables

CONTEXT_STEM_LENGTH = 7  # the leading code units of a word that are hashed
MAX_CONTEXT_WORDS = 1 << 23  # further ones could overflow a sum
_WORD = re.compile(f"[{chr(FIRST_IDEOGRAPH)}-\uffff]|[^ .,{chr(FIRST_IDEOGRAPH)}-\uffff]+")


@lru_cache(1 << 16)
def _hash_word(word: str) -> int:
    return xxh32_intdigest(word[:CONTEXT_STEM_LENGTH].encode("utf-16-le", "surrogatepass"))


STOP_HASHES = frozenset(map(_hash_word, STOP_WORDS))


def hash_key_words(folded: str) -> list[int]:
    """Return the hash of each word of `folded`, except stop words. Each ideograph is a word."""
    return [word_hash for word_hash in map(_hash_word, _WORD.findall(folded)) if word_hash not in STOP_HASHES][
        :MAX_CONTEXT_WORDS
    ]


def hash_text_words(tables: LanguageTables, text: str) -> list[int]:
    """Return `hash_key_words` of `text` after folding."""
    return hash_key_words(text.translate(tables.folding.translation))


def to_keyword(word_hash: int) -> int:
    """Return the nonzero 16-bit keyword of `word_hash`."""
    return word_hash >> 16 or 1
