/* From the best candidates to their probabilities and a status. Log-odds are in sixteenths of a nat, and
 * probabilities in units of BYNAME_PROBABILITY_ONE. */
#ifndef BN_DECISION_H
#define BN_DECISION_H

#include "bn_score.h"

/* ---- features.c ---- */

/* Returns whether `candidate` has every word of the mention. */
static inline bool bn_is_covering(const bn_scored_candidate_t *candidate)
{
    return (candidate->flags & (BN_COVERS_MENTION | BN_QUALIFIER_ONLY)) == BN_COVERS_MENTION;
}

/* Returns the number of bits of `value`, without leading zeros. */
int16_t bn_get_bit_length(uint32_t value);
/* Returns whether the words alone show that the mention means `best` and not `competitor`. */
bool bn_is_dominated(const bn_scored_candidate_t *best, const bn_scored_candidate_t *competitor);
/* Returns whether the mention cannot tell the two apart, given that `competitor` is not dominated. */
bool bn_is_equal_fit(const bn_scored_candidate_t *best, const bn_scored_candidate_t *competitor);
/* Writes the BN_CANDIDATE_FEATURES inputs of the network for `candidate`, one of the inexact matches in `top_k`.
 * `self_score` is the mention's alignment with itself, and `entry_count` the size of the scope. */
void bn_extract_features(const bn_top_k_t *top_k, const bn_scored_candidate_t *candidate, int32_t self_score,
                         uint32_t entry_count, int16_t *features);

/* ---- confidence.c ---- */

/* Returns the log-odds that `network` gives for `features`, each within BN_FEATURE_LIMIT. */
int32_t bn_compute_log_odds(const bn_network_t *network, const int16_t *features);
/* Returns `log_odds` within what the word-level rules allow a candidate with `flags`. */
int32_t bn_limit_log_odds(int32_t log_odds, uint32_t flags);
/* Sorts `top_k` by log-odds. Equals keep their order. */
void bn_sort_by_log_odds(bn_top_k_t *top_k);
/* Sets the log-odds of the inexact matches in `top_k`. None exceeds the first one's. The other parameters are those of
 * bn_extract_features. */
void bn_estimate_log_odds(bn_top_k_t *top_k, int32_t self_score, uint32_t entry_count);
/* Relates the log-odds in `top_k` to the first one's as the words show, flags ties, and sorts it by them. */
void bn_apply_word_rules(bn_top_k_t *top_k);
/* If the words name an entry and nothing stands against the first inexact match, makes "none of these" unlikely.
 * `entry_count` is the size of the scope. */
void bn_raise_named_entry(bn_top_k_t *top_k, uint32_t entry_count);

/* ---- probability.c ---- */

/* Returns e to the minus `deficit` sixteenths, where 1 is 2 to the BN_WEIGHT_BITS. */
uint32_t bn_compute_weight(uint32_t deficit);
/* Copies the candidates of `top_k`, which is sorted by log-odds, to `result` with their probabilities. */
void bn_compute_probabilities(const bn_top_k_t *top_k, byname_result_t *result);
/* Returns the probability, at least 1, whose log-odds are `shift` above those of `probability`. */
uint32_t bn_shift_probability(uint32_t probability, int32_t shift);

/* ---- decide.c ---- */

/* Fills `result` from `top_k`, which is sorted by log-odds. Returns BYNAME_MATCH, BYNAME_AMBIGUOUS or BYNAME_NO_MATCH
 * for the thresholds of `query`. */
byname_status_t bn_decide_status(const bn_top_k_t *top_k, const byname_query_t *query, byname_result_t *result);

#endif
