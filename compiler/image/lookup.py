"""The exact lookup table: a hash of each key, which the runtime confirms against the name in the trie.

A hash picks a bucket and a check. An item is its check times the number of keys, plus its key, so that no part of
its width is wasted. The buckets' sizes are written in unary, at about two bits an item.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from ..text.key_hash import hash_key
from ..text.wildcard_keys import get_key_parts
from .bits import SELECT_STEP, read_ones, write_bits
from .container import Section, Sections
from .packed import pack_integers, unpack_integers

_CHECK_BITS = 2  # at least
_SLOTS_PER_ITEM = 3  # buckets times checks; so a third of the lookups read a name that does not match
COMMON_WORD_COUNT, VERY_COMMON_WORD_COUNT = 12, 48  # entries
KEYS_PER_WORD = 3
KEYS_PER_DESCRIBED_WORD = 16  # a context may pick any of them


def _get_item_width(keys: int) -> int:
    return max(keys - 1, 0).bit_length() + _CHECK_BITS


def _count_check_values(keys: int) -> int:
    return (1 << _get_item_width(keys)) // max(keys, 1)


def compute_posting_limit(base_limit: int, entry_count: int) -> int:
    """Return how many keys are listed for a word that `entry_count` entries have."""
    return base_limit + bisect_right((COMMON_WORD_COUNT, VERY_COMMON_WORD_COUNT), entry_count)


def collect_word_items(keys: Iterable[tuple[int, str, int, int]], base_limit: int) -> list[tuple[str, int]]:
    """Return (word or wildcard key, key index) pairs for `keys`, each an (index, text, catalog, first entry).

    Each word lists its first `base_limit` entries in each catalog, which finds a unique entry or shows that there
    are several. A common word lists one or two more, which marks it as common.
    """
    postings: dict[tuple[str, int], dict[int, int]] = {}
    for index, key, catalog_index, entry in keys:
        for word in get_key_parts(key):
            postings.setdefault((word, catalog_index), {}).setdefault(entry, index)
    return [
        (word, index)
        for (word, _), keys_by_entry in postings.items()
        for index in islice(keys_by_entry.values(), compute_posting_limit(base_limit, len(keys_by_entry)))
    ]


def write_lookup(texts: Sequence[str], key_indexes: Sequence[int], keys: int) -> Sections:
    """Return the hash table that maps each of `texts` to its index in `key_indexes`, among `keys` keys. Equal texts
    keep their order."""
    buckets = (len(texts) * _SLOTS_PER_ITEM // _count_check_values(keys) // SELECT_STEP + 1) * SELECT_STEP - 1
    quotients, bucket_indexes = np.divmod(np.fromiter(map(hash_key, texts), np.int64, len(texts)), buckets)
    order, all_buckets = np.argsort(bucket_indexes, kind="stable"), np.arange(buckets + 1)
    bits, samples = write_bits(
        np.searchsorted(bucket_indexes[order], all_buckets) + all_buckets, len(texts) + buckets + 1
    )
    items = quotients % _count_check_values(keys) * keys + np.array(key_indexes, np.int64)
    return {
        Section.HASH_BUCKETS: bits,
        Section.HASH_SELECT: samples,
        Section.HASH_ITEMS: pack_integers(items[order], _get_item_width(keys)),
    }


class Lookup:
    def __init__(self, sections: Sections, keys: int) -> None:
        ones = read_ones(sections[Section.HASH_BUCKETS])
        self._starts = ones - np.arange(len(ones))
        self._items = unpack_integers(sections[Section.HASH_ITEMS])
        self._keys = keys

    def find_keys(self, key_hash: int) -> list[int]:
        """Return the indexes of the keys that may have `key_hash`."""
        quotient, bucket = divmod(key_hash, len(self._starts) - 1)
        first = quotient % _count_check_values(self._keys) * self._keys
        items = self._items[self._starts.item(bucket) : self._starts.item(bucket + 1)].tolist()
        return [item - first for item in items if 0 <= item - first < self._keys]
