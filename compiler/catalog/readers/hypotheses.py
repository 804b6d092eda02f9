"""Reads the N-best list in a row of a table of mentions."""

from itertools import starmap, zip_longest
from pathlib import Path

import msgspec

from ...core.errors import BynameError
from ...core.hypotheses import Hypothesis
from ...core.limits import MAX_HYPOTHESES
from .rows import Row

HYPOTHESIS_COLUMNS = ("alternatives", "log_probabilities")


def read_hypotheses(path: Path, row: Row) -> tuple[Hypothesis, ...]:
    """Return the `mention` of `row` and its `alternatives`, up to MAX_HYPOTHESES, with their `log_probabilities`.
    Those two columns are optional JSON lists."""
    try:
        texts = [row["mention"], *msgspec.json.decode(row["alternatives"] or "[]", type=list[str])]
        values = msgspec.json.decode(row["log_probabilities"] or "[]", type=list[float])
    except msgspec.DecodeError as error:
        raise BynameError(
            f"{path}:{row.line}: alternatives must be a JSON list of strings, and log_probabilities of numbers: {error}"
        ) from error
    if values and len(values) != len(texts):
        raise BynameError(f"{path}:{row.line}: there are {len(texts)} hypotheses and {len(values)} log_probabilities")
    return tuple(starmap(Hypothesis, zip_longest(texts, values)))[:MAX_HYPOTHESES]
