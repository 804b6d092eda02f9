/* Looks a word up in the table of articles, prepositions, number markers and other word classes. */
#include "bn_text.h"

uint32_t bn_get_word_class(const uint16_t *code_units, uint32_t length)
{
    if (length > BN_MAX_CLASS_WORD_LENGTH) {
        return 0;
    }
    for (uint32_t offset = bn_word_class_offsets[length]; offset < bn_word_class_offsets[length + 1];
         offset += length + 1) {
        const uint8_t *record = bn_word_class_records + offset;
        uint32_t index = 0;
        while (index < length && record[index] == code_units[index]) {
            index++;
        }
        if (index == length) {
            const uint32_t value = record[length];
            return value & BN_HOMOPHONE_FLAG ? (value - BN_HOMOPHONE_FLAG + '0') << BN_HOMOPHONE_SHIFT : value;
        }
    }
    return 0;
}

BN_FOR_SIZE uint32_t bn_match_article(const uint16_t *code_units, uint32_t length)
{
    for (uint32_t row = 0; row < BN_ARTICLE_COUNT; row++) {
        const uint8_t *article = bn_articles[row];
        for (uint32_t index = 0; index < length && code_units[index] == article[index];) {
            if (article[index++] == ' ') {
                return index;
            }
        }
    }
    return 0;
}
