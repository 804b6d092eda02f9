/* Appends to keys. Output beyond BN_MAX_KEY code units is truncated. */
#include "bn_text.h"

void bn_append_text(bn_key_t *output, const char *text)
{
    while (*text) {
        bn_append_code_unit(output, (uint8_t)*text++);
    }
}

void bn_append_code_units(bn_key_t *output, const uint16_t *code_units, uint32_t count)
{
    uint16_t *destination = output->code_units + output->length;
    count = BN_MIN(count, (uint32_t)(BN_MAX_KEY - output->length));
    output->length = (uint16_t)(output->length + count);
    while (count--) {
        *destination++ = *code_units++;
    }
}

void bn_copy_key(bn_key_t *output, const bn_key_t *key)
{
    output->length = 0;
    bn_append_code_units(output, key->code_units, key->length);
}
