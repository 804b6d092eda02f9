"""Resolves an N-best list. The hypotheses share a pool of candidates, so that most need no search of their own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ...core.hypotheses import Hypothesis, quantize_log_probabilities
from ...core.limits import INDEX_BITS, MAX_CANDIDATES, MAX_TEXT
from ...model import parameters
from ...model.confidence import Network
from ...text.key_hash import hash_key
from ...text.match_flags import EQUIVALENT, EXACT, TOKEN_CONFLICT, UNCONFIRMED
from ...text.normalize import normalize_text
from ...text.tables import LanguageTables
from ..decision.confidence import limit_log_odds, sort_by_log_odds
from ..decision.probability import compute_probabilities, compute_weight
from ..score.top_k import ScoredCandidate
from .stages import Effort

HYPOTHESIS_WEIGHT_BITS = 8  # the weights of a list add up to at most 2 to this
RANK_PENALTY = 6  # sixteenths of a nat for each position, in a list without scores
MAX_DEFICIT = 64  # a hypothesis counts as at most this much less likely than the best
MAX_VOTE = 128  # the magnitude of one hypothesis's log-odds; the negative if it did not score the entry
PROBABILITY_SHIFT = 14  # scales a weighted sum of probabilities to about 150
POOL_SIZE = 6
POOL_MARGIN = 96  # an entry whose best log-odds are further behind is not shared with later hypotheses
EXACT_HIT_DISTANCE = 128  # the code distance that is assumed between a hypothesis and another's exact match
SEARCH_LOG_ODDS = 0  # while no entry has reached this,
MAX_SEARCHES = 3  # up to so many hypotheses are searched

# Ranks one hypothesis, given hits to score besides its own.
RankFunction = Callable[[str, Effort, list[int]], list[ScoredCandidate]]


@dataclass
class _PooledEntry:
    candidate: ScoredCandidate  # from the hypothesis that scored it highest
    first_log_odds: int = -MAX_VOTE
    is_confirmed: bool = False  # the first hypothesis has scored it, and does not contradict it
    vote_sum: int = 0  # these three are weighted by hypothesis
    probability_sum: int = 0
    exact_weight: int = 0


def _weigh_hypotheses(tables: LanguageTables, texts: Sequence[str], log_probabilities: Sequence[int]) -> dict[int, int]:
    """Return a weight for the index of each distinct hypothesis. Those that are too long or empty are left out, but
    never the first."""
    weights: dict[int, int] = {}
    indexes: dict[int, int] = {}
    for index, text in enumerate(texts):
        key = normalize_text(tables, text) if len(text.encode()) <= MAX_TEXT else ""
        deficit = -log_probabilities[index] if any(log_probabilities) else index * RANK_PENALTY
        if key or not index:
            first = indexes.setdefault(hash_key(key), index)
            weights[first] = weights.get(first, 0) + compute_weight(min(deficit, MAX_DEFICIT))
    return {index: (weight << HYPOTHESIS_WEIGHT_BITS) // sum(weights.values()) for index, weight in weights.items()}


class CandidatePool:
    """The entries that any hypothesis has found, with the evidence of all."""

    def __init__(self, weights: dict[int, int], has_scores: bool) -> None:
        self._weights, self._has_scores = weights, has_scores
        self.entries: list[_PooledEntry] = []  # by their best log-odds

    def add_candidates(self, index: int, candidates: list[ScoredCandidate]) -> None:
        """Add the evidence of hypothesis `index`."""
        weight, probabilities = self._weights[index], compute_probabilities([found.log_odds for found in candidates])
        for candidate, probability in zip(candidates, probabilities, strict=True):
            vote = max(-MAX_VOTE, min(candidate.log_odds, MAX_VOTE))
            pooled = next((old for old in self.entries if old.candidate.entry == candidate.entry), None)
            if not pooled:
                self.entries.append(pooled := _PooledEntry(candidate))
            elif candidate.log_odds > pooled.candidate.log_odds:
                pooled.candidate = candidate
            if not index:
                pooled.first_log_odds, pooled.is_confirmed = vote, not candidate.flags & TOKEN_CONFLICT
            pooled.vote_sum += weight * (vote + MAX_VOTE)
            pooled.probability_sum += weight * probability
            pooled.exact_weight += weight * bool(candidate.flags & EXACT)
            self.entries.sort(key=lambda entry: -entry.candidate.log_odds)
            del self.entries[POOL_SIZE:]

    def get_shared_hits(self) -> list[int]:
        """Return the hits of the leading entries: no more than the reranker always aligns."""
        leading = [pooled.candidate for pooled in self.entries[: parameters.MIN_ALIGNED]]
        return [
            candidate.hit if candidate.hit >> INDEX_BITS else candidate.hit | EXACT_HIT_DISTANCE << INDEX_BITS
            for candidate in leading
            if min(leading[0].log_odds, 0) - candidate.log_odds <= POOL_MARGIN
        ]

    def extract_features(self, pooled: _PooledEntry, entry_count: int) -> list[int]:
        """Return the values of `FusionFeature` for `pooled`."""
        others = [other for other in self.entries if other is not pooled]
        return [
            (pooled.vote_sum >> HYPOTHESIS_WEIGHT_BITS) - MAX_VOTE,
            pooled.first_log_odds,
            max(-MAX_VOTE, min(pooled.candidate.log_odds, MAX_VOTE)),
            pooled.probability_sum >> PROBABILITY_SHIFT,
            pooled.exact_weight,
            max((other.exact_weight for other in others), default=0),
            max((other.probability_sum for other in others), default=0) >> PROBABILITY_SHIFT,
            pooled.vote_sum - max((other.vote_sum for other in others), default=0) >> HYPOTHESIS_WEIGHT_BITS,
            self._weights[0],
            len(self._weights),
            self._has_scores,
            entry_count.bit_length(),
        ]

    def fuse_candidates(self, network: Network, entry_count: int) -> list[ScoredCandidate]:
        """Return the best candidates for the whole list, sorted by their log-odds."""
        fused = []
        for pooled in self.entries:
            log_odds = network.compute_log_odds(self.extract_features(pooled, entry_count))
            flags = pooled.candidate.flags & ~EXACT | UNCONFIRMED * (not pooled.is_confirmed)
            log_odds = limit_log_odds(log_odds, flags & ~EQUIVALENT)
            fused.append(replace(pooled.candidate, log_odds=log_odds, flags=flags))
        return sort_by_log_odds(fused)[:MAX_CANDIDATES]


def pool_hypotheses(
    tables: LanguageTables, rank: RankFunction, hypotheses: Sequence[Hypothesis]
) -> CandidatePool | None:
    """Rank `hypotheses`. Return None if the others add nothing to the first: they repeat it, or it is exact and they
    name no other entry."""
    texts, log_probabilities = [hypothesis.text for hypothesis in hypotheses], quantize_log_probabilities(hypotheses)
    weights = _weigh_hypotheses(tables, texts, log_probabilities)
    if len(weights) < 2:
        return None
    pool, inexact_indexes, first_count = CandidatePool(weights, any(log_probabilities)), [], 0
    for index in weights:
        pool.add_candidates(index, candidates := rank(texts[index], Effort.EXACT, []))
        inexact_indexes += [] if candidates else [index]
        first_count = first_count if index else len(candidates)
    if first_count:
        return pool if len(pool.entries) > first_count else None
    for position, index in enumerate(inexact_indexes):
        is_settled = any(pooled.candidate.log_odds >= SEARCH_LOG_ODDS for pooled in pool.entries)
        effort = (
            Effort.FIRST if not index else Effort.SHARED if is_settled or position >= MAX_SEARCHES else Effort.SEARCH
        )
        pool.add_candidates(index, rank(texts[index], effort, pool.get_shared_hits()))
    return pool
