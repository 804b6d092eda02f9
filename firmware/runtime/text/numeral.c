/* Converts Roman numerals and final ordinals to cardinals: "Rocky V" (but "Malcolm X"), "Henry the Eighth". */
#include "bn_text.h"

/* Returns the offset of the word of `key` that ends at `end`. */
static uint32_t find_word_start(const bn_key_t *key, uint32_t end)
{
    while (end && key->code_units[end - 1] != ' ') {
        end--;
    }
    return end;
}

bool bn_convert_final_numeral(const bn_key_t *key, bn_key_t *output)
{
    const uint32_t start = find_word_start(key, key->length);
    uint32_t last_code_unit;
    if (!start) {
        return false;
    }
    last_code_unit = key->code_units[key->length - 1];
    output->length = 0;
    if (last_code_unit == BN_ORDINAL_MARKER && bn_is_digit(key->code_units[start])) {
        const uint32_t article_start = find_word_start(key, start - 1);
        if (article_start && bn_match_article(key->code_units + article_start, start - article_start)) {
            bn_append_code_units(output, key->code_units, article_start);
            bn_append_code_units(output, key->code_units + start, key->length - start - 1);
        }
    } else if (start + 1 == key->length && (last_code_unit == 'i' || last_code_unit == 'v' || last_code_unit == 'x')) {
        bn_append_code_units(output, key->code_units, start);
        bn_append_text(output, last_code_unit == 'i' ? "1" : last_code_unit == 'v' ? "5" : "10");
    }
    return output->length != 0;
}

/* Returns the value of the Roman letter that `word` is or names, or 0. */
static uint32_t get_letter_value(const bn_lexeme_t *word)
{
    const uint32_t letter = bn_get_spelled_letter(word);
    return letter == 'i' ? 1 : letter == 'v' ? 5 : letter == 'x' ? 10 : 0;
}

BN_FOR_SIZE bool bn_convert_spelled_numerals(bn_key_t *key)
{
    bn_lexeme_t word;
    uint32_t length, previous_value = 0, previous_end = 0;
    bool is_changed = false;
    bn_read_token(key, 0, &word);
    /* A numeral has two letters or more and at most two digits, so the write offset never exceeds the read offset. */
    for (length = word.length; word.next_offset < key->length;) {
        uint32_t value, letter_value;
        bn_classify_token(key, word.next_offset, &word);
        value = word.kind == BN_WORD_ROMAN ? word.value : 0;
        letter_value = get_letter_value(&word);
        if (previous_value && letter_value && word.next_offset > key->length) {
            value = previous_value < letter_value ? letter_value - previous_value : previous_value + letter_value;
            length = previous_end;
        }
        previous_value = letter_value;
        previous_end = length;
        key->code_units[length++] = ' ';
        if (value) {
            is_changed = true;
            if (value >= 10) {
                key->code_units[length++] = (uint16_t)('0' + value / 10);
            }
            key->code_units[length++] = (uint16_t)('0' + value % 10);
        } else {
            for (uint32_t index = 0; index < word.length; index++) {
                key->code_units[length++] = word.code_units[index];
            }
        }
    }
    key->length = (uint16_t)length;
    return is_changed;
}
