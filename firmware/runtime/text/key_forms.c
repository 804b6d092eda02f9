/* Derives the keys of a written name: one for each form in which it may be spoken. */
#include "bn_text.h"

static uint32_t strip_brackets(uint8_t *text, uint32_t size)
{
    uint32_t depth = 0, output_size = 0;
    for (uint32_t offset = 0; offset < size; offset++) {
        const uint8_t byte = text[offset];
        if (byte == '(' || byte == '[') {
            depth++;
        } else if ((byte == ')' || byte == ']') && depth) {
            depth--;
            text[output_size++] = ' ';
        } else if (!depth) {
            text[output_size++] = byte;
        }
    }
    text[output_size] = 0;
    return output_size;
}

/* Returns the size of `prefix` if `text` starts with it, ignoring ASCII case, or else 0. Both are NUL-terminated. */
static uint32_t match_prefix(const uint8_t *text, const uint8_t *prefix)
{
    uint32_t size = 0;
    for (; prefix[size]; size++) {
        if ((bn_is_upper(text[size]) ? text[size] + 32 : text[size]) != prefix[size]) {
            return 0;
        }
    }
    return size;
}

static uint32_t find_subtitle(const uint8_t *text, uint32_t size)
{
    for (uint32_t offset = 0; offset < size; offset++) {
        for (uint32_t row = 0; (text[offset] == ' ' || text[offset] == ':') && row < BN_SUBTITLE_DELIMITER_COUNT;
             row++) {
            if (match_prefix(text + offset, bn_subtitle_delimiters[row])) {
                return offset;
            }
        }
    }
    return size;
}

#if BYNAME_WITH_QUALIFIERS
static uint32_t truncate_to_title(uint8_t *text, uint32_t size)
{
    size = find_subtitle(text, strip_brackets(text, size));
    if (size > BN_MAX_PART_SIZE) {
        for (size = BN_MAX_PART_SIZE; size && (text[size] & 0xC0) == 0x80; size--) {
        }
    }
    text[size] = 0;
    return size;
}

typedef char qualified_name_fits[2 * BN_MAX_PART_SIZE + BN_PREPOSITION_SIZE + 1 <= BYNAME_MAX_TEXT ? 1 : -1];

void bn_make_qualified_key(uint32_t text_size, uint32_t qualifier_size, const char *preposition,
                           bn_derive_scratch_t *scratch, bn_key_t *key)
{
    uint8_t *text = scratch->text, *qualifier = (uint8_t *)scratch->temp_key.code_units;
    uint32_t size = truncate_to_title(text, text_size), article_size = 0;
    truncate_to_title(qualifier, qualifier_size);
    text[size++] = ' ';
    while (*preposition) {
        text[size++] = (uint8_t)*preposition++;
    }
    text[size++] = ' ';
    for (uint32_t row = 0; row < BN_ARTICLE_COUNT && !article_size; row++) {
        article_size = match_prefix(qualifier, bn_articles[row]);
    }
    for (qualifier += article_size; *qualifier; qualifier++) {
        text[size++] = *qualifier;
    }
    bn_normalize_text(text, size, key, &scratch->temp_key);
}
#endif

/* Returns whether `text`, of `size` bytes, has `word` in upper case and with no letter beside it. */
static bool has_in_upper_case(const uint8_t *text, uint32_t size, const bn_lexeme_t *word)
{
    for (uint32_t start = 0, end = 0; end <= size; end++) {
        if (end == size || !bn_is_alpha(text[end] | 0x20u)) {
            uint32_t length = 0;
            while (length < word->length && start + length < end &&
                   text[start + length] + 0x20 == word->code_units[length] && bn_is_upper(text[start + length])) {
                length++;
            }
            if (length == word->length && start + length == end) {
                return true;
            }
            start = end + 1;
        }
    }
    return false;
}

/* Puts the initialisms of `text` in upper case in its `key`. A long text without lower case has none. */
static BN_FOR_SIZE void mark_initialisms(const uint8_t *text, uint32_t size, bn_key_t *key)
{
    bool has_lower_case = size <= BN_MAX_INITIALISM_LENGTH;
    bn_lexeme_t word;
    for (uint32_t offset = 0; offset < size; offset++) {
        has_lower_case |= bn_is_alpha(text[offset]);
    }
    for (uint32_t offset = 0; has_lower_case && offset < key->length; offset = word.next_offset) {
        bn_read_token(key, offset, &word);
        if (word.length > 1 && word.length <= BN_MAX_INITIALISM_LENGTH && has_in_upper_case(text, size, &word)) {
            for (uint32_t index = 0; index < word.length; index++) {
                key->code_units[offset + index] -= 0x20;
            }
        }
    }
}

void bn_lower_initialisms(bn_key_t *key)
{
    for (uint32_t offset = 0; offset < key->length; offset++) {
        key->code_units[offset] |= bn_is_upper(key->code_units[offset]) ? 0x20 : 0;
    }
}

void bn_make_key(uint32_t form, uint32_t text_size, bn_derive_scratch_t *scratch, bn_key_t *key)
{
    if (form >= BN_FORM_NO_BRACKETS) {
        text_size = strip_brackets(scratch->text, text_size);
    }
    if (form == BN_FORM_TITLE) {
        text_size = find_subtitle(scratch->text, text_size);
    }
    bn_normalize_text(scratch->text, text_size, key, &scratch->temp_key);
    if ((form == BN_FORM_NO_FREQUENCY && bn_strip_frequency(key, &scratch->temp_key)) ||
        (form == BN_FORM_NUMERAL && bn_convert_final_numeral(key, &scratch->temp_key)) ||
        (form == BN_FORM_CANONICAL && bn_canonicalize_key(key, &scratch->temp_key))) {
        bn_copy_key(key, &scratch->temp_key);
    }
    if (form == BN_FORM_INITIALISMS) {
        mark_initialisms(scratch->text, text_size, key);
    }
}
