"""The inputs of the confidence model for one candidate, and the word-level relations between two candidates."""

from ...core.limits import INDEX_BITS
from ...model import parameters
from ...model.confidence import FEATURE_LIMIT, FLAG_FEATURES
from ...text.match_flags import (
    COVERS_MENTION,
    EQUIVALENT,
    EXACT,
    INFLECTED,
    OMITS_NUMBER,
    PHONEMES_COMPARED,
    PHONETIC_MISMATCH,
    QUALIFIER_ONLY,
    REWORDED,
    SINGLE_WORD,
    TOKEN_CONFLICT,
)
from ..score.top_k import NO_SCORE, ScoredCandidate, TopK

MAX_MARGIN = 160
MAX_DENSITY = 250
RATE_SHIFT = 3  # rates are in eighths
MIN_RATE_LENGTH = 3


def is_covering(candidate: ScoredCandidate) -> bool:
    return candidate.flags & (COVERS_MENTION | QUALIFIER_ONLY) == COVERS_MENTION


def is_dominated(best: ScoredCandidate, competitor: ScoredCandidate) -> bool:
    """Return whether the words alone show that the mention means `best` and not `competitor`."""
    if best.flags & EXACT:
        return competitor.phonetic_score < best.phonetic_score
    if best.flags & EQUIVALENT:
        if competitor.flags & EQUIVALENT:
            return best.phonetic_score - competitor.phonetic_score >= parameters.EQUIVALENT_MARGIN
        # "Kitchen lights" may mean Kitchen Light, or all the lights there.
        return not best.flags & INFLECTED or bool(competitor.flags & REWORDED)
    if best.flags & SINGLE_WORD:
        return bool(competitor.flags & ~best.flags & INFLECTED)
    # "Astra premier" is the homophone Astra Premiere, and not its sibling Astra Premier 2.
    is_homophone = (
        best.flags & (PHONEMES_COMPARED | COVERS_MENTION) == PHONEMES_COMPARED
        and best.phoneme_penalty < parameters.HOMOPHONE_LOSS
    )
    return is_homophone and bool(competitor.flags & OMITS_NUMBER)


def is_equal_fit(best: ScoredCandidate, competitor: ScoredCandidate) -> bool:
    """Return whether the mention cannot tell the two apart, given that `competitor` is not dominated."""
    # Also if one conflicts: the thesaurus has "master bathroom" as another room than "bathroom".
    if best.flags & EXACT or (is_covering(best) and is_covering(competitor)):
        return True
    if (best.flags | competitor.flags) & TOKEN_CONFLICT or best.flags & PHONETIC_MISMATCH:
        return False
    # "Kitchen lights" is only a part of Kitchen Ceiling Light, and its plural may include Kitchen Pendant.
    is_partial_plural = best.flags & (INFLECTED | EQUIVALENT | SINGLE_WORD) == INFLECTED
    is_duplicate = (
        best.phonetic_score == competitor.phonetic_score
        and best.shared_words == competitor.shared_words
        and best.comparison.name_length == competitor.comparison.name_length
    )
    return is_duplicate or (is_partial_plural and bool(competitor.flags & PHONETIC_MISMATCH))


def extract_features(top_k: TopK, candidate: ScoredCandidate, self_score: int, entry_count: int) -> list[int]:
    """Return the values of `Feature` for `candidate`, one of the inexact matches in `top_k`."""
    candidates, comparison = top_k.candidates, candidate.comparison
    competitor_score = NO_SCORE if candidate.flags & EQUIVALENT else top_k.best_evicted_score
    other_words = sharing_count = 0
    for other in candidates:
        other_words |= other.shared_words
        sharing_count += bool(other.shared_words & candidate.shared_words)
        is_ignored = other is candidate or (other.flags & TOKEN_CONFLICT and other.score <= candidate.score)
        if not (is_ignored or is_dominated(candidate, other) or is_equal_fit(candidate, other)):
            competitor_score = max(competitor_score, other.score)
    length = max(comparison.unshared_length, MIN_RATE_LENGTH)
    features = (
        candidate.score >> 1,
        self_score,
        candidate.phoneme_penalty,
        candidate.hit >> INDEX_BITS,
        entry_count.bit_length(),
        max(-MAX_MARGIN, min(candidate.score - competitor_score, MAX_MARGIN)),
        min(candidates[0].score - candidates[2].score, MAX_DENSITY) if candidates[2:] else MAX_DENSITY,
        (other_words & ~candidate.shared_words).bit_count(),
        sharing_count,
        (comparison.half_loss << RATE_SHIFT) // length,
        (candidate.phoneme_penalty << RATE_SHIFT) // length,
        *comparison,
        *(candidate.flags >> bit & 1 for bit in range(FLAG_FEATURES)),
    )
    return [max(-FEATURE_LIMIT, min(value, FEATURE_LIMIT)) for value in features]
