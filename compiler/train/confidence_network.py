"""Fits a network of the confidence model to recorded choices, by maximum likelihood."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from ..core.limits import NAT
from ..model import confidence
from ..model.confidence import HIDDEN_SHIFT, HIDDEN_UNITS, OUTPUT_SHIFT, Network
from .choices import Choice

_BATCH_SIZE = 512
_EPOCHS = 80
_MIN_STEPS = 300
_RATE = 0.02
_WEIGHT_DECAY = 0.1
_MAX_WEIGHT = (1 << 15) - 1
_RECALIBRATION_PRIOR = 2.0  # the precision of a Gaussian prior on each change, in nats for a typical activation


class _ChoiceTensors:
    """Choices padded to one length. "None of these" is the last column, with log-odds 0."""

    def __init__(self, choices: Sequence[Choice]) -> None:
        rows = [torch.tensor(choice.features, dtype=torch.float) for choice in choices]
        self.features = nn.utils.rnn.pad_sequence(rows, batch_first=True)
        self.mask = torch.arange(self.features.shape[1]) < torch.tensor([len(row) for row in rows])[:, None]
        self.targets = torch.tensor([choice.right_index for choice in choices]) % (self.features.shape[1] + 1)
        self.weights = torch.tensor([choice.weight for choice in choices], dtype=torch.float)

    def compute_loss(self, nats: Tensor, batch: Tensor | slice) -> Tensor:
        """Return the weighted sum of the losses of the choices in `batch`, for the network's outputs `nats`."""
        log_odds = (nats + self.features[batch][..., 0] / NAT).masked_fill(~self.mask[batch], -torch.inf)
        return cross_entropy(pad(log_odds, (0, 1)), self.targets[batch], reduction="none") @ self.weights[batch]


def _quantize_outputs(network: Network, weights: Tensor, bias: Tensor) -> Network:
    """Return `network` with the output layer `weights` and `bias`, in nats for each unit of activation."""
    scale, limit = NAT << OUTPUT_SHIFT, confidence.OUTPUT_WEIGHT_LIMIT
    return replace(
        network,
        biases=np.append(network.biases[:-1], round(bias.item() * scale)).astype(np.int32),
        output_weights=(weights * scale).round().clamp(-limit, limit).numpy().astype(np.int16),
    )


def fit_network(choices: Sequence[Choice], seed: int) -> Network:
    """Return a new network for `choices`."""
    torch.manual_seed(seed)
    data = _ChoiceTensors(choices)
    mean, deviation = data.features[data.mask].mean(0), data.features[data.mask].std(0).clamp(min=0.25)
    hidden, output = nn.Linear(len(mean), HIDDEN_UNITS), nn.Linear(HIDDEN_UNITS, 1)
    optimiser = torch.optim.AdamW([*hidden.parameters(), *output.parameters()], _RATE, weight_decay=_WEIGHT_DECAY)
    step_count = max(_EPOCHS * len(choices) // _BATCH_SIZE, _MIN_STEPS)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, step_count)
    for batch in torch.randint(len(choices), (step_count, _BATCH_SIZE)):
        optimiser.zero_grad()
        nats = output(hidden((data.features[batch] - mean) / deviation).relu())[..., 0]
        (data.compute_loss(nats, batch) / _BATCH_SIZE).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        weights = hidden.weight / deviation
        biases = hidden.bias - weights @ mean
        # A ReLU unit can have any scale. Each gets the largest at which its weights and its activations fit.
        peaks = (data.features[data.mask] @ weights.T + biases).amax(0).clamp(min=1)
        scales = torch.minimum(
            _MAX_WEIGHT / weights.abs().amax(1), (confidence.ACTIVATION_LIMIT << HIDDEN_SHIFT) / peaks
        )
        network = Network(
            (weights * scales[:, None]).round().numpy().astype(np.int16),
            pad((biases * scales).round(), (0, 1)).numpy().astype(np.int32),
            np.zeros(HIDDEN_UNITS, np.int16),
        )
        return _quantize_outputs(network, output.weight[0] / scales * (1 << HIDDEN_SHIFT), output.bias)


def recalibrate_network(network: Network, choices: Sequence[Choice]) -> Network:
    """Return `network` with its output layer refitted to `choices`. A prior keeps it near the old one, so that a few
    hundred choices are enough."""
    if not choices:
        return network
    data = _ChoiceTensors(choices)
    activations = torch.from_numpy(network.compute_activations(data.features.long().numpy())).float()
    old_weights, old_bias = (
        torch.tensor(values) / (NAT << OUTPUT_SHIFT) for values in (network.output_weights, network.biases[-1])
    )
    mean, deviation = activations[data.mask].mean(0), activations[data.mask].std(0, correction=0).clamp(min=64)
    changes = torch.zeros(HIDDEN_UNITS + 1, requires_grad=True)
    optimiser = torch.optim.LBFGS([changes], max_iter=100, line_search_fn="strong_wolfe")

    def get_outputs() -> tuple[Tensor, Tensor]:
        return old_weights + changes[:-1] / deviation, old_bias + changes[-1] - changes[:-1] @ (mean / deviation)

    def compute_loss() -> Tensor:
        optimiser.zero_grad()
        weights, bias = get_outputs()
        loss = data.compute_loss(activations @ weights + bias, slice(None))
        loss = loss + _RECALIBRATION_PRIOR / 2 * (HIDDEN_UNITS * changes[:-1].square().sum() + changes[-1].square())
        loss.backward()  # type: ignore[no-untyped-call]
        return loss

    optimiser.step(compute_loss)  # type: ignore[no-untyped-call]
    with torch.no_grad():
        return _quantize_outputs(network, *get_outputs())
