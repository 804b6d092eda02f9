/* Gives each candidate its log-odds against "none of these": from the confidence model, within the word-level rules. */
#include "bn_decision.h"

typedef char units_come_in_fours[BN_HIDDEN_UNITS % 4 ? -1 : 1];

static int32_t activate_unit(int32_t sum) { return BN_MIN(BN_MAX(sum, 0) >> BN_HIDDEN_SHIFT, BN_ACTIVATION_LIMIT); }

/* Four units at a time share each feature's load, and the features that are 0 are skipped. */
int32_t bn_compute_log_odds(const bn_network_t *network, const int16_t *features)
{
    const int16_t *end = features + network->feature_count, *output_weights = network->output_weights;
    int32_t output = network->biases[BN_HIDDEN_UNITS];
    for (uint32_t unit = 0; unit < BN_HIDDEN_UNITS; unit += 4) {
        const int16_t *weights = network->weights + unit;
        const int32_t *biases = network->biases + unit;
        int32_t first = biases[0], second = biases[1], third = biases[2], fourth = biases[3];
        for (const int16_t *feature = features; feature != end; feature++, weights += BN_HIDDEN_UNITS) {
            if (*feature) {
                first += *feature * weights[0];
                second += *feature * weights[1];
                third += *feature * weights[2];
                fourth += *feature * weights[3];
            }
        }
        output += activate_unit(first) * output_weights[unit] + activate_unit(second) * output_weights[unit + 1] +
                  activate_unit(third) * output_weights[unit + 2] + activate_unit(fourth) * output_weights[unit + 3];
    }
    return bn_clamp(features[0] + (output >> BN_OUTPUT_SHIFT), -BN_LOG_ODDS_LIMIT, BN_LOG_ODDS_LIMIT);
}

int32_t bn_limit_log_odds(int32_t log_odds, uint32_t flags)
{
    if (flags & BN_UNMATCHABLE) {
        return BN_MIN(log_odds, flags & BN_OPPOSITE ? BN_OPPOSITE_LOG_ODDS : BN_UNMATCHABLE_LOG_ODDS);
    }
    return BN_MAX(log_odds, flags & BN_EQUIVALENT ? BN_EQUIVALENT_LOG_ODDS : BN_MIN_LOG_ODDS);
}

void bn_sort_by_log_odds(bn_top_k_t *top_k)
{
    for (uint32_t index = 1; index < top_k->count; index++) {
        for (bn_scored_candidate_t *candidate = &top_k->candidates[index];
             candidate != top_k->candidates && candidate->log_odds > candidate[-1].log_odds; candidate--) {
            const bn_scored_candidate_t previous = candidate[-1];
            candidate[-1] = *candidate;
            *candidate = previous;
        }
    }
}

static bool is_unrelated(const bn_comparison_t *comparison)
{
    return comparison->name_words.count &&
           comparison->mention_words.length > BN_UNRELATED_RATIO * comparison->common_length + BN_UNRELATED_SLACK;
}

BN_FOR_SIZE void bn_estimate_log_odds(bn_top_k_t *top_k, int32_t self_score, uint32_t entry_count)
{
    const bn_scored_candidate_t *best = top_k->candidates;
    for (bn_scored_candidate_t *candidate = top_k->candidates; candidate != best + top_k->count; candidate++) {
        int32_t log_odds = best->log_odds + ((candidate->score - best->score) >> 1);
        if (best->score - candidate->score <= BN_NETWORK_MARGIN) {
            int16_t features[BN_CANDIDATE_FEATURES];
            bn_extract_features(top_k, candidate, self_score, entry_count, features);
            log_odds = bn_compute_log_odds(&bn_candidate_network, features);
        }
        if (is_unrelated(&candidate->comparison)) {
            log_odds = BN_MIN(log_odds, BN_OPPOSITE_LOG_ODDS);
        }
        log_odds = bn_limit_log_odds(log_odds, candidate->flags);
        candidate->log_odds = candidate == best ? log_odds : BN_MIN(log_odds, best->log_odds);
    }
}

BN_FOR_SIZE void bn_apply_word_rules(bn_top_k_t *top_k)
{
    bn_scored_candidate_t *best = top_k->candidates;
    if (!top_k->count) {
        return;
    }
    if (best->flags & BN_EXACT) {
        best->log_odds = BN_EXACT_LOG_ODDS;
    }
    for (bn_scored_candidate_t *other = best + 1; other != best + top_k->count; other++) {
        if (bn_is_dominated(best, other)) {
            other->log_odds = BN_MIN(other->log_odds, best->log_odds - BN_DOMINANCE_LOG_ODDS);
        } else if (bn_is_equal_fit(best, other)) {
            const int32_t prior = (best->flags | other->flags) & BN_NO_POPULARITY ? 0 : best->prior - other->prior;
            const int32_t evidence = prior + best->evidence - other->evidence;
            other->log_odds = best->log_odds - BN_MAX(evidence, 0);
            if (evidence < BN_EVIDENCE_MARGIN) {
                best->flags |= BN_TIED;
                other->flags |= BN_TIED;
            }
        }
    }
    bn_sort_by_log_odds(top_k);
}

/* Returns whether the words show that the mention means an entry. In a large catalog, only a single word does so,
 * because several are part of some name by chance. */
static bool is_named(const bn_top_k_t *top_k, uint32_t entry_count)
{
    const bn_scored_candidate_t *best = top_k->candidates;
    const bn_comparison_t *comparison = &best->comparison;
    const bool is_homophone = best->flags & BN_PHONEMES_COMPARED && !best->phoneme_penalty;
    /* "Conservatory lights" is all of Conservatory, and a shorter word. */
    const bool is_extended = !comparison->name_words.count && comparison->mention_words.count == 1 &&
                             !comparison->form && comparison->mention_words.length < comparison->name_length - 1;
    bool is_covered = false;
    if (best->flags & BN_SINGLE_WORD || entry_count > BN_MAX_SPARSE_ENTRIES) {
        return bn_is_covering(best) && best->flags & BN_SINGLE_WORD;
    }
    for (uint32_t index = 0; index < top_k->count; index++) {
        is_covered |= bn_is_covering(&best[index]);
    }
    return is_homophone || is_extended || is_covered;
}

BN_FOR_SIZE void bn_raise_named_entry(bn_top_k_t *top_k, uint32_t entry_count)
{
    bn_scored_candidate_t *best = top_k->candidates;
    const int32_t shift = BN_MAX(BN_NAMED_LOG_ODDS - best->log_odds, 0);
    if (!(best->flags & (BN_TIED | BN_UNMATCHABLE)) && is_named(top_k, entry_count)) {
        for (bn_scored_candidate_t *candidate = best; candidate != best + top_k->count; candidate++) {
            candidate->log_odds =
                bn_limit_log_odds(candidate->log_odds + shift, candidate->flags & ~(uint32_t)BN_EQUIVALENT);
        }
        bn_sort_by_log_odds(top_k);
    }
}
