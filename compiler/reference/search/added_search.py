"""Searches the codes of added keys."""

import numpy as np
from numpy.typing import NDArray

from ...core.limits import INDEX_BITS
from ...model.parameters import MAX_DISTANCE, MIN_ALIGNED, SHORTLIST
from ..view.added_entries import AddedEntries, Admits
from .shortlist import filter_by_margin

# Among more added entries than this, a key is passed over if it disagrees with the query on more than these 32nds
# of the weight of its code's first word, or of its first two. Among very many, on one 32nd less.
MANY_ADDED, VERY_MANY_ADDED = 400, 4000
FIRST_WORD_FRACTION, SECOND_WORD_FRACTION = 15, 13


def search_added(
    added: AddedEntries, tables: NDArray[np.int64], admits: Admits, shortlist: list[int], many: bool
) -> list[int]:
    """Merges the nearest keys into the image's shortlist, after those of its own that are as near."""
    sums = tables[np.arange(len(tables)), added.codes].cumsum(axis=1)
    distances, passing = np.minimum(sums[:, -1], MAX_DISTANCE), np.ones(len(sums), bool)
    if many:
        weights, stricter = (tables[:, 0] + tables[:, -1]).cumsum(), len(added.items) > VERY_MANY_ADDED
        for byte, share in ((3, FIRST_WORD_FRACTION), (7, SECOND_WORD_FRACTION)):
            passing &= sums[:, byte] <= weights[byte] * (share - stricter) // 32
    hits: list[int] = []
    for distance in np.unique(distances[passing]).tolist():
        near = np.flatnonzero(passing & (distances == distance)).tolist()
        hits += [
            distance << INDEX_BITS | key for key in added.group_keys(at for at in near if admits(added.keys[at].owner))
        ]
        if len(hits) >= SHORTLIST:
            break
    return filter_by_margin(sorted(shortlist + hits, key=lambda hit: hit >> INDEX_BITS), MIN_ALIGNED)
