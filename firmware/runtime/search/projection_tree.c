/* Searches SmallER's projection tree, with spill, pruning, prioritisation and a budget. */
#include "bn_search.h"

enum { BUDGET, PRUNE, PRIORITISE };

typedef struct {
    const byname_t *names;
    bn_projection_scratch_t *scratch;
    bn_shortlist_t *shortlist;
    uint32_t pending_branches;
    uint32_t remaining; /* of the budget */
} search_t;

static inline bool read_shape_bit(const byname_t *names, uint32_t index)
{
    return bn_read_byte(names, BN_SECTION_TREE_SHAPE, index / 8) >> index % 8 & 1;
}

/* Where the zero that ends a node's LOUDS bits is. No node has more than three. */
static uint32_t select_zero(const byname_t *names, uint32_t node)
{
    uint32_t index = bn_read_packed(names, BN_SECTION_TREE_SELECT, node / BN_ZERO_STEP);
    for (uint32_t remaining = node % BN_ZERO_STEP; remaining; remaining--) {
        index += read_shape_bit(names, index + 1) ? 3 : 1;
    }
    return index;
}

static int32_t project_point(const int8_t *point, uint32_t seed)
{
    int32_t total = 0;
    for (uint32_t word = 0; word < BN_DIMENSIONS / 32; word++) {
        uint32_t bits = ((seed << 8 | word) + 1) * 0x9E3779B1;
        bits = (bits ^ bits >> 15) * 0x85EBCA6B;
        bits = (bits ^ bits >> 15) * 0xC2B2AE35;
        bits ^= bits >> 15;
        for (uint32_t bit = 0; bit < 32; bit += 4, bits >>= 4, point += 4) {
            total += (bits & 1 ? -point[0] : point[0]) + (bits & 2 ? -point[1] : point[1]) +
                     (bits & 4 ? -point[2] : point[2]) + (bits & 8 ? -point[3] : point[3]);
        }
    }
    return total;
}

static inline uint32_t square(int32_t value) { return (uint32_t)(value * value); }

static uint32_t compute_squared_distance(const int8_t *a, const int8_t *b)
{
    uint32_t total = 0;
    for (const int8_t *end = a + BN_DIMENSIONS; a != end; a += 4, b += 4) {
        total += square(a[0] - b[0]) + square(a[1] - b[1]) + square(a[2] - b[2]) + square(a[3] - b[3]);
    }
    return total;
}

static inline uint32_t to_distance(uint32_t squares) { return BN_MIN(squares >> BN_POINT_SHIFT, BN_MAX_DISTANCE); }

static void normalize_point(int8_t *embedding)
{
    if (!BN_NORMALISED) {
        bn_l2_normalize(embedding);
    }
}

/* Stored, or encoded again from the name in the trie. Null if the encoder failed. */
static const int8_t *get_point(const search_t *search, uint32_t key)
{
    bn_projection_scratch_t *scratch = search->scratch;
    bn_source_t source;
    if (key < bn_get_section_length(search->names, BN_SECTION_KEY_POINTS) / BN_DIMENSIONS) {
        return (const int8_t *)bn_read_section(search->names, BN_SECTION_KEY_POINTS, key * BN_DIMENSIONS,
                                               BN_DIMENSIONS);
    }
    bn_get_source(search->names, key, &source);
    bn_derive_key(search->names, &source, "", &scratch->step.read.derive, &scratch->step.read.key);
    bn_verbalize_key(&scratch->step.read.key, &scratch->spoken_form);
    bn_encode_text(&scratch->spoken_form, &scratch->step.encode, scratch->point);
    normalize_point(scratch->point);
    return BN_ENCODER_FAILED(&scratch->step.encode) ? NULL : scratch->point;
}

static struct bn_branch pop_branch(search_t *search)
{
    struct bn_branch *pending = search->scratch->pending_branches, branch;
    uint32_t best = search->pending_branches - 1;
    if (bn_read_packed(search->names, BN_SECTION_TREE_SETTINGS, PRIORITISE) &&
        search->pending_branches < BN_MAX_PENDING_BRANCHES) {
        for (uint32_t index = 0; index < search->pending_branches; index++) {
            const bool tied = pending[index].gap == pending[best].gap;
            best = (tied ? pending[index].node < pending[best].node : pending[index].gap < pending[best].gap) ? index
                                                                                                              : best;
        }
    }
    branch = pending[best];
    memmove(pending + best, pending + best + 1, (--search->pending_branches - best) * sizeof *pending);
    return branch;
}

