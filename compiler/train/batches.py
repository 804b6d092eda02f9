"""Batching and regularisation that both encoders' training uses."""

import random
from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from .corpus import Pair

_GROUP_SIZE = 256  # nearby names, which serve as each other's hard negatives
_GROUPS_PER_BATCH = 4
_TYPICAL_OUTPUT = 24  # leaves headroom in int8 for long names, and resolution for short ones


def make_similar_batches(network: nn.Module, pairs: list[Pair], rng: random.Random) -> Iterator[list[Pair]]:
    """Yield batches of similar names, by halving `pairs` recursively along their principal direction."""
    with torch.no_grad():
        blocks = (pairs[start : start + 1024] for start in range(0, len(pairs), 1024))
        points = normalize(torch.cat([network([name for _, name in block]) for block in blocks]))
    groups = [torch.arange(len(pairs))]
    while len(groups[0]) > _GROUP_SIZE:
        halves: list[Tensor] = []
        for group in groups:
            centred = points[group] - points[group].mean(0)
            direction = centred[rng.randrange(len(centred))]
            for _ in range(3):
                direction = (centred @ direction).sign() @ centred
            halves += group[(centred @ direction).argsort(stable=True)].chunk(2)
        groups = halves
    rng.shuffle(groups)
    for start in range(0, len(groups), _GROUPS_PER_BATCH):
        yield [pairs[index] for group in groups[start : start + _GROUPS_PER_BATCH] for index in group.tolist()]


def compute_magnitude_loss(outputs: Tensor) -> Tensor:
    """Penalise a root mean square of `outputs` other than _TYPICAL_OUTPUT."""
    return (outputs.square().mean().sqrt() / _TYPICAL_OUTPUT).log().square()
