/* Ranks the entries that share a key, by popularity and context. */
#include "bn_score.h"

static int32_t compute_prior(const byname_t *names, uint32_t code)
{
    const int32_t prior = code ? bn_compute_log_popularity(code) - bn_get_typical_log_popularity(names) : 0;
    return BN_MAX(-BN_MAX_PRIOR, BN_MIN(prior, BN_MAX_PRIOR));
}

static bool has_context(const bn_scope_t *scope)
{
#if BYNAME_WITH_CONTEXT
    return scope->context != NULL;
#else
    return (void)scope, false;
#endif
}

/* Returns false if the pre-filter drops `candidate`; `accepted_count` more popular entries have passed it. */
static bool add_prior_and_evidence(const bn_scope_t *scope, bn_scored_candidate_t *candidate, bool is_synonym,
                                   int32_t form_penalty, uint32_t accepted_count)
{
    const byname_t *names = scope->names;
    int32_t evidence = 0, restored_penalty;
    uint32_t popularity;
#if BYNAME_WITH_CONTEXT
    if (scope->context) {
        const uint8_t *signature = bn_get_signature(names, candidate->entry);
        if (accepted_count >= bn_get_context_setting(names, BN_PREFILTER_TOP) &&
            (!signature ||
             bn_compute_context_similarity(scope, signature) < bn_get_context_setting(names, BN_MIN_SIMILARITY))) {
            return false;
        }
        if (signature) {
            evidence = bn_compute_context_evidence(scope, signature);
            candidate->flags |= BN_CONTEXT_COMPARED;
        }
    }
#endif
    (void)accepted_count;
    restored_penalty = evidence >= BN_EVIDENCE_MARGIN ? form_penalty : 0;
    popularity = bn_get_popularity(names, candidate->entry);
    candidate->prior = (int16_t)compute_prior(names, popularity);
    candidate->evidence = (int16_t)(evidence - (is_synonym || restored_penalty ? BN_SYNONYM_PENALTY : 0));
    candidate->score += restored_penalty + ((candidate->prior + candidate->evidence) >> BN_EVIDENCE_SHIFT);
    candidate->phonetic_score += restored_penalty;
    candidate->flags |= popularity ? 0u : BN_NO_POPULARITY;
    return true;
}

static void insert_listed_entries(const bn_scope_t *scope, bn_source_t *source, const bn_scored_candidate_t *name,
                                  bn_match_kind_t match_kind, bn_top_k_t *top_k)
{
    const byname_t *names = scope->names;
    const bool has_entry_scores = bn_uses_popularity(names) || bn_uses_context(names);
    const int32_t form_penalty = match_kind == BN_MATCH_EXACT && source->form <= BN_FORM_TITLE
                                     ? (int32_t)source->form * BN_EXACT_FORM_PENALTY
                                     : 0;
    uint32_t remaining_count = has_context(scope) ? BN_MAX_POSTINGS : BYNAME_MAX_CANDIDATES, accepted_count = 0;
    do {
        bn_scored_candidate_t candidate = *name;
        if (!bn_accepts_entry(scope, source->entry)) {
            continue;
        }
        remaining_count--;
        candidate.entry = source->entry;
        candidate.text = bn_get_text_id(names, source);
        if (match_kind == BN_MATCH_UNMATCHED_QUALIFIER && !(candidate.flags & BN_TOKEN_CONFLICT) &&
            bn_has_qualifier(names, source->entry)) {
            candidate.score -= BN_CONFLICT_PENALTY;
            candidate.flags |= BN_TOKEN_CONFLICT;
        }
        if (!has_entry_scores ||
            add_prior_and_evidence(scope, &candidate, source->text != source->entry, form_penalty, accepted_count)) {
            accepted_count++;
            bn_insert_candidate(top_k, &candidate);
        }
    } while (remaining_count && bn_next_source(names, source));
}

/* Added entries with one key are unordered, so the best are first collected in a separate top-k list. */
typedef struct {
    const bn_scope_t *scope;
    const bn_scored_candidate_t *name;
    bn_match_kind_t match_kind;
    bn_top_k_t best;
} posting_collector_t;

static void collect_posting(void *user, bn_source_t *posting)
{
    posting_collector_t *collector = user;
    insert_listed_entries(collector->scope, posting, collector->name, collector->match_kind, &collector->best);
}

static BN_OUT_OF_LINE void insert_added_entries(const bn_scope_t *scope, const bn_source_t *source,
                                                const bn_scored_candidate_t *name, bn_match_kind_t match_kind,
                                                bn_top_k_t *top_k)
{
    posting_collector_t collector;
    collector.scope = scope;
    collector.name = name;
    collector.match_kind = match_kind;
    collector.best.count = 0;
    collector.best.names = scope->names;
    collector.best.best_evicted_score = BN_NO_SCORE;
    bn_visit_added_postings(scope, source, collect_posting, &collector);
    for (uint32_t index = 0; index < collector.best.count; index++) {
        bn_insert_candidate(top_k, &collector.best.candidates[index]);
    }
}

void bn_insert_postings(const bn_scope_t *scope, bn_source_t *source, const bn_scored_candidate_t *name,
                        bn_match_kind_t match_kind, bn_top_k_t *top_k)
{
    if (bn_is_shared(source)) {
        insert_added_entries(scope, source, name, match_kind, top_k);
        return;
    }
    insert_listed_entries(scope, source, name, match_kind, top_k);
}
