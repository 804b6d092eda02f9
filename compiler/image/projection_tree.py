"""SmallER's projection tree: each branch splits its keys across one of 256 directions, identified by its seed.

All arithmetic is exact, so the same input gives the same tree.
"""

import struct
from collections import deque
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.options import SeededTree
from ..model.encode import compute_sign_codes
from .container import Section, Sections
from .packed import pack_integers, unpack_integers

SEEDS = 256
ZERO_STEP = 32  # the position of every 32nd zero is stored, for select
ALWAYS = 0xFFFF  # a spill distance that includes every projection
PLANE = struct.Struct("<BhH")
PLANE_BYTES = PLANE.size
_SPILL_SCALE = 1_000_000  # the image stores the spill fraction in millionths
_BATCH_SIZE = 4096

Members = NDArray[np.int64]


class Plane(NamedTuple):
    seed: int
    threshold: int  # no key on the left projects above it, and none on the right below
    spill: int


@cache
def compute_directions(dimensions: int) -> NDArray[np.float32]:
    """Return for each seed a vector of `dimensions` values of 1 or -1, from a hash of the seed and a counter."""
    words = (np.arange(SEEDS)[:, None] << 8 | np.arange(dimensions // 32)).astype("<u4") + 1
    for multiplier in (0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35):
        words *= multiplier
        words ^= words >> 15
    return 1 - 2 * np.unpackbits(words.view(np.uint8), axis=1, bitorder="little").astype(np.float32)


def _split_at_median(projections: NDArray[np.int16], spill: float) -> tuple[Plane, list[Members]]:
    """Return the plane across the direction of greatest variance, and the members of each half."""
    centred = projections - (projections.sum(axis=0, dtype=np.int64) // len(projections)).astype(np.int16)
    squares = np.einsum("ij,ij->j", centred, centred, dtype=np.int64)
    seed = int((squares - centred.sum(axis=0, dtype=np.int64) ** 2 // len(centred)).argmax())
    order = np.argsort(projections[:, seed], kind="stable")
    values, half = projections[order, seed].astype(np.int64), len(order) // 2
    threshold = int(values[half - 1] + values[half]) // 2
    captured = round(spill * len(values))
    alpha = ALWAYS if spill == 1 else int(np.sort(np.abs(values - threshold))[captured - 1]) if captured else 0
    return Plane(seed, threshold, alpha), [order[:half], order[half:]]


def write_projection_tree(
    points: NDArray[np.int8], catalogs: Sequence[Members], options: SeededTree
) -> tuple[Sections, Members]:
    """Return the tree's sections, and the key indexes in leaf order. `points` are normalised; node c is the root of
    catalog c."""
    spill, directions = round(options.spill * _SPILL_SCALE), compute_directions(points.shape[1]).T
    blocks = (points[start : start + _BATCH_SIZE] for start in range(0, max(len(points), 1), _BATCH_SIZE))
    projections = np.concatenate([(block.astype(np.float32) @ directions).astype(np.int16) for block in blocks])
    queue, shape, planes, leaves = deque(catalogs), list[int](), [], []
    while queue:
        members = queue.popleft()
        if len(members) > 1 << options.grouping:
            plane, halves = _split_at_median(projections[members], spill / _SPILL_SCALE)
            planes.append(PLANE.pack(*plane))
            queue += (members[half] for half in halves)
            shape += [1, 1, 0]
        else:
            leaves.append(members)
            shape.append(0)
    order = np.concatenate(leaves)
    return {
        Section.TREE_SETTINGS: pack_integers(
            [options.budget, options.prune, options.prioritise, options.grouping, spill]
        ),
        Section.TREE_SHAPE: np.packbits(shape, bitorder="little").tobytes(),
        Section.TREE_SELECT: pack_integers(np.flatnonzero(np.array(shape) == 0)[::ZERO_STEP]),
        Section.TREE_PLANES: b"".join(planes),
        Section.TREE_KEYS: pack_integers(np.cumsum([0, *map(len, leaves)])),
        Section.KEY_POINTS: b"" if options.lazy else points[order].tobytes(),
    }, order


class ProjectionTree:
    """A parsed projection tree."""

    def __init__(self, sections: Sections) -> None:
        budget, prune, prioritise, grouping, spill = unpack_integers(sections[Section.TREE_SETTINGS]).tolist()
        lazy = not sections[Section.KEY_POINTS]
        self.settings = SeededTree(spill / _SPILL_SCALE, bool(prune), bool(prioritise), budget, grouping, lazy)
        self.planes = [Plane(*plane) for plane in PLANE.iter_unpack(sections[Section.TREE_PLANES])]
        self.first_key: list[int] = unpack_integers(sections[Section.TREE_KEYS]).tolist()
        self.points = np.frombuffer(sections[Section.KEY_POINTS], np.int8)  # empty if they are computed lazily
        self._shape = np.unpackbits(np.frombuffer(sections[Section.TREE_SHAPE], np.uint8), bitorder="little")
        self._zeros = np.flatnonzero(self._shape == 0)
        self._roots = len(self.first_key) - 1 - len(self.planes)

    @property
    def codes(self) -> NDArray[np.uint8]:
        """The sign codes that a k-means tree would store."""
        return compute_sign_codes(
            self.points.reshape(self.first_key[-1], self.points.size // max(self.first_key[-1], 1))
        )

    def get_node(self, node: int) -> tuple[Plane, int] | range:
        """Return the plane and left child of a branch `node`, whose right child follows it; or the keys of a leaf."""
        end = self._zeros.item(node)
        branches = (end - node) // 2  # up to and including this node; each has two 1 bits
        if end and self._shape[end - 1]:
            return self.planes[branches - 1], self._roots + 2 * (branches - 1)
        return range(self.first_key[node - branches], self.first_key[node - branches + 1])
