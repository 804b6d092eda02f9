/* Converts text to its key: folded words separated by single spaces, with numbers as digits. */
#include "bn_text.h"

typedef struct {
    uint32_t value;
    uint32_t end;
    bool is_ordinal;
} number_group_t;

uint32_t bn_format_decimal(uint32_t value, char *output)
{
    uint32_t length = 1;
    for (uint32_t quotient = value; quotient >= 10; quotient /= 10) {
        length++;
    }
    output[length] = 0;
    for (uint32_t index = length; index--; value /= 10) {
        output[index] = (char)('0' + value % 10);
    }
    return length;
}

static void append_number(bn_key_t *output, uint32_t value)
{
    char digits[11];
    bn_format_decimal(value, digits);
    bn_append_text(output, digits);
}

static inline bool is_word_character(uint32_t code_unit)
{
    return code_unit > '9' || !(code_unit == ' ' || code_unit == '.' || code_unit == ',' || bn_is_digit(code_unit));
}

/* Returns a space beyond the end of `text`. */
static uint32_t get_code_unit(const bn_key_t *text, uint32_t offset)
{
    return offset < text->length ? text->code_units[offset] : ' ';
}

static uint32_t count_digits(const bn_key_t *text, uint32_t offset)
{
    uint32_t count = 0;
    while (bn_is_digit(get_code_unit(text, offset + count))) {
        count++;
    }
    return count;
}

/* Appends the digits at `offset`, with BN_ORDINAL_MARKER instead of an ordinal suffix. Returns the next offset. */
static uint32_t split_number(const bn_key_t *folded, uint32_t offset, bn_key_t *output)
{
    uint32_t suffix_length = 0;
    for (;; offset++) {
        const uint32_t code_unit = get_code_unit(folded, offset);
        if (bn_is_digit(code_unit) ||
            (code_unit == BN_DECIMAL_SEPARATOR && bn_is_digit(get_code_unit(folded, offset + 1)))) {
            bn_append_code_unit(output, code_unit == BN_DECIMAL_SEPARATOR ? '.' : code_unit);
        } else if (code_unit != BN_GROUP_SEPARATOR || count_digits(folded, offset + 1) != 3) {
            break;
        }
    }
    while (is_word_character(get_code_unit(folded, offset + suffix_length))) {
        suffix_length++;
    }
    if (BN_IS_ORDINAL_SUFFIX(folded->code_units + offset, suffix_length)) {
        bn_append_code_unit(output, BN_ORDINAL_MARKER);
        offset += suffix_length;
    }
    return offset;
}

static void split_words(const bn_key_t *folded, bn_key_t *output)
{
    const uint32_t length = folded->length;
    uint32_t offset = 0;
    output->length = 0;
    while (offset < length && output->length < BN_MAX_KEY) {
        if (is_word_character(folded->code_units[offset])) {
            uint32_t output_length, stop;
            bn_begin_word(output);
            output_length = output->length;
            stop = BN_MIN(length, offset + BN_MAX_KEY - output_length);
            while (offset < stop && is_word_character(folded->code_units[offset])) {
                output->code_units[output_length++] = folded->code_units[offset++];
            }
            output->length = (uint16_t)output_length;
        } else if (bn_is_digit(folded->code_units[offset])) {
            bn_begin_word(output);
            offset = split_number(folded, offset, output);
        } else {
            offset++;
        }
    }
    bn_end_key(output);
}

static bool is_number_word(const bn_lexeme_t *word)
{
    return word->kind == BN_WORD_CARDINAL || word->kind == BN_WORD_ORDINAL;
}

/* Parses one well-formed number at `start`, such as "two hundred and six". A number word continues it only if its
 * value is below `next_limit`. */
static number_group_t read_group(const bn_key_t *words, uint32_t start)
{
    number_group_t group = {0, 0, false};
    uint32_t thousands = 0, below_thousand = 0, next_limit = 100, offset = start;
    while (offset < words->length && !group.is_ordinal) {
        bn_lexeme_t word;
        const bool is_after_tens = BN_CONJUNCTION_AFTER_TENS && next_limit == 10;
        bn_classify_token(words, offset, &word);
        if (word.kind == BN_WORD_CONJUNCTION && (next_limit == 100 || is_after_tens)) {
            bn_lexeme_t following;
            bn_classify_token(words, word.next_offset, &following);
            if (!is_number_word(&following) || following.value == 0 ||
                following.value >= (is_after_tens ? 10 : BN_HUNDRED)) {
                break;
            }
        } else if (!is_number_word(&word)) {
            break;
        } else if (word.value == BN_THOUSAND) {
            if (thousands || below_thousand >= 1000) {
                break;
            }
            thousands = BN_MAX(below_thousand, 1) * 1000;
            below_thousand = 0;
            next_limit = 100;
        } else if (word.value == BN_HUNDRED) {
            if (below_thousand >= 100) {
                break;
            }
            below_thousand = BN_MAX(below_thousand, 1) * 100;
            next_limit = 100;
        } else if (word.value == 0) {
            if (offset == start) {
                offset = word.next_offset;
                group.is_ordinal = word.kind == BN_WORD_ORDINAL;
            }
            break;
        } else {
            const uint32_t number =
                word.value < BN_FIRST_COMPOUND_TEN ? word.value : (word.value - (uint32_t)BN_TENS_INDEX_BASE) * 10;
            if (number >= next_limit) {
                break;
            }
            below_thousand += number;
            next_limit = number >= BN_FIRST_COMPOUND_TEN ? 10 : 0;
        }
        offset = word.next_offset;
        group.is_ordinal = word.kind == BN_WORD_ORDINAL;
    }
    group.value = thousands + below_thousand;
    group.end = offset;
    return group;
}

