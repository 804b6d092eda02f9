/* Matches short ideographic names with one wrong character, which is too large a change for the encoder. */
#include "bn_text.h"

uint32_t bn_count_wildcard_keys(const bn_key_t *key)
{
    if (key->length < 2 || key->length > BN_MAX_WILDCARD_KEY_LENGTH) {
        return 0;
    }
    for (uint32_t index = 0; index < key->length; index++) {
        if (key->code_units[index] < BN_FIRST_IDEOGRAPH) {
            return 0;
        }
    }
    return key->length;
}

uint32_t bn_hash_wildcard_key(const bn_key_t *key, uint32_t wildcard_index)
{
    uint16_t code_units[BN_MAX_WILDCARD_KEY_LENGTH];
    memcpy(code_units, key->code_units, sizeof code_units);
    code_units[wildcard_index] = BN_WILDCARD;
    return bn_hash_key(code_units, key->length);
}

bool bn_differs_by_one(const bn_key_t *key, const bn_key_t *other)
{
    uint32_t difference_count = 0;
    for (uint32_t index = 0; key->length == other->length && index < key->length; index++) {
        difference_count += key->code_units[index] != other->code_units[index];
    }
    return difference_count == 1;
}
