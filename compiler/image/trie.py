"""The original names, in a path-compressed LOUDS trie.

Nodes are numbered level by level from the root, 0. A text is identified by its last node, and is read from there up
to the root: select in the shape finds a node's parent, and select in the starts finds its edge label.
"""

from collections import deque
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from .bits import read_ones, write_bits
from .container import Section, Sections
from .packed import pack_integers, unpack_integers
from .pairs import encode_pairs, expand_pairs


def compute_common_prefix_length(first: Sequence[object], second: Sequence[object], min_length: int = 0) -> int:
    """Return the length of the common prefix of `first` and `second`, which is at least `min_length`."""
    if first is second:
        return len(first)
    max_length = min(len(first), len(second))
    return next((index for index in range(min_length, max_length) if first[index] != second[index]), max_length)


def _build_nodes(texts: list[bytes]) -> tuple[list[int], list[bytes], dict[bytes, int]]:
    """Return each node's child count, each node's incoming edge label, and the node of each of the sorted `texts`."""
    degrees: list[int] = []
    edges, nodes = [b""], {}
    queue = deque([(texts, 0)])
    while queue:
        subtree_texts, depth = queue.popleft()
        if len(subtree_texts[0]) == depth:
            nodes[subtree_texts[0]], subtree_texts = len(degrees), subtree_texts[1:]
        groups = [list(group) for _, group in groupby(subtree_texts, key=lambda text: text[depth])]
        degrees.append(len(groups))
        for group in groups:
            shared = compute_common_prefix_length(group[0], group[-1], depth)
            edges.append(group[0][depth:shared])
            queue.append((group, shared))
    return degrees, edges, nodes


def _write_edges(edges: Sequence[bytes], links: Sequence[int] = ()) -> Sections:
    table, coded = encode_pairs(edges)
    starts = np.cumsum([len(table), *map(len, coded)])
    bits, samples = write_bits(starts, starts[-1] + 1)
    return {
        Section.TRIE_STARTS: bits,
        Section.TRIE_STARTS_SELECT: samples,
        Section.TRIE_LINKS: pack_integers(links),
        Section.TRIE_EDGES: table + b"".join(coded),
    }


def _write_smallest_edges(edges: Sequence[bytes]) -> Sections:
    """Return the smaller encoding of `edges`: in node order, or deduplicated with a link from each node."""
    numbers = {edge: number for number, edge in enumerate(dict.fromkeys(edges))}
    encodings = [_write_edges(edges)]
    if 4 * len(numbers) < len(edges):
        encodings.append(_write_edges([*numbers], [numbers[edge] for edge in edges]))
    return min(encodings, key=lambda sections: sum(map(len, sections.values())))


def write_trie(texts: Sequence[str], qualifiers: Sequence[str] = ()) -> Sections:
    """Return the trie's sections for `texts`. `qualifiers` has one item for each entry, or is empty."""
    encoded = [text.encode() for text in texts]
    degrees, edges, nodes = _build_nodes(sorted({*encoded, *map(str.encode, qualifiers)}) or [b""])
    # A node has a 1 bit for each child and then a 0 bit, so the 1 bit of node n is at n - 1 + its parent's index.
    ones = np.repeat(np.arange(len(degrees)), degrees) + np.arange(len(edges) - 1)
    shape, samples = write_bits(ones, 2 * len(edges) - 1)
    return {
        Section.TRIE_SHAPE: shape,
        Section.TRIE_SELECT: samples,
        **_write_smallest_edges(edges[1:]),
        Section.TEXT_NODES: pack_integers([nodes[text] for text in encoded]),
        Section.QUALIFIER_NODES: pack_integers([nodes[text.encode()] for text in qualifiers]),
    }


class Trie:
    """The texts, in the order in which they were written."""

    def __init__(self, sections: Sections) -> None:
        ones = read_ones(sections[Section.TRIE_SHAPE])
        self._parents = np.concatenate([[0], ones - np.arange(len(ones))])
        self._starts = read_ones(sections[Section.TRIE_STARTS])
        self._links = unpack_integers(sections[Section.TRIE_LINKS])
        self._edges = sections[Section.TRIE_EDGES]
        self._expansions = expand_pairs(self._edges[: sum(self._starts[:1])])
        self._uncompressed_texts = sections.get(Section.UNCOMPRESSED_TEXTS, b"")
        self._nodes = unpack_integers(sections[Section.TEXT_NODES])
        self._qualifiers = unpack_integers(sections[Section.QUALIFIER_NODES])
        self.has_qualifiers = len(self._qualifiers) > 0

    def __len__(self) -> int:
        return len(self._nodes)

    def __getitem__(self, index: int) -> str:
        return self._read_path(self._nodes.item(index))

    def get_qualifier(self, entry: int) -> str:
        return self._read_path(self._qualifiers.item(entry)) if self.has_qualifiers else ""

    def _read_path(self, node: int) -> str:
        if self._uncompressed_texts:
            return self._uncompressed_texts[node : self._uncompressed_texts.index(0, node)].decode()
        coded = b""
        while node:
            edge = self._links.item(node - 1) if len(self._links) else node - 1
            coded = self._edges[self._starts.item(edge) : self._starts.item(edge + 1)] + coded
            node = self._parents.item(node)
        return b"".join(map(self._expansions.__getitem__, coded)).decode()
