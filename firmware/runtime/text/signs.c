/* Minus signs and apostrophes, which a key drops: "Level -1" and "Level 1" have the same key. */
#include "bn_text.h"

enum { PUNCTUATION_LEAD = 0xE2, MINUS_SIGN = 0x8892, EN_DASH = 0x8093, RIGHT_QUOTE = 0x8099 }; /* in UTF-8 */

/* Outside the text, this returns a space. */
static uint32_t get_byte(const uint8_t *text, size_t size, size_t offset) { return offset < size ? text[offset] : ' '; }

/* Returns the flags for the symbol, if any, that starts at `offset`. */
static BN_FOR_SIZE BN_OUT_OF_LINE uint32_t classify_symbol(const uint8_t *text, size_t size, size_t offset)
{
    const bool is_ascii = text[offset] != PUNCTUATION_LEAD;
    const uint32_t symbol =
        is_ascii ? text[offset] : get_byte(text, size, offset + 1) << 8 | get_byte(text, size, offset + 2);
    size_t end = offset + (is_ascii ? 1 : 3);
    const uint32_t previous = get_byte(text, size, offset - 1), next = get_byte(text, size, end);
    if (symbol == '\'' || symbol == RIGHT_QUOTE) {
        return BN_IS_POSSESSIVE_SUFFIX(next | 0x20) && end + 1 < size && text[end + 1] == ' ' ? BN_POSSESSIVE : 0;
    }
    if (symbol != '-' && symbol != MINUS_SIGN && symbol != EN_DASH) {
        return 0;
    }
    if (bn_is_digit(get_byte(text, size, end + (next == '.')))) {
        return previous == ' ' || previous == '(' ? BN_NUMBER_SIGN : BN_NUMBER_HYPHEN;
    }
    if (next == ' ' && bn_is_alpha(previous | 0x20) && get_byte(text, size, offset - 2) == ' ') {
        return BN_TRAILING_SIGN;
    }
    for (end += next == ')'; end < size && (text[end] == ' ' || text[end] == '.'); end++) {
    }
    return end == size ? BN_TRAILING_SIGN : 0;
}

uint32_t bn_scan_symbols(const uint8_t *text, size_t size)
{
    uint32_t symbols = 0;
    for (size_t offset = 0; offset < size; offset++) {
        const uint32_t byte = text[offset];
        if (byte - '.' >= PUNCTUATION_LEAD - '.' && (byte == '-' || byte == '\'' || byte == PUNCTUATION_LEAD)) {
            symbols |= classify_symbol(text, size, offset);
        }
    }
    return symbols;
}

const uint32_t *bn_find_lower_bound(const uint32_t *table, uint32_t count, uint32_t value)
{
    for (; count > 1; count -= count / 2) {
        table += table[count / 2] < value ? count / 2 : 0;
    }
    return table + (*table < value);
}

uint32_t bn_find_word_value(const uint32_t *table, uint32_t count, uint32_t value_bits, const uint16_t *code_units,
                            uint32_t length)
{
    const uint32_t first = bn_hash_key(code_units, length) << value_bits;
    const uint32_t *item = bn_find_lower_bound(table, count, first);
    return item != table + count && (*item - first) >> value_bits == 0 ? *item - first : 0;
}

uint32_t bn_get_roles(const uint16_t *code_units, uint32_t length)
{
    return bn_find_word_value(bn_word_roles, BN_ROLE_ITEM_COUNT, BN_ROLE_BITS, code_units, length);
}

bool bn_remove_minus_word(const bn_key_t *key, bn_key_t *output)
{
    bn_lexeme_t word;
    for (uint32_t start = 0; start < key->length; start = word.next_offset) {
        bool is_last;
        bn_read_token(key, start, &word);
        is_last = word.next_offset > key->length;
        if ((is_last ? start > 0 : bn_is_digit(key->code_units[word.next_offset])) &&
            bn_get_roles(word.code_units, word.length) & BN_ROLE_MINUS) {
            output->length = 0;
            bn_append_code_units(output, key->code_units, start - is_last);
            bn_append_code_units(output, key->code_units + word.next_offset - is_last,
                                 is_last ? 0u : (uint32_t)key->length - word.next_offset);
            return true;
        }
    }
    return false;
}
