/* Finds the keys whose codes lie nearest to an embedding. */
#include "bn_search.h"

static inline uint32_t get_magnitude(int32_t value) { return value < 0 ? 0 - (uint32_t)value : (uint32_t)value; }

static void compute_distance_tables(const int8_t *embedding, bn_search_scratch_t *scratch)
{
    uint32_t total = 0, scale;
    for (uint32_t index = 0; index < BN_CODE_BITS; index++) {
        total += get_magnitude(embedding[index]);
    }
    scale = ((uint32_t)BN_WEIGHT_SUM << 12) / BN_MAX(total, 1);
    for (uint32_t byte = 0; byte < BN_CODE_BYTES; byte++, embedding += 8) {
        uint8_t *table = scratch->tables.bytes[byte];
        uint32_t steps[8], clear = 0; /* what setting each bit adds, and the distance with none set */
        for (uint32_t bit = 0; bit < 8; bit++) {
            const uint32_t weight = BN_MIN((get_magnitude(embedding[bit]) * scale + (1u << 11)) >> 12, BN_MAX_WEIGHT);
            steps[bit] = embedding[bit] < 0 ? 0 - weight : weight;
            clear += embedding[bit] < 0 ? weight : 0;
        }
        table[0] = (uint8_t)clear;
        table[1] = (uint8_t)(clear + steps[0]);
        table[2] = (uint8_t)(clear + steps[1]);
        table[3] = (uint8_t)(clear + steps[0] + steps[1]);
        bn_extend_table(scratch->tables.words[byte], steps);
    }
}

/* Returns the least distance of an accepted key, or `best` if that is less. */
static uint32_t scan_keys(const byname_t *names, bn_search_scratch_t *scratch, bn_range_t keys, uint32_t best,
                          bn_shortlist_t *nearest_hits)
{
    while (keys.start < keys.stop) {
        const uint32_t *end = bn_score_batch(names, scratch, BN_SECTION_SIGN_CODES, &keys,
                                             BN_MAX(nearest_hits->max_distance, best), scratch->pool);
        for (const uint32_t *hit = scratch->pool; hit != end; hit++) {
            const uint32_t distance = *hit >> BN_INDEX_BITS;
            if (distance <= BN_MAX(nearest_hits->max_distance, best) &&
                (!nearest_hits->filter || bn_accepts_key(nearest_hits->filter, *hit & BN_INDEX_MASK))) {
                best = BN_MIN(best, distance);
                bn_insert_hit(nearest_hits, *hit);
            }
        }
    }
    return best;
}

/* The nearer the best code so far, the sooner the search may stop. */
static void scan_leaves(const byname_t *names, bn_search_scratch_t *scratch, uint32_t root,
                        bn_shortlist_t *nearest_hits)
{
    uint32_t levels, scored_count = 0, best = BN_MAX_DISTANCE;
    const uint32_t count = bn_find_nearest_leaves(names, scratch, root, &levels);
    const uint32_t leaf_margin = levels < 2 ? BN_LEAF_MARGIN : BN_DEEP_LEAF_MARGIN;
    bn_read_spans(names, scratch, BN_SECTION_TREE_KEYS, BN_SECTION_SIGN_CODES, count);
    for (uint32_t index = 0; index < count && scored_count < BN_CODE_BUDGET; index++) {
        bn_range_t keys;
        if (scored_count >= BN_MIN_CODES &&
            scored_count + BN_CONFIDENT_DISTANCE * BN_CODES_PER_STEP >= best * BN_CODES_PER_STEP &&
            scratch->beam[index] >> BN_INDEX_BITS > best + leaf_margin) {
            return;
        }
        keys = BN_GET_SPAN(names, scratch, BN_SECTION_TREE_KEYS, BN_SECTION_SIGN_CODES, index);
        best = scan_keys(names, scratch, keys, best, nearest_hits);
        scored_count += keys.stop - keys.start;
    }
}

/* Every key. A node's descendants lie together on each level, and so do their keys. */
static void scan_catalog(const byname_t *names, bn_search_scratch_t *scratch, uint32_t root,
                         bn_shortlist_t *nearest_hits)
{
    bn_range_t nodes = {root, root + 1}, keys;
    for (uint32_t level = 0; level <= BN_MAX_DEPTH && nodes.start < nodes.stop; level++) {
        keys.stop = bn_get_node_range(names, BN_SECTION_TREE_KEYS, BN_SECTION_SIGN_CODES, nodes.stop - 1).stop;
        keys.start = bn_read_packed(names, BN_SECTION_TREE_KEYS, nodes.start);
        scan_keys(names, scratch, keys, 0, nearest_hits);
        nodes.start = bn_read_packed(names, BN_SECTION_TREE_CHILDREN, nodes.start);
        nodes.stop = bn_read_packed(names, BN_SECTION_TREE_CHILDREN, nodes.stop);
    }
}

uint32_t bn_search_nearest_keys(const bn_scope_t *scope, const int8_t *embedding, bn_search_scratch_t *scratch,
                                uint32_t *shortlist)
{
    const byname_t *names = scope->names;
    compute_distance_tables(embedding, scratch);
    for (bool is_exhaustive = scope->is_exhaustive;; is_exhaustive = true) {
        /* An exhaustive scan keeps only one distant hit, so the filter is not called for the others. */
        bn_shortlist_t nearest_hits = {shortlist, 0, is_exhaustive ? 1 : BN_MIN_ALIGNED, BN_MAX_DISTANCE,
                                       scope->is_filtered ? scope : NULL};
        for (uint32_t root = 0; root < names->catalogs; root++) {
            if (!bn_is_catalog_in_scope(scope, root)) {
                continue;
            }
#if BYNAME_WITH_SEEDED
            if (bn_get_section_length(names, BN_SECTION_TREE_SETTINGS)) {
                nearest_hits.min_count = is_exhaustive ? 1 : BN_SHORTLIST;
                if (!bn_search_projection_tree(names, embedding, root, is_exhaustive, &scratch->seeded,
                                               &nearest_hits)) {
                    return BN_SEARCH_FAILED;
                }
                continue;
            }
#endif
            (is_exhaustive ? scan_catalog : scan_leaves)(names, scratch, root, &nearest_hits);
        }
        /* Under a narrow filter the nearest leaves may hold nothing that it accepts. */
        if (is_exhaustive || !scope->is_narrow ||
            (nearest_hits.count && shortlist[0] >> BN_INDEX_BITS <= BN_NARROW_DISTANCE)) {
            return nearest_hits.count;
        }
    }
}
