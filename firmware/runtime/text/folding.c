/* Decodes UTF-8 and folds case, accents and punctuation, by the model's table. */
#include "bn_text.h"

uint32_t bn_decode_utf8(const uint8_t *text, size_t size, size_t *offset)
{
    static const uint32_t min_code_points[4] = {0, 0x80, 0x800, 0x10000};
    const uint32_t lead_byte = text[(*offset)++];
    const uint32_t continuation_count = lead_byte >= 0xF0 ? 3 : lead_byte >= 0xE0 ? 2 : 1;
    uint32_t code_point = lead_byte & (UINT32_C(0x3F) >> continuation_count);
    if (lead_byte < 0x80) {
        return lead_byte;
    }
    if (lead_byte < 0xC0 || lead_byte > 0xF4 || continuation_count > size - *offset) {
        return BN_INVALID_CODE_POINT;
    }
    for (uint32_t remaining_count = continuation_count; remaining_count; remaining_count--) {
        const uint32_t byte = text[(*offset)++];
        if ((byte & 0xC0) != 0x80) {
            return BN_INVALID_CODE_POINT;
        }
        code_point = code_point << 6 | (byte & 0x3F);
    }
    return code_point < min_code_points[continuation_count] || code_point > 0x10FFFF || code_point >> 11 == 0xD800 >> 11
               ? BN_INVALID_CODE_POINT
               : code_point;
}

static void append_code_point(bn_key_t *output, uint32_t code_point)
{
    if (code_point >= 0x10000) {
        bn_append_code_unit(output, 0xD7C0 + (code_point >> 10));
        code_point = 0xDC00 + (code_point & 0x3FF);
    }
    bn_append_code_unit(output, code_point);
}

static void append_folded(bn_key_t *output, uint32_t code_point)
{
    uint32_t run_index = 0, value, distance;
    for (uint32_t count = BN_FOLD_RUNS; count > 1; count -= count / 2) {
        if (bn_fold_runs[run_index + count / 2] >> BN_KIND_BITS <= code_point) {
            run_index += count / 2;
        }
    }
    value = bn_fold_values[run_index];
    distance = code_point - (bn_fold_runs[run_index] >> BN_KIND_BITS);
    switch (bn_fold_runs[run_index] & ((1u << BN_KIND_BITS) - 1)) {
    case BN_FOLD_KEEP:
        append_code_point(output, code_point);
        break;
    case BN_FOLD_SAME:
        if (value) {
            bn_append_code_unit(output, value);
        }
        break;
    case BN_FOLD_SHIFT:
        bn_append_code_unit(output, value + distance);
        break;
    case BN_FOLD_PAIRS:
        bn_append_code_unit(output, value + (distance & ~UINT32_C(1)));
        break;
    case BN_FOLD_TEXT:
        while (bn_fold_pool[value]) {
            bn_append_code_unit(output, bn_fold_pool[value++]);
        }
        break;
    default: /* a Hangul syllable */
        bn_append_code_unit(output, 0x1100 + distance / 28 / 21);
        bn_append_code_unit(output, 0x1161 + distance / 28 % 21);
        if (distance % 28) {
            bn_append_code_unit(output, 0x11A7 + distance % 28);
        }
    }
}

bool bn_fold_text(const uint8_t *text, size_t size, bn_key_t *output)
{
    size_t offset = 0;
    output->length = 0;
    while (offset < size) {
        /* ASCII that folds to one code unit needs no search. */
        uint16_t *destination = output->code_units + output->length;
        const uint8_t *byte = text + offset,
                      *stop = byte + BN_MIN(size - offset, (size_t)(BN_MAX_KEY - output->length));
        uint32_t code_point;
        while (byte != stop && *byte < 0x80 && bn_fold_ascii[*byte]) {
            *destination++ = bn_fold_ascii[*byte++];
        }
        output->length = (uint16_t)(destination - output->code_units);
        offset = (size_t)(byte - text);
        if (offset == size) {
            break;
        }
        code_point = bn_decode_utf8(text, size, &offset);
        if (code_point == BN_INVALID_CODE_POINT) {
            output->length = 0;
            return false;
        }
        append_folded(output, code_point);
    }
    return true;
}

bool bn_copy_symbols(const uint8_t *text, size_t size, bn_key_t *output)
{
    size_t offset = 0;
    output->length = 0;
    while (offset < size) {
        const uint32_t code_point = bn_decode_utf8(text, size, &offset);
        if (code_point == BN_INVALID_CODE_POINT) {
            output->length = 0;
            return false;
        }
        if (code_point > ' ' && code_point != 0xFE0F) {
            append_code_point(output, code_point);
        }
    }
    return true;
}
