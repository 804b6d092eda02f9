/* Reads added entries, and applies a query's scope to them. */
#include "bn_store.h"
#include "bn_view.h"

#if BYNAME_WITH_UPDATES

bool bn_is_added_entry(const byname_store_t *store, const uint8_t *record)
{
    return record[BN_KIND_OFFSET] == BN_RECORD_ENTRY && bn_is_live(store, record);
}

bool bn_is_added_before(const byname_t *names, uint32_t a, uint32_t b)
{
    return bn_get_record_order(bn_get_entry_record(names, a)) < bn_get_record_order(bn_get_entry_record(names, b));
}

uint32_t bn_copy_text(const char *text, uint8_t *out)
{
    uint32_t length = 0;
    for (; text[length] && length < BYNAME_MAX_TEXT; length++) {
        out[length] = (uint8_t)text[length];
    }
    out[length] = 0;
    return length;
}

uint32_t bn_read_source_text(const byname_t *names, const bn_source_t *source, uint8_t *out)
{
    return source->record ? bn_copy_text(bn_get_record_text(source->record, source->text_offset), out)
                          : bn_read_compiled_text(names, source, out);
}

uint32_t bn_read_source_qualifier(const byname_t *names, const bn_source_t *source, uint8_t *out)
{
    return source->record ? bn_copy_text(bn_get_field(source->record, BN_FIELD_QUALIFIER), out)
                          : bn_read_image_qualifier(names, source->entry, out);
}

uint32_t bn_read_name(const byname_t *names, uint32_t entry, uint8_t *out)
{
    return entry & BN_ADDED ? bn_copy_text(bn_get_field(bn_get_entry_record(names, entry), BN_FIELD_NAME), out)
                            : bn_read_image_text(names, entry, out);
}

bool bn_has_added_qualifier(const byname_t *names, uint32_t entry)
{
    return *bn_get_field(bn_get_entry_record(names, entry), BN_FIELD_QUALIFIER);
}

/* As in a file, a blank counts as zero if the catalog has popularities, and as unknown otherwise. */
uint32_t bn_get_added_popularity(const byname_t *names, uint32_t entry)
{
    const uint8_t *record = bn_get_entry_record(names, entry);
    const uint32_t count = bn_load32(record + BN_POPULARITY_OFFSET);
    if (count || !bn_get_section_length(names, BN_SECTION_POPULARITY)) {
        return count ? bn_encode_popularity(count) : 0;
    }
    const bn_range_t compiled =
        bn_get_entry_range(names, BN_MIN(bn_find_record_catalog(names, record), names->catalogs));
    return compiled.start < compiled.stop && bn_read_packed(names, BN_SECTION_POPULARITY, compiled.start);
}

uint32_t bn_get_added_signature_size(const byname_t *names)
{
    const uint32_t size = bn_get_section_length(names, BN_SECTION_CONTEXT_SETTINGS) ? bn_get_signature_size(names)
                                                                                    : BN_DEFAULT_SIGNATURE_SIZE;
    return BYNAME_WITH_CONTEXT && size <= BN_MAX_SIGNATURE_BITS / 8 ? size : 0;
}

uint32_t bn_compute_fingerprint(const byname_t *names, uint32_t kind)
{
    /* A further key form changes it too, so that stored entries gain their keys of that form. */
    const uint32_t model_hash =
        bn_load32(bn_model_hash) ^ bn_load32(bn_model_hash + 4) ^ (uint32_t)BN_FORM_INITIALISMS << 28;
    const uint32_t features = BYNAME_WITH_QUALIFIERS | BYNAME_WITH_CONTEXT << 1;
    if (kind == BN_RECORD_ENTRY) {
        return model_hash + features + (bn_get_added_signature_size(names) << 2) +
               (bn_get_section_length(names, BN_SECTION_CONTEXT_ARRAY) << 13);
    }
    return kind == BN_RECORD_TOMBSTONE_PAGE ? names->checksum : model_hash + names->checksum;
}

