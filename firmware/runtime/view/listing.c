/* Lists and reads the visible entries: compiled ones without a tombstone, and added ones. */
#include "bn_store.h"
#include "bn_view.h"

#if BYNAME_WITH_UPDATES

static bool is_visible(const byname_t *names, uint32_t entry)
{
    return !bn_is_cleared(names, bn_get_catalog_index(names, entry)) &&
           !(BN_STORE(names, tombstone_count) && bn_is_tombstoned(names, entry));
}

/* The scan starts at the entry's block, so an index that points inside a record is rejected. */
bool bn_is_entry(const byname_t *names, uint32_t entry)
{
    const byname_store_t *store = names->store;
    const uint8_t *record;
    uint32_t block;
    if (!BN_IS_ADDED(entry)) {
        return entry < names->entries && is_visible(names, entry);
    }
    if (store && (block = (entry & ~BN_ADDED) / store->storage.changes.block) < store->block_count) {
        BN_EACH_IN_BLOCK (store, block, record) {
            if (bn_get_record_entry(names, record) == entry) {
                return bn_is_added_entry(store, record);
            }
        }
    }
    return false;
}

/* For added entries, `cursor` contains the order of the previous one, which changes and reclaiming preserve. */
uint32_t bn_next_entry(const byname_t *names, uint32_t *cursor)
{
    const uint32_t previous_order = BN_IS_ADDED(*cursor) ? *cursor & ~BN_ADDED : 0;
    const uint8_t *record, *next = NULL;
    uint32_t min_distance = BN_ADDED - 1 - previous_order; /* of the steps from `previous_order` */
    while (*cursor < names->entries) {
        if (is_visible(names, (*cursor)++)) {
            return *cursor - 1;
        }
    }
    if (names->store) {
        BN_SCAN_HEADERS (names->store, record) {
            if (bn_get_record_order(record) - previous_order - 1 < min_distance &&
                BN_IS_SCANNED_RECORD_COMPLETE(record) && bn_is_added_entry(names->store, record)) {
                min_distance = bn_get_record_order(record) - previous_order - 1;
                next = record;
            }
        }
    }
    *cursor = BN_ADDED | (previous_order + min_distance + 1);
    return next ? bn_get_record_entry(names, next) : BN_NO_ENTRY;
}

static uint32_t find_entry(const byname_t *names, const char *catalog, const char *id)
{
    const uint32_t catalog_index = bn_find_in_string_table(names, BN_SECTION_CATALOG_NAMES, catalog, 0);
    const uint8_t *record = names->store ? bn_find_record(names->store, catalog, id) : NULL;
    if (record && bn_is_tombstoning_record(record)) {
        return record[BN_KIND_OFFSET] == BN_RECORD_ENTRY ? bn_get_record_entry(names, record) : BN_NO_ENTRY;
    }
    return catalog_index < names->catalogs && !bn_is_cleared(names, catalog_index)
               ? bn_find_id(names, catalog_index, id)
               : BN_NO_ENTRY;
}

byname_status_t byname_locate(const byname_t *names, const char *catalog, const char *id, uint32_t *entry)
{
    char default_catalog[BYNAME_MAX_TEXT + 1];
    if (!bn_is_open(names) || !id || !entry || ((!catalog || !*catalog) && names->catalogs > 1)) {
        return BYNAME_ERROR_ARGUMENT;
    }
    const bool had_read_error = bn_begin_nested_reading(names);
    if (!catalog || !*catalog) {
        bn_copy_from_string_table(names, BN_SECTION_CATALOG_NAMES, 0, default_catalog);
        catalog = default_catalog;
    }
    *entry = find_entry(names, catalog, id);
    return bn_end_nested_reading(names, had_read_error, *entry == BN_NO_ENTRY ? BYNAME_ERROR_NOT_FOUND : BYNAME_OK);
}

static const uint8_t *find_user_synonyms_record(const byname_t *names, uint32_t entry, char *id)
{
    const uint8_t *record;
    bn_copy_id(names, entry, id);
    BN_EACH_RECORD (names->store, record) {
        if (record[BN_KIND_OFFSET] == BN_RECORD_USER_SYNONYMS && bn_is_live(names->store, record) &&
            bn_is_same_text(id, bn_get_field(record, BN_FIELD_ID)) &&
            bn_find_record_catalog(names, record) == bn_get_catalog_index(names, entry)) {
            return record;
        }
    }
    return NULL;
}

