/* Low-memory locality-sensitive hashing: a word's row of the projection is a strided sequence in one small array. */
#include "bn_score.h"

#if BYNAME_LSH_BITS

static uint32_t get_lsh_bits(const byname_t *names) { return bn_get_signature_size(names) / 4 * 32; }

void bn_project_word(byname_context_t *context, uint32_t hash)
{
    const uint32_t size = bn_get_section_length(context->names, BN_SECTION_CONTEXT_ARRAY), step = hash % (size - 1) + 1;
    const byname_t *names = context->names;
    const int8_t *array =
        BN_READER(names) ? NULL : (const int8_t *)bn_read_section(names, BN_SECTION_CONTEXT_ARRAY, 0, size);
    int32_t *sum = context->hashed.lsh.sums, *end = sum + get_lsh_bits(context->names);
    for (uint32_t offset = hash / size % size; sum != end; sum++) {
        *sum += BN_READER(names) ? (int8_t)bn_read_byte(names, BN_SECTION_CONTEXT_ARRAY, offset) : array[offset];
        offset += step;
        offset -= offset >= size ? size : 0;
    }
}

static uint32_t get_bit_length(uint32_t value)
{
    uint32_t length = 0;
    for (; value; value >>= 1) {
        length++;
    }
    return length;
}

/* Stores the signs, and replaces the sums by their magnitudes, scaled so that the evidence cannot overflow. */
void bn_end_lsh(byname_context_t *context)
{
    const uint32_t bits = get_lsh_bits(context->names);
    int32_t *sums = context->hashed.lsh.sums;
    uint32_t combined_bits = 0, shift;
    for (uint32_t bit = 0; bit < bits; bit++) {
        context->hashed.lsh.signs[bit / 32] |= (uint32_t)(sums[bit] >= 0) << bit % 32;
        sums[bit] = sums[bit] < 0 ? -sums[bit] : sums[bit];
        combined_bits |= (uint32_t)sums[bit];
    }
    shift = BN_MAX(get_bit_length(combined_bits) + get_bit_length(bits), BN_LSH_TOTAL_BITS) - BN_LSH_TOTAL_BITS;
    for (uint32_t bit = 0; bit < bits; bit++) {
        context->total += (uint32_t)(sums[bit] >>= shift);
    }
}

static uint32_t get_agreeing_bits(const byname_context_t *context, const uint8_t *signature, uint32_t word)
{
    return ~(bn_load32(signature + 4 * word) ^ context->hashed.lsh.signs[word]);
}

uint32_t bn_compute_lsh_similarity(const byname_context_t *context, const uint8_t *signature)
{
    uint32_t count = 0;
    for (uint32_t word = get_lsh_bits(context->names) / 32; word--;) {
        count += bn_count_ones_by_byte(get_agreeing_bits(context, signature, word)) >> 24;
    }
    return count;
}

int32_t bn_compute_lsh_evidence(const byname_context_t *context, const uint8_t *signature)
{
    uint32_t agreeing_weight = 0;
    for (uint32_t word = get_lsh_bits(context->names) / 32; word--;) {
        const int32_t *size = context->hashed.lsh.sums + 32 * word;
        for (uint32_t bits = get_agreeing_bits(context, signature, word); bits; bits >>= 1, size++) {
            agreeing_weight += (bits & 1) * (uint32_t)*size;
        }
    }
    return context->total ? (int32_t)(2 * BN_LSH_WEIGHT * agreeing_weight / context->total) - BN_LSH_WEIGHT : 0;
}

#endif
