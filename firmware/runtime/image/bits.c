/* The select operation on a bit vector. */
#include "bn_image.h"

uint32_t bn_select_one(const byname_t *names, uint32_t section, uint32_t rank)
{
    const uint32_t sample = bn_read_packed(names, section + 1, rank / BN_SELECT_STEP);
    uint32_t offset = sample >> 3, remaining = rank % BN_SELECT_STEP;
    uint32_t bits = bn_read_uint32(names, section, offset) >> (sample & 7) << (sample & 7);
    uint32_t counts = bn_count_ones_by_byte(bits), position;
    while (counts >> 24 <= remaining) {
        remaining -= counts >> 24;
        offset += 4;
        if (offset >= bn_get_section_length(names, section)) {
            return rank;
        }
        bits = bn_read_uint32(names, section, offset);
        counts = bn_count_ones_by_byte(bits);
    }
    /* Skip the bytes whose running count is at most `remaining`, all four compared at once. */
    position = ((((remaining * 0x01010101 | 0x80808080) - counts) >> 7 & 0x01010101) * 0x01010101 >> 24) * 8;
    bits >>= position;
    for (remaining -= counts << 8 >> position & 0xFF; remaining; remaining--) {
        bits &= bits - 1;
    }
    return offset * 8 + position + (bn_count_ones_by_byte((bits - 1) & ~bits) >> 24);
}
