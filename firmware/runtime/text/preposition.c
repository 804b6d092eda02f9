/* Finds the preposition between a name and its qualifier: the "by" of "hello by adele". */
#include "bn_text.h"

#if BYNAME_WITH_QUALIFIERS

void bn_find_preposition(const bn_key_t *key, bn_preposition_t *preposition)
{
    bn_lexeme_t word, next_word;
    uint32_t required_class = BN_WORDCLASS_PREPOSITION;
    bn_read_token(key, 0, &word);
    for (uint32_t offset = word.next_offset; bn_read_token(key, offset, &word), word.next_offset < key->length;
         offset = word.next_offset) {
        const uint32_t word_class = bn_get_word_class(word.code_units, word.length);
        if (word_class & required_class) {
            uint32_t length = word.length;
            bn_read_token(key, word.next_offset, &next_word);
            length += bn_get_word_class(next_word.code_units, next_word.length) & BN_WORDCLASS_DETERMINER
                          ? next_word.length + 1u
                          : 0;
            for (preposition->text[length] = 0; length--;) {
                preposition->text[length] = (char)word.code_units[length];
            }
            preposition->offset = offset;
            if (word_class & BN_WORDCLASS_AUTHOR_PREPOSITION) {
                required_class = BN_WORDCLASS_AUTHOR_PREPOSITION;
            }
        }
    }
}

#endif
