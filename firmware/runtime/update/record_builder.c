/* Lays out a record's header and texts in RAM. */
#include "bn_update.h"

#if BYNAME_WITH_UPDATES

static void set_error(bn_record_builder_t *builder, byname_status_t status)
{
    builder->status = builder->status == BYNAME_OK ? status : builder->status;
}

void bn_begin_record(bn_record_builder_t *builder, bn_record_kind_t kind)
{
    builder->size = 0;
    builder->status = BYNAME_OK;
    bn_reserve_record_bytes(builder, BN_RECORD_HEADER_SIZE);
    builder->bytes[BN_KIND_OFFSET] = (uint8_t)kind;
}

uint8_t *bn_reserve_record_bytes(bn_record_builder_t *builder, uint32_t size)
{
    uint8_t *destination = builder->bytes + builder->size;
    if (size > BN_MAX_RECORD_SIZE - builder->size) {
        set_error(builder, BYNAME_ERROR_TOO_LARGE);
        return NULL;
    }
    memset(destination, 0, size);
    builder->size += size;
    bn_store16(builder->bytes + BN_SIZE_OFFSET, builder->size);
    return destination;
}

void bn_add_record_bytes(bn_record_builder_t *builder, const void *bytes, uint32_t size)
{
    uint8_t *destination = bn_reserve_record_bytes(builder, size);
    if (destination) {
        memcpy(destination, bytes, size);
    }
}

static bool is_valid_utf8(const uint8_t *text, size_t length)
{
    for (size_t offset = 0; offset < length;) {
        if (bn_decode_utf8(text, length, &offset) == BN_INVALID_CODE_POINT) {
            return false;
        }
    }
    return true;
}

static void add_text(bn_record_builder_t *builder, const char *text, uint32_t length)
{
    if (length > BYNAME_MAX_TEXT) {
        set_error(builder, BYNAME_ERROR_TOO_LARGE);
    } else if (!is_valid_utf8((const uint8_t *)text, length)) {
        set_error(builder, BYNAME_ERROR_UTF8);
    }
    bn_add_record_bytes(builder, text, length);
    bn_reserve_record_bytes(builder, 1);
}

void bn_add_record_text(bn_record_builder_t *builder, const char *text)
{
    add_text(builder, text ? text : "", text ? bn_get_text_size(text) : 0);
}

void bn_add_record_list(bn_record_builder_t *builder, const char *list)
{
    while (list && *list) {
        uint32_t length = 0, trimmed_length = 0;
        while (*list == ' ' || *list == '|') {
            list++;
        }
        while (list[length] && list[length] != '|') {
            trimmed_length = list[length++] == ' ' ? trimmed_length : length;
        }
        if (trimmed_length) {
            add_text(builder, list, trimmed_length);
        }
        list += length;
    }
    bn_reserve_record_bytes(builder, 1);
}

void bn_add_record_description(bn_record_builder_t *builder, const char *text)
{
    uint32_t length = 0;
    while (text && text[length] && length < BYNAME_MAX_TEXT) {
        length++;
    }
    while (length > BYNAME_MAX_TEXT - 3 && (text[length] & 0xC0) == 0x80) {
        length--;
    }
    add_text(builder, text ? text : "", length);
}

void bn_end_record_texts(bn_record_builder_t *builder)
{
    bn_store16(builder->bytes + BN_SIGNATURE_OFFSET, builder->size);
    bn_store16(builder->bytes + BN_KEYS_OFFSET, builder->size);
    bn_store16(builder->bytes + BN_TAG_OFFSET, bn_compute_id_tag(bn_get_field(builder->bytes, BN_FIELD_ID)));
}

void bn_copy_record(bn_record_builder_t *builder, const uint8_t *record, uint32_t size)
{
    bn_begin_record(builder, (bn_record_kind_t)record[BN_KIND_OFFSET]);
    memcpy(builder->bytes + BN_ORDER_OFFSET, record + BN_ORDER_OFFSET, 4);
    memcpy(builder->bytes + BN_POPULARITY_OFFSET, record + BN_POPULARITY_OFFSET, 4);
    size = BN_MIN(size, bn_get_record_size(record));
    bn_add_record_bytes(builder, record + BN_RECORD_HEADER_SIZE, size - BN_MIN(size, BN_RECORD_HEADER_SIZE));
}

#endif
