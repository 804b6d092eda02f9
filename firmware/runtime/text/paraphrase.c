/* Recognizes a mention that has a name's words in another construction: "lamp in the kitchen" for Kitchen Lamp. */
#include "bn_text.h"

/* Whether `word` of `key`, whose class is `word_class`, is an optional marker. In a bare "number five", it is not. */
static bool is_number_marker(const bn_key_t *key, const bn_lexeme_t *word, uint32_t word_class)
{
    bn_lexeme_t following;
    if (!(word_class & BN_WORDCLASS_NUMBER_MARKER)) {
        return false;
    }
    bn_read_token(key, word->next_offset, &following);
    if (word->code_units == key->code_units && following.next_offset > key->length) {
        return false;
    }
    return bn_is_number(&following) || bn_get_word_class(following.code_units, following.length) >> BN_HOMOPHONE_SHIFT;
}

void bn_read_tokens(const bn_key_t *key, bn_tokens_t *tokens)
{
    const uint32_t suffix_offset = bn_find_quality_suffix(key);
    uint32_t optional_classes = BN_WORDCLASS_DETERMINER, count = 0;
    bn_lexeme_t word;
    memset(tokens, 0, offsetof(bn_tokens_t, items));
    tokens->has_quality = suffix_offset < key->length;
    for (uint32_t offset = 0; offset < key->length; offset = word.next_offset, count++) {
        const uint32_t bit = 1u << count;
        bn_token_t *token = &tokens->items[count];
        bool is_last;
        if (count == BN_MAX_TOKENS) {
            tokens->required_mask = 0;
            break;
        }
        bn_read_token(key, offset, &word);
        is_last = word.next_offset > key->length;
        token->offset = (uint8_t)offset;
        token->length = (uint8_t)word.length;
        token->word_class = (uint16_t)bn_get_word_class(word.code_units, word.length);
        if (offset > suffix_offset) {
            tokens->suffix_mask |= (uint8_t)bit;
        } else if ((is_last || !(token->word_class & optional_classes)) &&
                   !is_number_marker(key, &word, token->word_class)) {
            if (!tokens->required_mask && !is_last && bn_is_number(&word) &&
                word.code_units[word.length - 1] == BN_ORDINAL_MARKER) {
                tokens->ordinal_mask = (uint8_t)bit;
            }
            tokens->required_mask |= (uint8_t)bit;
        }
        if (token->word_class >> BN_HOMOPHONE_SHIFT || tokens->ordinal_mask & bit) {
            tokens->number_mask |= (uint8_t)bit;
        }
        if (tokens->required_mask & ~tokens->number_mask & bit && !(token->word_class & BN_WORDCLASS_NUMBER_MARKER)) {
            if (BN_IS_PLURAL_SUFFIX(word.code_units[word.length - 1])) {
                tokens->optional_symbol_count++;
            }
        } else {
            tokens->optional_symbol_count += (uint16_t)(word.length + 1 + bn_is_number(&word) * BN_NUMBER_SYMBOLS);
        }
        optional_classes =
            BN_WORDCLASS_PREPOSITION | (token->word_class & BN_WORDCLASS_PREPOSITION ? BN_WORDCLASS_DETERMINER : 0);
    }
    if (tokens->required_mask) {
        tokens->count = (uint8_t)count;
    } else {
        tokens->optional_symbol_count = 0;
    }
}

/* Returns 0 if token `index` cannot stand for the name's `word`; else BN_COVERS_MENTION, with BN_INFLECTED for a
 * plural. */
static uint32_t compare_token(const bn_key_t *mention, const bn_tokens_t *tokens, uint32_t index,
                              const bn_lexeme_t *word)
{
    const bn_token_t *token = &tokens->items[index];
    const uint16_t *code_units = mention->code_units + token->offset;
    const uint32_t stem_length = BN_MIN(token->length, word->length);
    const uint32_t suffix_length = BN_MAX(token->length, word->length) - stem_length;
    const uint16_t *suffix = (token->length > word->length ? code_units : word->code_units) + stem_length;
    uint32_t common_length = 0;
    while (common_length < stem_length && code_units[common_length] == word->code_units[common_length]) {
        common_length++;
    }
    if (common_length == stem_length &&
        (!suffix_length || (tokens->ordinal_mask >> index & 1 && token->length == word->length + 1))) {
        return BN_COVERS_MENTION;
    }
    if (token->word_class >> BN_HOMOPHONE_SHIFT && word->length == 1 &&
        word->code_units[0] == token->word_class >> BN_HOMOPHONE_SHIFT) {
        return BN_COVERS_MENTION;
    }
    if (token->word_class & BN_WORDCLASS_NUMBER_MARKER &&
        bn_get_word_class(word->code_units, word->length) & BN_WORDCLASS_NUMBER_MARKER) {
        return BN_COVERS_MENTION;
    }
    return common_length == stem_length && stem_length >= BN_MIN_PLURAL_LENGTH - 1 &&
                   ((suffix_length == 1 && BN_IS_PLURAL_SUFFIX(*suffix)) ||
                    bn_get_word_class(suffix - 1, suffix_length + 1) & BN_WORDCLASS_PLURAL_ENDING)
               ? BN_COVERS_MENTION | BN_INFLECTED
               : 0;
}