/* Appends the groups that are spoken as one number from `offset`, such as "nineteen eighty four". Returns the next
 * offset. */
static uint32_t read_number(const bn_key_t *words, uint32_t offset, bn_key_t *output)
{
    number_group_t group = read_group(words, offset);
    append_number(output, group.value);
    if (group.is_ordinal) {
        bn_append_code_unit(output, BN_ORDINAL_MARKER);
        return group.end;
    }
    for (;;) {
        uint32_t end = offset = group.end, zero_count = 0;
        bn_lexeme_t word;
        bool has_point, has_next_group;
        bn_classify_token(words, end, &word);
        has_point = word.kind == BN_WORD_DECIMAL_POINT;
        if (has_point) {
            bn_classify_token(words, end = word.next_offset, &word);
        }
        for (; word.kind == BN_WORD_ZERO_LETTER; zero_count++) {
            bn_classify_token(words, end = word.next_offset, &word);
        }
        has_next_group = word.kind == BN_WORD_CARDINAL;
        if (has_next_group) {
            group = read_group(words, end);
        }
        if (has_next_group ? group.is_ordinal : !(has_point && zero_count)) {
            return offset;
        }
        bn_append_text(output, has_point ? "." : "");
        while (zero_count--) {
            bn_append_code_unit(output, '0');
        }
        if (!has_next_group) {
            return end;
        }
        append_number(output, group.value);
    }
}

static bool is_spelled_letter(const bn_lexeme_t *word) { return word->kind == BN_WORD_LETTER || bn_is_letter(word); }

static uint32_t read_letters(const bn_key_t *words, uint32_t offset, bn_key_t *output)
{
    bn_lexeme_t word;
    for (bn_classify_token(words, offset, &word); is_spelled_letter(&word);
         bn_classify_token(words, offset = word.next_offset, &word)) {
        bn_append_code_unit(output, word.kind == BN_WORD_LETTER ? word.value : word.code_units[0]);
    }
    return offset;
}

static bool is_before_letter(const bn_key_t *words, const bn_lexeme_t *word)
{
    bn_lexeme_t following;
    bn_classify_token(words, word->next_offset, &following);
    return is_spelled_letter(&following);
}

/* If a call sign starts at `offset`, appends it and sets `end`. */
static bool read_call_sign(const bn_key_t *words, uint32_t offset, bn_key_t *output, uint32_t *end)
{
    const uint16_t original_length = output->length;
    uint32_t letter_count = 0;
    bool is_unambiguous = false;
    bn_lexeme_t word;
    for (;; offset = word.next_offset, letter_count++) {
        bn_classify_token(words, offset, &word);
        if (word.kind == BN_WORD_DOUBLE) {
            bn_classify_token(words, word.next_offset, &word);
            if (bn_get_spelled_letter(&word) != BN_DOUBLED_LETTER) {
                break;
            }
            bn_append_code_unit(output, BN_DOUBLE_LETTER);
            is_unambiguous = true;
        } else if (is_spelled_letter(&word) || word.kind == BN_WORD_LETTER_HOMOPHONE ||
                   word.kind == BN_WORD_ZERO_LETTER) {
            bn_append_code_unit(output, word.value ? word.value : word.code_units[0]);
            is_unambiguous |=
                word.kind == BN_WORD_LETTER || (bn_is_letter(&word) && !BN_IS_LETTER_WORD(word.code_units[0]));
        } else {
            break;
        }
    }
    if (!is_unambiguous || letter_count < BN_MIN_CALL_SIGN_LENGTH) {
        output->length = original_length;
        return false;
    }
    *end = offset;
    return true;
}

static void rewrite_words(const bn_key_t *words, bn_key_t *output)
{
    bool is_after_number = false;
    output->length = 0;
    for (uint32_t offset = 0; offset < words->length;) {
        bn_lexeme_t word;
        uint32_t start, end;
        bool is_last;
        bn_classify_token(words, offset, &word);
        end = word.next_offset;
        is_last = offset > 0 && end >= words->length;
        bn_begin_word(output);
        start = output->length;
        if (is_number_word(&word)) {
            end = read_number(words, offset, output);
        } else if (word.kind == BN_WORD_ROMAN && offset > 0) {
            append_number(output, word.value);
        } else if (word.kind == BN_WORD_ABBREVIATION) {
            bn_append_text(output, bn_get_lexicon_text(word.value + (is_last || is_after_number ? 1u : 0u)));
        } else if ((word.kind || word.length == 1) && read_call_sign(words, offset, output, &end)) {
            /* read_call_sign has appended it. */
        } else if (is_spelled_letter(&word) && (is_last || is_before_letter(words, &word))) {
            end = read_letters(words, offset, output);
        } else {
            bn_append_code_units(output, word.code_units, word.length);
        }
        is_after_number = bn_is_digit(get_code_unit(output, start));
        offset = end;
    }
    bn_end_key(output);
}

bool bn_normalize_text(const uint8_t *text, size_t size, bn_key_t *key, bn_key_t *temp_key)
{
    if (!bn_fold_text(text, size, key)) {
        return false;
    }
    split_words(key, temp_key);
    if (!temp_key->length) {
        return bn_copy_symbols(text, size, key);
    }
    rewrite_words(temp_key, key);
    return true;
}
