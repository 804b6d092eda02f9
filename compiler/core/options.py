"""The options of a build."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from .errors import BynameError
from .limits import MAX_SIGNATURE_BITS

CONTEXT_METHODS = ("keywords", "lsh")
PREFIX_INDEX_MODES = ("starts", "words")
FEATURES = ("popularity", "context", "qualifiers", "tags", "seeded", "updates", "reader")
COLUMN_FEATURES = FEATURES[:4]


@dataclass(frozen=True)
class ContextOptions:
    """How descriptions are kept, and compared with a query's context."""

    method: str = "keywords"
    bits: int = 256  # in each entry's signature
    top: int = 7  # the pre-filter keeps this many of the most popular entries of one name,
    threshold: float = 0.56  # and any other with more than this share of its LSH bits right, or with a keyword

    def __post_init__(self) -> None:
        if self.method not in CONTEXT_METHODS:
            raise BynameError(f"the context method must be {' or '.join(CONTEXT_METHODS)}, not {self.method!r}")
        if self.bits % 32 or not 0 < self.bits <= MAX_SIGNATURE_BITS:
            raise BynameError(f"the context bits must be a multiple of 32, up to {MAX_SIGNATURE_BITS}, got {self.bits}")
        if not 1 <= self.top <= 1000:
            raise BynameError(f"the pre-filter must keep from 1 to 1000 entries by popularity, got {self.top}")
        if not 0 <= self.threshold <= 1:
            raise BynameError(f"the pre-filter's threshold must be from 0 to 1, got {self.threshold}")


MAX_ARENA = 1 << 24


@dataclass(frozen=True)
class TfliteMicro:
    """Selects TFLite Micro as the back end. Without `library` and `include`, a build has no firmware."""

    library: str | os.PathLike[str] | None = None  # a static library, compiled for the target
    include: Sequence[str | os.PathLike[str]] = ()  # its source directory, and any others that hold headers
    arena: int | None = None  # bytes; by default enough for its own kernels and for CMSIS-NN's

    def __post_init__(self) -> None:
        if isinstance(self.include, str | os.PathLike):
            object.__setattr__(self, "include", [self.include])
        if self.arena is not None and not 1024 <= self.arena <= MAX_ARENA:
            raise BynameError(f"TFLite Micro's arena must be from 1,024 to {MAX_ARENA:,} bytes, got {self.arena:,}")


MAX_BUDGET = 1 << 24
MAX_GROUPING = 24


@dataclass(frozen=True)
class SeededTree:
    """The settings of SmallER's projection tree. The defaults are the paper's."""

    spill: float = 0.25  # alpha: a query as near a plane as this share of its keys goes both ways; with 1, any query
    prune: bool = True  # skip a branch that can hold nothing nearer than the shortlist
    prioritise: bool = True  # take the most promising branch next, not the deepest
    budget: int = 100  # projections and distances in each catalog; 0 for no limit
    grouping: int = 4  # a leaf holds up to 2 to this many keys
    lazy: bool = False  # store no embeddings, and encode each name again when the search reaches it

    def __post_init__(self) -> None:
        if not 0 <= self.spill <= 1:
            raise BynameError(f"the tree's spill must be from 0 to 1, got {self.spill}")
        if not 0 <= self.budget <= MAX_BUDGET:
            raise BynameError(f"the tree's budget must be from 1 to {MAX_BUDGET:,}, or 0 for none, got {self.budget}")
        if not 0 <= self.grouping <= MAX_GROUPING:
            raise BynameError(f"the tree's leaf grouping must be from 0 to {MAX_GROUPING} levels, got {self.grouping}")
