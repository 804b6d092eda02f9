/* Removes suffixes of a channel's name that a mention may omit: a picture quality ("HD") or a marker symbol. */
#include "bn_text.h"

uint32_t bn_find_quality_suffix(const bn_key_t *key)
{
    const uint32_t length = key->length;
    uint32_t offset = length, max_count = BN_MIN(length - 1, BN_MAX_QUALITY_WORD_LENGTH);
    for (uint32_t count = 1, word_count = 0; length && count <= max_count && word_count < 2; count++) {
        const uint16_t *suffix = key->code_units + length - count;
        if (suffix[-1] == ' ') {
            word_count++;
            max_count = BN_MIN(length - 1, BN_MAX_CLASS_WORD_LENGTH);
            offset = bn_get_word_class(suffix, count) & BN_WORDCLASS_QUALITY_SUFFIX ? length - count - 1 : offset;
        }
    }
    return offset;
}

static bool ends_in_letter(const bn_key_t *key)
{
    return key->length && bn_is_alpha(key->code_units[key->length - 1]) &&
           (key->length == 1 || key->code_units[key->length - 2] == ' ');
}

static bool ends_in_marker_symbol(const uint8_t *text, uint32_t size)
{
    uint32_t symbol;
    if (size < 4 || text[size - 4] != ' ') {
        return false;
    }
    symbol = (uint32_t)text[size - 3] << 16 | (uint32_t)text[size - 2] << 8 | text[size - 1];
    return symbol >= BN_FIRST_MARKER_SYMBOL && symbol <= BN_LAST_MARKER_SYMBOL;
}

void bn_strip_omitted_suffixes(const bn_key_t *mention, bool has_quality, const uint8_t *text, uint32_t text_size,
                               bn_key_t *name)
{
    for (uint32_t size = text_size; ends_in_marker_symbol(text, size) && name->length > 2; size -= 4) {
        if (size == text_size && ends_in_letter(mention) && ends_in_letter(name)) {
            break;
        }
        name->length--;
        bn_end_key(name);
    }
    for (uint32_t count = 0; !has_quality && count < 2; count++) {
        const uint32_t length = bn_find_quality_suffix(name);
        if (length == name->length) {
            break;
        }
        name->length = (uint16_t)length;
    }
}
