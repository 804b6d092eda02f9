/* The longest common subsequence of two spoken forms, computed bit-parallel. */
#include "bn_score.h"

static inline uint32_t get_symbol_slot(uint32_t code_unit)
{
    return bn_is_alpha(code_unit) || code_unit == ' ' ? code_unit & 31 : 32 | (code_unit & 31);
}

void bn_compute_symbol_masks(const bn_spoken_form_t *mention, bn_masks_t *masks)
{
    memset(masks, 0, sizeof *masks);
    masks->wide = mention->length > 33;
    for (uint32_t position = 0; position + 1 < mention->length; position++) {
        (position < 32 ? masks->low : masks->high)[get_symbol_slot(mention->code_units[position + 1])] |=
            UINT32_C(1) << position % 32;
    }
}

/* Reads the name's `count` slots from `slots` on. */
static uint32_t compute_common_length(const bn_masks_t *masks, const uint8_t *slots, uint32_t count)
{
    const uint8_t *end = slots + count;
    uint32_t low = UINT32_MAX, high = UINT32_MAX, length = 0;
    if (masks->wide) {
        uint64_t unmatched = UINT64_MAX;
        for (; slots != end; slots++) {
            const uint64_t hits = unmatched & ((uint64_t)masks->high[*slots] << 32 | masks->low[*slots]);
            unmatched = (unmatched + hits) | (unmatched - hits);
        }
        low = (uint32_t)unmatched;
        high = (uint32_t)(unmatched >> 32);
    } else {
        for (; slots != end; slots++) {
            const uint32_t hits = low & masks->low[*slots];
            low = (low + hits) | (low - hits);
        }
    }
    for (low = ~low; low; low &= low - 1) {
        length++;
    }
    for (high = ~high; high; high &= high - 1) {
        length++;
    }
    return length;
}

uint32_t bn_find_best_rotation(const bn_masks_t *masks, const bn_spoken_form_t *name, bn_spoken_form_t *rotated)
{
    /* Two copies of the name contain every rotation. */
    uint8_t slots[2 * BN_MAX_SYMBOLS];
    const uint32_t count = name->length - 1u;
    uint32_t best, min_length, rotation_offset = 0, rotation_count = 0;
    for (uint32_t index = 0; index <= count; index++) {
        slots[index] = slots[count + index] = (uint8_t)get_symbol_slot(name->code_units[index]);
    }
    best = compute_common_length(masks, slots + 1, count);
    min_length = best + BN_MIN_ROTATION_GAIN;
    for (uint32_t index = 1; index < count && rotation_count < BN_MAX_ROTATIONS; index++) {
        if (name->code_units[index] == ' ') {
            const uint32_t length = compute_common_length(masks, slots + index + 1, count);
            rotation_count++;
            if (length >= min_length) {
                best = length;
                rotation_offset = index;
                min_length = length + 1;
            }
        }
    }
    rotated->length = rotation_offset ? name->length : 0;
    for (uint32_t index = 0; index < rotated->length; index++) {
        rotated->code_units[index] =
            name->code_units[rotation_offset + index <= count ? rotation_offset + index
                                                              : rotation_offset + index - count];
    }
    return best;
}

#if BYNAME_WITH_QUALIFIERS
uint32_t bn_compute_lcs_length(const bn_masks_t *masks, const bn_spoken_form_t *name)
{
    uint8_t slots[BN_MAX_SYMBOLS];
    for (uint32_t index = 0; index < name->length; index++) {
        slots[index] = (uint8_t)get_symbol_slot(name->code_units[index]);
    }
    return compute_common_length(masks, slots + 1, name->length - 1u);
}
#endif
