"""Hits, and which of them a search keeps."""

from ...core.limits import INDEX_BITS
from ...model.parameters import READ_MARGIN, SHORTLIST

NO_HIT = 0xFFFFFFFF


def filter_by_margin(hits: list[int], min_count: int) -> list[int]:
    """Return the sorted `hits` within READ_MARGIN of the best, and at least `min_count` of them."""
    if len(hits) < min_count:
        return hits
    limit = max((hits[0] >> INDEX_BITS) + READ_MARGIN, hits[min_count - 1] >> INDEX_BITS)
    return [hit for hit in hits[:SHORTLIST] if hit >> INDEX_BITS <= limit]
