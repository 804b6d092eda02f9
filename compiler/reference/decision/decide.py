"""From the candidates' log-odds to a status, and the number of candidates that a dialog should offer."""

from typing import NamedTuple

from ...core.limits import MIN_PROBABILITY
from ...core.results import Status
from ...model import parameters
from ...text.match_flags import CONTEXT_COMPARED, EXACT, TIED, UNCONFIRMED, UNMATCHABLE
from ..score.top_k import ScoredCandidate
from .features import is_covering
from .probability import compute_probabilities, shift_probability


class Decision(NamedTuple):
    status: Status
    candidates: list[ScoredCandidate]
    offer_count: int = 0

    @property
    def probabilities(self) -> list[int]:
        return compute_probabilities([candidate.log_odds for candidate in self.candidates])


class ResultCandidate(NamedTuple):
    entry: int
    score: int
    probability: int


class Result(NamedTuple):
    """What a caller gets of a decision."""

    status: Status
    candidates: list[ResultCandidate]
    offer_count: int


def summarize_decision(decision: Decision) -> Result:
    """The score of an inexact match is its log-odds."""
    candidates = [
        ResultCandidate(found.entry, found.score if found.flags & EXACT else found.log_odds, probability)
        for found, probability in zip(decision.candidates, decision.probabilities, strict=True)
    ]
    return Result(decision.status, candidates, decision.offer_count)


def compute_thresholds(best: ScoredCandidate, strictness: int, min_probability: int) -> tuple[int, int]:
    """Return the least probability of a match, and of the offered candidates together. `min_probability` is 0 for
    the default."""
    match_threshold, offer_threshold = min_probability or MIN_PROBABILITY, parameters.OFFER_PROBABILITY
    if best.flags & EXACT or not strictness:
        return match_threshold, offer_threshold
    return shift_probability(match_threshold, strictness), shift_probability(offer_threshold, strictness)


def lacks_context_support(best: ScoredCandidate, strictness: int) -> bool:
    """With a positive `strictness`, a context must support an exact match."""
    is_compared = best.flags & (EXACT | CONTEXT_COMPARED) == EXACT | CONTEXT_COMPARED
    return strictness > 0 and is_compared and best.prior + best.evidence < strictness


def decide_status(candidates: list[ScoredCandidate], strictness: int, min_probability: int) -> Decision:
    """Return the decision on `candidates`, which are sorted by their log-odds."""
    decision = Decision(Status.NO_MATCH, candidates)
    if not candidates or lacks_context_support(best := candidates[0], strictness):
        return decision
    probabilities = decision.probabilities
    match_threshold, offer_threshold = compute_thresholds(best, strictness, min_probability)
    if not best.flags & (UNMATCHABLE | TIED | UNCONFIRMED) and probabilities[0] >= match_threshold:
        return Decision(Status.MATCH, candidates, 1)
    count = 0
    for candidate, probability in zip(candidates, probabilities, strict=True):
        is_unlikely = probability * parameters.OFFER_RATIO < probabilities[0]
        if not candidate.flags & TIED and (is_unlikely or candidate.flags & UNMATCHABLE):
            break
        count += 1
    # However many entries have all the words of the mention, the user has named one of them.
    is_named = best.flags & TIED and is_covering(best)
    if is_named or (count and sum(probabilities[:count]) >= min(offer_threshold, match_threshold)):
        return Decision(Status.AMBIGUOUS, candidates, count)
    return decision
