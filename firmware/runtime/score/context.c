/* Hashes a context's words, and compares them with an entry's signature. */
#include "bn_score.h"

byname_status_t byname_context_begin(byname_context_t *context, const byname_t *names)
{
    if (!context) {
        return BYNAME_ERROR_ARGUMENT;
    }
    memset(context, 0, sizeof *context);
    context->names = bn_is_open(names) ? names : NULL;
    BN_BIND_TO_IMAGE(context);
    return context->names ? BYNAME_OK : BYNAME_ERROR_ARGUMENT;
}

#if BYNAME_WITH_CONTEXT

typedef char context_holds_a_stem[sizeof((byname_context_t *)0)->word == 2 * BN_CONTEXT_STEM_LENGTH ? 1 : -1];
typedef char context_holds_the_filter[sizeof((byname_context_t *)0)->hashed.seen == 1 << (BN_FILTER_BITS - 3) ? 1 : -1];

static inline uint32_t get_bloom_index(uint32_t word, uint32_t hash_index)
{
    return hash_index ? word * BN_FIBONACCI_MULTIPLIER >> (32 - BN_FILTER_BITS) : word & ((1u << BN_FILTER_BITS) - 1);
}

static inline bool is_bloom_bit_set(const byname_context_t *context, uint32_t bit_index)
{
    return context->hashed.seen[bit_index >> 3] >> (bit_index & 7) & 1;
}

#if BYNAME_LSH_BITS
static bool is_lsh(const byname_t *names) { return bn_get_section_length(names, BN_SECTION_CONTEXT_ARRAY) > 1; }
#endif

static void end_word(byname_context_t *context)
{
    const uint32_t length = context->word_length;
    uint32_t hash;
    context->word_length = 0;
    if (!length || context->words == BN_MAX_CONTEXT_WORDS ||
        bn_is_stop_word(hash = bn_hash_word(context->word, length))) {
        return;
    }
    context->words++;
#if BYNAME_LSH_BITS
    if (is_lsh(context->names)) {
        bn_project_word(context, hash);
        return;
    }
#endif
    for (uint32_t hash_index = 0; hash_index < 2; hash_index++) {
        const uint32_t bit_index = get_bloom_index(bn_to_keyword(hash), hash_index);
        context->total += !is_bloom_bit_set(context, bit_index);
        context->hashed.seen[bit_index >> 3] |= (uint8_t)(1u << (bit_index & 7));
    }
}

static inline void add_code_unit(byname_context_t *context, uint32_t code_unit)
{
    if (bn_is_word_separator(code_unit) || code_unit >= BN_FIRST_IDEOGRAPH) {
        end_word(context);
    }
    if (!bn_is_word_separator(code_unit) && context->word_length < BN_CONTEXT_STEM_LENGTH) {
        context->word[context->word_length++] = (uint16_t)code_unit;
    }
    if (code_unit >= BN_FIRST_IDEOGRAPH) {
        end_word(context);
    }
}

/* A byte of a character that needs the folding table, and that may be split between calls. */
BN_OUT_OF_LINE static void add_byte(byname_context_t *context, uint32_t byte)
{
    bn_key_t folded;
    uint32_t first;
    context->bytes[context->waiting++] = (uint8_t)byte;
    first = context->bytes[0];
    if (context->waiting > (first >= 0xC0) + (first >= 0xE0) + (first >= 0xF0)) {
        context->invalid |= !bn_fold_text(context->bytes, context->waiting, &folded);
        context->waiting = 0;
        for (uint32_t index = 0; index < folded.length; index++) {
            add_code_unit(context, folded.code_units[index]);
        }
    }
}

void bn_find_mention_keywords(const bn_key_t *mention, uint16_t *keywords)
{
    uint32_t hashes[BN_MAX_MENTION_KEYWORDS];
    const uint32_t count = bn_hash_key_words(mention, hashes, BN_MAX_MENTION_KEYWORDS);
    for (uint32_t index = 0; index < BN_MAX_MENTION_KEYWORDS; index++) {
        keywords[index] = (uint16_t)(index < count ? bn_to_keyword(hashes[index]) : 0);
    }
}

