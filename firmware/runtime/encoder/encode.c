/* Computes the embedding of a spoken form. */
#include "bn_encoder.h"

static uint32_t to_encoder_symbols(const bn_spoken_form_t *spoken_form, uint8_t *symbols)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < spoken_form->length && count < BN_MAX_SYMBOLS; index++) {
        const uint32_t code_unit = spoken_form->code_units[index];
        if (code_unit == ' ' || bn_is_alpha(code_unit)) {
            symbols[count++] = code_unit & 31;
        } else if (code_unit < BN_FIRST_IDEOGRAPH) {
            symbols[count++] = (uint8_t)(1 + code_unit % (BN_LETTERS - 1));
        } else {
            uint32_t mixed = code_unit * BN_FIBONACCI_MULTIPLIER;
            for (uint32_t part = 0; part < 4 && count < BN_MAX_SYMBOLS; part++, mixed <<= 8) {
                symbols[count++] = (uint8_t)(part < 3 ? 1 + ((mixed >> 24) * (BN_LETTERS - 1) >> 8) : 0);
            }
        }
    }
    return count;
}

void bn_encode_text(const bn_spoken_form_t *spoken_form, bn_encode_scratch_t *scratch, int8_t *embedding)
{
    bn_run_encoder(scratch, to_encoder_symbols(spoken_form, scratch->symbols), embedding);
}
