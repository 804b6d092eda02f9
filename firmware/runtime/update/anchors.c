/* Binds records to entries by identity, and moves them when the rows of a catalog change. */
#include "bn_update.h"

#if BYNAME_WITH_UPDATES

void bn_create_anchor(const byname_t *names, uint32_t entry, uint8_t *text, uint8_t *anchor)
{
    bn_store32(anchor, bn_get_catalog_version(names, bn_get_catalog_index(names, entry)));
    bn_store32(anchor + BN_ANCHOR_KEY_OFFSET, bn_get_identity_key(names, entry));
    bn_store32(anchor + BN_ANCHOR_CONTENT_OFFSET, bn_hash_content(names, entry, text));
}

void bn_add_anchor(bn_record_builder_t *builder, const uint8_t *anchor)
{
    uint32_t description_offset;
    bn_end_record_texts(builder);
    if (anchor) {
        /* A removal has no fields after its id, so they are added as empty texts. */
        description_offset = bn_get_field_offset(builder->bytes, BN_FIELD_DESCRIPTION);
        bn_reserve_record_bytes(builder, bn_get_next_text_offset(builder->bytes, description_offset) - builder->size);
        bn_add_record_bytes(builder, anchor, BN_ANCHOR_SIZE);
        bn_reserve_record_bytes(builder, 1);
        bn_end_record_texts(builder);
    }
}

bool bn_is_unbound(const byname_t *names, const uint8_t *record)
{
    const bool is_orphan = record[BN_KIND_OFFSET] & BN_ORPHAN_FLAG;
    if (!(bn_has_id(record) || is_orphan) || !bn_is_live(names->store, record)) {
        return false;
    }
    const uint32_t catalog = bn_find_record_catalog(names, record);
    if (catalog < names->catalogs ? bn_is_cleared(names, catalog) : names->store->cleared_catalogs == UINT64_MAX) {
        return false;
    }
    const uint32_t version = bn_get_catalog_version(names, catalog);
    const uint8_t *anchor = bn_get_anchor(record);
    return anchor ? bn_load32(anchor) != version
                  : version && !is_orphan && bn_find_base_entry(names, record) != BN_NO_ENTRY;
}

/* Returns the only entry of `catalog` with the identity in `anchor`, or BN_NO_ENTRY. Rows mostly move a short
 * distance, so the search alternates between the two sides of `old_entry`. */
static uint32_t find_identity(const byname_t *names, uint32_t catalog, const uint8_t *anchor, uint32_t old_entry,
                              uint8_t *text)
{
    const bn_range_t entries = bn_get_entry_range(names, catalog < names->catalogs ? catalog : names->catalogs);
    const uint32_t count = entries.stop - entries.start, key = bn_load32(anchor + BN_ANCHOR_KEY_OFFSET);
    const bool has_duplicate_keys =
        bn_get_section_length(names, BN_SECTION_CATALOG_VERSIONS) && bn_get_catalog_version(names, catalog);
    const uint32_t centre = BN_MIN(old_entry - entries.start, count);
    uint32_t match = BN_NO_ENTRY;
    for (uint32_t step = 0; step < count; step++) {
        const uint32_t entry = entries.start + (centre + (step % 2 ? count - 1 - step / 2 : step / 2)) % count;
        if (key ? bn_get_identity_key(names, entry) == key
                : bn_hash_content(names, entry, text) == bn_load32(anchor + BN_ANCHOR_CONTENT_OFFSET)) {
            if (key || (has_duplicate_keys && !bn_get_identity_key(names, entry))) {
                return entry;
            }
            if (match != BN_NO_ENTRY) {
                return BN_NO_ENTRY;
            }
            match = entry;
        }
    }
    return match;
}

bool bn_has_same_name(const byname_t *names, uint32_t entry, const uint8_t *record, uint8_t *text)
{
    bn_read_image_text(names, entry, text);
    if (!bn_is_same_text((const char *)text, bn_get_field(record, BN_FIELD_NAME))) {
        return false;
    }
    bn_read_image_qualifier(names, entry, text);
    return bn_is_same_text((const char *)text, bn_get_field(record, BN_FIELD_QUALIFIER));
}

/* Returns the compiled entry that `record` was made for, or BN_NO_ENTRY. */
static uint32_t find_entry(const byname_t *names, const uint8_t *record, bool is_same_image, uint8_t *text)
{
    const uint32_t catalog = bn_find_record_catalog(names, record);
    const uint32_t row =
        catalog < names->catalogs ? bn_find_id(names, catalog, bn_get_field(record, BN_FIELD_ID)) : BN_NO_ENTRY;
    const uint8_t *anchor = bn_get_anchor(record);
    if (!anchor) {
        return is_same_image || bn_has_same_name(names, row, record, text) ? row : BN_NO_ENTRY;
    }
    if (bn_load32(anchor) == bn_get_base_checksum(names) && !(record[BN_KIND_OFFSET] & BN_ORPHAN_FLAG)) {
        return row;
    }
    return find_identity(names, catalog, anchor, row, text);
}

