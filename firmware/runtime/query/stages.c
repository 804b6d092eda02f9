/* Ranks one transcript, stage by stage, from its text to the log-odds of its candidates. */
#include "bn_query.h"

typedef struct {
    bn_mention_t mention;
    bn_top_k_t top_k;
    union {
        struct {
            bn_key_t original;
            bn_key_t temp_key;
            bn_key_t spelled;
        } normalize;
        bn_lookup_scratch_t lookup;
        struct {
            int8_t embedding[BN_DIMENSIONS];
            union {
                bn_encode_scratch_t encode;
                bn_search_scratch_t search;
            } step;
        } nearest;
        bn_rerank_scratch_t rerank;
        bn_overlap_scratch_t overlap;
        bn_opposites_scratch_t opposites;
    } stage;
} scratch_t;

typedef char scratch_size_is_enough[sizeof(scratch_t) + BN_ALIGNMENT - 1 <= BYNAME_SCRATCH_SIZE ? 1 : -1];

void bn_emit_trace(const bn_scope_t *scope, byname_stage_t stage, const void *data, size_t size)
{
    if (scope->query->trace) {
        scope->query->trace(scope->query->user, stage, data, size);
    }
}

/* The flash address of an added key or entry is not part of an answer, so the traces mask it. */
static BN_OUT_OF_LINE BN_FOR_SIZE void trace_hits(const bn_scope_t *scope, byname_stage_t stage,
                                                  const bn_mention_t *mention)
{
    uint32_t hits[BN_SHORTLIST];
    for (uint32_t index = 0; index < mention->hit_count; index++) {
        const uint32_t hit = mention->shortlist[index];
        hits[index] = hit & BN_ADDED_KEY && bn_has_records(scope->names) ? hit & (0u - BN_ADDED_KEY) : hit;
    }
    bn_emit_trace(scope, stage, hits, mention->hit_count * sizeof *hits);
}

/* The copies use the scratch of the stage that has just ended. */
static BN_OUT_OF_LINE BN_FOR_SIZE void trace_candidates(const bn_scope_t *scope, scratch_t *scratch)
{
    bn_scored_candidate_t *copies = scratch->stage.opposites.candidates;
    for (uint32_t index = 0; index < scratch->top_k.count; index++) {
        copies[index] = scratch->top_k.candidates[index];
        copies[index].entry = BN_MIN(copies[index].entry, BN_ADDED);
        copies[index].text = BN_MIN(copies[index].text, BN_ADDED);
        copies[index].hit >>= BN_INDEX_BITS;
    }
    bn_emit_trace(scope, BYNAME_STAGE_RERANK, copies, scratch->top_k.count * sizeof *copies);
}

static bool run_lookup(const bn_scope_t *scope, scratch_t *scratch, bn_lookup_mode_t mode)
{
    bn_mention_t *mention = &scratch->mention;
    bool needs_exhaustive_search;
    bn_emit_trace(scope, BYNAME_STAGE_NORMALIZE, mention->key.code_units,
                  mention->key.length * sizeof *mention->key.code_units);
    needs_exhaustive_search = bn_look_up_key(scope, mention, mode, &scratch->stage.lookup, &scratch->top_k);
    if (scope->query->trace) {
        trace_hits(scope, BYNAME_STAGE_LOOKUP, mention);
    }
    return needs_exhaustive_search;
}

static bool look_up_mention(const bn_scope_t *scope, scratch_t *scratch, const uint8_t *text, size_t length)
{
    const bool needs_exhaustive_search = run_lookup(scope, scratch, BN_LOOKUP_MENTION);
    bn_remove_other_signs(scope->names, text, length, &scratch->mention.key, &scratch->stage.lookup, &scratch->top_k);
    return needs_exhaustive_search;
}

/* Returns false if the encoder failed. */
static bool run_search(bn_scope_t *scope, scratch_t *scratch, bool is_exhaustive)
{
    bn_mention_t *mention = &scratch->mention;
    int8_t *embedding = scratch->stage.nearest.embedding;
    const uint64_t catalogs = scope->catalogs;
    bn_encode_text(&mention->spoken_form, &scratch->stage.nearest.step.encode, embedding);
    if (BN_ENCODER_FAILED(&scratch->stage.nearest.step.encode)) {
        return false;
    }
    bn_emit_trace(scope, BYNAME_STAGE_ENCODE, embedding, BN_DIMENSIONS);
    scope->is_exhaustive = is_exhaustive;
    if (BN_IS_STALE(scope->names)) {
        scope->catalogs = 0; /* its codes are another model's */
    }
    mention->hit_count =
        bn_search_nearest_keys(scope, embedding, &scratch->stage.nearest.step.search, mention->shortlist);
    if (BN_IS_STALE(scope->names)) {
        scope->catalogs = catalogs;
    }
    if (BYNAME_WITH_SEEDED && mention->hit_count == BN_SEARCH_FAILED) {
        return false;
    }
    bn_search_added(scope, &scratch->stage.nearest.step.search, mention);
    if (scope->query->trace) {
        trace_hits(scope, BYNAME_STAGE_SEARCH, mention);
    }
    return true;
}