/* Whether `token` is a plural that includes the name's `word`, as "lights" does "spotlight". */
static bool is_compound(const bn_key_t *mention, const bn_token_t *token, const bn_lexeme_t *word)
{
    const uint16_t *head = mention->code_units + token->offset;
    const uint32_t head_length = token->length - 1u;
    return BN_IS_PLURAL_SUFFIX(head[head_length]) && head_length >= BN_MIN_COMPOUND_HEAD_LENGTH &&
           head_length < word->length &&
           !memcmp(head, word->code_units + word->length - head_length, head_length * sizeof *head);
}

static bool has_one_bit(uint32_t mask) { return mask && !(mask & (mask - 1)); }

BN_FOR_SIZE uint32_t bn_compare_tokens(const bn_key_t *mention, const bn_tokens_t *tokens, const bn_key_t *name)
{
    uint32_t unpaired = (1u << tokens->count) - 1, flags = 0, omitted_count = 0, descent_count = 0, missing;
    uint32_t first_index = BN_MAX_TOKENS, last_index = 0;
    bool omits_number = false;
    bn_lexeme_t word;
    for (uint32_t offset = 0; offset < name->length; offset = word.next_offset) {
        uint32_t index = 0, token_flags = 0;
        bn_read_token(name, offset, &word);
        while (index < tokens->count &&
               !(unpaired >> index & 1 && ((token_flags = compare_token(mention, tokens, index, &word)) ||
                                           is_compound(mention, &tokens->items[index], &word)))) {
            index++;
        }
        if (index < tokens->count) {
            flags |= token_flags;
            unpaired -= 1u << index;
            if (!token_flags) { /* a compound, whose first part is omitted */
                flags |= BN_COVERS_MENTION | BN_INFLECTED;
                omits_number = !omitted_count++ && bn_is_number(&word);
            } else if (!(tokens->ordinal_mask >> index & 1)) {
                first_index = first_index == BN_MAX_TOKENS ? index : first_index;
                descent_count += last_index > index;
                last_index = index;
            }
        } else {
            const uint32_t word_class = bn_get_word_class(word.code_units, word.length);
            if (!is_number_marker(name, &word, word_class) && (offset || !(word_class & BN_WORDCLASS_ARTICLE))) {
                omits_number = !omitted_count++ && bn_is_number(&word);
            }
        }
    }
    missing = tokens->count ? unpaired & tokens->required_mask : 0;
    if (missing) {
        return omits_number && has_one_bit(missing) && missing & tokens->number_mask ? BN_TOKEN_CONFLICT : 0;
    }
    /* Half of "4 k" is not a suffix. A lone preposition between words in the name's order is likelier a syllable. */
    if (!flags || has_one_bit(unpaired & tokens->suffix_mask) > has_one_bit(tokens->suffix_mask)) {
        return 0;
    }
    for (uint32_t index = 0; !descent_count && index < tokens->count; index++) {
        if (unpaired >> index & tokens->required_mask >> (index + 1) & 1 &&
            tokens->items[index].word_class & BN_WORDCLASS_PREPOSITION) {
            return 0;
        }
    }
    flags |= has_one_bit(tokens->required_mask) ? BN_SINGLE_WORD : omits_number ? BN_OMITS_NUMBER : 0u;
    return !omitted_count && descent_count + (last_index > first_index) <= 1 ? flags | BN_EQUIVALENT : flags;
}

BN_FOR_SIZE bool bn_simplify_mention(const bn_key_t *key, bn_key_t *output)
{
    bn_tokens_t tokens;
    const bn_token_t *last = NULL, *ordinal = NULL;
    bn_read_tokens(key, &tokens);
    output->length = 0;
    for (uint32_t index = 0; index < tokens.count; index++) {
        if (tokens.ordinal_mask >> index & 1 && !has_one_bit(tokens.required_mask)) {
            ordinal = &tokens.items[index];
        } else if (tokens.required_mask >> index & 1) {
            last = &tokens.items[index];
            bn_begin_word(output);
            bn_append_code_units(output, key->code_units + last->offset, last->length);
        }
    }
    if (!last) {
        return false;
    }
    if (ordinal) {
        bn_begin_word(output);
        bn_append_code_units(output, key->code_units + ordinal->offset, ordinal->length - 1u);
    } else if (has_one_bit(tokens.required_mask)) {
        if (output->length >= BN_MIN_PLURAL_LENGTH && BN_IS_PLURAL_SUFFIX(output->code_units[output->length - 1])) {
            output->length--;
        }
    } else if (last->word_class >> BN_HOMOPHONE_SHIFT) {
        output->length -= last->length;
        bn_append_code_unit(output, last->word_class >> BN_HOMOPHONE_SHIFT);
    }
    return output->length != key->length; /* every change shortens it */
}

bool bn_simplify_numbered_mention(const bn_key_t *key, bn_key_t *output)
{
    return bn_simplify_mention(key, output) && bn_is_digit(output->code_units[output->length - 1]);
}
