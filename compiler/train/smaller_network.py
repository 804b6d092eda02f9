"""The BiLSTM encoder in PyTorch: in floating point, or with every weight and activation rounded to 8 bits."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import embedding, embedding_bag, linear, pad

from ..model.encode import pad_symbols, to_encoder_symbols
from ..model.encoders import lstm
from ..model.encoders import smaller as shape
from ..model.encoders.layers import PAD, Dense
from ..model.encoders.lstm import GATES, Lstm
from ..model.encoders.smaller import (
    BRANCH_BITS,
    DENSE_BITS,
    FILTERS,
    HIDDEN,
    OUTPUT_BITS,
    ROWS,
    TAP_BITS,
    WIDTH,
    BiLstmEncoder,
    Vocabulary,
)

_POSITION_BLOCK = 8  # blocks past the end of a text are skipped
_BIAS_LIMIT = 8


class _Weights(nn.Module):
    """Weights with a scale of 2**-`bits`."""

    def __init__(self, size: tuple[int, ...], deviation: float, bits: int) -> None:
        super().__init__()
        self.values, self.bits = nn.Parameter(torch.randn(size) * deviation), bits

    def forward(self, quantised: bool) -> Tensor:
        return _round_to_grid(self.values, self.bits) if quantised else self.values

    def to_integers(self) -> NDArray[np.int8]:
        return (self.values.detach() * (1 << self.bits)).round().numpy().astype(np.int8)

    def load_weights(self, to_integers: NDArray[np.int8]) -> None:
        self.values.copy_(torch.tensor(to_integers) / (1 << self.bits))


class _Dense(nn.Module):
    def __init__(
        self, inputs: int, outputs: int, shift: int, deviation: float, input_bits: int, bits: int = DENSE_BITS
    ) -> None:
        super().__init__()
        self.weights, self.bias = _Weights((outputs, inputs), deviation, bits), nn.Parameter(torch.zeros(outputs))
        self.sum_bits, self.shift = input_bits + bits, shift

    def export_layer(self) -> Dense:
        bias = (self.bias.detach() * (1 << self.sum_bits)).round().numpy().astype(np.int32)
        return Dense(self.weights.to_integers(), bias, self.shift)

    def load_weights(self, dense: Dense) -> None:
        self.weights.load_weights(dense.weights)
        self.bias.copy_(torch.tensor(dense.bias) / (1 << self.sum_bits))


def _round_to_grid(values: Tensor, bits: int) -> Tensor:
    """Round `values` to multiples of 2**-`bits`, with a straight-through gradient."""
    with torch.no_grad():
        error = (values * (1 << bits)).round_().div_(1 << bits).sub_(values)
    return values + error


def _apply_activation(values: Tensor, bits: int, lowest: int, quantised: bool) -> Tensor:
    """Clamp `values` to the 256 steps from `lowest`; 0 makes it a ReLU."""
    values = nn.functional.hardtanh(values, lowest / (1 << bits), (lowest + 255) / (1 << bits))
    return _round_to_grid(values, bits) if quantised else values


class _Lstm(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.inputs = _Dense(
            shape.WORD_SIZE, GATES * HIDDEN, lstm.INPUT_SHIFT, 0.2, lstm.WORD_BITS, lstm.INPUT_WEIGHT_BITS
        )
        self.recurrent = _Weights((GATES * HIDDEN, HIDDEN), 0.02, lstm.RECURRENT_WEIGHT_BITS)
        with torch.no_grad():
            self.inputs.bias[HIDDEN : 2 * HIDDEN] = 1  # forget gate bias

    def forward(self, vectors: Tensor, texts: list[list[int]], quantised: bool) -> Tensor:
        """The last hidden state of each text, of which those with the most words come first."""
        weights, recurrent = self.inputs.weights(quantised), self.recurrent(quantised)
        hidden, cell, finished = torch.zeros(len(texts), HIDDEN), torch.zeros(len(texts), HIDDEN), []
        steps = [[text[step] for text in texts if len(text) > step] for step in range(len(texts[0]))]
        words = embedding(torch.tensor([row for step in steps for row in step]), vectors)
        for step, inputs in enumerate(torch.split(words, [*map(len, steps)])):
            finished.append(hidden[len(inputs) :])
            gates = linear(inputs, weights, self.inputs.bias)
            if step:
                gates = gates.addmm(hidden[: len(inputs)], recurrent.T)
            input_gate, forget_gate, cell_gate, output_gate = gates.chunk(GATES, dim=1)
            cell = forget_gate.sigmoid() * cell[: len(inputs)] + input_gate.sigmoid() * cell_gate.tanh()
            hidden = _apply_activation(output_gate.sigmoid() * cell.tanh(), lstm.HIDDEN_BITS, -128, quantised)
        return torch.cat([hidden, *reversed(finished)])

    def clamp_parameters(self) -> None:
        """Rounding may add half a step to each weight."""
        max_row_sum = (lstm.RECURRENT_LIMIT - HIDDEN / 2) / (1 << lstm.RECURRENT_WEIGHT_BITS)
        self.recurrent.values.mul_((max_row_sum / self.recurrent.values.abs().sum(1, keepdim=True)).clamp(max=1))

    def export_layer(self) -> Lstm:
        return Lstm(self.inputs.export_layer(), self.recurrent.to_integers())

    def load_weights(self, layer: Lstm) -> None:
        self.inputs.load_weights(layer.inputs)
        self.recurrent.load_weights(layer.recurrent)


class BiLstmNetwork(nn.Module):
    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.vocabulary, self.quantised = vocabulary, False
        self.taps = _Weights((WIDTH, ROWS, FILTERS), 0.45, TAP_BITS)
        self.letters = _Dense(*shape.LETTERS_LAYER, 0.02, TAP_BITS)
        self.word_vectors = _Weights((len(vocabulary.hashes) + 1, shape.WORD_SIZE), 0.1, lstm.WORD_BITS)
        self.forwards, self.backwards = _Lstm(), _Lstm()
        self.words = _Dense(*shape.WORDS_LAYER, 0.04, lstm.HIDDEN_BITS)
        self.output = _Dense(*shape.OUTPUT_LAYER, 0.05, BRANCH_BITS)
        with torch.no_grad():
            # Neighbouring positions start with equal weights, which tolerates small shifts of a letter.
            by_position = self.letters.weights.values.view(shape.LETTER_OUTPUTS, shape.POSITIONS, FILTERS)
            for position in range(1, shape.POSITIONS):
                by_position[:, position] = 0.96 * by_position[:, position - 1] + 0.28 * by_position[:, position]
            self.letters.weights.values.mul_(2.5)
        self.clamp_parameters()

    def _run_letter_branch(self, texts: list[bytes]) -> Tensor:
        """The longest text comes first."""
        taps = self.taps(self.quantised)
        table = pad(taps[:, :PAD], (0, 0, 0, 1)).flatten(0, 1)
        blocks = torch.split(self.letters.weights(self.quantised), _POSITION_BLOCK * FILTERS, dim=1)
        symbols = pad_symbols(texts, len(texts[0]) + _POSITION_BLOCK + WIDTH)
        rows = np.lib.stride_tricks.sliding_window_view(symbols, WIDTH, axis=1) + np.arange(WIDTH) * (PAD + 1)
        total = self.letters.bias.expand(0, -1)
        for start in reversed(range(0, len(texts[0]), _POSITION_BLOCK)):
            active_count = sum(len(text) > start for text in texts)
            windows = torch.from_numpy(rows[:active_count, start : start + _POSITION_BLOCK].reshape(-1, WIDTH))
            active = _apply_activation(embedding_bag(windows, table, mode="sum"), TAP_BITS, 0, False).view(
                active_count, -1
            )
            total = pad(total, (0, 0, 0, active_count - len(total))).addmm(active, blocks[start // _POSITION_BLOCK].T)
        return total + self.letters.bias

    def _run_word_branch(self, texts: list[bytes]) -> Tensor:
        words = [self.vocabulary(text) for text in texts]
        order = sorted(range(len(words)), key=lambda index: -len(words[index]))
        vectors = self.word_vectors(self.quantised)
        states = [
            layer(vectors, [words[index][::direction] for index in order], self.quantised)
            for layer, direction in ((self.forwards, 1), (self.backwards, -1))
        ]
        total = linear(torch.cat(states, dim=1), self.words.weights(self.quantised), self.words.bias)
        return total.index_select(0, torch.tensor(order).argsort())

    def forward(self, texts: Sequence[str]) -> Tensor:
        """The output before it is normalised, in the steps of its to_integers."""
        symbols = [to_encoder_symbols(text) for text in texts]
        order = sorted(range(len(symbols)), key=lambda index: -len(symbols[index]))
        symbols = [symbols[index] for index in order]
        branches = torch.cat([self._run_letter_branch(symbols), self._run_word_branch(symbols)], dim=1)
        active = _apply_activation(branches, BRANCH_BITS, 0, self.quantised)
        total = linear(active, self.output.weights(self.quantised), self.output.bias)
        outputs = _apply_activation(total, OUTPUT_BITS, -128, self.quantised) * (1 << OUTPUT_BITS)
        return outputs.index_select(0, torch.tensor(order).argsort())

    def _list_weights(self) -> Iterator[_Weights]:
        return (module for module in self.modules() if isinstance(module, _Weights))

    def compute_grid_penalty(self) -> Tensor:
        """Return the absolute-cosine regulariser (Nguyen et al., 2020), which is 0 if all weights are on the grid."""
        cosines = [(layer.values * (math.pi * (1 << layer.bits))).cos().abs() for layer in self._list_weights()]
        return 1 - torch.stack([part.sum() for part in cosines]).sum() / sum(part.numel() for part in cosines)

    @torch.no_grad()
    def clamp_parameters(self) -> None:
        for layer in self._list_weights():
            layer.values.clamp_(-127 / (1 << layer.bits), 127 / (1 << layer.bits))
        for dense in (module for module in self.modules() if isinstance(module, _Dense)):
            dense.bias.clamp_(-_BIAS_LIMIT, _BIAS_LIMIT)
        self.forwards.clamp_parameters()
        self.backwards.clamp_parameters()

    @torch.no_grad()
    def load_encoder(self, graph: BiLstmEncoder) -> None:
        self.taps.load_weights(graph.taps)
        self.letters.load_weights(graph.letters)
        self.word_vectors.load_weights(graph.word_vectors)
        self.forwards.load_weights(graph.forward)
        self.backwards.load_weights(graph.backward)
        self.words.load_weights(graph.words)
        self.output.load_weights(graph.output_layer)

    def export_encoder(self) -> BiLstmEncoder:
        return BiLstmEncoder(
            self.taps.to_integers(),
            self.letters.export_layer(),
            self.vocabulary,
            self.word_vectors.to_integers(),
            self.forwards.export_layer(),
            self.backwards.export_layer(),
            self.words.export_layer(),
            self.output.export_layer(),
        )
