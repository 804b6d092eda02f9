/* From the candidates' log-odds to a status, and the number of candidates that a dialog should offer. */
#include "bn_decision.h"

/* With a positive `strictness`, a context must support an exact match. */
static bool lacks_context_support(const bn_scored_candidate_t *best, int32_t strictness)
{
    return BYNAME_WITH_CONTEXT && strictness > 0 && best->flags & BN_EXACT && best->flags & BN_CONTEXT_COMPARED &&
           best->prior + best->evidence < strictness;
}

byname_status_t bn_decide_status(const bn_top_k_t *top_k, const byname_query_t *query, byname_result_t *result)
{
    const bn_scored_candidate_t *best = top_k->candidates;
    uint32_t match_threshold = query->min_probability ? query->min_probability : BYNAME_MIN_PROBABILITY;
    uint32_t offer_threshold = BN_OFFER_PROBABILITY, count = 0, total = 0;
    bn_compute_probabilities(top_k, result);
    result->offer_count = 0;
    if (!top_k->count || lacks_context_support(best, query->strictness)) {
        return BYNAME_NO_MATCH;
    }
    if (query->strictness && !(best->flags & BN_EXACT)) {
        match_threshold = bn_shift_probability(match_threshold, query->strictness);
        offer_threshold = bn_shift_probability(offer_threshold, query->strictness);
    }
    if (!(best->flags & (BN_UNMATCHABLE | BN_TIED | BN_UNCONFIRMED)) &&
        result->candidates[0].probability >= match_threshold) {
        result->offer_count = 1;
        return BYNAME_MATCH;
    }
    for (; count < top_k->count; total += result->candidates[count++].probability) {
        const bool is_unlikely =
            result->candidates[count].probability * BN_OFFER_RATIO < result->candidates[0].probability;
        if (!(best[count].flags & BN_TIED) && (is_unlikely || best[count].flags & BN_UNMATCHABLE)) {
            break;
        }
    }
    /* However many entries have all the words of the mention, the user has named one of them. */
    if ((best->flags & BN_TIED && bn_is_covering(best)) ||
        (count && total >= BN_MIN(offer_threshold, match_threshold))) {
        result->offer_count = count;
        return BYNAME_AMBIGUOUS;
    }
    return BYNAME_NO_MATCH;
}
