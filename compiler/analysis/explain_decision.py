"""Says in words and numbers why an answer has its status."""

from collections.abc import Callable

from ..core.limits import MAX_TEXT, PROBABILITY_ONE
from ..core.resolver import Query
from ..core.results import Status
from ..reference.decision.decide import Decision, compute_thresholds, lacks_context_support
from ..reference.score.top_k import ScoredCandidate
from ..text import match_flags

_OBSTACLES = {
    match_flags.TIED: "another entry fits the mention as well, and neither popularity nor context decides",
    match_flags.TOKEN_CONFLICT: "the mention contradicts the first, so it never matches",
    match_flags.PHONETIC_MISMATCH: "the first sounds too different to match",
    match_flags.UNCONFIRMED: "the first hypothesis does not support the first candidate, so it cannot match",
}


def _format_percent(probability: int) -> str:
    return f"{100 * probability / PROBABILITY_ONE:.1f}%"


def _describe_evidence(candidate: ScoredCandidate) -> str:
    comparison = candidate.comparison
    if candidate.flags & match_flags.EXACT:
        return "exact"
    if not comparison.mention_length:
        return "shares rare words"
    return (
        f"spelling loses {2 * comparison.half_loss} and sound {candidate.phoneme_penalty}; "
        f"{comparison.unshared_count} of the mention's words differ, {comparison.known_count} of them reliable"
    )


def _explain_status(decision: Decision, query: Query) -> str:
    best, probabilities = decision.candidates[0], decision.probabilities
    match_threshold, offer_threshold = map(
        _format_percent, compute_thresholds(best, query.strictness, query.min_probability)
    )
    if lacks_context_support(best, query.strictness):
        return f"the name is exact, but its evidence of {best.prior + best.evidence} is below the strictness"
    reason = next(
        (text for flag, text in _OBSTACLES.items() if best.flags & flag),
        f"the first has a probability of {_format_percent(probabilities[0])}, and a match needs {match_threshold}",
    )
    if decision.status == Status.AMBIGUOUS:
        total = _format_percent(sum(probabilities[: decision.offer_count]))
        return f"{reason}; offer {decision.offer_count}, with {total} in all"
    return reason if decision.status == Status.MATCH else f"{reason}; an offer needs {offer_threshold}"


def explain_decision(decision: Decision, query: Query, is_empty: bool, get_name: Callable[[int], str]) -> list[str]:
    """Return the reason for the status of `decision`, and a line for each candidate. `is_empty` means that the mention
    has no key, and `get_name` describes an entry."""
    if decision.status == Status.TOO_LONG:
        return [f"too_long: a mention may have {MAX_TEXT} bytes"]
    if not decision.candidates:
        return [f"no_match: {'the mention is empty' if is_empty else 'no entry may be found'}"]
    lines = [
        f"{_format_percent(probability):>6}  {get_name(candidate.entry)} ({_describe_evidence(candidate)})"
        for candidate, probability in zip(decision.candidates, decision.probabilities, strict=True)
    ]
    remainder = _format_percent(PROBABILITY_ONE - sum(decision.probabilities))
    return [f"{decision.status.value}: {_explain_status(decision, query)}", *lines, f"{remainder:>6}  none of these"]