static bool is_mention_keyword(const bn_scope_t *scope, uint32_t word)
{
    for (uint32_t index = 0; index < BN_MAX_MENTION_KEYWORDS && scope->mention_keywords[index]; index++) {
        if (scope->mention_keywords[index] == word) {
            return true;
        }
    }
    return false;
}

static int32_t compute_keyword_evidence(const bn_scope_t *scope, const uint8_t *signature)
{
    const byname_context_t *context = scope->context;
    const uint32_t count = bn_get_signature_size(scope->names) / 2;
    const uint32_t false_positive_rate = context->total * context->total >> (2 * BN_FILTER_BITS - 8);
    uint32_t matched_weight = 0, total_weight = 0;
    for (uint32_t rank = 0; rank < count; rank++, signature += 2) {
        const uint32_t word = signature[0] | (uint32_t)signature[1] << 8;
        if (word && !is_mention_keyword(scope, word)) {
            const uint32_t weight = BN_KEYWORD_WEIGHT * BN_KEYWORD_DECAY / (BN_KEYWORD_DECAY + rank);
            total_weight += weight;
            matched_weight += is_bloom_bit_set(context, get_bloom_index(word, 0)) &&
                                      is_bloom_bit_set(context, get_bloom_index(word, 1))
                                  ? weight
                                  : 0;
        }
    }
    return (int32_t)(matched_weight - BN_MIN(total_weight * false_positive_rate >> 8, matched_weight));
}

int32_t bn_compute_context_evidence(const bn_scope_t *scope, const uint8_t *signature)
{
#if BYNAME_LSH_BITS
    if (is_lsh(scope->names)) {
        return bn_compute_lsh_evidence(scope->context, signature);
    }
#endif
    return compute_keyword_evidence(scope, signature);
}

uint32_t bn_compute_context_similarity(const bn_scope_t *scope, const uint8_t *signature)
{
#if BYNAME_LSH_BITS
    if (is_lsh(scope->names)) {
        return bn_compute_lsh_similarity(scope->context, signature);
    }
#endif
    return (uint32_t)compute_keyword_evidence(scope, signature);
}

#endif

byname_status_t byname_context_add(byname_context_t *context, const char *text, size_t length)
{
    if (!context || !context->names || context->ended || BN_IS_OUTDATED(context) || (!text && length)) {
        return BYNAME_ERROR_ARGUMENT;
    }
    bn_begin_reading(context->names);
#if BYNAME_WITH_CONTEXT
    for (length = bn_get_signature_size(context->names) ? length : 0; length; length--) {
        const uint32_t byte = (uint8_t)*text++;
        if (byte < 0x80 && !context->waiting && bn_fold_ascii[byte]) {
            add_code_unit(context, bn_fold_ascii[byte]);
        } else {
            add_byte(context, byte);
        }
    }
#endif
#if BYNAME_WITH_READER
    context->unread |= bn_get_read_status(context->names, BYNAME_OK) != BYNAME_OK;
#endif
    return bn_get_read_status(context->names, BYNAME_OK);
}

byname_status_t byname_context_end(byname_context_t *context)
{
    if (!context || !context->names || context->ended || BN_IS_OUTDATED(context)) {
        return BYNAME_ERROR_ARGUMENT;
    }
    if (context->invalid || context->waiting) {
        return BYNAME_ERROR_UTF8;
    }
    bn_begin_reading(context->names);
#if BYNAME_WITH_CONTEXT
    end_word(context);
#endif
#if BYNAME_LSH_BITS
    if (is_lsh(context->names)) {
        bn_end_lsh(context);
    }
#endif
#if BYNAME_WITH_READER
    if (context->unread || bn_get_read_status(context->names, BYNAME_OK) != BYNAME_OK) {
        context->unread = true;
        return BYNAME_ERROR_READ;
    }
#endif
    context->ended = true;
    return BYNAME_OK;
}
