/* Finds the mention in an N-best list of sentences. */
#include "bn_query.h"

BN_FOR_SIZE byname_status_t byname_find_hypotheses(const byname_t *names, const byname_hypothesis_t *hypotheses,
                                                   size_t count, const byname_query_t *query, void *scratch,
                                                   size_t scratch_size, byname_found_t *found)
{
    byname_hypothesis_t mentions[BYNAME_MAX_HYPOTHESES];
    uint32_t mention_count = 0;
    byname_status_t status = BYNAME_NO_MATCH;
    if (!found || !bn_is_valid_list(hypotheses, count)) {
        return byname_find(names, NULL, 1, query, scratch, scratch_size,
                           found); /* rejects the call, and clears `found` */
    }
    for (uint32_t index = 0; index < count; index++) {
        const byname_hypothesis_t *sentence = &hypotheses[index];
        byname_found_t other;
        const byname_status_t other_status =
            byname_find(names, sentence->text, sentence->length, query, scratch, scratch_size, &other);
        if (other_status < 0 || (other_status == BYNAME_TOO_LONG && !index)) {
            *found = other;
            return other_status;
        }
        if (!index || (!mention_count && other.pattern != BYNAME_NO_PATTERN)) {
            *found = other;
            found->hypothesis = index;
            status = other_status;
        }
        if (other.pattern != BYNAME_NO_PATTERN && other.pattern == found->pattern &&
            memcmp(other.choices, found->choices, sizeof other.choices) == 0) {
            mentions[mention_count++] =
                (byname_hypothesis_t){sentence->text + other.start, other.length, sentence->log_probability};
        }
    }
    if (mention_count > 1) {
        bn_scope_t scope;
        bn_open_scope(&scope, names, query, scratch, scratch_size);
        scope.catalogs =
            (uint64_t)1 << bn_read_packed(names, BN_SECTION_PATTERN_CATALOGS, found->pattern) % BN_MAX_CATALOGS;
        status = bn_resolve_hypotheses(&scope, mentions, mention_count, scratch, &found->result);
    }
    /* A later sentence may be a different command. */
    return status == BYNAME_MATCH && found->hypothesis ? BYNAME_AMBIGUOUS : status;
}
