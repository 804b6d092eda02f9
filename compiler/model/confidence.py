"""The confidence model: two small integer networks that give the log-odds of a candidate against "none of these"."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np
from numpy.typing import NDArray

from ..text.key_hash import hash_key
from .encoders.graph_file import check_array
from .encoders.layers import Arrays

# With these limits, every sum fits 32 bits.
HIDDEN_UNITS = 16
FEATURE_LIMIT = 1023
HIDDEN_BIAS_LIMIT = 1 << 29
HIDDEN_SHIFT = 6
ACTIVATION_LIMIT = 8191
OUTPUT_WEIGHT_LIMIT = 8191
OUTPUT_SHIFT = 13
LOG_ODDS_LIMIT = 1023

KNOWN_WORD_PROBES = 3
KNOWN_WORD_PROBE_SHIFT = 8  # between the hash bits of one probe and the next
MAX_KNOWN_WORD_BYTES = 8192


class Feature(IntEnum):
    """The inputs of the candidate network. The first is also added to its output."""

    HALF_SCORE = 0
    SELF_SCORE = auto()  # the mention's alignment with itself
    PHONEME_PENALTY = auto()
    CODE_DISTANCE = auto()
    CATALOG_BITS = auto()  # the bit length of the entry count
    MARGIN = auto()  # over the best competitor
    DENSITY = auto()  # how far the third candidate is behind the first
    WORDS_ELSEWHERE = auto()  # words of the mention that only other candidates have
    SHARING_COUNT = auto()  # candidates with a word of the mention that this one has too
    LOSS_RATE = auto()  # alignment loss for each unshared symbol
    PHONEME_RATE = auto()  # likewise for the phoneme penalty
    FIRST_COMPARISON_FIELD = auto()  # the fields of `Comparison`, and then the bits of the candidate's flags


class FusionFeature(IntEnum):
    """The inputs of the fusion network, for one entry and an N-best list. A mean is weighted by hypothesis."""

    MEAN_LOG_ODDS = 0
    FIRST_LOG_ODDS = auto()
    MAX_LOG_ODDS = auto()
    MEAN_PROBABILITY = auto()
    EXACT_WEIGHT = auto()  # of the hypotheses that are exactly its name
    OTHER_EXACT_WEIGHT = auto()  # the highest of another entry
    OTHER_PROBABILITY = auto()  # the highest MEAN_PROBABILITY of another entry
    MARGIN = auto()  # in MEAN_LOG_ODDS, over the best other entry
    FIRST_WEIGHT = auto()
    HYPOTHESIS_COUNT = auto()
    HAS_SCORES = auto()
    CATALOG_BITS = auto()


COMPARISON_FIELDS = 12
FLAG_FEATURES = 13
CANDIDATE_FEATURES = Feature.FIRST_COMPARISON_FIELD + COMPARISON_FIELDS + FLAG_FEATURES
FUSION_FEATURES = len(FusionFeature)


@dataclass(frozen=True)
class Network:
    weights: NDArray[np.int16]  # [HIDDEN_UNITS, features]
    biases: NDArray[np.int32]  # of the hidden units, and then of the output
    output_weights: NDArray[np.int16]

    def compute_activations(self, features: NDArray[np.int64]) -> NDArray[np.int64]:
        sums = features @ self.weights.T + self.biases[:-1]
        activations: NDArray[np.int64] = np.minimum(np.maximum(sums, 0) >> HIDDEN_SHIFT, ACTIVATION_LIMIT)
        return activations

    def compute_log_odds(self, features: Sequence[int]) -> int:
        """Return the output for `features`, each within ±FEATURE_LIMIT, in sixteenths of a nat."""
        activations = self.compute_activations(np.array(features, np.int64))
        output = int(activations @ self.output_weights + self.biases[-1]) >> OUTPUT_SHIFT
        return max(-LOG_ODDS_LIMIT, min(features[0] + output, LOG_ODDS_LIMIT))


def get_word_bits(word: str, filter_size: int) -> list[int]:
    """Return the bits of `word` in a Bloom filter of `filter_size` bytes, a power of two."""
    word_hash = hash_key(word)
    return [(word_hash >> probe * KNOWN_WORD_PROBE_SHIFT) % (8 * filter_size) for probe in range(KNOWN_WORD_PROBES)]


@dataclass(frozen=True)
class Confidence:
    candidate: Network  # for one transcript
    fusion: Network  # for an N-best list, from the first one's outputs
    known_words: bytes  # a Bloom filter of the common words that a recognizer rarely writes by mistake

    def is_known_word(self, word: str) -> bool:
        return all(self.known_words[bit >> 3] >> (bit & 7) & 1 for bit in get_word_bits(word, len(self.known_words)))

    def to_arrays(self) -> Arrays:
        networks = {"candidate": self.candidate, "fusion": self.fusion}
        arrays = {
            f"{name}_{part}": array for name, network in networks.items() for part, array in vars(network).items()
        }
        return arrays | {"known_words": np.frombuffer(self.known_words, np.uint8)}


def _read_network(arrays: Arrays, name: str, feature_count: int) -> Network:
    return Network(
        check_array(arrays, f"{name}_weights", np.int16, (HIDDEN_UNITS, feature_count), 1 << 15),
        check_array(arrays, f"{name}_biases", np.int32, (HIDDEN_UNITS + 1,), HIDDEN_BIAS_LIMIT),
        check_array(arrays, f"{name}_output_weights", np.int16, (HIDDEN_UNITS,), OUTPUT_WEIGHT_LIMIT),
    )


def read_confidence(arrays: Arrays) -> Confidence:
    """Return the confidence model in the arrays of a model file. Raise ValueError if it is malformed."""
    known_words = arrays["known_words"].tobytes()
    if len(known_words).bit_count() != 1 or len(known_words) > MAX_KNOWN_WORD_BYTES:
        raise ValueError(
            f"known_words must be a power of two up to {MAX_KNOWN_WORD_BYTES} bytes, got {len(known_words)}"
        )
    return Confidence(
        _read_network(arrays, "candidate", CANDIDATE_FEATURES),
        _read_network(arrays, "fusion", FUSION_FEATURES),
        known_words,
    )


def create_neutral_confidence(known_words: bytes = b"\0") -> Confidence:
    """Return an untrained model, whose networks output their first feature."""
    candidate, fusion = (
        Network(
            np.zeros((HIDDEN_UNITS, count), np.int16),
            np.zeros(HIDDEN_UNITS + 1, np.int32),
            np.zeros(HIDDEN_UNITS, np.int16),
        )
        for count in (CANDIDATE_FEATURES, FUSION_FEATURES)
    )
    return Confidence(candidate, fusion, known_words)
