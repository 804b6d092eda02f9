"""The encoder of McGowan et al., "SmallER" (2021): a convolution over letters beside a BiLSTM over words."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from .layers import PAD, Arrays, Dense, l2_normalize, saturate_int8
from .lstm import HIDDEN_BITS, Lstm

COLUMNS = 100
ROWS = 30  # space and a to z; then the paper's period, apostrophe and unknown, which the normaliser removes
WIDTH = 3
FILTERS = 32
POSITIONS = COLUMNS - WIDTH + 1
LETTER_OUTPUTS = 512
VOCABULARY = 10_000
WORD_SIZE = 30
MAX_WORDS = 16
HIDDEN = 256  # not stated in the paper; this value yields its three million weights
WORD_OUTPUTS = 256
DIMENSIONS = 512
OUTPUT_LAYER_NAME = "joint"  # in model format 1

# Fraction bits: each scale is 2**-BITS.
TAP_BITS = 6  # the convolution's weights, and its outputs
DENSE_BITS = 8  # the dense layers' weights
BRANCH_BITS = 5  # the two branches' outputs
OUTPUT_BITS = 4  # the output, before it is normalised

# Each dense layer's inputs, outputs and shift.
LETTERS_LAYER = POSITIONS * FILTERS, LETTER_OUTPUTS, TAP_BITS + DENSE_BITS - BRANCH_BITS
WORDS_LAYER = 2 * HIDDEN, WORD_OUTPUTS, HIDDEN_BITS + DENSE_BITS - BRANCH_BITS
OUTPUT_LAYER = LETTER_OUTPUTS + WORD_OUTPUTS, DIMENSIONS, BRANCH_BITS + DENSE_BITS - OUTPUT_BITS


@lru_cache(maxsize=1 << 16)
def hash_vocabulary_word(word: bytes) -> int:
    """Return the 32-bit FNV-1a hash of `word`."""
    value = 0x811C9DC5
    for symbol in word:
        value = (value ^ symbol) * 0x01000193 & 0xFFFFFFFF
    return value


def hash_vocabulary_words(symbols: bytes) -> list[int]:
    """Return the hashes of the first MAX_WORDS words. An empty text has one empty word, so the LSTM takes a step."""
    words = [word for word in symbols.rstrip(bytes([PAD])).split(b"\0") if word] or [b""]
    return [hash_vocabulary_word(word) for word in words[:MAX_WORDS]]


@dataclass(frozen=True)
class Vocabulary:
    hashes: NDArray[np.uint32]  # ascending. The word at index n has row n + 1, and an unknown word has row 0

    @cached_property
    def _rows(self) -> dict[int, int]:
        return {value: row for row, value in enumerate(self.hashes.tolist(), 1)}

    def __call__(self, symbols: bytes) -> list[int]:
        return [self._rows.get(value, 0) for value in hash_vocabulary_words(symbols)]


@dataclass(frozen=True)
class BiLstmEncoder:
    taps: NDArray[np.int8]  # [WIDTH, ROWS, FILTERS]. There is no bias, so blank columns produce zeros
    letters: Dense
    vocabulary: Vocabulary
    word_vectors: NDArray[np.int8]  # [words + 1, WORD_SIZE]
    forward: Lstm
    backward: Lstm
    words: Dense
    output_layer: Dense

    architecture: ClassVar[str] = "smaller"
    dimensions: ClassVar[int] = DIMENSIONS
    tap_offsets: ClassVar[range] = range(WIDTH)
    max_positions: ClassVar[int] = POSITIONS
    max_words: ClassVar[int] = MAX_WORDS

    @cached_property
    def tap_rows(self) -> NDArray[np.int8]:
        """[WIDTH, symbol, FILTERS], where PAD is a blank column."""
        return np.pad(self.taps[:, :PAD], ((0, 0), (0, 1), (0, 0)))

    def _run_letter_branch(self, symbols: NDArray[np.uint8]) -> NDArray[np.integer]:
        positions = min(symbols.shape[1], POSITIONS)
        padded = np.pad(symbols, ((0, 0), (0, WIDTH - 1)), constant_values=PAD)
        windows = [rows[padded[:, tap : tap + positions]] for tap, rows in enumerate(self.tap_rows)]
        return self.letters(np.sum(windows, axis=0, dtype=np.int16).clip(0, 255).reshape(len(symbols), -1))

    def _run_word_branch(self, symbols: NDArray[np.uint8]) -> NDArray[np.integer]:
        texts = [self.vocabulary(text.tobytes()) for text in symbols]
        states = np.empty((len(texts), 2 * HIDDEN), np.int8)
        for word_count in set(map(len, texts)):
            indexes = [index for index, text in enumerate(texts) if len(text) == word_count]
            vectors = self.word_vectors[np.array([texts[index] for index in indexes])]
            states[indexes] = np.hstack([self.forward(vectors), self.backward(vectors[:, ::-1])])
        return self.words(states)

    def __call__(self, symbols: NDArray[np.uint8]) -> NDArray[np.int8]:
        """[texts, at most COLUMNS] to [texts, DIMENSIONS]."""
        assert symbols.shape[1] <= COLUMNS
        branches = np.hstack([self._run_letter_branch(symbols), self._run_word_branch(symbols)]).clip(0, 255)
        return l2_normalize(saturate_int8(self.output_layer(branches)))

    def to_arrays(self) -> Arrays:
        return {
            "taps": self.taps,
            **self.letters.to_arrays("letters"),
            "vocabulary": self.vocabulary.hashes,
            "word_vectors": self.word_vectors,
            **self.forward.inputs.to_arrays("forward"),
            "forward_recurrent": self.forward.recurrent,
            **self.backward.inputs.to_arrays("backward"),
            "backward_recurrent": self.backward.recurrent,
            **self.words.to_arrays("words"),
            **self.output_layer.to_arrays(OUTPUT_LAYER_NAME),
        }
