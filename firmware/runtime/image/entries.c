/* Reads string tables, catalog ranges and ids. */
#include "bn_image.h"

/* Returns the offset of the string after the one at `offset`. */
static uint32_t skip_string(const byname_t *names, uint32_t section, uint32_t offset)
{
    while (bn_read_byte(names, section, offset++)) {
    }
    return offset;
}

uint32_t bn_find_in_string_table(const byname_t *names, uint32_t section, const char *text, char delimiter)
{
    for (uint32_t number = 0, offset = 0; offset < bn_get_section_length(names, section); number++) {
        uint32_t index = 0;
        while (text[index] && text[index] != delimiter &&
               bn_read_byte(names, section, offset + index) == (uint8_t)text[index]) {
            index++;
        }
        if ((!text[index] || text[index] == delimiter) && !bn_read_byte(names, section, offset + index)) {
            return number;
        }
        offset = skip_string(names, section, offset + index);
    }
    return BN_NOT_FOUND;
}

static void copy_text(const byname_t *names, uint32_t section, uint32_t start, uint32_t stop, char *out)
{
    const uint32_t length = BN_MIN(stop - start, BYNAME_MAX_TEXT);
    for (uint32_t index = 0; index < length; index++) {
        out[index] = (char)bn_read_byte(names, section, start + index);
    }
    out[length] = 0;
}

void bn_copy_from_string_table(const byname_t *names, uint32_t section, uint32_t number, char *out)
{
    uint32_t offset = 0;
    while (number--) {
        offset = skip_string(names, section, offset);
    }
    copy_text(names, section, offset, skip_string(names, section, offset), out);
}

uint32_t bn_get_catalog_index(const byname_t *names, uint32_t entry)
{
    uint32_t catalog = 0;
    while (catalog + 1 < names->catalogs && entry >= bn_read_packed(names, BN_SECTION_CATALOG_ENTRIES, catalog + 1)) {
        catalog++;
    }
    return catalog;
}

bn_range_t bn_get_entry_range(const byname_t *names, uint32_t catalog)
{
    return bn_read_range(names, BN_SECTION_CATALOG_ENTRIES, catalog, names->entries);
}

void bn_copy_id(const byname_t *names, uint32_t entry, char *out)
{
    if (bn_get_section_length(names, BN_SECTION_ID_TEXT)) {
        const bn_range_t id = bn_read_range(names, BN_SECTION_ID_NUMBERS, entry, UINT32_MAX);
        copy_text(names, BN_SECTION_ID_TEXT, id.start, id.stop, out);
    } else if (bn_get_section_length(names, BN_SECTION_ID_NUMBERS)) {
        bn_format_decimal(bn_read_packed(names, BN_SECTION_ID_NUMBERS, entry), out);
    } else {
        bn_format_decimal(
            entry - bn_read_packed(names, BN_SECTION_CATALOG_ENTRIES, bn_get_catalog_index(names, entry)) + 1, out);
    }
}
