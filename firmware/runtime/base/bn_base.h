/* Types, byte helpers and generated tables that every layer uses. */
#ifndef BN_BASE_H
#define BN_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Not byname.h, whose types vary with the features: configurations then share the objects of the first layers. */
#include "byname_config.h"
#include "constants.h"

#define BN_MIN(a, b) ((a) < (b) ? (a) : (b))
#define BN_MAX(a, b) ((a) > (b) ? (a) : (b))

/* For an inner loop that needs all the registers. */
#ifdef __GNUC__
#define BN_OUT_OF_LINE __attribute__((noinline))
#else
#define BN_OUT_OF_LINE
#endif

/* For a function that is a small part of a query's instructions: the compiler optimizes it for size. */
#ifdef __GNUC__
#define BN_FOR_SIZE __attribute__((cold))
#else
#define BN_FOR_SIZE
#endif

typedef struct {
    uint32_t start;
    uint32_t stop;
} bn_range_t;

static inline bool bn_is_digit(uint32_t code_unit) { return code_unit - '0' < 10; }
static inline bool bn_is_upper(uint32_t code_unit) { return code_unit - 'A' < 26; }
static inline bool bn_is_alpha(uint32_t code_unit) { return code_unit - 'a' < 26; }

/* Byte n of the result counts the ones in bytes 0 to n. */
static inline uint32_t bn_count_ones_by_byte(uint32_t bits)
{
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return ((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101;
}

static inline uint32_t bn_count_ones(uint32_t bits) { return bn_count_ones_by_byte(bits) >> 24; }

static inline int32_t bn_clamp(int32_t value, int32_t lowest, int32_t highest)
{
    return value < lowest ? lowest : BN_MIN(value, highest);
}

/* Bit n stands for letter n of a to z. Returns 0 if `code_unit` is not one of them. */
static inline uint32_t bn_get_letter_bit(uint32_t code_unit)
{
    return bn_is_alpha(code_unit) ? UINT32_C(1) << (code_unit - 'a') : 0;
}

#define BN_CODE_BYTES (BN_CODE_BITS / 8)
#define BN_FIBONACCI_MULTIPLIER UINT32_C(0x9E3779B1) /* the multiplier of Fibonacci hashing */

static inline uint32_t bn_load16(const uint8_t *bytes) { return (uint32_t)bytes[0] | (uint32_t)bytes[1] << 8; }

static inline uint32_t bn_load32(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static inline void bn_store16(uint8_t *bytes, uint32_t value)
{
    bytes[0] = (uint8_t)value;
    bytes[1] = (uint8_t)(value >> 8);
}

static inline void bn_store32(uint8_t *bytes, uint32_t value)
{
    bn_store16(bytes, value);
    bn_store16(bytes + 2, value >> 16);
}

static inline uint32_t bn_round_up(uint32_t size, uint32_t alignment)
{
    return (size + alignment - 1) & (0 - alignment);
}

/* The caller's scratch may start anywhere, so it is aligned for pointers here. */
#define BN_ALIGNMENT (sizeof(void *) > 4 ? 8u : 4u)
static inline void *bn_align_scratch(void *scratch)
{
    return (uint8_t *)scratch + (0 - (uintptr_t)scratch) % BN_ALIGNMENT;
}

/* ---- crc32.c ---- */

/* Returns the CRC-32 of the `size` bytes at `data`, continuing from `crc`, which is 0 for the first bytes. */
uint32_t bn_crc32(uint32_t crc, const void *data, size_t size);

/* ---- popularity.c ---- */

/* Returns an order-preserving floating-point code of `count`, which is at least 1. */
static inline uint32_t bn_encode_popularity(uint32_t count)
{
    const uint32_t value = BN_MAX(count + 1, count);
    uint32_t shift = 0;
    while (value >> shift >> (BN_MANTISSA_BITS + 1)) {
        shift++;
    }
    return (shift << BN_MANTISSA_BITS) + (value >> shift);
}

/* Returns the approximate natural logarithm of the count that `code` represents, in sixteenths. */
int32_t bn_compute_log_popularity(uint32_t code);

/* ---- The generated tables.c ---- */

typedef struct {
    uint32_t count;
    const uint32_t *hashes;
    const uint16_t *values;
    const uint8_t *records;
} bn_phrase_table_t;

extern const uint8_t bn_fold_ascii[128];
extern const uint32_t bn_fold_runs[BN_FOLD_RUNS];
extern const uint16_t bn_fold_values[BN_FOLD_RUNS];
extern const uint16_t bn_fold_pool[];
extern const uint16_t bn_lexicon_starts[27];
extern const uint8_t bn_lexicon_words[];
extern const uint16_t bn_lexicon_text_starts[];
extern const uint8_t bn_lexicon_texts[];
extern const bn_phrase_table_t bn_thesaurus;
extern const bn_phrase_table_t bn_nicknames;
extern const uint32_t bn_mention_rows[BN_WINDOW * BN_CLASSES * BN_PROFILE / 4];
extern const int8_t bn_name_pairs[2 * BN_CLASSES * BN_CLASSES * 2];
extern const uint16_t bn_g2p_roots[26];
extern const uint32_t bn_g2p_nodes[];
extern const uint32_t bn_g2p_sets[];
extern const uint8_t bn_g2p_leaves[];
extern const uint8_t bn_g2p_costs[BN_PHONEMES * BN_PHONEMES];
extern const uint32_t bn_stop_words[BN_STOP_WORDS];
extern const uint16_t bn_word_class_offsets[BN_MAX_CLASS_WORD_LENGTH + 2];
extern const uint8_t bn_word_class_records[];
extern const uint8_t bn_articles[BN_ARTICLE_COUNT][BN_ARTICLE_SIZE];
extern const uint8_t bn_subtitle_delimiters[BN_SUBTITLE_DELIMITER_COUNT][BN_SUBTITLE_DELIMITER_SIZE];
extern const uint8_t bn_model_hash[8];

/* A network of the confidence model. */
typedef struct {
    uint32_t feature_count;
    const int16_t *weights; /* [feature_count][BN_HIDDEN_UNITS] */
    const int32_t *biases;  /* of the hidden units, and then of the output */
    const int16_t *output_weights;
} bn_network_t;

extern const bn_network_t bn_candidate_network;
extern const bn_network_t bn_fusion_network;
extern const uint8_t bn_known_words[BN_KNOWN_WORD_BYTES];
extern const uint16_t bn_fraction_weights[BN_NAT];
extern const uint16_t bn_nat_weights[BN_WEIGHT_NATS];
extern const uint32_t bn_spelling_words[BN_SPELLING_WORD_COUNT];

/* An inflection, or a negating affix. */
typedef struct {
    uint8_t length;
    uint8_t flags; /* BN_AFFIX_* */
    uint8_t text[BN_MAX_AFFIX_SIZE];
} bn_affix_t;

extern const uint32_t bn_contrast_terms[BN_TERM_ITEM_COUNT];
extern const uint32_t bn_word_roles[BN_ROLE_ITEM_COUNT];
extern const bn_affix_t bn_inflections[]; /* grouped by last letter */
extern const uint8_t bn_inflection_starts[27];
extern const bn_affix_t bn_negating_affixes[BN_NEGATING_AFFIX_COUNT];

#endif
