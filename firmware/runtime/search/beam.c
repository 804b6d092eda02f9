/* Descends the tree to the leaves whose centres lie nearest. */
#include "bn_search.h"

#define BIN(hit) ((hit) >> (BN_INDEX_BITS + BN_CENTRE_SHIFT))

uint32_t *bn_score_batch(const byname_t *names, const bn_search_scratch_t *scratch, uint32_t section, bn_range_t *span,
                         uint32_t limit, uint32_t *out)
{
    const uint32_t first = span->start, count = BN_MIN(span->stop - first, BN_BATCH);
    const uint8_t *codes = bn_read_section(names, section, first * BN_CODE_BYTES, count * BN_CODE_BYTES);
    span->start += count;
    return bn_score_codes((const uint8_t *)&scratch->tables, codes, count, first,
                          limit < BN_MAX_DISTANCE ? limit : UINT32_MAX, out);
}

/* Counts how many hits of the pool lie before each bin, as far as the bin in which the beam is full. Returns that one.
 */
static uint32_t count_bins(bn_search_scratch_t *scratch, const uint32_t *end)
{
    uint8_t *starts = scratch->starts;
    uint32_t bin = 0;
    memset(starts, 0, sizeof scratch->starts);
    for (const uint32_t *hit = scratch->pool; hit != end; hit++) {
        starts[BIN(*hit)]++;
    }
    for (uint32_t preceding_count = 0;; bin++) {
        const uint32_t size = starts[bin];
        starts[bin] = (uint8_t)preceding_count;
        preceding_count += size;
        if (preceding_count >= BN_BEAM || bin == BN_BINS - 1) {
            return bin;
        }
    }
}

/* Frees space in the pool: only the hits that may be in the beam stay, in their order. Returns its new end. */
static uint32_t *compact_pool(bn_search_scratch_t *scratch, const uint32_t *end, uint32_t *limit)
{
    const uint32_t last = count_bins(scratch, end);
    uint32_t *out = scratch->pool, tied = BN_BEAM - scratch->starts[last];
    for (const uint32_t *hit = scratch->pool; hit != end; hit++) {
        if (BIN(*hit) < last || (BIN(*hit) == last && tied && tied--)) {
            *out++ = *hit;
        }
    }
    *limit = last << BN_CENTRE_SHIFT;
    return out;
}

/* Sorts the pool's nearest into the beam, and returns their number. */
static uint32_t fill_beam(bn_search_scratch_t *scratch, const uint32_t *end)
{
    const uint32_t last = count_bins(scratch, end);
    for (const uint32_t *hit = scratch->pool; hit != end; hit++) {
        const uint32_t bin = BIN(*hit);
        if (bin <= last && scratch->starts[bin] < BN_BEAM) {
            scratch->beam[scratch->starts[bin]++] = *hit;
        }
    }
    return BN_MIN((uint32_t)(end - scratch->pool), BN_BEAM);
}

#if BYNAME_WITH_READER
void bn_read_spans(const byname_t *names, bn_search_scratch_t *scratch, uint32_t spans, uint32_t codes, uint32_t count)
{
    enum { GROUP_BITS = 7 }; /* so many nodes' spans lie in two sectors at most */
    for (uint32_t group = 0, next; group != UINT32_MAX; group = next) {
        next = UINT32_MAX;
        for (uint32_t index = 0; index < count; index++) {
            const uint32_t node_group = (scratch->beam[index] & BN_INDEX_MASK) >> GROUP_BITS;
            if (node_group == group) {
                scratch->spans[index] = bn_get_node_range(names, spans, codes, scratch->beam[index]);
            }
            next = node_group > group ? BN_MIN(node_group, next) : next;
        }
    }
}
#endif

#define CHILDREN(index) BN_GET_SPAN(names, scratch, BN_SECTION_TREE_CHILDREN, BN_SECTION_TREE_CENTRES, index)

/* Replaces the beam's branches by their children, and returns the nodes among which those lie; or none. */
static bn_range_t expand_branches(const byname_t *names, bn_search_scratch_t *scratch, uint32_t *count)
{
    bn_range_t expanded = {UINT32_MAX, 0};
    uint32_t *end = scratch->pool, scored_count = 0, limit = BN_MAX_DISTANCE;
    bn_read_spans(names, scratch, BN_SECTION_TREE_CHILDREN, BN_SECTION_TREE_CENTRES, *count);
    for (uint32_t index = 0; index < *count; index++) {
        const bn_range_t children = CHILDREN(index);
        if (children.start == children.stop) {
            *end++ = scratch->beam[index];
        }
    }
    for (uint32_t index = 0, remaining_branches = BN_BRANCH_BUDGET;
         index < *count && remaining_branches && scored_count < BN_CENTRE_BUDGET; index++) {
        bn_range_t children = CHILDREN(index);
        if (children.start < children.stop) {
            expanded.start = BN_MIN(expanded.start, children.start);
            expanded.stop = BN_MAX(expanded.stop, children.stop);
            remaining_branches--;
            scored_count += children.stop - children.start;
        }
        while (children.start < children.stop) {
            if (end > scratch->pool + (BN_POOL - BN_BATCH)) {
                end = compact_pool(scratch, end, &limit);
            }
            end = bn_score_batch(names, scratch, BN_SECTION_TREE_CENTRES, &children, limit, end);
        }
    }
    *count = fill_beam(scratch, end);
    return expanded;
}

uint32_t bn_find_nearest_leaves(const byname_t *names, bn_search_scratch_t *scratch, uint32_t root, uint32_t *levels)
{
    bn_range_t nodes = {root, root + 1};
    uint32_t count = 1;
    scratch->beam[0] = root;
    /* Where none of the nodes that were scored has children, there is no need to ask each. */
    for (*levels = 0; *levels < BN_MAX_DEPTH && bn_read_packed(names, BN_SECTION_TREE_CHILDREN, nodes.start) !=
                                                    bn_read_packed(names, BN_SECTION_TREE_CHILDREN, nodes.stop);
         ++*levels) {
        nodes = expand_branches(names, scratch, &count);
        if (!nodes.stop) {
            break;
        }
    }
    return count;
}
