/* Resolves an N-best list. The hypotheses share a pool of candidates, so that most need no search of their own. */
#include "bn_query.h"

typedef struct {
    uint32_t entry;
    uint32_t hit; /* these three are from the hypothesis that scored it highest */
    uint32_t flags;
    int16_t log_odds;
    int16_t first_log_odds;
    int32_t vote_sum; /* these three are weighted by hypothesis */
    int32_t probability_sum;
    int16_t exact_weight;
    bool is_confirmed; /* the first hypothesis has scored it, and does not contradict it */
} pooled_entry_t;

/* The entries that any hypothesis has found, with the evidence of all. */
typedef struct {
    uint32_t count;
    pooled_entry_t entries[BN_POOL_SIZE + 1]; /* by their best log-odds */
    uint32_t distinct_mask;                   /* bit n: hypothesis n is the first with its key */
    int16_t weights[BYNAME_MAX_HYPOTHESES];
    bool has_scores;
} pool_t;

typedef struct {
    bn_key_t key;
    bn_key_t temp_key;
    uint32_t hashes[BYNAME_MAX_HYPOTHESES];
    uint32_t weights[BYNAME_MAX_HYPOTHESES];
} weighing_scratch_t;

/* Hypotheses that are too long or empty are left out, but never the first. Returns false for invalid UTF-8. */
static BN_FOR_SIZE bool weigh_hypotheses(pool_t *pool, const byname_hypothesis_t *hypotheses, uint32_t count,
                                         weighing_scratch_t *scratch)
{
    int32_t highest = INT16_MIN;
    uint32_t total = 0;
    for (uint32_t index = 0; index < count; index++) {
        highest = BN_MAX(highest, hypotheses[index].log_probability);
        pool->has_scores |= hypotheses[index].log_probability != hypotheses[0].log_probability;
    }
    for (uint32_t index = 0; index < count; index++) {
        const byname_hypothesis_t *hypothesis = &hypotheses[index];
        const uint32_t deficit =
            pool->has_scores ? (uint32_t)(highest - hypothesis->log_probability) : index * BN_RANK_PENALTY;
        const uint32_t weight = bn_compute_weight(BN_MIN(deficit, BN_MAX_DEFICIT));
        uint32_t first = 0;
        if (!bn_normalize_text((const uint8_t *)hypothesis->text,
                               hypothesis->length > BYNAME_MAX_TEXT ? 0 : hypothesis->length, &scratch->key,
                               &scratch->temp_key)) {
            return false;
        }
        scratch->hashes[index] = bn_hash_key(scratch->key.code_units, scratch->key.length);
        scratch->weights[index] = 0;
        if (scratch->key.length || !index) {
            while (first < index &&
                   !(pool->distinct_mask >> first & 1 && scratch->hashes[first] == scratch->hashes[index])) {
                first++;
            }
            pool->distinct_mask |= UINT32_C(1) << first;
            scratch->weights[first] += weight;
            total += weight;
        }
    }
    for (uint32_t index = 0; index < count; index++) {
        pool->weights[index] = (int16_t)((scratch->weights[index] << BN_HYPOTHESIS_WEIGHT_BITS) / BN_MAX(total, 1));
    }
    return true;
}

/* Adds the evidence of hypothesis `index` for `candidate`, which has `probability`. */
static BN_FOR_SIZE void add_candidate(pool_t *pool, uint32_t index, const bn_scored_candidate_t *candidate,
                                      int32_t probability)
{
    const int32_t vote = bn_clamp(candidate->log_odds, -BN_MAX_VOTE, BN_MAX_VOTE);
    uint32_t position = 0;
    pooled_entry_t pooled = {candidate->entry, 0, 0, INT16_MIN, -BN_MAX_VOTE, 0, 0, 0, false};
    while (position < pool->count && pool->entries[position].entry != candidate->entry) {
        position++;
    }
    if (position < pool->count) {
        pooled = pool->entries[position];
    }
    pool->count = BN_MIN(BN_MAX(pool->count, position + 1), BN_POOL_SIZE);
    if (candidate->log_odds > pooled.log_odds) {
        pooled.hit = candidate->hit;
        pooled.flags = candidate->flags;
        pooled.log_odds = (int16_t)candidate->log_odds;
    }
    if (!index) {
        pooled.first_log_odds = (int16_t)vote;
        pooled.is_confirmed = !(candidate->flags & BN_TOKEN_CONFLICT);
    }
    pooled.vote_sum += pool->weights[index] * (vote + BN_MAX_VOTE);
    pooled.probability_sum += pool->weights[index] * probability;
    pooled.exact_weight = (int16_t)(pooled.exact_weight + (candidate->flags & BN_EXACT ? pool->weights[index] : 0));
    for (; position && pool->entries[position - 1].log_odds < pooled.log_odds; position--) {
        pool->entries[position] = pool->entries[position - 1];
    }
    pool->entries[position] = pooled;
}

