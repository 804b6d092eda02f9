"""Trains the BiLSTM encoder as SmallER does: Siamese, with a triplet loss and semi-hard mining; in float, then in 8
bits."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from ..model.encode import to_encoder_symbols
from ..model.encoders.smaller import VOCABULARY, BiLstmEncoder, Vocabulary, hash_vocabulary_words
from .batches import compute_magnitude_loss, make_similar_batches
from .corpus import Pair
from .loop import run_training_loop
from .mentions import MentionGenerator
from .recipe import Recipe
from .smaller_network import BiLstmNetwork

MARGIN = 0.4  # in squared distance between unit vectors
_QUANTISED_EVERY = 8  # one round in this many, at the end, is quantised
_RATE = 0.2  # fraction of the recipe's rate, which is for weights that run from -1 to 1
_QUANTISED_RATE = 0.1  # fraction of that
_GRID_WEIGHT = 0.05
_VOCABULARY_ROUNDS = 4


def build_vocabulary(pairs: Sequence[Pair]) -> Vocabulary:
    counts = Counter(
        value for pair in pairs for text in pair for value in hash_vocabulary_words(to_encoder_symbols(text))
    )
    return Vocabulary(np.array(sorted(value for value, _ in counts.most_common(VOCABULARY)), np.uint32))


def compute_triplet_loss(mentions: Tensor, names: Tensor, targets: Tensor) -> Tensor:
    """Each mention's negative is semi-hard: the nearest name that is further away than its target."""
    with torch.no_grad():
        similarities = mentions @ names.T
        nearest, negatives = similarities.masked_fill_(
            similarities >= similarities.gather(1, targets[:, None]), -np.inf
        ).max(dim=1)
    positive, negative = (
        (mentions - names.index_select(0, indexes)).square().sum(1) for indexes in (targets, negatives)
    )
    return ((positive - negative + MARGIN).relu() * nearest.isfinite()).mean()


def _compute_loss(network: BiLstmNetwork, pairs: Sequence[Pair]) -> Tensor:
    names = {name: index for index, name in enumerate(dict.fromkeys(name for _, name in pairs))}
    outputs = network([*(mention for mention, _ in pairs), *names])
    points, targets = normalize(outputs), torch.tensor([names[name] for _, name in pairs])
    loss = compute_triplet_loss(points[: len(pairs)], points[len(pairs) :], targets) + 0.1 * compute_magnitude_loss(
        outputs
    )
    return loss + _GRID_WEIGHT * network.compute_grid_penalty() if network.quantised else loss


def _train_network(
    network: BiLstmNetwork, mentions: MentionGenerator, recipe: Recipe, rounds: int, rate: float, checkpoint: Path
) -> None:
    def generate_losses(rng: random.Random) -> Iterator[Tensor]:
        for batch in make_similar_batches(
            network, mentions.sample_pairs(recipe.round_pairs, recipe.heard_share, rng), rng
        ):
            yield _compute_loss(network, batch)

    step = network.clamp_parameters
    run_training_loop(
        network,
        generate_losses,
        rounds=rounds,
        rate=rate * _RATE,
        seed=recipe.seed,
        checkpoint=checkpoint,
        after_step=step,
    )


def train_floats(mentions: MentionGenerator, recipe: Recipe, checkpoint_directory: Path) -> BiLstmNetwork:
    """Train a new network in floating point, for the rounds before quantisation."""
    torch.manual_seed(recipe.seed)
    sample = mentions.sample_pairs(
        _VOCABULARY_ROUNDS * recipe.round_pairs, recipe.heard_share, random.Random(recipe.seed)
    )
    network = BiLstmNetwork(build_vocabulary(sample))
    rounds = recipe.encoder_rounds * (_QUANTISED_EVERY - 1) // _QUANTISED_EVERY
    _train_network(network, mentions, recipe, rounds, recipe.rate, checkpoint_directory / "floats.pt")
    return network


def train_bilstm_encoder(
    mentions: MentionGenerator, recipe: Recipe, checkpoint_directory: Path, base: BiLstmEncoder | None = None
) -> BiLstmEncoder:
    """Fine-tuning is quantised throughout, and keeps the vocabulary."""
    if base:
        network, rounds, rate = BiLstmNetwork(base.vocabulary), recipe.encoder_rounds, recipe.rate
        network.load_encoder(base)
    else:
        network = train_floats(mentions, recipe, checkpoint_directory)
        rounds, rate = -(-recipe.encoder_rounds // _QUANTISED_EVERY), recipe.rate * _QUANTISED_RATE
    network.quantised = True
    _train_network(network, mentions, recipe, rounds, rate, checkpoint_directory / "encoder.pt")
    return network.export_encoder()
