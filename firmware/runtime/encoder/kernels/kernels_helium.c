/* The kernels with Helium, the vector extension of Cortex-M55 and M85. The hottest loops are in assembly, because
 * GCC 12 makes no low-overhead loops of intrinsics, and loads them with no post-increment. */
#include "bn_kernels.h"

#ifdef BN_HELIUM

#include <arm_mve.h>

static inline uint8x16_t load_tap(const uint32_t *row, uint32_t number)
{
    return vldrbq_u8((const uint8_t *)row + number * BN_LANES);
}

void bn_convolve_and_sum(const uint32_t *weights, const uint32_t *thresholds, const uint16_t *rows, uint32_t count,
                         uint16_t *sums)
{
    for (uint32_t block = 0; block < BN_FILTERS / BN_LANES; block++, weights += BN_BLOCK_WORDS, sums += BN_LANES) {
        const uint32_t *first = weights + rows[0], *second = weights + rows[1], *taps;
        const uint16_t *row = rows + 2;
        /* The partial sums of the next four positions. */
        uint8x16_t sum0 = vaddq_n_u8(vaddq_u8(load_tap(first, 2), load_tap(second, 3)), 2 * BN_TAP_LIMIT);
        uint8x16_t sum1 = vaddq_n_u8(vaddq_u8(load_tap(first, 1), load_tap(second, 2)), BN_TAP_LIMIT);
        uint8x16_t sum2 = vaddq_u8(load_tap(first, 0), load_tap(second, 1)), sum3 = load_tap(second, 0), active;
        uint16x8_t pairs = vdupq_n_u16(0), odd = pairs;
        __asm__("dls lr, %[count]\n"
                "1: ldrh %[taps], [%[row]], #2\n"
                "add %[taps], %[weights], %[taps], lsl #2\n"
                "vldrb.u8 %q[active], [%[taps], #64]\n"
                "vadd.i8 %q[active], %q[active], %q[sum0]\n"
                "vldrb.u8 %q[sum0], [%[taps], #48]\n"
                "vadd.i8 %q[sum0], %q[sum0], %q[sum1]\n"
                "vldrb.u8 %q[sum1], [%[taps], #32]\n"
                "vadd.i8 %q[sum1], %q[sum1], %q[sum2]\n"
                "vldrb.u8 %q[sum2], [%[taps], #16]\n"
                "vadd.i8 %q[sum2], %q[sum2], %q[sum3]\n"
                "vldrb.u8 %q[sum3], [%[taps]]\n"
                "vqsub.u8 %q[active], %q[active], %q[threshold]\n"
                "vadd.i16 %q[pairs], %q[pairs], %q[active]\n"
                "vshr.u16 %q[active], %q[active], #8\n"
                "vadd.i16 %q[odd], %q[odd], %q[active]\n"
                "le lr, 1b"
                : [sum0] "+w"(sum0), [sum1] "+w"(sum1), [sum2] "+w"(sum2), [sum3] "+w"(sum3), [pairs] "+w"(pairs),
                  [odd] "+w"(odd), [active] "=&w"(active), [row] "+r"(row), [taps] "=&r"(taps)
                : [threshold] "w"(load_tap(thresholds, block)), [weights] "r"(weights), [count] "r"(count)
                : "lr", "memory");
        {
            /* Each odd filter is in the high byte of an even one. */
            const uint16x8_t offsets_of_even = vidupq_n_u16(0, 2);
            vstrhq_scatter_shifted_offset_u16(sums, offsets_of_even, vsubq_u16(pairs, vshlq_n_u16(odd, 8)));
            vstrhq_scatter_shifted_offset_u16(sums + 1, offsets_of_even, odd);
        }
    }
}

void bn_rescale_pooled(const uint16_t *sums, int shift, bn_activation_t *out)
{
    for (const uint16_t *end = sums + BN_FILTERS; sums != end; sums += 8, out += 8) {
        const uint16x8_t pooled = vrshlq_n_u16(vrshrq_n_u16(vldrhq_u16(sums), 1), 1 - shift);
        vstrbq_u16((uint8_t *)out, vsubq_n_u16(vminq_u16(pooled, vdupq_n_u16(255)), 128));
    }
}

