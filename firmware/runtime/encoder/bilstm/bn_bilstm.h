/* The parts that only the SmallER paper's encoder needs. */
#ifndef BN_BILSTM_H
#define BN_BILSTM_H

#include "bn_encoder.h"

/* ---- lstm.c ---- */

/* The weights are laid out for bn_run_dense_layer, with each hidden unit's four gates as four outputs in a row. */
typedef struct {
    const uint32_t *inputs;
    const uint32_t *recurrent;
    const int32_t *bias;
    const uint16_t *sigmoid;
} bn_lstm_t;

/* Reads the word in `scratch`, and updates its cell and the BN_HIDDEN values of `hidden`. The first step reads
 * neither, and so skips the recurrent weights. */
void bn_run_lstm_step(const bn_lstm_t *lstm, bool first, bn_encode_scratch_t *scratch, bn_activation_t *hidden);

/* ---- vocabulary.c ---- */

/* Finds the words of the symbols among BN_VOCABULARY ascending hashes. Writes each one's row, and returns their
 * number, which is 1 to BN_MAX_WORDS. */
uint32_t bn_find_word_rows(const uint32_t *hashes, const uint8_t *symbols, uint32_t count, uint16_t *rows);

#endif
