/* Runs the stages of a query. `scratch` is the caller's, of BYNAME_SCRATCH_SIZE bytes at any address. */
#ifndef BN_QUERY_H
#define BN_QUERY_H

#include "bn_decision.h"
#include "bn_search.h"

/* ---- stages.c ---- */

/* How candidates are found for a mention without an exact match. */
typedef enum {
    BN_EFFORT_EXACT,  /* not at all */
    BN_EFFORT_SHARED, /* among the hits of other hypotheses, and by the lookup */
    BN_EFFORT_SEARCH, /* also by the search */
    BN_EFFORT_FIRST   /* as BN_EFFORT_SEARCH, and all are checked for opposites, since any may win an N-best list */
} bn_effort_t;

/* One transcript to rank. */
typedef struct {
    const uint8_t *text;
    size_t length; /* in bytes, at most BYNAME_MAX_TEXT */
    bn_effort_t effort;
    uint32_t shared_count;
    uint32_t shared_hits[BN_MIN_ALIGNED]; /* of other hypotheses */
} bn_transcript_t;

/* Calls the trace function of the query, if it has one. */
void bn_emit_trace(const bn_scope_t *scope, byname_stage_t stage, const void *data, size_t size);
/* Returns the top-k list in `scratch`. */
bn_top_k_t *bn_get_top_k(void *scratch);
/* Leaves the candidates of `transcript`, sorted by their log-odds, in the top-k list. Returns BYNAME_OK or an error. */
byname_status_t bn_rank_transcript(bn_scope_t *scope, const bn_transcript_t *transcript, void *scratch);
/* After bn_rank_transcript gave no match, adds the names that share words with the mention to the top-k list. */
void bn_list_by_words(const bn_scope_t *scope, void *scratch);

/* ---- resolve.c ---- */

/* Ends a query whose status so far is `status`: traces it, and empties `result` after an error. Returns the status. */
byname_status_t bn_end_query(const bn_scope_t *scope, byname_status_t status, byname_result_t *result);
/* Resolves the `length` bytes at `text` within `scope` into `result`, and returns a status of byname_resolve. */
byname_status_t bn_resolve_mention(bn_scope_t *scope, const uint8_t *text, size_t length, bn_effort_t effort,
                                   void *scratch, byname_result_t *result);

/* ---- nbest.c ---- */

/* Returns true if `hypotheses` is a list of 1 to BYNAME_MAX_HYPOTHESES, and no text is missing. */
bool bn_is_valid_list(const byname_hypothesis_t *hypotheses, size_t count);
/* As bn_resolve_mention, for a valid list of `count` hypotheses. */
byname_status_t bn_resolve_hypotheses(bn_scope_t *scope, const byname_hypothesis_t *hypotheses, size_t count,
                                      void *scratch, byname_result_t *result);

#endif
