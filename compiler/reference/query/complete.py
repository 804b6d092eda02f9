"""The entries that a prefix could begin, and the characters that could come next.

This tests each name that might fit. The runtime takes the same answer from the counts in the speller's index.
"""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from ...text.prefix_key import fold_prefix, list_prefix_keys
from ...text.tables import LanguageTables
from ..view.scope import Scope


class CompletionSet(NamedTuple):
    entries: list[int]  # most popular first, and then in the order of their files
    characters: list[str]  # ascending


def get_completion_rank(scope: Scope, entry: int) -> tuple[int, int]:
    return -scope.image.popularity[entry], entry


def _list_candidates(scope: Scope, catalog: int, prefix: str, words: bool) -> Iterable[int]:
    image = scope.image
    root = catalog + words * len(image.catalogs)
    if root < image.prefix_index.root_count:
        return image.prefix_index.find_candidates(root, prefix)
    return range(*image.first_entries[catalog : catalog + 2])


def complete_prefix(tables: LanguageTables, scope: Scope, text: str, words: bool) -> CompletionSet:
    prefix = fold_prefix(tables, text)
    entries, characters = [], set()
    compiled = (
        entry for catalog in scope.compiled_catalogs for entry in _list_candidates(scope, catalog, prefix, words)
    )
    added = scope.image.added.entries if scope.image.added else ()
    for entry in chain(filter(scope.accepts_entry, compiled), filter(scope.contains_entry, added)):
        if matching_keys := [
            end for end in list_prefix_keys(tables, scope.image.texts[entry], words) if end.startswith(prefix)
        ]:
            entries.append(entry)
            characters |= {end[len(prefix)] for end in matching_keys if end != prefix}
    return CompletionSet(sorted(entries, key=lambda entry: get_completion_rank(scope, entry)), sorted(characters))
