/* The inputs of the confidence model for one candidate, and the word-level relations between two candidates. */
#include "bn_decision.h"

typedef char comparison_has_its_fields[sizeof(bn_comparison_t) == BN_COMPARISON_FIELDS ? 1 : -1];

int16_t bn_get_bit_length(uint32_t value)
{
    int16_t length = 0;
    for (; value; value >>= 1) {
        length++;
    }
    return length;
}

bool bn_is_dominated(const bn_scored_candidate_t *best, const bn_scored_candidate_t *competitor)
{
    if (best->flags & BN_EXACT) {
        return competitor->phonetic_score < best->phonetic_score;
    }
    if (best->flags & BN_EQUIVALENT) {
        return competitor->flags & BN_EQUIVALENT
                   ? best->phonetic_score - competitor->phonetic_score >= BN_EQUIVALENT_MARGIN
                   : !(best->flags & BN_INFLECTED) || competitor->flags & BN_REWORDED;
    }
    if (best->flags & BN_SINGLE_WORD) {
        return competitor->flags & ~best->flags & BN_INFLECTED;
    }
    return (best->flags & (BN_PHONEMES_COMPARED | BN_COVERS_MENTION)) == BN_PHONEMES_COMPARED &&
           best->phoneme_penalty < BN_HOMOPHONE_LOSS && competitor->flags & BN_OMITS_NUMBER;
}

bool bn_is_equal_fit(const bn_scored_candidate_t *best, const bn_scored_candidate_t *competitor)
{
    /* "Kitchen lights" is only a part of Kitchen Ceiling Light, and its plural may include Kitchen Pendant. */
    const bool is_partial_plural = (best->flags & (BN_INFLECTED | BN_EQUIVALENT | BN_SINGLE_WORD)) == BN_INFLECTED;
    const bool is_duplicate = best->phonetic_score == competitor->phonetic_score &&
                              best->shared_words == competitor->shared_words &&
                              best->comparison.name_length == competitor->comparison.name_length;
    return best->flags & BN_EXACT || (bn_is_covering(best) && bn_is_covering(competitor)) ||
           (!((best->flags | competitor->flags) & BN_TOKEN_CONFLICT) && !(best->flags & BN_PHONETIC_MISMATCH) &&
            (is_duplicate || (is_partial_plural && competitor->flags & BN_PHONETIC_MISMATCH)));
}

BN_FOR_SIZE void bn_extract_features(const bn_top_k_t *top_k, const bn_scored_candidate_t *candidate,
                                     int32_t self_score, uint32_t entry_count, int16_t *features)
{
    const bn_scored_candidate_t *candidates = top_k->candidates;
    const uint8_t *fields = (const uint8_t *)&candidate->comparison;
    const int32_t length = BN_MAX(candidate->comparison.mention_words.length, BN_MIN_RATE_LENGTH);
    int32_t competitor_score = candidate->flags & BN_EQUIVALENT ? BN_NO_SCORE : top_k->best_evicted_score;
    int32_t sharing_count = 0;
    uint32_t other_words = 0;
    for (const bn_scored_candidate_t *other = candidates; other != candidates + top_k->count; other++) {
        const bool is_ignored =
            other == candidate || (other->flags & BN_TOKEN_CONFLICT && other->score <= candidate->score);
        other_words |= other->shared_words;
        sharing_count += (other->shared_words & candidate->shared_words) != 0;
        if (other->score > competitor_score && !is_ignored && !bn_is_dominated(candidate, other) &&
            !bn_is_equal_fit(candidate, other)) {
            competitor_score = other->score;
        }
    }
    {
        /* In the order of Feature in confidence.py. */
        const int32_t values[BN_CANDIDATE_FEATURES - BN_COMPARISON_FIELDS - BN_FLAG_FEATURES] = {
            candidate->score >> 1,
            self_score,
            candidate->phoneme_penalty,
            (int32_t)(candidate->hit >> BN_INDEX_BITS),
            bn_get_bit_length(entry_count),
            bn_clamp(candidate->score - competitor_score, -BN_MAX_MARGIN, BN_MAX_MARGIN),
            top_k->count > 2 ? BN_MIN(candidates[0].score - candidates[2].score, BN_MAX_DENSITY) : BN_MAX_DENSITY,
            (int32_t)bn_count_ones(other_words & ~(uint32_t)candidate->shared_words),
            sharing_count,
            (candidate->comparison.half_loss << BN_RATE_SHIFT) / length,
            (candidate->phoneme_penalty << BN_RATE_SHIFT) / length,
        };
        for (size_t index = 0; index < sizeof values / sizeof *values; index++) {
            *features++ = (int16_t)bn_clamp(values[index], -BN_FEATURE_LIMIT, BN_FEATURE_LIMIT);
        }
    }
    for (uint32_t index = 0; index < BN_COMPARISON_FIELDS; index++) {
        *features++ = fields[index];
    }
    for (uint32_t bit = 0; bit < BN_FLAG_FEATURES; bit++) {
        *features++ = (int16_t)(candidate->flags >> bit & 1);
    }
}
