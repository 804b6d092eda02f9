/* Handles FM frequencies, which a mention may omit, or have without the decimal point. */
#include "bn_text.h"

/* Returns true if `word` is in the FM band, with a decimal point at `point_index`; pass its length for no point. */
static bool is_frequency(const bn_lexeme_t *word, uint32_t point_index)
{
    const uint32_t digit_count = word->length - (point_index < word->length ? 1u : 0u);
    uint32_t tenths = 0;
    if (digit_count != 3 && digit_count != 4) {
        return false;
    }
    for (uint32_t index = 0; index < word->length; index++) {
        if (index == point_index ? word->code_units[index] != '.' : !bn_is_digit(word->code_units[index])) {
            return false;
        }
        tenths = index == point_index ? tenths : tenths * 10 + word->code_units[index] - '0';
    }
    return tenths >= BN_MIN_FREQUENCY_TENTHS && tenths <= BN_MAX_FREQUENCY_TENTHS;
}

bool bn_strip_frequency(const bn_key_t *key, bn_key_t *output)
{
    bn_lexeme_t word;
    bool has_frequency = false;
    output->length = 0;
    for (uint32_t offset = 0; offset < key->length; offset = word.next_offset) {
        bn_read_token(key, offset, &word);
        if (is_frequency(&word, word.length - 2u)) {
            has_frequency = true;
        } else if (!BN_IS_FREQUENCY_WORD(word.code_units, word.length)) {
            bn_begin_word(output);
            bn_append_code_units(output, word.code_units, word.length);
        }
    }
    return has_frequency && output->length;
}

bool bn_insert_frequency_point(const bn_key_t *key, bn_key_t *output)
{
    bn_lexeme_t word;
    for (uint32_t offset = 0; offset < key->length; offset = word.next_offset) {
        bn_read_token(key, offset, &word);
        if (is_frequency(&word, word.length) && word.code_units[word.length - 1] != '0') {
            const uint32_t last_digit_offset = offset + word.length - 1;
            output->length = 0;
            bn_append_code_units(output, key->code_units, last_digit_offset);
            bn_append_code_unit(output, '.');
            bn_append_code_units(output, key->code_units + last_digit_offset, key->length - last_digit_offset);
            bn_end_key(output);
            return true;
        }
    }
    return false;
}
