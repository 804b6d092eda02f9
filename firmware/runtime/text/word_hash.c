/* Hashes the words of a context, a description or a mention. */
#include "bn_text.h"

#if BYNAME_WITH_CONTEXT

#define PRIME1 UINT32_C(0x9E3779B1)
#define PRIME2 UINT32_C(0x85EBCA77)
#define PRIME3 UINT32_C(0xC2B2AE3D)
#define PRIME4 UINT32_C(0x27D4EB2F)
#define PRIME5 UINT32_C(0x165667B1)

static inline uint32_t rotate_left(uint32_t value, uint32_t bits) { return value << bits | value >> (32 - bits); }

/* xxHash32 of the stem's UTF-16 bytes, which are too few to need its main loop. */
uint32_t bn_hash_word(const uint16_t *code_units, uint32_t length)
{
    uint32_t hash;
    length = BN_MIN(length, BN_CONTEXT_STEM_LENGTH);
    for (hash = PRIME5 + 2 * length; length >= 2; length -= 2, code_units += 2) {
        hash = rotate_left(hash + (code_units[0] | (uint32_t)code_units[1] << 16) * PRIME3, 17) * PRIME4;
    }
    if (length) {
        hash = rotate_left(hash + (*code_units & 0xFFu) * PRIME5, 11) * PRIME1;
        hash = rotate_left(hash + ((uint32_t)*code_units >> 8) * PRIME5, 11) * PRIME1;
    }
    hash = (hash ^ hash >> 15) * PRIME2;
    hash = (hash ^ hash >> 13) * PRIME3;
    return hash ^ hash >> 16;
}

bool bn_is_stop_word(uint32_t hash)
{
    const uint32_t *first = bn_stop_words;
    for (uint32_t count = BN_STOP_WORDS; count > 1; count -= count / 2) {
        first += first[count / 2] <= hash ? count / 2 : 0;
    }
    return *first == hash;
}

uint32_t bn_hash_key_words(const bn_key_t *key, uint32_t *hashes, uint32_t capacity)
{
    uint32_t count = 0;
    for (uint32_t start = 0, stop; start < key->length && count < capacity; start = stop) {
        const uint16_t *code_units = key->code_units;
        uint32_t hash;
        stop = start + 1;
        if (bn_is_word_separator(code_units[start])) {
            continue;
        }
        while (stop < key->length && !bn_is_word_separator(code_units[stop]) &&
               BN_MAX(code_units[start], code_units[stop]) < BN_FIRST_IDEOGRAPH) {
            stop++;
        }
        if (!bn_is_stop_word(hash = bn_hash_word(code_units + start, stop - start))) {
            hashes[count++] = hash;
        }
    }
    return count;
}

#endif
