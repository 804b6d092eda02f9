"""The top-k list: the best candidates so far, with each entry at most once."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ...core.limits import MAX_CANDIDATES
from ...text.match_flags import (
    COVERS_MENTION,
    TOKEN_CONFLICT,
)
from .cost_budget import CostBudget

NO_SCORE = -(1 << 24)


class Comparison(NamedTuple):
    """How a name compares with the mention, for the confidence model. Each field fits a byte."""

    half_loss: int = 0  # half of what the alignment lacks of the mention's with itself
    form: int = 0  # 1 if it is not the whole name
    mention_length: int = 0  # of the spoken forms, as are the next two
    name_length: int = 0
    common_length: int = 0
    word_count: int = 0  # of the mention's key
    unshared_count: int = 0  # its words that the name lacks,
    unshared_length: int = 0  # their code units with a space after each,
    known_count: int = 0  # and those of them that the model knows
    name_unshared_count: int = 0  # the same for the name's words that the mention lacks
    name_unshared_length: int = 0
    name_known_count: int = 0


@dataclass(frozen=True)
class ScoredCandidate:
    entry: int
    score: int
    phonetic_score: int  # the alignment's part of the score
    flags: int = 0
    phoneme_penalty: int = 0  # already subtracted from both scores
    prior: int = 0  # from its popularity
    evidence: int = 0  # from the context
    popularity: int = 0
    text: int = 0  # the number of the name or synonym that was scored
    hit: int = 0  # the code distance and the key that was scored
    comparison: Comparison = field(default=Comparison())
    shared_words: int = 0  # bit n: it has word n of the mention
    log_odds: int = 0  # against "none of these", in sixteenths of a nat; set after the ranking

    def get_sort_key(self) -> tuple[int, int, int, int]:
        return -self.score, -self.prior - self.evidence, -self.popularity, self.entry


@dataclass
class TopK:
    candidates: list[ScoredCandidate] = field(default_factory=list)
    best_evicted_score: int = NO_SCORE  # of a different name that duplicates evicted
    budget: CostBudget = field(default_factory=CostBudget)

    def insert_candidate(self, new: ScoredCandidate) -> None:
        """Insert `new` in order, unless its entry already has a better score."""
        if any(old.entry == new.entry and old.get_sort_key() <= new.get_sort_key() for old in self.candidates):
            return
        self.candidates = sorted(
            [*(old for old in self.candidates if old.entry != new.entry), new], key=ScoredCandidate.get_sort_key
        )
        if len(self.candidates) > MAX_CANDIDATES:
            evicted = self.candidates.pop()
            first = self.candidates[0]
            is_duplicate = evicted.phonetic_score == first.phonetic_score or (
                evicted.flags & first.flags & COVERS_MENTION and evicted.prior + evicted.evidence <= 0
            )
            if not is_duplicate and not evicted.flags & TOKEN_CONFLICT:
                self.best_evicted_score = max(self.best_evicted_score, evicted.score)
