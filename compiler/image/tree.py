"""The partition tree: keys clustered by their codes, so that a search can start in the most likely leaves.

All arithmetic is exact, and ties are broken deterministically, so the same input gives the same tree.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ..core.limits import CODE_BITS
from ..core.options import SeededTree
from ..model.encode import compute_sign_codes, normalize_embeddings
from .container import Section, Sections
from .packed import pack_integers, unpack_integers
from .projection_tree import Members, ProjectionTree, write_projection_tree

LEAF_KEYS = 30  # target size
MAX_LEAF_KEYS = 96
MAX_CHILDREN = 1000
MAX_DEPTH = 128  # never reached: a child holds at most nine tenths of its parent, or only equal codes
_ROUNDS = 8
_BATCH_SIZE = 4096


def _to_signs(points: NDArray[np.number]) -> NDArray[np.float32]:
    return np.where(points < 0, np.float32(-1), np.float32(1))


def _normalize_l1(embeddings: NDArray[np.int8]) -> NDArray[np.int8]:
    """Return `embeddings` scaled to equal L1 norms, so that each has the same weight in a centre."""
    wide = embeddings.astype(np.int32)
    sizes = np.abs(wide).sum(axis=1, keepdims=True, dtype=np.int32).clip(1)
    normalized: NDArray[np.int8] = np.clip(wide * (16 * CODE_BITS) // sizes, -127, 127).astype(np.int8)
    return normalized


def _cluster_points(points: NDArray[np.int8], count: int) -> list[Members]:
    """Return the point indexes of up to `count` clusters, from k-means with sign vectors as centres."""
    centres = _to_signs(points[np.arange(count) * len(points) // count])
    for _ in range(_ROUNDS):
        blocks = (points[start : start + _BATCH_SIZE] for start in range(0, len(points), _BATCH_SIZE))
        nearest = np.concatenate([(block.astype(np.float32) @ centres.T).argmax(axis=1) for block in blocks])
        order = np.argsort(nearest, kind="stable")
        clusters = np.split(order, np.flatnonzero(np.diff(nearest[order])) + 1)
        centres = _to_signs(np.array([points[cluster].sum(axis=0) for cluster in clusters]))
    if max(map(len, clusters)) <= len(points) * 0.9:
        return clusters
    # The codes are nearly equal. Separate the largest group of equal codes, so that it cannot hide the others.
    _, code_indexes, sizes = np.unique(compute_sign_codes(points), axis=0, return_inverse=True, return_counts=True)
    is_most_common = code_indexes.ravel() == sizes.argmax()
    if 0.1 <= is_most_common.mean() < 1:
        return [np.flatnonzero(is_most_common), np.flatnonzero(~is_most_common)]
    return np.array_split(order, count)


def _choose_child_count(keys: int) -> int:
    """Return the child count of a node with `keys` keys: one level of leaves, or two levels of similar width."""
    leaves = keys // LEAF_KEYS
    return leaves if leaves <= MAX_CHILDREN else min(math.isqrt(4 * leaves), MAX_CHILDREN)


def write_tree(
    embeddings: NDArray[np.int8], catalogs: Sequence[Members], seeded: SeededTree | None = None
) -> tuple[Sections, Members]:
    """Return the tree's sections, and the key indexes in leaf order. Node c is the root of catalog c."""
    if seeded:
        return write_projection_tree(normalize_embeddings(embeddings), catalogs, seeded)
    embeddings = embeddings[:, :CODE_BITS]
    points = np.concatenate(
        [_normalize_l1(block) for block in np.array_split(embeddings, len(embeddings) // _BATCH_SIZE + 1)]
    )
    queue = deque(catalogs)
    first_child, first_key, centres, leaves = [len(catalogs)], [0], [], []
    while queue:
        members = queue.popleft()
        centres.append(points[members].sum(axis=0))
        clusters = (
            _cluster_points(points[members], _choose_child_count(len(members))) if len(members) > MAX_LEAF_KEYS else []
        )
        queue += (members[cluster] for cluster in clusters)
        leaves.append(members[:0] if clusters else members)
        first_child.append(first_child[-1] + len(clusters))
        first_key.append(first_key[-1] + len(leaves[-1]))
    order = np.concatenate(leaves)
    return {
        Section.TREE_CHILDREN: pack_integers(first_child),
        Section.TREE_KEYS: pack_integers(first_key),
        Section.TREE_CENTRES: compute_sign_codes(np.array(centres)).tobytes(),
        Section.SIGN_CODES: compute_sign_codes(embeddings[order]).tobytes(),
    }, order


class KMeansTree:
    def __init__(self, sections: Sections) -> None:
        self.first_child: list[int] = unpack_integers(sections[Section.TREE_CHILDREN]).tolist()
        self.first_key: list[int] = unpack_integers(sections[Section.TREE_KEYS]).tolist()
        self.centres = np.frombuffer(sections[Section.TREE_CENTRES], np.uint8).reshape(-1, CODE_BITS // 8)
        self.codes = np.frombuffer(sections[Section.SIGN_CODES], np.uint8).reshape(-1, CODE_BITS // 8)

    def get_children(self, node: int) -> range:
        return range(self.first_child[node], self.first_child[node + 1])

    def get_keys(self, leaf: int) -> range:
        return range(self.first_key[leaf], self.first_key[leaf + 1])

    def iterate_levels(self, root: int) -> Iterator[tuple[range, range]]:
        """Yield the node range and key range of each level below `root`; both are contiguous."""
        nodes = range(root, root + 1)
        while nodes:
            yield nodes, range(self.first_key[nodes.start], self.first_key[nodes.stop])
            nodes = range(self.first_child[nodes.start], self.first_child[nodes.stop])


def read_tree(sections: Sections) -> KMeansTree | ProjectionTree:
    return ProjectionTree(sections) if sections[Section.TREE_SETTINGS] else KMeansTree(sections)
