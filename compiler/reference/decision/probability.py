"""Converts log-odds to probabilities, in integers."""

import math
from collections.abc import Sequence

from ...core.limits import NAT, PROBABILITY_ONE

WEIGHT_BITS = 15
# e to the -n/16, and e to the -n, as weights. Beyond the second table a weight is 0.
FRACTION_WEIGHTS = tuple(round(math.exp(-step / NAT) * (1 << WEIGHT_BITS)) for step in range(NAT))
NAT_WEIGHTS = tuple(round(math.exp(-step) * (1 << WEIGHT_BITS)) for step in range(11))


def compute_weight(deficit: int) -> int:
    """Return e to the minus `deficit` sixteenths, where 1 is 2 to the WEIGHT_BITS. `deficit` is at least 0."""
    nats, fraction = divmod(deficit, NAT)
    return NAT_WEIGHTS[nats] * FRACTION_WEIGHTS[fraction] >> WEIGHT_BITS if nats < len(NAT_WEIGHTS) else 0


def compute_probabilities(log_odds: Sequence[int]) -> list[int]:
    """Return the softmax of `log_odds` and of "none of these", which has 0. The sum is below PROBABILITY_ONE."""
    highest = max((0, *log_odds))
    weights = [compute_weight(highest - value) for value in log_odds]
    total = sum(weights) + compute_weight(highest) + 1
    return [weight * PROBABILITY_ONE // total for weight in weights]


def shift_probability(probability: int, shift: int) -> int:
    """Return the probability, at least 1, whose log-odds are `shift` sixteenths above those of `probability`."""
    weight = probability * compute_weight(max(-shift, 0)) >> 10
    other_weight = (PROBABILITY_ONE - probability) * compute_weight(max(shift, 0)) >> 10
    return max(weight * PROBABILITY_ONE // max(weight + other_weight, 1), 1) if other_weight else PROBABILITY_ONE
