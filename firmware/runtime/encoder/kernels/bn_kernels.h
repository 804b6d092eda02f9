/* The inner loops in portable C and, where faster, with the DSP instructions or Helium. Each is bit-exact
 * with graph.py, tree_search.py or align.py. */
#ifndef BN_KERNELS_H
#define BN_KERNELS_H

#include "bn_encoder.h"

/* The convolution's weights are laid out as [block of BN_LANES filters][row][tap][filter], each plus
 * BN_TAP_LIMIT, so that five of them add up within a byte. A filter's threshold subtracts that offset, and
 * adds its bias. `rows` holds the offset in words of each symbol's row, and then the padding's twice. */
#define BN_ROW_WORDS (BN_TAPS * BN_LANES / 4)
#define BN_BLOCK_WORDS ((BN_LETTERS + 1) * BN_ROW_WORDS)

/* Convolves, applies the ReLU and sums over the `count` positions, of which there is at least one. */
void bn_convolve_and_sum(const uint32_t *weights, const uint32_t *thresholds, const uint16_t *rows, uint32_t count,
                         uint16_t *sums);

/* The compact encoder has one dense layer, whose loops are faster with a constant size. */
#ifdef BN_HIDDEN
#define BN_DENSE_INPUTS(count) (count)
#else
#define BN_DENSE_INPUTS(count) ((void)(count), BN_FILTERS)
#endif

/* Adds each output's products to `totals`. `inputs` holds `count` activations: a multiple of 32, and at most 512.
 * The weights come four outputs at a time. With the DSP instructions, a halfword holds 256 times one output's
 * weight plus another's, a word holds that for two inputs, and two words serve the four outputs. Otherwise each
 * output has BN_LANES weights in turn. */
void bn_run_dense_layer(const uint32_t *weights, const uint32_t *inputs, uint32_t count, uint32_t outputs,
                        int32_t *totals);

/* Divides by 2 to the `shift`, rounding twice as TFLite Micro does. */
static inline int32_t bn_rescale(int32_t value, int shift)
{
    const int32_t half = (value + 1) >> 1;
    return shift == 1 ? half : (half + (1 << shift >> 2) - (half < 0)) >> (shift - 1);
}

/* Rescales the convolution's sums, and writes them minus 128. */
void bn_rescale_pooled(const uint16_t *sums, int shift, bn_activation_t *out);

/* Fills a distance table from its first word and the distance that each index bit adds. */
void bn_extend_table(uint32_t *words, const uint32_t *steps);

/* Writes a hit for each of `count` codes, at least one, whose distance is within `limit`. Returns the end of `out`. */
uint32_t *bn_score_codes(const uint8_t *tables, const uint8_t *codes, uint32_t count, uint32_t first_index,
                         uint32_t limit, uint32_t *out);

static inline uint32_t bn_make_hit(uint32_t distance, uint32_t index)
{
    return BN_MIN(distance, BN_MAX_DISTANCE) << BN_INDEX_BITS | index;
}

/* Writes the profile of one symbol. The BN_WINDOW rows are unsigned bytes that add up to a score plus 128. */
void bn_add_rows(const uint32_t *const *rows, uint32_t *profile);

/* The name's columns start at BN_WAVE, and as many follow them: Helium takes that many rows at once. A score fits 16
 * bits, because at most 64 rows add a byte each, at most 64 columns add two, and omitted words add nothing. */
#define BN_WAVE 8
#define BN_COLUMNS (BN_MAX_SYMBOLS + 2 * BN_WAVE)

typedef struct {
    int32_t at_word_end[BN_MAX_SYMBOLS];
    int16_t scores[BN_COLUMNS];
    uint8_t symbols[BN_COLUMNS];
    int8_t matched_scores[BN_COLUMNS];
    int8_t omitted_scores[BN_COLUMNS];
    uint8_t word_ends[BN_MAX_SYMBOLS];
} bn_align_scratch_t;

#ifdef BN_HELIUM
/* Equivalent to `count` calls of advance_row in align.c, for up to BN_WAVE symbols of the mention from a to z. */
void bn_advance_rows(const int8_t *scores, uint32_t count, bn_align_scratch_t *scratch, uint32_t columns);
#endif

#endif
