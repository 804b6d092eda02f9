"""The entries that a query may return, and its context."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Protocol
from zlib import crc32

from ...model.parameters import FILTER_SAMPLES, NARROW_ENTRIES
from .catalog_view import CatalogView

_FIBONACCI_MULTIPLIER = 0x9E3779B1  # scatters the samples, so that they do not alias with a periodic filter


class Context(Protocol):
    def exclude_mention(self, key: str) -> "Context":
        """Return this context without the words of the mention `key`."""

    def compute_similarity(self, signature: bytes) -> int:
        """Return the fast similarity to `signature` that the pre-filter uses."""

    def compute_evidence(self, signature: bytes) -> int:
        """Return the evidence for the entry with `signature`, in sixteenths of a nat."""


@dataclass(frozen=True)
class Scope:
    image: CatalogView
    catalogs: tuple[int, ...]  # ascending
    tags: Collection[str] = ()
    accept: Callable[[str, str], bool] | None = None  # takes a catalog name and an id
    context: Context | None = None
    is_exhaustive: bool = False  # the search must score every key that is accepted

    @property
    def has_user_filter(self) -> bool:
        return bool(self.tags or self.accept)

    @cached_property
    def is_filtered(self) -> bool:
        """Whether some compiled entries may be rejected."""
        return self.has_user_filter or bool(self.image.added and self.image.added.tombstones)

    @property
    def compiled_catalogs(self) -> list[int]:
        """The compiled catalogs in scope that are not cleared."""
        cleared = self.image.added.cleared if self.image.added else ()
        return [catalog for catalog in self.catalogs if catalog < len(self.image.catalogs) and catalog not in cleared]

    @property
    def searchable_catalogs(self) -> list[int]:
        """The compiled catalogs, unless their codes are from another model."""
        return [] if self.image.is_stale else self.compiled_catalogs

    def contains_entry(self, entry: int) -> bool:
        """Return whether `entry` is in one of the catalogs, and is accepted."""
        return self.image.get_catalog_index(entry) in self.catalogs and self.accepts_entry(entry)

    def accepts_entry(self, entry: int) -> bool:
        """Return whether `entry`, whose catalog is in scope, is visible and passes the tags and the filter."""
        if self.image.added and entry in self.image.added.tombstones:
            return False
        if self.tags and not all(map(self.image.tags[entry].__contains__, self.tags)):
            return False
        return not self.accept or bool(self.accept(self.image.get_catalog_name(entry), self.image.get_id(entry)))

    def accepts_key(self, key: int) -> bool:
        """Return whether an accepted entry has `key`."""
        return not self.is_filtered or any(map(self._accepts_cached_entry, self.image.get_key_entries(key)))

    @cached_property
    def _accepts_cached_entry(self) -> Callable[[int], bool]:
        return cache(self.accepts_entry)

    @cached_property
    def entry_count(self) -> int:
        """How many entries are accepted: counted in a small catalog, and estimated from samples in a large one."""
        total, added = 0, self.image.added
        if added and not self.has_user_filter:
            return sum(self.image.entry_counts[catalog] for catalog in self.catalogs)
        if added:
            step = len(added.items) // FILTER_SAMPLES + 1
            sample = (
                entry for entry in added.entries if (crc32(self.image.get_id(entry).encode()) & 0xFFFF) % step == 0
            )
            total = step * sum(map(self.contains_entry, sample))
        for catalog in self.compiled_catalogs:
            first, stop = self.image.first_entries[catalog : catalog + 2]
            if not self.is_filtered:
                total += stop - first
            elif stop - first <= FILTER_SAMPLES:
                total += sum(map(self.accepts_entry, range(first, stop)))
            else:
                offsets = (
                    ((index * _FIBONACCI_MULTIPLIER & 0xFFFFFFFF) >> 8) % (stop - first)
                    for index in range(FILTER_SAMPLES)
                )
                # Add half a sample, so that the estimate is not zero if no sample passes.
                halves = 2 * sum(self.accepts_entry(first + offset) for offset in offsets) + 1
                total += halves * (stop - first) // (2 * FILTER_SAMPLES)
        return total

    @property
    def is_narrow(self) -> bool:
        """Whether so few entries are accepted that the search should fall back to scoring all of them."""
        tombstone_count = len(self.image.added.tombstones) if self.image.added else 0
        return (
            self.is_filtered
            and self.entry_count <= NARROW_ENTRIES
            and (self.has_user_filter or tombstone_count > self.entry_count)
        )
