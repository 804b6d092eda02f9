"""Scores how well a name explains a mention: the best alignment under the learned edit costs.

Besides changing, dropping and adding letters, an alignment may skip whole words of either text.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...model.ranker import CLASSES, DELETE, INSERT, OTHER, SAME, SKIP, SUBSTITUTE, WINDOW, Ranker

MIN_SCORE = -(1 << 24)


def to_code_unit_rows(texts: Sequence[str]) -> NDArray[np.int64]:
    """Spoken texts as rows, with zeros past their ends."""
    width = max(map(len, texts))
    padded = "".join(text.ljust(width, "\0") for text in texts).encode("utf-32-le", "surrogatepass")
    return np.frombuffer(padded, "<u4").reshape(len(texts), width).astype(np.int64)


def classify_symbols(units: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.where(units <= ord(" "), 0, np.where((units >= ord("a")) & (units <= ord("z")), units & 31, OTHER))


def get_window_rows(symbols: NDArray[np.int64]) -> NDArray[np.int64]:
    """The rows of `mention_rows` that each position adds. Positions outside a text count as spaces."""
    wide = np.pad(symbols, ((0, 0), (WINDOW // 2, WINDOW // 2)))
    return np.lib.stride_tricks.sliding_window_view(wide, WINDOW, axis=1) + np.arange(WINDOW) * CLASSES


def get_neighbour_rows(symbols: NDArray[np.int64]) -> NDArray[np.int64]:
    """The two rows of `name_pairs` that each position adds."""
    wide = np.pad(symbols, ((0, 0), (1, 1)))
    return np.stack([wide[:, :-2] * CLASSES + symbols, (CLASSES + wide[:, 2:]) * CLASSES + symbols], axis=-1)


def make_profile(ranker: Ranker, mention: str) -> NDArray[np.int64]:
    rows = ranker.mention_rows.reshape(WINDOW * CLASSES, -1)[
        get_window_rows(classify_symbols(to_code_unit_rows([mention])))[0]
    ]
    profile: NDArray[np.int64] = rows.sum(axis=1, dtype=np.int64)
    return profile


def align_names(ranker: Ranker, mention: str, names: Sequence[str]) -> list[int]:
    """Return the alignment score of each of `names` with the spoken form `mention`, in sixteenths of a nat."""
    units = to_code_unit_rows(names)
    symbols = classify_symbols(units)
    matched_scores, omitted_scores = (
        ranker.name_pairs.reshape(-1, 2)[get_neighbour_rows(symbols)].sum(axis=2).transpose(2, 0, 1)
    )
    word_ends = np.where(symbols == 0, 0, MIN_SCORE)
    omitted_word_scores = np.cumsum(symbols == 0, axis=1) * ranker.omitted_word_score

    row = np.full(units.shape, MIN_SCORE)
    row[:, 0] = 0
    at_word_end, skipped = row, 0
    for position, (unit, scores) in enumerate(zip(mention, make_profile(ranker, mention), strict=True)):
        columns = np.where((symbols == OTHER) & (units == ord(unit)), SAME, symbols)
        if position:
            substituted = row[:, :-1] + (scores[SUBSTITUTE + columns] + matched_scores)[:, 1:]
            row = row + scores[DELETE]
            np.maximum(row[:, 1:], substituted, out=row[:, 1:])
            skipped += scores[SKIP]
        inserted = np.cumsum(scores[INSERT + columns] + omitted_scores, axis=1)
        row = np.maximum.accumulate(row - inserted, axis=1) + inserted
        if unit == " ":
            row = np.maximum(row, at_word_end + skipped + word_ends)
            runs = np.maximum.accumulate(row + word_ends - omitted_word_scores, axis=1) + omitted_word_scores
            row = np.maximum(row, runs + ranker.omitted_run_score + word_ends)
            at_word_end, skipped = row, 0
    return [row.item(index, len(name) - 1) for index, name in enumerate(names)]
