/* Finds a compiled entry by its id, and its synonyms. */
#include "bn_store.h"

#if BYNAME_WITH_UPDATES

/* Returns the value of `id` if it is in the form that bn_format_decimal writes, or UINT32_MAX. */
static uint32_t parse_decimal_id(const char *id, uint32_t length)
{
    uint32_t value = 0;
    for (uint32_t index = 0; index < length; index++) {
        if (!bn_is_digit((uint8_t)id[index]) || length > 8 || (length > 1 && *id == '0')) {
            return UINT32_MAX;
        }
        value = value * 10 + (uint32_t)(id[index] - '0');
    }
    return length ? value : UINT32_MAX;
}

/* Orders ids by length, and then from their last byte, where they most often differ. */
static int32_t compare_id(const byname_t *names, bn_range_t stored_id, const char *id, uint32_t length)
{
    if (stored_id.stop - stored_id.start != length) {
        return stored_id.stop - stored_id.start < length ? -1 : 1;
    }
    while (length--) {
        const int32_t order =
            (int32_t)bn_read_byte(names, BN_SECTION_ID_TEXT, stored_id.start + length) - (uint8_t)id[length];
        if (order) {
            return order;
        }
    }
    return 0;
}

uint32_t bn_find_id(const byname_t *names, uint32_t catalog, const char *id)
{
    const uint32_t length = bn_get_text_size(id), number = parse_decimal_id(id, length);
    const bool has_text_ids = bn_get_section_length(names, BN_SECTION_ID_TEXT);
    const bn_range_t entries = bn_get_entry_range(names, catalog);
    if (!has_text_ids && !bn_get_section_length(names, BN_SECTION_ID_NUMBERS)) {
        return number - 1 < entries.stop - entries.start ? entries.start + number - 1 : BN_NO_ENTRY;
    }
    if (!has_text_ids && number == UINT32_MAX) {
        return BN_NO_ENTRY;
    }
    if (!bn_get_section_length(names, BN_SECTION_ID_ORDER)) {
        bn_range_t stored_id = {0, bn_read_packed(names, BN_SECTION_ID_NUMBERS, entries.start)};
        for (uint32_t entry = entries.start; entry < entries.stop; entry++) {
            stored_id.start = stored_id.stop;
            stored_id.stop = bn_read_packed(names, BN_SECTION_ID_NUMBERS, entry + 1);
            if (has_text_ids ? !compare_id(names, stored_id, id, length) : stored_id.start == number) {
                return entry;
            }
        }
        return BN_NO_ENTRY;
    }
    for (bn_range_t remaining = entries; remaining.start < remaining.stop;) {
        const uint32_t middle = (remaining.start + remaining.stop) / 2,
                       entry = bn_read_packed(names, BN_SECTION_ID_ORDER, middle);
        const int32_t order =
            has_text_ids ? compare_id(names, bn_read_range(names, BN_SECTION_ID_NUMBERS, entry, UINT32_MAX), id, length)
                         : (int32_t)bn_read_packed(names, BN_SECTION_ID_NUMBERS, entry) - (int32_t)number;
        if (!order) {
            return entry >= entries.start && entry < entries.stop ? entry : BN_NO_ENTRY;
        }
        *(order < 0 ? &remaining.start : &remaining.stop) = middle + (order < 0);
    }
    return BN_NO_ENTRY;
}

uint32_t bn_search_packed(const byname_t *names, uint32_t section, uint32_t value)
{
    uint32_t low = 0, high = bn_get_section_length(names, section);
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (bn_read_packed(names, section, middle) < value) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bn_range_t bn_get_synonym_range(const byname_t *names, uint32_t entry)
{
    const uint32_t start = bn_search_packed(names, BN_SECTION_SYNONYM_OWNERS, entry),
                   stop = bn_search_packed(names, BN_SECTION_SYNONYM_OWNERS, entry + 1);
    return (bn_range_t){names->entries + start, names->entries + BN_MAX(start, stop)};
}

#endif
