"""Finds the keys whose codes lie nearest to an embedding."""

from collections.abc import Callable, Iterable
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ...core.limits import CODE_BITS, INDEX_BITS, INDEX_MASK
from ...image.projection_tree import ProjectionTree
from ...image.tree import KMeansTree
from ...model.encode import normalize_embeddings
from ...model.parameters import (
    BEAM,
    BRANCH_BUDGET,
    CENTRE_BUDGET,
    CENTRE_SHIFT,
    CODE_BUDGET,
    CODES_PER_STEP,
    CONFIDENT_DISTANCE,
    DEEP_LEAF_MARGIN,
    LEAF_MARGIN,
    MAX_DISTANCE,
    MAX_WEIGHT,
    MIN_ALIGNED,
    MIN_CODES,
    NARROW_DISTANCE,
    SHORTLIST,
    WEIGHT_SUM,
)
from ..view.scope import Scope
from .added_search import MANY_ADDED, search_added
from .projection_tree import ProjectionSearch
from .shortlist import NO_HIT, filter_by_margin

Embed = Callable[[list[int]], NDArray[np.int8]]  # encodes keys again, from their names

_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little").astype(bool)


def compute_bit_weights(embeddings: NDArray[np.int8]) -> NDArray[np.int64]:
    """What it costs a code to disagree with the sign of each dimension."""
    sizes = np.abs(embeddings.astype(np.int64))
    scale = (WEIGHT_SUM << 12) // np.maximum(sizes.sum(axis=-1, keepdims=True), 1)
    weights: NDArray[np.int64] = np.minimum(sizes * scale + (1 << 11) >> 12, MAX_WEIGHT)
    return weights


def compute_distance_tables(embedding: NDArray[np.int8]) -> NDArray[np.int64]:
    """For each byte of a code and each value that it may have: its part of the distance."""
    differs = (embedding < 0).reshape(-1, 1, 8) != _BITS
    tables: NDArray[np.int64] = (differs * compute_bit_weights(embedding).reshape(-1, 1, 8)).sum(axis=2)
    return tables


def score_codes(tables: NDArray[np.int64], codes: NDArray[np.uint8], spans: list[range]) -> NDArray[np.int64]:
    """The hits of every code in the spans, in their order."""
    indexes = np.concatenate([np.arange(span.start, span.stop) for span in spans])
    distances = tables[np.arange(len(tables)), codes[indexes]].sum(axis=1)
    hits: NDArray[np.int64] = np.minimum(distances, MAX_DISTANCE) << INDEX_BITS | indexes
    return hits


def take_within_budget(spans: Iterable[range], budget: int) -> list[range]:
    """The spans that begin before the budget is spent."""
    taken = []
    for span in spans:
        if budget <= 0:
            break
        taken.append(span)
        budget -= len(span)
    return taken


def find_nearest_leaves(tables: NDArray[np.int64], tree: KMeansTree, root: int) -> tuple[list[int], int]:
    """Descends a level at a time, opening the nearest branches first. Also gives the number of levels."""
    beam, levels = [root], 0
    while any(children := [tree.get_children(hit & INDEX_MASK) for hit in beam]):
        leaves = np.array([hit for hit, below in zip(beam, children, strict=True) if not below], np.int64)
        opened = take_within_budget(islice(filter(None, children), BRANCH_BUDGET), CENTRE_BUDGET)
        hits = np.concatenate([leaves, score_codes(tables, tree.centres, opened)])
        beam = hits[np.argsort(hits >> INDEX_BITS + CENTRE_SHIFT, kind="stable")[:BEAM]].tolist()
        levels += 1
    return beam, levels


def mask_rejected_hits(scope: Scope, hits: NDArray[np.int64]) -> NDArray[np.int64]:
    """The hits, with NO_HIT for each that the filter rejects."""
    if not scope.is_filtered:
        return hits
    return np.where([scope.accepts_key(hit & INDEX_MASK) for hit in hits.tolist()], hits, NO_HIT)


