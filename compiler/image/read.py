"""Parses an image."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from .container import Section, read_checksum, read_container, read_model_hash
from .features import Features
from .identity import Identities, Identity, hash_content
from .ids import Ids
from .lookup import Lookup
from .packed import unpack_integers
from .pattern_affixes import PatternAffixes
from .popularity import Popularity
from .prefix_index import PrefixIndex
from .signatures import Signatures
from .sources import Sources
from .tags import Tags
from .tree import read_tree
from .trie import Trie

_CONTEXT = (Section.CONTEXT_SIGNATURES, Section.CONTEXT_ARRAY)


class Image:
    """A parsed catalog.bin, without changes."""

    def __init__(self, data: bytes, model_hash: bytes, features: Features | None = None) -> None:
        """Parse `data` for the model with `model_hash`. With a library's `features`, a mismatched image is opened as
        stale, as that library would open an installed one."""
        sections = read_container(data, read_model_hash(data) if features else model_hash)
        self.data, self.is_stale = data, read_model_hash(data) != model_hash
        if features and features.find_missing_options(sections):
            self.is_stale, unsupported = True, features.unsupported_sections
            if unsupported & {kind for kind in _CONTEXT if sections[kind]} or "lsh" in features.find_missing_options(
                sections
            ):
                unsupported |= {*_CONTEXT, Section.CONTEXT_SETTINGS}
            # A tree is not searched when stale, and without plain texts no name could be read.
            unsupported -= {Section.TREE_SETTINGS, Section.UNCOMPRESSED_TEXTS}
            sections = {kind: b"" if kind in unsupported else body for kind, body in sections.items()}
        self.sections, self.checksum = sections, read_checksum(data)
        self.catalogs = sections[Section.CATALOG_NAMES].decode().split("\0")[:-1]
        self.all_catalogs = self.catalogs  # with those that only added entries have
        self.first_entries: list[int] = unpack_integers(sections[Section.CATALOG_ENTRIES]).tolist()
        self.entry_count = self.first_entries[-1]
        self.texts = Trie(sections)
        self.tree = read_tree(sections)
        self.sources = Sources(sections, len(self.texts))
        self.lookup = Lookup(sections, len(self.sources))
        self.popularity = Popularity(sections)
        self.signatures = Signatures(sections)
        self.tags = Tags(sections)
        self._ids = Ids(sections)
        self._owners = unpack_integers(sections[Section.SYNONYM_OWNERS])

    @cached_property
    def pattern_affixes(self) -> PatternAffixes:
        return PatternAffixes(self.sections)

    @cached_property
    def identities(self) -> Identities:
        return Identities(self.sections, self.checksum, len(self.catalogs))

    def get_catalog_version(self, catalog: str) -> int:
        """Return a hash of the rows of `catalog`, or 0 unless it is a compiled catalog whose ids are row numbers."""
        return self.identities.versions[self.catalogs.index(catalog)] if catalog in self.catalogs else 0

    def get_identity(self, entry: int) -> Identity:
        return Identity(
            self.identities.keys.get(entry, 0), hash_content(self.texts[entry], self.texts.get_qualifier(entry))
        )

    @cached_property
    def prefix_index(self) -> PrefixIndex:
        return PrefixIndex(self.sections)

    @cached_property
    def entry_indexes(self) -> dict[tuple[str, str], int]:
        """The compiled entries, by catalog and id."""
        return {(self.get_catalog_name(entry), self.get_id(entry)): entry for entry in range(self.entry_count)}

    @cached_property
    def visible_entries(self) -> Sequence[int]:
        """The entries that are not removed."""
        return range(self.entry_count)

    @cached_property
    def entry_counts(self) -> Counter[int]:
        """The number of visible entries in each catalog."""
        return Counter(map(self.get_catalog_index, self.visible_entries))

    @property
    def all_texts(self) -> Sequence[int]:
        return range(len(self.texts))

    def get_synonyms(self, entry: int) -> tuple[str, ...]:
        first, stop = self._owners.searchsorted([entry, entry + 1]).tolist()
        return tuple(self.texts[self.entry_count + index] for index in range(first, stop))

    def get_source(self, key: int) -> tuple[int, int]:
        """Return the first text that has `key`, and the key's form."""
        texts, form = self.sources[key]
        return texts[0], form

    def get_text_entry(self, text: int) -> int:
        return text if text < self.entry_count else self._owners.item(text - self.entry_count)

    def get_text_qualifier(self, text: int) -> str:
        return self.texts.get_qualifier(self.get_text_entry(text))

    def get_catalog_index(self, entry: int) -> int:
        return bisect_right(self.first_entries, entry) - 1

    def get_catalog_name(self, entry: int) -> str:
        return self.all_catalogs[self.get_catalog_index(entry)]

    def get_id(self, entry: int) -> str:
        return self._ids.get_id(entry, entry - self.first_entries[self.get_catalog_index(entry)] + 1)