/* Ranks hypothesis `index` with `effort`, and pools its candidates, which it leaves in `result`. */
static BN_FOR_SIZE byname_status_t pool_hypothesis(bn_scope_t *scope, pool_t *pool,
                                                   const byname_hypothesis_t *hypotheses, uint32_t index,
                                                   bn_effort_t effort, void *scratch, byname_result_t *result)
{
    bn_transcript_t transcript = {(const uint8_t *)hypotheses[index].text, hypotheses[index].length, effort, 0, {0}};
    const bn_top_k_t *top_k = bn_get_top_k(scratch);
    byname_status_t status;
    for (const pooled_entry_t *pooled = pool->entries;
         pooled != pool->entries + BN_MIN(pool->count, BN_MIN_ALIGNED) &&
         BN_MIN(pool->entries[0].log_odds, 0) - pooled->log_odds <= BN_POOL_MARGIN;
         pooled++) {
        transcript.shared_hits[transcript.shared_count++] =
            pooled->hit >> BN_INDEX_BITS ? pooled->hit : bn_make_hit(BN_EXACT_HIT_DISTANCE, pooled->hit);
    }
    status = bn_rank_transcript(scope, &transcript, scratch);
    if (status == BYNAME_OK) {
        bn_compute_probabilities(top_k, result);
        for (uint32_t position = 0; position < top_k->count; position++) {
            add_candidate(pool, index, &top_k->candidates[position], (int32_t)result->candidates[position].probability);
        }
    }
    return status;
}

/* Returns BYNAME_OK or an error; or BYNAME_NO_MATCH if the first hypothesis is exact and the others name no other
 * entry. */
static BN_FOR_SIZE byname_status_t pool_hypotheses(bn_scope_t *scope, pool_t *pool,
                                                   const byname_hypothesis_t *hypotheses, void *scratch,
                                                   byname_result_t *result)
{
    uint32_t inexact_mask = 0, first_count = 0, position = 0;
    byname_status_t status = BYNAME_OK;
    for (uint32_t index = 0; pool->distinct_mask >> index && status == BYNAME_OK; index++) {
        if (pool->distinct_mask >> index & 1) {
            status = pool_hypothesis(scope, pool, hypotheses, index, BN_EFFORT_EXACT, scratch, result);
            inexact_mask |= (uint32_t)!result->count << index;
            first_count = index ? first_count : result->count;
        }
    }
    if (first_count) {
        return status == BYNAME_OK && pool->count == first_count ? BYNAME_NO_MATCH : status;
    }
    for (uint32_t index = 0; inexact_mask >> index && status == BYNAME_OK; index++) {
        if (inexact_mask >> index & 1) {
            const bool is_settled = pool->count && pool->entries[0].log_odds >= BN_SEARCH_LOG_ODDS;
            const bn_effort_t later_effort =
                position++ >= BN_MAX_SEARCHES || is_settled ? BN_EFFORT_SHARED : BN_EFFORT_SEARCH;
            status = pool_hypothesis(scope, pool, hypotheses, index, index ? later_effort : BN_EFFORT_FIRST, scratch,
                                     result);
        }
    }
    return status;
}

