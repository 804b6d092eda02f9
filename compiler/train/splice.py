"""An error model that corrupts a name segment by segment, as the same segments were misrecognised in real pairs."""

import json
import lzma
import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..languages.confusions import VOWELS
from .corpus import Pair

_Costs = Callable[[str, str], float]  # cost of replacing a letter of the name by one of the mention; either may be ""
_MAX_SEGMENT_LENGTH = 4
_MIN_EXAMPLES = 4
_ROUNDS = 2
_MAX_STORED_OUTCOMES = 32


def align_edits(mention: str, name: str, cost: _Costs) -> list[tuple[str, str]]:
    """Return the lowest-cost edits from `name` to `mention`, as (old, new) letters."""
    grid = [[(0.0, 0, 0)] * (len(mention) + 1) for _ in range(len(name) + 1)]
    for i in range(len(name) + 1):
        for j in range(len(mention) + 1):
            moves = []
            if i and j:
                moves.append((grid[i - 1][j - 1][0] + cost(name[i - 1], mention[j - 1]), 1, 1))
            if i:
                moves.append((grid[i - 1][j][0] + cost(name[i - 1], ""), 1, 0))
            if j:
                moves.append((grid[i][j - 1][0] + cost("", mention[j - 1]), 0, 1))
            grid[i][j] = min(moves, default=grid[0][0])
    edits, i, j = [], len(name), len(mention)
    while i or j:
        _, back_i, back_j = grid[i][j]
        edits.append((name[i - back_i : i], mention[j - back_j : j]))
        i, j = i - back_i, j - back_j
    return edits[::-1]


def _compute_initial_cost(old: str, new: str) -> float:
    if old == new:
        return 0
    if not old or not new:
        return 1
    return 3 if " " in (old, new) else 1 if (old in VOWELS) == (new in VOWELS) else 1.9


def _estimate_costs(alignments: list[list[tuple[str, str]]]) -> _Costs:
    counts = Counter(edit for edits in alignments for edit in edits)
    totals = Counter(old for edits in alignments for old, _ in edits)
    totals[""] = totals.total()
    costs = {edit: math.log(totals[edit[0]] / count) for edit, count in counts.items()}
    return lambda old, new: costs.get((old, new), 12.0)


def _split_by_letter(edits: list[tuple[str, str]]) -> list[str]:
    """Return the replacement of each letter of the name, after "" for its leading space."""
    replacements, leading_insertions = [""], ""
    for old, new in edits:
        if old:
            replacements.append(leading_insertions + new)
            leading_insertions = ""
        elif len(replacements) > 1:
            replacements[-1] += new
        else:
            leading_insertions += new
    return replacements


@dataclass(frozen=True)
class Splicer:
    # Observed transcriptions of each single letter, and of each segment with one letter of context on each side.
    outcomes: dict[str, list[str]]

    def __call__(self, name: str, probability: float, rng: random.Random) -> str:
        """Replace each segment of the spoken form `name` by an observed transcription with `probability`."""
        transcript, index, last = [], 1, len(name) - 1
        while index < last:
            end = min(index + _MAX_SEGMENT_LENGTH, last)
            while end > index and name[index - 1 : end + 1] not in self.outcomes:
                end -= 1
            segment, end = (name[index - 1 : end + 1], end) if end > index else (name[index], index + 1)
            examples = self.outcomes.get(segment)
            transcript.append(
                examples[int(rng.random() * len(examples))]
                if examples and rng.random() < probability
                else name[index:end]
            )
            index = end
        return "".join(transcript)

    def serialize_sample(self) -> bytes:
        """Return the common segments with a sample of their outcomes, compressed for the model file."""
        rng = random.Random(0)
        common = {
            segment: examples
            for segment, examples in self.outcomes.items()
            if len(examples) >= _MAX_STORED_OUTCOMES // 2
        }
        sampled = {
            segment: sorted(rng.sample(examples, min(len(examples), _MAX_STORED_OUTCOMES)))
            for segment, examples in common.items()
        }
        return lzma.compress(json.dumps(sampled, sort_keys=True).encode())


def sampled_splicer(sample: bytes) -> Splicer:
    return Splicer(json.loads(lzma.decompress(sample)))


def learn_splicer(pairs: Sequence[Pair]) -> Splicer:
    cost: _Costs = _compute_initial_cost
    for _ in range(_ROUNDS):
        alignments = [align_edits(mention[1:-1], name[1:-1], cost) for mention, name in pairs]
        cost = _estimate_costs(alignments)
    outcomes: dict[str, list[str]] = defaultdict(list)
    for (_, name), replacements in zip(pairs, map(_split_by_letter, alignments), strict=True):
        for index in range(1, len(replacements)):
            outcomes[name[index]].append(replacements[index])
            for end in range(index + 1, min(index + _MAX_SEGMENT_LENGTH, len(replacements)) + 1):
                outcomes[name[index - 1 : end + 1]].append("".join(replacements[index:end]))
    return Splicer({segment: examples for segment, examples in outcomes.items() if len(examples) >= _MIN_EXAMPLES})
