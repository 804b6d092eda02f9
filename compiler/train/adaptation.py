"""Adapts a model to a user's recognizer, and keeps the result only if it is better on held-out mentions."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..analysis.evaluation import Evaluation, LabelledQuery, QueryOutcome, read_queries
from ..analysis.in_memory import index_catalogs
from ..catalog.entries import Catalog, Entry, read_catalogs
from ..catalog.readers.delimited import read_table
from ..core.errors import BynameError
from ..core.limits import PROBABILITY_ONE
from ..core.resolver import Query
from ..model.model_file import Model
from ..reference.resolver import Reference
from .choices import record_candidate_choice, record_fusion_choice
from .confidence_network import recalibrate_network
from .corpus import Transcript, hash_name, read_transcripts

FOLDS = 4  # by name. Fold 0 is the test set, fold 1 calibrates a fine-tuned model, and the rest fine-tune it.
MIN_TEST_MENTIONS = 10
_ABSENT_WEIGHT = 0.18  # of a mention whose entry is hidden: 15% of all are then absent
_MIN_GAIN = 0.002  # of the mean loss, in nats, on top of one standard error
_PAIRS_CATALOG = "pairs"  # for the names that no catalog has


@dataclass(frozen=True)
class Adaptation:
    """Held-out results of each variant of the model: "base", "recalibrated" and "fine-tuned"."""

    evaluations: dict[str, Evaluation]  # of the test mentions
    absent_evaluations: dict[str, Evaluation]  # of the same with their entries hidden, and of absent names
    losses: dict[str, float]  # the mean negative logarithm of the right answer's probability, in nats
    chosen: str


@dataclass(frozen=True)
class LabelledData:
    catalogs: list[Catalog]
    queries: list[LabelledQuery]

    def select_folds(self, *folds: int) -> list[LabelledQuery]:
        return [query for query in self.queries if hash_name(query.name or query.mention) // 256 % FOLDS in folds]

    def get_transcripts(self, folds: range) -> list[Transcript]:
        return [Transcript(query.name, query.hypotheses) for query in self.select_folds(*folds) if query.entry]


def _has_ids(path: Path) -> bool:
    columns = read_table(path, ["mention"]).columns
    if not {"id", "name"} & set(columns):
        raise BynameError(f"{path}:1: no 'name' or 'id' column. One of them must say what each mention means.")
    return "name" not in columns


def read_labelled_data(model: Model, catalog_paths: Sequence[Path], pair_paths: Sequence[Path]) -> LabelledData:
    """Read tables of `mention` with `name`, or with `id` as for `byname eval`. An empty label is an absent name."""
    catalogs = list(read_catalogs(catalog_paths)) if catalog_paths else []
    id_paths = [path for path in pair_paths if _has_ids(path)]
    if id_paths and not catalogs:
        raise BynameError(f"{id_paths[0]} labels its mentions by id, so it needs --catalog with those entries")
    image = index_catalogs(model, catalogs).image if id_paths else None
    queries = [query for path in id_paths if image for query in read_queries(path, image, None)]
    transcripts = list(read_transcripts(path for path in pair_paths if path not in id_paths))
    addresses = {entry.name: (catalog.name, entry.id) for catalog in catalogs[::-1] for entry in catalog.entries[::-1]}
    if new_names := [*dict.fromkeys(name for name, _ in transcripts if name and name not in addresses)]:
        catalog_name = _PAIRS_CATALOG + "".join(catalog.name for catalog in catalogs if catalog.name == _PAIRS_CATALOG)
        catalogs.append(Catalog(catalog_name, tuple(Entry(str(index), name) for index, name in enumerate(new_names))))
        addresses |= {entry.name: (catalog_name, entry.id) for entry in catalogs[-1].entries}
    queries += (
        LabelledQuery(hypotheses[0].text, addresses.get(name), name, bool(name), hypotheses)
        for name, hypotheses in transcripts
    )
    return LabelledData(catalogs, queries)


def _add_absent_queries(queries: Sequence[LabelledQuery]) -> list[tuple[LabelledQuery, Query, float]]:
    """Return each query with its weight; and again with its entry hidden, unless the user has labelled absent names."""
    weighted = [(query, Query(query.mention, hypotheses=query.hypotheses), 1.0) for query in queries]
    if any(not query.entry for query in queries):
        return weighted
    return weighted + [
        (
            replace(query, entry=None, counts_for_recall=False),
            replace(plain, accept=_Except(query.entry)),
            _ABSENT_WEIGHT,
        )
        for query, plain, _ in weighted
    ]


@dataclass(frozen=True)
class _Except:
    address: tuple[str, str] | None

    def __call__(self, catalog: str, id_: str) -> bool:
        return (catalog, id_) != self.address


def _recalibrate(reference: Reference, queries: Sequence[LabelledQuery]) -> Reference:
    """Return `reference` with the output layers of its confidence model refitted to `queries`."""
    image, weighted_queries = reference.image, _add_absent_queries(queries)
    entries = {(image.get_catalog_name(entry), image.get_id(entry)): entry for entry in image.visible_entries}
    for name, record in (("candidate", record_candidate_choice), ("fusion", record_fusion_choice)):
        choices = [
            choice
            for labelled, query, weight in weighted_queries
            for choice in record(reference, query, labelled.entry and entries[labelled.entry], weight)
        ]
        confidence = reference.model.confidence
        confidence = replace(confidence, **{name: recalibrate_network(getattr(confidence, name), choices)})  # type: ignore[arg-type]
        reference = Reference(replace(reference.model, confidence=confidence), image)
    return reference


def _compute_loss(outcome: QueryOutcome) -> float:
    """The right answer is "none of these" if the entry is absent. One that is not listed has the least probability."""
    probabilities = {(found.catalog, found.id): found.probability or 0 for found in outcome.answer.candidates}
    entry = outcome.query.entry
    return -math.log(
        max(probabilities.get(entry, 0) if entry else 1 - sum(probabilities.values()), 1 / PROBABILITY_ONE)
    )


def _is_clearly_lower(losses: Sequence[float], other_losses: Sequence[float]) -> bool:
    gains = [other - loss for loss, other in zip(losses, other_losses, strict=True)]
    return statistics.mean(gains) > _MIN_GAIN + statistics.stdev(gains) / math.sqrt(len(gains))


def choose_adaptation(base: Model, fine_tuned: Model | None, data: LabelledData) -> tuple[Model, Adaptation]:
    """Recalibrate `base` and `fine_tuned`, which was trained on the tuning folds. Return the variant that is clearly
    best on the test fold, or else `base`."""
    references = {"base": index_catalogs(base, data.catalogs)}
    references["recalibrated"] = _recalibrate(references["base"], data.select_folds(*range(1, FOLDS)))
    if fine_tuned:
        references["fine-tuned"] = _recalibrate(index_catalogs(fine_tuned, data.catalogs), data.select_folds(1))
    tests = _add_absent_queries(data.select_folds(0))
    weights = [weight for _, _, weight in tests]
    evaluations, absent_evaluations, losses, chosen = {}, {}, {}, "base"
    for name, reference in references.items():
        outcomes = [QueryOutcome(labelled, reference.run_query(query)) for labelled, query, _ in tests]
        evaluations[name] = Evaluation(tuple(outcome for outcome in outcomes if outcome.query.entry))
        absent_evaluations[name] = Evaluation(tuple(outcome for outcome in outcomes if not outcome.query.entry))
        losses[name] = [weight * _compute_loss(outcome) for outcome, weight in zip(outcomes, weights, strict=True)]
        keeps_recall = evaluations[name].recall_at_1.count >= evaluations["base"].recall_at_1.count
        chosen = name if keeps_recall and _is_clearly_lower(losses[name], losses[chosen]) else chosen
    mean_losses = {name: sum(values) / sum(weights) for name, values in losses.items()}
    return references[chosen].model, Adaptation(evaluations, absent_evaluations, mean_losses, chosen)