static BN_FOR_SIZE int32_t fuse_log_odds(const pool_t *pool, const pooled_entry_t *pooled, uint32_t entry_count)
{
    int32_t other_exact_weight = 0, other_probability_sum = 0, other_vote_sum = 0;
    for (const pooled_entry_t *other = pool->entries; other != pool->entries + pool->count; other++) {
        if (other != pooled) {
            other_exact_weight = BN_MAX(other_exact_weight, other->exact_weight);
            other_probability_sum = BN_MAX(other_probability_sum, other->probability_sum);
            other_vote_sum = BN_MAX(other_vote_sum, other->vote_sum);
        }
    }
    {
        /* In the order of FusionFeature in confidence.py. */
        const int16_t features[BN_FUSION_FEATURES] = {
            (int16_t)((pooled->vote_sum >> BN_HYPOTHESIS_WEIGHT_BITS) - BN_MAX_VOTE),
            pooled->first_log_odds,
            (int16_t)bn_clamp(pooled->log_odds, -BN_MAX_VOTE, BN_MAX_VOTE),
            (int16_t)(pooled->probability_sum >> BN_PROBABILITY_SHIFT),
            pooled->exact_weight,
            (int16_t)other_exact_weight,
            (int16_t)(other_probability_sum >> BN_PROBABILITY_SHIFT),
            (int16_t)((pooled->vote_sum - other_vote_sum) >> BN_HYPOTHESIS_WEIGHT_BITS),
            pool->weights[0],
            (int16_t)bn_count_ones(pool->distinct_mask),
            pool->has_scores,
            bn_get_bit_length(entry_count),
        };
        return bn_compute_log_odds(&bn_fusion_network, features);
    }
}

/* Fills `top_k` with the best candidates for the whole list, sorted by their log-odds. */
static BN_FOR_SIZE void fuse_candidates(const pool_t *pool, uint32_t entry_count, bn_top_k_t *top_k)
{
    top_k->count = 0;
    for (const pooled_entry_t *pooled = pool->entries; pooled != pool->entries + pool->count; pooled++) {
        bn_scored_candidate_t fused = {0};
        fused.entry = pooled->entry;
        fused.flags = (pooled->flags & ~(uint32_t)BN_EXACT) | (pooled->is_confirmed ? 0u : BN_UNCONFIRMED);
        fused.log_odds =
            bn_limit_log_odds(fuse_log_odds(pool, pooled, entry_count), fused.flags & ~(uint32_t)BN_EQUIVALENT);
        if (top_k->count < BYNAME_MAX_CANDIDATES || fused.log_odds > top_k->candidates[top_k->count - 1].log_odds) {
            top_k->count = BN_MIN(top_k->count + 1, BYNAME_MAX_CANDIDATES);
            top_k->candidates[top_k->count - 1] = fused;
            bn_sort_by_log_odds(top_k);
        }
    }
}

BN_FOR_SIZE byname_status_t bn_resolve_hypotheses(bn_scope_t *scope, const byname_hypothesis_t *hypotheses,
                                                  size_t count, void *scratch, byname_result_t *result)
{
    pool_t pool = {0};
    byname_status_t status = BYNAME_NO_MATCH;
    if (count > 1 && hypotheses->length <= BYNAME_MAX_TEXT) {
        if (!weigh_hypotheses(&pool, hypotheses, (uint32_t)count, bn_align_scratch(scratch))) {
            status = BYNAME_ERROR_UTF8;
        } else if (pool.distinct_mask > 1) {
            status = pool_hypotheses(scope, &pool, hypotheses, scratch, result);
        }
    }
    if (status == BYNAME_NO_MATCH) {
        return bn_resolve_mention(scope, (const uint8_t *)hypotheses->text, hypotheses->length, BN_EFFORT_SEARCH,
                                  scratch, result);
    }
    if (status == BYNAME_OK) {
        bn_measure_scope(scope);
        fuse_candidates(&pool, scope->entry_count, bn_get_top_k(scratch));
        status = bn_decide_status(bn_get_top_k(scratch), scope->query, result);
    }
    return bn_end_query(scope, status, result);
}

bool bn_is_valid_list(const byname_hypothesis_t *hypotheses, size_t count)
{
    bool is_valid = hypotheses && count && count <= BYNAME_MAX_HYPOTHESES;
    for (size_t index = 0; is_valid && index < count; index++) {
        is_valid = hypotheses[index].text || !hypotheses[index].length;
    }
    return is_valid;
}

byname_status_t byname_resolve_hypotheses(const byname_t *names, const byname_hypothesis_t *hypotheses, size_t count,
                                          const byname_query_t *query, void *scratch, size_t scratch_size,
                                          byname_result_t *result)
{
    bn_scope_t scope;
    const byname_status_t status = bn_open_scope(&scope, names, query, scratch, scratch_size);
    if (result) {
        result->count = result->offer_count = 0;
    }
    if (!result || !bn_is_valid_list(hypotheses, count)) {
        return BYNAME_ERROR_ARGUMENT;
    }
    return status != BYNAME_OK ? status : bn_resolve_hypotheses(&scope, hypotheses, count, scratch, result);
}