def scan_leaves(tables: NDArray[np.int64], scope: Scope, tree: KMeansTree, root: int) -> list[int]:
    """The nearer the best code so far, the sooner the search may stop."""
    leaves, levels = find_nearest_leaves(tables, tree, root)
    spans = take_within_budget((tree.get_keys(leaf & INDEX_MASK) for leaf in leaves), CODE_BUDGET)
    if not any(spans):
        return []
    hits = mask_rejected_hits(scope, score_codes(tables, tree.codes, spans))
    scored_counts = np.cumsum([len(span) for span in spans])[:-1]
    best = np.minimum.accumulate(hits)[scored_counts - 1] >> INDEX_BITS
    enough = scored_counts >= np.maximum((best - CONFIDENT_DISTANCE) * CODES_PER_STEP, MIN_CODES)
    beyond = np.array(leaves[1 : len(spans)], np.int64) >> INDEX_BITS > best + (
        LEAF_MARGIN if levels < 2 else DEEP_LEAF_MARGIN
    )
    found: list[int] = np.sort(hits[: min(scored_counts[enough & beyond], default=len(hits))])[:SHORTLIST].tolist()
    return found


def scan_catalog(tables: NDArray[np.int64], scope: Scope, tree: KMeansTree, root: int) -> list[int]:
    """Every key."""
    hits = np.sort(score_codes(tables, tree.codes, [keys for _, keys in tree.iterate_levels(root)])).tolist()
    return list(islice((hit for hit in hits if scope.accepts_key(hit & INDEX_MASK)), SHORTLIST))


def _search_projection_tree(
    scope: Scope, tree: ProjectionTree, embedding: NDArray[np.int8], embed: Embed, is_exhaustive: bool
) -> list[int]:
    def get_points(keys: list[int]) -> NDArray[np.int8]:
        return tree.points.reshape(-1, len(embedding))[keys] if tree.points.size else normalize_embeddings(embed(keys))

    search = ProjectionSearch(tree, normalize_embeddings(embedding), get_points, scope.accepts_key, is_exhaustive)
    for root in scope.searchable_catalogs:
        search.search_catalog(root)
    return search.hits


def _find_shortlist(scope: Scope, embedding: NDArray[np.int8], embed: Embed, is_exhaustive: bool) -> list[int]:
    tree = scope.image.tree
    if isinstance(tree, ProjectionTree):
        return filter_by_margin(
            _search_projection_tree(scope, tree, embedding, embed, is_exhaustive), 1 if is_exhaustive else SHORTLIST
        )
    tables, scanner = compute_distance_tables(embedding[:CODE_BITS]), scan_catalog if is_exhaustive else scan_leaves
    hits = sorted(
        hit for root in scope.searchable_catalogs for hit in scanner(tables, scope, tree, root) if hit != NO_HIT
    )
    return filter_by_margin(hits, 1 if is_exhaustive else MIN_ALIGNED)


def _search_image(scope: Scope, embedding: NDArray[np.int8], embed: Embed) -> list[int]:
    """Under a narrow filter the nearest leaves may hold nothing that it accepts, and then every key is scored."""
    if not scope.is_exhaustive:
        hits = _find_shortlist(scope, embedding, embed, False)
        if not scope.is_narrow or min(hits, default=NO_HIT) >> INDEX_BITS <= NARROW_DISTANCE:
            return hits
    return _find_shortlist(scope, embedding, embed, True)


def search_nearest_keys(scope: Scope, embedding: NDArray[np.int8], embed: Embed) -> list[int]:
    """Return the shortlist of the compiled and added keys nearest to `embedding`, nearest first."""
    hits = _search_image(scope, embedding, embed)
    if not (added := scope.image.added):
        return hits
    # A filter may accept only keys that are far off, so it gets no short cuts.
    has_many_added = len(added.items) > MANY_ADDED and not scope.has_user_filter and scope.entry_count > MANY_ADDED
    return search_added(
        added, compute_distance_tables(embedding[:CODE_BITS]), scope.contains_entry, hits, has_many_added
    )
