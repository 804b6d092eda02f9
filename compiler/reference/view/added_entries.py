"""The added entries and their keys: the counterpart of record_index.c and added_keys.c."""

import struct
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from ...core.changes import Put
from ...core.limits import CODE_BITS, MAX_KEY
from ...core.options import ContextOptions
from ...image.features import Features
from ...image.read import Image
from ...image.signatures import compute_lsh_signature
from ...model.encode import compute_sign_codes, encode_texts
from ...model.model_file import Model
from ...model.parameters import SHORTLIST
from ...text.verbalize import verbalize_key
from ...text.word_hash import hash_key_words, to_keyword
from ..store.records import ADDED, ADDED_KEY, MAX_DESCRIPTION_WORDS, SHARED_KEY, Key, Kind, Record

DEFAULT_SIGNATURE_SIZE = ContextOptions().bits // 8
DEFAULT_PREFILTER_TOP = ContextOptions().top
_USER_SYNONYM_FORM_OFFSET = 8  # above every form

Admits = Callable[[int], bool]  # takes an entry index


class Indexer:
    """Computes and caches the keys, codes and signature of a record, as a device does."""

    def __init__(self, model: Model, features: Features) -> None:
        self.model, self.features = model, features
        self.keys = cache(lambda record: record.list_keys(model.tables, "qualifiers" in features.names))
        self._codes: dict[str, bytes] = {}

    def compute_codes(self, keys: Sequence[str]) -> list[bytes]:
        new = [key for key in dict.fromkeys(keys) if key not in self._codes]
        embeddings = encode_texts(self.model.encoder, [verbalize_key(self.model.tables.lexicon, key) for key in new])
        self._codes.update(zip(new, map(bytes, compute_sign_codes(embeddings)), strict=True))
        return [self._codes[key] for key in keys]

    def _hash_words(self, text: str) -> list[int]:
        folded = text.translate(self.model.tables.folding.translation)[:MAX_KEY]
        return hash_key_words(folded)[:MAX_DESCRIPTION_WORDS]

    def compute_signature(self, item: Put, image: Image) -> bytes:
        """Return the signature of `item`, or no bytes. Without word frequencies, a device keeps the first words."""
        size, words = image.signatures.size or DEFAULT_SIGNATURE_SIZE, self._hash_words(item.description)
        if not words or "context" not in self.features.names:
            return b""
        if len(image.signatures.array):
            return compute_lsh_signature(image.signatures.array, words, 8 * size)
        first = [*dict.fromkeys(map(to_keyword, (self._hash_words(item.name) + words)[:MAX_DESCRIPTION_WORDS]))][
            : size // 2
        ]
        return struct.pack(f"<{len(first)}H", *first).ljust(size, b"\0")

    def compute_record_size(self, record: Record, image: Image) -> int:
        return record.compute_size(self.keys(record), len(self.compute_signature(record.item, image)), CODE_BITS // 8)


@dataclass(frozen=True)
class AddedKey:
    owner: int
    key: Key
    identity: tuple[int, int, bytes, bytes]  # keys that agree in this count as one, as they do in an image
    rank: tuple[int, int, int]  # plainer forms first, then the more popular entry, then the earlier


class AddedEntries:
    """The entries and tombstones of a store's records. The entry index of `items[n]` is ADDED + n."""

    def __init__(
        self, indexer: Indexer, image: Image, records: Sequence[tuple[Record, int | None]], cleared: Collection[int]
    ) -> None:
        """`records` pairs each record with the compiled entry that has its id. `cleared` has catalog indexes."""
        self.indexer, self.cleared = indexer, cleared
        self.tombstones = {
            base_entry for record, base_entry in records if base_entry is not None and record.kind != Kind.USER_SYNONYMS
        }
        self.items: list[Put] = []
        self.records: dict[int, Record] = {}  # by entry index
        for record, base_entry in records:
            if record.kind == Kind.ENTRY:
                self.records[ADDED + len(self.items)] = record
                self.items.append(record.item)
            elif record.kind == Kind.USER_SYNONYMS and base_entry is not None:
                self.records[base_entry] = record
        self._image = image

    @property
    def entries(self) -> range:
        return range(ADDED, ADDED + len(self.items))

    @cached_property
    def keys(self) -> list[AddedKey]:
        found = [(owner, record, key) for owner, record in self.records.items() for key in self.indexer.keys(record)]
        codes, keys = self.indexer.compute_codes([key.key for _, _, key in found]), []
        for number, ((owner, record, key), code) in enumerate(zip(found, codes, strict=True)):
            kind = key.form + _USER_SYNONYM_FORM_OFFSET * key.is_user_synonym
            merge_key = kind, key.hashes[0], code, record.item.catalog.encode()
            keys.append(AddedKey(owner, key, merge_key, (kind, -int(record.item.popularity), number)))
        return keys

    @cached_property
    def _keys_by_hash(self) -> dict[int, list[int]]:
        hashed = defaultdict(list)
        for number, added in enumerate(self.keys):
            for value in set(added.key.hashes):
                hashed[value].append(number)
        return hashed

    @cached_property
    def codes(self) -> NDArray[np.uint8]:
        joined = b"".join(added.identity[2] for added in self.keys)
        return np.frombuffer(joined, np.uint8).reshape(-1, CODE_BITS // 8)

    def get_postings(self, key: int) -> list[int]:
        """Return the indexes in `keys` of the equal keys that the added `key` represents, its own first."""
        number = key & SHARED_KEY - 1
        merge_key = self.keys[number].identity
        others = self._keys_by_hash[merge_key[1]] if key & SHARED_KEY else []
        return [number, *(other for other in others if other != number and self.keys[other].identity == merge_key)]

    def group_keys(self, numbers: Iterable[int]) -> list[int]:
        groups = defaultdict(list)
        for number in sorted(numbers, key=lambda number: self.keys[number].rank):
            groups[self.keys[number].identity].append(number)
        return [ADDED_KEY | SHARED_KEY * (len(group) > 1) | group[0] for _, group in sorted(groups.items())]

    def find_by_hash(self, key_hash: int, accepts_entry: Admits) -> tuple[list[int], int]:
        """Return the shortlist of keys that may have `key_hash`, whole keys first, and how many have it as a word."""
        key_hash &= 0xFFFF
        found = [number for number in self._keys_by_hash.get(key_hash, ()) if accepts_entry(self.keys[number].owner)]
        whole = [number for number in found if self.keys[number].identity[1] == key_hash]
        parts = sorted(set(found) - set(whole), key=lambda number: self.keys[number].rank)
        return [*self.group_keys(whole), *(ADDED_KEY | number for number in parts)][:SHORTLIST], len(parts)
