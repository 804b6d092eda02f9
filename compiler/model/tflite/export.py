"""Writes an encoder as a `.tflite` file directly from its integers, with no second quantisation.

The operators are those that TFLite Micro runs fastest. A convolution over one-hot letters is a GATHER of weight rows
followed by a depthwise convolution. A sum over positions is also a depthwise convolution, because CMSIS-NN has no
SUM. docs/formats.md lists the tensors.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import singledispatch

import numpy as np
import tflite
from numpy.typing import NDArray

from ...core.limits import MAX_SYMBOLS
from ..encoders import lstm, smaller
from ..encoders.graph import TAPS, CompactEncoder, Encoder
from ..encoders.layers import L2_NORM_BITS, PAD, Dense
from ..encoders.smaller import BiLstmEncoder
from .flatbuffer import FlatbufferWriter, Operator, Tensor

FILTER_BLOCK = 128  # filters are gathered this many at a time, to limit the arena size
_UNSIGNED_ZERO_POINT = -128  # the zero point of an activation that runs from 0 to 255

_GATHER = Operator("GATHER", 2, "GatherOptions")
_DEPTHWISE = Operator("DEPTHWISE_CONV_2D", 3, "DepthwiseConv2DOptions")
_CONCATENATION = Operator("CONCATENATION", 2, "ConcatenationOptions")
_DENSE = Operator("FULLY_CONNECTED", 4, "FullyConnectedOptions")
_LSTM = Operator("UNIDIRECTIONAL_SEQUENCE_LSTM", 1, "UnidirectionalSequenceLSTMOptions")
_NORMALISE = Operator("L2_NORMALIZATION", 2, "L2NormOptions")


@dataclass(frozen=True)
class Shape:
    """The input capacity of one subgraph. TFLite Micro computes all of it, however short the text is."""

    positions: int
    words: int = 0


def get_max_shape(graph: Encoder) -> Shape:
    return Shape(graph.max_positions, graph.max_words)


def make_inputs(graph: Encoder, symbols: bytes, shape: Shape) -> list[NDArray[np.int32]]:
    """Return the input tensors of `shape` for `symbols`, which contain no PAD. encoder.cpp computes the same."""
    taps = graph.tap_offsets
    rows = np.full((1, shape.positions, len(taps)), len(taps) * (PAD + 1), np.int32)
    for position in range(min(len(symbols), shape.positions)):
        for tap, offset in enumerate(taps):
            index = position + offset
            rows[0, position, tap] = tap * (PAD + 1) + (symbols[index] if 0 <= index < len(symbols) else PAD)
    if graph.vocabulary is None:
        return [rows]
    words = graph.vocabulary(symbols)
    word_orders = [np.array([order + [0] * (shape.words - len(words))], np.int32) for order in (words, words[::-1])]
    return [rows, *word_orders, np.array([len(words) - 1], np.int32)]


def _make_tensor_like(source: Tensor, name: str, *shape: int) -> Tensor:
    return Tensor(name, shape, "int8", source.scale, source.zero_point)


def _add_sum(
    writer: FlatbufferWriter, name: str, source: Tensor, axis: int, bias: NDArray[np.int32], scale: float
) -> Tensor:
    """Add a sum over `axis` (1: height, 2: width), saturated to 0 to 255 steps of `scale`."""
    *_, channels = source.shape
    size = (1, source.shape[1], 1, channels) if axis == 1 else (1, 1, source.shape[2], channels)
    ones = writer.add_constant("ones", np.ones(MAX_SYMBOLS * channels if axis == 1 else size, np.int8), 1)
    shape = (*source.shape[:axis], 1, *source.shape[axis + 1 :])
    return writer.add_operator(
        _DEPTHWISE,
        [source, replace(ones, shape=size), writer.add_constant(f"{name}_bias", bias, source.scale)],
        Tensor(name, shape, "int8", scale, _UNSIGNED_ZERO_POINT),
        Padding=tflite.Padding.VALID,
        StrideW=1,
        StrideH=1,
        DepthMultiplier=1,
    )


def _add_convolution(
    writer: FlatbufferWriter, name: str, rows: Tensor, taps: NDArray[np.int8], bias: NDArray[np.int32], scale: float
) -> Tensor:
    """Add a convolution with `taps` [tap, letter, filter]. PAD has zero rows; a last row masks positions past the
    text."""
    table = np.pad(taps, ((0, 0), (0, 1), (0, 0))).reshape(-1, len(bias))
    weights = writer.add_constant(f"{name}_taps", np.pad(table, ((0, 1), (0, 0)), constant_values=-127), scale)
    gathered = writer.add_operator(
        _GATHER, [weights, rows], _make_tensor_like(weights, f"{name}_gathered", *rows.shape, len(bias))
    )
    return _add_sum(writer, name, gathered, 2, bias, scale)


def _add_concatenation(writer: FlatbufferWriter, name: str, parts: Sequence[Tensor]) -> Tensor:
    if len(parts) == 1:
        return parts[0]
    *outer, _ = parts[0].shape
    output = _make_tensor_like(parts[0], name, *outer, sum(part.shape[-1] for part in parts))
    return writer.add_operator(_CONCATENATION, parts, output, Axis=len(outer))


def _add_dense(
    writer: FlatbufferWriter, name: str, source: Tensor, layer: Dense, bits: int, zero_point: int = 0
) -> Tensor:
    """Add `layer` with a weight scale of 2**-`bits`, without the weights of inputs beyond the size of `source`."""
    assert source.scale
    scale = source.scale * 2.0**-bits
    weights = writer.add_constant(f"{name}_weights", layer.weights[:, : np.prod(source.shape)], 2.0**-bits)
    output = Tensor(name, (1, len(layer.bias)), "int8", scale * 2.0**layer.shift, zero_point)
    return writer.add_operator(
        _DENSE, [source, weights, writer.add_constant(f"{name}_bias", layer.bias, scale)], output
    )


@singledispatch
def _write_subgraph(graph: Encoder, writer: FlatbufferWriter, shape: Shape) -> None:
    """Add the operators of `graph` for inputs of `shape`. Each architecture registers an implementation."""
    raise NotImplementedError(graph.architecture)


@_write_subgraph.register
def _write_compact(graph: CompactEncoder, writer: FlatbufferWriter, shape: Shape) -> None:
    rows, layer, sums = Tensor("rows", (1, shape.positions, TAPS), "int32"), graph.convolution, []
    for index, start in enumerate(range(0, len(layer.bias), FILTER_BLOCK)):
        block = slice(start, start + FILTER_BLOCK)
        active = _add_convolution(writer, f"active{index}", rows, layer.weights[:, :, block], layer.bias[block], 1)
        sums.append(
            _add_sum(writer, f"sums{index}", active, 1, np.zeros_like(layer.bias[block]), 2.0**graph.pool_shift)
        )
    writer.end_graph(
        [rows], _add_dense(writer, "embedding", _add_concatenation(writer, "pooled", sums), graph.dense, 0)
    )


def _add_lstm(writer: FlatbufferWriter, name: str, vectors: Tensor, layer: lstm.Lstm, last: Tensor) -> Tensor:
    def add_gate_constants(part: str, values: NDArray[np.integer], bits: int) -> list[Tensor]:
        gates = np.split(values, lstm.GATES)
        return [writer.add_constant(f"{name}_{part}{index}", gate, 2.0**-bits) for index, gate in enumerate(gates)]

    hidden = Tensor(f"{name}_hidden", (1, smaller.HIDDEN), "int8", 2.0**-lstm.HIDDEN_BITS, variable=True)
    cell = Tensor(f"{name}_cell", hidden.shape, "int16", 2.0**-lstm.CELL_BITS, variable=True)
    inputs = [
        vectors,
        *add_gate_constants("inputs", layer.inputs.weights, lstm.INPUT_WEIGHT_BITS),
        *add_gate_constants("recurrent", layer.recurrent, lstm.RECURRENT_WEIGHT_BITS),
        *[None] * 3,  # no peepholes
        *add_gate_constants("bias", layer.inputs.bias, lstm.WORD_BITS + lstm.INPUT_WEIGHT_BITS),
        *[None] * 2,  # no projection
        hidden,
        cell,
        *[None] * 4,  # no layer normalisation
    ]
    # LiteRT takes the hidden state's scale from the fifth of these. TFLite Micro ignores them.
    scales = [_make_tensor_like(hidden, f"intermediate{index}", 0) for index in range(5)]
    states = _make_tensor_like(hidden, f"{name}_states", *vectors.shape[:2], smaller.HIDDEN)
    tanh, cell_clip = tflite.ActivationFunctionType.TANH, 2.0 ** (15 - lstm.CELL_BITS)  # CMSIS-NN clips even to zero
    writer.add_operator(_LSTM, inputs, states, scales, FusedActivationFunction=tanh, CellClip=cell_clip)
    return writer.add_operator(
        _GATHER, [states, last], _make_tensor_like(hidden, f"{name}_last", 1, 1, smaller.HIDDEN), Axis=1
    )


@_write_subgraph.register
def _write_bilstm(graph: BiLstmEncoder, writer: FlatbufferWriter, shape: Shape) -> None:
    rows, last = Tensor("rows", (1, shape.positions, smaller.WIDTH), "int32"), Tensor("last_word", (1,), "int32")
    no_bias = np.zeros(smaller.FILTERS, np.int32)
    active = _add_convolution(writer, "active", rows, graph.taps[:, :PAD], no_bias, 2.0**-smaller.TAP_BITS)
    letter_branch = _add_dense(writer, "spelling", active, graph.letters, smaller.DENSE_BITS, _UNSIGNED_ZERO_POINT)

    table, orders, states = writer.add_constant("word_vectors", graph.word_vectors, 2.0**-lstm.WORD_BITS), [], []
    for name, layer in (("forward", graph.forward), ("backward", graph.backward)):
        orders.append(Tensor(f"{name}_words", (1, shape.words), "int32"))
        vectors = _make_tensor_like(table, f"{name}_vectors", 1, shape.words, smaller.WORD_SIZE)
        states.append(_add_lstm(writer, name, writer.add_operator(_GATHER, [table, orders[-1]], vectors), layer, last))
    word_branch = _add_dense(
        writer,
        "meaning",
        _add_concatenation(writer, "states", states),
        graph.words,
        smaller.DENSE_BITS,
        _UNSIGNED_ZERO_POINT,
    )

    output = _add_dense(
        writer,
        "output",
        _add_concatenation(writer, "branches", [letter_branch, word_branch]),
        graph.output_layer,
        smaller.DENSE_BITS,
    )
    embedding = writer.add_operator(_NORMALISE, [output], Tensor("embedding", output.shape, "int8", 2.0**-L2_NORM_BITS))
    writer.end_graph([rows, *orders, last], embedding)


def write_graphs(graph: Encoder, shapes: Sequence[Shape]) -> FlatbufferWriter:
    """Return a writer that contains one subgraph of `graph` for each of `shapes`."""
    writer = FlatbufferWriter()
    for shape in shapes:
        _write_subgraph(graph, writer, shape)
    return writer


def write_tflite(graph: Encoder) -> bytes:
    """Return `model.tflite`: one subgraph of the largest shape."""
    return write_graphs(graph, [get_max_shape(graph)]).serialize_model()[0]
