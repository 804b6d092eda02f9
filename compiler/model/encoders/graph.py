"""The interface of a quantised encoder, and the compact architecture."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from ...core.limits import CODE_BITS, MAX_SYMBOLS
from .layers import LETTERS, PAD, Arrays, Dense, rescale, saturate_int8
from .smaller import Vocabulary

__all__ = [
    "BIAS_LIMIT",
    "LETTERS",
    "PAD",
    "TAPS",
    "TAP_LIMIT",
    "CompactEncoder",
    "Convolution",
    "EncodeFunction",
    "Encoder",
]

TAPS = 5
TAP_LIMIT = 25  # five taps of -25 to 25 span one byte, so a 32-bit add serves four filters
BIAS_LIMIT = 125

EncodeFunction = Callable[[NDArray[np.uint8]], NDArray[np.int8]]  # an encoder, or an interpreter that runs one


class Encoder(Protocol):
    """A quantised encoder. NumPy, the `.tflite` writer and the C generator read the same layers."""

    architecture: ClassVar[str]  # the value of --arch
    dimensions: ClassVar[int]  # of an embedding
    tap_offsets: ClassVar[range]  # the symbols that the convolution reads, relative to each position
    max_positions: ClassVar[int]
    max_words: ClassVar[int]  # 0 without a word branch

    @property
    def vocabulary(self) -> Vocabulary | None:
        """The words of the word branch, if there is one."""

    def __call__(self, symbols: NDArray[np.uint8]) -> NDArray[np.int8]:
        """Encode `symbols` [texts, positions] to embeddings [texts, dimensions]."""

    def to_arrays(self) -> Arrays:
        """Return the weights by their names in the model file. The model hash depends on their order."""


@dataclass(frozen=True)
class Convolution:
    """Width TAPS over one-hot letters, with a multiplier of 1 and a ReLU."""

    weights: NDArray[np.int8]  # [TAPS, LETTERS, filters], within TAP_LIMIT
    bias: NDArray[np.int32]  # [filters], within BIAS_LIMIT

    def __call__(self, symbols: NDArray[np.uint8]) -> NDArray[np.int16]:
        """Map [texts, positions] to [texts, positions, filters]. PAD adds nothing, and its output is 0."""
        rows = np.pad(self.weights, ((0, 0), (0, 1), (0, 0)))
        padded = np.pad(symbols, ((0, 0), (TAPS // 2, TAPS // 2)), constant_values=PAD)
        total = rows[0, padded[:, : symbols.shape[1]]]
        for tap in range(1, TAPS):
            total += rows[tap, padded[:, tap : tap + symbols.shape[1]]]
        active: NDArray[np.int16] = np.maximum(total + self.bias.astype(np.int16), 0)
        active[symbols == PAD] = 0
        return active


@dataclass(frozen=True)
class CompactEncoder:
    """The default encoder: a convolution, a sum over positions, and a dense layer."""

    convolution: Convolution
    pool_shift: int
    dense: Dense

    architecture: ClassVar[str] = "compact"
    dimensions: ClassVar[int] = CODE_BITS
    tap_offsets: ClassVar[range] = range(-(TAPS // 2), TAPS // 2 + 1)
    max_positions: ClassVar[int] = MAX_SYMBOLS
    max_words: ClassVar[int] = 0
    vocabulary: ClassVar[None] = None

    def __call__(self, symbols: NDArray[np.uint8]) -> NDArray[np.int8]:
        """[texts, at most MAX_SYMBOLS] to [texts, CODE_BITS]."""
        assert symbols.shape[1] <= MAX_SYMBOLS
        total = self.convolution(symbols).sum(axis=1, dtype=np.int16)
        return saturate_int8(self.dense(np.minimum(rescale(total.astype(np.int64), self.pool_shift), 255)))

    def to_arrays(self) -> Arrays:
        return {
            "convolution_weights": self.convolution.weights,
            "convolution_bias": self.convolution.bias,
            **self.dense.to_arrays("dense"),
            "shifts": np.array([self.pool_shift, self.dense.shift], np.int32),
        }
