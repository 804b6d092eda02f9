"""Hashes a context's words, and compares them with an entry's signature."""

import struct
from collections.abc import Sequence
from copy import copy

from ...model.parameters import KEYWORD_DECAY, KEYWORD_WEIGHT
from ...text.word_hash import hash_key_words, to_keyword

FILTER_BITS = 12  # a context's words set bits among 2 ** FILTER_BITS
MAX_MENTION_KEYWORDS = 8


def compute_bloom_indexes(word: int) -> tuple[int, int]:
    return word & (1 << FILTER_BITS) - 1, (word * 0x9E3779B1 & 0xFFFFFFFF) >> 32 - FILTER_BITS


class KeywordContext:
    """The context's words as a Bloom filter. The mention's own words are not evidence."""

    def __init__(self, words: Sequence[int]) -> None:
        self._bloom_bits = {bit_index for word in words for bit_index in compute_bloom_indexes(to_keyword(word))}
        self._mention_keywords: set[int] = set()
        self._false_positive_rate = len(self._bloom_bits) ** 2 >> 2 * FILTER_BITS - 8  # of a false hit, in 256ths

    def exclude_mention(self, key: str) -> "KeywordContext":
        context = copy(self)
        context._mention_keywords = set(map(to_keyword, hash_key_words(key)[:MAX_MENTION_KEYWORDS]))
        return context

    def compute_evidence(self, signature: bytes) -> int:
        matched_weight = total_weight = 0
        for rank, (word,) in enumerate(struct.iter_unpack("<H", signature)):
            if word and word not in self._mention_keywords:
                weight = KEYWORD_WEIGHT * KEYWORD_DECAY // (KEYWORD_DECAY + rank)
                total_weight += weight
                matched_weight += weight * self._bloom_bits.issuperset(compute_bloom_indexes(word))
        return max(matched_weight - (total_weight * self._false_positive_rate >> 8), 0)

    compute_similarity = compute_evidence
