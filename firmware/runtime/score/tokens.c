/* Splits a key into tokens for the comparison of meanings: each word, and each two adjacent words run together. */
#include "bn_score.h"

static bool has_affix_at(const uint16_t *units, const bn_affix_t *affix)
{
    for (uint32_t index = 0; index < affix->length; index++) {
        if (units[index] != affix->text[index]) {
            return false;
        }
    }
    return true;
}

uint32_t bn_strip_inflection(const uint16_t *units, uint32_t length)
{
    uint32_t letter;
    if (length <= BN_MIN_STEM_LENGTH) {
        return length;
    }
    letter = units[length - 1] - (uint32_t)'a';
    if (letter < 26) {
        const bn_affix_t *stop = bn_inflections + bn_inflection_starts[letter + 1];
        for (const bn_affix_t *ending = bn_inflections + bn_inflection_starts[letter]; ending != stop; ending++) {
            if (ending->length <= length - BN_MIN_STEM_LENGTH &&
                has_affix_at(units + length - ending->length, ending)) {
                length -= ending->length;
                break;
            }
        }
    }
    return length - (BN_DOUBLES_FINAL_LETTER && length > BN_MIN_STEM_LENGTH && units[length - 1] == units[length - 2]);
}

uint32_t bn_look_up_terms(const uint16_t *units, uint32_t length, uint16_t terms[BN_MAX_STEM_TERMS])
{
    const uint32_t first = bn_hash_key(units, length) << BN_TERM_BITS;
    const uint32_t *item = bn_find_lower_bound(bn_contrast_terms, BN_TERM_ITEM_COUNT, first);
    uint32_t count = 0;
    while (item != bn_contrast_terms + BN_TERM_ITEM_COUNT && (*item - first) >> BN_TERM_BITS == 0) {
        terms[count++] = (uint16_t)(*item++ - first);
    }
    return count;
}

/* Removes the spaces from the key, and sets the units and the length of each word's token. */
static void split_words(bn_token_list_t *list, uint32_t own_length)
{
    uint16_t *units = list->key.code_units, *output = units;
    const uint32_t length = list->key.length;
    uint32_t word_count = 1, count = 0;
    for (uint32_t offset = 0; length >= BN_MAX_NGRAMS && offset < length; offset++) {
        word_count += units[offset] == ' '; /* a shorter key has no words to skip */
    }
    for (uint32_t offset = 0, index = 0; offset <= length; offset++, index++) {
        const bool is_own = offset <= own_length;
        uint16_t *start = output;
        while (offset < length && units[offset] != ' ') {
            *output++ = units[offset++];
        }
        if (index >= BN_LEADING_WORDS && index + BN_TRAILING_WORDS < word_count) {
            output = start;
            continue;
        }
        list->tokens[count].code_units = start;
        list->tokens[count].length = (uint8_t)(output - start);
        list->own_count = is_own ? count + 1 : list->own_count;
        count += 2;
    }
    list->count = count - 1;
}

void bn_split_tokens(bn_token_list_t *list, uint32_t own_length, uint32_t symbols)
{
    split_words(list, own_length);
    list->roles = 0;
    for (uint32_t index = 0; index < list->count; index++) {
        bn_ngram_t *token = &list->tokens[index];
        const uint32_t next_word = index + 2 + index % 2;
        uint32_t roles;
        if (index % 2) {
            token->code_units = token[-1].code_units;
            token->length = (uint8_t)(token[-1].length + token[1].length);
        }
        roles = bn_get_roles(token->code_units, token->length);
        if (roles && next_word < list->count && bn_is_digit(list->tokens[next_word].code_units[0])) {
            roles &= roles & BN_ROLE_NUMBER_LABEL ? ~(uint32_t)BN_ROLE_NEGATION : UINT32_MAX;
            symbols |= roles & BN_ROLE_MINUS ? BN_NUMBER_SIGN : 0u;
        }
        token->roles = (uint8_t)roles;
        token->stem_length =
            (uint8_t)(roles & BN_ROLE_UNINFLECTED ? token->length
                                                  : bn_strip_inflection(token->code_units, token->length));
        list->roles |= roles;
    }
    list->symbols = symbols;
}

static bool has_group(const uint16_t *terms, uint32_t count, uint32_t term)
{
    while (count && bn_get_group(terms[count - 1]) != bn_get_group(term)) {
        count--;
    }
    return count;
}

/* Within a group, two words run together override each of them: "north east" is neither north nor east. */
void bn_find_terms(bn_token_list_t *list, uint32_t token_count)
{
    uint16_t window[3][BN_MAX_STEM_TERMS]; /* the terms of token n lie in row n % 3, and their number in `counts` */
    uint32_t counts[3] = {0, 0, 0};
    list->terms[0] = BN_MINUS_TERM;
    list->term_count = (list->symbols & (BN_NUMBER_SIGN | BN_NUMBER_HYPHEN | BN_TRAILING_SIGN)) != 0;
    for (uint32_t index = 0, next = 0, current = 2, previous = 1; index <= token_count; index++) {
        const bn_ngram_t *token = &list->tokens[index];
        const uint32_t free_row = previous;
        counts[next] = index < token_count ? bn_look_up_terms(token->code_units, token->stem_length, window[next]) : 0;
        for (uint32_t item = 0; item < counts[current] && list->term_count < BN_MAX_TERMS; item++) {
            const uint16_t term = window[current][item];
            const bool is_overridden = index % 2 && (has_group(window[previous], counts[previous], term) ||
                                                     has_group(window[next], counts[next], term));
            if (term < BN_FIRST_PREFIX_TERM && !is_overridden) {
                list->terms[list->term_count++] = term;
            }
        }
        previous = current;
        current = next;
        next = free_row;
    }
}

static bool passes_filter(uint32_t filter, const uint16_t *pair) { return filter >> (pair[0] + pair[1]) % 32 & 1; }

const bn_affix_t *bn_find_negated_stem(const bn_token_list_t *list, uint32_t index, bool is_mention, bn_ngram_t *base)
{
    const bn_ngram_t *token = &list->tokens[index];
    const bn_affix_t *affix = bn_negating_affixes;
    if (token->length <= BN_MIN_STEM_LENGTH) {
        return NULL;
    }
    /* Most tokens neither start nor end with the two letters that an affix does. */
    if (!passes_filter(BN_PREFIX_FILTER, token->code_units) &&
        !passes_filter(BN_SUFFIX_FILTER, token->code_units + token->length - 2)) {
        return NULL;
    }
    for (; affix != bn_negating_affixes + BN_NEGATING_AFFIX_COUNT; affix++) {
        const bool is_suffix = affix->flags & BN_AFFIX_SUFFIX;
        const int32_t length = token->length - affix->length;
        if (length < BN_MIN_STEM_LENGTH || token->code_units[is_suffix ? length : 0] != affix->text[0] ||
            !has_affix_at(token->code_units + (is_suffix ? length : 0), affix)) {
            continue;
        }
        if (index % 2 == 0 || (token[is_suffix ? 1 : -1].length == affix->length &&
                               (is_suffix || (is_mention && affix->flags & BN_AFFIX_SEPARABLE)))) {
            base->code_units = token->code_units + (is_suffix ? 0 : affix->length);
            base->stem_length = (uint8_t)bn_strip_inflection(base->code_units, (uint32_t)length);
            return affix;
        }
    }
    return NULL;
}
