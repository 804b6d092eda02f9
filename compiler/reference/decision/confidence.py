"""Gives each candidate its log-odds against "none of these": from the confidence model, within the word-level rules."""

from dataclasses import replace

from ...model import parameters
from ...model.confidence import Network
from ...text.match_flags import (
    EQUIVALENT,
    EXACT,
    NO_POPULARITY,
    OPPOSITE,
    PHONEMES_COMPARED,
    SINGLE_WORD,
    TIED,
    UNMATCHABLE,
)
from ..score.top_k import Comparison, ScoredCandidate, TopK
from .features import extract_features, is_covering, is_dominated, is_equal_fit


def sort_by_log_odds(candidates: list[ScoredCandidate]) -> list[ScoredCandidate]:
    return sorted(candidates, key=lambda candidate: -candidate.log_odds)


def limit_log_odds(log_odds: int, flags: int) -> int:
    """Return `log_odds` within what the word-level rules allow a candidate with `flags`."""
    if flags & UNMATCHABLE:
        return min(log_odds, parameters.OPPOSITE_LOG_ODDS if flags & OPPOSITE else parameters.UNMATCHABLE_LOG_ODDS)
    return max(log_odds, parameters.EQUIVALENT_LOG_ODDS if flags & EQUIVALENT else parameters.MIN_LOG_ODDS)


def is_scored_by_network(top_k: TopK, candidate: ScoredCandidate) -> bool:
    return top_k.candidates[0].score - candidate.score <= parameters.NETWORK_MARGIN


def _is_unrelated(comparison: Comparison) -> bool:
    limit = parameters.UNRELATED_RATIO * comparison.common_length + parameters.UNRELATED_SLACK
    return comparison.name_unshared_count > 0 and comparison.unshared_length > limit


def estimate_log_odds(network: Network, top_k: TopK, self_score: int, entry_count: int) -> None:
    """Set the log-odds of the inexact matches in `top_k`. None exceeds the first one's."""
    estimated: list[ScoredCandidate] = []
    for candidate in top_k.candidates:
        if is_scored_by_network(top_k, candidate):
            log_odds = network.compute_log_odds(extract_features(top_k, candidate, self_score, entry_count))
        else:
            log_odds = estimated[0].log_odds + (candidate.score - estimated[0].score >> 1)
        if _is_unrelated(candidate.comparison):
            log_odds = min(log_odds, parameters.OPPOSITE_LOG_ODDS)
        log_odds = limit_log_odds(log_odds, candidate.flags)
        log_odds = min(log_odds, estimated[0].log_odds) if estimated else log_odds
        estimated.append(replace(candidate, log_odds=log_odds))
    top_k.candidates = estimated


def _is_named(top_k: TopK, entry_count: int) -> bool:
    """Return whether the words show that the mention means an entry. In a large catalog, only a single word does so,
    because several are part of some name by chance."""
    best, comparison = top_k.candidates[0], top_k.candidates[0].comparison
    if best.flags & SINGLE_WORD or entry_count > parameters.MAX_SPARSE_ENTRIES:
        return is_covering(best) and bool(best.flags & SINGLE_WORD)
    is_homophone = bool(best.flags & PHONEMES_COMPARED) and not best.phoneme_penalty
    # "Conservatory lights" is all of Conservatory, and a shorter word.
    is_extended = (comparison.name_unshared_count, comparison.unshared_count, comparison.form) == (0, 1, 0)
    is_extended &= comparison.unshared_length < comparison.name_length - 1
    return is_homophone or is_extended or any(map(is_covering, top_k.candidates))


def raise_named_entry(top_k: TopK, entry_count: int) -> None:
    """If the words name an entry and nothing stands against the first candidate, make "none of these" unlikely."""
    if top_k.candidates and not top_k.candidates[0].flags & (TIED | UNMATCHABLE) and _is_named(top_k, entry_count):
        shift = max(parameters.NAMED_LOG_ODDS - top_k.candidates[0].log_odds, 0)
        top_k.candidates = sort_by_log_odds(
            [
                replace(found, log_odds=limit_log_odds(found.log_odds + shift, found.flags & ~EQUIVALENT))
                for found in top_k.candidates
            ]
        )


def apply_word_rules(top_k: TopK) -> None:
    """Relate the log-odds in `top_k` to the first one's as the words show, flag ties, and sort it by them."""
    if not top_k.candidates:
        return
    best, *others = top_k.candidates
    if best.flags & EXACT:
        best = replace(best, log_odds=parameters.EXACT_LOG_ODDS)
    for index, other in enumerate(others):
        log_odds, flags = other.log_odds, other.flags
        if is_dominated(best, other):
            log_odds = min(log_odds, best.log_odds - parameters.DOMINANCE_LOG_ODDS)
        elif is_equal_fit(best, other):
            prior = 0 if (best.flags | flags) & NO_POPULARITY else best.prior - other.prior
            evidence = prior + best.evidence - other.evidence
            log_odds = best.log_odds - max(evidence, 0)
            if evidence < parameters.EVIDENCE_MARGIN:
                best, flags = replace(best, flags=best.flags | TIED), flags | TIED
        others[index] = replace(other, log_odds=log_odds, flags=flags)
    top_k.candidates = sort_by_log_odds([best, *others])
