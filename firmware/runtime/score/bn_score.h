/* Scores candidates, keeps the best, and bounds the cost of a mention. */
#ifndef BN_SCORE_H
#define BN_SCORE_H

#include "bn_kernels.h"
#include "bn_view.h"

/* The mention, or one expansion of it. */
typedef struct {
    bn_key_t key;
    bn_spoken_form_t spoken_form;
    bool is_canonical;
    bool is_spelled;
    uint32_t hit_count;
    uint32_t shortlist[BN_SHORTLIST];
} bn_mention_t;

/* ---- context.c ---- */

/* Writes the BN_MAX_MENTION_KEYWORDS keyword hashes of `mention` to `keywords`, padded with zeros. */
void bn_find_mention_keywords(const bn_key_t *mention, uint16_t *keywords);
/* Returns the fast similarity of the scope's context to `signature`, for the pre-filter. */
uint32_t bn_compute_context_similarity(const bn_scope_t *scope, const uint8_t *signature);
/* Returns the evidence of the scope's context for the entry with `signature`, in sixteenths of a nat. */
int32_t bn_compute_context_evidence(const bn_scope_t *scope, const uint8_t *signature);

/* ---- lsh.c ---- */

/* Adds the projection row of the word with `hash` to the sums of `context`. */
void bn_project_word(byname_context_t *context, uint32_t hash);
/* Splits the sums of `context` into signs and magnitudes. */
void bn_end_lsh(byname_context_t *context);
/* Returns the number of bits in which `signature` equals the signs of `context`. */
uint32_t bn_compute_lsh_similarity(const byname_context_t *context, const uint8_t *signature);
/* Returns the agreement with `signature`, weighted by magnitude, from -BN_LSH_WEIGHT to BN_LSH_WEIGHT. */
int32_t bn_compute_lsh_evidence(const byname_context_t *context, const uint8_t *signature);

/* ---- top_k.c ---- */

/* The words of one key that another lacks. */
typedef struct {
    uint8_t count;
    uint8_t length;      /* their code units, with a space after each */
    uint8_t known_count; /* of them that the model knows */
} bn_unshared_words_t;

/* How a name compares with the mention, for the confidence model. */
typedef struct {
    uint8_t half_loss;      /* half of what the alignment lacks of the mention's with itself */
    uint8_t form;           /* 1 if it is not the whole name */
    uint8_t mention_length; /* of the spoken forms, as are the next two */
    uint8_t name_length;
    uint8_t common_length;
    uint8_t word_count; /* of the mention's key */
    bn_unshared_words_t mention_words;
    bn_unshared_words_t name_words;
} bn_comparison_t;

typedef struct {
    uint32_t entry;
    int32_t score;
    int32_t phonetic_score;
    uint32_t flags;
    uint16_t phoneme_penalty; /* already subtracted from both scores */
    int16_t prior;            /* from its popularity */
    int16_t evidence;         /* from the context */
    uint16_t shared_words;    /* bit n: it has word n of the mention */
    uint32_t text;            /* bn_get_text_id of the name or synonym that was scored */
    bn_comparison_t comparison;
    uint32_t hit;     /* the code distance and the key that was scored */
    int32_t log_odds; /* against "none of these", in sixteenths of a nat; set after the ranking */
} bn_scored_candidate_t;

typedef struct {
    uint32_t count;
    const byname_t *names;      /* for the order of tied entries */
    int32_t best_evicted_score; /* of a different name that duplicates evicted */
    uint32_t remaining_budget;  /* in estimated Cortex-M4 instructions */
    bn_scored_candidate_t candidates[BYNAME_MAX_CANDIDATES];
} bn_top_k_t;

/* Inserts `candidate` in order. An entry appears once, with its best score. */
void bn_insert_candidate(bn_top_k_t *top_k, const bn_scored_candidate_t *candidate);

/* ---- entry_score.c ---- */

typedef enum { BN_MATCH_EXACT, BN_MATCH_INEXACT, BN_MATCH_UNMATCHED_QUALIFIER } bn_match_kind_t;

/* Inserts each accepted entry that has the key of `source`, with the score of `name` plus its own prior and
 * evidence. */
void bn_insert_postings(const bn_scope_t *scope, bn_source_t *source, const bn_scored_candidate_t *name,
                        bn_match_kind_t match_kind, bn_top_k_t *top_k);

/* ---- lcs.c ---- */

