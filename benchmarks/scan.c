/* The fastest baseline that fits a microcontroller: RapidFuzz's `ratio` as a scan of every name.
 *
 * It replaces byname_resolve, so that the same harness measures it. The longest common subsequence is bit-parallel,
 * and names are grouped by length, nearest to the mention length first, so that a group which cannot beat the
 * best so far is never read. Names are folded when the table is made.
 */
#include "byname.h"

/* instrumented.py prepends scan_letters and scan_entries, sorted by length, and their indexes by length,
 * scan_offsets and scan_starts. */

#define DEFINE_LCS_LENGTH(name, type, popcount)                                                                        \
    static inline uint32_t name(const type *masks, const uint8_t *letters, uint32_t length)                            \
    {                                                                                                                  \
        type unmatched = (type)-1;                                                                                     \
        _Pragma("GCC unroll 4") for (const uint8_t *stop = letters + length; letters != stop; letters++)               \
        {                                                                                                              \
            const type hits = unmatched & masks[*letters];                                                             \
            unmatched = (unmatched + hits) | (unmatched - hits);                                                       \
        }                                                                                                              \
        return popcount(~unmatched);                                                                                   \
    }

static inline uint32_t count_bits(uint32_t bits)
{
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return ((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24;
}

static inline uint32_t count_bits_64(uint64_t bits)
{
    return count_bits((uint32_t)bits) + count_bits((uint32_t)(bits >> 32));
}

DEFINE_LCS_LENGTH(compute_lcs_32, uint32_t, count_bits)
DEFINE_LCS_LENGTH(compute_lcs_64, uint64_t, count_bits_64)

byname_status_t byname_resolve(const byname_t *names, const char *mention, size_t length, const byname_query_t *query,
                               void *scratch, size_t scratch_size, byname_result_t *result)
{
    static uint32_t narrow_masks[256];
    static uint64_t wide_masks[256];
    const uint32_t mention_length = length < 64 ? (uint32_t)length : 64;
    uint32_t best_common = 0, best_total = 1, best = 0;
    (void)names, (void)query, (void)scratch, (void)scratch_size;
    for (uint32_t index = 0; index < mention_length; index++) {
        narrow_masks[(uint8_t)mention[index]] = (uint32_t)(wide_masks[(uint8_t)mention[index]] |= UINT64_C(1) << index);
    }
    for (uint32_t step = 0; step < 512; step++) {
        const uint32_t size = step % 2 ? mention_length + (step + 1) / 2 : mention_length - step / 2;
        const uint32_t total = size + mention_length;
        const uint8_t *letters;
        if (size - 1 >= 255 || (size < mention_length ? size : mention_length) * best_total <= best_common * total) {
            continue;
        }
        letters = scan_letters + scan_offsets[size];
        for (uint32_t name = scan_starts[size]; name < scan_starts[size + 1]; name++, letters += size) {
            const uint32_t common = mention_length <= 32 ? compute_lcs_32(narrow_masks, letters, size)
                                                         : compute_lcs_64(wide_masks, letters, size);
            if (common * best_total > best_common * total) {
                best_common = common;
                best_total = total;
                best = name;
            }
        }
    }
    for (uint32_t index = 0; index < mention_length; index++) {
        wide_masks[(uint8_t)mention[index]] = narrow_masks[(uint8_t)mention[index]] = 0;
    }
    result->count = 1;
    result->candidates[0].entry = scan_entries[best];
    result->candidates[0].score = (int32_t)(200 * best_common / best_total);
    return BYNAME_MATCH;
}
