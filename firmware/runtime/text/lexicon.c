/* Reads the words of a key, and looks them up in the lexicon. */
#include "bn_text.h"

void bn_read_token(const bn_key_t *key, uint32_t offset, bn_lexeme_t *word)
{
    const uint32_t length = key->length;
    uint32_t end = offset = BN_MIN(offset, length);
    while (end < length && key->code_units[end] != ' ') {
        end++;
    }
    word->code_units = key->code_units + offset;
    word->length = (uint16_t)(end - offset);
    word->next_offset = (uint16_t)(end + 1);
    word->kind = BN_WORD_OTHER;
    word->value = 0;
}

/* Records are grouped by first letter and sorted by length. Each has the length, kind, value and remaining letters. */
void bn_classify_token(const bn_key_t *key, uint32_t offset, bn_lexeme_t *word)
{
    const uint8_t *record, *stop;
    uint32_t length;
    bn_read_token(key, offset, word);
    length = word->length;
    if (!length || !bn_is_alpha(word->code_units[0])) {
        return;
    }
    record = bn_lexicon_words + bn_lexicon_starts[word->code_units[0] - 'a'];
    stop = bn_lexicon_words + bn_lexicon_starts[word->code_units[0] - 'a' + 1];
    while (record != stop && record[0] < length) {
        record += record[0] + 2;
    }
    for (; record != stop && record[0] == length; record += length + 2) {
        uint32_t matched_length = 1;
        while (matched_length < length && record[2 + matched_length] == word->code_units[matched_length]) {
            matched_length++;
        }
        if (matched_length == length) {
            word->kind = record[1];
            word->value = record[2];
            return;
        }
    }
}

bool bn_is_same_token(const bn_lexeme_t *a, const bn_lexeme_t *b)
{
    return a->length == b->length && memcmp(a->code_units, b->code_units, a->length * sizeof *a->code_units) == 0;
}

bool bn_has_token(const bn_key_t *key, const bn_lexeme_t *word)
{
    bn_lexeme_t key_word;
    for (uint32_t offset = 0; offset < key->length; offset = key_word.next_offset) {
        bn_read_token(key, offset, &key_word);
        if (bn_is_same_token(&key_word, word)) {
            return true;
        }
    }
    return false;
}

uint32_t bn_get_spelled_letter(const bn_lexeme_t *word)
{
    const bool is_letter_name = word->kind == BN_WORD_LETTER || word->kind == BN_WORD_LETTER_HOMOPHONE;
    return is_letter_name ? word->value : word->length == 1 ? word->code_units[0] : 0u;
}

const char *bn_get_lexicon_text(uint32_t index)
{
    return (const char *)bn_lexicon_texts + bn_lexicon_text_starts[index];
}
