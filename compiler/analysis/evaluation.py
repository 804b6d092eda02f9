"""Measures answers against labelled mentions."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import mean

from tqdm import tqdm

from ..catalog.readers.delimited import read_table
from ..catalog.readers.hypotheses import HYPOTHESIS_COLUMNS, read_hypotheses
from ..core.errors import BynameError
from ..core.hypotheses import Hypothesis
from ..core.resolver import Resolver
from ..core.results import Answer, Status
from ..image.read import Image
from .baselines import find_nearest_names, list_installed_baselines

_RECALL_KINDS = ("misheard", "reworded")
_CALIBRATION_BINS = 10
_KINDS = ("exact", *_RECALL_KINDS, "absent")


@dataclass(frozen=True)
class LabelledQuery:
    mention: str
    entry: tuple[str, str] | None  # catalog and id; None if the name is absent
    name: str  # of that entry
    counts_for_recall: bool  # counts towards recall
    hypotheses: tuple[Hypothesis, ...] = ()  # its N-best list, which starts with `mention`


@dataclass(frozen=True)
class QueryOutcome:
    query: LabelledQuery
    answer: Answer

    @property
    def is_top_correct(self) -> bool:
        return any((first.catalog, first.id) == self.query.entry for first in self.answer.candidates[:1])

    @property
    def is_match(self) -> bool:
        return self.answer.status == Status.MATCH


@dataclass(frozen=True)
class Ratio:
    count: int
    of: int

    @property
    def percent(self) -> float | None:
        return 100 * self.count / self.of if self.of else None


def _count_ratio(hits: Iterable[bool]) -> Ratio:
    values = list(hits)
    return Ratio(sum(values), len(values))


@dataclass(frozen=True)
class Evaluation:
    outcomes: tuple[QueryOutcome, ...]
    peers: dict[str, Ratio] = field(default_factory=dict)  # recall@1 of each baseline, if requested

    @property
    def failures(self) -> list[QueryOutcome]:
        """Wrong matches first, then wrong first candidates, then correct first candidates that were not a match."""
        failed = [o for o in self.outcomes if (not (o.is_match and o.is_top_correct) if o.query.entry else o.is_match)]
        return sorted(failed, key=lambda outcome: (not outcome.is_match, outcome.is_top_correct))

    @property
    def recall_at_1(self) -> Ratio:
        """Misheard and reworded mentions whose first candidate is right, whatever the status."""
        return _count_ratio(outcome.is_top_correct for outcome in self.outcomes if outcome.query.counts_for_recall)

    @property
    def right_matches(self) -> Ratio:
        """Matches with the right entry, among the mentions that have one."""
        return _count_ratio(
            outcome.is_match and outcome.is_top_correct for outcome in self.outcomes if outcome.query.entry
        )

    @property
    def wrong_matches(self) -> Ratio:
        """Matches with another entry, among all mentions."""
        return _count_ratio(outcome.is_match and not outcome.is_top_correct for outcome in self.outcomes)

    @property
    def absent_matches(self) -> Ratio:
        """Matches among the mentions whose name is not in the catalog."""
        return _count_ratio(outcome.is_match for outcome in self.outcomes if not outcome.query.entry)

    @property
    def reliability(self) -> list[tuple[float, Ratio]]:
        """For each tenth of the probability range that has first candidates: their mean probability in percent, and
        how many are right."""
        bins: dict[int, list[tuple[float, bool]]] = defaultdict(list)
        for outcome in self.outcomes:
            for probability in (first.probability or 0 for first in outcome.answer.candidates[:1]):
                bins[int(probability * _CALIBRATION_BINS)].append((100 * probability, outcome.is_top_correct))
        return [
            (mean(value for value, _ in items), _count_ratio(hit for _, hit in items))
            for _, items in sorted(bins.items())
        ]

    @property
    def calibration_error(self) -> float:
        """The expected calibration error of the first candidates, in percentage points."""
        bins = self.reliability
        error = sum(abs(percent * ratio.of - 100 * ratio.count) for percent, ratio in bins)
        return error / max(sum(ratio.of for _, ratio in bins), 1)


def read_queries(path: Path, image: Image, catalog: str | None) -> list[LabelledQuery]:
    """Read a table with the columns mention and id, and optionally kind, catalog and those of an N-best list. Raise
    for an id not in `image`."""
    rows, queries = read_table(path, ["mention", "id"], ["kind", "catalog", *HYPOTHESIS_COLUMNS]).rows, []
    entries_by_id: dict[str, dict[str, int]] = {row["id"]: {} for row in rows}
    for entry in image.visible_entries:
        if (id_ := image.get_id(entry)) in entries_by_id:
            entries_by_id[id_][image.get_catalog_name(entry)] = entry
    for row in rows:
        kind = row["kind"].lower() or ("misheard" if row["id"] else "absent")
        requested_catalog = row["catalog"] or catalog
        catalog_names = [
            catalog_name for catalog_name in entries_by_id[row["id"]] if requested_catalog in (None, catalog_name)
        ]
        if kind not in _KINDS:
            raise BynameError(f"{path}:{row.line}: kind must be one of {', '.join(_KINDS)}, got {kind!r}")
        if (kind == "absent") != (not row["id"]):
            raise BynameError(f"{path}:{row.line}: the id must be empty when the kind is absent, and only then")
        if row["id"] and not catalog_names:
            raise BynameError(f"{path}:{row.line}: no entry has the id {row['id']!r}")
        if len(catalog_names) > 1:
            raise BynameError(f"{path}:{row.line}: several catalogs have the id {row['id']!r}. Add a catalog column.")
        name = image.texts[entries_by_id[row["id"]][catalog_names[0]]] if catalog_names else ""
        address = (catalog_names[0], row["id"]) if catalog_names else None
        queries.append(LabelledQuery(row["mention"], address, name, kind in _RECALL_KINDS, read_hypotheses(path, row)))
    if not queries:
        raise BynameError(f"{path}: there is no query under the header")
    return queries


def evaluate_queries(
    resolver: Resolver,
    queries: Sequence[LabelledQuery],
    catalog: str | None,
    strictness: int,
    min_probability: float | None = None,
) -> Evaluation:
    """Resolve each of `queries` in `catalog` (None for all) with the given thresholds."""
    resolve = partial(resolver.resolve, catalog=catalog, strictness=strictness, min_probability=min_probability)
    progress = tqdm(queries, "eval", unit="query", disable=None, delay=1, leave=False)
    return Evaluation(tuple(QueryOutcome(query, resolve(query.hypotheses or query.mention)) for query in progress))


def run_baseline(
    baseline: str, image: Image, queries: Sequence[LabelledQuery], catalog: str | None
) -> list[tuple[bool, float]]:
    """For each query, return whether the best name or synonym by `baseline` is correct, and its score."""
    visible_entries = set(image.visible_entries)
    entry_by_text = {
        text: image.get_text_entry(text) for text in image.all_texts if image.get_text_entry(text) in visible_entries
    }
    texts = [text for text, entry in entry_by_text.items() if catalog in (None, image.get_catalog_name(entry))]
    if not texts:
        return [(False, 0.0)] * len(queries)
    nearest = find_nearest_names(baseline, [query.mention for query in queries], [image.texts[text] for text in texts])
    entries = [entry_by_text[texts[index]] for index, _ in nearest]
    return [
        (query.entry == (image.get_catalog_name(entry), image.get_id(entry)), score)
        for query, entry, (_, score) in zip(queries, entries, nearest, strict=True)
    ]


def compute_baseline_recalls(image: Image, queries: Sequence[LabelledQuery], catalog: str | None) -> dict[str, Ratio]:
    """Return recall@1 of each installed baseline."""
    recall_queries = [query for query in queries if query.counts_for_recall]
    baselines = list_installed_baselines() if recall_queries else []
    return {
        baseline: _count_ratio(is_correct for is_correct, _ in run_baseline(baseline, image, recall_queries, catalog))
        for baseline in baselines
    }
