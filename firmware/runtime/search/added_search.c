/* Merges the nearest added keys into a shortlist. */
#include "bn_search.h"

static uint32_t prune_shortlist(void *user)
{
    bn_shortlist_t *shortlist = user;
    bn_filter_by_margin(shortlist);
    return shortlist->max_distance;
}

void bn_search_added(const bn_scope_t *scope, const bn_search_scratch_t *scratch, bn_mention_t *mention)
{
    const uint32_t added_count = bn_count_added(scope->names);
    bn_shortlist_t shortlist = {mention->shortlist, mention->hit_count, BN_MIN_ALIGNED, BN_MAX_DISTANCE, NULL};
    bn_added_scan_t scan = {
        .scope = scope,
        .tables = (const uint8_t *)&scratch->tables,
        .first_limit = UINT32_MAX,
        .second_limit = UINT32_MAX,
        .hits = shortlist.hits,
        .count = &shortlist.count,
        .prune = prune_shortlist,
        .user = &shortlist,
    };
    if (!bn_has_records(scope->names)) {
        return;
    }
    /* A filter may accept only distant keys, so early rejection is disabled. */
    if (added_count > BN_MANY_ADDED && !scope->has_user_filter && bn_count_in_scope(scope) > BN_MANY_ADDED) {
        const uint32_t has_very_many = added_count > BN_VERY_MANY_ADDED;
        uint32_t weights[2] = {0, 0};
        for (uint32_t byte = 0; byte < 8; byte++) {
            weights[byte / 4] += (uint32_t)scratch->tables.bytes[byte][0] + scratch->tables.bytes[byte][255];
        }
        scan.first_limit = weights[0] * (BN_FIRST_WORD_FRACTION - has_very_many) / 32;
        scan.second_limit = (weights[0] + weights[1]) * (BN_SECOND_WORD_FRACTION - has_very_many) / 32;
    }
    scan.limit = prune_shortlist(&shortlist);
    bn_scan_added(&scan);
    mention->hit_count = shortlist.count;
}