static int32_t run_rerank(const bn_scope_t *scope, scratch_t *scratch, const int32_t *original_self_score)
{
    bn_top_k_t *top_k = &scratch->top_k;
    const int32_t self_score =
        bn_rerank_shortlist(scope, &scratch->mention, original_self_score, &scratch->stage.rerank, top_k);
    if (scope->query->trace) {
        trace_candidates(scope, scratch);
    }
    return self_score;
}

/* What the stages after the lookup know about the transcript. */
typedef struct {
    bn_scope_t *scope;
    const bn_transcript_t *transcript;
    scratch_t *scratch;
    bool is_converted; /* by convert_key */
    int32_t self_score;
} ranking_t;

/* Replaces `key` by its letters if the transcript is in the spelling alphabet, or else its spelled Roman numerals by
 * digits. Returns whether it changed. */
static bool convert_key(const ranking_t *ranking, bn_key_t *key)
{
    bn_key_t *spelled = &ranking->scratch->stage.normalize.spelled;
    if (bn_decode_spelling(ranking->transcript->text, ranking->transcript->length, spelled,
                           &ranking->scratch->stage.normalize.temp_key) &&
        spelled->length >= BN_MIN_ALPHABET_LETTERS && 2 * spelled->length < key->length) {
        bn_copy_key(key, spelled);
        return true;
    }
    return bn_convert_spelled_numerals(key);
}

/* Derives the mention's key from its text again, which is cheaper than the RAM to keep it. */
static void restore_key(const ranking_t *ranking, bn_key_t *key)
{
    bn_normalize_text(ranking->transcript->text, ranking->transcript->length, key,
                      &ranking->scratch->stage.normalize.temp_key);
    if (ranking->is_converted) {
        convert_key(ranking, key);
    }
}

/* Ranks the expansion in the mention's key. Returns false if the encoder failed. */
static bool rank_expansion(ranking_t *ranking, bn_expansion_kind_t kind)
{
    scratch_t *scratch = ranking->scratch;
    bn_mention_t *mention = &scratch->mention;
    const bool may_search = kind != BN_EXPANSION_LOOKUP && ranking->transcript->effort != BN_EFFORT_SHARED;
    run_lookup(ranking->scope, scratch, BN_LOOKUP_EXPANSION);
    bn_verbalize_key(&mention->key, &mention->spoken_form);
    if ((mention->hit_count || (may_search && bn_charge_search(&scratch->top_k, mention))) &&
        bn_charge_preparation(&scratch->top_k, mention)) {
        mention->is_canonical = kind == BN_EXPANSION_CANONICAL;
        mention->is_spelled = kind == BN_EXPANSION_SPELLED;
        if (!mention->hit_count && !run_search(ranking->scope, scratch, false)) {
            return false;
        }
        run_rerank(ranking->scope, scratch, &ranking->self_score);
    }
    return true;
}

/* Ranks the spelled letters, and the expansions from `expansion_index` on. The mention's key is the same afterwards.
 * Returns false if the encoder failed. */
static bool rank_expansions(ranking_t *ranking, uint32_t expansion_index)
{
    scratch_t *scratch = ranking->scratch;
    bn_top_k_t *top_k = &scratch->top_k;
    bn_key_t *key = &scratch->mention.key, *original = &scratch->stage.normalize.original;
    bn_expansion_kind_t kind = BN_EXPANSION_SPELLED;
    bn_copy_key(original, key);
    if (!bn_decode_spelling(ranking->transcript->text, ranking->transcript->length, key,
                            &scratch->stage.normalize.temp_key)) {
        kind = bn_expand_query(original, &expansion_index, key);
    }
    for (; kind != BN_EXPANSION_NONE && !(top_k->count && top_k->candidates[0].flags & BN_EQUIVALENT) &&
           bn_charge_read(top_k, original, 0);
         kind = bn_expand_query(original, &expansion_index, key)) {
        if (!rank_expansion(ranking, kind)) {
            return false;
        }
        restore_key(ranking, original);
    }
    bn_copy_key(key, original);
    return true;
}

static void use_shared_hits(const bn_transcript_t *transcript, bn_mention_t *mention)
{
    memcpy(mention->shortlist, transcript->shared_hits, sizeof transcript->shared_hits);
    mention->hit_count = transcript->shared_count;
}

