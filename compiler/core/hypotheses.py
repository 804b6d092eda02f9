"""A recognizer's N-best list: alternative transcripts of one utterance."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from .errors import InvalidRequestError
from .limits import MAX_HYPOTHESES, NAT

_MIN_LOG_PROBABILITY = -(1 << 15)  # in sixteenths of a nat, as `byname_hypothesis_t` stores it


class Hypothesis(NamedTuple):
    text: str
    log_probability: float | None = None  # a natural logarithm; only differences within one list count


def check_hypotheses(hypotheses: Sequence[Hypothesis]) -> None:
    """Raise unless there are 1 to MAX_HYPOTHESES, and all or none have a finite `log_probability`."""
    if not 1 <= len(hypotheses) <= MAX_HYPOTHESES:
        raise InvalidRequestError(f"a query takes 1 to {MAX_HYPOTHESES} hypotheses, got {len(hypotheses)}")
    values = [hypothesis.log_probability for hypothesis in hypotheses if hypothesis.log_probability is not None]
    if 0 < len(values) < len(hypotheses):
        raise InvalidRequestError(
            f"all hypotheses or none must have a log_probability, got {len(values)} of {len(hypotheses)}"
        )
    for value in values:
        if isinstance(value, bool) or not isinstance(value, int | float) or not -math.inf < value < math.inf:
            raise InvalidRequestError(f"a log_probability must be a finite number, got {value!r}")


def quantize_log_probabilities(hypotheses: Sequence[Hypothesis]) -> list[int]:
    """Return each `log_probability` relative to the highest, in sixteenths of a nat; all 0 if there are none."""
    values = [hypothesis.log_probability or 0 for hypothesis in hypotheses]
    return [round(max((value - max(values)) * NAT, _MIN_LOG_PROBABILITY)) for value in values]