#define PRODUCTS(total)                                                                                                \
    "vldrb.u8 q1, [%[weights]], #16\n"                                                                                 \
    "vmladava.s8 %[" total "], q0, q1\n"
#define SIXTEEN_INPUTS                                                                                                 \
    "vldrb.u8 q0, [%[input]], #16\n" PRODUCTS("total0") PRODUCTS("total1") PRODUCTS("total2") PRODUCTS("total3")

void bn_run_dense_layer(const uint32_t *weights, const uint32_t *inputs, uint32_t count, uint32_t outputs,
                        int32_t *totals)
{
    for (const int32_t *end = totals + outputs; totals != end; totals += 4) {
        const uint32_t *input = inputs;
        __asm__("dls lr, %[steps]\n"
                "1: " SIXTEEN_INPUTS SIXTEEN_INPUTS "le lr, 1b"
                : [total0] "+Te"(totals[0]), [total1] "+Te"(totals[1]), [total2] "+Te"(totals[2]),
                  [total3] "+Te"(totals[3]), [weights] "+r"(weights), [input] "+r"(input)
                : [steps] "r"(BN_DENSE_INPUTS(count) / (2 * BN_LANES))
                : "lr", "q0", "q1", "memory");
    }
}

void bn_extend_table(uint32_t *words, const uint32_t *steps)
{
    uint8_t *table = (uint8_t *)words;
    words[1] = words[0] + steps[2] * 0x01010101;
    words[2] = words[0] + steps[3] * 0x01010101;
    words[3] = words[1] + steps[3] * 0x01010101;
    for (uint32_t high = 0; high < 4; high++) {
        const uint8_t step = (uint8_t)((high & 1 ? steps[6] : 0) + (high & 2 ? steps[7] : 0));
        const uint8x16_t first = vaddq_n_u8(vldrbq_u8(table), step), third = vaddq_n_u8(first, (uint8_t)steps[5]);
        vstrbq_u8(table + 64 * high, first);
        vstrbq_u8(table + 64 * high + 16, vaddq_n_u8(first, (uint8_t)steps[4]));
        vstrbq_u8(table + 64 * high + 32, third);
        vstrbq_u8(table + 64 * high + 48, vaddq_n_u8(third, (uint8_t)steps[4]));
    }
}

/* A halfword holds two bytes of a code. Each is given its table's number as a high byte, and is then an offset. */
uint32_t *bn_score_codes(const uint8_t *tables, const uint8_t *codes, uint32_t count, uint32_t first_index,
                         uint32_t limit, uint32_t *out)
{
    const uint16x8_t even_tables = vidupq_n_u16(0, 2);
    uint16x8_t odd = vshlq_n_u16(vaddq_n_u16(even_tables, 1), 8), even, parts;
    uint32_t sum;
    __asm__("dls lr, %[count]\n"
            "1: vldrb.u8 %q[even], [%[codes]], #16\n"
            "vsri.16 %q[odd], %q[even], #8\n"
            "vldrb.u16 %q[parts], [%[tables], %q[odd]]\n"
            "vsli.16 %q[even], %q[even_tables], #8\n"
            "vaddv.u16 %[sum], %q[parts]\n"
            "vldrb.u16 %q[parts], [%[tables], %q[even]]\n"
            "vaddva.u16 %[sum], %q[parts]\n"
            "cmp %[sum], %[limit]\n"
            "bhi 2f\n"
            "usat %[sum], %[distance_bits], %[sum]\n"
            "add %[sum], %[end], %[sum], lsl %[index_bits]\n"
            "sub %[sum], %[sum], lr\n"
            "str %[sum], [%[out]], #4\n"
            "2: le lr, 1b"
            : [odd] "+&w"(odd), [even] "=&w"(even), [parts] "=&w"(parts), [sum] "=&Te"(sum), [codes] "+&r"(codes),
              [out] "+&r"(out)
            : [even_tables] "w"(even_tables), [tables] "r"(tables), [count] "r"(count), [limit] "r"(limit),
              [end] "r"(first_index + count), [index_bits] "i"(BN_INDEX_BITS), [distance_bits] "i"(32 - BN_INDEX_BITS)
            : "lr", "cc", "memory");
    return out;
}

