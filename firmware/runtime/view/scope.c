/* The entries that a query may return, and its context. */
#include "bn_store.h"
#include "bn_view.h"

static bool read_tags(bn_scope_t *scope, const char *tags)
{
    uint32_t count = 0;
    for (const char *tag = tags; *tag; tag++) {
        if (*tag != '|' && (tag == tags || tag[-1] == '|')) {
            const uint32_t tag_index =
                BYNAME_WITH_TAGS ? bn_find_in_string_table(scope->names, BN_SECTION_TAG_NAMES, tag, '|') : BN_NOT_FOUND;
            if (count == BYNAME_MAX_QUERY_TAGS) {
                return false;
            }
#if BYNAME_WITH_TAGS
            scope->tags[count] = (uint16_t)(tag_index + 1);
#endif
            count++;
            scope->has_unknown_tag |= tag_index == BN_NOT_FOUND;
            scope->is_filtered = true;
        }
    }
    return true;
}

byname_status_t bn_open_scope(bn_scope_t *scope, const byname_t *names, const byname_query_t *query,
                              const void *scratch, size_t scratch_size)
{
    static const byname_query_t defaults = {0};
    memset(scope, 0, sizeof *scope);
    scope->names = names;
    scope->query = query = query ? query : &defaults;
    scope->is_filtered = query->filter != NULL;
    if (!bn_is_open(names)) {
        return BYNAME_ERROR_ARGUMENT;
    }
    bn_begin_reading(names);
    if (!scratch || query->strictness < -BYNAME_MAX_STRICTNESS || query->strictness > BYNAME_MAX_STRICTNESS ||
        query->min_probability > BYNAME_PROBABILITY_ONE || (query->tags && !read_tags(scope, query->tags)) ||
        (query->context &&
         (query->context->names != names || !query->context->ended || BN_IS_OUTDATED(query->context)))) {
        return BYNAME_ERROR_ARGUMENT;
    }
    if (scratch_size < BYNAME_SCRATCH_SIZE) {
        return BYNAME_ERROR_SCRATCH;
    }
#if BYNAME_WITH_CONTEXT
    scope->context = query->context && query->context->words ? query->context : NULL;
#endif
#if BYNAME_WITH_UPDATES
    scope->has_user_filter = scope->is_filtered;
    scope->is_filtered |= BN_STORE(names, tombstone_count) != 0;
    if (BN_STORE(names, has_read_error)) {
        return BYNAME_ERROR_READ;
    }
#endif
    scope->catalogs = UINT64_MAX;
    if (query->catalog) {
        const uint32_t catalog = bn_find_in_string_table(names, BN_SECTION_CATALOG_NAMES, query->catalog, 0);
        if (catalog >= names->catalogs) {
#if BYNAME_WITH_UPDATES
            if (names->store && bn_count_added_catalog_entries(names, query->catalog)) {
                scope->catalogs = 0;
                return BYNAME_OK;
            }
#endif
            return bn_get_read_status(names, BYNAME_ERROR_NOT_FOUND);
        }
        scope->catalogs = (uint64_t)1 << catalog;
    }
    return BYNAME_OK;
}

bool bn_is_catalog_in_scope(const bn_scope_t *scope, uint32_t catalog)
{
    return scope->catalogs >> catalog & 1 && !bn_is_cleared(scope->names, catalog);
}

#if BYNAME_WITH_TAGS
static bool has_tag(const byname_t *names, uint32_t entry, uint32_t tag)
{
    uint32_t index = bn_read_packed(names, BN_SECTION_TAG_STARTS, entry), entry_tag = 0;
    /* A valid list is ascending. Stopping where it is not bounds the time for a corrupt image. */
    for (uint32_t previous_tag = 0;
         (entry_tag = bn_read_packed(names, BN_SECTION_TAG_LISTS, index++)) > previous_tag && entry_tag < tag;
         previous_tag = entry_tag) {
    }
    return entry_tag == tag;
}
#endif

bool bn_accepts_entry(const bn_scope_t *scope, uint32_t entry)
{
#if BYNAME_WITH_UPDATES
    if (BN_IS_ADDED(entry)) {
        return bn_accepts_added(scope, entry);
    }
    if (BN_STORE(scope->names, tombstone_count) && entry < scope->names->entries &&
        bn_is_tombstoned(scope->names, entry)) {
        return false;
    }
#endif
    if (scope->has_unknown_tag || entry >= scope->names->entries) {
        return false;
    }
#if BYNAME_WITH_TAGS
    for (const uint16_t *tag = scope->tags; *tag; tag++) {
        if (!has_tag(scope->names, entry, *tag)) {
            return false;
        }
    }
#endif
    return !scope->query->filter || scope->query->filter(scope->query->user, entry);
}

bool bn_accepts_key(const bn_scope_t *scope, uint32_t key)
{
    bn_source_t source;
    if (!scope->is_filtered) {
        return true;
    }
    bn_get_source(scope->names, key, &source);
    while (!bn_accepts_entry(scope, source.entry)) {
        if (!bn_next_source(scope->names, &source)) {
            return false;
        }
    }
    return true;
}

static uint32_t count_accepted_entries(const bn_scope_t *scope, bn_range_t entries)
{
    const uint32_t total = entries.stop - entries.start;
    const bool is_sampled = total > BN_FILTER_SAMPLES;
    uint32_t accepted_count = 0;
    if (!scope->is_filtered) {
        return total;
    }
    for (uint32_t index = 0; index < BN_MIN(total, BN_FILTER_SAMPLES); index++) {
        accepted_count += bn_accepts_entry(
            scope, entries.start + (is_sampled ? (index * BN_FIBONACCI_MULTIPLIER >> 8) % total : index));
    }
    return is_sampled ? (2 * accepted_count + 1) * total / (2 * BN_FILTER_SAMPLES) : accepted_count;
}

void bn_measure_scope(bn_scope_t *scope)
{
    scope->entry_count = 0;
#if BYNAME_WITH_UPDATES
    if (scope->names->store && !scope->has_user_filter) {
        scope->entry_count = bn_count_in_scope(scope);
        scope->is_narrow =
            scope->entry_count <= BN_NARROW_ENTRIES && scope->names->store->tombstone_count > scope->entry_count;
        return;
    }
    scope->entry_count = scope->names->store ? bn_count_accepted(scope) : 0;
#endif
    for (uint32_t catalog = 0; catalog < scope->names->catalogs; catalog++) {
        if (bn_is_catalog_in_scope(scope, catalog)) {
            scope->entry_count += count_accepted_entries(scope, bn_get_entry_range(scope->names, catalog));
        }
    }
    scope->is_narrow = scope->is_filtered && scope->entry_count <= BN_NARROW_ENTRIES;
}
