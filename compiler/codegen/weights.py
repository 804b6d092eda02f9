"""Arranges an encoder's weights in the order that the native kernels read."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.limits import FILTER_STEP, MAX_SYMBOLS
from ..model.encoders.graph import TAP_LIMIT, TAPS, CompactEncoder
from ..model.encoders.layers import Dense
from ..model.encoders.lstm import GATES, SIGMOID
from ..model.encoders.smaller import FILTERS, LETTER_OUTPUTS, WORD_SIZE, BiLstmEncoder
from .layout import LANES, pack_words

POSITION_BLOCK = 4  # the BiLSTM encoder's first dense layer processes whole blocks of positions
LSTM_BLOCK = 64  # hidden units whose gates are summed together
WORD_INPUTS = WORD_SIZE + -WORD_SIZE % FILTER_STEP


@dataclass(frozen=True)
class DenseLayout:
    lanes: NDArray[np.uint32]
    paired: NDArray[np.uint32]  # for the DSP instructions


@dataclass(frozen=True)
class Weights:
    """Arrays by their symbol names in C."""

    plain: dict[str, NDArray[Any]]
    dense: dict[str, DenseLayout]


def _lay_out_dense(weights: NDArray[np.int8]) -> DenseLayout:
    packed = weights[1::2].astype(np.int32) * 256 + weights[::2]
    return DenseLayout(
        pack_words(weights.reshape(len(weights) // 4, 4, -1, LANES).transpose(0, 2, 1, 3), "i1"),
        pack_words(packed.reshape(len(packed) // 2, 2, -1, 2).transpose(0, 2, 1, 3), "<i2"),
    )


def _compute_offset_bias(layer: Dense, input_count: int | None = None) -> NDArray[np.int32]:
    """Return the bias corrected for the first `input_count` inputs, which the kernels receive minus 128."""
    bias: NDArray[np.int32] = layer.bias + 128 * layer.weights[:, :input_count].sum(axis=1, dtype=np.int32)
    return bias


def lay_out_compact(graph: CompactEncoder) -> Weights:
    rows = np.pad(graph.convolution.weights, ((0, 0), (0, 1), (0, 0))) + TAP_LIMIT
    plain = {
        "bn_taps": pack_words(rows.reshape(TAPS, rows.shape[1], -1, LANES).transpose(2, 1, 0, 3), "u1"),
        "bn_thresholds": pack_words(TAPS * TAP_LIMIT - graph.convolution.bias, "u1"),
        "bn_dense_bias": _compute_offset_bias(graph.dense),
    }
    return Weights(plain, {"bn_dense_weights": _lay_out_dense(graph.dense.weights)})


def _interleave_gates(values: NDArray[Any]) -> NDArray[Any]:
    return np.stack(np.split(values, GATES), axis=1).reshape(values.shape)


def lay_out_bilstm(graph: BiLstmEncoder) -> Weights:
    """Omit the weights of columns beyond MAX_SYMBOLS, which no text reaches."""
    input_count, block = MAX_SYMBOLS * FILTERS, POSITION_BLOCK * FILTERS
    plain: dict[str, NDArray[Any]] = {
        "taps": graph.tap_rows,
        "vocabulary": graph.vocabulary.hashes,
        "vectors": graph.word_vectors,
        "sigmoid": SIGMOID.astype(np.uint16),
        "letters_bias": np.array(
            [_compute_offset_bias(graph.letters, end) for end in range(0, input_count + 1, block)]
        ),
        "words_bias": graph.words.bias,
        "output_bias": _compute_offset_bias(graph.output_layer),
    }
    dense = {
        "letters": np.vstack(np.hsplit(graph.letters.weights[:, :input_count], input_count // block)),
        "words": graph.words.weights,
        "output_letters": graph.output_layer.weights[:, :LETTER_OUTPUTS],
        "output_words": graph.output_layer.weights[:, LETTER_OUTPUTS:],
    }
    for name, layer in (("forward", graph.forward), ("backward", graph.backward)):
        plain[f"{name}_bias"] = _interleave_gates(layer.inputs.bias)
        dense[name] = _interleave_gates(np.pad(layer.inputs.weights, ((0, 0), (0, WORD_INPUTS - WORD_SIZE))))
        dense[f"{name}_recurrent"] = _interleave_gates(layer.recurrent)
    return Weights(
        {f"bn_smaller_{name}": values for name, values in plain.items()},
        {f"bn_smaller_{name}": _lay_out_dense(weights) for name, weights in dense.items()},
    )