static bool read_synonym(const byname_t *names, uint32_t entry, uint32_t number, char *out)
{
    const uint8_t *record;
    if (BN_IS_ADDED(entry)) {
        record = bn_get_entry_record(names, entry);
    } else {
        const bn_range_t texts = bn_get_synonym_range(names, entry);
        if (number < texts.stop - texts.start) {
            bn_read_image_text(names, texts.start + number, (uint8_t *)out);
            return true;
        }
        number -= texts.stop - texts.start;
        record = names->store ? find_user_synonyms_record(names, entry, out) : NULL;
    }
    for (uint32_t offset = record ? bn_get_field_offset(record, BN_FIELD_SYNONYMS) : 0,
                  end = record ? bn_get_field_offset(record, BN_FIELD_DESCRIPTION) : 0;
         offset < end; offset = bn_get_next_text_offset(record, offset)) {
        if (*bn_get_record_text(record, offset) && !number--) {
            bn_copy_text(bn_get_record_text(record, offset), (uint8_t *)out);
            return true;
        }
    }
    return false;
}

byname_status_t byname_get_synonym(const byname_t *names, uint32_t entry, uint32_t number,
                                   char out[BYNAME_MAX_TEXT + 1])
{
    if (!bn_is_open(names) || !out) {
        return BYNAME_ERROR_ARGUMENT;
    }
    const bool had_read_error = bn_begin_nested_reading(names);
    const bool found = bn_is_entry(names, entry) && read_synonym(names, entry, number, out);
    *out = found ? *out : 0;
    return bn_end_nested_reading(names, had_read_error, found ? BYNAME_OK : BYNAME_ERROR_NOT_FOUND);
}

#endif

static void read_entry(const byname_t *names, uint32_t entry, byname_entry_t *out)
{
#if BYNAME_WITH_UPDATES
    if (BN_IS_ADDED(entry)) {
        const uint8_t *record = bn_get_entry_record(names, entry);
        bn_copy_text(bn_get_field(record, BN_FIELD_CATALOG), (uint8_t *)out->catalog);
        bn_copy_text(bn_get_field(record, BN_FIELD_ID), (uint8_t *)out->id);
        bn_copy_text(bn_get_field(record, BN_FIELD_NAME), (uint8_t *)out->name);
        bn_copy_text(bn_get_field(record, BN_FIELD_QUALIFIER), (uint8_t *)out->qualifier);
        return;
    }
#endif
    bn_copy_from_string_table(names, BN_SECTION_CATALOG_NAMES, bn_get_catalog_index(names, entry), out->catalog);
    bn_copy_id(names, entry, out->id);
    bn_read_image_text(names, entry, (uint8_t *)out->name);
    bn_read_image_qualifier(names, entry, (uint8_t *)out->qualifier);
}

byname_status_t byname_get(const byname_t *names, uint32_t entry, byname_entry_t *out)
{
    if (!bn_is_open(names) || !out) {
        return BYNAME_ERROR_ARGUMENT;
    }
    const bool had_read_error = bn_begin_nested_reading(names);
    const bool found = bn_is_entry(names, entry);
    if (found) {
        read_entry(names, entry, out);
    }
    return bn_end_nested_reading(names, had_read_error, found ? BYNAME_OK : BYNAME_ERROR_NOT_FOUND);
}

byname_status_t byname_next(const byname_t *names, uint32_t *cursor, byname_entry_t *out)
{
    if (!bn_is_open(names) || !cursor) {
        return BYNAME_ERROR_ARGUMENT;
    }
    const bool had_read_error = bn_begin_nested_reading(names);
    uint32_t next_cursor = *cursor;
    const uint32_t entry = bn_next_entry(names, &next_cursor);
    byname_status_t status = bn_end_nested_reading(names, had_read_error, BYNAME_OK);
    if (status == BYNAME_OK && (status = byname_get(names, entry, out)) == BYNAME_OK) {
        *cursor = next_cursor;
    }
    return status;
}
