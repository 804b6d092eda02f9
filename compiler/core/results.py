"""The result types of a query, for the reference and for devices."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Any


class Status(str, Enum):
    """In the order of the C enumeration."""

    MATCH = "match"
    AMBIGUOUS = "ambiguous"
    NO_MATCH = "no_match"
    TOO_LONG = "too_long"


@dataclass(frozen=True)
class Candidate:
    catalog: str
    id: str
    name: str
    score: int
    qualifier: str = ""
    probability: float | None = None  # that this entry was meant; None in completions, and from firmware of 0.1.0

    def to_json(self) -> dict[str, object]:
        return {
            name: value for name, value in vars(self).items() if value is not None and (value or name != "qualifier")
        }


@dataclass(frozen=True)
class Answer:
    """The result of `resolve`. Equality ignores the costs."""

    mention: str
    status: Status
    candidates: tuple[Candidate, ...]
    instructions: int | None = field(default=None, compare=False)
    cycles: int | None = field(default=None, compare=False)
    offer_count: int = field(default=0, kw_only=True)  # the leading candidates that a dialog should act on or offer

    def to_json(self) -> dict[str, object]:
        costs = {"instructions": self.instructions, "cycles": self.cycles}
        return {
            "mention": self.mention,
            "status": self.status.value,
            "candidates": [candidate.to_json() for candidate in self.candidates],
            "offer_count": self.offer_count,
            **{unit: cost for unit, cost in costs.items() if cost is not None},
        }


@dataclass(frozen=True)
class Found(Answer):
    """The result of `find`. If no pattern matches, `mention` is empty and `pattern` and `span` are None."""

    sentence: str = ""
    pattern: str | None = None  # as it was written
    alternatives: tuple[str, ...] = ()  # the words of each of its groups; empty for optional ones that were left out
    span: tuple[int, int] | None = None  # of the mention, in bytes of the sentence's UTF-8

    def to_json(self) -> dict[str, object]:
        fields = {"pattern": self.pattern, "alternatives": self.alternatives, "span": self.span}
        return {"sentence": self.sentence, **super().to_json(), **fields}


@dataclass(frozen=True)
class Completions(Answer):
    """The result of `complete`. `mention` is the prefix, and `candidates` are one page of entries, with scores of 0."""

    count: int = 0  # entries on all pages
    next_characters: str = ""  # folded, and ascending
    more_characters: bool = False  # `next_characters` was truncated
    cursor: int | None = None  # requests the next page; None on the last page

    def to_json(self) -> dict[str, object]:
        fields = {name: getattr(self, name) for name in ("count", "next_characters", "more_characters", "cursor")}
        answer = {name: value for name, value in super().to_json().items() if name != "offer_count"}
        return {"prefix": self.mention, **answer, **fields}


@dataclass(frozen=True)
class StageExplanation:
    """The output of one stage, as lines of text."""

    stage: str
    lines: tuple[str, ...]
    cost: int | None  # on a device, in the unit of its answers


@dataclass(frozen=True)
class ExplainedAnswer(Answer):
    stages: tuple[StageExplanation, ...] = field(default=(), compare=False)

    def to_json(self) -> dict[str, object]:
        return super().to_json() | {"stages": [vars(explanation) for explanation in self.stages]}


class Stage(Enum):
    """The stages of a query, in order and numbered as in C."""

    NORMALIZE = 0
    LOOKUP = 1
    ENCODE = 2
    SEARCH = 3
    RERANK = 4
    DECIDE = 5


@dataclass(frozen=True)
class TraceStep:
    stage: Stage
    checksum: int  # CRC-32 of the stage's output
    cost: int | None = field(default=None, compare=False)  # in the unit of the device's answers
    output: Any = field(default=None, compare=False)  # the output itself, from the reference only


Trace = list[TraceStep]