const uint8_t *bn_get_added_signature(const byname_t *names, uint32_t entry)
{
    const uint8_t *record = bn_get_entry_record(names, entry);
    const uint32_t offset = bn_load16(record + BN_SIGNATURE_OFFSET), keys_offset = bn_load16(record + BN_KEYS_OFFSET);
    const uint32_t size = bn_get_added_signature_size(names);
    const bool is_present = size && offset + size <= keys_offset && keys_offset <= bn_get_record_size(record);
    return is_present && bn_load32(record + BN_FINGERPRINT_OFFSET) == bn_compute_fingerprint(names, BN_RECORD_ENTRY)
               ? record + offset
               : NULL;
}

bool bn_accepts_added(const bn_scope_t *scope, uint32_t entry)
{
    const byname_query_t *query = scope->query;
    for (const char *tag = query->tags; tag && *tag; tag++) {
        if (*tag != '|' && (tag == query->tags || tag[-1] == '|') &&
            !bn_is_in_record_list(bn_get_entry_record(scope->names, entry), BN_FIELD_TAGS, tag, '|')) {
            return false;
        }
    }
    return !query->filter || query->filter(query->user, entry);
}

bool bn_is_record_in_scope(const bn_scope_t *scope, const uint8_t *record)
{
    if (scope->catalogs == UINT64_MAX) {
        return true;
    }
    if (!scope->catalogs) {
        return scope->query->catalog && bn_is_same_text(scope->query->catalog, bn_get_field(record, BN_FIELD_CATALOG));
    }
    const uint32_t catalog = bn_find_record_catalog(scope->names, record);
    return catalog != BN_NOT_FOUND && scope->catalogs >> catalog & 1;
}

uint32_t bn_count_added_catalog_entries(const byname_t *names, const char *catalog)
{
    const uint8_t *record;
    uint32_t count = 0;
    if (names->store->entry_counts[BN_MAX_CATALOGS] &&
        bn_find_in_string_table(names, BN_SECTION_CATALOG_NAMES, catalog, 0) >= names->catalogs) {
        BN_EACH_RECORD (names->store, record) {
            count += bn_is_added_entry(names->store, record) &&
                     bn_is_same_text(catalog, bn_get_field(record, BN_FIELD_CATALOG));
        }
    }
    return count;
}

uint32_t bn_count_in_scope(const bn_scope_t *scope)
{
    const byname_t *names = scope->names;
    uint32_t count = scope->catalogs == UINT64_MAX ? names->store->entry_counts[BN_MAX_CATALOGS] : 0;
    for (uint32_t catalog = 0; catalog < names->catalogs; catalog++) {
        count += scope->catalogs >> catalog & 1 ? names->store->entry_counts[catalog] : 0;
    }
    return scope->catalogs ? count : bn_count_added_catalog_entries(names, scope->query->catalog);
}

/* With many entries, the filter is called for a sample that is chosen by id hash. */
uint32_t bn_count_accepted(const bn_scope_t *scope)
{
    const byname_store_t *store = scope->names->store;
    const uint32_t step = store->added_count / BN_FILTER_SAMPLES + 1;
    const uint8_t *record;
    uint32_t accepted_count = 0;
    BN_EACH_RECORD (store, record) {
        accepted_count += bn_load16(record + BN_TAG_OFFSET) % step == 0 && bn_is_added_entry(store, record) &&
                          bn_is_record_in_scope(scope, record) &&
                          bn_accepts_added(scope, bn_get_record_entry(scope->names, record));
    }
    return accepted_count * step;
}

uint32_t bn_get_entry_catalog(const byname_t *names, uint32_t entry)
{
    return BN_IS_ADDED(entry) ? bn_find_record_catalog(names, bn_get_entry_record(names, entry)) % BN_MAX_CATALOGS
                              : bn_get_catalog_index(names, entry);
}

void bn_visit_added_entries(const bn_scope_t *scope, uint32_t initials, void (*visit)(void *user, uint32_t entry),
                            void *user)
{
    const byname_t *names = scope->names;
    const uint8_t *record;
    BN_EACH_RECORD (names->store, record) {
        const uint32_t initial = (uint8_t)*bn_get_field(record, BN_FIELD_NAME) | 32u;
        if ((!bn_is_alpha(initial) || initials & bn_get_letter_bit(initial)) &&
            bn_is_added_entry(names->store, record) && bn_is_record_in_scope(scope, record)) {
            visit(user, bn_get_record_entry(names, record));
        }
    }
}

#endif
