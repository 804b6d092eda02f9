/* Compares and hashes keys and phrases for exact lookup, ignoring spaces except between digits. */
#include "bn_text.h"

/* Returns `offset`, plus 1 if an ignored space is there. A key neither starts nor ends with a space. */
static inline uint32_t skip_space(const uint16_t *code_units, uint32_t offset)
{
    return offset +
           (code_units[offset] == ' ' && !(bn_is_digit(code_units[offset - 1]) && bn_is_digit(code_units[offset + 1])));
}

bool bn_is_equal_without_spaces(const bn_key_t *a, const bn_key_t *b)
{
    uint32_t a_offset = 0, b_offset = 0;
    for (; a_offset < a->length && b_offset < b->length; a_offset++, b_offset++) {
        a_offset = skip_space(a->code_units, a_offset);
        b_offset = skip_space(b->code_units, b_offset);
        if (a->code_units[a_offset] != b->code_units[b_offset]) {
            return false;
        }
    }
    return a_offset == a->length && b_offset == b->length;
}

uint32_t bn_hash_key(const uint16_t *code_units, uint32_t length)
{
    uint32_t hash = 0x811C9DC5;
    for (uint32_t offset = 0; offset < length; offset++) {
        offset = skip_space(code_units, offset);
        hash = (hash ^ code_units[offset]) * 0x01000193;
    }
    return hash ^ hash >> 16;
}