/* No key beyond a plane is nearer than the plane is. A gap within a spill has at most 16 bits. */
static bool is_pruned(const search_t *search, uint32_t gap)
{
    return bn_read_packed(search->names, BN_SECTION_TREE_SETTINGS, PRUNE) &&
           to_distance(gap * gap / BN_DIMENSIONS) > search->shortlist->max_distance;
}

/* Goes down the nearer side of each plane, and returns the keys of the leaf there; or none if the budget ends. */
static bn_range_t descend_to_leaf(search_t *search, struct bn_branch from, bool is_exhaustive, bool first)
{
    const byname_t *names = search->names;
    const bn_range_t none = {0, 0};
    for (uint32_t level = 0, node = from.node; level <= BN_PROJECTION_TREE_DEPTH && (first || search->remaining);
         level++) {
        const uint32_t end = select_zero(names, node), branches = (end - node) / 2; /* up to and with this node */
        const uint32_t plane = (branches - 1) * BN_PLANE_BYTES, child = names->catalogs + 2 * (branches - 1);
        uint32_t limits, gap;
        int32_t margin;
        if (!end || !read_shape_bit(names, end - 1)) {
            return bn_read_range(names, BN_SECTION_TREE_KEYS, node - branches,
                                 bn_get_section_length(names, BN_SECTION_KEY_SOURCES));
        }
        limits = bn_read_uint32(names, BN_SECTION_TREE_PLANES, plane + 1);
        margin =
            project_point(search->scratch->query, bn_read_byte(names, BN_SECTION_TREE_PLANES, plane)) - (int16_t)limits;
        gap = (uint32_t)(margin < 0 ? -margin : margin);
        search->remaining -= search->remaining != 0;
        node = child + (margin > 0);
        if ((is_exhaustive || gap <= limits >> 16) &&
            search->pending_branches < BN_MAX_PENDING_BRANCHES + BN_PROJECTION_TREE_DEPTH) {
            const struct bn_branch other = {BN_MAX(from.gap, gap), child + (margin <= 0)};
            search->scratch->pending_branches[search->pending_branches++] = other;
        }
    }
    return none;
}

bool bn_search_projection_tree(const byname_t *names, const int8_t *embedding, uint32_t root, bool is_exhaustive,
                               bn_projection_scratch_t *scratch, bn_shortlist_t *shortlist)
{
    const uint32_t budget = bn_read_packed(names, BN_SECTION_TREE_SETTINGS, BUDGET);
    /* With no budget, this many calculations visit all of a tree; so the search of a corrupt one also ends. */
    const uint32_t max_calculations = 2 * bn_get_section_length(names, BN_SECTION_KEY_SOURCES) + 1;
    search_t search = {names, scratch, shortlist, 1,
                       budget && !is_exhaustive ? BN_MIN(budget, max_calculations) : max_calculations};
    memcpy(scratch->query, embedding, BN_DIMENSIONS);
    normalize_point(scratch->query);
    scratch->pending_branches[0].gap = 0;
    scratch->pending_branches[0].node = root;
    /* However small the budget, the first leaf is reached and scored whole. */
    for (bool first = true; search.pending_branches && search.remaining; first = false) {
        const struct bn_branch branch = pop_branch(&search);
        bn_range_t keys;
        if (is_pruned(&search, branch.gap)) {
            continue;
        }
        keys = descend_to_leaf(&search, branch, is_exhaustive, first);
        for (; keys.start < keys.stop && (first || search.remaining); keys.start++) {
            if (!shortlist->filter || bn_accepts_key(shortlist->filter, keys.start)) {
                const int8_t *point = get_point(&search, keys.start);
                uint32_t distance;
                if (!point) {
                    return false;
                }
                distance = to_distance(compute_squared_distance(scratch->query, point));
                bn_insert_hit(shortlist, distance << BN_INDEX_BITS | keys.start);
                search.remaining -= search.remaining != 0;
            }
        }
    }
    return true;
}
