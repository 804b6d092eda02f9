/* Hits, and which of them a search keeps. */
#include "bn_search.h"

void bn_filter_by_margin(bn_shortlist_t *shortlist)
{
    const uint32_t *hits = shortlist->hits;
    uint32_t count = shortlist->count, limit;
    if (count < shortlist->min_count) {
        return;
    }
    limit = BN_MAX((hits[0] >> BN_INDEX_BITS) + BN_READ_MARGIN, hits[shortlist->min_count - 1] >> BN_INDEX_BITS);
    while (hits[count - 1] >> BN_INDEX_BITS > limit) {
        count--;
    }
    shortlist->count = count;
    shortlist->max_distance = count == BN_SHORTLIST ? hits[count - 1] >> BN_INDEX_BITS : BN_MIN(limit, BN_MAX_DISTANCE);
}

void bn_insert_hit(bn_shortlist_t *shortlist, uint32_t hit)
{
    uint32_t *const hits = shortlist->hits, *slot = hits + shortlist->count;
    if (shortlist->count < BN_SHORTLIST) {
        shortlist->count++;
    } else if (hit > *--slot) {
        return;
    }
    for (; slot != hits && slot[-1] > hit; slot--) {
        *slot = slot[-1];
    }
    *slot = hit;
    bn_filter_by_margin(shortlist);
}
