"""Finds hard negatives, the names that the search returns beside the correct one, and the loss for ranking them."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import pad

from ..core.limits import CODE_BITS
from ..model.encode import encode_texts
from ..model.encoders.graph import Encoder
from ..reference.search.tree_search import compute_bit_weights
from .corpus import Pair

CATALOG_SIZE = 12_000  # scores are log-odds in a catalog of about this size
_ABSENT_FRACTION = 0.15  # assumed fraction of mentions whose name is not in the catalog


def find_hard_negatives(
    graph: Encoder, pairs: Sequence[Pair], catalog: Sequence[str], count: int
) -> tuple[list[list[str]], NDArray[np.float32]]:
    """For each pair, return its name followed by the nearest others of `catalog`, `count` in all, and their code
    distances."""
    names = list(dict.fromkeys([*catalog, *(name for _, name in pairs)]))
    indexes = {name: index for index, name in enumerate(names)}
    signs = torch.from_numpy(np.where(encode_texts(graph, names)[:, :CODE_BITS] < 0, -1, 1)).float()
    embeddings = encode_texts(graph, [mention for mention, _ in pairs])[:, :CODE_BITS]
    weights = torch.from_numpy(compute_bit_weights(embeddings) * np.sign(embeddings)).float()
    targets = torch.tensor([indexes[name] for _, name in pairs])[:, None]
    neighbours, distances = [], []
    for block, block_targets in zip(torch.split(weights, 1024), torch.split(targets, 1024), strict=True):
        agreement = block @ signs.T
        others = (
            agreement.scatter(1, block_targets, -np.inf)[:, : len(set(catalog))]
            .topk(min(count, len(set(catalog))) - 1)
            .indices
        )
        neighbours.append(torch.cat([block_targets, others], dim=1))
        distances.append((block.abs().sum(1, keepdim=True) - agreement.gather(1, neighbours[-1])) / 2)
    return [[names[index] for index in row] for row in torch.cat(neighbours).tolist()], torch.cat(distances).numpy()


def compute_choice_loss(scores: Tensor) -> Tensor:
    """Return the cross-entropy for column 0 winning, plus that for "none of these" (score 0) winning without it."""
    choices = pad(scores, (0, 1))
    return (choices.logsumexp(1) - choices[:, 0] + _ABSENT_FRACTION * choices[:, 1:].logsumexp(1)).mean()
