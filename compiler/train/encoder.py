"""Trains the compact encoder to embed a mention nearer to its name's sign code than to those of similar names."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from ..core.limits import CODE_BITS
from ..model.encoders.graph import CompactEncoder
from .batches import compute_magnitude_loss, make_similar_batches
from .corpus import Pair
from .loop import run_training_loop
from .mentions import MentionGenerator
from .network import CompactNetwork
from .recipe import Recipe

_SHARPNESS = 24


def _compute_loss(network: CompactNetwork, pairs: Sequence[Pair]) -> Tensor:
    names = {name: index for index, name in enumerate(dict.fromkeys(name for _, name in pairs))}
    outputs = network([*(mention for mention, _ in pairs), *names])
    points = normalize(outputs)
    mentions, entries = points[: len(pairs)], points[len(pairs) :]
    soft = torch.tanh(entries * CODE_BITS**0.5 * 1.5)
    signs = soft + (torch.where(entries < 0, -1.0, 1.0) - soft).detach()
    targets = torch.tensor([names[name] for _, name in pairs])
    return cross_entropy(mentions * (_SHARPNESS / CODE_BITS**0.5) @ signs.T, targets) + compute_magnitude_loss(outputs)


def train_encoder(
    mentions: MentionGenerator, recipe: Recipe, checkpoint_directory: Path, base: CompactEncoder | None = None
) -> CompactEncoder:
    torch.manual_seed(recipe.seed)
    network = CompactNetwork(len(base.convolution.bias) if base else recipe.filters)
    if base:
        network.load_encoder(base)

    def generate_losses(rng: random.Random) -> Iterator[Tensor]:
        for batch in make_similar_batches(
            network, mentions.sample_pairs(recipe.round_pairs, recipe.heard_share, rng), rng
        ):
            yield _compute_loss(network, batch)

    run_training_loop(
        network,
        generate_losses,
        rounds=recipe.encoder_rounds,
        rate=recipe.rate,
        seed=recipe.seed,
        checkpoint=checkpoint_directory / "encoder.pt",
        after_step=network.clamp_parameters,
    )
    return network.export_encoder()
