/* Looks up words in the BiLSTM encoder's vocabulary. */
#include "bn_bilstm.h"

#define EMPTY_HASH 0x811C9DC5

static uint16_t find_row(const uint32_t *hashes, uint32_t hash)
{
    uint32_t low = 0, high = BN_VOCABULARY;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (hashes[middle] < hash) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return (uint16_t)(low < BN_VOCABULARY && hashes[low] == hash ? low + 1 : 0);
}

uint32_t bn_find_word_rows(const uint32_t *hashes, const uint8_t *symbols, uint32_t count, uint16_t *rows)
{
    uint32_t words = 0;
    for (uint32_t index = 0; index < count && words < BN_MAX_WORDS; index++) {
        if (symbols[index]) {
            uint32_t hash = EMPTY_HASH;
            for (; index < count && symbols[index]; index++) {
                hash = (hash ^ symbols[index]) * 0x01000193;
            }
            rows[words++] = find_row(hashes, hash);
        }
    }
    if (!words) {
        rows[words++] = find_row(hashes, EMPTY_HASH);
    }
    return words;
}