static inline void add_sixteen(const uint32_t *const *rows, uint32_t word, uint32_t *profile)
{
    const uint8x16_t sum = vaddq_u8(vaddq_u8(load_tap(rows[0] + word, 0), load_tap(rows[1] + word, 0)),
                                    vaddq_u8(load_tap(rows[2] + word, 0), load_tap(rows[3] + word, 0)));
    vstrbq_u8((uint8_t *)(profile + word), vaddq_n_u8(vaddq_u8(sum, load_tap(rows[4] + word, 0)), 128));
}

void bn_add_rows(const uint32_t *const *rows, uint32_t *profile)
{
    const uint32_t *const row_copies[BN_WINDOW] = {rows[0], rows[1], rows[2], rows[3], rows[4]};
    add_sixteen(row_copies, 0, profile);
    add_sixteen(row_copies, 4, profile);
    add_sixteen(row_copies, 8, profile);
    add_sixteen(row_copies, BN_PROFILE / 4 - 4, profile);
}

/* The rows move as a wave, each a column behind the one before, with the last in lane 0. The wave is stored over the
 * scores, so a load one further on gives each lane the cell above it, and lane 0 leaves the last row behind. */
void bn_advance_rows(const int8_t *scores, uint32_t count, bn_align_scratch_t *scratch, uint32_t columns)
{
    const uint16x8_t rows = vmulq_n_u16(vqsubq_u16(vdupq_n_u16((uint16_t)(count - 1)), vidupq_n_u16(0, 1)), BN_PROFILE);
    const int16x8_t deletions = vldrbq_gather_offset_s16(scores + BN_DELETE, rows);
    const uint8_t *symbol = scratch->symbols + BN_WAVE - count + 1;
    const int8_t *omitted = scratch->omitted_scores + BN_WAVE - count + 1;
    int16_t *score = scratch->scores + BN_WAVE - count + 1;
    int16x8_t wave = vdupq_n_s16(INT16_MIN), above = wave, offsets, part;
    uint32_t predicate; /* saved and restored explicitly, since Clang has no clobber name for VPR */
    vstrhq_s16(scratch->scores, wave);
    __asm__ volatile(
        "vmrs %[predicate], p0\n"
        "vctp.16 %[count]\n"
        "dls lr, %[steps]\n"
        "1: vldrb.u16 %q[offsets], [%[symbol]], #1\n"
        "vadd.i16 %q[offsets], %q[offsets], %q[rows]\n"
        "vldrb.s16 %q[part], [%[scores], %q[offsets]]\n"
        "vqadd.s16 %q[above], %q[above], %q[part]\n"
        "vldrb.s16 %q[part], [%[inserts], %q[offsets]]\n"
        "vqadd.s16 %q[wave], %q[wave], %q[part]\n"
        "vldrb.s16 %q[part], [%[symbol], %[matched_offset]]\n"
        "vqadd.s16 %q[above], %q[above], %q[part]\n"
        "vldrb.s16 %q[part], [%[omitted]], #1\n"
        "vqadd.s16 %q[wave], %q[wave], %q[part]\n"
        "vmax.s16 %q[wave], %q[wave], %q[above]\n"
        "vldrh.u16 %q[above], [%[score]]\n"
        "vqadd.s16 %q[part], %q[above], %q[deletions]\n"
        "vmax.s16 %q[wave], %q[wave], %q[part]\n"
        "vpst\n"
        "vstrht.16 %q[wave], [%[score]], #2\n"
        "le lr, 1b\n"
        "vmsr p0, %[predicate]"
        : [wave] "+&w"(wave), [above] "+&w"(above), [offsets] "=&w"(offsets), [part] "=&w"(part),
          [symbol] "+&l"(symbol), [score] "+&r"(score), [omitted] "+&l"(omitted), [predicate] "=&r"(predicate)
        : [rows] "w"(rows), [deletions] "w"(deletions), [scores] "r"(scores), [inserts] "r"(scores + BN_INSERT),
          [count] "r"(count), [steps] "r"(columns + count - 1),
          [matched_offset] "i"(offsetof(bn_align_scratch_t, matched_scores) - offsetof(bn_align_scratch_t, symbols) - 1)
        : "lr", "memory");
}

#endif
