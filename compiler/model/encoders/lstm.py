"""One direction of an LSTM, in the integers of TFLite Micro's UNIDIRECTIONAL_SEQUENCE_LSTM."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from .layers import Dense, Integers, rescale, saturate_int8

GATES = 4  # input, forget, cell and output, in that order

# Fraction bits: each scale is 2**-BITS.
WORD_BITS = 6
INPUT_WEIGHT_BITS = 7
HIDDEN_BITS = 7
RECURRENT_WEIGHT_BITS = 9
CELL_BITS = 12  # the cell state and the gate inputs
GATE_BITS = 15  # the gate outputs

INPUT_SHIFT = WORD_BITS + INPUT_WEIGHT_BITS - CELL_BITS
RECURRENT_SHIFT = HIDDEN_BITS + RECURRENT_WEIGHT_BITS - CELL_BITS
# TFLite Micro's own kernel saturates a gate's recurrent part before it adds the input's, and CMSIS-NN's does not.
# A row of weights whose magnitudes sum to no more than this cannot saturate, so both give the same bits.
RECURRENT_LIMIT = (1 << 15 + RECURRENT_SHIFT - HIDDEN_BITS) - 1

# TFLite Micro's table is the rounded formula, except that these entries are greater by one.
_ROUNDED_UP_ENTRIES = (
    "4 8 12 14 15 16 17 19 20 21 22 25 27 28 29 30 31 33 34 35 37 39 40 41 43 44 45 46 49 50 54 "
    "62 63 64 66 82 86 93 100 103 112 116 135 255"
)
SIGMOID = np.round(65536 / (1 + np.exp(np.arange(256) / -24))).astype(np.int64)
SIGMOID[[*map(int, _ROUNDED_UP_ENTRIES.split())]] += 1


def _interpolate_table(values: Integers, bits: int, saturated: int) -> Integers:
    magnitude = np.abs(3 * values)
    step = np.minimum(magnitude >> bits, 254)
    interpolated = (SIGMOID[step] << bits) + (magnitude & (1 << bits) - 1) * (SIGMOID[step + 1] - SIGMOID[step])
    return np.where(magnitude >> bits < 255, interpolated, saturated)


def _compute_sigmoid(values: Integers) -> Integers:
    half = _interpolate_table(values, 9, 0x7FFF << 10)
    result: Integers = np.where(values < 0, (1 << 25) - 1 - half, half) + (1 << 9) >> 10
    return result


def _compute_tanh(values: Integers) -> Integers:
    half = _interpolate_table(values, 8, 0xFFFF << 8) - (1 << 23)
    result: Integers = np.where(values < 0, -1 - half, half) + (1 << 7) >> 8
    return result


@cache
def _create_activation_tables() -> tuple[Integers, Integers]:
    """Return sigmoid and tanh of every int16, ordered so that a negative value is a valid index."""
    all_values = np.arange(1 << 16).astype(np.int16).astype(np.int64)
    return _compute_sigmoid(all_values), _compute_tanh(all_values)


def _saturate_int16(values: Integers) -> Integers:
    return values.clip(-32768, 32767)


@dataclass(frozen=True)
class Lstm:
    inputs: Dense  # to [GATES * hidden]
    recurrent: NDArray[np.int8]  # [GATES * hidden, hidden]

    @cached_property
    def _recurrent_layer(self) -> Dense:
        return Dense(self.recurrent, np.zeros(len(self.recurrent), np.int32), RECURRENT_SHIFT)

    def __call__(self, vectors: NDArray[np.int8]) -> NDArray[np.int8]:
        """Return the last hidden state for `vectors` [texts, steps, inputs]."""
        sigmoid, tanh = _create_activation_tables()
        hidden = np.zeros((len(vectors), 0), np.int8)
        cell = np.zeros((1, 1), np.int64)
        for step in range(vectors.shape[1]):
            gates = _saturate_int16(_saturate_int16(self.inputs(vectors[:, step])) + self._recurrent_layer(hidden))
            input_gate, forget_gate, cell_gate, output_gate = np.split(gates, GATES, axis=1)
            retained = rescale(sigmoid[forget_gate] * cell, GATE_BITS)
            cell = (retained + rescale(sigmoid[input_gate] * tanh[cell_gate], 2 * GATE_BITS - CELL_BITS)).clip(
                -32767, 32767
            )
            hidden = saturate_int8(rescale(sigmoid[output_gate] * tanh[cell], 2 * GATE_BITS - HIDDEN_BITS))
        return hidden
