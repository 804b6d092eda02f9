/* The kernels with the DSP instructions of Cortex-M4, M7 and M33. */
#include "bn_kernels.h"

#ifdef BN_DSP

#include <arm_acle.h>

void bn_convolve_and_sum(const uint32_t *weights, const uint32_t *thresholds, const uint16_t *rows, uint32_t count,
                         uint16_t *sums)
{
    for (uint32_t word = 0; word < BN_FILTERS / 4; word++, sums += 4) {
        const uint32_t *table = weights + word / 4 * BN_BLOCK_WORDS + word % 4;
        const uint32_t *first = table + rows[0], *second = table + rows[1];
        const uint32_t threshold = thresholds[word], padding = BN_TAP_LIMIT * 0x01010101u;
        /* The partial sums of the next four positions. */
        uint32_t sum0 = 2 * padding + first[8] + second[12], sum1 = padding + first[4] + second[8];
        uint32_t sum2 = first[0] + second[4], sum3 = second[0];
        uint32_t even = 0, odd = 0;
        for (const uint16_t *row = rows + 2; row != rows + count + 2; row++) {
            const uint32_t *taps = table + *row, active = __uqsub8(sum0 + taps[16], threshold);
            sum0 = sum1 + taps[12];
            sum1 = sum2 + taps[8];
            sum2 = sum3 + taps[4];
            sum3 = taps[0];
            even = __uxtab16(even, active);
            odd += active >> 8;
        }
        odd -= even >> 16 << 8; /* removes the third filter, which overlaps the second and the fourth */
        sums[0] = (uint16_t)even;
        sums[1] = (uint16_t)odd;
        sums[2] = (uint16_t)(even >> 16);
        sums[3] = (uint16_t)(odd >> 16);
    }
}

/* A packed word times two inputs gives 256 times the high output's products plus the low output's. Its low
 * bytes alone give the low output's. So four weights take one unpacking, not two. The compilers reorder such
 * a sequence until registers spill, so it is in assembly. */
#define PRODUCTS(inputs)                                                                                               \
    "ldrd %[a], %[b], [%[weight]], #8\n"                                                                               \
    "smlad %[both0], %[a], %[" inputs "], %[both0]\n"                                                                  \
    "smlad %[both1], %[b], %[" inputs "], %[both1]\n"                                                                  \
    "sxtb16 %[a], %[a]\n"                                                                                              \
    "sxtb16 %[b], %[b]\n"                                                                                              \
    "smlad %[low0], %[a], %[" inputs "], %[low0]\n"                                                                    \
    "smlad %[low1], %[b], %[" inputs "], %[low1]\n"
#define FOUR_INPUTS "ldrd %[x], %[y], [%[input]], #8\n" PRODUCTS("x") PRODUCTS("y")
#define SIXTEEN_INPUTS FOUR_INPUTS FOUR_INPUTS FOUR_INPUTS FOUR_INPUTS

void bn_run_dense_layer(const uint32_t *weights, const uint32_t *inputs, uint32_t count, uint32_t outputs,
                        int32_t *totals)
{
    for (const int32_t *end = totals + outputs; totals != end; totals += 4) {
        const uint32_t *input = inputs;
        uint32_t both0 = 0, low0 = 0, both1 = 0, low1 = 0, a, b, x, y;
        do {
            __asm__(
                SIXTEEN_INPUTS SIXTEEN_INPUTS
                : [both0] "+r"(both0), [low0] "+r"(low0), [both1] "+r"(both1), [low1] "+r"(low1),
                  [weight] "+r"(weights), [input] "+r"(input), [a] "=&r"(a), [b] "=&r"(b), [x] "=&r"(x), [y] "=&r"(y)
                :
                : "memory");
        } while (input != inputs + BN_DENSE_INPUTS(count) / 2);
        totals[0] += (int32_t)low0;
        totals[1] += (int32_t)(both0 - low0) >> 8;
        totals[2] += (int32_t)low1;
        totals[3] += (int32_t)(both1 - low1) >> 8;
    }
}

/* UXTAB picks a byte out of the code and adds the tables' address in one step. */
#define PART(word, byte)                                                                                               \
    __asm__("uxtab %0, %1, %2, ror %3" : "=r"(entry) : "r"(tables), "r"(bits), "i"(8 * (byte)));                       \
    sum += entry[(4 * (word) + (byte)) * 256]
#define WORD(word)                                                                                                     \
    memcpy(&bits, code + 4 * (word), 4);                                                                               \
    PART(word, 0);                                                                                                     \
    PART(word, 1);                                                                                                     \
    PART(word, 2);                                                                                                     \
    PART(word, 3)

uint32_t *bn_score_codes(const uint8_t *tables, const uint8_t *code, uint32_t count, uint32_t first_index,
                         uint32_t limit, uint32_t *out)
{
    for (const uint32_t end = first_index + count; first_index != end; first_index++, code += BN_CODE_BITS / 8) {
        const uint8_t *entry;
        uint32_t bits, sum = 0;
        WORD(0);
        WORD(1);
        if (sum > limit) {
            continue;
        }
        WORD(2);
        if (sum > limit) {
            continue;
        }
        WORD(3);
        if (sum <= limit) {
            *out++ = bn_make_hit(sum, first_index);
        }
    }
    return out;
}

#endif
