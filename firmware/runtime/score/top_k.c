/* The top-k list: the best candidates so far, with each entry at most once. */
#include "bn_score.h"

static bool is_better(const bn_top_k_t *top_k, const bn_scored_candidate_t *a, const bn_scored_candidate_t *b)
{
    const int32_t margin = a->prior + a->evidence - b->prior - b->evidence;
    if (a->score != b->score) {
        return a->score > b->score;
    }
    if ((BYNAME_WITH_POPULARITY || BYNAME_WITH_CONTEXT) && margin) {
        return margin > 0;
    }
    if (BYNAME_WITH_POPULARITY) {
        const uint32_t first = bn_get_popularity(top_k->names, a->entry),
                       second = bn_get_popularity(top_k->names, b->entry);
        if (first != second) {
            return first > second;
        }
    }
    return bn_is_entry_before(top_k->names, a->entry, b->entry);
}

static void record_eviction(bn_top_k_t *top_k, const bn_scored_candidate_t *evicted, const bn_scored_candidate_t *first)
{
    const bool is_duplicate =
        evicted->phonetic_score == first->phonetic_score ||
        (evicted->flags & first->flags & BN_COVERS_MENTION && evicted->prior + evicted->evidence <= 0);
    if (!is_duplicate && !(evicted->flags & BN_TOKEN_CONFLICT)) {
        top_k->best_evicted_score = BN_MAX(top_k->best_evicted_score, evicted->score);
    }
}

void bn_insert_candidate(bn_top_k_t *top_k, const bn_scored_candidate_t *candidate)
{
    /* The slot to replace: the entry's own, an unused one, or the last. */
    uint32_t index = 0;
    while (index < top_k->count && top_k->candidates[index].entry != candidate->entry) {
        index++;
    }
    if (index == top_k->count && index < BYNAME_MAX_CANDIDATES) {
        top_k->count++;
    } else if (index == top_k->count) {
        const bool is_inserted = is_better(top_k, candidate, &top_k->candidates[--index]);
        record_eviction(top_k, is_inserted ? &top_k->candidates[index] : candidate,
                        is_better(top_k, candidate, top_k->candidates) ? candidate : top_k->candidates);
        if (!is_inserted) {
            return;
        }
    } else if (!is_better(top_k, candidate, &top_k->candidates[index])) {
        return;
    }
    for (; index && is_better(top_k, candidate, &top_k->candidates[index - 1]); index--) {
        top_k->candidates[index] = top_k->candidates[index - 1];
    }
    top_k->candidates[index] = *candidate;
}
