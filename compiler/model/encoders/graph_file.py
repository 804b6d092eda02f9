"""Reads and validates an encoder from the arrays of a model file."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.limits import CODE_BITS, FILTER_STEP, MAX_FILTERS
from . import lstm, smaller
from .graph import BIAS_LIMIT, LETTERS, TAP_LIMIT, TAPS, CompactEncoder, Convolution, Encoder
from .layers import Arrays, Dense
from .lstm import GATES, Lstm
from .smaller import HIDDEN, BiLstmEncoder, Vocabulary


def check_array(
    arrays: Arrays, name: str, dtype: type, shape: tuple[int, ...], limit: int | tuple[int, ...]
) -> NDArray[Any]:
    """Return `arrays[name]`, or raise ValueError unless it has `dtype` and `shape` and magnitudes within `limit`."""
    array = arrays[name]
    if array.dtype != dtype or array.shape != shape or (np.abs(array.T.astype(np.int64)) > limit).any():
        raise ValueError(
            f"{name} must be {np.dtype(dtype)} of shape {shape}, within ±{limit}, got {array.dtype} {array.shape}"
        )
    return array


def _read_dense(arrays: Arrays, name: str, inputs: int, outputs: int, shift: int) -> Dense:
    weights = check_array(arrays, f"{name}_weights", np.int8, (outputs, inputs), 127)
    return Dense(weights, check_array(arrays, f"{name}_bias", np.int32, (outputs,), 1 << 24), shift)


def _read_compact(arrays: Arrays) -> CompactEncoder:
    filters = arrays["convolution_bias"].size
    if filters % FILTER_STEP or not 0 < filters <= MAX_FILTERS:
        raise ValueError(
            f"the number of filters must be a multiple of {FILTER_STEP}, up to {MAX_FILTERS}, got {filters}"
        )
    pool_shift, dense_shift = check_array(arrays, "shifts", np.int32, (2,), 20).tolist()
    if min(pool_shift, dense_shift) < 1:
        raise ValueError(f"the shifts must be at least 1, got {pool_shift} and {dense_shift}")
    convolution = Convolution(
        check_array(arrays, "convolution_weights", np.int8, (TAPS, LETTERS, filters), TAP_LIMIT),
        check_array(arrays, "convolution_bias", np.int32, (filters,), BIAS_LIMIT),
    )
    return CompactEncoder(convolution, pool_shift, _read_dense(arrays, "dense", filters, CODE_BITS, dense_shift))


def _read_lstm(arrays: Arrays, name: str) -> Lstm:
    recurrent = check_array(arrays, f"{name}_recurrent", np.int8, (GATES * HIDDEN, HIDDEN), 127)
    if np.abs(recurrent).sum(axis=1).max() > lstm.RECURRENT_LIMIT:
        raise ValueError(f"the magnitudes in a row of {name}_recurrent must sum to at most {lstm.RECURRENT_LIMIT}")
    return Lstm(_read_dense(arrays, name, smaller.WORD_SIZE, GATES * HIDDEN, lstm.INPUT_SHIFT), recurrent)


def _read_bilstm(arrays: Arrays) -> BiLstmEncoder:
    word_count = arrays["vocabulary"].size
    hashes = check_array(arrays, "vocabulary", np.uint32, (word_count,), 1 << 32)
    if not 0 < word_count <= smaller.VOCABULARY or (hashes[1:] <= hashes[:-1]).any():
        raise ValueError(f"the vocabulary must contain 1 to {smaller.VOCABULARY} hashes, in ascending order")
    return BiLstmEncoder(
        check_array(arrays, "taps", np.int8, (smaller.WIDTH, smaller.ROWS, smaller.FILTERS), 127),
        _read_dense(arrays, "letters", *smaller.LETTERS_LAYER),
        Vocabulary(hashes),
        check_array(arrays, "word_vectors", np.int8, (word_count + 1, smaller.WORD_SIZE), 127),
        _read_lstm(arrays, "forward"),
        _read_lstm(arrays, "backward"),
        _read_dense(arrays, "words", *smaller.WORDS_LAYER),
        _read_dense(arrays, smaller.OUTPUT_LAYER_NAME, *smaller.OUTPUT_LAYER),
    )


def read_encoder(arrays: Arrays) -> Encoder:
    return _read_bilstm(arrays) if "vocabulary" in arrays else _read_compact(arrays)
