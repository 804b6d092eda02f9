"""Checks that a device answers as the reference does, stage by stage."""

import random
from dataclasses import dataclass
from itertools import zip_longest

from tqdm import tqdm

from ..core.limits import MAX_TEXT
from ..core.resolver import PrefixQuery, Query, Resolver
from ..core.results import Answer, Stage, Trace
from ..reference.resolver import Reference
from ..reference.view.catalog_view import CatalogView
from ..text.perturb import generate_variant
from .device import MAX_STEPS, Device
from .feature_queries import generate_feature_queries, generate_prefix_queries

VARIANTS = 1000
MAX_DIFFERENCES = 10
# Code paths that generated variants may not reach.
_EDGE_CASES = (
    "",
    "?!",
    "x" * MAX_TEXT,
    "x" * (MAX_TEXT + 1),
    "twenty first ÉTÉ 東京 서울 one oh five point one",
    "~}\0",
)


@dataclass(frozen=True)
class Difference:
    stage: str  # the first that differs; "entries" if only the ids or names that were read back do
    query: Query
    expected: Answer
    actual: Answer


@dataclass(frozen=True)
class Verdict:
    checked: int
    differences: tuple[Difference, ...]  # earliest stage first; checking stops at MAX_DIFFERENCES
    resets: int = 0  # device resets, after which the query was repeated

    @property
    def passed(self) -> bool:
        return not self.differences


def make_queries(image: CatalogView, limit: int | None) -> list[Query]:
    """Return a deterministic list of queries: every name and synonym, VARIANTS variants, and queries for each
    feature.

    With `limit`, there are at most that many names and variants.
    """
    rng = random.Random(0)
    texts = image.all_texts
    if not image.visible_entries:
        return [
            *map(Query, _EDGE_CASES),
            *(Query(image.texts[text]) for text in texts[: limit or VARIANTS]),
            PrefixQuery(""),
        ]
    queries = [Query(image.texts[text]) for text in rng.sample(texts, min(limit or len(texts), len(texts)))]
    perturbed_texts = rng.choices(texts, k=min(limit or VARIANTS, VARIANTS))
    if added := texts[len(image.texts) :]:  # a quarter of the variants are of added entries
        perturbed_texts[::4] = rng.choices(added, k=len(perturbed_texts[::4]))
    for text in perturbed_texts:
        catalog = rng.choice((None, image.get_catalog_name(image.get_text_entry(text))))
        queries.append(Query(generate_variant(image.texts[text], rng), catalog, rng.choice((0, 0, -32, 32))))
    rng.shuffle(queries)
    queries += (
        query for _ in range(min(limit or VARIANTS, VARIANTS) // 4) for query in generate_feature_queries(image, rng)
    )
    queries += generate_prefix_queries(image, rng, min(limit or VARIANTS, VARIANTS) // 10)
    return [*map(Query, _EDGE_CASES), *queries]


def compare_answers(reference: Resolver, device: Resolver, query: Query) -> Difference | None:
    """Run `query` on both resolvers. Return the first stage that differs, or None."""
    expected_steps: Trace = []
    actual_steps: Trace = []
    expected, actual = reference.run_query(query, expected_steps), device.run_query(query, actual_steps)
    for expected_step, actual_step in zip_longest(expected_steps[:MAX_STEPS], actual_steps[:MAX_STEPS]):
        if expected_step != actual_step:
            return Difference((expected_step or actual_step).stage.name.lower(), query, expected, actual)
    return Difference("entries", query, expected, actual) if expected != actual else None


def compare_resolvers(reference: Reference, device: Resolver, limit: int | None) -> Verdict:
    """Compare `device` with `reference` on the queries of `make_queries`."""
    differences, checked = [], 0
    for query in tqdm(make_queries(reference.image, limit), "verify", unit="query", disable=None, leave=False):
        checked += 1
        if difference := compare_answers(reference, device, query):
            differences.append(difference)
            if len(differences) == MAX_DIFFERENCES:
                break
    stages = [*(stage.name.lower() for stage in Stage), "entries"]
    differences.sort(key=lambda difference: stages.index(difference.stage))
    return Verdict(checked, tuple(differences), device.link.reset_count if isinstance(device, Device) else 0)
