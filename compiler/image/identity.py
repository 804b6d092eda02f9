"""Identifies the entries of a catalog whose ids are row numbers, so that a change follows its entry to another row.

The image stores a key only for an entry that its name and qualifier do not identify. See docs/formats.md.
"""

import hashlib
import struct
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from ..catalog.entries import Catalog, Entry
from .container import Section, Sections
from .packed import pack_integers, unpack_integers


class Identity(NamedTuple):
    key: int  # hash of the file's stable identifier, or of what distinguishes duplicates; 0 if there is neither
    content: int  # CRC-32 of the name and the qualifier


NO_IDENTITY = Identity(2, 0)  # matches no entry, since every key is odd


class IdentityIndex:
    """Finds the ids that have an identity, from the (id, identity) pairs `entries`."""

    def __init__(self, entries: Iterable[tuple[str, Identity]]) -> None:
        self._ids: dict[tuple[int, int], list[str]] = {}
        for id_, (key, content) in entries:
            for search_key in {(key, 0), (0, content)}:
                self._ids.setdefault(search_key, []).append(id_)

    def find_unique_id(self, identity: Identity) -> str | None:
        """Return the only id with the key of `identity`, or with its content if it has no key; otherwise None."""
        ids = self._ids.get((identity.key, 0) if identity.key else identity, [])
        return ids[0] if len(ids) == 1 else None


def hash_content(name: str, qualifier: str) -> int:
    return crc32(f"{name}\0{qualifier}".encode())


def _hash_key(*values: object) -> int:
    return int.from_bytes(hashlib.blake2b(ascii(values).encode(), digest_size=4).digest(), "little") | 1


def _describe_duplicate(entry: Entry) -> tuple[object, ...]:
    return entry.stable_id, entry.name, entry.qualifier, entry.synonyms, entry.tags, entry.description, entry.tiebreaker


def compute_identities(entries: Sequence[Entry]) -> list[Identity]:
    """Return the identity of each of `entries`.

    Duplicates that agree in every field are numbered, and their keys include their count. So they keep their
    identities through insertions of other entries, but none inherits that of a duplicate that was removed.
    """
    contents = [hash_content(entry.name, entry.qualifier) for entry in entries]
    content_counts, stable_id_counts = Counter(contents), Counter(entry.stable_id for entry in entries)
    duplicates = {
        index: _describe_duplicate(entry)
        for index, entry in enumerate(entries)
        if (stable_id_counts[entry.stable_id] if entry.stable_id else content_counts[contents[index]]) > 1
    }
    keys = [_hash_key(entry.stable_id) if entry.stable_id else 0 for entry in entries]
    totals, ordinals = Counter(duplicates.values()), Counter[object]()
    for index, fields in duplicates.items():
        ordinals[fields] += 1
        keys[index] = _hash_key(fields, ordinals[fields], totals[fields])
    return [*map(Identity, keys, contents)]


def write_identities(catalogs: Sequence[Catalog], base_checksum: int) -> Sections:
    """Return the identity sections. `base_checksum` is that of the same image as version 0.1.0 writes it."""
    versions, first_entry = [], 0
    keys: dict[int, int] = {}
    for catalog in catalogs:
        identities = [] if catalog.has_ids else compute_identities(catalog.entries)
        ids = "\0".join(entry.id for entry in catalog.entries).encode()
        versions.append(0 if catalog.has_ids else crc32(ids + np.array(identities, "<u4").tobytes()) | 1)
        keys |= {entry: key for entry, (key, _) in enumerate(identities, first_entry) if key}
        first_entry += len(catalog.entries)
    return {
        Section.CATALOG_VERSIONS: struct.pack(f"<{1 + len(versions)}I", base_checksum, *versions),
        Section.IDENTITY_ENTRIES: pack_integers([*keys]),
        Section.IDENTITY_KEYS: struct.pack(f"<{len(keys)}I", *keys.values()),
    }


class Identities:
    """The identity sections of an image with the given `checksum` and `catalog_count`."""

    def __init__(self, sections: Sections, checksum: int, catalog_count: int) -> None:
        # An image of version 0.1.0 shows only that all its ids are 1, 2 and so on.
        default = [checksum, *[0 if sections[Section.ID_NUMBERS] else checksum] * catalog_count]
        words: list[int] = np.frombuffer(sections[Section.CATALOG_VERSIONS], "<u4").tolist() or default
        self.base_checksum, *self.versions = words  # a catalog's version is 0 if it has ids of its own
        keys = np.frombuffer(sections[Section.IDENTITY_KEYS], "<u4").tolist()
        self.keys: dict[int, int] = dict(
            zip(unpack_integers(sections[Section.IDENTITY_ENTRIES]).tolist(), keys, strict=False)
        )