/* Bit p of a slot is set if position p + 1 of the mention has that symbol. */
typedef struct {
    uint32_t low[BN_SYMBOL_SLOTS];
    uint32_t high[BN_SYMBOL_SLOTS];
    bool wide;
} bn_masks_t;

/* Fills `masks` from `mention_form`. */
void bn_compute_symbol_masks(const bn_spoken_form_t *mention_form, bn_masks_t *masks);
/* Returns the length of the longest common subsequence of the mention and `name`. */
uint32_t bn_compute_lcs_length(const bn_masks_t *masks, const bn_spoken_form_t *name);
/* Returns the best LCS length over the word rotations of `name`. Sets `rotated` to that rotation, or to empty if it
 * is `name` itself. */
uint32_t bn_find_best_rotation(const bn_masks_t *masks, const bn_spoken_form_t *name, bn_spoken_form_t *rotated);

/* ---- align.c ---- */

typedef union {
    int8_t scores[BN_MAX_SYMBOLS][BN_PROFILE];
    uint32_t words[BN_MAX_SYMBOLS][BN_PROFILE / 4];
} bn_profile_t;

/* Writes the edit scores of each position of `mention_form` to `profile`. */
void bn_make_profile(const bn_spoken_form_t *mention_form, bn_profile_t *profile);
/* Returns the score of the best alignment of `name` with `mention_form`, in sixteenths of a nat. */
int32_t bn_align_name(const bn_profile_t *profile, const bn_spoken_form_t *mention_form, const bn_spoken_form_t *name,
                      bn_align_scratch_t *scratch);

/* ---- token_compare.c ---- */

/* The numbers, letters and semantic groups of a key, which another key may conflict with. */
typedef struct {
    uint32_t words; /* as bn_count_compared_words counts them */
    uint32_t numbers;
    uint32_t word_code_unit_count; /* in the words that are not numbers */
    uint32_t letters;              /* bit n: letter n stands alone */
    bool fraction;                 /* some number has a point */
    bool any;
    uint16_t semantic_groups[2][BN_MAX_SEMANTIC_GROUPS]; /* the groups of its places, and of its things; then zeros */
} bn_token_features_t;

/* Fills `features` from `key`. */
void bn_extract_token_features(const bn_key_t *key, bn_token_features_t *features);
/* Returns the word count of `mention`; or 0 above BN_MAX_COMPARED_WORDS, where only conflicts are checked. */
uint32_t bn_count_compared_words(const bn_key_t *mention);
/* Returns the flags BN_TOKEN_CONFLICT, BN_COVERS_MENTION and BN_SINGLE_WORD that hold for `mention` and `name`. */
uint32_t bn_compare_words(const bn_key_t *mention, const bn_token_features_t *mention_features, const bn_key_t *name);
/* Returns the code units of the words of `key` whose stems are in `other`, with one space for each. */
uint32_t bn_count_shared_code_units(const bn_key_t *key, const bn_key_t *other);
/* Returns the fraction of `mention`, in 64ths, in words that `name` has; or 0 unless each has a further word. */
uint32_t bn_compute_shared_fraction(const bn_key_t *mention, const bn_key_t *name);
/* Compares the first BN_MAX_COMPARED_WORDS words of `key` with `other`. Returns a mask of those that it has, and
 * describes the rest in `unshared`. */
uint16_t bn_find_unshared_words(const bn_key_t *key, const bn_key_t *other, bn_unshared_words_t *unshared);
/* Returns true if a word of `key` is a number. */
bool bn_has_number(const bn_key_t *key);

/* ---- tokens.c ---- */

#define BN_MAX_NGRAMS (2 * (BN_LEADING_WORDS + BN_TRAILING_WORDS) - 1)

/* A word, or two adjacent words run together. */
typedef struct {
    const uint16_t *code_units;
    uint8_t length;
    uint8_t stem_length; /* the stem is a prefix */
    uint8_t roles;       /* BN_ROLE_* flags */
} bn_ngram_t;

/* Token 2n is word n, and token 2n + 1 is words n and n + 1. In a mask, bit n stands for token n. */
typedef struct {
    bn_key_t key; /* bn_split_tokens removes its spaces */
    uint32_t count;
    uint32_t own_count;     /* the tokens before the qualifier */
    uint32_t symbols;       /* the flags of bn_scan_symbols */
    uint32_t roles;         /* of all tokens together */
    uint32_t unshared_mask; /* tokens that the other text lacks; set by bn_is_contradiction, as is the next */
    uint32_t joined_mask;   /* words that the other text has as part of one word */
    uint32_t term_count;
    uint16_t terms[BN_MAX_TERMS];
    bn_ngram_t tokens[BN_MAX_NGRAMS];
} bn_token_list_t;

