/* Folds text for prefix completion. Numbers and abbreviations remain as written. */
#include "bn_text.h"

static bool is_high_surrogate(uint32_t code_unit) { return code_unit >> 10 == 0xD800 >> 10; }

bool bn_fold_prefix(const uint8_t *text, size_t size, bn_key_t *output)
{
    const bool is_valid = bn_fold_text(text, size, output);
    uint32_t output_length = 0, previous = ' ';
    for (uint32_t offset = 0; offset < output->length; offset++) {
        const uint32_t code_unit =
            output->code_units[offset] == '.' || output->code_units[offset] == ',' ? ' ' : output->code_units[offset];
        if (code_unit != ' ' || previous != ' ') {
            output->code_units[output_length++] = (uint16_t)code_unit;
        }
        previous = code_unit;
    }
    output->length =
        (uint16_t)(output_length - is_high_surrogate(previous)); /* truncation can split a surrogate pair */
    return is_valid;
}

uint32_t bn_read_code_point(const bn_key_t *key, uint32_t *offset)
{
    const uint32_t code_unit = key->code_units[(*offset)++];
    return is_high_surrogate(code_unit) && *offset < key->length
               ? (code_unit - 0xD7C0) << 10 | (key->code_units[(*offset)++] & 0x3FFu)
               : code_unit;
}
