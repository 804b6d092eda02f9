"""Searches SmallER's projection tree, with spill, pruning, prioritisation and a budget."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ...core.limits import INDEX_BITS
from ...image.projection_tree import ProjectionTree, compute_directions
from ...model.parameters import MAX_DISTANCE, SHORTLIST

POINT_SHIFT = 6  # a squared distance over 2 to this is 512 (1 - cosine), as a sign code's distance nearly is
MAX_PENDING_BRANCHES = (
    128  # with this many branches waiting, the deepest goes first, so that their number stays bounded
)

Points = Callable[[list[int]], NDArray[np.int8]]  # of keys


@dataclass
class ProjectionSearch:
    tree: ProjectionTree
    point: NDArray[np.number]  # the query's, normalised
    points: Points
    accepts_key: Callable[[int], bool]
    is_exhaustive: bool = False  # go both ways at every branch, with no budget
    hits: list[int] = field(default_factory=list)  # the nearest, in order
    calculations: int = 0  # projections and distances

    def _is_pruned(self, gap: int) -> bool:
        """No key beyond a plane is nearer than the plane is."""
        min_distance = min(gap * gap // len(self.point) >> POINT_SHIFT, MAX_DISTANCE)
        return self.tree.settings.prune and len(self.hits) == SHORTLIST and min_distance > self.hits[-1] >> INDEX_BITS

    def _scan_keys(self, keys: list[int]) -> None:
        if keys:
            squares = np.square(self.points(keys).astype(np.int64) - self.point).sum(axis=1)
            hits = np.minimum(squares >> POINT_SHIFT, MAX_DISTANCE) << INDEX_BITS | np.array(keys)
            self.hits = sorted(self.hits + hits.tolist())[:SHORTLIST]
            self.calculations += len(keys)

    def search_catalog(self, root: int) -> None:
        """A waiting branch has a gap: the most by which the query is on the wrong side of a plane above it."""
        settings, pending = self.tree.settings, [(0, root)]
        limit = self.calculations + settings.budget if settings.budget and not self.is_exhaustive else None
        before = self.calculations

        def get_remaining_budget() -> int | None:
            return None if limit is None else max(limit - self.calculations, 0)

        while pending and get_remaining_budget() != 0:
            best = settings.prioritise and len(pending) < MAX_PENDING_BRANCHES
            gap, node = pending.pop(pending.index(min(pending)) if best else -1)
            if self._is_pruned(gap):
                continue
            first = self.calculations == before
            while not isinstance(found := self.tree.get_node(node), range) and (first or get_remaining_budget() != 0):
                plane, child = found
                margin = int(compute_directions(len(self.point))[plane.seed] @ self.point) - plane.threshold
                self.calculations += 1
                node = child + (margin > 0)
                if self.is_exhaustive or abs(margin) <= plane.spill:
                    pending.append((max(gap, abs(margin)), child + (margin <= 0)))
            if isinstance(found, range):
                # However small the budget, the first leaf is reached and scored completely.
                self._scan_keys([*filter(self.accepts_key, found)][: None if first else get_remaining_budget()])
