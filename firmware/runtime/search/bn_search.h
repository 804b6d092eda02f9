/* Finds the keys that may match a mention, by hash, by code or by word, and ranks them. */
#ifndef BN_SEARCH_H
#define BN_SEARCH_H

#include "bn_score.h"

/* ---- shortlist.c ---- */

/* The nearest hits so far: those within BN_READ_MARGIN of the best, and at least `min_count`. */
typedef struct {
    uint32_t *hits; /* sorted, with capacity for BN_SHORTLIST */
    uint32_t count;
    uint32_t min_count;
    uint32_t max_distance;    /* the greatest distance that may still enter */
    const bn_scope_t *filter; /* null if any key may enter */
} bn_shortlist_t;

/* Drops the hits that are beyond the margin, and lowers the limit. */
void bn_filter_by_margin(bn_shortlist_t *shortlist);
/* Inserts `hit`, whose key the filter has accepted, in order. */
void bn_insert_hit(bn_shortlist_t *shortlist, uint32_t hit);

/* ---- projection_tree.c ---- */

#if BYNAME_WITH_SEEDED

#define BN_PROJECTION_TREE_DEPTH BN_INDEX_BITS /* each level halves the keys */

typedef struct {
    int8_t query[BN_DIMENSIONS];
    struct bn_branch {
        uint32_t gap; /* the most by which the query is on the wrong side of a plane above it */
        uint32_t node;
    } pending_branches[BN_MAX_PENDING_BRANCHES + BN_PROJECTION_TREE_DEPTH];
    /* For a key whose point is not stored. */
    int8_t point[BN_DIMENSIONS];
    bn_spoken_form_t spoken_form;
    union {
        struct {
            bn_derive_scratch_t derive;
            bn_key_t key;
        } read;
        bn_encode_scratch_t encode;
    } step;
} bn_projection_scratch_t;

/* Inserts the keys that the search of catalog `root` reaches into `shortlist`. With `is_exhaustive`, it follows both
 * sides of every branch, with no budget. Returns false if the encoder failed. */
bool bn_search_projection_tree(const byname_t *names, const int8_t *embedding, uint32_t root, bool is_exhaustive,
                               bn_projection_scratch_t *scratch, bn_shortlist_t *shortlist);

#endif

/* ---- The search for the nearest codes ---- */

#define BN_BINS ((BN_MAX_DISTANCE >> BN_CENTRE_SHIFT) + 1)
#define BN_BATCH 32 /* codes that are scored at once; a sector of them */
#define BN_POOL 255 /* so that a byte can count them */

typedef struct {
    union {
        uint8_t bytes[BN_CODE_BYTES][256];
        uint32_t words[BN_CODE_BYTES][64];
    } tables;
    uint32_t beam[BN_BEAM];
    uint32_t pool[BN_POOL]; /* hits that have been scored, and not yet sorted */
    uint8_t starts[BN_BINS];
#if BYNAME_WITH_READER
    bn_range_t spans[BN_BEAM];
#endif
#if BYNAME_WITH_SEEDED
    bn_projection_scratch_t seeded;
#endif
} bn_search_scratch_t;

/* Returns the range in section `codes` that section `spans` assigns to the node of `hit`. */
static inline bn_range_t bn_get_node_range(const byname_t *names, uint32_t spans, uint32_t codes, uint32_t hit)
{
    return bn_read_range(names, spans, hit & BN_INDEX_MASK, bn_get_section_length(names, codes) / BN_CODE_BYTES);
}

/* ---- beam.c ---- */

/* Scores up to BN_BATCH codes from the start of `span`, and advances it. Writes the hits within `limit` to `out`,
 * and returns their end. */
uint32_t *bn_score_batch(const byname_t *names, const bn_search_scratch_t *scratch, uint32_t section, bn_range_t *span,
                         uint32_t limit, uint32_t *out);

/* Fills the beam with the nearest leaves of catalog `root`, in order, and returns their number. Sets `*levels` to
 * the depth. */
uint32_t bn_find_nearest_leaves(const byname_t *names, bn_search_scratch_t *scratch, uint32_t root, uint32_t *levels);

/* Through a reader, the spans of a whole beam are read ahead in the order of their nodes: each sector once. */
#if BYNAME_WITH_READER
void bn_read_spans(const byname_t *names, bn_search_scratch_t *scratch, uint32_t spans, uint32_t codes, uint32_t count);
#define BN_GET_SPAN(names, scratch, section, codes, at) ((scratch)->spans[at])
#else
#define bn_read_spans(names, scratch, spans, codes, count) ((void)0)
#define BN_GET_SPAN(names, scratch, section, codes, at) bn_get_node_range(names, section, codes, (scratch)->beam[at])
#endif

/* ---- tree_search.c ---- */

#define BN_SEARCH_FAILED UINT32_MAX /* TFLite Micro could not encode a name again */

/* Fills `shortlist` with at most BN_SHORTLIST hits for `embedding`, nearest first. Returns their number, or
 * BN_SEARCH_FAILED. */
uint32_t bn_search_nearest_keys(const bn_scope_t *scope, const int8_t *embedding, bn_search_scratch_t *scratch,
                                uint32_t *shortlist);

