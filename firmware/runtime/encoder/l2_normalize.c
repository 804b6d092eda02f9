/* L2 normalization, for the BiLSTM encoder and the projection tree. */
#include "bn_encoder.h"
#include "bn_kernels.h"

/* Returns the rounded product of the Q31 values `a` and `b`. */
static inline int32_t multiply_q31(int32_t a, int32_t b) { return (int32_t)(((int64_t)a * b + (1L << 30)) >> 31); }

static inline int32_t shift_left_saturating(int32_t value, int bits)
{
    return value > INT32_MAX >> bits ? INT32_MAX : value < INT32_MIN >> bits ? INT32_MIN : value * (1 << bits);
}

void bn_l2_normalize(int8_t *vector)
{
    int32_t squares = 0, root = 1L << 28, pairs = 0;
    for (uint32_t index = 0; index < BN_DIMENSIONS; index++) {
        squares += vector[index] * vector[index];
    }
    squares = BN_MAX(squares, 1);
    while (squares << 2 * pairs < 1L << 27) {
        pairs++;
    }
    const int32_t half = ((squares << 2 * pairs >> 1) + 1) >> 1;
    for (uint32_t step = 0; step < 5; step++) {
        const int32_t cube = shift_left_saturating(multiply_q31(multiply_q31(root, root), root), 6);
        root = shift_left_saturating(multiply_q31(root, 3L << 27) - multiply_q31(half, cube), 3);
    }
    root = squares == 1 ? (1L << 28) - 1 : multiply_q31(root, 1518500250);
    const int32_t left = BN_MAX(pairs - 4, 0), right = BN_MAX(4 - pairs, 0);
    for (uint32_t index = 0; index < BN_DIMENSIONS; index++) {
        const int32_t scaled = multiply_q31(vector[index] * (1 << left), root), rounding = 1 << right >> 1;
        const int32_t rounded = scaled < 0 ? -((rounding - scaled) >> right) : (rounding + scaled) >> right;
        vector[index] = (int8_t)bn_clamp(rounded, -128, 127);
    }
}
