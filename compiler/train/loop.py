"""The optimiser loop of all networks. Each round has its own seed, so a resumed run equals an uninterrupted one."""

import io
import math
import random
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from torch import Tensor, nn
from tqdm import tqdm

from ..output.publish import write_atomically


def run_training_loop(
    module: nn.Module,
    losses: Callable[[random.Random], Iterator[Tensor]],
    *,
    rounds: int,
    rate: float,
    seed: int,
    checkpoint: Path,
    after_step: Callable[[], None] = lambda: None,
) -> None:
    """Take an optimiser step for each loss that `losses` yields in each of `rounds`, saving `checkpoint` after each
    round."""
    optimiser = torch.optim.Adam(module.parameters(), betas=(0.9, 0.98))
    completed_rounds = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        module.load_state_dict(saved["module"])
        optimiser.load_state_dict(saved["optimiser"])
        completed_rounds = saved["done"]
    with tqdm(desc=checkpoint.stem, total=rounds, initial=completed_rounds, unit="round", disable=None) as progress:
        for round_index in range(completed_rounds, rounds):
            optimiser.param_groups[0]["lr"] = rate * (1 + math.cos(math.pi * round_index / rounds)) / 2
            round_losses = []
            for loss in losses(random.Random(f"{seed}/{checkpoint.stem}/{round_index}")):
                optimiser.zero_grad()
                loss.backward()  # type: ignore[no-untyped-call]
                optimiser.step()
                after_step()
                round_losses.append(loss.item())
            state = {"module": module.state_dict(), "optimiser": optimiser.state_dict(), "done": round_index + 1}
            torch.save(state, buffer := io.BytesIO())
            write_atomically(checkpoint, buffer.getvalue())
            progress.set_postfix(loss=f"{sum(round_losses) / len(round_losses):.3f}", refresh=False)
            progress.update()