/* ---- added_search.c ---- */

/* Merges the nearest added keys into the mention's shortlist, with the tables that bn_search_nearest_keys left in
 * `scratch`. */
void bn_search_added(const bn_scope_t *scope, const bn_search_scratch_t *scratch, bn_mention_t *mention);

/* ---- lookup.c ---- */

typedef struct {
    bn_derive_scratch_t derive;
    bn_key_t other;
    uint32_t scanned_text;    /* bn_get_text_id of the last exact match, or BN_NO_TEXT, */
    uint32_t scanned_symbols; /* and its bn_scan_symbols, so that it need not be read again */
    bn_added_hits_t added;
} bn_lookup_scratch_t;

/* BN_LOOKUP_MENTION also inserts exact matches into the top-k list. BN_LOOKUP_EQUAL_KEY omits keys that have the
 * mention as one word. BN_LOOKUP_WORD stops after BN_OVERLAP_KEYS_PER_WORD keys. */
typedef enum { BN_LOOKUP_MENTION, BN_LOOKUP_EXPANSION, BN_LOOKUP_EQUAL_KEY, BN_LOOKUP_WORD } bn_lookup_mode_t;

/* Fills the mention's shortlist from the hash table. Returns true if the filter may have hidden further entries, so
 * that the search must be exhaustive. */
bool bn_look_up_key(const bn_scope_t *scope, bn_mention_t *mention, bn_lookup_mode_t mode, bn_lookup_scratch_t *scratch,
                    bn_top_k_t *top_k);

/* ---- word_overlap.c ---- */

typedef struct {
    bn_lookup_scratch_t lookup;
    bn_mention_t word_mention; /* one of the words */
    uint32_t count;
    uint32_t key_indexes[BN_OVERLAP_SHORTLIST_KEYS + BN_MAX_SHARED_WORDS * BN_OVERLAP_KEYS_PER_WORD];
} bn_overlap_scratch_t;

/* Inserts into `top_k`, by their log-odds, the names that share rare words with `mention`. */
void bn_rank_by_words(const bn_scope_t *scope, const bn_mention_t *mention, bn_overlap_scratch_t *scratch,
                      bn_top_k_t *top_k);

/* ---- rerank.c ---- */

/* A name is read as a key, verbalized and then compared; the steps share memory. */
typedef struct {
    union {
        struct {
            bn_key_t key; /* lies under `step` word_mention, so it lasts until the alignment */
            bn_derive_scratch_t derive;
        } read;
        struct {
            union {
                bn_align_scratch_t align;
                struct {
                    bn_phonemes_t name;
                    uint16_t row[BN_MAX_SYMBOLS + 1];
                } phonemes;
            } step;
            bn_spoken_form_t unrotated;
            bn_spoken_form_t rotated;
        } spoken_form;
    } name;
    bn_masks_t masks;
    bn_tokens_t tokens;
    bn_phonemes_t mention_phonemes;
    bn_profile_t profile;
} bn_rerank_scratch_t;

static inline bool bn_charge_comparison(bn_top_k_t *top_k, uint32_t words, const bn_spoken_form_t *spoken_form,
                                        const bn_rerank_scratch_t *scratch)
{
    const uint32_t cell = (scratch->name.spoken_form.rotated.length ? 2u : 1u) * BN_CELL_COST + BN_PHONEME_CELL_COST;
    return bn_charge_cost(top_k, cell * spoken_form->length * scratch->name.spoken_form.unrotated.length +
                                     scratch->name.read.key.length *
                                         (BN_KEY_CODE_UNIT_COST + BN_WORD_COMPARISON_COST * words));
}

/* Scores the mention's shortlist into `top_k`, and returns the mention's alignment with itself.
 * `original_self_score` is that of the original mention if this is an expansion, or else null. */
int32_t bn_rerank_shortlist(const bn_scope_t *scope, const bn_mention_t *mention, const int32_t *original_self_score,
                            bn_rerank_scratch_t *scratch, bn_top_k_t *top_k);

/* ---- opposites.c ---- */

typedef struct {
    bn_token_list_t mention;
    bn_token_list_t name;
    bn_derive_scratch_t derive;
    bn_key_t qualifier;
    bn_scored_candidate_t candidates[BYNAME_MAX_CANDIDATES];
} bn_opposites_scratch_t;

/* Removes from `top_k` the exact matches of `key` whose minus signs differ from those of the `size` bytes at
 * `mention`. `scratch` is as bn_look_up_key left it. */
void bn_remove_other_signs(const byname_t *names, const uint8_t *mention, size_t size, const bn_key_t *key,
                           bn_lookup_scratch_t *scratch, bn_top_k_t *top_k);
/* Flags with BN_TOKEN_CONFLICT, and penalizes, the candidates of `top_k` that the `size` bytes at `mention`, whose key
 * is `key`, contradict. `key` must lie outside `scratch`. Those after the first that passes may be unchecked, unless
 * `check_all` is set. */
void bn_demote_opposites(const byname_t *names, const uint8_t *mention, size_t size, const bn_key_t *key,
                         bool check_all, bn_opposites_scratch_t *scratch, bn_top_k_t *top_k);

#endif
