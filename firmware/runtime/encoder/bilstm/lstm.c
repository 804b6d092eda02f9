/* One direction of an LSTM, bit-exact with lstm.py. */
#include "bn_bilstm.h"
#include "bn_kernels.h"

#define OUTPUTS (4 * BN_LSTM_BLOCK)

static inline int32_t interpolate(const uint16_t *table, int32_t value, int bits, int32_t saturated)
{
    const int32_t size = 3 * (value < 0 ? -value : value), step = size >> bits;
    return step < 255 ? ((int32_t)table[step] << bits) + (size & ((1 << bits) - 1)) * (table[step + 1] - table[step])
                      : saturated;
}

static inline int32_t compute_sigmoid(const uint16_t *table, int32_t value)
{
    const int32_t half = interpolate(table, value, 9, 0x7FFFL << 10);
    return ((value < 0 ? (1L << 25) - 1 - half : half) + (1 << 9)) >> 10;
}

static inline int32_t compute_tanh(const uint16_t *table, int32_t value)
{
    const int32_t half = interpolate(table, value, 8, 0xFFFFL << 8) - (1L << 23);
    return ((value < 0 ? -1 - half : half) + (1 << 7)) >> 8;
}

#if defined(BN_DSP) || defined(BN_HELIUM)
#include <arm_acle.h>
#define saturate(value) __ssat(value, 16)
#else
#define saturate(value) bn_clamp(value, -32768, 32767)
#endif

/* Writes the gate inputs of the BN_LSTM_BLOCK units from `start` to `scratch->totals`. */
static void sum_gates(const bn_lstm_t *lstm, bool is_first_step, uint32_t start, bn_encode_scratch_t *scratch)
{
    int32_t *gates = scratch->totals, *recurrent = gates + OUTPUTS;
    memcpy(gates, lstm->bias + 4 * start, OUTPUTS * sizeof *gates);
    bn_run_dense_layer(lstm->inputs + start * BN_WORD_INPUTS, scratch->word.words, BN_WORD_INPUTS, OUTPUTS, gates);
    if (is_first_step) {
        for (uint32_t index = 0; index < OUTPUTS; index++) {
            gates[index] = saturate(bn_rescale(gates[index], BN_INPUT_SHIFT));
        }
        return;
    }
    memset(recurrent, 0, OUTPUTS * sizeof *recurrent);
    bn_run_dense_layer(lstm->recurrent + start * BN_HIDDEN, scratch->inputs.words, BN_HIDDEN, OUTPUTS, recurrent);
    for (uint32_t index = 0; index < OUTPUTS; index++) {
        const int32_t input_part = saturate(bn_rescale(gates[index], BN_INPUT_SHIFT));
        gates[index] = saturate(input_part + bn_rescale(recurrent[index], BN_RECURRENT_SHIFT));
    }
}

void bn_run_lstm_step(const bn_lstm_t *lstm, bool is_first_step, bn_encode_scratch_t *scratch, bn_activation_t *hidden)
{
    const uint16_t *table = lstm->sigmoid;
    if (!is_first_step) {
        memcpy(scratch->inputs.values, hidden, BN_HIDDEN * sizeof *hidden);
    }
    for (uint32_t start = 0; start < BN_HIDDEN; start += BN_LSTM_BLOCK) {
        const int32_t *gates = scratch->totals;
        sum_gates(lstm, is_first_step, start, scratch);
        for (uint32_t unit = start; unit < start + BN_LSTM_BLOCK; unit++, gates += 4) {
            const int32_t cell_input = compute_sigmoid(table, gates[0]) * compute_tanh(table, gates[2]);
            int32_t cell = bn_rescale(cell_input, 2 * BN_GATE_BITS - BN_CELL_BITS);
            if (!is_first_step) {
                cell += bn_rescale(compute_sigmoid(table, gates[1]) * scratch->cell[unit], BN_GATE_BITS);
                cell = bn_clamp(cell, -32767, 32767);
            }
            const int32_t output = compute_sigmoid(table, gates[3]) * compute_tanh(table, cell);
            scratch->cell[unit] = (int16_t)cell;
            hidden[unit] = (bn_activation_t)bn_clamp(bn_rescale(output, 2 * BN_GATE_BITS - BN_HIDDEN_BITS), -128, 127);
        }
    }
}