static inline uint32_t bn_get_group(uint32_t term)
{
    return term >= BN_FIRST_PAIR_TERM ? term & ~UINT32_C(1) : term >> BN_MEMBER_BITS << BN_MEMBER_BITS;
}

/* Returns the length of the stem of the word of `length` code units at `units`. */
uint32_t bn_strip_inflection(const uint16_t *units, uint32_t length);
/* Writes the terms of the stem of `length` code units at `units` to `terms`. Returns their number. */
uint32_t bn_look_up_terms(const uint16_t *units, uint32_t length, uint16_t terms[BN_MAX_STEM_TERMS]);
/* Fills `list` from `list->key`, whose first `own_length` code units precede the qualifier. */
void bn_split_tokens(bn_token_list_t *list, uint32_t own_length, uint32_t symbols);
/* Fills `list->terms` from the first `token_count` tokens. */
void bn_find_terms(bn_token_list_t *list, uint32_t token_count);
/* If token `index` has a negating affix, sets `base` to the stem of the rest and returns the affix; else NULL. */
const bn_affix_t *bn_find_negated_stem(const bn_token_list_t *list, uint32_t index, bool is_mention, bn_ngram_t *base);

/* ---- contradiction.c ---- */

/* Returns true if `mention`, whose terms have been found, cannot mean `name`. `sounds_different` means that
 * the two are not homophones. */
bool bn_is_contradiction(bn_token_list_t *mention, bn_token_list_t *name, bool sounds_different);

/* ---- The cost budget ---- */

/* Each step of a query is charged to its budget, and the remaining steps are skipped when that is exhausted. */

/* Subtracts `cost` from the budget, and returns whether the step may run. The other bn_charge_ functions compute the
 * cost of one step. */
static inline bool bn_charge_cost(bn_top_k_t *top_k, uint32_t cost)
{
    top_k->remaining_budget -= BN_MIN(cost, top_k->remaining_budget);
    return top_k->remaining_budget;
}

/* A key may be far shorter than the `bytes` that it was derived from. */
static inline bool bn_charge_read(bn_top_k_t *top_k, const bn_key_t *key, uint32_t bytes)
{
    return bn_charge_cost(top_k, BN_READ_COST + BN_READ_BYTE_COST * BN_MAX(key->length, bytes));
}

/* Withholds budget for the mention's canonical form, and returns the amount; 0 if the rest might not cover one name. */
static inline uint32_t bn_reserve_for_canonical_form(bn_top_k_t *top_k, const bn_mention_t *mention)
{
    const uint32_t cells =
        mention->spoken_form.length * (uint32_t)BN_MAX_SYMBOLS * (2 * BN_CELL_COST + BN_PHONEME_CELL_COST);
    const uint32_t unit =
        BN_READ_BYTE_COST + BN_KEY_CODE_UNIT_COST + BN_WORD_COMPARISON_COST * bn_count_compared_words(&mention->key);
    const uint32_t max_name_cost = BN_READ_COST + cells + BN_MAX_KEY * unit;
    const uint32_t reserved =
        top_k->remaining_budget > BN_CANONICAL_FORM_BUDGET + max_name_cost ? BN_CANONICAL_FORM_BUDGET : 0;
    top_k->remaining_budget -= reserved;
    return reserved;
}

static inline bool bn_charge_search(bn_top_k_t *top_k, const bn_mention_t *mention)
{
    return bn_charge_cost(top_k, BN_SEARCH_COST + BN_SEARCH_SYMBOL_COST * (uint32_t)mention->spoken_form.length);
}

static inline bool bn_charge_preparation(bn_top_k_t *top_k, const bn_mention_t *mention)
{
    const uint32_t symbols = mention->spoken_form.length;
    return bn_charge_cost(top_k, BN_KEY_CODE_UNIT_COST * (uint32_t)mention->key.length +
                                     (BN_CELL_COST + BN_PHONEME_CELL_COST) * symbols * symbols);
}

static inline bool bn_charge_token_comparison(bn_top_k_t *top_k, uint32_t mention_token_count,
                                              uint32_t name_token_count)
{
    return bn_charge_cost(top_k, BN_COMPOUND_COST +
                                     name_token_count * (BN_TOKEN_COST + BN_TOKEN_PAIR_COST * mention_token_count));
}

#endif
