/* Converts log-odds to probabilities, in integers. */
#include "bn_decision.h"

uint32_t bn_compute_weight(uint32_t deficit)
{
    return deficit / BN_NAT < BN_WEIGHT_NATS
               ? (uint32_t)bn_nat_weights[deficit / BN_NAT] * bn_fraction_weights[deficit % BN_NAT] >> BN_WEIGHT_BITS
               : 0;
}

/* The softmax of the candidates and of "none of these", whose log-odds are 0. */
void bn_compute_probabilities(const bn_top_k_t *top_k, byname_result_t *result)
{
    const int32_t highest = top_k->count ? BN_MAX(top_k->candidates[0].log_odds, 0) : 0;
    uint32_t total = bn_compute_weight((uint32_t)highest) + 1;
    result->count = top_k->count;
    for (uint32_t index = 0; index < top_k->count; index++) {
        const bn_scored_candidate_t *candidate = &top_k->candidates[index];
        result->candidates[index].entry = candidate->entry;
        result->candidates[index].score = candidate->flags & BN_EXACT ? candidate->score : candidate->log_odds;
        result->candidates[index].probability = bn_compute_weight((uint32_t)(highest - candidate->log_odds));
        total += result->candidates[index].probability;
    }
    for (byname_candidate_t *candidate = result->candidates; candidate != result->candidates + top_k->count;
         candidate++) {
        candidate->probability = candidate->probability * BYNAME_PROBABILITY_ONE / total;
    }
}

BN_FOR_SIZE uint32_t bn_shift_probability(uint32_t probability, int32_t shift)
{
    const uint32_t weight = probability * bn_compute_weight((uint32_t)BN_MAX(-shift, 0)) >> 10;
    const uint32_t other_weight =
        (BYNAME_PROBABILITY_ONE - probability) * bn_compute_weight((uint32_t)BN_MAX(shift, 0)) >> 10;
    return other_weight ? BN_MAX(weight * BYNAME_PROBABILITY_ONE / (weight + other_weight), 1) : BYNAME_PROBABILITY_ONE;
}
