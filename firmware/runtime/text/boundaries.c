/* Finds the byte offsets at which a sentence may be split between a pattern's affixes and the mention. */
#include "bn_text.h"

static bool is_delimiter(uint32_t byte) { return byte <= ' ' || byte == ',' || byte == ';' || byte == ':'; }

static bool is_boundary(const uint8_t *text, uint32_t size, uint32_t offset)
{
    uint32_t previous_offset = offset - 1;
    if (!offset || offset == size) {
        return true;
    }
    while (previous_offset && (text[previous_offset] & 0xC0) == 0x80) {
        previous_offset--;
    }
    return (text[offset] & 0xC0) != 0x80 && (BN_MAX(text[previous_offset], text[offset]) >= BN_FIRST_WIDE_BYTE ||
                                             is_delimiter(text[previous_offset]) || is_delimiter(text[offset]));
}

bool bn_is_boundary(const uint8_t *text, uint32_t size, uint32_t offset, uint32_t side)
{
    return !is_delimiter(text[offset - side]) && is_boundary(text, size, offset);
}

static bool is_final_punctuation(uint32_t byte)
{
    return is_delimiter(byte) || byte == '"' || byte == '.' || byte == '?' || byte == '!';
}

bn_range_t bn_trim_punctuation(const uint8_t *text, bn_range_t span)
{
    bn_range_t trimmed = span;
    while (trimmed.start < trimmed.stop && text[trimmed.start] == '"') {
        trimmed.start++;
    }
    while (trimmed.start < trimmed.stop && is_final_punctuation(text[trimmed.stop - 1])) {
        trimmed.stop--;
    }
    return trimmed.start < trimmed.stop ? trimmed : span;
}
