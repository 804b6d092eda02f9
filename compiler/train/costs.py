"""Learns the edit costs by training the alignment to rank the correct name above its hard negatives."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from ..core.limits import NAT
from ..model.encoders.graph import Encoder
from ..model.ranker import Ranker
from ..reference.score.align import align_names
from ..text.perturb import perturb_character
from .aligner import Aligner
from .corpus import Pair
from .hard_negatives import CATALOG_SIZE, compute_choice_loss, find_hard_negatives
from .loop import run_training_loop
from .mentions import MentionGenerator
from .recipe import Recipe

CHOICES = 12
_BATCH_SIZE = 96
_MAX_PAIR_LENGTH = 40  # longer pairs are slow to align, and too easy to teach anything
_OTHER_SCRIPT_INTERVAL = 24
_TO_CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмнопрстуфхцчшщю")


def train_costs(
    mentions: MentionGenerator, graph: Encoder, recipe: Recipe, checkpoint_directory: Path, base: Ranker | None = None
) -> Ranker:
    """Return an uncalibrated ranker trained on `mentions`, starting from `base` if given."""
    aligner = Aligner()
    if base:
        aligner.load_ranker(base)

    def generate_losses(rng: random.Random) -> Iterator[Tensor]:
        sampled = mentions.sample_pairs(recipe.round_pairs // 8, recipe.costs_heard_share, rng)
        pairs = sorted(
            (pair for pair in sampled if max(map(len, pair)) <= _MAX_PAIR_LENGTH), key=lambda pair: len(pair[0])
        )
        # Some pairs simulate other scripts, where only spelling counts.
        for index in range(0, len(pairs), _OTHER_SCRIPT_INTERVAL):
            pairs[index] = (f" {perturb_character(pairs[index][1].strip(), rng)} ", pairs[index][1])
        choices, _ = find_hard_negatives(graph, pairs, mentions.sample_names(CATALOG_SIZE, rng), CHOICES)
        mention_texts = [mention for mention, _ in pairs]
        for index in range(0, len(pairs), _OTHER_SCRIPT_INTERVAL):
            mention_texts[index], *choices[index] = (
                text.translate(_TO_CYRILLIC) for text in (mention_texts[index], *choices[index])
            )
        starts = range(0, len(pairs), _BATCH_SIZE)
        for start in rng.sample(starts, len(starts)):
            names = [name for row in choices[start : start + _BATCH_SIZE] for name in row]
            yield compute_choice_loss(aligner(mention_texts[start : start + _BATCH_SIZE], names) / NAT)

    run_training_loop(
        aligner,
        generate_losses,
        rounds=recipe.costs_rounds,
        rate=recipe.rate,
        seed=recipe.seed,
        checkpoint=checkpoint_directory / "costs.pt",
    )
    return aligner.export_ranker()


def calibrate_ranker(ranker: Ranker, graph: Encoder, held_out: Sequence[Pair], catalog: Sequence[str]) -> Ranker:
    """Fit the weight of the code distance and the score offset on `held_out` pairs, among the names of `catalog`."""
    choices, distances = find_hard_negatives(graph, held_out, catalog, 2 * CHOICES)
    alignment_scores = [
        align_names(ranker, mention, names) for (mention, _), names in zip(held_out, choices, strict=True)
    ]
    features = torch.stack([torch.tensor(alignment_scores) / NAT, -torch.from_numpy(distances) / 64], dim=2).double()
    features = features[torch.from_numpy(distances[:, 0] <= distances[:, -1])]  # only what the search would find
    weights = torch.tensor([1.0, 0.0, 0.0], dtype=torch.double, requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def compute_loss() -> Tensor:
        optimiser.zero_grad()
        value = compute_choice_loss(features @ weights[:2] + weights[2])
        value.backward()  # type: ignore[no-untyped-call]
        return value

    optimiser.step(compute_loss)  # type: ignore[no-untyped-call]
    code_weight, offset = (weights[1:] * NAT / weights[0]).clamp(-2000, 2000).round().int().tolist()
    # The odds double each time that the catalog halves; the decision corrects for the catalog size itself.
    halvings = CATALOG_SIZE.bit_length() - len(set(catalog)).bit_length()
    return replace(ranker, code_weight=code_weight, offset=offset - round(halvings * NAT * math.log(2)))
