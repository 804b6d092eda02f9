/* Resolves one transcript. */
#include "bn_query.h"

byname_status_t bn_end_query(const bn_scope_t *scope, byname_status_t status, byname_result_t *result)
{
    uint8_t decision;
    status = bn_get_read_status(scope->names, status);
    if (status < BYNAME_MATCH || status == BYNAME_TOO_LONG) {
        result->count = result->offer_count = 0;
    }
    decision = (uint8_t)(status - BYNAME_MATCH);
    bn_emit_trace(scope, BYNAME_STAGE_DECIDE, &decision, 1);
    return status;
}

byname_status_t bn_resolve_mention(bn_scope_t *scope, const uint8_t *text, size_t length, bn_effort_t effort,
                                   void *scratch, byname_result_t *result)
{
    const bn_transcript_t transcript = {text, length, effort, 0, {0}};
    byname_status_t status =
        length > BYNAME_MAX_TEXT ? BYNAME_TOO_LONG : bn_rank_transcript(scope, &transcript, scratch);
    if (status == BYNAME_OK) {
        status = bn_decide_status(bn_get_top_k(scratch), scope->query, result);
    }
    if (status == BYNAME_NO_MATCH) {
        bn_list_by_words(scope, scratch);
        bn_compute_probabilities(bn_get_top_k(scratch), result);
    }
    return bn_end_query(scope, status, result);
}

byname_status_t byname_resolve(const byname_t *names, const char *mention, size_t length, const byname_query_t *query,
                               void *scratch, size_t scratch_size, byname_result_t *result)
{
    bn_scope_t scope;
    const byname_status_t status = bn_open_scope(&scope, names, query, scratch, scratch_size);
    if (result) {
        result->count = result->offer_count = 0;
    }
    if (!result || (!mention && length)) {
        return BYNAME_ERROR_ARGUMENT;
    }
    return status != BYNAME_OK
               ? status
               : bn_resolve_mention(&scope, (const uint8_t *)mention, length, BN_EFFORT_SEARCH, scratch, result);
}
