"""Helpers for the tests of both encoder architectures and both back ends."""

import platform
import random
import string
from functools import cache

import numpy as np
import pytest

from byname.harness.interpreter import create_tflm_encoder
from byname.model.encode import to_encoder_symbols
from byname.model.encoders import lstm, smaller
from byname.model.encoders.layers import LETTERS, Dense
from byname.model.encoders.smaller import HIDDEN, BiLstmEncoder, Vocabulary, hash_vocabulary_word
from byname.model.tflite.export import write_tflite

needs_tflm = pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64"), reason="tflite-micro is built for x86-64 Linux only"
)


@cache
def create_random_bilstm_encoder():
    """Return a BiLSTM encoder whose weights saturate some gates, cells and activations.

    Its vocabulary has every word of one or two letters, and random hashes up to its capacity.
    """
    rng = np.random.default_rng(0)

    def generate_weights(outputs, inputs, deviation):
        sizes = deviation * rng.choice([0.3, 1, 3], (outputs, 1))
        return (rng.normal(size=(outputs, inputs)) * sizes).round().clip(-127, 127).astype(np.int8)

    def generate_dense(inputs, outputs, shift, deviation, bias):
        return Dense(
            generate_weights(outputs, inputs, deviation), rng.integers(-bias, bias, outputs).astype(np.int32), shift
        )

    def generate_lstm():
        inputs = generate_dense(smaller.WORD_SIZE, 4 * HIDDEN, lstm.INPUT_SHIFT, 30, 20_000)
        inputs.bias.reshape(4, -1)[:, :16] = 70_000  # these cells grow by 1 a word, until they are clipped
        inputs.bias.reshape(4, -1)[2, :8] = -70_000
        recurrent = generate_weights(4 * HIDDEN, HIDDEN, 5)
        recurrent[16:32] = 0
        recurrent[16:32, :8], recurrent[16:32, 8:16] = -127, 127
        return lstm.Lstm(inputs, recurrent)

    letters = ["", *string.ascii_lowercase]
    known = {hash_vocabulary_word(to_encoder_symbols(a + b)) for a in letters[1:] for b in letters}
    hashes = sorted([*known, *rng.choice(1 << 32, smaller.VOCABULARY - len(known), replace=False)])
    return BiLstmEncoder(
        generate_weights(smaller.WIDTH * smaller.ROWS, smaller.FILTERS, 40).reshape(smaller.WIDTH, smaller.ROWS, -1),
        generate_dense(*smaller.LETTERS_LAYER, 12, 9999),
        Vocabulary(np.array(hashes, np.uint32)),
        generate_weights(smaller.VOCABULARY + 1, smaller.WORD_SIZE, 40),
        generate_lstm(),
        generate_lstm(),
        generate_dense(*smaller.WORDS_LAYER, 25, 9999),
        generate_dense(*smaller.OUTPUT_LAYER, 10, 9999),
    )


def generate_symbol_rows(length, rng):
    """Return two rows of `length` symbols: one with few words, and one with many."""
    symbols = rng.integers(0, LETTERS, (2, length)).astype(np.uint8)
    symbols[1, rng.random(length) < 0.3] = 0
    return symbols


def generate_mentions_of_every_length():
    """Yield mentions of 1 to 66 characters, with more words than the encoder reads in the longest."""
    rng, letters = random.Random(2), "bcdfghjklmnpqrstwz"
    for length in range(1, 67):
        yield "".join(" " if index % (3 + length % 5) == 2 else rng.choice(letters) for index in range(length)).strip()


def assert_tflm_equals_numpy(graph, longest):
    interpreter, rng = create_tflm_encoder(write_tflite(graph), graph), np.random.default_rng(1)
    for length in range(1, longest + 1):
        symbols = generate_symbol_rows(length, rng)
        expected = graph(symbols)
        assert expected.any()
        np.testing.assert_array_equal(interpreter(symbols), expected)
