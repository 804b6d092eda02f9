/* Reads the image's bit-packed sections. */
#include "bn_image.h"

uint32_t bn_read_packed(const byname_t *names, uint32_t section, uint32_t index)
{
    const uint32_t width = bn_get_section_width(names, section);
    const uint32_t bit = index * width;
    if (index >= bn_get_section_length(names, section)) {
        return 0;
    }
    return bn_load32(bn_read_section(names, section, bit >> 3, 4)) >> (bit & 7) & ((UINT32_C(1) << width) - 1);
}

bn_range_t bn_read_range(const byname_t *names, uint32_t section, uint32_t index, uint32_t limit)
{
    const uint32_t start = bn_read_packed(names, section, index);
    const uint32_t next = bn_read_packed(names, section, index + 1), stop = BN_MIN(next, limit);
    return (bn_range_t){BN_MIN(start, stop), stop};
}
