/* Reads a mention that is spelled aloud: "s m i t h", "double l", "m as in mike", "kilo echo november". */
#include "bn_text.h"

/* Reads the word of `folded` that follows `word`, with its value in bn_spelling_words. Returns false after the last. */
static bool read_next_word(const bn_key_t *folded, bn_lexeme_t *word)
{
    uint32_t start = word->next_offset, end;
    while (start < folded->length && bn_is_word_separator(folded->code_units[start])) {
        start++;
    }
    for (end = start; end < folded->length && !bn_is_word_separator(folded->code_units[end]); end++) {
    }
    word->code_units = folded->code_units + start;
    word->length = (uint16_t)(end - start);
    word->next_offset = (uint16_t)end;
    word->value = (uint8_t)(bn_is_letter(word) ? word->code_units[0] & 31u
                                               : bn_find_word_value(bn_spelling_words, BN_SPELLING_WORD_COUNT,
                                                                    BN_SPELLING_BITS, word->code_units, word->length));
    return word->length;
}

/* Advances `word` past an example of `letter` that follows it, such as "as in mike". */
static void skip_example(const bn_key_t *folded, uint32_t letter, bn_lexeme_t *word)
{
    bn_lexeme_t next = *word;
    if (read_next_word(folded, &next) && next.value == BN_SPELLING_CONNECTOR) {
        for (uint32_t count = 0; count < BN_MAX_CONNECTOR_WORDS && read_next_word(folded, &next); count++) {
            if (next.length > 2 && next.code_units[0] == letter) {
                word->next_offset = next.next_offset;
            }
        }
    }
}

BN_FOR_SIZE bool bn_decode_spelling(const uint8_t *text, size_t size, bn_key_t *key, bn_key_t *temp_key)
{
    uint32_t letter_count = 0, word_count = 0;
    bool is_repeated = false;
    bn_lexeme_t word = {0};
    bn_fold_text(text, size, temp_key);
    for (key->length = 0; read_next_word(temp_key, &word); is_repeated = word.value == BN_SPELLING_REPEATER) {
        word_count++;
        if (word.value == BN_SPELLING_SEPARATOR) {
            bn_end_key(key);
            bn_begin_word(key);
        } else if (word.value && word.value < BN_SPELLING_SEPARATOR) {
            const uint16_t letters[2] = {(word.value & 31) | 0x60, (word.value & 31) | 0x60};
            bn_append_code_units(key, letters, 1u + is_repeated);
            letter_count += word.value < BN_HOMOPHONE;
            skip_example(temp_key, letters[0], &word);
        }
        for (uint32_t index = 0; index < word.length && (!word.value || word.value == BN_SPELLING_CONNECTOR); index++) {
            bn_append_code_units(key, word.code_units + index, !bn_is_digit(word.code_units[index]));
        }
    }
    bn_end_key(key);
    return key->length && letter_count >= BN_MIN_SPELLED_LETTERS &&
           letter_count * BN_WORDS_PER_SPELLED_LETTER >= word_count;
}
