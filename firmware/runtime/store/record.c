/* Reads the store's records. */
#include "bn_store.h"

#if BYNAME_WITH_UPDATES

/* The size field of erased flash is 0 or 0xFFFF, and both are rejected. */
const uint8_t *bn_next_record(const byname_store_t *store, bn_record_iterator_t *iterator)
{
    const uint32_t remaining_size = iterator->position ? (uint32_t)(iterator->end - iterator->position) : 0;
    if (!iterator->position || remaining_size < store->write_size + BN_RECORD_HEADER_SIZE) {
        return NULL;
    }
    const uint8_t *record = iterator->position + store->write_size;
    if (bn_get_record_size(record) - BN_RECORD_HEADER_SIZE > BN_MAX_RECORD_SIZE ||
        bn_get_record_stride(record, store->write_size) > remaining_size) {
        return NULL;
    }
    iterator->position += bn_get_record_stride(record, store->write_size);
    return record;
}

bool bn_is_erased(const byname_store_t *store, const uint8_t *bytes, uint32_t size)
{
    for (; size; size -= 4, bytes += 4) {
        if (bn_load32(bytes) != store->erased_word) {
            return false;
        }
    }
    return true;
}

/* A partly programmed marker counts as programmed. */
bool bn_is_invalidated(const byname_store_t *store, const uint8_t *record)
{
    return !bn_is_erased(store, record - store->write_size, store->write_size);
}

uint32_t bn_get_text_size(const char *text)
{
    const char *end = text;
    while (*end) {
        end++;
    }
    return (uint32_t)(end - text);
}

bool bn_is_same_text(const char *a, const char *b)
{
    for (; *a == *b; a++, b++) {
        if (!*a) {
            return true;
        }
    }
    return false;
}

/* The last text ends with a NUL, so checking that byte bounds every text. */
const char *bn_get_record_text(const uint8_t *record, uint32_t offset)
{
    const uint32_t end = bn_load16(record + BN_SIGNATURE_OFFSET);
    return offset < end && end <= bn_get_record_size(record) && !record[end - 1] ? (const char *)record + offset : "";
}

uint32_t bn_get_next_text_offset(const uint8_t *record, uint32_t offset)
{
    return offset + bn_get_text_size(bn_get_record_text(record, offset)) + 1;
}

uint32_t bn_get_field_offset(const uint8_t *record, bn_field_t field)
{
    uint32_t offset = BN_RECORD_HEADER_SIZE;
    for (uint32_t field_count = 0; field_count < (uint32_t)field; offset = bn_get_next_text_offset(record, offset)) {
        field_count += field_count < BN_FIELD_TAGS || !*bn_get_record_text(record, offset);
    }
    return offset;
}

const char *bn_get_field(const uint8_t *record, bn_field_t field)
{
    return bn_get_record_text(record, bn_get_field_offset(record, field));
}

bool bn_is_in_record_list(const uint8_t *record, bn_field_t list, const char *text, char delimiter)
{
    const char *item;
    for (uint32_t offset = bn_get_field_offset(record, list); *(item = bn_get_record_text(record, offset));
         offset = bn_get_next_text_offset(record, offset)) {
        uint32_t index = 0;
        while (item[index] && item[index] == text[index]) {
            index++;
        }
        if (!item[index] && (!text[index] || text[index] == delimiter)) {
            return true;
        }
    }
    return false;
}

const uint8_t *bn_get_anchor(const uint8_t *record)
{
    const uint32_t offset = bn_get_next_text_offset(record, bn_get_field_offset(record, BN_FIELD_DESCRIPTION));
    const uint32_t end = bn_load16(record + BN_SIGNATURE_OFFSET);
    return offset + BN_ANCHOR_SIZE + 1 == end && end <= bn_get_record_size(record) ? record + offset : NULL;
}

bool bn_matches_id(const uint8_t *record, const char *catalog, const char *id)
{
    return bn_has_id(record) && bn_is_same_text(bn_get_field(record, BN_FIELD_ID), id) &&
           bn_is_same_text(bn_get_field(record, BN_FIELD_CATALOG), catalog);
}

bool bn_supersedes_record(const uint8_t *newer, const uint8_t *older)
{
    const uint32_t kind = newer[BN_KIND_OFFSET];
    if (kind == BN_RECORD_CLEARED || kind == BN_RECORD_DISCARDED) {
        const char *catalog = bn_get_field(newer, BN_FIELD_CATALOG);
        return older[BN_KIND_OFFSET] != BN_RECORD_TOMBSTONE_PAGE &&
               bn_get_record_order(older) < bn_get_record_order(newer) &&
               (!*catalog || bn_is_same_text(catalog, bn_get_field(older, BN_FIELD_CATALOG)));
    }
    if (older == newer || (kind == BN_RECORD_TOMBSTONE_PAGE) != (older[BN_KIND_OFFSET] == BN_RECORD_TOMBSTONE_PAGE)) {
        return false;
    }
    /* A record keeps its order when it is replaced, even if it moves to another id. */
    return kind == BN_RECORD_TOMBSTONE_PAGE ? bn_load16(older + BN_TAG_OFFSET) == bn_load16(newer + BN_TAG_OFFSET)
                                            : bn_get_record_order(older) == bn_get_record_order(newer);
}

bool bn_is_live(const byname_store_t *store, const uint8_t *record)
{
    return !bn_is_invalidated(store, record) &&
           !(store->pending_record && bn_supersedes_record(store->pending_record, record));
}

uint32_t bn_compute_id_tag(const char *id) { return bn_crc32(0, id, bn_get_text_size(id)) & 0xFFFF; }

#endif
