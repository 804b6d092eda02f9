/* The kernels in plain C. The convolution still works on four filters at once, as the bytes of a word. */
#include "bn_kernels.h"

#if !defined(BN_DSP) && !defined(BN_HELIUM)

/* Two bytes, 16 bits apart, each plus 256 minus its threshold: bit 8 is set if the ReLU passes it. */
static inline uint32_t relu_pair(uint32_t pair, uint32_t complement)
{
    const uint32_t biased = (pair & 0x00FF00FF) + complement, passes = biased & 0x01000100;
    return biased & (passes - (passes >> 8));
}

void bn_convolve_and_sum(const uint32_t *weights, const uint32_t *thresholds, const uint16_t *rows, uint32_t count,
                         uint16_t *sums)
{
    for (uint32_t word = 0; word < BN_FILTERS / 4; word++, sums += 4) {
        const uint32_t *table = weights + word / 4 * BN_BLOCK_WORDS + word % 4;
        const uint32_t *first = table + rows[0], *second = table + rows[1];
        const uint32_t even_complement = 0x01000100 - (thresholds[word] & 0x00FF00FF);
        const uint32_t odd_complement = 0x01000100 - (thresholds[word] >> 8 & 0x00FF00FF);
        const uint32_t padding = BN_TAP_LIMIT * 0x01010101u;
        /* The partial sums of the next four positions. */
        uint32_t sum0 = 2 * padding + first[8] + second[12], sum1 = padding + first[4] + second[8];
        uint32_t sum2 = first[0] + second[4], sum3 = second[0];
        uint32_t even = 0, odd = 0;
        for (const uint16_t *row = rows + 2; row != rows + count + 2; row++) {
            const uint32_t *taps = table + *row, total = sum0 + taps[16];
            sum0 = sum1 + taps[12];
            sum1 = sum2 + taps[8];
            sum2 = sum3 + taps[4];
            sum3 = taps[0];
            even += relu_pair(total, even_complement);
            odd += relu_pair(total >> 8, odd_complement);
        }
        sums[0] = (uint16_t)even;
        sums[1] = (uint16_t)odd;
        sums[2] = (uint16_t)(even >> 16);
        sums[3] = (uint16_t)(odd >> 16);
    }
}

void bn_run_dense_layer(const uint32_t *weights, const uint32_t *inputs, uint32_t count, uint32_t outputs,
                        int32_t *totals)
{
    const int8_t *weight = (const int8_t *)weights;
    for (const int32_t *end = totals + outputs; totals != end; totals += 4) {
        int32_t total0 = 0, total1 = 0, total2 = 0, total3 = 0;
        for (const int8_t *input = (const int8_t *)inputs; input != (const int8_t *)inputs + BN_DENSE_INPUTS(count);) {
            for (uint32_t lane = 0; lane < BN_LANES; lane++) {
                total0 += input[lane] * weight[lane];
                total1 += input[lane] * weight[BN_LANES + lane];
                total2 += input[lane] * weight[2 * BN_LANES + lane];
                total3 += input[lane] * weight[3 * BN_LANES + lane];
            }
            input += BN_LANES;
            weight += 4 * BN_LANES;
        }
        totals[0] += total0;
        totals[1] += total1;
        totals[2] += total2;
        totals[3] += total3;
    }
}

#define FOUR(step, index) (step(index) + step(index + 1) + step(index + 2) + step(index + 3))
#define PART(index) tables[(index)*256 + codes[index]]

uint32_t *bn_score_codes(const uint8_t *tables, const uint8_t *codes, uint32_t count, uint32_t first_index,
                         uint32_t limit, uint32_t *out)
{
    for (const uint32_t end = first_index + count; first_index != end; first_index++, codes += BN_CODE_BITS / 8) {
        uint32_t sum = (uint32_t)(FOUR(PART, 0) + FOUR(PART, 4));
        if (sum <= limit && (sum += (uint32_t)FOUR(PART, 8)) <= limit && (sum += (uint32_t)FOUR(PART, 12)) <= limit) {
            *out++ = bn_make_hit(sum, first_index);
        }
    }
    return out;
}

#endif

#ifndef BN_HELIUM

void bn_rescale_pooled(const uint16_t *sums, int shift, bn_activation_t *out)
{
    /* For a non-negative sum, double rounding equals single rounding with a larger offset. */
    const uint32_t half = (1u << shift >> 1) + (shift > 1);
    for (const uint16_t *end = sums + BN_FILTERS; sums != end; sums++) {
        *out++ = (bn_activation_t)((int32_t)BN_MIN((*sums + half) >> shift, 255) - 128);
    }
}

/* Every entry fits a byte, so one word addition updates four. */
void bn_extend_table(uint32_t *words, const uint32_t *steps)
{
    words[1] = words[0] + steps[2] * 0x01010101;
    words[2] = words[0] + steps[3] * 0x01010101;
    words[3] = words[1] + steps[3] * 0x01010101;
    for (uint32_t bit = 4, filled = 4; bit < 8; bit++, filled *= 2) {
        const uint32_t step = steps[bit] * 0x01010101;
        for (uint32_t *from = words, *to = words + filled; from != words + filled; from += 4, to += 4) {
            to[0] = from[0] + step;
            to[1] = from[1] + step;
            to[2] = from[2] + step;
            to[3] = from[3] + step;
        }
    }
}

void bn_add_rows(const uint32_t *const *rows, uint32_t *profile)
{
    const uint32_t *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3], *e = rows[4];
    for (const uint32_t *end = profile + BN_PROFILE / 4; profile != end; profile++) {
        *profile = (*a++ + *b++ + *c++ + *d++ + *e++) ^ 0x80808080;
    }
}

#endif
