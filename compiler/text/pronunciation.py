"""The G2P tables: a decision tree for each letter, and the substitution costs of phonemes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..languages import load_toml

PHONEMES: str = load_toml("lexicon.toml")["phonemes"]  # numbered from 1; 0 is none
MAX_LETTER_PHONEMES = 3
MAX_PHONEME_COST = 32  # of substituting an unrelated phoneme

# A node tests whether one feature of a letter is in one of the sets. The features are the letters at these
# offsets, the distances to the word's start and end, and the last phoneme of the preceding letter.
OFFSETS = (-3, -2, -1, 1, 2, 3, 4)
MAX_EDGE_DISTANCE = 7
FEATURES = len(OFFSETS) + 3
# A node is feature << 28 | set << 22 | yes << 14 | no. A branch below LEAVES is a leaf: a row of `leaves`.
# Otherwise `yes` leads to the next node, and `no` to node `no - LEAVES`.
LEAVES = 128


@dataclass(frozen=True)
class Pronunciation:
    roots: NDArray[np.uint16]  # a branch for each letter; empty in a model without G2P
    nodes: NDArray[np.uint32]
    sets: NDArray[np.uint32]  # a bit for each value
    leaves: NDArray[np.uint8]  # [leaves, MAX_LETTER_PHONEMES], zero-padded
    costs: NDArray[np.uint8]  # [phonemes, phonemes]; row and column 0 are the deletion costs

    def __bool__(self) -> bool:
        return len(self.roots) > 0

    @cached_property
    def lists(self) -> tuple[list[int], list[int], list[int], list[bytes], list[list[int]]]:
        """The tables as lists, which Python indexes faster than arrays."""
        leaves = [leaf.tobytes().rstrip(b"\0") for leaf in self.leaves]
        return self.roots.tolist(), self.nodes.tolist(), self.sets.tolist(), leaves, self.costs.tolist()

    @cached_property
    def word_cache(self) -> dict[str, bytes]:
        """The phonemes of each word converted so far."""
        return {}

    def check_tables(self) -> None:
        """Raise ValueError unless every branch leads forward and stays within the tables. The runtime does not
        check."""
        if not self:
            return
        nodes, indexes = self.nodes.astype(np.int64), np.arange(len(self.nodes))
        yes, no, phoneme_count = nodes >> 14 & 0xFF, nodes & 0x3FFF, len(PHONEMES) + 1
        branches = np.concatenate([self.roots, no, np.where(yes < LEAVES, yes, indexes + 1 + LEAVES)])
        is_valid = (
            (self.roots.shape, self.costs.shape, self.leaves.shape[1:])
            == ((26,), (phoneme_count, phoneme_count), (MAX_LETTER_PHONEMES,))
            and (np.where(branches < LEAVES, len(self.leaves), LEAVES + len(nodes)) > branches).all()
            and ((no < LEAVES) | (no > indexes + LEAVES)).all()
            and (nodes >> 28 < FEATURES).all()
            and (nodes >> 22 & 63 < len(self.sets)).all()
            and self.leaves.max() < phoneme_count
        )
        if not is_valid:
            raise ValueError("the pronunciation tables have a wrong shape or an index out of range")


def create_empty_pronunciation() -> Pronunciation:
    """Return the tables of a model without G2P."""
    dtypes = (np.uint16, np.uint32, np.uint32, np.uint8, np.uint8)
    return Pronunciation(*(np.zeros(0, dtype) for dtype in dtypes))  # type: ignore[arg-type]
