/* The encoder: encode.c, and the generated graph.h and encoder.c or encoder.cpp. */
#ifndef BN_ENCODER_H
#define BN_ENCODER_H

#include "bn_text.h"

/* Selects the kernels, which are all bit-exact. Define BYNAME_PORTABLE to use portable C on any core. */
#if !defined(BYNAME_PORTABLE) && !defined(__ARM_BIG_ENDIAN) && defined(__GNUC__)
#if defined(__ARM_FEATURE_MVE)
#define BN_HELIUM 1
#elif defined(__ARM_FEATURE_SIMD32) && (defined(__clang__) || __GNUC__ >= 10)
#define BN_DSP 1
#endif
#endif

/* An input of a dense layer: -128 to 127. The DSP instructions multiply halfwords, a word at a time. */
#ifdef BN_DSP
typedef int16_t bn_activation_t;
#else
typedef int8_t bn_activation_t;
#endif
#define BN_ACTIVATIONS(count)                                                                                          \
    union {                                                                                                            \
        bn_activation_t values[count];                                                                                 \
        uint32_t words[(count) * sizeof(bn_activation_t) / 4];                                                         \
    }

#include "graph.h"

/* Writes the BN_DIMENSIONS values of the embedding of `spoken_form` to `embedding`. */
void bn_encode_text(const bn_spoken_form_t *spoken_form, bn_encode_scratch_t *scratch, int8_t *embedding);
/* Runs the graph on the first `count` of the scratch's symbols. */
void bn_run_encoder(bn_encode_scratch_t *scratch, uint32_t count, int8_t *embedding);

/* Whether the last run failed. Only TFLite Micro can fail. */
#ifdef BN_TFLM
#define BN_ENCODER_FAILED(scratch) ((scratch)->failed)
#else
#define BN_ENCODER_FAILED(scratch) false
#endif

/* ---- l2_normalize.c ---- */

/* Scales BN_DIMENSIONS values to a length of 128, bit-exact with `l2_normalize` in layers.py. */
void bn_l2_normalize(int8_t *vector);

#endif