/* Returns whether a record that is already bound has `id` in the catalog of `record`. */
static bool is_id_used(const byname_t *names, const uint8_t *record, const char *id)
{
    const uint32_t tag = bn_compute_id_tag(id);
    const uint8_t *other;
    BN_EACH_RECORD (names->store, other) {
        if (bn_load16(other + BN_TAG_OFFSET) == tag &&
            bn_matches_id(other, bn_get_field(record, BN_FIELD_CATALOG), id) && bn_is_live(names->store, other) &&
            !bn_is_unbound(names, other)) {
            return true;
        }
    }
    return false;
}

byname_status_t bn_rewrite_record(const byname_t *names, const uint8_t *record, uint32_t kind, const char *id,
                                  const uint8_t *anchor, bn_change_scratch_t *scratch)
{
    bn_record_builder_t *builder = &scratch->builder;
    const uint8_t *old_anchor = bn_get_anchor(record);
    const uint32_t start = bn_get_field_offset(record, BN_FIELD_NAME);
    const uint32_t end = old_anchor ? (uint32_t)(old_anchor - record)
                                    : BN_MIN(bn_load16(record + BN_SIGNATURE_OFFSET), bn_get_record_size(record));
    bn_copy_record(builder, record, bn_get_field_offset(record, BN_FIELD_ID));
    builder->bytes[BN_KIND_OFFSET] = (uint8_t)kind;
    bn_add_record_text(builder, id);
    if (start < end) {
        bn_add_record_bytes(builder, record + start, end - start);
    }
    bn_add_anchor(builder, anchor);
    if (builder->status == BYNAME_OK && (kind == BN_RECORD_ENTRY || kind == BN_RECORD_USER_SYNONYMS)) {
        bn_index_record(names, kind == BN_RECORD_ENTRY ? BN_NO_ENTRY : bn_find_base_entry(names, builder->bytes),
                        scratch);
    }
    const byname_status_t status = bn_get_read_status(names, builder->status);
    return status == BYNAME_OK ? bn_append_record(names, builder->bytes, true) : status;
}

byname_status_t bn_bind_record(const byname_t *names, const uint8_t *record, bool is_same_image,
                               bn_change_scratch_t *scratch)
{
    char *id = (char *)scratch->step.text;
    const uint32_t kind = record[BN_KIND_OFFSET] & ~(uint32_t)BN_ORPHAN_FLAG;
    const uint32_t entry = find_entry(names, record, is_same_image, scratch->step.text);
    const uint8_t *old_anchor = bn_get_anchor(record);
    uint8_t anchor[BN_ANCHOR_SIZE];
    byname_status_t status = BYNAME_ERROR_NOT_FOUND;
    if (entry != BN_NO_ENTRY) {
        bn_create_anchor(names, entry, scratch->step.text, anchor);
        bn_copy_id(names, entry, id);
        status = is_id_used(names, record, id) ? status : bn_rewrite_record(names, record, kind, id, anchor, scratch);
    }
    if (status == BYNAME_ERROR_NOT_FOUND && !old_anchor && kind == BN_RECORD_ENTRY) {
        /* An added entry whose id became a row number gets a prefix. */
        uint32_t size = bn_copy_text(bn_get_field(record, BN_FIELD_ID), scratch->step.text) + 1;
        do {
            memmove(id + 1, id, BN_MIN(size, BYNAME_MAX_TEXT));
            id[0] = BN_RELOCATED_ID_PREFIX;
            id[BYNAME_MAX_TEXT] = 0;
        } while (++size <= BYNAME_MAX_TEXT && is_id_used(names, record, id));
        status = bn_rewrite_record(names, record, kind, id, NULL, scratch);
    }
    if (status == BYNAME_ERROR_FULL || status == BYNAME_ERROR_TOO_LARGE) {
        /* An orphan is never larger. It keeps its old anchor, so the next mount tries again. */
        if (record[BN_KIND_OFFSET] & BN_ORPHAN_FLAG || (!old_anchor && is_same_image)) {
            return status;
        }
    } else if (status != BYNAME_ERROR_NOT_FOUND) {
        return status;
    } else if (old_anchor) {
        if (bn_is_null_anchor(old_anchor)) {
            status = bn_get_read_status(names, bn_recover_log(names->store));
            return status == BYNAME_OK ? bn_invalidate_record(names->store, record) : status;
        }
        memcpy(anchor, old_anchor, sizeof anchor);
        bn_store32(anchor, bn_get_catalog_version(names, bn_find_record_catalog(names, record)));
        old_anchor = anchor;
    }
    return bn_rewrite_record(names, record, kind | BN_ORPHAN_FLAG, bn_get_field(record, BN_FIELD_ID), old_anchor,
                             scratch);
}

#endif
