"""Estimates recall from perturbations of the catalog's own names."""

import math
import random
from dataclasses import dataclass

from ...reference.resolver import Reference
from ...text.perturb import perturb_character, perturb_spelling, perturb_words
from ..evaluation import Evaluation, LabelledQuery, QueryOutcome, Ratio
from .names import NameIndex

MAX_VARIANTS = 400
_VARIANTS_PER_ENTRY = 2  # keeps the build of a small catalog fast
_MIN_VARIANTS = 40
_KINDS = {
    "A sound spelled another way": (perturb_spelling,),
    "A letter wrong": (perturb_character,),
    "A word dropped, moved, joined or added": (perturb_words,),
    "Two sounds and a letter": (perturb_spelling, perturb_spelling, perturb_character),
}


def compute_confidence_interval(ratio: Ratio) -> tuple[float, float]:
    """Return the 95% Wilson interval of `ratio`, in percent."""
    z, count, total = 1.96, ratio.count, ratio.of
    middle, half = count + z * z / 2, z * math.sqrt(count * (total - count) / total + z * z / 4)
    return 100 * (middle - half) / (total + z * z), 100 * (middle + half) / (total + z * z)


@dataclass(frozen=True)
class Estimate:
    kinds: dict[str, Evaluation]

    @property
    def overall(self) -> Evaluation:
        return Evaluation(tuple(outcome for kind in self.kinds.values() for outcome in kind.outcomes))

    def to_json(self) -> dict[str, object]:
        overall = self.overall
        measures = ("recall_at_1", "right_matches", "wrong_matches")
        return {"variants": len(overall.outcomes), **{name: getattr(overall, name).count for name in measures}}


def estimate_recall(reference: Reference, names: NameIndex) -> Estimate:
    """Query perturbed names. An entry with a duplicate name is queried with its qualifier, as a user would have to."""
    rng, kinds = random.Random(0), {}
    searchable = [name for name in names.all[: names.entry_count] if name.has_alphanumeric]
    count_per_kind = min(max(_VARIANTS_PER_ENTRY * len(searchable), _MIN_VARIANTS), MAX_VARIANTS) // len(_KINDS)
    for kind, perturbations in _KINDS.items() if searchable else ():
        outcomes = []
        for name in rng.choices(searchable, k=count_per_kind):
            is_duplicate = len(names.find_by_text(name.text)) > 1
            mention = f"{name.text} {name.entry.qualifier}".strip() if is_duplicate else name.text
            for perturb in perturbations:
                mention = perturb(mention, rng) or mention
            query = LabelledQuery(mention, (name.catalog, name.entry.id), name.text, True)
            outcomes.append(QueryOutcome(query, reference.resolve(mention)))
        kinds[kind] = Evaluation(tuple(outcomes))
    return Estimate(kinds)
