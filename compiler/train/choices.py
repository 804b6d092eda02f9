"""Runs the reference on labelled queries, and records the inputs of the confidence model's networks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..core.limits import MAX_TEXT
from ..core.resolver import Query
from ..model.confidence import create_neutral_confidence
from ..reference.decision.confidence import is_scored_by_network
from ..reference.decision.features import extract_features, is_dominated
from ..reference.query.stages import Effort, QueryPipeline
from ..reference.resolver import Reference
from ..reference.score.top_k import ScoredCandidate
from ..text.match_flags import EXACT

NONE_OF_THESE = -1


class Choice(NamedTuple):
    """The features of each candidate of one query."""

    features: list[list[int]]
    right_index: int  # or NONE_OF_THESE
    weight: float


def _create_choice(
    candidates: Sequence[ScoredCandidate], features: list[list[int]], entry: int | None, weight: float
) -> list[Choice]:
    right_index = next((index for index, found in enumerate(candidates) if found.entry == entry), NONE_OF_THESE)
    return [Choice(features, right_index, weight)] if candidates else []


def record_candidate_choice(reference: Reference, query: Query, entry: int | None, weight: float) -> list[Choice]:
    """Return the choice among the inexact matches of `query`, which means `entry`; or nothing if it has none."""
    if len(query.mention.encode()) > MAX_TEXT:
        return []
    model = replace(reference.model, confidence=create_neutral_confidence(reference.model.confidence.known_words))
    pipeline = QueryPipeline(model, model.encoder, reference.create_scope(query), [])
    pipeline.rank_mention(query.mention, Effort.SEARCH, [])
    top_k = pipeline.top_k
    top_k.candidates.sort(key=ScoredCandidate.get_sort_key)
    candidates = [
        candidate
        for index, candidate in enumerate(top_k.candidates)
        if not candidate.flags & EXACT
        and is_scored_by_network(top_k, candidate)
        and not (index and is_dominated(top_k.candidates[0], candidate))
    ]
    features = [extract_features(top_k, found, pipeline.self_score, pipeline.scope.entry_count) for found in candidates]
    return _create_choice(candidates, features, entry, weight)


def record_fusion_choice(reference: Reference, query: Query, entry: int | None, weight: float) -> list[Choice]:
    """As `record_candidate_choice`, for the N-best list of `query`."""
    scope = reference.create_scope(query)
    if not (pool := reference.pool_hypotheses(query, scope, [])):
        return []
    features = [pool.extract_features(pooled, scope.entry_count) for pooled in pool.entries]
    return _create_choice([pooled.candidate for pooled in pool.entries], features, entry, weight)
