"""The prefix index of `--speller`: entries sorted by prefix key, and a trie of the frequent prefixes.

It contains no text. A prefix that few names share leads to a short run of entries, whose names are then read.
"""

from bisect import bisect_left
from collections import deque
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from ..catalog.entries import Catalog
from ..text.prefix_key import list_prefix_keys
from ..text.tables import LanguageTables
from .container import Section, Sections
from .packed import pack_integers, unpack_integers
from .popularity import Popularity
from .trie import compute_common_prefix_length

MAX_RUN_LENGTH = 20
BLOCK_BITS = 4  # the most popular entry is kept for every 16 items, every 256 and every 4,096
BLOCK_LEVELS = 3


def _compute_repeat_depths(items: Sequence[tuple[str, int]]) -> list[int]:
    """Return for each (key, entry) item the length of its shortest prefix that no earlier key of the entry has."""
    latest: dict[int, str] = {}
    result = []
    for text, entry in items:
        result.append(compute_common_prefix_length(latest[entry], text) + 1 if entry in latest else 0)
        latest[entry] = text
    return result


def _write_prefix_trie(texts: Sequence[str], repeats: NDArray[np.int64], roots: Sequence[range]) -> Sections:
    """Return the trie of the sorted `texts`, in level order. Texts that end at a node go to its child for NUL."""
    children, points, starts, counts = [len(roots)], [], [], []
    queue = deque((run, 0, 0) for run in roots)
    while queue:
        run, depth, point = queue.popleft()
        points.append(point)
        starts.append(run.start)
        children.append(children[-1])
        is_branch = len(run) > MAX_RUN_LENGTH and bool(point or not depth)
        counts.append(int((repeats[run.start : run.stop] <= depth).sum()) if is_branch else 0)
        start = run.start
        for char, group in groupby(text[depth : depth + 1] for text in texts[start : run.stop if is_branch else start]):
            child_run = range(start, start := start + sum(1 for _ in group))
            queue.append((child_run, depth + 1, ord(char or "\0")))
            children[-1] += 1
    return {
        Section.PREFIX_CHILDREN: pack_integers(children),
        Section.PREFIX_CHARACTERS: pack_integers(points),
        Section.PREFIX_STARTS: pack_integers(starts),
        Section.PREFIX_COUNTS: pack_integers(counts),
    }


def _find_block_maxima(entries: Sequence[int], popularity: Popularity) -> list[int]:
    result: list[int] = []
    for _ in range(BLOCK_LEVELS):
        blocks = zip(*[iter(entries)] * (1 << BLOCK_BITS), strict=False)
        entries = [min(block, key=lambda entry: (-popularity[entry], entry)) for block in blocks]
        result += entries
    return result


def write_prefix_index(
    tables: LanguageTables, catalogs: Sequence[Catalog], popularity: Popularity, words: bool
) -> Sections:
    """Return the prefix sections. Each catalog has a root for names and, with `words`, another for their words."""
    items: list[tuple[str, int]] = []
    repeats, roots = [], []
    for by_word in (False, True)[: 1 + words]:
        first = 0
        for catalog in catalogs:
            names = enumerate((entry.name for entry in catalog.entries), first)
            catalog_items = sorted(
                (text, entry) for entry, name in names for text in list_prefix_keys(tables, name, by_word)
            )
            roots.append(range(len(items), len(items) + len(catalog_items)))
            items += catalog_items
            repeats += _compute_repeat_depths(catalog_items)
            first += len(catalog.entries)
    entries = [entry for _, entry in items]
    return {
        **_write_prefix_trie([text for text, _ in items], np.array(repeats), roots),
        Section.PREFIX_ENTRIES: pack_integers(entries),
        Section.PREFIX_REPEATS: pack_integers(repeats),
        Section.PREFIX_BEST: pack_integers(_find_block_maxima(entries, popularity)),
    }


class PrefixIndex:
    def __init__(self, sections: Sections) -> None:
        self._children = unpack_integers(sections[Section.PREFIX_CHILDREN])
        self._points = unpack_integers(sections[Section.PREFIX_CHARACTERS])
        self._starts = unpack_integers(sections[Section.PREFIX_STARTS])
        self._entries = unpack_integers(sections[Section.PREFIX_ENTRIES])
        self.root_count = self._children.item(0) if len(self._children) else 0

    def find_candidates(self, root: int, prefix: str) -> set[int]:
        """Return all entries under `root` that have `prefix`, and possibly a few that do not."""
        node, stop = root, self._starts.item(root + 1) if root + 1 < self.root_count else len(self._entries)
        for point in map(ord, prefix):
            first, last = self._children[node : node + 2].tolist()
            if first == last:
                break
            node = bisect_left(self._points, point, first, last)
            if node == last or self._points[node] != point:
                return set()
            stop = self._starts.item(node + 1) if node + 1 < last else stop
        return set(self._entries[self._starts[node] : stop].tolist())
