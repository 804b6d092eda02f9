"""The ranker's alignment in PyTorch, to learn its edit costs. Its scores equal the reference's."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, pad

from ..core.limits import NAT
from ..model.ranker import (
    CLASSES,
    DELETE,
    INSERT,
    OTHER,
    PROFILE,
    ROW_LIMITS,
    SAME,
    SKIP,
    SUBSTITUTE,
    WINDOW,
    Ranker,
)
from ..reference.score.align import classify_symbols, get_neighbour_rows, get_window_rows, to_code_unit_rows
from .network import round_straight_through

_MIN_SCORE = -1e5
_CONTEXT_RATE = 0.3  # neighbours learn more slowly than the symbol itself
_RATES = torch.where(torch.arange(WINDOW) == WINDOW // 2, 1, _CONTEXT_RATE)[:, None, None]
_LIMITS = torch.tensor(ROW_LIMITS)[:, None, None]


def _add_rows(table: Tensor, rows: np.ndarray) -> Tensor:
    total = embedding_bag(torch.from_numpy(rows.reshape(-1, rows.shape[-1])), table, mode="sum")
    return total.view(*rows.shape[:-1], -1)


class Aligner(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        rows = torch.zeros(WINDOW, CLASSES, PROFILE)
        centre_rows = rows[WINDOW // 2]
        centre_rows[:] = -2.2
        centre_rows[range(OTHER), range(OTHER)] = centre_rows[OTHER, SAME] = 0.8
        centre_rows[:, INSERT] = centre_rows[0, DELETE] = centre_rows[:, SKIP] = -0.7
        self.rows = nn.Parameter(rows)
        self.pairs = nn.Parameter(torch.zeros(2, CLASSES, CLASSES, 2))
        self.omitted = nn.Parameter(torch.tensor([-2.5, -1.0]))  # a run, and each word in it

    def _quantize_parameters(self) -> tuple[Tensor, Tensor, Tensor]:
        return (
            round_straight_through((self.rows * _RATES * NAT).clamp(-_LIMITS, _LIMITS), 127),
            round_straight_through(self.pairs * _CONTEXT_RATE * NAT, 63),
            round_straight_through(self.omitted.clamp(max=-0.25) * NAT, 2000),
        )

    def forward(self, mentions: Sequence[str], names: Sequence[str]) -> Tensor:
        """Return scores [mentions, names per mention]; `names` has an equal run of names for each mention."""
        table, pairs, (omitted_run, omitted_word) = self._quantize_parameters()
        mention_units, name_units = to_code_unit_rows(mentions), to_code_unit_rows(names)
        shape = (len(mentions), len(names) // len(mentions), name_units.shape[1])
        profile = _add_rows(table.flatten(0, 1), get_window_rows(classify_symbols(mention_units)))
        matched, unmatched = (
            _add_rows(pairs.view(-1, 2), get_neighbour_rows(classify_symbols(name_units))).view(*shape, 2).unbind(3)
        )
        symbols = torch.from_numpy(classify_symbols(name_units)).view(shape)

        def gather_scores(columns: Tensor) -> Tensor:
            """Return the profile's scores for `columns`: [rows, mentions, names, columns]."""
            return profile.gather(2, columns).view(shape[0], -1, *shape[1:]).transpose(0, 1)

        flat = symbols.view(shape[0], 1, -1)
        same = torch.from_numpy(name_units.reshape(shape[0], 1, -1) == mention_units[:, :, None]) & (flat == OTHER)
        columns = torch.where(same, SAME, flat)
        substitutions = (gather_scores(SUBSTITUTE + columns) + matched)[..., 1:].unbind()
        insertions = (gather_scores(INSERT + columns) + unmatched).cumsum(3).unbind()
        deletions = profile[:, :, DELETE, None, None].unbind(1)
        skips = profile[:, :, SKIP, None, None].cumsum(1).unbind(1)
        word_ends = torch.where(symbols == 0, 0, _MIN_SCORE)
        omitted = (symbols == 0).cumsum(2) * omitted_word
        ends = torch.tensor([len(name) - 1 for name in names]).view(*shape[:2], 1)

        row = pad(torch.zeros(*shape[:2], 1), (0, shape[2] - 1), value=_MIN_SCORE)
        at_word_end, results = row, []
        for position, inserted in enumerate(insertions):
            space = torch.from_numpy(mention_units[:, position, None, None] == ord(" "))
            both_end = word_ends + ~space * _MIN_SCORE
            if position:
                substituted = pad(row[..., :-1] + substitutions[position], (1, 0), value=_MIN_SCORE)
                row = torch.maximum(substituted, row + deletions[position])
            row = (row - inserted).cummax(2).values + inserted
            if position:
                row = torch.maximum(row, at_word_end + skips[position] + both_end)
            row = torch.maximum(row, (row + word_ends - omitted).cummax(2).values + omitted + omitted_run + both_end)
            at_word_end = torch.where(space, row - skips[position], at_word_end)
            results.append(row.gather(2, ends)[..., 0])
        return torch.stack(results)[[len(mention) - 1 for mention in mentions], range(len(mentions))]

    @torch.no_grad()
    def load_ranker(self, ranker: Ranker) -> None:
        self.rows.copy_(torch.tensor(ranker.mention_rows) / _RATES / NAT)
        self.pairs.copy_(torch.tensor(ranker.name_pairs) / _CONTEXT_RATE / NAT)
        self.omitted.copy_(torch.tensor([ranker.omitted_run_score, ranker.omitted_word_score]) / NAT)

    @torch.no_grad()
    def export_ranker(self) -> Ranker:
        """Return an uncalibrated ranker, which scores by the alignment alone."""
        table, pairs, omitted = self._quantize_parameters()
        return Ranker(
            table.numpy().astype(np.int8), pairs.numpy().astype(np.int8), int(omitted[0]), int(omitted[1]), 0, 0
        )
