"""The compact encoder in PyTorch. Its forward pass computes the same integers as the exported encoder."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from ..core.limits import CODE_BITS
from ..model.encode import to_encoder_symbols
from ..model.encoders.graph import BIAS_LIMIT, LETTERS, PAD, TAP_LIMIT, TAPS, CompactEncoder, Convolution
from ..model.encoders.layers import Dense

POOL_SHIFT = 1
DENSE_SHIFT = 10
_DENSE_BIAS_LIMIT = 1 << 14
_ROWS = LETTERS + 1
_FILTER_BLOCK = 64  # keeps a block's activations in the cache


def round_straight_through(values: Tensor, limit: int) -> Tensor:
    """Round `values` to integers within ±`limit`, with a straight-through gradient."""
    values = values.clamp(-limit, limit)
    return values + (values.round() - values).detach()


def rescale_straight_through(values: Tensor, shift: int) -> Tensor:
    """`layers.rescale`, with the gradient of a plain division."""
    with torch.no_grad():
        exact = ((values + 1) / 2).floor()
        if shift > 1:
            exact = exact.sign() * (exact.abs() / (1 << shift - 1) + 0.5).floor()
    return exact + (values - values.detach()) / (1 << shift)


class _ConvolveAndSum(torch.autograd.Function):
    """Adds weight rows where a dense convolution would multiply by one-hot zeros: several times faster."""

    @staticmethod
    def forward(ctx: Any, table: Tensor, rows: Tensor, lengths: Tensor) -> Tensor:
        starts, positions = lengths.cumsum(0) - lengths, torch.arange(len(rows))
        sums, ctx.active = [], []
        for block in torch.split(table, _FILTER_BLOCK, dim=1):
            active = embedding_bag(rows, block.contiguous(), mode="sum").relu_()
            sums.append(embedding_bag(positions, active, starts, mode="sum"))
            ctx.active.append(active)
        ctx.rows, ctx.lengths = rows, lengths
        return torch.cat(sums, dim=1)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        flat = ctx.rows.numpy().ravel()
        row_positions = torch.from_numpy(np.argsort(flat.astype(np.uint8), kind="stable") // TAPS)
        counts = torch.from_numpy(np.bincount(flat, minlength=TAPS * _ROWS))
        text_indexes = torch.repeat_interleave(ctx.lengths)
        blocks = []
        for active, block in zip(ctx.active, torch.split(gradients[0], _FILTER_BLOCK, dim=1), strict=True):
            spread = active.sign_().mul_(block.contiguous().index_select(0, text_indexes))
            blocks.append(embedding_bag(row_positions, spread, counts.cumsum(0) - counts, mode="sum"))
        return torch.cat(blocks, dim=1), None, None


def _compute_windows(texts: Sequence[str]) -> tuple[Tensor, Tensor]:
    """Return the weight rows that each position of each text adds, and the text lengths."""
    symbols = [to_encoder_symbols(text) for text in texts]
    gap = bytes([PAD]) * (TAPS // 2)
    flat = np.frombuffer(gap + gap.join(symbols) + gap, np.uint8)
    windows = np.lib.stride_tricks.sliding_window_view(flat, TAPS)
    rows = windows[windows[:, TAPS // 2] != PAD] + np.arange(TAPS) * _ROWS
    return torch.from_numpy(rows), torch.tensor([len(text) for text in symbols])


class CompactNetwork(nn.Module):
    """Each parameter is a fraction of its integer limit, so that one learning rate suits all."""

    def __init__(self, filters: int) -> None:
        super().__init__()
        self.taps = nn.Parameter(torch.randn(TAPS, LETTERS, filters) * 0.25)
        self.tap_bias = nn.Parameter(torch.full((filters,), -0.08))
        self.dense = nn.Parameter(torch.randn(CODE_BITS, filters) * 0.2)
        self.dense_bias = nn.Parameter(torch.zeros(CODE_BITS))

    def _quantize_parameters(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        return (
            round_straight_through(self.taps * TAP_LIMIT, TAP_LIMIT),
            round_straight_through(self.tap_bias * BIAS_LIMIT, BIAS_LIMIT),
            round_straight_through(self.dense * 127, 127),
            round_straight_through(self.dense_bias * _DENSE_BIAS_LIMIT, _DENSE_BIAS_LIMIT),
        )

    def forward(self, texts: Sequence[str]) -> Tensor:
        taps, tap_bias, dense, dense_bias = self._quantize_parameters()
        centre = (torch.arange(TAPS) == TAPS // 2)[:, None, None]
        table = nn.functional.pad(taps + centre * tap_bias, (0, 0, 0, 1)).flatten(0, 1)
        total = _ConvolveAndSum.apply(table, *_compute_windows(texts))  # type: ignore[no-untyped-call]
        pooled = rescale_straight_through(total, POOL_SHIFT).clamp(max=255)
        # Every partial sum stays an integer below 2**24, which float32 represents exactly.
        return rescale_straight_through(pooled @ dense.T + dense_bias, DENSE_SHIFT).clamp(-128, 127)

    @torch.no_grad()
    def clamp_parameters(self) -> None:
        for parameter in self.parameters():
            parameter.clamp_(-1, 1)

    @torch.no_grad()
    def load_encoder(self, graph: CompactEncoder) -> None:
        self.taps.copy_(torch.tensor(graph.convolution.weights) / TAP_LIMIT)
        self.tap_bias.copy_(torch.tensor(graph.convolution.bias) / BIAS_LIMIT)
        self.dense.copy_(torch.tensor(graph.dense.weights) / 127)
        self.dense_bias.copy_(torch.tensor(graph.dense.bias) / _DENSE_BIAS_LIMIT)

    @torch.no_grad()
    def export_encoder(self) -> CompactEncoder:
        taps, tap_bias, dense, dense_bias = (values.numpy() for values in self._quantize_parameters())
        return CompactEncoder(
            Convolution(taps.astype(np.int8), tap_bias.astype(np.int32)),
            POOL_SHIFT,
            Dense(dense.astype(np.int8), dense_bias.astype(np.int32), DENSE_SHIFT),
        )
