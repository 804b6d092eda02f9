/* Popularity codes. */
#include "bn_base.h"

int32_t bn_compute_log_popularity(uint32_t code)
{
    const uint32_t shift = BN_MAX(code >> BN_MANTISSA_BITS, 1) - 1, value = code - (shift << BN_MANTISSA_BITS);
    uint32_t top = 0;
    while (value >> top > 1) {
        top++;
    }
    return (int32_t)((16 * (shift + top) + (value << 4 >> top) - 16) * 11 >> 4);
}