/* Returns false if the encoder failed. */
static bool rank_inexact(ranking_t *ranking, bool needs_exhaustive_search)
{
    bn_scope_t *scope = ranking->scope;
    scratch_t *scratch = ranking->scratch;
    bn_mention_t *mention = &scratch->mention;
    bn_top_k_t *top_k = &scratch->top_k;
    bn_key_t *temp_key = &scratch->stage.normalize.temp_key;
    const bool is_simplified = bn_simplify_mention(&mention->key, temp_key);
    uint32_t reserved_budget = 0, expansion_index = is_simplified ? 1 : 2; /* the first rewording that may apply */
    bn_measure_scope(scope);
    if (is_simplified && !mention->hit_count && top_k->remaining_budget) {
        const bool is_sparse = scope->entry_count <= BN_MAX_SPARSE_ENTRIES;
        bn_copy_key(&mention->key, temp_key);
        needs_exhaustive_search = run_lookup(scope, scratch, is_sparse ? BN_LOOKUP_EXPANSION : BN_LOOKUP_EQUAL_KEY);
        restore_key(ranking, &mention->key);
    }
    bn_verbalize_key(&mention->key, &mention->spoken_form);
    mention->is_canonical = mention->is_spelled = false;
    /* The first search and its ranking are paid for in advance, so they always run. */
    top_k->remaining_budget += BN_COST_BUDGET - BN_LOOKUP_BUDGET;
    bn_charge_search(top_k, mention);
    bn_charge_preparation(top_k, mention);
    if (bn_canonicalize_key(&mention->key, temp_key)) {
        reserved_budget = bn_reserve_for_canonical_form(top_k, mention);
        expansion_index = 0;
    }
    if (mention->hit_count && bn_charge_preparation(top_k, mention)) {
        run_rerank(scope, scratch, NULL);
    }
    use_shared_hits(ranking->transcript, mention);
    if (ranking->transcript->effort != BN_EFFORT_SHARED) {
        if (mention->hit_count && bn_charge_preparation(top_k, mention)) {
            run_rerank(scope, scratch, NULL);
        }
        if (!run_search(scope, scratch, needs_exhaustive_search)) {
            return false;
        }
    }
    ranking->self_score = run_rerank(scope, scratch, NULL);
    top_k->remaining_budget += reserved_budget;
    if (!rank_expansions(ranking, expansion_index)) {
        return false;
    }
    bn_demote_opposites(scope->names, ranking->transcript->text, ranking->transcript->length, &mention->key,
                        ranking->transcript->effort == BN_EFFORT_FIRST, &scratch->stage.opposites, top_k);
    bn_estimate_log_odds(top_k, ranking->self_score, scope->entry_count);
    return true;
}

bn_top_k_t *bn_get_top_k(void *scratch) { return &((scratch_t *)bn_align_scratch(scratch))->top_k; }

byname_status_t bn_rank_transcript(bn_scope_t *scope, const bn_transcript_t *transcript, void *scratch)
{
    ranking_t ranking = {scope, transcript, bn_align_scratch(scratch), false, 0};
    bn_key_t *key = &ranking.scratch->mention.key;
    bn_top_k_t *top_k = &ranking.scratch->top_k;
    bool needs_exhaustive_search;
    top_k->count = 0;
    top_k->best_evicted_score = BN_NO_SCORE;
    top_k->remaining_budget = BN_LOOKUP_BUDGET;
    top_k->names = scope->names;
    if (!bn_normalize_text(transcript->text, transcript->length, key, &ranking.scratch->stage.normalize.temp_key)) {
        return BYNAME_ERROR_UTF8;
    }
    if (!key->length) {
        return BYNAME_OK;
    }
#if BYNAME_WITH_CONTEXT
    if (scope->context) {
        bn_find_mention_keywords(key, scope->mention_keywords);
    }
#endif
    needs_exhaustive_search = look_up_mention(scope, ranking.scratch, transcript->text, transcript->length);
    if (!top_k->count && top_k->remaining_budget && (ranking.is_converted = convert_key(&ranking, key))) {
        needs_exhaustive_search = look_up_mention(scope, ranking.scratch, transcript->text, transcript->length);
    }
    if (!top_k->count && transcript->effort != BN_EFFORT_EXACT && !rank_inexact(&ranking, needs_exhaustive_search)) {
        return BYNAME_ERROR_ENCODER;
    }
    bn_apply_word_rules(top_k);
    if (top_k->count && !(top_k->candidates[0].flags & BN_EXACT)) {
        bn_raise_named_entry(top_k, scope->entry_count);
    }
    return BYNAME_OK;
}

void bn_list_by_words(const bn_scope_t *scope, void *scratch)
{
    scratch_t *state = bn_align_scratch(scratch);
    bn_lexeme_t first;
    bn_read_token(&state->mention.key, 0, &first);
    if (first.length < state->mention.key.length && state->top_k.count &&
        !(state->top_k.candidates[0].flags & BN_EXACT)) {
        state->top_k.remaining_budget += BN_OVERLAP_BUDGET;
        bn_rank_by_words(scope, &state->mention, &state->stage.overlap, &state->top_k);
    }
}
